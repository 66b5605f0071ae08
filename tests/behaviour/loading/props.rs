//! Props stay, come back and are put down as the save has them.

use bevy::prelude::*;
use bevy_npc_senses::{
    prelude::*,
    save::{LoadAppExt, SaveAppExt},
    sim::SimId,
};
use npc_senses_tests::*;
use serde::{Deserialize, Serialize};

use super::{Model, count, parent_of, restore, snapshot};

#[derive(Component, Serialize, Deserialize)]
#[require(SimId)]
pub struct Vase;

pub fn with_vases() -> Stage {
    let mut stage = Stage::floor(20.0);
    stage.app.save_component::<Vase>("vase");
    stage.app.respawn_with::<Vase>(|vase| _ = vase.insert(Model("vase")));
    stage
}

fn world_position(stage: &mut Stage, entity: Entity) -> Vec3 {
    stage.tick().get::<GlobalTransform>(entity).translation()
}

#[test]
fn a_prop_that_got_an_id_after_the_save_is_left_as_it_was() {
    let mut stage = Stage::floor(20.0);
    let [radio, teapot] =
        [1.0, 2.0].map(|x| stage.spawn((Model("prop"), Transform::from_xyz(x, 1.0, 0.0))));
    let saved = snapshot(stage.settle());
    stage.point(Interest::on("flush", radio));
    stage.insert(teapot, ImpactNoise::thrown("teapot_crash"));
    let grenade = stage.spawn(ImpactNoise::thrown("explosion"));
    let report = restore(stage.tick(), &saved);
    assert_eq!([radio, teapot].map(|prop| stage.position_of(prop).x), [1.0, 2.0]);
    assert_eq!((report.kept.len(), report.removed[0].entity), (2, grenade));
    assert_eq!((count::<ImpactNoise>(&mut stage), count::<SimId>(&mut stage)), (0, 0));
}

#[test]
fn a_prop_that_had_an_id_in_the_save_is_found_in_a_fresh_level() {
    let level = || {
        let mut stage = Stage::floor(20.0);
        let teapot = stage.spawn((Name::new("teapot"), Transform::from_xyz(1.0, 1.0, 0.0)));
        let radio = stage.spawn(Transform::from_xyz(2.0, 1.0, 0.0));
        (stage, teapot, radio)
    };
    let (mut stage, teapot, radio) = level();
    stage.settle().teleport(teapot, at(5.0, 5.0)).point(Interest::on("teapot", teapot));
    stage.point(Interest::on("flush", radio));
    let saved = snapshot(stage.tick());
    let (mut fresh, teapot, radio) = level();
    assert_eq!(restore(&mut fresh, &saved).made.len(), 0);
    assert_eq!(fresh.position_of(teapot), at(5.0, 5.0));
    let sources = fresh.ask(|points: Query<(&InterestPoint, &SimId)>| {
        points.iter().sort::<&SimId>().map(|(point, _)| point.source()).collect::<Vec<_>>()
    });
    assert_eq!(sources, [Some(teapot), Some(radio)]);
}

#[test]
fn a_despawned_prop_comes_back_under_its_scaled_parent_with_its_model() {
    let mut stage = with_vases();
    stage.spawn(Transform::from_xyz(9.0, 0.0, 0.0));
    let root = stage.spawn(Transform::from_scale(Vec3::splat(0.01)));
    let vase = stage.spawn((Vase, Transform::from_xyz(300.0, 100.0, 0.0), ChildOf(root)));
    let saved = snapshot(stage.settle());
    let vase = restore(stage.despawn(vase), &saved).made[0].entity;
    assert_eq!((parent_of(&mut stage, vase), stage.get::<Model>(vase).0), (Some(root), "vase"));
    assert!(world_position(&mut stage, vase).distance(Vec3::new(3.0, 1.0, 0.0)) < 1e-4);

    let report = restore(stage.despawn(root), &saved);
    assert_eq!(report.misfits, ["the parent of an unnamed vase cannot be found"]);
    assert!(
        world_position(&mut stage, report.made[0].entity).distance(Vec3::new(3.0, 1.0, 0.0)) < 1e-4
    );
}

#[test]
fn a_carried_prop_is_put_down_and_one_that_was_carried_is_picked_up() {
    let mut stage = with_vases();
    let shelf = stage.spawn((Name::new("shelf"), Transform::from_xyz(3.0, 1.0, 0.0)));
    let [first, second] =
        [0.0, 1.0].map(|z| stage.spawn((Vase, Transform::from_xyz(0.0, 0.0, z), ChildOf(shelf))));
    let player = stage.player_at(at(-5.0, 0.0));
    let hand =
        stage.spawn((Name::new("hand"), Transform::from_xyz(0.3, 1.0, 0.0), ChildOf(player)));
    let saved = snapshot(stage.insert(second, ChildOf(hand)).settle());
    stage.insert(first, (ChildOf(player), Transform::default())).insert(second, ChildOf(shelf));
    restore(stage.teleport(player, at(-8.0, 4.0)).tick(), &saved);
    assert_eq!([first, second].map(|vase| parent_of(&mut stage, vase)), [Some(shelf), Some(hand)]);
    assert_eq!(world_position(&mut stage, first), Vec3::new(3.0, 1.0, 0.0));
}

#[test]
fn a_prop_does_not_go_with_a_carrier_whom_the_load_removes() {
    let mut stage = with_vases();
    let vase = stage.spawn((Vase, Model("first vase"), Transform::from_xyz(3.0, 1.0, 0.0)));
    let saved = snapshot(stage.settle());
    let latecomer = stage.guard_at(at(5.0, 5.0));
    restore(stage.insert(vase, ChildOf(latecomer)).tick(), &saved);
    assert_eq!((count::<Guard>(&mut stage), stage.get::<Model>(vase).0), (0, "first vase"));
    assert_eq!(world_position(&mut stage, vase), Vec3::new(3.0, 1.0, 0.0));
}
