//! Evidence adds up, lasts for minutes, and passes from guard to guard.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Guard, GuardDef, GuardPlugin, GuardSet};
use crate::{
    activities::ActivityMemory,
    annotate::{Annotate, Annotations},
    brain::BrainState,
    combat::Actions,
    defs::{DefName, Defs},
    faction::{Relation, Relations},
    interest::{InterestDef, InterestPoint},
    save::{LoadAppExt, SaveAppExt, SaveError, SavedParts},
    senses::{Eye, Leads, Memory, Perceiver},
    sim::{AddToStep, Neighbours, Outbox, PluginNeeds, Pose, SimId, Simulation},
    walls::Walls,
};

/// The flag that has the guard's brain search once it has no task.
pub(super) const WANTS_SEARCH: &str = "wants_search";
/// The pieces of evidence that one guard keeps, newest first.
const MOST_CLUES: usize = 16;
/// Seconds between a guard's checks for colleagues whom it has met.
const MEETING_INTERVAL: f32 = 0.25;

/// How much a guard has come to suspect.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Reflect, Serialize, Deserialize,
)]
#[non_exhaustive]
pub enum UneaseLevel {
    /// It puts things down to chance.
    #[default]
    Calm,
    /// It walks faster and looks harder.
    Uneasy,
    /// It is sure that someone is about, and searches after each new sign.
    Alarmed,
}

/// The evidence that a guard has in mind. It has one if its def has `unease`.
#[derive(Component, Clone, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
pub struct Unease {
    #[reflect(ignore)]
    clues: Vec<Clue>,
    weight: f32,
    level: UneaseLevel,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Clue {
    /// 0 for knowing of an enemy.
    incident: SimId,
    weight: f32,
    time: f64,
}

impl Unease {
    /// Its level.
    pub fn level(&self) -> UneaseLevel {
        self.level
    }

    /// The weight of its evidence, as that has faded.
    pub fn weight(&self) -> f32 {
        self.weight
    }

    /// Forgets all evidence, as after a change of shift.
    pub fn clear(&mut self) {
        self.clues.clear();
    }

    /// What two guards both know counts once, so telling each other adds nothing.
    fn learn(&mut self, clue: Clue) {
        match self.clues.iter_mut().find(|known| known.incident == clue.incident) {
            Some(known) => known.time = known.time.max(clue.time),
            None => {
                self.clues.push(clue);
                self.clues
                    .sort_by(|a, b| b.time.total_cmp(&a.time).then(a.incident.cmp(&b.incident)));
                self.clues.truncate(MOST_CLUES);
            }
        }
    }
}

/// A guard's level of unease has changed.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct UneaseChanged {
    /// The guard.
    pub guard: Entity,
    /// Its level now.
    pub level: UneaseLevel,
}

/// [`Unease`]. Without it, guards stay calm.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct UneasePlugin {}

impl Plugin for UneasePlugin {
    fn build(&self, app: &mut App) {
        if PluginNeeds::of::<Self>(app).needs::<GuardPlugin>().withdraws::<Unease>() {
            return;
        }
        let systems = (pass_on, weigh).chain().run_if(any_with_component::<Unease>);
        app.register_type::<Unease>()
            .add_message::<UneaseChanged>()
            .save_component::<Unease>("npc_unease")
            .migrate_component("npc_unease", 1, hand_back_keenness)
            .add_systems(Annotate, annotate)
            .add_to_step(GuardSet::Choose, systems.before(super::own_activity::pass_on));
    }
}

/// Version 1 kept its factor on sight where the game keeps its own.
fn hand_back_keenness(unease: Unease, parts: &mut SavedParts) -> Result<(), SaveError> {
    if let Some(mut perceiver) = parts.get::<Perceiver>("perceiver")?
        && unease.level != UneaseLevel::Calm
    {
        perceiver.set_edge(perceiver.keenness());
        perceiver.set_keenness(1.0);
        parts.set("perceiver", &perceiver)?;
    }
    parts.set("npc_unease", &unease)
}

fn pass_on(
    mut guards: Query<(&Pose, &Eye, &Guard, &mut Unease)>,
    points: Query<&InterestPoint>,
    (neighbours, relations, walls): (Res<Neighbours>, Relations, Walls),
    (defs, sim): (Res<Defs>, Res<Simulation>),
) {
    let (defs, mut told) = (defs.of::<GuardDef>(), Vec::new());
    let is_friend = |a: &Pose, b: &Pose| {
        b.is_active()
            && relations.between(b.who().entity, a.who().entity) == Some(Relation::Friendly)
    };
    for (pose, eye, guard, unease) in guards.iter().filter(|it| it.0.is_active()) {
        if !unease.clues.is_empty() && sim.every(MEETING_INTERVAL, pose.id()) {
            let reach = defs.get(guard.def).meet_distance;
            let near = neighbours.within(pose.position(), reach).map(|other| other.who.entity);
            let met = guards.iter_many(near).filter(|(other, their_eye, ..)| {
                other.who() != pose.who()
                    && other.position().distance(pose.position()) <= reach
                    && is_friend(pose, other)
                    && walls.solid_between(eye.position(), their_eye.position()).is_none()
            });
            told.extend(met.map(|(other, ..)| (other.who(), pose.id(), unease.clues.clone())));
        }
    }
    for point in points.iter().filter(|point| point.is_new(&sim)) {
        let caller = point.source().and_then(|source| guards.get(source).ok());
        if let Some((pose, _, guard, unease)) = caller
            && defs.get(guard.def).warning == Some(point.def())
        {
            let heard =
                guards.iter().filter(|it| point.was_sensed_by(it.0.who()) && is_friend(pose, it.0));
            told.extend(heard.map(|(other, ..)| (other.who(), pose.id(), unease.clues.clone())));
        }
    }
    told.sort_by_key(|(hearer, teller, _)| (*hearer, *teller));
    for (hearer, _, clues) in told {
        if let Ok((.., mut unease)) = guards.get_mut(hearer.entity) {
            clues.into_iter().for_each(|clue| unease.learn(clue));
        }
    }
}

fn weigh(
    mut guards: Query<(
        &Pose,
        &Guard,
        &Leads,
        &Memory,
        &mut Unease,
        (&mut BrainState, &mut ActivityMemory),
        &mut Perceiver,
    )>,
    (defs, sim, actions): (Res<Defs>, Res<Simulation>, Res<Actions>),
    mut changed: MessageWriter<UneaseChanged>,
) {
    let (mut outbox, wants_search) = (Outbox::default(), DefName::new(WANTS_SEARCH));
    for (pose, guard, leads, memory, mut unease, (mut brain, mut mood), mut perceiver) in
        &mut guards
    {
        let is_calm =
            unease.clues.is_empty() && unease.weight == 0.0 && unease.level == UneaseLevel::Calm;
        if is_calm && leads.iter().next().is_none() && memory.threat().is_none() {
            continue;
        }
        let (def, time) = (defs.of::<GuardDef>().get(guard.def), sim.now());
        let mut has_noticed = false;
        for lead in leads.iter() {
            let (incident, interest) = (lead.incident, defs.of::<InterestDef>().get(lead.def));
            let is_evidence = interest.evidence > 0.0 && interest.need.is_none();
            if is_evidence && unease.clues.iter().all(|clue| clue.incident != incident) {
                unease.learn(Clue { incident, weight: interest.evidence, time });
                has_noticed = true;
            }
        }
        let is_hunting = memory.threat().is_some();
        if is_hunting {
            unease.learn(Clue { incident: default(), weight: def.alarmed_at, time });
        }
        let left = |clue: &Clue| (2.0 - 2.0 * sim.since(clue.time) / def.unease_time).min(1.0);
        unease.clues.retain(|clue| left(clue) > 0.0);
        unease.weight = unease.clues.iter().fold(0.0, |sum, clue| sum + clue.weight * left(clue));
        let (level, pace, sight, inspection) = match unease.weight {
            weight if weight >= def.alarmed_at => {
                (UneaseLevel::Alarmed, def.alarmed_speed, def.alarmed_sight, def.alarmed_inspection)
            }
            weight if weight >= def.uneasy_at => {
                (UneaseLevel::Uneasy, def.uneasy_speed, def.uneasy_sight, def.uneasy_inspection)
            }
            _ => (UneaseLevel::Calm, 1.0, 1.0, 1.0),
        };
        (mood.pace, mood.inspection) = (pace, inspection);
        let has_cause = has_noticed || brain.has_flag(wants_search);
        brain.set_flag(wants_search, has_cause && level == UneaseLevel::Alarmed && !is_hunting);
        if level != UneaseLevel::Calm || level != unease.level {
            perceiver.set_edge(sight);
        }
        if level != unease.level {
            if has_noticed && level > unease.level && !is_hunting {
                actions.emit(pose, def.warning);
            }
            unease.level = level;
            outbox.push(pose.id(), UneaseChanged { guard: pose.who().entity, level });
        }
    }
    changed.write_batch(outbox.drain());
}

fn annotate(guards: Query<(Entity, &Unease)>, mut notes: ResMut<Annotations>) {
    for (guard, unease) in &guards {
        let reason = format!("it has {} pieces of evidence in mind", unease.clues.len());
        notes.lane(guard, "unease", format_args!("{:?}", unease.level), reason);
    }
}
