//! Turns any shape into triangles for the baker.

use std::f32::consts::TAU;

use bevy::{platform::collections::HashSet, prelude::*};
use bevy_npc_senses_nav::{BakeError, Shape as Triangles};

use super::parry::{
    math::Pose,
    shape::{Cuboid, Shape, TypedShape},
    transformation::try_convex_hull,
};

/// Metres by which the triangles of a curved shape may lie inside it.
const SAG: f32 = 0.02;
/// The fewest and the most sides around a curved shape.
const SIDES: (f32, f32) = (16.0, 128.0);
/// Degrees, for a small shape. None is a pole or the equator, where a flat face has no one farthest point.
const LATITUDES: [f32; 8] = [-85.0, -60.0, -30.0, -5.0, 5.0, 30.0, 60.0, 85.0];

/// Shapes with no area, such as segments and polylines, give nothing.
pub(super) fn triangulate(
    shape: &dyn Shape,
    pose: Pose,
    half_space_extent: f32,
) -> Result<Vec<Triangles>, BakeError> {
    let placed = |vertices: &[Vec3]| vertices.iter().map(|vertex| pose * *vertex).collect();
    let solid =
        |(vertices, triangles): (Vec<Vec3>, _)| Triangles::convex(placed(&vertices), triangles);
    let surface =
        |(vertices, triangles): (Vec<Vec3>, _)| Triangles::mesh(placed(&vertices), triangles);
    let whole = match shape.as_typed_shape() {
        TypedShape::Compound(compound) => {
            let parts = compound.shapes().iter().map(|(offset, part)| {
                triangulate(part.as_ref(), pose * *offset, half_space_extent)
            });
            return Ok(parts.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect());
        }
        TypedShape::HalfSpace(half_space) => {
            let slab = Cuboid::new(Vec3::new(half_space_extent, 0.5, half_space_extent));
            let under = Pose::from_parts(
                half_space.normal * -0.5,
                Quat::from_rotation_arc(Vec3::Y, half_space.normal),
            );
            return triangulate(&slab, pose * under, half_space_extent);
        }
        TypedShape::Cuboid(cuboid) => solid(cuboid.to_trimesh()),
        TypedShape::ConvexPolyhedron(polyhedron) => solid(polyhedron.to_trimesh()),
        TypedShape::TriMesh(mesh) => surface((mesh.vertices().to_vec(), mesh.indices().to_vec())),
        TypedShape::HeightField(field) => surface(field.to_trimesh()),
        TypedShape::Voxels(voxels) => surface(voxels.to_trimesh()),
        TypedShape::Triangle(triangle) => {
            surface((triangle.vertices().to_vec(), vec![[0, 1, 2], [0, 2, 1]]))
        }
        TypedShape::Segment(_) => return Ok(Vec::new()),
        _ => match hull(shape) {
            Some(hull) => solid(hull),
            None => return Ok(Vec::new()),
        },
    };
    Ok(vec![whole?])
}

/// Any curved convex shape, from its farthest points in a spread of directions.
fn hull(shape: &dyn Shape) -> Option<(Vec<Vec3>, Vec<[u32; 3]>)> {
    let (support, radius) = (shape.as_support_map()?, shape.compute_local_aabb().half_extents());
    let needed = TAU / 2.0 / (1.0 - SAG / radius.xz().max_element().max(SAG)).acos();
    let sides = needed.ceil().clamp(SIDES.0, SIDES.1);
    let rings = (sides / 4.0).ceil() as i16;
    let latitudes = match sides > SIDES.0 {
        true => {
            (-rings..rings).map(|ring| (f32::from(ring) + 0.5) * 90.0 / f32::from(rings)).collect()
        }
        false => LATITUDES.to_vec(),
    };
    let (mut points, mut known) = (Vec::new(), HashSet::new());
    for latitude in latitudes {
        for step in 0..sides as u16 {
            let longitude = (f32::from(step) + 0.5) * TAU / sides;
            let direction = Quat::from_rotation_y(longitude)
                * Quat::from_rotation_x(latitude.to_radians())
                * Vec3::Z;
            let point = support.local_support_point(direction);
            if point.is_finite() && known.insert((point * 1e3).round().as_i64vec3()) {
                points.push(point);
            }
        }
    }
    try_convex_hull(&points).ok()
}
