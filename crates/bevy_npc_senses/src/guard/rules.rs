//! When a guard changes state, and why.

use super::{GuardDef, GuardState, GuardState::*, Notes};
use crate::{
    attention::{Role, Task},
    interest::InterestDef,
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
    pub walk: NavStatus,
    pub notes: &'a Notes,
    pub memory: &'a Memory,
    pub task: Option<(&'a Task, Role, &'a InterestDef)>,
    pub def: &'a GuardDef,
    pub sim: &'a Simulation,
}

/// What a guard does next.
pub(super) enum Decision {
    Enter(GuardState, &'static str),
    /// The task is over, and it goes back to its routine.
    Close(Closing, &'static str),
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
            return self.enter(Down, "it is down");
        }
        if self.state == RaiseAlarm && !self.notes.succeeded {
            return (self.elapsed >= self.def.alarm_delay).then_some(Decision::SoundAlarm);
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
            return self
                .enter(Suspicious, if seen { "it half saw someone" } else { "it sensed someone" });
        }
        match self.task {
            Some((task, Role::Investigator, def)) => self.investigate(task, def),
            Some((task, _, def)) if task.unattended > def.inspect_time => {
                Some(Decision::Close(Closing::Dismiss, "nobody came to look"))
            }
            Some((task, ..))
                if self.state == Overwatch && self.notes.incident == Some(task.incident) =>
            {
                None
            }
            Some(_) if self.rooted => {
                Some(Decision::Enter(Overwatch, "it noticed something, and cannot leave its place"))
            }
            Some(_) => Some(Decision::Enter(
                Overwatch,
                "it noticed something, and another is looking into it",
            )),
            None if self.state == Down => self.enter(Routine, "it got up"),
            None if self.state == Suspicious => self.enter(Routine, "it was nothing"),
            None if self.state.is_hunting() => self.enter(Routine, "the enemy is gone"),
            None => self.enter(Routine, "there is nothing left to look into"),
        }
    }

    fn investigate(&self, task: &Task, def: &InterestDef) -> Option<Decision> {
        if !matches!(self.state, Investigate | Inspect)
            || self.notes.incident != Some(task.incident)
        {
            let why = if task.need.is_some() {
                "it has a need, and nothing else to do"
            } else {
                "it is the closest of those who noticed"
            };
            return Some(Decision::Enter(Investigate, why));
        }
        let reached = self.notes.succeeded;
        match (self.state, self.walk) {
            (Investigate, NavStatus::Arrived) if def.raises_alarm => {
                self.enter(RaiseAlarm, "it found cause for alarm")
            }
            (Investigate, NavStatus::Arrived) => self.enter(Inspect, "it reached the point"),
            (Investigate, walk) if walk.is_over() && def.raises_alarm => {
                self.enter(RaiseAlarm, "it saw cause for alarm")
            }
            (Investigate, walk) if walk.is_over() => self.enter(Inspect, "it can get no nearer"),
            (Investigate, _) if self.elapsed > self.def.walk_timeout => {
                self.enter(Inspect, "the walk took too long")
            }
            (Investigate, _) => None,
            _ if reached
                && self.notes.spot.is_some_and(|spot| spot.distance(task.position) > MOVED_ON) =>
            {
                self.enter(Investigate, "the trail leads on")
            }
            _ if reached => (self.elapsed >= def.inspect_time)
                .then_some(Decision::Close(Closing::Finish, "it is done with the point")),
            _ => (self.elapsed >= self.def.give_up_time).then_some(Decision::Close(
                Closing::GiveUp,
                "it gave up on a point that it cannot reach",
            )),
        }
    }

    fn fight(&self, threat: &Known) -> Option<Decision> {
        let unsensed = self.sim.since(threat.time);
        if threat.in_sights() {
            return self.enter(Combat, "it sees the enemy");
        }
        let fresh_news = threat.time > self.notes.news;
        if self.own_tactics
            && unsensed < self.def.tactics_lose_time
            && (self.state == Combat || !self.state.is_hunting() || fresh_news)
        {
            return self.enter(Combat, threat.sense.as_reason());
        }
        let walk_is_over =
            self.rooted || self.walk.is_over() || self.elapsed > self.def.walk_timeout;
        match self.state {
            Combat if threat.sense == Sense::Sight && unsensed < self.def.lose_time => None,
            Combat => self.enter(Pursue, "it lost sight of the enemy"),
            Pursue if walk_is_over && !threat.visible && unsensed >= self.def.lose_time => {
                self.enter(LookRound, "the enemy is not where it was last known")
            }
            Pursue => None,
            LookRound | Search if !fresh_news => self.search(),
            _ => self.enter(Pursue, threat.sense.as_reason()),
        }
    }

    fn search(&self) -> Option<Decision> {
        let searches = self.def.search_time > 0.0 && !self.rooted;
        match self.state {
            LookRound if self.elapsed < self.def.look_round_time => None,
            LookRound if searches => self.enter(Search, "the enemy cannot have gone far"),
            Search if self.elapsed < self.def.search_time => None,
            _ => self.enter(Routine, "it found nobody, and calmed down"),
        }
    }

    fn enter(&self, state: GuardState, why: &'static str) -> Option<Decision> {
        (self.state != state).then_some(Decision::Enter(state, why))
    }
}
