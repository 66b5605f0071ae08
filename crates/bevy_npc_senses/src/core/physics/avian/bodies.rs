//! What Avian's components say of an entity.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};

use super::kind_of;
use crate::physics::bodies::{BodyKind, BodySet, Outline};

#[derive(SystemParam)]
pub(crate) struct Bodies<'w, 's> {
    rigid: Query<'w, 's, (Entity, &'static RigidBody)>,
    moving: Query<'w, 's, &'static LinearVelocity, Without<RigidBodyDisabled>>,
    colliders: Query<'w, 's, (&'static Collider, Has<ColliderDisabled>, Has<Sensor>)>,
    reshaped: Query<'w, 's, Entity, Changed<Collider>>,
    unbuilt:
        Query<'w, 's, Entity, Or<(With<ColliderConstructor>, With<ColliderConstructorHierarchy>)>>,
}

impl BodySet for Bodies<'_, '_> {
    fn kind(&self, entity: Entity) -> Option<BodyKind> {
        Some(kind_of(self.rigid.get(entity).ok()?.1))
    }

    fn has_controller(&self, _: Entity) -> bool {
        false
    }

    fn has_body(&self, entity: Entity) -> bool {
        self.rigid.contains(entity)
    }

    fn velocity(&self, entity: Entity) -> Option<Vec3> {
        self.kind(entity).filter(|kind| *kind == BodyKind::Dynamic)?;
        Some(self.moving.get(entity).ok()?.0)
    }

    fn outline(&self, entity: Entity) -> Option<Outline<'_>> {
        let (collider, _, is_sensor) = self.colliders.get(entity).ok()?;
        Some(Outline { form: collider.shape_scaled(), scale: collider.scale().abs(), is_sensor })
    }

    fn switch_collider(&self, entity: Entity, on: bool, commands: &mut Commands) {
        match self.colliders.get(entity) {
            Ok((_, false, _)) if !on => _ = commands.entity(entity).try_insert(ColliderDisabled),
            Ok((_, true, _)) if on => _ = commands.entity(entity).try_remove::<ColliderDisabled>(),
            _ => {}
        }
    }

    fn unseen(&self) -> Vec<Entity> {
        self.unbuilt.iter().collect()
    }

    fn kinematic(&self) -> Vec<Entity> {
        self.rigid.iter().filter(|it| it.1.is_kinematic()).map(|it| it.0).collect()
    }

    fn reshaped(&self) -> Vec<Entity> {
        self.reshaped.iter().collect()
    }
}
