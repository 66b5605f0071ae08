//! A small state machine kit: a state, its age, the reason for it, and events when it changes.
//!
//! A behaviour's system follows one pattern, so that a state forced from outside is entered like
//! any other:
//!
//! ```
//! # use bevy_npc_senses::machine::Machine;
//! # #[derive(Clone, Copy, Debug, Default, PartialEq)]
//! # enum Lamp { #[default] Off, On }
//! fn decide(machine: &mut Machine<Lamp>) {
//!     if !machine.is_new() && machine.state() == Lamp::On && machine.elapsed() > 5.0 {
//!         machine.go(Lamp::Off, "the timer ran out");
//!     }
//!     if machine.begin() {
//!         // What happens once, on entering the state.
//!     }
//! }
//! ```

mod announce;

use std::{borrow::Cow, fmt::Debug};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

pub use self::announce::MachineAppExt;
use crate::{defs::DefName, sim::Pose};

/// Why a state is entered: a key for code to match on, and a sentence for people to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reason {
    key: &'static str,
    sentence: &'static str,
}

/// A [`Reason`]. Its key should never change; its sentence may.
pub const fn because(key: &'static str, sentence: &'static str) -> Reason {
    Reason { key, sentence }
}

impl Reason {
    pub(crate) fn key(self) -> &'static str {
        self.key
    }

    pub(crate) fn sentence(self) -> &'static str {
        self.sentence
    }
}

const ARRIVED: Reason = because("arrived", "it has just arrived");

/// What a state enum must be. It is implemented for every type that qualifies.
pub trait MachineState: Copy + Default + PartialEq + Debug + Send + Sync + 'static {}

impl<S: Copy + Default + PartialEq + Debug + Send + Sync + 'static> MachineState for S {}

/// A character's current state of type `S`.
#[derive(Component, Clone, Debug, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(Pose, Activity)]
#[doc(alias = "state machine", alias = "FSM")]
pub struct Machine<S: MachineState> {
    state: S,
    elapsed: f32,
    reason: Cow<'static, str>,
    new: bool,
    /// Those not yet announced.
    changes: Vec<Change<S>>,
    #[serde(default)]
    #[reflect(default)]
    reason_key: Cow<'static, str>,
    /// What to call the state when it is announced, if not its `Debug` text.
    #[serde(skip)]
    #[reflect(ignore)]
    name: Option<DefName>,
}

/// From, to, why, and the key for why.
#[derive(Clone, Debug, Reflect, Serialize, Deserialize)]
struct Change<S: MachineState>(
    Option<S>,
    S,
    Cow<'static, str>,
    #[serde(default)] Cow<'static, str>,
);

impl<S: MachineState> Default for Machine<S> {
    fn default() -> Self {
        let (state, Reason { key, sentence }) = (S::default(), ARRIVED);
        Self {
            state,
            elapsed: 0.0,
            reason: sentence.into(),
            new: true,
            changes: vec![Change(None, state, sentence.into(), key.into())],
            reason_key: key.into(),
            name: None,
        }
    }
}

impl<S: MachineState> Machine<S> {
    /// The state.
    pub fn state(&self) -> S {
        self.state
    }

    /// Seconds in this state, not counting time spent suspended.
    pub fn elapsed(&self) -> f32 {
        self.elapsed
    }

    /// Why it entered this state.
    pub fn reason(&self) -> &str {
        &self.reason
    }

    /// The key of that reason, which stays the same from release to release. It is empty after
    /// [`Self::go`].
    pub fn reason_key(&self) -> &str {
        &self.reason_key
    }

    /// Enters a state, or restarts the current one. A game calls this to force a state.
    pub fn go(&mut self, state: S, reason: impl Into<Cow<'static, str>>) {
        self.change(state, reason.into(), "");
    }

    /// Like [`Self::go`], for a reason that has a key.
    pub fn enter(&mut self, state: S, reason: Reason) {
        self.change(state, reason.sentence.into(), reason.key);
    }

    fn change(&mut self, state: S, reason: Cow<'static, str>, key: &'static str) {
        self.changes.push(Change(Some(self.state), state, reason.clone(), key.into()));
        (self.reason, self.reason_key) = (reason, key.into());
        self.state = state;
        self.elapsed = 0.0;
        self.new = true;
        self.name = None;
    }

    /// Makes this its first state.
    pub(crate) fn arrive_in(&mut self, state: S) {
        match &mut self.changes[..] {
            [Change(None, first, ..)] => (*first, self.state) = (state, state),
            _ if state != self.state => self.enter(state, ARRIVED),
            _ => {}
        }
    }

    pub(crate) fn has_just_arrived(&self) -> bool {
        self.reason_key == ARRIVED.key
    }

    pub(crate) fn call_it(&mut self, name: DefName) {
        self.name = Some(name);
    }

    /// Whether the state has been entered but not yet begun.
    pub fn is_new(&self) -> bool {
        self.new
    }

    /// True once after each [`Self::go`]: the moment to do what entering the state calls for.
    pub fn begin(&mut self) -> bool {
        std::mem::take(&mut self.new)
    }

    /// The state that the game last heard of.
    fn announced(&self) -> Option<S> {
        self.changes.first().map_or(Some(self.state), |Change(from, ..)| *from)
    }
}

/// Triggered on a character when it enters a state.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct Entered<S: MachineState> {
    /// The character.
    pub entity: Entity,
    /// The state that it entered.
    pub state: S,
    /// See [`Machine::reason_key`].
    pub reason_key: Cow<'static, str>,
    /// Whether a load put it there. Show the state, but do not repeat what it once set off.
    pub loaded: bool,
}

/// Triggered on a character when it leaves a state, before [`Entered`].
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct Exited<S: MachineState> {
    /// The character.
    pub entity: Entity,
    /// The state that it left.
    pub state: S,
    /// Whether a load took it out.
    pub loaded: bool,
}

/// A character entered a state of any machine. For logs and tools; game code has [`Entered`].
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct StateChanged {
    /// The character.
    pub entity: Entity,
    /// The state and its reason.
    pub to: StateLabel,
}

/// A state in words.
#[derive(Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StateLabel {
    /// The name given to [`MachineAppExt::add_machine`].
    pub machine: DefName,
    /// The state's `Debug` text. For one that holds more than two digits, only its name.
    pub state: DefName,
    /// Why it was entered.
    pub reason: Cow<'static, str>,
    /// See [`Machine::reason_key`].
    #[serde(default)]
    #[reflect(default)]
    pub reason_key: Cow<'static, str>,
}

impl StateLabel {
    pub(crate) fn words(&self) -> [&str; 3] {
        [self.machine.as_str(), self.state.as_str(), &self.reason]
    }
}

/// The state of each of a character's machines, in words.
#[derive(Component, Clone, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
pub struct Activity(Vec<StateLabel>);

impl Activity {
    /// One label for each machine.
    pub fn labels(&self) -> &[StateLabel] {
        &self.0
    }
}
