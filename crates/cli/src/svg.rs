//! A navmesh and paths, drawn from above.

use bevy::prelude::*;
use bevy_npc_senses::navigation::mesh::NavMesh;

/// Metres around the mesh.
const MARGIN: f32 = 1.0;

/// One unit is a metre; x runs right and z down. Higher ground is paler, and drawn on top.
pub fn draw(mesh: &NavMesh, paths: &[Vec<Vec3>]) -> String {
    let height = |polygon: &[Vec3]| {
        polygon.iter().map(|corner| corner.y).sum::<f32>() / polygon.len() as f32
    };
    let mut polygons: Vec<_> = mesh.polygons().collect();
    polygons.sort_by(|a, b| height(a).total_cmp(&height(b)));
    let corners = || polygons.iter().flat_map(|polygon| polygon.iter().copied());
    let (min, max) = (
        corners().reduce(Vec3::min).unwrap_or_default(),
        corners().reduce(Vec3::max).unwrap_or_default(),
    );
    let (origin, size) = (min.xz() - MARGIN, (max - min).xz() + 2.0 * MARGIN);
    let line = size.max_element() / 1500.0;
    let points = |corners: &[Vec3]| {
        corners
            .iter()
            .map(|corner| format!("{:.2},{:.2}", corner.x, corner.z))
            .collect::<Vec<_>>()
            .join(" ")
    };

    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"{} {} {} {}\">\n",
        origin.x, origin.y, size.x, size.y
    );
    svg += &format!(
        "<rect x=\"{}\" y=\"{}\" width=\"{}\" height=\"{}\" fill=\"#20242b\"/>\n",
        origin.x, origin.y, size.x, size.y
    );
    svg += &format!("<g stroke=\"#2b4f6b\" stroke-width=\"{line}\">\n");
    for polygon in &polygons {
        let share = (height(polygon) - min.y) / (max.y - min.y).max(1.0);
        let fill = Srgba::rgb(0.3, 0.55, 0.75).mix(&Srgba::rgb(0.85, 0.93, 1.0), share).to_hex();
        svg += &format!("<polygon points=\"{}\" fill=\"{fill}\"/>\n", points(polygon));
    }
    svg += &format!(
        "</g>\n<g fill=\"none\" stroke=\"#ff8c1a\" stroke-linejoin=\"round\" stroke-width=\"{}\">\n",
        4.0 * line
    );
    for path in paths.iter().filter(|path| !path.is_empty()) {
        svg += &format!("<polyline points=\"{}\"/>\n", points(path));
    }
    svg + "</g>\n</svg>\n"
}
