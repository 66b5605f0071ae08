//! What belongs to a level, and when one level is another.

use bevy::prelude::*;
use bevy_npc_senses::{
    light::Ambient,
    prelude::*,
    save::{PartOfLevel, SaveError},
    scenario::Scenario,
};
use npc_senses_tests::*;

use super::{
    all_named, as_version_2, count, named,
    patches::{door, guard},
    restore, snapshot,
};
use crate::saves::save;

/// A floor and some guards, under a root of their own.
fn wing(stage: &mut Stage, x: f32, guards: &[&'static str]) -> Entity {
    let root = stage.spawn(Transform::from_xyz(x, 0.0, 0.0));
    let floor = stage.block(Vec3::NEG_Y * 0.5, Vec3::new(20.0, 1.0, 20.0));
    stage.insert(floor, ChildOf(root));
    for (name, x) in guards.iter().zip([-4.0, 0.0, 4.0]) {
        let guard = guard(stage, name, at(x, 0.0));
        stage.insert(guard, ChildOf(root));
    }
    root
}

fn guards(stage: &mut Stage) -> Vec<String> {
    let mut names = stage
        .ask(|all: Query<&Name, With<Guard>>| all.iter().map(Name::to_string).collect::<Vec<_>>());
    names.sort();
    names
}

#[test]
fn a_save_of_another_level_is_refused_though_both_have_a_player_and_a_night() {
    let level = |guard_name, door_name, x| {
        let mut stage = Stage::floor(30.0);
        guard(&mut stage, guard_name, at(x, 0.0));
        door(&mut stage, door_name, at(x, 8.0), DoorState::Locked);
        stage.character((Perceivable::default(), Name::new("player")), at(0.0, 12.0), Vec3::Z);
        stage.spawn((Name::new("ambient"), Ambient::new(0.1)));
        stage.settle();
        stage
    };
    let saved = snapshot(&mut level("ann", "gate", -5.0));
    for saved in [as_version_2(&saved), saved] {
        let mut other = level("bob", "vault", 5.0);
        let (before, entities) = (save(&mut other), other.world().entities().count_spawned());
        let error = saved.restore(other.world()).unwrap_err();
        assert!(matches!(error, SaveError::Misfit(_)));
        assert_eq!(
            error.to_string(),
            "the save does not fit this level: it is of another level, as the two have nothing in \
             common: that one has \"ann\", and this one has \"bob\""
        );
        assert!(save(&mut other) == before && other.world().entities().count_spawned() == entities);
    }
}

#[test]
fn unnamed_guards_in_other_places_are_another_levels() {
    let level = |xs: &[f32]| {
        let mut stage = Stage::floor(40.0);
        xs.iter().for_each(|x| _ = stage.guard_at(at(*x, 0.0)));
        stage
    };
    let saved = snapshot(level(&[-15.0, -10.0]).settle());
    assert!(saved.restore(level(&[10.0, 15.0]).world()).is_err());
    assert!(saved.restore(level(&[-14.0, -9.0, 15.0]).world()).is_ok());
}

#[test]
fn one_app_goes_from_level_to_level_and_to_a_patched_one() {
    let mut stage = Stage::bare();
    let player = stage.player_at(at(0.0, 9.0));
    // A menu, with no level at all.
    let cellar = wing(stage.run_for(1.0), 0.0, &["ann"]);
    let ann = named(stage.settle(), "ann");
    let saved = snapshot(stage.insert(ann, Condition::Dead).tick());

    let attic = wing(stage.despawn(cellar), 0.0, &["bob"]);
    assert!(saved.restore(stage.settle().world()).is_err());
    assert_eq!(guards(&mut stage), ["bob"]);

    wing(stage.despawn(attic).run_for(1.0), 0.0, &["ann", "cat"]);
    restore(stage.teleport(player, at(5.0, 9.0)), &saved);
    let ann = named(&mut stage, "ann");
    assert_eq!(
        (guards(&mut stage), *stage.get(ann)),
        (vec!["ann".into(), "cat".into()], Condition::Dead)
    );
    assert_eq!((count::<Perceivable>(&mut stage), stage.position_of(player).x), (1, 0.0));
}

#[test]
fn a_cast_that_is_spawned_again_on_the_same_floor_is_a_new_level() {
    let mut stage = Stage::floor(30.0);
    let ann = guard(&mut stage, "ann", Vec3::ZERO);
    let saved = snapshot(stage.settle());
    guard(stage.despawn(ann), "ann", Vec3::ZERO);
    guard(&mut stage, "bob", at(5.0, 0.0));
    restore(stage.tick(), &saved);
    assert_eq!(guards(&mut stage), ["ann", "bob"]);
}

#[test]
fn a_quick_load_removes_the_second_wave_and_brings_back_the_first() {
    let mut stage = Stage::floor(30.0);
    stage.player_at(at(0.0, 12.0));
    let first = [-4.0, 4.0].map(|x| stage.guard_at(at(x, 0.0)));
    let saved = snapshot(stage.settle());
    stage.despawn(first[0]).despawn(first[1]).tick();
    [-4.0, 0.0, 4.0].into_iter().for_each(|x| _ = stage.guard_at(at(x, 0.0)));
    let report = restore(stage.run_for(1.0), &saved);
    assert_eq!((report.made.len(), report.removed.len(), count::<Guard>(&mut stage)), (2, 3, 2));
}

#[test]
fn a_guard_spawned_in_the_saved_game_does_not_take_over_one_that_a_patch_adds() {
    let level = || {
        let mut stage = Stage::floor(30.0);
        door(&mut stage, "gate", at(0.0, 8.0), DoorState::Closed);
        stage
    };
    let mut old = level();
    let reinforcement = old.settle().guard_at(at(-8.0, 0.0));
    let saved = snapshot(old.insert(reinforcement, Condition::Dead).tick());
    let mut new = level();
    let added = new.guard_at(at(8.0, 0.0));
    restore(&mut new, &saved);
    assert_eq!((count::<Guard>(&mut new), *new.get(added)), (2, Condition::Healthy));
}

#[test]
fn a_cast_that_is_spawned_when_the_navmesh_is_ready_is_the_levels_at_any_frame_rate() {
    let level = |names: &'static [&'static str], rate| {
        let mut stage = Stage::floor(30.0);
        door(&mut stage, "gate", at(0.0, 8.0), DoorState::Closed);
        let spawn = move |mut commands: Commands| {
            names.iter().for_each(|name| _ = commands.spawn((Guard::default(), Name::new(*name))));
        };
        let is_ready = |navigation: Res<Navigation>| navigation.is_settled();
        stage.app.add_systems(Update, spawn.run_if(is_ready.and_then(run_once)));
        stage.at_frame_rate(rate).settle().run_for(0.2);
        stage
    };
    for rate in [20, 144] {
        let (saved, mut patched) =
            (snapshot(&mut level(&["ann", "bob"], 64)), level(&["cat", "ann"], rate));
        restore(&mut patched, &saved);
        assert_eq!(guards(&mut patched), ["ann", "cat"], "{rate} frames a second");
    }
}

#[test]
fn a_scenarios_actors_are_its_levels() {
    let play = |actors: &str| {
        let text = format!(
            "(seconds: 9, level: (boxes: [(center: (0, -0.5, 0), size: (20, 1, 20))]), actors: [{actors}])"
        );
        let mut app = headless_app(1);
        let scenario = Scenario::parse("test", &text, &mut app.world_mut().resource_mut());
        app.add_plugins(scenario.unwrap());
        let mut stage = Stage::on(app);
        stage.run_for(1.0);
        stage
    };
    let ann = r#"(name: "ann", kind: Guard, at: (0, 0, 0))"#;
    let mut patched = play(&format!(r#"(name: "bob", kind: Guard, at: (5, 0, 0)), {ann}"#));
    restore(&mut patched, &snapshot(&mut play(ann)));
    assert_eq!(guards(patched.run_for(1.0)), ["ann", "bob"]);
}

#[test]
fn a_save_from_before_any_level_takes_the_level_away() {
    let mut stage = Stage::bare();
    let saved = snapshot(&mut stage);
    wing(&mut stage, 0.0, &["ann"]);
    restore(stage.settle(), &saved);
    assert_eq!(count::<Guard>(&mut stage), 0);
}

#[test]
fn a_part_that_is_not_loaded_is_neither_destroyed_nor_spawned_in_the_air() {
    let mut stage = Stage::bare();
    wing(&mut stage, 0.0, &["ann"]);
    let west_only = snapshot(stage.settle());
    let east = wing(&mut stage, 20.0, &["bob"]);
    let both = snapshot(stage.insert(east, PartOfLevel).settle());

    // Only what came with the part is the level's.
    let reinforcement = guard(&mut stage, "cat", at(4.0, 4.0));
    restore(stage.insert(reinforcement, ChildOf(east)).tick(), &west_only);
    assert_eq!(guards(&mut stage), ["ann", "bob"]);

    let unloaded = snapshot(stage.despawn(east).tick());
    assert_eq!(restore(&mut stage, &both).absent, ["\"bob\""]);
    assert_eq!(all_named(&mut stage, "bob"), []);

    let east = wing(&mut stage, 20.0, &["bob"]);
    restore(stage.insert(east, PartOfLevel).tick(), &unloaded);
    assert_eq!((guards(&mut stage).len(), count::<Collider>(&mut stage)), (2, 2));
}
