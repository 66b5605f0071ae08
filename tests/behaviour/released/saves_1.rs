//! Each version 1 save holds what it held, and its game goes on.

use bevy::prelude::*;
use bevy_npc_senses::{
    combat::OwnTactics,
    cover::{CoverSeeker, CoverSpots},
    flock::{Disarmed, Dog, FlockId, Frail},
    guard::Searches,
    prelude::*,
    scenario::ScenarioRun,
    senses::Leads,
};
use npc_senses_tests::*;

use super::{SAVES, assert_near, clock, loaded, named, points, text_of};

/// The 44 parts that the release registered by name, and the states of its four machines.
const PARTS: &str = "activity attention condition cover_seeker cover_spot cover_spots disarmed dog \
    dog_handler door emitter faction flocking frail gaze glances guard gunman impact_noise incidents \
    journal leads memory nav_agent nav_link navigation needs own_tactics patrol perceivable perceiver \
    point pose post reported_condition scenario searches sheep simulation stance suspended transform \
    watcher wolf guard_state gunman_state sheep_state wolf_state";

#[test]
fn between_them_the_saves_hold_every_part() {
    let all = SAVES.map(|name| text_of(1, &format!("{name}.snapshot.ron"))).concat();
    let held = PARTS.split_whitespace().filter(|part| all.contains(&format!("\"{part}\":")));
    assert_eq!(held.count(), 48);
}

#[test]
fn the_fight_holds_a_squad_in_cover() {
    let mut stage = loaded("mid-fight");
    let [red, rex, roy, officer] = named(&mut stage, ["red", "rex", "roy", "officer"]);
    assert_eq!(clock(&mut stage), (1, 826));
    let states = [red, rex, roy].map(|gunman| stage.state_of::<GunmanState>(gunman));
    assert_eq!(states, [GunmanState::TakeCover, GunmanState::LookForCover, GunmanState::Shoot]);
    assert_eq!(
        [red, rex, roy].map(|gunman| stage.get::<Gunman>(gunman).is_flanking()),
        [false, true, false]
    );
    assert_eq!(stage.get::<Gunman>(roy).squad, Some("reds".into()));
    assert_eq!(*stage.get::<Faction>(roy), Faction::named("cartel"));
    assert!(stage.get::<OwnTactics>(roy).in_charge());

    assert!(stage.get::<Stance>(red).taking_cover && stage.get::<Stance>(roy).able_to_shoot);
    assert_near(stage.get::<Stance>(roy).lean, Vec3::new(-0.26, 0.0, 0.13));
    assert_near(stage.get::<Gaze>(roy).offset, Vec3::new(-0.26, 0.0, 0.13));
    let cover = *stage.get::<CoverSeeker>(roy).cover().unwrap();
    assert_eq!(cover.spot.height, CoverHeight::High);
    assert_near(cover.peek, at(5.4, -4.43));
    let spots: Vec<_> = stage.world().resource::<CoverSpots>().iter().copied().collect();
    assert!(spots.contains(&cover.spot));
    let placed: Vec<_> =
        spots.iter().filter(|spot| spot.placed.is_some()).map(|spot| spot.position).collect();
    assert_eq!(placed, [at(-3.0, -5.2)]);

    assert!(stage.get::<Perceiver>(red).is_blind() && stage.get::<Perceiver>(red).is_deaf());
    let guess = stage.get::<Memory>(red).threat().unwrap();
    assert_eq!((guess.entity(), guess.sense), (Some(officer), Sense::Damage));
    assert_near(guess.position, at(0.75, 3.42));
    assert!(stage.sees(roy, officer));
}

#[test]
fn the_fight_holds_guards_who_are_hurt_dead_and_suspended() {
    let mut stage = loaded("mid-fight");
    let [ann, bob, officer] = named(&mut stage, ["ann", "bob", "officer"]);
    assert_eq!(
        [ann, bob].map(|guard| stage.state_of::<GuardState>(guard)),
        [GuardState::Combat, GuardState::Down]
    );
    assert_eq!(
        [ann, bob].map(|guard| *stage.get::<Condition>(guard)),
        [Condition::Injured, Condition::Dead]
    );
    assert_eq!(stage.get::<Post>(bob).position, at(-10.0, -10.0));
    assert_eq!(points(&mut stage, "body")[0].source(), Some(bob));
    let sentry = stage.ask(|sentry: Single<Entity, (With<Suspended>, Without<Name>)>| *sentry);
    assert_eq!(stage.get::<NavAgent>(sentry).motion, Motion::Rooted);

    assert_eq!(stage.get::<Pose>(officer).position(), at(0.25, 6.0));
    assert!(stage.get::<Emitter>(officer).emits("footsteps"));
    assert_eq!(points(&mut stage, "gunshot").len(), 5);
}

#[test]
fn the_fight_goes_on_from_news_that_was_still_pending() {
    let mut stage = loaded("mid-fight");
    let [red, roy, ann, officer] = named(&mut stage, ["red", "roy", "ann", "officer"]);
    assert!(!points(&mut stage, "flush")[0].is_live());
    stage.tick();
    let known = stage.get::<Memory>(red).of(officer).unwrap();
    assert_eq!((known.sense, known.position), (Sense::Custom("radar".into()), at(1.0, 7.0)));
    assert!(stage.noticed_by(ann).contains(&"flush"));

    stage.run_until(15.0, |stage| {
        [roy, ann].iter().all(|who| stage.messages::<Shot>().any(|shot| shot.shooter == *who))
    });
    assert!(stage.messages::<Shot>().all(|shot| shot.target == Some(officer)));
    assert!(!stage.journal().iter().any(|line| line.contains("bob is dead")), "that is old news");
}

#[test]
fn the_search_holds_searchers_a_hidden_thief_a_held_door_and_a_climber() {
    let mut stage = loaded("mid-search");
    let [ann, bob, thief, door] = named(&mut stage, ["ann", "bob", "thief", "door"]);
    assert_eq!(clock(&mut stage), (2, 446));
    for (guard, goal) in [(ann, at(-3.5, -6.0)), (bob, at(-7.8, -4.5))] {
        assert_eq!(stage.state_of::<GuardState>(guard), GuardState::Search);
        assert_eq!(stage.get::<NavAgent>(guard).goal(), Some(goal));
        let lost = stage.get::<Memory>(guard).threat().unwrap();
        assert_eq!(
            (lost.entity(), lost.position, lost.visible),
            (Some(thief), at(-5.0, 3.0), false)
        );
    }
    let stop = stage.get::<Patrol>(ann).0[0];
    assert_eq!((stop.position, stop.wait, stop.facing), (at(-6.0, 6.0), 2.0, Some(Vec3::NEG_Z)));
    assert_eq!(stage.get::<Needs>(bob).0, [DefName::from("tea")]);

    let hidden = stage.get::<Perceivable>(thief);
    assert_eq!((hidden.concealed, hidden.stature, hidden.visibility), (true, 0.5, 0.75));
    let hiding_places = stage.ask(|all: Query<&Transform, With<HidingPlace>>| {
        all.iter().map(|place| place.translation).collect::<Vec<_>>()
    });
    assert_eq!(hiding_places.len(), 2);
    let now = stage.now();
    let likely: Vec<_> = stage.world().resource::<Searches>().likelihoods(now).collect();
    assert!(hiding_places.iter().all(|place| likely.iter().any(|(cell, _)| cell == place)));

    assert!(stage.get::<Door>(door).is_open());
    let climber = stage.ask(|agent: Single<Entity, (With<NavAgent>, Without<Name>)>| *agent);
    assert!(stage.get::<NavAgent>(climber).is_on_link());
    assert_near(stage.position_of(climber), Vec3::new(6.0, 0.86, -3.92));
    let [teapot] = named(&mut stage, ["teapot"]);
    assert_eq!(points(&mut stage, "teapot")[0].source(), Some(teapot));
}

#[test]
fn the_search_goes_on_until_the_thief_is_found_and_the_door_is_locked_again() {
    let mut stage = loaded("mid-search");
    let [thief, door, porter] = named(&mut stage, ["thief", "door", "porter"]);
    let climber = stage.ask(|agent: Single<Entity, (With<NavAgent>, Without<Name>)>| *agent);
    stage.run_until(20.0, |stage| {
        stage.messages::<Spotted>().any(|spotted| spotted.target == thief)
            && stage.get::<Door>(door).state() == DoorState::Locked
            && [porter, climber]
                .iter()
                .all(|agent| stage.get::<NavAgent>(*agent).status() == NavStatus::Arrived)
    });
    assert_near(stage.position_of(climber), Vec3::new(6.0, 2.0, -6.0));
}

#[test]
fn the_hunt_holds_two_flocks_two_wolves_and_a_dog() {
    let mut stage = loaded("mid-hunt");
    let [hunter, actor, dolly, molly] = named(&mut stage, ["hunter", "actor", "dolly", "molly"]);
    assert_eq!(clock(&mut stage), (3, 316));
    assert_eq!(
        [hunter, actor].map(|wolf| stage.state_of::<WolfState>(wolf)),
        [WolfState::Hunting, WolfState::Acting]
    );
    assert_eq!([hunter, actor].map(|wolf| stage.get::<Wolf>(wolf).is_berserk()), [true, false]);
    assert_eq!(
        [dolly, molly].map(|sheep| stage.state_of::<SheepState>(sheep)),
        [SheepState::Moving, SheepState::Idle]
    );
    assert_eq!(stage.get::<Flocking>(dolly).flock, Some(FlockId::Numbered(7)));
    assert_near(stage.position_of(dolly), at(-10.68, -8.63));
    let strays = stage.ask(|strays: Query<&Flocking, (Without<Name>, Without<Frail>)>| {
        strays.iter().map(|stray| stray.flock).collect::<Vec<_>>()
    });
    assert!(matches!(strays[..], [Some(one @ FlockId::FoundedBy(_)), Some(other)] if one == other));

    let [shepherd, boy, dog] = named(&mut stage, ["shepherd", "boy", "dog"]);
    let errand = stage.get::<Dog>(dog);
    assert_eq!(
        (errand.handler(), errand.place(), errand.quarry()),
        (shepherd, at(-8.0, -5.0), Some(hunter))
    );
    assert!(
        !stage.get::<DogHandler>(shepherd).is_ready() && !stage.get::<DogHandler>(boy).is_ready()
    );
    assert_eq!(stage.get::<Watcher>(shepherd).degrees, 60.0);
    assert_eq!(stage.ask(|disarmed: Single<Entity, With<Disarmed>>| *disarmed), boy);
}

#[test]
fn the_hunt_goes_on_to_a_kill_and_the_dogs_go_home() {
    let mut stage = loaded("mid-hunt");
    let [molly, shepherd] = named(&mut stage, ["molly", "shepherd"]);
    assert_eq!(
        stage.tick().ask(|dogs: Query<&Dog>| dogs.iter().count()),
        2,
        "the boy had just sent his"
    );
    stage.run_until(5.0, |stage| *stage.get::<Condition>(molly) == Condition::Dead);
    stage.run_until(20.0, |stage| stage.get::<DogHandler>(shepherd).is_ready());
}

#[test]
fn the_bake_holds_a_scenario_with_roles_given_out() {
    let mut stage = loaded("mid-bake");
    let [ann, bob, cart, gate] = named(&mut stage, ["ann", "bob", "cart", "gate"]);
    assert_eq!(clock(&mut stage), (5, 154));
    assert_eq!(stage.world().resource::<ScenarioRun>().time(), Some(2.125));
    assert_eq!(
        [ann, bob].map(|guard| stage.role_of(guard)),
        [Some(Role::Investigator), Some(Role::Overwatch)]
    );
    assert_eq!(stage.task_of(ann), Some("bell"));
    assert_eq!(stage.get::<Leads>(ann).iter().next().unwrap().position, Vec3::new(-3.0, 0.5, 2.0));
    assert_eq!(stage.position_of(cart), Vec3::new(-4.0, 0.55, 6.0));
    assert_eq!(stage.get::<Door>(gate).state(), DoorState::Locked);
}

#[test]
fn the_bake_lands_on_its_tick_and_the_scenario_meets_its_expectations() {
    let mut stage = loaded("mid-bake");
    let is_floor = |stage: &mut Stage, place| {
        stage.world().resource::<Navigation>().mesh().unwrap().locate(place, 0.1, 0.2).is_some()
    };
    let (was, now_is) = (at(-4.0, 9.0), at(-4.0, 6.0));
    assert!(
        !is_floor(&mut stage, was) && is_floor(&mut stage, now_is),
        "the mesh has yet to learn of the cart"
    );
    stage.run_until(1.0, |stage| is_floor(stage, was) && !is_floor(stage, now_is));
    assert_eq!(clock(&mut stage).1, 162);

    stage.run_until(7.0, |stage| stage.world().resource::<ScenarioRun>().is_over());
    let failures = stage.world().resource::<ScenarioRun>().failures();
    assert!(failures.is_empty(), "{failures}");
}
