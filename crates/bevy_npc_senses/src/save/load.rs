//! Puts a snapshot back.

use std::collections::BTreeMap;

use bevy::{
    ecs::{entity::EntityHashSet, entity_disabling::Disabled},
    prelude::*,
};

use super::{
    Loaded, LoadedEntity, SaveError, SaveKey, Snapshot,
    format::{SavedEntity, Schema},
    hierarchy::{ancestors, world_transform},
    plan::{Attachment, Plan, needing_id, plan},
    registry::{InsertComponent, Registry},
    take::mark_level,
};
use crate::sim::{SimId, SimIndex, Who};

impl Snapshot {
    /// Puts the state back, and triggers [`Loaded`]. Call it between ticks, with the level in place.
    ///
    /// A saved entity takes over the one with the same [`SaveKey`] or `Name`, which keeps its model
    /// and collider. Unnamed and same-named ones of a kind are told apart by their ancestors' names,
    /// and then by the order of their [`SimId`]s. What is only in the save is spawned, and what is
    /// only in the game is despawned, but for the level's own props. A misfit is logged as a warning.
    pub fn restore(&self, world: &mut World) -> Result<(), SaveError> {
        let report = self.load(world, false)?;
        if !report.misfits.is_empty() {
            warn!("the save does not fit this level: the load {report}");
        }
        Ok(())
    }

    /// Like [`Self::restore`], but refuses a save that does not fit the level, and then changes nothing.
    ///
    /// It fits if every parent is found, all that must be spawned is of a kind given to
    /// [`respawn_with`](super::LoadAppExt::respawn_with), and all that must be despawned is of such
    /// a kind, or has a key or name and had been despawned in the saved game.
    pub fn restore_strictly(&self, world: &mut World) -> Result<Loaded, SaveError> {
        self.load(world, true)
    }

    fn load(&self, world: &mut World, strictly: bool) -> Result<Loaded, SaveError> {
        self.check_parents()?;
        let (registry, schema) = (world.get_resource_or_init::<Registry>().clone(), self.schema());
        world.init_resource::<SimIndex>();
        let mut plan = plan(self, &schema, &registry, world);
        if strictly && !plan.report.misfits.is_empty() {
            return Err(SaveError::Misfit(plan.report.misfits));
        }
        let entity_for =
            |id| plan.matched.get(id).copied().unwrap_or_else(|| world.spawn_empty().id());
        let entities: BTreeMap<_, _> =
            self.entities.keys().copied().zip(self.entities.keys().map(entity_for)).collect();

        // Everything is read before anything is changed.
        let read = Who::translating(entities.iter().map(|(id, entity)| (*id, *entity)), || {
            let saved = self.entities.values();
            let components =
                saved.map(|saved| registry.read_components(&saved.components, &schema));
            let components = components.collect::<Result<Vec<_>, _>>()?;
            Ok((components, registry.read_resources(&self.resources, &schema)?))
        });
        let (components, resources) = read.inspect_err(|_: &SaveError| {
            let blanks = entities.iter().filter(|(id, _)| !plan.matched.contains_key(id));
            blanks.for_each(|(_, entity)| _ = world.despawn(*entity));
        })?;

        let afterwards: Vec<_> = registry.around_load.iter().map(|before| before(world)).collect();
        clear_the_way(world, &plan, &entities);
        for ((id, saved), changes) in self.entities.iter().zip(components) {
            self.put_back(world, (*id, entities[id]), saved, changes);
        }
        for (id, saved) in &self.entities {
            attach(world, entities[id], saved, plan.attachments[id], &entities);
        }
        resources.into_iter().for_each(|insert| insert(world));
        for kept in &plan.report.kept {
            let_go(world, kept.entity, &registry, &schema);
        }
        world.resource_mut::<SimIndex>().despawned.clone_from(&self.despawned);
        plan.report.made = self.rebuild(world, &plan, &entities);
        mark_level(world);
        crate::sim::Drift::forget_all(world);
        afterwards.into_iter().for_each(|after| after(world));
        world.trigger(plan.report.clone());
        world.flush();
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
        saved: &SavedEntity,
        changes: Vec<InsertComponent>,
    ) {
        let Ok(mut found) = world.get_entity_mut(entity) else { return };
        if let Some(name) = &saved.name {
            found.insert_if_new(Name::new(name.clone()));
        }
        let had_id = found.contains::<SimId>();
        found.insert(id);
        if let Some(key) = &saved.key {
            found.insert_if_new(SaveKey::new(key));
        }
        changes.into_iter().for_each(|change| change(&mut found));
        match (self.schema.is_some(), saved.disabled) {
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

    fn rebuild(
        &self,
        world: &mut World,
        plan: &Plan,
        entities: &BTreeMap<SimId, Entity>,
    ) -> Vec<LoadedEntity> {
        let made = plan.made.iter().map(|(id, rebuild)| {
            let (entity, saved) = (entities[id], &self.entities[id]);
            if let Some((rebuild, mut found)) = rebuild.zip(world.get_entity_mut(entity).ok()) {
                rebuild(&mut found);
            }
            LoadedEntity { entity, key: saved.key.clone().or(saved.name.clone()) }
        });
        made.collect()
    }
}

/// Takes what stays off the wrong parents, so that it does not go with them, and frees every id.
fn clear_the_way(world: &mut World, plan: &Plan, entities: &BTreeMap<SimId, Entity>) {
    let removed: EntityHashSet = plan.removed.iter().copied().collect();
    let kept = plan.report.kept.iter().map(|kept| (kept.entity, Attachment::Unknown));
    let matched = plan.matched.iter().map(|(id, entity)| (*entity, plan.attachments[id]));
    for (entity, attachment) in matched.chain(kept) {
        let is_misplaced = match attachment {
            Attachment::Unknown => ancestors(world, entity).any(|above| removed.contains(&above)),
            _ => ancestors(world, entity).next() != attachment.parent(entities),
        };
        if is_misplaced {
            let place = world_transform(world, entity);
            world
                .entity_mut(entity)
                .remove::<ChildOf>()
                .entry::<Transform>()
                .and_modify(|mut it| *it = place);
        }
    }
    plan.removed.iter().for_each(|entity| _ = world.try_despawn(*entity));
    world.resource_mut::<SimIndex>().entities.clear();
}

impl Attachment {
    fn parent(self, entities: &BTreeMap<SimId, Entity>) -> Option<Entity> {
        match self {
            Self::Unknown | Self::Root => None,
            Self::UnderSaved(id) => entities.get(&id).copied(),
            Self::Under(node) => Some(node),
            Self::Orphaned(node) => node,
        }
    }
}

fn attach(
    world: &mut World,
    entity: Entity,
    saved: &SavedEntity,
    attachment: Attachment,
    entities: &BTreeMap<SimId, Entity>,
) {
    let parent = attachment.parent(entities).filter(|parent| world.get_entity(*parent).is_ok());
    let frame = parent.map_or(Transform::IDENTITY, |parent| world_transform(world, parent));
    let Ok(mut entity) = world.get_entity_mut(entity) else { return };
    if let Some(parent) = parent.filter(|it| entity.get().map(ChildOf::parent) != Some(*it)) {
        entity.insert(ChildOf(parent));
    }
    if let (Attachment::Orphaned(_), Some(old)) = (attachment, &saved.parent)
        && old.transform != frame
        && let Some(mut local) = entity.get_mut::<Transform>()
    {
        *local = GlobalTransform::from(old.transform * *local).reparented_to(&frame.into());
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
