//! When a gunman shoots and calls out.

use bevy::prelude::*;

use super::{Deed, GunmanPartsItem, GunmanState, Surroundings};
use crate::{
    combat::Shot,
    defs::DefName,
    interest::Interest,
    senses::{Known, Sense},
};

impl GunmanPartsItem<'_, '_> {
    /// Asks its squad for a turn while it has a target, and hands the turn back after a burst.
    pub(super) fn queue_for_turn(&mut self, enemy: &Known, is_up: bool, around: &Surroundings) {
        let has_target = is_up && self.has_target(enemy, around);
        let in_burst = self.machine.state() == GunmanState::Shoot;
        let fight = &mut self.gunman.fight;
        fight.wants_turn = in_burst || has_target;
        fight.masked &= fight.wants_turn;
        fight.has_turn &=
            in_burst || has_target && around.sim.since(fight.last_turn) < around.def.shoot_time.1;
    }

    pub(super) fn fire(&mut self, enemy: &Known, around: &Surroundings) {
        let (def, now, fight) = (around.def, around.sim.now(), &self.gunman.fight);
        let aimed =
            (enemy.position - self.pose.position()).xz().try_normalize().is_none_or(|way| {
                way.angle_to(self.pose.facing().xz()).abs() <= def.aim_tolerance.to_radians()
            });
        let is_due = now >= fight.next_shot && around.sim.since(fight.last_turn) >= def.aim_time;
        if !(fight.has_turn && is_due && aimed && self.has_target(enemy, around)) {
            return;
        }
        let (shooter, from, toward) = (self.pose.who().entity, self.eye.position(), enemy.aim);
        let is_clear = around.firing_line.is_clear(shooter, from, toward);
        let gunman = &mut *self.gunman;
        gunman.fight.masked = !is_clear;
        gunman.fight.next_shot = now + f64::from(def.shot_interval);
        if is_clear {
            (gunman.notes.fired, gunman.fight.empty_peeks) = (true, 0);
            let shot = Shot { shooter, target: enemy.entity(), from, toward };
            around.deeds.push(self.pose.id(), Deed::Fire(shot));
            self.emit(def.shot, around);
        }
    }

    /// Passes on only what it has just sensed itself. A guard does its own calling.
    pub(super) fn call_out(&mut self, enemy: &Known, around: &Surroundings) {
        let now = around.sim.now();
        let first_hand = enemy.in_sights() || enemy.sense == Sense::Damage && enemy.time == now;
        if first_hand && !self.is_guard && now >= self.gunman.fight.next_call {
            self.gunman.fight.next_call = now + f64::from(around.def.call_interval);
            self.emit(around.def.call, around);
        }
    }

    fn has_target(&self, enemy: &Known, around: &Surroundings) -> bool {
        enemy.in_sights()
            && enemy.position.distance(self.pose.position()) <= around.def.attack_range
    }

    fn emit(&self, noise: Option<DefName>, around: &Surroundings) {
        let noise = noise.map(|def| Interest::on(def, self.pose.who().entity));
        noise.into_iter().for_each(|noise| around.deeds.push(self.pose.id(), Deed::Emit(noise)));
    }
}
