//! Works out what a load will do, before anything is changed.

use std::collections::BTreeMap;

use bevy::{
    ecs::{component::ComponentId, entity::EntityHashSet, entity_disabling::Disabled},
    prelude::*,
};

use super::{
    Loaded, LoadedEntity, Patched, SaveError, SaveSettings, Snapshot,
    body::Body,
    format::{SavedEntity, Schema},
    identity::{Identity, Kinds},
    level::{LevelRecord, Member},
    parents::Attachment,
    patch::Patch,
    reconcile::{Fate, Pairing, reconcile},
    registry::{Registry, Respawn},
    thing::{Standing, Table, Thing},
};
use crate::sim::{SimId, Simulation, Who};

/// An entity as the load is to leave it.
pub(super) struct Target {
    /// In this build's schema, and with any patch merged in.
    pub saved: SavedEntity,
    pub known: Identity,
    /// The entity that it takes over. Without one it is spawned.
    pub entity: Option<Entity>,
    /// Whether it is from the level alone.
    pub is_added: bool,
    pub attachment: Attachment,
    pub respawn: Respawn,
    /// What it had beside its saved parts, if it is to be spawned and that is known.
    pub body: Option<Body>,
}

#[derive(Default)]
pub(super) struct Plan {
    pub targets: BTreeMap<SimId, Target>,
    pub removed: Vec<Entity>,
    /// The level's things afterwards. Each is the target with its id, if there is one.
    pub members: Vec<Member>,
    pub patches: Vec<Patched>,
    /// The highest id in use.
    pub last_id: SimId,
    /// All but `made` and `added`, whose entities may not exist yet.
    pub report: Loaded,
}

struct Planner<'a> {
    world: &'a World,
    snapshot: &'a Snapshot,
    schema: &'a Schema,
    registry: &'a Registry,
    level: &'a LevelRecord,
    kinds: &'a Kinds,
    pairing: &'a Pairing,
    leeway: f32,
    plan: Plan,
}

pub(super) fn plan(
    snapshot: &Snapshot,
    schema: &Schema,
    world: &World,
    scope: Option<&EntityHashSet>,
) -> Result<Plan, SaveError> {
    let settings = world.get_resource::<SaveSettings>().cloned().unwrap_or_default();
    let (registry, level) = (world.resource(), world.resource());
    let kinds = &Kinds::shared(registry, schema);
    let pairing = &reconcile(snapshot, kinds, (world, scope), &settings)?;
    let (leeway, plan) = (settings.leeway, Plan::default());
    let mut planner =
        Planner { world, snapshot, schema, registry, level, kinds, pairing, leeway, plan };
    planner.take_saved()?;
    planner.take_level()?;
    planner.account_for_the_rest();
    planner.plan.find_parents(world, snapshot.schema.is_some());
    Ok(planner.plan)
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
    /// Every saved entity, less those that this level no longer has.
    fn take_saved(&mut self) -> Result<(), SaveError> {
        for (&id, saved) in &self.snapshot.entities {
            let (known, entity) = (self.kinds.in_play(id, saved), self.pairing.matched.get(&id));
            let body = if entity.is_none() { self.snapshot.body_of(saved)? } else { None };
            let target = self.target(self.upgraded(saved)?, known, entity.copied());
            self.plan.targets.insert(id, Target { body, ..target });
        }
        let Pairing { things, before, fates, .. } = self.pairing;
        let mut has_heir = vec![false; things.len()];
        for fate in fates {
            if let Fate::Heir(index) = fate {
                has_heir[*index] = true;
            }
        }
        let (is_empty, mut shared) = (!self.level.has_fixtures(), Table::default());
        for (index, thing) in things.iter().enumerate().filter(|(index, _)| !has_heir[*index]) {
            let (authored, known) = (self.upgraded(&before.authored[index])?, &before.known[index]);
            let is_to_come = is_empty || thing.is_late && !self.level.is_ready();
            if is_to_come || self.outlasts_a_patch(thing.id, &authored) {
                let (standing, mut inherited) =
                    (known.standing, Thing::new(thing.id, authored, &mut shared));
                inherited.is_late = thing.is_late;
                let member =
                    Member { thing: inherited, standing, entity: None, root: None, remains: None };
                self.plan.members.push(member);
                continue;
            }
            self.plan.patches.push(Patched::new(thing.id, authored, None, self.leeway));
            if self.plan.targets.remove(&thing.id).is_some() {
                self.plan.report.absent.push(known.describe());
                self.misfit(only_in_the_save(known));
            }
        }
        Ok(())
    }

    /// Whether a saved thing that this level lacks is loaded all the same.
    fn outlasts_a_patch(&self, id: SimId, authored: &SavedEntity) -> bool {
        let carrier = |entity: &SavedEntity| entity.parent.as_ref()?.anchor;
        self.plan.targets.get(&id).is_some_and(|target| {
            target.entity.is_some()
                || target.known.standing == Standing::Player
                || self.kinds.is_replaced(&target.known)
                || carrier(&target.saved).is_some_and(|it| Some(it) != carrier(authored))
        })
    }

    /// Merges in what a patch has changed, and adds what only this level has.
    fn take_level(&mut self) -> Result<(), SaveError> {
        let (ids, mut shared) = (self.number_level(), Table::default());
        let authored = self.renumbered(&ids)?;
        let each = self.level.members().iter().zip(&self.pairing.fates).zip(ids).zip(authored);
        for (index, (((member, &fate), id), authored)) in each.enumerate() {
            let known = &self.pairing.after.known[index];
            let mut is_changed = false;
            match fate {
                Fate::Later => continue,
                Fate::Heir(thing) => is_changed = self.patch(thing, &authored, known)?,
                Fate::Added => {
                    let entity = member.entity.filter(|_| !self.kinds.is_replaced(known));
                    let target = self.target(authored.clone(), known.clone(), entity);
                    self.plan.targets.insert(id, Target { is_added: true, ..target });
                    self.misfit(only_in_the_game(known));
                }
                Fate::Saved(_) | Fate::Destroyed => {}
            }
            if let Some(target) = self.plan.targets.get_mut(&id).filter(|it| it.entity.is_none())
                && let Some(remains) = member.remains.as_deref()
                && (is_changed || target.body.is_none())
            {
                target.body = Some(remains.clone());
            }
            let mut thing = Thing::new(id, authored, &mut shared);
            thing.is_late = member.thing.is_late;
            self.plan.members.push(Member { thing, ..member.clone() });
        }
        Ok(())
    }

    /// The id that each of this level's things is to have.
    fn number_level(&mut self) -> Vec<SimId> {
        // A part of the world has no clock of its own.
        let clock =
            self.snapshot.clock().or_else(|| self.world.get_resource::<Simulation>().cloned());
        let used = self.pairing.things.iter().map(|thing| thing.id);
        let used = used.chain(self.snapshot.entities.keys().copied());
        let mut last = used.chain(clock.map(|it| it.last_id())).max().unwrap_or_default();
        let ids = self.pairing.fates.iter().map(|fate| match *fate {
            Fate::Heir(thing) => self.pairing.things[thing].id,
            Fate::Saved(id) => id,
            Fate::Destroyed | Fate::Later => SimId::default(),
            Fate::Added => {
                last.0 = last.0.saturating_add(1);
                last
            }
        });
        let ids = ids.collect();
        self.plan.last_id = last;
        ids
    }

    /// This level's things as authored, referring to each other by the ids that they are to have.
    fn renumbered(&self, ids: &[SimId]) -> Result<Vec<SavedEntity>, SaveError> {
        let Pairing { after, matched, present, .. } = self.pairing;
        let mut new: BTreeMap<_, _> = present.iter().map(|(_, it)| (it.id, default())).collect();
        new.extend(matched.iter().filter_map(|(id, it)| Some((*self.world.get(*it)?, *id))));
        new.extend(after.known.iter().zip(ids).map(|(one, id)| (one.id, *id)));
        new.remove(&SimId::default());
        let mut authored = after.authored.clone();
        if new.iter().all(|(old, new)| old == new || *new == SimId::default()) {
            return Ok(authored);
        }
        Who::renumbering(new.clone().into_iter(), || {
            for thing in &mut authored {
                let anchor = thing.parent.as_mut().and_then(|parent| parent.anchor.as_mut());
                anchor.into_iter().for_each(|id| *id = new.get(id).copied().unwrap_or_default());
                for (name, raw) in &mut thing.components {
                    *raw = self.registry.rewrite(name, raw)?;
                }
            }
            Ok(authored)
        })
    }

    /// Whether the level has changed the thing.
    fn patch(
        &mut self,
        thing: usize,
        after: &SavedEntity,
        now: &Identity,
    ) -> Result<bool, SaveError> {
        let was = &self.pairing.before.known[thing];
        if was.standing == Standing::Player {
            return Ok(false);
        }
        let before = self.upgraded(&self.pairing.before.authored[thing])?;
        let is_recast = was.kinds.last().is_some_and(|kind| !now.kinds.contains(kind));
        let (registry, leeway) = (self.registry, self.leeway);
        let patch = Patch { before: &before, after, registry, is_recast, leeway };
        if let Some(target) = self.plan.targets.get_mut(&was.id) {
            patch.apply(&mut target.saved)?;
        }
        let is_changed = patch.is_change(self.schema)?;
        if is_changed {
            self.misfit(format!("the level has changed {}", now.describe()));
            self.plan.patches.push(Patched::new(was.id, before, Some(after.clone()), leeway));
        }
        Ok(is_changed)
    }

    /// Reports what is matched and made, and removes whatever no target takes over.
    fn account_for_the_rest(&mut self) {
        let Plan { targets, report, removed, .. } = &mut self.plan;
        for target in targets.values().filter(|target| !target.is_added) {
            match (target.entity, target.respawn) {
                (Some(entity), _) => report.matched.push(listed(entity, &target.known)),
                (None, Respawn::Unexpected) => report.misfits.push(only_in_the_save(&target.known)),
                _ => {}
            }
        }
        let claimed: EntityHashSet = targets.values().filter_map(|target| target.entity).collect();
        let levels = self.level.members().iter().zip(&self.pairing.fates);
        let levels = levels.filter(|(_, fate)| **fate != Fate::Later);
        let levels: EntityHashSet = levels.filter_map(|(member, _)| member.entity).collect();
        removed.extend(&self.pairing.points);
        for (entity, one) in self.pairing.present.iter().filter(|it| !claimed.contains(&it.0)) {
            let was_despawned = levels.contains(entity)
                || one.label().is_some_and(|label| self.snapshot.despawned.contains(label));
            let is_prop = one.kinds.is_empty() && one.is_adopted && !was_despawned;
            // Version 1 left out whatever was disabled.
            let was_skipped =
                self.snapshot.schema.is_none() && self.world.entity(*entity).contains::<Disabled>();
            if is_prop || was_skipped {
                report.kept.push(listed(*entity, one));
                continue;
            }
            if !was_despawned && !matches!(self.kinds.respawn(one), Respawn::With(_)) {
                report.misfits.push(only_in_the_game(one));
            }
            removed.push(*entity);
            report.removed.push(listed(*entity, one));
        }
        let uneven =
            |key| format!("the game and the save differ in how many have the key of {key}");
        report.misfits.extend(self.pairing.uneven.iter().map(uneven));
        report.ambiguous = self.pairing.ambiguous.iter().cloned().collect();
    }

    fn target(&self, saved: SavedEntity, known: Identity, entity: Option<Entity>) -> Target {
        let (respawn, attachment) = (self.kinds.respawn(&known), Attachment::Unknown);
        Target { saved, known, entity, is_added: false, attachment, respawn, body: None }
    }

    fn upgraded(&self, saved: &SavedEntity) -> Result<SavedEntity, SaveError> {
        let migrations = &self.registry.component_migrations;
        let components = migrations.upgrade(&saved.components, &self.schema.components)?;
        Ok(SavedEntity { components, ..saved.clone() })
    }

    fn misfit(&mut self, clause: String) {
        self.plan.report.misfits.push(clause);
    }
}

fn only_in_the_save(one: &Identity) -> String {
    format!("{} is only in the save, and nothing rebuilds it", one.describe())
}

fn only_in_the_game(one: &Identity) -> String {
    format!("{} is only in the game", one.describe())
}

pub(super) fn listed(entity: Entity, one: &Identity) -> LoadedEntity {
    LoadedEntity { entity, key: one.label().map(str::to_owned) }
}
