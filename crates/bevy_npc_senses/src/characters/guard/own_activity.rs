//! Hands some of one guard's activities to the game.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::GuardState;
use crate::{activities::GameAttacks, brain::BrainState, machine::Machine, sim::Simulation};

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
    fn progress(&self, state: GuardState) -> Option<bool> {
        self.covers(state).then_some(self.done)
    }
}

/// Tells each brain what the game has made of its activity.
pub(super) fn pass_on(
    mut guards: Query<(
        Entity,
        &OwnActivity,
        &Machine<GuardState>,
        &mut BrainState,
        Has<GameAttacks>,
    )>,
    mut commands: Commands,
) {
    for (guard, own, machine, mut brain, game_attacks) in &mut guards {
        brain.bypass_change_detection().hand_over(own.progress(machine.state()));
        match (game_attacks, own.covers(GuardState::Combat)) {
            (false, true) => _ = commands.entity(guard).try_insert(GameAttacks),
            (true, false) => _ = commands.entity(guard).try_remove::<GameAttacks>(),
            _ => {}
        }
    }
}

/// A state that has just been entered is not finished.
pub(super) fn restart(
    mut guards: Query<(&mut OwnActivity, &Machine<GuardState>, &mut BrainState)>,
    sim: Res<Simulation>,
) {
    for (mut own, machine, mut brain) in guards.iter_mut().filter(|it| it.2.elapsed(&sim) == 0.0) {
        own.done = false;
        brain.hand_over(own.progress(machine.state()));
    }
}

pub(super) fn take_back(
    removed: On<Remove, OwnActivity>,
    mut brains: Query<&mut BrainState>,
    mut commands: Commands,
) {
    brains.get_mut(removed.entity).into_iter().for_each(|mut brain| brain.hand_over(None));
    commands.entity(removed.entity).try_remove::<GameAttacks>();
}
