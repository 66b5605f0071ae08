//! Parts come, change and split, and old saves still load.

use std::collections::{BTreeMap, BTreeSet};

use bevy::prelude::*;
use bevy_npc_senses::save::{LoadAppExt, SaveAppExt, SaveError};
use npc_senses_tests::*;
use ron::value::RawValue;
use serde::{Deserialize, Serialize};

use super::{restore, snapshot};
use crate::released;

#[derive(Component, Debug, PartialEq, Serialize, Deserialize)]
struct Purse(u32);

#[derive(Component, Debug, PartialEq, Serialize, Deserialize)]
struct Gems(u32);

fn with_guard() -> (Stage, Entity) {
    let mut stage = Stage::floor(10.0);
    let guard = stage.guard_at(Vec3::ZERO);
    (stage, guard)
}

#[test]
fn a_component_that_the_save_never_knew_of_stays_and_one_that_it_did_goes() {
    let (mut stage, guard) = with_guard();
    stage.app.save_component::<Gems>("gems");
    let saved = snapshot(stage.settle());
    stage.app.save_component::<Purse>("purse");
    restore(stage.insert(guard, (Purse(5), Gems(2))), &saved);
    assert_eq!((stage.get::<Purse>(guard).0, stage.world().get::<Gems>(guard)), (5, None));
}

#[test]
fn a_game_splits_a_component_and_changes_a_resource() {
    #[derive(Component, Serialize, Deserialize)]
    struct Wealth {
        gold: u32,
        gems: u32,
    }
    #[derive(Resource, Clone, Serialize, Deserialize)]
    struct Score<T>(T);
    let (mut old, guard) = with_guard();
    old.app.save_component::<Wealth>("purse").save_resource::<Score<u32>>("score");
    old.app.insert_resource(Score(3u32));
    let old_save = snapshot(old.settle().insert(guard, Wealth { gold: 5, gems: 2 }));

    let (mut new, guard) = with_guard();
    new.app
        .save_component::<Purse>("purse")
        .save_component::<Gems>("gems")
        .save_resource::<Score<String>>("score")
        .migrate_component("purse", 1, |old: Wealth, parts| {
            parts.set("gems", &Gems(old.gems))?;
            parts.set("purse", &Purse(old.gold))
        })
        .migrate_component("purse", 2, |Purse(gold), parts| parts.set("purse", &Purse(gold * 100)))
        .migrate_resource("score", 1, |old: Option<Score<u32>>, parts| {
            parts.set("score", &old.map(|score| Score(score.0.to_string())))
        });
    restore(&mut new, &old_save);
    let new_save = snapshot(&mut new);
    restore(&mut new, &new_save);
    assert_eq!((new.get::<Purse>(guard), new.get::<Gems>(guard)), (&Purse(500), &Gems(2)));
    assert_eq!(new.world().resource::<Score<String>>().0, "3");

    let error = new_save.restore(old.world()).unwrap_err();
    assert!(matches!(&error, SaveError::Part { part, .. } if part == "purse"), "{error}");
    assert!(error.to_string().contains("version 3, which is newer"), "{error}");
}

type Parts = BTreeMap<String, Box<RawValue>>;

#[derive(Deserialize)]
struct Body {
    schema: Option<Versions>,
    resources: Parts,
    entities: BTreeMap<u64, SavedEntity>,
}

#[derive(Deserialize)]
struct Versions {
    components: BTreeMap<String, u32>,
    resources: BTreeMap<String, u32>,
}

#[derive(Deserialize)]
struct SavedEntity {
    components: Parts,
}

/// The names of the fields in some RON, at any depth.
fn fields(ron: &str) -> impl Iterator<Item = &str> {
    let outside_strings = ron.split('"').step_by(2);
    let labels =
        outside_strings.flat_map(|text| text.split(['(', ',']).filter_map(|it| it.split_once(':')));
    labels.map(|(label, _)| label).filter(|label| label.starts_with(char::is_lowercase))
}

/// If this fails, a struct has changed what saves hold. Add a migration or a default for the part,
/// and then run the tests with `UPDATE_DOCS=1`.
#[test]
fn the_parts_are_written_as_the_schema_says() {
    let mut parts = BTreeMap::<_, BTreeSet<String>>::new();
    for name in released::SAVES.into_iter().chain(released::SAVES_2) {
        let mut stage = released::level_of(name);
        restore(&mut stage, &released::fixture(name));
        let body: Body = ron::from_str(&crate::saves::save(&mut stage)).unwrap();
        let versions = body.schema.unwrap();
        let components = body.entities.values().flat_map(|entity| &entity.components);
        let components = components.map(|(name, ron)| (name, versions.components[name], ron));
        let resources =
            body.resources.iter().map(|(name, ron)| (name, versions.resources[name], ron));
        for (name, version, ron) in components.chain(resources) {
            let found = fields(ron.get_ron()).map(|field| format!(" {field}"));
            parts.entry(format!("{name} {version}:")).or_default().extend(found);
        }
    }
    let written: Vec<String> = parts
        .into_iter()
        .map(|(part, fields)| [part].into_iter().chain(fields).collect())
        .collect();
    let heading = "# Each part of a save, its version, and the fields in it at any depth.";
    let (path, written) = (
        concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/save-schema.txt"),
        format!("{heading}\n{}\n", written.join("\n")),
    );
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, &written).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap().lines().eq(written.lines()),
        "saves now hold:\n{written}"
    );
}
