//! When a gunman changes state, and why.

use super::{
    CoverFault, CoverSeeker, CoverStatus, GunmanDef, GunmanState,
    GunmanState::*,
    gunman::{Fight, Flank, Notes},
};
use crate::{
    combat::reason_to_fight,
    machine::{Reason, because},
    navigation::NavStatus,
    senses::Known,
};

/// All that a gunman's choice rests on. Of the enemy it holds only a memory.
pub(super) struct Situation<'a> {
    pub state: GunmanState,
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

/// A state to enter, why, and what that means for its spot.
pub(super) type Decision = (GunmanState, Reason, SpotOutcome);

/// What a change of state says about the spot.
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

impl Situation<'_> {
    pub fn decide(&self) -> Option<Decision> {
        let enemy = match self.enemy {
            Ok(enemy) => enemy,
            Err(_) if self.state == Wander => return None,
            Err(why) => return enter(Wander, why),
        };
        match self.state {
            Wander => self.wander(enemy),
            LookForCover => self.look_for_cover(),
            LookForEnemy => self.look_for_enemy(enemy),
            Shoot => self.shoot(enemy),
            TakeCover => self.take_cover(),
        }
    }

    fn wander(&self, enemy: &Known) -> Option<Decision> {
        if !self.def.takes_cover || self.now < self.fight.retry_at {
            return None;
        }
        let is_retry = self.fight.retry_at > 0.0;
        let why = if is_retry {
            because("retry_cover", "it is time to try for cover again")
        } else {
            reason_to_fight(enemy.sense)
        };
        enter(LookForCover, why)
    }

    fn look_for_cover(&self) -> Option<Decision> {
        let is_near = self.walk_left.is_some_and(|left| left <= self.def.arrival_distance);
        match self.seeker.cover() {
            None if self.seeker.status() == CoverStatus::NothingFound => {
                Some((Wander, because("no_cover", "it found no cover"), SpotOutcome::NoCover))
            }
            Some(_) if is_near && self.fight.fault.is_none() => {
                enter(LookForEnemy, because("near_spot", "it is nearly at its spot"))
            }
            _ if self.time_is_up() => Some((
                Wander,
                because("cover_unreached", "it could not get to cover"),
                SpotOutcome::NoCover,
            )),
            _ => None,
        }
    }

    fn look_for_enemy(&self, enemy: &Known) -> Option<Decision> {
        if let Some(decision) = self.leave_spot(self.fight.fault) {
            return Some(decision);
        }
        if enemy.in_sights() && self.fight.has_turn {
            return enter(Shoot, because("sees_enemy", "it sees the enemy"));
        }
        if self.notes.until.is_none() && self.elapsed > self.def.walk_timeout {
            return Some((
                LookForCover,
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
            enter(TakeCover, because("squad_shooting", "enough of its squad are shooting"))
        } else if self.fight.empty_peeks + 1 >= self.def.empty_peeks {
            Some((
                LookForCover,
                because("empty_peeks", "its peeks from here come to nothing"),
                SpotOutcome::Useless,
            ))
        } else {
            Some((
                TakeCover,
                because("empty_peek", "it peeked, and had nobody to shoot at"),
                SpotOutcome::EmptyPeek,
            ))
        }
    }

    fn shoot(&self, enemy: &Known) -> Option<Decision> {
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
            TakeCover,
            why,
            if self.notes.fired { SpotOutcome::Nothing } else { SpotOutcome::EmptyPeek },
        ))
    }

    fn take_cover(&self) -> Option<Decision> {
        if self.fight.flank == Flank::Asked {
            return match self.seeker.status() {
                CoverStatus::Found => enter(
                    LookForCover,
                    because("flanks", "the enemy stays put, so it goes round the flank"),
                ),
                _ => self.leave_spot(self.danger()),
            };
        }
        if let Some(decision) = self.leave_spot(self.danger()) {
            Some(decision)
        } else if !self.time_is_up() {
            None
        } else if self.fight.empty_peeks >= self.def.empty_peeks {
            Some((
                LookForCover,
                because("empty_peeks", "its peeks from here come to nothing"),
                SpotOutcome::Useless,
            ))
        } else {
            enter(LookForEnemy, because("hid_enough", "it has hidden long enough"))
        }
    }

    /// What is wrong with its spot as a place to hide. A line of fire can wait for the next peek.
    fn danger(&self) -> Option<CoverFault> {
        self.fight.fault.filter(|fault| *fault != CoverFault::NoLineOfFire)
    }

    fn leave_spot(&self, fault: Option<CoverFault>) -> Option<Decision> {
        let why = match fault {
            _ if self.seeker.cover().is_none() => because("no_spot", "it has no spot"),
            Some(CoverFault::Gone) => because("spot_gone", "its spot is gone"),
            Some(_) if self.now < self.fight.steady_until => return None,
            Some(CoverFault::Exposed) => because("exposed", "its cover no longer hides it"),
            Some(CoverFault::TooNear) => because("enemy_too_near", "the enemy is too near"),
            Some(CoverFault::NoLineOfFire) => {
                because("no_line_of_fire", "it has no line of fire from here")
            }
            None if is_blocked(self.walk) => {
                return Some((
                    LookForCover,
                    because("spot_unreachable", "it cannot get to its spot"),
                    SpotOutcome::Useless,
                ));
            }
            None => return None,
        };
        enter(LookForCover, why)
    }

    fn time_is_up(&self) -> bool {
        self.notes.until.is_some_and(|until| self.elapsed >= until)
    }
}

/// Whether a walk has ended anywhere but at its goal.
pub(super) fn is_blocked(walk: NavStatus) -> bool {
    walk.is_over() && walk != NavStatus::Arrived
}

fn enter(state: GunmanState, why: Reason) -> Option<Decision> {
    Some((state, why, SpotOutcome::Nothing))
}
