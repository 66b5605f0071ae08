//! A scenario's own checks.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Happening, JournalEvent, Scenario, ScenarioRun, cast::Cast};
use crate::{
    attention::{Attention, Role},
    defs::{DefName, Faults, apply, documented},
    interest::InterestPoint,
    machine::Activity,
    senses::Memory,
    sim::Pose,
    why::Why,
};

#[apply(documented)]
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) enum Expectation {
    /// The `actor` notices a point of this `def`, `by` that time or by the end.
    Noticed {
        actor: String,
        def: DefName,
        #[serde(default)]
        by: Option<f64>,
    },
    /// The `actor` spots the `target`, `by` that time or by the end.
    Spotted {
        actor: String,
        target: String,
        #[serde(default)]
        by: Option<f64>,
    },
    /// The `actor` has this `role` `at` that time.
    Role { actor: String, role: Option<Role>, at: f64 },
    /// The `actor` is in this `state` `at` that time.
    State { actor: String, state: String, at: f64 },
    /// The `actor` is `within` so many metres of the place `to`, `at` that time.
    Near { actor: String, to: Vec3, within: f32, at: f64 },
    /// The expectation in brackets does not hold.
    Not(Box<Expectation>),
}

/// What is known so far of the claim under an expectation's `Not`s.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Outcome {
    holds: Option<bool>,
    why: Option<String>,
}

impl Expectation {
    /// The claim under any `Not`s, and whether it should hold.
    fn claim(&self) -> (&Self, bool) {
        match self {
            Self::Not(inner) => {
                let (claim, holds) = inner.claim();
                (claim, !holds)
            }
            claim => (claim, true),
        }
    }

    fn actor_and_time(&self) -> (&str, Option<f64>) {
        match self {
            Self::Noticed { actor, by, .. } | Self::Spotted { actor, by, .. } => (actor, *by),
            Self::Role { actor, at, .. }
            | Self::State { actor, at, .. }
            | Self::Near { actor, at, .. } => (actor, Some(*at)),
            Self::Not(inner) => inner.actor_and_time(),
        }
    }

    pub fn check(&self, cast: &Cast) -> Result<(), String> {
        let ((actor, time), seconds) = (self.actor_and_time(), cast.scenario.seconds);
        cast.actor(actor)?;
        if let Some(time) = time.filter(|time| !(0.0..=seconds).contains(time)) {
            return Err(format!("the time {time} is outside the run, which lasts {seconds} s"));
        }
        match self.claim().0 {
            Self::Noticed { def, .. } => cast.def("interests", *def),
            Self::Spotted { target, .. } => cast.actor(target),
            _ => Ok(()),
        }
    }
}

pub(super) fn watch(
    mut happenings: MessageReader<Happening>,
    actors: Query<(&Name, &Pose, Option<&Activity>, Option<&Attention>, Option<&Memory>)>,
    points: Query<&InterestPoint>,
    why: Why,
    scenario: Res<Scenario>,
    mut run: ResMut<ScenarioRun>,
) {
    let events: Vec<_> = happenings.read().map(|happening| &happening.event).collect();
    let now = run.time().unwrap_or(0.0);
    let find = |name: &str| actors.iter().find(|(other, ..)| other.as_str() == name);
    run.outcomes.resize_with(scenario.expectations.len(), Outcome::default);
    for ((expectation, _), outcome) in scenario
        .expectations
        .iter()
        .zip(&mut run.outcomes)
        .filter(|(_, outcome)| outcome.holds.is_none())
    {
        let (claim, (name, time)) = (expectation.claim().0, expectation.actor_and_time());
        let due = now >= time.unwrap_or(scenario.seconds);
        let Some((_, pose, activity, attention, memory)) = find(name) else {
            // It may yet come back, with its part of the world.
            if due {
                let why = Some(format!("at {now:.2} s, \"{name}\" is gone"));
                *outcome = Outcome { holds: Some(false), why };
            }
            continue;
        };
        let me = pose.who().entity;
        let doing = || {
            activity
                .iter()
                .flat_map(|activity| activity.labels())
                .map(|label| format!("is in {}, because {}", label.state, label.reason))
                .collect::<Vec<_>>()
                .join(", and ")
        };
        let (holds, reason) = match claim {
            Expectation::Noticed { def, .. } => {
                let noticed = events.iter().any(|event| matches!(event, JournalEvent::Noticed { actor, def: other } if actor == name && other == def));
                let newest = points
                    .iter()
                    .filter(|point| point.def() == *def && point.is_live())
                    .max_by_key(|point| point.who());
                (noticed, newest.map(|point| why.explain(me, point.who().entity).to_string()))
            }
            Expectation::Spotted { target, .. } => {
                let spotted = events.iter().any(|event| matches!(event, JournalEvent::Spotted { actor, target: other } if actor == name && other == target));
                let reason = find(target).filter(|_| spotted || due).map(|(_, other, ..)| {
                    let awareness = memory
                        .and_then(|memory| memory.of(other.who().entity))
                        .map_or(0.0, |known| known.awareness);
                    format!(
                        "{} Its awareness is {awareness:.2}.",
                        why.explain(me, other.who().entity)
                    )
                });
                (spotted, reason)
            }
            Expectation::Role { role, .. } => {
                let actual = attention.and_then(Attention::role);
                let latest = points
                    .iter()
                    .filter(|point| point.is_live() && actual.is_none())
                    .max_by_key(|point| point.who());
                let reason = match actual {
                    Some(actual) => {
                        due.then(|| format!("\"{name}\" has the role {actual:?}, and {}", doing()))
                    }
                    None => latest.map(|point| {
                        format!("\"{name}\" has no role. {}", why.explain(me, point.who().entity))
                    }),
                };
                let idle = || {
                    (due && outcome.why.is_none())
                        .then(|| format!("\"{name}\" has no role, and {}", doing()))
                };
                (due && actual == *role, reason.or_else(idle))
            }
            _ if !due => (false, None),
            Expectation::State { state, .. } => {
                let holds = activity.is_some_and(|activity| {
                    activity.labels().iter().any(|label| label.state == state.as_str())
                });
                (holds, Some(format!("\"{name}\" {}", doing())))
            }
            Expectation::Near { to, within, .. } => {
                let distance = pose.position().distance(*to);
                (
                    distance <= *within,
                    Some(format!("\"{name}\" is {distance:.2} m away, and {}", doing())),
                )
            }
            Expectation::Not(_) => (false, None),
        };
        if let Some(reason) = reason {
            outcome.why = Some(format!("at {now:.2} s, {reason}"));
        }
        outcome.holds = (holds || due).then_some(holds);
    }
}

pub(super) fn failures(scenario: &Scenario, outcomes: &[Outcome]) -> Faults {
    let mut failures = Faults::default();
    for ((expectation, written), outcome) in scenario.expectations.iter().zip(outcomes) {
        if outcome.holds != Some(expectation.claim().1) {
            let text = written.text().split_whitespace().collect::<Vec<_>>().join(" ");
            let why = outcome.why.as_deref().unwrap_or("there was nothing of the kind to notice");
            failures.push(written.fault(format!("expected {text}, but {why}")));
        }
    }
    failures
}
