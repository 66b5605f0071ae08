//! `npc-senses check`

use std::{
    collections::BTreeSet,
    io::{self, Write},
    path::{Path, PathBuf},
};

use bevy_npc_senses::{
    defs::{Fault, Faults, file_name},
    scenario::{FileKind, check_files},
};

use crate::{Failure, schemas};

const KINDS: &str = "`*.defs.ron`, `*.level.ron`, `*.scenario.ron`, `*.navmesh` or mesh file";

#[derive(clap::Args)]
pub struct Args {
    /// Files, or folders to search. All defs files count as one set
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// Print the defs with inheritance applied, as JSON
    #[arg(long)]
    json: bool,
    /// Pass over files whose path contains this
    #[arg(long, value_name = "TEXT")]
    skip: Vec<String>,
}

#[derive(Default)]
struct Found {
    files: Vec<(PathBuf, FileKind)>,
    /// Real paths, so that a file named twice counts once, and a link cannot lead round in a circle.
    visited: BTreeSet<PathBuf>,
    schemas: Vec<PathBuf>,
    faults: Faults,
    /// Files that were passed over, although they look as if they were meant to hold defs.
    misnamed: Vec<Fault>,
}

pub fn check(args: &Args) -> Result<(), Failure> {
    let mut found = Found::default();
    for path in &args.paths {
        if !found.visit(path) {
            let cause = if path.is_dir() {
                format!("holds no {KINDS}")
            } else if file_name::is_hidden(path) {
                "is hidden, so a game passes it over; take the dot off the front of its name".into()
            } else {
                format!("is not named as a {KINDS}")
            };
            found.faults.push(Fault::in_file(path.display(), cause));
        }
    }
    let Found { mut files, schemas, mut faults, misnamed, .. } = found;
    let is_skipped = |path: &str| args.skip.iter().any(|text| path.contains(text));
    files.retain(|(path, _)| !is_skipped(&path.to_string_lossy()));
    for warning in misnamed.iter().filter(|it| !is_skipped(&it.file)) {
        eprintln!("{}: warning: {}", warning.file, warning.message);
    }
    let mut schemas = schemas_of(&files, schemas);
    schemas.retain(|path| !is_skipped(&path.to_string_lossy()));
    // Without its schema, all that a game has added would be reported as unknown.
    let blank = faults.keep(schemas::defs_with(&schemas::library_defs(), &schemas));
    let defs = blank.and_then(|blank| {
        faults.keep(check_files(&files, || blank.without_files(), |warning| eprintln!("{warning}")))
    });
    let report = match faults.or(defs)? {
        Some(defs) if args.json => defs.to_json(),
        _ if files.len() == 1 => "1 file checked, no faults.".to_owned(),
        _ => format!("{} files checked, no faults.", files.len()),
    };
    Ok(writeln!(io::stdout(), "{report}")?)
}

/// Those that were `found` among the files, and those that go with any of them.
fn schemas_of(files: &[(PathBuf, FileKind)], found: Vec<PathBuf>) -> BTreeSet<PathBuf> {
    let scenarios = files.iter().filter(|(_, kind)| *kind == FileKind::Scenario);
    let named = scenarios.flat_map(|(path, _)| schemas::def_files_of(path));
    let with_defs = files.iter().filter(|it| matches!(it.1, FileKind::Defs | FileKind::Scenario));
    let users = with_defs.map(|(path, _)| path.clone()).chain(named);
    let mut seen = BTreeSet::new();
    let all = found.into_iter().chain(users.filter_map(|path| schemas::nearest(&path)));
    all.filter(|path| seen.insert(path.canonicalize().ok())).collect()
}

impl Found {
    /// False if there is nothing here that can be checked.
    fn visit(&mut self, path: &Path) -> bool {
        let unreadable =
            |error: io::Error| Fault::in_file(path.display(), format!("cannot be read: {error}"));
        let Some(real) = self.faults.keep(path.canonicalize().map_err(unreadable)) else {
            return true;
        };
        if !self.visited.insert(real) {
            return true;
        }
        if schemas::is_schema(path) {
            self.schemas.push(path.to_owned());
            for file in schemas::listed_files(path) {
                if file.canonicalize().is_ok_and(|real| self.visited.insert(real)) {
                    self.files.push((file, FileKind::Defs));
                }
            }
            return true;
        }
        if !path.is_dir() {
            return schemas::kind_of(path)
                .map(|kind| self.files.push((path.to_owned(), kind)))
                .is_some();
        }
        let entries = path.read_dir().and_then(|entries| {
            entries.map(|entry| Ok(entry?.path())).collect::<io::Result<BTreeSet<_>>>()
        });
        let Some(entries) = self.faults.keep(entries.map_err(unreadable)) else { return true };
        let mut holds_any = false;
        for entry in entries.iter().filter(|entry| !file_name::is_hidden(entry)) {
            if entry.is_dir() || schemas::is_schema(entry) || schemas::kind_of(entry).is_some() {
                holds_any |= self.visit(entry);
            } else {
                self.misnamed.extend(file_name::misnamed(entry));
            }
        }
        holds_any
    }
}
