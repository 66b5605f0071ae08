//! Senses and believable reactions for game characters. They act only on what they have sensed, and
//! can say why.
//!
//! # A first guard
//!
//! Add the plugins beside Rapier's, give the level a floor, and spawn a [`Guard`](guard::Guard). The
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
//! | [`guard`], [`civilian`], [`flock`], [`cover`] | the ready-made behaviours |
//! | [`attention`], [`machine`], [`combat`], [`routine`] | the parts to make your own from |
//! | [`authoring`], [`animation`] | levels from Blender, and rigged models |
//! | [`sim`], [`save`] | the schedule, the seed and saving |
//! | [`why`], [`annotate`], [`recorder`], [`diagnostics`] | explanations, reports and timings |
//!
//! | Feature | Adds |
//! |---|---|
//! | `hot_reload` (default) | saving a defs file changes the running game |
//! | `scenario` | level and scenario files, and a journal of what happens |
//! | `bevy_light` | lamps that follow Bevy's lights |
//! | `oxidized` | a second navmesh baker |
//! | `debug` | the overlay and the inspector, which need a renderer |

pub mod alarm;
pub mod animation;
pub mod annotate;
pub mod attention;
pub mod audit;
pub mod authoring;
pub mod bark;
pub mod civilian;
pub mod combat;
pub mod cover;
#[cfg(feature = "debug")]
pub mod debug;
pub mod defs;
pub mod diagnostics;
mod door;
pub mod evidence;
pub mod faction;
pub mod flock;
pub mod guard;
pub mod interest;
pub mod light;
pub mod machine;
mod memory;
pub mod navigation;
mod physics;
mod problems;
pub mod recorder;
pub mod routine;
pub mod save;
#[cfg(feature = "scenario")]
pub mod scenario;
pub mod senses;
pub mod sim;
mod verdict;
pub mod walls;
pub mod why;

use bevy::{app::PluginGroupBuilder, prelude::*};

/// What most games need.
pub mod prelude {
    pub use crate::{
        NpcSensesPlugins,
        alarm::AlarmRaised,
        attention::{Attention, Role, RoleChanged},
        combat::Shot,
        cover::{CoverHeight, CoverSpot, Gunman, GunmanState, Stance},
        defs::{DefName, Defs, DefsAppExt},
        faction::Faction,
        flock::{Bite, DogHandler, Flocking, Sheep, SheepState, Wolf, WolfState},
        guard::{Guard, GuardState, HidingPlace},
        interest::{EmitInterest, Emitter, ImpactNoise, Interest, InterestPoint, NeedMet, Needs},
        machine::{Entered, Exited, Machine, MachineAppExt},
        navigation::{Door, DoorState, Motion, NavAgent, NavLink, NavStatus, Navigation, Paths},
        routine::{Patrol, Post, Waypoint},
        senses::{
            Alertness, AlertnessChanged, Gaze, HeadBone, Memory, Noticed, Perceivable, Perceiver,
            Sense, Spotted, Stimulus, Watcher, Watching,
        },
        sim::{Condition, NpcStage, Pose, Simulation, Suspended},
        walls::{Glass, Soundproof, Veil},
        why::Why,
    };
}

/// Every plugin of the library. Add it after Bevy's own, beside Rapier's.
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
            .add(guard::GuardPlugin)
            .add(guard::UneasePlugin::default())
            .add(guard::RollCallPlugin::default())
            .add(cover::CoverPlugin)
            .add(flock::FlockPlugin)
            .add(civilian::CivilianPlugin::default())
            .add(authoring::AuthoringPlugin::default())
            .add(animation::AnimationCuesPlugin::default())
    }
}

/// Compiles the README's example.
#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;
