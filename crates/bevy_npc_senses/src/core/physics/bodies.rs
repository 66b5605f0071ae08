//! What Rapier's components say of an entity.

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_rapier3d::{
    plugin::context::{DefaultRapierContext, RapierRigidBodySet},
    prelude::{
        Collider, ColliderDisabled, ColliderScale, KinematicCharacterController,
        RapierColliderHandle, RapierRigidBodyHandle, RigidBody, Sensor,
    },
};

#[derive(SystemParam)]
pub(crate) struct Bodies<'w, 's> {
    context: Query<'w, 's, &'static RapierRigidBodySet, With<DefaultRapierContext>>,
    handles: Query<'w, 's, &'static RapierRigidBodyHandle>,
    movers: Query<'w, 's, (Option<&'static RigidBody>, Has<KinematicCharacterController>)>,
    rigid: Query<'w, 's, (Entity, &'static RigidBody)>,
    colliders: Query<'w, 's, (&'static Collider, Has<ColliderDisabled>)>,
    scales: Query<'w, 's, (&'static ColliderScale, &'static GlobalTransform)>,
    reshaped: Query<'w, 's, Entity, Changed<Collider>>,
    sensors: Query<'w, 's, (), With<Sensor>>,
    children: Query<'w, 's, &'static Children>,
    unseen: Query<'w, 's, Entity, (With<Collider>, Without<RapierColliderHandle>, Without<Sensor>)>,
}

impl Bodies<'_, '_> {
    /// Whether Rapier has taken in a rigid body for it.
    pub fn has_body(&self, entity: Entity) -> bool {
        self.handles.contains(entity)
    }

    /// Metres a second, if it is a dynamic body that is switched on.
    pub fn velocity(&self, entity: Entity) -> Option<Vec3> {
        let body = self.context.single().ok()?.bodies.get(self.handles.get(entity).ok()?.0)?;
        (body.is_dynamic() && body.is_enabled()).then(|| body.linvel())
    }

    /// Whether it is dynamic, or has a character controller.
    pub fn is_moved_by_rapier(&self, entity: Entity) -> bool {
        self.is_dynamic(entity) || self.movers.get(entity).is_ok_and(|(_, controlled)| controlled)
    }

    /// The entities with a solid collider, not of a dynamic body, that Rapier has yet to take in.
    pub fn unseen(&self) -> impl Iterator<Item = Entity> {
        self.unseen.iter().filter(|entity| !self.is_dynamic(*entity))
    }

    /// The bodies that the game moves.
    pub fn kinematic(&self) -> impl Iterator<Item = Entity> {
        let moves = |body| !matches!(body, RigidBody::Fixed | RigidBody::Dynamic);
        self.rigid.iter().filter(move |(_, body)| moves(**body)).map(|(entity, _)| entity)
    }

    /// Switches its collider on or off, if it has one.
    pub fn switch_collider(&self, entity: Entity, on: bool, commands: &mut Commands) {
        match self.colliders.get(entity) {
            Ok((_, false)) if !on => _ = commands.entity(entity).try_insert(ColliderDisabled),
            Ok((_, true)) if on => _ = commands.entity(entity).try_remove::<ColliderDisabled>(),
            _ => {}
        }
    }

    /// The centre and size of the box round its collider, in its own frame and before its transform's scale.
    pub fn bounds(&self, entity: Entity) -> Option<(Vec3, Vec3)> {
        let collider = self.colliders.get(entity).ok()?.0;
        let own = match self.scales.get(entity) {
            Ok((ColliderScale::Absolute(scale), world)) => *scale / world.scale(),
            Ok((ColliderScale::Relative(scale), _)) => *scale,
            Err(_) => Vec3::ONE,
        };
        let (bounds, scale) = (collider.raw.compute_local_aabb(), collider.scale() / own);
        Some((bounds.center() / scale, (bounds.extents() / scale).abs()))
    }

    /// Whether it has a collider that is no sensor.
    pub fn is_solid(&self, entity: Entity) -> bool {
        self.colliders.contains(entity) && !self.sensors.contains(entity)
    }

    /// Those whose colliders are new or have changed.
    pub fn reshaped(&self) -> impl Iterator<Item = Entity> {
        self.reshaped.iter()
    }

    /// Whether it looks like someone's body: a capsule or a moving body, upright and narrow.
    pub fn is_figure(&self, entity: Entity) -> bool {
        /// Metres.
        const WIDEST: f32 = 1.5;
        let shape = |entity| {
            Some(&self.colliders.get(entity).ok().filter(|_| self.is_solid(entity))?.0.raw)
        };
        let moves = self.movers.get(entity).is_ok_and(|(body, controlled)| {
            controlled || body.is_some_and(|body| *body != RigidBody::Fixed)
        });
        if !moves && shape(entity).is_none_or(|shape| shape.as_capsule().is_none()) {
            return false;
        }
        let parts = self.children.get(entity).into_iter().flatten().copied().chain([entity]);
        let sizes = parts.filter_map(shape).map(|shape| shape.compute_local_aabb().extents().abs());
        let size = sizes.fold(Vec3::ZERO, Vec3::max);
        size.xz().max_element() < size.y.min(WIDEST)
    }

    fn is_dynamic(&self, entity: Entity) -> bool {
        self.movers.get(entity).is_ok_and(|(body, _)| body == Some(&RigidBody::Dynamic))
    }
}
