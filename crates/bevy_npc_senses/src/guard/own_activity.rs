//! Hands some of one guard's activities to the game.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::GuardState;

/// In these states, the stock systems leave this guard's walk, gaze and timer alone. The game's own
/// system acts instead, in [`GuardSet::Act`](super::GuardSet::Act), until it calls [`Self::finish`].
///
/// The guard still chooses its states, so an enemy or a more urgent point ends the activity as it
/// would the stock one.
#[derive(Component, Clone, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
pub struct OwnActivity {
    states: Vec<GuardState>,
    done: bool,
}

impl OwnActivity {
    /// The game acts for the guard in this state.
    pub fn of(state: GuardState) -> Self {
        Self::default().and(state)
    }

    /// And in this one.
    pub fn and(mut self, state: GuardState) -> Self {
        self.states.push(state);
        self
    }

    /// Whether the game acts in a state.
    pub fn covers(&self, state: GuardState) -> bool {
        self.states.contains(&state)
    }

    /// Ends the activity on the next tick, as its walk or timer would have. `Routine`, `Suspicious`,
    /// `Overwatch`, `Challenge`, `Combat` and `Down` have neither: they last for as long as their cause.
    pub fn finish(&mut self) {
        self.done = true;
    }

    /// Whether the game has finished, if it acts in this state.
    pub(super) fn progress(&self, state: GuardState) -> Option<bool> {
        self.covers(state).then_some(self.done)
    }

    pub(super) fn restart(&mut self) {
        self.done = false;
    }
}
