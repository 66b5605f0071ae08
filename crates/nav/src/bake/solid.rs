//! Finds the parts of a triangle mesh that enclose a volume.

use glam::Vec3;

use crate::{plane::sides, sets::Sets};

/// For each triangle, whether its connected part is watertight.
pub(super) fn closed_triangles(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Vec<bool> {
    let mut closed = vec![false; triangles.len()];
    // First by index, which keeps a crate apart from the open floor that it shares corners with;
    // then by position, which joins faces that an exporter split to give them normals.
    mark_closed(triangles, vertices.len(), &mut closed);
    let welded = weld(vertices);
    let triangles: Vec<_> = triangles.iter().map(|t| t.map(|i| welded[i as usize])).collect();
    mark_closed(&triangles, vertices.len(), &mut closed);
    closed
}

/// Maps each vertex to one that stands for all at its position.
fn weld(vertices: &[Vec3]) -> Vec<u32> {
    let key = |&index: &u32| (vertices[index as usize] * 1e4).round().as_i64vec3().to_array();
    let mut order: Vec<u32> = (0..vertices.len() as u32).collect();
    order.sort_by_cached_key(key);
    let mut welded = vec![0; vertices.len()];
    for same in order.chunk_by(|a, b| key(a) == key(b)) {
        same.iter().for_each(|&index| welded[index as usize] = same[0]);
    }
    welded
}

/// A part is watertight when each of its edges is used equally often in both directions.
fn mark_closed(triangles: &[[u32; 3]], vertex_count: usize, closed: &mut [bool]) {
    let mut parts = Sets::new(vertex_count);
    let mut edges = Vec::new();
    for (triangle, _) in triangles.iter().zip(&*closed).filter(|(_, closed)| !**closed) {
        for (a, b) in sides(triangle) {
            parts.join(a, b);
            edges.push((a.min(b), a.max(b), a.cmp(&b) as i32));
        }
    }
    edges.sort_unstable();
    let mut leaks = vec![false; vertex_count];
    for uses in edges.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        if uses.iter().map(|edge| edge.2).sum::<i32>() != 0 {
            leaks[parts.find(uses[0].0) as usize] = true;
        }
    }
    for (triangle, closed) in triangles.iter().zip(closed) {
        *closed |= !leaks[parts.find(triangle[0]) as usize];
    }
}
