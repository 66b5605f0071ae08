//! Awareness fills, holds, decays and is forgotten.

use bevy::prelude::*;

use super::{
    Alertness, Known, Memory, Perceiver, PerceiverDef, Sense, SightChecks, Stimulus, sight::View,
};
use crate::{
    defs::Defs,
    faction::{Faction, Party, Relation, Relations},
    interest::{EmitInterest, Interest},
    sim::{Effort, Outbox, Pose, Simulation, for_each_parallel},
};

/// The share of eye height at which an unseen target's chest is supposed to be.
const CHEST: f32 = 0.7;

/// A character sees or touches a target and is certain of it. It is not sent again until the
/// character has calmed down.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct Spotted {
    /// Who saw.
    pub perceiver: Entity,
    /// Who was seen.
    pub target: Entity,
    /// Where.
    pub position: Vec3,
}

/// A character's alertness to a target has changed.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct AlertnessChanged {
    /// Whose alertness.
    pub perceiver: Entity,
    /// To whom; `None` is somebody unknown.
    pub target: Option<Entity>,
    /// The level before.
    pub from: Alertness,
    /// The level now.
    pub to: Alertness,
    /// How the target was last sensed.
    pub sense: Sense,
}

pub(super) enum Outcome {
    Spotted(Spotted),
    Changed(AlertnessChanged),
    Glimpse(Interest),
}

pub(super) fn remember(
    mut perceivers: Query<(&Pose, &Perceiver, &Faction, &SightChecks, &mut Memory)>,
    others: Query<(&Pose, &Faction)>,
    (defs, relations): (Res<Defs>, Relations),
    sim: Res<Simulation>,
    mut outbox: Local<Outbox<Outcome>>,
    (mut spotted, mut changed): (MessageWriter<Spotted>, MessageWriter<AlertnessChanged>),
    mut commands: Commands,
) {
    let (perceiver_defs, relations, outcomes) =
        (defs.of::<PerceiverDef>(), relations.table(), &*outbox);
    for_each_parallel(
        &mut perceivers,
        Effort::Slight,
        |(pose, perceiver, &faction, checks, mut memory)| {
            if memory.known.is_empty()
                && memory.pending.is_empty()
                && memory.wary <= 0.0
                && checks.0.is_empty()
            {
                return;
            }
            let def = perceiver_defs.get(perceiver.def);
            let me = Party { entity: pose.who().entity, faction };
            let identify = |target: Entity| {
                let (other, &theirs) =
                    others.get(target).ok().filter(|(other, _)| other.is_up())?;
                Some((other.who(), relations.regard(me, Party { entity: target, faction: theirs })))
            };
            let haste = if memory.is_wary() { def.wariness } else { 1.0 };
            memory.wary -= sim.dt();
            memory.known.iter_mut().for_each(|known| known.visible = false);

            for check in &checks.0 {
                if let Some(view) = &check.view
                    && let Some((who, relation)) = identify(check.who.entity)
                {
                    let seen_at = sim.now() - f64::from(check.age.unwrap_or(0) as f32 * sim.dt());
                    let gain = sim.dt() * haste * view.rate
                        / def.fill_time(view.position.distance(pose.position())).max(f32::EPSILON);
                    see(memory.entry(Some(who), relation), view, seen_at, gain);
                }
            }
            let mut pending = std::mem::take(&mut memory.pending);
            for stimulus in pending.drain(..) {
                let (who, relation) = match stimulus.target.map(identify) {
                    Some(Some((who, relation))) => (Some(who), relation),
                    Some(None) if stimulus.sense != Sense::Damage => continue,
                    _ => (None, Relation::Hostile),
                };
                if pose.is_active() && stimulus.position.is_finite() && who != Some(pose.who()) {
                    learn(memory.entry(who, relation), &stimulus, pose, def, sim.now());
                }
            }
            memory.pending = pending;

            // An enemy in plain view accounts for the shot that came from nowhere.
            let culprit_found =
                memory.known.iter().any(|known| known.is_threat && known.in_sights());
            memory.known.retain_mut(|known| {
                let relation = known
                    .entity()
                    .map_or((!culprit_found).then_some(Relation::Hostile), |target| {
                        identify(target).map(|(_, relation)| relation)
                    });
                let kept = relation.is_some()
                    && (known.visible || sim.since(known.time) <= def.forget_after);
                known.relation = relation.unwrap_or(known.relation);
                if !kept {
                    known.awareness = 0.0;
                } else if !known.visible && sim.since(known.time) > def.hold_time {
                    known.awareness = (known.awareness - def.decay * sim.dt()).max(0.0);
                }
                react(known, pose, def, &sim, outcomes);
                kept
            });
        },
    );
    for outcome in outbox.drain() {
        match outcome {
            Outcome::Spotted(message) => _ = spotted.write(message),
            Outcome::Changed(message) => _ = changed.write(message),
            Outcome::Glimpse(interest) => _ = commands.emit(interest),
        }
    }
}

fn see(known: &mut Known, view: &View, time: f64, gain: f32) {
    known.visible = true;
    known.glimpsed = true;
    known.awareness = if view.touched { 1.0 } else { (known.awareness + gain).min(1.0) };
    known.sense = if view.rate > 0.0 { Sense::Sight } else { Sense::Touch };
    (known.position, known.velocity, known.aim, known.time) =
        (view.position, view.velocity, view.aim, time);
}

fn learn(known: &mut Known, stimulus: &Stimulus, pose: &Pose, def: &PerceiverDef, now: f64) {
    known.awareness = (known.awareness + stimulus.awareness.max(0.0)).min(1.0);
    let time = stimulus.time.unwrap_or(now);
    if known.visible || time < known.time {
        return;
    }
    known.position = match stimulus.sense {
        Sense::Damage => {
            let direction =
                (stimulus.position - pose.position()).with_y(0.0).normalize_or(-pose.facing());
            pose.position() + direction * def.attacker_guess
        }
        _ => stimulus.position,
    };
    known.aim = known.position + Vec3::Y * def.eye_height * CHEST;
    (known.velocity, known.sense, known.time) = (stimulus.velocity, stimulus.sense, time);
    // News that is already stale still alerts: it must not decay before it has counted.
    if known.awareness >= 1.0 {
        known.is_threat |= known.relation == Relation::Hostile;
    }
}

fn react(
    known: &mut Known,
    pose: &Pose,
    def: &PerceiverDef,
    sim: &Simulation,
    outcomes: &Outbox<Outcome>,
) {
    let (perceiver, from) = (pose.who().entity, known.alertness);
    known.alertness = match known.awareness {
        1.0.. => Alertness::Alerted,
        awareness if awareness >= def.suspicious_at => from.max(Alertness::Suspicious),
        awareness if awareness > def.calm_at => from.min(Alertness::Suspicious),
        _ => Alertness::Unaware,
    };
    if known.alertness != from {
        let change = AlertnessChanged {
            perceiver,
            target: known.entity(),
            from,
            to: known.alertness,
            sense: known.sense,
        };
        outcomes.push(pose.id(), Outcome::Changed(change));
    }
    let alerted = known.alertness == Alertness::Alerted;
    known.is_threat = (known.is_threat || alerted) && known.relation == Relation::Hostile;
    if let Some(target) = known.entity().filter(|_| known.in_sights() && !known.spotted) {
        outcomes.push(
            pose.id(),
            Outcome::Spotted(Spotted { perceiver, target, position: known.position }),
        );
    }
    known.spotted = alerted && (known.spotted || known.visible);

    let lost = !known.visible
        && (known.sense != Sense::Sight || sim.since(known.time) >= def.glimpse_delay);
    if lost
        && std::mem::take(&mut known.glimpsed)
        && known.awareness > def.glimpse_above
        && !alerted
        && !known.is_threat
        && let Some(glimpse) = def.glimpse
    {
        outcomes.push(
            pose.id(),
            Outcome::Glimpse(Interest::at(glimpse, known.position).told_to(perceiver)),
        );
    }
}
