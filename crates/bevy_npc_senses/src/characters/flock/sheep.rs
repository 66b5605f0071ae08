//! The sheep, and what it has in common with a wolf.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{FlockId, SheepDef, Wolf, body};
use crate::{
    brain::{Brain, BrainState, Character},
    defs::{DefName, Defs, FieldInfo},
    faction::Faction,
    machine::Machine,
    navigation::NavAgent,
    save::{SaveError, SavedParts},
    senses::{Perceivable, Perceiver},
};

/// What a sheep is doing. Read it from its [`Machine<SheepState>`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
#[type_path = "bevy_npc_senses::flock::graze"]
pub enum SheepState {
    /// Resting.
    #[default]
    Idle,
    /// Walking to another place in its flock, or running from a noise.
    Moving,
    /// A state that its brain has added. [`BrainState`] has the name.
    Custom,
}

/// A creature that keeps with its flock, and that wolves hunt. It runs the built-in brain `"sheep"`,
/// unless it is given another [`Brain`].
#[derive(Component, Clone, Debug, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(Flocking, Brain, Machine<SheepState>)]
#[non_exhaustive]
#[type_path = "bevy_npc_senses::flock::graze"]
pub struct Sheep {
    /// The name of its [`SheepDef`].
    pub def: DefName,
}

impl Default for Sheep {
    fn default() -> Self {
        Self::from_def("sheep")
    }
}

impl Sheep {
    /// A sheep as the [`SheepDef`] of this name describes it. `"sheep"` is built in.
    pub fn from_def(def: impl Into<DefName>) -> Self {
        Self { def: def.into() }
    }
}

impl Character for Sheep {
    type Def = SheepDef;
    type State = SheepState;
    const NAME: &str = "sheep";
    const CUSTOM: SheepState = SheepState::Custom;

    /// A wolf only passes for one.
    fn give(character: &mut EntityWorldMut, def: DefName) {
        if !character.contains::<Wolf>() {
            character.insert(Self { def });
        }
    }

    fn def(&self) -> DefName {
        self.def
    }

    fn numbers(defs: &Defs, def: DefName) -> Vec<FieldInfo> {
        body::numbers(defs.of::<SheepDef>().get(def))
    }

    fn resumed(animal: EntityRef) -> Option<(String, f32)> {
        let (flocking, machine) = (animal.get::<Flocking>()?, animal.get::<Machine<SheepState>>());
        let state = flocking.state.map(|state| format!("{state:?}"));
        match machine {
            Some(machine) if machine.is_new() => None,
            Some(machine) => Some((state.unwrap_or("Down".into()), machine.elapsed())),
            None => Some((state?, flocking.elapsed.max(f32::EPSILON))),
        }
    }
}

/// What a [`Sheep`] and a [`Wolf`] have in common. Animate both from this, and the
/// model gives nothing away.
#[derive(Component, Clone, Debug, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(
    NavAgent = body::legs(),
    Perceiver = body::ears(),
    Perceivable = body::outline(),
    Faction
)]
#[component(on_add = body::side_with_animals)]
#[type_path = "bevy_npc_senses::flock::graze"]
#[doc(alias = "boids", alias = "herd")]
pub struct Flocking {
    /// Its flock. A sheep with none joins one that is near, or starts its own.
    pub flock: Option<FlockId>,
    pub(super) def: DefName,
    /// `None` while it is down, or is a wolf that is not acting.
    pub(super) state: Option<SheepState>,
    /// Unused. Older scene files hold it, and would not open without it.
    unmasked: bool,
    pub(super) elapsed: f32,
    /// How long this rest is, as a share of the def's range, so that a reload changes it.
    pub(super) rest: Option<f32>,
    /// The way to run from a noise that it has just heard.
    pub(super) scare: Option<Vec2>,
}

impl Default for Flocking {
    fn default() -> Self {
        Self {
            flock: None,
            def: "sheep".into(),
            state: Some(SheepState::Idle),
            unmasked: false,
            elapsed: 0.0,
            rest: None,
            scare: None,
        }
    }
}

impl Flocking {
    /// Keeps with all who have this number, however far apart they start.
    pub fn in_flock(number: u32) -> Self {
        Self { flock: Some(FlockId::Numbered(number)), ..default() }
    }

    /// What it is doing as a sheep: `None` while it is down, or is a wolf that is not acting.
    pub fn state(&self) -> Option<SheepState> {
        self.state
    }

    /// A rest that is broken off goes on later, so that a wolf glanced at again and again does
    /// not stand for longer than a sheep would.
    pub(super) fn break_off(&mut self) {
        if self.state == Some(SheepState::Moving) {
            self.elapsed = 0.0;
        }
        (self.state, self.scare) = (None, None);
    }
}

/// From before animals had brains.
pub(super) fn add_brain(old: Flocking, parts: &mut SavedParts) -> Result<(), SaveError> {
    BrainState::add_to(parts)?;
    parts.set("flocking", &old)
}
