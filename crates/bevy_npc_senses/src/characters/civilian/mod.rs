//! Civilians: they keep a routine, start at noises, and run for help.

mod def;
mod work;

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};
use serde::{Deserialize, Serialize};

pub use self::def::CivilianDef;
use crate::{
    activities::ActivitiesPlugin,
    bark::Voice,
    brain::{Brain, Character, add_character},
    defs::{DefName, DefsAppExt},
    faction::Faction,
    machine::{Machine, MachineAppExt},
    navigation::NavigationPlugin,
    routine::Post,
    save::{LoadAppExt, SaveAppExt},
    senses::{Perceivable, SensesPlugin},
    sim::PluginNeeds,
};

/// What a civilian is doing. Read it from its [`Machine<CivilianState>`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub enum CivilianState {
    /// At its post or on its round.
    #[default]
    Routine,
    /// Stopped, and facing what it noticed.
    Startled,
    /// Running to a guard, a guard's post or a panel, or just away.
    Flee,
    /// Cornered, or waiting where it has found help.
    Cower,
    /// Knocked out or dead.
    Down,
    /// A state that its brain has added. [`BrainState`](crate::brain::BrainState) has the name.
    Custom,
    /// Walking to a place that meets one of its needs.
    GoToProp,
    /// Using that place.
    UseProp,
}

/// Someone who does not fight. It keeps a post or a patrol as a guard does. Its faction is
/// `"household"`, which fears the player and trusts guards, unless it is given another.
///
/// It runs the built-in brain `"civilian"`, unless it is given another [`Brain`].
#[derive(Component, Clone, Debug, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(Brain, Post, Perceivable, Machine<CivilianState>, Voice)]
#[component(on_add = side_with_household)]
#[non_exhaustive]
#[doc(alias = "bystander")]
pub struct Civilian {
    /// The name of its [`CivilianDef`].
    pub def: DefName,
}

fn side_with_household(world: DeferredWorld, context: HookContext) {
    Faction::named("household").suggest(world, context.entity, 25);
}

impl Default for Civilian {
    fn default() -> Self {
        Self::from_def("civilian")
    }
}

impl Civilian {
    /// A civilian as the [`CivilianDef`] of this name describes it.
    pub fn from_def(def: impl Into<DefName>) -> Self {
        Self { def: def.into() }
    }
}

impl Character for Civilian {
    type Def = CivilianDef;
    type State = CivilianState;
    const NAME: &str = "civilian";
    const CUSTOM: CivilianState = CivilianState::Custom;

    fn give(character: &mut EntityWorldMut, def: DefName) {
        character.insert(Self { def });
    }

    fn def(&self) -> DefName {
        self.def
    }
}

/// The civilian behaviour. Needs the senses and navigation.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct CivilianPlugin {}

impl Plugin for CivilianPlugin {
    fn build(&self, app: &mut App) {
        let needs =
            PluginNeeds::of::<Self>(app).needs::<SensesPlugin>().needs::<NavigationPlugin>();
        if needs.withdraws::<Civilian>() {
            return;
        }
        app.add_plugins(ActivitiesPlugin);
        add_character::<Civilian>(app);
        app.register_type::<(Civilian, work::CivilianWork, Machine<CivilianState>, Voice)>()
            .add_def_kind::<CivilianDef>()
            .add_built_in_defs("built-in civilians", r#"(civilians: {"civilian": ()})"#)
            .add_built_in_defs("built-in civilian brain", include_str!("brain.defs.ron"))
            .add_machine::<CivilianState>("npc_civilian")
            .save_component::<Civilian>("npc_civilian")
            .migrate_component("npc_civilian_work", 1, work::split_into_brain)
            .identify_by::<Civilian>();
    }
}
