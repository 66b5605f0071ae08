//! Where a line is inside a shape.

use super::parry::{
    math::Pose,
    query::{Ray, RayCast},
    shape::{Shape, Voxels},
};
use crate::physics::Stretches;

/// A sound has long faded behind this many faces of one mesh.
const MOST_FACES: usize = 16;
/// Metres to move on past a face before looking for the next.
const PAST_FACE: f32 = 0.01;

pub(super) fn find_stretches(
    shape: &dyn Shape,
    pose: &Pose,
    ray: Ray,
    length: f32,
    found: &mut Stretches,
) {
    if let Some(compound) = shape.as_compound() {
        for (offset, part) in compound.shapes() {
            find_stretches(part.as_ref(), &(*pose * *offset), ray, length, found);
        }
    } else if shape.is_convex() {
        let back = Ray::new(ray.point_at(length), -ray.dir);
        let ends =
            shape.cast_ray(pose, &ray, length, true).zip(shape.cast_ray(pose, &back, length, true));
        found.extend(ends.map(|(start, from_end)| (start, length - from_end)));
    } else if let Some(voxels) = shape.as_voxels() {
        find_filled(voxels, ray.inverse_transform_by(pose), length, found);
    } else {
        find_between_faces(shape, pose, ray, length, found);
    }
}

/// A face and the next, if that looks the other way, are the two sides of one wall.
fn find_between_faces(
    shape: &dyn Shape,
    pose: &Pose,
    ray: Ray,
    length: f32,
    found: &mut Stretches,
) {
    let (mut at, mut entered) = (0.0, None);
    for _ in 0..MOST_FACES {
        let onwards = Ray::new(ray.point_at(at), ray.dir);
        let Some(hit) = shape.cast_ray_and_get_normal(pose, &onwards, length - at, false) else {
            break;
        };
        at += hit.time_of_impact;
        // A heightfield is entered and left by turns.
        let is_back =
            shape.as_trimesh().map_or(entered.is_some(), |it| it.is_backface(hit.feature));
        match (entered.take(), found.last_mut()) {
            (Some(was_back), Some((_, end))) if was_back != is_back => *end = at,
            _ => {
                found.push((at, at));
                entered = Some(is_back);
            }
        }
        at += PAST_FACE;
    }
}

/// Rays stop at the faces between voxels too, so the far side is found by stepping.
fn find_filled(voxels: &Voxels, ray: Ray, length: f32, found: &mut Stretches) {
    let step = (voxels.voxel_size().min_element() / 2.0).max(PAST_FACE);
    let is_filled = |at: f32| {
        voxels.voxel_state(voxels.voxel_at_point(ray.point_at(at))).is_some_and(|it| !it.is_empty())
    };
    let mut at = 0.0;
    while at < length && found.len() < MOST_FACES {
        let onwards = Ray::new(ray.point_at(at), ray.dir);
        let Some(further) = voxels.cast_local_ray(&onwards, length - at, true) else { break };
        let start = at + further;
        at = start + PAST_FACE;
        while at < length && is_filled(at) {
            at += step;
        }
        found.push((start, at.min(length)));
    }
}
