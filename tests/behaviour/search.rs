//! Guards who hunt honestly.

use bevy::prelude::*;
use bevy_npc_senses::{guard::Searches, prelude::*};
use npc_senses_tests::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

const FAR_AWAY: Vec3 = at(500.0, 500.0);
const ROOM: f32 = 7.0;
const SEARCH_SECONDS: f32 = 20.0;

/// Five by five rooms, each with a doorway to its neighbours.
fn warren() -> Stage {
    let (mut stage, mut rng) = (Stage::floor(5.0 * ROOM), Pcg32::seed_from_u64(5));
    for line in [-1.5, -0.5, 0.5, 1.5].map(|line| line * ROOM) {
        for start in [-2.5, -1.5, -0.5, 0.5, 1.5].map(|start| start * ROOM) {
            for place in [|a, b| at(a, b), |a, b| at(b, a)] {
                let gap = start + rng.random_range(1.0..ROOM - 2.4);
                stage.wall(place(line, start), place(line, gap));
                stage.wall(place(line, gap + 1.4), place(line, start + ROOM));
            }
        }
    }
    stage.settle();
    stage
}

/// Three guards see the player in the middle room, and then it is at `hiding_place`.
fn give_the_slip(stage: &mut Stage, hiding_place: Vec3) -> ([Entity; 3], Entity) {
    let guards = [-1.0, 0.0, 1.0].map(|x| stage.guard_at(at(x, 2.5)));
    let player = stage.player_at(at(0.0, -1.0));
    stage.run_until_state(guards[0], GuardState::Combat, 2.0);
    stage.run_for(0.2).teleport(player, hiding_place);
    (guards, player)
}

fn walk_at_random(
    mut guards: Query<(&Pose, &Machine<GuardState>, &Memory, &mut NavAgent)>,
    sim: Res<Simulation>,
) {
    for (pose, machine, memory, mut agent) in &mut guards {
        if let Some(lost) = memory.threat().filter(|_| {
            machine.state() == GuardState::Search
                && (agent.goal().is_none() || agent.status().is_over())
        }) {
            let mut rng = sim.rng(pose.id(), "random walk");
            let offset = Vec2::from_angle(rng.random_range(0.0..std::f32::consts::TAU))
                * 12.0
                * rng.random::<f32>().sqrt();
            agent.stop();
            agent.go_to(lost.position + at(offset.x, offset.y), 2.2);
        }
    }
}

/// How many of `count` players who stay put, in another room within 12 m, are found.
fn found(mut stage: Stage, count: u64) -> usize {
    let hunt = |seed: &u64| {
        let mut rng = Pcg32::seed_from_u64(*seed);
        let hiding_place = std::iter::repeat_with(|| {
            at(rng.random_range(-12.0..12.0), rng.random_range(-12.0..12.0))
        })
        .find(|place| {
            let in_room = (place.xz() / ROOM).round() * ROOM;
            place.length() < 12.0
                && in_room != Vec2::ZERO
                && (place.xz() - in_room).abs().max_element() < ROOM / 2.0 - 0.6
        })
        .unwrap();
        let (guards, player) = give_the_slip(&mut stage, hiding_place);
        let seen = |stage: &mut Stage| guards.iter().any(|guard| stage.sees(*guard, player));
        let found = stage.time_until(SEARCH_SECONDS + 4.0, seen).is_some();
        guards.into_iter().chain([player]).for_each(|entity| _ = stage.despawn(entity));
        stage.run_for(1.5);
        found
    };
    (0..count).filter(hunt).count()
}

#[test]
fn the_search_finds_a_player_who_stays_put_twice_as_often_as_a_random_walk() {
    let mut aimless = warren();
    aimless.defs(r#"guards: {"guard": (search_radius: 0)}"#).app.add_systems(
        FixedUpdate,
        walk_at_random.after(NpcStage::Decide).before(NpcStage::Navigate),
    );
    let (searching, at_random) = (found(warren(), 100), found(aimless, 100));
    println!("of 100 players, the search found {searching} and a random walk {at_random}");
    assert!(at_random > 0 && searching >= 2 * at_random, "{searching} against {at_random}");
}

#[test]
fn searchers_split_up() {
    let mut stage = warren();
    let (guards, _) = give_the_slip(&mut stage, FAR_AWAY);
    stage.run_until_state(guards[0], GuardState::Search, 10.0);
    stage.run_for(8.0);
    let [a, b, c] = guards.map(|guard| stage.position_of(guard));
    assert!(
        [apart(a, b), apart(b, c), apart(a, c)].iter().all(|distance| *distance > 5.0),
        "{a} {b} {c}"
    );
    stage.run_until_state(guards[0], GuardState::Routine, 15.0);
    assert_eq!(
        stage.run_for(2.0).ask(|searches: Res<Searches>| searches.likelihoods(1e9).count()),
        0,
        "the map goes with the search"
    );
}

#[test]
fn likelihood_spreads_at_the_targets_speed_stops_at_locked_doors_and_is_cleared_by_a_look() {
    let mut stage = Stage::floor(50.0);
    stage.wall(at(6.0, -25.0), at(6.0, -0.7));
    stage.wall(at(6.0, 0.7), at(6.0, 25.0));
    let door = stage.door(DoorState::Locked);
    stage
        .teleport(door, Vec3::new(6.0, 1.5, 0.0))
        .defs(r#"guards: {"guard": (quarry_speed: 2, look_round_time: 30, search_sweep: 0)}"#)
        .settle();
    let (guards, _) = give_the_slip(&mut stage, FAR_AWAY);
    let likely = |stage: &mut Stage| {
        stage.ask(|searches: Res<Searches>, sim: Res<Simulation>| {
            searches.likelihoods(sim.now()).map(|(place, _)| place).collect::<Vec<_>>()
        })
    };
    for seconds in [3.0, 6.0] {
        let places = likely(stage.run_for(3.0));
        let front = places.iter().map(|place| apart(*place, at(0.0, -1.0))).fold(0.0, f32::max);
        assert!(
            (2.0 * seconds - 1.0..=2.0 * seconds + 0.1).contains(&front),
            "{front} m after {seconds} s"
        );
        assert!(places.iter().all(|place| place.x < 6.0));
    }
    let (places, ahead) =
        (likely(&mut stage), stage.position_of(guards[1]) + stage.facing_of(guards[1]) * 6.0);
    assert!(
        places.iter().all(|place| apart(*place, ahead) > 2.0)
            && places.iter().any(|place| apart(*place, at(0.0, 6.0)) < 2.0)
    );
}

#[test]
fn searchers_check_a_hiding_place_from_close_by() {
    let mut stage = Stage::floor(16.0);
    let wardrobe = at(-6.0, -6.0);
    stage.spawn((HidingPlace, Transform::from_translation(wardrobe)));
    let (guards, player) = give_the_slip(stage.settle(), wardrobe);
    stage.get_mut::<Perceivable>(player).concealed = true;
    stage.run_until_state(guards[0], GuardState::Search, 10.0);
    stage.run_until(8.0, |stage| guards.iter().any(|guard| stage.sees(*guard, player)));
}

#[test]
fn moving_a_hidden_player_changes_nothing_and_moving_a_visible_one_does() {
    let course = |places: [Vec3; 2], concealed: bool| {
        let mut stage = warren();
        let (guards, player) = give_the_slip(&mut stage, FAR_AWAY);
        stage.run_until_state(guards[0], GuardState::Search, 10.0);
        stage.get_mut::<Perceivable>(player).visibility = if concealed { 0.0 } else { 1.0 };
        let mut trace = Vec::new();
        for place in places {
            stage.teleport(player, place).run_watching(5.0, |stage| {
                trace.extend(guards.map(|guard| *stage.get::<Transform>(guard)))
            });
        }
        trace
    };
    let (corners, far_corners) =
        ([at(2.9, -2.9), at(-2.9, 2.9)], [at(16.5, 16.5), at(-16.5, 16.5)]);
    let absent = course([FAR_AWAY; 2], false);
    assert!(course(far_corners, false) == absent, "behind walls");
    assert!(course(corners, true) == absent, "near, but in the dark");
    assert!(course([at(0.0, -ROOM), at(0.0, 0.0)], false) != absent);
}
