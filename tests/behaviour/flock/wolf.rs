//! Prowling, acting, hunting and going berserk.

use bevy_npc_senses::scenario::{Happening, JournalEvent};

use super::{WolfState::*, *};

const TIMER: &str = r#"wolves: { "wolf": (aggression: (6, 6), berserk_aggression: (1, 1)) }"#;

fn time_to_hunt(stage: &Stage, wolf: Entity) -> f32 {
    let (wolf, defs) = (stage.get::<Wolf>(wolf), stage.app.world().resource::<Defs>());
    wolf.time_to_hunt(defs.of::<WolfDef>().get(wolf.def))
}

#[test]
fn unobserved_wolf_walks_to_the_nearest_flock_and_joins_it() {
    let mut stage = Stage::pasture();
    stage.flock_at(at(-25.0, 0.0), 5);
    let near = stage.flock_at(at(20.0, 0.0), 5);
    let wolf = stage.animal(Wolf::default(), at(5.0, 0.0));
    stage.run_until_state(wolf, Moving, 1.0);
    assert_eq!(stage.flock_of(wolf), None);
    stage.run_until_state(wolf, Idle, 10.0);
    assert_eq!(stage.flock_of(wolf), stage.flock_of(near[0]));
    assert!(apart(stage.position_of(wolf), stage.center_of(&near)) < 5.5);
}

#[test]
fn wolf_leaves_an_emptied_flock_for_the_next() {
    let mut stage = Stage::pasture();
    let (first, next) = (stage.flock_at(Vec3::ZERO, 2), stage.flock_at(at(22.0, 0.0), 4));
    let wolf = stage.animal(Wolf::default(), at(0.0, 2.0));
    assert_eq!(stage.run_for(1.0).flock_of(wolf), stage.flock_of(first[0]));
    first.iter().for_each(|sheep| _ = stage.insert(*sheep, Condition::Dead));
    stage.run_until(10.0, |stage| stage.flock_of(wolf) == stage.flock_of(next[0]));
}

#[test]
fn at_zero_a_wolf_kills_the_nearest_sheep_and_its_timer_starts_again() {
    let mut stage = Stage::pasture();
    stage.defs(&format!(r#"{TIMER}, sheep: {{ "sheep": (rest: (99, 99)) }}"#));
    let flock = [6.0, 3.5, 8.0].map(|x| stage.animal((Sheep::default(), Frail), at(x, 0.0)));
    let wolf = stage.animal(Wolf::default(), at(1.5, 0.0));
    assert!((stage.run_until_state(wolf, Hunting, 7.0) - 6.0).abs() < 0.1);
    assert_eq!(stage.flock_of(wolf), None);
    stage.run_until_state(wolf, Idle, 2.0);
    assert_eq!(flock.map(|sheep| stage.living(&[sheep])), [1, 0, 1]);
    assert!(apart(stage.position_of(wolf), stage.position_of(flock[1])) < 1.3);
    assert!((stage.run_until_state(wolf, Hunting, 7.0) - 6.0).abs() < 0.1);
}

#[test]
fn bite_is_left_to_the_game_unless_the_sheep_is_frail() {
    let mut stage = Stage::pasture();
    let sheep = stage.defs(TIMER).animal(Sheep::default(), Vec3::ZERO);
    let wolf = stage.animal(Wolf::default(), at(3.0, 0.0));
    stage.run_for(10.0);
    let bites: Vec<_> = stage.messages::<Bite>().map(|bite| (bite.wolf, bite.sheep)).collect();
    assert_eq!(bites, [(wolf, sheep)]);
    assert_eq!(stage.living(&[sheep]), 1);
}

#[test]
fn hunting_wolf_that_comes_into_view_is_acting_on_that_tick() {
    let mut stage = Stage::pasture();
    stage.defs(r#"wolves: { "wolf": (aggression: (0, 0)) }"#);
    let flock = stage.flock_at(Vec3::ZERO, 4);
    let (wolf, shepherd) = (stage.animal(Wolf::default(), at(25.0, 0.0)), stage.shepherd());
    stage.look_at(shepherd, Vec3::ZERO).run_until_state(wolf, Hunting, 1.0);
    // Each tick starts from where the last one left it.
    let in_view = |place: Vec3| (place - LOOKOUT).angle_between(-LOOKOUT) < 9.9_f32.to_radians();
    let mut place = stage.position_of(wolf);
    while stage.tick().state_of::<WolfState>(wolf) == Hunting {
        assert!(!in_view(place), "it hunted on in view, at {place}");
        place = stage.position_of(wolf);
    }
    assert_eq!(stage.state_of::<WolfState>(wolf), Acting);
    assert!(in_view(place - Vec3::X * 0.3), "it stopped before it was in view, at {place}");
    assert!(apart(stage.position_of(wolf), place) < 1e-3, "it took another step");
    assert_eq!(stage.living(&flock), 4);
}

#[test]
fn watched_wolf_acts_for_as_long_as_it_is_watched_and_its_timer_holds() {
    let mut stage = Stage::pasture();
    let flock = stage.defs(TIMER).flock_at(Vec3::ZERO, 5);
    let (wolf, shepherd) = (stage.animal(Wolf::default(), at(3.0, 2.0)), stage.shepherd());
    let left = time_to_hunt(stage.run_for(4.0), wolf);
    stage.forget::<Happening>().insert(wolf, Name::new("wolf"));
    for _ in 0..30 * 64 {
        let place = stage.position_of(wolf);
        assert_eq!(stage.look_at(shepherd, place).tick().state_of::<WolfState>(wolf), Acting);
    }
    assert_eq!((time_to_hunt(&stage, wolf), stage.living(&flock)), (left, 5));
    let of_wolf =
        |it: &&Happening| matches!(&it.event, JournalEvent::State { actor, .. } if actor == "wolf");
    assert_eq!(stage.messages().filter(of_wolf).count(), 1, "its grazing is no change of state");

    assert_ne!(stage.look_away(shepherd).tick().state_of::<WolfState>(wolf), Acting);
    assert!((stage.run_until_state(wolf, Hunting, 3.0) - 2.0).abs() < 0.1);
}

#[test]
fn broken_off_hunt_goes_on_once_the_watcher_looks_away() {
    let mut stage = Stage::pasture();
    stage.defs(TIMER).flock_at(Vec3::ZERO, 3);
    let (wolf, shepherd) = (stage.animal(Wolf::default(), at(0.0, 25.0)), stage.shepherd());
    stage.tick().get_mut::<Machine<WolfState>>(wolf).go(Hunting, "the game says so");
    assert_eq!(stage.run_for(0.5).state_of::<WolfState>(wolf), Hunting);
    assert_eq!(stage.look_at(shepherd, Vec3::ZERO).tick().state_of::<WolfState>(wolf), Acting);
    assert_eq!(stage.look_away(shepherd).tick().state_of::<WolfState>(wolf), Hunting);
}

#[test]
fn wolf_in_view_but_behind_the_barn_goes_on_hunting() {
    let hunt = |with_barn: bool| {
        let mut stage = Stage::pasture();
        if with_barn {
            stage.block(Vec3::new(0.0, 3.0, 15.0), Vec3::new(20.0, 6.0, 6.0));
        }
        let flock = stage.defs(TIMER).settle().flock_at(Vec3::ZERO, 4);
        let (wolf, shepherd) = (stage.animal(Wolf::default(), at(3.0, 0.0)), stage.shepherd());
        let mut acted = false;
        stage.look_at(shepherd, Vec3::ZERO).run_watching(9.0, |stage| {
            acted |= stage.state_of::<WolfState>(wolf) == Acting;
        });
        (acted, stage.living(&flock))
    };
    assert_eq!(hunt(true), (false, 3));
    assert_eq!(hunt(false), (true, 4));
}

#[test]
fn wolf_outside_the_central_twenty_degrees_or_the_scope_is_unobserved() {
    let mut stage = Stage::pasture();
    let aside = |degrees: f32| at(LOOKOUT.z * degrees.to_radians().tan(), 0.0);
    let wolves = [1.0, 9.0, 11.0].map(|degrees| stage.animal(Wolf::default(), aside(degrees)));
    let shepherd = stage.shepherd();
    let acting = |stage: &Stage| wolves.map(|wolf| stage.state_of::<WolfState>(wolf) == Acting);
    assert_eq!(acting(stage.look_at(shepherd, Vec3::ZERO).tick()), [true, true, false]);
    stage.get_mut::<Watcher>(shepherd).degrees = 6.0;
    assert_eq!(acting(stage.tick()), [true, false, false]);
}

#[test]
fn wolves_go_berserk_for_good_once_every_watcher_is_out_of_bullets() {
    let mut stage = Stage::pasture();
    let flock = stage.defs(TIMER).flock_at(Vec3::ZERO, 8);
    let wolf = stage.animal(Wolf::default(), at(3.0, 2.0));
    let (first, second) = (stage.shepherd(), stage.shepherd());
    stage.look_at(first, Vec3::ZERO).insert(first, Disarmed).run_for(3.0);
    assert_eq!(stage.state_of::<WolfState>(wolf), Acting);

    assert!(stage.insert(second, Disarmed).run_until_state(wolf, Hunting, 1.2) > 0.9);
    stage.world().entity_mut(first).remove::<Disarmed>();
    stage.run_watching(7.0, |stage| assert_ne!(stage.state_of::<WolfState>(wolf), Acting));
    assert!(stage.living(&flock) <= 5, "it kills faster than its usual timer allows");
}

#[test]
fn wolf_passes_over_sheep_that_it_cannot_get_at() {
    for shut_by_door in [false, true] {
        let mut stage = Stage::floor(48.0);
        stage.wall(at(0.0, -24.0), at(0.0, -0.7));
        stage.wall(at(0.0, if shut_by_door { 0.7 } else { -0.7 }), at(0.0, 24.0));
        stage.door(DoorState::Closed);
        stage.defs(
            r#"wolves: { "wolf": (aggression: (2, 2)) }, sheep: { "sheep": (rest: (99, 99)) }"#,
        );
        let safe = stage.settle().flock_at(at(0.6, 0.0), 1);
        let far = stage.flock_at(at(-20.0, 0.0), 1);
        stage.animal(Wolf::default(), at(-0.55, 0.0));
        stage.run_until(25.0, |stage| stage.living(&far) == 0);
        assert_eq!(stage.run_for(5.0).living(&safe), 1);
    }
}

#[test]
fn dead_wolf_stops_in_mid_hunt() {
    let mut stage = Stage::pasture();
    let flock = stage.defs(TIMER).flock_at(Vec3::ZERO, 3);
    let wolf = stage.animal(Wolf::default(), at(30.0, 0.0));
    stage.run_until_state(wolf, Hunting, 7.0);
    let place = stage.position_of(wolf);
    stage.insert(wolf, Condition::Dead).run_for(15.0);
    assert_eq!((stage.position_of(wolf), stage.living(&flock)), (place, 3));
    assert_eq!(stage.get::<Machine<WolfState>>(wolf).reason(), "it is down");
}
