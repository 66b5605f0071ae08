//! Random places on a mesh, and the ways between them. The benchmark shares this file.

use bevy_npc_senses_nav::{DoorId, NavMesh, Path, Place};
use glam::Vec3Swizzles;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

/// Places spread evenly over the mesh's area.
pub fn random_places(mesh: &NavMesh, count: usize, random: &mut Pcg32) -> Vec<Place> {
    let mut total = 0.0;
    let mut triangles = Vec::new();
    for polygon in mesh.polygons() {
        for pair in polygon[1..].windows(2) {
            total += (pair[0] - polygon[0]).xz().perp_dot((pair[1] - polygon[0]).xz()).max(0.0);
            triangles.push((total, [polygon[0], pair[0], pair[1]]));
        }
    }
    let mut pick = || {
        let share = random.random_range(0.0..total);
        let [a, b, c] = triangles[triangles.partition_point(|triangle| triangle.0 < share)].1;
        let point = a.lerp(b.lerp(c, random.random()), random.random::<f32>().sqrt());
        mesh.locate(point, 0.01, 1.0)
            .unwrap_or_else(|| panic!("{point} is between {a}, {b} and {c}"))
    };
    (0..count).map(|_| pick()).collect()
}

/// Places that can all be walked between, on the largest island.
pub fn connected_places(mesh: &NavMesh, count: usize, seed: u64) -> Vec<Place> {
    let places = random_places(mesh, 5 * count, &mut Pcg32::seed_from_u64(seed));
    let island = |of: Place| places.iter().filter(move |&&place| mesh.connected(of, place));
    let largest = *places[..20].iter().max_by_key(|&&place| island(place).count()).unwrap();
    island(largest).take(count).copied().collect()
}

pub fn open(_: DoorId) -> bool {
    true
}

pub fn length_from_above(path: &Path) -> f32 {
    path.points().zip(path.points().skip(1)).map(|(a, b)| a.xz().distance(b.xz())).sum()
}
