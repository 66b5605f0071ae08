//! Which part of the world each entity is in. A character is in the one where it stands, and anything
//! else in the one that it hangs under.

use std::collections::BTreeSet;

use bevy::{ecs::entity::EntityHashMap, math::FloatOrd, prelude::*};

use super::{
    NeverUnloaded, WorldPart, entities_with,
    hierarchy::{ancestors, world_transform},
    registry::Registry,
    take::{describe, with_ids},
    thing::Standing,
};
use crate::sim::{DetailAnchor, Pose, SimId};

/// The roots of the parts that are there. One that has nothing under it yet is still on its way.
pub(super) fn roots(world: &World) -> Vec<(String, Entity)> {
    let filled =
        entities_with::<WorldPart>(world).filter(|it| world.get::<Children>(*it).is_some());
    let mut roots: Vec<_> =
        filled.filter_map(|it| Some((world.get::<WorldPart>(it)?.name.clone(), it))).collect();
    roots.sort_unstable();
    roots
}

pub(super) fn descendants(world: &World, root: Entity) -> Vec<Entity> {
    let (mut found, mut next) = (vec![root], 0);
    while let Some(&parent) = found.get(next) {
        found.extend(world.get::<Children>(parent).into_iter().flatten());
        next += 1;
    }
    found.split_off(1)
}

/// The interest points that are on any of these.
pub(super) fn points_on(world: &World, sources: &BTreeSet<SimId>) -> Vec<(SimId, Entity)> {
    let mut points = with_ids(world);
    points.retain(|(_, point)| source_of(world, *point).is_some_and(|it| sources.contains(&it)));
    points
}

fn source_of(world: &World, point: Entity) -> Option<SimId> {
    let registry = world.resource::<Registry>();
    registry.is_replaced(world.entity(point)).then_some(())?;
    describe(world, registry, point).ok()?.point()?.anchor
}

/// For each part's root, what is in it and has an id, in order of id.
pub(super) fn contents(world: &World) -> EntityHashMap<Vec<(SimId, Entity)>> {
    let boxes = roots(world).into_iter().filter_map(|(_, root)| {
        let part = world.get::<WorldPart>(root).filter(|part| part.has_bounds())?;
        let place = world_transform(world, root);
        let volume = FloatOrd((part.size * place.scale).element_product().abs());
        Some((volume, root, part, place.compute_affine().inverse()))
    });
    let mut boxes: Vec<_> = boxes.collect();
    // A house comes before the town round it.
    boxes.sort_by_key(|it| it.0);
    let part_of = |entity: Entity| {
        // What a character carries goes with it.
        let carriers = ancestors(world, entity).filter(|it| world.get::<Pose>(*it).is_some());
        let entity = carriers.last().unwrap_or(entity);
        let home = ancestors(world, entity).find_map(|it| Some((it, world.get::<WorldPart>(it)?)));
        let root = match world.get::<Pose>(entity) {
            None => home?.0,
            Some(_) => {
                let place = world_transform(world, entity).translation;
                let around = boxes
                    .iter()
                    .find(|(.., part, to_local)| part.holds(to_local.transform_point3(place)));
                around.map(|it| it.1).or(home.filter(|it| !it.1.has_bounds()).map(|it| it.0))?
            }
        };
        (!stays(world, entity)).then_some(root)
    };
    let all = with_ids(world);
    let placed = all.iter().filter_map(|&(id, entity)| Some((id, part_of(entity)?)));
    let placed: std::collections::BTreeMap<_, _> = placed.collect();
    let mut contents = EntityHashMap::<Vec<_>>::default();
    for (id, entity) in all {
        if let Some(root) = placed.get(&id).or_else(|| placed.get(&source_of(world, entity)?)) {
            contents.entry(*root).or_default().push((id, entity));
        }
    }
    contents
}

fn stays(world: &World, entity: Entity) -> bool {
    let (found, registry) = (world.entity(entity), world.resource());
    let is_player =
        || describe(world, registry, entity).is_ok_and(|it| it.standing() == Standing::Player);
    found.contains::<NeverUnloaded>()
        || found.contains::<Pose>() && (found.contains::<DetailAnchor>() || is_player())
}
