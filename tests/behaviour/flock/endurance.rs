//! Long runs, saves and scenarios.

use bevy_npc_senses::{
    save::Snapshot,
    scenario::{Happening, Scenario, ScenarioRun},
};
use npc_senses_tests::headless_app;

use super::*;

/// A barn, a fence with a gap, and trees.
fn farm() -> Stage {
    let mut stage = Stage::pasture();
    stage.block(Vec3::new(0.0, 2.5, -4.0), Vec3::new(8.0, 5.0, 6.0));
    stage.wall(at(-32.0, 8.0), at(-14.0, 8.0));
    stage.wall(at(-11.0, 8.0), at(0.0, 8.0));
    for n in 1..14 {
        stage.block(spiral(Vec3::ZERO, n) * 8.0 + Vec3::Y * 2.0, Vec3::new(0.7, 4.0, 0.7));
    }
    stage.settle();
    stage
}

#[test]
fn after_ten_minutes_flocks_are_flocks_and_nobody_is_off_the_mesh_inside_another_or_stuck() {
    let mut stage = farm();
    let flocks = [at(-18.0, -14.0), at(16.0, 12.0), at(-14.0, 14.0)].map(|center| {
        (0..12).map(|n| stage.animal(Sheep::default(), spiral(center, n))).collect::<Vec<_>>()
    });
    let mut animals = flocks.concat();
    animals.extend(
        [at(-24.0, -14.0), at(16.0, 20.0)].map(|place| stage.animal(Wolf::default(), place)),
    );
    let shepherd = stage.shepherd();
    stage.get_mut::<Watcher>(shepherd).degrees = 90.0;

    let mut last_seen: Vec<_> =
        animals.iter().map(|animal| (stage.position_of(*animal), 0)).collect();
    let (mut closest, mut widest, mut longest_stand) = (f32::INFINITY, 0.0_f32, 0);
    for second in 1..=600 {
        match second % 40 {
            0 => _ = stage.look_at(shepherd, Vec3::ZERO),
            20 => _ = stage.look_away(shepherd),
            _ if second % 70 == 35 => {
                _ = stage.emit("gunshot", spiral(Vec3::ZERO, second).normalize() * 20.0)
            }
            _ => {}
        }
        stage.forget::<Happening>().run_watching(1.0, |stage| {
            closest = closest.min(if second > 1 { closest_pair(stage, &animals) } else { closest });
        });
        let now = flocks.iter().map(|flock| spread(&stage, flock)).fold(0.0, f32::max);
        // A shot scatters a flock, which then has half a minute to close up again.
        let calm = !(35..65).contains(&(second % 70));
        assert!(now < if calm { 8.0 } else { 16.0 }, "a flock reaches {now} m at {second} s");
        widest = widest.max(now);
        for (animal, (place, since)) in animals.iter().zip(&mut last_seen) {
            let position = stage.position_of(*animal);
            let mesh = stage.app.world().resource::<Navigation>().mesh().unwrap();
            assert!(mesh.locate(position, 0.01, 0.1).is_some(), "off the mesh at {position}");
            if apart(position, *place) > 1.0 {
                (*place, *since) = (position, second);
            }
            longest_stand = longest_stand.max(second - *since);
        }
    }
    println!("closest {closest:.2} m, widest flock {widest:.1} m, longest stand {longest_stand} s");
    assert!(closest > 0.7, "bodies 0.9 m wide were {closest} m apart");
    assert!(longest_stand < 45, "one stood for {longest_stand} s");
    assert!(stage.messages::<Bite>().count() > 10);
    assert_eq!(stage.problems(), [""; 0]);
}

/// The journal and every position, bit for bit.
fn trace(stage: &mut Stage, seconds: f32) -> (Vec<String>, Vec<Vec3>) {
    stage.forget::<Happening>().run_for(seconds);
    let places = |all: Query<(&bevy_npc_senses::sim::SimId, &Transform)>| {
        all.iter()
            .sort::<&bevy_npc_senses::sim::SimId>()
            .map(|(_, it)| it.translation)
            .collect::<Vec<_>>()
    };
    (stage.journal(), stage.ask(places))
}

/// A hunt, a dog on its errand and a flock in flight, all at once.
fn busy_farm(seed: u64, bystanders: usize) -> Stage {
    let mut stage = farm();
    stage.seed(seed).defs(r#"wolves: { "wolf": (aggression: (3, 9)) }"#);
    for center in [at(-18.0, -14.0), at(16.0, 12.0)] {
        let flock = stage.flock_at(center, 9);
        // Unrelated entities and components change entity ids and the order of queries.
        for sheep in flock.iter().step_by(2).take(bystanders) {
            stage.insert(*sheep, Glass).spawn(());
        }
        stage.animal(Wolf::default(), center + Vec3::X * 6.0);
    }
    let shepherd = stage.shepherd();
    stage.insert(shepherd, DogHandler::default()).look_at(shepherd, at(16.0, 12.0));
    stage.get_mut::<DogHandler>(shepherd).send(at(17.0, 12.0));
    stage.run_for(1.0).emit("gunshot", Vec3::Z * 4.0);
    stage
}

#[test]
fn run_with_animals_is_identical_after_save_and_load_in_a_fresh_app() {
    for saved_after in [0.0, 0.5, 4.5, 11.0] {
        let mut original = busy_farm(3, 0);
        let file = tempfile::NamedTempFile::new().unwrap();
        Snapshot::take(original.run_for(saved_after).world()).unwrap().write(file.path()).unwrap();
        let mut fresh = farm();
        fresh.defs(r#"wolves: { "wolf": (aggression: (3, 9)) }"#);
        Snapshot::read(file.path()).unwrap().restore(fresh.world()).unwrap();

        let expected = trace(&mut original, 14.0);
        assert!(expected.0.iter().any(|line| line.ends_with("is dead.")));
        assert_eq!(trace(&mut fresh, 14.0), expected, "saved after {saved_after} s");
    }
}

#[test]
fn run_depends_on_the_seed_and_not_on_unrelated_entities() {
    let run = |seed, bystanders| trace(&mut busy_farm(seed, bystanders), 15.0);
    let plain = run(1, 0);
    assert_eq!(run(1, 4), plain);
    assert_ne!(run(2, 0), plain);
}

#[test]
fn example_scenario_meets_its_expectations_and_its_journal_shows_the_kill() {
    let mut app = headless_app(1);
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../assets/scenarios/wolf.scenario.ron");
    let scenario = Scenario::open(path, &mut app.world_mut().resource_mut()).unwrap();
    app.add_plugins(scenario);
    let mut stage = Stage::on(app);
    stage.run_until(60.0, |stage| stage.world().resource::<ScenarioRun>().is_over());
    let failures = stage.world().resource::<ScenarioRun>().failures().clone();
    assert!(failures.is_empty(), "{failures}");
    assert_eq!(stage.journal().iter().filter(|line| line.ends_with("is dead.")).count(), 1);
}
