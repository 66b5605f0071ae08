//! Each version 2 save holds what it held, and its game goes on.

use std::collections::{BTreeMap, BTreeSet};

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use bevy_npc_senses::{
    alarm::{AlarmPanel, Alarms},
    civilian::CivilianState,
    combat::{OwnTactics, Strike},
    cover::CoverSeeker,
    faction::{Relation, Relations},
    flock::{Disarmed, Dog},
    guard::{OwnActivity, Unease, UneaseLevel},
    light::{Lamp, Lights},
    navigation::RootMotion,
    prelude::*,
    save::SaveKey,
    senses::Disguise,
    walls::Opening,
};
use npc_senses_tests::*;
use ron::value::RawValue;
use serde::Deserialize;

use super::{SAVES_2, assert_near, clock, loaded, named, points, text_of};

type Parts = BTreeMap<String, Box<RawValue>>;

#[derive(Deserialize)]
struct SaveFile {
    schema: Option<Schema>,
    resources: Parts,
    entities: BTreeMap<u64, SavedEntity>,
}

#[derive(Deserialize)]
struct Schema {
    components: BTreeMap<String, u32>,
    resources: BTreeMap<String, u32>,
}

#[derive(Deserialize)]
struct SavedEntity {
    components: Parts,
}

fn is_alarm_on(stage: &mut Stage) -> bool {
    stage.world().resource::<Alarms>().is_on(Faction::named("guards"))
}

fn has<C: Component>(stage: &Stage, entity: Entity) -> bool {
    stage.app.world().get::<C>(entity).is_some()
}

fn is_at(stage: &Stage, character: Entity, place: Vec3) -> bool {
    stage.position_of(character).distance(place) < 0.5
}

#[test]
fn between_them_the_saves_hold_every_part_that_the_release_registered() {
    let (mut registered, mut held) = (BTreeSet::new(), BTreeSet::new());
    for name in SAVES_2 {
        let save: SaveFile = ron::from_str(&text_of(2, &format!("{name}.snapshot.ron"))).unwrap();
        let schema = save.schema.unwrap();
        registered.extend(schema.components.into_keys().chain(schema.resources.into_keys()));
        held.extend(save.entities.into_values().flat_map(|entity| entity.components.into_keys()));
        let resources = save.resources.into_iter().filter(|(_, ron)| ron.get_ron() != "None");
        held.extend(resources.map(|(name, _)| name));
    }
    assert_eq!((held.len(), held), (78, registered));
}

#[test]
fn the_fight_holds_three_in_cover_and_a_sword_that_is_raised() {
    let mut stage = loaded("depot.mid-fight");
    let [red, roy, ann, bob, sam, cam, officer, thief] =
        named(&mut stage, ["red", "roy", "ann", "bob", "sam", "cam", "officer", "thief"]);
    assert_eq!(clock(&mut stage), (1, 341));
    assert_eq!(
        [red, roy, ann].map(|it| stage.state_of::<GunmanState>(it)),
        [GunmanState::TakeCover, GunmanState::Shoot, GunmanState::TakeCover]
    );
    assert_eq!(
        [ann, sam, bob].map(|it| stage.state_of::<GuardState>(it)),
        [GuardState::Combat, GuardState::Combat, GuardState::Down]
    );
    for (gunman, height, place) in
        [(red, CoverHeight::Low, at(-2.0, -5.2)), (roy, CoverHeight::High, at(4.8, -4.43))]
    {
        let cover = stage.get::<CoverSeeker>(gunman).cover().unwrap();
        assert_eq!(cover.spot.height, height);
        assert_near(cover.position, place);
    }
    assert!(stage.get::<Stance>(red).taking_cover && stage.get::<Stance>(roy).able_to_shoot);
    assert!(stage.get::<OwnTactics>(ann).in_charge() && has::<Suspended>(&stage, cam));
    let threats = [red, ann, sam].map(|it| stage.get::<Memory>(it).threat().unwrap().entity());
    assert_eq!(threats, [officer, officer, thief].map(Some));
    assert_eq!(
        [bob, thief].map(|it| *stage.get::<Condition>(it)),
        [Condition::Dead, Condition::Injured]
    );
    assert_eq!(points(&mut stage, "body")[0].source(), Some(bob));
    assert!(stage.get::<Emitter>(officer).emits("footsteps"));

    stage.record::<Strike>().run_until(0.7, |stage| {
        stage.messages::<Strike>().any(|it| it.lands && it.target == thief)
    });
    stage.run_until(15.0, |stage| {
        [red, roy, ann].iter().all(|who| stage.messages::<Shot>().any(|shot| shot.shooter == *who))
    });
    assert!(stage.messages::<Shot>().all(|shot| shot.target == Some(officer)));
}

#[test]
fn the_guard_at_the_panel_goes_on_to_raise_the_alarm_there() {
    let mut stage = loaded("murder.at-a-panel");
    let [ann, cid, near, far] = named(&mut stage, ["ann", "cid", "near", "far"]);
    assert_eq!(clock(&mut stage), (2, 573));
    assert_eq!([near, far].map(|it| stage.get::<AlarmPanel>(it).working), [false, true]);
    let machine = stage.get::<Machine<GuardState>>(ann);
    assert_eq!((machine.state(), machine.reason_key()), (GuardState::RaiseAlarm, "saw_fall"));
    assert_eq!((stage.task_of(ann), stage.state_of(cid)), (Some("body"), GuardState::Routine));
    assert_near(stage.position_of(ann), at(-9.19, 0.0));
    assert!(!is_alarm_on(&mut stage));

    // It is 0.7 s into the 2 s that this takes.
    stage.run_until(1.75, is_alarm_on);
    assert!(apart(stage.position_of(ann), stage.position_of(far)) < 1.0);
    stage.run_until(5.0, |stage| stage.position_of(cid).distance(at(10.0, 10.0)) > 3.0);
}

#[test]
fn the_search_goes_on_by_torchlight_until_the_alarm_ends() {
    let mut stage = loaded("murder.mid-search");
    let [ann, cid, wardrobe] = named(&mut stage, ["ann", "cid", "wardrobe"]);
    assert_eq!(clock(&mut stage), (2, 1233));
    for (guard, goal) in [(ann, at(4.5, 9.0)), (cid, at(-9.0, 9.0))] {
        assert_eq!(stage.state_of::<GuardState>(guard), GuardState::Search);
        assert_eq!(stage.get::<NavAgent>(guard).goal(), Some(goal));
        assert_near(stage.get::<Memory>(guard).threat().unwrap().position, at(0.0, -6.0));
    }
    assert_eq!(stage.get::<Unease>(ann).level(), UneaseLevel::Alarmed);
    assert!(
        is_alarm_on(&mut stage)
            && stage.get::<Lamp>(ann).lit
            && has::<HidingPlace>(&stage, wardrobe)
    );

    assert!(stage.run_until(30.0, |stage| !is_alarm_on(stage)) > 10.0);
    stage.run_until(30.0, |stage| {
        is_at(stage, ann, Vec3::ZERO) && is_at(stage, cid, at(10.0, 10.0))
    });
    assert!(!stage.get::<Lamp>(ann).lit);
}

#[test]
fn those_in_the_queue_wait_their_turn_and_all_get_through_without_touching() {
    let mut stage = loaded("gate.in-a-queue");
    let guards = named(&mut stage, ["ann", "bob", "cid", "dee", "eli", "fay"]);
    let goals = [6.0, -6.0].map(|x| [-3.0, 0.0, 3.0].map(|z| at(x, z))).concat();
    let [gate] = named(&mut stage, ["gate"]);
    assert_eq!(clock(&mut stage), (3, 211));
    assert_eq!(
        guards.map(|it| stage.get::<NavAgent>(it).is_giving_way()),
        [false, false, false, true, true, true]
    );
    assert_eq!(guards.map(|it| stage.get::<NavAgent>(it).goal().unwrap())[..], goals);
    assert_near(stage.position_of(guards[2]), at(-0.19, 0.2));
    assert_eq!(stage.get::<Door>(gate).state(), DoorState::Open);

    stage.run_until(25.0, |stage| {
        let places = guards.map(|it| stage.position_of(it));
        for (index, place) in places.iter().enumerate() {
            assert!(places[..index].iter().all(|other| apart(*place, *other) > 0.54), "{places:?}");
        }
        guards.iter().zip(&goals).all(|(guard, goal)| is_at(stage, *guard, *goal))
            && stage.get::<Door>(gate).state() == DoorState::Closed
    });
}

/// Plays until it is at `goal`. It may neither jump nor lose height on the way.
#[track_caller]
fn goes_on_up(stage: &mut Stage, character: Entity, goal: Vec3) {
    let mut before = stage.position_of(character);
    stage.run_until(15.0, |stage| {
        let now = stage.position_of(character);
        assert!(now.distance(before) < 0.12 && now.y > before.y - 0.02, "from {before} to {now}");
        before = now;
        is_at(stage, character, goal)
    });
}

#[test]
fn the_climber_goes_on_up_the_ladder() {
    let mut stage = loaded("terrace.on-a-ladder");
    let [climber] = named(&mut stage, ["climber"]);
    assert_eq!(clock(&mut stage), (4, 191));
    assert_near(stage.position_of(climber), Vec3::new(-0.5, 1.02, 6.0));
    let link = stage.get::<NavAgent>(climber).crossing().unwrap().link();
    assert_eq!((link.kind, link.cost), ("ladder".into(), 1.5));
    assert!(stage.world().resource::<Navigation>().links().any(|(.., kind)| kind == "drop"));
    goes_on_up(&mut stage, climber, Vec3::new(5.0, 3.0, 6.0));
}

#[test]
fn the_rider_goes_on_up_with_the_lift() {
    let mut stage = loaded("terrace.on-a-lift");
    let [rider, lift] = named(&mut stage, ["rider", "lift"]);
    assert_eq!(clock(&mut stage), (4, 286));
    assert_near(stage.position_of(rider), Vec3::new(-1.05, 1.5, -6.0));
    assert_eq!(stage.get::<NavAgent>(rider).crossing().unwrap().link().kind, "lift");
    stage.run_watching(1.0, |stage| {
        assert_near(stage.position_of(rider), stage.position_of(lift) + Vec3::Y * 0.1)
    });
    goes_on_up(&mut stage, rider, Vec3::new(5.0, 3.0, -6.0));
}

#[test]
fn the_night_holds_evidence_unease_and_a_coat_that_is_believed() {
    let mut stage = loaded("night.uneasy");
    let [ann, bob, thief, door, lamp, hatch] =
        named(&mut stage, ["ann", "bob", "thief", "door", "yard lamp", "hatch"]);
    assert_eq!(clock(&mut stage), (5, 179));
    assert_eq!(stage.ask(|lights: Lights| lights.ambient()), Some(0.15));
    assert!(stage.ask(move |lights: Lights| lights.on(thief)) > 0.9, "it is under the porch lamp");
    assert_eq!(
        [ann, bob].map(|it| stage.get::<Unease>(it).level()),
        [UneaseLevel::Uneasy, UneaseLevel::Calm]
    );
    assert_eq!(
        (stage.state_of(ann), stage.task_of(ann)),
        (GuardState::Investigate, Some("teapot"))
    );
    assert_eq!(*stage.get::<Condition>(bob), Condition::Down);
    assert_eq!(stage.get::<Disguise>(thief).faction, "guards");
    assert!(stage.get::<Memory>(ann).impression_of(thief).unwrap().is_fooled());
    assert!(
        stage.get::<Door>(door).is_open()
            && !stage.get::<Lamp>(lamp).lit
            && !stage.get::<Opening>(hatch).open
    );
    assert_eq!(
        ["door_open", "lamp_out", "item_gone"].map(|def| points(&mut stage, def).len()),
        [1; 3]
    );
    assert!(!stage.ask(|all: Query<&Name>| all.iter().any(|name| name.as_str() == "goose")));

    stage
        .run_until(45.0, |stage| !stage.get::<Door>(door).is_open() && stage.get::<Lamp>(lamp).lit);
    assert_eq!(
        stage.get::<Unease>(ann).level(),
        UneaseLevel::Alarmed,
        "the old evidence still counts"
    );
    assert_eq!(stage.messages::<Spotted>().count(), 0);
}

#[test]
fn the_civilian_flees_on_round_the_thief_and_tells_the_guard() {
    let mut stage = loaded("flight.fleeing");
    let [eve, thief, ann] = named(&mut stage, ["eve", "thief", "ann"]);
    assert_eq!(clock(&mut stage), (6, 174));
    assert_eq!(
        (stage.state_of(eve), stage.state_of(ann)),
        (CivilianState::Flee, GuardState::Routine)
    );
    assert_near(stage.position_of(eve), at(4.24, 7.76));
    assert_eq!(stage.get::<Memory>(eve).threat().unwrap().entity(), Some(thief));

    stage.run_until(15.0, |stage| {
        assert!(apart(stage.position_of(eve), stage.position_of(thief)) > 3.5);
        stage.get::<Memory>(ann).threat().is_some()
    });
    assert!(apart(stage.position_of(eve), stage.position_of(ann)) < 3.0);
    stage.run_until_state(ann, GuardState::Combat, 10.0);
}

#[test]
fn the_hunt_goes_on_to_a_kill_and_the_dog_comes_home() {
    let mut stage = loaded("pasture.mid-hunt");
    let [dolly, molly, polly, hunter, actor, shepherd, boy, dog] =
        named(&mut stage, ["dolly", "molly", "polly", "hunter", "actor", "shepherd", "boy", "dog"]);
    assert_eq!(clock(&mut stage), (7, 226));
    assert_eq!(
        [hunter, actor].map(|it| stage.state_of::<WolfState>(it)),
        [WolfState::Hunting, WolfState::Acting]
    );
    assert_eq!(
        [dolly, molly].map(|it| stage.state_of::<SheepState>(it)),
        [SheepState::Moving, SheepState::Idle]
    );
    let flocks = [dolly, molly, polly].map(|it| stage.get::<Flocking>(it).flock.unwrap());
    assert!(flocks[0] == flocks[1] && flocks[0] != flocks[2]);
    let errand = stage.get::<Dog>(dog);
    assert_eq!((errand.handler(), errand.place()), (shepherd, at(-2.0, 10.0)));
    assert!(!stage.get::<DogHandler>(shepherd).is_ready() && has::<Disarmed>(&stage, boy));

    stage.run_until(5.0, |stage| *stage.get::<Condition>(molly) == Condition::Dead);
    stage.run_until(30.0, |stage| stage.get::<DogHandler>(shepherd).is_ready());
}

#[test]
fn the_house_holds_what_the_game_gave_in_code() {
    let mut stage = loaded("house.with-the-games-parts");
    let [ann, bob, eve, table, teapot, lantern, vase] =
        named(&mut stage, ["ann", "bob", "eve", "table", "teapot", "lantern", "vase"]);
    assert_eq!(clock(&mut stage), (8, 134));
    assert_eq!([teapot, lantern].map(|it| stage.get::<ChildOf>(it).parent()), [table, bob]);
    assert_eq!(stage.get::<SaveKey>(teapot).0, "best teapot");
    assert!(has::<ImpactNoise>(&stage, teapot) && has::<RootMotion>(&stage, bob));
    assert_eq!(points(&mut stage, "teapot")[0].source(), Some(vase));
    assert_eq!(stage.ask(|off: Single<&Name, With<Disabled>>| off.to_string()), "cid");

    stage.tick();
    assert_eq!(stage.get::<NavAgent>(bob).keys, [DefName::from("brass")]);
    assert_eq!(stage.get::<NavAgent>(eve).keys, ["iron", "tin"].map(DefName::from));
    assert_eq!([bob, eve].map(|it| stage.get::<Needs>(it).0[0].as_str()), ["tea", "rest"]);
    let regard =
        stage.ask(move |relations: Relations| [ann, bob].map(|it| relations.between(it, eve)));
    assert_eq!(regard, [Relation::Friendly, Relation::Neutral].map(Some));

    assert_eq!(
        stage.run_for(12.0).state_of::<GuardState>(ann),
        GuardState::Inspect,
        "that is the game's to end"
    );
    stage.get_mut::<OwnActivity>(ann).finish();
    stage.run_until_state(ann, GuardState::Routine, 1.0);
}
