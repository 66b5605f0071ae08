//! Puts a snapshot back.

use std::collections::BTreeMap;

use bevy::{
    ecs::{entity::EntityHashSet, entity_disabling::Disabled},
    prelude::*,
};

use super::{
    Loaded, SaveError, SaveKey, Snapshot,
    format::{SavedEntity, Schema},
    level::{self, LevelRecord},
    losses::{Returned, Returns},
    parents::attach,
    plan::{Plan, Target, listed, needing_id, plan},
    registry::{InsertComponent, Registry, Respawn},
    take::{mark_level, with_ids},
};
use crate::sim::{SimId, SimIndex, Simulation, Who};

type Entities = BTreeMap<SimId, Entity>;

impl Snapshot {
    /// Puts the state back, and triggers [`Loaded`]. Call it between ticks, with the level in place.
    ///
    /// A saved entity takes over the one with the same [`SaveKey`] or `Name`, which keeps its model
    /// and collider. Unnamed and same-named ones of a kind are told apart by their ancestors' names,
    /// by where the level put them, and then by their order. What has been spawned in play since
    /// the save is despawned, and what has been destroyed comes back.
    ///
    /// If the level has been patched, what the patch added stays, what it removed stays away, and
    /// each value that play had not changed is the patch's. A save of another level is refused.
    pub fn restore(&self, world: &mut World) -> Result<(), SaveError> {
        let report = self.load(world, false)?;
        if !report.misfits.is_empty() {
            info!("the load {report}");
        }
        Ok(())
    }

    /// Like [`Self::restore`], for a game that wants exactly the level that was saved. It refuses
    /// any other save, and then changes nothing.
    ///
    /// A save fits if no patch has added, removed or changed anything, every parent is found, and
    /// all that play has made or destroyed since is of a kind given to
    /// [`respawn_with`](super::LoadAppExt::respawn_with).
    pub fn restore_strictly(&self, world: &mut World) -> Result<Loaded, SaveError> {
        self.load(world, true)
    }

    fn load(&self, world: &mut World, strictly: bool) -> Result<Loaded, SaveError> {
        world.init_resource::<Registry>();
        world.init_resource::<SimIndex>();
        let report = self.with_parts_fitted(world, |fitted, world| {
            fitted.check_parents()?;
            fitted.load_within(world, None, strictly)
        })?;
        world.trigger(report.clone());
        world.flush();
        Ok(report)
    }

    /// With a `scope`, no other entity and no resource is touched.
    pub(super) fn load_within(
        &self,
        world: &mut World,
        scope: Option<&EntityHashSet>,
        strictly: bool,
    ) -> Result<Loaded, SaveError> {
        let (registry, schema) = (world.resource::<Registry>().clone(), self.schema());
        level::catch_up(world);
        let mut plan = plan(self, &schema, world, scope)?;
        if strictly && !plan.report.misfits.is_empty() {
            return Err(SaveError::Misfit(plan.report.misfits));
        }
        let entity_for = |it: &Target| it.entity.unwrap_or_else(|| world.spawn_empty().id());
        let entities: Entities =
            plan.targets.keys().copied().zip(plan.targets.values().map(entity_for)).collect();

        // Everything is read before anything is changed.
        let outside = if scope.is_some() { with_ids(world) } else { Vec::new() };
        let known = outside.into_iter().chain(entities.iter().map(|(id, entity)| (*id, *entity)));
        let read = Who::translating(known, || {
            let whole = registry.schema();
            let components = plan.targets.values().map(|target| {
                let known = if target.is_added { &whole } else { &schema };
                let read = || registry.read_components(&target.saved.components, known);
                // The game's observers of a new entity may write over what it has been given so far.
                let again = if target.entity.is_none() { read()? } else { Vec::new() };
                Ok(read()?.into_iter().chain(again).collect())
            });
            let components = components.collect::<Result<Vec<Vec<_>>, _>>()?;
            Ok((components, registry.read_resources(&self.resources, &schema)?))
        });
        let (components, resources) = read.inspect_err(|_: &SaveError| {
            let blanks = plan.targets.iter().filter(|(_, target)| target.entity.is_none());
            blanks.for_each(|(id, _)| _ = world.despawn(entities[id]));
        })?;

        let around =
            registry.around_load.iter().filter(|(_, for_parts)| *for_parts || scope.is_none());
        let afterwards: Vec<_> = around.map(|(before, _)| before(world)).collect();
        plan.detach(world, &entities);
        plan.removed.iter().for_each(|entity| _ = world.try_despawn(*entity));
        if scope.is_none() {
            world.resource_mut::<SimIndex>().entities.clear();
        }
        for ((id, target), changes) in plan.targets.iter().zip(components) {
            self.put_back(world, (*id, entities[id]), target, changes);
        }
        for (id, target) in &plan.targets {
            attach(world, entities[id], &target.saved, target.attachment, &entities);
        }
        resources.into_iter().for_each(|insert| insert(world));
        if let Some(mut sim) = world.get_resource_mut::<Simulation>() {
            sim.reserve_up_to(plan.last_id);
        }
        for kept in &plan.report.kept {
            let_go(world, kept.entity, &registry, &schema);
        }
        world.resource_mut::<SimIndex>().despawned.clone_from(&self.despawned);
        rebuild(world, &mut plan, &entities, &registry);
        self.carry_on_level(world, &mut plan, &entities);
        if scope.is_none() {
            mark_level(world);
            crate::sim::Drift::forget_all(world);
            crate::physics::forget_easing(world);
        }
        afterwards.into_iter().for_each(|after| after(world));

        Ok(plan.report)
    }

    /// A checksum does not cover a snapshot that a game has deserialized itself.
    fn check_parents(&self) -> Result<(), SaveError> {
        let depth =
            |saved: &SavedEntity| saved.parent.as_ref().map_or(0, |parent| parent.path.len());
        for (id, saved) in &self.entities {
            let Some(anchor) = saved.parent.as_ref().and_then(|parent| parent.anchor) else {
                continue;
            };
            if self.entities.get(&anchor).is_none_or(|above| depth(above) >= depth(saved)) {
                return Err(SaveError::Damaged(format!("entity {} has no valid parent", id.get())));
            }
        }
        Ok(())
    }

    fn put_back(
        &self,
        world: &mut World,
        (id, entity): (SimId, Entity),
        Target { saved, is_added, .. }: &Target,
        changes: Vec<InsertComponent>,
    ) {
        let Ok(mut found) = world.get_entity_mut(entity) else { return };
        // The game's observers can then tell which it is, and where.
        if let Some(name) = &saved.name {
            found.insert_if_new(Name::new(name.clone()));
        }
        if let Some(transform) = saved.transform() {
            found.insert_if_new(transform);
        }
        let had_id = found.contains::<SimId>();
        found.insert(id);
        if let Some(key) = &saved.key {
            found.insert_if_new(SaveKey::new(key));
        }
        changes.into_iter().for_each(|change| change(&mut found));
        match (self.schema.is_some() || *is_added, saved.disabled) {
            (true, true) => _ = found.insert(Disabled),
            (true, false) => _ = found.remove::<Disabled>(),
            (false, _) => {}
        }
        let adopted = &mut world.resource_mut::<SimIndex>().into_inner().adopted;
        if saved.adopted.is_some() {
            adopted.insert(entity);
        } else if had_id && self.schema.is_some() {
            adopted.remove(&entity);
        }
    }

    /// Tells of what the patch has changed, and notes the level for the next save.
    fn carry_on_level(&self, world: &mut World, plan: &mut Plan, entities: &Entities) {
        let living = |world: &World, id| {
            entities.get(&id).copied().filter(|entity| world.get_entity(*entity).is_ok())
        };
        let mut members = std::mem::take(&mut plan.members);
        for member in &mut members {
            member.entity = living(world, member.thing.id);
            member.remains.take_if(|_| member.entity.is_some());
        }
        let is_ready = self.level.as_ref().is_none_or(|level| level.is_ready);
        world.resource_scope(|world, mut level: Mut<LevelRecord>| {
            level.replace(world, members, is_ready);
        });
        for mut patched in std::mem::take(&mut plan.patches) {
            patched.entity = living(world, patched.id);
            world.trigger(patched);
        }
    }
}

/// Gives each entity that has been spawned its model, from the game, and its colliders.
fn rebuild(world: &mut World, plan: &mut Plan, entities: &Entities, registry: &Registry) {
    for (id, target) in &mut plan.targets {
        let (entity, is_spawned) = (entities[id], target.entity.is_none());
        match target.respawn {
            Respawn::Always(_) => continue,
            _ if target.is_added => plan.report.added.push(listed(entity, &target.known)),
            _ if is_spawned => plan.report.made.push(listed(entity, &target.known)),
            _ => {}
        }
        if let (Respawn::With(rebuild), true) = (target.respawn, is_spawned)
            && let Ok(mut found) = world.get_entity_mut(entity)
        {
            rebuild(&mut found);
        }
        let Some(had) = target.body.take() else { continue };
        world.flush();
        had.give_to(world, entity);
        let parts = target.saved.components.keys().filter(|name| *name != "transform");
        let kind = target.known.kinds.last().copied().or(parts.map(String::as_str).next());
        let kind = kind.and_then(|name| registry.components.get(name));
        let kind =
            kind.map_or("YourComponent".to_owned(), |it| ShortName(it.type_name).to_string());
        let returned = Returned { entity, had, label: target.known.describe(), kind };
        world.get_resource_or_init::<Returns>().waiting.push(returned);
    }
}

/// Makes a prop plain again, as it was in the saved game. One that still needs an id gets a new one.
fn let_go(world: &mut World, prop: Entity, registry: &Registry, schema: &Schema) {
    if world.get_entity(prop).is_err() {
        return;
    }
    let is_prop = world.resource::<SimIndex>().adopted.contains(&prop);
    let needing = needing_id(world, prop);
    for (name, codec) in registry.components.iter().filter(|_| is_prop) {
        let id = world.components().get_id(codec.type_id);
        if schema.components.contains_key(*name) && id.is_some_and(|id| needing.contains(&id)) {
            (codec.remove)(&mut world.entity_mut(prop));
        }
    }
    if is_prop && needing_id(world, prop).is_empty() {
        world.entity_mut(prop).remove::<SimId>();
    } else {
        world.entity_mut(prop).insert(SimId::default());
    }
}
