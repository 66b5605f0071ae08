//! Routes through scenarios: none is false, and the easy ones are found.

use bevy::prelude::*;
use bevy_npc_senses::audit::{Route, Step};
use rand::{RngExt, SeedableRng};

use super::{
    judge::{fault_of, links_of},
    yard::{Barrier::*, Yard, audit_of, trip},
};

/// Seconds that are past the end of any audit here.
const NEVER: f32 = 900.0;

/// The route across a yard, which the judge has passed.
#[track_caller]
fn true_route(yard: &Yard) -> Route {
    let found = yard.route().unwrap_or_else(|none| panic!("{none}\n{}", yard.text()));
    assert_eq!(fault_of(&found, 3.0, &links_of(&yard.text())), None, "{}", found.1);
    found.0
}

fn crouches(route: &Route) -> bool {
    route.steps.iter().any(|(_, step)| matches!(step, Step::Crouch { on: true }))
}

fn with_guard(mut yard: Yard, guard: &str) -> Yard {
    yard.others += &format!("(name: \"ann\", kind: Guard, {guard}),");
    yard
}

#[test]
fn no_proof_is_false_in_made_up_yards() {
    let seeds = std::env::var("AUDIT_SEEDS").map_or(24, |it| it.parse().unwrap());
    let (count, mut found) = (2 * seeds, 0);
    // Many yards with two barriers have no route, and so no proof to judge.
    for (seed, barrier_count) in (0..seeds).flat_map(|seed| [(seed, 1), (seed, 2)]) {
        let (mut random, mut yard) = (rand_pcg::Pcg32::seed_from_u64(seed), Yard::default());
        let mut barriers = Vec::new();
        for x in [-3.5, 3.5].into_iter().take(barrier_count) {
            let (time, size) = (random.random_range(0.0..6.0), random.random_range(0.2..1.3));
            let kinds = [
                Gap(size),
                Crate { until: time * 10.0 },
                Portcullis { wait: time },
                Door { locked_at: time },
                LockedDoor,
                Airlock,
                Bridge { lost_at: time },
                LateBridge { laid_at: time },
                Ferry,
                Vent(size + 0.5),
                Ledge(size / 2.0),
                Ladders,
                Lifts,
                Rockfall { at: time },
            ];
            let z = random.random_range(-25..25) as f32 / 10.0;
            let barrier = kinds[random.random_range(0..kinds.len())];
            barriers.push(barrier);
            yard = yard.and(barrier, (x, z));
        }
        let (x, turn) = ([0.0, 8.0][random.random_range(0..2)], random.random_range(-1.0..1.0));
        match random.random_range(0..4) {
            0 => yard = with_guard(yard, &format!("at: ({x}, 0, 3), facing: ({turn}, 0, 1)")),
            1 => {
                yard = with_guard(
                    yard,
                    &format!("at: ({x}, 0, 2), patrol: [({x}, 0, 4), ({x}, 0, -4)], wait: 5"),
                )
            }
            _ => {}
        }
        let mut settings = trip();
        settings.speed = random.random_range(1.0..7.0);
        let route = yard.audit(&settings).route.unwrap();
        if let Ok(route) =
            route.inspect_err(|none| println!("seed {seed}: {barriers:?}: {}", none.cause))
        {
            found += 1;
            let fault = fault_of(&route, settings.speed, &links_of(&yard.text()));
            assert_eq!(fault, None, "seed {seed}: {}", route.1);
        }
    }
    println!("{found} of {count} yards have a route");
    assert!(found > count / 4 && found < count, "{found} of {count}");
}

#[test]
fn the_judge_fails_a_route_in_a_level_that_has_changed() {
    for (barrier, (old, new), fault) in [
        (Crate { until: 0.5 }, ("(0.5, Despawn", "(9, Despawn"), "it is in thing"),
        (Bridge { lost_at: NEVER }, ("(900, Despawn", "(1, Despawn"), "it is in the air"),
        (Door { locked_at: NEVER }, ("(900, SetDoor", "(1, SetDoor"), "has been unlocked"),
    ] {
        let (route, text) = Yard::with(barrier).route().unwrap();
        let found = fault_of(&(route, text.replace(old, new)), 3.0, &[]);
        assert!(found.as_ref().is_some_and(|it| it.contains(fault)), "{barrier:?}: {found:?}");
    }
}

#[test]
fn what_bars_the_way_is_named() {
    for (barrier, cause) in [
        (Crate { until: NEVER }, "\"thing 0\" blocks the way on"),
        (Portcullis { wait: NEVER }, "\"thing 0\" blocks the way on"),
        (Rockfall { at: 0.5 }, "\"thing 0\" blocks the way on"),
        (Bridge { lost_at: 0.5 }, "the way on has no floor"),
        (LockedDoor, "it cannot open \"cell\""),
        (Door { locked_at: 0.5 }, "it cannot open \"cell\""),
        (Gap(0.4), "no way on foot leads on"),
        (Vent(0.8), "no way on foot leads on"),
        (Ledge(0.5), "no way on foot leads on"),
        (OneWayBack, "no way on foot leads on"),
    ] {
        let none = Yard::with(barrier).route().map(|it| it.1).expect_err("there is no way");
        assert_eq!(none.cause, cause, "{barrier:?}");
    }
}

#[test]
fn it_waits_for_a_way_to_open_and_no_longer() {
    for barrier in [Crate { until: 20.0 }, Portcullis { wait: 19.0 }, LateBridge { laid_at: 20.0 }]
    {
        let arrival = true_route(&Yard::with(barrier)).arrival;
        assert!((22.0..25.5).contains(&arrival), "{barrier:?}: {arrival}");
    }
}

#[test]
fn it_passes_a_door_as_soon_as_that_is_unlocked() {
    let mut yard = Yard::with(LockedDoor);
    yard.timeline += r#"(10, SetDoor(name: "cell", state: Closed))"#;
    let (route, text) = yard.route().unwrap();
    assert!((12.5..13.6).contains(&route.arrival) && !text.contains("-0.0000"), "{text}");
}

#[test]
fn it_climbs_rides_crawls_and_squeezes_through() {
    for barrier in [Ladders, Lifts, Ferry, Vent(1.1), Airlock, Gap(0.75), Ledge(0.3)] {
        let route = true_route(&Yard::default().and(barrier, (0.0, 1.1)));
        assert_eq!(crouches(&route), matches!(barrier, Vent(_)), "{barrier:?}");
    }
}

#[test]
fn it_finds_a_vent_or_a_gap_wherever_that_lies_on_the_grid() {
    let places = [0.0, 0.25, 0.5].into_iter().flat_map(|x| [0.1, 0.35, 0.4].map(|z| (x, z)));
    for (place, barrier) in places.flat_map(|it| [(it, Vent(1.2)), (it, Gap(0.75))]) {
        let route = Yard::default().and(barrier, place).route();
        let route = route.unwrap_or_else(|none| panic!("{barrier:?} at {place:?}: {none}"));
        assert_eq!(fault_of(&route, 3.0, &[]), None, "{barrier:?} at {place:?}");
    }
}

#[test]
fn it_opens_only_its_own_door_of_that_name_and_uses_its_keys() {
    let mut yard = Yard::default().and(Door { locked_at: NEVER }, (0.0, 0.0));
    yard.doors += r#"(name: "cell", center: (5, 1.1, 4), size: (0.1, 2.2, 1.2), state: Locked)"#;
    true_route(&yard);

    let mut yard = Yard::with(LockedDoor);
    (yard.player, yard.doors) =
        (r#"keys: ["iron"]"#.into(), yard.doors.replace("name: \"cell\",", ""));
    let text = yard.route().unwrap().1;
    assert!(text.contains(r#"SetDoor(name: "door", state: Locked)"#), "{text}");
}

#[test]
fn a_clear_walk_takes_its_length_over_the_speed() {
    for speed in [0.7, 2.9, 6.0, 19.0] {
        let mut settings = trip();
        settings.speed = speed;
        let (route, _) = Yard::default().audit(&settings).route.unwrap().unwrap();
        assert!((route.arrival * speed - 16.0).abs() < 0.1, "{} s at {speed}", route.arrival);
    }
}

#[test]
fn it_creeps_behind_a_guard_who_would_hear_it_walk() {
    let mut yard = with_guard(Yard::default(), "at: (0, 0, 1.5), facing: (0, 0, 1)");
    yard.boxes += "(center: (0, 1.5, -3), size: (20, 3, 4.5)),";
    assert!(true_route(&yard).arrival > 9.0);
}

#[test]
fn it_crouches_behind_a_low_wall() {
    let mut yard = with_guard(Yard::default(), "at: (0, 0, 4.7), facing: (0, 0, -1)");
    yard.boxes += "(center: (0, 0.6, 0.6), size: (20, 1.2, 0.2)),";
    assert!(crouches(&true_route(&yard)));
}

#[test]
fn a_disguise_gets_it_past_a_guard_but_not_a_captain_or_onto_forbidden_ground() {
    let watched = |guard: &str| {
        with_guard(Yard::with(Gap(1.2)), &format!("at: (3, 0, 0), facing: (-1, 0, 0), {guard}"))
    };
    let disguised = |yard: Yard| {
        let mut yard = yard;
        yard.player += r#"disguise: "guards""#;
        yard
    };
    assert!(watched("").route().is_err());
    assert!(true_route(&disguised(watched(""))).arrival < 12.0);
    assert!(disguised(watched(r#"def: "captain""#)).route().is_err());

    let mut yard = watched("");
    yard.player += r#"disguise: "household""#;
    true_route(&yard);
    yard.level += r#"areas: [(center: (0, 1, 0), size: (3, 2, 10), restricted_to: ["guards"])]"#;
    assert!(yard.route().is_err());
}

#[test]
fn it_does_not_walk_through_a_friend_who_fills_the_gap() {
    let mut yard = with_guard(Yard::with(Gap(1.0)), "at: (0, 0, 0), facing: (-1, 0, 0)");
    yard.player += r#"disguise: "guards""#;
    let none = yard.route().map(|it| it.1).unwrap_err();
    assert!(none.cause.starts_with("\"ann\" stands in the way on"), "{none}");
}

#[test]
fn a_guard_who_turns_between_two_looks_is_allowed_for() {
    let text = r#"(level: (boxes: [
            (center: (0, -0.5, 0), size: (40, 1, 40)), (center: (-13, 1.5, 0), size: (0.3, 3, 2.7)),
            (center: (-11, 1.5, 1.2), size: (4, 3, 0.3)), (center: (-11, 1.5, -1.2), size: (4, 3, 0.3))],
        doors: [(center: (-9, 1.5, 0), size: (0.2, 3, 2.4))]),
        actors: [(name: "thief", kind: Player, at: (-11, 0, 0)),
            (name: "ann", kind: Guard, at: (-2, 0, -14), facing: (1, 0, 0), patrol: [(-2, 0, -14), (4, 0, -14), (-18, 0, -14)])])"#;
    let mut settings = trip().with_trip(Vec3::X * -11.0, Vec3::X * 12.0);
    settings.attempts = 1;
    let found = audit_of(text, &settings).route.unwrap().unwrap();
    assert_eq!(fault_of(&found, 3.0, &[]), None);
}
