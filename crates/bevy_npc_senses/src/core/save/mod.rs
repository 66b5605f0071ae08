//! Saving and loading. A loaded game goes on exactly as the saved one would have, given that the
//! game puts its colliders back where they were. A save from before a patch loads into the patched
//! level: what play changed stays, and the rest is as the patch has it.
//!
//! ```no_run
//! # use bevy::prelude::*;
//! # use bevy_npc_senses::save::{SaveError, Snapshot};
//! fn quick_save(world: &mut World) -> Result<(), SaveError> {
//!     Snapshot::take(world)?.write("quick.save.ron")
//! }
//!
//! fn quick_load(world: &mut World) -> Result<(), SaveError> {
//!     Snapshot::read("quick.save.ron")?.restore(world)
//! }
//! ```

mod body;
mod file;
mod format;
mod hierarchy;
mod identity;
mod level;
mod load;
mod losses;
mod matching;
mod merge;
mod migration;
mod parents;
mod part_contents;
mod patch;
mod plan;
mod reconcile;
mod register;
mod registry;
mod report;
mod stored_part;
mod streaming;
mod take;
mod thing;

use bevy::prelude::*;

pub(crate) use self::register::{
    around_load, around_whole_load, finish_authoring, replace_on_load, wait_for_level,
};
#[cfg(feature = "scenario")]
pub(crate) use self::streaming::restore_parts;
pub use self::{
    file::MAX_SAVE_BYTES,
    format::Snapshot,
    level::PartOfLevel,
    migration::SavedParts,
    patch::{Authored, Patched},
    register::{LoadAppExt, SaveAppExt},
    report::{Loaded, LoadedEntity},
    streaming::{NeverUnloaded, PartLoaded, StoredParts, UnloadPart, WorldPart},
};
pub use crate::sim::identity::SaveKey;

/// How a load tells what a patch has changed.
#[derive(Resource, Clone, Debug, Reflect)]
#[reflect(Resource)]
#[non_exhaustive]
pub struct SaveSettings {
    /// Metres that a patch may move a thing with no name or key of its own, for it still to be known
    /// by its place. Past that it is known only by its turn, in a level whose order is the same.
    pub patch_reach: f32,
    /// Metres from its start within which play has not moved a thing, so that a patch may.
    pub leeway: f32,
}

impl Default for SaveSettings {
    fn default() -> Self {
        Self { patch_reach: 4.0, leeway: 0.5 }
    }
}

/// Why a save could not be made or loaded. After an error in loading, the game is untouched.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SaveError {
    /// The file could not be read or written.
    #[error("{}: {source}", path.display())]
    Io {
        /// The file.
        path: std::path::PathBuf,
        /// The cause.
        source: std::io::Error,
    },
    /// It is not a save, or has been cut short or altered.
    #[error("the save is damaged: {0}")]
    Damaged(String),
    /// A later release of the library wrote it.
    #[error("the save has version {0}, which is newer than this build reads; update the game")]
    TooNew(u32),
    /// It holds a part that this app has not registered, or cannot read or write.
    #[error("the save's `{part}` does not fit this game: {cause}")]
    Part {
        /// The name that the part was registered under.
        part: String,
        /// What is wrong with it.
        cause: String,
    },
    /// It is another level's, or for [`Snapshot::restore_strictly`] differs from this one, in each
    /// of these ways.
    #[error("the save does not fit this level: {}", .0.join("; "))]
    Misfit(Vec<String>),
}

/// Every entity that has a component. A query would skip those that are disabled.
pub(crate) fn entities_with<T: Component>(world: &World) -> impl Iterator<Item = Entity> {
    let wanted = world.component_id::<T>();
    let archetypes = world.archetypes().iter();
    archetypes
        .filter(move |archetype| wanted.is_some_and(|id| archetype.contains(id)))
        .flat_map(|archetype| archetype.entities().iter().map(|entity| entity.id()))
}
