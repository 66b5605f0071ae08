//! Animals that flock, hide among the flock, and hunt.

use bevy::prelude::*;

/// Sheep, wolves and dogs.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct FlockPlugin;

impl Plugin for FlockPlugin {
    fn build(&self, _: &mut App) {}
}

/// Makes a scenario's actor a sheep.
#[cfg(feature = "scenario")]
pub(crate) fn cast_sheep(_actor: &mut EntityWorldMut, _def: crate::defs::DefName) {}

/// Makes a scenario's actor a wolf.
#[cfg(feature = "scenario")]
pub(crate) fn cast_wolf(_actor: &mut EntityWorldMut, _def: crate::defs::DefName) {}
