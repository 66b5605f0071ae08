//! Guards: they keep a routine, look into what they notice, fight, and search.

mod alarm;
mod def;
mod duty;
mod own_activity;
mod roll_call;
mod torch;
mod unease;
mod wake;
mod work;

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};
use serde::{Deserialize, Serialize};

use self::work::GuardWork;
pub use self::{
    def::GuardDef,
    own_activity::OwnActivity,
    roll_call::RollCallPlugin,
    torch::Torch,
    unease::{Unease, UneaseChanged, UneaseLevel, UneasePlugin},
};
#[doc(hidden)]
pub use crate::activities::Searches;
use crate::{
    activities::ActivitiesPlugin,
    attention::{Attention, AttentionPlugin},
    brain::{AfterActivities, Brain, Character, ViewSet, add_character},
    combat::Attacker,
    defs::{DefName, DefsAppExt},
    evidence::PutRight,
    faction::Faction,
    machine::{Machine, MachineAppExt},
    navigation::NavigationPlugin,
    routine::Post,
    save::{LoadAppExt, SaveAppExt},
    sim::{AddToStep, NpcStage, PluginNeeds},
};
pub use crate::{
    activities::{HidingPlace, Warned},
    brain::BrainSet as GuardSet,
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
    /// A state that its brain has added. [`BrainState`](crate::brain::BrainState) has the name.
    Custom,
}

impl GuardState {
    /// Whether it is dealing with an enemy, in sight or not.
    pub fn is_hunting(self) -> bool {
        matches!(self, Self::Combat | Self::Pursue | Self::LookRound | Self::Search)
    }
}

/// A guard. It holds the place where it is spawned, unless it has a
/// [`Patrol`](crate::routine::Patrol) or another [`Post`].
///
/// It runs the built-in brain `"guard"`, unless it is given another [`Brain`].
#[derive(Component, Clone, Debug, Reflect, Serialize, Deserialize)]
// Read through serde, which passes over the working state that older scene files hold.
#[reflect(Component, Default, Serialize, Deserialize)]
#[serde(default)]
#[require(Attention, Brain, Post, Attacker, Machine<GuardState>, GuardWork)]
#[component(on_add = side_with_guards)]
#[non_exhaustive]
#[doc(alias = "security camera")]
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

impl Character for Guard {
    type Def = GuardDef;
    type State = GuardState;
    const NAME: &str = "guard";
    const CUSTOM: GuardState = GuardState::Custom;

    fn give(character: &mut EntityWorldMut, def: DefName) {
        character.insert(Self { def });
    }

    fn def(&self) -> DefName {
        self.def
    }
}

/// The guard behaviour. Needs the senses, attention and navigation.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct GuardPlugin;

impl Plugin for GuardPlugin {
    fn build(&self, app: &mut App) {
        PluginNeeds::of::<Self>(app).needs::<AttentionPlugin>().needs::<NavigationPlugin>();
        app.add_plugins(ActivitiesPlugin);
        add_character::<Guard>(app);
        let extras = (
            wake::wake_colleagues.run_if(any_with_component::<wake::Waker>),
            torch::hold_torches.run_if(any_with_component::<Torch>),
        );
        let has_own = || any_with_component::<OwnActivity>;
        let pass_on = own_activity::pass_on.run_if(has_own()).before(ViewSet::TakeOrders);
        let restart = own_activity::restart.run_if(has_own()).after(ViewSet::Show);
        app.register_type::<(Guard, GuardWork, Machine<GuardState>, OwnActivity)>()
            .register_type::<(Torch, wake::Waker, roll_call::Radio, work::Notes, work::Mood)>()
            .add_def_kind::<GuardDef>()
            .add_built_in_defs("built-in guards", include_str!("guards.defs.ron"))
            .add_built_in_defs("built-in guard brain", include_str!("brain.defs.ron"))
            .add_machine::<GuardState>("guard")
            .add_message::<PutRight>()
            .save_component::<Guard>("guard")
            .save_component::<GuardWork>("guard_work")
            .save_component::<OwnActivity>("own_activity")
            .save_component::<Torch>("npc_torch")
            .save_component::<wake::Waker>("npc_waker")
            .save_component::<roll_call::Radio>("npc_radio")
            .migrate_component("guard", 1, work::split_from_guard)
            .migrate_component("guard_work", 1, work::split_into_brain)
            .identify_by::<Guard>()
            .add_observer(duty::apply_def)
            .add_observer(own_activity::take_back)
            .add_to_step(GuardSet::Choose, (pass_on, restart))
            .add_to_step(GuardSet::Act, extras.chain().after(AfterActivities))
            .add_to_step(NpcStage::Move, alarm::answer.run_if(alarm::is_due));
    }
}
