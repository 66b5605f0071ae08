//! Compares a mesh with the level itself, as sampled by Rapier's collision library.

use bevy_npc_senses_nav::*;
use bevy_rapier3d::parry::{
    math::Pose,
    query::{Ray, RayCast, intersection_test},
    shape::{Cylinder, SharedShape, TriMesh},
};
use glam::{Quat, Vec3, vec3};
use rand::SeedableRng;
use rand_pcg::Pcg32;

use crate::stage::{Stage, random_places};

/// The distance between samples, in metres. It shares no factor with the cell size.
const SPACING: f32 = 0.2371;

/// Fewer connected samples than this, about 2 square metres, are a perch and not a floor.
const SMALLEST_FLOOR: usize = 36;

pub struct Truth {
    surfaces: TriMesh,
    solids: Vec<SharedShape>,
    settings: BakeSettings,
    /// Connected sets of points where an agent fits and has ground all round.
    floors: Vec<Vec<Vec3>>,
    /// Such sets that are inside a hollow part of a mesh.
    enclosed: Vec<Vec<Vec3>>,
}

#[derive(Debug, Default, Clone)]
pub struct Score {
    pub samples: usize,
    /// Samples with mesh right at them, on the same island as most of their floor.
    pub covered: usize,
    /// Covered samples whose height is out by more than 0.15 m.
    pub misplaced: usize,
    /// Those of them for which no ground within a cell has the mesh's height either.
    pub misplaced_beyond_a_cell: usize,
    pub worst_height: f32,
    /// Samples left out for being inside a mesh. Any with navmesh count as `inside_solid`.
    pub enclosed: usize,
    pub mesh_samples: usize,
    /// Mesh points at which an agent's axis is in a solid or passes through a surface.
    pub inside_solid: usize,
    /// Mesh points with no ground under them.
    pub in_the_air: usize,
    /// Mesh points nearer to a wall than half the agent's radius.
    pub cramped: usize,
}

impl Score {
    pub fn coverage(&self) -> f32 {
        self.covered as f32 / self.samples as f32
    }
}

impl Truth {
    /// With `solid_boxes`, meshes of 12 triangles count as filled, like convex shapes.
    pub fn sample(stage: &Stage, solid_boxes: bool) -> Self {
        let (mut vertices, mut triangles, mut solids) = (Vec::new(), Vec::new(), Vec::new());
        for shape in &stage.shapes {
            triangles
                .extend(shape.triangles().iter().map(|t| t.map(|i| i + vertices.len() as u32)));
            vertices.extend(shape.vertices());
            if shape.is_convex() || (solid_boxes && shape.triangles().len() == 12) {
                solids.push(SharedShape::convex_hull(shape.vertices()).unwrap());
            }
        }
        let surfaces = TriMesh::new(vertices, triangles).unwrap();
        let mut truth = Self {
            surfaces,
            solids,
            settings: stage.settings.clone(),
            floors: Vec::new(),
            enclosed: Vec::new(),
        };
        (truth.enclosed, truth.floors) = truth.find_floors().into_iter().partition(|floor| {
            floor.iter().filter(|&&point| truth.is_enclosed(point)).count() * 10 > floor.len() * 9
        });
        truth
    }

    fn find_floors(&self) -> Vec<Vec<Vec3>> {
        let bounds = self.surfaces.local_aabb();
        let count = (bounds.extents() / SPACING).as_ivec3();
        let mut columns = std::collections::BTreeMap::<(i32, i32), Vec<Vec3>>::new();
        for (x, z) in (0..count.x).flat_map(|x| (0..count.z).map(move |z| (x, z))) {
            let mut from = bounds.mins.with_y(bounds.maxs.y + 1.0)
                + vec3(x as f32 + 0.5, 0.0, z as f32 + 0.5) * SPACING;
            while let Some((ground, _)) = self.ground_below(from, f32::MAX) {
                if self.can_stand(ground) {
                    columns.entry((x, z)).or_default().push(ground);
                }
                from = ground - Vec3::Y * 0.01;
            }
        }
        let mut floors = Vec::new();
        while let Some(mut entry) = columns.first_entry() {
            let Some(seed) = entry.get_mut().pop() else {
                entry.remove();
                continue;
            };
            let (mut pending, mut floor) = (vec![(*entry.key(), seed)], Vec::new());
            while let Some(((x, z), point)) = pending.pop() {
                floor.push(point);
                for key in [(x - 1, z), (x + 1, z), (x, z - 1), (x, z + 1)] {
                    let Some(column) = columns.get_mut(&key) else {
                        continue;
                    };
                    let near = column.extract_if(.., |other| {
                        (other.y - point.y).abs() <= self.settings.max_step
                    });
                    pending.extend(near.map(|other| (key, other)));
                }
            }
            floors.push(floor);
        }
        floors.retain(|floor| floor.len() >= SMALLEST_FLOOR);
        floors
    }

    /// Whether the first surface overhead is seen from behind.
    fn is_enclosed(&self, feet: Vec3) -> bool {
        let hit = self.surfaces.cast_local_ray_and_get_normal(
            &Ray::new(feet + Vec3::Y, Vec3::Y),
            f32::MAX,
            false,
        );
        hit.is_some_and(|hit| self.surfaces.is_backface(hit.feature))
    }

    /// The first surface down from a point, and whether it is flat enough to walk on.
    fn ground_below(&self, from: Vec3, depth: f32) -> Option<(Vec3, bool)> {
        let hit = self.surfaces.cast_local_ray_and_get_normal(
            &Ray::new(from, Vec3::NEG_Y),
            depth,
            false,
        )?;
        let flat = hit.normal.y.abs() >= self.settings.max_slope_degrees.to_radians().cos();
        Some((from - Vec3::Y * hit.time_of_impact, flat))
    }

    fn ground_near(&self, point: Vec3, reach: f32) -> Option<(Vec3, bool)> {
        self.ground_below(point + Vec3::Y * reach, 2.0 * reach)
    }

    fn can_stand(&self, feet: Vec3) -> bool {
        let (step, radius) = (self.settings.max_step, self.settings.agent_radius);
        let flat = |point| self.ground_near(point, step).is_some_and(|(_, flat)| flat);
        self.ground_near(feet, step).is_some_and(|(ground, flat)| flat && ground.y - feet.y < 1e-3)
            && ring(feet, radius).all(flat)
            && !self.body_collides(feet, radius, 0.0)
    }

    /// Whether a cylinder from step height to head height, less a margin, touches anything.
    fn body_collides(&self, feet: Vec3, radius: f32, margin: f32) -> bool {
        let (low, high) = (self.settings.max_step + margin, self.settings.agent_height - margin);
        let (body, center) =
            (Cylinder::new((high - low) / 2.0, radius), feet + Vec3::Y * low.midpoint(high));
        let inside = |solid: &SharedShape| {
            solid.compute_local_aabb().contains_local_point(center)
                && solid.contains_local_point(center)
        };
        intersection_test(&Pose::IDENTITY, &self.surfaces, &Pose::from_translation(center), &body)
            .unwrap()
            || self.solids.iter().any(inside)
    }

    pub fn score(&self, mesh: &NavMesh, score: &mut Score) {
        let cell = self.settings.cell_size;
        let hollow = self.enclosed.iter().flatten();
        score.enclosed += hollow.clone().count();
        score.inside_solid +=
            hollow.filter(|&&point| mesh.locate(point, 0.0, 0.2).is_some()).count();
        for floor in &self.floors {
            let found: Vec<_> =
                floor.iter().filter_map(|&p| Some((p, mesh.locate(p, 0.0, 0.5)?))).collect();
            let on_island =
                |of: Place| found.iter().filter(move |(_, place)| mesh.connected(of, *place));
            let main = found
                .iter()
                .step_by(found.len() / 5 + 1)
                .map(|sample| sample.1)
                .max_by_key(|&p| on_island(p).count());
            score.samples += floor.len();
            for (point, place) in main.into_iter().flat_map(on_island) {
                let error = (place.position.y - point.y).abs();
                score.covered += 1;
                score.worst_height = score.worst_height.max(error);
                if error > 0.15 {
                    let mut around =
                        ring(place.position, cell).chain(ring(place.position, cell / 2.0));
                    score.misplaced += 1;
                    score.misplaced_beyond_a_cell +=
                        usize::from(around.all(|p| self.ground_near(p, 0.15).is_none()));
                }
            }
        }
        for Place { position, .. } in random_places(mesh, 20_000, &mut Pcg32::seed_from_u64(1)) {
            score.mesh_samples += 1;
            score.inside_solid += usize::from(self.body_collides(position, 0.01, 0.1));
            score.cramped +=
                usize::from(self.body_collides(position, self.settings.agent_radius / 2.0, 0.2));
            score.in_the_air += usize::from(self.ground_near(position, 0.4).is_none());
        }
    }
}

fn ring(center: Vec3, radius: f32) -> impl Iterator<Item = Vec3> {
    (0..8).map(move |eighth| {
        center
            + Quat::from_rotation_y(eighth as f32 * std::f32::consts::FRAC_PI_4) * Vec3::X * radius
    })
}
