//! When each step of using cover ends, and why.

use super::{
    CoverFault, CoverSeeker, CoverStatus, GunmanDef,
    activity::CoverStep::{self, *},
    gunman::{Fight, Flank, Notes},
};
use crate::{
    machine::{Reason, because},
    navigation::NavStatus,
    senses::Known,
};

/// All that a step's outcome rests on. Of the enemy it holds only a memory.
pub(super) struct Review<'a> {
    pub step: CoverStep,
    pub elapsed: f32,
    pub now: f64,
    /// The enemy to fight, or why there is none.
    pub enemy: Result<&'a Known, Reason>,
    pub seeker: &'a CoverSeeker,
    pub walk: NavStatus,
    /// Metres left of its walk to cover, once it has a path.
    pub walk_left: Option<f32>,
    pub notes: &'a Notes,
    pub fight: &'a Fight,
    pub def: &'a GunmanDef,
}

/// The step that should follow, why, and what that means for its spot.
pub(super) type Outcome = (CoverStep, Reason, SpotOutcome);

/// What the end of a step says about the spot.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum SpotOutcome {
    Nothing,
    /// A peek came to nothing.
    EmptyPeek,
    /// The next spot must be another.
    Useless,
    /// There is none to be had for now.
    NoCover,
}

impl Review<'_> {
    pub fn outcome(&self) -> Option<Outcome> {
        let enemy = match self.enemy {
            Ok(enemy) => enemy,
            Err(_) if self.step == InTheOpen => return None,
            Err(why) => return lead_to(InTheOpen, why),
        };
        match self.step {
            InTheOpen => None,
            Seek => self.seek(),
            Peek => self.peek(enemy),
            Shoot => self.shoot(enemy),
            Hide => self.hide(),
        }
    }

    fn seek(&self) -> Option<Outcome> {
        let is_near = self.walk_left.is_some_and(|left| left <= self.def.arrival_distance);
        match self.seeker.cover() {
            None if self.seeker.status() == CoverStatus::NothingFound => {
                Some((InTheOpen, because("no_cover", "it found no cover"), SpotOutcome::NoCover))
            }
            Some(_) if is_near && self.fight.fault.is_none() => {
                lead_to(Peek, because("near_spot", "it is nearly at its spot"))
            }
            _ if self.time_is_up() => Some((
                InTheOpen,
                because("cover_unreached", "it could not get to cover"),
                SpotOutcome::NoCover,
            )),
            _ => None,
        }
    }

    fn peek(&self, enemy: &Known) -> Option<Outcome> {
        if let Some(outcome) = self.leave_spot(self.fight.fault) {
            return Some(outcome);
        }
        if enemy.in_sights() && self.fight.has_turn {
            return lead_to(Shoot, because("sees_enemy", "it sees the enemy"));
        }
        if self.notes.until.is_none() && self.elapsed > self.def.walk_timeout {
            return Some((
                Seek,
                because("spot_unreachable", "it cannot get to its spot"),
                SpotOutcome::Useless,
            ));
        }
        // It does not duck while it is still making out what it sees.
        let making_out =
            enemy.visible && !enemy.in_sights() && self.elapsed < self.def.walk_timeout;
        if !self.time_is_up() || making_out {
            None
        } else if enemy.in_sights() && self.fight.wants_turn {
            lead_to(Hide, because("squad_shooting", "enough of its squad are shooting"))
        } else if self.fight.empty_peeks + 1 >= self.def.empty_peeks {
            Some((
                Seek,
                because("empty_peeks", "its peeks from here come to nothing"),
                SpotOutcome::Useless,
            ))
        } else {
            Some((
                Hide,
                because("empty_peek", "it peeked, and had nobody to shoot at"),
                SpotOutcome::EmptyPeek,
            ))
        }
    }

    fn shoot(&self, enemy: &Known) -> Option<Outcome> {
        let (least, most) = self.def.shoot_time;
        let why = match self.fight.fault {
            _ if self.elapsed < least => return None,
            _ if !enemy.visible => because("target_gone", "the target is gone"),
            _ if self.fight.masked => because("no_clear_shot", "it has no clear shot"),
            Some(_) => because("cover_lost", "its cover no longer counts"),
            None if self.elapsed >= most => because("burst_fired", "it has fired its burst"),
            None => return None,
        };
        Some((
            Hide,
            why,
            if self.notes.fired { SpotOutcome::Nothing } else { SpotOutcome::EmptyPeek },
        ))
    }

    fn hide(&self) -> Option<Outcome> {
        if self.fight.flank == Flank::Asked {
            return match self.seeker.status() {
                CoverStatus::Found => lead_to(
                    Seek,
                    because("flanks", "the enemy stays put, so it goes round the flank"),
                ),
                _ => self.leave_spot(self.danger()),
            };
        }
        if let Some(outcome) = self.leave_spot(self.danger()) {
            Some(outcome)
        } else if !self.time_is_up() {
            None
        } else if self.fight.empty_peeks >= self.def.empty_peeks {
            Some((
                Seek,
                because("empty_peeks", "its peeks from here come to nothing"),
                SpotOutcome::Useless,
            ))
        } else {
            lead_to(Peek, because("hid_enough", "it has hidden long enough"))
        }
    }

    /// What is wrong with its spot as a place to hide. A line of fire can wait for the next peek.
    fn danger(&self) -> Option<CoverFault> {
        self.fight.fault.filter(|fault| *fault != CoverFault::NoLineOfFire)
    }

    fn leave_spot(&self, fault: Option<CoverFault>) -> Option<Outcome> {
        let why = match fault {
            _ if self.seeker.cover().is_none() => because("no_spot", "it has no spot"),
            _ if self.now < self.fight.steady_until => return None,
            Some(CoverFault::Gone) => because("spot_gone", "its spot is gone"),
            Some(CoverFault::Exposed) => because("exposed", "its cover no longer hides it"),
            Some(CoverFault::TooNear) => because("enemy_too_near", "the enemy is too near"),
            Some(CoverFault::NoLineOfFire) => {
                because("no_line_of_fire", "it has no line of fire from here")
            }
            None if is_blocked(self.walk) => {
                return Some((
                    Seek,
                    because("spot_unreachable", "it cannot get to its spot"),
                    SpotOutcome::Useless,
                ));
            }
            None => return None,
        };
        lead_to(Seek, why)
    }

    fn time_is_up(&self) -> bool {
        self.notes.until.is_some_and(|until| self.elapsed >= until)
    }
}

/// Whether a walk has ended anywhere but at its goal.
pub(super) fn is_blocked(walk: NavStatus) -> bool {
    walk.is_over() && walk != NavStatus::Arrived
}

fn lead_to(step: CoverStep, why: Reason) -> Option<Outcome> {
    Some((step, why, SpotOutcome::Nothing))
}
