//! Sheep, wolves and the dog.

mod disguise;
mod dog;
mod endurance;
mod sheep;
mod wolf;

use bevy::prelude::*;
use bevy_npc_senses::{flock::*, prelude::*};
use npc_senses_tests::{Stage, apart, at};

/// Where the player stands. What is at the origin is well inside the view from there.
const LOOKOUT: Vec3 = at(0.0, 60.0);

/// Words for stories about animals.
trait Pasture {
    fn pasture() -> Self;
    fn animal(&mut self, bundle: impl Bundle, position: Vec3) -> Entity;
    fn flock_at(&mut self, center: Vec3, count: usize) -> Vec<Entity>;
    fn shepherd(&mut self) -> Entity;
    fn look_at(&mut self, shepherd: Entity, place: Vec3) -> &mut Self;
    fn look_away(&mut self, shepherd: Entity) -> &mut Self;
    fn center_of(&self, animals: &[Entity]) -> Vec3;
    fn flock_of(&self, animal: Entity) -> Option<FlockId>;
    fn living(&self, animals: &[Entity]) -> usize;
    fn pen(&mut self, center: Vec3, half_side: f32);
}

impl Pasture for Stage {
    fn pasture() -> Self {
        let mut stage = Stage::floor(64.0);
        stage.record::<Bite>().record::<DogReport>().settle();
        stage
    }

    fn animal(&mut self, bundle: impl Bundle, position: Vec3) -> Entity {
        self.character(bundle, position, Vec3::NEG_Z)
    }

    /// Sheep with no flock given, in a spiral.
    fn flock_at(&mut self, center: Vec3, count: usize) -> Vec<Entity> {
        (0..count).map(|n| self.animal((Sheep::default(), Frail), spiral(center, n))).collect()
    }

    /// A watcher at the lookout, who faces away from the pasture.
    fn shepherd(&mut self) -> Entity {
        self.character(Watcher::default(), LOOKOUT + Vec3::Y * 1.6, Vec3::Z)
    }

    fn look_at(&mut self, shepherd: Entity, place: Vec3) -> &mut Self {
        self.get_mut::<Transform>(shepherd).look_at(place, Vec3::Y);
        self
    }

    fn look_away(&mut self, shepherd: Entity) -> &mut Self {
        self.look_at(shepherd, LOOKOUT * 2.0)
    }

    fn center_of(&self, animals: &[Entity]) -> Vec3 {
        animals.iter().map(|animal| self.position_of(*animal)).sum::<Vec3>() / animals.len() as f32
    }

    fn flock_of(&self, animal: Entity) -> Option<FlockId> {
        self.get::<Flocking>(animal).flock
    }

    fn living(&self, animals: &[Entity]) -> usize {
        animals.iter().filter(|animal| self.get::<Condition>(**animal).is_up()).count()
    }

    fn pen(&mut self, center: Vec3, half_side: f32) {
        let corners = [at(-1.0, -1.0), at(1.0, -1.0), at(1.0, 1.0), at(-1.0, 1.0), at(-1.0, -1.0)];
        for side in corners.windows(2) {
            self.wall(center + side[0] * half_side, center + side[1] * half_side);
        }
    }
}

fn spiral(center: Vec3, n: usize) -> Vec3 {
    center + Quat::from_rotation_y(n as f32 * 2.4) * Vec3::X * (n as f32).sqrt()
}

/// Metres between the two that are closest.
fn closest_pair(stage: &Stage, animals: &[Entity]) -> f32 {
    let places: Vec<_> = animals.iter().map(|animal| stage.position_of(*animal)).collect();
    let pairs = (0..places.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
    pairs.map(|(a, b)| apart(places[a], places[b])).fold(f32::INFINITY, f32::min)
}

/// Metres from their average position to the farthest.
fn spread(stage: &Stage, animals: &[Entity]) -> f32 {
    let center = stage.center_of(animals);
    animals.iter().map(|animal| apart(stage.position_of(*animal), center)).fold(0.0, f32::max)
}
