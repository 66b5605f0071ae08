//! The places where somebody might take cover, whatever the threat.

use std::collections::{BTreeMap, BTreeSet};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{CoverSettings, seeker};
use crate::{
    navigation::{mesh::TileCoord, tile_at},
    sim::{Grid, Poses, SimId, Who},
};

/// How a spot is used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize)]
pub enum CoverHeight {
    /// Crouch behind it, and stand up to fire over it.
    #[default]
    Low,
    /// Stand behind it, and lean out to fire round it.
    High,
}

/// A spot placed by hand, at this entity's position. Like any other, it counts only against
/// threats that it really hides from.
#[derive(Component, Clone, Copy, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(Transform, SimId)]
#[doc(alias = "cover point")]
pub struct CoverSpot(pub CoverHeight);

/// A spot as [`CoverSpots`] lists it.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Spot {
    /// Its user's feet.
    pub position: Vec3,
    /// How it is used.
    pub height: CoverHeight,
    /// The level direction to the obstacle, of length 1, if the spot was generated.
    pub facing: Option<Vec3>,
    /// The entity with the [`CoverSpot`], if it was placed by hand.
    pub placed: Option<Who>,
}

/// Every spot in the level. Spots are generated only while some entity has a
/// [`CoverSeeker`](super::CoverSeeker), or [`CoverSettings::always`] is set.
#[derive(Resource, Default)]
pub struct CoverSpots {
    pub(super) generated: Generated,
    placed: Grid<Spot>,
}

/// It is saved, since a tile may have been surveyed among colliders that have since moved.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Generated {
    /// The settings and tile size of the survey; `None` while there is none.
    pub basis: Option<(CoverSettings, f32)>,
    pub tiles: BTreeMap<TileCoord, Vec<Spot>>,
    pub due: BTreeSet<TileCoord>,
    /// The tile that was surveyed last.
    pub last: Option<TileCoord>,
}

impl Generated {
    /// Goes on from where it left off, so that tiles which keep changing starve no others.
    pub fn take_due(&mut self, most: usize) -> Vec<TileCoord> {
        let after = |tile: &&TileCoord| Some(**tile) > self.last;
        let in_turn = self.due.iter().filter(after).chain(self.due.iter().filter(|t| !after(t)));
        let batch: Vec<_> = in_turn.take(most).copied().collect();
        batch.iter().for_each(|tile| _ = self.due.remove(tile));
        self.last = batch.last().copied();
        batch
    }

    pub fn tile_of(&self, point: Vec2) -> TileCoord {
        let size = self.basis.as_ref().map_or(f32::INFINITY, |(_, size)| *size);
        tile_at(point, size)
    }

    /// The first and last tile of each column that a circle touches.
    fn columns(&self, center: Vec2, radius: f32) -> impl Iterator<Item = (TileCoord, TileCoord)> {
        let (min, max) = (self.tile_of(center - radius), self.tile_of(center + radius));
        let mut done = self.tiles.keys();
        let ends = [done.next(), done.next_back(), self.due.first(), self.due.last()];
        let (west, east) = ends
            .into_iter()
            .flatten()
            .fold((i32::MAX, i32::MIN), |(west, east), tile| (west.min(tile.x), east.max(tile.x)));
        (min.x.max(west)..=max.x.min(east))
            .map(move |x| (TileCoord { x, z: min.z }, TileCoord { x, z: max.z.max(min.z) }))
    }
}

impl CoverSpots {
    /// Every spot, in no set order.
    pub fn iter(&self) -> impl Iterator<Item = &Spot> {
        self.generated.tiles.values().flatten().chain(self.placed.around(Vec2::MIN, Vec2::MAX))
    }

    /// The spots within `radius` metres on the ground plane, in no set order.
    pub fn within(&self, center: Vec3, radius: f32) -> impl Iterator<Item = &Spot> {
        let center = center.xz();
        self.generated
            .columns(center, radius)
            .flat_map(|(first, last)| self.generated.tiles.range(first..=last))
            .flat_map(|(_, spots)| spots)
            .chain(self.placed.around(center - radius, center + radius))
            .filter(move |spot| spot.position.xz().distance(center) <= radius)
    }

    /// Whether the spots within `radius` metres have caught up with the navmesh.
    pub fn is_current(&self, center: Vec3, radius: f32) -> bool {
        self.generated
            .columns(center.xz(), radius)
            .all(|(first, last)| self.generated.due.range(first..=last).next().is_none())
    }
}

pub(super) fn list_placed(
    placed: Query<(Entity, &SimId, &CoverSpot)>,
    poses: Poses,
    mut spots: ResMut<CoverSpots>,
) {
    spots.placed.rebuild(placed.iter().filter_map(|(entity, &id, &CoverSpot(height))| {
        let position = poses.of(entity)?.translation;
        Some((
            position.xz(),
            Spot { position, height, facing: None, placed: Some(Who { id, entity }) },
        ))
    }));
}

pub(super) fn save(world: &mut World) -> Generated {
    world.resource::<CoverSpots>().generated.clone()
}

/// The indexes are rebuilt at once, as a game may ask for cover before the next tick.
pub(super) fn restore(world: &mut World, generated: Generated) {
    world.resource_mut::<CoverSpots>().generated = generated;
    _ = world.run_system_cached(list_placed);
    _ = world.run_system_cached(seeker::list_claims);
}

/// For a place query.
pub(super) fn candidates(world: &World, _: Entity, center: Vec3, radius: f32) -> Vec<(Vec3, f32)> {
    world.resource::<CoverSpots>().within(center, radius).map(|spot| (spot.position, 1.0)).collect()
}
