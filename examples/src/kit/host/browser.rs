//! Where flags, files, saves and the mouse come from in a browser. `desktop.rs` has the same functions.

use std::{
    io,
    path::{Path, PathBuf},
};

use bevy::{prelude::*, window::CursorOptions};
use bevy_npc_senses::{
    defs::{DefsPlugin, Faults},
    save::{SaveError, Snapshot},
    scenario::Level,
};
use include_dir::{Dir, include_dir};
use web_sys::{Element, Storage};

use crate::kit::{Round, Story};

/// A browser cannot wait for a level before the app is built.
static ASSETS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../assets");
/// These need a disk or a terminal.
const DESKTOP_FLAGS: [&str; 3] = ["headless", "screenshot", "assets"];

/// From an address such as `play.html?stealth&autoplay&at=12`.
pub fn read_flags(command: clap::Command) -> Option<clap::ArgMatches> {
    let query = web_sys::window()?.location().search().ok()?;
    let matches = command.try_get_matches_from(query.split('&').map(|flag| format!("--{flag}")));
    let matches = matches.inspect_err(|error| complain(&error.to_string())).ok()?;
    let is_given = |flag: &&str| {
        matches.value_source(flag).is_some_and(|it| it == clap::parser::ValueSource::CommandLine)
    };
    if let Some(flag) = DESKTOP_FLAGS.into_iter().find(is_given) {
        complain(&format!("`{flag}` does not work in a browser."));
        return None;
    }
    Some(matches)
}

fn element(id: &str) -> Option<Element> {
    web_sys::window()?.document()?.get_element_by_id(id)
}

fn write_on_page(id: &str, text: &str) {
    if let Some(element) = element(id) {
        element.set_text_content(Some(text));
    }
}

pub fn complain(message: &str) {
    write_on_page("notice", message);
}

pub fn usual_assets_folder() -> PathBuf {
    "assets".into()
}

/// A browser cannot list a folder, so `scripts/list-defs` has written a list into each.
pub fn defs(_assets: &Path, folder: &str) -> DefsPlugin {
    DefsPlugin::from_list(format!("{folder}/files.txt"))
}

/// A browser grants pointer lock late or not at all, and ends it with no word to Bevy.
pub fn has_mouse(_cursor: &CursorOptions) -> bool {
    web_sys::window().and_then(|window| window.document()?.pointer_lock_element()).is_some()
}

pub fn level(_assets: &Path, file: &str) -> Result<Level, Faults> {
    Level::open_in_memory(file, |path| ASSETS.get_file(path).map(|file| file.contents()))
}

pub fn write_save(save: &Snapshot, path: &Path) -> Result<(), SaveError> {
    let written = storage(path)?.set_item(&path.to_string_lossy(), &save.to_text()?);
    written.map_err(|_| refusal(path, "the browser's storage is full"))
}

pub fn read_save(path: &Path) -> Result<Snapshot, SaveError> {
    let text = storage(path)?.get_item(&path.to_string_lossy()).ok().flatten();
    Snapshot::from_text(
        &text.ok_or_else(|| refusal(path, "nothing has been saved in this browser"))?,
    )
}

fn storage(path: &Path) -> Result<Storage, SaveError> {
    let storage = web_sys::window().and_then(|window| window.local_storage().ok()?);
    storage.ok_or_else(|| refusal(path, "the browser does not let this page store anything"))
}

fn refusal(path: &Path, cause: &str) -> SaveError {
    SaveError::Io { path: path.to_owned(), source: io::Error::other(cause) }
}

pub fn plugin(app: &mut App) {
    app.add_systems(Last, fill_page);
}

/// Takes the page's notice down once the round begins, and keeps the story under the game.
fn fill_page(round: Res<Round>, story: Res<Story>, mut shown: Local<Option<(usize, Option<f32>)>>) {
    let latest = (story.lines().count(), story.lines().next_back().map(|(seconds, _)| seconds));
    if round.has_begun() && shown.replace(latest) != Some(latest) {
        let lines = story.lines().rev().map(|(seconds, line)| format!("{seconds:7.2}  {line}\n"));
        write_on_page("story", &lines.collect::<String>());
        write_on_page("notice", "");
    }
}
