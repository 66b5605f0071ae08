//! A large heightfield would take seconds and hundreds of megabytes as triangles, so those of a block
//! are made only while a tile is baked.

use std::{ops::Range, sync::Arc};

use bevy::prelude::*;
use bevy_npc_senses_nav::{BakeError, Shape as Triangles};

use super::parry::{
    bounding_volume::Aabb,
    math::Pose,
    shape::{HeightField, SharedShape},
};
use crate::physics::Part;

/// The side of a block, in cells.
const SIDE: usize = 32;

pub(super) struct Block {
    field: SharedShape,
    pose: Pose,
    rows: Range<usize>,
    columns: Range<usize>,
}

impl Block {
    /// `None` unless it is a heightfield of more than a few blocks.
    pub fn all_of(shape: &SharedShape, pose: Pose) -> Option<impl Iterator<Item = Self>> {
        let field =
            shape.as_heightfield().filter(|it| it.nrows() * it.ncols() > 4 * SIDE * SIDE)?;
        let runs = |cells: usize| (0..cells).step_by(SIDE).map(move |it| it..cells.min(it + SIDE));
        Some(runs(field.nrows()).flat_map(move |rows| {
            runs(field.ncols()).map(move |columns| Self {
                field: shape.clone(),
                pose,
                rows: rows.clone(),
                columns,
            })
        }))
    }

    fn field(&self) -> &HeightField {
        self.field.as_heightfield().expect("only a heightfield is cut into blocks")
    }
}

impl Part for Block {
    fn to_triangles(&self) -> Result<Arc<Triangles>, BakeError> {
        let (field, Self { pose, rows, columns, .. }) = (self.field(), self);
        let cells = columns.clone().flat_map(|column| rows.clone().map(move |row| (row, column)));
        let pairs = cells.flat_map(|(row, column)| <[_; 2]>::from(field.triangles_at(row, column)));
        let vertices: Vec<_> =
            pairs.flatten().flat_map(|it| [it.a, it.b, it.c].map(|it| *pose * it)).collect();
        let triangles =
            (0..vertices.len() as u32).step_by(3).map(|it| [it, it + 1, it + 2]).collect();
        Triangles::mesh(vertices, triangles).map(Arc::new)
    }

    fn corners(&self) -> (Vec3, Vec3) {
        let (field, Self { pose, rows, columns, .. }) = (self.field(), self);
        let whole = field.local_aabb();
        let [a, b] =
            [(rows.start, columns.start, whole.mins.y), (rows.end, columns.end, whole.maxs.y)]
                .map(|(row, column, y)| Vec3::new(field.x_at(column), y, field.z_at(row)));
        let bounds = Aabb::new(a.min(b), a.max(b)).transform_by(pose);
        (bounds.mins, bounds.maxs)
    }

    fn fold_bits(&self, fold: fn(u64, u64) -> u64) -> u64 {
        let (field, Self { pose, rows, columns, .. }) = (self.field(), self);
        let bits = |number: f32| u64::from(number.to_bits());
        let corner = Vec3::new(field.x_at(columns.start), 0.0, field.z_at(rows.start));
        let frame = [pose.translation, field.scale(), corner];
        let frame = frame.iter().flat_map(Vec3::to_array).chain(pose.rotation.to_array());
        let mut sum = frame.map(bits).fold(0, fold);
        for column in columns.start..=columns.end {
            let status = |row: usize| match row < rows.end && column < columns.end {
                true => u64::from(field.cell_status(row, column).bits()),
                false => 0,
            };
            let words = (rows.start..rows.end + 1)
                .map(|row| bits(field.heights()[(row, column)]) | status(row) << 32);
            sum = words.fold(sum, fold);
        }
        sum
    }
}
