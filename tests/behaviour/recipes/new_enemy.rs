use bevy::prelude::*;
use bevy_npc_senses::{combat::Strike, prelude::*};

/// Put this on the player.
#[derive(Component)]
pub struct Health(pub u32);

pub fn plugin(app: &mut App) {
    app.add_systems(FixedPostUpdate, take_blows);
}

pub fn spawn_ghoul(commands: &mut Commands, place: Vec3) -> Entity {
    commands.spawn((Brain::named("ghoul"), Transform::from_translation(place))).id()
}

/// The library decides when a blow lands. The damage is up to your game.
fn take_blows(mut strikes: MessageReader<Strike>, mut victims: Query<&mut Health>) {
    for strike in strikes.read().filter(|strike| strike.lands) {
        if let Ok(mut health) = victims.get_mut(strike.target) {
            health.0 = health.0.saturating_sub(10);
        }
    }
}
