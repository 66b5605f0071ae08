//! Where flags, files and saves come from on a desktop. `browser.rs` has the same functions.

use std::path::{Path, PathBuf};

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

pub fn defs(assets: &Path, folder: &str) -> DefsPlugin {
    let entries = assets.join(folder).read_dir().into_iter().flatten().flatten();
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
    let rules = names.filter(|name| name.ends_with(".rules.ron") && !name.starts_with('.'));
    DefsPlugin::from_folder(folder).and_files(rules.map(|name| format!("{folder}/{name}")))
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
