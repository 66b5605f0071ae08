//! What the player wants, whether a person or a script.

use std::f32::consts::{PI, TAU};

use bevy::prelude::*;
use bevy_npc_senses::prelude::DefName;
use serde::{Deserialize, Serialize};

/// Radians that the player can look up or down.
const STEEPEST: f32 = 1.5;
/// Radians within which a scripted look counts as on target.
const ON_TARGET: f32 = 0.002;
/// Radians of a scripted turn in one tick: the least, the most, and the share of what is left.
const TURN: (f32, f32, f32) = (0.004, 0.09, 0.16);

/// A demo's own key.
#[derive(Clone, Copy, Debug)]
pub struct Binding {
    /// What rules and scripts call it.
    pub action: &'static str,
    /// The key.
    pub key: KeyCode,
    /// A mouse button that does the same.
    pub button: Option<MouseButton>,
    /// What the list of keys says that it does.
    pub label: &'static str,
}

impl Binding {
    /// A key for an action.
    pub const fn new(action: &'static str, key: KeyCode, label: &'static str) -> Self {
        Self { action, key, button: None, label }
    }

    /// Lets a mouse button do it too.
    pub const fn or(self, button: MouseButton) -> Self {
        Self { button: Some(button), ..self }
    }
}

/// What the player wants this tick. A script starts each tick with no walk, run, crouch or held
/// action, and looking where it last did.
#[derive(Resource, Clone, Debug, Default, Serialize, Deserialize)]
pub struct Intent {
    /// The way to walk, as world X and Z, of length 1 at most.
    pub walk: Vec2,
    /// Whether to run.
    pub run: bool,
    /// Whether to crouch.
    pub crouch: bool,
    yaw: f32,
    pitch: f32,
    pressed: Vec<DefName>,
    held: Vec<DefName>,
}

impl Intent {
    /// Does an action once, on the next tick.
    pub fn press(&mut self, action: &str) {
        if !self.pressed(action) {
            self.pressed.push(action.into());
        }
    }

    /// Holds an action's key down.
    pub fn hold(&mut self, action: &str) {
        if !self.held(action) {
            self.held.push(action.into());
        }
    }

    /// Whether an action's key went down since the last tick.
    pub fn pressed(&self, action: &str) -> bool {
        self.pressed.iter().any(|name| name.as_str() == action)
    }

    /// Whether an action's key is down.
    pub fn held(&self, action: &str) -> bool {
        self.held.iter().any(|name| name.as_str() == action)
    }

    /// Turns left and up by these radians.
    pub fn turn(&mut self, by: Vec2) {
        self.yaw = (self.yaw + by.x).rem_euclid(TAU);
        self.pitch = (self.pitch + by.y).clamp(-STEEPEST, STEEPEST);
    }

    /// Looks this way at once.
    pub fn face(&mut self, direction: Vec3) {
        self.turn(self.angles_to(direction));
    }

    /// Turns a tick's worth from `eye` towards `point`, as a hand would. True once it is there.
    pub fn look_at(&mut self, eye: Vec3, point: Vec3) -> bool {
        let left = self.angles_to(point - eye);
        let step = left.clamp_length_max((left.length() * TURN.2).clamp(TURN.0, TURN.1));
        self.turn(step);
        left.distance(step) < ON_TARGET
    }

    /// The body's rotation.
    pub fn heading(&self) -> Quat {
        Quat::from_rotation_y(self.yaw)
    }

    /// The head's rotation in the world.
    pub fn rotation(&self) -> Quat {
        self.heading() * Quat::from_rotation_x(self.pitch)
    }

    /// Lets go of every key.
    pub(super) fn relax(&mut self) {
        (self.walk, self.run, self.crouch) = (Vec2::ZERO, false, false);
        self.held.clear();
    }

    pub(super) fn end_tick(&mut self) {
        self.pressed.clear();
    }

    fn angles_to(&self, direction: Vec3) -> Vec2 {
        let Some(way) = direction.try_normalize() else { return Vec2::ZERO };
        let yaw = ((-way.x).atan2(-way.z) - self.yaw + PI).rem_euclid(TAU) - PI;
        Vec2::new(yaw, way.y.atan2(way.xz().length()).clamp(-STEEPEST, STEEPEST) - self.pitch)
    }
}
