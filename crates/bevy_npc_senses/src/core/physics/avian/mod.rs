//! The back end for Avian.

mod bodies;
mod colliders;
mod driving;
#[path = "../parry/mod.rs"]
#[cfg_attr(feature = "rapier", expect(clippy::duplicate_mod, reason = "its `parry` is another"))]
mod shapes;

use std::any::TypeId;

pub(super) use avian3d::parry;
use avian3d::{
    collider_tree::ColliderTreeProxyKey,
    dynamics::{
        integrator::VelocityIntegrationData,
        rigid_body::mass_properties::components::RecomputeMassProperties,
        solver::{
            islands::BodyIslandNode,
            solver_body::{SolverBody, SolverBodyInertia},
        },
    },
    prelude::*,
};
use bevy::prelude::*;
use bevy_npc_senses_nav::Shape as Triangles;

pub(super) use self::{
    bodies::Bodies,
    colliders::{Changes, Colliders},
};
use super::{
    BodyKind,
    ComponentRole::{self, Derived, Refilled, Setting, Shape},
    PhysicsStep, SavedShape,
};

pub(super) const PLUGIN: &str = "PhysicsPlugins::default()";

pub(super) const ROLES: &[(TypeId, ComponentRole)] = &[
    (TypeId::of::<Collider>(), Shape),
    (TypeId::of::<Sensor>(), ComponentRole::Sensor),
    (TypeId::of::<CollidingEntities>(), Refilled),
    (TypeId::of::<CollisionLayers>(), Setting),
    (TypeId::of::<ColliderDensity>(), Setting),
    (TypeId::of::<LinearVelocity>(), Setting),
    (TypeId::of::<AngularVelocity>(), Setting),
    (TypeId::of::<Position>(), Derived),
    (TypeId::of::<Rotation>(), Derived),
    (TypeId::of::<ColliderOf>(), Derived),
    (TypeId::of::<ColliderTransform>(), Derived),
    (TypeId::of::<ColliderTreeProxyKey>(), Derived),
    (TypeId::of::<RigidBodyColliders>(), Derived),
    (TypeId::of::<RecomputeMassProperties>(), Derived),
    (TypeId::of::<SolverBody>(), Derived),
    (TypeId::of::<SolverBodyInertia>(), Derived),
    (TypeId::of::<VelocityIntegrationData>(), Derived),
    (TypeId::of::<BodyIslandNode>(), Derived),
    (TypeId::of::<Sleeping>(), Derived),
    (TypeId::of::<SleepTimer>(), Derived),
    (TypeId::of::<SleepThreshold>(), Derived),
];

pub(super) fn is_present(world: &World) -> bool {
    world.contains_resource::<Time<Physics>>()
}

/// Nothing is added to an app that has no Avian.
pub(super) fn start(world: &mut World) {
    // Avian leaves this to a feature of Bevy's that a game may lack, and saves need it.
    let types = world.resource::<AppTypeRegistry>().clone();
    types.write().register::<(RigidBody, RigidBodyDisabled, LinearVelocity, AngularVelocity)>();
    types.write().register::<(Sensor, ColliderDisabled, CollisionLayers, CollidingEntities)>();
    types.write().register::<(Friction, Restitution, ColliderDensity, Mass, GravityScale)>();
    types.write().register::<(LockedAxes, LinearDamping, AngularDamping, CollisionEventsEnabled)>();
    colliders::watch(world);
    let refresh = colliders::refresh.in_set(PhysicsStep::Sync).in_set(PhysicsStep::Writeback);
    let mut schedules = world.resource_mut::<Schedules>();
    // A game may run Avian in the same schedule.
    schedules.add_systems(FixedUpdate, refresh.after(PhysicsSystems::Writeback));
    schedules.add_systems(FixedPostUpdate, driving::tell_velocities.before(PhysicsSystems::First));
}

#[cfg(feature = "scenario")]
pub(super) fn add_to(app: &mut App) {
    use avian3d::{
        collider_tree::ColliderTreeDiagnostics, collision::CollisionDiagnostics,
        dynamics::solver::SolverDiagnostics, spatial_query::SpatialQueryDiagnostics,
    };
    // Avian adds these in `App::finish`, after which the app could take no more plugins.
    app.add_plugins(PhysicsPlugins::default())
        .init_resource::<ColliderTreeDiagnostics>()
        .init_resource::<CollisionDiagnostics>()
        .init_resource::<SolverDiagnostics>()
        .init_resource::<SpatialQueryDiagnostics>();
}

pub(super) fn shape_of(entity: EntityRef) -> Option<SavedShape> {
    shapes::saved::describe(&*entity.get::<Collider>()?.shape().0)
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
    entity.insert(match kind {
        // Bodies pass through a collider that has none.
        BodyKind::Fixed => RigidBody::Static,
        BodyKind::Kinematic => RigidBody::Kinematic,
        BodyKind::Dynamic => RigidBody::Dynamic,
    });
}

fn kind_of(body: &RigidBody) -> BodyKind {
    match body {
        RigidBody::Static => BodyKind::Fixed,
        RigidBody::Kinematic => BodyKind::Kinematic,
        RigidBody::Dynamic => BodyKind::Dynamic,
    }
}

type Tree<'w, 's> = Query<
    'w,
    's,
    (&'static Transform, Option<&'static ChildOf>),
    Allow<bevy::ecs::entity_disabling::Disabled>,
>;

/// Where Avian will find an entity on its next step. `GlobalTransform` and `Position` are a step behind.
fn world_transform(tree: &Tree, entity: Entity) -> Option<Transform> {
    let own = tree.get(entity).ok()?;
    if own.1.is_none() && own.0.scale.min_element() >= 0.0 {
        return Some(*own.0);
    }
    let upwards =
        std::iter::successors(Some(own), |(_, parent)| tree.get((*parent)?.parent()).ok());
    let world = upwards.fold(GlobalTransform::IDENTITY, |below, (above, _)| *above * below);
    Some(world.compute_transform())
}
