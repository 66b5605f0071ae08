//! Posts and patrols, for any behaviour that keeps a routine.

mod route;

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use serde::{Deserialize, Serialize};

pub use self::route::{PatrolRoute, PatrolStop, PostAt};
use crate::{
    navigation::{Motion, NavAgent, NavStatus},
    save::{Authored, Patched, SaveAppExt},
    sim::{NpcStage, Pose, PrepareSet},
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
#[type_path = "bevy_npc_senses::guard::routine"]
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
    /// False for the default, which is nowhere yet.
    pub fn is_taken(&self) -> bool {
        self.position != Self::default().position
    }

    /// For a behaviour to call on each tick: walks back to it, and faces its way.
    pub fn hold(&self, pose: &Pose, agent: &mut NavAgent, pacing: Pacing) {
        let Pacing { timer, elapsed, speed } = pacing;
        agent.home = Some(self.position);
        // A post on a moving platform goes with it.
        if agent.boarded_at().is_some_and(|it| it.distance(self.position) <= AT_POST) {
            agent.stop();
            return agent.face(Some(self.facing));
        }
        let (away, status) = (self.is_away(pose, agent), agent.status());
        if status.is_over() && away && elapsed >= *timer.get_or_insert(elapsed + RETRY) {
            *timer = None;
            agent.stop();
        }
        if away || status != NavStatus::Idle {
            agent.go_to(self.position, speed);
        }
        let standing = agent.status() == NavStatus::Idle || agent.status().is_over();
        agent.face(standing.then_some(self.facing));
    }

    /// Whether [`Self::hold`] at this speed would change nothing.
    pub fn is_held(&self, pose: &Pose, agent: &NavAgent, speed: f32) -> bool {
        (agent.status() == NavStatus::Idle || agent.has_gone_to(self.position, speed))
            && (agent.home, agent.wanted_facing()) == (Some(self.position), Some(self.facing))
            && agent.boarded_at().is_none()
            && !self.is_away(pose, agent)
    }

    fn is_away(&self, pose: &Pose, agent: &NavAgent) -> bool {
        let offset = self.position - pose.position();
        agent.motion != Motion::Rooted
            && (offset.xz().length() > AT_POST || offset.y.abs() > agent.height)
    }
}

/// A post that was taken on the first tick follows a patch just as an authored one does.
fn follow_patch(patched: On<Patched>, mut posts: Query<&mut Post, Allow<Disabled>>) {
    let post = patched.entity.and_then(|entity| posts.get_mut(entity).ok());
    let (Some(mut post), Some(after)) = (post, &patched.after) else { return };
    let authored = |level: &Authored| level.part::<Post>("post").filter(Post::is_taken);
    let (was, now) = (patched.before.place(), after.place());
    match authored(&patched.before) {
        None if post.is_taken() && patched.is_at_old_start(post.position) => {
            let facing = now.rotation * was.rotation.inverse() * post.facing;
            let facing = if now.rotation == was.rotation { post.facing } else { facing };
            let moved = Post { position: patched.follow(post.position), facing };
            *post = authored(after).unwrap_or(moved);
        }
        Some(_) if !post.is_taken() => {
            *post = Post { position: now.translation, facing: *now.forward() };
        }
        _ => {}
    }
}

/// Waypoints that a guard walks round in a loop. It starts at the nearest, and after any interruption
/// carries on with the leg that it was on.
#[derive(Component, Clone, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[type_path = "bevy_npc_senses::guard::routine"]
pub struct Patrol(pub Vec<Waypoint>);

impl Patrol {
    /// A loop through these places, without stops.
    pub fn through(places: impl IntoIterator<Item = Vec3>) -> Self {
        Self(places.into_iter().map(Waypoint::at).collect())
    }

    /// The index of the waypoint to make for after an interruption: that of `leg`, the index and
    /// place of the last one made for, unless the game has changed it; else the nearest.
    pub fn resume(&self, leg: Option<(usize, Vec3)>, position: Vec3) -> usize {
        if let Some((index, place)) = leg
            && self.0.get(index).is_some_and(|waypoint| waypoint.position == place)
        {
            return index;
        }
        let distance = |index: &usize| {
            ((self.0[*index].position - position) * Vec3::new(1.0, CLIMB, 1.0)).length_squared()
        };
        (0..self.0.len()).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(0)
    }

    /// For a behaviour to call on each tick: walks to the waypoint at `index`, waits, and goes on.
    /// Gives the leg that it is on now, or `None` if there are no waypoints.
    pub fn walk(
        &self,
        index: usize,
        agent: &mut NavAgent,
        pacing: Pacing,
    ) -> Option<(usize, Vec3)> {
        let Pacing { timer, elapsed, speed } = pacing;
        // The game may have shortened the patrol.
        let mut index = index.checked_rem(self.0.len())?;
        let waypoint = self.0[index];
        // Its home is the last waypoint that it reached.
        let has_home = self.0.iter().any(|waypoint| Some(waypoint.position) == agent.home);
        if !has_home || agent.status() == NavStatus::Arrived {
            agent.home = Some(waypoint.position);
        }
        if agent.status().is_over() {
            agent.face(waypoint.facing);
            let wait = if agent.status() == NavStatus::Arrived && self.0.len() > 1 {
                waypoint.wait
            } else {
                waypoint.wait.max(RETRY)
            };
            if elapsed < *timer.get_or_insert(elapsed + wait) {
                return Some((index, waypoint.position));
            }
            *timer = None;
            index = (index + 1) % self.0.len();
            agent.stop();
        }
        agent.face(None);
        agent.go_to(self.0[index].position, speed);
        Some((index, self.0[index].position))
    }
}

/// One stop on a [`Patrol`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Default)]
#[type_path = "bevy_npc_senses::guard::routine"]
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

/// How a behaviour times its routine.
#[derive(Debug)]
pub struct Pacing<'a> {
    timer: &'a mut Option<f32>,
    elapsed: f32,
    speed: f32,
}

impl<'a> Pacing<'a> {
    /// It is `elapsed` seconds into its routine, and walks at `speed` metres a second. `timer` is
    /// for the routine's own use: save it, and start it as `None`.
    pub fn new(timer: &'a mut Option<f32>, elapsed: f32, speed: f32) -> Self {
        Self { timer, elapsed, speed }
    }
}

/// Where [`PatrolRoute`] and [`PostAt`] are applied, between the steps of [`PrepareSet`].
#[derive(SystemSet, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[doc(hidden)]
pub struct RoutineSet {}

/// [`Post`] and [`Patrol`]. Each behaviour that keeps a routine adds it, and so may a game.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct RoutinePlugin {}

impl Plugin for RoutinePlugin {
    fn is_unique(&self) -> bool {
        false
    }

    fn build(&self, app: &mut App) {
        if app.is_plugin_added::<Self>() {
            return;
        }
        let set = RoutineSet {}.in_set(NpcStage::Prepare);
        let lay_out = (
            route::lay_patrols.run_if(any_with_component::<PatrolRoute>),
            route::lay_posts.run_if(any_with_component::<PostAt>),
        );
        app.register_type::<(Patrol, PatrolRoute, PatrolStop, Post, PostAt)>()
            .save_component::<Post>("post")
            .save_component::<Patrol>("patrol")
            .add_observer(follow_patch)
            .configure_sets(FixedUpdate, set.after(PrepareSet::Poses).before(PrepareSet::Bodies))
            .add_systems(FixedUpdate, lay_out.in_set(RoutineSet {}));
    }
}
