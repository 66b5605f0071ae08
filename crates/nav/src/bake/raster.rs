//! Turns shapes into solid columns. Here x and z are in cells, and y is in metres.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use smallvec::SmallVec;

use super::{
    BakeSettings, Shape, TileCoord,
    columns::{Columns, Span, higher, lower},
};
use crate::plane::sides;

/// In cells. A wall on a grid line blocks the cells on both sides, and a floor that ends on one
/// covers only its own, so rounding cannot decide either.
const GRID_LINE: f64 = 0.005;

pub(super) fn rasterize(
    coord: TileCoord,
    shapes: &[Arc<Shape>],
    settings: &BakeSettings,
) -> Columns {
    let grid = Grid::new(coord, settings);
    let mut columns = Columns::new(grid.side, settings.agent_height - 1e-3);
    let mut hull = Vec::new();
    for shape in shapes.iter().filter(|shape| grid.touches(shape.bounds())) {
        if shape.is_convex() {
            hull.resize((grid.side * grid.side) as usize, Span::EMPTY);
            add_convex(shape, &grid, &mut hull, &mut columns);
        } else {
            add_mesh(shape, &grid, &mut columns);
        }
    }
    columns
}

/// A convex solid fills each column from its lowest surface to its highest.
fn add_convex(shape: &Shape, grid: &Grid, hull: &mut [Span], columns: &mut Columns) {
    for (triangle, _) in shape.triangles_where(|bounds| grid.touches(bounds)) {
        grid.cover(triangle, |column, span| hull[column] = hull[column].union(span));
    }
    let (min, max) = (grid.local(shape.bounds().0), grid.local(shape.bounds().1));
    for z in grid.cells(min.z - 1.0, max.z + 1.0) {
        for x in grid.cells(min.x - 1.0, max.x + 1.0) {
            let span = std::mem::replace(&mut hull[grid.column(x, z)], Span::EMPTY);
            if span.bottom <= span.top {
                columns.add(grid.column(x, z), span);
            }
        }
    }
}

fn add_mesh(shape: &Shape, grid: &Grid, columns: &mut Columns) {
    let mut crossings = Vec::new();
    for (triangle, closed) in shape.triangles_where(|bounds| grid.touches(bounds)) {
        grid.cover(triangle, |column, span| columns.add(column, span));
        if closed {
            grid.vertical_crossings(triangle, &mut crossings);
        }
    }
    crossings.sort_unstable_by(|a, b| a.column.cmp(&b.column).then(a.height.total_cmp(&b.height)));
    for column in crossings.chunk_by(|a, b| a.column == b.column) {
        // Surfaces with no room between them count as one. The two sides of a two-sided face then
        // cancel, in whichever order rounding has put them.
        let headroom = columns.headroom;
        let mut surfaces = column
            .chunk_by(|a, b| b.height - a.height < headroom)
            .map(|run| (run[0].height, run.iter().map(|crossing| crossing.entering).sum::<i32>()))
            .filter(|&(_, entering)| entering != 0);
        let Some((mut bottom, entering)) = surfaces.next() else { continue };
        // A column that first meets an upward face is in a room modelled from the inside.
        let mut depth = entering.max(0);
        for (top, entering) in surfaces {
            if depth > 0 {
                columns.add(column[0].column, Span::steep(bottom, top));
            }
            (bottom, depth) = (top, depth + entering);
        }
    }
}

/// Where the line up through a cell meets a closed surface.
struct Crossing {
    column: usize,
    height: f32,
    /// 1 going into the solid, -1 coming out.
    entering: i32,
}

/// The cells of a tile and its border.
struct Grid {
    origin: DVec3,
    scale: DVec3,
    side: i32,
    max_gradient: f64,
}

impl Grid {
    fn new(coord: TileCoord, settings: &BakeSettings) -> Self {
        let (cells, border) = (i32::from(settings.tile_cells), settings.border_cells());
        let start = |tile: i32| f64::from(tile) * f64::from(cells) - f64::from(border);
        let cell = f64::from(settings.cell_size);
        Self {
            origin: DVec3::new(start(coord.x), 0.0, start(coord.z)),
            scale: DVec3::new(1.0 / cell, 1.0, 1.0 / cell),
            side: cells + 2 * border,
            max_gradient: (f64::from(settings.max_slope_degrees) + 0.01).to_radians().tan() * cell,
        }
    }

    fn local(&self, point: Vec3) -> DVec3 {
        point.as_dvec3() * self.scale - self.origin
    }

    fn column(&self, x: i32, z: i32) -> usize {
        (z * self.side + x) as usize
    }

    fn cells(&self, from: f64, to: f64) -> std::ops::Range<i32> {
        (from as i32).max(0)..((to + 1.0) as i32).min(self.side)
    }

    fn touches(&self, (min, max): (Vec3, Vec3)) -> bool {
        self.local(max).xz().min_element() >= -GRID_LINE
            && self.local(min).xz().max_element() <= f64::from(self.side) + GRID_LINE
    }

    /// Gives the span of the triangle in each cell that it touches.
    fn cover(&self, triangle: [Vec3; 3], mut add: impl FnMut(usize, Span)) {
        let [a, b, c] = triangle;
        if !self.touches((a.min(b).min(c), a.max(b).max(c))) {
            return;
        }
        let corners @ [a, b, c] = triangle.map(|corner| self.local(corner));
        let normal = (b - a).cross(c - a);
        let gradient = -normal.xz() / normal.y;
        let walkable = gradient.length() <= self.max_gradient;
        let margin = if walkable { -GRID_LINE } else { GRID_LINE };
        for z in self.cells(a.z.min(b.z).min(c.z) - margin, a.z.max(b.z).max(c.z) + margin) {
            let mut row = SmallVec::<[DVec3; 6]>::new();
            within(&corners, 2, f64::from(z) - margin, f64::from(z + 1) + margin, |p| row.push(p));
            let Some(&first) = row.first() else { continue };
            let (min, max) = row.iter().fold((first, first), |(l, h), &p| (l.min(p), h.max(p)));
            let cells = self.cells(min.x - margin, max.x + margin);
            if walkable {
                let spread = (gradient.abs().element_sum() / 2.0) as f32;
                let first_centre = DVec2::new(f64::from(cells.start), f64::from(z)) + 0.5;
                let start = (a.y + gradient.dot(first_centre - a.xz())) as f32;
                let clamp = |height| lower(higher(height, min.y as f32), max.y as f32);
                for (steps, x) in cells.enumerate() {
                    let height = start + gradient.x as f32 * steps as f32;
                    let (bottom, top) = (clamp(height - spread), clamp(height + spread));
                    add(self.column(x, z), Span { bottom, top, ground: clamp(height) });
                }
            } else {
                for x in cells {
                    let mut span = Span::EMPTY;
                    within(&row, 0, f64::from(x) - margin, f64::from(x + 1) + margin, |point| {
                        span = span.union(Span::steep(point.y as f32, point.y as f32));
                    });
                    if span.bottom <= span.top {
                        add(self.column(x, z), span);
                    }
                }
            }
        }
    }

    fn vertical_crossings(&self, triangle: [Vec3; 3], crossings: &mut Vec<Crossing>) {
        // Off centre by amounts that no modelled edge lands on, so a line meets exactly one of
        // two triangles that share an edge.
        const PROBE: DVec2 = DVec2::new(0.500_137_035_9, 0.500_291_828_1);
        let corners @ [a, b, c] = triangle.map(|corner| self.local(corner));
        let normal = (b - a).cross(c - a);
        if normal.y == 0.0 {
            return;
        }
        let (min, max) = (a.min(b).min(c), a.max(b).max(c));
        for z in self.cells(min.z, max.z) {
            let row = f64::from(z) + PROBE.y;
            let (mut left, mut right) = (f64::INFINITY, f64::NEG_INFINITY);
            within(&corners, 2, row, row, |p| (left, right) = (left.min(p.x), right.max(p.x)));
            for x in self.cells(left, right) {
                let probe = DVec2::new(f64::from(x) + PROBE.x, row);
                if (left..right).contains(&probe.x) {
                    let height = a.y - normal.xz().dot(probe - a.xz()) / normal.y;
                    crossings.push(Crossing {
                        column: self.column(x, z),
                        height: height.max(min.y).min(max.y) as f32,
                        entering: if normal.y < 0.0 { 1 } else { -1 },
                    });
                }
            }
        }
    }
}

/// Visits, in order, the corners of the part of a convex polygon between two planes.
fn within(polygon: &[DVec3], axis: usize, low: f64, high: f64, mut visit: impl FnMut(DVec3)) {
    for (a, b) in sides(polygon) {
        let (from, to) = (a[axis], b[axis]);
        if (low..=high).contains(&from) {
            visit(a);
        }
        for plane in if from < to { [low, high] } else { [high, low] } {
            if (from - plane) * (to - plane) < 0.0 {
                visit(a + (b - a) * ((plane - from) / (to - from)));
            }
        }
    }
}
