//! Def files, read and watched through Bevy's asset server.

use bevy::{
    asset::{
        AssetLoadFailedEvent, AssetLoader, AsyncReadExt, LoadContext, LoadState, LoadedFolder,
        io::Reader,
    },
    prelude::*,
};
use bevy_npc_senses_defs::{Fault, MAX_FILE_BYTES, Node};

use super::Defs;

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

    /// Loads exactly these asset paths. This works on every platform.
    pub fn from_files(files: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { folder: None, files: files.into_iter().map(Into::into).collect() }
    }
}

impl Plugin for DefsPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Defs>();
        if app.world().contains_resource::<AssetServer>() {
            app.init_asset::<DefsFile>()
                .register_asset_loader(DefsLoader)
                .insert_resource(self.clone())
                .add_systems(PreStartup, request_files)
                .add_systems(PreUpdate, take_files);
        } else {
            app.add_systems(PreStartup, |mut defs: ResMut<Defs>| {
                defs.apply_assets();
                defs.ready = true;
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
        let mut bytes = Vec::new();
        reader.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes).await?;
        Ok(DefsFile(Node::read(&context.path().to_string(), &bytes)))
    }

    fn extensions(&self) -> &[&str] {
        &["defs.ron"]
    }
}

#[derive(Resource)]
struct Requested {
    folder: Option<Handle<LoadedFolder>>,
    files: Vec<Handle<DefsFile>>,
    stale: bool,
}

fn request_files(mut commands: Commands, wanted: Res<DefsPlugin>, server: Res<AssetServer>) {
    let folder = wanted.folder.clone().filter(|folder| is_folder(&server, folder));
    commands.insert_resource(Requested {
        folder: folder.map(|folder| server.load_folder(folder)),
        files: wanted.files.iter().map(|file| server.load(file.clone())).collect(),
        stale: true,
    });
}

/// Asking for a missing folder would log an error in every game that has no defs yet.
fn is_folder(server: &AssetServer, folder: &str) -> bool {
    let path = bevy::asset::AssetPath::parse(folder);
    cfg!(not(target_family = "wasm"))
        && server.get_source(path.source()).is_ok_and(|source| {
            bevy::tasks::block_on(source.reader().is_directory(path.path())).unwrap_or(false)
        })
}

fn take_files(
    mut file_events: MessageReader<AssetEvent<DefsFile>>,
    mut folder_events: MessageReader<AssetEvent<LoadedFolder>>,
    mut failures: MessageReader<AssetLoadFailedEvent<DefsFile>>,
    mut requested: ResMut<Requested>,
    mut defs: ResMut<Defs>,
    server: Res<AssetServer>,
    folders: Res<Assets<LoadedFolder>>,
    files: Res<Assets<DefsFile>>,
) {
    requested.stale |=
        file_events.read().count() + folder_events.read().count() + failures.read().count() > 0;
    if !requested.stale {
        return;
    }
    let failure = |handle: UntypedHandle| match server.load_state(&handle) {
        LoadState::Failed(error) => Some(Err(Fault::in_file(handle.path()?, error))),
        _ => None,
    };
    let mut handles = requested.files.clone();
    let mut contents = Vec::new();
    if let Some(handle) = &requested.folder {
        match folders.get(handle) {
            Some(folder) => handles
                .extend(folder.handles.iter().filter_map(|file| file.clone().try_typed().ok())),
            None => contents.push(failure(handle.clone().untyped())),
        }
    }
    handles.sort_by_key(|handle| handle.path().map(ToString::to_string));
    contents.extend(handles.into_iter().map(|handle| {
        files.get(&handle).map(|file| file.0.clone()).or_else(|| failure(handle.untyped()))
    }));
    // Inheritance crosses files, so nothing is resolved while one is still loading.
    if let Some(contents) = contents.into_iter().collect() {
        requested.stale = false;
        defs.assets = contents;
        defs.apply_assets();
        defs.ready = true;
    }
}
