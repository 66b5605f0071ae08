//! Where characters end up when the ground changes, and which side of things a point is on.

use bevy::prelude::*;
use bevy_npc_senses::{navigation::NavBaking, prelude::*};
use npc_senses_tests::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

/// A box as a hollow mesh, as an imported prop would be.
fn hollow_box(size: Vec3) -> Collider {
    let (vertices, triangles) = parry::shape::Cuboid::new(size / 2.0).to_trimesh();
    Shapes::trimesh(vertices, triangles).unwrap()
}

fn walks_to(stage: &mut Stage, agent: Entity, goal: Vec3) {
    stage.get_mut::<NavAgent>(agent).go_to(goal, 5.0);
    stage.run_until(8.0, |stage| stage.get::<NavAgent>(agent).status() == NavStatus::Arrived);
}

#[test]
fn whoever_a_crate_lands_on_stays_on_its_floor_and_its_side_of_the_wall() {
    let mut random = Pcg32::seed_from_u64(1);
    for round in 0..24 {
        let mut between = |low: f32, high: f32| random.random_range(low..high);
        let turn = Quat::from_rotation_y(between(0.0, 6.3));
        let mut stage = Stage::floor(16.0);
        // A wall that can be walked round, or a fence that can be seen over too.
        let height = if round % 3 == 0 { 0.8 } else { 3.0 };
        let wall = stage.block(Vec3::Y * height / 2.0, Vec3::new(10.0, height, 0.1));
        stage.get_mut::<Transform>(wall).rotation = turn;
        let start = turn * at(between(-1.0, 1.0), between(0.5, 0.9));
        let agent = stage.settle().character(NavAgent::default(), start, Vec3::X);
        let size = Vec3::new(between(1.2, 5.0), between(0.5, 3.0), between(1.2, 4.0));
        let center = turn * Vec3::new(0.0, size.y / 2.0, size.z / 2.0 + between(0.05, 0.4));
        let solid = Shapes::cuboid(size.x / 2.0, size.y / 2.0, size.z / 2.0);
        let collider = if round % 2 == 0 { solid } else { hollow_box(size) };
        stage.tick().spawn((collider, Transform::from_translation(center).with_rotation(turn)));
        let end = stage.settle().tick().position_of(agent);
        let from_crate = (turn.inverse() * (end - center)).abs() - size / 2.0;
        assert!(
            end.y.abs() < 0.01
                && (turn.inverse() * end).z > 0.0
                && from_crate.xz().max_element() > 0.1,
            "round {round}: from {start} to {end}"
        );
        walks_to(&mut stage, agent, turn * at(0.0, 6.5));
    }
}

#[test]
fn a_patrol_carries_on_round_a_crate_that_is_put_on_it() {
    let mut stage = Stage::floor(30.0);
    let guard = stage.settle().guard_at(at(0.0, 0.0));
    stage.insert(guard, Patrol::through([at(0.0, -10.0), at(0.0, 5.0)])).run_for(2.0);
    let under = stage.position_of(guard);
    stage.block(under + Vec3::Y, Vec3::new(4.0, 2.0, 4.0));
    stage.run_until(30.0, |stage| {
        assert!(stage.position_of(guard).y < 0.01);
        apart(stage.position_of(guard), at(0.0, -10.0)) < 0.3
    });
}

#[test]
fn a_new_blocking_volume_is_left_by_the_shortest_way() {
    let mut stage = Stage::floor(30.0);
    let agent = stage.settle().character(NavAgent::default(), at(2.0, 0.0), Vec3::X);
    let volume = stage.tick().block(Vec3::Y, Vec3::new(14.0, 6.0, 14.0));
    stage.insert(volume, (Sensor, NavBaking::Always)).settle().tick();
    assert!(apart(stage.position_of(agent), at(7.4, 0.0)) < 0.2, "{}", stage.position_of(agent));
    walks_to(&mut stage, agent, at(12.0, 5.0));
}

#[test]
fn one_with_nowhere_to_go_waits_under_the_crate_until_it_is_gone() {
    let mut stage = Stage::floor(12.0);
    let corners = [at(-0.8, -0.8), at(0.8, -0.8), at(0.8, 0.8), at(-0.8, 0.8), at(-0.8, -0.8)];
    corners.windows(2).for_each(|side| _ = stage.wall(side[0], side[1]));
    let inside = at(0.3, 0.0);
    let agent = stage.settle().character(NavAgent::default(), inside, Vec3::X);
    let load = stage.tick().block(Vec3::Y * 1.5, Vec3::new(1.3, 3.0, 1.3));
    stage.run_watching(3.0, |stage| assert!(apart(stage.position_of(agent), inside) < 0.11));
    walks_to(stage.despawn(load).settle(), agent, at(-0.1, 0.1));
}

#[test]
fn one_who_comes_round_under_a_crate_gets_out_beside_it() {
    for height in [1.0, 3.0] {
        let mut stage = Stage::floor(16.0);
        let agent = stage.settle().character(NavAgent::default(), at(0.3, 0.0), Vec3::X);
        stage.tick().insert(agent, Condition::Down);
        stage.block(Vec3::Y * height / 2.0, Vec3::new(4.0, height, 4.0));
        stage.settle().tick().insert(agent, Condition::Healthy).run_for(1.5);
        assert!(stage.position_of(agent).distance(at(2.4, 0.0)) < 0.2, "{height} m high");
    }
}

#[test]
fn one_whose_crate_is_taken_away_comes_down_to_the_floor() {
    let mut stage = Stage::floor(12.0);
    let perch = stage.block(Vec3::Y * 0.5, Vec3::new(3.0, 1.0, 3.0));
    let agent = stage.settle().character(NavAgent::default(), Vec3::Y, Vec3::X);
    stage.tick().despawn(perch).settle().run_for(0.5);
    assert_eq!(stage.position_of(agent), Vec3::ZERO);
}

/// A platform 3 m high, north of z = 0, with a drop from it.
fn platform_with_a_drop() -> Stage {
    let mut stage = Stage::floor(30.0);
    stage.block(Vec3::new(0.0, 1.5, -7.0), Vec3::new(10.0, 3.0, 14.0));
    stage.spawn(NavLink::one_way(Vec3::new(0.0, 3.0, -0.6), at(0.0, 0.6)));
    stage.defs(r#"interests: {"whiff": (kind: Smell, notice_radius: 40)}"#).settle();
    stage
}

#[test]
fn a_drop_counts_only_downwards_in_the_choice_of_an_investigator() {
    let mut stage = platform_with_a_drop();
    let (below, above) = (stage.guard_at(at(0.0, 2.0)), stage.guard_at(Vec3::new(0.0, 3.0, -12.0)));
    stage.emit("whiff", Vec3::new(0.0, 3.5, -2.0)).run_for(0.5);
    assert_eq!(
        [above, below].map(|it| stage.role_of(it)),
        [Some(Role::Investigator), Some(Role::Overwatch)]
    );
}

#[test]
fn a_guard_takes_a_drop_only_if_it_can_get_back() {
    for has_ladder in [false, true] {
        let mut stage = platform_with_a_drop();
        if has_ladder {
            stage.spawn(NavLink::two_way(Vec3::new(4.4, 3.0, -9.0), at(5.6, -9.0)));
        }
        let post = Vec3::new(0.0, 3.0, -2.0);
        let guard = stage.guard_at(post);
        let mut went_down = false;
        stage.emit("whiff", at(0.0, 6.0)).run_watching(40.0, |stage| {
            went_down |= stage.position_of(guard).y < 1.0;
        });
        assert!(went_down == has_ladder && stage.position_of(guard).distance(post) < 0.4);

        let far = stage.guard_at(at(-12.0, 12.0));
        stage.emit("whiff", at(0.0, 5.0)).run_for(0.5);
        assert_eq!(stage.role_of(if has_ladder { guard } else { far }), Some(Role::Investigator));
    }
}

#[test]
fn a_noise_on_a_ceiling_is_downstairs_and_one_on_the_floor_above_is_upstairs() {
    for (ceiling, is_hollow) in [(2.8, false), (2.8, true), (4.5, false)] {
        for (above_ceiling, upstairs) in [(-0.05, false), (0.0, false), (0.2, true), (0.25, true)] {
            let mut stage = Stage::floor(16.0);
            let size = Vec3::new(10.0, 0.2, 10.0);
            let slab = stage.block(Vec3::Y * (ceiling + 0.1), size);
            if is_hollow {
                stage.insert(slab, hollow_box(size));
            }
            let down = stage.settle().guard_at(at(-3.0, 0.0));
            let up = stage.guard_at(Vec3::new(3.0, ceiling + 0.2, 0.0));
            stage.defs(r#"interests: {"pop": (notice_radius: 20, propagation: Range)}"#);
            stage.emit("pop", Vec3::Y * (ceiling + above_ceiling)).run_for(0.3);
            assert_eq!(
                stage.role_of(if upstairs { up } else { down }),
                Some(Role::Investigator),
                "{above_ceiling} m above a ceiling at {ceiling} m; hollow: {is_hollow}"
            );
        }
    }
}

#[test]
fn a_point_is_inspected_from_its_own_side_of_a_wall_or_door() {
    let on_the_wall = Vec3::new(0.15, 1.0, 4.0);
    for point in [Vec3::new(0.5, 0.3, 0.0), Vec3::new(0.3, 0.3, 1.5), on_the_wall] {
        let mut stage = Stage::two_rooms();
        stage.door(DoorState::Closed);
        // A shelf keeps the floor on the point's own side further off than that behind the wall.
        stage.block(Vec3::new(0.45, 0.25, 4.0), Vec3::new(0.6, 0.5, 2.0));
        stage.defs(r#"interests: {"pop": (notice_radius: 20, propagation: Range)}"#);
        let guard = stage.settle().guard_at(WEST_ROOM);
        stage.emit("pop", point).run_until_state(guard, GuardState::Inspect, 15.0);
        assert!(stage.position_of(guard).x > 0.0, "{point} from {}", stage.position_of(guard));
    }
}
