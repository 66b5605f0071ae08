//! Avian's colliders, where their transforms are now.
//!
//! Avian's own trees are refreshed only in its step, which comes after the library's. They would be a tick
//! behind, wrong just after a load, and stale while physics is paused. The shapes are shared, not copied.

use std::{collections::BTreeSet, sync::Arc};

use avian3d::{
    parry::{
        bounding_volume::Aabb,
        partitioning::{Bvh, BvhBuildStrategy},
        shape::SharedShape,
    },
    physics_transform::PhysicsTransformConfig,
    prelude::*,
};
use bevy::{
    ecs::{
        entity::{EntityHashMap, EntityHashSet},
        entity_disabling::Disabled,
    },
    prelude::*,
};

use super::{Tree, kind_of, world_transform};
use crate::physics::{
    BodyKind, Pose, Solid, SolidId, WallSettings,
    solids::{SolidSet, Sweep},
};

/// Metres from the origin at which boxes are cut off. A half-space's has no finite volume.
const FARTHEST: f32 = 1e7;
/// Metres by which a box is larger than its shape, so that a flat one is not missed.
const MARGIN: f32 = 0.001;
/// How many moves wear the tree as much as a box that comes or goes.
const NEW_BOX: usize = 32;
/// The sides that Avian gives a round shape that is scaled unevenly.
const SIDES: u32 = 10;

#[derive(Resource, Default)]
pub(crate) struct Colliders {
    slots: Vec<Option<Slot>>,
    free: Vec<u32>,
    indices: EntityHashMap<u32>,
    generation: u32,
    /// Nothing is taken out until it is built afresh, as parry's `remove` needs a refit of it all.
    tree: Bvh,
    /// Each change makes the tree worse. This counts them since then.
    wear: usize,
    /// The entities that have, or have had, a collider below them.
    above: EntityHashSet,
}

struct Slot {
    id: SolidId,
    entity: Entity,
    pose: Pose,
    shape: SharedShape,
    /// What that was made from.
    source: (SharedShape, Vec3),
    layers: CollisionLayers,
    is_sensor: bool,
    is_enabled: bool,
    body: Option<(BodyKind, Vec3, f32)>,
}

/// Entities that have gained or lost a component that matters.
#[derive(Resource, Default)]
pub(super) struct Touched(Vec<Entity>);

/// The indices of those that have changed since the last look, unless some have come or gone.
#[derive(Resource, Default)]
pub(crate) struct Changes(Option<BTreeSet<u32>>);

impl Changes {
    pub fn take(&mut self) -> Option<Vec<u32>> {
        self.0.replace(default()).map(Vec::from_iter)
    }
}

pub(super) fn watch(world: &mut World) {
    type Own = (Collider, Sensor, ColliderDisabled, CollisionLayers, ColliderOf);
    type Wider = (RigidBody, Sleeping, Disabled, ChildOf);
    world.init_resource::<Colliders>();
    world.init_resource::<Touched>();
    world.add_observer(|it: On<Insert, (Own, Wider)>, mut touched: ResMut<Touched>| {
        touched.0.push(it.entity)
    });
    world.add_observer(|it: On<Remove, (Own, Wider)>, mut touched: ResMut<Touched>| {
        touched.0.push(it.entity)
    });
}

type Moved = Or<(Changed<Transform>, Changed<LinearVelocity>)>;

pub(super) fn refresh(
    (mut colliders, mut touched): (ResMut<Colliders>, ResMut<Touched>),
    (changed, moved): (
        Query<Entity, (With<Collider>, Or<(Changed<Collider>, Moved)>)>,
        Query<Entity, (With<Children>, Moved)>,
    ),
    parts: Query<(
        &Collider,
        &CollisionLayers,
        Option<&ColliderOf>,
        Has<Sensor>,
        Has<ColliderDisabled>,
    )>,
    bodies: Query<(&RigidBody, &LinearVelocity, &AngularVelocity, Has<Sleeping>)>,
    (tree, children): (Tree, Query<&Children, Allow<Disabled>>),
    (config, mut changes): (Option<Res<PhysicsTransformConfig>>, Option<ResMut<Changes>>),
) {
    let (colliders, due) = (&mut *colliders, &mut touched.0);
    due.extend(changed.iter().chain(moved.iter().filter(|it| colliders.above.contains(it))));
    colliders.add_those_below(due, &children);
    for entity in due.drain(..) {
        let found = parts.get(entity).ok().zip(world_transform(&tree, entity));
        let Some(((collider, &layers, owner, is_sensor, is_disabled), world)) =
            found.filter(|(_, world)| world.is_finite() && world.rotation.length() > 0.0)
        else {
            if colliders.remove(entity)
                && let Some(changes) = &mut changes
            {
                changes.0 = None;
            }
            continue;
        };
        let follows_scale = config.as_ref().is_none_or(|it| it.transform_to_collider_scale);
        let scale = if follows_scale { world.scale } else { collider.scale() }.abs();
        let body =
            owner.and_then(|it| bodies.get(it.body).ok()).map(|(body, linear, angular, sleeps)| {
                if sleeps {
                    (kind_of(body), Vec3::ZERO, 0.0)
                } else {
                    (kind_of(body), linear.0, angular.length())
                }
            });
        let (id, old) = colliders.take_slot(entity);
        let (shape, source) = scaled(collider, scale, old.as_ref());
        let pose = Pose::from_parts(world.translation, world.rotation.normalize());
        let slot = Slot {
            id,
            entity,
            pose,
            shape,
            source,
            layers,
            is_sensor,
            is_enabled: !is_disabled,
            body,
        };
        match changes.as_mut().map(|it| &mut it.0) {
            Some(Some(indices)) if old.is_some() => _ = indices.insert(id.index),
            Some(indices) => *indices = None,
            None => {}
        }
        colliders.put(slot, old);
        let parent = |it: &Entity| Some(tree.get(*it).ok()?.1?.parent());
        colliders.above.extend(std::iter::successors(parent(&entity), parent));
    }
    if colliders.wear > NEW_BOX * colliders.count() / 2 {
        let boxes = colliders.slots.iter().flatten().map(|it| (it.id.index as usize, it.bounds()));
        colliders.tree = match colliders.count() {
            // For so few, parry's builder takes their indices to start at 0.
            ..=2 => boxes.fold(Bvh::new(), |mut tree, (index, bounds)| {
                tree.insert(bounds, index as u32);
                tree
            }),
            _ => Bvh::from_iter(BvhBuildStrategy::Binned, boxes),
        };
        colliders.wear = 0;
    }
}

/// A collider's shape at a scale, and what that is made from. Avian scales it only in its next step.
fn scaled(
    collider: &Collider,
    scale: Vec3,
    old: Option<&Slot>,
) -> (SharedShape, (SharedShape, Vec3)) {
    let is_alike = |other: Vec3| other.abs().abs_diff_eq(scale, 1e-5 * scale.max_element());
    let is_current =
        |it: &&Slot| Arc::ptr_eq(&it.source.0.0, &collider.shape().0) && is_alike(it.source.1);
    if let Some(old) = old.filter(is_current) {
        return (old.shape.clone(), old.source.clone());
    }
    let mut collider = collider.clone();
    // A scale that is uneven only by rounding makes a coarse polyhedron of a ball.
    let is_coarse = collider.shape_scaled().shape_type() != collider.shape().shape_type();
    if !is_alike(collider.scale()) || is_coarse {
        let scale =
            [Vec3::ONE, Vec3::splat(scale.x)].into_iter().find(|it| is_alike(*it)).unwrap_or(scale);
        collider.set_scale(scale, SIDES);
    }
    (collider.shape_scaled().clone(), (collider.shape().clone(), scale))
}

impl Colliders {
    /// Leaves each once, in an order that is the same in every run.
    fn add_those_below(
        &mut self,
        due: &mut Vec<Entity>,
        children: &Query<&Children, Allow<Disabled>>,
    ) {
        let (mut next, mut opened) = (0, EntityHashSet::default());
        while let Some(&entity) = due.get(next) {
            next += 1;
            match children.get(entity) {
                Ok(below) if self.above.contains(&entity) && opened.insert(entity) => {
                    due.extend(below)
                }
                Ok(_) => {}
                Err(_) => _ = self.above.remove(&entity),
            }
        }
        due.sort_unstable();
        due.dedup();
    }

    fn take_slot(&mut self, entity: Entity) -> (SolidId, Option<Slot>) {
        if let Some(old) = self.indices.get(&entity).and_then(|it| self.slots[*it as usize].take())
        {
            return (old.id, Some(old));
        }
        let index = self.free.pop().unwrap_or(self.slots.len() as u32);
        self.slots.resize_with(self.slots.len().max(index as usize + 1), || None);
        self.indices.insert(entity, index);
        self.generation = self.generation.wrapping_add(1);
        (SolidId { index, generation: self.generation }, None)
    }

    fn put(&mut self, slot: Slot, old: Option<Slot>) {
        let (index, wear) = (slot.id.index, if old.is_some() { 1 } else { NEW_BOX });
        if !old.is_some_and(|old| old.pose == slot.pose && Arc::ptr_eq(&old.shape.0, &slot.shape.0))
        {
            self.tree.insert(slot.bounds(), index);
            self.wear += wear;
        }
        self.slots[index as usize] = Some(slot);
    }

    fn remove(&mut self, entity: Entity) -> bool {
        let Some(index) = self.indices.remove(&entity) else { return false };
        self.slots[index as usize] = None;
        self.wear += NEW_BOX;
        self.free.push(index);
        true
    }
}

impl Slot {
    fn bounds(&self) -> Aabb {
        let (bounds, limit) = (self.shape.compute_aabb(&self.pose), Vec3::splat(FARTHEST));
        Aabb::new(
            (bounds.mins - MARGIN).max(-limit).min(limit),
            (bounds.maxs + MARGIN).min(limit).max(-limit),
        )
    }

    #[inline]
    fn solid(&self, settings: &WallSettings) -> Solid<'_> {
        let &Self { id, entity, is_sensor, is_enabled, layers, .. } = self;
        let is_admitted = is_enabled && settings.layers.is_none_or(|it| it.interacts_with(layers));
        Solid {
            id,
            entity,
            is_sensor,
            is_enabled,
            is_admitted,
            form: &self.shape,
            pose: &self.pose,
        }
    }
}

impl SolidSet for Colliders {
    fn count(&self) -> usize {
        self.indices.len()
    }

    fn at_index(&self, index: u32, settings: &WallSettings) -> Option<Solid<'_>> {
        Some(self.slots.get(index as usize)?.as_ref()?.solid(settings))
    }

    fn any<'a>(
        &'a self,
        sweep: Option<&Sweep>,
        settings: &WallSettings,
        visit: &mut dyn FnMut(Solid<'a>) -> bool,
    ) {
        let Some(sweep) = sweep else {
            self.slots.iter().flatten().any(|slot| visit(slot.solid(settings)));
            return;
        };
        let leaves = self.tree.leaves(|node| sweep.touches(node.mins(), node.maxs()));
        leaves.filter_map(|leaf| self.at_index(leaf, settings)).any(visit);
    }

    fn body_of(&self, solid: SolidId) -> Option<(BodyKind, Vec3, f32)> {
        self.slots.get(solid.index as usize)?.as_ref()?.body
    }
}
