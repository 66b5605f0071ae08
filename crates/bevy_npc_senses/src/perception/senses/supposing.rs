//! What a character would make of someone who is not there.

use bevy::{math::bounding::BoundingSphere, prelude::*};
use smallvec::SmallVec;

use super::{Perceivable, Viewer, targets::Target};
use crate::{faction::Faction, light::Lights, walls::Walls};

impl Viewer<'_> {
    /// Whether it would see or feel this body if it stood at `feet` now.
    pub(crate) fn would_notice(
        &self,
        (body, faction): (&Perceivable, Faction),
        feet: Vec3,
        (walls, lights): (&Walls, &Lights),
    ) -> bool {
        let scale = Vec3::new(1.0, body.stature, 1.0);
        let samples: SmallVec<[Vec3; 4]> =
            body.samples.iter().map(|it| feet + *it * scale).collect();
        let middle = samples.iter().sum::<Vec3>() / samples.len().max(1) as f32;
        let girth = samples.iter().map(|it| it.distance(middle)).fold(0.0, f32::max);
        let mut target = Target::supposed(body, faction, feet, BoundingSphere::new(middle, girth));
        // Light takes rays, so it is measured only for what is in view.
        if self.frame(&target, &samples).is_err() {
            return false;
        }
        target.light = lights.at(middle);
        let frame = self.frame(&target, &samples);
        frame.is_ok_and(|it| self.look(it, &target, &samples, walls, &mut default()).1.is_some())
    }
}
