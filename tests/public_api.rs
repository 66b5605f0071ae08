//! The built-in behaviours, compiled here as a game's own would be: against the public API alone.

#![allow(dead_code, unused_imports, reason = "a library's API has no users inside a test")]

#[path = "../crates/bevy_npc_senses/src/activities/mod.rs"]
mod activities;
#[path = "../crates/bevy_npc_senses/src/characters/civilian/mod.rs"]
mod civilian;
#[path = "../crates/bevy_npc_senses/src/characters/companion/mod.rs"]
mod companion;
#[path = "../crates/bevy_npc_senses/src/characters/cover/mod.rs"]
mod cover;
#[path = "../crates/bevy_npc_senses/src/characters/flock/mod.rs"]
mod flock;
#[path = "../crates/bevy_npc_senses/src/characters/guard/mod.rs"]
mod guard;

use bevy::prelude::*;
// What their `crate::` paths mean here.
use bevy_npc_senses::*;
use npc_senses_tests::{Stage, at};

#[test]
fn a_copy_of_the_guard_outside_the_library_investigates() {
    let plugins = NpcSensesPlugins::default()
        .build()
        .disable::<bevy_npc_senses::activities::BrainPlugin>()
        .disable::<bevy_npc_senses::civilian::CivilianPlugin>()
        .disable::<bevy_npc_senses::companion::CompanionPlugin>()
        .disable::<bevy_npc_senses::guard::GuardPlugin>();
    let mut stage = Stage::with_plugins((plugins, guard::GuardPlugin));
    let copy = stage.character(guard::Guard::default(), Vec3::ZERO, Vec3::Z);
    stage.emit("flush", at(6.0, 0.0)).run_until_state(copy, guard::GuardState::Inspect, 5.0);
}
