use bevy::prelude::*;
use bevy_npc_senses::{network::ClientView, prelude::*};
use bevy_replicon::prelude::*;

/// Add this on the server and on every client, after `RepliconPlugins`.
pub fn plugin(app: &mut App) {
    app.replicate::<Transform>().replicate::<ClientView>();
}

/// On the server.
pub fn spawn_guard(commands: &mut Commands, place: Vec3) -> Entity {
    let guard = (Guard::default(), ClientView::default(), Replicated);
    commands.spawn((guard, Transform::from_translation(place))).id()
}

/// On the server. Write the player's `Transform` whenever its position arrives.
pub fn spawn_player(commands: &mut Commands, place: Vec3) -> Entity {
    let player = (Perceivable::default(), Emitter::of("footsteps"), Replicated);
    commands.spawn((player, Transform::from_translation(place))).id()
}

/// On a client: how close this player is to being spotted, from 0 to 1.
pub fn detection_meter(guards: &Query<&ClientView>, player: Entity) -> f32 {
    guards.iter().map(|guard| guard.awareness_of(player)).fold(0.0, f32::max)
}
