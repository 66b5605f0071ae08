//! A pace set by animation.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

/// The most seconds of animation that wait to be walked.
const BACKLOG: f32 = 0.25;

/// An agent with this goes as far along its path as its animation has stepped, so that its feet do
/// not slide. The library still steers it and keeps it on the navmesh.
#[derive(Component, Clone, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
pub struct RootMotion {
    #[reflect(ignore)]
    metres: f32,
    #[reflect(ignore)]
    seconds: f32,
}

impl RootMotion {
    /// Tells how far the root bone has moved in this frame, of `seconds`.
    pub fn advance(&mut self, metres: f32, seconds: f32) {
        if metres.is_finite() && seconds > 0.0 && self.seconds < BACKLOG {
            self.metres += metres.max(0.0);
            self.seconds += seconds.min(BACKLOG);
        }
    }

    /// Metres a second for a tick of `dt` seconds.
    pub(super) fn take_pace(&mut self, dt: f32) -> f32 {
        let share = (dt / self.seconds).min(1.0);
        let metres = self.metres * share;
        (self.metres, self.seconds) = (self.metres - metres, self.seconds * (1.0 - share));
        metres / dt
    }
}
