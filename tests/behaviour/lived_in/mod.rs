//! Areas, links, platforms, loose crates, queues and baked meshes.

mod areas;
mod baked;
mod crates;
mod links;
mod platforms;
mod queues;
mod repeating;

use bevy::prelude::*;
use bevy_npc_senses::{
    navigation::{LinkKind, NavArea, NavSettings},
    prelude::*,
};
use npc_senses_tests::*;

/// On the ground, west of the [`terrace`].
const BELOW: Vec3 = at(-5.0, 0.0);
/// On it.
const ABOVE: Vec3 = Vec3::new(5.0, 3.0, 0.0);

/// A floor with a block on it, 3 m high, from x = 0 to 8.
fn terrace() -> Stage {
    let mut stage = Stage::floor(24.0);
    stage.block(Vec3::new(4.0, 1.5, 0.0), Vec3::new(8.0, 3.0, 12.0));
    stage
}

/// The words that these tests add to the stage.
trait Errands {
    fn agent_at(&mut self, place: Vec3) -> Entity;
    /// Sends an agent off at 2 m a second.
    fn send(&mut self, agent: Entity, goal: Vec3) -> &mut Self;
    fn status_of(&self, agent: Entity) -> NavStatus;
    /// Where its feet were on each tick until its walk was over.
    fn trip(&mut self, agent: Entity, goal: Vec3) -> Vec<Vec3>;
    /// The same for a walk that must end at its goal.
    fn arrive(&mut self, agent: Entity, goal: Vec3) -> Vec<Vec3>;
    fn navigation(&self) -> &Navigation;
    /// Fails unless a mistake with these words was reported.
    fn assert_reported(&self, words: &str);
}

impl Errands for Stage {
    fn agent_at(&mut self, place: Vec3) -> Entity {
        self.character(NavAgent::default(), place, Vec3::X)
    }

    fn send(&mut self, agent: Entity, goal: Vec3) -> &mut Self {
        self.get_mut::<NavAgent>(agent).go_to(goal, 2.0);
        self
    }

    fn status_of(&self, agent: Entity) -> NavStatus {
        self.get::<NavAgent>(agent).status()
    }

    #[track_caller]
    fn trip(&mut self, agent: Entity, goal: Vec3) -> Vec<Vec3> {
        let mut trail = Vec::new();
        self.send(agent, goal).run_until(45.0, |stage| {
            trail.push(stage.position_of(agent));
            stage.status_of(agent).is_over()
        });
        trail
    }

    #[track_caller]
    fn arrive(&mut self, agent: Entity, goal: Vec3) -> Vec<Vec3> {
        let trail = self.trip(agent, goal);
        let (status, end) = (self.status_of(agent), self.position_of(agent));
        assert!(status == NavStatus::Arrived && end.distance(goal) < 0.3, "{status:?} at {end}");
        trail
    }

    fn navigation(&self) -> &Navigation {
        self.app.world().resource()
    }

    #[track_caller]
    fn assert_reported(&self, words: &str) {
        let problems = self.problems();
        assert!(problems.iter().any(|it| it.contains(words)), "{problems:#?}");
    }
}

/// The most metres between one tick's place and the next.
fn longest_step(trail: &[Vec3]) -> f32 {
    trail.array_windows().map(|[a, b]| a.distance(*b)).fold(0.0, f32::max)
}
