//! Works out what a load will do, before anything is changed.

use std::{any::TypeId, collections::BTreeMap};

use bevy::{
    ecs::{component::ComponentId, entity::EntityHashSet, entity_disabling::Disabled},
    prelude::*,
};

use super::{
    Loaded, LoadedEntity, SaveKey, Snapshot, entities_with,
    format::{Parent, SavedEntity, Schema},
    hierarchy::{ParentFinder, parent_of},
    matching::{Identity, Matching},
    registry::{Registry, Respawn},
    take::with_ids,
};
use crate::sim::{SimId, SimIndex};

/// Where a saved entity is to hang.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Attachment {
    /// The save does not say.
    Unknown,
    Root,
    UnderSaved(SimId),
    Under(Entity),
    /// Its parent is gone, so it is put where it was in the world, under this node if any.
    Orphaned(Option<Entity>),
}

#[derive(Default)]
pub(super) struct Plan {
    /// The entity that each saved one takes over. The rest are spawned.
    pub matched: BTreeMap<SimId, Entity>,
    pub attachments: BTreeMap<SimId, Attachment>,
    pub removed: Vec<Entity>,
    /// The saved entities that are spawned and reported, and how each is rebuilt.
    pub made: Vec<(SimId, Option<fn(&mut EntityWorldMut)>)>,
    /// All but `made`, whose entities do not exist yet.
    pub report: Loaded,
}

struct Planner<'a> {
    world: &'a World,
    snapshot: &'a Snapshot,
    kinds: Vec<(&'static str, TypeId, Respawn)>,
    plan: Plan,
}

pub(super) fn plan(
    snapshot: &Snapshot,
    schema: &Schema,
    registry: &Registry,
    world: &World,
) -> Plan {
    let kinds = registry.kinds().filter(|(name, ..)| schema.components.contains_key(*name));
    let mut planner = Planner { world, snapshot, kinds: kinds.collect(), plan: default() };
    planner.match_entities();
    planner.find_parents();
    planner.plan
}

/// The components of an entity that cannot do without a [`SimId`].
pub(super) fn needing_id(world: &World, entity: Entity) -> Vec<ComponentId> {
    let requires_id = |component: &ComponentId| {
        let info = world.components().get_info(*component);
        let mut required = info.into_iter().flat_map(|info| info.required_components().iter_ids());
        required.any(|id| Some(id) == world.component_id::<SimId>())
    };
    world.entity(entity).archetype().iter_components().filter(requires_id).collect()
}

impl Planner<'_> {
    fn match_entities(&mut self) {
        let (mut entities, mut present) = (Vec::new(), Vec::new());
        for (_, entity) in with_ids(self.world) {
            let identity = self.identify(entity);
            if matches!(self.respawn(&identity), Respawn::Always) {
                self.plan.removed.push(entity);
            } else {
                entities.push(entity);
                present.push(identity);
            }
        }
        let saved =
            self.snapshot.entities.iter().map(|(id, saved)| self.identify_saved(*id, saved));
        let saved: Vec<_> =
            saved.filter(|it| !matches!(self.respawn(it), Respawn::Always)).collect();
        let matching = Matching::new(&saved, &present);

        let mut props = self.props(&matching, &entities);
        for (one, partner) in saved.iter().zip(&matching.partners) {
            let entity = partner.map(|index| entities[index]);
            match entity.or_else(|| self.find_prop(one, &mut props)) {
                Some(entity) => {
                    self.plan.matched.insert(one.id, entity);
                    self.plan.report.matched.push(listed(entity, one));
                }
                None => self.make(one),
            }
        }
        let claimed: EntityHashSet = self.plan.matched.values().copied().collect();
        for (entity, one) in entities.iter().zip(&present) {
            if !claimed.contains(entity) {
                self.remove_or_keep(*entity, one);
            }
        }
        for (key, &index) in &matching.uneven {
            if matches!(self.respawn(&saved[index]), Respawn::Unexpected) {
                self.misfit(format!(
                    "the game and the save differ in how many have the key of {key}"
                ));
            }
        }
        self.plan.report.ambiguous = matching.ambiguous.into_iter().collect();
    }

    fn identify(&self, entity: Entity) -> Identity {
        let (world, found) = (self.world, self.world.entity(entity));
        let parent = parent_of(world, entity, |above| world.get(above).copied());
        let kinds = self.kinds.iter().filter(|(_, type_id, _)| found.contains_type_id(*type_id));
        let kinds: Vec<_> = kinds.map(|(name, ..)| *name).collect();
        Identity {
            id: found.get().copied().unwrap_or_default(),
            key: found.get::<SaveKey>().map(|key| key.0.clone()),
            name: found.get::<Name>().map(Name::to_string),
            is_attached: parent.as_ref().is_some_and(|parent| parent.anchor.is_some()),
            // Version 1 holds no paths to compare with.
            path: parent
                .filter(|_| self.snapshot.schema.is_some())
                .map_or_else(Vec::new, |it| it.path),
            is_adopted: self.is_adopted(entity),
            is_prop: kinds.is_empty()
                && self.is_adopted(entity)
                && needing_id(world, entity).is_empty(),
            kinds,
        }
    }

    fn identify_saved(&self, id: SimId, saved: &SavedEntity) -> Identity {
        let kinds = self.kinds.iter().map(|(name, ..)| *name);
        let is_bare = saved.components.keys().all(|name| name == "transform");
        Identity {
            id,
            key: saved.key.clone(),
            name: saved.name.clone(),
            path: saved.parent.as_ref().map_or_else(Vec::new, |parent| parent.path.clone()),
            is_attached: saved.parent.as_ref().is_some_and(|parent| parent.anchor.is_some()),
            kinds: kinds.filter(|name| saved.components.contains_key(*name)).collect(),
            is_adopted: self.snapshot.adoption_of(saved).is_some(),
            is_prop: saved.adopted.is_some() && is_bare,
        }
    }

    fn is_adopted(&self, entity: Entity) -> bool {
        self.world.resource::<SimIndex>().adopted.contains(&entity)
    }

    /// The most telling kind that says anything of it decides.
    fn respawn(&self, one: &Identity) -> Respawn {
        let own = self.kinds.iter().rev().filter(|(name, ..)| one.kinds.contains(name));
        let mut rules = own.map(|(.., respawn)| *respawn);
        rules.find(|rule| !matches!(rule, Respawn::Unexpected)).unwrap_or(Respawn::Unexpected)
    }

    /// The level's props that are still free, with or without an id.
    fn props(&self, matching: &Matching, with_ids: &[Entity]) -> Vec<Entity> {
        let free = with_ids.iter().zip(&matching.taken).filter(|(_, taken)| !**taken);
        let adopted = free.map(|(entity, _)| *entity).filter(|entity| self.is_adopted(*entity));
        let plain = entities_with::<Transform>(self.world);
        plain.filter(|entity| self.world.get::<SimId>(*entity).is_none()).chain(adopted).collect()
    }

    /// A prop that got its id in play is known by its name and its place, or by a name that is its alone.
    fn find_prop(&self, one: &Identity, props: &mut Vec<Entity>) -> Option<Entity> {
        let saved = &self.snapshot.entities[&one.id];
        let (adopted, transform) = (self.snapshot.adoption_of(saved)?, saved.transform());
        let name = |entity: Entity| self.world.get::<Name>(entity).map(Name::as_str);
        let mut found = props.clone();
        found.retain(|entity| name(*entity) == one.name.as_deref());
        if !(adopted.unique_name && one.name.is_some() && found.len() == 1) {
            found.retain(|entity| {
                self.world.get(*entity) == transform.as_ref()
                    && self.identify(*entity).path == one.path
            });
        }
        let [prop] = found[..] else { return None };
        props.retain(|entity| *entity != prop);
        Some(prop)
    }

    fn make(&mut self, one: &Identity) {
        let rebuild = match self.respawn(one) {
            Respawn::With(rebuild) => Some(rebuild),
            _ => None,
        };
        if rebuild.is_none() {
            self.misfit(format!("{} is only in the save, and nothing rebuilds it", one.describe()));
        }
        self.plan.made.push((one.id, rebuild));
    }

    fn remove_or_keep(&mut self, entity: Entity, one: &Identity) {
        let was_despawned =
            one.label().is_some_and(|label| self.snapshot.despawned.contains(label));
        let comes_and_goes = matches!(self.respawn(one), Respawn::With(_));
        let is_the_levels = one.kinds.is_empty() && self.is_adopted(entity) && !was_despawned;
        // Version 1 left out whatever was disabled.
        let was_skipped =
            self.snapshot.schema.is_none() && self.world.entity(entity).contains::<Disabled>();
        if is_the_levels || was_skipped {
            return self.plan.report.kept.push(listed(entity, one));
        }
        if !was_despawned && !comes_and_goes {
            self.misfit(format!("{} is only in the game", one.describe()));
        }
        self.plan.removed.push(entity);
        self.plan.report.removed.push(listed(entity, one));
    }

    fn find_parents(&mut self) {
        let matched = self.plan.matched.iter().map(|(id, entity)| (*entity, *id));
        let removed = self.plan.removed.iter().map(|entity| (*entity, SimId::default()));
        let accounted = matched.chain(removed).collect();
        let finder = ParentFinder { world: self.world, accounted: &accounted, roots: default() };
        for (&id, saved) in &self.snapshot.entities {
            let attachment = match &saved.parent {
                _ if self.snapshot.schema.is_none() => Attachment::Unknown,
                None => Attachment::Root,
                Some(parent) => self.attachment(id, parent, &finder),
            };
            if matches!(attachment, Attachment::Orphaned(_)) {
                let child = self.identify_saved(id, saved).describe();
                self.misfit(format!("the parent of {child} cannot be found"));
            }
            self.plan.attachments.insert(id, attachment);
        }
    }

    fn attachment(&self, id: SimId, parent: &Parent, finder: &ParentFinder) -> Attachment {
        let child = self.plan.matched.get(&id).copied();
        let node = match parent.anchor {
            Some(anchor) if parent.unsaved == 0 => return Attachment::UnderSaved(anchor),
            Some(anchor) => {
                self.plan.matched.get(&anchor).and_then(|it| finder.find(parent, Some(*it), child))
            }
            None => finder.find(parent, None, child),
        };
        // A level's root may have been renamed. Its guards should still leave with it.
        let in_level =
            child.filter(|child| finder.current(*child).is_some_and(|it| it.anchor.is_none()));
        let fallback =
            in_level.and_then(|child| self.world.get::<ChildOf>(child)).map(ChildOf::parent);
        node.map_or(Attachment::Orphaned(fallback), Attachment::Under)
    }

    fn misfit(&mut self, clause: String) {
        self.plan.report.misfits.push(clause);
    }
}

fn listed(entity: Entity, one: &Identity) -> LoadedEntity {
    LoadedEntity { entity, key: one.label().map(str::to_owned) }
}
