//! Finds out which entity is which: first by how the two levels were authored, and then among
//! whatever is left in play. It refuses a save of another level.

use std::collections::{BTreeMap, BTreeSet};

use bevy::{
    ecs::{
        entity::{EntityHashMap, EntityHashSet},
        entity_disabling::Disabled,
    },
    prelude::*,
};

use super::{
    SaveError, SaveSettings, Snapshot, entities_with,
    format::SavedEntity,
    hierarchy::parent_of,
    identity::{Identity, Kinds},
    level::{LevelRecord, Member},
    matching::{Matching, Proof},
    plan::needing_id,
    registry::{Registry, Respawn},
    take::{describe, with_ids},
    thing::{Standing, Thing},
};
use crate::sim::{SimId, SimIndex};

/// One side's level: each thing as it was authored, and what it is known by.
pub(super) struct Side {
    pub authored: Vec<SavedEntity>,
    pub known: Vec<Identity>,
}

impl Side {
    fn of<'a>(things: impl Iterator<Item = &'a Thing>, kinds: &Kinds) -> Self {
        let described = things.map(|thing| {
            let authored = thing.authored();
            let known = kinds.as_authored(thing.id, &authored);
            (authored, known)
        });
        let (authored, known) = described.unzip();
        Self { authored, known }
    }

    fn fixtures(&self) -> impl Iterator<Item = &Identity> + Clone {
        self.known.iter().filter(|one| one.standing == Standing::Fixture)
    }
}

/// What becomes of one of the present level's things.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fate {
    /// It is the saved level's thing at this index, whether or not play had destroyed that.
    Heir(usize),
    /// It is this saved entity, of which the save does not say how it was authored.
    Saved(SimId),
    /// The saved game had destroyed it.
    Destroyed,
    /// The save has never heard of it.
    Added,
    /// The save is from before the level had it, so it counts as spawned in play.
    Later,
}

/// Which is which.
pub(super) struct Pairing {
    /// The saved level's things.
    pub things: Vec<Thing>,
    pub before: Side,
    pub after: Side,
    /// For each of the present level's things.
    pub fates: Vec<Fate>,
    /// The entity that each saved one takes over.
    pub matched: BTreeMap<SimId, Entity>,
    /// Each entity in the game that has an id, but for points.
    pub present: Vec<(Entity, Identity)>,
    pub points: Vec<Entity>,
    pub ambiguous: BTreeSet<String>,
    /// The keys that several in play share, where the two sides differ in number.
    pub uneven: Vec<String>,
}

struct Reconciler<'a> {
    world: &'a World,
    /// The entities that the load may touch, if not all.
    scope: Option<&'a EntityHashSet>,
    snapshot: &'a Snapshot,
    kinds: &'a Kinds,
    members: &'a [Member],
    pairing: Pairing,
}

pub(super) fn reconcile(
    snapshot: &Snapshot,
    kinds: &Kinds,
    (world, scope): (&World, Option<&EntityHashSet>),
    settings: &SaveSettings,
) -> Result<Pairing, SaveError> {
    let (things, members) = (snapshot.things()?, world.resource::<LevelRecord>().members());
    let before = Side::of(things.iter(), kinds);
    let after = Side::of(members.iter().map(|member| &member.thing), kinds);
    let levels = Matching::of_levels(&before.known, &after.known, settings.patch_reach);

    let is_blank = before.fixtures().next().is_none();
    let was_loading = snapshot.level.as_ref().is_some_and(|level| !level.is_ready);
    let is_later = |member: &Member| was_loading && (is_blank || member.thing.is_late);
    let mut fates: Vec<_> =
        members.iter().map(|it| if is_later(it) { Fate::Later } else { Fate::Added }).collect();
    for (thing, heir) in levels.partners.iter().enumerate() {
        heir.iter().for_each(|heir| fates[*heir] = Fate::Heir(thing));
    }
    let shares_level = is_same_level(&levels, &before, &after);
    let ambiguous = levels.ambiguous;
    let pairing = Pairing {
        things,
        before,
        after,
        fates,
        ambiguous,
        matched: default(),
        present: default(),
        points: default(),
        uneven: default(),
    };
    let mut reconciler = Reconciler { world, scope, snapshot, kinds, members, pairing };
    reconciler.list_present()?;
    reconciler.match_entities(settings.patch_reach);
    if !shares_level && scope.is_none() {
        reconciler.check_level()?;
    }
    Ok(reconciler.pairing)
}

/// Two levels may both have an unnamed guard, so one that has been moved proves little.
fn is_same_level(levels: &Matching, before: &Side, after: &Side) -> bool {
    let paired = || {
        let all = before.known.iter().zip(&levels.proofs).zip(&levels.partners);
        all.filter(|(_, partner)| partner.is_some()).map(|((one, proof), _)| (one.standing, *proof))
    };
    let fixtures = paired().filter(|(standing, _)| *standing == Standing::Fixture).count();
    let are_all_paired = fixtures == before.fixtures().count().min(after.fixtures().count());
    paired().any(|pair| pair == (Standing::Fixture, Proof::Sure))
        || fixtures > 0 && are_all_paired && paired().any(|(_, proof)| proof >= Proof::Nearness)
}

impl Reconciler<'_> {
    fn is_old(&self) -> bool {
        self.snapshot.level.is_none()
    }

    fn may_touch(&self, entity: Entity) -> bool {
        self.scope.is_none_or(|scope| scope.contains(&entity))
    }

    fn list_present(&mut self) -> Result<(), SaveError> {
        let (world, registry) = (self.world, self.world.resource::<Registry>());
        for (id, entity) in with_ids(world) {
            if !self.may_touch(entity) {
                continue;
            }
            if registry.is_replaced(world.entity(entity)) {
                self.pairing.points.push(entity);
                continue;
            }
            let mut one = self.kinds.in_play(id, &describe(world, registry, entity)?);
            one.is_prop =
                one.is_adopted && one.kinds.is_empty() && needing_id(world, entity).is_empty();
            one.start = None;
            self.pairing.present.push((entity, one));
        }
        Ok(())
    }

    /// What a saved entity may be matched with, each with its entity and its index in the level. A
    /// save that lists no level may mean a thing that has been destroyed since.
    fn candidates(&self) -> Vec<(Identity, Option<Entity>, Option<usize>)> {
        let Pairing { after, fates, present, .. } = &self.pairing;
        let living = self.members.iter().enumerate().filter_map(|(at, it)| Some((it.entity?, at)));
        let living: EntityHashMap<_> = living.collect();
        let present =
            present.iter().map(|(it, one)| (one.clone(), Some(*it), living.get(it).copied()));
        let destroyed = (0..self.members.len()).filter(|&at| {
            self.is_old()
                && self.members[at].entity.is_none()
                && !self.kinds.is_replaced(&after.known[at])
        });
        let destroyed = destroyed.map(|at| (after.known[at].clone(), None, Some(at)));
        let mut all: Vec<_> = present.chain(destroyed).collect();
        for (one, _, member) in &mut all {
            if let Some(at) = member.filter(|at| fates[*at] != Fate::Later) {
                one.start = after.authored[at].post().or(after.known[at].start);
                one.is_levels = !self.is_old();
            }
            // Version 1 holds no paths to compare with.
            if self.snapshot.schema.is_none() {
                one.path.clear();
            }
        }
        all.sort_by_key(|(one, ..)| one.id);
        all
    }

    fn saved(&self) -> Vec<Identity> {
        let levels: BTreeSet<_> = self.pairing.things.iter().map(|thing| thing.id).collect();
        let saved = self.snapshot.entities.iter().map(|(id, saved)| Identity {
            is_levels: levels.contains(id),
            is_adopted: self.snapshot.adoption_of(saved).is_some(),
            ..self.kinds.in_play(*id, saved)
        });
        saved.filter(|one| !self.kinds.is_replaced(one)).collect()
    }

    fn match_entities(&mut self, reach: f32) {
        let (saved, candidates) = (self.saved(), self.candidates());
        let present: Vec<_> = candidates.iter().map(|(one, ..)| one.clone()).collect();
        let heirs = candidates.iter().enumerate().filter_map(|(index, (.., member))| {
            let Fate::Heir(thing) = self.pairing.fates[(*member)?] else { return None };
            let id = self.pairing.things[thing].id;
            Some((saved.binary_search_by_key(&id, |one| one.id).ok()?, index))
        });
        let matching = Matching::in_play((&saved, &present), heirs.collect::<Vec<_>>(), reach);

        let free = candidates.iter().zip(&matching.taken).filter(|(_, taken)| !**taken);
        let mut props = self.props(free.filter_map(|((_, entity, _), _)| *entity));
        for (one, partner) in saved.iter().zip(&matching.partners) {
            let (entity, member) = match partner.map(|index| &candidates[index]) {
                Some((_, entity, member)) => (*entity, *member),
                None => self.find_prop(one, &mut props).map_or((None, None), |prop| {
                    (Some(prop), self.members.iter().position(|it| it.entity == Some(prop)))
                }),
            };
            self.pairing.matched.extend(entity.map(|entity| (one.id, entity)));
            if let Some(at) = member.filter(|at| self.pairing.fates[*at] == Fate::Added) {
                self.pairing.fates[at] = Fate::Saved(one.id);
            }
        }
        let in_step = saved.iter().zip(&matching.partners).filter(|(_, it)| it.is_some());
        let in_step = in_step.map(|(one, _)| one.id).max().unwrap_or_default();
        self.find_destroyed(in_step.min(matching.first_renumbered()));

        let uneven = matching.uneven.iter().filter(|(_, index)| {
            matches!(self.kinds.respawn(&saved[**index]), Respawn::Unexpected)
        });
        self.pairing.uneven = uneven.map(|(key, _)| key.clone()).collect();
        self.pairing.ambiguous.extend(matching.ambiguous);
    }

    /// The level's props that are still free, with or without an id.
    fn props(&self, free: impl Iterator<Item = Entity>) -> Vec<Entity> {
        let adopted = &self.world.resource::<SimIndex>().adopted;
        let plain = entities_with::<Transform>(self.world).filter(|it| self.may_touch(*it));
        let plain = plain.filter(|entity| self.world.get::<SimId>(*entity).is_none());
        plain.chain(free.filter(|entity| adopted.contains(entity))).collect()
    }

    /// A prop that got its id in play is known by its name and its place, or by a name that is its alone.
    fn find_prop(&self, one: &Identity, props: &mut Vec<Entity>) -> Option<Entity> {
        let saved = &self.snapshot.entities[&one.id];
        let (adopted, transform) = (self.snapshot.adoption_of(saved)?, saved.transform());
        let name = |entity: Entity| self.world.get::<Name>(entity).map(Name::as_str);
        let path = |entity| parent_of(self.world, entity, |_| None).map_or(vec![], |it| it.path);
        let mut found = props.clone();
        found.retain(|entity| name(*entity) == one.name.as_deref());
        if !(adopted.unique_name && one.name.is_some() && found.len() == 1) {
            found.retain(|entity| {
                self.world.get(*entity) == transform.as_ref()
                    && (self.snapshot.schema.is_none() || path(*entity) == one.path)
            });
        }
        let [prop] = found[..] else { return None };
        props.retain(|entity| *entity != prop);
        Some(prop)
    }

    /// Tells what play had destroyed from what a patch has added, where the save's level does not.
    /// Below `in_step`, ids are still those of the saved game, so a gap in them was destroyed.
    fn find_destroyed(&mut self, in_step: SimId) {
        let (is_old, snapshot) = (self.is_old(), self.snapshot);
        let Pairing { before, after, fates, .. } = &mut self.pairing;
        let listed: BTreeSet<_> = before.known.iter().filter_map(Identity::label).collect();
        for (at, one) in after.known.iter().enumerate() {
            if fates[at] != Fate::Added {
                continue;
            }
            let was_despawned = match one.label() {
                Some(label) => snapshot.despawned.contains(label) && !listed.contains(label),
                None => false,
            };
            // Version 1 lists nothing that was despawned, and left out whatever was disabled.
            let is_unlisted = is_old && (one.label().is_none() || snapshot.schema.is_none());
            let entity = self.members[at].entity.map(|entity| self.world.entity(entity));
            if snapshot.schema.is_none() && entity.is_some_and(|it| it.contains::<Disabled>()) {
                fates[at] = Fate::Later;
            } else if was_despawned || is_unlisted && one.id < in_step {
                fates[at] = Fate::Destroyed;
            }
        }
        if is_old {
            self.find_old_points();
        }
    }

    /// A point is new if the thing that it is on is, or if the save has none like it.
    fn find_old_points(&mut self) {
        let saved: Vec<_> =
            self.snapshot.entities.values().filter_map(SavedEntity::point).collect();
        let Pairing { after, fates, .. } = &mut self.pairing;
        for (at, point) in after.authored.iter().map(SavedEntity::point).enumerate() {
            let Some(point) = point else { continue };
            let is_new = match point.anchor {
                Some(id) => after
                    .known
                    .iter()
                    .zip(&*fates)
                    .any(|(it, fate)| it.id == id && *fate == Fate::Added),
                None => !saved.contains(&point),
            };
            fates[at] = if is_new { Fate::Added } else { Fate::Destroyed };
        }
    }

    /// For a save whose level has nothing in common with this one, going by how they were authored.
    fn check_level(&self) -> Result<(), SaveError> {
        let Pairing { before, after, fates, matched, .. } = &self.pairing;
        let lasts = |one: &&Identity| {
            one.standing == Standing::Fixture
                && !one.is_adopted
                && matches!(self.kinds.respawn(one), Respawn::Unexpected)
        };
        let saved = if self.is_old() { self.saved() } else { Vec::new() };
        let ours: Vec<_> = before.fixtures().chain(saved.iter().filter(lasts)).collect();
        let theirs =
            || after.known.iter().zip(fates).filter(|it| it.0.standing == Standing::Fixture);
        let is_heir = |id| {
            theirs().any(|(_, fate)| matches!(fate, Fate::Heir(it) if before.known[*it].id == id))
        };
        let is_shared = theirs().any(|(one, fate)| match fate {
            Fate::Saved(_) => true,
            Fate::Destroyed => one.label().is_some_and(|it| self.snapshot.despawned.contains(it)),
            _ => false,
        }) || before
            .fixtures()
            .any(|one| matched.contains_key(&one.id) && !is_heir(one.id));
        match (ours.first(), theirs().find(|(_, fate)| **fate != Fate::Later)) {
            (Some(ours), Some((theirs, _))) if !is_shared => Err(SaveError::Misfit(vec![format!(
                "it is of another level, as the two have nothing in common: that one has {}, and \
                 this one has {}",
                ours.describe(),
                theirs.describe()
            )])),
            _ => Ok(()),
        }
    }
}
