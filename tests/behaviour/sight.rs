//! Shapes, lines of sight and the ray budget.

use bevy::prelude::*;
use bevy_npc_senses::{prelude::*, senses::SightLoad, sim::Budgets, why::Verdict};
use npc_senses_tests::*;
use rand::RngExt;

/// Whether a perceiver at the origin, facing negative Z, sees a single point.
fn sees_point(stage: &mut Stage, perceiver: Entity, point: Vec3) -> bool {
    let target =
        stage.character(Perceivable::with_samples([Vec3::Y * point.y]), point.with_y(0.0), Vec3::Z);
    let seen = stage.tick().sees(perceiver, target);
    stage.despawn(target);
    seen
}

fn around(degrees: f32, metres: f32) -> Vec3 {
    Quat::from_rotation_y(degrees.to_radians()) * Vec3::NEG_Z * metres + Vec3::Y
}

fn face_to_face() -> (Stage, Entity, Entity) {
    let mut stage = Stage::floor(30.0);
    let (perceiver, player) = (stage.perceiver_at(at(0.0, 5.0)), stage.player_at(at(0.0, -5.0)));
    (stage, perceiver, player)
}

fn exposure(stage: &mut Stage, perceiver: Entity, target: Entity) -> f32 {
    match stage.run_for(2.0 * TICK).why(perceiver, target).verdict {
        Verdict::Sensed { strength, .. } => strength,
        _ => 0.0,
    }
}

#[test]
fn the_box_tapers_near_the_eye_and_then_runs_parallel() {
    let mut stage = Stage::bare();
    let perceiver = stage.perceiver_at(Vec3::ZERO);
    let cases = [
        ((0.0, 1.6, -25.9), true),
        ((0.0, 1.6, -26.1), false),
        ((3.9, 1.6, -3.1), true),
        ((3.9, 1.6, -25.0), true),
        ((4.1, 1.6, -25.0), false),
        ((-4.1, 1.6, -6.0), false),
        ((2.6, 1.6, -2.0), true),
        ((2.8, 1.6, -2.0), false),
        ((0.0, 0.0, -10.0), true),
        ((0.0, 3.2, -20.0), true),
        ((0.0, 3.4, -20.0), false),
        ((0.0, 1.6, 5.0), false),
    ];
    for (point, seen) in cases {
        assert_eq!(sees_point(&mut stage, perceiver, point.into()), seen, "{point:?}");
    }
}

#[test]
fn the_box_turns_with_the_head_and_the_near_zone_stays_with_the_body() {
    let mut stage = Stage::bare();
    let perceiver = stage.perceiver_at(Vec3::ZERO);
    stage.get_mut::<Gaze>(perceiver).look_aside(80.0);
    stage.run_for(1.0);
    let seen = [
        around(80.0, 20.0),
        around(0.0, 10.0),
        around(0.0, 2.7),
        around(-55.0, 2.0),
        around(0.0, 2.9),
    ]
    .map(|point| sees_point(&mut stage, perceiver, point));
    assert_eq!(seen, [true, false, true, true, false]);
}

#[test]
fn the_near_zone_widens_in_combat() {
    let mut stage = Stage::bare();
    let perceiver = stage.perceiver_at(Vec3::ZERO);
    let spans = |stage: &mut Stage| {
        [59.0, 62.0, 108.0, 112.0].map(|degrees| sees_point(stage, perceiver, around(degrees, 2.0)))
    };
    assert_eq!(spans(&mut stage), [true, false, false, false]);
    let enemy = stage.player_at(at(0.0, -3.0));
    stage.run_until(2.0, |stage| {
        stage.get::<Memory>(perceiver).threat().and_then(|threat| threat.entity()) == Some(enemy)
    });
    assert_eq!(spans(&mut stage), [true, true, true, false]);
}

#[test]
fn the_box_follows_a_head_bone_on_the_tick_that_it_turns() {
    let mut stage = Stage::bare();
    let perceiver = stage.perceiver_at(Vec3::ZERO);
    let neck = stage.spawn((Transform::from_xyz(0.0, 1.4, 0.0), ChildOf(perceiver)));
    let head = stage.spawn((Transform::from_xyz(0.0, 0.2, 0.0), ChildOf(neck)));
    stage.insert(perceiver, HeadBone(head));
    assert!(!sees_point(&mut stage, perceiver, around(180.0, 10.0)));
    stage.get_mut::<Transform>(neck).rotate_y(std::f32::consts::PI);
    assert!(sees_point(&mut stage, perceiver, around(180.0, 10.0)));
}

#[test]
fn a_def_lists_cones_each_with_its_own_strength() {
    let mut stage = Stage::bare();
    stage.defs(r#"perceivers: {"owl": (zones: [Cone(range: 20, degrees: 30), Cone(range: 20, degrees: 120, strength: 0.25)])}"#);
    let owl = stage.character(Perceiver::from_def("owl"), Vec3::ZERO, Vec3::NEG_Z);
    let players =
        [0.0, 40.0, 70.0].map(|degrees| stage.player_at(around(degrees, 10.0).with_y(0.0)));
    stage.run_for(0.5);
    let [middle, side, outside] = players.map(|player| stage.awareness(owl, player));
    assert!(
        middle > 0.0 && (side / middle - 0.25).abs() < 0.01 && outside == 0.0,
        "{middle} {side} {outside}"
    );
}

#[test]
fn exposure_is_the_share_of_sample_points_that_are_clear() {
    for (height, share) in [(0.1, 1.0), (0.8, 2.0 / 3.0), (1.4, 1.0 / 3.0), (2.0, 0.0)] {
        let (mut stage, perceiver, player) = face_to_face();
        stage.block(Vec3::new(0.0, height / 2.0, -4.5), Vec3::new(3.0, height, 0.2));
        assert!(
            (exposure(&mut stage, perceiver, player) - share).abs() < 1e-5,
            "behind a wall of {height} m"
        );
    }
}

#[test]
fn glass_triggers_allies_and_their_own_colliders_do_not_block_but_a_stranger_does() {
    let (mut stage, perceiver, player) = face_to_face();
    let slab = || (Shapes::cuboid(1.0, 3.0, 0.2), Transform::default());
    for character in [perceiver, player] {
        stage.insert(character, (KINEMATIC, Shapes::cuboid(0.4, 2.0, 0.4)));
        stage.spawn((Shapes::ball(2.0), Transform::default(), ChildOf(character)));
    }
    stage.spawn((slab(), Glass));
    stage.spawn((slab(), Sensor));
    let bystander = stage.perceiver_at(at(0.0, 1.0));
    stage.spawn((slab(), ChildOf(bystander)));
    assert_eq!(exposure(&mut stage, perceiver, player), 1.0);
    stage.insert(bystander, Faction::named("animals"));
    assert_eq!(exposure(&mut stage, perceiver, player), 0.0);
}

#[test]
fn a_door_blocks_sight_only_while_it_is_closed() {
    let mut stage = Stage::two_rooms();
    let door = stage.door(DoorState::Closed);
    let (perceiver, player) =
        (stage.character(Perceiver::default(), WEST_ROOM, Vec3::X), stage.player_at(EAST_ROOM));
    for state in [DoorState::Closed, DoorState::Open, DoorState::Locked, DoorState::Open] {
        stage.get_mut::<Door>(door).set_state(state);
        assert_eq!(stage.tick().sees(perceiver, player), state == DoorState::Open, "{state:?}");
    }
}

#[test]
fn smoke_weakens_sight_and_enough_of_it_hides() {
    let (mut stage, perceiver, player) = face_to_face();
    let found = [0.0, 2.0, -2.0].map(|z| {
        stage.spawn((
            Shapes::cuboid(1.0, 3.0, 0.5),
            Sensor,
            Veil { clarity: 0.3 },
            Transform::from_xyz(0.0, 0.0, z),
        ));
        (exposure(&mut stage, perceiver, player) * 100.0).round()
    });
    assert_eq!(found, [30.0, 9.0, 0.0]);
}

#[test]
fn a_concealed_target_is_seen_only_from_very_near() {
    let mut stage = Stage::bare();
    let (perceiver, player) = (stage.perceiver_at(Vec3::ZERO), stage.player_at(at(0.0, -2.1)));
    stage.get_mut::<Perceivable>(player).concealed = true;
    assert!(!stage.tick().sees(perceiver, player));
    assert!(stage.teleport(player, at(0.0, -1.9)).tick().sees(perceiver, player));
}

#[test]
fn a_bump_is_always_felt_but_not_through_a_wall() {
    for walled in [false, true] {
        let mut stage = Stage::bare();
        let (perceiver, player) = (stage.perceiver_at(Vec3::ZERO), stage.player_at(at(0.0, 0.6)));
        stage.get_mut::<Perceivable>(player).visibility = 0.0;
        stage.get_mut::<Perceiver>(perceiver).blind_for(9.0);
        if walled {
            stage.block(Vec3::new(0.0, 1.0, 0.3), Vec3::new(3.0, 2.0, 0.05));
        }
        let felt = stage
            .tick()
            .get::<Memory>(perceiver)
            .of(player)
            .map(|known| (known.sense, known.alertness));
        assert_eq!(felt, (!walled).then_some((Sense::Touch, Alertness::Alerted)));
    }
}

#[test]
fn a_visual_point_needs_the_shape_a_line_of_sight_and_its_radius() {
    let mut stage = Stage::floor(60.0);
    let perceiver = stage.perceiver_at(Vec3::ZERO);
    stage.wall(at(1.0, -6.0), at(5.0, -6.0));
    for (place, seen) in [
        (at(0.0, 5.0), false),
        (at(3.0, -9.0), false),
        (at(0.0, -21.0), false),
        (at(-1.0, -19.0), true),
    ] {
        stage.emit("teapot", place).run_for(0.5);
        assert_eq!(stage.noticed_by(perceiver).len(), usize::from(seen), "{place}");
    }
}

#[test]
fn a_watcher_sees_what_is_in_view_in_range_and_not_hidden_whatever_the_budget() {
    let mut stage = Stage::floor(60.0);
    stage.world().resource_mut::<Budgets>().sight_rays = 0;
    stage.wall(at(1.0, -10.0), at(5.0, -10.0));
    let (scope, target) = (
        stage.spawn((Watcher::new(20.0, 25.0), Transform::from_xyz(0.0, 1.5, 0.0))),
        stage.player_at(Vec3::ZERO),
    );
    for (place, seen) in [
        (at(0.0, -20.0), true),
        (at(-4.0, -20.0), false),
        (at(0.0, -26.0), false),
        (at(3.0, -20.0), false),
    ] {
        stage.teleport(target, place).tick();
        assert_eq!(
            stage.ask(move |watching: Watching| (
                watching.sees(scope, target),
                watching.is_watched(target)
            )),
            (seen, seen),
            "{place}"
        );
    }
}

#[test]
fn sight_agrees_with_brute_force_on_random_levels() {
    let (mut seen, mut hidden) = (0, 0);
    for seed in 0..20 {
        let mut level = RandomLevel::new(seed, 40.0, 25);
        let mut stage = level.stage();
        stage
            .defs(r#"perceivers: {"guard": (touch_distance: 0)}"#)
            .world()
            .resource_mut::<Budgets>()
            .sight_rays = usize::MAX;
        let mut cast = |count| {
            (0..count).map(|_| (level.clear_place(), level.direction())).collect::<Vec<_>>()
        };
        let (eyes, places) = (cast(25), cast(25));
        let perceivers: Vec<_> = eyes
            .iter()
            .map(|&(place, facing)| stage.character(Perceiver::default(), place, facing))
            .collect();
        let players: Vec<_> = places.iter().map(|&(place, _)| stage.player_at(place)).collect();
        stage.tick();
        for (&perceiver, &(feet, facing)) in perceivers.iter().zip(&eyes) {
            for (&player, &(place, _)) in players.iter().zip(&places) {
                let (ahead, aside) =
                    ((place - feet).dot(facing), (place - feet).cross(facing).length());
                let size = (ahead / 3.0).min(1.0);
                let in_box = |height: f32| {
                    (0.0..=26.0).contains(&ahead)
                        && aside <= 4.0 * size
                        && 1.6 - height <= 1.7 * size
                };
                let in_near_zone = feet.distance(place) <= 2.8
                    && (place - feet).angle_between(facing) <= 60_f32.to_radians();
                let framed: Vec<_> = [1.6, 1.1, 0.2]
                    .into_iter()
                    .filter(|height| in_near_zone || in_box(*height))
                    .collect();
                let expected = framed
                    .iter()
                    .any(|height| !level.blocks(feet.with_y(1.6), place.with_y(*height)));
                assert_eq!(
                    stage.sees(perceiver, player),
                    expected,
                    "seed {seed}: from {feet} facing {facing} to {place}"
                );
                seen += usize::from(expected);
                hidden += usize::from(!expected && !framed.is_empty());
            }
        }
    }
    assert!(seen > 100 && hidden > 100, "{seen} seen and {hidden} hidden");
}

#[test]
fn short_of_rays_near_pairs_come_first_nobody_starves_and_the_delay_is_reported() {
    let mut level = RandomLevel::new(3, 30.0, 0);
    let mut stage = Stage::bare();
    stage
        .defs(r#"perceivers: {"guard": (near_time: 600, mid_time: 600, far_time: 600)}"#)
        .world()
        .resource_mut::<Budgets>()
        .sight_rays = 12;
    let pairs: Vec<_> = (0..40_u8)
        .map(|lane| {
            let (x, distance) = (
                f32::from(lane) * 20.0,
                if lane < 30 { level.rng.random_range(15.0..25.0) } else { 5.0 },
            );
            (stage.perceiver_at(at(x, 0.0)), stage.player_at(at(x, -distance)))
        })
        .collect();
    let mut first_seen = vec![None; pairs.len()];
    for tick in 0..64_u8 {
        assert!((1..=12).contains(&stage.tick().world().resource::<SightLoad>().rays));
        for (first, (perceiver, player)) in first_seen.iter_mut().zip(&pairs) {
            *first = first.or(stage.sees(*perceiver, *player).then_some(f32::from(tick) * TICK));
        }
    }
    let delays: Vec<f32> =
        first_seen.into_iter().map(|first| first.expect("nobody starves")).collect();
    let (far, near) = delays.split_at(30);
    assert!(near.iter().all(|near| far.iter().all(|far| near <= far)), "{delays:?}");
    let reported = stage.world().resource::<SightLoad>().worst_delay;
    assert!(
        delays.iter().all(|delay| *delay <= reported) && reported < 0.5,
        "{reported} against {delays:?}"
    );
}

#[test]
fn the_wall_that_last_blocked_a_view_stops_counting_as_soon_as_it_changes() {
    let changes: [fn(&mut Stage, Entity); 4] = [
        |stage, wall| _ = stage.despawn(wall),
        |stage, wall| _ = stage.insert(wall, Glass),
        |stage, wall| _ = stage.insert(wall, ColliderDisabled),
        |stage, wall| _ = stage.insert(wall, Veil { clarity: 0.5 }),
    ];
    for (change, exposure) in changes.into_iter().zip([1.0, 1.0, 1.0, 0.5]) {
        let mut stage = Stage::floor(20.0);
        let wall = stage.wall(at(-2.0, -3.0), at(2.0, -3.0));
        let (lookout, thief) = (stage.perceiver_at(Vec3::ZERO), stage.player_at(at(0.0, -6.0)));
        assert_eq!(stage.run_for(0.1).why(lookout, thief).verdict, Verdict::Blocked { by: wall });
        change(&mut stage, wall);
        let seen = Verdict::Sensed { sense: Sense::Sight, strength: exposure };
        assert_eq!(stage.tick().why(lookout, thief).verdict, seen);
    }
}
