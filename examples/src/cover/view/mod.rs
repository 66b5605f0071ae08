//! What the raid looks like.

mod depot;
mod effects;
mod people;
mod status;

use bevy::prelude::*;
use bevy_npc_senses::prelude::Defs;

use crate::kit::view::Sky;

const POLICE: Color = Color::srgb(0.3, 0.62, 1.0);
const CARTEL: Color = Color::srgb(1.0, 0.36, 0.28);
const STEEL: Color = Color::srgb(0.13, 0.14, 0.17);

pub(super) fn plugin(app: &mut App) {
    let evening = Sky {
        zenith: Color::srgb(0.25, 0.4, 0.7),
        horizon: Color::srgb(0.99, 0.76, 0.55),
        visibility: 320.0,
        sun_direction: Vec3::new(0.55, -0.6, -0.5),
        sun: Color::srgb(0.95, 0.8, 0.62),
        shade: Color::srgb(0.66, 0.67, 0.78),
        shadow_range: 55.0,
    };
    app.insert_resource(evening)
        .add_systems(Startup, (depot::draw_surroundings, people::hold_pistol, effects::prepare))
        .add_systems(FixedLast, effects::show_bullets)
        .add_systems(
            Update,
            (
                depot::dress_blocks,
                (people::dress_gunmen, people::pose_gunmen, people::move_pistol),
                (effects::draw_grenades, effects::draw_smoke, effects::billow, effects::fade),
                (status::mark_objectives, status::fill_hud),
            )
                .run_if(|defs: Res<Defs>| defs.is_ready()),
        );
}
