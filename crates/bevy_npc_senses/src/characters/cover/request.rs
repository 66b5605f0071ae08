//! A question about cover, and its answer.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{CoverDef, CoverHeight, Spot};
use crate::{defs::DefName, senses::Known};

/// Metres, as for the built-in senses.
const USUAL_EYE_HEIGHT: f32 = 1.6;

/// What cover is wanted against.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CoverRequest {
    /// The name of the [`CoverDef`] to go by.
    pub def: DefName,
    /// The threat's feet.
    pub threat: Vec3,
    /// The part of the threat to have a line of fire to. Its head will do instead.
    pub aim: Option<Vec3>,
    /// Metres from the asker's feet up to its eyes, standing.
    pub eye_height: f32,
    /// A spot that will not do, nor any within personal space of it.
    pub avoid: Option<Vec3>,
    /// A direction from the threat. Only spots well to either side of it will do.
    pub flank: Option<Vec3>,
    /// The feet of a second enemy, whom the way to a spot must not pass either.
    #[serde(default)]
    #[reflect(default)]
    pub other_threat: Option<Vec3>,
}

impl CoverRequest {
    /// Cover against somebody whose feet are at `threat`, by the built-in def `"cover"`.
    pub fn against(threat: Vec3) -> Self {
        Self {
            def: "cover".into(),
            threat,
            aim: None,
            eye_height: USUAL_EYE_HEIGHT,
            avoid: None,
            flank: None,
            other_threat: None,
        }
    }

    /// Cover against an enemy as it is remembered.
    pub fn against_known(known: &Known) -> Self {
        Self::new("cover".into(), known, USUAL_EYE_HEIGHT)
    }

    /// Goes by the [`CoverDef`] of this name.
    pub fn with_def(self, def: impl Into<DefName>) -> Self {
        Self { def: def.into(), ..self }
    }

    pub(super) fn new(def: DefName, known: &Known, eye_height: f32) -> Self {
        Self {
            def,
            threat: known.position,
            aim: Some(known.aim),
            eye_height,
            avoid: None,
            flank: None,
            other_threat: None,
        }
    }

    pub(super) fn threat_eye(&self, def: &CoverDef) -> Vec3 {
        self.threat + Vec3::Y * def.threat_eye_height
    }

    pub(super) fn walk_limit(&self, def: &CoverDef) -> f32 {
        if self.flank.is_some() { def.flank_distance } else { def.search_distance }
    }
}

/// A spot that counts against a threat, and how to fight from it.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cover {
    /// The spot that it stands for.
    pub spot: Spot,
    /// Its user's feet while hiding: the spot, moved onto the user's own navmesh.
    pub position: Vec3,
    /// Its user's feet while peeking. Behind low cover that is `position`.
    pub peek: Vec3,
    /// Metres that its user leans out from there, in world space.
    pub lean: Vec3,
    /// Where its user then looks and fires from.
    pub eye: Vec3,
    /// Higher is better.
    pub score: f32,
}

impl Cover {
    /// Whether its user crouches to hide.
    pub fn is_low(&self) -> bool {
        self.spot.height == CoverHeight::Low
    }
}
