//! Small levels built from boxes, and a loop that walks a crowd over them.

use std::sync::Arc;

use bevy_npc_senses_nav::*;
use glam::{Quat, Vec3, Vec3Swizzles, vec3};

pub use crate::places::*;

pub const BAKERS: [Baker; 2] = [Baker::Rerecast, Baker::Oxidized];
pub const TICK: f32 = 1.0 / 64.0;
pub const SPEED: f32 = 1.5;
pub const WEST: Vec3 = vec3(-4.0, 0.0, 0.0);
pub const EAST: Vec3 = vec3(4.0, 0.0, 0.0);

/// How many seeds a property is tried on: `usual`, unless `NAV_SEEDS` asks for a longer run.
pub fn seeds(usual: u64) -> u64 {
    std::env::var("NAV_SEEDS").map_or(usual, |count| count.parse().unwrap())
}

pub fn closed(_: DoorId) -> bool {
    false
}

#[derive(Default, Clone)]
pub struct Stage {
    pub shapes: Vec<Arc<Shape>>,
    pub doorways: Vec<Doorway>,
    pub links: Vec<Link>,
    pub settings: BakeSettings,
}

impl Stage {
    /// A square floor round the origin, with its top at height zero.
    pub fn floor(side: f32) -> Self {
        Self::default().with_box(vec3(0.0, -0.5, 0.0), vec3(side, 1.0, side))
    }

    /// A wall along Z with a door 1 m wide at the origin.
    pub fn two_rooms() -> Self {
        Self::two_rooms_turned(Quat::IDENTITY, Vec3::ZERO)
    }

    pub fn two_rooms_turned(rotation: Quat, at: Vec3) -> Self {
        let mut stage = Self::default().with_box(at - Vec3::Y * 0.5, vec3(20.0, 1.0, 20.0));
        for z in [-8.5, 8.5] {
            stage = stage.with_turned_box(
                at + rotation * vec3(0.0, 1.5, z),
                vec3(0.3, 3.0, 16.0),
                rotation,
            );
        }
        stage.doorways.push(Doorway {
            center: at + Vec3::Y * 1.1,
            half_size: vec3(0.05, 1.1, 0.5),
            rotation,
        });
        stage
    }

    /// Ten steps up along +X from x = -3 to a deck 2.5 m high, with room to walk under the deck.
    pub fn stairs_to_deck() -> Self {
        let mut stage = Self::floor(24.0).with_box(vec3(4.0, 2.4, 0.0), vec3(8.0, 0.2, 8.0));
        for step in 1..=10 {
            let height = 0.25 * step as f32;
            stage = stage.with_box(
                vec3(-3.15 + 0.3 * step as f32, height / 2.0, 0.0),
                vec3(0.3, height, 2.0),
            );
        }
        stage
    }

    pub fn with_box(self, center: Vec3, size: Vec3) -> Self {
        self.with_turned_box(center, size, Quat::IDENTITY)
    }

    pub fn with_turned_box(self, center: Vec3, size: Vec3, rotation: Quat) -> Self {
        self.with_shape(Shape::cuboid(center, size / 2.0, rotation).unwrap())
    }

    pub fn with_shape(mut self, shape: Shape) -> Self {
        self.shapes.push(Arc::new(shape));
        self
    }

    pub fn with_baker(mut self, baker: Baker) -> Self {
        self.settings.baker = baker;
        self
    }

    pub fn bake(&self) -> NavMesh {
        let mut mesh = NavMesh::new(self.settings.clone());
        mesh.update(bake_level(&self.shapes, &self.settings).unwrap(), &self.doorways, &self.links);
        mesh
    }
}

#[track_caller]
pub fn at(mesh: &NavMesh, position: Vec3) -> Place {
    mesh.locate(position, 0.3, 0.3).unwrap_or_else(|| panic!("{position} is off the mesh"))
}

#[track_caller]
pub fn path(mesh: &NavMesh, from: Vec3, to: Vec3, access: &impl Access) -> Path {
    mesh.find_path(&mut Scratch::default(), at(mesh, from), at(mesh, to), access)
}

struct Unlocked<'a, A>(&'a A);

impl<A: Access> Access for Unlocked<'_, A> {
    fn may_pass(&self, _: DoorId) -> bool {
        true
    }

    fn area_cost(&self, area: AreaId) -> f32 {
        self.0.area_cost(area)
    }
}

/// Walkers with goals, who replan when they are pushed off their paths, as a game would have them.
pub struct Walk<'a> {
    pub mesh: &'a NavMesh,
    pub walkers: Vec<Walker>,
    pub progress: Vec<Progress>,
    pub goals: Vec<Place>,
    pub arrived: Vec<bool>,
    pub seconds: f32,
    pub replans: usize,
    /// Whether the crowd is told only of bodies, and not where they are bound.
    pub is_blind: bool,
    crowd: Crowd,
    scratch: Scratch,
}

impl<'a> Walk<'a> {
    pub fn between(mesh: &'a NavMesh, trips: impl IntoIterator<Item = (Vec3, Vec3)>) -> Self {
        let mut scratch = Scratch::default();
        let (walkers, goals): (Vec<_>, Vec<_>) = (0..)
            .zip(trips)
            .map(|(id, (from, to))| {
                let mut walker = Walker::new(id, 0.3, 1.8, at(mesh, from));
                walker
                    .follow(mesh.find_path(&mut scratch, walker.place(), at(mesh, to), &open), 0.0);
                (walker, at(mesh, to))
            })
            .unzip();
        let (progress, arrived) = (vec![Progress::Walking; goals.len()], vec![false; goals.len()]);
        Self {
            mesh,
            walkers,
            progress,
            goals,
            arrived,
            seconds: 0.0,
            replans: 0,
            is_blind: false,
            crowd: Crowd::default(),
            scratch,
        }
    }

    /// Trips between random places on the largest island.
    pub fn across(mesh: &'a NavMesh, count: usize, seed: u64) -> Self {
        let ends = connected_places(mesh, 2 * count, seed);
        Self::between(
            mesh,
            (0..count).map(|trip| (ends[trip].position, ends[count + trip].position)),
        )
    }

    /// Those with room coast, if it `is_on`.
    pub fn coasting(mut self, is_on: bool) -> Self {
        self.crowd.allow_coasting(is_on.then_some(8.0));
        self
    }

    pub fn tick(&mut self, doors: &impl Access) {
        match self.is_blind {
            true => self.crowd.rebuild(self.walkers.iter().map(Walker::body)),
            false => self.crowd.gather(&self.walkers, []),
        }
        self.seconds += TICK;
        for (index, walker) in self.walkers.iter_mut().enumerate() {
            let before = walker.place().position;
            self.progress[index] = walker.step(self.mesh, &self.crowd, doors, SPEED, TICK);
            let after = walker.place().position;
            assert!(
                before.xz().distance(after.xz()) < SPEED * TICK + 0.01,
                "jumped from {before} to {after}"
            );
            assert!(
                walker.on_link().is_some() || self.mesh.locate(after, 0.003, 0.2).is_some(),
                "left the mesh at {after}"
            );
            match self.progress[index] {
                Progress::Arrived => self.arrived[index] = true,
                Progress::OffPath => {
                    self.replans += 1;
                    walker.follow(
                        self.mesh.find_path(
                            &mut self.scratch,
                            walker.place(),
                            self.goals[index],
                            &Unlocked(doors),
                        ),
                        0.0,
                    );
                }
                _ => {}
            }
        }
    }

    pub fn run_for(&mut self, seconds: f32, doors: &impl Access) {
        (0..(seconds / TICK) as usize).for_each(|_| self.tick(doors));
    }

    /// Runs until all have arrived, calling `watch` after each tick.
    #[track_caller]
    pub fn finish(&mut self, within_seconds: f32, mut watch: impl FnMut(&Self)) {
        while let Some(late) = self.arrived.iter().position(|arrived| !arrived) {
            assert!(
                self.seconds < within_seconds,
                "still {:?}: {:?}",
                self.progress[late],
                self.walkers[late]
            );
            self.tick(&open);
            watch(self);
        }
    }

    pub fn position(&self, walker: usize) -> Vec3 {
        self.walkers[walker].place().position
    }

    /// The least distance between two walkers' centres.
    pub fn closest_pair(&self) -> f32 {
        let pairs = (0..self.walkers.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
        pairs
            .map(|(a, b)| self.position(a).distance(self.position(b)))
            .fold(f32::INFINITY, f32::min)
    }
}
