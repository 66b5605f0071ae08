//! Identities that survive a save, and that do not shift when a window adds entities.

use std::{any::TypeId, collections::BTreeSet};

use bevy::{
    ecs::{
        change_detection::Tick, entity::EntityHashSet, lifecycle::HookContext,
        reflect::ReflectComponentFns, world::DeferredWorld,
    },
    platform::collections::HashMap,
    prelude::*,
    reflect::GetTypeRegistration,
};
use serde::{Deserialize, Serialize};

use super::{Simulation, Who};

/// Keeps a game that numbers its bullets from growing its saves for ever.
const MOST_DESPAWNED: usize = 4096;

/// The number of a character, target, door or point, given out in spawn order. It breaks ties,
/// orders messages and seeds randomness. A load gives each entity the number that it was saved with.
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
#[component(on_insert = add_to_index, on_discard = remove_from_index)]
#[component(on_add = note_adoption, on_remove = forget_adoption, on_despawn = note_despawn)]
#[reflect(Component, Default)]
#[serde(transparent)]
pub struct SimId(pub(crate) u64);

impl SimId {
    /// The number, from 1.
    pub fn get(self) -> u64 {
        self.0
    }
}

/// What matches this entity to a save, in place of its `Name`. Give each a different one.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Default)]
#[require(SimId)]
pub struct SaveKey(pub String);

impl SaveKey {
    /// The key with this text.
    pub fn new(key: impl Into<String>) -> Self {
        Self(key.into())
    }
}

/// Finds the entity that has a [`SimId`].
#[derive(Resource, Clone, Debug, Default)]
#[doc(hidden)]
pub struct SimIndex {
    pub(crate) entities: HashMap<SimId, Entity>,
    /// Those that stood in the level without an id, and got one in play. They are the game's.
    pub(crate) adopted: EntityHashSet,
    /// The keys and names of those that have been despawned.
    pub(crate) despawned: BTreeSet<String>,
    /// Those that are stored with a part of the world.
    pub(crate) unloaded: BTreeSet<SimId>,
    /// The start of the last tick, save or load. What was spawned before it is part of the level.
    pub(crate) last_seen: Tick,
}

impl SimIndex {
    /// The entity, unless it has been despawned.
    pub fn entity(&self, id: SimId) -> Option<Entity> {
        self.entities.get(&id).copied()
    }

    /// Whether it is away with a part of the world that is not loaded, and so is not destroyed.
    pub fn is_unloaded(&self, id: SimId) -> bool {
        self.unloaded.contains(&id)
    }

    /// Keeps a lasting reference true across an unloading. False once what it means is destroyed.
    pub(crate) fn follow(&self, who: &mut Who) -> bool {
        self.entity(who.id).map(|entity| who.entity = entity).is_some() || self.is_unloaded(who.id)
    }

    /// A reference to any entity. One that has no id is given one, and stays the game's.
    pub(crate) fn adopt(world: &mut World, entity: Entity) -> Option<Who> {
        if !world.get_entity(entity).ok()?.contains::<SimId>() {
            world.get_resource_or_init::<Self>().adopted.insert(entity);
            world.entity_mut(entity).insert(SimId::default());
        }
        Some(Who { id: *world.get(entity)?, entity })
    }
}

impl Simulation {
    /// The highest id that has been given out.
    pub(crate) fn last_id(&self) -> SimId {
        SimId(self.last_id)
    }

    /// Gives out no id up to this one again.
    pub(crate) fn reserve_up_to(&mut self, id: SimId) {
        self.last_id = self.last_id.max(id.0);
    }
}

fn note_adoption(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let (spawned, now) = (world.entity(entity).spawn_tick(), world.read_change_tick());
    if let Some(mut index) = world.get_resource_mut::<SimIndex>()
        && index.last_seen.is_newer_than(spawned, now)
    {
        index.adopted.insert(entity);
    }
}

fn forget_adoption(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if let Some(mut index) = world.get_resource_mut::<SimIndex>() {
        index.adopted.remove(&entity);
    }
}

/// An id that a game supplies, as when it rebuilds a saved level, is kept unless it is taken.
fn add_to_index(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let (Some(&given), Some(index), Some(sim)) = (
        world.get::<SimId>(entity),
        world.get_resource::<SimIndex>(),
        world.get_resource::<Simulation>(),
    ) else {
        return;
    };
    let (mut id, mut last) = (given, sim.last_id);
    while id.0 == 0 || index.entities.contains_key(&id) {
        last += 1;
        id = SimId(last);
    }
    world.resource_mut::<Simulation>().last_id = last.max(id.0);
    world.resource_mut::<SimIndex>().entities.insert(id, entity);
    if let Some(mut component) = world.get_mut::<SimId>(entity) {
        *component = id;
    }
}

fn remove_from_index(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if let Some(&id) = world.get::<SimId>(entity)
        && let Some(mut index) = world.get_resource_mut::<SimIndex>()
        && index.entity(id) == Some(entity)
    {
        index.entities.remove(&id);
    }
}

fn note_despawn(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let key = world.get::<SaveKey>(entity).map(|key| key.0.clone());
    if let Some(label) = key.or_else(|| world.get::<Name>(entity).map(Name::to_string))
        && let Some(mut index) = world.get_resource_mut::<SimIndex>()
        && index.despawned.len() < MOST_DESPAWNED
    {
        index.despawned.insert(label);
    }
}

/// A scene writes over a component in place, which runs no hook: each instance would keep the one
/// stored id. So for a component that needs its hooks, it inserts.
pub(crate) fn insert_from_scenes<C>(app: &mut App)
where
    C: Component + Default + FromReflect + TypePath + GetTypeRegistration + Reflect,
{
    let mut fns = ReflectComponentFns::new::<C>();
    fns.apply_or_insert_mapped = |entity, stored, _, _, _| {
        entity.insert(C::from_reflect(stored).unwrap_or_default());
    };
    let mut types = app.world().resource::<AppTypeRegistry>().write();
    types.register::<C>();
    if let Some(registration) = types.get_mut(TypeId::of::<C>()) {
        registration.insert(ReflectComponent::new(fns));
    }
}
