//! Guards who hunt honestly.

use bevy::prelude::*;
use bevy_npc_senses::{guard::Searches, navigation::NavArea, prelude::*};
use npc_senses_tests::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

const FAR_AWAY: Vec3 = at(500.0, 500.0);
const ROOM: f32 = 6.0;
/// Rooms from the middle one to the edge.
const REACH: i32 = 3;
/// The chase, the look round and the search.
const HUNT_SECONDS: f32 = 24.0;
/// The share of walls that have a doorway although the room has another.
const SHORTCUTS: f64 = 0.25;

/// Seven by seven rooms, each with a doorway towards the middle.
fn warren() -> Stage {
    let (mut stage, mut rng) =
        (Stage::floor((2 * REACH + 1) as f32 * ROOM), Pcg32::seed_from_u64(5));
    let rooms = || (-REACH..=REACH).flat_map(|x| (-REACH..=REACH).map(move |z| IVec2::new(x, z)));
    let ways_in: Vec<_> = rooms()
        .map(|room| {
            let along_x = room.y == 0 || room.x != 0 && rng.random_bool(0.5);
            (room, room - room.signum() * if along_x { IVec2::X } else { IVec2::Y })
        })
        .collect();
    for (room, step) in rooms()
        .flat_map(|room| [(room, IVec2::X), (room, IVec2::Y)])
        .filter(|(room, step)| (room + step).max_element() <= REACH)
    {
        let corner = (room.as_vec2() + (step - step.yx()).as_vec2() / 2.0) * ROOM;
        let along = |metres: f32| (corner + step.yx().as_vec2() * metres).extend(0.0).xzy();
        let gap = rng.random_range(0.8..ROOM - 2.2);
        if rng.random_bool(SHORTCUTS)
            || ways_in.contains(&(room, room + step))
            || ways_in.contains(&(room + step, room))
        {
            stage.wall(along(0.0), along(gap));
            stage.wall(along(gap + 1.4), along(ROOM));
        } else {
            stage.wall(along(0.0), along(ROOM));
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

/// Replaces the search with walks to random points within `radius` of the last known position.
fn walking_at_random(mut stage: Stage, radius: f32) -> Stage {
    let walk = move |mut guards: Query<(&Pose, &Machine<GuardState>, &Memory, &mut NavAgent)>,
                     sim: Res<Simulation>| {
        for (pose, machine, memory, mut agent) in &mut guards {
            let idle = agent.goal().is_none() || agent.status().is_over();
            if let Some(lost) =
                memory.threat().filter(|_| machine.state() == GuardState::Search && idle)
            {
                let mut rng = sim.rng(pose.id(), "random walk");
                let offset = Vec2::from_angle(rng.random_range(0.0..std::f32::consts::TAU))
                    * radius
                    * rng.random::<f32>().sqrt();
                agent.stop();
                agent.go_to(lost.position + at(offset.x, offset.y), 2.2);
            }
        }
    };
    stage
        .defs(r#"guards: {"guard": (search_radius: 0)}"#)
        .app
        .add_systems(FixedUpdate, walk.after(NpcStage::Decide).before(NpcStage::Navigate));
    stage
}

/// A place within five seconds' run, and out of sight of the middle room's centre.
fn hiding_place(stage: &mut Stage, rng: &mut Pcg32) -> Vec3 {
    loop {
        let place = at(rng.random_range(-20.0..20.0), rng.random_range(-20.0..20.0));
        let room = (place.xz() / ROOM).round() * ROOM;
        let will_do = move |paths: Paths| {
            paths
                .find(&NavAgent::default(), at(0.0, -1.0), place)
                .is_ok_and(|path| path.complete && path.length <= 20.0)
                && paths.walls().solid_between(Vec3::Y, place + Vec3::Y).is_some()
        };
        if room != Vec2::ZERO
            && (place.xz() - room).abs().max_element() < ROOM / 2.0 - 0.6
            && stage.ask(will_do)
        {
            return place;
        }
    }
}

/// How many of 100 players who stay put are found. With `wardrobes`, the player is concealed in one
/// of that many hiding places; without, it stands in the open.
fn found(mut stage: Stage, wardrobes: usize) -> usize {
    let hunt = |seed: &u64| {
        let mut rng = Pcg32::seed_from_u64(*seed);
        let places: Vec<_> =
            (0..wardrobes.max(1)).map(|_| hiding_place(&mut stage, &mut rng)).collect();
        let furniture: Vec<_> = places[..wardrobes]
            .iter()
            .map(|place| stage.spawn((HidingPlace, Transform::from_translation(*place))))
            .collect();
        let (guards, player) = give_the_slip(&mut stage, places[rng.random_range(0..places.len())]);
        stage.get_mut::<Perceivable>(player).concealed = wardrobes > 0;
        let seen = |stage: &mut Stage| guards.iter().any(|guard| stage.sees(*guard, player));
        let found = stage.time_until(HUNT_SECONDS, seen).is_some();
        guards
            .into_iter()
            .chain([player])
            .chain(furniture)
            .for_each(|entity| _ = stage.despawn(entity));
        stage.run_for(1.5);
        found
    };
    (0..100).filter(hunt).count()
}

#[test]
fn the_search_finds_a_player_in_a_hiding_place_twice_as_often_as_random_walks() {
    let (searching, at_random) = (found(warren(), 6), found(walking_at_random(warren(), 10.0), 6));
    println!(
        "of 100 concealed players, the search found {searching} and walks within 10 m {at_random}"
    );
    assert!(at_random > 0 && searching >= 2 * at_random);
}

#[test]
fn the_search_finds_a_player_who_merely_stands_out_of_sight_half_as_often_again() {
    let (searching, at_random) = (found(warren(), 0), found(walking_at_random(warren(), 10.0), 0));
    println!("of 100 players, the search found {searching} and walks within 10 m {at_random}");
    assert!(at_random > 0 && 2 * searching >= 3 * at_random);
}

#[test]
fn searchers_with_nowhere_left_to_look_keep_moving_each_to_a_goal_of_its_own() {
    let mut stage = Stage::floor(12.0);
    let (guards, _) = give_the_slip(stage.settle(), FAR_AWAY);
    stage.run_until(10.0, |stage| {
        guards.iter().all(|it| stage.state_of::<GuardState>(*it) == GuardState::Search)
    });
    for _ in 0..4 {
        let (places, mut farthest) = (guards.map(|guard| stage.position_of(guard)), [0.0f32; 3]);
        stage.run_watching(4.0, |stage| {
            let [a, b, c] = guards.map(|guard| stage.get::<NavAgent>(guard).goal());
            assert!(
                [(a, b), (b, c), (a, c)].iter().all(|(one, other)| one.is_none() || one != other)
            );
            for (index, guard) in guards.into_iter().enumerate() {
                farthest[index] =
                    farthest[index].max(apart(stage.position_of(guard), places[index]));
            }
        });
        assert!(farthest.iter().all(|metres| *metres > 1.5), "{farthest:?}");
    }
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
        .defs(r#"guards: {"guard": (quarry_speed: 2, look_round_time: 30)}, perceivers: {"guard": (head_yaw: 0)}"#)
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
        assert!(places.iter().all(|place| place.x < 6.1));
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
        for side in [1.0, -1.0] {
            stage.wall(at(17.0 * side, 21.5), at(21.5 * side, 17.0));
        }
        let (guards, player) = give_the_slip(stage.settle(), FAR_AWAY);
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
        ([at(2.7, -2.7), at(-2.7, 2.7)], [at(20.5, 20.5), at(-20.5, 20.5)]);
    let absent = course([FAR_AWAY; 2], false);
    assert!(course(far_corners, false) == absent, "behind walls");
    assert!(course(corners, true) == absent, "near, but in the dark");
    assert!(course([at(0.0, -ROOM), at(0.0, 0.0)], false) != absent);
}

#[test]
fn a_searcher_who_is_locked_out_of_the_search_keeps_moving_on_its_own_side() {
    let mut stage = Stage::two_rooms();
    stage.door(DoorState::Locked);
    let guard = stage.settle().guard_at(WEST_ROOM);
    let news = Stimulus::new(None, EAST_ROOM, Sense::Report).with_awareness(1.0);
    stage.tick().get_mut::<Memory>(guard).sense(news);
    stage.run_until_state(guard, GuardState::Search, 10.0);
    for _ in 0..4 {
        let place = stage.position_of(guard);
        stage.run_until(4.0, |stage| stage.position_of(guard).distance(place) > 1.0);
    }
}

#[test]
fn on_ground_that_costs_next_to_nothing_the_first_goal_does_not_depend_on_where_a_searcher_stands()
{
    let first_goal = |x: f32| {
        let mut stage = Stage::floor(60.0);
        stage.spawn(NavArea::new("road", Vec3::new(70.0, 2.0, 70.0), 0.01));
        // It sees nothing, so that its map stays as it was made.
        stage.defs(r#"perceivers: {"guard": (zones: [])}"#);
        stage.spawn((HidingPlace, Transform::from_translation(at(0.0, 8.0))));
        let guard = stage.settle().guard_at(at(0.0, 0.0));
        stage.tick().get_mut::<Machine<GuardState>>(guard).go(GuardState::LookRound, "told to");
        stage.tick().tick().teleport(guard, at(x, -6.0));
        stage.run_until(10.0, |stage| stage.get::<NavAgent>(guard).goal().is_some());
        stage.get::<NavAgent>(guard).goal().unwrap()
    };
    let (west, east) = (first_goal(-8.0), first_goal(8.0));
    assert!(apart(west, east) < 5.0, "{west} and {east}");
}
