use bevy::prelude::*;
use bevy_npc_senses::walls::{PhysicsEngine, WallSettings};
use bevy_rapier3d::prelude::*;
pub use bevy_rapier3d::{
    parry,
    prelude::{
        Collider, Collider as Shapes, ColliderDisabled, CollisionGroups as Groups, RigidBody,
        Sensor,
    },
};

pub const ENGINE: PhysicsEngine = PhysicsEngine::Rapier;
pub const FIXED: RigidBody = RigidBody::Fixed;
pub const KINEMATIC: RigidBody = RigidBody::KinematicPositionBased;
/// What a collider needs for a crate to rest on it.
pub const STILL: () = ();

pub fn add_physics(app: &mut App) {
    app.insert_resource(TimestepMode::Fixed { dt: crate::TICK, substeps: 1 })
        .add_plugins(RapierPhysicsPlugin::<NoUserData>::default().in_fixed_schedule());
}

pub fn moving(velocity: Vec3) -> impl Bundle {
    Velocity::linear(velocity)
}

pub fn groups(memberships: u32, filters: u32) -> Groups {
    Groups::new(Group::from_bits_retain(memberships), Group::from_bits_retain(filters))
}

pub fn heed_only(settings: &mut WallSettings, groups: Groups) {
    settings.groups = Some(groups);
}

pub fn shape_of(collider: &Collider) -> &parry::shape::SharedShape {
    &collider.raw
}

/// A body that physics moves, and that stays where it is put.
pub fn moved_by_physics() -> impl Bundle {
    KinematicCharacterController::default()
}

pub fn pause_physics(world: &mut World) {
    world.query::<&mut RapierConfiguration>().single_mut(world).unwrap().physics_pipeline_active =
        false;
}
