//! Areas, links, platforms, falls, loose crates, queues, level of detail and baked meshes.

mod areas;
mod baked;
mod crates;
mod detail;
mod falling;
mod hatches;
mod lifts;
mod links;
mod platforms;
mod queues;
mod repeating;
mod sentries;

use bevy::prelude::*;
use bevy_npc_senses::{
    navigation::{LinkKind, NavArea, NavSettings},
    prelude::*,
    scenario::Scenario,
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

/// A scenario, before its first tick.
pub fn scenario(text: &str) -> Stage {
    let mut app = headless_app(1);
    let scenario = Scenario::parse("test", text, &mut app.world_mut().resource_mut());
    app.add_plugins(scenario.unwrap_or_else(|faults| panic!("{faults}")));
    Stage::on(app)
}

/// The least metres between any two of them.
fn closest(stage: &Stage, agents: &[Entity]) -> f32 {
    let places: Vec<_> = agents.iter().map(|it| stage.position_of(*it)).collect();
    let nearest = |(index, a): (usize, &Vec3)| {
        places[..index].iter().map(|b| a.distance(*b)).fold(f32::MAX, f32::min)
    };
    places.iter().enumerate().map(nearest).fold(f32::MAX, f32::min)
}

/// Fails unless a scenario goes on the same from a save made after each of these waits, in seconds.
#[track_caller]
pub fn assert_saves_repeat(text: &str, waits: &[f32]) {
    use bevy_npc_senses::scenario::Happening;

    use crate::{
        replay::{assert_same, play_out},
        saves::save,
    };
    let mut original = scenario(text);
    let saves = waits
        .iter()
        .map(|wait| (save(original.run_for(*wait)), original.messages::<Happening>().count()));
    let saves: Vec<_> = saves.collect();
    let expected = play_out(&mut original, |_| {});
    for (index, (saved, already)) in saves.into_iter().enumerate() {
        // All is somewhere else by then, and some frames have no tick.
        let mut loaded = scenario(text);
        loaded.run_for([0.1, 3.7, 11.6][index % 3]).at_frame_rate(144).forget::<Happening>();
        Snapshot::from_text(&saved).unwrap().restore(loaded.world()).unwrap();
        assert_same(&play_out(&mut loaded, |_| {}), &expected[already..], &format!("save {index}"));
    }
}

/// The words that these tests add to the stage.
pub trait Errands {
    fn agent_at(&mut self, place: Vec3) -> Entity;
    /// Sends an agent off at 2 m a second.
    fn send(&mut self, agent: Entity, goal: Vec3) -> &mut Self;
    fn status_of(&self, agent: Entity) -> NavStatus;
    /// The entity of this name, once there is one.
    fn named(&mut self, name: &str) -> Entity;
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
    fn named(&mut self, name: &str) -> Entity {
        let find = |stage: &mut Stage| {
            let world = stage.world();
            let mut all = world.query::<(Entity, &Name)>();
            all.iter(world).find(|it| it.1.as_str() == name).map(|it| it.0)
        };
        if find(self).is_none() {
            self.run_until(5.0, |stage| find(stage).is_some());
        }
        find(self).unwrap()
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
