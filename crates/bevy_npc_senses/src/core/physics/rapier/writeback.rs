//! Puts right the transforms that bevy_rapier writes back.
//!
//! It writes those of bodies that only the game moves, too. That undoes a move on a frame without a
//! step, and looks like a teleport to whatever draws bodies between ticks. Under a turned parent, it
//! puts any body in the wrong place.

use bevy::{
    ecs::{change_detection::Tick, schedule::ScheduleLabel},
    prelude::*,
};
use bevy_rapier3d::{plugin::systems::writeback_rigid_bodies, prelude::*};

/// Transforms as they were before the writeback, and when each had last changed.
#[derive(Resource, Default)]
struct Held(Vec<(Entity, Transform, Tick)>);

pub(super) fn mend_in(world: &mut World, schedule: impl ScheduleLabel) {
    let systems = (hold.before(writeback_rigid_bodies), put_right.after(writeback_rigid_bodies));
    world.init_resource::<Held>();
    world
        .resource_mut::<Schedules>()
        .add_systems(schedule, systems.chain().in_set(PhysicsSet::Writeback));
}

fn hold(bodies: Query<(Entity, &RigidBody, Ref<Transform>, Has<ChildOf>)>, mut held: ResMut<Held>) {
    let at_risk = bodies.iter().filter(|it| *it.1 == RigidBody::KinematicPositionBased || it.3);
    held.0.clear();
    held.0.extend(at_risk.map(|(entity, _, it, _)| (entity, *it, it.last_changed())));
}

fn put_right(
    mut bodies: Query<(
        &mut Transform,
        &RapierRigidBodyHandle,
        &RapierContextEntityLink,
        Option<&ChildOf>,
    )>,
    (sets, frames): (Query<&RapierRigidBodySet>, Query<&GlobalTransform>),
    held: Res<Held>,
) {
    for &(entity, before, last_changed) in &held.0 {
        let Ok((mut transform, handle, link, parent)) = bodies.get_mut(entity) else { continue };
        let Some(body) = sets.get(link.0).ok().and_then(|it| it.bodies.get(handle.0)) else {
            continue;
        };
        let frame = parent.and_then(|it| frames.get(it.parent()).ok());
        let to_local = frame.map(|it| it.affine().inverse()).unwrap_or_default();
        let (scale, turn, shift) = to_local.to_scale_rotation_translation();
        let (place, rotation) = (body.position().translation, body.position().rotation);
        // Anything else is a move of the game's since, or Rapier's own easing.
        let is_rapiers = transform.translation.abs_diff_eq(turn * scale * place + shift, 1e-4)
            && transform.rotation.abs_diff_eq(turn * rotation, 1e-5);
        let right = match body.body_type().into() {
            _ if !is_rapiers => continue,
            RigidBody::Fixed | RigidBody::KinematicPositionBased => before,
            _ if turn == Quat::IDENTITY => continue,
            _ => transform.with_translation(to_local.transform_point3(place)),
        };
        *transform = right;
        if right == before {
            transform.set_last_changed(last_changed);
        }
    }
}
