//! Avian carries a crate along only on a body that has a velocity, and a body moved by its transform has none.

use avian3d::{dynamics::integrator::CustomPositionIntegration, prelude::*};
use bevy::prelude::*;

use super::{Tree, world_transform};
use crate::physics::Driven;

/// Metres in one tick past which a move is a teleport.
const TELEPORT: f32 = 1.5;

pub(super) fn tell_velocities(
    mut bodies: Query<
        (Entity, &RigidBody, &Position, &mut LinearVelocity, Has<CustomPositionIntegration>),
        With<Driven>,
    >,
    (tree, time): (Tree, Res<Time>),
    mut commands: Commands,
) {
    for (entity, body, position, mut velocity, is_told) in &mut bodies {
        let Some(place) = world_transform(&tree, entity).filter(|_| body.is_kinematic()) else {
            continue;
        };
        if !is_told {
            // Or Avian would move it as far again.
            commands.entity(entity).try_insert(CustomPositionIntegration);
        }
        let step = Some(place.translation - position.0).filter(|it| it.length() < TELEPORT);
        velocity.set_if_neq(LinearVelocity(step.unwrap_or_default() / time.delta_secs()));
    }
}
