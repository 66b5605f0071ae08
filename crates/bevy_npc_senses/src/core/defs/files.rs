//! Loads def files, and loads them again when their contents change.
//!
//! Hot reload polls: it reads the files again and compares their bytes. A file watcher misses
//! renames, symbolic links and replaced folders, and times and lengths miss a restored backup.

use std::time::Duration;

use bevy::{
    asset::{AssetLoader, LoadContext, io::Reader},
    platform::time::Instant,
    prelude::*,
    tasks::{IoTaskPool, Task, futures::check_ready},
};
use bevy_npc_senses_defs::{Fault, Node};

use super::{
    Defs,
    reader::{DefFileReader, Reading},
};

pub(super) const USUAL_FOLDER: &str = "defs";

/// Loads def files. With the `hot_reload` feature, saving one changes the running game.
///
/// Add it after Bevy's `AssetPlugin`. Without that plugin there are only the built-in defs and
/// those given to [`Defs::load`]. A path that cannot be loaded, such as one outside the assets
/// folder, is listed in [`Defs::faults`].
#[derive(Clone, Debug, Resource)]
pub struct DefsPlugin {
    pub(super) folder: Option<String>,
    pub(super) files: Vec<String>,
    pub(super) list: Option<String>,
    reload_interval: Option<Duration>,
}

impl Default for DefsPlugin {
    fn default() -> Self {
        // A browser would fetch each file again and again, and an Android package cannot change.
        let reloads = cfg!(feature = "hot_reload")
            && cfg!(not(any(target_family = "wasm", target_os = "android")));
        Self {
            folder: Some(USUAL_FOLDER.into()),
            files: Vec::new(),
            list: None,
            reload_interval: reloads.then_some(Duration::from_millis(500)),
        }
    }
}

impl DefsPlugin {
    /// Loads every `*.defs.ron` under this asset folder, if it is there. The web cannot list folders:
    /// see [`Self::from_list`].
    pub fn from_folder(folder: impl Into<String>) -> Self {
        Self { folder: Some(folder.into()), ..default() }
    }

    /// Also loads these asset paths, whatever their names end in.
    pub fn and_files(mut self, files: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.files.extend(files.into_iter().map(Into::into));
        self
    }

    /// Loads exactly these asset paths. This works on every platform.
    pub fn from_files(files: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { folder: None, ..default() }.and_files(files)
    }

    /// Loads the files that this text asset names, one a line, each by its path from the list's own
    /// folder. This works on every platform, and a new file needs no new build of the game.
    #[doc(alias = "manifest", alias = "index")]
    pub fn from_list(list: impl Into<String>) -> Self {
        Self { folder: None, list: Some(list.into()), ..default() }
    }

    /// Sets how often the files are checked for changes, in wall-clock time. With `None` they are
    /// read once. The default is half a second with the `hot_reload` feature, and `None` without
    /// it, on the web and on Android.
    #[doc(alias = "hot_reload", alias = "watch")]
    pub fn reload_every(self, interval: Option<Duration>) -> Self {
        Self { reload_interval: interval, ..self }
    }

    /// The asset paths that it loads by name.
    pub(crate) fn files(&self) -> Vec<String> {
        self.files.clone()
    }
}

impl Plugin for DefsPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Defs>();
        if app.world().contains_resource::<AssetServer>() {
            let reader = DefFileReader::new(self, app);
            app.init_asset::<DefsFile>()
                .register_asset_loader(DefsLoader)
                .insert_resource(self.clone())
                .insert_resource(Polling {
                    reader,
                    task: None,
                    last: None,
                    applied: None,
                    has_change: false,
                })
                .add_systems(PostUpdate, (apply_reading, start_reading).chain());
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

#[derive(Resource)]
struct Polling {
    reader: DefFileReader,
    task: Option<Task<Reading>>,
    /// The newest reading, and when it came.
    last: Option<(Reading, Instant)>,
    /// The reading that [`Defs`] was last given.
    applied: Option<Reading>,
    /// Whether `last` differs from `applied`.
    has_change: bool,
}

fn start_reading(mut polling: ResMut<Polling>, plugin: Res<DefsPlugin>) {
    let is_due = polling.last.as_ref().is_none_or(|(_, time)| {
        // A change is confirmed sooner than it is looked for, so that it shows with little delay.
        let divisor = if polling.has_change { 5 } else { 1 };
        plugin.reload_interval.is_some_and(|interval| time.elapsed() >= interval / divisor)
    });
    if is_due && polling.task.is_none() {
        polling.task = Some(IoTaskPool::get().spawn(polling.reader.clone().read()));
    }
}

/// A change counts once two readings in a row agree, as one can catch a save half done.
fn apply_reading(mut polling: ResMut<Polling>, mut defs: ResMut<Defs>) {
    let Some(reading) = polling.task.as_mut().and_then(check_ready) else { return };
    polling.task = None;
    polling.has_change = polling.applied.as_ref() != Some(&reading);
    if polling.has_change && polling.last.as_ref().is_none_or(|(last, _)| *last == reading) {
        (polling.applied, polling.has_change) = (Some(reading.clone()), false);
        let files = reading.iter().map(|(name, bytes)| match bytes {
            Ok(bytes) => Node::read(name, bytes),
            Err(cause) => Err(Fault::in_file(name, cause)),
        });
        defs.assets = files.collect();
        defs.apply_assets();
        defs.ready = true;
        defs.check_layers();
    }
    polling.last = Some((reading, Instant::now()));
}

#[derive(Asset, TypePath)]
struct DefsFile;

/// Defs are not read through this. It is here for games' `.meta` files, which name it by its type
/// path: Bevy's asset processor drops a file whose loader it does not know.
#[derive(TypePath)]
struct DefsLoader;

impl AssetLoader for DefsLoader {
    type Asset = DefsFile;
    type Settings = ();
    type Error = std::io::Error;

    async fn load(
        &self,
        _: &mut dyn Reader,
        _: &(),
        _: &mut LoadContext<'_>,
    ) -> std::io::Result<DefsFile> {
        Ok(DefsFile)
    }

    fn extensions(&self) -> &[&str] {
        &["defs.ron"]
    }
}
