//! Which def files count as one set, as those of one game do.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use bevy_npc_senses::defs::file_name;
use bevy_npc_senses_defs::Schema;
use walkdir::{DirEntry, WalkDir};

use super::files::{Files, real};
use crate::schemas::{self, DEFS_FOLDER};

/// The most files and folders that one search looks at, so that a huge workspace stays quick.
const MOST_ENTRIES: usize = 20_000;

/// The def files that are loaded with `file`, itself included.
pub fn set_of(file: &Path, files: &Files) -> Vec<PathBuf> {
    let Some(folder) = file.parent().filter(|_| file.is_absolute()) else {
        return vec![file.to_owned()];
    };
    let schema = schemas::nearest(file);
    let listed = schema.as_deref().map(schemas::listed_files).unwrap_or_default();
    let schema_folder = schema.as_deref().and_then(Path::parent);
    let top = match schema_folder.filter(|_| listed.iter().any(|it| it == file)) {
        Some(folder) => folder,
        None => marked_top(file, files).unwrap_or_else(|| highest_with_defs(folder, files)),
    };
    let mut set = under(top, usize::MAX, files);
    set.extend(listed.into_iter().filter(|_| schema_folder == Some(top)));
    set.insert(file.to_owned());
    once_each(set)
}

/// The def files that a level's names are likely to come from. Nothing in a level says.
pub fn near_level(level: &Path, files: &Files) -> Vec<PathBuf> {
    let Some(folder) = level.parent().filter(|_| level.is_absolute()) else { return Vec::new() };
    let defs = folder.ancestors().take(3).map(|it| it.join(DEFS_FOLDER)).find(|it| it.is_dir());
    let in_defs = defs.into_iter().flat_map(|defs| under(&defs, usize::MAX, files));
    once_each(under(folder, 1, files).into_iter().chain(in_defs))
}

/// The def files in other folders that `file` may turn out to belong with, nearest first. There are
/// none if a schema or a folder called `defs` marks out its set.
pub fn neighbours(file: &Path, files: &Files) -> Vec<PathBuf> {
    if !file.is_absolute() || marked_top(file, files).is_some() {
        return Vec::new();
    }
    let mut found: Vec<_> = match root_of(file, files) {
        Some(root) => under(root, usize::MAX, files).into_iter().collect(),
        None => file.ancestors().nth(2).into_iter().flat_map(|it| under(it, 1, files)).collect(),
    };
    found.sort_by_key(|other| file.ancestors().position(|folder| other.starts_with(folder)));
    found
}

fn is_top(folder: &Path) -> bool {
    folder.file_name().is_some_and(|name| name.eq_ignore_ascii_case(DEFS_FOLDER))
        || folder.join(Schema::FILE_NAME).is_file()
}

/// The nearest folder above a file that is called `defs`, or holds a schema.
fn marked_top<'a>(file: &'a Path, files: &Files) -> Option<&'a Path> {
    let top = file.ancestors().skip(1).find(|folder| is_top(folder))?;
    // A whole project may lie under a folder that happens to have that name.
    let is_far =
        root_of(file, files).is_some_and(|root| root.ancestors().skip(2).any(|it| it == top));
    (!is_far).then_some(top)
}

fn root_of<'a>(file: &Path, files: &'a Files) -> Option<&'a PathBuf> {
    files.roots.iter().filter(|root| file.starts_with(root)).max()
}

/// Of `folder` and those above it in the workspace, the highest that holds def files itself.
fn highest_with_defs<'a>(folder: &'a Path, files: &Files) -> &'a Path {
    let root = root_of(folder, files);
    let above = folder.ancestors().take_while(|it| root.is_some_and(|root| it.starts_with(root)));
    above.filter(|it| !under(it, 1, files).is_empty()).last().unwrap_or(folder)
}

/// The def files in a folder, saved or not, but for those in subfolders that are sets of their own.
fn under(top: &Path, depth: usize, files: &Files) -> BTreeSet<PathBuf> {
    // Cargo marks its `target` folder so.
    let is_apart = |folder: &Path| is_top(folder) || folder.join("CACHEDIR.TAG").exists();
    let counts = |entry: &DirEntry| {
        let path = entry.path();
        entry.depth() == 0
            || !(file_name::is_hidden(path) || entry.file_type().is_dir() && is_apart(path))
    };
    let entries = WalkDir::new(top).follow_links(true).max_depth(depth).into_iter();
    let entries = entries.filter_entry(counts).take(MOST_ENTRIES).flatten();
    let saved = entries.filter(|entry| entry.file_type().is_file()).map(DirEntry::into_path);
    let unsaved = files.open.values().map(|it| it.path.clone()).filter(|path| {
        let mut folders = path.ancestors().skip(1).take(depth);
        folders.find(|it| *it == top || file_name::is_hidden(it) || is_apart(it)) == Some(top)
    });
    saved.chain(unsaved).filter(|path| file_name::is_defs(path)).collect()
}

/// A file that two paths lead to counts once.
fn once_each(paths: impl IntoIterator<Item = PathBuf>) -> Vec<PathBuf> {
    let mut seen = BTreeSet::new();
    paths.into_iter().filter(|path| seen.insert(real(path))).collect()
}
