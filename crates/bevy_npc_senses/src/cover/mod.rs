//! Gunmen who fight from cover.

use bevy::prelude::*;

/// Cover spots and gunmen.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct CoverPlugin;

impl Plugin for CoverPlugin {
    fn build(&self, _: &mut App) {}
}

/// Makes a scenario's actor a gunman.
#[cfg(feature = "scenario")]
pub(crate) fn cast_gunman(_actor: &mut EntityWorldMut, _def: crate::defs::DefName) {}
