//! Doors and links, and who may use them.

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

/// An index into the doorways given to [`NavMesh::update`](crate::NavMesh::update).
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct DoorId(pub u32);

/// An index into the links given to [`NavMesh::update`](crate::NavMesh::update).
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct LinkId(pub u32);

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

/// Which doors and links a query may use. Any `Fn(DoorId) -> bool` is one.
pub trait Access: Sync {
    /// Whether the query may go through this door.
    fn may_pass(&self, door: DoorId) -> bool;

    /// Whether the query may take this link.
    fn may_use(&self, _link: LinkId) -> bool {
        true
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
