//! What the town looks like.

mod people;
mod scenery;
mod status;

use bevy::prelude::*;
use bevy_npc_senses::diagnostics::NpcDiagnosticsPlugin;

use crate::kit::Round;

pub(super) fn plugin(app: &mut App) {
    let draw = (
        (scenery::turn_the_sky, scenery::furnish, scenery::hang_lamps),
        (people::dress, people::pose),
        (status::show_speech, status::fill_hud),
    );
    app.add_plugins(NpcDiagnosticsPlugin::default())
        .init_resource::<status::Speech>()
        .add_systems(Startup, scenery::build)
        .add_systems(FixedLast, status::listen)
        .add_systems(Update, draw.run_if(|round: Res<Round>| round.has_begun()));
}
