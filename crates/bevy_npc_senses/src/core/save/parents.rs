//! Where each loaded entity is to hang, and hanging it there.

use std::collections::BTreeMap;

use bevy::{ecs::entity::EntityHashSet, prelude::*};

use super::{
    format::{Parent, SavedEntity},
    hierarchy::{ParentFinder, ancestors, world_transform},
    plan::Plan,
};
use crate::sim::SimId;

/// Where a saved entity is to hang.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Attachment {
    /// The save does not say.
    Unknown,
    Root,
    UnderSaved(SimId),
    Under(Entity),
    /// Its parent is gone, so it is put where it was in the world, under this node if any.
    Orphaned(Option<Entity>),
}

impl Attachment {
    fn parent(self, entities: &BTreeMap<SimId, Entity>) -> Option<Entity> {
        match self {
            Self::Unknown | Self::Root => None,
            Self::UnderSaved(id) => entities.get(&id).copied(),
            Self::Under(node) => Some(node),
            Self::Orphaned(node) => node,
        }
    }
}

impl Plan {
    /// A version 1 save does not `tell_parents`.
    pub fn find_parents(&mut self, world: &World, tells_parents: bool) {
        let matched = self.targets.iter().filter_map(|(id, it)| Some((it.entity?, *id)));
        let removed = self.removed.iter().map(|entity| (*entity, SimId::default()));
        let accounted = matched.chain(removed).collect();
        let finder = ParentFinder { world, accounted: &accounted, roots: default() };
        let attachments = self.targets.values().map(|target| match &target.saved.parent {
            _ if !tells_parents && !target.is_added => Attachment::Unknown,
            None => Attachment::Root,
            Some(parent) => self.attachment(target.entity, parent, &finder),
        });
        let attachments: Vec<_> = attachments.collect();
        for (target, attachment) in self.targets.values_mut().zip(attachments) {
            target.attachment = attachment;
            if matches!(attachment, Attachment::Orphaned(_)) {
                let child = target.known.describe();
                self.report.misfits.push(format!("the parent of {child} cannot be found"));
            }
        }
    }

    fn attachment(
        &self,
        child: Option<Entity>,
        parent: &Parent,
        finder: &ParentFinder,
    ) -> Attachment {
        let node = match parent.anchor.map(|anchor| (anchor, self.targets.get(&anchor))) {
            Some((anchor, Some(_))) if parent.unsaved == 0 => {
                return Attachment::UnderSaved(anchor);
            }
            Some((_, above)) => above.and_then(|it| finder.find(parent, Some(it.entity?), child)),
            None => finder.find(parent, None, child),
        };
        // A level's root may have been renamed. Its guards should still leave with it.
        let in_level =
            child.filter(|child| finder.current(*child).is_some_and(|it| it.anchor.is_none()));
        let fallback = in_level.and_then(|child| ancestors(finder.world, child).next());
        node.map_or(Attachment::Orphaned(fallback), Attachment::Under)
    }

    /// Takes what stays off the wrong parents, so that it does not go with them.
    pub fn detach(&self, world: &mut World, entities: &BTreeMap<SimId, Entity>) {
        let removed: EntityHashSet = self.removed.iter().copied().collect();
        let kept = self.report.kept.iter().map(|kept| (kept.entity, Attachment::Unknown));
        let matched = self.targets.values().filter_map(|it| Some((it.entity?, it.attachment)));
        for (entity, attachment) in matched.chain(kept) {
            let is_misplaced = match attachment {
                Attachment::Unknown => ancestors(world, entity).any(|it| removed.contains(&it)),
                _ => ancestors(world, entity).next() != attachment.parent(entities),
            };
            if is_misplaced {
                let place = world_transform(world, entity);
                world
                    .entity_mut(entity)
                    .remove::<ChildOf>()
                    .entry::<Transform>()
                    .and_modify(|mut it| *it = place);
            }
        }
    }
}

pub(super) fn attach(
    world: &mut World,
    entity: Entity,
    saved: &SavedEntity,
    attachment: Attachment,
    entities: &BTreeMap<SimId, Entity>,
) {
    let parent = attachment.parent(entities).filter(|parent| world.get_entity(*parent).is_ok());
    // Play may have put one thing in another, and a patch the other in the first.
    let is_loop =
        parent.is_some_and(|it| it == entity || ancestors(world, it).any(|it| it == entity));
    let parent = parent.filter(|_| !is_loop);
    let frame = parent.map_or(Transform::IDENTITY, |parent| world_transform(world, parent));
    let Ok(mut entity) = world.get_entity_mut(entity) else { return };
    if let Some(parent) = parent.filter(|it| entity.get().map(ChildOf::parent) != Some(*it)) {
        entity.insert(ChildOf(parent));
    }
    if (is_loop || matches!(attachment, Attachment::Orphaned(_)))
        && let Some(old) = saved.parent.as_ref().filter(|old| old.transform != frame)
        && let Some(mut local) = entity.get_mut::<Transform>()
    {
        *local = GlobalTransform::from(old.transform * *local).reparented_to(&frame.into());
    }
}
