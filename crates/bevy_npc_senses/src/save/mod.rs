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
mod registry;

use std::collections::BTreeMap;

use bevy::prelude::*;
use ron::value::RawValue;
use serde::{Deserialize, Serialize};

use self::registry::Registry;
pub use self::{file::MAX_SAVE_BYTES, registry::SaveAppExt};
use crate::{
    interest::InterestPoint,
    sim::{SimId, SimIndex},
};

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
}

/// The state of every entity that has a [`SimId`], and of the navmesh, between two ticks.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Snapshot {
    resources: Parts,
    entities: BTreeMap<SimId, SavedEntity>,
}

type Parts = BTreeMap<String, Box<RawValue>>;

#[derive(Clone, Debug, Serialize, Deserialize)]
struct SavedEntity {
    name: Option<String>,
    components: Parts,
}

impl Snapshot {
    /// Copies the state. Call it between ticks: anywhere but inside `FixedUpdate`.
    pub fn take(world: &mut World) -> Result<Self, SaveError> {
        let registry = world.get_resource_or_init::<Registry>().clone();
        let characters = listed(world);
        SimIndex::from_pairs(characters.iter().copied()).translating(|| {
            let entities = characters.iter().map(|&(id, entity)| {
                let name = world.get::<Name>(entity).map(Name::to_string);
                Ok((
                    id,
                    SavedEntity {
                        name,
                        components: registry.write_components(world.entity(entity))?,
                    },
                ))
            });
            Ok(Self {
                entities: entities.collect::<Result<_, SaveError>>()?,
                resources: registry.write_resources(world)?,
            })
        })
    }

    /// Puts the state back. Call it between ticks, with the level in place.
    ///
    /// A saved entity takes over the one with the same [`SimId`] and `Name`, which keeps its model
    /// and collider. If there is none, it is spawned with its saved components only. Entities that
    /// have a `SimId` but are not in the save are despawned.
    pub fn restore(&self, world: &mut World) -> Result<(), SaveError> {
        let registry = world.get_resource_or_init::<Registry>().clone();
        let (kept, dropped): (Vec<_>, Vec<_>) =
            listed(world).into_iter().partition(|&(id, entity)| {
                let same_name = |saved: &SavedEntity| {
                    saved.name.as_deref() == world.get::<Name>(entity).map(Name::as_str)
                };
                let is_point = |saved: &SavedEntity| {
                    saved.components.contains_key("point")
                        || world.get::<InterestPoint>(entity).is_some()
                };
                self.entities.get(&id).is_some_and(|saved| same_name(saved) && !is_point(saved))
            });
        let mut entities = BTreeMap::from_iter(kept);
        let missing: Vec<_> = self
            .entities
            .keys()
            .filter(|id| !entities.contains_key(id))
            .map(|&id| (id, world.spawn_empty().id()))
            .collect();
        entities.extend(missing.iter().copied());

        // Everything is read before anything is changed.
        let read = SimIndex::from_pairs(entities.iter().map(|(id, entity)| (*id, *entity)))
            .translating(|| {
                let components =
                    self.entities.values().map(|saved| registry.read_components(&saved.components));
                Ok((
                    components.collect::<Result<Vec<_>, _>>()?,
                    registry.read_resources(&self.resources)?,
                ))
            });
        let (components, resources) = read.inspect_err(|_: &SaveError| {
            missing.iter().for_each(|(_, entity)| _ = world.despawn(*entity))
        })?;

        dropped.into_iter().for_each(|(_, entity)| _ = world.try_despawn(entity));
        for ((id, saved), inserts) in self.entities.iter().zip(components) {
            let Ok(mut entity) = world.get_entity_mut(entities[id]) else { continue };
            entity.insert_if_new(*id);
            if let Some(name) = &saved.name {
                entity.insert_if_new(Name::new(name.clone()));
            }
            inserts.into_iter().for_each(|insert| insert(&mut entity));
            registry.remove_others(&mut entity, &saved.components);
        }
        resources.into_iter().for_each(|insert| insert(world));
        Ok(())
    }
}

fn listed(world: &mut World) -> Vec<(SimId, Entity)> {
    world.query::<(&SimId, Entity)>().iter(world).map(|(id, entity)| (*id, entity)).collect()
}
