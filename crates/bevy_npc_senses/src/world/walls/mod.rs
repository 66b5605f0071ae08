//! Rays against the level's colliders, and the markers that say what a collider lets through.

mod gaps;
mod sight;
mod sound;
mod touch;

use std::ops::ControlFlow;

use bevy::{
    ecs::{entity_disabling::Disabled, system::SystemParam},
    prelude::*,
};

pub use self::{gaps::Opening, sight::SightLine};
pub(crate) use self::{
    gaps::{Gap, Openings, SKIN},
    sight::LastBlocker,
    sound::Muffling,
};
pub use crate::physics::{PhysicsEngine, WallSettings};
use crate::{
    door::Door,
    faction::{Faction, Party},
    physics::{Segment, Solid, Solids},
    sim::{Carries, Pose},
};

/// Sight passes through this collider, and its children. It still muffles sound and stops shots.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
pub struct Glass;

/// Smoke or foliage: this collider, usually a sensor, weakens sight instead of blocking it.
#[derive(Component, Clone, Copy, Debug, Reflect)]
#[reflect(Component, Default)]
pub struct Veil {
    /// The share of sight that gets through, from 0 to 1.
    pub clarity: f32,
}

impl Default for Veil {
    fn default() -> Self {
        Self { clarity: 0.5 }
    }
}

/// No sound passes through or over this collider, or its children.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
pub struct Soundproof;

/// What a collider is, going by its own entity and those above it.
#[derive(Default)]
struct Surface {
    own: bool,
    glass: bool,
    soundproof: bool,
    veil: Option<f32>,
    character: bool,
    party: Option<Party>,
    closed_door: Option<Entity>,
}

/// Casts rays against the level as it stood at the start of this tick.
#[derive(SystemParam)]
pub struct Walls<'w, 's> {
    solids: Solids<'w, 's>,
    markers: Query<
        'w,
        's,
        (
            Option<&'static ChildOf>,
            Option<&'static Faction>,
            Option<&'static Door>,
            Option<&'static Veil>,
            Has<Glass>,
            Has<Soundproof>,
            (Has<Pose>, Option<&'static Carries>, Has<Disabled>),
        ),
    >,
}

impl Walls<'_, '_> {
    /// A collider between two points that would stop a shot: glass does; characters, triggers and
    /// veils do not.
    pub fn solid_between(&self, from: Vec3, to: Vec3) -> Option<Entity> {
        self.each_crossed(from, to, |entity, collider| match self.surface(entity, &[]) {
            Some(surface) if surface.is_solid(collider) => ControlFlow::Break(entity),
            _ => ControlFlow::Continue(()),
        })
    }

    /// Like [`Self::solid_between`], for a start that may be inside the prop that it belongs to.
    pub(crate) fn walled_off(&self, prop: Vec3, to: Vec3) -> bool {
        let wall = self.each_crossed(prop, to, |entity, solid| {
            let is_wall = self.surface(entity, &[]).is_some_and(|surface| surface.is_solid(solid))
                && !self.solids.is_loose(solid)
                && !solid.encloses(prop);
            if is_wall { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        wall.is_some()
    }

    /// `None` for a collider that rays ignore: one of `own`, an open door's or a disabled character's.
    fn surface(&self, collider: Entity, own: &[Entity]) -> Option<Surface> {
        let mut surface = Surface::default();
        let mut next = Some(collider);
        while let Some(entity) = next {
            // A despawned collider lingers in the engine until its next step.
            let (parent, faction, door, veil, glass, soundproof, (character, carries, disabled)) =
                self.markers.get(entity).ok()?;
            if character && disabled {
                return None;
            }
            if let Some(&Carries(rider)) = carries
                && let Ok((_, faction, ..)) = self.markers.get(rider)
            {
                surface.character = true;
                surface.own |= own.contains(&rider);
                surface.party =
                    surface.party.or(faction.map(|&faction| Party { entity: rider, faction }));
            }
            match door {
                Some(door) if !door.is_open() => surface.closed_door = Some(entity),
                Some(_) if entity == collider => return None,
                _ => {}
            }
            surface.own |= own.contains(&entity);
            surface.glass |= glass;
            surface.soundproof |= soundproof;
            surface.character |= character;
            surface.veil = surface.veil.or(veil.map(|veil| veil.clarity));
            surface.party = surface.party.or(faction.map(|&faction| Party { entity, faction }));
            next = parent.map(ChildOf::parent);
        }
        (!surface.own).then_some(surface)
    }

    /// Visits the colliders that a segment touches, in no set order, until `visit` breaks.
    fn each_crossed<T>(
        &self,
        from: Vec3,
        to: Vec3,
        mut visit: impl FnMut(Entity, Solid) -> ControlFlow<T>,
    ) -> Option<T> {
        let segment = Segment::new(from, to)?;
        let mut found = None;
        self.solids.any_near(from, to - from, Vec3::ZERO, |solid| {
            if solid.is_admitted && solid.crosses(&segment) {
                found = visit(solid.entity, solid).break_value();
            }
            found.is_some()
        });
        found
    }
}

impl Surface {
    fn is_solid(&self, solid: Solid) -> bool {
        !solid.is_sensor && !self.character && self.veil.is_none()
    }
}
