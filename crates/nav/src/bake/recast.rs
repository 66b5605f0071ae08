//! Polygons from rerecast's watershed regions, contours and mesher.

use glam::{IVec2, Vec3};
use rerecast::{
    Aabb3d, AreaType, BuildContoursFlags, CompactCell, CompactHeightfield, CompactSpan, RegionId,
};

use super::{CellPolygon, check::MAX_OUTLINE_ERROR, floors::STEPS, layer::Layer};

pub(super) fn polygons(layer: &Layer) -> Option<Vec<CellPolygon>> {
    let mut field = heightfield(layer);
    field.build_distance_field();
    field.build_regions(1, 0, 400).ok()?;
    let contours = field.build_contours(MAX_OUTLINE_ERROR, 0, BuildContoursFlags::empty());
    let mesh = contours.into_polygon_mesh(6).ok()?;
    let corner = |index: u16| {
        let vertex = mesh.vertices.get(usize::from(index))?;
        Some(IVec2::new(vertex.x.into(), vertex.z.into()))
    };
    mesh.polygons().map(|polygon| polygon.map(corner).collect()).collect()
}

/// The layer with a border of one cell, which is floor at the seams so that rerecast keeps them.
fn heightfield(layer: &Layer) -> CompactHeightfield {
    let size = layer.size + 2;
    let index = |cell: IVec2| ((cell.y + 1) * size.x + cell.x + 1) as usize;
    let mut open = vec![false; size.element_product() as usize];
    layer.cells().for_each(|cell| open[index(cell)] = layer.has_floor(cell));
    layer.beyond_seams().for_each(|(cell, _)| open[index(cell)] = true);

    let mut cells = vec![CompactCell::default(); open.len()];
    let mut spans = Vec::with_capacity(open.len());
    for cell in (-1..size.y - 1).flat_map(|z| (-1..size.x - 1).map(move |x| IVec2::new(x, z))) {
        if !open[index(cell)] {
            continue;
        }
        cells[index(cell)].set_index(spans.len() as u32);
        cells[index(cell)].set_count(1);
        let mut span = CompactSpan::default();
        for (way, step) in STEPS.into_iter().enumerate() {
            let next = cell + step;
            let joined =
                next.min_element() >= -1 && next.cmple(layer.size).all() && open[index(next)];
            span.set_con(way as u8, joined.then_some(0));
        }
        spans.push(span);
    }
    CompactHeightfield {
        width: size.x as u16,
        height: size.y as u16,
        walkable_height: 1,
        walkable_climb: 1,
        border_size: 0,
        max_distance: 0,
        max_region: RegionId::NONE,
        aabb: Aabb3d { min: Vec3::ZERO, max: Vec3::new(size.x as f32, 1.0, size.y as f32) },
        cell_size: 1.0,
        cell_height: 1.0,
        cells,
        areas: vec![AreaType::DEFAULT_WALKABLE; spans.len()],
        spans,
        dist: Vec::new(),
    }
}
