//! Ground height, kept for each cell so that agents follow stairs and terrain within a polygon.

use std::{collections::VecDeque, sync::Arc};

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::{
    BakeSettings, CellPolygon, Face, Patch,
    floors::{Floors, NONE, STEPS},
    layer::Layer,
};
use crate::plane::{self, Outline};

/// Heights are kept this many cells beyond the floor, where straightened outlines can reach.
const FRINGE: i32 = 3;

/// In metres. A polygon whose corners misplace its ground by more is cut, so that polygons can be
/// drawn and sampled.
const MAX_SAG: f32 = 0.4;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Heights {
    origin: IVec2,
    width: u16,
    base: f32,
    unit: f32,
    /// Units above `base`, row by row. Empty where the whole patch is level.
    samples: Vec<u16>,
}

impl Heights {
    /// The height in metres at a point given in cells from the tile's corner.
    pub fn at(&self, point: Vec2) -> f32 {
        let width = usize::from(self.width);
        let local = (point - self.origin.as_vec2() - 0.5).clamp(Vec2::ZERO, Vec2::splat(1e3));
        let (x, z) = (local.x as usize, local.y as usize);
        let row = |start: usize| match self.samples.get(start..start + 2) {
            Some(&[a, b]) => f32::from(a) + (f32::from(b) - f32::from(a)) * (local.x - x as f32),
            _ => 0.0,
        };
        let (near, far) = (row(z * width + x), row((z + 1) * width + x));
        self.base + self.unit * (near + (far - near) * (local.y - z as f32))
    }

    fn of_cell(&self, x: i32, z: i32) -> f32 {
        let index = (z - self.origin.y) * i32::from(self.width) + x - self.origin.x;
        self.base + self.unit * self.samples.get(index as usize).map_or(0.0, |&s| f32::from(s))
    }

    fn new(layer: &Layer, floors: &Floors, unit: f32) -> Self {
        let height = |floor: u32| floors.all[floor as usize].height;
        let heights = layer.floors.iter().filter(|&&floor| floor != NONE).map(|&f| height(f));
        let (low, high) = range(heights);
        if high - low < unit {
            return Self { base: high, ..Self::default() };
        }
        let spread = with_fringe(layer, floors);
        let (base, _) = range(spread.iter().filter(|&&floor| floor != NONE).map(|&f| height(f)));
        // Whole units below the lowest floor, so that floor keeps its exact height.
        let base = low - ((low - base) / unit).ceil() * unit;
        let unit = unit.max((high - base) / 60_000.0);
        let sample = |&floor: &u32| match floor {
            NONE => 0,
            floor => ((height(floor) - base) / unit + 0.5) as u16,
        };
        Self {
            origin: layer.origin - FRINGE,
            width: (layer.size.x + 2 * FRINGE) as u16,
            base,
            unit,
            samples: spread.iter().map(sample).collect(),
        }
    }

    /// Whether the outline's ground is level, and if not how far it strays from a fan of triangles
    /// through the corners.
    fn flatness(&self, outline: &[Vec2]) -> (Option<f32>, f32) {
        if self.samples.is_empty() {
            return (Some(self.base), 0.0);
        }
        let (mut low, mut high) = range(outline.iter().map(|&corner| self.at(corner)));
        let mut sag = 0.0_f32;
        for pair in outline[1..].windows(2) {
            let corners = [outline[0], pair[0], pair[1]];
            let [a, b, c] = corners.map(|corner| plane::lift(corner, self.at(corner)));
            let normal = (b - a).cross(c - a);
            let gradient = Vec2::new(normal.x, normal.z) / -normal.y;
            plane::for_cells_inside(&corners, |x, z| {
                let ground = self.of_cell(x, z);
                let fan = a.y + gradient.dot(Vec2::new(x as f32, z as f32) + 0.5 - corners[0]);
                (low, high, sag) =
                    (low.min(ground), high.max(ground), sag.max((fan - ground).abs()));
            });
        }
        // A sliver can run a long way between cell centres.
        for (a, b) in plane::sides(outline) {
            let (steps, from, to) = (a.distance(b).ceil(), self.at(a), self.at(b));
            for share in (1..steps as u32).map(|step| step as f32 / steps) {
                let ground = self.at(a.lerp(b, share));
                (low, high) = (low.min(ground), high.max(ground));
                sag = sag.max((from + (to - from) * share - ground).abs());
            }
        }
        ((high - low < self.unit).then_some(high), sag)
    }
}

fn range(values: impl Iterator<Item = f32>) -> (f32, f32) {
    values.fold((f32::INFINITY, f32::NEG_INFINITY), |(low, high), v| (low.min(v), high.max(v)))
}

/// The layer's floors, continued into the fringe along their joins, or else repeated.
fn with_fringe(layer: &Layer, floors: &Floors) -> Vec<u32> {
    let size = layer.size + 2 * FRINGE;
    let index = |cell: IVec2| ((cell.y + FRINGE) * size.x + cell.x + FRINGE) as usize;
    let mut spread = vec![NONE; size.element_product() as usize];
    let mut queue = VecDeque::new();
    for (cell, &floor) in layer.cells().zip(&layer.floors).filter(|(_, floor)| **floor != NONE) {
        spread[index(cell)] = floor;
        if STEPS.iter().any(|&step| !layer.has_floor(cell + step)) {
            queue.push_back((cell, 0));
        }
    }
    while let Some((cell, steps)) = queue.pop_front() {
        let floor = spread[index(cell)];
        for (step, joined) in STEPS.into_iter().zip(floors.all[floor as usize].next) {
            let next = cell + step;
            let inside = next.min_element() >= -FRINGE && next.cmplt(layer.size + FRINGE).all();
            if inside && spread[index(next)] == NONE {
                spread[index(next)] = if joined == NONE { floor } else { joined };
                if steps < FRINGE + 1 {
                    queue.push_back((next, steps + 1));
                }
            }
        }
    }
    spread
}

/// Lays flat polygons over the layer's ground.
pub(super) fn with_heights(
    polygons: &[CellPolygon],
    layer: &Layer,
    floors: &Floors,
    settings: &BakeSettings,
) -> Patch {
    const SMALLEST_CUT: f32 = 8.0;
    let mut heights = Heights::new(layer, floors, settings.cell_height);
    let in_tile = |corner: &IVec2| (*corner + layer.origin).as_vec2();
    let mut pending: Vec<Outline> =
        polygons.iter().map(|p| p.iter().map(in_tile).collect()).collect();
    let mut faces = Vec::new();
    while let Some(outline) = pending.pop() {
        let (level, sag) = heights.flatness(&outline);
        let (min, max) = plane::bounds(&outline);
        let size = max - min;
        if sag > MAX_SAG && size.max_element() >= SMALLEST_CUT {
            let across = if size.x >= size.y { Vec2::X } else { Vec2::Y };
            let (low, high) = plane::split(&outline, across, min.midpoint(max).dot(across).round());
            pending.extend([low, high]);
        } else {
            faces.push(Face { outline, level });
        }
    }
    if faces.iter().all(|face| face.level.is_some()) {
        heights.samples = Vec::new();
    }
    Patch { faces, heights: Arc::new(heights) }
}
