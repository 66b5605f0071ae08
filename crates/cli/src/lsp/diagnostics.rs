//! Runs `check` on the open files as they stand, and tells the editor what has changed.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use bevy_npc_senses::{defs::Fault, scenario::check_files};
use bevy_npc_senses_defs::Node;
use lsp_types::{Diagnostic, DiagnosticSeverity, PublishDiagnosticsParams, Url};

use super::{
    files::{Files, Stamp},
    game::Games,
    names::Origin,
    project::Project,
    text::Text,
    tokens::tokens,
};

/// The result of checking a project, and the state of the files that it came from.
struct Checked {
    stamps: Vec<(PathBuf, Stamp)>,
    faults: Vec<(Fault, DiagnosticSeverity)>,
}

#[derive(Default)]
pub struct Diagnostics {
    /// By [`Project::checked`].
    checked: BTreeMap<Vec<PathBuf>, Checked>,
    published: BTreeMap<Url, Vec<Diagnostic>>,
    /// Files that the editor has touched, and awaits word of even if that is the same as before.
    pub awaited: BTreeSet<Url>,
}

impl Diagnostics {
    /// Checks again each project whose files have changed, in the editor or on disk.
    pub fn update(&mut self, files: &Files, games: &mut Games) -> Vec<PublishDiagnosticsParams> {
        let mut before = std::mem::take(&mut self.checked);
        for document in files.open.values() {
            let Some(project) = Project::of(&document.path, files, games) else { continue };
            if self.checked.contains_key(&project.checked) {
                continue;
            }
            let stamps: Vec<_> =
                project.inputs.iter().map(|it| (it.clone(), files.stamp(it))).collect();
            let unchanged = before.remove(&project.checked).filter(|old| old.stamps == stamps);
            let checked = unchanged
                .unwrap_or_else(|| Checked { stamps, faults: files.as_edited(|| check(&project)) });
            self.checked.insert(project.checked, checked);
        }
        let now = self.by_file(files);
        let is_changed = |uri: &&Url| now.get(uri) != self.published.get(uri);
        let changed = now.keys().chain(self.published.keys()).filter(is_changed);
        let uris: BTreeSet<_> = changed.cloned().chain(std::mem::take(&mut self.awaited)).collect();
        self.published = now;
        let news = uris.into_iter().map(|uri| PublishDiagnosticsParams {
            diagnostics: self.published.get(&uri).cloned().unwrap_or_default(),
            version: files.open.get(&uri).map(|document| document.version),
            uri,
        });
        news.collect()
    }

    fn by_file(&self, files: &Files) -> BTreeMap<Url, Vec<Diagnostic>> {
        let (mut found, mut texts) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::new());
        for (fault, severity) in self.checked.values().flat_map(|checked| &checked.faults) {
            let path = Path::new(&fault.file);
            let Some(uri) = files.uri(path) else { continue };
            let text =
                texts.entry(path).or_insert_with(|| files.text(path).unwrap_or(Text::new("")));
            let (diagnostic, list) =
                (diagnostic(fault, *severity, text), found.entry(uri).or_default());
            // A def file's fault is found again by each scenario that names the file.
            if !list.contains(&diagnostic) {
                list.push(diagnostic);
            }
        }
        found
    }
}

fn check(project: &Project) -> Vec<(Fault, DiagnosticSeverity)> {
    let error = |fault| (fault, DiagnosticSeverity::ERROR);
    let in_each_file = |message: String| {
        project.checked.iter().map(move |path| Fault::in_file(path.display(), &message))
    };
    if let Some(first) = project.game.faults.first() {
        let notes = in_each_file(format!("not checked, as the game's schema is broken: {first}"));
        return project.game.faults.iter().cloned().chain(notes).map(error).collect();
    }
    let paths: Vec<_> = project.checked.iter().map(|path| (path.clone(), project.kind)).collect();
    let mut found = Vec::new();
    let warn = |warning: &Fault| found.push((warning.clone(), DiagnosticSeverity::WARNING));
    if let Err(faults) = check_files(&paths, || project.game.defs.without_files(), warn) {
        let unread = names_in_unreadable_files(project);
        let follows = |fault: &Fault| {
            let says = |name| [format!("unknown def {name}"), format!("{name}, which is not in")];
            unread.iter().flat_map(says).any(|words| fault.message.contains(&words))
        };
        found.extend(faults.iter().filter(|fault| !follows(fault)).cloned().map(error));
    }
    // A built-in def is no file, so what a change to one breaks is shown on those that were checked.
    let is_built_in = |fault: &Fault| {
        project.game.grammar.built_in.iter().any(|built_in| built_in.name == fault.file)
    };
    let placed = found.into_iter().flat_map(|(fault, severity)| {
        let faults = if is_built_in(&fault) {
            in_each_file(fault.to_string()).collect()
        } else {
            vec![fault]
        };
        faults.into_iter().map(move |fault| (fault, severity))
    });
    placed.collect()
}

/// The defs, in quotes, of files with a syntax error. While one is half typed, they are not missing.
fn names_in_unreadable_files(project: &Project) -> Vec<String> {
    let unreadable = project.outlines.iter().filter(
        |outline| matches!(&outline.origin, Origin::File(path) if Node::open(path).is_err()),
    );
    unreadable.flat_map(|it| it.declared_defs()).map(|(_, name)| format!("\"{name}\"")).collect()
}

/// It underlines the word or the bracket at the fault.
fn diagnostic(fault: &Fault, severity: DiagnosticSeverity, text: &Text) -> Diagnostic {
    let start = text.offset_of_fault(fault.line, fault.column);
    let token = tokens(&text.content[start..]).next().filter(|token| token.span.start == 0);
    Diagnostic {
        range: text.range(&(start..start + token.map_or(0, |token| token.span.end))),
        severity: Some(severity),
        source: Some("npc-senses".to_owned()),
        message: fault.message.trim_start_matches("warning: ").to_owned(),
        ..Diagnostic::default()
    }
}
