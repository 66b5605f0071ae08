//! What a guard does in each state: one system for each. The search has a module of its own.

mod attack;
mod challenge;
mod inspect;
mod overwatch;
mod panel;
mod pursue;
mod routine;
mod wake;

use std::f32::consts::TAU;

use bevy::{
    ecs::{query::QueryData, schedule::ScheduleConfigs, system::ScheduleSystem},
    prelude::*,
};

pub use self::challenge::Warned;
pub(super) use self::wake::Waker;
use super::{
    Guard, GuardDef, GuardState, GuardWork, OwnActivity,
    roster::{Roster, any_in},
};
use crate::{
    attention::Attention,
    combat::{Attacker, OwnTactics},
    machine::Machine,
    navigation::{Motion, NavAgent},
    senses::{Eye, Gaze, Memory, Perceiver},
    sim::Pose,
};

pub(super) fn systems() -> ScheduleConfigs<ScheduleSystem> {
    use GuardState::*;
    let looking = (
        inspect::stare.run_if(any_in([Suspicious])),
        inspect::investigate.run_if(any_in([Investigate])),
        inspect::inspect.run_if(any_in([Inspect])),
        overwatch::keep_watch.run_if(any_in([Overwatch])),
    );
    let fighting = (
        attack::call_out.run_if(any_in([Combat, Pursue])),
        attack::attack.run_if(any_in([Combat])),
        pursue::pursue.run_if(any_in([Pursue])),
        pursue::look_round.run_if(any_in([LookRound, Search])),
    );
    let policing = (
        challenge::challenge.run_if(any_in([Challenge])),
        panel::run_to_panel.run_if(any_in([RaiseAlarm])),
        wake::wake_colleagues.run_if(any_with_component::<wake::Waker>),
    );
    (routine::keep_routine, looking.chain(), fighting.chain(), policing.chain()).chain()
}

/// A guard, as its activities see it.
#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Actor {
    pub pose: &'static Pose,
    pub eye: &'static Eye,
    pub guard: &'static Guard,
    pub perceiver: &'static Perceiver,
    pub machine: &'static Machine<GuardState>,
    pub memory: &'static Memory,
    pub attention: &'static Attention,
    pub work: &'static mut GuardWork,
    pub agent: &'static mut NavAgent,
    pub gaze: &'static mut Gaze,
    pub attacker: &'static mut Attacker,
    own: Option<&'static OwnActivity>,
    has_tactics: Has<OwnTactics>,
}

/// The guards for whom the stock system is to act in a state.
pub(super) fn doing<'a, 's>(
    guards: &'a mut Query<'_, 's, Actor>,
    roster: &Roster,
    state: GuardState,
) -> impl Iterator<Item = ActorItem<'a, 's>> {
    roster.among(guards, [state]).filter(move |guard| guard.is_doing(state))
}

impl ActorItem<'_, '_> {
    /// Whether it is in a state, and able to act.
    #[inline]
    pub fn is_in(&self, state: GuardState) -> bool {
        self.machine.state() == state && !self.machine.is_new() && self.pose.is_active()
    }

    /// Whether it is, and nobody has taken that activity over.
    pub fn is_doing(&self, state: GuardState) -> bool {
        self.is_in(state)
            && !self.own.is_some_and(|own| own.covers(state))
            && !(self.has_tactics && state == GuardState::Combat)
    }

    pub fn is_rooted(&self) -> bool {
        self.agent.motion == Motion::Rooted
    }

    pub fn turn_to(&mut self, point: Vec3) {
        self.agent.face(Some(point - self.pose.position()));
        self.gaze.look_at(point);
    }

    /// Looks at whoever stands at a place, from eye to eye, so that on the flat its head is level.
    pub fn look_towards(&mut self, feet: Vec3) {
        self.gaze.look_at(feet + (self.eye.position() - self.eye.feet()).with_xz(Vec2::ZERO));
    }

    /// Swings its head this many degrees to each side.
    pub fn sweep(&mut self, degrees: f32, def: &GuardDef) {
        let phase = TAU * self.machine.elapsed() / def.sweep_time;
        self.gaze.look_aside(if degrees > 0.0 { degrees * phase.sin() } else { 0.0 });
    }
}
