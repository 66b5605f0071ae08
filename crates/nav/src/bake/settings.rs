//! What to bake for, and the limits of a bake.

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

/// The library that turns walkable cells into polygons.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Baker {
    /// `oxidized_navigation`, with the `oxidized` feature.
    #[cfg(feature = "oxidized")]
    Oxidized,
    /// `rerecast`.
    #[default]
    Rerecast,
}

/// A tile's column and row. Tile (0, 0) has its lowest corner at the origin.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TileCoord {
    /// Tiles along X.
    pub x: i32,
    /// Tiles along Z.
    pub z: i32,
}

/// Why shapes or settings cannot be baked.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant and fields")]
pub enum BakeError {
    #[error("navmesh setting `{name}` is {value}; it must be from {min} to {max}")]
    Setting { name: &'static str, value: f32, min: f32, max: f32 },
    #[error("a shape has a coordinate that is NaN or infinite")]
    NotFinite,
    #[error("a triangle uses vertex {index}, but its shape has only {vertices} vertices")]
    BadIndex { index: u32, vertices: usize },
    #[error("a shape has {count} triangles; the limit is {}", super::Shape::MAX_TRIANGLES)]
    TooManyTriangles { count: usize },
    #[error(
        "a shape reaches {distance} m from the origin; a navmesh ends at {} m",
        BakeSettings::MAX_EXTENT
    )]
    TooFar { distance: f32 },
    #[error(
        "a shape covers {count} navmesh tiles; the limit is {}. Shrink it, or raise `cell_size`",
        BakeSettings::MAX_TILES
    )]
    TooManyTiles { count: u64 },
    #[error(
        "the level's shapes cover more than {} navmesh tiles between them, which is the limit",
        BakeSettings::MAX_TOTAL_TILES
    )]
    TooMuchGround,
}

/// The agent that a mesh is for, and how finely it is baked.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct BakeSettings {
    /// The library that makes the polygons.
    pub baker: Baker,
    /// How far the mesh keeps from walls, to within a cell. Metres, 0.02 to 20.
    pub agent_radius: f32,
    /// The headroom needed. Metres, 0.05 to 100.
    pub agent_height: f32,
    /// The highest step taken. Metres, 0 to `agent_height`.
    pub max_step: f32,
    /// The steepest slope walked. Degrees, 0 to 80.
    pub max_slope_degrees: f32,
    /// The side of a cell. Metres, `agent_radius / 32` to `agent_radius`.
    pub cell_size: f32,
    /// The precision of stored ground heights. Metres, 0.001 to 1.
    pub cell_height: f32,
    /// The side of a tile. Cells, 16 to 512.
    pub tile_cells: u16,
}

impl Default for BakeSettings {
    fn default() -> Self {
        Self {
            baker: Baker::default(),
            agent_radius: 0.3,
            agent_height: 1.8,
            max_step: 0.35,
            max_slope_degrees: 46.0,
            cell_size: 0.1,
            cell_height: 0.01,
            tile_cells: 128,
        }
    }
}

impl BakeSettings {
    /// How far from the origin a level may reach along each axis, in metres.
    pub const MAX_EXTENT: f32 = 16_384.0;
    /// How many tiles one shape may cover.
    pub const MAX_TILES: u64 = 65_536;
    /// The most that a level's shapes cover, added up. The first four tiles of each are free.
    pub const MAX_TOTAL_TILES: usize = 131_072;

    /// Settings for an agent of this radius and height in metres, with cells to suit.
    pub fn for_agent(radius: f32, height: f32) -> Self {
        let default = Self::default();
        // Three cells to the radius, within what keeps stairs right and bakes quick.
        let cell_size = (radius / 3.0).clamp(0.05, 0.25).min(radius / 2.0).max(radius / 16.0);
        Self {
            agent_radius: radius,
            agent_height: height,
            max_step: default.max_step.min(height * 0.45),
            cell_size: if radius == default.agent_radius { default.cell_size } else { cell_size },
            ..default
        }
    }

    /// Names the first setting that is out of its range.
    pub fn validate(&self) -> Result<(), BakeError> {
        let radius = self.agent_radius;
        [
            ("agent_radius", radius, 0.02, 20.0),
            ("agent_height", self.agent_height, 0.05, 100.0),
            ("max_step", self.max_step, 0.0, self.agent_height),
            ("max_slope_degrees", self.max_slope_degrees, 0.0, 80.0),
            ("cell_size", self.cell_size, radius / 32.0, radius),
            ("cell_height", self.cell_height, 0.001, 1.0),
            ("tile_cells", f32::from(self.tile_cells), 16.0, 512.0),
        ]
        .into_iter()
        .find(|&(_, value, min, max)| !(min..=max).contains(&value))
        .map_or(Ok(()), |(name, value, min, max)| Err(BakeError::Setting { name, value, min, max }))
    }

    /// The side of a tile, in metres.
    pub fn tile_size(&self) -> f32 {
        self.cell_size * f32::from(self.tile_cells)
    }

    /// The tiles that a shape with these bounds can affect, in order.
    pub fn tiles_touching(&self, min: Vec3, max: Vec3) -> Result<Vec<TileCoord>, BakeError> {
        self.validate()?;
        if !min.is_finite() || !max.is_finite() {
            return Err(BakeError::NotFinite);
        }
        let distance = min.abs().max(max.abs()).max_element();
        if distance > Self::MAX_EXTENT {
            return Err(BakeError::TooFar { distance });
        }
        let border = (self.border_cells() as f32 + 0.5) * self.cell_size;
        let first = ((min.min(max).xz() - border) / self.tile_size()).floor().as_ivec2();
        let last = ((min.max(max).xz() + border) / self.tile_size()).floor().as_ivec2();
        let count = (last - first + 1).as_u64vec2().element_product();
        if count > Self::MAX_TILES {
            return Err(BakeError::TooManyTiles { count });
        }
        let column = |x| (first.y..=last.y).map(move |z| TileCoord { x, z });
        Ok((first.x..=last.x).flat_map(column).collect())
    }

    /// Whether shapes with these bounds are within the limits, each alone and all together.
    pub fn check_extent(
        &self,
        bounds: impl IntoIterator<Item = (Vec3, Vec3)>,
    ) -> Result<(), BakeError> {
        let spend = |left: usize, (min, max)| {
            let tiles = self.tiles_touching(min, max)?.len().saturating_sub(4);
            left.checked_sub(tiles).ok_or(BakeError::TooMuchGround)
        };
        bounds.into_iter().try_fold(Self::MAX_TOTAL_TILES, spend).map(drop)
    }

    /// A position in metres, as cells from a tile's corner.
    pub(crate) fn in_cells(&self, tile: TileCoord, position: Vec3) -> Vec2 {
        let corner = IVec2::new(tile.x, tile.z).as_dvec2() * f64::from(self.tile_cells);
        (position.xz().as_dvec2() / f64::from(self.cell_size) - corner).as_vec2()
    }

    /// How far from a blocked cell's centre a walkable centre must be, in cells. Always above one,
    /// so that floors which touch without joining end up apart.
    pub(crate) fn clearance_cells(&self) -> f32 {
        (self.agent_radius / self.cell_size - 0.01).max(1.1)
    }

    /// The cells baked around a tile, so that it agrees with its neighbours at the seams.
    pub(crate) fn border_cells(&self) -> i32 {
        self.clearance_cells().ceil() as i32 + 2
    }

    /// The greatest rise from one cell to the next, in metres.
    pub(crate) fn max_rise(&self) -> f32 {
        self.max_step.max(self.cell_size * self.max_slope_degrees.to_radians().tan()) + 1e-3
    }
}
