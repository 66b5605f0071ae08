//! All that the library asks of Rapier. No other module names it, but `scenario`, which builds levels.

mod bodies;
mod changes;
mod mend;
mod part;
mod saved_shape;
mod setup;
mod solid;
mod solids;
mod triangles;

use bevy::prelude::*;
use bevy_rapier3d::{plugin::PhysicsSet, prelude::CollisionGroups};

pub(crate) use self::{
    bodies::Bodies,
    changes::{SolidChanges, watch_changes},
    mend::mend,
    part::Part,
    saved_shape::{
        SavedShape, TYPE_PREFIX, has_collider, is_derived, is_refilled, is_shape, solid_entities,
    },
    setup::check_physics,
    solid::{PlacedShape, Segment, Solid, SolidId, Stretches},
    solids::Solids,
};

/// Where Rapier takes in what has changed.
pub(crate) const SYNC: PhysicsSet = PhysicsSet::SyncBackend;
/// Where it has stepped, and hands back the result.
pub(crate) const WRITEBACK: PhysicsSet = PhysicsSet::Writeback;

/// Which colliders characters take notice of.
#[derive(Resource, Clone, Debug, Reflect)]
#[type_path = "bevy_npc_senses::walls"]
#[reflect(Resource)]
#[non_exhaustive]
pub struct WallSettings {
    /// Only colliders that would collide with these groups block rays or are baked. `None` is all.
    pub groups: Option<CollisionGroups>,
    /// Metres. Surfaces closer together than this along a sound's way count as one wall.
    pub wall_thickness: f32,
    /// Whether sound passes over walls that have open air above them. Turn it off for levels whose
    /// roofs are left out so that the camera can see in.
    pub sound_over_walls: bool,
}

impl Default for WallSettings {
    fn default() -> Self {
        Self { groups: None, wall_thickness: 0.6, sound_over_walls: true }
    }
}
