//! Where flags, files, saves and the mouse come from on a desktop. `browser.rs` has the same functions.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use bevy::window::{CursorGrabMode, CursorOptions};
use bevy_npc_senses::{
    defs::{DefsPlugin, Faults},
    save::{SaveError, Snapshot},
    scenario::Level,
};

/// On a mistake, it says so and exits.
pub fn read_flags(command: clap::Command) -> Option<clap::ArgMatches> {
    Some(command.get_matches())
}

pub fn complain(message: &str) {
    eprintln!("{message}");
}

pub fn usual_assets_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("assets")
}

/// The library finds the `*.defs.ron` under the folder, and this the `*.rules.ron`.
pub fn defs(assets: &Path, folder: &str) -> DefsPlugin {
    let (mut rules, mut folders, mut seen) = (Vec::new(), vec![folder.to_owned()], HashSet::new());
    while let Some(folder) = folders.pop() {
        // Links can lead in a circle.
        if !assets.join(&folder).canonicalize().is_ok_and(|real| seen.insert(real)) {
            continue;
        }
        let entries = assets.join(&folder).read_dir().into_iter().flatten().flatten();
        let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
        for name in names.filter(|name| !name.starts_with('.')) {
            let path = format!("{folder}/{name}");
            if assets.join(&path).is_dir() {
                folders.push(path);
            } else if name.ends_with(".rules.ron") {
                rules.push(path);
            }
        }
    }
    DefsPlugin::from_folder(folder).and_files(rules)
}

pub fn has_mouse(cursor: &CursorOptions) -> bool {
    cursor.grab_mode == CursorGrabMode::Locked || !cursor.visible
}

pub fn level(assets: &Path, file: &str) -> Result<Level, Faults> {
    Level::open(assets.join(file))
}

pub fn write_save(save: &Snapshot, path: &Path) -> Result<(), SaveError> {
    save.write(path)
}

pub fn read_save(path: &Path) -> Result<Snapshot, SaveError> {
    Snapshot::read(path)
}
