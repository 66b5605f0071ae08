//! Saving and loading. A loaded game goes on exactly as the saved one would have, given that the
//! game puts its colliders back where they were.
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

mod file;
mod format;
mod hierarchy;
mod load;
mod matching;
mod migration;
mod plan;
mod register;
mod registry;
mod report;
mod take;

use bevy::prelude::*;

pub(crate) use self::register::{around_load, replace_on_load};
pub use self::{
    file::MAX_SAVE_BYTES,
    format::Snapshot,
    migration::SavedParts,
    register::{LoadAppExt, SaveAppExt},
    report::{Loaded, LoadedEntity},
};
pub use crate::sim::identity::SaveKey;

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
    /// It is not of this level, in each of these ways. See [`Snapshot::restore_strictly`].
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
