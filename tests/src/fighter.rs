//! The two kinds of character that fight, for stories that hold for both.

use bevy::prelude::*;
use bevy_npc_senses::prelude::*;

use crate::Stage;

/// One who fights.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fighter {
    /// A stock guard.
    Guard,
    /// A stock gunman.
    Gunman,
}

impl Fighter {
    /// Each kind.
    pub const BOTH: [Self; 2] = [Self::Guard, Self::Gunman];

    /// Spawns one, on the guards' side.
    pub fn spawn(self, stage: &mut Stage, position: Vec3, facing: Vec3) -> Entity {
        match self {
            Self::Guard => stage.character(Guard::default(), position, facing),
            Self::Gunman => {
                stage.character((Gunman::default(), Faction::named("guards")), position, facing)
            }
        }
    }
}
