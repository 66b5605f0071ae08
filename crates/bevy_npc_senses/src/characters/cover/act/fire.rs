//! When a gunman shoots and calls out.

use super::{Context, CoverStep, GunmanPartsItem};
use crate::{combat::Calling, senses::Known};

impl GunmanPartsItem<'_, '_> {
    /// Asks its squad for a turn while it has a target, and hands the turn back after a burst.
    pub(super) fn queue_for_turn(&mut self, enemy: &Known, is_up: bool, context: &Context) {
        let has_target = is_up && self.has_target(enemy, context);
        let in_burst = context.step == CoverStep::Shoot;
        let fight = &mut self.gunman.fight;
        fight.wants_turn = in_burst || has_target;
        fight.masked &= fight.wants_turn;
        fight.has_turn &=
            in_burst || has_target && context.sim.since(fight.last_turn) < context.def.shoot_time.1;
    }

    pub(super) fn fire(&mut self, enemy: &Known, context: &Context) {
        let (def, now, fight) = (context.def, context.sim.now(), &self.gunman.fight);
        let is_due = now >= fight.next_shot && context.sim.since(fight.last_turn) >= def.aim_time;
        let limits = (def.attack_range, def.aim_tolerance);
        let aim = || context.firing_line.take_aim((self.pose, self.eye), enemy, limits);
        let is_ready = fight.has_turn && is_due && enemy.is_located();
        let Some(is_clear) = is_ready.then(aim).flatten() else { return };
        let gunman = &mut *self.gunman;
        gunman.fight.masked = !is_clear;
        gunman.fight.next_shot = now + f64::from(def.shot_interval);
        if is_clear {
            (gunman.notes.fired, gunman.fight.empty_peeks) = (true, 0);
            context.actions.fire(self.pose, self.eye.position(), enemy, def.shot);
        }
    }

    pub(super) fn call_out(&mut self, enemy: &Known, context: &Context) {
        let calling = Calling::new(context.def.call, context.def.call_interval, 0.0);
        let next_call = &mut self.gunman.fight.next_call;
        context.actions.call_out(self.pose, enemy, calling, next_call, context.sim);
    }

    fn has_target(&self, enemy: &Known, context: &Context) -> bool {
        enemy.is_located()
            && enemy.position.distance(self.pose.position()) <= context.def.attack_range
    }
}
