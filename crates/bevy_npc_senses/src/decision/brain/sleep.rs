//! A character with nothing to decide sleeps: its rules are not tried until news, a timer or an arrival
//! wakes it. Sleep only saves work. It changes no result, and is not saved.

use bevy::prelude::*;

use super::{
    BrainState, Roster, Situation,
    choose::{Choices, Turn},
};
use crate::{
    attention::Attention,
    navigation::NavAgent,
    senses::Memory,
    sim::{InTurn, Pose, Simulation},
};

/// When an activity next needs a turn, while its character knows of nobody and has no task.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Next {
    /// It may act, or end, on any tick.
    EachTick,
    /// It may act on any tick, but never ends.
    Endless,
    /// It neither acts nor ends for this many seconds.
    In(f32),
    /// It neither acts nor ends while its `NavAgent` is under way.
    OnArrival,
}

#[derive(Clone, Copy)]
pub(super) struct Sleep {
    /// By [`Simulation::now`].
    until: f64,
    ends_on_arrival: bool,
    /// The index in the roster of an activity that still takes its turns.
    goes_on: Option<u32>,
}

impl Sleep {
    /// For a character who has just tried its rules, and stays as it is.
    pub fn for_now(me: &Situation) -> Option<Self> {
        /// Activities count time in their own ways, so it wakes early, and then sleeps again.
        const EARLY: f32 = 0.98;
        if has_news(me.memory, me.attention) {
            return None;
        }
        let (mut seconds, mut ends_on_arrival, mut goes_on) = (f32::MAX, false, None);
        for me in std::iter::successors(Some(*me), Situation::within) {
            let (index, state) = me.level.index.zip(me.level.current())?;
            match me.level.activity()?.next(&*state.config, &me) {
                _ if me.handed_over().is_some() => return None,
                _ if me.level.is_on_hold() => {}
                Next::Endless if goes_on.is_none() => goes_on = Some(state.activity.index as u32),
                Next::EachTick | Next::Endless => return None,
                Next::In(time) => seconds = seconds.min(time),
                Next::OnArrival => ends_on_arrival = true,
            }
            let own = me.for_own_rules();
            let rules = me.program.rules.iter().map(|it| (it, &me));
            for (rule, me) in rules.chain(state.rules.iter().map(|it| (it, &own))) {
                if rule.to != index || rule.restart {
                    (rule.when.while_asleep(me, &mut seconds) == Some(false)).then_some(())?;
                } else if rule.when.while_asleep(me, &mut seconds) == Some(true) {
                    // No later rule is tried.
                    break;
                }
            }
        }
        let until = me.sim.now() + f64::from(seconds * EARLY - 2.0 * me.sim.dt());
        (until > me.sim.now()).then_some(Self { until, ends_on_arrival, goes_on })
    }

    fn lasts(self, agent: &NavAgent, sim: &Simulation) -> bool {
        sim.now() < self.until && (!self.ends_on_arrival || agent.status().is_under_way())
    }
}

#[inline]
fn has_news(memory: &Memory, attention: Option<&Attention>) -> bool {
    !memory.is_blank() || attention.is_some_and(|it| it.task().is_some())
}

/// Finds those who have anything to decide.
pub(super) fn wake(
    mut brains: InTurn<(
        &'static mut BrainState,
        &'static Pose,
        &'static Memory,
        Option<&'static Attention>,
        &'static NavAgent,
    )>,
    (mut roster, sim): (ResMut<Roster>, Res<Simulation>),
) -> Choices {
    let (mut choices, doers, sim) = (Choices::default(), &mut roster.doers, &*sim);
    doers.iter_mut().for_each(Vec::clear);
    brains.visit(
        |_| true,
        #[inline(always)]
        |(mut brain, pose, memory, attention, agent)| {
            let (brain, entity) = (brain.bypass_change_detection(), pose.who().entity);
            if let Some(sleep) = brain.sleep
                && sleep.lasts(agent, sim)
                && pose.is_active()
                && !has_news(memory, attention)
            {
                if let Some(activity) = sleep.goes_on {
                    doers[activity as usize].push(entity);
                }
                return;
            }
            brain.wake();
            if brain.program.is_none() || !pose.is_read() {
                return;
            }
            if pose.is_active() || pose.has_fallen() {
                choices.awake.push(Turn { entity, doing: default(), change: None, sleep: None });
            }
            if !pose.is_active() {
                choices.inactive.push(entity);
            }
        },
    );
    choices
}

impl BrainState {
    /// Has its rules tried on the next tick. Call it when a condition of yours that
    /// [`needs_news`](super::BrainCondition::needs_news) may have come to hold.
    pub fn wake(&mut self) {
        self.sleep = None;
    }

    /// Whether it has nothing to decide, so that its rules are not being tried.
    pub fn is_asleep(&self) -> bool {
        self.sleep.is_some()
    }
}
