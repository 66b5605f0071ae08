//! All that the library asks of a physics engine. No other module names one.
//!
//! An engine implements [`solids::SolidSet`] and [`bodies::BodySet`], and has a few functions that
//! [`PhysicsEngine`] calls.

#[cfg(not(any(feature = "rapier", feature = "avian")))]
compile_error!("bevy_npc_senses needs a physics engine: turn on its feature `rapier` or `avian`");

#[cfg(feature = "avian")]
mod avian;
mod bodies;
mod easing;
mod engine;
mod part;
#[cfg(feature = "rapier")]
mod rapier;
mod saved_shape;
mod solid;
mod solids;

use bevy::prelude::*;

#[cfg(not(feature = "rapier"))]
use self::avian::parry::math::Pose;
pub use self::engine::PhysicsEngine;
#[cfg(feature = "rapier")]
use self::rapier::parry::math::Pose;
pub(crate) use self::{
    bodies::{Bodies, BodyKind},
    easing::{forget_easing, true_transform},
    engine::check_physics,
    part::Part,
    saved_shape::{
        ComponentRole, SavedShape, TYPE_PREFIXES, has_collider, role_of, solid_entities,
    },
    solid::{PlacedShape, Segment, Solid, SolidId, Stretches},
    solids::{SolidChanges, Solids, watch_changes},
};

/// The engine's part of `FixedUpdate`.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum PhysicsStep {
    /// It takes in what has changed.
    Sync,
    /// After this, rays see the world as it is.
    Writeback,
}

/// On a kinematic body whose transform the library sets, so that what rests on it is carried along.
#[derive(Component, Default)]
pub(crate) struct Driven;

pub(crate) fn plugin(app: &mut App) {
    #[cfg(feature = "rapier")]
    rapier::plugin(app);
    easing::plugin(app);
}

/// Which colliders characters take notice of.
#[derive(Resource, Clone, Debug, Reflect)]
#[type_path = "bevy_npc_senses::walls"]
#[reflect(Resource)]
#[non_exhaustive]
pub struct WallSettings {
    /// On Rapier, only colliders that would collide with these groups block rays or are baked. `None` is all.
    #[cfg(feature = "rapier")]
    #[reflect(default)]
    pub groups: Option<bevy_rapier3d::prelude::CollisionGroups>,
    /// On Avian, only colliders that would collide with these layers block rays or are baked. `None` is all.
    #[cfg(feature = "avian")]
    #[reflect(default)]
    pub layers: Option<avian3d::prelude::CollisionLayers>,
    /// Metres. Surfaces closer together than this along a sound's way count as one wall.
    pub wall_thickness: f32,
    /// Whether sound passes over walls that have open air above them. Turn it off for levels whose
    /// roofs are left out so that the camera can see in.
    pub sound_over_walls: bool,
}

impl Default for WallSettings {
    fn default() -> Self {
        Self {
            #[cfg(feature = "rapier")]
            groups: None,
            #[cfg(feature = "avian")]
            layers: None,
            wall_thickness: 0.6,
            sound_over_walls: true,
        }
    }
}

impl WallSettings {
    /// The filters that are set: the engine that each is for, its field, and the component that it tests.
    pub(crate) fn filters(&self) -> impl Iterator<Item = (PhysicsEngine, &str, &str)> {
        let filters = [
            #[cfg(feature = "rapier")]
            self.groups.map(|_| (PhysicsEngine::Rapier, "groups", "CollisionGroups")),
            #[cfg(feature = "avian")]
            self.layers.map(|_| (PhysicsEngine::Avian, "layers", "CollisionLayers")),
        ];
        filters.into_iter().flatten()
    }
}
