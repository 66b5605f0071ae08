//! `npc-senses check`

use std::{
    collections::BTreeSet,
    io::{self, Write},
    path::{Path, PathBuf},
};

use bevy_npc_senses::{
    defs::{Defs, Fault, Faults, file_name},
    scenario::{FileKind, check_files, headless_app},
};

use crate::Failure;

const KINDS: &str = "`*.defs.ron`, `*.level.ron`, `*.scenario.ron`, `*.navmesh` or mesh file";

#[derive(clap::Args)]
pub struct Args {
    /// Files, or folders to search. All defs files count as one set
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// Print the defs with inheritance applied, as JSON
    #[arg(long)]
    json: bool,
    /// Pass over files whose path contains this, such as those with a game's own kinds of def
    #[arg(long, value_name = "TEXT")]
    skip: Vec<String>,
}

#[derive(Default)]
struct Found {
    files: Vec<(PathBuf, FileKind)>,
    /// Real paths, so that a file named twice counts once, and a link cannot lead round in a circle.
    visited: BTreeSet<PathBuf>,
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
    let Found { mut files, mut faults, misnamed, .. } = found;
    let is_skipped = |path: &str| args.skip.iter().any(|text| path.contains(text));
    files.retain(|(path, _)| !is_skipped(&path.to_string_lossy()));
    for warning in misnamed.iter().filter(|it| !is_skipped(&it.file)) {
        eprintln!("{}: warning: {}", warning.file, warning.message);
    }
    let new_defs =
        || headless_app(1).world_mut().remove_resource::<Defs>().expect("the plugins add it");
    let defs = faults.keep(check_files(&files, new_defs, |warning| eprintln!("{warning}")));
    let report = match faults.or(defs)? {
        Some(defs) if args.json => defs.to_json(),
        _ if files.len() == 1 => "1 file checked, no faults.".to_owned(),
        _ => format!("{} files checked, no faults.", files.len()),
    };
    Ok(writeln!(io::stdout(), "{report}")?)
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
        if !path.is_dir() {
            return FileKind::of(path)
                .map(|kind| self.files.push((path.to_owned(), kind)))
                .is_some();
        }
        let entries = path.read_dir().and_then(|entries| {
            entries.map(|entry| Ok(entry?.path())).collect::<io::Result<BTreeSet<_>>>()
        });
        let Some(entries) = self.faults.keep(entries.map_err(unreadable)) else { return true };
        let mut holds_any = false;
        for entry in entries.iter().filter(|entry| !file_name::is_hidden(entry)) {
            if entry.is_dir() || FileKind::of(entry).is_some() {
                holds_any |= self.visit(entry);
            } else {
                self.misnamed.extend(file_name::misnamed(entry));
            }
        }
        holds_any
    }
}
