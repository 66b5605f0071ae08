//! Shapes. The engines have different releases of parry, so each compiles this module with its own.

mod block;
pub(super) mod saved;
mod stretches;
mod triangles;

use std::sync::Arc;

use bevy::prelude::*;
use bevy_npc_senses_nav::BakeError;

use self::{block::Block, triangles::triangulate};
use super::parry::{self, query::Ray, shape::SharedShape};
use crate::physics::{Part, Pose, Stretches, solid::Form};

impl Form for SharedShape {
    fn is_crossed(&self, pose: &Pose, from: Vec3, way: Vec3) -> bool {
        self.intersects_ray(pose, &Ray::new(from, way), 1.0)
    }

    fn encloses(&self, pose: &Pose, point: Vec3) -> bool {
        self.is_convex() && self.contains_point(pose, point)
    }

    fn stretches(&self, pose: &Pose, from: Vec3, direction: Vec3, length: f32) -> Stretches {
        let mut found = Stretches::new();
        stretches::find_stretches(&*self.0, pose, Ray::new(from, direction), length, &mut found);
        found
    }

    fn distance(&self, pose: &Pose, from: Vec3, direction: Vec3, length: f32) -> Option<f32> {
        self.cast_ray(pose, &Ray::new(from, direction), length, true)
    }

    fn face(&self, pose: &Pose, from: Vec3, direction: Vec3, length: f32) -> Option<(f32, Vec3)> {
        let hit = self.cast_ray_and_get_normal(pose, &Ray::new(from, direction), length, true)?;
        Some((hit.time_of_impact, if hit.time_of_impact > 0.0 { hit.normal } else { Vec3::ZERO }))
    }

    fn is_within(&self, pose: &Pose, point: Vec3, metres: f32) -> bool {
        self.project_point_with_max_dist(pose, point, self.is_convex(), metres).is_some()
    }

    fn bounds(&self) -> (Vec3, Vec3) {
        let bounds = self.compute_local_aabb();
        (bounds.center(), bounds.extents())
    }

    fn is_ball(&self) -> bool {
        self.as_ball().is_some()
    }

    fn is_capsule(&self) -> bool {
        self.as_capsule().is_some()
    }

    fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    fn share(&self) -> Box<dyn Form> {
        Box::new(self.clone())
    }

    fn parts(&self, pose: Pose, half_space_extent: f32) -> Result<Vec<Arc<dyn Part>>, BakeError> {
        if let Some(blocks) = Block::all_of(self, pose) {
            return Ok(blocks.map(|it| Arc::new(it) as _).collect());
        }
        let parts = triangulate(&*self.0, pose, half_space_extent)?;
        Ok(parts.into_iter().map(|it| Arc::new(Arc::new(it)) as _).collect())
    }
}
