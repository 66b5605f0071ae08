//! Cuts polygons where doors stand, so that opening one changes no geometry.

use std::collections::BTreeMap;

use glam::{Mat3, Vec2, Vec3Swizzles};
use smallvec::SmallVec;

use crate::{
    AreaId, BakeSettings, DoorId, Doorway, Tile, TileCoord,
    bake::Heights,
    plane::{self, Outline},
};

/// One side of a door's zone.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct DoorSide {
    pub door: DoorId,
    pub front: bool,
    /// The unit vector from the leaf towards its front.
    pub through: Vec2,
}

/// Where an agent's centre would put its body in the leaf. In cells from a tile's corner.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Zone {
    door: DoorId,
    center: Vec2,
    through: Vec2,
    half_depth: f32,
    half_width: f32,
    /// The ground heights that it affects, in metres.
    ground: std::ops::Range<f32>,
}

/// The areas that some ground is in, in order.
pub(crate) type Terrain = SmallVec<[AreaId; 2]>;

/// A face of a tile, or part of one.
#[derive(Debug, Clone)]
pub(super) struct Piece {
    pub outline: Outline,
    pub patch: usize,
    pub level: Option<f32>,
    pub doors: SmallVec<[DoorSide; 2]>,
    pub areas: Terrain,
}

impl Piece {
    pub fn height(&self, heights: &Heights, point: Vec2) -> f32 {
        self.level.unwrap_or_else(|| heights.at(point))
    }
}

pub(super) fn zones_by_tile(
    doorways: &[Doorway],
    settings: &BakeSettings,
) -> BTreeMap<TileCoord, Vec<Zone>> {
    let mut zones = BTreeMap::<_, Vec<_>>::new();
    for (door, doorway) in (0..).map(DoorId).zip(doorways) {
        let turn = Mat3::from_quat(doorway.rotation.normalize());
        let mut axes = [0, 1, 2].map(|axis| (turn.col(axis), doorway.half_size[axis].abs()));
        axes.sort_by(|a, b| a.0.y.abs().total_cmp(&b.0.y.abs()));
        let thin = if axes[0].1 <= axes[1].1 { axes[0].0 } else { axes[1].0 };
        let through = thin.xz().normalize_or(Vec2::X);
        let half_along = |direction: Vec2| {
            let leaf: f32 =
                axes.iter().map(|(axis, half)| axis.xz().dot(direction).abs() * half).sum();
            (leaf + settings.agent_radius) / settings.cell_size
        };
        let half_box = turn.abs() * doorway.half_size.abs();
        let (min, max) = (doorway.center - half_box, doorway.center + half_box);
        let margin = settings.agent_radius;
        for coord in settings.tiles_touching(min - margin, max + margin).unwrap_or_default() {
            zones.entry(coord).or_default().push(Zone {
                door,
                center: settings.in_cells(coord, doorway.center),
                through,
                half_depth: half_along(through),
                half_width: half_along(through.perp()),
                ground: min.y - settings.agent_height + 0.01
                    ..max.y - settings.max_step.min(half_box.y),
            });
        }
    }
    zones
}

pub(super) fn cut(tile: &Tile, zones: &[Zone]) -> Vec<Piece> {
    let mut pieces = Vec::new();
    for (patch, faces) in tile.patches.iter().map(|patch| &patch.faces).enumerate() {
        pieces.extend(faces.iter().filter(|face| face.outline.len() >= 3).map(|face| Piece {
            outline: face.outline.clone(),
            patch,
            level: face.level,
            doors: SmallVec::new(),
            areas: SmallVec::new(),
        }));
    }
    for zone in zones {
        for piece in std::mem::take(&mut pieces) {
            match zone.cut(&piece, tile) {
                Some(parts) => pieces.extend(parts),
                None => pieces.push(piece),
            }
        }
    }
    pieces
}

impl Zone {
    /// The parts of a piece round the zone and in each half of it, unless the zone misses it.
    fn cut(&self, piece: &Piece, tile: &Tile) -> Option<Vec<Piece>> {
        let (depth, width) = (self.half_depth, self.half_width);
        let (through, along) = (self.through, self.through.perp());
        let sides = [(through, depth), (-through, depth), (along, width), (-along, width)]
            .map(|(normal, half)| (normal, self.center.dot(normal) + half));
        let (mut parts, inside) = piece.part(&sides, &self.ground, tile)?;
        let (back, front) = plane::split(&inside, through, self.center.dot(through));
        for (outline, front) in [(back, false), (front, true)] {
            let mut half = Piece { outline, ..piece.clone() };
            half.doors.push(DoorSide { door: self.door, front, through });
            parts.push(half);
        }
        parts.retain(|part| !part.outline.is_empty());
        Some(parts)
    }
}
