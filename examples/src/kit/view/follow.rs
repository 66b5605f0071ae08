//! Models that keep up with the rules' entities, smoothly between ticks.

use bevy::prelude::*;

use super::Placed;

/// Metres in one tick past which a move is a jump, and is not smoothed.
const JUMP: f32 = 1.0;

/// Keeps a model on an entity that has no parent, and despawns it with that entity. The model's
/// own `Transform` is overwritten, so animate its children.
#[derive(Component, Clone, Debug)]
#[require(Transform, Visibility)]
pub struct Follows {
    target: Entity,
    /// On the last two ticks.
    places: Option<[Transform; 2]>,
}

impl Follows {
    /// Follows this entity.
    pub fn new(target: Entity) -> Self {
        Self { target, places: None }
    }

    /// The entity that it follows.
    pub fn target(&self) -> Entity {
        self.target
    }
}

pub(super) fn plugin(app: &mut App) {
    app.add_systems(FixedLast, note_places).add_systems(PostUpdate, place.in_set(Placed));
}

/// Where something is drawn that was at `before` on the tick before the last.
pub(super) fn between(before: Vec3, now: Vec3, time: &Time<Fixed>) -> Vec3 {
    if before.distance(now) < JUMP { before.lerp(now, time.overstep_fraction()) } else { now }
}

fn note_places(mut models: Query<&mut Follows>, targets: Query<&Transform>) {
    for mut model in &mut models {
        if let Ok(&now) = targets.get(model.target) {
            model.places = Some([model.places.map_or(now, |[_, last]| last), now]);
        }
    }
}

fn place(
    mut models: Query<(Entity, &Follows, &mut Transform)>,
    targets: Query<&Transform, Without<Follows>>,
    time: Res<Time<Fixed>>,
    mut commands: Commands,
) {
    for (entity, model, mut transform) in &mut models {
        let Ok(now) = targets.get(model.target) else {
            commands.entity(entity).try_despawn();
            continue;
        };
        let before = model.places.map_or(*now, |[before, _]| before);
        transform.translation = between(before.translation, now.translation, &time);
        transform.rotation = before.rotation.slerp(now.rotation, time.overstep_fraction());
    }
}
