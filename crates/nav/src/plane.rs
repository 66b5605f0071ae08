//! Geometry seen from above, with `Vec2` as (x, z).
//!
//! Polygons are convex and wound so that the inside is to the left of each edge, where left means
//! a positive `perp_dot`.

use glam::{Vec2, Vec3};
use smallvec::SmallVec;

pub(crate) type Outline = SmallVec<[Vec2; 8]>;

pub(crate) fn lift(point: Vec2, height: f32) -> Vec3 {
    Vec3::new(point.x, height, point.y)
}

/// Each corner with the one after it.
pub(crate) fn sides<T: Copy>(corners: &[T]) -> impl Iterator<Item = (T, T)> + '_ {
    let next = corners.iter().skip(1).chain(corners.first());
    corners.iter().copied().zip(next.copied())
}

#[inline]
pub(crate) fn closest_on_segment(point: Vec2, a: Vec2, b: Vec2) -> Vec2 {
    let along = b - a;
    let reach = (point - a).dot(along);
    if reach <= 0.0 {
        a
    } else if reach >= along.length_squared() {
        b
    } else {
        a + along * (reach / along.length_squared())
    }
}

pub(crate) fn bounds(outline: &[Vec2]) -> (Vec2, Vec2) {
    let empty = (Vec2::INFINITY, Vec2::NEG_INFINITY);
    outline.iter().fold(empty, |(min, max), &corner| (min.min(corner), max.max(corner)))
}

pub(crate) fn middle(outline: &[Vec2]) -> Vec2 {
    outline.iter().sum::<Vec2>() / outline.len() as f32
}

/// Cuts an outline, in cells, into the parts behind and in front of a line with a unit `normal`.
/// A part too thin to matter is not cut off, and comes back empty.
pub(crate) fn split(outline: &[Vec2], normal: Vec2, offset: f32) -> (Outline, Outline) {
    const ON_LINE: f32 = 0.02;
    let depth = |corner: Vec2| {
        let depth = corner.dot(normal) - offset;
        if depth.abs() < ON_LINE { 0.0 } else { depth }
    };
    let (mut behind, mut ahead) = (Outline::new(), Outline::new());
    if outline.iter().all(|&corner| depth(corner) <= 0.0) {
        return (outline.into(), ahead);
    }
    if outline.iter().all(|&corner| depth(corner) >= 0.0) {
        return (behind, outline.into());
    }
    for (a, b) in sides(outline) {
        let (depth_a, depth_b) = (depth(a), depth(b));
        if depth_a <= 0.0 {
            behind.push(a);
        }
        if depth_a >= 0.0 {
            ahead.push(a);
        }
        if depth_a * depth_b < 0.0 {
            let crossing = a + (b - a) * (depth_a / (depth_a - depth_b));
            behind.push(crossing);
            ahead.push(crossing);
        }
    }
    (behind, ahead)
}

/// Visits the unit cells whose centres are inside an outline. Outlines that share a side never
/// share a cell.
pub(crate) fn for_cells_inside(outline: &[Vec2], mut visit: impl FnMut(i32, i32)) {
    let (min, max) = bounds(outline);
    let first_centre_from = |edge: f32| (edge - 0.5).ceil() as i32;
    for z in first_centre_from(min.y)..first_centre_from(max.y) {
        let row = z as f32 + 0.5;
        let (mut left, mut right) = (f32::INFINITY, f32::NEG_INFINITY);
        for (a, b) in sides(outline) {
            let (low, high) = if a.y < b.y { (a, b) } else { (b, a) };
            if low.y <= row && row < high.y {
                let x = low.x + (high.x - low.x) * (row - low.y) / (high.y - low.y);
                (left, right) = (left.min(x), right.max(x));
            }
        }
        for x in first_centre_from(left)..first_centre_from(right) {
            visit(x, z);
        }
    }
}
