//! What is baked of a collider, in parts.

use std::sync::Arc;

use bevy::prelude::*;
use bevy_npc_senses_nav::{BakeError, Shape as Triangles};

pub(crate) trait Part: Send + Sync {
    fn to_triangles(&self) -> Result<Arc<Triangles>, BakeError>;

    /// The lowest and highest corners of a box round it.
    fn corners(&self) -> (Vec3, Vec3);

    /// Folds in, from 0, everything that its triangles depend on.
    fn fold_bits(&self, fold: fn(u64, u64) -> u64) -> u64;
}

impl Part for Arc<Triangles> {
    fn to_triangles(&self) -> Result<Arc<Triangles>, BakeError> {
        Ok(self.clone())
    }

    fn corners(&self) -> (Vec3, Vec3) {
        self.bounds()
    }

    fn fold_bits(&self, fold: fn(u64, u64) -> u64) -> u64 {
        let numbers = self.vertices().iter().flat_map(Vec3::to_array).map(f32::to_bits);
        let indices = self.triangles().iter().flatten().copied();
        numbers.chain(indices).map(u64::from).fold(0, fold)
    }
}
