//! One collider, and how it meets a straight line.

use std::sync::Arc;

use bevy::prelude::*;
use bevy_npc_senses_nav::{BakeError, Volume};
use bevy_rapier3d::{
    parry::{
        math::Pose,
        query::{Ray, RayCast},
        shape::{Shape, SharedShape, Voxels},
    },
    plugin::context::RapierContextColliders,
    rapier::geometry::{Collider, ColliderHandle},
};
use smallvec::SmallVec;

use super::Part;
use super::triangles::triangulate;

/// A sound has long faded behind this many faces of one mesh.
const MOST_FACES: usize = 16;
/// Metres to move on past a face before looking for the next.
const PAST_FACE: f32 = 0.01;

/// Distances along the way at which something solid starts and ends.
pub(crate) type Stretches = SmallVec<[(f32, f32); 8]>;

/// A straight line between two points that can be cast: Rapier does not check its inputs.
#[derive(Clone, Copy)]
pub(crate) struct Segment(Ray);

impl Segment {
    pub fn new(from: Vec3, to: Vec3) -> Option<Self> {
        let way = to - from;
        (way.is_finite() && way.length_squared() >= 1e-8).then(|| Self(Ray::new(from, way)))
    }
}

/// Tells a collider from any that had its index before.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct SolidId(pub(super) ColliderHandle);

impl SolidId {
    /// Small, and reused.
    pub fn index(self) -> u32 {
        self.0.into_raw_parts().0
    }
}

/// A collider as it stood after the last physics step.
#[derive(Clone, Copy)]
pub(crate) struct Solid<'a> {
    pub id: SolidId,
    pub(super) collider: &'a Collider,
}

impl Solid<'_> {
    pub fn entity(self) -> Entity {
        RapierContextColliders::entity_from_collider(self.collider)
    }

    pub fn is_sensor(self) -> bool {
        self.collider.is_sensor()
    }

    pub fn is_enabled(self) -> bool {
        self.collider.is_enabled()
    }

    pub fn crosses(self, segment: &Segment) -> bool {
        self.collider.shape().intersects_ray(self.collider.position(), &segment.0, 1.0)
    }

    /// Only a convex shape has an inside.
    pub fn encloses(self, point: Vec3) -> bool {
        let shape = self.collider.shape();
        shape.is_convex() && shape.contains_point(self.collider.position(), point)
    }

    /// Where it lies along a line of `length` metres. `direction` has length 1.
    pub fn stretches(self, from: Vec3, direction: Vec3, length: f32) -> Stretches {
        let (mut found, ray) = (Stretches::new(), Ray::new(from, direction));
        find_stretches(self.collider.shape(), self.collider.position(), ray, length, &mut found);
        found
    }

    /// Metres along such a line to where it first meets it.
    pub fn distance(self, from: Vec3, direction: Vec3, length: f32) -> Option<f32> {
        let ray = Ray::new(from, direction);
        self.collider.shape().cast_ray(self.collider.position(), &ray, length, true)
    }

    /// The box round it, along its own axes.
    pub fn volume(self) -> Volume {
        let (shape, pose) = (self.collider.shape(), self.collider.position());
        let bounds = shape.compute_local_aabb();
        let rotation = if shape.as_ball().is_some() { Quat::IDENTITY } else { pose.rotation };
        Volume::new(*pose * bounds.center(), bounds.half_extents(), rotation)
    }

    pub fn placed_shape(self) -> PlacedShape {
        PlacedShape { pose: *self.collider.position(), shape: self.collider.shared_shape().clone() }
    }
}

/// A collider's shape and place, kept for later.
pub(crate) struct PlacedShape {
    pose: Pose,
    shape: SharedShape,
}

impl PlacedShape {
    /// Whether the collider has neither moved nor changed shape since.
    pub fn is_current(&self, solid: Solid) -> bool {
        same_place(self.pose, *solid.collider.position())
            && Arc::ptr_eq(&self.shape.0, &solid.collider.shared_shape().0)
    }

    /// A half-space is cut off `half_space_extent` metres to each side.
    pub fn parts(&self, half_space_extent: f32) -> Result<Vec<Part>, BakeError> {
        if let Some(blocks) = Part::blocks_of(&self.shape, self.pose) {
            return Ok(blocks);
        }
        let parts = triangulate(&*self.shape.0, self.pose, half_space_extent)?;
        Ok(parts.into_iter().map(Arc::new).map(Part::Whole).collect())
    }
}

fn find_stretches(shape: &dyn Shape, pose: &Pose, ray: Ray, length: f32, found: &mut Stretches) {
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

/// Rapier's rays stop at the faces between voxels too, so the far side is found by stepping.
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

/// Bit for bit, so that a NaN pose does not count as a change on every tick.
fn same_place(a: Pose, b: Pose) -> bool {
    let bits = |place: Pose| {
        (
            place.translation.to_array().map(f32::to_bits),
            place.rotation.to_array().map(f32::to_bits),
        )
    };
    bits(a) == bits(b)
}
