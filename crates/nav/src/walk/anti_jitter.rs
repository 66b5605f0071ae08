//! Keeps one who dodges from shaking to and fro.

use glam::Vec2;
use serde::{Deserialize, Serialize};

/// Seconds over which the heading follows the velocity.
const LAG: f32 = 0.3;
/// Seconds after turning back in which it would rather stand than turn back again.
const HOLD: f32 = 0.7;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct AntiJitter {
    /// Its velocity of late.
    heading: Vec2,
    /// Seconds left of `HOLD`.
    hold: f32,
}

impl AntiJitter {
    /// The velocity to take. Only one that `may_wait` is held back.
    pub fn steady(&mut self, velocity: Vec2, may_wait: bool, dt: f32) -> Vec2 {
        self.hold = (self.hold - dt).max(0.0);
        if velocity.dot(self.heading) >= 0.0 {
            self.heading = self.heading.lerp(velocity, (dt / LAG).min(1.0));
        } else if may_wait && self.hold > 0.0 {
            return Vec2::ZERO;
        } else {
            (self.heading, self.hold) = (velocity * (dt / LAG).min(1.0), HOLD);
        }
        velocity
    }

    /// The same for one with nobody near.
    pub fn steady_alone(&mut self, velocity: Vec2, dt: f32) -> Vec2 {
        self.steady(velocity, self.is_about_turn(velocity), dt)
    }

    /// Whether a velocity is sharper a turn than any corner calls for.
    fn is_about_turn(&self, velocity: Vec2) -> bool {
        let along = velocity.dot(self.heading);
        along < 0.0
            && along * along > 0.25 * velocity.length_squared() * self.heading.length_squared()
    }

    /// The way to face while dodging: between where it is bound and where it has been going.
    pub fn bearing(&self, wish: Vec2) -> Vec2 {
        wish + self.heading
    }
}
