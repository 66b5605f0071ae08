//! The ways that sound finds past a wall: over it, and through an opening.

use std::ops::ControlFlow;

use bevy::{ecs::system::SystemParam, prelude::*};
use serde::{Deserialize, Serialize};

use super::Walls;
use crate::sim::{Poses, SimId};

/// Metres that a sound's way keeps from any surface.
pub(crate) const SKIN: f32 = 0.05;
/// Metres past a face that must be open for a height to count as over it.
const LEDGE: f32 = 1.0;
/// Metres to which the top of a wall is found.
const PRECISION: f32 = 0.1;
/// Edges that one sound passes over at most. A wall or a flat roof has two.
const MOST_EDGES: usize = 6;

/// A window, hatch or vent: while it is open, sound passes through this box, whatever collider is
/// there.
#[derive(Component, Clone, Debug, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(Transform, SimId)]
#[non_exhaustive]
pub struct Opening {
    /// Its full size in metres, before its transform's scale. It must reach both faces of the wall.
    pub size: Vec3,
    /// Whether sound passes.
    pub open: bool,
}

/// An open cube of 2 m, as an empty is in Blender.
impl Default for Opening {
    fn default() -> Self {
        Self::new(Vec3::splat(2.0))
    }
}

impl Opening {
    /// An open one of this full size, in metres.
    pub fn new(size: Vec3) -> Self {
        Self { size, open: true }
    }
}

/// An open [`Opening`], in the world.
pub(crate) struct Gap {
    place: Isometry3d,
    half_size: Vec3,
}

impl Gap {
    /// Its nearest part to a place, just clear of the wall.
    pub fn mouth(&self, towards: Vec3) -> Vec3 {
        let local = Vec3::from(self.place.inverse_transform_point(towards));
        self.place * local.clamp(-self.half_size - SKIN, self.half_size + SKIN)
    }
}

#[derive(SystemParam)]
pub(crate) struct Openings<'w, 's> {
    openings: Query<'w, 's, (Entity, &'static SimId, &'static Opening)>,
    poses: Poses<'w, 's>,
}

impl Openings<'_, '_> {
    /// Those that are open and within `radius` metres of a place, in order of id.
    pub fn near(&self, place: Vec3, radius: f32) -> Vec<Gap> {
        let open = self.openings.iter().filter(|(_, _, it)| it.open && it.size.is_finite());
        let placed = open.filter_map(|(entity, &id, opening)| {
            let pose = self.poses.of(entity)?;
            let half_size = (opening.size * pose.scale).abs() / 2.0;
            Some((id, Gap { place: pose.to_isometry(), half_size }))
        });
        let mut near: Vec<_> =
            placed.filter(|(_, gap)| gap.mouth(place).distance(place) <= radius).collect();
        near.sort_unstable_by_key(|(id, _)| *id);
        near.into_iter().map(|(_, gap)| gap).collect()
    }
}

impl Walls<'_, '_> {
    /// The corners of the way from `a` to `b` over whatever stands between, both ends included, if
    /// there is one of at most `most` metres. The lower end climbs the first face in its way, in turn.
    pub(crate) fn way_over(
        &self,
        a: Vec3,
        b: Vec3,
        own: &[Entity],
        most: f32,
    ) -> Option<Vec<Vec3>> {
        if !self.solids.settings.sound_over_walls || self.is_sealed(a, b, own) {
            return None;
        }
        let (mut ends, mut spent, mut climbed) = ([vec![a], vec![b]], 0.0, Vec::new());
        for _ in 0..=MOST_EDGES {
            let tips = [*ends[0].last()?, *ends[1].last()?];
            let order = |tip: Vec3| [tip.y, tip.x, tip.z];
            let lower = usize::from(order(tips[1]) < order(tips[0]));
            let (from, to) = (tips[lower], tips[1 - lower]);
            if spent + from.distance(to) > most {
                return None;
            }
            let Some(face) = self.first_face(from, to, own) else {
                let [near, far] = ends;
                let way = near.into_iter().chain(far.into_iter().rev());
                let is_open = climbed.into_iter().all(|(from, to)| !self.is_sealed(from, to, own));
                return is_open.then(|| way.collect());
            };
            let edge = self.top_of(face, to, own, (most - spent) / 2.0)?;
            if self.first_face(from, edge, own).is_some() {
                return None;
            }
            let under_edge = edge - Vec3::Y * PRECISION;
            let onwards = (to - edge).with_y(0.0).clamp_length_max(LEDGE);
            climbed.extend([(from, to), (under_edge, under_edge + onwards)]);
            spent += from.distance(edge);
            ends[lower].push(edge);
        }
        None
    }

    /// Whether a line meets a closed door or something soundproof. Those are there to keep sound in,
    /// whether or not the level has a roof.
    fn is_sealed(&self, from: Vec3, to: Vec3, own: &[Entity]) -> bool {
        let (direction, length) = (to - from).normalize_and_length();
        let seal = self.each_crossed(from, to, |entity, solid| {
            let seals = self
                .surface(entity, own)
                .is_some_and(|it| it.closed_door.is_some() || it.soundproof && it.is_solid(solid));
            match seals && solid.distance(from, direction, length).is_some() {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        });
        seal.is_some()
    }

    /// Where it is first possible to go on towards `to`, straight above a place on a face.
    fn top_of(&self, face: Vec3, to: Vec3, own: &[Entity], highest: f32) -> Option<Vec3> {
        let onwards = (to - face).with_y(0.0).clamp_length_max(LEDGE);
        let is_open = |height: f32| {
            self.first_face(face.with_y(height), face.with_y(height) + onwards, own).is_none()
        };
        let sky = face + Vec3::Y * highest;
        let (mut low, mut high) = (face.y, self.first_face(face, sky, own).unwrap_or(sky).y);
        if !is_open(high) || is_open(low) {
            return None;
        }
        while high - low > PRECISION {
            let middle = low.midpoint(high);
            *if is_open(middle) { &mut high } else { &mut low } = middle;
        }
        Some(face.with_y(high))
    }

    /// The place just short of the first wall, floor or closed door on a line.
    pub(crate) fn first_face(&self, from: Vec3, to: Vec3, own: &[Entity]) -> Option<Vec3> {
        let ((direction, length), mut nearest) = ((to - from).normalize_and_length(), f32::MAX);
        self.each_crossed::<()>(from, to, |entity, solid| {
            let is_wall = self.surface(entity, own).is_some_and(|surface| surface.is_solid(solid));
            if is_wall && !self.solids.is_loose(solid) {
                nearest = nearest.min(solid.distance(from, direction, length).unwrap_or(f32::MAX));
            }
            ControlFlow::Continue(())
        });
        (nearest < length).then(|| from + direction * (nearest - SKIN).max(0.0))
    }
}
