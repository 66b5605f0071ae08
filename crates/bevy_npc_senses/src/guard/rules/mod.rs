//! When a guard changes state, and why.

mod alarm;
mod hunt;
mod task;

use super::{
    GuardDef, GuardState,
    GuardState::*,
    GuardWork,
    surroundings::{Body, Look},
    work::Errand,
};
use crate::{
    attention::{Role, Task},
    interest::InterestDef,
    machine::{Reason, because},
    navigation::NavStatus,
    senses::{Alertness, Memory, Sense},
    sim::Simulation,
};

/// Metres that a point must move for its inspector to follow it, or an enemy for news of it to be new.
const MOVED_ON: f32 = 1.0;

pub(super) const TOO_MUCH_EVIDENCE: Reason =
    because("too_much_evidence", "too much has happened for it to be chance");

/// All that a guard's choice rests on. Of enemies it holds only memories.
pub(super) struct Situation<'a> {
    pub state: GuardState,
    pub elapsed: f32,
    pub is_up: bool,
    pub rooted: bool,
    pub own_tactics: bool,
    /// Whether the game has finished this activity, if it is the game's.
    pub own: Option<bool>,
    pub walk: NavStatus,
    pub work: &'a GuardWork,
    pub memory: &'a Memory,
    pub task: Option<(&'a Task, Role, &'a InterestDef)>,
    pub def: &'a GuardDef,
    pub surroundings: &'a dyn Look,
    pub body: Body<'a>,
    pub sim: &'a Simulation,
}

/// What a guard does next.
pub(super) enum Decision {
    Enter(GuardState, Reason),
    /// The task is over, and it goes back to its routine.
    Close(Closing, Reason),
    /// Something stands between it and the point that it has come near.
    GoCloser,
    SoundAlarm,
}

pub(super) enum Closing {
    Finish,
    GiveUp,
    Dismiss,
}

impl Situation<'_> {
    pub fn decide(&self) -> Option<Decision> {
        if !self.is_up {
            return self.enter(Down, because("down", "it is down"));
        }
        if self.body_has_got_up() {
            return Some(Decision::Close(
                Closing::Finish,
                because("body_got_up", "the body has got up"),
            ));
        }
        if self.state == RaiseAlarm && !self.work.notes.succeeded && !self.alarm_is_raised() {
            match self.work.notes.errand {
                Errand::To(..) if self.enemy_is_in_the_way() => {}
                Errand::To(..) if self.own.is_none() => return None,
                _ => {
                    return self
                        .is_over_after(self.def.alarm_delay)
                        .then_some(Decision::SoundAlarm);
                }
            }
        }
        // In a fight, the only task that it is left with is one of top priority.
        match self.memory.threat() {
            Some(threat) if self.task.is_none() => self.fight(threat),
            Some(_) if self.enemy_is_in_the_way() => Some(Decision::Close(
                Closing::Dismiss,
                because("enemy_in_way", "an enemy is in its way"),
            )),
            _ => self.alarm_on_the_spot().or_else(|| match self.suspect() {
                Some(why) => self.enter(Suspicious, why),
                None if self.memory.trespasser().is_some() && !self.is_tending_body() => self
                    .enter(
                        Challenge,
                        because("saw_trespasser", "someone is where they may not be"),
                    ),
                None if self.state == Challenge && self.is_unsteady() => None,
                None => self.attend(),
            }),
        }
    }

    fn is_tending_body(&self) -> bool {
        self.task.is_some_and(|(task, _, def)| self.calls_for_alarm(task, def))
    }

    fn enemy_is_in_the_way(&self) -> bool {
        let mut in_view = self.memory.threats().filter(|enemy| enemy.in_sights());
        matches!(self.state, Investigate | Overwatch | RaiseAlarm)
            && in_view
                .any(|enemy| self.surroundings.leads_past(self.body, enemy, self.def.keep_clear))
    }

    /// Why it is to stop and stare, if it is. Footsteps prolong that, but keep it from no task.
    fn suspect(&self) -> Option<Reason> {
        let suspect = self.memory.prime_suspect().filter(|known| {
            known.alertness > Alertness::Unaware && known.awareness > 0.0 && !known.is_threat
        })?;
        let is_fresh = match suspect.sense {
            Sense::Hearing => suspect.was_seen_within(self.def.suspicion_time, self.sim),
            _ => self.sim.since(suspect.time) <= self.def.suspicion_time,
        };
        (self.task.is_none() || is_fresh).then_some(match suspect.sense {
            Sense::Sight => because("half_saw", "it half saw someone"),
            _ => because("sensed_someone", "it sensed someone"),
        })
    }

    /// Whether to leave its state now would look like a twitch.
    fn is_unsteady(&self) -> bool {
        self.elapsed < self.def.steady_time
    }

    /// The stock timer, or the game's word.
    fn is_over_after(&self, seconds: f32) -> bool {
        self.own.unwrap_or(self.elapsed >= seconds)
    }

    fn walk_timed_out(&self) -> bool {
        self.own.is_none() && self.elapsed > self.def.walk_timeout
    }

    fn enter(&self, state: GuardState, why: Reason) -> Option<Decision> {
        (self.state != state).then_some(Decision::Enter(state, why))
    }
}
