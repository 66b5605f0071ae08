//! Characters that are written in RON.

mod extending;
mod faults;
mod heirs;
mod idle;
mod nesting;
mod places;
mod repeating;
mod rules;

use bevy::prelude::*;
use bevy_npc_senses::{brain::StateName, prelude::*};
use npc_senses_tests::*;

/// Someone at the origin of an open floor, facing +Z, whose brain has these fields.
fn with_brain(fields: &str) -> (Stage, Entity) {
    let mut stage = Stage::floor(40.0);
    stage.defs(&format!(r#"brains: {{"test": ({fields})}}"#));
    let character = stage.character(Brain::named("test"), Vec3::ZERO, Vec3::Z);
    stage.settle();
    (stage, character)
}

fn state(stage: &Stage, character: Entity) -> &'static str {
    stage.get::<BrainState>(character).state().as_str()
}

/// The seconds that it took.
#[track_caller]
fn run_until(stage: &mut Stage, character: Entity, wanted: &str, limit: f32) -> f32 {
    stage.run_until(limit, |stage| state(stage, character) == wanted)
}

fn reason(stage: &Stage, character: Entity) -> &str {
    stage.get::<Machine<StateName>>(character).reason()
}
