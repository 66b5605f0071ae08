//! Counts the walls on a sound's straight way.

use std::ops::ControlFlow;

use bevy::prelude::*;
use bevy_rapier3d::parry::{math::Pose, query::Ray, shape::Shape};
use smallvec::SmallVec;

use super::Walls;

/// Metres at each end in which a surface is what the sound lies on, not what it passes through.
const END_SLACK: f32 = 0.08;
/// A sound has long faded behind this many faces of one mesh.
const MOST_FACES: usize = 16;
/// Metres to move on past a face before looking for the next.
const PAST_FACE: f32 = 0.01;

/// Distances along the way at which something solid starts and ends.
type Stretches = SmallVec<[(f32, f32); 8]>;

/// What lies on a sound's straight way.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Muffling {
    /// This many walls and floors.
    Walls(u32),
    /// A closed door or a soundproof collider.
    Stopped(Entity),
    /// At least one wall. The rest were not looked at.
    Uncounted,
}

impl Walls<'_, '_> {
    /// What lies between two points. It gives up after more than `patience` solid stretches.
    pub(crate) fn muffling(&self, a: Vec3, b: Vec3, own: &[Entity], patience: usize) -> Muffling {
        // Always cast the same way, so that the answer is the same in both directions.
        let (from, to) = if a.to_array() < b.to_array() { (a, b) } else { (b, a) };
        let (direction, length) = (to - from).normalize_and_length();
        let mut stretches = Stretches::new();
        let stopper = self.each_crossed(from, to, |entity, collider| {
            let Some(surface) =
                self.surface(entity, own).filter(|surface| surface.is_solid(collider))
            else {
                return ControlFlow::Continue(());
            };
            let mut found = Stretches::new();
            find_stretches(
                collider.shape(),
                collider.position(),
                Ray::new(from, direction),
                length,
                &mut found,
            );
            found.retain(|(start, end)| *end > END_SLACK && *start < length - END_SLACK);
            if !found.is_empty() && (surface.soundproof || surface.closed_door.is_some()) {
                return ControlFlow::Break(Muffling::Stopped(
                    surface.closed_door.unwrap_or(entity),
                ));
            }
            if !self.is_loose(collider) {
                stretches.extend(found);
            }
            if stretches.len() > patience {
                ControlFlow::Break(Muffling::Uncounted)
            } else {
                ControlFlow::Continue(())
            }
        });
        stopper.unwrap_or_else(|| {
            Muffling::Walls(count_walls(stretches, self.settings.wall_thickness))
        })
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
    } else {
        let mut at = 0.0;
        for _ in 0..MOST_FACES {
            let Some(further) =
                shape.cast_ray(pose, &Ray::new(ray.point_at(at), ray.dir), length - at, false)
            else {
                break;
            };
            found.push((at + further, at + further));
            at += further + PAST_FACE;
        }
    }
}

/// Abutting boxes, and the two faces of a mesh's wall, are one wall.
fn count_walls(mut stretches: Stretches, thickness: f32) -> u32 {
    stretches.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut walls, mut wall_end) = (0, f32::NEG_INFINITY);
    for (start, end) in stretches {
        walls += u32::from(start - wall_end > thickness);
        wall_end = wall_end.max(end);
    }
    walls
}
