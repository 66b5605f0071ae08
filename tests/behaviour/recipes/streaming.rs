use bevy::prelude::*;
use bevy_npc_senses::{
    prelude::*,
    save::{UnloadPart, WorldPart},
};

const SMITHY: Vec3 = Vec3::new(20.0, 0.0, 0.0);

/// Put this on the player, or on the camera.
#[derive(Component)]
pub struct LoadsChunks;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, stream_smithy);
}

fn stream_smithy(
    player: Single<&Transform, With<LoadsChunks>>,
    parts: Query<(Entity, &WorldPart)>,
    mut commands: Commands,
) {
    let metres = player.translation.distance(SMITHY);
    // With two distances, a player on the boundary does not load and unload it over and over.
    match parts.iter().find(|(_, part)| part.name == "smithy") {
        None if metres < 30.0 => _ = commands.spawn(smithy()),
        Some((root, _)) if metres > 40.0 => commands.unload_part(root),
        _ => {}
    }
}

/// The chunk as it was authored. The library puts back whatever play has changed.
fn smithy() -> impl Bundle {
    (
        WorldPart::new("smithy", Vec3::ZERO, Vec3::new(10.0, 6.0, 10.0)),
        Transform::from_translation(SMITHY),
        children![
            (Name::new("smith"), Civilian::default(), Transform::default()),
            (Name::new("forge"), Lamp::point(6.0), Transform::from_xyz(2.0, 1.0, 0.0)),
        ],
    )
}
