//! The back end for Rapier.

mod bodies;
mod changes;
mod colliders;
mod mend;
#[path = "../parry/mod.rs"]
mod shapes;
mod writeback;

use std::any::TypeId;

use bevy::prelude::*;
use bevy_npc_senses_nav::Shape as Triangles;
pub(super) use bevy_rapier3d::parry;
use bevy_rapier3d::{plugin::RapierContextInitialization, prelude::*};

pub(super) use self::{
    bodies::Bodies,
    changes::{Changes, watch_changes},
    colliders::Colliders,
};
use super::{
    BodyKind,
    ComponentRole::{self, Derived, Refilled, Shape},
    PhysicsStep, SavedShape,
};
use crate::problems::Problems;

pub(super) const PLUGIN: &str = "RapierPhysicsPlugin::<NoUserData>::default().in_fixed_schedule()";

pub(super) const ROLES: &[(TypeId, ComponentRole)] = &[
    (TypeId::of::<Collider>(), Shape),
    (TypeId::of::<Sensor>(), ComponentRole::Sensor),
    (TypeId::of::<CollidingEntities>(), Refilled),
    (TypeId::of::<RapierColliderHandle>(), Derived),
    (TypeId::of::<RapierRigidBodyHandle>(), Derived),
    (TypeId::of::<RapierContextEntityLink>(), Derived),
    (TypeId::of::<KinematicCharacterControllerOutput>(), Derived),
];

pub(super) fn plugin(app: &mut App) {
    let sets = (
        PhysicsSet::SyncBackend.in_set(PhysicsStep::Sync),
        PhysicsSet::Writeback.in_set(PhysicsStep::Writeback),
    );
    app.configure_sets(FixedUpdate, sets).add_plugins(mend::mend);
}

pub(super) fn is_present(world: &World) -> bool {
    world.contains_resource::<RapierContextInitialization>()
}

pub(super) fn start(world: &mut World) {
    let in_default_schedule = world
        .resource::<Schedules>()
        .get(PostUpdate)
        .is_some_and(|schedule| schedule.graph().system_sets.contains(PhysicsSet::StepSimulation));
    let tick = world.resource::<Time<Fixed>>().timestep().as_secs_f32();
    let in_step = matches!(world.get_resource(), Some(TimestepMode::Fixed { dt, .. }) if (dt - tick).abs() < 1e-6);
    if !in_default_schedule && !in_step {
        world.resource::<Problems>().report(format!(
            "Rapier's step differs from Bevy's fixed one, so physics and characters drift apart: \
             insert `TimestepMode::Fixed {{ dt: {tick}, substeps: 1 }}`"
        ));
    }
    match in_default_schedule {
        true => writeback::mend_in(world, PostUpdate),
        false => writeback::mend_in(world, FixedUpdate),
    }
}

#[cfg(feature = "scenario")]
pub(super) fn add_to(app: &mut App) {
    let dt = Time::<Fixed>::default().timestep().as_secs_f32();
    app.insert_resource(TimestepMode::Fixed { dt, substeps: 1 })
        .add_plugins(RapierPhysicsPlugin::<NoUserData>::default().in_fixed_schedule());
}

pub(super) fn shape_of(entity: EntityRef) -> Option<SavedShape> {
    let mut collider = entity.get::<Collider>()?.clone();
    collider.set_scale(Vec3::ONE, 0);
    shapes::saved::describe(&*collider.raw.0)
}

pub(super) fn give_shape(entity: &mut EntityWorldMut, shape: &SavedShape) {
    if let Some(shape) = shapes::saved::build(shape) {
        entity.insert_if_new(Collider::from(shape));
    }
}

pub(super) fn give_triangles(entity: &mut EntityWorldMut, triangles: &Triangles) {
    if let Some(shape) = shapes::saved::from_triangles(triangles) {
        entity.insert(Collider::from(shape));
    }
}

pub(super) fn give_body(entity: &mut EntityWorldMut, kind: BodyKind, is_sensor: bool) {
    if is_sensor {
        entity.insert(Sensor);
    }
    match kind {
        BodyKind::Fixed => {}
        BodyKind::Kinematic => _ = entity.insert(RigidBody::KinematicPositionBased),
        BodyKind::Dynamic => _ = entity.insert(RigidBody::Dynamic),
    }
}
