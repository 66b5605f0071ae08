//! Between parry's shapes and the library's own.

use bevy::prelude::*;
use bevy_npc_senses_nav::Shape as Triangles;

use super::parry::{
    math::Pose,
    shape::{
        ConvexPolyhedron, HeightField, HeightFieldCellStatus, HeightFieldFlags, RoundShape, Shape,
        SharedShape, TriMeshFlags, TypedShape,
    },
    utils::Array2,
};
use crate::physics::SavedShape;

/// `None` for a shape that the game has defined.
pub fn describe(shape: &dyn Shape) -> Option<SavedShape> {
    fn rounded<S: Shape>(shape: &RoundShape<S>) -> Option<SavedShape> {
        let inner = Box::new(describe(&shape.inner_shape)?);
        Some(SavedShape::Rounded { inner, radius: shape.border_radius })
    }
    Some(match shape.as_typed_shape() {
        TypedShape::Ball(it) => SavedShape::Ball { radius: it.radius },
        TypedShape::Cuboid(it) => SavedShape::Cuboid { half_size: it.half_extents },
        TypedShape::Capsule(it) => {
            SavedShape::Capsule { ends: [it.segment.a, it.segment.b], radius: it.radius }
        }
        TypedShape::Cylinder(it) => {
            SavedShape::Cylinder { half_height: it.half_height, radius: it.radius }
        }
        TypedShape::Cone(it) => SavedShape::Cone { half_height: it.half_height, radius: it.radius },
        TypedShape::Segment(it) => SavedShape::Segment([it.a, it.b]),
        TypedShape::Triangle(it) => SavedShape::Triangle([it.a, it.b, it.c]),
        TypedShape::HalfSpace(it) => SavedShape::HalfSpace { normal: it.normal },
        TypedShape::ConvexPolyhedron(it) => {
            let (vertices, triangles) = it.to_trimesh();
            SavedShape::Convex { vertices, triangles }
        }
        TypedShape::TriMesh(it) => SavedShape::Mesh {
            vertices: it.vertices().to_vec(),
            triangles: it.indices().to_vec(),
            flags: it.flags().bits(),
        },
        TypedShape::Polyline(it) => {
            SavedShape::Lines { vertices: it.vertices().to_vec(), lines: it.indices().to_vec() }
        }
        TypedShape::HeightField(it) => SavedShape::Heights {
            rows: it.heights().nrows(),
            heights: it.heights().data().to_vec(),
            cells: it.cells_statuses().data().iter().map(|cell| cell.bits()).collect(),
            scale: it.scale(),
            flags: it.flags().bits(),
        },
        TypedShape::Voxels(it) => {
            let filled = it.voxels().filter(|voxel| !voxel.state.is_empty());
            let filled = filled.map(|voxel| voxel.grid_coords).collect();
            SavedShape::Voxels { size: it.voxel_size(), filled }
        }
        TypedShape::Compound(it) => {
            let parts = it
                .shapes()
                .iter()
                .map(|(pose, part)| Some((pose.translation, pose.rotation, describe(&*part.0)?)));
            SavedShape::Compound(parts.collect::<Option<_>>()?)
        }
        TypedShape::RoundCuboid(it) => rounded(it)?,
        TypedShape::RoundTriangle(it) => rounded(it)?,
        TypedShape::RoundCylinder(it) => rounded(it)?,
        TypedShape::RoundCone(it) => rounded(it)?,
        TypedShape::RoundConvexPolyhedron(it) => rounded(it)?,
        TypedShape::Custom(_) => return None,
    })
}

/// `None` for numbers that parry would panic at.
pub fn build(saved: &SavedShape) -> Option<SharedShape> {
    let holds = |vertices: &[Vec3], indices: &[u32]| {
        indices.iter().all(|index| (*index as usize) < vertices.len()).then_some(())
    };
    Some(match saved.clone() {
        SavedShape::Ball { radius } => SharedShape::ball(radius),
        SavedShape::Cuboid { half_size: Vec3 { x, y, z } } => SharedShape::cuboid(x, y, z),
        SavedShape::Capsule { ends: [a, b], radius } => SharedShape::capsule(a, b, radius),
        SavedShape::Cylinder { half_height, radius } => SharedShape::cylinder(half_height, radius),
        SavedShape::Cone { half_height, radius } => SharedShape::cone(half_height, radius),
        SavedShape::Segment([a, b]) => SharedShape::segment(a, b),
        SavedShape::Triangle([a, b, c]) => SharedShape::triangle(a, b, c),
        SavedShape::HalfSpace { normal } => SharedShape::halfspace(normal),
        SavedShape::Convex { vertices, triangles } => {
            holds(&vertices, triangles.as_flattened())?;
            SharedShape::new(ConvexPolyhedron::from_convex_mesh(vertices, &triangles)?)
        }
        SavedShape::Mesh { vertices, triangles, flags } => {
            holds(&vertices, triangles.as_flattened())?;
            let flags = TriMeshFlags::from_bits_truncate(flags);
            SharedShape::trimesh_with_flags(vertices, triangles, flags).ok()?
        }
        SavedShape::Lines { vertices, lines } => {
            holds(&vertices, lines.as_flattened())?;
            SharedShape::polyline(vertices, Some(lines))
        }
        SavedShape::Heights { rows, heights, cells, scale, flags } => {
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
        SavedShape::Voxels { size, filled } => SharedShape::voxels(size, &filled),
        SavedShape::Rounded { inner, radius } => round(&*build(&inner)?.0, radius)?,
        SavedShape::Compound(parts) => {
            let parts = parts.iter().map(|(at, turn, part)| {
                let part = build(part).filter(|it| it.as_composite_shape().is_none())?;
                Some((Pose::from_parts(*at, *turn), part))
            });
            let parts = parts.collect::<Option<Vec<_>>>().filter(|it| !it.is_empty())?;
            SharedShape::compound(parts)
        }
    })
}

pub fn from_triangles(shape: &Triangles) -> Option<SharedShape> {
    let solid = shape.is_convex().then(|| SharedShape::convex_hull(shape.vertices())).flatten();
    solid.or_else(|| {
        SharedShape::trimesh(shape.vertices().to_vec(), shape.triangles().to_vec()).ok()
    })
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
