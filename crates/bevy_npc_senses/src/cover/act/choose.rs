//! Has a gunman pick its state, and does what entering one calls for.

use super::{Context, GunmanPartsItem};
use crate::{
    cover::{
        CoverStatus, GunmanState,
        gunman::{Flank, Notes},
        rules::{Situation, SpotOutcome},
    },
    machine::Reason,
    senses::Known,
};

impl GunmanPartsItem<'_, '_> {
    pub(super) fn choose(&mut self, enemy: Result<&Known, Reason>, context: &Context) {
        let is_seeking = self.machine.state() == GunmanState::LookForCover;
        let situation = Situation {
            state: self.machine.state(),
            elapsed: self.machine.elapsed(),
            now: context.sim.now(),
            enemy,
            seeker: &self.seeker,
            walk: self.agent.status(),
            walk_left: is_seeking.then(|| self.walk_left()).flatten(),
            notes: &self.gunman.notes,
            fight: &self.gunman.fight,
            def: context.def,
        };
        let Some((state, why, outcome)) = situation.decide() else { return };
        let fight = &mut self.gunman.fight;
        if (self.machine.state(), state) == (GunmanState::LookForCover, GunmanState::LookForEnemy) {
            fight.steady_until = context.sim.now() + f64::from(context.def.steady_time);
        }
        match outcome {
            SpotOutcome::Nothing => {}
            SpotOutcome::EmptyPeek => fight.empty_peeks += 1,
            SpotOutcome::Useless => fight.avoid = self.seeker.cover().map(|cover| cover.position),
            SpotOutcome::NoCover => {
                fight.retry_at = context.sim.now() + f64::from(context.def.retry_time);
                fight.avoid = None;
            }
        }
        self.machine.enter(state, why);
    }

    pub(super) fn begin(&mut self, context: &Context) {
        self.gunman.notes = Notes::default();
        let found_flank =
            self.gunman.fight.flank == Flank::Asked && self.seeker.status() == CoverStatus::Found;
        match self.machine.state() {
            GunmanState::LookForCover if found_flank => {
                let fight = &mut self.gunman.fight;
                (fight.flank, fight.fault, fight.empty_peeks) = (Flank::Taken, None, 0);
                self.start_afresh();
            }
            GunmanState::Wander | GunmanState::LookForCover => {
                self.leave_spot();
                self.start_afresh();
            }
            GunmanState::TakeCover => {
                self.gunman.notes.until = Some(self.roll(context.def.hide_time, "hide", context));
            }
            GunmanState::LookForEnemy => self.gunman.fight.avoid = None,
            GunmanState::Shoot => {}
        }
    }
}
