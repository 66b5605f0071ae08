//! The rules for a guard who has a point to look into, or nothing to do.

use super::{Closing, Decision, MOVED_ON, Situation, TOO_MUCH_EVIDENCE};
use crate::{
    attention::{Role, Task},
    guard::GuardState::*,
    interest::InterestDef,
    machine::because,
    navigation::NavStatus,
};

impl Situation<'_> {
    /// With no enemy about, it sees to its task or goes back to its routine.
    pub(super) fn attend(&self) -> Option<Decision> {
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
            None if self.state == Suspicious && self.is_unsteady() => None,
            None if self.work.mood.wants_search => {
                Some(Decision::Enter(LookRound, TOO_MUCH_EVIDENCE))
            }
            None if self.state == Challenge => {
                self.enter(Routine, because("trespasser_left", "the trespasser has left"))
            }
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
        if self.state == Investigate { self.approach(task, def) } else { self.inspect(task, def) }
    }

    fn approach(&self, task: &Task, def: &InterestDef) -> Option<Decision> {
        let (around, calls_for_alarm) = (self.surroundings, self.calls_for_alarm(task, def));
        let may_go_closer = self.own.is_none() && !self.work.notes.closer;
        match self.walk {
            NavStatus::Arrived if may_go_closer && !around.is_beside(self.body, task, def) => {
                Some(Decision::GoCloser)
            }
            NavStatus::Arrived if calls_for_alarm => {
                self.enter(RaiseAlarm, because("found_cause", "it found cause for alarm"))
            }
            NavStatus::Arrived => {
                self.enter(Inspect, because("reached_point", "it reached the point"))
            }
            walk if !walk.is_over() && !self.walk_timed_out() => None,
            _ if calls_for_alarm
                && (task.seen_at.is_some() || around.can_see(self.body, task, def)) =>
            {
                self.enter(RaiseAlarm, because("saw_cause", "it saw cause for alarm"))
            }
            walk if walk.is_over() => {
                self.enter(Inspect, because("no_nearer", "it can get no nearer"))
            }
            _ => self.enter(Inspect, because("walk_too_long", "the walk took too long")),
        }
    }

    fn inspect(&self, task: &Task, def: &InterestDef) -> Option<Decision> {
        let notes = &self.work.notes;
        let has_moved_on = notes.spot.is_some_and(|spot| spot.distance(task.position) > MOVED_ON);
        if !notes.succeeded {
            let why = because("gave_up_point", "it gave up on a point that it cannot reach");
            self.is_over_after(self.def.give_up_time)
                .then_some(Decision::Close(Closing::GiveUp, why))
        } else if has_moved_on && self.elapsed >= self.def.switch_cooldown {
            self.enter(Investigate, because("trail_leads_on", "the trail leads on"))
        } else {
            let why = because("done_with_point", "it is done with the point");
            self.is_over_after(def.inspect_time * self.work.mood.inspection)
                .then_some(Decision::Close(Closing::Finish, why))
        }
    }
}
