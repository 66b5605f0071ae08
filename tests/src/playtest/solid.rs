//! The playtester's own geometry. It owes nothing to Rapier or the navmesh, so it shares no fault
//! with them.

use bevy::{
    math::bounding::{Aabb3d, RayCast3d},
    prelude::*,
};
use bevy_npc_senses::scenario::BlockMaterial;

use super::{Area, Block, DoorLeaf};

/// A turned box.
#[derive(Clone, Debug)]
pub(super) struct Solid {
    pub name: String,
    pub center: Vec3,
    pub half_size: Vec3,
    pub rotation: Quat,
    pub is_glass: bool,
}

impl Solid {
    pub fn of_block(block: &Block) -> Self {
        Self {
            name: if block.name.is_empty() { "a box".to_owned() } else { block.name.clone() },
            center: block.center,
            half_size: block.size / 2.0,
            rotation: Quat::from_rotation_y(block.yaw.to_radians())
                * Quat::from_rotation_x(block.pitch.to_radians()),
            is_glass: block.material == BlockMaterial::Glass,
        }
    }

    pub fn of_door(door: &DoorLeaf) -> Self {
        let DoorLeaf { name, center, size, yaw, .. } = door.clone();
        Self::of_block(&Block { name, center, size, yaw, ..default() })
    }

    pub fn of_area(&Area { center, size, yaw, .. }: &Area) -> Self {
        Self::of_block(&Block { center, size, yaw, ..default() })
    }

    pub fn to_local(&self, point: Vec3) -> Vec3 {
        self.rotation.inverse() * (point - self.center)
    }

    /// The point of it that is nearest to another.
    pub fn nearest(&self, point: Vec3) -> Vec3 {
        self.center + self.rotation * self.to_local(point).clamp(-self.half_size, self.half_size)
    }

    /// Metres to a point; zero inside.
    pub fn distance(&self, point: Vec3) -> f32 {
        (self.to_local(point).abs() - self.half_size).max(Vec3::ZERO).length()
    }

    /// Metres from a point inside it to its nearest face; negative outside.
    pub fn depth_of(&self, point: Vec3) -> f32 {
        (self.half_size - self.to_local(point).abs()).min_element()
    }

    /// Metres to the knees or the head of someone who stands at `feet`, whichever is nearer.
    pub fn distance_to_body(&self, feet: Vec3) -> f32 {
        self.distance(feet + Vec3::Y * KNEES).min(self.distance(feet + Vec3::Y * HEAD))
    }

    /// Whether a segment touches it, once it is grown by `margin` metres on every side.
    pub fn is_crossed(&self, from: Vec3, to: Vec3, margin: f32) -> bool {
        let (from, to) = (self.to_local(from), self.to_local(to));
        let grown = Aabb3d::new(Vec3::ZERO, (self.half_size + margin).max(Vec3::ZERO));
        Dir3::new_and_length(to - from).is_ok_and(|(direction, length)| {
            RayCast3d::new(from, direction, length).aabb_intersection_at(&grown).is_some()
        })
    }

    /// Whether it is in the way of someone who walks straight from one place to another.
    pub fn bars_walk(&self, from: Vec3, to: Vec3) -> bool {
        [KNEES, HEAD].into_iter().any(|height| {
            self.is_crossed(from + Vec3::Y * height, to + Vec3::Y * height, BODY_RADIUS)
        })
    }

    /// Whether someone at `feet` stands on it.
    pub fn is_under(&self, feet: Vec3) -> bool {
        const SOLE: f32 = 0.15;
        self.is_crossed(feet + Vec3::Y * SOLE, feet - Vec3::Y * SOLE, 0.0)
    }
}

/// Metres.
pub(super) const BODY_RADIUS: f32 = 0.3;
/// Metres above the feet: higher than any step, and lower than any crate.
pub(super) const KNEES: f32 = 0.7;
/// Metres above the feet.
pub(super) const CHEST: f32 = 1.1;
/// Metres above the feet.
pub(super) const HEAD: f32 = 1.6;
