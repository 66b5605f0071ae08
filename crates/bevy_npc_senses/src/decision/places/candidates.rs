//! The places that a query chooses among.

use std::f32::consts::TAU;

use bevy::{math::FloatOrd, prelude::*};

use super::{Candidates, PlaceDef};
use crate::{
    defs::DefName,
    navigation::{
        NavAgent,
        mesh::{NavMesh, Place},
    },
};

const MOST_CANDIDATES: usize = 1000;

/// Makes this entity's place a candidate for queries that have `candidates: Marked("name")`.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[require(Transform)]
pub struct PlaceMark(pub DefName);

/// A candidate.
#[derive(Clone, Copy)]
pub struct Offer {
    pub place: Place,
    /// What the test `Likely` gives it.
    pub likelihood: f32,
}

impl From<Place> for Offer {
    fn from(place: Place) -> Self {
        Self { place, likelihood: 1.0 }
    }
}

/// Gives an asker the points within some metres of a centre, each with its likelihood.
type Source = fn(&World, Entity, Vec3, f32) -> Vec<(Vec3, f32)>;

/// The kinds of candidate that other plugins supply.
#[derive(Resource, Default)]
pub struct PlaceSources(pub Vec<(Candidates, Source)>);

/// Level offsets, evenly spaced round a circle. The first is along the unit vector `first`.
pub fn ring(radius: f32, count: u16, first: Vec2) -> impl Iterator<Item = Vec3> {
    let turns = (0..count).map(move |at| Vec2::from_angle(TAU * f32::from(at) / f32::from(count)));
    turns.map(move |turn| (turn.rotate(first) * radius).extend(0.0).xzy())
}

/// Those that a def's `candidates` lie at, on ground that is joined to `here`. `listed` are the points
/// of a mark or a source.
pub(super) fn lay_out(
    def: &PlaceDef,
    center: Vec3,
    mut listed: Vec<(Vec3, f32)>,
    (agent, mesh, here): (&NavAgent, &NavMesh, Place),
) -> Vec<Offer> {
    let PlaceDef { radius, spacing, .. } = *def;
    let locate = |point, (across, up): (f32, f32)| {
        mesh.locate_where(point, across, up, |it| mesh.connected(here, it))
    };
    let on_ground =
        |offset| locate(center + offset, (spacing / 2.0, radius / 2.0)).map(Offer::from);
    match def.candidates {
        Candidates::Ground => {
            let step = spacing.max(radius * (TAU / 2.0 / MOST_CANDIDATES as f32).sqrt());
            let span = (radius / step) as i32;
            let cells = (-span..=span).flat_map(|x| (-span..=span).map(move |z| (x, z)));
            let offsets = cells.map(|(x, z)| Vec3::new(x as f32, 0.0, z as f32) * step);
            offsets.filter(|it| it.length() <= radius).filter_map(on_ground).collect()
        }
        Candidates::Ring => {
            let count = (TAU * radius / spacing).clamp(4.0, MOST_CANDIDATES as f32) as u16;
            ring(radius, count, Vec2::X).filter_map(on_ground).collect()
        }
        _ => {
            listed.retain(|it| it.0.distance(center) <= radius);
            listed.sort_by_key(|(it, _)| {
                (FloatOrd(it.distance(center)), it.to_array().map(f32::to_bits))
            });
            let offer = |(point, likelihood)| {
                Some(Offer {
                    place: locate(point, (2.0 * agent.radius, agent.height))?,
                    likelihood,
                })
            };
            listed.into_iter().take(MOST_CANDIDATES).filter_map(offer).collect()
        }
    }
}
