//! Other ways to get the answers that a search gives.

use bevy_npc_senses_nav::*;
use glam::{Vec2, Vec3, Vec3Swizzles};

/// Dijkstra over every pair of polygon corners on the ground floor that see each other.
pub struct BruteForce {
    corners: Vec<Place>,
    lengths: Vec<Vec<f32>>,
}

impl BruteForce {
    /// Corners in a barred door's zone are kept; they are dead ends, as nothing walks into them.
    pub fn new(mesh: &NavMesh, access: &impl Access) -> Self {
        let mut corners: Vec<_> =
            mesh.polygons().flatten().filter(|corner| corner.y < 1.0).copied().collect();
        corners.sort_by_key(|corner| corner.to_array().map(f32::to_bits));
        corners.dedup();
        corners.retain(|&corner| !is_pinch(mesh, corner));
        // Of the polygons at a corner, one that a walk from outside any zone can be in.
        let outside = |corner| {
            let free = |place| in_no_zone(mesh, place, access);
            mesh.locate_where(corner, 1e-3, 0.1, free)
        };
        let corners: Vec<_> = corners.into_iter().filter_map(outside).collect();
        let lengths = corners
            .iter()
            .map(|&a| corners.iter().map(|&b| straight(mesh, a, b, access)).collect())
            .collect();
        Self { corners, lengths }
    }

    pub fn length(&self, mesh: &NavMesh, from: Place, to: Place, access: &impl Access) -> f32 {
        let mut best = straight(mesh, from, to, access);
        let mut open: Vec<_> = self
            .corners
            .iter()
            .map(|&corner| straight(mesh, from, corner, access))
            .enumerate()
            .collect();
        while let Some(nearest) = (0..open.len()).min_by(|&a, &b| open[a].1.total_cmp(&open[b].1)) {
            let (corner, distance) = open.swap_remove(nearest);
            if distance >= best {
                break;
            }
            best = best.min(distance + straight(mesh, self.corners[corner], to, access));
            for (other, known) in &mut open {
                *known = known.min(distance + self.lengths[corner][*other]);
            }
        }
        best
    }
}

/// Whether the mesh narrows to a point here. Nobody gets through, but it is on both sides at once.
pub fn is_pinch(mesh: &NavMesh, point: Vec3) -> bool {
    let touches = |wall: &Wall| {
        point.distance(wall.a) + point.distance(wall.b) < wall.a.distance(wall.b) + 1e-5
    };
    mesh.walls().filter(touches).count() > 2
}

/// Whether a place can be returned to after a short step away, which is not so in a barred zone.
pub fn in_no_zone(mesh: &NavMesh, place: Place, access: &impl Access) -> bool {
    (0..8).all(|eighth| {
        let away = mesh.slide(place, Vec2::from_angle(0.1 + eighth as f32 * 0.785) * 0.9, access);
        let back = mesh.find_path(&mut Scratch::default(), away, place, access);
        back.complete
    })
}

fn straight(mesh: &NavMesh, from: Place, to: Place, access: &impl Access) -> f32 {
    if mesh.can_walk_straight(from, to.position, access) {
        from.position.distance(to.position)
    } else {
        f32::INFINITY
    }
}

/// Whether a path's straight pieces properly cross any of the mesh's walls on their own storey.
pub fn crosses_a_wall(path: &Path, walls: &[Wall]) -> bool {
    path.points().zip(path.points().skip(1)).any(|(from, to)| {
        let same_storey =
            |wall: &&Wall| [to, wall.a, wall.b].iter().all(|point| (point.y - from.y).abs() < 0.8);
        let (a, b) = (from.xz(), to.xz());
        let mut walls = walls.iter().filter(same_storey).map(|wall| (wall.a.xz(), wall.b.xz()));
        walls.any(|(c, d)| cross([a, b], [c, d]))
    })
}

/// The length of the shortest way between two points on a plane with only these segments on it.
pub fn round_segments(from: Vec2, to: Vec2, segments: &[[Vec2; 2]]) -> f32 {
    let points = [&[from, to], segments.as_flattened()].concat();
    let mut least = vec![f32::INFINITY; points.len()];
    least[0] = 0.0;
    let mut pending = vec![0];
    while let Some(a) = pending.pop() {
        for b in 0..points.len() {
            let length = least[a] + points[a].distance(points[b]);
            if length < least[b] && !segments.iter().any(|&s| cross(s, [points[a], points[b]])) {
                least[b] = length;
                pending.insert(0, b);
            }
        }
    }
    least[1]
}

fn cross(first: [Vec2; 2], second: [Vec2; 2]) -> bool {
    let straddles = |[a, b]: [Vec2; 2], [c, d]: [Vec2; 2]| {
        let side = |point: Vec2| (b - a).normalize_or_zero().perp_dot(point - a);
        side(c).min(side(d)) < -2e-3 && side(c).max(side(d)) > 2e-3
    };
    straddles(first, second) && straddles(second, first)
}
