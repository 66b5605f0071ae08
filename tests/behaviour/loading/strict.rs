//! The strict call refuses a save of another level, and takes any of its own.

use bevy::prelude::*;
use bevy_npc_senses::{prelude::*, save::SaveError, sim::SimId};
use npc_senses_tests::*;

use super::{
    count,
    props::{Vase, with_vases},
    snapshot,
};
use crate::saves::save;

fn level(guards: &[&'static str]) -> (Stage, Entity) {
    let mut stage = with_vases();
    for (name, x) in guards.iter().zip([-4.0, 0.0, 4.0]) {
        stage.character((Guard::default(), Name::new(*name)), at(x, 0.0), Vec3::Z);
    }
    let loot = stage.spawn((Name::new("loot"), SimId::default(), Transform::default()));
    stage.settle();
    (stage, loot)
}

#[test]
fn a_save_of_another_level_is_refused_and_nothing_changes() {
    let saved = snapshot(&mut level(&["ann", "bob"]).0);
    let (mut other, _) = level(&["ann", "cat"]);
    let (before, entities) = (save(&mut other), other.world().entities().count_spawned());
    let error = saved.restore_strictly(other.world()).unwrap_err();
    assert!(matches!(error, SaveError::Misfit(_)));
    assert_eq!(
        error.to_string(),
        "the save does not fit this level: \"bob\" is only in the save, and nothing rebuilds it; \
         \"cat\" is only in the game"
    );
    assert!(save(&mut other) == before && other.world().entities().count_spawned() == entities);
}

#[test]
fn what_was_despawned_or_comes_and_goes_is_no_misfit() {
    let (mut stage, loot) = level(&["ann"]);
    stage.spawn((Vase, Transform::default()));
    let saved = snapshot(stage.despawn(loot).emit("teapot_crash", at(3.0, 3.0)).tick());
    let (mut fresh, _) = level(&["ann"]);
    let report = saved.restore_strictly(fresh.world()).unwrap();
    assert_eq!(report.to_string(), "matched 1, made 1 and removed 1");
    assert_eq!((report.removed[0].key.as_deref(), count::<Vase>(&mut fresh)), (Some("loot"), 1));
}

#[test]
fn namesakes_whose_order_settles_nothing_are_refused() {
    // What is spawned in play has no authored place to be known by.
    let (mut stage, _) = level(&[]);
    for x in [-4.0, 0.0, 4.0] {
        stage.character((Guard::default(), Name::new("guard")), at(x, 0.0), Vec3::Z);
    }
    let first = stage.ask(|all: Query<(Entity, &SimId), With<Guard>>| {
        all.iter().sort::<&SimId>().next().unwrap().0
    });
    let saved = snapshot(stage.despawn(first).tick());
    let mut shifted = with_vases();
    shifted.spawn((Name::new("loot"), SimId::default(), Transform::default()));
    shifted.settle().world().spawn_batch([SimId::default(); 2]);
    (0..3).for_each(|_| _ = shifted.spawn((Guard::default(), Name::new("guard"))));
    let error = saved.restore_strictly(shifted.world()).unwrap_err().to_string();
    assert!(error.contains("differ in how many have the key of \"guard\""), "{error}");
}

#[test]
fn a_patched_level_is_refused_however_slight_the_patch() {
    let saved = snapshot(&mut level(&["ann"]).0);
    let mut patched = with_vases();
    let ann = (Guard::default(), Name::new("ann"), NavAgent::default().with_key("brass"));
    patched.character(ann, at(-4.0, 0.0), Vec3::Z);
    patched.spawn((Name::new("loot"), SimId::default(), Transform::default()));
    patched.spawn((Vase, Transform::default()));
    assert_eq!(
        saved.restore_strictly(patched.world()).unwrap_err().to_string(),
        "the save does not fit this level: the level has changed \"ann\"; \
         an unnamed vase is only in the game"
    );
}
