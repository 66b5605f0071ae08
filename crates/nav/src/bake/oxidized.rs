//! Polygons from oxidized_navigation's tile builder.

use glam::{IVec2, Vec2};
use oxidized_navigation::{
    Area, NavMeshSettings, build_tile_sync,
    conversion::{GeometryCollection, GeometryToConvert},
};
use oxidized_parry::na::Point3;

use super::{CellPolygon, check::MAX_OUTLINE_ERROR, floors::STEPS, layer::Layer};

const FLOOR: Area = Area(0);

/// It keeps a straight edge only between different areas. So each seam gets an apron of another
/// area, this many cells deep, whose triangles are dropped afterwards.
const APRON: i32 = 4;
const MARGIN: i32 = APRON + 1;

pub(super) fn polygons(layer: &Layer) -> Option<Vec<CellPolygon>> {
    let mut aprons = [const { Vec::new() }; 4];
    for (cell, way) in layer.beyond_seams() {
        let far = cell + STEPS[way] * (APRON - 1);
        aprons[way].push((cell.min(far), cell.max(far)));
    }
    let mut geometry = vec![strips(&rows(layer), FLOOR)];
    geometry.extend((1..).zip(&aprons).map(|(area, apron)| strips(apron, Area(area))));

    let tile = build_tile_sync(geometry, Default::default(), Box::default(), &settings(layer));
    let corner = |&index: &u32| {
        let vertex = tile.vertices.get(index as usize)?;
        Some(Vec2::new(vertex.x, vertex.z).round().as_ivec2() - MARGIN)
    };
    let floor = tile.polygons.iter().filter(|polygon| polygon.area == FLOOR);
    floor.map(|polygon| polygon.indices.iter().map(corner).collect()).collect()
}

fn settings(layer: &Layer) -> NavMeshSettings {
    NavMeshSettings {
        cell_width: 1.0,
        cell_height: 1.0,
        tile_width: (layer.size.max_element() + 2 * MARGIN) as u16,
        world_half_extents: 0.0,
        world_bottom_bound: -1.5,
        max_traversable_slope_radians: 1.0,
        walkable_height: 1,
        walkable_radius: 0,
        step_height: 1,
        min_region_area: 0,
        max_region_area_to_merge_into: 400,
        max_edge_length: 1024,
        max_contour_simplification_error: MAX_OUTLINE_ERROR,
        max_tile_generation_tasks: None,
    }
}

/// The first and last cell of each run of floor along X.
fn rows(layer: &Layer) -> Vec<(IVec2, IVec2)> {
    let mut runs: Vec<(IVec2, IVec2)> = Vec::new();
    for cell in layer.cells().filter(|&cell| layer.has_floor(cell)) {
        match runs.last_mut() {
            Some((_, last)) if *last + IVec2::X == cell => *last = cell,
            _ => runs.push((cell, cell)),
        }
    }
    runs
}

/// One thin upward triangle for each straight run, which touches its cells and no others.
fn strips(runs: &[(IVec2, IVec2)], area: Area) -> GeometryCollection {
    let corners = runs.iter().flat_map(|&(first, last)| {
        let (min, max) = ((first + MARGIN).as_vec2() + 0.25, (last + MARGIN).as_vec2() + 0.75);
        [(min.x, min.y), (min.x, max.y), (max.x, min.y)].map(|(x, z)| Point3::new(x, 0.0, z))
    });
    let triangles = (0..runs.len() as u32).map(|run| [3 * run, 3 * run + 1, 3 * run + 2]);
    GeometryCollection {
        transform: Default::default(),
        geometry_to_convert: GeometryToConvert::ParryTriMesh(
            corners.collect(),
            triangles.collect(),
        ),
        area: Some(area),
    }
}
