//! Doors, links and areas, and who may use them.

use glam::{Mat3, Quat, Vec3};
use serde::{Deserialize, Serialize};

/// An index into the doorways given to [`NavMesh::update`](crate::NavMesh::update).
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct DoorId(pub u32);

/// An index into the links given to [`NavMesh::update`](crate::NavMesh::update).
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct LinkId(pub u32);

/// An index into [`Overlay::areas`](crate::Overlay::areas).
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct AreaId(pub u32);

/// A box at any angle. One that is not finite has no effect.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Volume {
    /// Its middle, in metres.
    pub center: Vec3,
    /// Half its size along its own axes, in metres.
    pub half_size: Vec3,
    /// Its rotation.
    pub rotation: Quat,
}

impl Volume {
    /// A box with this middle and half size, in metres.
    pub fn new(center: Vec3, half_size: Vec3, rotation: Quat) -> Self {
        Self { center, half_size: half_size.abs(), rotation }
    }

    /// The lowest and highest corners of the upright box round it.
    pub fn bounds(&self) -> (Vec3, Vec3) {
        let half = Mat3::from_quat(self.rotation.normalize()).abs() * self.half_size.abs();
        (self.center - half, self.center + half)
    }
}

/// The box of a closed door leaf. Its thinner horizontal axis is the way through.
///
/// Leave the leaf out of the baked shapes. A doorway that is not finite has no effect.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Doorway {
    /// The middle of the leaf, in metres.
    pub center: Vec3,
    /// Half its size along its own axes, in metres.
    pub half_size: Vec3,
    /// Its rotation when closed.
    pub rotation: Quat,
}

/// A way between two places that the mesh does not join, such as a ladder or a drop.
///
/// It has no effect unless both ends are within 1 m of the mesh.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Link {
    /// Where it starts, in metres.
    pub from: Vec3,
    /// Where it ends, in metres.
    pub to: Vec3,
    /// Whether it also leads from `to` to `from`.
    pub two_way: bool,
}

/// Which doors and links a query may use, and what ground costs it. Any `Fn(DoorId) -> bool` is one.
pub trait Access: Sync {
    /// Whether the query may go through this door.
    fn may_pass(&self, door: DoorId) -> bool;

    /// Whether the query may take this link.
    fn may_use(&self, _link: LinkId) -> bool {
        true
    }

    /// What a metre of this link counts as, in metres. Less than 1 counts as 1.
    fn link_cost(&self, _link: LinkId) -> f32 {
        1.0
    }

    /// What a metre in this area counts as, from 0.01 to 1,000 metres. Infinity forbids it. Where
    /// areas overlap, the dearest counts.
    fn area_cost(&self, _area: AreaId) -> f32 {
        1.0
    }
}

impl<F: Fn(DoorId) -> bool + Sync> Access for F {
    fn may_pass(&self, door: DoorId) -> bool {
        self(door)
    }
}

pub(crate) fn every_door(_: DoorId) -> bool {
    true
}

/// The same areas, with every door open.
pub(crate) struct DoorsAside<'a, A>(pub &'a A);

impl<A: Access> Access for DoorsAside<'_, A> {
    fn may_pass(&self, _: DoorId) -> bool {
        true
    }

    fn area_cost(&self, area: AreaId) -> f32 {
        self.0.area_cost(area)
    }
}
