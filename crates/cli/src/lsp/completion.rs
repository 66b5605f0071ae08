//! Offers what may be written at the cursor.

use std::{collections::HashSet, path::Path};

use bevy_npc_senses::{defs::file_name, scenario::FileKind};
use bevy_npc_senses_defs::{Member, Shape};
use lsp_types::{CompletionItem, CompletionItemKind as Kind, Documentation, TextEdit};

use super::{
    Cursor,
    hover::{about_member, about_name, markdown, type_in_words, whence},
    names::{Mention, Origin, Outline},
    roles::{Group, Role},
    tokens::{CURSOR, TokenKind},
    words::{Slot, Word, words},
};
use crate::schemas;

struct Offer {
    label: String,
    kind: Kind,
    detail: String,
    doc: String,
}

impl Offer {
    fn plain(label: &str, kind: Kind, doc: &str) -> Self {
        Self { label: label.to_owned(), kind, detail: String::new(), doc: doc.to_owned() }
    }

    fn of_member(member: &Member, kind: Kind) -> Self {
        let detail =
            if member.shape == Shape::Unit { String::new() } else { type_in_words(&member.shape) };
        Self { label: member.name.clone(), kind, detail, doc: about_member(member) }
    }
}

pub fn complete(cursor: &Cursor) -> Option<Vec<CompletionItem>> {
    let Cursor { text, offset, project, .. } = cursor;
    let (before, after) = text.content.split_at(*offset);
    let marked = format!("{before}{CURSOR}{after}");
    let words = words(&marked, project.kind, &project.game.grammar);
    let word = words.iter().find(|word| word.token.span.contains(offset))?;

    // What is replaced, in the text without the mark. A string keeps its quotes.
    let (start, end) = (word.token.span.start, word.token.span.end - CURSOR.len_utf8());
    let span = match word.token.kind {
        TokenKind::Quoted if word.token.text.starts_with('"') => start + 1..end - 1,
        TokenKind::Unclosed => start + 1..*offset,
        TokenKind::Bare => start..end,
        _ => return None,
    };
    let range = Some(text.range(&span)).filter(|range| range.start.line == range.end.line)?;

    let mut offers = if word.token.is_string() { Vec::new() } else { bare_words(word) };
    offers.extend(match word.role {
        Some(Role::File(kind)) => files(cursor.path, before.get(span.start..).unwrap_or(""), kind),
        _ => names(cursor, word),
    });
    let mut seen = HashSet::new();
    offers.retain(|offer| seen.insert(offer.label.clone()));
    let items = offers.into_iter().enumerate().map(|(index, offer)| {
        let new_text = as_written(&offer, word);
        CompletionItem {
            label: offer.label,
            kind: Some(offer.kind),
            detail: Some(offer.detail).filter(|it| !it.is_empty()),
            documentation: (!offer.doc.is_empty())
                .then(|| Documentation::MarkupContent(markdown(offer.doc))),
            sort_text: Some(format!("{index:05}")),
            text_edit: Some(TextEdit { range, new_text }.into()),
            ..CompletionItem::default()
        }
    });
    Some(items.collect())
}

fn as_written(Offer { label, kind, .. }: &Offer, word: &Word) -> String {
    let escaped = label.replace('\\', "\\\\").replace('"', "\\\"");
    match (*kind, word.token.kind) {
        (Kind::FIELD, _) if !word.has_colon => format!("{label}: "),
        (Kind::FIELD | Kind::ENUM_MEMBER | Kind::KEYWORD, _) => label.clone(),
        (_, TokenKind::Bare) => format!("\"{escaped}\""),
        (_, TokenKind::Unclosed) if *kind != Kind::FOLDER => format!("{escaped}\""),
        _ => escaped,
    }
}

/// Fields that are not yet written, or variants and keywords.
fn bare_words(word: &Word) -> Vec<Offer> {
    let choices = word.choices().into_iter();
    match &word.slot {
        Slot::Field { written, .. } => choices
            .filter(|field| !written.contains(&field.name.as_str()))
            .map(|field| Offer::of_member(field, Kind::FIELD))
            .collect(),
        Slot::Value(shapes) => {
            let keywords = shapes.iter().flat_map(|shape| match shape {
                Shape::Bool => &["true", "false"][..],
                Shape::Option(_) => &["None"],
                _ => &[],
            });
            let keywords = keywords.map(|it| Offer::plain(it, Kind::KEYWORD, ""));
            choices.map(|it| Offer::of_member(it, Kind::ENUM_MEMBER)).chain(keywords).collect()
        }
    }
}

fn names(cursor: &Cursor, word: &Word) -> Vec<Offer> {
    let Some(role) = &word.role else { return Vec::new() };
    let is_wanted = |(outline, mention): &(&Outline, &Mention)| {
        let is_built_in = matches!(outline.origin, Origin::BuiltIn(_));
        let is_being_typed = matches!(&outline.origin, Origin::File(path) if path == cursor.path)
            && mention.span.start == word.token.span.start;
        match role {
            _ if is_being_typed || mention.name.is_empty() => false,
            // A name may be declared again only to amend what is built in or inherited.
            Role::Declares(Group::Defs(_) | Group::Things(_)) => is_built_in,
            Role::Declares(Group::States) => is_built_in || mention.def != word.def,
            Role::Inherits(_) => is_built_in || word.def.as_deref() != Some(&mention.name),
            _ => true,
        }
    };
    let declared =
        cursor.names.in_reach(word).into_iter().filter(is_wanted).map(|(outline, mention)| Offer {
            label: mention.name.clone(),
            kind: Kind::REFERENCE,
            detail: whence(outline, mention),
            doc: about_name(outline, mention),
        });
    let fixed =
        role.fixed_names().iter().map(|(name, doc)| Offer::plain(name, Kind::REFERENCE, doc));
    declared.chain(fixed).collect()
}

/// The files of this kind, and the folders, in the folder that has been typed so far.
fn files(file: &Path, typed: &str, kind: FileKind) -> Vec<Offer> {
    let folder = typed.rfind('/').map_or("", |at| &typed[..=at]);
    let entries = schemas::beside(file, folder).read_dir().into_iter().flatten().flatten();
    let mut paths: Vec<_> =
        entries.map(|it| it.path()).filter(|it| !file_name::is_hidden(it)).collect();
    paths.sort();
    let fits = |found| found == kind || (found, kind) == (FileKind::Mesh, FileKind::Level);
    let offer = |path: &Path| {
        let name = format!("{folder}{}", path.file_name()?.to_str()?);
        match path.is_dir() {
            true => Some(Offer::plain(&format!("{name}/"), Kind::FOLDER, "")),
            false => fits(schemas::kind_of(path)?).then(|| Offer::plain(&name, Kind::FILE, "")),
        }
    };
    paths.iter().filter_map(|path| offer(path)).collect()
}
