//! What each release wrote or read still loads: saves, scenes, defs, levels and scenarios.

mod files;
mod levels;
mod saves_1;
mod saves_2;
mod scenes;

use bevy::prelude::*;
use bevy_npc_senses::{prelude::*, save::Snapshot};
use npc_senses_tests::*;

pub use self::levels::level_of;
use self::levels::released_file;

/// The names of the version 1 saves.
pub const SAVES: [&str; 5] = ["version-1", "mid-fight", "mid-search", "mid-hunt", "mid-bake"];

/// The names of the version 2 saves: a scenario, and the moment in it.
pub const SAVES_2: [&str; 10] = [
    "depot.mid-fight",
    "murder.at-a-panel",
    "murder.mid-search",
    "gate.in-a-queue",
    "terrace.on-a-ladder",
    "terrace.on-a-lift",
    "night.uneasy",
    "flight.fleeing",
    "pasture.mid-hunt",
    "house.with-the-games-parts",
];

/// One of [`SAVES`] or [`SAVES_2`].
pub fn fixture(name: &str) -> Snapshot {
    let version = if SAVES.contains(&name) { 1 } else { 2 };
    Snapshot::read(released_file(version, &format!("{name}.snapshot.ron"))).unwrap()
}

fn loaded(name: &str) -> Stage {
    let mut stage = level_of(name);
    fixture(name).restore(stage.world()).unwrap();
    stage
}

fn text_of(version: u32, file: &str) -> String {
    std::fs::read_to_string(released_file(version, file)).unwrap()
}

fn clock(stage: &mut Stage) -> (u64, u64) {
    let sim = stage.world().resource::<Simulation>();
    (sim.seed(), sim.tick())
}

fn points(stage: &mut Stage, def: &'static str) -> Vec<InterestPoint> {
    stage.ask(move |all: Query<&InterestPoint>| {
        all.iter().filter(|point| point.def() == def).cloned().collect::<Vec<_>>()
    })
}

#[track_caller]
fn assert_near(found: Vec3, expected: Vec3) {
    assert!(found.distance(expected) < 0.03, "{found} instead of {expected}");
}

#[track_caller]
fn named<const N: usize>(stage: &mut Stage, names: [&str; N]) -> [Entity; N] {
    let mut query = stage.world().query::<(Entity, &Name)>();
    names.map(|wanted| {
        let all = query.iter(stage.app.world()).filter(|(_, name)| name.as_str() == wanted);
        let found: Vec<_> = all.map(|(entity, _)| entity).collect();
        assert_eq!(found.len(), 1, "entities called {wanted}");
        found[0]
    })
}

#[test]
fn every_save_plays_on_without_a_complaint_and_can_be_saved_again() {
    for name in SAVES.into_iter().chain(SAVES_2) {
        let mut stage = loaded(name);
        let (_, tick) = clock(&mut stage);
        stage.run_for(2.0);
        assert_eq!(stage.problems(), Vec::<String>::new(), "{name}");

        let (again, mut fresh) = (Snapshot::take(stage.world()).unwrap(), level_of(name));
        again.restore(fresh.world()).unwrap();
        assert_eq!(clock(&mut fresh).1, tick + 128, "{name}");
    }
}
