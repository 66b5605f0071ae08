//! The conditions that rest on what activities keep in mind.

use bevy::prelude::*;
use serde::Deserialize;

use super::{
    ActivityMemory, Attack, GameAttacks, Inspect, Nerves, equip_with,
    flee::{Flight, Plan, PlansAhead},
    raise_alarm::cause_in_view,
    search,
};
use crate::{
    brain::{BrainCondition, Situation},
    combat::{OwnTactics, reason_to_attack},
    defs::{DefName, apply, documented},
    machine::{Reason, because},
    props::PropUser,
    schedule::DailySchedule,
    talk::Talker,
};

#[apply(documented)]
#[derive(Deserialize)]
pub(super) enum AboutActivities {
    /// It hears an enemy that it cannot see, within the range of its `Attack`.
    TracksEnemy,
    /// Its task calls for an alarm.
    CauseForAlarm,
    /// It sees a body or the like that has had no alarm, whether or not that is its task.
    SeesCauseForAlarm,
    /// It was a witness of what its task is about.
    SawItHappen,
    /// The point of its task has moved on.
    TaskMoved,
    /// A `Gunman` on it, or the game, does its fighting and has fresh news.
    TacticsGoOn,
    /// It has news of the enemy that is worth leaving a search for.
    NewLead,
    /// It can walk, and its def has a `search_time`.
    CanSearch,
    /// It has just had a fright.
    Startled,
    /// It knows of a threat, and has somewhere to run.
    FoundRefuge,
    /// It knows of a threat, and has nowhere to run.
    NoRefuge,
}

impl BrainCondition for AboutActivities {
    fn holds(&self, me: &Situation) -> bool {
        let numbers = me.temperament();
        match self {
            Self::TracksEnemy => me.memory.threat().is_some_and(|threat| {
                let range = || me.config::<Attack>().map_or(f32::MAX, |it| it.attack_range);
                threat.is_tracked() && threat.position.distance(me.pose.position()) <= range()
            }),
            Self::SeesCauseForAlarm => cause_in_view(me).is_some(),
            Self::CauseForAlarm => calls_for_alarm(me),
            // A witness needs no closer look.
            Self::SawItHappen => me.task().is_some_and(|(task, _)| {
                let delay = task.seen_at.map(|time| (time - task.appeared) as f32);
                delay.is_some_and(|it| it <= numbers.witness_time) && task.source.is_some()
            }),
            Self::TaskMoved => me.doing::<Inspect>().is_some_and(|it| it.must_follow(me)),
            Self::TacticsGoOn => {
                let is_fresh = |time| me.sim.since(time) < numbers.tactics_lose_time;
                me.memory.threat().is_some_and(|threat| is_fresh(threat.time))
                    && (me.get::<OwnTactics>().is_some() || me.get::<GameAttacks>().is_some())
            }
            Self::NewLead => search::has_new_lead(me),
            Self::CanSearch => numbers.search_time > 0.0 && !me.is_rooted(),
            Self::Startled => me.get::<Nerves>().is_some_and(|nerves| nerves.is_startled),
            Self::FoundRefuge => matches!(plan(me), Some(Plan::Run(_))),
            Self::NoRefuge => matches!(plan(me), Some(Plan::Stay(_))),
        }
    }

    fn reason(&self, me: &Situation) -> Option<Reason> {
        match self {
            Self::TracksEnemy => reason_to_attack(me.memory.threat()?.sense),
            Self::SawItHappen => Some(because("saw_fall", "it saw it happen")),
            Self::TaskMoved => Some(because("trail_leads_on", "the trail leads on")),
            Self::Startled => Some(because("was_startled", "something startled it")),
            Self::FoundRefuge | Self::NoRefuge => {
                plan(me).map(|(Plan::Run(why) | Plan::Stay(why))| why)
            }
            _ => None,
        }
    }

    fn needs_news(&self) -> bool {
        !matches!(self, Self::CanSearch)
    }

    fn equip(&self, character: &mut EntityWorldMut) {
        match self {
            Self::Startled => equip_with::<Nerves>(character),
            Self::FoundRefuge | Self::NoRefuge => equip_with::<PlansAhead>(character),
            _ => {}
        }
    }
}

fn plan(me: &Situation) -> Option<Plan> {
    me.get::<Flight>()?.plan
}

/// Whether its task is a body or the like, for which no alarm has been raised.
fn calls_for_alarm(me: &Situation) -> bool {
    me.task().zip(me.get::<ActivityMemory>()).is_some_and(|((task, def), memory)| {
        def.raises_alarm && !memory.alarms.cover(task.position, task.appeared, me.temperament())
    })
}

#[apply(documented)]
#[derive(Deserialize)]
pub(super) enum AboutDailyLife {
    /// It has taken up this duty.
    DutyIs(DefName),
    /// It has a need that a prop meets.
    WantsProp,
    /// It is at its slot of a prop.
    UsesProp,
    /// It is in a conversation.
    Talks,
}

impl BrainCondition for AboutDailyLife {
    fn holds(&self, me: &Situation) -> bool {
        match *self {
            Self::DutyIs(duty) => me.get().and_then(DailySchedule::duty) == Some(duty),
            Self::WantsProp => me.get().and_then(PropUser::wanted).is_some(),
            Self::UsesProp => me.get().and_then(PropUser::in_use).is_some(),
            Self::Talks => me.get().and_then(Talker::partner).is_some(),
        }
    }

    /// A change from one need to another wakes nobody, and nor does the start of a use.
    fn is_steady(&self) -> bool {
        match self {
            Self::DutyIs(duty) => ["post", "patrol", "free"].contains(&duty.as_str()),
            Self::UsesProp => false,
            Self::WantsProp | Self::Talks => true,
        }
    }
}
