//! Guards: they keep a routine, look into what they notice, fight, and search.

mod activities;
mod alarm;
mod choose;
mod def;
mod duty;
mod own_activity;
mod roll_call;
mod roster;
mod rules;
mod search;
mod surroundings;
mod torch;
mod unease;
mod work;

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};
use serde::{Deserialize, Serialize};

use self::work::{GuardWork, Notes};
pub use self::{
    activities::Warned,
    def::GuardDef,
    own_activity::OwnActivity,
    roll_call::RollCallPlugin,
    search::{HidingPlace, Searches},
    torch::Torch,
    unease::{Unease, UneaseChanged, UneaseLevel, UneasePlugin},
};
use crate::{
    alarm::AlarmPlugin,
    annotate::Annotate,
    attention::{Attention, AttentionPlugin},
    combat::{Attacker, CombatPlugin},
    defs::{DefName, DefsAppExt},
    evidence::PutRight,
    faction::Faction,
    machine::{Machine, MachineAppExt},
    navigation::{NavAgent, NavigationPlugin},
    routine::{Post, RoutinePlugin},
    save::{LoadAppExt, SaveAppExt},
    sim::{AddToStep, DecideSet, NpcStage, PluginNeeds, PrepareSet},
};

/// What a guard is doing. Read it from its [`Machine<GuardState>`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub enum GuardState {
    /// At its post or on patrol, or going back there.
    #[default]
    Routine,
    /// Stopped, and facing what it half saw.
    Suspicious,
    /// Walking to a point.
    Investigate,
    /// Looking at the point, or using it.
    Inspect,
    /// Getting sight of a point that another investigates, and watching it.
    Overwatch,
    /// About to raise the alarm, or running to a panel to do so.
    RaiseAlarm,
    /// Closing in and attacking.
    Combat,
    /// Running to the last known position.
    Pursue,
    /// Looking round there.
    LookRound,
    /// Sweeping where the enemy can have gone.
    Search,
    /// Knocked out or dead.
    Down,
    /// Walking up to a trespasser, and warning them.
    Challenge,
}

impl GuardState {
    /// Whether it is dealing with an enemy, in sight or not.
    pub fn is_hunting(self) -> bool {
        matches!(self, Self::Combat | Self::Pursue | Self::LookRound | Self::Search)
    }
}

/// A guard. It holds the place where it is spawned, unless it has a
/// [`Patrol`](crate::routine::Patrol) or another [`Post`].
#[derive(Component, Clone, Debug, Reflect, Serialize, Deserialize)]
// Read through serde, which passes over the working state that older scene files hold.
#[reflect(Component, Default, Serialize, Deserialize)]
#[serde(default)]
#[require(Attention, NavAgent, Attacker, Machine<GuardState>, GuardWork)]
#[require(Faction, Post)]
#[component(on_add = side_with_guards)]
#[non_exhaustive]
pub struct Guard {
    /// The name of its [`GuardDef`].
    pub def: DefName,
}

fn side_with_guards(world: DeferredWorld, context: HookContext) {
    Faction::named("guards").suggest(world, context.entity, 30);
}

impl Default for Guard {
    fn default() -> Self {
        Self::from_def("guard")
    }
}

impl Guard {
    /// A guard as the [`GuardDef`] of this name describes it. `"guard"`, `"sentry"`, `"camera"`,
    /// `"watchman"`, `"captain"`, `"swordsman"` and `"guard_dog"` are built in.
    pub fn from_def(def: impl Into<DefName>) -> Self {
        Self { def: def.into() }
    }
}

/// The two steps of a guard's turn, in this order within [`DecideSet::Lead`].
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GuardSet {
    /// Each picks its state from its memory and task. On a change, it stops and looks ahead.
    Choose,
    /// One system for each activity walks, turns and fires. An [`OwnActivity`]'s goes here.
    Act,
}

/// The stock systems of [`GuardSet::Act`].
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Activities;

/// The guard behaviour. Needs the senses, attention and navigation.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct GuardPlugin;

impl Plugin for GuardPlugin {
    fn build(&self, app: &mut App) {
        PluginNeeds::of::<Self>(app).needs::<AttentionPlugin>().needs::<NavigationPlugin>();
        app.add_plugins((
            CombatPlugin::default(),
            RoutinePlugin::default(),
            AlarmPlugin::default(),
        ));
        let torches = torch::hold_torches.run_if(any_with_component::<Torch>);
        let act = (activities::systems(), search::systems(), torches);
        app.register_type::<(Guard, GuardWork, Machine<GuardState>, OwnActivity, HidingPlace)>()
            .register_type::<(Torch, activities::Waker, roll_call::Radio)>()
            .add_def_kind::<GuardDef>()
            .add_built_in_defs("built-in guards", include_str!("guards.defs.ron"))
            .add_machine::<GuardState>("guard")
            .init_resource::<Searches>()
            .init_resource::<roster::Roster>()
            .add_message::<PutRight>()
            .add_message::<Warned>()
            .save_resource::<Searches>("searches")
            .save_component::<Guard>("guard")
            .save_component::<GuardWork>("guard_work")
            .save_component::<OwnActivity>("own_activity")
            .save_component::<Torch>("npc_torch")
            .save_component::<activities::Waker>("npc_waker")
            .save_component::<roll_call::Radio>("npc_radio")
            .save_component::<HidingPlace>("hiding_place")
            .migrate_component("guard", 1, work::split_from_guard)
            .identify_by::<HidingPlace>()
            .identify_by::<Guard>()
            .add_observer(duty::release_tactics)
            .add_systems(Annotate, search::annotate)
            .configure_sets(
                FixedUpdate,
                (GuardSet::Choose, GuardSet::Act).chain().in_set(DecideSet::Lead),
            )
            .add_to_step(PrepareSet::Bodies, duty::apply_defs)
            .add_to_step(GuardSet::Choose, choose::choose)
            .add_to_step(GuardSet::Act, act.chain().in_set(Activities))
            .add_to_step(NpcStage::Move, alarm::answer.run_if(alarm::is_due));
    }
}
