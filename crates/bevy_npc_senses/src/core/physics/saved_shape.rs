//! A collider's shape in a form of the library's own, so that saves outlast Rapier's releases.

use std::any::TypeId;

use bevy::prelude::*;
use bevy_rapier3d::{
    parry::{
        math::Pose,
        shape::{
            ConvexPolyhedron, HeightField, HeightFieldCellStatus, HeightFieldFlags, RoundShape,
            Shape, SharedShape, TriMeshFlags, TypedShape,
        },
        utils::Array2,
    },
    prelude::{
        Collider, CollidingEntities, KinematicCharacterControllerOutput, RapierColliderHandle,
        RapierContextEntityLink, RapierRigidBodyHandle, Sensor,
    },
};
use serde::{Deserialize, Serialize};

/// What the reflected type paths of Rapier's components start with.
pub(crate) const TYPE_PREFIX: &str = "bevy_rapier3d::";

/// Whether Rapier adds this component by itself.
pub(crate) fn is_derived(component: TypeId) -> bool {
    [
        TypeId::of::<RapierColliderHandle>(),
        TypeId::of::<RapierRigidBodyHandle>(),
        TypeId::of::<RapierContextEntityLink>(),
        TypeId::of::<KinematicCharacterControllerOutput>(),
    ]
    .contains(&component)
}

/// Whether Rapier fills this component with other entities, so that it is saved empty.
pub(crate) fn is_refilled(component: TypeId) -> bool {
    component == TypeId::of::<CollidingEntities>()
}

/// Whether this is the component that a [`SavedShape`] stands for.
pub(crate) fn is_shape(component: TypeId) -> bool {
    component == TypeId::of::<Collider>()
}

/// Whether it has a collider of any sort.
pub(crate) fn has_collider(entity: EntityRef) -> bool {
    entity.contains::<Collider>()
}

/// Every entity with a collider that is no sensor.
pub(crate) fn solid_entities(world: &World) -> impl Iterator<Item = Entity> {
    let (collider, sensor) = (world.component_id::<Collider>(), world.component_id::<Sensor>());
    let solid = world.archetypes().iter().filter(move |archetype| {
        let has = |id: Option<_>| id.is_some_and(|id| archetype.contains(id));
        has(collider) && !has(sensor)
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
        let mut collider = entity.get::<Collider>()?.clone();
        collider.set_scale(Vec3::ONE, 0);
        Self::describe(&*collider.raw.0)
    }

    /// Gives it this collider, unless it has one.
    pub fn give_to(&self, entity: &mut EntityWorldMut) {
        if let Some(shape) = self.build() {
            entity.insert_if_new(Collider::from(shape));
        }
    }

    fn describe(shape: &dyn Shape) -> Option<Self> {
        fn rounded<S: Shape>(shape: &RoundShape<S>) -> Option<SavedShape> {
            let inner = Box::new(SavedShape::describe(&shape.inner_shape)?);
            Some(SavedShape::Rounded { inner, radius: shape.border_radius })
        }
        Some(match shape.as_typed_shape() {
            TypedShape::Ball(it) => Self::Ball { radius: it.radius },
            TypedShape::Cuboid(it) => Self::Cuboid { half_size: it.half_extents },
            TypedShape::Capsule(it) => {
                Self::Capsule { ends: [it.segment.a, it.segment.b], radius: it.radius }
            }
            TypedShape::Cylinder(it) => {
                Self::Cylinder { half_height: it.half_height, radius: it.radius }
            }
            TypedShape::Cone(it) => Self::Cone { half_height: it.half_height, radius: it.radius },
            TypedShape::Segment(it) => Self::Segment([it.a, it.b]),
            TypedShape::Triangle(it) => Self::Triangle([it.a, it.b, it.c]),
            TypedShape::HalfSpace(it) => Self::HalfSpace { normal: it.normal },
            TypedShape::ConvexPolyhedron(it) => {
                let (vertices, triangles) = it.to_trimesh();
                Self::Convex { vertices, triangles }
            }
            TypedShape::TriMesh(it) => Self::Mesh {
                vertices: it.vertices().to_vec(),
                triangles: it.indices().to_vec(),
                flags: it.flags().bits(),
            },
            TypedShape::Polyline(it) => {
                Self::Lines { vertices: it.vertices().to_vec(), lines: it.indices().to_vec() }
            }
            TypedShape::HeightField(it) => Self::Heights {
                rows: it.heights().nrows(),
                heights: it.heights().data().to_vec(),
                cells: it.cells_statuses().data().iter().map(|cell| cell.bits()).collect(),
                scale: it.scale(),
                flags: it.flags().bits(),
            },
            TypedShape::Voxels(it) => {
                let filled = it.voxels().filter(|voxel| !voxel.state.is_empty());
                let filled = filled.map(|voxel| voxel.grid_coords).collect();
                Self::Voxels { size: it.voxel_size(), filled }
            }
            TypedShape::Compound(it) => {
                let parts = it.shapes().iter().map(|(pose, part)| {
                    Some((pose.translation, pose.rotation, Self::describe(&*part.0)?))
                });
                Self::Compound(parts.collect::<Option<_>>()?)
            }
            TypedShape::RoundCuboid(it) => rounded(it)?,
            TypedShape::RoundTriangle(it) => rounded(it)?,
            TypedShape::RoundCylinder(it) => rounded(it)?,
            TypedShape::RoundCone(it) => rounded(it)?,
            TypedShape::RoundConvexPolyhedron(it) => rounded(it)?,
            TypedShape::Custom(_) => return None,
        })
    }

    /// `None` for numbers that Rapier would panic at.
    fn build(&self) -> Option<SharedShape> {
        let holds = |vertices: &[Vec3], indices: &[u32]| {
            indices.iter().all(|index| (*index as usize) < vertices.len()).then_some(())
        };
        Some(match self.clone() {
            Self::Ball { radius } => SharedShape::ball(radius),
            Self::Cuboid { half_size: Vec3 { x, y, z } } => SharedShape::cuboid(x, y, z),
            Self::Capsule { ends: [a, b], radius } => SharedShape::capsule(a, b, radius),
            Self::Cylinder { half_height, radius } => SharedShape::cylinder(half_height, radius),
            Self::Cone { half_height, radius } => SharedShape::cone(half_height, radius),
            Self::Segment([a, b]) => SharedShape::segment(a, b),
            Self::Triangle([a, b, c]) => SharedShape::triangle(a, b, c),
            Self::HalfSpace { normal } => SharedShape::halfspace(normal),
            Self::Convex { vertices, triangles } => {
                holds(&vertices, triangles.as_flattened())?;
                SharedShape::new(ConvexPolyhedron::from_convex_mesh(vertices, &triangles)?)
            }
            Self::Mesh { vertices, triangles, flags } => {
                holds(&vertices, triangles.as_flattened())?;
                let flags = TriMeshFlags::from_bits_truncate(flags);
                SharedShape::trimesh_with_flags(vertices, triangles, flags).ok()?
            }
            Self::Lines { vertices, lines } => {
                holds(&vertices, lines.as_flattened())?;
                SharedShape::polyline(vertices, Some(lines))
            }
            Self::Heights { rows, heights, cells, scale, flags } => {
                let columns = heights.len().checked_div(rows)?;
                (rows.min(columns) > 1 && rows * columns == heights.len()).then_some(())?;
                let flags = HeightFieldFlags::from_bits_truncate(flags);
                let mut field =
                    HeightField::with_flags(Array2::new(rows, columns, heights), scale, flags);
                for (cell, bits) in field.cells_statuses_mut().data_mut().iter_mut().zip(cells) {
                    *cell = HeightFieldCellStatus::from_bits_truncate(bits);
                }
                SharedShape::new(field)
            }
            Self::Voxels { size, filled } => SharedShape::voxels(size, &filled),
            Self::Rounded { inner, radius } => round(&*inner.build()?.0, radius)?,
            Self::Compound(parts) => {
                let parts = parts.iter().map(|(at, turn, part)| {
                    let part = part.build().filter(|it| it.as_composite_shape().is_none())?;
                    Some((Pose::from_parts(*at, *turn), part))
                });
                let parts = parts.collect::<Option<Vec<_>>>().filter(|it| !it.is_empty())?;
                SharedShape::compound(parts)
            }
        })
    }
}

fn round(inner: &dyn Shape, border_radius: f32) -> Option<SharedShape> {
    Some(match inner.as_typed_shape() {
        TypedShape::Cuboid(it) => SharedShape::new(RoundShape { inner_shape: *it, border_radius }),
        TypedShape::Triangle(it) => {
            SharedShape::new(RoundShape { inner_shape: *it, border_radius })
        }
        TypedShape::Cylinder(it) => {
            SharedShape::new(RoundShape { inner_shape: *it, border_radius })
        }
        TypedShape::Cone(it) => SharedShape::new(RoundShape { inner_shape: *it, border_radius }),
        TypedShape::ConvexPolyhedron(it) => {
            SharedShape::new(RoundShape { inner_shape: it.clone(), border_radius })
        }
        _ => return None,
    })
}
