//! Lamps and darkness. A level is fully lit until it holds an [`Ambient`].
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_npc_senses::{light::*, prelude::*};
//! fn night(mut commands: Commands) {
//!     commands.spawn(Ambient::new(0.1));
//!     commands.spawn((Lamp::point(8.0), Transform::from_xyz(0.0, 2.5, 0.0)));
//! }
//!
//! fn meter(lights: Lights, player: Single<Entity, With<Perceivable>>) {
//!     info!("{:.0}% lit", lights.on(*player) * 100.0);
//! }
//! ```

#[cfg(feature = "bevy_light")]
mod follow;
mod lamp;
mod level;

use bevy::prelude::*;

#[cfg(feature = "bevy_light")]
pub use self::follow::FollowLight;
pub(crate) use self::level::{LightReading, Shining};
pub use self::{
    lamp::{Ambient, Lamp, LampKind, LampSwitched},
    level::Lights,
};
use crate::{
    annotate::Annotate,
    save::{LoadAppExt, SaveAppExt},
    sim::{AddToStep, NpcStage, PluginNeeds, SimulationPlugin},
};

/// How light falls, and how often it is measured.
#[derive(Resource, Clone, Debug, Reflect)]
#[reflect(Resource)]
#[non_exhaustive]
pub struct LightSettings {
    /// The share of a lamp's range, and of a spot's angle, in which it has its full brightness.
    pub core: f32,
    /// Seconds between measurements of the light on a target.
    pub interval: f32,
    /// Metres that a target may move before it is measured early.
    pub stride: f32,
    /// The most of [`Budgets::sight_rays`](crate::sim::Budgets::sight_rays) that light takes.
    pub ray_share: f32,
    /// For `FollowLight`: a place is fully lit if a white wall there is drawn this bright, from 0 to 1
    /// and before tone mapping.
    #[reflect(default = "usual_full")]
    pub drawn_as_full: f32,
    /// For `FollowLight`: the exposure at which lights are drawn. `None` takes the brightest active
    /// camera's `Exposure`, or else Bevy's default. Set it on a server, and if the camera's changes.
    #[reflect(default)]
    pub ev100: Option<f32>,
}

impl Default for LightSettings {
    fn default() -> Self {
        Self {
            core: 0.5,
            interval: 0.125,
            stride: 0.75,
            ray_share: 0.5,
            drawn_as_full: usual_full(),
            ev100: None,
        }
    }
}

fn usual_full() -> f32 {
    0.2
}

/// [`Lamp`] and [`Ambient`]. Without it, everything is fully lit.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct LightPlugin {}

impl Plugin for LightPlugin {
    fn build(&self, app: &mut App) {
        if PluginNeeds::of::<Self>(app).needs::<SimulationPlugin>().withdraws::<Ambient>() {
            return;
        }
        app.register_type::<(Ambient, Lamp, LightReading, LightSettings)>()
            .init_resource::<LightSettings>()
            .init_resource::<level::Lamps>()
            .add_message::<LampSwitched>()
            .save_component::<Ambient>("npc_ambient")
            .save_component::<Lamp>("npc_lamp")
            .save_component::<LightReading>("npc_light_reading")
            .identify_by::<Ambient>()
            .identify_by::<Lamp>()
            .add_systems(Annotate, level::annotate)
            .add_to_step(
                NpcStage::Emit,
                level::list_lamps.run_if(any_with_component::<Ambient>.or_else(level::is_dark)),
            )
            .add_to_step(NpcStage::Move, lamp::announce.run_if(any_with_component::<Lamp>));
        #[cfg(feature = "bevy_light")]
        app.register_type::<FollowLight>().add_systems(
            FixedUpdate,
            follow::follow_lights
                .in_set(NpcStage::Prepare)
                .run_if(any_with_component::<FollowLight>),
        );
    }
}
