//! The same seed and inputs give the same run.

use std::time::Duration;

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_npc_senses::scenario::{Happening, Scenario, ScenarioRun};
use npc_senses_tests::*;
use rand::{RngExt, SeedableRng};

/// Guards, animals and gunmen, before the first update.
pub fn everything() -> Stage {
    let mut app = headless_app(1);
    let scenario = Scenario::parse(
        "everything",
        include_str!("everything.scenario.ron"),
        &mut app.world_mut().resource_mut(),
    );
    app.add_plugins(scenario.unwrap_or_else(|faults| panic!("{faults}")));
    Stage::on(app)
}

/// Plays to the end, calling `each_frame` before each update, and returns the whole journal.
pub fn play_out(stage: &mut Stage, mut each_frame: impl FnMut(&mut World)) -> Vec<Happening> {
    while !stage.world().resource::<ScenarioRun>().is_over() {
        each_frame(stage.world());
        stage.app.update();
    }
    stage.messages::<Happening>().cloned().collect()
}

#[track_caller]
pub fn assert_same(found: &[Happening], expected: &[Happening], what: &str) {
    if let Some((found, expected)) =
        found.iter().zip(expected).find(|(found, expected)| found != expected)
    {
        panic!("{what}: the first difference is\n{found:?} instead of\n{expected:?}");
    }
    assert_eq!(found.len(), expected.len(), "{what}");
}

fn frame_of(world: &mut World, seconds: f64) {
    world.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(seconds)));
}

#[test]
fn the_scenario_exercises_every_behaviour() {
    let mut stage = everything();
    play_out(&mut stage, |_| {});
    let journal = stage.journal().join("\n");
    for part in
        ["Overwatch", "opens gate", "Combat", "Search", "Shoot", "TakeCover", "Acting", "Moving"]
    {
        assert!(journal.contains(part), "nothing has {part}");
    }
}

#[test]
fn frame_rate_uneven_frames_and_pauses_change_nothing() {
    let expected = play_out(&mut everything(), |_| {});
    for fps in [15.0, 60.0, 240.0] {
        assert_same(
            &play_out(&mut everything(), |world| frame_of(world, 1.0 / fps)),
            &expected,
            &format!("{fps} fps"),
        );
    }
    let mut rng = rand_pcg::Pcg32::seed_from_u64(2);
    let jolting = play_out(&mut everything(), |world| {
        frame_of(world, rng.random_range(0.0..0.12));
        let mut time = world.resource_mut::<Time<Virtual>>();
        if rng.random_bool(0.2) { time.pause() } else { time.unpause() }
    });
    assert_same(&jolting, &expected, "uneven frames and pauses");
}

#[test]
fn unrelated_entities_and_components_change_nothing() {
    #[derive(Component)]
    struct Highlighted;
    let expected = play_out(&mut everything(), |_| {});
    let mut rng = rand_pcg::Pcg32::seed_from_u64(3);
    let mut clutter = Vec::new();
    let cluttered = play_out(&mut everything(), |world| {
        clutter.extend([(); 2].map(|()| world.spawn(Transform::default()).id()));
        world.despawn(clutter.swap_remove(rng.random_range(0..clutter.len())));
        // Moving an entity between archetypes changes the order in which queries find it.
        let everyone: Vec<_> = world
            .query_filtered::<Entity, With<bevy_npc_senses::sim::SimId>>()
            .iter(world)
            .collect();
        for entity in everyone.into_iter().filter(|_| rng.random_bool(0.1)).collect::<Vec<_>>() {
            let mut entity = world.entity_mut(entity);
            if entity.take::<Highlighted>().is_none() {
                entity.insert(Highlighted);
            }
        }
    });
    assert_same(&cluttered, &expected, "with clutter");
}

#[test]
fn another_seed_gives_another_run() {
    let mut reseeded = everything();
    reseeded.seed(12);
    assert!(play_out(&mut reseeded, |_| {}) != play_out(&mut everything(), |_| {}));
}

#[test]
fn pause_stops_everything() {
    let mut stage = everything();
    stage.run_for(3.0);
    frame_of(stage.world(), 0.02);
    stage.world().resource_mut::<Time<Virtual>>().pause();
    let state = |stage: &mut Stage| {
        bevy_npc_senses::save::Snapshot::take(stage.world()).unwrap().to_text().unwrap()
    };
    let before = state(&mut stage);
    (0..100).for_each(|_| stage.app.update());
    assert!(state(&mut stage) == before);
}
