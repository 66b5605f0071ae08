//! The level that Blender exported, scenes, and smooth drawing.

#![allow(dead_code, reason = "the example's `main` and models are unused here")]

#[path = "../../blender_level.rs"]
mod blender_level;

use std::time::Duration;

use bevy::{
    ecs::entity::EntityHashMap, gltf::GltfPlugin, mesh::MeshPlugin, prelude::*,
    time::TimeUpdateStrategy, world_serialization::WorldSerializationPlugin,
};
use bevy_npc_senses::prelude::*;
use npc_senses_tests::*;

fn courtyard(frames_a_second: u32) -> Stage {
    // This settles the thread pools as every other test has them.
    drop(Stage::bare());
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin, AssetPlugin::default(), MeshPlugin))
        .add_plugins((WorldSerializationPlugin, GltfPlugin::default(), blender_level::game))
        .insert_resource(TimeUpdateStrategy::ManualDuration(
            Duration::from_secs(1) / frames_a_second,
        ));
    let mut stage = Stage::on(app);
    stage.app.finish();
    // The limit only ends a test that would otherwise hang.
    stage.run_until(3600.0, |stage| named(stage, "Warden").len() == 1);
    stage.settle();
    stage
}

fn named(stage: &mut Stage, name: &'static str) -> Vec<Entity> {
    stage.ask(move |all: Query<(Entity, &Name)>| {
        all.iter()
            .filter(|(_, it)| it.as_str() == name)
            .map(|(entity, _)| entity)
            .collect::<Vec<_>>()
    })
}

#[test]
fn the_guards_placed_in_blender_keep_their_rounds_and_posts() {
    for frames_a_second in [20, 144] {
        let mut stage = courtyard(frames_a_second);
        let [warden, porter, gate] =
            ["Warden", "Porter", "Gate"].map(|name| named(&mut stage, name)[0]);
        let storemen = named(&mut stage, "Storeman");
        let mut farthest = [Vec3::ZERO; 2];
        stage.run_until(20.0, |stage| {
            for (far, man) in farthest.iter_mut().zip(&storemen) {
                let now = stage.feet_of(*man);
                *far = if now.x.abs() > far.x.abs() { now } else { *far };
            }
            let (place, door) = (stage.feet_of(warden), stage.get::<Door>(gate));
            assert!(place.z.abs() > 0.2 || door.is_open(), "it walks through the leaf");
            place.z < -4.9 && stage.get::<Pose>(warden).facing().x < -0.99
        });
        assert_eq!(stage.get::<Door>(gate).state(), DoorState::Locked);
        assert!(apart(stage.feet_of(porter), at(-6.0, -5.0)) < 0.1);
        assert!(stage.get::<Pose>(porter).facing().z > 0.99);
        assert!(farthest.iter().all(|far| (far.x.abs() - 7.5).abs() < 0.1), "{farthest:?}");
        assert!(farthest[0].x * farthest[1].x < 0.0, "both keep to one copy's round");
        assert_eq!(stage.problems(), [""; 0]);
    }
}

#[test]
fn a_level_that_is_exported_again_while_the_game_runs_keeps_its_colliders() {
    let mut stage = courtyard(60);
    let count = |stage: &mut Stage| stage.ask(|all: Query<(), With<Collider>>| all.count());
    let (colliders, before) = (count(&mut stage), named(&mut stage, "Warden"));
    // Reading the file again replaces its scene, as the file watcher would.
    let _file: Handle<Gltf> = stage.world().resource::<AssetServer>().load("courtyard.glb");
    stage.run_until(600.0, |stage| named(stage, "Warden").iter().any(|it| !before.contains(it)));
    let warden = named(stage.settle(), "Warden")[0];
    stage.run_until(20.0, |stage| stage.feet_of(warden).z < -4.9);
    assert_eq!((count(&mut stage), stage.problems()), (colliders, Vec::new()));
}

#[test]
fn with_interpolation_a_walking_guard_moves_evenly_on_every_frame() {
    let mut stage = courtyard(144);
    let warden = named(&mut stage, "Warden")[0];
    stage.run_until(5.0, |stage| stage.feet_of(warden).z < 4.5);
    for _ in 0..144 {
        let before = stage.position_of(warden);
        stage.app.update();
        let speed = stage.position_of(warden).distance(before) * 144.0;
        assert!((speed - 1.5).abs() < 0.05, "{speed}");
    }
}

#[test]
fn a_scene_with_every_kind_of_character_spawns_twice() {
    let mut source = World::new();
    source.spawn((Perceivable::default(), Guard::default(), Emitter::of("footsteps")));
    source.spawn((Faction::named("player"), Perceivable::default(), Guard::default()));
    source.spawn(Gunman::default());
    source.spawn(Sheep::default());
    source.spawn(Wolf::default());
    let (scene, mut stage) = (WorldAsset::new(source), Stage::floor(20.0));
    let types = stage.world().resource::<AppTypeRegistry>().clone();
    for _ in 0..2 {
        scene.write_to_world_with(stage.world(), &mut EntityHashMap::default(), &types).unwrap();
    }
    let mut sides = stage.run_for(1.0).ask(|all: Query<&Faction, With<Pose>>| {
        all.iter().map(|faction| faction.0.as_str()).collect::<Vec<_>>()
    });
    sides.sort_unstable();
    assert_eq!(
        sides,
        ["animals", "animals", "cartel", "guards", "player"].map(|it| [it; 2]).concat()
    );
    assert_eq!(stage.problems(), [""; 0]);
}
