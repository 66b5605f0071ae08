//! Joins neighbouring polygons while they stay convex: fewer polygons make quicker searches.

use std::cmp::Reverse;

use glam::IVec2;

use super::{CellPolygon, check::is_convex};
use crate::{plane::sides, sets::Sets};

const MAX_CORNERS: usize = 16;

/// Each side that two polygons share, with their indices.
pub(super) fn shared_sides(polygons: &[CellPolygon]) -> Vec<((IVec2, IVec2), usize, usize)> {
    let key = |a: IVec2, b: IVec2| [a.x, a.y, b.x, b.y];
    let all = || {
        let numbered = polygons.iter().enumerate();
        numbered.flat_map(|(index, polygon)| sides(polygon).map(move |side| (side, index)))
    };
    let mut owners: Vec<_> = all().map(|((a, b), index)| (key(a, b), index)).collect();
    owners.sort_unstable();
    all()
        .filter_map(|((a, b), index)| {
            let found = owners.binary_search_by_key(&key(b, a), |owner| owner.0).ok()?;
            (index < owners[found].1).then_some(((a, b), index, owners[found].1))
        })
        .collect()
}

pub(super) fn into_larger(mut polygons: Vec<CellPolygon>) -> Vec<CellPolygon> {
    let mut shared = shared_sides(&polygons);
    shared.sort_by_key(|((a, b), ..)| Reverse(a.distance_squared(*b)));
    let mut merged = Sets::new(polygons.len());
    for (_, a, b) in shared {
        let (a, b) = (merged.find(a as u32), merged.find(b as u32));
        if a != b
            && let Some(union) = convex_union(&polygons[a as usize], &polygons[b as usize])
        {
            merged.join(a, b);
            polygons[a.min(b) as usize] = union;
            polygons[a.max(b) as usize].clear();
        }
    }
    polygons.iter().filter(|polygon| !polygon.is_empty()).map(|p| true_corners(p)).collect()
}

fn convex_union(a: &[IVec2], b: &[IVec2]) -> Option<CellPolygon> {
    let unshared = |own, other| {
        sides(own).filter(move |&(from, to): &(IVec2, IVec2)| sides(other).all(|s| s != (to, from)))
    };
    let rim: Vec<_> = unshared(a, b).chain(unshared(b, a)).collect();
    let mut union = vec![rim.first()?.0];
    while union.len() < rim.len() {
        union.push(rim.iter().find(|side| Some(&side.0) == union.last())?.1);
    }
    (union.len() <= MAX_CORNERS && is_convex(&union)).then_some(union)
}

fn true_corners(polygon: &[IVec2]) -> CellPolygon {
    let at = |index: usize| polygon[index % polygon.len()];
    let turns =
        |&index: &usize| (at(index) - at(index - 1)).perp_dot(at(index + 1) - at(index)) != 0;
    (1..=polygon.len()).filter(turns).map(at).collect()
}
