//! What Rapier's components say of an entity.

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_rapier3d::{
    plugin::context::{DefaultRapierContext, RapierRigidBodySet},
    prelude::{
        Collider, ColliderDisabled, KinematicCharacterController, RapierColliderHandle,
        RapierRigidBodyHandle, RigidBody, Sensor,
    },
};

#[derive(SystemParam)]
pub(crate) struct Bodies<'w, 's> {
    context: Query<'w, 's, &'static RapierRigidBodySet, With<DefaultRapierContext>>,
    handles: Query<'w, 's, &'static RapierRigidBodyHandle>,
    movers: Query<'w, 's, (Option<&'static RigidBody>, Has<KinematicCharacterController>)>,
    colliders: Query<'w, 's, (&'static Collider, Has<ColliderDisabled>)>,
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

    /// Switches its collider on or off, if it has one.
    pub fn switch_collider(&self, entity: Entity, on: bool, commands: &mut Commands) {
        match self.colliders.get(entity) {
            Ok((_, false)) if !on => _ = commands.entity(entity).try_insert(ColliderDisabled),
            Ok((_, true)) if on => _ = commands.entity(entity).try_remove::<ColliderDisabled>(),
            _ => {}
        }
    }

    /// The centre and size of the box round its collider, in its own frame but already scaled.
    #[cfg(feature = "debug")]
    pub fn bounds(&self, entity: Entity) -> Option<(Vec3, Vec3)> {
        let bounds = self.colliders.get(entity).ok()?.0.raw.compute_local_aabb();
        Some((bounds.center(), bounds.extents()))
    }

    fn is_dynamic(&self, entity: Entity) -> bool {
        self.movers.get(entity).is_ok_and(|(body, _)| body == Some(&RigidBody::Dynamic))
    }
}
