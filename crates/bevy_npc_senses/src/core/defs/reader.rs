//! Finds and reads def files, through the readers of Bevy's asset sources.
//!
//! The asset server's own `load` would hide a file's bytes behind its cache, and neither ends nor
//! fails for a path outside the assets folder.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use bevy::{
    asset::{
        AssetPath, AssetServerMode, AsyncReadExt, UnapprovedPathMode,
        io::{AssetReaderError, ErasedAssetReader},
    },
    platform::collections::HashSet,
    prelude::*,
    tasks::futures_lite::StreamExt,
};
use bevy_npc_senses_defs::{MAX_FILE_BYTES, file_name};

use super::{Defs, DefsPlugin, files::USUAL_FOLDER};
use crate::problems::Problems;

/// More than any game has. It ends a circle of links in a source whose real paths are unknown.
const MOST_FOLDERS: usize = 10_000;
const USE_A_SOURCE: &str = "give a path within the assets folder, or register the other folder \
    with `App::register_asset_source` and give a path such as `mods://defs`";

/// Each def file's bytes, or why a file or folder could not be read, by asset path.
pub(super) type Reading = BTreeMap<String, Result<Vec<u8>, String>>;

/// Reads all the files that a [`DefsPlugin`] asks for.
#[derive(Clone)]
pub(super) struct DefFileReader {
    wanted: DefsPlugin,
    server: AssetServer,
    /// Where the default asset source is on disk, if there is a disk.
    root: Option<PathBuf>,
    allows_outside: bool,
    problems: Problems,
}

impl DefFileReader {
    /// The app must have an [`AssetServer`] and [`Defs`].
    pub fn new(wanted: &DefsPlugin, app: &App) -> Self {
        // The server does not tell its settings.
        let assets = app.get_added_plugins::<AssetPlugin>().pop();
        Self {
            wanted: wanted.clone(),
            server: app.world().resource::<AssetServer>().clone(),
            root: assets.and_then(root_on_disk),
            allows_outside: assets
                .is_some_and(|it| matches!(it.unapproved_path_mode, UnapprovedPathMode::Allow)),
            problems: app.world().resource::<Defs>().problems.clone(),
        }
    }

    pub async fn read(self) -> Reading {
        let (mut reading, mut seen) = (Reading::new(), HashSet::new());
        let mut files = Vec::new();
        let mut names = self.wanted.files.clone();
        if let Some(list) = &self.wanted.list {
            match self.read_list(list).await {
                Ok(listed) => names.extend(listed),
                Err(cause) => _ = reading.insert(list.clone(), Err(cause)),
            }
        }
        for name in &names {
            match self.parse(name) {
                Ok(file) => files.extend(seen.insert(self.identity(&file)).then_some(file)),
                Err(cause) => _ = reading.insert(name.clone(), Err(cause)),
            }
        }
        if let Some(folder) = &self.wanted.folder {
            match self.list(folder, &mut seen).await {
                Ok(found) => files.extend(found),
                Err(cause) => _ = reading.insert(folder.clone(), Err(cause)),
            }
        }
        for file in files {
            reading.insert(file.to_string(), self.read_file(&file).await);
        }
        reading
    }

    fn parse(&self, name: &str) -> Result<AssetPath<'static>, String> {
        let path = AssetPath::try_parse(name).map_err(|it| format!("is no asset path: {it}"))?;
        if path.label().is_some() {
            return Err("has a `#`, which Bevy takes for the start of a label; rename it".into());
        }
        if path.is_unapproved() && !self.allows_outside {
            return Err(format!("is absolute, or leads out of the assets folder; {USE_A_SOURCE}"));
        }
        Ok(path.into_owned())
    }

    /// The asset paths of the files that a list names.
    async fn read_list(&self, name: &str) -> Result<Vec<String>, String> {
        let bytes = self.read_file(&self.parse(name)?).await?;
        if bytes.len() > MAX_FILE_BYTES {
            return Err(format!("is longer than {MAX_FILE_BYTES} bytes"));
        }
        let text = String::from_utf8(bytes).map_err(|_| "is not UTF-8 text")?;
        let folder = name.trim_end_matches(|letter| letter != '/');
        // A list that was written on Windows may have a byte order mark and backslashes.
        let text = text.trim_start_matches('\u{feff}').replace('\\', "/");
        let lines = text.lines().map(|line| line.trim().trim_start_matches("./"));
        Ok(lines.filter(|line| !line.is_empty()).map(|line| format!("{folder}{line}")).collect())
    }

    /// The def files under a folder, apart from those already `seen`.
    async fn list(
        &self,
        name: &str,
        seen: &mut HashSet<AssetPath<'static>>,
    ) -> Result<Vec<AssetPath<'static>>, String> {
        let top = self.parse(name)?;
        // Bevy panics on listing one, even where it allows paths outside the assets folder.
        if top.path().has_root() {
            return Err(format!("is an absolute folder, which Bevy cannot list; {USE_A_SOURCE}"));
        }
        let reader = self.source_reader(&top)?;
        let (mut files, mut folders) = (Vec::new(), vec![top.clone()]);
        seen.insert(self.identity(&top));
        for _ in 0..MOST_FOLDERS {
            let Some(folder) = folders.pop() else { return Ok(files) };
            let entries = match cfg!(target_family = "wasm") {
                true => Err(AssetReaderError::NotFound(folder.path().to_owned())),
                false => reader.read_directory(folder.path()).await,
            };
            let entries: BTreeSet<PathBuf> = match entries {
                Ok(entries) => entries.collect().await,
                Err(AssetReaderError::NotFound(_)) => {
                    // A game needs no defs, but one that names a folder expects some.
                    if folder == top && name != USUAL_FOLDER {
                        warn_once!("{name}: no such asset folder was found to load defs from");
                    }
                    continue;
                }
                Err(error) => return Err(format!("cannot list \"{folder}\": {error}")),
            };
            for entry in entries.into_iter().filter(|entry| !file_name::is_hidden(entry)) {
                let is_folder = reader.is_directory(&entry).await.unwrap_or(false);
                let entry = AssetPath::from(entry).with_source(top.source().clone_owned());
                if is_folder {
                    folders.extend(seen.insert(self.identity(&entry)).then_some(entry));
                } else if file_name::is_defs(entry.path()) {
                    files.extend(seen.insert(self.identity(&entry)).then_some(entry));
                } else if let Some(warning) = file_name::misnamed(entry.path())
                    && !seen.contains(&self.identity(&entry))
                {
                    self.problems.report(warning.to_string());
                }
            }
        }
        Err(format!("holds more than {MOST_FOLDERS} folders, or links that lead in a circle"))
    }

    /// The real path, where that is known, so that a file or folder with two names counts once.
    fn identity(&self, path: &AssetPath<'static>) -> AssetPath<'static> {
        let root = self.root.as_ref().filter(|_| path.source().as_str().is_none());
        let real = root.and_then(|root| root.join(path.path()).canonicalize().ok());
        real.map_or_else(|| path.clone(), AssetPath::from)
    }

    async fn read_file(&self, path: &AssetPath<'static>) -> Result<Vec<u8>, String> {
        let unreadable = |error: AssetReaderError| format!("cannot be read: {error}");
        let file = self.source_reader(path)?.read(path.path()).await.map_err(unreadable)?;
        let mut bytes = Vec::new();
        // One byte past the limit is enough to refuse a file by.
        let read = file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes).await;
        read.map(|_| bytes).map_err(|error| unreadable(error.into()))
    }

    fn source_reader(&self, path: &AssetPath<'static>) -> Result<&dyn ErasedAssetReader, String> {
        let source = self.server.get_source(path.source()).map_err(|it| it.to_string())?;
        match self.server.mode() {
            AssetServerMode::Unprocessed => Ok(source.reader()),
            AssetServerMode::Processed => source.processed_reader().map_err(|it| it.to_string()),
        }
    }
}

#[cfg(not(target_family = "wasm"))]
fn root_on_disk(assets: &AssetPlugin) -> Option<PathBuf> {
    let folder = match assets.mode {
        AssetMode::Unprocessed => &assets.file_path,
        AssetMode::Processed => &assets.processed_file_path,
    };
    Some(bevy::asset::io::file::FileAssetReader::get_base_path().join(folder))
}

#[cfg(target_family = "wasm")]
fn root_on_disk(_: &AssetPlugin) -> Option<PathBuf> {
    None
}
