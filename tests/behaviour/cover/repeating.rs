//! A fight depends on what the gunmen sense, and on nothing else.

use bevy_npc_senses::{
    save::Snapshot,
    scenario::{Scenario, ScenarioRun},
};
use npc_senses_tests::headless_app;

use super::{firefights::Firefight, *};

/// Everything that can be seen of the gunmen on each tick, and the journal.
fn trace(
    stage: &mut Stage,
    gunmen: &[Entity],
    seconds: f32,
    mut meddle: impl FnMut(&mut Stage),
) -> Vec<String> {
    let (mut lines, earlier) = (Vec::new(), stage.journal().len());
    stage.run_watching(seconds, |stage| {
        meddle(stage);
        lines.extend(gunmen.iter().map(|&gunman| {
            let (body, stance) = (stage.get::<Transform>(gunman), stage.get::<Stance>(gunman));
            format!("{body:?} {stance:?} {:?}", stage.cover_of(gunman))
        }));
    });
    lines.extend(stage.journal().split_off(earlier));
    lines
}

#[test]
fn moving_a_hidden_player_changes_nothing_and_moving_a_visible_one_does() {
    const CELL: Vec3 = at(7.0, -8.0);
    let fight = |center: Vec3, radius: f32| {
        let mut stage = Stage::yard();
        let corners = [at(-3.0, -3.0), at(3.0, -3.0), at(3.0, 3.0), at(-3.0, 3.0)];
        (0..4)
            .for_each(|side| _ = stage.wall(CELL + corners[side], CELL + corners[(side + 1) % 4]));
        let gunmen = [-4.0, -1.0, 2.0].map(|x| {
            stage.crate_at(at(x * 1.5, x / 2.0), 1.5);
            stage.gunman_at(at(x, 5.0))
        });
        let player = stage.settle().player_at(NORTH);
        stage.run_until_hidden(gunmen[0]);
        trace(&mut stage, &gunmen, 30.0, |stage| {
            let angle = stage.now() as f32;
            stage.teleport(player, center + at(angle.cos(), angle.sin() / 2.0) * radius);
        })
    };
    let hidden = fight(CELL, 0.0);
    assert!(hidden.iter().any(|line| line.contains("enters LookForCover")));
    assert!(hidden == fight(CELL, 2.0));
    assert!(fight(NORTH, 0.0) != fight(NORTH, 2.0));
}

#[test]
fn a_fight_goes_on_identically_after_a_save_and_a_load_in_a_fresh_app() {
    // While they choose, while they run, in mid-burst, and with one on the flank.
    for (seed, seconds) in [(1, 0.03), (2, 0.8), (3, 4.3), (4, 13.0)] {
        let Firefight { level, mut stage, gunmen, .. } = Firefight::new(seed);
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("fight.save.ron");
        Snapshot::take(stage.run_for(seconds).world()).unwrap().write(&file).unwrap();

        let mut loaded = level.stage();
        Snapshot::read(&file).unwrap().restore(loaded.world()).unwrap();
        let index = loaded.world().resource::<bevy_npc_senses::sim::SimIndex>();
        let twins = gunmen.map(|it| index.entity(stage.get::<Pose>(it).id()).unwrap());

        let unsaved = trace(&mut stage, &gunmen, 15.0, |_| {});
        assert!(unsaved.iter().any(|line| line.contains("fires")));
        for (unsaved, loaded) in unsaved.iter().zip(trace(&mut loaded, &twins, 15.0, |_| {})) {
            assert_eq!(*unsaved, loaded, "seed {seed}");
        }
    }
}

#[test]
fn the_example_scenario_meets_its_expectations() {
    let mut app = headless_app(1);
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../assets/scenarios/firefight.scenario.ron");
    let scenario = Scenario::open(file, &mut app.world_mut().resource_mut()).unwrap();
    app.add_plugins(scenario);
    while !app.world().resource::<ScenarioRun>().is_over() {
        app.update();
    }
    let failures = app.world().resource::<ScenarioRun>().failures();
    assert!(failures.is_empty(), "{failures}");
}
