//! Posts and patrols.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{GuardDef, GuardState, Notes, activities::Actor};
use crate::{
    defs::Defs,
    navigation::{Motion, NavAgent, NavStatus},
    sim::{Effort, Pose, for_each_parallel},
};

/// Metres that a guard may be off its post without going back.
const AT_POST: f32 = 0.35;
/// Seconds before a guard tries again for a place that it could not reach.
const RETRY: f32 = 3.0;
/// A metre of height counts as this many on the level, so that the nearest waypoint is on this storey.
const CLIMB: f32 = 4.0;

/// Where a guard without a [`Patrol`] stands. One that is given none takes the place where it is
/// on its first tick.
#[derive(Component, Clone, Copy, Debug, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
pub struct Post {
    /// Its feet.
    pub position: Vec3,
    /// The direction that it faces.
    pub facing: Vec3,
}

/// Not yet taken. Inserting one later would move every guard to a new table, and leave the old one allocated.
impl Default for Post {
    fn default() -> Self {
        Self { position: Vec3::MAX, facing: Vec3::ZERO }
    }
}

impl Post {
    pub(super) fn is_taken(&self) -> bool {
        self.position != Self::default().position
    }
}

/// Waypoints that a guard walks round in a loop. It starts at the nearest, and after any interruption
/// carries on with the leg that it was on.
#[derive(Component, Clone, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
pub struct Patrol(pub Vec<Waypoint>);

impl Patrol {
    /// A loop through these places, without stops.
    pub fn through(places: impl IntoIterator<Item = Vec3>) -> Self {
        Self(places.into_iter().map(Waypoint::at).collect())
    }
}

/// One stop on a [`Patrol`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Default)]
#[non_exhaustive]
pub struct Waypoint {
    /// Where.
    pub position: Vec3,
    /// Seconds to wait there.
    pub wait: f32,
    /// The direction to face while waiting.
    pub facing: Option<Vec3>,
}

impl Waypoint {
    /// A waypoint that is walked straight through.
    pub fn at(position: Vec3) -> Self {
        Self { position, wait: 0.0, facing: None }
    }

    /// Waits there for this many seconds.
    pub fn wait(self, wait: f32) -> Self {
        Self { wait, ..self }
    }

    /// Faces this way while waiting.
    pub fn facing(self, direction: Vec3) -> Self {
        Self { facing: Some(direction), ..self }
    }
}

/// The waypoint that it was making for, unless the game has changed its patrol; else the nearest.
pub(super) fn resume(patrol: &Patrol, leg: Option<(usize, Vec3)>, position: Vec3) -> usize {
    if let Some((index, place)) = leg
        && patrol.0.get(index).is_some_and(|waypoint| waypoint.position == place)
    {
        return index;
    }
    let distance = |index: &usize| {
        ((patrol.0[*index].position - position) * Vec3::new(1.0, CLIMB, 1.0)).length_squared()
    };
    (0..patrol.0.len()).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(0)
}

pub(super) fn keep_routine(
    mut guards: Query<(Actor, Option<&Post>, Option<&Patrol>)>,
    defs: Res<Defs>,
) {
    let defs = defs.of::<GuardDef>();
    for_each_parallel(&mut guards, Effort::Moderate, |(mut guard, post, patrol)| {
        if !guard.is_doing(GuardState::Routine) {
            return;
        }
        let (def, elapsed) = (defs.get(guard.guard.def), guard.machine.elapsed());
        let patrol = patrol.filter(|patrol| !patrol.0.is_empty() && !guard.is_rooted());
        let (agent, notes) = (&mut guard.agent, &mut guard.work.notes);
        match (patrol, post.filter(|post| post.is_taken())) {
            (Some(patrol), _) => walk_patrol(patrol, agent, notes, elapsed, def.walk_speed),
            (None, Some(post)) => {
                hold_post(post, guard.pose, agent, notes, elapsed, def.walk_speed)
            }
            (None, None) => {}
        }
        guard.work.leg =
            patrol.map(|it| (guard.work.notes.waypoint, it.0[guard.work.notes.waypoint].position));
        guard.sweep(def.routine_sweep, def);
    });
}

fn hold_post(
    post: &Post,
    pose: &Pose,
    agent: &mut NavAgent,
    notes: &mut Notes,
    elapsed: f32,
    speed: f32,
) {
    agent.home = Some(post.position);
    let offset = post.position - pose.position();
    let away = agent.motion != Motion::Rooted
        && (offset.xz().length() > AT_POST || offset.y.abs() > agent.height);
    let status = agent.status();
    if status.is_over() && away && elapsed >= *notes.timer.get_or_insert(elapsed + RETRY) {
        notes.timer = None;
        agent.stop();
    }
    if away || status != NavStatus::Idle {
        agent.go_to(post.position, speed);
    }
    let standing = agent.status() == NavStatus::Idle || agent.status().is_over();
    agent.face(standing.then_some(post.facing));
}

fn walk_patrol(patrol: &Patrol, agent: &mut NavAgent, notes: &mut Notes, elapsed: f32, speed: f32) {
    // The game may have shortened the patrol.
    notes.waypoint %= patrol.0.len();
    let waypoint = patrol.0[notes.waypoint];
    // Its home is the last waypoint that it reached.
    let has_home = patrol.0.iter().any(|waypoint| Some(waypoint.position) == agent.home);
    if !has_home || agent.status() == NavStatus::Arrived {
        agent.home = Some(waypoint.position);
    }
    if agent.status().is_over() {
        agent.face(waypoint.facing);
        let wait = if agent.status() == NavStatus::Arrived && patrol.0.len() > 1 {
            waypoint.wait
        } else {
            waypoint.wait.max(RETRY)
        };
        if elapsed < *notes.timer.get_or_insert(elapsed + wait) {
            return;
        }
        notes.timer = None;
        notes.waypoint = (notes.waypoint + 1) % patrol.0.len();
        agent.stop();
    }
    agent.face(None);
    agent.go_to(patrol.0[notes.waypoint].position, speed);
}
