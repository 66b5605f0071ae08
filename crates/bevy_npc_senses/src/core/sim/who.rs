//! References to entities that survive a save.

use std::cell::RefCell;

use bevy::{platform::collections::HashMap, prelude::*};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::SimId;

thread_local! {
    static IN_SAVE: RefCell<HashMap<SimId, Who>> = RefCell::default();
}

/// A reference to an entity that can be sorted and saved. The entity may be gone.
#[derive(Clone, Copy, Debug, Reflect)]
#[type_path = "bevy_npc_senses::sim::identity"]
pub struct Who {
    /// What orders it, and all that a save holds of it.
    pub id: SimId,
    /// The entity in this world.
    pub entity: Entity,
}

impl Who {
    /// Runs a save or a load, during which serde turns these entities into their ids, and back.
    pub(crate) fn translating<T>(
        entities: impl Iterator<Item = (SimId, Entity)>,
        work: impl FnOnce() -> T,
    ) -> T {
        Self::reading(entities.map(|(id, entity)| (id, Self { id, entity })), work)
    }

    /// Runs work during which serde reads each first id as the second.
    pub(crate) fn renumbering<T>(
        ids: impl Iterator<Item = (SimId, SimId)>,
        work: impl FnOnce() -> T,
    ) -> T {
        Self::reading(ids.map(|(old, id)| (old, Self { id, ..default() })), work)
    }

    fn reading<T>(known: impl Iterator<Item = (SimId, Self)>, work: impl FnOnce() -> T) -> T {
        IN_SAVE.set(known.collect());
        let result = work();
        IN_SAVE.take();
        result
    }

    pub(crate) fn id_in_save(entity: Entity) -> SimId {
        let id = IN_SAVE.with_borrow(|entities| {
            entities.iter().find(|(_, known)| known.entity == entity).map(|(id, _)| *id)
        });
        id.unwrap_or_default()
    }
}

impl Default for Who {
    fn default() -> Self {
        Self { id: SimId(0), entity: Entity::PLACEHOLDER }
    }
}

impl PartialEq for Who {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Who {}

impl Ord for Who {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.id.cmp(&other.id)
    }
}

impl PartialOrd for Who {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl Serialize for Who {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.id.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Who {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let id = SimId::deserialize(deserializer)?;
        let known = IN_SAVE.with_borrow(|entities| entities.get(&id).copied());
        Ok(known.unwrap_or(Self { id, ..default() }))
    }
}
