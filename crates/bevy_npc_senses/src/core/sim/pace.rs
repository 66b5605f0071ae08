//! The speed of something whose position may arrive only now and then, as a remote player's does.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

/// Seconds without a move after which it has stopped, whatever the rate of its updates.
const LONGEST_GAP: f32 = 0.25;
/// Seconds over which uneven moves are averaged.
const WINDOW: f32 = 0.4;
/// Seconds of moves that it takes to tell a speed, from rest.
const WARM_UP: f32 = 0.04;
/// Metres. Less is rounding.
const LEAST_MOVE: f32 = 1e-4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Pace {
    /// Seconds since its last move, and between that and the one before.
    idle: f32,
    gap: f32,
    /// Seconds for which its moves are still taken to be uneven.
    uneven: f32,
    /// Its recent moves, the older counting for less.
    metres: f32,
    seconds: f32,
    velocity: Option<Vec3>,
}

impl Pace {
    /// Takes in a move over `dt` seconds, which may be none, and gives the velocity if that can be told yet.
    pub fn advance(&mut self, step: Vec3, dt: f32) -> Option<Vec3> {
        let length = step.length();
        if length < LEAST_MOVE || dt <= 0.0 {
            self.idle = (self.idle + dt).min(LONGEST_GAP);
            if self.uneven <= 0.0 || self.idle > 2.0 * self.gap || self.idle == LONGEST_GAP {
                self.velocity = Some(Vec3::ZERO);
            }
        } else if self.idle == LONGEST_GAP {
            // How long this first move took cannot be told.
            *self = Self { uneven: WARM_UP + dt, ..default() };
        } else {
            self.uneven = if self.idle > 0.0 { LONGEST_GAP } else { (self.uneven - dt).max(0.0) };
            self.gap = std::mem::take(&mut self.idle) + dt;
            let kept = if self.uneven > 0.0 { (1.0 - self.gap / WINDOW).max(0.0) } else { 0.0 };
            (self.metres, self.seconds) =
                (self.metres * kept + length, self.seconds * kept + self.gap);
            self.velocity = match self.uneven > 0.0 {
                true if self.seconds < WARM_UP => None,
                true => Some(step * (self.metres / self.seconds / length)),
                false => Some(step / dt),
            };
        }
        self.velocity
    }
}
