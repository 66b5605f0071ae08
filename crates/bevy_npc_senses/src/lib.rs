//! Senses and believable reactions for Bevy characters.

pub mod attention;
pub mod combat;
pub mod cover;
#[cfg(feature = "debug")]
pub mod debug;
pub mod defs;
pub mod faction;
pub mod flock;
pub mod guard;
pub mod interest;
pub mod machine;
pub mod navigation;
pub mod recorder;
pub mod save;
#[cfg(feature = "scenario")]
pub mod scenario;
pub mod senses;
pub mod sim;
pub mod walls;
pub mod why;

use bevy::{app::PluginGroupBuilder, prelude::*};

/// What most games need.
pub mod prelude {
    pub use crate::{
        NpcSensesPlugins,
        attention::{Attention, Role, RoleChanged},
        combat::Shot,
        cover::*,
        defs::{DefName, Defs, DefsAppExt},
        faction::Faction,
        flock::*,
        guard::{AlarmRaised, Guard, GuardState, HidingPlace, Patrol, Post, Waypoint},
        interest::{EmitInterest, Emitter, ImpactNoise, Interest, InterestPoint, NeedMet, Needs},
        machine::{Entered, Exited, Machine, MachineAppExt},
        navigation::{Door, DoorState, Motion, NavAgent, NavLink, NavStatus, Navigation, Paths},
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
/// The behaviours can be left out with `.build().disable::<..>()`.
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
            .add(senses::SensesPlugin)
            .add(attention::AttentionPlugin)
            .add(guard::GuardPlugin)
            .add(cover::CoverPlugin)
            .add(flock::FlockPlugin)
    }
}
