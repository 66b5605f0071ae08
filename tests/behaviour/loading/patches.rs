//! A save from before a patch loads into the patched level, and neither loses anything.

use bevy::prelude::*;
use bevy_npc_senses::{
    authoring::Outfit,
    evidence::Expected,
    light::Lamp,
    prelude::*,
    save::{LoadAppExt, SaveAppExt, Snapshot},
    sim::{SimId, Who},
};
use npc_senses_tests::*;
use serde::{Deserialize, Serialize};

use super::{all_named, as_version_2, count, named, restore, snapshot};
use crate::released;

const LEAF: Vec3 = Vec3::new(1.2, 2.0, 0.1);

pub fn door(stage: &mut Stage, name: &'static str, place: Vec3, state: DoorState) -> Entity {
    let door = stage.block(place + Vec3::Y, LEAF);
    stage.insert(door, (Door::new(LEAF, state), Name::new(name)));
    door
}

pub fn guard(stage: &mut Stage, name: &'static str, place: Vec3) -> Entity {
    stage.character((Guard::default(), Name::new(name)), place, Vec3::NEG_Z)
}

/// A save of a level after some play, in both the present form and the one before.
fn both_versions(stage: &mut Stage) -> [Snapshot; 2] {
    let saved = snapshot(stage.run_for(1.0));
    [as_version_2(&saved), saved]
}

fn keys(stage: &Stage, agent: Entity) -> Vec<&'static str> {
    stage.get::<NavAgent>(agent).keys.iter().map(|key| key.as_str()).collect()
}

#[test]
fn what_a_patch_adds_stays_as_the_level_made_it() {
    let mut old = Stage::floor(30.0);
    let ann = guard(&mut old, "ann", at(-8.0, 0.0));
    for saved in both_versions(old.settle().insert(ann, Condition::Injured)) {
        let mut new = Stage::floor(30.0);
        let bob = guard(&mut new, "bob", at(8.0, 0.0));
        let vault = door(&mut new, "vault", at(0.0, 8.0), DoorState::Locked);
        let lamp = new.spawn((Lamp::point(8.0), Transform::from_xyz(0.0, 2.5, 0.0)));
        let ann = guard(&mut new, "ann", at(-8.0, 0.0));
        // Nothing of the game that was going on before the load is left on them.
        new.settle().emit("flush", at(8.0, 8.0)).run_for(2.0).despawn(vault);
        new.get_mut::<Lamp>(lamp).lit = false;

        assert_eq!(restore(&mut new, &saved).added.len(), 3);
        let vault = named(new.run_for(1.0), "vault");
        assert_eq!(new.get::<Door>(vault).state(), DoorState::Locked);
        assert!(new.world().entity(vault).contains::<Collider>() && new.get::<Lamp>(lamp).lit);
        assert!(apart(new.position_of(bob), at(8.0, 0.0)) < 0.01);
        assert_eq!(*new.get::<Condition>(ann), Condition::Injured);
        new.emit("flush", at(8.0, 6.0)).run_until_state(bob, GuardState::Inspect, 6.0);
        assert_eq!(new.problems(), [""; 0]);
    }
}

#[test]
fn what_a_patch_adds_stays_beside_a_save_that_the_first_release_wrote() {
    let mut stage = released::level_of("mid-search");
    guard(&mut stage, "newcomer", at(6.0, 6.0));
    let report = restore(&mut stage, &released::fixture("mid-search"));
    assert_eq!((report.added.len(), report.removed.len()), (1, 0));
    let ann = named(&mut stage, "ann");
    assert_eq!((count::<Guard>(&mut stage), stage.state_of(ann)), (3, GuardState::Search));
}

#[test]
fn a_patch_moves_a_door_and_a_patrol_and_gives_a_guard_a_key() {
    let level = |shift: f32, key: Option<&'static str>| {
        let mut stage = Stage::floor(30.0);
        let gate = door(&mut stage, "gate", at(shift, 8.0), DoorState::Closed);
        let ann = guard(&mut stage, "ann", at(-8.0, 0.0));
        stage.insert(ann, Patrol::through([at(-8.0, 0.0), at(-8.0 + shift, -8.0)]));
        stage.get_mut::<NavAgent>(ann).keys.extend(key.map(DefName::from));
        (stage, gate, ann)
    };
    let (mut old, gate, ann) = level(0.0, None);
    old.settle().run_for(2.0).get_mut::<Door>(gate).set_state(DoorState::Open);
    old.get_mut::<NavAgent>(ann).keys.push("found".into());
    let (saved, walked_to) = (snapshot(old.tick()), old.position_of(ann));

    let (mut new, gate, ann) = level(6.0, Some("brass"));
    restore(&mut new, &saved);
    assert_eq!(new.position_of(gate), Vec3::new(6.0, 1.0, 8.0));
    assert!(new.get::<Door>(gate).is_open());
    assert_eq!((new.position_of(ann), keys(&new, ann)), (walked_to, vec!["found", "brass"]));
    new.run_until(10.0, |stage| apart(stage.position_of(ann), at(-2.0, -8.0)) < 0.3);
    let navigation = new.world().resource::<Navigation>();
    assert!(navigation.near_door(at(6.0, 8.0), 0.1) && !navigation.near_door(at(0.0, 8.0), 1.0));
}

#[test]
fn where_both_changed_a_value_play_wins_and_an_older_save_wins_outright() {
    let level = |state, x| {
        let mut stage = Stage::floor(30.0);
        let gate = door(&mut stage, "gate", at(x, 8.0), state);
        (stage, gate)
    };
    let (mut old, gate) = level(DoorState::Closed, 0.0);
    old.settle().get_mut::<Door>(gate).set_state(DoorState::Open);
    for (saved, x) in both_versions(&mut old).into_iter().zip([0.0, 3.0]) {
        let (mut new, gate) = level(DoorState::Locked, 3.0);
        restore(&mut new, &saved);
        assert_eq!((new.get::<Door>(gate).state(), new.position_of(gate).x), (DoorState::Open, x));
    }
}

#[test]
fn a_guard_takes_the_post_that_a_patch_has_moved_it_to() {
    let level = |x: f32, facing| {
        let mut stage = Stage::floor(40.0);
        // Under a scaled parent, as from Blender.
        let root = stage.spawn(Transform::from_scale(Vec3::splat(0.01)));
        let guards = [("still", -15.0), ("away", 12.0)].map(|(name, z)| {
            let parts = (Guard::default(), Name::new(name), ChildOf(root));
            stage.character(parts, at(x, z) * 100.0, facing)
        });
        (stage, guards)
    };
    let (mut old, [_, away]) = level(0.0, Vec3::NEG_Z);
    old.settle().emit("flush", at(-8.0, 12.0)).run_until_state(away, GuardState::Inspect, 8.0);
    let (saved, inspecting_at) = (snapshot(&mut old), old.feet_of(away));

    let (mut new, [still, away]) = level(5.0, Vec3::X);
    restore(&mut new, &saved);
    assert!(apart(new.tick().feet_of(still), at(5.0, -15.0)) < 0.01);
    assert!(apart(new.feet_of(away), inspecting_at) < 0.1);
    new.run_for(25.0);
    for (guard, z) in [(still, -15.0), (away, 12.0)] {
        assert!(apart(new.feet_of(guard), at(5.0, z)) < 0.4, "{}", new.feet_of(guard));
        assert!(new.get::<Pose>(guard).facing().dot(Vec3::X) > 0.99);
    }
}

#[test]
fn of_unnamed_guards_the_same_one_is_dead() {
    let level = |xs: &[f32]| {
        let mut stage = Stage::floor(60.0);
        let guards: Vec<_> = xs.iter().map(|x| stage.guard_at(at(*x, 0.0))).collect();
        (stage, guards)
    };
    let (mut old, guards) = level(&[-20.0, 0.0, 20.0]);
    let [older, saved] = both_versions(old.settle().insert(guards[0], Condition::Dead));
    let patches: [(&[f32], Option<usize>); 5] = [
        (&[10.0, -20.0, 0.0, 20.0], Some(1)),
        (&[10.0, -18.0, 0.0, 20.0], Some(1)),
        (&[20.0, 0.0, -20.0], Some(2)),
        (&[-10.0, 0.0, 20.0], Some(0)),
        (&[0.0, 20.0, 10.0], None),
    ];
    for (index, (xs, expected)) in patches.into_iter().enumerate() {
        // An older save cannot tell a guard who was taken out from one who was moved.
        for saved in [&saved, &older].into_iter().take(if index < 4 { 2 } else { 1 }) {
            let (mut new, guards) = level(xs);
            restore(&mut new, saved);
            let dead = guards.iter().position(|it| *new.get::<Condition>(*it) == Condition::Dead);
            assert_eq!((dead, count::<Guard>(&mut new)), (expected, xs.len()), "{xs:?}");
        }
    }
}

#[test]
fn what_play_destroyed_stays_gone_beside_what_a_patch_adds() {
    let level = |extra: bool| {
        let mut stage = Stage::floor(30.0);
        let guards = [-8.0, 0.0, 8.0].map(|x| stage.guard_at(at(x, 0.0)));
        let gate = door(&mut stage, "gate", at(0.0, 8.0), DoorState::Closed);
        let extra = extra.then(|| stage.guard_at(at(0.0, -8.0)));
        (stage, guards, gate, extra)
    };
    let (mut old, guards, gate, _) = level(false);
    for saved in both_versions(old.settle().despawn(guards[1]).despawn(gate)) {
        let (mut new, guards, _, extra) = level(true);
        let report = restore(&mut new, &saved);
        assert_eq!((report.added[0].entity, report.removed[0].entity), (extra.unwrap(), guards[1]));
        // And so it does in a save of the loaded game.
        let (again, (mut newer, ..)) = (snapshot(new.run_for(1.0)), level(true));
        restore(&mut newer, &again);
        for stage in [&mut new, &mut newer] {
            assert_eq!((count::<Guard>(stage), count::<Door>(stage)), (3, 0));
        }
    }
}

#[test]
fn nobody_misses_what_a_patch_has_moved_changed_or_taken_out() {
    let level = |is_patched: bool| {
        let mut stage = Stage::floor(30.0);
        stage.defs(r#"guards: {"watchman": (roll_call_interval: 3)}"#);
        let watchman = |name| (Guard::from_def("watchman"), Name::new(name));
        let ann = stage.character(watchman("ann"), Vec3::ZERO, Vec3::NEG_Z);
        let shift = if is_patched { 2.0 } else { 0.0 };
        stage.spawn((
            Name::new("goose"),
            Expected::default(),
            Transform::from_xyz(shift, 1.0, -5.0),
        ));
        let state = if is_patched { DoorState::Open } else { DoorState::Closed };
        let gate = door(&mut stage, "gate", at(-2.0, -6.0), state);
        stage.insert(gate, Expected::default());
        if !is_patched {
            stage.character(watchman("bob"), at(10.0, 10.0), Vec3::Z);
            stage.spawn((
                Name::new("bust"),
                Expected::default(),
                Transform::from_xyz(1.0, 1.0, -4.0),
            ));
        }
        (stage, ann)
    };
    let (saved, (mut new, ann)) = (snapshot(level(false).0.settle().run_for(1.0)), level(true));
    assert_eq!(restore(&mut new, &saved).absent, ["\"bob\"", "\"bust\""]);
    assert_eq!(new.run_for(8.0).noticed_by(ann), [""; 0]);
    assert_eq!(all_named(&mut new, "bob"), []);
    let goose = named(&mut new, "goose");
    assert_eq!(new.despawn(goose).run_for(3.0).noticed_by(ann), ["item_gone"]);
}

#[test]
fn a_patch_to_an_outfit_counts_and_a_new_health_station_works() {
    let level = |is_patched: bool| {
        let mut stage = Stage::floor(30.0);
        let mut outfit = Outfit::default();
        (outfit.keys, outfit.emits) = ("iron".into(), "footsteps".into());
        if is_patched {
            (outfit.keys, outfit.emits) = ("brass".into(), "stench".into());
            outfit.needs = "healing".into();
            let station = stage.spawn(Transform::from_translation(at(4.0, 0.0)));
            stage.point(Interest::on("health_station", station));
        }
        let ann = guard(&mut stage, "ann", Vec3::ZERO);
        stage.insert(ann, (outfit, Patrol::through([Vec3::ZERO, at(0.0, 4.0)])));
        (stage, ann)
    };
    let (saved, (mut new, ann)) = (snapshot(level(false).0.settle().run_for(2.0)), level(true));
    new.settle();
    restore(&mut new, &saved);
    let emitter = new.get::<Emitter>(ann);
    assert!(emitter.emits("stench") && !emitter.emits("footsteps"));
    assert_eq!(keys(&new, ann), ["brass"]);
    new.insert(ann, Condition::Injured);
    new.run_until(5.0, |stage| stage.task_of(ann) == Some("health_station"));
}

#[test]
fn a_games_own_component_is_merged_field_by_field_and_migrated_first() {
    #[derive(Component, Serialize, Deserialize)]
    struct OldVitals {
        health: u32,
        most: u32,
    }
    #[derive(Component, Debug, PartialEq, Serialize, Deserialize)]
    struct Vitals {
        now: u32,
        most: u32,
        friend: Option<Who>,
    }
    let mut old = Stage::floor(30.0);
    old.app.save_component::<OldVitals>("vitals");
    guard(&mut old, "bob", at(5.0, 0.0));
    let ann = guard(&mut old, "ann", Vec3::ZERO);
    old.insert(ann, OldVitals { health: 100, most: 100 }).settle();
    old.get_mut::<OldVitals>(ann).health = 40;
    let saved = snapshot(&mut old);

    let mut new = Stage::floor(30.0);
    new.app.save_component::<Vitals>("vitals").migrate_component(
        "vitals",
        1,
        |it: OldVitals, parts| {
            parts.set("vitals", &Vitals { now: it.health, most: it.most, friend: None })
        },
    );
    // The patch also spawns them in another order, so the friend's id is not the saved one.
    let ann = guard(&mut new, "ann", Vec3::ZERO);
    let bob = guard(&mut new, "bob", at(5.0, 0.0));
    let friend = Some(Who { id: *new.get::<SimId>(bob), entity: bob });
    new.insert(ann, Vitals { now: 150, most: 150, friend });
    for _ in 0..2 {
        restore(&mut new, &saved);
        let Vitals { now, most, friend } = *new.get::<Vitals>(ann);
        assert_eq!((now, most, friend.map(|it| it.entity)), (40, 150, Some(bob)));
    }
}

#[test]
fn the_player_keeps_what_it_brought_from_the_level_before() {
    #[derive(Component, Serialize, Deserialize)]
    struct Purse(u32);
    let level = |gold, entrance| {
        let mut stage = Stage::floor(30.0);
        stage.app.save_component::<Purse>("purse");
        door(&mut stage, "gate", at(0.0, 8.0), DoorState::Closed);
        let player = stage.character((Perceivable::default(), Purse(gold)), entrance, Vec3::Z);
        (stage, player)
    };
    let saved = snapshot(level(50, at(9.0, 0.0)).0.settle());
    let (mut fresh, player) = level(0, at(-9.0, 0.0));
    restore(&mut fresh, &saved);
    assert_eq!((fresh.get::<Purse>(player).0, fresh.position_of(player)), (50, at(9.0, 0.0)));
}

#[test]
fn a_thing_that_a_patch_takes_out_stays_in_the_players_hand() {
    let level = |has_vase: bool| {
        let mut stage = super::props::with_vases();
        door(&mut stage, "gate", at(0.0, 8.0), DoorState::Closed);
        let vase = has_vase.then(|| stage.spawn((super::props::Vase, Transform::default())));
        let player = stage.player_at(at(3.0, 0.0));
        (stage, player, vase)
    };
    let (mut old, player, vase) = level(true);
    let saved = snapshot(old.settle().insert(vase.unwrap(), ChildOf(player)));
    let (mut new, player, _) = level(false);
    let vase = restore(&mut new, &saved).made[0].entity;
    assert_eq!(new.get::<ChildOf>(vase).parent(), player);
}
