//! Parts of a world that are unloaded and loaded on their own, while the rest carries on.

use std::collections::BTreeMap;

use bevy::{ecs::entity::EntityHashSet, prelude::*};
use ron::value::RawValue;
use serde::{Deserialize, Serialize};

use super::{
    PartOfLevel, SaveError, Snapshot,
    body::Body,
    hierarchy::{ancestors, world_transform},
    level::{self, LevelRecord},
    part_contents::{contents, descendants, points_on, roots},
    registry::{Registry, part_error},
    stored_part::{SavedPart, StoredPart},
    take::{describe, with_ids},
};
use crate::{
    physics::PhysicsStep,
    sim::{NpcStage, Problems, SimId, SimIndex, Simulation, Who},
};

/// On the root of a chunk of the level, such as a house, that the game streams in and out.
///
/// [`unload_part`](UnloadPart::unload_part) stores its state and despawns it. When a root of the same
/// name next has children, they are given that state, before their first tick. Spawn them all in one
/// frame, as a scene does. A plain despawn stores nothing.
#[derive(Component, Clone, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[require(PartOfLevel, Transform)]
#[type_path = "bevy_npc_senses::save"]
#[doc(alias = "chunk", alias = "streaming", alias = "World Partition")]
#[non_exhaustive]
pub struct WorldPart {
    /// What it is stored under. Give each part a different one.
    pub name: String,
    /// The middle of its box, in the root's frame.
    pub center: Vec3,
    /// The full size of its box, in the root's frame. A character goes with the part in whose box it
    /// stands, wherever it came from. With a size of zero, those under the root go with it.
    pub size: Vec3,
}

impl WorldPart {
    /// A part with a box of this middle and full size.
    pub fn new(name: impl Into<String>, center: Vec3, size: Vec3) -> Self {
        Self { name: name.into(), center, size }
    }

    pub(super) fn has_bounds(&self) -> bool {
        self.size != Vec3::ZERO
    }

    pub(super) fn holds(&self, local: Vec3) -> bool {
        (local - self.center).abs().cmple(self.size.abs() / 2.0).all()
    }
}

/// Keeps an entity in the game when the [`WorldPart`] that it is in is unloaded. Players and
/// companions stay without it.
#[derive(Component, Clone, Copy, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[type_path = "bevy_npc_senses::save"]
pub struct NeverUnloaded;

/// Triggered once a [`WorldPart`] has been given the state that was stored for it.
#[derive(Event, Clone, Debug)]
#[non_exhaustive]
pub struct PartLoaded {
    /// Its name.
    pub name: String,
    /// Seconds of play for which it was away.
    pub seconds: f32,
    /// What has come back with it.
    pub entities: Vec<Entity>,
}

/// The parts of the world that are not loaded. Every save holds them.
#[derive(Resource, Default)]
pub struct StoredParts {
    parts: BTreeMap<String, StoredPart>,
    /// The roots that have yet to be given their state.
    waiting: Vec<Entity>,
}

impl StoredParts {
    /// Their names, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.parts.keys().map(String::as_str)
    }

    /// Forgets them all, as for a new game or the next level.
    pub fn clear(&mut self) {
        self.parts.clear();
    }
}

/// Adds streaming to `Commands`.
pub trait UnloadPart {
    /// Stores the state of a [`WorldPart`], and despawns it with the characters who are in it. Those
    /// who have left it stay in the game. Call it between ticks. If anything cannot be stored, nothing
    /// is despawned, and `Problems` says why.
    fn unload_part(&mut self, root: Entity);
}

impl UnloadPart for Commands<'_, '_> {
    fn unload_part(&mut self, root: Entity) {
        self.queue(move |world: &mut World| {
            if let Err(error) = unload(world, root) {
                world
                    .resource::<Problems>()
                    .report(format!("a part of the world stays loaded: {error}"));
            }
        });
    }
}

pub(super) fn plugin(app: &mut App) {
    let is_in_use = |stored: Res<StoredParts>, index: Res<SimIndex>| {
        !(stored.waiting.is_empty() && stored.parts.is_empty() && index.unloaded.is_empty())
    };
    app.init_resource::<StoredParts>()
        .register_type::<(WorldPart, NeverUnloaded)>()
        .add_observer(|root: On<Add, WorldPart>, mut stored: ResMut<StoredParts>| {
            stored.waiting.push(root.entity)
        })
        .add_systems(FixedFirst, restore_parts.run_if(is_in_use).after(level::Looking))
        .add_systems(
            FixedUpdate,
            restore_parts
                .run_if(is_in_use)
                .after(level::Looking)
                .before(PhysicsStep::Sync)
                .before(NpcStage::Prepare),
        )
        // Or a frame without a tick would show them as they were authored.
        .add_systems(
            PostUpdate,
            restore_parts.run_if(is_in_use).before(TransformSystems::Propagate),
        );
}

fn now(world: &World) -> f64 {
    world.get_resource::<Simulation>().map_or(0.0, Simulation::now)
}

fn unload(world: &mut World, root: Entity) -> Result<(), SaveError> {
    let Ok(found) = world.get_entity(root) else { return Ok(()) };
    let Some(name) = found.get::<WorldPart>().map(|part| part.name.clone()) else {
        return Err(part_error(
            "world part",
            "`unload_part` was given an entity that has no `WorldPart`",
        ));
    };
    restore_parts(world);
    if world.get::<Children>(root).is_none() {
        world.despawn(root);
        return Ok(());
    }
    for inner in descendants(world, root) {
        if world.get::<WorldPart>(inner).is_some() {
            unload(world, inner)?;
        }
    }
    if world.resource::<StoredParts>().parts.contains_key(&name) {
        return Err(part_error(&name, "another part of that name is stored; give each its own"));
    }
    level::catch_up(world);
    let inside = contents(world).remove(&root).unwrap_or_default();
    let registry = world.resource::<Registry>();
    let store = |&(id, entity): &(SimId, Entity)| {
        let body = (!registry.is_replaced(world.entity(entity)))
            .then(|| RawValue::from_rust(&Body::of(world, entity)));
        let body = body.transpose().map_err(|it| part_error("body", it))?;
        Ok((id, (describe(world, registry, entity)?, body)))
    };
    let entities = Who::translating(with_ids(world).into_iter(), || {
        inside.iter().map(store).collect::<Result<_, SaveError>>()
    })?;

    let things =
        world.resource_scope(|world, mut level: Mut<LevelRecord>| level.split_off(world, root));
    let things = things.members().iter().map(|it| (it.thing.id, it.thing.authored())).collect();
    let stored: EntityHashSet = inside.iter().map(|it| it.1).collect();
    for entity in descendants(world, root) {
        let has_left = |it: Entity| world.get::<SimId>(it).is_some() && !stored.contains(&it);
        if has_left(entity) && ancestors(world, entity).any(|it| it == root) {
            let place = world_transform(world, entity);
            world.entity_mut(entity).remove::<ChildOf>().insert(place);
        }
    }
    without_deaths(world, |world| {
        inside.iter().for_each(|(_, entity)| _ = world.try_despawn(*entity));
        world.despawn(root);
    });
    let part = StoredPart { since: now(world), things, entities };
    world.resource_mut::<StoredParts>().parts.insert(name, part);
    list_unloaded(world);
    Ok(())
}

/// What `work` despawns is not destroyed.
fn without_deaths<T>(world: &mut World, work: impl FnOnce(&mut World) -> T) -> T {
    let despawned = world.resource::<SimIndex>().despawned.clone();
    let result = work(world);
    world.flush();
    world.resource_mut::<SimIndex>().despawned = despawned;
    result
}

fn list_unloaded(world: &mut World) {
    let parts = world.resource::<StoredParts>().parts.values();
    let unloaded = parts.flat_map(|part| part.entities.keys().copied()).collect();
    world.resource_mut::<SimIndex>().unloaded = unloaded;
}

/// Gives each part that has arrived the state that is stored for it.
pub(crate) fn restore_parts(world: &mut World) {
    let time = now(world);
    let mut stored = world.get_resource_or_init::<StoredParts>();
    // A new run hands out the same ids again.
    if stored.parts.values().any(|part| part.since > time) {
        stored.clear();
    }
    let (is_empty, waiting) = (stored.parts.is_empty(), std::mem::take(&mut stored.waiting));
    if is_empty {
        world.get_resource_or_init::<SimIndex>().unloaded.clear();
    }
    for root in waiting {
        let Some(name) = world.get::<WorldPart>(root).map(|part| part.name.clone()) else {
            continue;
        };
        if world.get::<Children>(root).is_none() {
            world.resource_mut::<StoredParts>().waiting.push(root);
        } else if let Err(error) = restore(world, root, &name) {
            world
                .resource::<Problems>()
                .report(format!("the part \"{name}\" is as it was authored: {error}"));
        }
    }
}

fn restore(world: &mut World, root: Entity, name: &str) -> Result<(), SaveError> {
    if roots(world).iter().any(|other| other.0 == name && other.1 != root) {
        return Err(part_error(name, "two parts have that name; give each its own"));
    }
    let Some(part) = world.resource::<StoredParts>().parts.get(name) else { return Ok(()) };
    let snapshot = Snapshot::of_part(part, world.resource::<Registry>().schema());
    let since = part.since;
    level::catch_up(world);
    let mut scope: EntityHashSet = descendants(world, root).into_iter().collect();
    let ids = scope.iter().filter_map(|it| world.get::<SimId>(*it).copied()).collect();
    scope.extend(points_on(world, &ids).into_iter().map(|it| it.1));

    // For the length of the load, the part is the whole level.
    let mut whole = std::mem::take(&mut *world.resource_mut::<LevelRecord>());
    let own = whole.split_off(world, root);
    world.insert_resource(own);
    let loaded = without_deaths(world, |world| snapshot.load_within(world, Some(&scope), false));
    whole.join(std::mem::take(&mut *world.resource_mut::<LevelRecord>()), world);
    world.insert_resource(whole);
    loaded?;
    world.resource_mut::<StoredParts>().parts.remove(name);
    list_unloaded(world);
    announce(world, name.to_owned(), since, snapshot.entities.keys());
    Ok(())
}

fn announce<'a>(world: &mut World, name: String, since: f64, ids: impl Iterator<Item = &'a SimId>) {
    let entities = ids.filter_map(|id| world.resource::<SimIndex>().entity(*id)).collect();
    world.trigger(PartLoaded { name, seconds: (now(world) - since) as f32, entities });
    world.flush();
}

/// Every part, loaded or not, for a save.
pub(super) fn save(world: &World) -> BTreeMap<String, SavedPart> {
    let stored = world.resource::<StoredParts>().parts.iter();
    let mut parts: BTreeMap<_, _> =
        stored.map(|(name, it)| (name.clone(), SavedPart::Stored(it.clone()))).collect();
    let roots = roots(world);
    let mut contents = if roots.is_empty() { default() } else { contents(world) };
    for (name, root) in roots {
        let members = world.resource::<LevelRecord>().members().iter();
        let mut things: Vec<_> =
            members.filter(|it| it.came_with(world, root)).map(|it| it.thing.id).collect();
        things.sort_unstable();
        let entities = contents.remove(&root).into_iter().flatten().map(|it| it.0).collect();
        parts.entry(name).or_insert(SavedPart::Loaded { things, entities });
    }
    parts
}

impl Snapshot {
    /// Runs `load` on what it has of the world that is there now, and stores the rest.
    pub(super) fn with_parts_fitted<T>(
        &self,
        world: &mut World,
        load: impl FnOnce(&Self, &mut World) -> Result<T, SaveError>,
    ) -> Result<T, SaveError> {
        let present: Vec<_> = roots(world).into_iter().map(|it| it.0).collect();
        let fitted = (!self.world_parts.is_empty())
            .then(|| self.fit_to(&present, world.resource()))
            .transpose()?;
        let result = load(fitted.as_ref().map_or(self, |it| &it.snapshot), world)?;
        let (stored, returning) = fitted.map(|it| (it.stored, it.returning)).unwrap_or_default();
        world.get_resource_or_init::<StoredParts>().parts = stored;
        list_unloaded(world);
        for (name, since, ids) in returning {
            announce(world, name, since, ids.iter());
        }
        Ok(result)
    }
}
