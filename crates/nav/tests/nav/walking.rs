use std::f32::consts::FRAC_PI_2;

use bevy_npc_senses_nav::*;
use glam::{Quat, Vec3, Vec3Swizzles, vec3};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::stage::*;

#[test]
fn a_walker_climbs_stairs_to_the_storey_above_it() {
    for baker in BAKERS {
        let mesh = Stage::stairs_to_deck().with_baker(baker).bake();
        let mut walk = Walk::between(&mesh, [(vec3(4.0, 0.0, 0.0), vec3(4.0, 2.5, 0.0))]);
        walk.finish(12.0, |walk| {
            let feet = walk.position(0);
            if (-2.9..0.0).contains(&feet.x) && feet.z.abs() < 0.9 {
                let stair_line = (feet.x + 3.15) / 0.3 * 0.25;
                assert!((feet.y - stair_line).abs() < 0.2, "{feet}");
            }
        });
        assert!(walk.position(0).distance(vec3(4.0, 2.5, 0.0)) < 0.05);
        assert_eq!(walk.replans, 0);
        walk.tick(&open);
        assert_eq!(walk.progress, [Progress::Idle]);
    }
}

#[test]
fn two_meeting_head_on_in_the_open_pass_without_touching() {
    let mesh = Stage::floor(20.0).bake();
    let mut walk = Walk::between(&mesh, [(WEST, EAST), (EAST, WEST)]);
    walk.finish(6.5, |walk| assert!(walk.closest_pair() > 0.58));
}

#[test]
fn a_ring_that_crosses_to_the_far_side_goes_round_and_not_through() {
    let mesh = Stage::floor(30.0).bake();
    for count in [4_u8, 12, 24] {
        let turn = |index| {
            Quat::from_rotation_y(f32::from(index) * std::f32::consts::TAU / f32::from(count))
        };
        let starts = (0..count).map(|index| turn(index) * Vec3::X * 8.0);
        let mut walk = Walk::between(&mesh, starts.map(|start| (start, -start)));
        let mut closest = f32::INFINITY;
        walk.finish(25.0, |walk| closest = closest.min(walk.closest_pair()));
        assert!(closest > 0.45, "two of {count} came within {closest} m");
    }
}

#[test]
fn two_meeting_in_a_doorway_both_get_through() {
    let mesh = Stage::two_rooms().bake();
    let mut walk = Walk::between(&mesh, [(WEST, EAST), (EAST, WEST)]);
    walk.finish(10.0, |walk| assert!(walk.closest_pair() > 0.35, "{}", walk.closest_pair()));
}

#[test]
fn twenty_who_know_only_each_others_bodies_squeeze_through_one_door() {
    for seed in 0..seeds(3) {
        let mesh = Stage::two_rooms_turned(
            Quat::from_rotation_y(0.02 * (seed % 16) as f32),
            Vec3::Z * 0.013 * seed as f32,
        )
        .bake();
        let starts = (0..20).map(|i| {
            let side = if i % 2 == 0 { 1.0 } else { -1.0 };
            vec3(side * (3.0 + (i / 10) as f32), 0.0, (i / 2 % 5) as f32 - 2.0)
        });
        let mut walk =
            Walk::between(&mesh, starts.map(|start| (start, start * vec3(-1.5, 1.0, 1.5))));
        walk.is_blind = true;
        let mut closest = f32::INFINITY;
        walk.finish(25.0, |walk| closest = closest.min(walk.closest_pair()));
        println!(
            "{} s, {} replans, centres at least {closest} m apart",
            walk.seconds, walk.replans
        );
    }
}

#[test]
fn walkers_with_one_goal_all_arrive_in_a_huddle() {
    let mesh = Stage::floor(30.0).bake();
    let starts = (0..40).map(|i| vec3(-12.0 + (i / 8) as f32, 0.0, (i % 8) as f32 - 4.0));
    let mut walk = Walk::between(&mesh, starts.map(|start| (start, EAST)));
    walk.finish(25.0, |_| {});
    walk.run_for(2.0, &open);
    let furthest = (0..40).map(|walker| walk.position(walker).distance(EAST)).fold(0.0, f32::max);
    assert!(furthest < 6.0 && walk.closest_pair() > 0.55, "{furthest} {}", walk.closest_pair());
}

#[test]
fn bodies_in_one_spot_part_and_come_to_rest() {
    let mesh = Stage::floor(20.0).bake();
    let mut walk = Walk::between(&mesh, [(Vec3::ZERO, Vec3::ZERO); 6]);
    walk.run_for(4.0, &open);
    assert!(walk.closest_pair() > 0.57, "{}", walk.closest_pair());
    assert!(walk.walkers.iter().all(|walker| walker.velocity() == Vec3::ZERO));
}

#[test]
fn one_standing_in_a_doorway_gives_way() {
    let mesh = Stage::two_rooms().bake();
    let mut walk = Walk::between(&mesh, [(Vec3::ZERO, Vec3::ZERO), (WEST, EAST)]);
    walk.finish(12.0, |walk| assert!(walk.closest_pair() > 0.3, "{}", walk.closest_pair()));
    assert!(walk.position(1).distance(EAST) < 0.05);
    walk.run_for(3.0, &open);
    assert!(walk.position(0).length() < 0.05, "{}", walk.position(0));
}

#[test]
fn a_ladder_is_climbed_and_a_drop_goes_one_way() {
    let (foot, top) = (vec3(1.4, 0.0, 0.0), vec3(2.6, 4.0, 0.0));
    let mut stage = Stage::floor(20.0).with_box(vec3(4.0, 2.0, 0.0), Vec3::splat(4.0));
    let roof = vec3(5.0, 4.0, 1.0);
    stage.links.push(Link { from: top, to: foot, two_way: false });
    let mesh = stage.bake();
    assert!(path(&mesh, roof, WEST, &open).complete && !path(&mesh, WEST, roof, &open).complete);

    stage.links[0].two_way = true;
    let mesh = stage.bake();
    let mut walk = Walk::between(&mesh, [(WEST, roof)]);
    let mut climbed = false;
    walk.finish(9.0, |walk| climbed |= walk.walkers[0].on_link() == Some(LinkId(0)));
    assert!(climbed && walk.position(0).distance(roof) < 0.05);
}

#[test]
fn two_hundred_cross_a_random_level() {
    for seed in 0..seeds(2) {
        for stage in [crate::random_level::varied(seed), crate::random_level::flat(seed)] {
            let mesh = stage.with_baker(BAKERS[seed as usize % 2]).bake();
            Walk::across(&mesh, 200, seed).finish(150.0, |_| {});
        }
    }
}

#[test]
fn a_lone_walker_keeps_to_its_path_and_its_speed() {
    for seed in 0..seeds(2) {
        let mesh = crate::random_level::varied(seed).bake();
        for trip in 0..15 {
            let mut walk = Walk::across(&mesh, 2, trip);
            walk.walkers.truncate(1);
            walk.arrived.truncate(1);
            walk.finish(walk.walkers[0].distance_left() / SPEED + 0.5, |_| {});
            assert_eq!(walk.replans, 0, "seed {seed}, trip {trip}");
        }
    }
}

#[test]
fn a_walker_rounds_the_tip_of_a_sliver_on_a_tile_seam() {
    let mesh = Stage::default()
        .with_box(vec3(8.0, -0.5, 9.5), vec3(32.0, 1.0, 35.0))
        .with_box(vec3(0.0, 1.5, 11.68), vec3(0.3, 3.0, 1.659))
        .with_box(vec3(8.0, 1.5, 9.882), vec3(0.3, 3.0, 2.535))
        .with_box(vec3(8.0, 1.5, 11.672), vec3(0.3, 3.0, 1.645))
        .bake();
    let (east, west) = (vec3(2.06, 0.0, 12.43), vec3(-3.503, 0.0, 12.498));
    for trip in [(east, west), (west, east)] {
        Walk::between(&mesh, [trip]).finish(4.5, |_| {});
    }
}

#[test]
fn a_short_step_leaves_every_corner_in_every_direction_that_is_clear() {
    for seed in 0..2 * seeds(4) {
        let mut random = Pcg32::seed_from_u64(seed);
        let mut stage = Stage::floor(25.0).with_baker(BAKERS[seed as usize % 2]);
        stage.settings.tile_cells = 64;
        for _ in 0..14 {
            let seam = 6.4 * random.random_range(-1..=1) as f32;
            let length = random.random_range(1.0..4.0);
            let gap = random.random_range(0.1..0.6) + length / 2.0;
            let center = vec3(random.random_range(-11.0..11.0), 1.5, seam - gap);
            let turn = Quat::from_rotation_y(random.random_range(0..4) as f32 * FRAC_PI_2);
            stage = stage.with_turned_box(turn * center, vec3(0.3, 3.0, length), turn);
        }
        let mesh = stage.bake();
        let corners: Vec<Vec3> = mesh.polygons().flatten().copied().filter(|c| c.y < 1.0).collect();
        let mut places = Vec::new();
        for wall in mesh.walls().filter(|wall| wall.a.y < 1.0) {
            // The same point, as a place in each polygon that meets there.
            mesh.locate_where(wall.a, 0.0, 0.1, |place| {
                places.push(place);
                false
            });
        }
        for from in places {
            let near = corners.iter().filter(|to| (0.1..5.0).contains(&to.distance(from.position)));
            for &to in near.filter(|&&to| mesh.can_walk_straight(from, to, &open)) {
                let step = (to - from.position).normalize() * SPEED * TICK / 4.0;
                let end = mesh.slide(from, step.xz(), &open).position;
                assert!(
                    end.distance(from.position + step) < 0.003,
                    "seed {seed}: {from:?} to {to}"
                );
            }
        }
    }
}

#[test]
fn stopping_short_counts_the_way_round_a_wall() {
    let mesh = Stage::two_rooms().bake();
    let (from, to) = (vec3(-1.0, 0.0, 6.0), vec3(1.0, 0.0, 6.0));
    let mut walk = Walk::between(&mesh, [(from, to)]);
    walk.walkers[0].follow(path(&mesh, from, to, &open), 3.0);
    walk.finish(9.0, |_| {});
    assert!(walk.position(0).x > 0.0 && (walk.position(0).distance(to) - 3.0).abs() < 0.05);
}

#[test]
fn a_gentle_dodge_is_the_one_that_dodgy_picks() {
    use dodgy_2d::{Agent, AvoidanceOptions};
    let mesh = Stage::floor(20.0).bake();
    let mut walker = Walker::new(0, 0.3, 1.8, at(&mesh, WEST));
    walker.follow(path(&mesh, WEST, EAST, &open), 0.0);
    walker.step(&mesh, &Crowd::default(), &open, SPEED, TICK);
    let own = walker.body();
    let flat = |vector: Vec3| [vector.x, vector.z].into();
    let agent = |body: Body| Agent {
        position: flat(body.position),
        velocity: flat(body.velocity),
        radius: body.radius,
        avoidance_responsibility: 1.0,
    };
    let options =
        AvoidanceOptions { obstacle_margin: 0.0, time_horizon: 1.0, obstacle_time_horizon: 1.0 };
    let (mut random, mut crowd, mut dodges) = (Pcg32::seed_from_u64(3), Crowd::default(), 0);
    for _ in 0..4000 {
        let mut vector = |low, high| {
            Quat::from_rotation_y(random.random_range(0.0..6.3))
                * Vec3::X
                * random.random_range(low..high)
        };
        let others = [1].map(|id| Body {
            id,
            position: own.position + vector(0.7, 2.0),
            velocity: vector(0.0, 1.5),
            ..own
        });
        let neighbours = others.map(|other| std::borrow::Cow::Owned(agent(other)));
        let expected = agent(own).compute_avoiding_velocity(
            &neighbours,
            &[],
            flat(own.velocity),
            SPEED,
            TICK,
            &options,
        );
        // A walker that is hindered more than this also veers, which dodgy does not.
        if expected.x > 0.985 * SPEED {
            let mut walker = walker.clone();
            crowd.rebuild(others);
            walker.step(&mesh, &crowd, &open, SPEED, TICK);
            assert!(
                expected.distance(flat(walker.velocity())) < 0.01,
                "{expected} {walker:?} {others:?}"
            );
            dodges += usize::from(expected.y.abs() > 0.03);
        }
    }
    assert!(dodges > 20, "{dodges}");
}

#[test]
fn what_a_walker_caches_changes_none_of_its_steps() {
    for seed in 0..seeds(4) {
        let mesh = crate::random_level::varied(seed).bake();
        let [mut plain, mut forgetful] =
            [(); 2].map(|()| Walk::across(&mesh, 20, seed).coasting(seed % 4 >= 2));
        for _ in 0..400 {
            let saved = serde_json::to_string(&forgetful.walkers).unwrap();
            forgetful.walkers = serde_json::from_str(&saved).unwrap();
            plain.tick(&open);
            forgetful.tick(&open);
            assert_eq!(plain.walkers, forgetful.walkers, "seed {seed}");
        }
    }
}
