//! What a solid body would bump into, and what it would stand on.

use bevy::prelude::*;

use super::Walls;
use crate::physics::Solid;

impl Walls<'_, '_> {
    /// A solid collider within `radius` metres of any of these points, which lie on a line from the
    /// first to the last. A closed door counts only `with_doors`.
    pub(crate) fn solid_near(
        &self,
        points: &[Vec3],
        radius: f32,
        with_doors: bool,
    ) -> Option<Entity> {
        let (first, last, mut found) = (*points.first()?, *points.last()?, None);
        self.solids.any_near(first, last - first, Vec3::splat(radius), |solid| {
            if self.stops_bodies(solid, with_doors)
                && points.iter().any(|it| solid.is_within(*it, radius))
            {
                found = Some(solid.entity);
            }
            found.is_some()
        });
        found
    }

    /// The first solid surface within `depth` metres below a point: its height, and its normal.
    pub(crate) fn surface_below(&self, point: Vec3, depth: f32) -> Option<(f32, Vec3)> {
        let mut nearest: Option<(f32, Vec3)> = None;
        self.solids.any_near(point, Vec3::NEG_Y * depth, Vec3::ZERO, |solid| {
            if self.stops_bodies(solid, true) {
                let most = nearest.map_or(depth, |(metres, _)| metres);
                nearest = solid.face(point, Vec3::NEG_Y, most).or(nearest);
            }
            false
        });
        nearest.map(|(metres, normal)| (point.y - metres, normal))
    }

    /// Visits each solid collider that is no part of a door or a character.
    pub(crate) fn for_each_solid(&self, mut visit: impl FnMut(Solid)) {
        self.solids.for_each(|solid| {
            if self.stops_bodies(solid, false) {
                visit(solid);
            }
        });
    }

    fn stops_bodies(&self, solid: Solid, with_doors: bool) -> bool {
        solid.is_admitted
            && self
                .surface(solid.entity, &[])
                .is_some_and(|it| it.is_solid(solid) && (with_doors || it.closed_door.is_none()))
    }
}
