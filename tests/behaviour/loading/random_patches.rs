//! Random levels, random play and random patches, against a plain model of who should win.

use std::collections::BTreeMap;

use bevy::prelude::*;
use bevy_npc_senses::{light::Lamp, prelude::*, sim::SimId};
use npc_senses_tests::*;
use rand::{RngExt, SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg32;

use super::{restore, snapshot};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Guard,
    Door,
    Lamp,
}

/// One thing, in a level or in play.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Thing {
    kind: Kind,
    is_named: bool,
    place: IVec2,
    /// A guard is dead, a door is locked, or a lamp is out.
    is_off: bool,
    /// It holds a key, takes one, or shines further.
    is_tuned: bool,
}

/// Things by their numbers, which only the test knows.
type Things = BTreeMap<u32, Thing>;

#[derive(Component)]
struct Number(u32);

/// Each number has a plot 10 m square to itself, so that no two could be taken for each other.
fn random_thing(number: u32, rng: &mut Pcg32) -> Thing {
    Thing {
        kind: [Kind::Guard, Kind::Door, Kind::Lamp][rng.random_range(0..3)],
        is_named: rng.random(),
        place: IVec2::new(number as i32 % 5, number as i32 / 5) * 10 - 20,
        is_off: rng.random_bool(0.2),
        is_tuned: rng.random_bool(0.2),
    }
}

fn spawn(stage: &mut Stage, number: u32, thing: Thing) {
    let mut entity = stage.world().spawn((Number(number), Transform::default()));
    match thing.kind {
        Kind::Guard => entity.insert(Guard::default()),
        Kind::Door => entity.insert((Door::default(), Shapes::cuboid(0.6, 1.0, 0.05))),
        Kind::Lamp => entity.insert(Lamp::point(8.0)),
    };
    if thing.is_named {
        entity.insert(Name::new(format!("thing {number}")));
    }
    set(entity, thing);
}

fn set(mut entity: EntityWorldMut, thing: Thing) {
    entity.get_mut::<Transform>().unwrap().translation =
        at(thing.place.x as f32, thing.place.y as f32);
    let key = thing.is_tuned.then(|| DefName::from("brass"));
    if let Some(mut door) = entity.get_mut::<Door>() {
        door.set_state(if thing.is_off { DoorState::Locked } else { DoorState::Closed });
        door.key = key;
    } else if let Some(mut lamp) = entity.get_mut::<Lamp>() {
        (lamp.lit, lamp.range) = (!thing.is_off, if thing.is_tuned { 9.0 } else { 8.0 });
    } else {
        entity.get_mut::<NavAgent>().unwrap().keys = key.into_iter().collect();
        entity.insert(if thing.is_off { Condition::Dead } else { Condition::Healthy });
    }
}

/// What is in the game, each with its number if it has not been spawned by a load.
fn census(stage: &mut Stage) -> Vec<(Option<u32>, Thing)> {
    let mut all = stage.world().query_filtered::<EntityRef, (With<SimId>, With<Transform>)>();
    let read = |entity: EntityRef| {
        let (kind, is_off, is_tuned) = if let Some(door) = entity.get::<Door>() {
            assert!(entity.contains::<Collider>());
            (Kind::Door, door.state() == DoorState::Locked, door.key.is_some())
        } else if let Some(lamp) = entity.get::<Lamp>() {
            (Kind::Lamp, !lamp.lit, lamp.range > 8.5)
        } else {
            let keys = &entity.get::<NavAgent>().unwrap().keys;
            (Kind::Guard, entity.get() == Some(&Condition::Dead), !keys.is_empty())
        };
        let place = entity.get::<Transform>().unwrap().translation.xz().round().as_ivec2();
        let thing = Thing { kind, is_named: entity.contains::<Name>(), place, is_off, is_tuned };
        (entity.get::<Number>().map(|number| number.0), thing)
    };
    all.iter(stage.world()).map(read).collect()
}

fn build(things: &Things, rng: &mut Pcg32) -> Stage {
    let mut stage = Stage::floor(56.0);
    // Characters who stay where they are put keep the model simple.
    stage.defs(r#"guards: {"guard": (stationary: true)}"#);
    let mut order: Vec<_> = things.iter().collect();
    order.shuffle(rng);
    order.into_iter().for_each(|(number, thing)| spawn(&mut stage, *number, *thing));
    stage
}

/// Changes some, takes some out, and adds some of the numbers given.
fn vary(things: &Things, new: std::ops::Range<u32>, step: IVec2, rng: &mut Pcg32) -> Things {
    let mut varied = things.clone();
    // The first always stays, or it might be another level.
    varied.retain(|number, _| *number == 0 || rng.random_bool(0.8));
    for thing in varied.values_mut() {
        thing.place += step * i32::from(rng.random_bool(0.3));
        thing.is_off ^= rng.random_bool(0.3);
        thing.is_tuned ^= rng.random_bool(0.3);
    }
    for number in new {
        let thing = random_thing(number, rng);
        varied.extend(rng.random_bool(0.6).then_some((number, thing)));
    }
    varied
}

fn play(stage: &mut Stage, level: &Things, played: &Things) {
    let mut all = stage.settle().world().query::<(Entity, &Number)>();
    for (entity, number) in all.iter(stage.world()).map(|(it, n)| (it, n.0)).collect::<Vec<_>>() {
        match played.get(&number) {
            Some(thing) => set(stage.world().entity_mut(entity), *thing),
            None => _ = stage.despawn(entity),
        }
    }
    let new = played.iter().filter(|(number, _)| !level.contains_key(number));
    new.for_each(|(number, thing)| spawn(stage, *number, *thing));
    stage.tick();
}

fn expected(level: &Things, played: &Things, patched: &Things) -> Things {
    fn pick<T: PartialEq>(before: T, played: T, patched: T) -> T {
        if played == before { patched } else { played }
    }
    let merged = |number: &u32| match (level.get(number), played.get(number), patched.get(number)) {
        (Some(before), Some(ours), Some(theirs)) => Some(Thing {
            place: pick(before.place, ours.place, theirs.place),
            is_off: pick(before.is_off, ours.is_off, theirs.is_off),
            is_tuned: pick(before.is_tuned, ours.is_tuned, theirs.is_tuned),
            ..*ours
        }),
        (Some(_), ..) => None,
        (None, ours, theirs) => ours.or(theirs).copied(),
    };
    played.keys().chain(patched.keys()).filter_map(|it| Some((*it, merged(it)?))).collect()
}

#[test]
fn nothing_is_lost_from_the_save_or_from_the_patch() {
    for seed in 0..40 {
        let rng = &mut Pcg32::seed_from_u64(seed);
        let mut level: Things = (0..13).map(|it| (it, random_thing(it, rng))).collect();
        level.entry(0).and_modify(|first| first.is_named = true);
        let played = vary(&level, 13..17, IVec2::new(0, 2), rng);
        let patched = vary(&level, 17..21, IVec2::new(2, 0), rng);
        let mut old = build(&level, rng);
        play(&mut old, &level, &played);
        let saved = snapshot(&mut old);

        let mut new = build(&patched, rng);
        if seed % 2 == 0 {
            let abandoned = vary(&patched, 21..25, IVec2::new(0, -2), rng);
            play(&mut new, &patched, &abandoned);
        }
        restore(&mut new, &saved);
        // A save of the loaded game holds all the same.
        let mut newer = build(&patched, rng);
        restore(&mut newer, &snapshot(new.tick()));

        let expected = expected(&level, &played, &patched);
        for found in [census(&mut new), census(&mut newer)] {
            for (number, thing) in &expected {
                // Unnamed things that were spawned in play have nothing to be told apart by.
                let is_spawned = |n| !level.contains_key(&n) && !patched.contains_key(&n);
                let is_same =
                    |n| n == *number || !thing.is_named && is_spawned(n) && is_spawned(*number);
                let is_it = |it: &(Option<u32>, Thing)| it.1 == *thing && it.0.is_none_or(is_same);
                let got = found.iter().find(|it| it.0 == Some(*number) || it.1 == *thing);
                assert!(found.iter().any(is_it), "seed {seed}: {got:?} is not {thing:?}");
            }
            assert_eq!(found.len(), expected.len(), "seed {seed}");
        }
    }
}
