//! Where a gunman puts its feet.

use bevy::prelude::*;

use super::{Context, GunmanPartsItem};
use crate::{
    activities::Stroll,
    combat::Reach,
    navigation::NavStatus,
    senses::{Alertness, Known},
};

/// Metres that it may be jostled off its spot without stepping back.
const JOSTLED: f32 = 0.15;

impl GunmanPartsItem<'_, '_> {
    /// Rests and strolls by turns, but stops to look at anything suspicious.
    pub(super) fn stroll(&mut self, context: &Context) {
        let (def, position) = (context.def, self.pose.position());
        let home = *self.gunman.home.get_or_insert(position);
        self.agent.home.get_or_insert(home);
        let suspect =
            self.memory.prime_suspect().filter(|known| known.alertness > Alertness::Unaware);
        if let Some(suspect) = suspect {
            self.gunman.notes.until = None;
            self.agent.stop();
            self.face(suspect.position);
            return self.gaze.look_at(suspect.aim);
        }
        let stroll = Stroll {
            home,
            radius: def.wander_radius,
            speed: def.walk_speed,
            rest_time: def.rest_time,
        };
        let (rest, walker) =
            ((&mut self.gunman.notes.until, context.elapsed), (self.pose, &mut self.agent));
        if stroll.step(rest, walker, context.navigation, context.sim) {
            self.gaze.look_ahead();
        }
    }

    /// Runs until it is near, and takes the last steps facing the enemy. True once it is there.
    pub(super) fn go_to_spot(&mut self, goal: Vec3, enemy: &Known, context: &Context) -> bool {
        let (def, distance) = (context.def, goal.distance(self.pose.position()));
        let arrived = self.agent.status() == NavStatus::Arrived;
        if arrived && distance > JOSTLED && context.sim.every(def.check_interval, self.pose.id()) {
            self.agent.stop();
        }
        if distance > def.arrival_distance {
            self.agent.go_to(goal, def.run_speed);
            self.agent.face(None);
        } else {
            self.agent.go_to(goal, def.step_speed);
            self.face(enemy.position);
        }
        self.agent.status() == NavStatus::Arrived
    }

    /// With no cover it takes a place in the open, or makes for an enemy that it cannot see.
    pub(super) fn close_in(&mut self, enemy: &Known, context: &Context) {
        let (def, distance) = (context.def, enemy.position.distance(self.pose.position()));
        if enemy.was_seen_within(def.lose_time, context.sim) {
            self.attacker
                .engage(enemy, Reach::new(def.close_range, def.attack_range, def.step_speed));
        } else {
            let radius = self.agent.radius;
            self.agent.go_near(enemy.position, radius, def.step_speed);
        }
        if enemy.visible || distance > def.close_range {
            self.face(enemy.position);
        } else {
            self.agent.face(None);
            self.gaze.look_ahead();
        }
    }

    pub(super) fn face(&mut self, point: Vec3) {
        self.agent.face(Some(point - self.pose.position()));
    }

    /// Metres along its path, so that a spot just through a wall does not count as near.
    pub(super) fn walk_left(&self) -> Option<f32> {
        let leg = |(total, from): (f32, Vec3), to: Vec3| (total + from.distance(to), to);
        match self.agent.status() {
            NavStatus::Arrived => Some(0.0),
            NavStatus::Walking => Some(self.agent.path().fold((0.0, self.pose.position()), leg).0),
            _ => None,
        }
    }
}
