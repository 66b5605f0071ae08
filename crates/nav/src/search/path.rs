//! A found path.

use glam::{Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use crate::{DoorId, LinkId, Place, mesh::Graph};

/// Metres of wider ground that it takes to wait between one narrow way and the next.
const WAITING_ROOM: f32 = 3.5;
/// The same before a link, which is waited for from nearer.
const LINK_WAITING_ROOM: f32 = 2.0;

/// A way over the mesh, from its start to its end.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Path {
    /// Whether it ends at the goal, rather than as close to it as can be reached.
    pub complete: bool,
    /// Its length over the ground, in metres.
    pub length: f32,
    /// The same, with each metre in an area or on a link counted as its cost.
    #[serde(default)]
    pub cost: f32,
    pub(crate) points: Vec<Point>,
    pub(crate) doors: Vec<DoorCrossing>,
    #[serde(default)]
    #[serde(rename = "pinches")]
    pub(crate) chokepoints: Vec<ChokepointCrossing>,
    /// The mesh that it is known to be clear on.
    pub(crate) stamp: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Point {
    pub position: Vec3,
    /// Metres from the start.
    pub distance: f32,
    /// Whether the path bends here as seen from above. Other points only follow the ground.
    pub corner: bool,
    /// The link that leads here from the point before.
    pub link: Option<LinkId>,
}

/// The stretch of a path, in metres from its start, on which a body would touch a closed door.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct DoorCrossing {
    pub door: DoorId,
    pub from: f32,
    pub to: f32,
}

/// Where a path passes a chokepoint, or an end of a link.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct ChokepointCrossing {
    /// It is the same for every path that passes there.
    pub place: Vec3,
    pub forwards: bool,
    /// Metres from the start.
    pub at: f32,
    /// Whether there is no room to wait between it and the one before, or the start.
    pub is_joined: bool,
}

impl Path {
    /// Its start, its corners, points that keep it near the ground between them, and its end.
    pub fn points(&self) -> impl Iterator<Item = Vec3> {
        self.points.iter().map(|point| point.position)
    }

    /// Where it ends.
    pub fn end(&self) -> Vec3 {
        self.points.last().map_or(Vec3::ZERO, |point| point.position)
    }

    /// The point this many metres along it, clamped to its ends.
    pub fn point_at(&self, distance: f32) -> Vec3 {
        let next = self.points.partition_point(|point| point.distance <= distance);
        match (next.checked_sub(1).map(|index| &self.points[index]), self.points.get(next)) {
            (Some(a), Some(b)) => {
                a.position.lerp(b.position, (distance - a.distance) / (b.distance - a.distance))
            }
            (None, Some(start)) => start.position,
            (_, None) => self.end(),
        }
    }

    /// The doors that must be open to walk it, in order, with the metres walked before each.
    pub fn doors(&self) -> impl Iterator<Item = (DoorId, f32)> {
        self.doors.iter().map(|crossing| (crossing.door, crossing.from))
    }

    /// The links that it takes, in order.
    pub fn links(&self) -> impl Iterator<Item = LinkId> {
        self.points.iter().filter_map(|point| point.link)
    }

    pub(super) fn starting_at(start: Place) -> Self {
        /// Enough for most paths.
        const POINTS: usize = 16;
        let mut points = Vec::with_capacity(POINTS);
        points.push(Point { position: start.position, distance: 0.0, corner: true, link: None });
        let (doors, chokepoints) = Default::default();
        Self {
            complete: false,
            length: 0.0,
            cost: 0.0,
            points,
            doors,
            chokepoints,
            stamp: start.stamp,
        }
    }

    pub(super) fn add_corner(&mut self, position: Vec3) {
        if position != self.end() {
            self.add(position, true, None);
        }
    }

    pub(super) fn add_link(&mut self, link: LinkId, end: Vec3) {
        let (start, walked) = (self.end(), self.length);
        self.add(end, true, Some(link));
        let forwards = start.to_array() < end.to_array();
        self.chokepoints.extend([
            ChokepointCrossing { place: start, forwards, at: walked, is_joined: false },
            ChokepointCrossing { place: end, forwards, at: self.length, is_joined: true },
        ]);
    }

    /// Finds which chokepoints are parts of one narrow way. Ground widens only at a jutting corner,
    /// where there is a chokepoint, so one look between each two is enough.
    pub(super) fn join_chokepoints(&mut self, graph: &Graph) {
        for index in 0..self.chokepoints.len() {
            let before = index.checked_sub(1).map(|before| self.chokepoints[before].at);
            let ChokepointCrossing { at, is_joined, .. } = self.chokepoints[index];
            let is_narrow = |distance: f32| {
                let [here, on] = [distance, distance + 0.1].map(|it| self.point_at(it));
                let place = graph.locate(here, 0.1, 0.5);
                place.is_some_and(|it| graph.is_narrow(it, (on - here).xz().normalize_or_zero()))
            };
            // So far, only the far end of a link is joined.
            let starts_link = self.chokepoints.get(index + 1).is_some_and(|next| next.is_joined);
            let room = if starts_link { LINK_WAITING_ROOM } else { WAITING_ROOM };
            self.chokepoints[index].is_joined = is_joined
                || match before {
                    Some(before) => at - before < room || is_narrow(before.midpoint(at)),
                    None => is_narrow(0.0) && is_narrow(at / 2.0),
                };
        }
    }

    pub(super) fn add_ground_point(&mut self, position: Vec3) {
        self.add(position, false, None);
    }

    fn add(&mut self, position: Vec3, corner: bool, link: Option<LinkId>) {
        self.length += position.distance(self.end());
        self.points.push(Point { position, distance: self.length, corner, link });
    }

    pub(super) fn add_door(&mut self, door: DoorId, from: f32, to: f32) {
        match self.doors.iter_mut().find(|crossing| crossing.door == door) {
            Some(crossing) => crossing.to = to,
            None => self.doors.push(DoorCrossing { door, from, to }),
        }
    }
}
