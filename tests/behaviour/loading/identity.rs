//! Entities are matched to a save whatever order they were spawned in.

use std::any::TypeId;

use bevy::{ecs::relationship::RelationshipHookMode, prelude::*};
use bevy_npc_senses::{prelude::*, save::SaveKey, scenario::Happening, sim::SimId};
use npc_senses_tests::*;
use rand::{RngExt, SeedableRng, seq::SliceRandom};

use super::{Model, count, parent_of, restore, snapshot};
use crate::{released, replay::assert_same};

/// Each has a model of its own name, which is how a test knows it after a load.
const CAST: [&str; 9] =
    ["ann", "bob", "player", "door", "wardrobe", "gunman", "sheep", "east/lookout", "west/lookout"];

/// Spawns the cast into [`Stage::two_rooms`], and gives the level's root.
fn spawn_cast(stage: &mut Stage, order: &[&'static str], named: bool) -> Entity {
    let root = stage.spawn(Transform::default());
    for &part in order {
        let entity = match part {
            "ann" => stage.guard_at(at(-6.0, 5.0)),
            "bob" => stage.guard_at(at(6.0, 5.0)),
            "player" => stage.player_at(at(6.0, -6.0)),
            "door" => stage.door(DoorState::Closed),
            "wardrobe" => stage.character(HidingPlace, at(7.0, 0.0), Vec3::X),
            "gunman" => stage.character(Gunman::default(), at(-3.0, -6.0), Vec3::Z),
            "sheep" => stage.character(Sheep::default(), at(-5.0, -3.0), Vec3::Z),
            "east/lookout" => stage.guard_at(at(2.0, 7.0)),
            _ => stage.guard_at(at(-2.0, 7.0)),
        };
        let (parent, name) = match part.split_once('/') {
            Some((wing, name)) => {
                (stage.spawn((Name::new(wing), Transform::default(), ChildOf(root))), name)
            }
            None => (root, part),
        };
        stage.insert(entity, (Model(part), ChildOf(parent), Name::new(name)));
        if !named {
            stage.world().entity_mut(entity).remove::<Name>();
        }
    }
    root
}

/// Each model, with the id and place of its entity, and what else the level gave it.
fn census(stage: &mut Stage) -> Vec<(&'static str, SimId, Vec3, [bool; 3])> {
    type Gifts = (Has<Collider>, Has<ChildOf>, Has<HidingPlace>);
    stage.ask(|all: Query<(Option<&Model>, &SimId, &Transform, Gifts)>| {
        let row = |(model, id, place, gifts): (Option<&Model>, &SimId, &Transform, (_, _, _))| {
            (
                model.map_or("bare", |model| model.0),
                *id,
                place.translation,
                <[bool; 3]>::from(gifts),
            )
        };
        all.iter().sort::<&SimId>().map(row).collect::<Vec<_>>()
    })
}

#[test]
fn a_level_that_is_spawned_again_without_a_new_seed_is_matched() {
    for named in [true, false] {
        let mut stage = Stage::two_rooms();
        let root = spawn_cast(&mut stage, &CAST, named);
        let saved = snapshot(stage.settle().emit("flush", at(-3.0, 2.0)).run_for(4.0));
        let expected = census(&mut stage);
        spawn_cast(stage.despawn(root).tick(), &CAST, named);
        let report = restore(stage.tick(), &saved);
        assert_eq!(census(&mut stage), expected, "named: {named}");
        assert_eq!((report.matched.len(), report.made.len(), report.removed.len()), (9, 0, 0));
    }
}

#[test]
fn unnamed_entities_of_a_kind_go_by_their_order_and_are_reported() {
    let mut stage = Stage::two_rooms();
    spawn_cast(&mut stage, &["ann", "bob", "door", "wardrobe", "player"], false);
    let (saved, expected) = (snapshot(stage.settle().run_for(1.0)), census(&mut stage));
    let mut other = Stage::two_rooms();
    spawn_cast(&mut other, &["player", "wardrobe", "ann", "door", "bob"], false);
    assert_eq!(restore(&mut other, &saved).ambiguous, ["an unnamed guard"]);
    assert_eq!(census(&mut other), expected);
}

#[test]
fn one_of_three_unnamed_guards_that_has_gone_leaves_the_others_their_own_state() {
    let mut stage = Stage::floor(20.0);
    let guards = [-4.0, 0.0, 4.0].map(|x| stage.guard_at(at(x, 0.0)));
    let saved = snapshot(stage.settle());
    let report = restore(stage.despawn(guards[1]), &saved);
    assert_eq!(stage.position_of(guards[2]), at(4.0, 0.0));
    assert_eq!(stage.position_of(report.made[0].entity), Vec3::ZERO);
}

#[test]
fn a_key_that_the_game_sets_beats_names_and_order() {
    let level = |order: [(&str, &str, f32); 2]| {
        let mut stage = Stage::floor(20.0);
        let guards = order.map(|(key, name, x)| {
            let identity = (SaveKey::new(key), Name::new(name.to_owned()));
            stage.character((Guard::default(), identity), at(x, 0.0), Vec3::Z)
        });
        (stage, guards)
    };
    let (mut stage, [gate, _]) = level([("gate", "Ann", -4.0), ("tower", "Bob", 4.0)]);
    let saved = snapshot(stage.settle().insert(gate, Condition::Injured).tick());
    let (mut other, [tower, gate]) = level([("tower", "Ann", 4.0), ("gate", "Bob", -4.0)]);
    assert_eq!(restore(&mut other, &saved).ambiguous, [""; 0]);
    assert_eq!(
        [gate, tower].map(|it| *other.get::<Condition>(it)),
        [Condition::Injured, Condition::Healthy]
    );
}

#[test]
fn in_any_spawn_order_the_game_goes_on_exactly() {
    let play_on = |stage: &mut Stage| {
        stage.forget::<Happening>().emit("teapot_crash", at(-5.0, 0.0)).run_for(8.0);
        (stage.messages::<Happening>().cloned().collect::<Vec<_>>(), census(stage))
    };
    for seed in 0..8 {
        let mut rng = rand_pcg::Pcg32::seed_from_u64(seed);
        let mut shuffled = || {
            let (mut stage, mut order) = (Stage::two_rooms(), CAST);
            order.shuffle(&mut rng);
            spawn_cast(stage.seed(seed), &order, true);
            stage.run_for(rng.random_range(0.5..9.0));
            stage
        };
        let (mut original, mut loaded) = (shuffled(), shuffled());
        assert_eq!(restore(&mut loaded, &snapshot(&mut original)).ambiguous, [""; 0]);
        let (expected, found) = (play_on(&mut original), play_on(&mut loaded));
        assert!(expected.0.len() > 10);
        assert_same(&found.0, &expected.0, &format!("seed {seed}"));
        assert_eq!(found.1, expected.1, "seed {seed}");
    }
}

#[test]
fn each_instance_of_a_scene_gets_an_id_of_its_own() {
    let mut editor = Stage::floor(20.0);
    let guard = editor.character((Guard::default(), Name::new("guard")), Vec3::ZERO, Vec3::X);
    let types = editor.world().resource::<AppTypeRegistry>().clone();
    let types = types.read();

    let mut stage = Stage::floor(20.0);
    let guards = [-4.0, 0.0, 4.0].map(|x| {
        // This is how Bevy spawns a scene: one component at a time, each over any that is there.
        let mut instance = stage.world().spawn_empty();
        for component in [TypeId::of::<Guard>(), TypeId::of::<Name>(), TypeId::of::<SimId>()] {
            let reflect = types.get_type_data::<ReflectComponent>(component).unwrap();
            let stored = reflect.reflect(editor.world().entity(guard)).unwrap();
            let (stored, hooks) = (stored.as_partial_reflect(), RelationshipHookMode::Skip);
            reflect.apply_or_insert_mapped(&mut instance, stored, &types, &mut (), hooks);
        }
        instance.insert(Transform::from_translation(at(x, 0.0))).id()
    });
    let saved = snapshot(stage.settle());
    restore(stage.emit("flush", at(0.0, 6.0)).run_for(2.0), &saved);
    assert_eq!(count::<Guard>(&mut stage), 3);
    assert_eq!(guards.map(|guard| stage.position_of(guard).x), [-4.0, 0.0, 4.0]);
}

#[test]
fn a_version_1_save_loads_into_a_level_that_has_been_spawned_again() {
    for name in released::SAVES {
        let saved = released::fixture(name);
        let mut plain = released::level_of(name);
        restore(&mut plain, &saved);
        let expected = crate::saves::save(&mut plain);

        // The same cast again under a new root, the unnamed first, with later ids.
        let mut stage = released::level_of(name);
        restore(&mut stage, &saved);
        let root = stage.spawn(Transform::default());
        let cast = stage.ask(|all: Query<(Entity, &SimId, Has<Name>), Without<InterestPoint>>| {
            all.iter()
                .sort::<&SimId>()
                .map(|(entity, _, named)| (entity, named))
                .collect::<Vec<_>>()
        });
        let (named, unnamed): (Vec<_>, Vec<_>) = cast.iter().partition(|(_, named)| *named);
        for &(entity, _) in unnamed.into_iter().chain(named) {
            stage.insert(entity, (SimId::default(), ChildOf(root)));
        }
        let report = restore(&mut stage, &saved);
        assert_eq!((report.made.len(), report.removed.len()), (0, 0), "{name}");
        for &(entity, _) in &cast {
            assert_eq!(parent_of(&mut stage, entity), Some(root), "{name}");
            stage.world().entity_mut(entity).remove::<ChildOf>();
        }
        assert!(crate::saves::save(&mut stage) == expected, "{name}");
    }
}
