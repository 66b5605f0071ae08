//! The games that the saves were taken from, as they start. The saves match entities by the order
//! of spawning, so that order must stay.

use std::path::{Path, PathBuf};

use bevy::prelude::*;
use bevy_npc_senses::{
    flock::{Disarmed, Frail},
    prelude::*,
    scenario::{Scenario, ScenarioRun},
};
use npc_senses_tests::*;

/// The path of a file from the release whose saves have this version.
pub fn released_file(version: u32, name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("fixtures/version-{version}/{name}"))
}

/// A fresh app with the level of a save, before the restore.
///
/// All but `version-1` and `mid-bake` have their cast too, at its starting places. Those two saves
/// must spawn theirs.
pub fn level_of(name: &str) -> Stage {
    match name {
        "version-1" => yard(),
        "mid-fight" => depot(),
        "mid-search" => house(),
        "mid-hunt" => pasture(),
        "mid-bake" => scenario(1, "every-field"),
        _ => {
            let (file, _) = name.split_once('.').expect("a scenario and a moment");
            let mut stage = scenario(2, file);
            run_to(&mut stage, 0.0);
            stage
        }
    }
}

fn yard() -> Stage {
    let mut stage = Stage::floor(12.0);
    stage.block(Vec3::new(3.0, 0.55, 3.0), Vec3::new(2.0, 1.1, 1.0));
    stage
}

fn depot() -> Stage {
    let mut stage = Stage::floor(24.0);
    stage.seed(1);
    for (x, z) in [(-3.0, -4.0), (9.0, 4.0)] {
        stage.block(Vec3::new(x, 0.55, z), Vec3::new(1.6, 1.1, 1.6));
    }
    stage.wall(at(2.0, -4.0), at(5.0, -4.0));
    stage.spawn((CoverSpot(CoverHeight::Low), Transform::from_translation(at(-3.0, -5.2))));
    for (name, x) in [("red", -3.0), ("rex", 0.0), ("roy", 6.0)] {
        stage.character(
            (Name::new(name), Gunman::default().in_squad("reds")),
            at(x, -8.0),
            Vec3::Z,
        );
    }
    stage.character((Name::new("ann"), Guard::default()), at(-9.0, 6.0), Vec3::X);
    stage.character((Name::new("bob"), Guard::default()), at(-10.0, -10.0), Vec3::NEG_Z);
    stage.character(Guard::from_def("sentry"), at(10.0, -10.0), Vec3::X);
    let officer = (Name::new("officer"), Perceivable::default(), Emitter::of("footsteps"));
    stage.character(officer, at(0.0, 6.0), Vec3::NEG_Z);
    stage
}

fn house() -> Stage {
    let mut stage = Stage::two_rooms();
    let door = stage.seed(2).door(DoorState::Locked);
    stage.get_mut::<Door>(door).key = Some("brass".into());
    stage.wall(at(-8.0, -3.0), at(-3.0, -3.0));
    stage.block(Vec3::new(6.0, 1.0, -6.0), Vec3::new(4.0, 2.0, 4.0));
    stage.spawn((Name::new("ladder"), NavLink::two_way(at(6.0, -3.4), Vec3::new(6.0, 2.0, -4.6))));
    stage.spawn((Name::new("wardrobe"), HidingPlace, Transform::from_translation(at(-7.0, -7.0))));
    stage.spawn((HidingPlace, Transform::from_translation(at(-1.0, -7.0))));
    stage.spawn((
        (Name::new("teapot"), ImpactNoise::new("teapot_crash")),
        (Transform::from_xyz(7.0, 0.1, 7.0), RigidBody::Dynamic, Shapes::cuboid(0.1, 0.1, 0.1)),
    ));
    let round = Patrol(vec![
        Waypoint::at(at(-6.0, 6.0)).wait(2.0).facing(Vec3::NEG_Z),
        Waypoint::at(at(-2.0, 6.0)),
    ]);
    stage.character((Name::new("ann"), Guard::default(), round), at(-6.0, 6.0), Vec3::NEG_Z);
    let bob = (Name::new("bob"), Guard::default(), Needs(vec!["tea".into()]));
    stage.character(bob, at(-4.0, 6.0), Vec3::NEG_Z);
    let porter = (Name::new("porter"), NavAgent::default().with_key("brass"));
    stage.character(porter, at(3.0, 0.0), Vec3::NEG_X);
    stage.character(NavAgent::default(), at(6.0, -3.0), Vec3::NEG_Z);
    stage.character((Name::new("thief"), Perceivable::default()), at(-5.0, 3.0), Vec3::Z);
    stage
}

fn pasture() -> Stage {
    let mut stage = Stage::floor(24.0);
    stage.seed(3);
    for (name, x) in [("dolly", -9.0), ("molly", -7.0)] {
        let sheep = (Name::new(name), Sheep::default(), Frail, Flocking::in_flock(7));
        stage.character(sheep, at(x, -8.0), Vec3::Z);
    }
    for x in [7.0, 9.0] {
        stage.character(Sheep::default(), at(x, 8.0), Vec3::Z);
    }
    stage.character((Name::new("hunter"), Wolf::default()), at(-8.0, 0.0), Vec3::NEG_Z);
    stage.character((Name::new("actor"), Wolf::default()), at(8.0, 6.0), Vec3::Z);
    let shepherd = (Name::new("shepherd"), Watcher::new(60.0, 50.0), DogHandler::default());
    stage.character(shepherd, Vec3::new(8.0, 1.6, -8.0), Vec3::Z);
    let boy = (Name::new("boy"), Watcher::default(), Disarmed, DogHandler::default());
    stage.character(boy, at(11.0, -11.0), Vec3::X);
    stage
}

/// A scenario with its level, and no actors yet.
pub fn scenario(version: u32, name: &str) -> Stage {
    let mut app = headless_app(1);
    let file = released_file(version, &format!("{name}.scenario.ron"));
    let scenario = Scenario::open(file, &mut app.world_mut().resource_mut());
    app.add_plugins(scenario.unwrap_or_else(|faults| panic!("{faults}")));
    let mut stage = Stage::on(app);
    // A scenario spawns its level at startup.
    stage.app.update();
    stage
}

/// Plays a scenario until its clock reads `seconds`.
pub fn run_to(stage: &mut Stage, seconds: f64) {
    stage.run_until(9.0, |stage| stage.world().resource::<ScenarioRun>().time() >= Some(seconds));
}
