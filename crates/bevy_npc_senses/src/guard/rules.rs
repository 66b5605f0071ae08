//! When a guard changes state, and why.

use super::{GuardDef, GuardState, GuardState::*, GuardWork};
use crate::{
    attention::{Role, Task},
    combat::reason_to_fight,
    interest::InterestDef,
    machine::{Reason, because},
    navigation::NavStatus,
    senses::{Alertness, Known, Memory, Sense},
    sim::Simulation,
};

/// Metres that a point must move for its inspector to follow it.
const MOVED_ON: f32 = 1.0;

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
    pub sim: &'a Simulation,
}

/// What a guard does next.
pub(super) enum Decision {
    Enter(GuardState, Reason),
    /// The task is over, and it goes back to its routine.
    Close(Closing, Reason),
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
        if self.state == RaiseAlarm && !self.work.notes.succeeded {
            return self.is_over_after(self.def.alarm_delay).then_some(Decision::SoundAlarm);
        }
        // In a fight, the only task that it is left with is one of top priority.
        if let Some(threat) = self.memory.threat().filter(|_| self.task.is_none()) {
            return self.fight(threat);
        }
        let suspect = self.memory.prime_suspect().filter(|known| {
            known.alertness > Alertness::Unaware && known.awareness > 0.0 && !known.is_threat
        });
        let in_mind = |known: &Known| {
            self.task.is_none() || self.sim.since(known.time) <= self.def.suspicion_time
        };
        if let Some(suspect) = suspect.filter(|known| in_mind(known)) {
            let seen = suspect.sense == Sense::Sight;
            return self.enter(
                Suspicious,
                if seen {
                    because("half_saw", "it half saw someone")
                } else {
                    because("sensed_someone", "it sensed someone")
                },
            );
        }
        match self.task {
            Some((task, Role::Investigator, def)) => self.investigate(task, def),
            Some((task, _, def)) if task.unattended > def.inspect_time => Some(Decision::Close(
                Closing::Dismiss,
                because("nobody_came", "nobody came to look"),
            )),
            Some((task, ..))
                if self.state == Overwatch && self.work.notes.incident == Some(task.incident) =>
            {
                None
            }
            Some(_) if self.rooted => Some(Decision::Enter(
                Overwatch,
                because("cannot_leave", "it noticed something, and cannot leave its place"),
            )),
            Some(_) => Some(Decision::Enter(
                Overwatch,
                because("another_looks", "it noticed something, and another is looking into it"),
            )),
            None if self.work.ordered_search.is_some() => self.search(),
            None if self.state == Down => self.enter(Routine, because("got_up", "it got up")),
            None if self.state == Suspicious => {
                self.enter(Routine, because("was_nothing", "it was nothing"))
            }
            None if self.state.is_hunting() => {
                self.enter(Routine, because("enemy_gone", "the enemy is gone"))
            }
            None => {
                self.enter(Routine, because("nothing_left", "there is nothing left to look into"))
            }
        }
    }

    fn investigate(&self, task: &Task, def: &InterestDef) -> Option<Decision> {
        if !matches!(self.state, Investigate | Inspect)
            || self.work.notes.incident != Some(task.incident)
        {
            let why = if task.need.is_some() {
                because("has_need", "it has a need, and nothing else to do")
            } else {
                because("is_closest", "it is the closest of those who noticed")
            };
            return Some(Decision::Enter(Investigate, why));
        }
        let reached = self.work.notes.succeeded;
        match (self.state, self.walk) {
            (Investigate, NavStatus::Arrived) if def.raises_alarm => {
                self.enter(RaiseAlarm, because("found_cause", "it found cause for alarm"))
            }
            (Investigate, NavStatus::Arrived) => {
                self.enter(Inspect, because("reached_point", "it reached the point"))
            }
            (Investigate, walk) if walk.is_over() && def.raises_alarm => {
                self.enter(RaiseAlarm, because("saw_cause", "it saw cause for alarm"))
            }
            (Investigate, walk) if walk.is_over() => {
                self.enter(Inspect, because("no_nearer", "it can get no nearer"))
            }
            (Investigate, _) if self.walk_timed_out() => {
                self.enter(Inspect, because("walk_too_long", "the walk took too long"))
            }
            (Investigate, _) => None,
            _ if reached
                && self
                    .work
                    .notes
                    .spot
                    .is_some_and(|spot| spot.distance(task.position) > MOVED_ON) =>
            {
                self.enter(Investigate, because("trail_leads_on", "the trail leads on"))
            }
            _ if reached => self.is_over_after(def.inspect_time).then_some(Decision::Close(
                Closing::Finish,
                because("done_with_point", "it is done with the point"),
            )),
            _ => self.is_over_after(self.def.give_up_time).then_some(Decision::Close(
                Closing::GiveUp,
                because("gave_up_point", "it gave up on a point that it cannot reach"),
            )),
        }
    }

    fn fight(&self, threat: &Known) -> Option<Decision> {
        let unsensed = self.sim.since(threat.time);
        if threat.in_sights() {
            return self.enter(Combat, because("sees_enemy", "it sees the enemy"));
        }
        let fresh_news = threat.time > self.work.notes.news;
        if self.own_tactics
            && unsensed < self.def.tactics_lose_time
            && (self.state == Combat || !self.state.is_hunting() || fresh_news)
        {
            return self.enter(Combat, reason_to_fight(threat.sense));
        }
        let walk_is_over =
            self.rooted && self.own.is_none() || self.walk.is_over() || self.walk_timed_out();
        match self.state {
            Combat if threat.sense == Sense::Sight && unsensed < self.def.lose_time => None,
            Combat => self.enter(Pursue, because("lost_sight", "it lost sight of the enemy")),
            Pursue if walk_is_over && !threat.visible && unsensed >= self.def.lose_time => self
                .enter(
                    LookRound,
                    because("enemy_not_there", "the enemy is not where it was last known"),
                ),
            Pursue => None,
            LookRound | Search if !fresh_news => self.search(),
            _ => self.enter(Pursue, reason_to_fight(threat.sense)),
        }
    }

    fn search(&self) -> Option<Decision> {
        let searches = self.def.search_time > 0.0 && !self.rooted;
        match self.state {
            LookRound if !self.is_over_after(self.def.look_round_time) => None,
            LookRound if searches => {
                self.enter(Search, because("enemy_not_far", "the enemy cannot have gone far"))
            }
            Search if !self.is_over_after(self.def.search_time) => None,
            _ => self.enter(Routine, because("found_nobody", "it found nobody, and calmed down")),
        }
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
