//! Senses and believable reactions for game characters. They act only on what they have sensed, and
//! can say why.
//!
//! # A first guard
//!
//! Add the plugins beside Rapier's or Avian's, give the level a floor, and spawn a [`Guard`](guard::Guard). The
//! navmesh is baked from the colliders. Then make a noise.
//!
//! ```
//! use bevy::{prelude::*, time::TimeUpdateStrategy};
//! use bevy_npc_senses::prelude::*;
//! use bevy_rapier3d::prelude::*;
//!
//! fn set_up(mut commands: Commands) {
//!     commands.spawn((Collider::cuboid(15.0, 0.5, 15.0), Transform::from_xyz(0.0, -0.5, 0.0)));
//!     commands.spawn((Guard::from_def("guard"), Transform::from_xyz(0.0, 0.0, 4.0)));
//!     commands.emit_interest("teapot_crash", Vec3::new(8.0, 0.0, 0.0));
//! }
//!
//! let mut app = App::new();
//! // A game would have `DefaultPlugins` here.
//! app.add_plugins((MinimalPlugins, TransformPlugin))
//!     .insert_resource(TimestepMode::Fixed { dt: 1.0 / 64.0, substeps: 1 })
//!     .add_plugins(RapierPhysicsPlugin::<NoUserData>::default().in_fixed_schedule())
//!     .add_plugins(NpcSensesPlugins::default())
//!     .add_systems(Startup, set_up);
//!
//! // Six seconds later, the guard is looking the teapot over.
//! app.insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
//! (0..6 * 64).for_each(|_| app.update());
//! let world = app.world_mut();
//! let guard = world.query::<&Machine<GuardState>>().single(world)?;
//! assert_eq!((guard.state(), guard.reason()), (GuardState::Inspect, "it reached the point"));
//! # Ok::<(), BevyError>(())
//! ```
//!
//! # Someone to look out for
//!
//! Make the player [`Perceivable`](senses::Perceivable), with its origin at its feet. Guards now
//! spot it, hear its steps, chase it and shoot. What a shot does is up to the game.
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_npc_senses::prelude::*;
//! fn spawn_player(mut commands: Commands) {
//!     commands.spawn((Perceivable::default(), Faction::named("player"), Emitter::of("footsteps")));
//! }
//!
//! fn react(mut spotted: MessageReader<Spotted>, mut shots: MessageReader<Shot>) {
//!     for sighting in spotted.read() {
//!         info!("{} says: there!", sighting.perceiver);
//!     }
//!     for shot in shots.read() {
//!         info!("a bullet flies from {} towards {}", shot.from, shot.toward);
//!     }
//! }
//! ```
//!
//! # Tuning
//!
//! Put this in `assets/defs/guards.defs.ron`, and edit it while the game runs. See [`defs`].
//!
//! ```ron
//! (
//!     interests: { "teapot_crash": (notice_radius: 25.0) },
//!     guards: { "guard": (investigate_speed: 3.5) },
//! )
//! ```
//!
//! # Asking why
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_npc_senses::prelude::*;
//! fn explain(why: Why, guard: Single<Entity, With<Guard>>, player: Single<Entity, With<Perceivable>>) {
//!     // "Ann" does not notice "player": sight is blocked by "pantry door".
//!     info!("{}", why.explain(*guard, *player));
//! }
//! ```
//!
//! # Where next
//!
//! | Module | For |
//! |---|---|
//! | [`interest`] | noises, smells and sights |
//! | [`senses`], [`walls`], [`faction`] | sight, hearing and memory, with or without a behaviour |
//! | [`navigation`] | the navmesh, agents, doors, links, areas and platforms |
//! | [`light`], [`evidence`], [`alarm`], [`bark`] | darkness, things out of place, panels and spoken lines |
//! | [`guard`], [`civilian`], [`flock`], [`cover`], [`companion`] | the ready-made behaviours |
//! | [`schedule`], [`props`], [`talk`], [`crime`] | a town: its day, its furniture, its gossip and its law |
//! | [`brain`], [`activities`], [`places`] | characters of your own, written in RON |
//! | [`attention`], [`machine`], [`combat`], [`routine`] | the parts to write one in Rust from |
//! | [`authoring`], [`animation`] | levels from Blender, and rigged models |
//! | [`network`] | what a server tells its clients |
//! | [`sim`], [`save`] | the stages of a tick, the seed, saving and streaming |
//! | [`why`], [`annotate`], [`recorder`], [`diagnostics`] | explanations, reports and timings |
//!
//! | Feature | Adds |
//! |---|---|
//! | `rapier` (default), `avian` | a physics engine; at least one is needed |
//! | `hot_reload` (default) | saving a defs file changes the running game |
//! | `scenario` | level and scenario files, and a journal of what happens |
//! | `bevy_light` | lamps that follow Bevy's lights |
//! | `oxidized` | a second navmesh baker |
//! | `debug` | the overlay and the inspector, which need a renderer |

// Each layer is a folder, and imports only from those before it. The modules stay flat, since scene
// files hold their paths.
#[path = "core/defs/mod.rs"]
pub mod defs;
#[path = "core/physics/mod.rs"]
mod physics;
#[path = "core/problems.rs"]
mod problems;
#[path = "core/save/mod.rs"]
pub mod save;
#[path = "core/sim/mod.rs"]
pub mod sim;

#[path = "world/door/mod.rs"]
mod door;
#[path = "world/faction/mod.rs"]
pub mod faction;
#[path = "world/walls/mod.rs"]
pub mod walls;

#[path = "movement/navigation/mod.rs"]
pub mod navigation;

#[path = "perception/annotate/mod.rs"]
pub mod annotate;
#[path = "perception/interest/mod.rs"]
pub mod interest;
#[path = "perception/light/mod.rs"]
pub mod light;
#[path = "perception/memory/mod.rs"]
mod memory;
#[path = "perception/senses/mod.rs"]
pub mod senses;
#[path = "perception/verdict.rs"]
mod verdict;

#[path = "decision/alarm/mod.rs"]
pub mod alarm;
#[path = "decision/animation/mod.rs"]
pub mod animation;
#[path = "decision/attention/mod.rs"]
pub mod attention;
#[path = "decision/authoring/mod.rs"]
pub mod authoring;
#[path = "decision/bark/mod.rs"]
pub mod bark;
#[path = "decision/brain/mod.rs"]
pub mod brain;
#[path = "decision/combat/mod.rs"]
pub mod combat;
#[path = "decision/crime/mod.rs"]
pub mod crime;
#[path = "decision/evidence/mod.rs"]
pub mod evidence;
#[path = "decision/firing_line.rs"]
mod firing_line;
#[path = "decision/leader/mod.rs"]
pub mod leader;
#[path = "decision/machine/mod.rs"]
pub mod machine;
#[path = "decision/network.rs"]
pub mod network;
#[path = "decision/places/mod.rs"]
pub mod places;
#[path = "decision/props/mod.rs"]
pub mod props;
#[path = "decision/routine/mod.rs"]
pub mod routine;
#[path = "decision/schedule/mod.rs"]
pub mod schedule;
#[path = "decision/talk.rs"]
pub mod talk;
#[path = "decision/why/mod.rs"]
pub mod why;

pub mod activities;

#[path = "characters/civilian/mod.rs"]
pub mod civilian;
#[path = "characters/companion/mod.rs"]
pub mod companion;
#[path = "characters/cover/mod.rs"]
pub mod cover;
#[path = "characters/flock/mod.rs"]
pub mod flock;
#[path = "characters/guard/mod.rs"]
pub mod guard;

#[path = "tools/audit/mod.rs"]
pub mod audit;
#[cfg(feature = "debug")]
#[path = "tools/debug/mod.rs"]
pub mod debug;
#[path = "tools/diagnostics.rs"]
pub mod diagnostics;
#[path = "tools/recorder/mod.rs"]
pub mod recorder;
#[cfg(feature = "scenario")]
#[path = "tools/scenario/mod.rs"]
pub mod scenario;

use bevy::{app::PluginGroupBuilder, prelude::*};

/// What most games need.
pub mod prelude {
    pub use crate::{
        NpcSensesPlugins,
        alarm::AlarmRaised,
        attention::{Attention, Role, RoleChanged},
        brain::{Brain, BrainAppExt, BrainState},
        civilian::{Civilian, CivilianState},
        combat::Shot,
        cover::{CoverHeight, CoverSpot, Gunman, GunmanState, Stance},
        crime::{CommitCrime, Crime},
        defs::{DefName, Defs, DefsAppExt},
        faction::Faction,
        flock::{Bite, DogHandler, Flocking, Sheep, SheepState, Wolf, WolfState},
        guard::{Guard, GuardState, HidingPlace},
        interest::{EmitInterest, Emitter, ImpactNoise, Interest, InterestPoint, NeedMet, Needs},
        leader::Leader,
        light::{Ambient, Lamp},
        machine::{Entered, Exited, Machine, MachineAppExt},
        navigation::{Door, DoorState, Motion, NavAgent, NavLink, NavStatus, Navigation, Paths},
        props::{Prop, PropUsed},
        routine::{Patrol, Post, Waypoint},
        save::{LoadAppExt, PartOfLevel, SaveAppExt, Snapshot},
        schedule::{DailySchedule, DayClock, TimeOfDay},
        senses::{
            Alertness, AlertnessChanged, Disguise, EndHunt, Gaze, HeadBone, Memory, Noticed,
            Perceivable, Perceiver, Sense, Spotted, Stimulus, Watcher, Watching,
        },
        sim::{Condition, DetailAnchor, NpcStage, Pose, Problems, Simulation, Suspended},
        talk::Talker,
        walls::{Glass, Soundproof, Veil},
        why::Why,
    };
}

/// Every plugin of the library. Add it after Bevy's own, beside Rapier's or Avian's.
///
/// Any that a game does not use can be left out with `.build().disable::<..>()`. If another needs
/// it, [`Problems`](sim::Problems) says so.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct NpcSensesPlugins {}

impl PluginGroup for NpcSensesPlugins {
    fn build(self) -> PluginGroupBuilder {
        PluginGroupBuilder::start::<Self>()
            .add(sim::SimulationPlugin)
            .add(defs::DefsPlugin::default())
            .add(navigation::NavigationPlugin)
            .add(interest::InterestPlugin)
            .add(light::LightPlugin::default())
            .add(senses::SensesPlugin)
            .add(senses::DisguisePlugin::default())
            .add(senses::TrespassPlugin::default())
            .add(attention::AttentionPlugin)
            .add(evidence::EvidencePlugin::default())
            .add(bark::BarkPlugin::default())
            .add(activities::BrainPlugin::default())
            .add(guard::GuardPlugin)
            .add(guard::UneasePlugin::default())
            .add(guard::RollCallPlugin::default())
            .add(cover::CoverPlugin)
            .add(flock::FlockPlugin)
            .add(civilian::CivilianPlugin::default())
            .add(companion::CompanionPlugin::default())
            .add(props::PropsPlugin::default())
            .add(schedule::SchedulePlugin::default())
            .add(crime::CrimePlugin::default())
            .add(talk::TalkPlugin::default())
            .add(authoring::AuthoringPlugin::default())
            .add(animation::AnimationCuesPlugin::default())
            .add(network::ClientViewPlugin::default())
    }
}

/// Compiles the README's example.
#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;
