//! How doors are opened, held and left.

use bevy::prelude::*;
use bevy_npc_senses::{navigation::DoorUsed, prelude::*};
use npc_senses_tests::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::doors::{rooms_with, send};

fn key_holder() -> NavAgent {
    NavAgent::default().with_key("brass")
}

fn uses(stage: &Stage) -> Vec<(Entity, DoorState)> {
    stage.messages::<DoorUsed>().map(|used| (used.by, used.state)).collect()
}

fn wait_until_open(stage: &mut Stage, door: Entity) {
    stage.run_until(5.0, |stage| stage.get::<Door>(door).is_open());
}

#[test]
fn a_door_swings_open_in_its_own_time_and_nobody_passes_before() {
    let (mut stage, door) = rooms_with(DoorState::Closed);
    stage.get_mut::<Door>(door).swing_time = 2.0;
    let walker = send(&mut stage, NavAgent::default(), WEST_ROOM, EAST_ROOM);
    stage.run_until(3.0, |stage| stage.get::<Door>(door).opener() == Some(walker));
    let leaf = stage.run_for(1.0).get::<Door>(door);
    assert!(!leaf.is_open() && (leaf.openness() - 0.5).abs() < 0.02, "{leaf:?}");
    let rest = stage.run_until(2.0, |stage| stage.get::<Door>(door).is_open());
    assert!((rest - 1.0).abs() < 0.05 && stage.position_of(walker).x < -0.25);

    let mut last = 1.0;
    stage.run_watching(6.0, |stage| {
        let openness = stage.get::<Door>(door).openness();
        assert!((0.0..0.01).contains(&(last - openness)), "from {last} to {openness}");
        last = openness;
    });
    assert_eq!(last, 0.0);
}

#[test]
fn a_fighter_that_opens_a_door_on_its_enemy_holds_it_open() {
    for is_guard in [true, false] {
        let (mut stage, _) = rooms_with(DoorState::Closed);
        let fighter = match is_guard {
            true => stage.character(Guard::default(), at(-5.0, 0.0), Vec3::X),
            false => stage.character(Gunman::default(), at(-5.0, 0.0), Vec3::X),
        };
        // With no cover to run to, a gunman too makes for its enemy.
        stage.defs(r#"gunmen: {"gunman": (takes_cover: false)}"#);
        let player = stage.player_at(at(-3.7, 0.0));
        stage.run_for(0.5).teleport(player, at(3.0, 0.0));
        stage.get_mut::<Memory>(fighter).hurt_from(at(3.0, 0.0), Some(player));
        stage.run_for(8.0);
        assert_eq!(uses(&stage), [(fighter, DoorState::Open)], "guard: {is_guard}");
    }
}

#[test]
fn a_door_is_locked_again_whoever_stands_near() {
    for near in [at(0.8, 1.3), at(-0.5, -1.0), at(0.45, 0.65)] {
        let (mut stage, _) = rooms_with(DoorState::Locked);
        stage.player_at(near);
        stage.character(NavAgent::default(), at(-0.6, 1.2), Vec3::X);
        let holder = send(&mut stage, key_holder(), WEST_ROOM, EAST_ROOM);
        stage.run_for(5.0);
        assert_eq!(uses(&stage), [(holder, DoorState::Open), (holder, DoorState::Locked)]);
    }
}

#[test]
fn a_door_is_left_as_it_was_found_by_one_who_stops_just_inside_or_turns_back() {
    for turns_back in [false, true] {
        let (mut stage, door) = rooms_with(DoorState::Locked);
        let holder = send(&mut stage, key_holder(), WEST_ROOM, at(0.6, 0.0));
        wait_until_open(&mut stage, door);
        if turns_back {
            stage.get_mut::<NavAgent>(holder).go_to(WEST_ROOM, 5.0);
        }
        assert_eq!(stage.run_for(3.0).get::<Door>(door).state(), DoorState::Locked);
    }
}

#[test]
fn no_door_shuts_on_anyone_standing_or_lying_in_it() {
    for (condition, x) in
        [(Condition::Healthy, 0.1), (Condition::Down, 0.0), (Condition::Dead, 0.6)]
    {
        let (mut stage, door) = rooms_with(DoorState::Closed);
        send(&mut stage, NavAgent::default(), WEST_ROOM, EAST_ROOM);
        wait_until_open(&mut stage, door);
        let body = stage.player_at(at(x, 0.4));
        stage.insert(body, condition).run_for(6.0);
        assert!(stage.get::<Door>(door).is_open(), "{condition:?}");
        stage.teleport(body, at(-3.0, 3.0)).run_for(1.5);
        assert_eq!(stage.get::<Door>(door).state(), DoorState::Closed);
    }
}

#[test]
fn one_who_slips_through_without_a_key_does_not_lock_the_door() {
    let (mut stage, door) = rooms_with(DoorState::Locked);
    let holder = send(&mut stage, key_holder(), WEST_ROOM, EAST_ROOM);
    wait_until_open(&mut stage, door);
    let follower = send(&mut stage, NavAgent::default(), at(-2.8, 0.0), at(3.0, 2.0));
    assert!(stage.run_for(6.0).position_of(follower).x > 2.0);
    assert_eq!(uses(&stage), [(holder, DoorState::Open), (holder, DoorState::Locked)]);
}

#[test]
fn a_guard_follows_through_a_locked_door_only_if_there_is_another_way_back() {
    for has_way_round in [false, true] {
        let (mut stage, door) = rooms_with(DoorState::Locked);
        if has_way_round {
            stage.spawn(NavLink::two_way(at(-1.0, 7.0), at(1.0, 7.0)));
        }
        let post = at(0.8, 1.6);
        let keyless = stage.guard_at(post);
        send(&mut stage, key_holder(), WEST_ROOM, at(7.0, 0.0));
        wait_until_open(&mut stage, door);
        let mut followed = false;
        stage.emit("flush", at(-4.0, 1.0)).run_watching(4.0, |stage| {
            followed |= stage.position_of(keyless).x < 0.0;
        });
        assert_eq!(followed, has_way_round);
        assert!(apart(stage.run_for(30.0).position_of(keyless), post) < 0.6);
    }
}

#[test]
fn a_gunman_chases_through_a_door_that_will_be_locked_behind_it_only_with_a_key() {
    for has_key in [false, true] {
        let (mut stage, door) = rooms_with(DoorState::Locked);
        stage.defs(r#"gunmen: {"gunman": (takes_cover: false, attack_range: 2, close_range: 1)}"#);
        let agent = if has_key { key_holder() } else { NavAgent::default() };
        let gunman = stage.character((Gunman::default(), agent), at(2.0, 0.0), Vec3::NEG_X);
        send(&mut stage, key_holder(), at(-2.0, 0.0), at(0.0, 0.5));
        wait_until_open(&mut stage, door);
        stage.player_at(at(-4.0, -0.5));
        let crossed = stage.time_until(10.0, |stage| stage.position_of(gunman).x < 0.0);
        assert_eq!(crossed.is_some(), has_key);
    }
}

#[test]
fn in_any_traffic_a_door_is_steady_shuts_on_nobody_and_ends_as_it_began() {
    for seed in 0..8 {
        let mut random = Pcg32::seed_from_u64(seed);
        let found = if seed % 2 == 0 { DoorState::Locked } else { DoorState::Closed };
        let (mut stage, door) = rooms_with(found);
        let agents = [0_u8, 1, 2, 3].map(|index| {
            let agent = if index < 2 { key_holder() } else { NavAgent::default() };
            stage.character(agent, at(-3.0, f32::from(index) - 1.5), Vec3::X)
        });
        let mut was_open = false;
        for _ in 0..25 {
            let side = if random.random() { 1.0 } else { -1.0 };
            let goal = at(side * random.random_range(1.5..4.0), random.random_range(-3.0..3.0));
            let (agent, speed) = (agents[random.random_range(0..4)], random.random_range(1.0..5.0));
            stage.get_mut::<NavAgent>(agent).go_to(goal, speed);
            stage.run_watching(random.random_range(0.1..3.0), |stage| {
                let is_open = stage.get::<Door>(door).is_open();
                let in_doorway = |agent: &Entity| {
                    let place = stage.position_of(*agent).abs();
                    place.x < 0.25 && place.z < 0.7
                };
                assert!(!was_open || is_open || !agents.iter().any(in_doorway), "seed {seed}");
                was_open = is_open;
            });
        }
        for (agent, z) in agents.into_iter().zip([-6.0, -3.0, 3.0, 6.0]) {
            let x = 6.0_f32.copysign(stage.position_of(agent).x);
            stage.get_mut::<NavAgent>(agent).go_to(at(x, z), 3.0);
        }
        assert_eq!(stage.run_for(6.0).get::<Door>(door).state(), found, "seed {seed}");
        let used = stage.timed_messages::<DoorUsed>();
        assert!(used.len() >= 4, "seed {seed}");
        assert!(used.windows(2).all(|pair| pair[1].0 - pair[0].0 >= 1.0), "seed {seed}");
        let by_holder = |(_, used): &(f64, DoorUsed)| agents[..2].contains(&used.by);
        assert!(found != DoorState::Locked || used.iter().all(by_holder), "seed {seed}");
    }
}

#[test]
fn a_sentry_in_the_way_of_a_closed_door_is_no_queue() {
    let (mut stage, _) = rooms_with(DoorState::Closed);
    stage.wall(at(-5.0, 0.65), at(-2.0, 0.65));
    stage.wall(at(-5.0, -0.65), at(-2.0, -0.65));
    stage.character(Guard::from_def("sentry"), at(-2.5, 0.0), Vec3::X);
    let agent = stage.character(NavAgent::default(), at(-4.5, 0.0), Vec3::X);
    stage.settle().get_mut::<NavAgent>(agent).go_to(EAST_ROOM, 2.0);
    stage.run_until(10.0, |stage| stage.get::<NavAgent>(agent).status() == NavStatus::Arrived);
}
