//! The window: models, light, the HUD and the keyboard. Nothing here is needed to play.
//!
//! - The level's boxes and doors are drawn for you. Insert a [`Sky`] to change the light.
//! - Build a [`Model`] from coloured shapes, and spawn [`Models::add`]'s bundle. To dress one of the
//!   rules' entities, query for `Added<Thing>` and spawn the model with [`Follows::new`].
//! - [`Humanoid::spawn`] does that for a person, with turning head, swinging legs, crouch and lean.
//! - Each frame, fill in the [`Hud`] and give [`Labels`] what to draw over the world.
//! - A [`Meter`] is a drawn bar: in the HUD, under a label, or on a UI node of your own.
//! - The library's noises are played for you. See [`sound`].
//! - [`Tracers`] draws shots. The library's `Shot` messages are drawn for you.
//! - [`Lens`] is on the camera, which is there from `Startup`: zoom with it, and make a held gun its child.

mod camera;
mod capture;
mod follow;
mod gauges;
mod hud;
mod humanoid;
mod keyboard;
mod labels;
mod meter;
mod model;
mod scenery;
pub mod sound;
mod tracers;

use bevy::{log::LogPlugin, prelude::*, render::RenderPlugin};
use bevy_npc_senses::debug::NpcDebugPlugin;

pub use self::{
    camera::Lens,
    follow::Follows,
    hud::{Hud, Toast, text},
    humanoid::{Humanoid, Outfit},
    labels::{Label, Labels},
    meter::Meter,
    model::{Model, Models},
    scenery::Sky,
    tracers::Tracers,
};
use super::{Demo, Options};

/// In `PostUpdate`, the systems that put the camera and the models in their places.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Placed;

pub(super) fn add_window<D: Demo>(app: &mut App, options: &Options) {
    let window = Window {
        title: D::TITLE.into(),
        // These two count only in a browser.
        canvas: Some("#game".into()),
        fit_canvas_to_parent: true,
        ..default()
    };
    // A screenshot must not be taken while half of the scene is waiting for its shaders.
    let synchronous_pipeline_compilation = options.screenshot.is_some();
    app.add_plugins(
        DefaultPlugins
            .set(options.asset_plugin())
            .set(WindowPlugin { primary_window: Some(window), ..default() })
            .set(RenderPlugin { synchronous_pipeline_compilation, ..default() })
            .set(LogPlugin { level: bevy::log::Level::WARN, ..default() }),
    );
}

pub(super) fn add_visuals<D: Demo>(app: &mut App) {
    app.configure_sets(PostUpdate, Placed.before(TransformSystems::Propagate));
    app.add_plugins(NpcDebugPlugin).add_plugins((
        camera::plugin,
        capture::plugin,
        follow::plugin,
        gauges::plugin,
        hud::plugin::<D>,
        humanoid::plugin,
        keyboard::plugin::<D>,
        labels::plugin,
        meter::plugin,
        model::plugin,
        scenery::plugin,
        sound::plugin,
        tracers::plugin,
    ));
    D::visuals(app);
}
