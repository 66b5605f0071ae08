//! Civilians: they keep a routine, start at noises, and run for help.

mod def;
mod flight;
mod refuge;
mod rules;

use bevy::{
    ecs::{lifecycle::HookContext, query::QueryData, world::DeferredWorld},
    prelude::*,
};
use serde::{Deserialize, Serialize};

pub use self::def::CivilianDef;
use self::refuge::Refuge;
use crate::{
    alarm::AlarmPlugin,
    annotate::{Annotate, Annotations, coordinates},
    bark::Voice,
    combat::CombatPlugin,
    defs::{DefName, DefsAppExt},
    faction::Faction,
    machine::{Machine, MachineAppExt},
    navigation::{NavAgent, NavigationPlugin},
    routine::{Patrol, Post, RoutinePlugin},
    save::{LoadAppExt, SaveAppExt},
    senses::{Eye, Gaze, Leads, Memory, Perceivable, Perceiver, SensesPlugin},
    sim::{AddToStep, DecideSet, PluginNeeds, Pose, SimId},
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
}

/// Someone who does not fight. It keeps a [`Post`] or a [`Patrol`] as a guard does. Its faction is
/// `"household"`, which fears the player and trusts guards, unless it is given another.
#[derive(Component, Clone, Debug, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(Perceiver, Perceivable, NavAgent, Machine<CivilianState>, CivilianWork, Voice)]
#[require(Faction, Post)]
#[component(on_add = side_with_household)]
#[non_exhaustive]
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

#[derive(Component, Clone, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[serde(default)]
struct CivilianWork {
    /// The index and place of the waypoint that it is making for.
    leg: Option<(usize, Vec3)>,
    /// Seconds into the state at which a wait ends.
    timer: Option<f32>,
    /// The newest point that has startled it.
    startled_by: SimId,
    stares_at: Vec3,
    /// The incidents of the bodies that it knows of.
    bodies: Vec<SimId>,
    /// Whether it has sensed this threat itself. Hearsay is not passed on, or it would go round for ever.
    is_witness: bool,
    has_found_help: bool,
    #[reflect(ignore)]
    refuge: Option<Refuge>,
    /// The posts and panels that were no help.
    tried: Vec<SimId>,
    rethink_at: f64,
    has_left_body: bool,
}

#[derive(QueryData)]
#[query_data(mutable)]
struct Person {
    pose: &'static Pose,
    eye: &'static Eye,
    civilian: &'static Civilian,
    faction: &'static Faction,
    leads: &'static Leads,
    patrol: Option<&'static Patrol>,
    post: &'static mut Post,
    perceiver: &'static mut Perceiver,
    work: &'static mut CivilianWork,
    machine: &'static mut Machine<CivilianState>,
    memory: &'static mut Memory,
    agent: &'static mut NavAgent,
    gaze: &'static mut Gaze,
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
        app.add_plugins((
            CombatPlugin::default(),
            RoutinePlugin::default(),
            AlarmPlugin::default(),
        ));
        let systems =
            (flight::flee, rules::carry_on).chain().run_if(any_with_component::<Civilian>);
        app.register_type::<(Civilian, CivilianWork, Machine<CivilianState>, Voice)>()
            .add_def_kind::<CivilianDef>()
            .add_built_in_defs("built-in civilians", r#"(civilians: {"civilian": ()})"#)
            .add_machine::<CivilianState>("npc_civilian")
            .save_component::<Civilian>("npc_civilian")
            .save_component::<CivilianWork>("npc_civilian_work")
            .identify_by::<Civilian>()
            .add_systems(Annotate, annotate)
            .add_to_step(DecideSet::Rest, systems);
    }
}

fn annotate(civilians: Query<(Entity, &CivilianWork)>, mut notes: ResMut<Annotations>) {
    for (civilian, work) in &civilians {
        if let Some(Refuge { kind, position, .. }) = work.refuge {
            notes.line(civilian, format_args!("Refuge: {kind:?} at {}", coordinates(position)));
            notes.ring(position, 0.8, [125, 211, 252, 255]);
        }
    }
}
