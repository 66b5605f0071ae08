//! The rules for bodies, and other causes for alarm.

use super::{Decision, Situation};
use crate::{
    attention::Task, guard::GuardState::RaiseAlarm, interest::InterestDef, machine::because,
};

impl Situation<'_> {
    pub(super) fn body_has_got_up(&self) -> bool {
        self.task.is_some_and(|(task, _, def)| {
            def.raises_alarm && self.surroundings.sees_body_gone(self.body, task, def)
        })
    }

    /// Whether another has raised the alarm that it is about to.
    pub(super) fn alarm_is_raised(&self) -> bool {
        let cause = self.work.notes.spot.zip(self.work.notes.appeared);
        cause.is_some_and(|(spot, appeared)| self.work.alarms.cover(spot, appeared, self.def))
    }

    pub(super) fn calls_for_alarm(&self, task: &Task, def: &InterestDef) -> bool {
        def.raises_alarm && !self.work.alarms.cover(task.position, task.appeared, self.def)
    }

    /// A witness needs no closer look, and a sentry can get none.
    pub(super) fn alarm_on_the_spot(&self) -> Option<Decision> {
        let (task, ..) = self.task.filter(|(task, _, def)| self.calls_for_alarm(task, def))?;
        let why = match (task.seen_at? - task.appeared) as f32 {
            delay if delay <= self.def.witness_time && task.source.is_some() => {
                because("saw_fall", "it saw it happen")
            }
            _ if self.rooted => because("saw_cause", "it saw cause for alarm"),
            _ => return None,
        };
        Some(Decision::Enter(RaiseAlarm, why))
    }
}
