//! Finds what lies across each side of a polygon, in its own tile or the next.
//!
//! Sides are matched by overlap, not by shared corners, so seams and door cuts need no agreement
//! about where corners go.

use glam::{IVec2, Vec2};
use smallvec::SmallVec;

use super::{Tiles, doors::Piece};
use crate::{
    BakeSettings, TileCoord,
    bake::Heights,
    plane::{bounds, sides},
};

/// How far apart two sides may be and still meet, in cells.
const GAP: f32 = 0.004;

const AROUND: [IVec2; 5] = [IVec2::ZERO, IVec2::NEG_X, IVec2::X, IVec2::NEG_Y, IVec2::Y];

/// A piece's outline, divided wherever its neighbour changes.
pub(super) type Boundary = SmallVec<[Segment; 8]>;

#[derive(Debug, Clone, Copy)]
pub(super) struct Segment {
    pub start: Vec2,
    pub height: f32,
    /// The tile, as an index into [`with_neighbours`], and the piece in it.
    pub across: Option<(u8, u32)>,
}

pub(super) fn with_neighbours(coord: TileCoord) -> [TileCoord; 5] {
    AROUND
        .map(|step| TileCoord { x: coord.x.wrapping_add(step.x), z: coord.z.wrapping_add(step.y) })
}

/// A piece that may touch the tile being stitched.
struct Candidate<'a> {
    id: (u8, u32),
    piece: &'a Piece,
    heights: &'a Heights,
    offset: Vec2,
    min: Vec2,
    max: Vec2,
}

pub(super) fn boundaries(
    coord: TileCoord,
    tiles: &Tiles,
    settings: &BakeSettings,
) -> Vec<Boundary> {
    let side = f32::from(settings.tile_cells);
    let mut candidates = Vec::new();
    for (way, coord) in with_neighbours(coord).iter().enumerate() {
        let Some(tile) = tiles.get(coord) else {
            continue;
        };
        let offset = AROUND[way].as_vec2() * side;
        for (index, piece) in (0..).zip(&tile.pieces) {
            let (min, max) = bounds(&piece.outline);
            let (min, max) = (min + offset - GAP, max + offset + GAP);
            if way == 0 || (max.min_element() >= 0.0 && min.max_element() <= side) {
                let heights = &*tile.baked.patches[piece.patch].heights;
                candidates.push(Candidate {
                    id: (way as u8, index),
                    piece,
                    heights,
                    offset,
                    min,
                    max,
                });
            }
        }
    }
    // Floors that touch are either joined or a storey apart, so this need not be exact.
    let max_rise =
        (settings.max_rise() * 2.0).min(settings.max_rise().midpoint(settings.agent_height));
    let own = candidates.iter().take_while(|candidate| candidate.id.0 == 0);
    own.map(|own| {
        let touches = |other: &&Candidate| {
            other.id != own.id && other.min.cmple(own.max).all() && own.min.cmple(other.max).all()
        };
        boundary(own, &candidates.iter().filter(touches).collect::<Vec<_>>(), max_rise)
    })
    .collect()
}

fn boundary(own: &Candidate, nearby: &[&Candidate], max_rise: f32) -> Boundary {
    let height = |of: &Candidate, point: Vec2| of.piece.height(of.heights, point - of.offset);
    let mut boundary = Boundary::new();
    let mut add =
        |start, across| boundary.push(Segment { start, height: height(own, start), across });
    for (a, b) in sides(&own.piece.outline) {
        let mut shared = SmallVec::<[_; 4]>::new();
        for other in nearby {
            let same_patch = other.id.0 == 0 && other.piece.patch == own.piece.patch;
            let joins = |&(from, to): &(Vec2, Vec2)| {
                let middle = from.midpoint(to);
                same_patch || (height(own, middle) - height(other, middle)).abs() <= max_rise
            };
            let overlaps = sides(&other.piece.outline)
                .filter_map(|(c, d)| overlap((a, b), (c + other.offset, d + other.offset)));
            shared.extend(overlaps.filter(joins).map(|(from, to)| (from, to, other.id)));
        }
        let direction = (b - a).normalize_or_zero();
        let along = |point: Vec2| (point - a).dot(direction);
        shared.sort_by(|x, y| along(x.0).total_cmp(&along(y.0)));
        let mut reached = a;
        for (from, to, id) in shared {
            if along(to) - along(reached) <= GAP {
                continue;
            }
            if along(from) - along(reached) > GAP {
                add(reached, None);
                reached = from;
            }
            add(reached, Some(id));
            reached = to;
        }
        if along(b) - along(reached) > GAP {
            add(reached, None);
        }
    }
    boundary
}

/// The part of the first side that the second runs back along.
fn overlap((a, b): (Vec2, Vec2), (c, d): (Vec2, Vec2)) -> Option<(Vec2, Vec2)> {
    if (b - a).dot(d - c) >= 0.0 {
        return None;
    }
    // Measured against the longer side, whose direction is the more exact.
    let (origin, line) =
        if a.distance_squared(b) >= c.distance_squared(d) { (a, b - a) } else { (d, c - d) };
    let direction = line.normalize();
    if [a, b, c, d].iter().any(|&point| direction.perp_dot(point - origin).abs() > GAP) {
        return None;
    }
    let from = if direction.dot(d - a) > 0.0 { d } else { a };
    let to = if direction.dot(c - b) < 0.0 { c } else { b };
    (direction.dot(to - from) > GAP).then_some((from, to))
}
