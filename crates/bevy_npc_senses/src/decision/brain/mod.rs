//! Brains: state machines that are written in RON, in the `brains` section of a defs file.
//!
//! Each state does one *activity*, and *rules* lead from state to state, each with a reason. If you
//! know behaviour trees or Unreal's StateTree, an activity is a task and a rule is a transition.
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_npc_senses::prelude::*;
//! fn spawn(mut commands: Commands) {
//!     commands.spawn((Brain::named("stalker"), Transform::from_xyz(4.0, 0.0, 0.0)));
//! }
//! ```
//!
//! A game adds conditions with [`BrainCondition`], and activities with [`BrainActivity`].

mod activity;
mod cast;
mod choose;
mod condition;
mod conditions;
mod daily_life;
mod def;
mod detail;
mod enter;
mod fit;
mod program;
mod schema;
mod shape;
mod sleep;
mod state;
mod steps;
mod temperament;
mod trace;
mod view;
mod vocabulary;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

#[doc(hidden)]
pub use self::{
    activity::{Activities, AfterActivities, Roster, Wait},
    cast::{Character, add_character},
    fit::BrainFitted,
    schema::{add_schema, whole_schema},
    steps::{Step, Steps},
    temperament::Temperament,
    view::ViewSet,
    vocabulary::activity_schema,
};
pub use self::{
    activity::{BrainActivity, Doer, Doing, Progress},
    condition::{BrainCondition, Situation},
    def::BrainDef,
    program::Then,
    schema::{SchemaPlugin, write_schema},
    sleep::Next,
    state::BrainState,
    view::StateName,
    vocabulary::BrainAppExt,
};
pub(crate) use self::{
    daily_life::DailyLife,
    trace::{Position, ProgramId, Transition},
};
use crate::{
    combat::CombatPlugin,
    defs::{DefName, DefsAppExt},
    faction::Faction,
    navigation::{NavAgent, NavigationPlugin},
    routine::RoutinePlugin,
    save::{LoadAppExt, SaveAppExt},
    senses::{Perceiver, SensesPlugin},
    sim::{AddToStep, DecideSet, NpcStage, PluginNeeds},
};

/// Runs a character by a [`BrainDef`]. Read what it is doing from its [`BrainState`].
///
/// The default has no name, and means the built-in brain of the `Guard`, `Sheep` or the like beside it.
#[derive(Component, Clone, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(Perceiver, NavAgent, Faction, BrainState)]
#[doc(alias = "StateTree", alias = "behaviour tree", alias = "AIController")]
#[non_exhaustive]
#[doc(alias = "behavior tree", alias = "state machine", alias = "FSM")]
pub struct Brain {
    /// The name of its [`BrainDef`].
    pub def: DefName,
}

impl Brain {
    /// The brain of this name.
    pub fn named(def: impl Into<DefName>) -> Self {
        Self { def: def.into() }
    }
}

/// The two steps of a brain's turn, in this order within [`DecideSet::Lead`].
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BrainSet {
    /// Each tries its rules. On a change of state, most stop and look ahead.
    Choose,
    /// One system for each activity walks, turns and fires.
    Act,
}

/// The systems of [`BrainSet::Choose`] that try the rules. What conditions read is made before them.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(hidden)]
pub struct Choosing;

/// The state machine, with no activities but `Wait`.
#[derive(Debug, Default)]
#[doc(hidden)]
pub struct BrainCorePlugin;

impl Plugin for BrainCorePlugin {
    fn is_unique(&self) -> bool {
        false
    }

    fn build(&self, app: &mut App) {
        if app.is_plugin_added::<Self>() {
            return;
        }
        PluginNeeds::of::<Self>(app).needs::<SensesPlugin>().needs::<NavigationPlugin>();
        let turn = (BrainSet::Choose, BrainSet::Act).chain().in_set(DecideSet::Lead);
        let choose = sleep::wake.pipe(choose::choose).pipe(enter::enter).in_set(Choosing);
        app.add_plugins((CombatPlugin::default(), RoutinePlugin::default()))
            .register_type::<(Brain, BrainState, DailyLife)>()
            .add_def_kind::<BrainDef>()
            .init_resource::<Roster>()
            .save_component::<Brain>("npc_brain")
            .save_component::<BrainState>("npc_brain_work")
            .identify_by::<Brain>()
            .configure_sets(FixedUpdate, turn)
            .add_to_step(BrainSet::Choose, choose)
            .add_to_step(NpcStage::Navigate, state::count_shots)
            .add_conditions::<conditions::Basic>()
            .add_def_docs::<conditions::Basic>()
            .add_activity::<activity::Wait, _>(|| {})
            .add_activity::<daily_life::CarryOn, _>(|| {})
            .save_component::<DailyLife>("npc_daily_life")
            .add_plugins((detail::plugin, fit::plugin, view::plugin));
    }
}
