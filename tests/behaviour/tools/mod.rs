//! Explanations, the recorder and the inspector.

mod agreement;
mod fired_rules;
mod inspecting;
mod recording;
mod switched_off;
mod verdicts;

use bevy::prelude::*;
use bevy_npc_senses::prelude::*;
use npc_senses_tests::Stage;

fn named_guard(stage: &mut Stage, name: &str, position: Vec3) -> Entity {
    stage.character((Guard::default(), Name::new(name.to_owned())), position, Vec3::NEG_Z)
}

#[track_caller]
fn assert_says(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "`{phrase}` is missing from:\n{text}");
    }
}
