//! Where the ground is too narrow for two to pass.
//!
//! A passage is narrowest at a jutting corner, so it is enough to look across from each of those.

use glam::{Vec2, Vec3};
use smallvec::SmallVec;

use super::{Graph, NONE, Place, turns::Turn};
use crate::{access::every_door, plane::closest_on_segment};

/// The mesh is narrow where it is less than this many radii wide. Two need two to brush past.
pub(super) const NARROW: f32 = 2.75;

/// A line from wall to wall across a narrow way.
#[derive(Debug, Clone)]
pub(crate) struct Chokepoint {
    ends: [Vec2; 2],
    pub middle: Vec3,
}

impl Chokepoint {
    /// The share of a straight walk at which it passes through, and whether it goes forwards.
    pub fn crossing(&self, from: Vec2, to: Vec2) -> Option<(f32, bool)> {
        /// Metres. Paths touch the corner that it starts from.
        const GRAZE: f32 = 0.02;
        let [a, b] = self.ends;
        let [before, after] = [from, to].map(|point| (b - a).perp_dot(point - a));
        let share = ((before < 0.0) != (after < 0.0)).then(|| before / (before - after))?;
        let point = from.lerp(to, share);
        (closest_on_segment(point, a, b).distance(point) < GRAZE).then_some((share, before < 0.0))
    }
}

impl Graph {
    pub(super) fn find_chokepoints(&mut self) {
        let mut found: Vec<_> = self.turns.iter().filter_map(|it| self.chokepoint_at(it)).collect();
        let width = |chokepoint: &Chokepoint| chokepoint.ends[0].distance(chokepoint.ends[1]);
        found.sort_by(|a, b| width(&a.0).total_cmp(&width(&b.0)));
        let mut listed = std::collections::BTreeSet::new();
        for (chokepoint, polygons) in found {
            // The corners of one doorway give much the same line several times.
            let mut near = polygons.iter().flat_map(|&it| listed.range((it, 0)..(it, NONE)));
            if near.any(|&(_, other): &(u32, u32)| {
                self.chokepoints[other as usize].middle.distance(chokepoint.middle)
                    < self.narrow / 2.0
            }) {
                continue;
            }
            for polygon in polygons {
                listed.insert((polygon, self.chokepoints.len() as u32));
                self.polygons[polygon as usize].has_chokepoints = true;
            }
            self.chokepoints.push(chokepoint);
        }
        self.polygon_chokepoints = listed.into_iter().collect();
    }

    /// The shortest line from a corner to a wall that faces it, and the polygons round about.
    fn chokepoint_at(&self, turn: &Turn) -> Option<(Chokepoint, SmallVec<[u32; 8]>)> {
        let (outwards, spread) = turn.outlook()?;
        let start = &self.edges[turn.edge as usize];
        let (corner, mut polygons) = (start.from, SmallVec::from_slice(&[start.polygon]));
        let (mut least, mut best, mut done) = (self.narrow, None, 0);
        while let Some(&polygon) = polygons.get(done) {
            done += 1;
            for edge in self.edges_of(polygon).iter().filter(|it| it.depth(corner) < self.narrow) {
                let point = closest_on_segment(corner, edge.from, edge.to);
                let distance = point.distance(corner);
                if edge.across != NONE {
                    if distance < self.narrow && !polygons.contains(&edge.across) {
                        polygons.push(edge.across);
                    }
                } else if distance < least
                    && edge.depth(corner) > self.tolerance
                    && (point - corner).dot(outwards) >= spread * distance
                {
                    (least, best) = (distance, Some(point));
                }
            }
        }
        let ends = [corner, best?];
        let middle = self.trace(start.polygon, corner, corner.midpoint(ends[1]), &every_door);
        let chokepoint =
            Chokepoint { ends, middle: self.place(middle.polygon, middle.end).position };
        (!middle.blocked).then_some((chokepoint, polygons))
    }

    /// The chokepoints in and beside a polygon.
    pub fn chokepoints_near(&self, polygon: u32) -> impl Iterator<Item = &Chokepoint> {
        let listed = match self.polygons[polygon as usize].has_chokepoints {
            true => &self.polygon_chokepoints[..],
            false => &[],
        };
        let own = listed[listed.partition_point(|it| it.0 < polygon)..].iter();
        own.take_while(move |it| it.0 == polygon).map(|it| &self.chokepoints[it.1 as usize])
    }

    /// Whether there is no room for two abreast at a place, going along a unit `heading`.
    pub fn is_narrow(&self, place: Place, heading: Vec2) -> bool {
        let point = Vec2::new(place.position.x, place.position.z);
        let room = |side: Vec2| {
            self.trace(place.polygon, point, point + side * self.narrow, &every_door).end - point
        };
        room(heading.perp()).distance(room(-heading.perp())) < self.narrow - self.tolerance
    }
}
