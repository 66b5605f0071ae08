//! Describes the field, variant or name under the cursor.

use bevy_npc_senses_defs::{Member, Shape};
use lsp_types::{Hover, HoverContents, MarkupContent, MarkupKind};

use super::{
    Cursor,
    names::{Mention, Origin, Outline},
    roles::{Group, Role},
    words::Slot,
};

/// The most of a def's text that is shown.
const MOST_LINES: usize = 20;
const MOST_LETTERS: usize = 2000;

pub fn hover(cursor: &Cursor) -> Option<Hover> {
    let word = cursor.word()?;
    let name = word.token.value();
    let member = word.choices().into_iter().find(|it| !word.token.is_string() && it.name == name);
    let fixed = word.role.iter().flat_map(Role::fixed_names).find(|it| it.0 == name);
    let about = if let Some(member) = member {
        // A variant with no comment of its own may be explained by its field's.
        let holder = word.holder.filter(|_| member.doc.is_empty());
        [Some(member), holder]
            .into_iter()
            .flatten()
            .map(about_member)
            .collect::<Vec<_>>()
            .join("\n\n")
    } else if let Some((outline, mention)) = cursor.names.declaration(&word) {
        about_name(outline, mention)
    } else if let Some((name, doc)) = fixed {
        format!("`\"{name}\"`\n\n{doc}")
    } else {
        about_member(word.holder.filter(|_| matches!(word.slot, Slot::Value(_)))?)
    };
    let range = Some(cursor.text.range(&word.token.span));
    Some(Hover { contents: HoverContents::Markup(markdown(about)), range })
}

pub fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}

pub fn about_member(
    Member { name, doc, required, default, allowed, shape, .. }: &Member,
) -> String {
    let title = match shape {
        Shape::Unit => format!("`{name}`"),
        _ => format!("`{name}`: {}", type_in_words(shape)),
    };
    let paragraphs = [
        Some(title),
        (!doc.is_empty()).then(|| without_links(doc)),
        (!allowed.is_empty()).then(|| format!("Allowed: {allowed}")),
        (!default.is_empty()).then(|| format!("Default: `{default}`")),
        required.then(|| "It must be given.".to_owned()),
    ];
    paragraphs.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
}

/// Where a name is declared, and the text of what it names.
pub fn about_name(outline: &Outline, mention: &Mention) -> String {
    let what = match (&mention.role.groups()[..], &mention.def) {
        ([Group::Defs(list) | Group::Things(list)], _) => format!(" in `{list}`"),
        ([Group::States], Some(brain)) => format!(", a state of \"{brain}\""),
        _ => String::new(),
    };
    let title = format!("`\"{}\"`{what} ({})", mention.name, whence(outline, mention));
    if mention.end == mention.span.end {
        return title;
    }
    let whole = &outline.text.content[mention.span.start..mention.end];
    let start: String = whole.chars().take(MOST_LETTERS).collect();
    let lines: Vec<_> = start.lines().take(MOST_LINES).collect();
    let indent = |line: &&str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let margin = lines.iter().skip(1).filter(|it| !it.trim().is_empty()).map(indent).min();
    let shown = lines.iter().map(|line| &line[indent(line).min(margin.unwrap_or(0))..]);
    let is_cut = start.len() < whole.len() || start.lines().count() > MOST_LINES;
    let shown: Vec<_> = shown.chain(is_cut.then_some("...")).collect();
    format!("{title}\n\n```ron\n{}\n```", shown.join("\n"))
}

pub fn whence(outline: &Outline, mention: &Mention) -> String {
    let Origin::File(path) = &outline.origin else { return "built in".to_owned() };
    let line = outline.text.position(mention.span.start).line + 1;
    format!("{}:{line}", path.file_name().unwrap_or_default().display())
}

/// For a designer, who need not know Rust's types.
pub fn type_in_words(shape: &Shape) -> String {
    /// With more members than this, completion is the way to see them.
    const MOST_LISTED: usize = 8;
    use Shape::*;
    let all = |shapes: &[Shape], between| {
        shapes.iter().map(type_in_words).collect::<Vec<_>>().join(between)
    };
    let names =
        |between| shape.members().iter().map(|it| &*it.name).collect::<Vec<_>>().join(between);
    match shape {
        Any => "any value".into(),
        Unit => "()".into(),
        Bool => "true or false".into(),
        U8 | U16 | U32 | U64 | I8 | I16 | I32 | I64 => "whole number".into(),
        F32 | F64 => "number".into(),
        Char => "letter".into(),
        Text => "text".into(),
        Option(inner) => format!("{} or None", type_in_words(inner)),
        List(item) => format!("list of {}", type_in_words(item)),
        Map(key, value) => format!("{{{}: {}}}", type_in_words(key), type_in_words(value)),
        Tuple(_, items) => format!("({})", all(items, ", ")),
        Either(shapes) => all(shapes, " or "),
        Struct(fields) if fields.members.len() > MOST_LISTED => "(fields)".into(),
        Struct(_) => format!("({})", names(", ")),
        Enum(variants) if variants.members.len() > MOST_LISTED => variants.name.clone(),
        Enum(_) => names(" | "),
        Again(rust_type) => rust_type.rsplit("::").next().unwrap_or_default().into(),
    }
}

/// Turns ``[`Name`](target)`` into `` `Name` ``. The targets lead nowhere from an editor.
fn without_links(doc: &str) -> String {
    let mut pieces = doc.split("[`");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |text, piece| {
        let Some((name, rest)) = piece.split_once("`]") else { return format!("{text}[`{piece}") };
        let after_target = rest.strip_prefix('(').and_then(|it| Some(it.split_once(')')?.1));
        format!("{text}`{name}`{}", after_target.unwrap_or(rest))
    })
}
