//! Cuts polygons round areas and loose obstacles, so that neither needs a bake.

use std::{collections::BTreeMap, ops::Range};

use glam::{Mat3, Vec2, Vec3Swizzles};
use smallvec::SmallVec;

use super::{Overlay, doors::Piece};
use crate::{AreaId, BakeSettings, Tile, TileCoord, Volume, plane};

/// A volume as seen from above, in cells from a tile's corner.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Footprint {
    /// `None` for an obstacle.
    area: Option<AreaId>,
    /// The outward normal and the offset of each side.
    sides: SmallVec<[(Vec2, f32); 8]>,
    /// The ground heights that it affects, in metres.
    ground: Range<f32>,
}

pub(super) fn footprints_by_tile(
    overlay: &Overlay,
    settings: &BakeSettings,
) -> BTreeMap<TileCoord, Vec<Footprint>> {
    let obstacles = overlay.obstacles.iter().map(|volume| (None, volume));
    let areas = (0..).map(AreaId).map(Some).zip(&overlay.areas);
    let mut footprints = BTreeMap::<_, Vec<_>>::new();
    for (area, volume) in obstacles.chain(areas) {
        let (min, max) = volume.bounds();
        let (margin, ground) = match area {
            // A box that stands on the floor holds the feet of whoever is in it.
            Some(_) => (0.0, min.y - settings.max_step..max.y + settings.cell_height),
            None => {
                (settings.agent_radius, min.y - settings.agent_height..max.y - settings.max_step)
            }
        };
        let sides = sides_of(volume, margin);
        for coord in settings.tiles_touching(min - margin, max + margin).unwrap_or_default() {
            let center = settings.in_cells(coord, volume.center);
            let placed = |&(normal, half): &(Vec2, f32)| {
                [normal, -normal].map(|it| (it, center.dot(it) + half / settings.cell_size))
            };
            let (sides, ground) = (sides.iter().flat_map(placed).collect(), ground.clone());
            footprints.entry(coord).or_default().push(Footprint { area, sides, ground });
        }
    }
    footprints
}

/// The normal of each pair of opposite sides, and their metres from the middle. A `margin` is
/// kept all round, with the corners cut off.
fn sides_of(volume: &Volume, margin: f32) -> SmallVec<[(Vec2, f32); 5]> {
    let turn = Mat3::from_quat(volume.rotation.normalize());
    let mut axes = [0, 1, 2].map(|axis| turn.col(axis).xz() * volume.half_size[axis]);
    axes.sort_by(|a, b| b.length_squared().total_cmp(&a.length_squared()));
    let mut normals = SmallVec::<[Vec2; 5]>::new();
    let mut add = |normal: Vec2| {
        if normals.iter().all(|other| other.perp_dot(normal).abs() > 0.05) {
            normals.push(normal);
        }
    };
    let first = axes[0].perp().normalize_or(Vec2::X);
    add(first);
    axes[1..].iter().filter(|axis| axis.length() > 0.02).for_each(|it| add(it.perp().normalize()));
    add(first.perp());
    if margin > 0.0 {
        add((first + first.perp()).normalize());
        add((first - first.perp()).normalize());
    }
    let half = |normal: Vec2| axes.iter().map(|axis| axis.dot(normal).abs()).sum::<f32>();
    normals.into_iter().map(|normal| (normal, half(normal) + margin)).collect()
}

pub(super) fn cut(mut pieces: Vec<Piece>, tile: &Tile, footprints: &[Footprint]) -> Vec<Piece> {
    for Footprint { area, sides, ground } in footprints {
        for piece in std::mem::take(&mut pieces) {
            let Some((around, inside)) = piece.part(sides, ground, tile) else {
                pieces.push(piece);
                continue;
            };
            pieces.extend(around);
            if let Some(area) = area {
                let mut inside = Piece { outline: inside, ..piece };
                inside.areas.push(*area);
                pieces.push(inside);
            }
        }
    }
    pieces
}

impl Piece {
    /// The parts of it outside a convex shape and the outline inside, unless the shape misses it
    /// or the ground there is at another height.
    pub(super) fn part(
        &self,
        sides: &[(Vec2, f32)],
        ground: &Range<f32>,
        tile: &Tile,
    ) -> Option<(Vec<Piece>, plane::Outline)> {
        let (mut around, mut inside) = (Vec::new(), self.outline.clone());
        for &(normal, offset) in sides {
            let (behind, outline) = plane::split(&inside, normal, offset);
            if behind.is_empty() {
                return None;
            }
            around.extend((!outline.is_empty()).then(|| Piece { outline, ..self.clone() }));
            inside = behind;
        }
        let height = self.height(&tile.patches[self.patch].heights, plane::middle(&inside));
        ground.contains(&height).then_some((around, inside))
    }
}
