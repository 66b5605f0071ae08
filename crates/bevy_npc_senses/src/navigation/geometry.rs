//! Keeps a copy of the colliders that are baked, and notes what has changed.

use std::sync::Arc;

use bevy::prelude::*;
use bevy_npc_senses_nav::Shape;
use bevy_rapier3d::{
    parry::{math::Pose as Placement, shape::SharedShape},
    plugin::context::{DefaultRapierContext, RapierContextColliders, RapierRigidBodySet},
    prelude::{Collider, RapierColliderHandle, RigidBody, Sensor},
    rapier::geometry::ColliderHandle,
};

use super::{Door, NavSettings, triangles::triangulate};
use crate::{
    sim::{Pose, Problems, mix},
    walls::{Veil, WallSettings},
};

/// Overrides whether a collider, and those below it, go into the navmesh. Without it, all do but
/// dynamic bodies, sensors, veils, characters and doors.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[component(immutable)]
#[reflect(Component)]
pub enum NavBaking {
    /// Baked, and baked again whenever it moves.
    Always,
    /// Left out.
    Never,
}

/// Triangles, and a hash of them that orders them the same way in every run.
#[derive(Clone)]
pub(super) struct Piece {
    pub hash: u64,
    pub shape: Arc<Shape>,
}

#[derive(Resource, Default)]
pub(super) struct Geometry {
    /// By the index of Rapier's handle.
    slots: Vec<Option<Slot>>,
    markers_changed: bool,
    /// Ticks in a row on which there were colliders that Rapier had not seen.
    unseen_for: u32,
    pub added: Vec<Piece>,
    pub removed: Vec<Piece>,
}

struct Slot {
    handle: ColliderHandle,
    rule: Option<NavBaking>,
    present: bool,
    baked: Option<Box<Baked>>,
}

struct Baked {
    placement: Placement,
    shape: SharedShape,
    pieces: Vec<Piece>,
}

impl Geometry {
    /// In its default schedule, Rapier sees a new collider only after the frame's ticks.
    pub fn awaits_rapier(&self) -> bool {
        /// More than a frame has. A game that adds a collider on every tick is not waited for.
        const MOST_TICKS: u32 = 32;
        (1..=MOST_TICKS).contains(&self.unseen_for)
    }

    pub fn pieces(&self) -> impl Iterator<Item = &Piece> {
        self.slots.iter().flatten().flat_map(|slot| &slot.baked).flat_map(|baked| &baked.pieces)
    }
}

/// Which rule a collider falls under is cached, until any of the markers comes or goes.
pub(super) fn watch_markers(app: &mut App) {
    type Markers = (NavBaking, Door, Veil, Pose);
    app.add_observer(|_: On<Insert, Markers>, mut geometry: ResMut<Geometry>| {
        geometry.markers_changed = true
    })
    .add_observer(|_: On<Remove, Markers>, mut geometry: ResMut<Geometry>| {
        geometry.markers_changed = true
    });
}

pub(super) fn find_changes(
    physics: Query<(&RapierContextColliders, &RapierRigidBodySet), With<DefaultRapierContext>>,
    markers: Query<(Option<&ChildOf>, Option<&NavBaking>, Has<Door>, Has<Veil>, Has<Pose>)>,
    unseen: Query<
        (Entity, Option<&RigidBody>),
        (With<Collider>, Without<RapierColliderHandle>, Without<Sensor>),
    >,
    (settings, wall_settings, problems): (Res<NavSettings>, Res<WallSettings>, Res<Problems>),
    mut geometry: ResMut<Geometry>,
) {
    let Ok((colliders, bodies)) = physics.single() else { return };
    let rule_of = |mut entity: Entity| loop {
        let (parent, rule, door, veil, character) = markers.get(entity).ok()?;
        if let Some(rule) =
            rule.copied().or((door || veil || character).then_some(NavBaking::Never))
        {
            break Some(rule);
        }
        entity = parent?.parent();
    };
    let Geometry { slots, markers_changed, unseen_for, added, removed } = &mut *geometry;
    let any_unseen = unseen.iter().any(|(entity, body)| {
        body != Some(&RigidBody::Dynamic) && rule_of(entity) != Some(NavBaking::Never)
    });
    *unseen_for = if any_unseen { unseen_for.saturating_add(1) } else { 0 };
    let markers_changed = std::mem::take(markers_changed);
    for (handle, collider) in colliders.colliders.iter() {
        let (index, entity) = (
            handle.into_raw_parts().0 as usize,
            RapierContextColliders::entity_from_collider(collider),
        );
        if slots.len() <= index {
            slots.resize_with(index + 1, || None);
        }
        let slot = slots[index].get_or_insert_with(|| Slot {
            handle,
            rule: rule_of(entity),
            present: true,
            baked: None,
        });
        if markers_changed || slot.handle != handle {
            (slot.handle, slot.rule) = (handle, rule_of(entity));
        }
        slot.present = true;
        let is_dynamic = || {
            collider
                .parent()
                .and_then(|body| bodies.bodies.get(body))
                .is_some_and(|body| body.is_dynamic())
        };
        let wanted = match slot.rule {
            Some(rule) => rule == NavBaking::Always && collider.is_enabled(),
            None => !collider.is_sensor() && wall_settings.admits(collider) && !is_dynamic(),
        };
        let current = |baked: &Baked| {
            same_place(baked.placement, *collider.position())
                && Arc::ptr_eq(&baked.shape.0, &collider.shared_shape().0)
        };
        removed.extend(
            slot.baked
                .take_if(|baked| !wanted || !current(baked))
                .into_iter()
                .flat_map(|baked| baked.pieces),
        );
        if wanted && slot.baked.is_none() {
            let shapes =
                triangulate(collider.shape(), *collider.position(), settings.half_space_extent)
                    .unwrap_or_else(|error| {
                        problems.report(format!(
                            "the collider of {entity} is left out of the navmesh: {error}"
                        ));
                        Vec::new()
                    });
            let pieces: Vec<_> = shapes
                .into_iter()
                .map(|shape| Piece { hash: hash(&shape), shape: Arc::new(shape) })
                .collect();
            added.extend_from_slice(&pieces);
            slot.baked = Some(Box::new(Baked {
                placement: *collider.position(),
                shape: collider.shared_shape().clone(),
                pieces,
            }));
        }
    }
    for slot in slots {
        let gone = slot.take_if(|slot| !std::mem::take(&mut slot.present));
        removed.extend(gone.and_then(|slot| slot.baked).into_iter().flat_map(|baked| baked.pieces));
    }
}

/// Bit for bit, so that a NaN pose does not count as a change on every tick.
fn same_place(a: Placement, b: Placement) -> bool {
    let bits = |place: Placement| {
        (
            place.translation.to_array().map(f32::to_bits),
            place.rotation.to_array().map(f32::to_bits),
        )
    };
    bits(a) == bits(b)
}

fn hash(shape: &Shape) -> u64 {
    let coordinates = shape.vertices().iter().flat_map(Vec3::to_array).map(f32::to_bits);
    coordinates.chain(shape.triangles().iter().flatten().copied()).map(u64::from).fold(0, mix)
}
