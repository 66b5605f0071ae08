//! Baking on one thread, beside rerecast's whole pipeline at the same cell size.

use bevy::prelude::*;
use bevy_npc_senses_nav::BakeSettings;
use rerecast::{AreaType, ConfigBuilder, DetailNavmesh, HeightfieldBuilder, TriMesh};

use crate::{
    levels::{Level, bake},
    measure::*,
};

const RUNS: usize = 3;
/// Metres. rerecast takes minutes over a wider level that is not cut into tiles.
const WIDEST: f32 = 150.0;

pub fn run(level: &Level) -> Result {
    let extent = level.shapes.iter().map(|shape| shape.bounds()).map(|(min, max)| max - min);
    if extent.map(Vec3::max_element).any(|side| side > WIDEST) {
        return Ok(());
    }
    let (mut ours, mut theirs, mut their_floor) = (vec![], vec![], vec![]);
    for _ in 0..RUNS {
        ours.push(timed(|| bake(&level.shapes)).1);
        let (floor, time) = timed(|| with_rerecast(level, level.mesh.settings()));
        their_floor = floor?;
        theirs.push(time);
    }
    compare(&format!("Baking, {}", level.name), median(&ours), "rerecast", median(&theirs));
    let shared =
        their_floor.iter().filter(|&&middle| level.mesh.locate(middle, 0.1, 0.5).is_some());
    let share = shared.count() as f32 / their_floor.len() as f32;
    println!("  {:.1}% of its polygons have their middles on our mesh", share * 100.0);
    require(share > 0.95, "rerecast found floor that we did not")
}

/// Gives the middle of each polygon.
fn with_rerecast(level: &Level, settings: &BakeSettings) -> Result<Vec<Vec3>> {
    let mut soup = TriMesh::default();
    for shape in &level.shapes {
        soup.extend(TriMesh {
            vertices: shape.vertices().iter().map(|vertex| vertex.to_array().into()).collect(),
            indices: shape.triangles().iter().map(|&triangle| triangle.into()).collect(),
            area_types: vec![AreaType::NOT_WALKABLE; shape.triangles().len()],
        });
    }
    let config = ConfigBuilder {
        agent_radius: settings.agent_radius,
        agent_height: settings.agent_height,
        cell_size_fraction: settings.agent_radius / settings.cell_size,
        walkable_climb: settings.max_step,
        walkable_slope_angle: settings.max_slope_degrees.to_radians(),
        aabb: soup.compute_aabb().ok_or("the level is empty")?,
        ..default()
    }
    .build();
    soup.mark_walkable_triangles(config.walkable_slope_angle);
    let (aabb, cell_size, cell_height) = (config.aabb, config.cell_size, config.cell_height);
    let mut field = HeightfieldBuilder { aabb, cell_size, cell_height }.build()?;
    field.populate_from_trimesh(soup, config.walkable_height, config.walkable_climb)?;
    let mut field = field.into_compact(config.walkable_height, config.walkable_climb)?;
    field.erode_walkable_area(config.walkable_radius);
    field.build_distance_field();
    field.build_regions(0, config.min_region_area, config.merge_region_area)?;
    let mesh = field
        .build_contours(config.max_simplification_error, config.max_edge_len, config.contour_flags)
        .into_polygon_mesh(config.max_vertices_per_polygon)?;
    DetailNavmesh::new(&mesh, &field, config.detail_sample_dist, config.detail_sample_max_error)?;
    let (origin, cell) = (Vec3::from(aabb.min.to_array()), vec3(cell_size, cell_height, cell_size));
    let corner = |index: u16| {
        origin + Vec3::from(mesh.vertices[usize::from(index)].to_array().map(f32::from)) * cell
    };
    let middle = |corners: Vec<Vec3>| corners.iter().sum::<Vec3>() / corners.len() as f32;
    Ok(mesh.polygons().map(|polygon| middle(polygon.map(corner).collect())).collect())
}
