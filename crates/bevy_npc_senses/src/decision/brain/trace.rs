//! Which rule led to each state, and a brain's states and rules as plain data, for the recorder.

use std::{
    borrow::Cow,
    sync::{Arc, Weak},
};

use serde::Serialize;

use super::{
    BrainState,
    choose::{Cause, Entry},
    program::{Program, Rule},
};
use crate::defs::DefName;

/// The rules behind a change of state, each by its index in its list. A list has at most 256.
#[derive(Clone, Copy, Default, Serialize)]
pub(super) struct Fired {
    /// Among the rules of the whole brain.
    pub any: Option<u8>,
    /// Among those of the state that was left.
    pub own: Option<u8>,
    /// Among the `instead` rules of the state that was about to be entered.
    pub instead: Option<u8>,
}

/// How a brain came to be in its state.
#[derive(Clone, Serialize)]
pub(crate) struct Transition {
    /// By the simulation's clock.
    pub time: f64,
    from: Option<u16>,
    fired: Fired,
    reason: Cow<'static, str>,
}

impl Transition {
    pub(super) fn new(time: f64, from: Option<usize>, entry: &Entry) -> Self {
        let reason = match &entry.cause {
            Cause::Arrived => "it starts here".into(),
            Cause::Reason(reason) => reason.sentence().into(),
            Cause::Forced(reason) | Cause::Shown(reason) => reason.clone(),
        };
        Self { time, from: from.map(|index| index as u16), fired: entry.fired, reason }
    }
}

/// Tells one compiled brain from another, without keeping it alive.
#[derive(Clone)]
pub(crate) struct ProgramId(Weak<Program>);

impl PartialEq for ProgramId {
    fn eq(&self, other: &Self) -> bool {
        self.0.ptr_eq(&other.0)
    }
}

/// Where a character is in one brain.
pub(crate) struct Position<'a> {
    program: &'a Arc<Program>,
    /// An index into the outline's states.
    pub state: usize,
    /// `None` after a load or a change of defs, as the rules may no longer be the same.
    pub transition: Option<&'a Transition>,
}

impl Position<'_> {
    pub fn program_id(&self) -> ProgramId {
        ProgramId(Arc::downgrade(self.program))
    }

    /// The brain's states and rules, in the order that a [`Transition`] counts them in.
    pub fn outline(&self) -> impl Serialize {
        let rules = |rules: &[Rule]| rules.iter().map(RuleOutline::of).collect();
        let states = self.program.states.iter().map(|state| StateOutline {
            name: state.name,
            does: state.has_activity.then_some(state.activity.name),
            runs: state.inner.as_ref().map(|inner| inner.name),
            rules: rules(&state.rules),
            instead: rules(&state.instead),
        });
        let Program { name, start, .. } = **self.program;
        Outline { name, start, rules: rules(&self.program.rules), states: states.collect() }
    }
}

#[derive(Serialize)]
struct Outline {
    name: DefName,
    start: usize,
    rules: Vec<RuleOutline>,
    states: Vec<StateOutline>,
}

#[derive(Serialize)]
struct StateOutline {
    name: DefName,
    does: Option<&'static str>,
    runs: Option<DefName>,
    rules: Vec<RuleOutline>,
    instead: Vec<RuleOutline>,
}

#[derive(Serialize)]
struct RuleOutline {
    when: DefName,
    to: usize,
    then: Vec<String>,
}

impl RuleOutline {
    fn of(rule: &Rule) -> Self {
        let then = rule.then.iter().map(|then| format!("{then:?}")).collect();
        Self { when: rule.condition, to: rule.to, then }
    }
}

impl BrainState {
    /// Where it is in its brain, and then in each brain that runs within that.
    pub(crate) fn positions(&self) -> impl Iterator<Item = Position<'_>> {
        self.levels().map_while(|level| {
            let (program, state) = (level.program.as_ref()?, level.index?);
            Some(Position { program, state, transition: level.transition.as_ref() })
        })
    }
}
