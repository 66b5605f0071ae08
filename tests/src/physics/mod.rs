//! The engine that the tests play on, under one set of names: Rapier, or Avian with the feature `avian`.

#![allow(missing_docs, reason = "these are the engines' own items, or stand for them")]

#[cfg_attr(feature = "avian", path = "avian.rs")]
#[cfg_attr(not(feature = "avian"), path = "rapier.rs")]
mod engine;

use bevy::prelude::*;
use bevy_npc_senses::scenario::headless_app_on;
pub use engine::*;

/// The library's, on this engine.
pub fn headless_app(threads: usize) -> App {
    headless_app_on(ENGINE, threads)
}
