//! The wolf: a sheep while it is watched, and a hunter while it is not.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{FlockId, Flocking, SheepDef, WolfDef, between, body, prowl::ProwlStep};
use crate::{
    brain::{Brain, Character},
    defs::{Def, DefName, Defs, FieldInfo},
    machine::{Machine, Reason},
    sim::SimId,
};

/// What a wolf is doing. Read it from its [`Machine<WolfState>`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub enum WolfState {
    /// Biding its time.
    #[default]
    Idle,
    /// Making for the nearest flock, or drifting along with it.
    Moving,
    /// Playing the sheep, because it is watched. [`Flocking::state`] tells which way.
    Acting,
    /// Running down the nearest sheep.
    Hunting,
    /// A state that its brain has added. [`BrainState`](crate::brain::BrainState) has the name.
    Custom,
}

/// A predator that passes for a [`Sheep`](super::Sheep) while any
/// [`Watcher`](crate::senses::Watcher) sees it. It runs the built-in brain `"wolf"`, unless it is given
/// another [`Brain`].
#[derive(Component, Clone, Debug, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(Flocking, Brain, Machine<WolfState>)]
pub struct Wolf {
    /// The name of its [`WolfDef`].
    pub def: DefName,
    pub(super) berserk: bool,
    /// Seconds that its aggression timer has run.
    pub(super) hunger: f32,
    /// The timer's length as a share of the def's range, so that a reload changes it.
    pub(super) appetite: Option<f32>,
    pub(super) prey: Option<SimId>,
    /// The flock that it is making for.
    pub(super) bound_for: Option<FlockId>,
    /// The flock that it last failed to get at.
    pub(super) shunned: Option<FlockId>,
    pub(super) fallen: bool,
    /// The step that it would take on this tick, and why.
    #[serde(skip)]
    #[reflect(ignore)]
    pub(super) urge: Option<(ProwlStep, Reason)>,
}

impl Default for Wolf {
    fn default() -> Self {
        Self::from_def("wolf")
    }
}

impl Wolf {
    /// A wolf as the [`WolfDef`] of this name describes it. `"wolf"` is built in.
    pub fn from_def(def: impl Into<DefName>) -> Self {
        Self {
            def: def.into(),
            berserk: false,
            hunger: 0.0,
            appetite: None,
            prey: None,
            bound_for: None,
            shunned: None,
            fallen: false,
            urge: None,
        }
    }

    /// Whether it has dropped its disguise for good.
    pub fn is_berserk(&self) -> bool {
        self.berserk
    }

    /// Shortens its timer and stops it from ever acting again. A dog's finding it does this, and
    /// so does every watcher's being [`Disarmed`].
    pub fn go_berserk(&mut self) {
        self.berserk = true;
    }

    /// Seconds left on its aggression timer. At zero it hunts.
    pub fn time_to_hunt(&self, def: &WolfDef) -> f32 {
        let range = if self.berserk { def.berserk_aggression } else { def.aggression };
        (between(range, self.appetite.unwrap_or(1.0)) - self.hunger).max(0.0)
    }

    pub(super) fn restart_timer(&mut self) {
        (self.hunger, self.appetite) = (0.0, None);
    }
}

impl Character for Wolf {
    type Def = WolfDef;
    type State = WolfState;
    const NAME: &str = "wolf";
    const CUSTOM: WolfState = WolfState::Custom;

    fn give(character: &mut EntityWorldMut, def: DefName) {
        character.entry::<Self>().or_default().get_mut().def = def;
    }

    fn def(&self) -> DefName {
        self.def
    }

    fn numbers(defs: &Defs, def: DefName) -> Vec<FieldInfo> {
        let def = defs.of::<WolfDef>().get(def);
        [def.fields(), body::numbers(defs.of::<SheepDef>().get(def.disguise))].concat()
    }

    fn resumed(wolf: EntityRef) -> Option<(String, f32)> {
        let machine = wolf.get::<Machine<WolfState>>().filter(|it| !it.is_new())?;
        let is_down = wolf.get::<Self>()?.fallen;
        Some((
            if is_down { "Down".into() } else { format!("{:?}", machine.state()) },
            machine.elapsed(),
        ))
    }
}

/// Marks a [`Watcher`](crate::senses::Watcher) that can do no more harm, such as a player out of
/// bullets. Once every watcher has it, every wolf goes berserk.
#[derive(Component, Clone, Copy, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
pub struct Disarmed;
