//! Seeded levels of walls and crates, with a brute-force answer to what lies between two points.

use bevy::{
    math::bounding::{Aabb3d, RayCast3d},
    prelude::*,
};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::Stage;

/// Upright boxes scattered on a square floor.
pub struct RandomLevel {
    /// The stream that made it, for the test to go on with.
    pub rng: Pcg32,
    /// Each box's centre and full size.
    pub boxes: Vec<(Vec3, Vec3)>,
    side: f32,
}

impl RandomLevel {
    /// A floor of `side` metres with `count` walls and crates.
    pub fn new(seed: u64, side: f32, count: usize) -> Self {
        let mut level = Self { rng: Pcg32::seed_from_u64(seed), boxes: Vec::new(), side };
        for _ in 0..count {
            let length = level.rng.random_range(2.0..7.0);
            let size = [
                Vec3::new(length, 3.0, 0.3),
                Vec3::new(0.3, 3.0, length),
                Vec3::new(1.4, 1.0, 1.4),
            ][level.rng.random_range(0..3)];
            let center = level.anywhere().with_y(size.y / 2.0);
            level.boxes.push((center, size));
        }
        level
    }

    /// A stage with this level on it, not yet baked.
    pub fn stage(&self) -> Stage {
        let mut stage = Stage::floor(self.side);
        self.boxes.iter().for_each(|&(center, size)| _ = stage.block(center, size));
        stage
    }

    /// A place on the floor that is at least 0.8 m from every box.
    pub fn clear_place(&mut self) -> Vec3 {
        loop {
            let place = self.anywhere();
            if self.boxes.iter().all(|(center, size)| {
                ((place - center).abs() - size / 2.0).xz().max_element() > 0.8
            }) {
                return place;
            }
        }
    }

    /// A level direction.
    pub fn direction(&mut self) -> Vec3 {
        Quat::from_rotation_y(self.rng.random_range(0.0..std::f32::consts::TAU)) * Vec3::Z
    }

    /// Whether any box lies between two points. It owes nothing to Rapier.
    pub fn blocks(&self, from: Vec3, to: Vec3) -> bool {
        let Ok((direction, length)) = Dir3::new_and_length(to - from) else { return false };
        let ray = RayCast3d::new(from, direction, length);
        self.boxes.iter().any(|&(center, size)| {
            ray.aabb_intersection_at(&Aabb3d::new(center, size / 2.0)).is_some()
        })
    }

    fn anywhere(&mut self) -> Vec3 {
        let half = self.side / 2.0 - 1.0;
        Vec3::new(self.rng.random_range(-half..half), 0.0, self.rng.random_range(-half..half))
    }
}
