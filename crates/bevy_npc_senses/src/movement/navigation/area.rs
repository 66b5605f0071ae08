//! Ground of a kind of its own.

use bevy::prelude::*;
use bevy_npc_senses_nav::Volume;
use serde::{Deserialize, Serialize};

use crate::{defs::DefName, sim::SimId};

/// A box round this entity whose ground costs more or less to cross, such as water, a road or a
/// fire. Changing it needs no bake, but lays the navmesh out again and has everyone plan afresh.
#[derive(Component, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(Transform, SimId)]
#[non_exhaustive]
#[doc(alias = "nav modifier volume", alias = "path cost")]
pub struct NavArea {
    /// What a [`NavAgentDef`](super::NavAgentDef) calls it.
    pub kind: DefName,
    /// Its full size in metres, before its transform's scale.
    pub size: Vec3,
    /// What a metre in it counts as, from 0.01 to 1,000, for an agent whose def does not say.
    /// Infinity keeps them out.
    pub cost: f32,
}

/// A cube of 2 m, as an empty is in Blender, that costs nothing more.
impl Default for NavArea {
    fn default() -> Self {
        Self::new("", Vec3::splat(2.0), 1.0)
    }
}

impl NavArea {
    /// An area of this full size in metres, in which a metre counts as `cost`.
    pub fn new(kind: impl Into<DefName>, size: Vec3, cost: f32) -> Self {
        Self { kind: kind.into(), size, cost }
    }

    /// Paths run along its sides, so those are moved a little towards the cheaper ground.
    pub(crate) fn volume(&self, place: &Transform) -> Volume {
        const MARGIN: f32 = 0.02;
        let half = (self.size * place.scale).abs() / 2.0 + MARGIN.copysign(self.cost - 1.0);
        Volume::new(place.translation, half.max(Vec3::ZERO), place.rotation)
    }
}
