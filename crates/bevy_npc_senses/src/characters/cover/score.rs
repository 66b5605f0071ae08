//! How good a spot is.

use std::collections::BTreeMap;

use bevy::prelude::*;

use super::{CoverDef, Spot};
use crate::{defs::DefName, sim::Problems};

/// A spot that is being scored.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct CoverCandidate {
    /// Who wants cover.
    pub seeker: Entity,
    /// The spot.
    pub spot: Spot,
    /// The threat's feet.
    pub threat: Vec3,
    /// Metres of walking to the spot.
    pub walk: f32,
    /// Metres from the spot to the nearest that an ally uses, up to the def's `spacing`.
    pub ally_distance: f32,
}

type Term = Box<dyn Fn(&CoverCandidate) -> f32 + Send + Sync>;

/// A game's own scoring terms. Each is multiplied by its weight in the def's `terms`, and added to
/// the score.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_npc_senses::cover::CoverTerms;
/// fn prefer_high_ground(mut terms: ResMut<CoverTerms>) {
///     terms.set("high_ground", |candidate| candidate.spot.position.y - candidate.threat.y);
/// }
/// ```
#[derive(Resource, Default)]
pub struct CoverTerms(BTreeMap<DefName, Term>);

impl CoverTerms {
    /// Adds a term, or replaces it, as when what it captured has changed. A result that is not
    /// finite rules the spot out. Terms are not saved.
    pub fn set(
        &mut self,
        name: impl Into<DefName>,
        term: impl Fn(&CoverCandidate) -> f32 + Send + Sync + 'static,
    ) {
        self.0.insert(name.into(), Box::new(term));
    }

    /// Takes a term away.
    pub fn remove(&mut self, name: impl Into<DefName>) {
        self.0.remove(&name.into());
    }

    /// The score before exposure and crossfire, which cost more to work out and only lower it.
    pub(super) fn first_score(&self, candidate: &CoverCandidate, def: &CoverDef) -> f32 {
        let range = candidate.spot.position.distance(candidate.threat);
        let own = self.0.iter().map(|(name, term)| match def.terms.get(name) {
            Some(0.0) => 0.0,
            weight => weight.unwrap_or(&1.0) * term(candidate),
        });
        own.sum::<f32>()
            - def.walk_weight * candidate.walk
            - def.range_weight * (range - def.best_range).abs()
            - def.spacing_weight * (def.spacing - candidate.ally_distance)
    }

    pub(super) fn report_unknown(&self, def: &CoverDef, problems: &Problems) {
        for name in def.terms.keys().filter(|name| !self.0.contains_key(name)) {
            problems.report_once(("cover term", name), || {
                format!("a `cover` def weighs the term \"{name}\", which the game has not added: call `CoverTerms::set`, or correct the name")
            });
        }
    }
}

/// Metres of a route on which `is_exposed` holds, tried about every `step` metres.
pub(super) fn exposed_length(route: &[Vec3], step: f32, is_exposed: impl Fn(Vec3) -> bool) -> f32 {
    const FINEST: f32 = 0.1;
    let leg = |ends: &[Vec3]| {
        let length = ends[0].distance(ends[1]);
        let count = (length / step.max(FINEST)).ceil().max(1.0);
        let points = (0..count as usize).map(|at| ends[0].lerp(ends[1], (at as f32 + 0.5) / count));
        points.filter(|&point| is_exposed(point)).count() as f32 * length / count
    };
    route.windows(2).map(leg).sum()
}

/// Whether two who fire at `threat` stand within `clearance` metres of one line to it.
pub(super) fn in_line(one: Vec3, other: Vec3, threat: Vec3, clearance: f32) -> bool {
    let (one, other) = ((one - threat).xz(), (other - threat).xz());
    one.dot(other) > 0.0 && one.perp_dot(other).abs() < clearance * one.length().max(other.length())
}
