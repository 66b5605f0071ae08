//! Walking, for scripted players.

use bevy::prelude::*;
use bevy_npc_senses::prelude::*;
use serde::{Deserialize, Serialize};

use super::Intent;

/// Metres within which a corner counts as passed.
const PASSED: f32 = 0.2;
/// Metres that a goal may move before the route is planned again.
const SAME_GOAL: f32 = 0.3;
/// Ticks after which it is planned again anyway, in case the player was pushed off it.
const FRESH_FOR: u32 = 48;
/// Metres from the goal at which the player starts to slow.
const BRAKING: f32 = 0.4;

/// A scripted player's route over the navmesh. Keep one in the script's resource.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Walk {
    goal: Vec3,
    /// The next one last.
    corners: Vec<Vec3>,
    ticks_left: u32,
}

impl Walk {
    /// Steers from `feet` towards `goal`; call it every tick. True once the player is there, or as
    /// near as there is a way. The route leads through closed doors, which the script must open.
    pub fn to(&mut self, goal: Vec3, feet: Vec3, paths: &Paths, intent: &mut Intent) -> bool {
        if self.ticks_left == 0 || self.goal.distance(goal) > SAME_GOAL {
            let path = paths.find(&NavAgent::default(), feet, goal);
            self.corners = path.map_or(vec![goal], |path| path.points().collect());
            self.corners.reverse();
            (self.goal, self.ticks_left) = (goal, FRESH_FOR);
        }
        self.ticks_left -= 1;
        while self.corners.pop_if(|corner| corner.xz().distance(feet.xz()) < PASSED).is_some() {}
        let Some(next) = self.corners.last() else { return true };
        let way = (*next - feet).xz();
        intent.walk = match self.corners.len() {
            1 => (way / BRAKING).clamp_length_max(1.0),
            _ => way.normalize_or_zero(),
        };
        false
    }

    /// Turns the head, from `eye`, towards where the route goes next.
    pub fn look_ahead(&self, eye: Vec3, intent: &mut Intent) {
        const FAR_ENOUGH: f32 = 1.2;
        let far = |corner: &&Vec3| corner.xz().distance(eye.xz()) > FAR_ENOUGH;
        if let Some(corner) = self.corners.iter().rev().find(far) {
            intent.look_at(eye, corner.with_y(eye.y));
        }
    }
}
