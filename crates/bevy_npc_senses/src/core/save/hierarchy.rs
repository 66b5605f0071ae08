//! Describes an entity's parent for a save, and finds it again.

use std::cell::OnceCell;

use bevy::{ecs::entity::EntityHashMap, prelude::*};

use super::{entities_with, format::Parent};
use crate::sim::SimId;

/// Nearest first.
pub(super) fn ancestors(world: &World, entity: Entity) -> impl Iterator<Item = Entity> {
    let above = |entity: &Entity| world.get::<ChildOf>(*entity).map(ChildOf::parent);
    std::iter::successors(above(&entity), above)
}

fn name_of(world: &World, entity: Entity) -> &str {
    world.get::<Name>(entity).map_or("", Name::as_str)
}

/// `GlobalTransform` is stale between a spawn or a tick and the end of the frame.
pub(super) fn world_transform(world: &World, entity: Entity) -> Transform {
    let locals = [entity].into_iter().chain(ancestors(world, entity));
    let locals = locals.map_while(|entity| world.get::<Transform>(entity).copied());
    locals.reduce(|below, above| above * below).unwrap_or_default()
}

/// `id_of` tells which entities are saved.
pub(super) fn parent_of(
    world: &World,
    entity: Entity,
    id_of: impl Fn(Entity) -> Option<SimId>,
) -> Option<Parent> {
    let above: Vec<_> = ancestors(world, entity).collect();
    Some(Parent {
        transform: world_transform(world, *above.first()?),
        path: above.iter().rev().map(|entity| name_of(world, *entity).to_owned()).collect(),
        anchor: above.iter().find_map(|entity| id_of(*entity)),
        unsaved: above.iter().take_while(|entity| id_of(**entity).is_none()).count(),
    })
}

/// Looks for parents that are not saved themselves.
pub(super) struct ParentFinder<'a> {
    pub world: &'a World,
    /// The entities that the load accounts for: each has its saved id, or 0 if it is to be removed.
    pub accounted: &'a EntityHashMap<SimId>,
    pub roots: OnceCell<Vec<Entity>>,
}

impl ParentFinder<'_> {
    /// The parent that `child` has now, in a save's terms.
    pub fn current(&self, child: Entity) -> Option<Parent> {
        parent_of(self.world, child, |entity| self.accounted.get(&entity).copied())
    }

    /// The node with the same names above it, up to `anchor` or a root. Of several, the one in the
    /// same place, and then the one that `child` is under already.
    pub fn find(
        &self,
        saved: &Parent,
        anchor: Option<Entity>,
        child: Option<Entity>,
    ) -> Option<Entity> {
        let current = child.and_then(|child| ancestors(self.world, child).next());
        if child.and_then(|child| self.current(child)).as_ref() == Some(saved) {
            return current;
        }
        let names = saved.path.get(saved.path.len().checked_sub(saved.unsaved)?..)?;
        let rank = |node: Entity| {
            (world_transform(self.world, node) == saved.transform, Some(node) == current)
        };
        let mut nodes: Vec<_> =
            self.descend(anchor, names).into_iter().map(|node| (rank(node), node)).collect();
        nodes.sort_unstable();
        let (best, node) = nodes.pop()?;
        let is_telling =
            best != (false, false) || anchor.is_some() || names.iter().any(|name| !name.is_empty());
        (is_telling && nodes.last().is_none_or(|(next, _)| *next < best)).then_some(node)
    }

    fn descend(&self, anchor: Option<Entity>, names: &[String]) -> Vec<Entity> {
        let children =
            |node: Entity| self.world.get::<Children>(node).into_iter().flatten().copied();
        let mut nodes = anchor.map_or_else(|| self.roots().to_vec(), |it| children(it).collect());
        for (depth, name) in names.iter().enumerate() {
            if depth > 0 {
                nodes = nodes.into_iter().flat_map(children).collect();
            }
            nodes.retain(|node| {
                name_of(self.world, *node) == name && !self.accounted.contains_key(node)
            });
        }
        nodes
    }

    fn roots(&self) -> &[Entity] {
        self.roots.get_or_init(|| {
            let is_root = |entity: &Entity| self.world.get::<ChildOf>(*entity).is_none();
            // A level's root may have no transform of its own.
            let bare = entities_with::<Children>(self.world)
                .filter(|entity| self.world.get::<Transform>(*entity).is_none());
            entities_with::<Transform>(self.world).chain(bare).filter(is_root).collect()
        })
    }
}
