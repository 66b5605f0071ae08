//! How the manor looks: a blue night, with warm pools of lamplight.

mod decor;
mod guards;
mod hud;
mod lamps;
mod subtitles;
mod things;

use bevy::prelude::*;

use super::{quick_load, quick_save};
use crate::kit::{
    Round,
    view::{Sky, Toast},
};

pub(super) const SAVE_KEY: KeyCode = KeyCode::F5;
pub(super) const LOAD_KEY: KeyCode = KeyCode::F9;

const GOLD: Color = Color::srgb(1.0, 0.78, 0.2);
const IRON: Color = Color::srgb(0.16, 0.17, 0.2);
const CHINA: Color = Color::srgb(0.95, 0.96, 1.0);
const LAMPLIGHT: Color = Color::srgb(1.0, 0.82, 0.55);
const UNIFORM: Color = Color::srgb(0.72, 0.16, 0.18);
const LIVERY: Color = Color::srgb(0.25, 0.55, 0.35);
const RED: Color = Color::srgb(1.0, 0.28, 0.24);

pub(super) fn plugin(app: &mut App) {
    let night = Sky {
        zenith: Color::srgb(0.02, 0.03, 0.12),
        horizon: Color::srgb(0.13, 0.17, 0.34),
        visibility: 120.0,
        sun_direction: Vec3::new(0.35, -0.7, -0.6),
        sun: Color::srgb(0.22, 0.24, 0.33),
        shade: Color::srgb(0.3, 0.33, 0.46),
        shadow_range: 0.0,
    };
    app.insert_resource(night)
        .add_plugins((
            decor::plugin,
            guards::plugin,
            lamps::plugin,
            subtitles::plugin,
            things::plugin,
        ))
        .add_systems(Update, (hud::fill, save_or_load));
}

fn save_or_load(world: &mut World) {
    let (keys, round) = (world.resource::<ButtonInput<KeyCode>>(), world.resource::<Round>());
    let (result, done, failed) = if keys.just_pressed(SAVE_KEY) && round.is_playing() {
        (quick_save(world), "Saved", "Not saved")
    } else if keys.just_pressed(LOAD_KEY) && round.has_begun() {
        (quick_load(world), "Loaded", "Not loaded")
    } else {
        return;
    };
    let message = result.map_or_else(|error| format!("{failed}: {error}"), |()| done.into());
    world.resource_mut::<Toast>().show(message);
}
