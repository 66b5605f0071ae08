//! From shapes to the walkable polygons of one tile.
//!
//! Shapes become solid `columns`, whose tops are the `floors`. Floors are divided into flat
//! `layer`s, a baker turns each layer into polygons, and `check` compares those with the layer.
//! A layer that the baker gets wrong is halved and tried again.

mod check;
mod columns;
mod floors;
mod heights;
mod layer;
mod merge;
#[cfg(feature = "oxidized")]
mod oxidized;
mod raster;
mod recast;
mod settings;
mod shape;
mod solid;

use std::{collections::BTreeMap, panic::catch_unwind, sync::Arc};

use glam::IVec2;
use serde::{Deserialize, Serialize};

pub(crate) use heights::Heights;
pub use settings::{BakeError, BakeSettings, Baker, TileCoord};
pub use shape::Shape;

use crate::plane::Outline;
use floors::Floors;
use layer::{Group, Layer};

/// A convex polygon with corners on the cell grid.
type CellPolygon = Vec<IVec2>;

/// The walkable ground of one square of the level. The default is empty.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Tile {
    pub(crate) patches: Vec<Patch>,
    baker_runs: u32,
    baker_faults: u32,
}

impl Tile {
    /// Whether nothing in it is walkable.
    pub fn is_empty(&self) -> bool {
        self.patches.is_empty()
    }

    /// How many times the baker ran for this tile. Plain rectangles of floor need no run.
    pub fn baker_runs(&self) -> u32 {
        self.baker_runs
    }

    /// How many of those runs gave a wrong result, which was thrown away and baked in halves.
    pub fn baker_faults(&self) -> u32 {
        self.baker_faults
    }
}

/// Connected ground that does not pass over itself. Coordinates are cells from the tile's corner.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Patch {
    pub faces: Vec<Face>,
    pub heights: Arc<Heights>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Face {
    pub outline: Outline,
    /// Its height, if that is the same everywhere.
    pub level: Option<f32>,
}

/// Bakes one tile from the shapes that touch it. Other shapes, and their order, make no difference.
pub fn bake_tile(
    coord: TileCoord,
    shapes: &[Arc<Shape>],
    settings: &BakeSettings,
) -> Result<Tile, BakeError> {
    settings.validate()?;
    let mut floors = Floors::new(&raster::rasterize(coord, shapes, settings), settings);
    let mut tile = Tile::default();
    let mut pending = floors.groups();
    while let Some(group) = pending.pop() {
        if !bake_group(&group, &floors, settings, &mut tile) {
            pending.extend(floors.halve(group));
        }
    }
    Ok(tile)
}

/// Bakes every tile that the shapes touch, one after another, ready for
/// [`NavMesh::update`](crate::NavMesh::update).
pub fn bake_level(
    shapes: &[Arc<Shape>],
    settings: &BakeSettings,
) -> Result<Vec<(TileCoord, Tile)>, BakeError> {
    let bake = |(coord, shapes): (_, Vec<_>)| Ok((coord, bake_tile(coord, &shapes, settings)?));
    shapes_by_tile(shapes, settings)?.into_iter().map(bake).collect()
}

/// The shapes that touch each tile, for sharing [`bake_tile`] among threads.
pub fn shapes_by_tile(
    shapes: &[Arc<Shape>],
    settings: &BakeSettings,
) -> Result<BTreeMap<TileCoord, Vec<Arc<Shape>>>, BakeError> {
    let mut touching = BTreeMap::<TileCoord, Vec<Arc<Shape>>>::new();
    for shape in shapes.iter().filter(|shape| !shape.triangles().is_empty()) {
        let (min, max) = shape.bounds();
        for coord in settings.tiles_touching(min, max)? {
            touching.entry(coord).or_default().push(shape.clone());
        }
    }
    Ok(touching)
}

/// Adds the group's patch to the tile, or returns false if the group must be halved first.
/// Halving ends, because a single cell is a rectangle.
fn bake_group(group: &Group, floors: &Floors, settings: &BakeSettings, tile: &mut Tile) -> bool {
    let is_one_storey = |layer: &Layer| !layer.brushes_itself(floors, 0.9 * settings.agent_height);
    let Some(layer) = Layer::new(group, floors).filter(is_one_storey) else {
        return false;
    };
    if layer.is_tiny_island() {
        return true;
    }
    let polygons = if let Some(rectangle) = layer.as_rectangle() {
        vec![rectangle]
    } else {
        tile.baker_runs += 1;
        // Both bakers index freely and can panic on odd outlines: that is one more fault.
        let baked = catch_unwind(|| match settings.baker {
            #[cfg(feature = "oxidized")]
            Baker::Oxidized => oxidized::polygons(&layer),
            Baker::Rerecast => recast::polygons(&layer),
        });
        let Some(polygons) = baked.ok().flatten().and_then(|raw| check::accept(raw, &layer)) else {
            tile.baker_faults += 1;
            return false;
        };
        merge::into_larger(polygons)
    };
    if !polygons.is_empty() {
        tile.patches.push(heights::with_heights(&polygons, &layer, floors, settings));
    }
    true
}
