//! Bevy's scene files hold type paths and private fields, so those are part of the release too.

use std::collections::BTreeMap;

use bevy::{prelude::*, reflect::serde::TypedReflectDeserializer};
use bevy_npc_senses::prelude::*;
use npc_senses_tests::*;
use ron::value::RawValue;
use serde::{Deserialize, de::DeserializeSeed};

use super::text_of;

/// What the tests need of a scene file. Bevy's own reader is a feature that the project leaves off.
#[derive(Deserialize)]
struct SceneFile {
    entities: BTreeMap<u64, SceneEntity>,
}

#[derive(Deserialize)]
struct SceneEntity {
    components: BTreeMap<String, Box<RawValue>>,
}

fn registry_of(stage: &mut Stage) -> AppTypeRegistry {
    stage.world().resource::<AppTypeRegistry>().clone()
}

fn spawn_scene(stage: &mut Stage, text: &str) -> Vec<Entity> {
    let registry = registry_of(stage);
    let registry = registry.read();
    let scene: SceneFile = ron::from_str(text).unwrap();
    let spawn = |written: &SceneEntity| {
        let entity = stage.spawn(());
        for (path, text) in &written.components {
            let registration =
                registry.get_with_type_path(path).unwrap_or_else(|| panic!("{path} is gone"));
            let value = TypedReflectDeserializer::new(registration, &registry)
                .deserialize(&mut ron::Deserializer::from_str(text.get_ron()).unwrap())
                .unwrap_or_else(|error| panic!("{path}: {error}"));
            let component = registration
                .data::<ReflectComponent>()
                .unwrap_or_else(|| panic!("{path} is no component"));
            component.insert(&mut stage.world().entity_mut(entity), &*value, &registry);
        }
        entity
    };
    scene.entities.values().map(spawn).collect()
}

#[test]
fn every_reflected_type_keeps_its_path() {
    for (version, count) in [(1, 91), (2, 151)] {
        let (registry, paths) =
            (registry_of(&mut Stage::bare()), text_of(version, "type-paths.txt"));
        let lost: Vec<_> = paths
            .lines()
            .filter(|path| registry.read().get_with_type_path(path).is_none())
            .collect();
        assert_eq!(paths.lines().count(), count);
        assert!(
            lost.is_empty(),
            "give these their old `#[type_path]` and `#[type_name]`: {lost:#?}"
        );
    }
}

#[test]
fn a_guard_from_a_released_scene_finishes_its_errand_and_patrols() {
    let mut stage = Stage::floor(16.0);
    let [guard] = spawn_scene(stage.settle(), &text_of(1, "guard.scn.ron"))[..] else {
        panic!("the scene is one guard")
    };
    assert_eq!(stage.get::<Guard>(guard).def, "guard");
    assert_eq!(stage.get::<NavAgent>(guard).keys, [DefName::from("brass")]);
    assert_eq!(
        (stage.state_of(guard), stage.task_of(guard)),
        (GuardState::Investigate, Some("flush"))
    );

    stage.run_until_state(guard, GuardState::Inspect, 5.0);
    assert!(apart(stage.position_of(guard), at(-5.0, -5.0)) <= 2.0);
    stage.run_until(30.0, |stage| apart(stage.position_of(guard), at(4.0, 5.0)) < 0.5);
}

#[test]
fn every_component_is_read_from_a_released_scene() {
    let mut stage = Stage::bare();
    assert_eq!(spawn_scene(&mut stage, &text_of(2, "every-component.scn.ron")).len(), 90);
}
