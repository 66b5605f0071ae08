//! Identities that survive a save, and that do not shift when a window adds entities.

use std::cell::RefCell;

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    platform::collections::HashMap,
    prelude::*,
};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Simulation;

/// The number of a character, target, door or point, given out in spawn order. It breaks ties,
/// orders messages, seeds randomness and matches entities to a save.
#[derive(
    Component,
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Reflect,
    Serialize,
    Deserialize,
)]
#[component(on_add = enrol, on_remove = strike_off)]
#[reflect(Component)]
#[serde(transparent)]
pub struct SimId(pub(crate) u64);

impl SimId {
    /// The number, from 1.
    pub fn get(self) -> u64 {
        self.0
    }
}

/// Finds the entity that has a [`SimId`].
#[derive(Resource, Clone, Debug, Default)]
pub struct SimIndex(HashMap<SimId, Entity>);

impl SimIndex {
    /// The entity, unless it has been despawned.
    pub fn entity(&self, id: SimId) -> Option<Entity> {
        self.0.get(&id).copied()
    }

    /// Runs a save or a load, during which serde turns entities into these ids, and back.
    pub(crate) fn translating<T>(self, work: impl FnOnce() -> T) -> T {
        TRANSLATING.set(self);
        let result = work();
        TRANSLATING.take();
        result
    }

    pub(crate) fn id_in_save(entity: Entity) -> SimId {
        let id = TRANSLATING.with_borrow(|index| {
            index.0.iter().find(|(_, known)| **known == entity).map(|(id, _)| *id)
        });
        id.unwrap_or_default()
    }

    pub(crate) fn from_pairs(pairs: impl Iterator<Item = (SimId, Entity)>) -> Self {
        Self(pairs.collect())
    }
}

thread_local! {
    static TRANSLATING: RefCell<SimIndex> = RefCell::default();
}

/// An id that a game supplies, as when it rebuilds a saved level, is kept unless it is taken.
fn enrol(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let (Some(&given), Some(index)) =
        (world.get::<SimId>(entity), world.get_resource::<SimIndex>())
    else {
        return;
    };
    let mut id = given;
    let mut last = world.resource::<Simulation>().last_id;
    while id.0 == 0 || index.0.contains_key(&id) {
        last += 1;
        id = SimId(last);
    }
    world.resource_mut::<Simulation>().last_id = last.max(id.0);
    world.resource_mut::<SimIndex>().0.insert(id, entity);
    if let Some(mut component) = world.get_mut::<SimId>(entity) {
        *component = id;
    }
}

fn strike_off(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if let Some(&id) = world.get::<SimId>(entity)
        && let Some(mut index) = world.get_resource_mut::<SimIndex>()
    {
        index.0.remove(&id);
    }
}

/// A reference to an entity that can be sorted and saved. The entity may be gone.
#[derive(Clone, Copy, Debug, Reflect)]
pub struct Who {
    /// What orders it, and all that a save holds of it.
    pub id: SimId,
    /// The entity in this world.
    pub entity: Entity,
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
        let entity = TRANSLATING.with_borrow(|index| index.entity(id));
        Ok(Self { id, entity: entity.unwrap_or(Entity::PLACEHOLDER) })
    }
}
