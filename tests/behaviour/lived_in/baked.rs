use std::time::{Duration, Instant};

use bevy_npc_senses::{
    navigation::{BakedNavMesh, BakedNavMeshError, UseNavMesh},
    scenario::Level,
};
use rand::{RngExt, SeedableRng};
use tempfile::TempDir;

use super::*;

const FILE: &[u8] = include_bytes!("../../fixtures/navmesh-1/yard.navmesh");

/// The level of [`FILE`], in a game that loads these bytes as an asset.
fn game_with(bytes: &[u8], change: impl FnOnce(&mut Stage)) -> Stage {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("yard.navmesh"), bytes).unwrap();
    let assets = AssetPlugin { file_path: folder.path().display().to_string(), ..default() };
    let mut stage = Stage::with_plugins((assets, NpcSensesPlugins::default()));
    let floor = stage.ask(|floor: Single<Entity, With<Collider>>| *floor);
    let level =
        Level::open(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/navmesh-1/yard.level.ron"))
            .unwrap();
    stage.despawn(floor).command(|commands| _ = level.spawn(commands));
    let file = stage.world().resource::<AssetServer>().load("yard.navmesh");
    stage.spawn(UseNavMesh(file));
    change(&mut stage);
    let start = Instant::now();
    while stage.tick().navigation().mesh().is_none() {
        // This only ends a test that would otherwise hang.
        assert!(start.elapsed() < Duration::from_secs(60), "no mesh came");
    }
    stage.settle();
    stage
}

#[test]
fn a_game_starts_from_a_file_with_no_bake_and_bakes_only_what_changes() {
    let mut stage = game_with(FILE, |_| {});
    let agent = stage.agent_at(BELOW);
    stage.arrive(agent, ABOVE);
    assert_eq!(stage.navigation().tiles_baked(), 0);
    stage.block(Vec3::new(-7.0, 1.0, 7.0), Vec3::splat(2.0));
    assert_eq!(stage.settle().navigation().tiles_baked(), 1);
    assert_eq!(stage.problems(), [""; 0]);
}

#[test]
fn a_game_can_write_the_file_for_its_own_colliders() {
    let pillar = |stage: &mut Stage| _ = stage.block(Vec3::new(-7.0, 1.0, 7.0), Vec3::splat(2.0));
    let mut stale = game_with(FILE, pillar);
    stale.assert_reported(
        "\"yard.navmesh\" no longer matches the level, which was baked again: 1 of 4 tiles differ",
    );
    let fresh = game_with(&BakedNavMesh::of(stale.world()).unwrap().to_bytes(), pillar);
    assert_eq!((fresh.navigation().tiles_baked(), fresh.problems()), (0, Vec::new()));
}

#[test]
fn a_file_serves_where_floats_round_differently_but_not_where_anything_has_moved() {
    let mut rng = rand_pcg::Pcg32::seed_from_u64(1);
    // Each number is off by so many of its last bits, and one collider by so many metres.
    let furnish = |stage: &mut Stage, off: &mut dyn FnMut() -> i32, (moved, by): (usize, Vec3)| {
        let mut nudge = |number: f32| f32::from_bits(number.to_bits().wrapping_add_signed(off()));
        for index in 0..8 {
            let [size, yaw, x, z] =
                [0.6, 0.3 + index as f32, -8.3 + 2.1 * index as f32, 7.4].map(&mut nudge);
            let (corners, faces) = parry::shape::Cuboid::new(Vec3::splat(size)).to_trimesh();
            let shape = match index % 4 {
                0 => Shapes::cuboid(size, 1.0, 0.4),
                1 => Shapes::cylinder(1.0, size),
                2 => Shapes::ball(size),
                _ => Shapes::trimesh(corners, faces).unwrap(),
            };
            let place = Vec3::new(x, 0.5, z) + if index == moved { by } else { Vec3::ZERO };
            stage.spawn((
                shape,
                Transform::from_translation(place).with_rotation(Quat::from_rotation_y(yaw)),
            ));
        }
    };
    let mut first = game_with(FILE, |stage| furnish(stage, &mut || 0, (0, Vec3::ZERO)));
    let file = BakedNavMesh::of(first.world()).unwrap().to_bytes();
    for round in 0..8 {
        let mut off = || rng.random_range(-2..=2);
        let same = game_with(&file, |stage| furnish(stage, &mut off, (0, Vec3::ZERO)));
        assert_eq!((same.navigation().tiles_baked(), same.problems()), (0, Vec::new()), "{round}");
        let by = Vec3::AXES[round % 3] * 0.01;
        let other = game_with(&file, |stage| furnish(stage, &mut off, (round, by)));
        other.assert_reported("no longer matches the level");
    }
}

#[test]
fn a_damaged_file_is_refused_and_the_level_is_baked() {
    for place in 0..FILE.len() {
        let mut changed = FILE.to_vec();
        changed[place] ^= 0x10;
        assert!(
            BakedNavMesh::from_bytes(&changed).is_err()
                && BakedNavMesh::from_bytes(&FILE[..place]).is_err()
        );
    }
    let later = [&FILE[..8], &[3], &FILE[9..]].concat();
    assert!(matches!(BakedNavMesh::from_bytes(&later), Err(BakedNavMeshError::TooNew(3))));
    let stage = game_with(&FILE[..FILE.len() - 1], |_| {});
    stage.assert_reported("its checksum does not match");
    assert_eq!(stage.navigation().tiles_baked(), 4);
}

#[test]
fn a_heightfield_that_is_baked_in_parts_is_walked_from_end_to_end_at_its_own_height() {
    const SIDE: usize = 193;
    let height = |x: f32, z: f32| (x / 7.0).sin() + (z / 11.0).cos();
    let coordinate = |index: usize| index as f32 / 2.0 - 48.0;
    let heights = (0..SIDE * SIDE).map(|it| height(coordinate(it / SIDE), coordinate(it % SIDE)));
    let mut stage = Stage::bare();
    stage.spawn((
        Shapes::heightfield(heights.collect(), SIDE, SIDE, Vec3::new(96.0, 1.0, 96.0)),
        Transform::default(),
    ));
    let on_ground = |x, z| Vec3::new(x, height(x, z), z);
    let agent = stage.settle().agent_at(on_ground(-40.0, -15.0));
    for place in stage.arrive(agent, on_ground(35.0, 20.0)) {
        assert!((place.y - height(place.x, place.z)).abs() < 0.25, "{place}");
    }
}
