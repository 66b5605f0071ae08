//! A found path.

use glam::Vec3;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::{DoorId, LinkId, Place};

/// A way over the mesh, from its start to its end.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Path {
    /// Whether it ends at the goal, rather than as close to it as can be reached.
    pub complete: bool,
    /// Its length over the ground, in metres.
    pub length: f32,
    /// Most paths fit inline, where a walker reads them without a cache miss.
    pub(crate) points: SmallVec<[Point; 8]>,
    pub(crate) doors: Vec<DoorCrossing>,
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
        let mut points = SmallVec::new();
        points.push(Point { position: start.position, distance: 0.0, corner: true, link: None });
        Self { complete: false, length: 0.0, points, doors: Vec::new(), stamp: start.stamp }
    }

    pub(super) fn add_corner(&mut self, position: Vec3, link: Option<LinkId>) {
        if position != self.end() || link.is_some() {
            self.add(position, true, link);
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
