//! Keeps the spots and ways true to a level in which things move, come and go.

use std::collections::BTreeSet;

use bevy::{
    ecs::entity::EntityHashMap,
    math::bounding::{Aabb3d, BoundingVolume, IntersectsVolume},
    prelude::*,
};
use bevy_npc_senses_nav::Volume;

use super::ground::{Ground, Scene, SpotKind};
use crate::navigation::Decks;

/// Metres that a collider may shift without counting as moved.
const STILL: f32 = 0.005;
/// Seconds after a change by which the mesh has followed it.
const BAKED: f32 = 1.0;

/// A collider as it was when it last changed.
struct Track {
    /// `None` once it is gone.
    volume: Option<Volume>,
    look: usize,
    /// Where it last rested, which may be free now.
    left: Option<Volume>,
}

#[derive(Default)]
pub(super) struct Changes {
    tracks: EntityHashMap<Track>,
    /// The spots that links start from, however far those lead.
    pub link_starts: Vec<usize>,
}

impl Changes {
    /// Takes in a look, which is `interval` seconds after the last. The first only notes what is there.
    pub fn follow(&mut self, ground: &mut Ground, scene: Scene, decks: &Decks, interval: f32) {
        for (deck, middle) in decks.platforms().map(|deck| (deck.entity, deck.middle())) {
            let kind = SpotKind::OnDeck(deck);
            let spot = ground.riding.iter().copied().find(|it| ground.spots[*it].kind == kind);
            let spot = spot.unwrap_or_else(|| ground.add(middle, kind));
            ground.spots[spot].position = middle;
        }
        let moved = self.find_moves(scene);
        if scene.look == 0 {
            return;
        }
        let zones: Vec<_> = moved.iter().map(|it| zone_of(it, ground)).collect();
        let is_affected = |points: &[Vec3]| {
            let bounds = Aabb3d::from_point_cloud(Isometry3d::IDENTITY, points.iter().copied());
            zones.iter().any(|zone| zone.intersects(&bounds))
        };
        for spot in spots_by(&zones, ground).into_iter().chain(self.link_starts.iter().copied()) {
            if is_affected(&[ground.spots[spot].position]) {
                ground.try_spot(scene.walls, spot);
            }
            ground.try_ways(scene, spot, is_affected);
        }

        // There may be new ways once a thing has stopped, and more once the mesh has followed it.
        let waits = [1, 1 + (BAKED / interval).ceil() as usize];
        let rested = self
            .tracks
            .values()
            .filter(|it| it.look > 0 && waits.contains(&(scene.look - it.look)));
        let zones: Vec<_> = rested
            .flat_map(|it| it.volume.iter().chain(&it.left))
            .map(|it| zone_of(it, ground))
            .collect();
        let mut spots = spots_by(&zones, ground);
        for new in ground.grow(scene.walls, spots.iter().copied().collect()) {
            ground.try_spot(scene.walls, new);
            spots.extend(ground.around(ground.spots[new].position, ground.reach()));
        }
        ground.join(scene, spots);
    }

    /// Where each collider that has changed was, and where it is.
    fn find_moves(&mut self, scene: Scene) -> Vec<Volume> {
        let (mut now, mut moved) = (EntityHashMap::default(), Vec::new());
        scene.walls.for_each_solid(|solid| _ = now.insert(solid.entity, solid.volume()));
        for &entity in now.keys() {
            self.tracks.entry(entity).or_insert(Track { volume: None, look: 0, left: None });
        }
        for (entity, track) in &mut self.tracks {
            let volume =
                now.get(entity).copied().filter(|it| (it.center + it.half_size).is_finite());
            let is_same = match (track.volume, volume) {
                (Some(a), Some(b)) => {
                    let turn = a.rotation.angle_between(b.rotation) * a.half_size.length();
                    a == b
                        || a.center.distance(b.center) + a.half_size.distance(b.half_size) + turn
                            < STILL
                }
                (a, b) => a == b,
            };
            if !is_same {
                moved.extend(track.volume.into_iter().chain(volume));
                let was_moving = track.look > 0 && track.look + 1 == scene.look;
                let left = if was_moving { track.left } else { track.volume };
                *track = Track { volume, look: scene.look, left };
            }
        }
        moved
    }
}

/// Holds the feet of any body that touches a collider, or stands on it.
fn zone_of(volume: &Volume, ground: &Ground) -> Aabb3d {
    let ((min, max), body) = (volume.bounds(), ground.body);
    let beside = Vec3::new(body.radius, body.step, body.radius);
    Aabb3d::from_min_max(min - beside - Vec3::Y * body.height, max + beside)
}

/// The spots from which a walk may lead into any of these zones.
fn spots_by(zones: &[Aabb3d], ground: &Ground) -> BTreeSet<usize> {
    let near = zones.iter().flat_map(|zone| {
        let zone = zone.grow(Vec3::splat(ground.reach()));
        let around = ground.around(zone.center().into(), zone.half_size().xz().length().min(1e4));
        around.filter(move |it| {
            let position = Vec3A::from(ground.spots[*it].position);
            zone.closest_point(position) == position
        })
    });
    near.collect()
}
