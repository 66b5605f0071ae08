//! Compares a baker's polygons with the layer that it was given.

use glam::IVec2;

use super::{CellPolygon, floors::STEPS, layer::Layer};
use crate::{
    plane::{Outline, for_cells_inside, sides},
    sets::Sets,
};

/// How far a baker may move an outline to straighten it, in cells.
pub(super) const MAX_OUTLINE_ERROR: f32 = 1.1;

/// The polygons, wound our way, if they are a faithful mesh of the layer.
pub(super) fn accept(mut polygons: Vec<CellPolygon>, layer: &Layer) -> Option<Vec<CellPolygon>> {
    polygons.retain(|polygon| double_area(polygon) != 0);
    for polygon in polygons.iter_mut().filter(|polygon| double_area(polygon) < 0) {
        polygon.reverse();
    }
    let in_layer = |corner: &IVec2| corner.min_element() >= 0 && corner.cmple(layer.size).all();
    let faithful = polygons.iter().flatten().all(in_layer)
        && polygons.iter().all(|polygon| is_convex(polygon))
        && keeps_seams(&polygons, layer)
        && is_connected(&polygons)
        && covers_only_the_floor(&polygons, layer);
    faithful.then_some(polygons)
}

fn double_area(polygon: &[IVec2]) -> i32 {
    sides(polygon).map(|(a, b)| a.perp_dot(b)).sum()
}

pub(super) fn is_convex(polygon: &[IVec2]) -> bool {
    sides(polygon).all(|(a, b)| a != b && polygon.iter().all(|&c| (b - a).perp_dot(c - a) >= 0))
}

/// Every cell of seam must lie on the side of a polygon, or the neighbour could not join it.
fn keeps_seams(polygons: &[CellPolygon], layer: &Layer) -> bool {
    let on_rim = |&(a, b): &(IVec2, IVec2)| {
        (a.cmpeq(b) & (a.cmpeq(IVec2::ZERO) | a.cmpeq(layer.size))).any()
    };
    let rim: Vec<_> = polygons.iter().flat_map(|polygon| sides(polygon)).filter(on_rim).collect();
    layer.seams.iter().all(|&(cell, way)| {
        let doubled = 2 * cell + 1 + STEPS[way];
        rim.iter().any(|&(a, b)| doubled.clamp(2 * a.min(b), 2 * a.max(b)) == doubled)
    })
}

fn is_connected(polygons: &[CellPolygon]) -> bool {
    let mut sets = Sets::new(polygons.len());
    for (_, a, b) in super::merge::shared_sides(polygons) {
        sets.join(a as u32, b as u32);
    }
    (0..polygons.len() as u32).all(|polygon| sets.find(polygon) == 0)
}

/// No cell is covered twice, and cover differs from floor only next to the floor's outline.
fn covers_only_the_floor(polygons: &[CellPolygon], layer: &Layer) -> bool {
    let mut covered = vec![false; layer.floors.len()];
    let mut overlap = false;
    for polygon in polygons {
        let outline: Outline = polygon.iter().map(|corner| corner.as_vec2()).collect();
        for_cells_inside(&outline, |x, z| {
            if let Some(index) = layer.index(IVec2::new(x, z)) {
                overlap |= std::mem::replace(&mut covered[index], true);
            }
        });
    }
    let excused = |cell: IVec2, covered: bool| {
        (-1..=1).any(|z| (-1..=1).any(|x| layer.has_floor(cell + IVec2::new(x, z)) == covered))
    };
    !overlap
        && (layer.cells().zip(covered))
            .all(|(cell, covered)| layer.has_floor(cell) == covered || excused(cell, covered))
}
