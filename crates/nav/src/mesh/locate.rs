//! From a position to a place on the mesh.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{Graph, NavMesh, Place};
use crate::{TileCoord, plane::closest_on_segment};

/// How far, in metres, a stale place may be from the mesh and still be used.
const STALE_REACH: f32 = 1.0;

/// How far the ground in a polygon may be outside the heights of its corners, in metres.
const SAG: f32 = 1.0;

impl NavMesh {
    /// Where a [`Link`](crate::Link) with this end joins the mesh, if it does.
    pub fn link_end(&self, end: Vec3) -> Option<Place> {
        self.graph.link_end(end)
    }

    /// The closest point of the mesh, if it is within `sideways` metres across and `vertical`
    /// metres up or down.
    pub fn locate(&self, near: Vec3, sideways: f32, vertical: f32) -> Option<Place> {
        self.graph.locate(near, sideways, vertical)
    }

    /// Like [`NavMesh::locate`], but offers `accept` the closest point of each polygon in reach,
    /// nearest first, and gives the first that it takes.
    pub fn locate_where(
        &self,
        near: Vec3,
        sideways: f32,
        vertical: f32,
        mut accept: impl FnMut(Place) -> bool,
    ) -> Option<Place> {
        let mut found = smallvec::SmallVec::<[(f32, Place); 16]>::new();
        self.graph.candidates(near, sideways, vertical, |distance, place| {
            found.push((distance, place));
            f32::INFINITY
        });
        found.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.polygon.cmp(&b.1.polygon)));
        found.into_iter().map(|(_, place)| place).find(|&place| accept(place))
    }
}

impl Graph {
    pub fn locate(&self, near: Vec3, sideways: f32, vertical: f32) -> Option<Place> {
        let (mut least, mut best) = (f32::INFINITY, None);
        self.candidates(near, sideways, vertical, |distance, place| {
            if distance < least {
                (least, best) = (distance, Some(place));
            }
            least
        });
        best
    }

    /// The place itself if it belongs to this mesh, or else the nearest that does.
    #[inline]
    pub fn current(&self, place: Place) -> Option<Place> {
        // The position is public, so it may have been moved since the place was found.
        let point = place.position.xz();
        let holds = |(min, max): &(Vec3, Vec3)| {
            point.cmpge(min.xz() - 0.01).all() && point.cmple(max.xz() + 0.01).all()
        };
        if place.stamp == self.stamp && self.bounds.get(place.polygon as usize).is_some_and(holds) {
            Some(place)
        } else {
            self.locate(place.position, STALE_REACH, STALE_REACH)
        }
    }

    /// Offers the closest point of each polygon in reach, with its squared distance. `offer`
    /// answers with the squared distance beyond which it has lost interest.
    fn candidates(
        &self,
        near: Vec3,
        sideways: f32,
        vertical: f32,
        mut offer: impl FnMut(f32, Place) -> f32,
    ) {
        if !(near.is_finite() && sideways >= 0.0 && vertical >= 0.0) {
            return;
        }
        let (sideways, vertical) = (sideways + 1e-4, vertical + 1e-4);
        let first = ((near.xz() - sideways) / self.tile_size).floor().as_ivec2();
        let last = ((near.xz() + sideways) / self.tile_size).floor().as_ivec2();
        let first_from = |x, z| self.tiles.partition_point(|tile| tile.0 < TileCoord { x, z });
        let mut interest = f32::INFINITY;
        let mut index = first_from(first.x, first.y);
        while let Some((coord, polygons)) = self.tiles.get(index).filter(|tile| tile.0.x <= last.x)
        {
            if coord.z < first.y {
                index = first_from(coord.x, first.y);
                continue;
            }
            if coord.z > last.y {
                if coord.x == last.x {
                    break;
                }
                index = first_from(coord.x + 1, first.y);
                continue;
            }
            index += 1;
            for polygon in polygons.clone() {
                let gap = self.gap_to_bounds(polygon, near);
                if gap.xz().length_squared() > sideways * sideways
                    || gap.y > vertical
                    || gap.length_squared() > interest
                {
                    continue;
                }
                let place = self.place(polygon, self.closest_in(polygon, near.xz()));
                let offset = place.position - near;
                if offset.xz().length_squared() <= sideways * sideways && offset.y.abs() <= vertical
                {
                    interest = offer(offset.length_squared(), place);
                }
            }
        }
    }

    /// Along each axis, a distance that the polygon's ground is no nearer than.
    pub fn gap_to_bounds(&self, polygon: u32, point: Vec3) -> Vec3 {
        let (min, max) = self.bounds[polygon as usize];
        ((min - point).max(point - max) - Vec3::Y * SAG).max(Vec3::ZERO)
    }

    pub fn closest_in(&self, polygon: u32, point: Vec2) -> Vec2 {
        let (mut least, mut best) = (f32::INFINITY, point);
        let edges = self.edges_of(polygon);
        if edges.iter().all(|edge| edge.depth(point) >= 0.0) {
            return point;
        }
        for edge in edges {
            let candidate = closest_on_segment(point, edge.from, edge.to);
            if candidate.distance_squared(point) < least {
                (least, best) = (candidate.distance_squared(point), candidate);
            }
        }
        best
    }
}
