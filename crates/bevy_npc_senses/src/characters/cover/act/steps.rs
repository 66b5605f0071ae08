//! Whether a gunman's step has ended, and what beginning one calls for.

use bevy::prelude::*;
use rand::RngExt;

use super::{Context, GunmanPartsItem};
use crate::cover::{
    CoverStatus,
    activity::CoverStep,
    gunman::{Flank, Notes},
    outcome::{Outcome, Review, SpotOutcome},
};

impl GunmanPartsItem<'_, '_> {
    pub(super) fn review(&mut self, context: &Context) -> Option<Outcome> {
        let enemy = self.enemy(context);
        let was_fighting = self.gunman.fight.enemy_stay.is_some();
        if let Ok(enemy) = enemy {
            self.keep_track(enemy, context);
        }
        if was_fighting != enemy.is_ok() && context.step == CoverStep::InTheOpen {
            self.start_afresh();
        }
        let review = Review {
            step: context.step,
            elapsed: context.elapsed,
            now: context.sim.now(),
            enemy,
            seeker: &self.seeker,
            walk: self.agent.status(),
            walk_left: (context.step == CoverStep::Seek).then(|| self.walk_left()).flatten(),
            notes: &self.gunman.notes,
            fight: &self.gunman.fight,
            def: context.def,
        };
        review.outcome()
    }

    pub(super) fn begin(&mut self, came_from: Option<(CoverStep, SpotOutcome)>, context: &Context) {
        let (fight, now) = (&mut self.gunman.fight, context.sim.now());
        match came_from {
            Some((_, SpotOutcome::EmptyPeek)) => fight.empty_peeks += 1,
            Some((_, SpotOutcome::Useless)) => {
                fight.avoid = self.seeker.cover().map(|it| it.position)
            }
            Some((_, SpotOutcome::NoCover)) => {
                (fight.retry_at, fight.avoid) = (now + f64::from(context.def.retry_time), None);
            }
            Some((CoverStep::Seek, _)) if context.step == CoverStep::Peek => {
                fight.steady_until = now + f64::from(context.def.steady_time);
            }
            _ => {}
        }
        let found_flank = fight.flank == Flank::Asked && self.seeker.status() == CoverStatus::Found;
        self.gunman.notes = Notes::default();
        match context.step {
            CoverStep::Seek if found_flank => {
                let fight = &mut self.gunman.fight;
                (fight.flank, fight.fault, fight.empty_peeks) = (Flank::Taken, None, 0);
                self.start_afresh();
            }
            CoverStep::InTheOpen | CoverStep::Seek => {
                self.leave_spot();
                self.start_afresh();
            }
            CoverStep::Hide => {
                let share = context.sim.rng(self.pose.id(), "hide").random();
                self.gunman.notes.until =
                    Some(context.def.hide_time.0.lerp(context.def.hide_time.1, share));
            }
            CoverStep::Peek => self.gunman.fight.avoid = None,
            CoverStep::Shoot => {}
        }
    }
}
