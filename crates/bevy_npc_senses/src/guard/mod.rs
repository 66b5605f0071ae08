//! Guards: they keep a routine, look into what they notice, fight, and search.

mod activities;
mod alarm;
mod choose;
mod def;
mod duty;
mod own_activity;
mod route;
mod routine;
mod rules;
mod search;
mod surroundings;
mod work;

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};
use serde::{Deserialize, Serialize};

use self::work::{GuardWork, Notes};
pub use self::{
    def::GuardDef,
    own_activity::OwnActivity,
    route::{PatrolRoute, PatrolStop, PostAt},
    routine::{Patrol, Post, Waypoint},
    search::{HidingPlace, Searches},
};
use crate::{
    annotate::Annotate,
    attention::{Attention, AttentionPlugin},
    combat::{Attacker, CombatPlugin},
    defs::{DefName, DefsAppExt},
    faction::Faction,
    machine::{Machine, MachineAppExt},
    navigation::{NavAgent, NavigationPlugin},
    save::{LoadAppExt, SaveAppExt},
    sim::{DecideSet, NpcStage, PluginNeeds, PrepareSet},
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
    /// About to raise the alarm.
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
}

impl GuardState {
    /// Whether it is dealing with an enemy, in sight or not.
    pub fn is_hunting(self) -> bool {
        matches!(self, Self::Combat | Self::Pursue | Self::LookRound | Self::Search)
    }
}

/// A guard. It holds the place where it is spawned, unless it has a [`Patrol`] or another [`Post`].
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
    /// A guard as the [`GuardDef`] of this name describes it. `"guard"`, `"sentry"` and `"camera"`
    /// are built in.
    pub fn from_def(def: impl Into<DefName>) -> Self {
        Self { def: def.into() }
    }
}

/// A guard has raised the alarm, and every guard of its faction is alerted.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct AlarmRaised {
    /// Who raised it.
    pub guard: Entity,
    /// Who is alerted.
    pub faction: Faction,
    /// Where the trouble is.
    pub position: Vec3,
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

/// The guard behaviour. Needs the senses, attention and navigation.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct GuardPlugin;

impl Plugin for GuardPlugin {
    fn build(&self, app: &mut App) {
        PluginNeeds::of::<Self>(app).needs::<AttentionPlugin>().needs::<NavigationPlugin>();
        if !app.is_plugin_added::<CombatPlugin>() {
            app.add_plugins(CombatPlugin::default());
        }
        let prepare = (route::lay_patrols, route::lay_posts, duty::apply_defs)
            .chain()
            .after(PrepareSet::Poses)
            .before(PrepareSet::Mesh);
        let act = (routine::keep_routine, activities::systems(), search::systems());
        app.register_type::<(Guard, GuardWork, Machine<GuardState>, OwnActivity, HidingPlace)>()
            .register_type::<(Patrol, PatrolRoute, PatrolStop, Post, PostAt)>()
            .add_def_kind::<GuardDef>()
            .add_built_in_defs("built-in guards", include_str!("guards.defs.ron"))
            .add_machine::<GuardState>("guard")
            .init_resource::<Searches>()
            .add_message::<AlarmRaised>()
            .save_resource::<Searches>("searches")
            .save_component::<Guard>("guard")
            .save_component::<GuardWork>("guard_work")
            .save_component::<OwnActivity>("own_activity")
            .save_component::<Post>("post")
            .save_component::<Patrol>("patrol")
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
            .add_systems(
                FixedUpdate,
                (
                    prepare.in_set(NpcStage::Prepare),
                    choose::choose.in_set(GuardSet::Choose),
                    act.chain().in_set(GuardSet::Act),
                ),
            );
    }
}
