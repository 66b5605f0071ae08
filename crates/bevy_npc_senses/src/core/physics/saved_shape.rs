//! What saves need to know of an engine's components, and a collider's shape in a form of the library's
//! own, which outlasts the engines' releases.

use std::any::TypeId;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::PhysicsEngine;

/// What the reflected type paths of the engines' components start with.
pub(crate) const TYPE_PREFIXES: [&str; 2] = ["bevy_rapier3d::", "avian3d::"];

/// How a save treats one of an engine's components, if not as any other.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ComponentRole {
    /// A [`SavedShape`] stands for it.
    Shape,
    /// The engine adds it by itself.
    Derived,
    /// The engine fills it with other entities, so it is saved empty.
    Refilled,
    /// Another component requires it, but the game sets it, so it is saved.
    #[cfg_attr(not(feature = "avian"), allow(dead_code))]
    Setting,
    /// It makes a collider no wall.
    Sensor,
}

fn roles() -> impl Iterator<Item = &'static (TypeId, ComponentRole)> {
    let engines = [
        #[cfg(feature = "rapier")]
        super::rapier::ROLES,
        #[cfg(feature = "avian")]
        super::avian::ROLES,
    ];
    engines.into_iter().flatten()
}

pub(crate) fn role_of(component: TypeId) -> Option<ComponentRole> {
    roles().find(|(id, _)| *id == component).map(|(_, role)| *role)
}

fn with_role(role: ComponentRole) -> impl Iterator<Item = TypeId> {
    roles().filter(move |it| it.1 == role).map(|it| it.0)
}

/// Whether it has a collider of any sort.
pub(crate) fn has_collider(entity: EntityRef) -> bool {
    with_role(ComponentRole::Shape).any(|id| entity.contains_type_id(id))
}

/// Every entity with a collider that is no sensor.
pub(crate) fn solid_entities(world: &World) -> impl Iterator<Item = Entity> {
    let ids = |role| Vec::from_iter(with_role(role).filter_map(|id| world.components().get_id(id)));
    let (colliders, sensors) = (ids(ComponentRole::Shape), ids(ComponentRole::Sensor));
    let solid = world.archetypes().iter().filter(move |archetype| {
        let has = |ids: &[_]| ids.iter().any(|id| archetype.contains(*id));
        has(&colliders) && !has(&sensors)
    });
    solid.flat_map(|archetype| archetype.entities().iter().map(|entity| entity.id()))
}

/// Lengths are in metres, before any scale.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum SavedShape {
    Ball { radius: f32 },
    Cuboid { half_size: Vec3 },
    Capsule { ends: [Vec3; 2], radius: f32 },
    Cylinder { half_height: f32, radius: f32 },
    Cone { half_height: f32, radius: f32 },
    Segment([Vec3; 2]),
    Triangle([Vec3; 3]),
    HalfSpace { normal: Vec3 },
    Convex { vertices: Vec<Vec3>, triangles: Vec<[u32; 3]> },
    Mesh { vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>, flags: u16 },
    Lines { vertices: Vec<Vec3>, lines: Vec<[u32; 2]> },
    Heights { rows: usize, heights: Vec<f32>, cells: Vec<u8>, scale: Vec3, flags: u8 },
    Voxels { size: Vec3, filled: Vec<IVec3> },
    Rounded { inner: Box<Self>, radius: f32 },
    Compound(Vec<(Vec3, Quat, Self)>),
}

impl SavedShape {
    /// `None` if it has no collider, or one of a shape that the game has defined.
    pub fn of(entity: EntityRef) -> Option<Self> {
        PhysicsEngine::ALL.iter().find_map(|engine| engine.shape_of(entity))
    }

    /// Gives it this collider, unless it has one.
    pub fn give_to(&self, entity: &mut EntityWorldMut) {
        PhysicsEngine::of(entity.world()).unwrap_or_default().give_shape(entity, self);
    }
}
