//! What is baked of a collider, in parts.

use std::{ops::Range, sync::Arc};

use bevy::prelude::*;
use bevy_npc_senses_nav::{BakeError, Shape as Triangles};
use bevy_rapier3d::parry::{
    bounding_volume::Aabb,
    math::Pose,
    shape::{HeightField, SharedShape},
};

/// The side of a block of a heightfield, in cells.
const BLOCK: usize = 32;

pub(crate) enum Part {
    Whole(Arc<Triangles>),
    /// A large heightfield would take seconds and hundreds of megabytes as triangles, so those of a
    /// block are made only while a tile is baked.
    Block {
        field: SharedShape,
        pose: Pose,
        rows: Range<usize>,
        columns: Range<usize>,
    },
}

impl Part {
    /// `None` unless it is a heightfield of more than a few blocks.
    pub(super) fn blocks_of(shape: &SharedShape, pose: Pose) -> Option<Vec<Self>> {
        let field =
            shape.as_heightfield().filter(|it| it.nrows() * it.ncols() > 4 * BLOCK * BLOCK)?;
        let runs =
            |cells: usize| (0..cells).step_by(BLOCK).map(move |it| it..cells.min(it + BLOCK));
        let blocks = runs(field.nrows()).flat_map(|rows| {
            runs(field.ncols()).map(move |columns| Self::Block {
                field: shape.clone(),
                pose,
                rows: rows.clone(),
                columns,
            })
        });
        Some(blocks.collect())
    }

    pub fn triangles(&self) -> Result<Arc<Triangles>, BakeError> {
        let (field, pose, rows, columns) = match self {
            Self::Whole(triangles) => return Ok(triangles.clone()),
            Self::Block { field, pose, rows, columns } => (as_field(field), pose, rows, columns),
        };
        let cells = columns.clone().flat_map(|column| rows.clone().map(move |row| (row, column)));
        let pairs = cells.flat_map(|(row, column)| <[_; 2]>::from(field.triangles_at(row, column)));
        let vertices: Vec<_> =
            pairs.flatten().flat_map(|it| [it.a, it.b, it.c].map(|it| *pose * it)).collect();
        let triangles =
            (0..vertices.len() as u32).step_by(3).map(|it| [it, it + 1, it + 2]).collect();
        Triangles::mesh(vertices, triangles).map(Arc::new)
    }

    /// The lowest and highest corners of a box round it.
    pub fn bounds(&self) -> (Vec3, Vec3) {
        let (field, pose, rows, columns) = match self {
            Self::Whole(triangles) => return triangles.bounds(),
            Self::Block { field, pose, rows, columns } => (as_field(field), pose, rows, columns),
        };
        let whole = field.local_aabb();
        let [a, b] =
            [(rows.start, columns.start, whole.mins.y), (rows.end, columns.end, whole.maxs.y)]
                .map(|(row, column, y)| Vec3::new(field.x_at(column), y, field.z_at(row)));
        let bounds = Aabb::new(a.min(b), a.max(b)).transform_by(pose);
        (bounds.mins, bounds.maxs)
    }

    /// Folds in, from 0, everything that its triangles depend on.
    pub fn fold_bits(&self, fold: impl Fn(u64, u64) -> u64) -> u64 {
        let bits = |number: f32| u64::from(number.to_bits());
        match self {
            Self::Whole(shape) => {
                let indices = shape.triangles().iter().flatten().map(|&index| u64::from(index));
                shape
                    .vertices()
                    .iter()
                    .flat_map(Vec3::to_array)
                    .map(bits)
                    .chain(indices)
                    .fold(0, fold)
            }
            Self::Block { field, pose, rows, columns } => {
                let field = as_field(field);
                let frame = [
                    pose.translation,
                    field.scale(),
                    Vec3::new(field.x_at(columns.start), 0.0, field.z_at(rows.start)),
                ];
                let mut sum = frame
                    .iter()
                    .flat_map(Vec3::to_array)
                    .chain(pose.rotation.to_array())
                    .map(bits)
                    .fold(0, &fold);
                for column in columns.start..=columns.end {
                    let status = |row: usize| match row < rows.end && column < columns.end {
                        true => u64::from(field.cell_status(row, column).bits()),
                        false => 0,
                    };
                    let words = (rows.start..rows.end + 1)
                        .map(|row| bits(field.heights()[(row, column)]) | status(row) << 32);
                    sum = words.fold(sum, &fold);
                }
                sum
            }
        }
    }
}

fn as_field(shape: &SharedShape) -> &HeightField {
    shape.as_heightfield().expect("only a heightfield is cut into blocks")
}
