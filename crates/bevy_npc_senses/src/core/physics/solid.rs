//! One collider, and how it meets a straight line.

use std::sync::Arc;

use bevy::prelude::*;
use bevy_npc_senses_nav::{BakeError, Volume};
use smallvec::SmallVec;

use super::{Part, Pose};

/// Distances along the way at which something solid starts and ends.
pub(crate) type Stretches = SmallVec<[(f32, f32); 8]>;

/// A straight line between two points that can be cast: parry does not check its inputs.
#[derive(Clone, Copy)]
pub(crate) struct Segment {
    from: Vec3,
    way: Vec3,
}

impl Segment {
    pub fn new(from: Vec3, to: Vec3) -> Option<Self> {
        let way = to - from;
        (way.is_finite() && way.length_squared() >= 1e-8).then_some(Self { from, way })
    }
}

/// A shape of either engine's, at its scale. [`Solid`] says what each question means.
pub(super) trait Form: Send + Sync {
    fn is_crossed(&self, pose: &Pose, from: Vec3, way: Vec3) -> bool;
    fn encloses(&self, pose: &Pose, point: Vec3) -> bool;
    fn stretches(&self, pose: &Pose, from: Vec3, direction: Vec3, length: f32) -> Stretches;
    fn distance(&self, pose: &Pose, from: Vec3, direction: Vec3, length: f32) -> Option<f32>;
    fn face(&self, pose: &Pose, from: Vec3, direction: Vec3, length: f32) -> Option<(f32, Vec3)>;
    fn is_within(&self, pose: &Pose, point: Vec3, metres: f32) -> bool;
    /// The centre and size of the box round it.
    fn bounds(&self) -> (Vec3, Vec3);
    fn is_ball(&self) -> bool;
    fn is_capsule(&self) -> bool;
    /// The same for each that shares it.
    fn address(&self) -> usize;
    fn share(&self) -> Box<dyn Form>;
    fn parts(&self, pose: Pose, half_space_extent: f32) -> Result<Vec<Arc<dyn Part>>, BakeError>;
}

/// Tells a collider from any that had its index before.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct SolidId {
    /// Small, and reused.
    pub index: u32,
    pub(super) generation: u32,
}

/// A collider as it stands on this tick.
#[derive(Clone, Copy)]
pub(crate) struct Solid<'a> {
    pub id: SolidId,
    pub entity: Entity,
    pub is_sensor: bool,
    pub is_enabled: bool,
    /// Whether characters take notice of it: it is enabled, and `WallSettings` lets it in.
    pub is_admitted: bool,
    pub(super) form: &'a dyn Form,
    pub(super) pose: &'a Pose,
}

impl Solid<'_> {
    pub fn crosses(self, segment: &Segment) -> bool {
        self.form.is_crossed(self.pose, segment.from, segment.way)
    }

    /// Only a convex shape has an inside.
    pub fn encloses(self, point: Vec3) -> bool {
        self.form.encloses(self.pose, point)
    }

    /// Where it lies along a line of `length` metres. `direction` has length 1.
    pub fn stretches(self, from: Vec3, direction: Vec3, length: f32) -> Stretches {
        self.form.stretches(self.pose, from, direction, length)
    }

    /// Metres along such a line to where it first meets it.
    pub fn distance(self, from: Vec3, direction: Vec3, length: f32) -> Option<f32> {
        self.form.distance(self.pose, from, direction, length)
    }

    /// Like [`Self::distance`], with the normal there, which is zero from inside it.
    pub fn face(self, from: Vec3, direction: Vec3, length: f32) -> Option<(f32, Vec3)> {
        self.form.face(self.pose, from, direction, length)
    }

    pub fn is_within(self, point: Vec3, metres: f32) -> bool {
        self.form.is_within(self.pose, point, metres)
    }

    /// The box round it, along its own axes.
    pub fn volume(self) -> Volume {
        let (center, size) = self.form.bounds();
        let rotation = if self.form.is_ball() { Quat::IDENTITY } else { self.pose.rotation };
        Volume::new(*self.pose * center, size / 2.0, rotation)
    }

    pub fn placed_shape(self) -> PlacedShape {
        PlacedShape { pose: *self.pose, form: self.form.share() }
    }
}

/// A collider's shape and place, kept for later.
pub(crate) struct PlacedShape {
    pose: Pose,
    form: Box<dyn Form>,
}

impl PlacedShape {
    /// Whether the collider has neither moved nor changed shape since.
    pub fn is_current(&self, solid: Solid) -> bool {
        same_place(self.pose, *solid.pose) && self.form.address() == solid.form.address()
    }

    /// A half-space is cut off `half_space_extent` metres to each side.
    pub fn parts(&self, half_space_extent: f32) -> Result<Vec<Arc<dyn Part>>, BakeError> {
        self.form.parts(self.pose, half_space_extent)
    }
}

/// Bit for bit, so that a NaN pose does not count as a change on every tick.
fn same_place(a: Pose, b: Pose) -> bool {
    let bits = |place: Pose| {
        (
            place.translation.to_array().map(f32::to_bits),
            place.rotation.to_array().map(f32::to_bits),
        )
    };
    bits(a) == bits(b)
}
