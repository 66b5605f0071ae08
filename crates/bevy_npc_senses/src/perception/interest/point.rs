//! A point's life: it waits, appears, follows its source and expires.

use bevy::{platform::collections::HashMap, prelude::*};
use serde::{Deserialize, Serialize};

use super::{Incidents, InterestDef, Lifetime};
use crate::{
    defs::{DefName, Defs},
    faction::{Faction, Party},
    memory::{Memory, Stimulus},
    sim::{Poses, SimId, SimIndex, Simulation, Who},
    verdict::Verdict,
};

/// What was asked for.
#[derive(Clone, Debug, Reflect, Serialize, Deserialize)]
pub(super) struct Draft {
    pub def: DefName,
    pub position: Vec3,
    pub loudness: f32,
    pub anchor: Option<Who>,
    pub by: Option<Who>,
    pub told_to: Option<Who>,
    pub incident: Option<SimId>,
    #[serde(default)]
    #[reflect(default)]
    pub also_told: Vec<Who>,
    #[serde(default)]
    #[reflect(default)]
    pub meant_for: Option<Faction>,
    /// Whether `position` counts, and not the anchor's.
    #[serde(default)]
    #[reflect(default)]
    pub is_placed: bool,
}

/// The listeners that a noise or smell has yet to be offered to. It does not expire before then.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Backlog {
    /// The nearest last, each after the time at which sound gets to it.
    pub listeners: Vec<(f64, Who)>,
    /// Which doors were open as it set out.
    pub open_doors: Vec<bool>,
}

/// A noise, smell or sight that can be noticed now. Make one with
/// [`EmitInterest`](super::EmitInterest).
#[derive(Component, Clone, Debug, Reflect, Serialize, Deserialize)]
#[reflect(Component)]
#[require(SimId)]
pub struct InterestPoint {
    draft: Draft,
    who: Who,
    /// `None` until its first `Emit` stage.
    appeared: Option<f64>,
    /// The point whose `also` made this one.
    emitted_with: Option<Who>,
    culprit: Option<(Who, Faction)>,
    report: Option<Stimulus>,
    sensed_by: Vec<SimId>,
    #[serde(default)]
    #[reflect(ignore)]
    pub(crate) backlog: Backlog,
    #[serde(skip)]
    #[reflect(ignore)]
    verdicts: HashMap<SimId, Verdict>,
}

impl InterestPoint {
    pub(super) fn waiting(draft: Draft, report: Option<Stimulus>) -> Self {
        Self {
            draft,
            who: default(),
            appeared: None,
            emitted_with: None,
            culprit: None,
            report,
            sensed_by: default(),
            backlog: default(),
            verdicts: default(),
        }
    }

    /// One that is not in the world, for asking who would sense it.
    pub(crate) fn supposed(def: DefName, position: Vec3, loudness: f32) -> Self {
        let draft = Draft {
            def,
            position,
            loudness,
            anchor: None,
            by: None,
            told_to: None,
            incident: None,
            also_told: Vec::new(),
            meant_for: None,
            is_placed: true,
        };
        Self::waiting(draft, None)
    }

    /// The name of its [`InterestDef`].
    pub fn def(&self) -> DefName {
        self.draft.def
    }

    /// Where it is.
    pub fn position(&self) -> Vec3 {
        self.draft.position
    }

    /// Metres within which it is noticed, given its def.
    pub fn radius(&self, def: &InterestDef) -> f32 {
        def.notice_radius * self.draft.loudness.max(0.0)
    }

    /// The entity that it was emitted on.
    pub fn source(&self) -> Option<Entity> {
        self.draft.anchor.map(|anchor| anchor.entity)
    }

    /// The id of the first point of its incident.
    pub fn incident(&self) -> SimId {
        self.draft.incident.unwrap_or(self.who.id)
    }

    /// Whether it has appeared. Until then, one on an entity has no position.
    pub fn is_live(&self) -> bool {
        self.appeared.is_some()
    }

    /// Whether it appeared this tick.
    pub fn is_new(&self, sim: &Simulation) -> bool {
        self.appeared == Some(sim.now())
    }

    pub(super) fn appeared_last_tick(&self, sim: &Simulation) -> bool {
        self.appeared.is_some_and(|appeared| sim.since(appeared) < 1.5 * sim.dt())
    }

    pub(crate) fn who(&self) -> Who {
        self.who
    }

    pub(crate) fn anchor(&self) -> Option<Who> {
        self.draft.anchor
    }

    pub(crate) fn told_to(&self) -> impl Iterator<Item = Who> {
        self.draft.told_to.iter().chain(&self.draft.also_told).copied()
    }

    pub(crate) fn is_told_to(&self, perceiver: Who) -> bool {
        self.told_to().any(|told| told == perceiver)
    }

    pub(crate) fn meant_for(&self) -> Option<Faction> {
        self.draft.meant_for
    }

    /// Whether anyone may sense it.
    pub(crate) fn is_public(&self) -> bool {
        self.is_live() && self.draft.told_to.is_none()
    }

    /// Where rays to it end.
    pub(crate) fn origin(&self, def: &InterestDef) -> Vec3 {
        self.position() + Vec3::Y * def.height
    }

    pub(crate) fn is_made_by(&self, character: Who) -> bool {
        self.culprit.is_some_and(|(culprit, _)| culprit == character)
    }

    pub(crate) fn culprit(&self) -> Option<Party> {
        self.culprit.map(|(who, faction)| Party { entity: who.entity, faction })
    }

    /// What its maker knew of an enemy, for allies who hear it.
    pub(crate) fn report(&self) -> Option<&Stimulus> {
        self.report.as_ref()
    }

    /// Whether noticing it would set anyone after this character.
    pub(crate) fn tells_of(&self, character: Entity) -> bool {
        let is_made_by_it = self.draft.by.is_some_and(|by| by.entity == character);
        is_made_by_it || self.report.as_ref().is_some_and(|it| it.target == Some(character))
    }

    pub(crate) fn move_to(&mut self, position: Vec3) {
        self.draft.position = position;
    }

    pub(crate) fn expiry(&self, def: &InterestDef) -> f64 {
        match (self.appeared, def.lifetime) {
            (Some(appeared), Lifetime::Seconds(seconds)) => appeared + f64::from(seconds),
            _ => f64::INFINITY,
        }
    }

    pub(super) fn emitted_with(&self) -> Option<Entity> {
        self.emitted_with.map(|first| first.entity)
    }

    /// Whether it has reached this character, even if that took it for no distraction.
    pub fn was_sensed_by(&self, perceiver: Who) -> bool {
        self.sensed_by.binary_search(&perceiver.id).is_ok()
    }

    pub(crate) fn sensed_by(&self) -> impl Iterator<Item = SimId> {
        self.sensed_by.iter().copied()
    }

    /// True only the first time that it is asked for this perceiver.
    pub(crate) fn first_sensed_by(&mut self, perceiver: Who) -> bool {
        self.sensed_by
            .binary_search(&perceiver.id)
            .map_err(|slot| self.sensed_by.insert(slot, perceiver.id))
            .is_err()
    }

    pub(crate) fn record(&mut self, perceiver: Who, verdict: Verdict) {
        self.verdicts.insert(perceiver.id, verdict);
    }

    /// What came of this perceiver's last chance to notice it.
    pub(crate) fn verdict(&self, perceiver: Who) -> Option<Verdict> {
        self.verdicts.get(&perceiver.id).copied()
    }
}

/// Such a point, a health station for one, may be part of a level.
pub(super) fn is_new_and_lasting(world: &World, point: Entity) -> bool {
    let waiting = world.get::<InterestPoint>(point).filter(|point| !point.is_live());
    let def = waiting.and_then(|it| world.resource::<Defs>().of::<InterestDef>().find(it.def()));
    def.is_some_and(|def| matches!(def.lifetime, Lifetime::Forever))
}

pub(super) fn follow_and_expire(
    mut points: Query<(Entity, &mut InterestPoint)>,
    poses: Poses,
    index: Res<SimIndex>,
    defs: Res<Defs>,
    sim: Res<Simulation>,
    mut commands: Commands,
) {
    /// Seconds between sweeps of despawned characters out of a lasting point's lists.
    const SWEEP: f32 = 10.0;
    for (entity, mut point) in points.iter_mut().filter(|(_, point)| point.is_live()) {
        let def = defs.of::<InterestDef>().get(point.def());
        let followed = point.draft.anchor.filter(|_| def.follows_source || def.need.is_some());
        if sim.now() >= point.expiry(def) && point.backlog.listeners.is_empty()
            || followed.is_some_and(|anchor| index.entity(anchor.id).is_none())
        {
            commands.entity(entity).despawn();
        } else if let Some(pose) = followed.and_then(|anchor| poses.of(anchor.entity)) {
            point.draft.position = pose.translation;
        }
        if sim.every(SWEEP, point.who.id) {
            point.sensed_by.retain(|id| index.entity(*id).is_some());
            point.verdicts.retain(|id, _| index.entity(*id).is_some());
        }
    }
}

/// Brings waiting points to life, in the order in which they were emitted.
pub(super) fn activate(
    mut points: Query<(Entity, &SimId, &mut InterestPoint)>,
    characters: Query<(&Faction, Option<&Memory>)>,
    poses: Poses,
    defs: Res<Defs>,
    sim: Res<Simulation>,
    mut incidents: ResMut<Incidents>,
    mut commands: Commands,
) {
    let defs = defs.of::<InterestDef>();
    let mut waiting: Vec<_> = points
        .iter()
        .filter(|(.., point)| !point.is_live())
        .map(|(entity, &id, _)| Who { id, entity })
        .collect();
    waiting.sort();
    for who in waiting {
        let Ok((.., mut point)) = points.get_mut(who.entity) else { continue };
        let anchor = point.draft.anchor;
        let position =
            anchor.filter(|_| !point.draft.is_placed).map_or(Some(point.position()), |anchor| {
                poses.of(anchor.entity).map(|pose| pose.translation)
            });
        let (Some(def), Some(position)) = (defs.require(point.def()), position) else {
            commands.entity(who.entity).despawn();
            continue;
        };
        let maker = point.draft.by.and_then(|by| Some((by, characters.get(by.entity).ok()?)));
        point.culprit = maker.map(|(by, (faction, _))| (by, *faction));
        let known = maker
            .and_then(|(_, (_, memory))| memory?.threat())
            .filter(|_| def.starts_combat)
            .map(Stimulus::report_of);
        point.report = point.report.take().or(known);
        point.draft.position = position;
        point.who = who;
        point.draft.incident = Some(incidents.join(point.draft.incident, &point, def, sim.now()));
        point.appeared = Some(sim.now());

        for &companion in &def.also {
            let mut other = InterestPoint { emitted_with: Some(who), ..point.clone() };
            other.draft.def = companion;
            commands.spawn(other).queue(|mut spawned: EntityWorldMut| {
                let who =
                    Who { id: spawned.get().copied().unwrap_or_default(), entity: spawned.id() };
                spawned.entry::<InterestPoint>().and_modify(|mut point| point.who = who);
            });
        }
        // A prop is in one place at a time, so its new point replaces the one from its last fall.
        let name = point.def();
        let replaces =
            |old: DefName| (old == name || def.also.contains(&old)) && defs.get(old).follows_source;
        for (entity, _, old) in points.iter().filter(|_| anchor.is_some()) {
            if old.is_live() && old.who != who && old.draft.anchor == anchor && replaces(old.def())
            {
                commands.entity(entity).try_despawn();
            }
        }
    }
}
