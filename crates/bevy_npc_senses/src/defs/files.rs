//! Def files, read and watched through Bevy's asset server.

use std::{hash::BuildHasher, path::PathBuf, time::Duration};

use bevy::{
    asset::{
        AssetEventSystems, AssetLoadFailedEvent, AssetLoader, AssetPath, AssetServerMode,
        AsyncReadExt, LoadContext, LoadState, io::Reader,
    },
    platform::hash::FixedHasher,
    prelude::*,
    tasks::{IoTaskPool, Task, futures::check_ready, futures_lite::StreamExt},
};
use bevy_npc_senses_defs::{Fault, MAX_FILE_BYTES, Node};

use super::Defs;

/// How often the folder is looked through for new and deleted files, while assets are watched.
const RELIST: Duration = Duration::from_millis(500);
/// More than any game has; it ends the search of a folder that is linked into itself.
const MOST_FOLDERS: usize = 1000;

/// Loads def files. With the `hot_reload` feature, saving one changes the running game.
///
/// Add it after Bevy's `AssetPlugin`. Without that plugin there are only the built-in defs and
/// those given to [`Defs::load`].
#[derive(Clone, Debug, Resource)]
pub struct DefsPlugin {
    folder: Option<String>,
    files: Vec<String>,
}

impl Default for DefsPlugin {
    fn default() -> Self {
        Self::from_folder("defs")
    }
}

impl DefsPlugin {
    /// Loads every `*.defs.ron` under this asset folder, if it is there. The web cannot list folders.
    pub fn from_folder(folder: impl Into<String>) -> Self {
        Self { folder: Some(folder.into()), files: Vec::new() }
    }

    /// Also loads these asset paths, whatever their names end in.
    pub fn and_files(mut self, files: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.files.extend(files.into_iter().map(Into::into));
        self
    }

    /// Loads exactly these asset paths. This works on every platform.
    pub fn from_files(files: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { folder: None, files: Vec::new() }.and_files(files)
    }
}

impl Plugin for DefsPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Defs>();
        if app.world().contains_resource::<AssetServer>() {
            app.init_asset::<DefsFile>()
                .register_asset_loader(DefsLoader)
                .insert_resource(self.clone())
                .init_resource::<Requested>()
                .add_systems(PreUpdate, request_files)
                // Any earlier, a file would be seen once when it loads and again when it is announced.
                .add_systems(PostUpdate, take_files.after(AssetEventSystems));
        } else {
            app.add_systems(PreStartup, |mut defs: ResMut<Defs>, server: Option<Res<AssetServer>>| {
                if server.is_some() {
                    defs.problems.report(
                        "def files will not be loaded: add `NpcSensesPlugins` after `DefaultPlugins`",
                    );
                }
                defs.start_without_files();
            });
        }
    }
}

/// A broken file still loads, as its fault: Bevy would otherwise keep the old asset in silence.
#[derive(Asset, TypePath)]
struct DefsFile(Result<Node, Fault>);

#[derive(TypePath)]
struct DefsLoader;

impl AssetLoader for DefsLoader {
    type Asset = DefsFile;
    type Settings = ();
    type Error = std::io::Error;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        context: &mut LoadContext<'_>,
    ) -> std::io::Result<DefsFile> {
        let bytes = read_capped(reader).await?;
        Ok(DefsFile(Node::read(&context.path().to_string(), &bytes)))
    }

    fn extensions(&self) -> &[&str] {
        &["defs.ron"]
    }
}

#[derive(Resource, Default)]
struct Requested {
    /// In order of path. `None` until the folder has been listed.
    files: Option<Vec<(AssetPath<'static>, Handle<DefsFile>)>>,
    listing: Option<Task<Listing>>,
    /// What the last listing found.
    digests: Vec<(AssetPath<'static>, u64)>,
    next_listing: Duration,
    stale: bool,
}

/// The files, and a hash of each that Bevy does not watch.
type Listing = (Vec<AssetPath<'static>>, Vec<(AssetPath<'static>, u64)>);

fn request_files(
    mut requested: ResMut<Requested>,
    wanted: Res<DefsPlugin>,
    server: Res<AssetServer>,
    time: Res<Time<Real>>,
) {
    let due = requested.files.is_none()
        || server.watching_for_changes() && time.elapsed() >= requested.next_listing;
    if due && requested.listing.is_none() {
        requested.next_listing = time.elapsed() + RELIST;
        let (wanted, server) = (wanted.clone(), server.clone());
        requested.listing = Some(IoTaskPool::get().spawn(async move {
            let paths = list_files(wanted, &server).await;
            let digests = digest_unwatched(&paths, &server).await;
            (paths, digests)
        }));
    }
    let Some((paths, digests)) = requested.listing.as_mut().and_then(check_ready) else { return };
    requested.listing = None;
    for (path, digest) in &digests {
        if requested.digests.iter().any(|(known, old)| known == path && old != digest) {
            server.reload(path);
        }
    }
    requested.digests = digests;
    if requested.files.as_ref().is_none_or(|files| !files.iter().map(|(path, _)| path).eq(&paths)) {
        requested.files =
            Some(paths.into_iter().map(|path| (path.clone(), server.load(path))).collect());
        requested.stale = true;
    }
}

/// Bevy's own `load_folder` fails as a whole on any file that it has no loader for, such as an
/// editor's backup.
async fn list_files(wanted: DefsPlugin, server: &AssetServer) -> Vec<AssetPath<'static>> {
    let mut paths: Vec<_> = wanted.files.into_iter().map(AssetPath::from).collect();
    if let Some(root) =
        wanted.folder.filter(|_| cfg!(not(target_family = "wasm"))).map(AssetPath::from)
        && let Ok(source) = server.get_source(root.source())
        && let Ok(reader) = match server.mode() {
            AssetServerMode::Unprocessed => Ok(source.reader()),
            AssetServerMode::Processed => source.processed_reader(),
        }
    {
        let mut folders = vec![root.path().to_owned()];
        for _ in 0..MOST_FOLDERS {
            let Some(folder) = folders.pop() else { break };
            let Ok(entries) = reader.read_directory(&folder).await else { continue };
            for entry in entries.collect::<Vec<PathBuf>>().await {
                let name = entry.file_name().unwrap_or_default().to_string_lossy();
                if name.starts_with('.') {
                    continue;
                }
                if format!(".{name}").ends_with(".defs.ron") {
                    paths.push(AssetPath::from(entry).with_source(root.source().clone_owned()));
                } else if reader.is_directory(&entry).await.unwrap_or(false) {
                    folders.push(entry);
                }
            }
        }
    }
    paths.sort_by_key(ToString::to_string);
    paths.dedup();
    paths
}

/// Bevy does not watch an assets folder that was not there at start-up, so its files are polled.
async fn digest_unwatched(
    paths: &[AssetPath<'static>],
    server: &AssetServer,
) -> Vec<(AssetPath<'static>, u64)> {
    let mut digests = Vec::new();
    for path in paths.iter().filter(|_| server.watching_for_changes()) {
        if let Ok(source) = server.get_source(path.source())
            && source.event_receiver().is_none()
            && let Ok(mut reader) = source.reader().read(path.path()).await
            && let Ok(bytes) = read_capped(&mut *reader).await
        {
            digests.push((path.clone(), FixedHasher.hash_one(bytes)));
        }
    }
    digests
}

/// One byte past the limit is enough to refuse a file by.
async fn read_capped(reader: &mut dyn Reader) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes).await?;
    Ok(bytes)
}

fn take_files(
    mut changes: MessageReader<AssetEvent<DefsFile>>,
    mut failures: MessageReader<AssetLoadFailedEvent<DefsFile>>,
    mut requested: ResMut<Requested>,
    mut defs: ResMut<Defs>,
    server: Res<AssetServer>,
    files: Res<Assets<DefsFile>>,
) {
    requested.stale |= changes.read().count() + failures.read().count() > 0;
    let Some(handles) = requested.files.as_ref().filter(|_| requested.stale) else { return };
    let contents =
        handles.iter().map(|(path, handle)| match (files.get(handle), server.load_state(handle)) {
            (Some(file), _) => Some(file.0.clone()),
            (None, LoadState::Failed(error)) => Some(Err(Fault::in_file(path, error))),
            (None, _) => None,
        });
    // Inheritance crosses files, so nothing is resolved while one is still loading.
    if let Some(contents) = contents.collect() {
        requested.stale = false;
        defs.assets = contents;
        defs.apply_assets();
        defs.ready = true;
    }
}
