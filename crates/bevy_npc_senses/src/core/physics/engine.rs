//! Which engine an app has, and mistakes in how it was added.

use bevy::prelude::*;
use bevy_npc_senses_nav::Shape as Triangles;

#[cfg(feature = "avian")]
use super::avian;
#[cfg(feature = "rapier")]
use super::rapier;
use super::{BodyKind, SavedShape, WallSettings};
use crate::problems::Problems;

/// A physics engine. Each needs the feature of its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PhysicsEngine {
    /// `bevy_rapier3d`.
    #[cfg(feature = "rapier")]
    Rapier,
    /// `avian3d`.
    #[cfg(feature = "avian")]
    Avian,
}

/// Uses an item of an engine's module.
macro_rules! with {
    ($engine:expr, $($item:tt)*) => {
        match $engine {
            #[cfg(feature = "rapier")]
            PhysicsEngine::Rapier => rapier::$($item)*,
            #[cfg(feature = "avian")]
            PhysicsEngine::Avian => avian::$($item)*,
        }
    };
}

/// Rapier, if its feature is on.
impl Default for PhysicsEngine {
    fn default() -> Self {
        Self::ALL[0]
    }
}

impl PhysicsEngine {
    /// Those whose features are on.
    pub const ALL: &[Self] = &[
        #[cfg(feature = "rapier")]
        Self::Rapier,
        #[cfg(feature = "avian")]
        Self::Avian,
    ];

    /// The one whose plugin an app has.
    pub fn of(world: &World) -> Option<Self> {
        Self::all_of(world).next()
    }

    fn all_of(world: &World) -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(|engine| with!(engine, is_present(world)))
    }

    /// Adds it to an app without a window, to step once in each tick.
    #[cfg(feature = "scenario")]
    pub(crate) fn add_to(self, app: &mut App) {
        with!(self, add_to(app))
    }

    pub(super) fn shape_of(self, entity: EntityRef) -> Option<SavedShape> {
        with!(self, shape_of(entity))
    }

    pub(super) fn give_shape(self, entity: &mut EntityWorldMut, shape: &SavedShape) {
        with!(self, give_shape(entity, shape))
    }

    /// Makes a part of a level of an entity that has a collider.
    #[cfg_attr(not(feature = "scenario"), expect(dead_code))]
    pub(crate) fn give_body(self, entity: &mut EntityWorldMut, kind: BodyKind, is_sensor: bool) {
        with!(self, give_body(entity, kind, is_sensor))
    }

    /// Gives it a collider of these triangles, if they make one.
    #[cfg_attr(not(feature = "scenario"), expect(dead_code))]
    pub(crate) fn give_triangles(self, entity: &mut EntityWorldMut, triangles: &Triangles) {
        with!(self, give_triangles(entity, triangles))
    }
}

pub(crate) fn check_physics(world: &mut World) {
    let problems = world.resource::<Problems>();
    let Some(engine) = PhysicsEngine::of(world) else {
        let plugins = PhysicsEngine::ALL.iter().map(|engine| with!(engine, PLUGIN));
        let names = PhysicsEngine::ALL.iter().map(|engine| format!("{engine:?}"));
        return problems.report_once(Problems::NO_GROUND, || {
            format!(
                "{} is missing, so there are no walls and no floor: add `{}`. For another engine, turn \
                 on this library's feature of its name",
                Vec::from_iter(names).join(" or "),
                Vec::from_iter(plugins).join("` or `")
            )
        });
    };
    if let Some(other) = PhysicsEngine::all_of(world).nth(1) {
        problems.report(format!(
            "the app has both {engine:?} and {other:?}, and characters heed only {engine:?}'s colliders"
        ));
    }
    let filters = world.resource::<WallSettings>().filters();
    for (other, field, _) in filters.filter(|(other, ..)| *other != engine) {
        problems.report(format!(
            "`WallSettings::{field}` does nothing, as it is for {other:?} and the app has {engine:?}"
        ));
    }
    with!(engine, start(world))
}
