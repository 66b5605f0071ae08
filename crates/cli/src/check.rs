//! `npc-senses check`

use std::{
    collections::BTreeSet,
    io::{self, Write},
    path::{Path, PathBuf},
};

use bevy_npc_senses::{
    defs::{Defs, Fault, Faults},
    scenario::{FileKind, check_files_and_warn, headless_app},
};

use crate::Failure;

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
}

pub fn check(args: &Args) -> Result<(), Failure> {
    let mut found = Found::default();
    for path in &args.paths {
        if !found.visit(path) {
            let cause = if path.is_dir() { "holds no" } else { "is not named as a" };
            found.faults.push(Fault::in_file(
                path.display(),
                format!("{cause} `*.defs.ron`, `*.level.ron`, `*.scenario.ron`, `*.navmesh` or mesh file"),
            ));
        }
    }
    let Found { mut files, mut faults, .. } = found;
    files.retain(|(path, _)| !args.skip.iter().any(|text| path.to_string_lossy().contains(text)));
    let new_defs =
        || headless_app(1).world_mut().remove_resource::<Defs>().expect("the plugins add it");
    let defs =
        faults.keep(check_files_and_warn(&files, new_defs, |warning| eprintln!("{warning}")));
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
        // Editors keep locks and backups under names that start with a dot.
        let wanted = |entry: &&PathBuf| {
            !entry.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
                && (entry.is_dir() || FileKind::of(entry).is_some())
        };
        entries.iter().filter(wanted).filter(|entry| self.visit(entry)).count() > 0
    }
}
