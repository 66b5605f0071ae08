//! What Rapier's components say of an entity.

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_rapier3d::prelude::*;

use crate::physics::bodies::{BodyKind, BodySet, Outline};

#[derive(SystemParam)]
pub(crate) struct Bodies<'w, 's> {
    context: Query<'w, 's, &'static RapierRigidBodySet, With<DefaultRapierContext>>,
    handles: Query<'w, 's, &'static RapierRigidBodyHandle>,
    controllers: Query<'w, 's, (), With<KinematicCharacterController>>,
    rigid: Query<'w, 's, (Entity, &'static RigidBody)>,
    colliders: Query<'w, 's, (&'static Collider, Has<ColliderDisabled>, Has<Sensor>)>,
    scales: Query<'w, 's, (&'static ColliderScale, &'static GlobalTransform)>,
    reshaped: Query<'w, 's, Entity, Changed<Collider>>,
    unseen: Query<'w, 's, Entity, (With<Collider>, Without<RapierColliderHandle>, Without<Sensor>)>,
}

fn kind_of(body: &RigidBody) -> BodyKind {
    match body {
        RigidBody::Fixed => BodyKind::Fixed,
        RigidBody::Dynamic => BodyKind::Dynamic,
        _ => BodyKind::Kinematic,
    }
}

impl BodySet for Bodies<'_, '_> {
    fn kind(&self, entity: Entity) -> Option<BodyKind> {
        Some(kind_of(self.rigid.get(entity).ok()?.1))
    }

    fn has_controller(&self, entity: Entity) -> bool {
        self.controllers.contains(entity)
    }

    fn has_body(&self, entity: Entity) -> bool {
        self.handles.contains(entity)
    }

    fn velocity(&self, entity: Entity) -> Option<Vec3> {
        let body = self.context.single().ok()?.bodies.get(self.handles.get(entity).ok()?.0)?;
        (body.is_dynamic() && body.is_enabled()).then(|| body.linvel())
    }

    fn outline(&self, entity: Entity) -> Option<Outline<'_>> {
        let (collider, _, is_sensor) = self.colliders.get(entity).ok()?;
        let own = match self.scales.get(entity) {
            Ok((ColliderScale::Absolute(scale), world)) => *scale / world.scale(),
            Ok((ColliderScale::Relative(scale), _)) => *scale,
            Err(_) => Vec3::ONE,
        };
        Some(Outline { form: &collider.raw, scale: collider.scale() / own, is_sensor })
    }

    fn switch_collider(&self, entity: Entity, on: bool, commands: &mut Commands) {
        match self.colliders.get(entity) {
            Ok((_, false, _)) if !on => _ = commands.entity(entity).try_insert(ColliderDisabled),
            Ok((_, true, _)) if on => _ = commands.entity(entity).try_remove::<ColliderDisabled>(),
            _ => {}
        }
    }

    fn unseen(&self) -> Vec<Entity> {
        self.unseen.iter().collect()
    }

    fn kinematic(&self) -> Vec<Entity> {
        self.rigid.iter().filter(|it| kind_of(it.1) == BodyKind::Kinematic).map(|it| it.0).collect()
    }

    fn reshaped(&self) -> Vec<Entity> {
        self.reshaped.iter().collect()
    }
}
