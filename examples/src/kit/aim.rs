//! What a shot or a look lands on.

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_npc_senses::prelude::*;
use bevy_rapier3d::{
    parry::{
        query::{Ray, RayCast},
        shape::Capsule,
    },
    prelude::{QueryFilter, ReadRapierContext},
};
use serde::{Deserialize, Serialize};

/// An upright capsule on a character's feet, which shots hit and the player bumps into while the
/// character is up. It shrinks with a lowered `Gaze`, and leans with one moved aside.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
#[require(Pose)]
pub struct Hitbox {
    /// Metres.
    pub radius: f32,
    /// Metres.
    pub height: f32,
}

impl Default for Hitbox {
    fn default() -> Self {
        Self { radius: 0.3, height: 1.8 }
    }
}

/// Where a ray ends.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    /// The place: at full range if nothing is there.
    pub point: Vec3,
    /// The character that is there.
    pub character: Option<Entity>,
    /// The collider that is there.
    pub collider: Option<Entity>,
}

/// Casts rays at the level and at [`Hitbox`]es.
#[derive(SystemParam)]
pub struct Aim<'w, 's> {
    physics: ReadRapierContext<'w, 's>,
    characters: Query<'w, 's, (&'static Pose, &'static Hitbox, Option<&'static Gaze>)>,
}

impl Aim<'_, '_> {
    /// The first thing along `direction` within `range` metres, other than `shooter`.
    pub fn trace(&self, shooter: Entity, from: Vec3, direction: Vec3, range: f32) -> Hit {
        let Some(direction) = direction.try_normalize().filter(|_| from.is_finite()) else {
            return Hit { point: from, character: None, collider: None };
        };
        let filter = QueryFilter::default().exclude_sensors().exclude_collider(shooter);
        let physics = self.physics.single().ok();
        let wall = physics.and_then(|level| level.cast_ray(from, direction, range, true, filter));
        let range = wall.map_or(range, |(_, distance)| distance);

        let ray = Ray::new(from, direction);
        let targets = self
            .characters
            .iter()
            .filter(|(pose, ..)| pose.is_up() && pose.who().entity != shooter);
        let hits = targets.filter_map(|(pose, hitbox, gaze)| {
            let shift = gaze.map_or(Vec3::ZERO, |gaze| pose.rotation() * gaze.offset);
            let hips = pose.position() + Vec3::Y * hitbox.radius;
            let head = pose.position() + Vec3::Y * (hitbox.height - hitbox.radius) + shift;
            let body = Capsule::new(hips, head, hitbox.radius);
            Some((body.cast_local_ray(&ray, range, true)?, pose.who()))
        });
        let nearest = hits.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        Hit {
            point: from + direction * nearest.map_or(range, |(distance, _)| distance),
            character: nearest.map(|(_, who)| who.entity),
            collider: wall.filter(|_| nearest.is_none()).map(|(collider, _)| collider),
        }
    }
}
