//! Our mesh in the form that other libraries take. The benchmark shares this file.

use std::collections::BTreeMap;

use bevy_npc_senses_nav::{NavMesh, Place};
use glam::{Vec3, Vec3Swizzles};

/// Shared corners, and the polygons on the island of `place` as indices of those.
pub fn weld(mesh: &NavMesh, place: Place) -> (Vec<Vec3>, Vec<Vec<u32>>) {
    let (mut columns, mut points) = (BTreeMap::<_, Vec<u32>>::new(), Vec::<Vec3>::new());
    let mut id_of = |&corner: &Vec3| {
        let column = columns.entry((corner.xz() * 1e3).round().as_ivec2().to_array()).or_default();
        let same_storey = |id: &u32| (points[*id as usize].y - corner.y).abs() < 1.0;
        column.iter().copied().find(same_storey).unwrap_or_else(|| {
            points.push(corner);
            *column.push_mut(points.len() as u32 - 1)
        })
    };
    let on_island = |polygon: &&[Vec3]| {
        let middle = polygon.iter().sum::<Vec3>() / polygon.len() as f32;
        mesh.locate(middle, 0.01, 1.0).is_some_and(|inside| mesh.connected(place, inside))
    };
    let polygons =
        mesh.polygons().filter(on_island).map(|it| it.iter().map(&mut id_of).collect()).collect();
    (points, polygons)
}

/// The island of `place`, as seen from above.
pub fn polyanya_mesh(mesh: &NavMesh, place: Place) -> polyanya::Mesh {
    let (points, polygons) = weld(mesh, place);
    let points: Vec<_> = points.into_iter().map(Vec3::xz).collect();

    // For each vertex: a polygon at it, and that polygon's vertices after and before it.
    let mut fans = vec![Vec::new(); points.len()];
    for (index, polygon) in (0_u32..).zip(&polygons) {
        for (corner, &vertex) in polygon.iter().enumerate() {
            let offset = |by: usize| polygon[(corner + by) % polygon.len()];
            fans[vertex as usize].push((index, offset(1), offset(polygon.len() - 1)));
        }
    }
    let vertices = points.iter().zip(fans).map(|(&point, mut fan)| {
        let angle = |vertex: u32| (points[vertex as usize] - point).to_angle();
        fan.sort_by(|a, b| angle(a.1).total_cmp(&angle(b.1)));
        let mut around = Vec::new();
        for (index, &(polygon, _, before)) in fan.iter().enumerate() {
            around.push(polygon);
            around.extend((fan[(index + 1) % fan.len()].1 != before).then_some(u32::MAX));
        }
        polyanya::Vertex::new(point.to_array().into(), around)
    });
    let vertices = vertices.collect();
    let polygons = polygons.into_iter().map(|polygon| polyanya::Polygon::new(polygon, false));
    let mut mesh = polyanya::Mesh::new(vertices, polygons.collect()).unwrap();
    mesh.bake();
    mesh
}

pub fn polyanya_length(mesh: &polyanya::Mesh, from: Place, to: Place) -> Option<f32> {
    let coords = |place: Place| polyanya::Coords::on_mesh(place.position.xz().to_array().into());
    mesh.path(coords(from), coords(to)).map(|path| path.length)
}
