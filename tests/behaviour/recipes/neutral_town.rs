use bevy::prelude::*;
use bevy_npc_senses::prelude::*;

pub fn spawn_visitor(commands: &mut Commands, place: Vec3) -> Entity {
    let stranger = (Perceivable::default(), Faction::named("passer_by"), Emitter::of("footsteps"));
    commands.spawn((stranger, Transform::from_translation(place))).id()
}

/// Call this when the player takes something from a stall.
pub fn steal(commands: &mut Commands, player: Entity) {
    commands.commit_crime(Crime::new("theft", player));
}

/// Call this when the player casts a spell.
pub fn cast_spell(commands: &mut Commands, player: Entity) {
    commands.commit_crime(Crime::new("sorcery", player));
}
