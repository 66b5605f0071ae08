//! Sound finds the gap.

use bevy_npc_senses::{prelude::*, walls::*};
use rand::{RngExt, SeedableRng};

use super::*;

/// The least radius, to 0.1 m, at which a noise at ear height carries from one place to another.
fn radius_needed(stage: &mut Stage, def: &str, from: Vec3, to: Vec3) -> f32 {
    let listener = stage.perceiver_at(to);
    stage.defs(&format!(r#"interests: {{"ping": (notice_radius: 1, height: 0, duplicate_radius: 0, lifetime: Seconds(0.01), {def})}}"#));
    let (mut low, mut high) = (0.0f32, 100.0);
    while high - low > 0.1 {
        let radius = low.midpoint(high);
        stage
            .forget::<Noticed>()
            .tick()
            .point(Interest::at("ping", from + Vec3::Y * 1.6).loudness(radius));
        *if stage.tick().noticed_by(listener).is_empty() { &mut low } else { &mut high } = radius;
    }
    stage.despawn(listener);
    high
}

#[test]
fn over_a_wall_or_a_roof_it_loses_only_the_detour() {
    let mut rng = rand_pcg::Pcg32::seed_from_u64(1);
    for _ in 0..8 {
        let (height, thickness) = (rng.random_range(2.0..6.0f32), rng.random_range(0.1..6.0f32));
        let [near, far] = [(); 2].map(|()| rng.random_range(1.0..8.0f32));
        let mut stage = Stage::floor(30.0);
        stage.block(
            Vec3::new(thickness / 2.0, height / 2.0, 0.0),
            Vec3::new(thickness, height, 30.0),
        );
        let found = radius_needed(
            stage.settle(),
            "through_walls: 0",
            at(-near, 0.0),
            at(thickness + far, 0.0),
        );
        let taut = near.hypot(height - 1.6) + thickness + far.hypot(height - 1.6);
        assert!((taut..taut + 0.5).contains(&found), "{found} for a way of {taut}");
    }
}

#[test]
fn it_comes_down_over_a_roofs_edge_but_not_through_a_ceiling() {
    let mut stage = Stage::floor(30.0);
    stage.block(Vec3::new(-7.5, 3.0, 0.0), Vec3::new(15.0, 6.0, 30.0));
    let (roof, street) = (Vec3::new(-6.0, 6.0, 0.0), at(2.0, 0.0));
    for (from, to) in [(roof, street), (street, roof)] {
        let found = radius_needed(stage.settle(), "through_walls: 0", from, to);
        assert!((9.5..11.6).contains(&found), "{found}");
    }
    let mut stage = Stage::floor(30.0);
    stage.wall(at(0.0, -15.0), at(0.0, 15.0));
    let needed =
        |stage: &mut Stage| radius_needed(stage.settle(), "", WEST_ROOM, EAST_ROOM).round();
    assert_eq!(needed(&mut stage), 9.0);
    stage.world().resource_mut::<WallSettings>().sound_over_walls = false;
    assert_eq!(needed(&mut stage), 16.0);
    stage.world().resource_mut::<WallSettings>().sound_over_walls = true;
    stage.block(Vec3::Y * 3.1, Vec3::new(30.0, 0.2, 30.0));
    assert_eq!(needed(&mut stage), 16.0);
}

#[test]
fn a_closed_door_keeps_it_in_even_with_no_roof() {
    let mut stage = Stage::two_rooms();
    stage.world().resource_mut::<WallSettings>().sound_over_walls = true;
    stage.door(DoorState::Closed);
    assert_eq!(radius_needed(stage.settle(), "", WEST_ROOM, EAST_ROOM), 100.0);
}

#[test]
fn it_passes_through_an_opening_until_that_is_shut() {
    let mut stage = Stage::floor(30.0);
    stage.block(Vec3::Y * 30.0, Vec3::new(0.3, 60.0, 30.0));
    let hatch =
        stage.spawn((Opening::new(Vec3::new(0.3, 1.0, 1.0)), Transform::from_xyz(0.0, 1.5, 3.5)));
    let needed =
        |stage: &mut Stage| radius_needed(stage.settle(), "", WEST_ROOM, EAST_ROOM).round();
    assert_eq!(needed(&mut stage), 10.0);
    stage.get_mut::<Opening>(hatch).open = false;
    assert_eq!(needed(&mut stage), 16.0);
}

#[test]
fn a_wall_muffles_alike_as_a_box_a_mesh_or_voxels() {
    for thickness in [1, 2] {
        let half = Vec3::new(thickness as f32 / 2.0, 15.0, 15.0);
        let cuboid = Shapes::cuboid(half.x, half.y, half.z);
        let (corners, faces) = parry::shape::Cuboid::new(half).to_trimesh();
        let cells = (-thickness..thickness)
            .flat_map(|x| (-30..30).flat_map(move |y| (-30..30).map(move |z| IVec3::new(x, y, z))));
        let voxels = Shapes::voxels(Vec3::splat(0.5), &cells.collect::<Vec<_>>());
        for wall in [Shapes::trimesh(corners, faces).unwrap(), voxels, cuboid] {
            let mut stage = Stage::floor(28.0);
            stage.spawn((wall, Transform::from_xyz(0.0, 14.0, 0.0)));
            let found = radius_needed(stage.settle(), "", at(-4.0, -3.1), at(4.0, 2.9));
            assert_eq!(found.round(), 20.0);
        }
    }
}

#[test]
fn a_def_lets_a_loud_noise_through_a_closed_door_weakened() {
    let mut stage = Stage::two_rooms();
    stage.door(DoorState::Closed);
    assert_eq!(radius_needed(stage.settle(), "", WEST_ROOM, EAST_ROOM), 100.0);
    assert_eq!(
        radius_needed(&mut stage, "through_doors: 0.25", WEST_ROOM, EAST_ROOM).round(),
        32.0
    );
}

#[test]
fn the_loudest_route_wins_and_marking_a_wall_soundproof_never_makes_a_noise_louder() {
    let mut rng = rand_pcg::Pcg32::seed_from_u64(2);
    for _ in 0..6 {
        let mut stage = Stage::floor(24.0);
        // The last stands on the first.
        let low = rng.random_range(1.8..2.5);
        let walls = [
            (-1.0, 0.0, low),
            (2.0, 0.0, rng.random_range(1.8..4.0)),
            (-1.0, low, rng.random_range(0.3..1.5)),
        ];
        let walls = walls.map(|(x, foot, height)| {
            stage.block(Vec3::new(x, foot + height / 2.0, 0.0), Vec3::new(0.3, height, 24.0))
        });
        let listener = stage.settle().perceiver_at(at(rng.random_range(3.0..6.0), 0.0));
        let strength = |stage: &mut Stage, def: &str| {
            stage.defs(&format!(r#"interests: {{"ping": (notice_radius: 60, height: 1.6, duplicate_radius: 0, {def})}}"#));
            let ping = stage.tick().point(Interest::at("ping", at(-3.0, 0.0)));
            match stage.tick().why(listener, ping).verdict {
                bevy_npc_senses::why::Verdict::Sensed { strength, .. } => strength,
                _ => 0.0,
            }
        };
        let (over, either) = (strength(&mut stage, "through_walls: 0"), strength(&mut stage, ""));
        assert!(over > 0.5 && (either - over).abs() < 0.01, "{over}, {either}");
        for (index, wall) in walls.into_iter().enumerate() {
            let marked = strength(stage.insert(wall, Soundproof), "");
            assert!(
                if index < 2 { marked == 0.0 } else { 0.0 < marked && marked < over },
                "{index}: {marked}"
            );
            stage.world().entity_mut(wall).remove::<Soundproof>();
        }
    }
}
