//! Rays against the Rapier world, and the markers that say what a collider lets through.

mod sight;
mod sound;

use std::ops::ControlFlow;

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_rapier3d::{
    parry::query::{DefaultQueryDispatcher, Ray},
    plugin::context::{
        DefaultRapierContext, RapierContextColliders, RapierContextSimulation, RapierRigidBodySet,
    },
    prelude::CollisionGroups,
    rapier::{geometry::Collider, pipeline::QueryFilter},
};

pub use self::sight::SightLine;
pub(crate) use self::{sight::Suspect, sound::Muffling};
use crate::{faction::Faction, navigation::Door, sim::Pose};

/// Sight passes through this collider, and its children. It still muffles sound and stops shots.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component)]
pub struct Glass;

/// Smoke or foliage: this collider, usually a sensor, weakens sight instead of blocking it.
#[derive(Component, Clone, Copy, Debug, Reflect)]
#[reflect(Component)]
pub struct Veil {
    /// The share of sight that gets through, from 0 to 1.
    pub clarity: f32,
}

/// No sound passes straight through this collider, or its children.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component)]
pub struct Soundproof;

/// Which colliders characters take notice of.
#[derive(Resource, Clone, Debug, Reflect)]
#[reflect(Resource)]
#[non_exhaustive]
pub struct WallSettings {
    /// Only colliders that would collide with these groups block rays or are baked. `None` is all.
    pub groups: Option<CollisionGroups>,
    /// Metres. Surfaces closer together than this along a sound's way count as one wall.
    pub wall_thickness: f32,
}

impl Default for WallSettings {
    fn default() -> Self {
        Self { groups: None, wall_thickness: 0.6 }
    }
}

impl WallSettings {
    pub(crate) fn admits(&self, collider: &Collider) -> bool {
        collider.is_enabled()
            && self.groups.is_none_or(|groups| collider.collision_groups().test(groups.into()))
    }
}

/// What a collider is, going by its own entity and those above it.
#[derive(Default)]
struct Surface {
    own: bool,
    glass: bool,
    soundproof: bool,
    veil: Option<f32>,
    character: bool,
    faction: Option<Faction>,
    closed_door: Option<Entity>,
}

/// Casts rays against the level as it stood after this tick's physics step.
#[derive(SystemParam)]
pub struct Walls<'w, 's> {
    physics: Query<
        'w,
        's,
        (
            &'static RapierContextSimulation,
            &'static RapierContextColliders,
            &'static RapierRigidBodySet,
        ),
        With<DefaultRapierContext>,
    >,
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
            Has<Pose>,
        ),
    >,
    settings: Res<'w, WallSettings>,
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
        let wall = self.each_crossed(prop, to, |entity, collider| {
            let holds_prop = || {
                collider.shape().is_convex()
                    && collider.shape().contains_point(collider.position(), prop)
            };
            match self.surface(entity, &[]) {
                Some(surface)
                    if surface.is_solid(collider) && !self.is_loose(collider) && !holds_prop() =>
                {
                    ControlFlow::Break(())
                }
                _ => ControlFlow::Continue(()),
            }
        });
        wall.is_some()
    }

    /// Whether a collider belongs to a dynamic body.
    fn is_loose(&self, collider: &Collider) -> bool {
        let bodies = self.physics.single().map(|(_, _, bodies)| &bodies.bodies);
        collider
            .parent()
            .and_then(|body| bodies.ok()?.get(body))
            .is_some_and(|body| body.is_dynamic())
    }

    /// `None` for a collider that rays ignore: one of `own`, or an open door's.
    fn surface(&self, collider: Entity, own: &[Entity]) -> Option<Surface> {
        let mut surface = Surface::default();
        let mut next = Some(collider);
        while let Some(entity) = next {
            // A despawned collider lingers in Rapier until its next step.
            let (parent, faction, door, veil, glass, soundproof, character) =
                self.markers.get(entity).ok()?;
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
            surface.faction = surface.faction.or(faction.copied());
            next = parent.map(ChildOf::parent);
        }
        (!surface.own).then_some(surface)
    }

    /// Visits the colliders that a segment touches, in no set order, until `visit` breaks.
    fn each_crossed<T>(
        &self,
        from: Vec3,
        to: Vec3,
        mut visit: impl FnMut(Entity, &Collider) -> ControlFlow<T>,
    ) -> Option<T> {
        let ray = segment(from, to)?;
        self.near_segment(ray, Vec3::ZERO)?
            .map(|(_, collider)| collider)
            .filter(|collider| self.settings.admits(collider) && crosses(&ray, collider))
            .try_for_each(|collider| {
                visit(RapierContextColliders::entity_from_collider(collider), collider)
            })
            .break_value()
    }

    /// The colliders whose boxes come within `girth` of a segment along each axis, with their indices.
    fn near_segment(
        &self,
        ray: Ray,
        girth: Vec3,
    ) -> Option<impl Iterator<Item = (u32, &Collider)>> {
        let (simulation, colliders, bodies) = self.physics.single().ok()?;
        let (low, high) = (Vec3A::from(ray.origin + girth), Vec3A::from(ray.origin - girth));
        let inverse = Vec3A::from(ray.dir).recip().clamp(Vec3A::MIN, Vec3A::MAX);
        let pipeline = simulation.broad_phase.as_query_pipeline(
            &DefaultQueryDispatcher,
            &bodies.bodies,
            &colliders.colliders,
            QueryFilter::new(),
        );
        // Rapier's own ray queries divide at each node and work out a normal for each hit.
        let leaves = pipeline.bvh.leaves(move |node| {
            let near = (Vec3A::from(node.mins()) - low) * inverse;
            let far = (Vec3A::from(node.maxs()) - high) * inverse;
            near.min(far).max_element().max(0.0) <= near.max(far).min_element().min(1.0)
        });
        Some(leaves.filter_map(|leaf| Some((leaf, colliders.colliders.get_unknown_gen(leaf)?.0))))
    }
}

/// A ray that ends at 1, if it can be cast: Rapier does not check its inputs.
fn segment(from: Vec3, to: Vec3) -> Option<Ray> {
    let way = to - from;
    (way.is_finite() && way.length_squared() >= 1e-8).then(|| Ray::new(from, way))
}

fn crosses(segment: &Ray, collider: &Collider) -> bool {
    collider.shape().intersects_ray(collider.position(), segment, 1.0)
}

impl Surface {
    fn is_solid(&self, collider: &Collider) -> bool {
        !collider.is_sensor() && !self.character && self.veil.is_none()
    }
}
