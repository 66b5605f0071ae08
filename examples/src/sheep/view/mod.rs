//! What the sheep demo looks like.

mod animals;
mod breeds;
mod hud;
mod kills;
mod scenery;
mod sights;

use bevy::prelude::*;

pub(super) fn plugin(app: &mut App) {
    app.add_plugins((animals::plugin, hud::plugin, kills::plugin, scenery::plugin, sights::plugin));
}

/// A number from 0 to 1 that looks random, and is the same for the same place.
fn noise(place: Vec3) -> f32 {
    (place.dot(Vec3::new(12.99, 37.72, 78.23)).sin() * 437.58).fract().abs()
}
