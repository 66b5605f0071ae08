//! Where an animal walks to: a place in its flock, or away from a noise.

use std::f32::consts::TAU;

use bevy::prelude::*;
use rand::RngExt;
use rand_pcg::Pcg32;

use super::{Flock, SheepDef, between};
use crate::{
    navigation::{
        NavAgent, Navigation,
        mesh::{NavMesh, Place},
    },
    sim::{Neighbours, Pose},
};

/// Places that are tried for a free one, before the last is taken as it is.
const TRIES: usize = 6;
/// Metres that a wall may move a chosen place. More would line the flock up along fences.
const DEFLECTION: f32 = 0.1;
/// Seconds into a walk before it can be jammed, so that one who starts in a huddle gets clear.
const PUSH_TIME: f32 = 0.5;
/// The share of its width within which another's middle means that it is squeezing past.
const SQUEEZED: f32 = 0.92;

/// Picks places to walk to.
pub(super) struct Pasture<'a> {
    pub navigation: &'a Navigation,
    pub neighbours: &'a Neighbours,
}

impl Pasture<'_> {
    /// A place at a random distance and direction from the flock's average position, on that
    /// side of any fence and, if it can be, clear of others.
    pub fn resting_place(
        &self,
        pose: &Pose,
        agent: &NavAgent,
        flock: Option<&Flock>,
        def: &SheepDef,
        rng: &mut Pcg32,
    ) -> Option<Vec3> {
        let (mesh, own) = self.navigation.mesh_for(agent).zip(agent.place())?;
        let reach = flock.map_or(def.roam.1, |flock| flock.reach(def));
        let center = flock.and_then(|flock| ground_near(mesh, own, flock.center, reach));
        let center = center.unwrap_or(own);
        let mut place = center.position;
        for _ in 0..TRIES {
            // By area, or the middle would be crowded.
            let distance = between((def.roam.0.powi(2), reach.powi(2)), rng.random()).sqrt();
            let offset = Vec2::from_angle(rng.random::<f32>() * TAU) * distance;
            place = mesh.slide(center, offset, &self.navigation.access(agent)).position;
            let unbent = place.xz().distance(center.position.xz() + offset) < DEFLECTION;
            let mut near = self.neighbours.within(place, def.spacing);
            if unbent && near.all(|other| other.who == pose.who()) {
                break;
            }
        }
        Some(place)
    }

    pub fn refuge(
        &self,
        agent: &NavAgent,
        away: Vec2,
        def: &SheepDef,
        rng: &mut Pcg32,
    ) -> Option<Vec3> {
        let (mesh, own) = self.navigation.mesh_for(agent).zip(agent.place())?;
        let (away, scatter) = match away.try_normalize() {
            Some(away) => (away, def.flee_scatter.to_radians()),
            None => (Vec2::X, TAU / 2.0),
        };
        let heading = Vec2::from_angle(between((-scatter, scatter), rng.random())).rotate(away);
        let run = heading * between(def.flee_distance, rng.random());
        Some(mesh.slide(own, run, &self.navigation.access(agent)).position)
    }
}

/// A held-up agent would in the end squeeze through the others. A sheep would rather stop.
pub(super) fn is_jammed(others: &Neighbours, pose: &Pose, def: &SheepDef, walked_for: f32) -> bool {
    let (own, width) = (pose.position(), 2.0 * def.radius * SQUEEZED);
    let mut near = others.within(own, width);
    walked_for > PUSH_TIME
        && near.any(|other| other.who != pose.who() && other.position.distance(own) < width)
}

/// An average can lie inside a tree, or beyond a fence.
fn ground_near(mesh: &NavMesh, own: Place, point: Vec3, reach: f32) -> Option<Place> {
    let reachable = |place: Place| mesh.connected(own, place);
    let below = mesh.locate(point, 0.0, reach).filter(|place| reachable(*place));
    below.or_else(|| mesh.locate_where(point, reach, reach, reachable))
}
