//! Brings a saved thing up to date with what a patch has changed in its level.

use std::collections::BTreeSet;

use bevy::prelude::*;
use ron::value::RawValue;
use serde::de::DeserializeOwned;

use super::{
    SaveError,
    format::{Parent, SavedEntity, Schema},
    merge::Versions,
    registry::{Registry, part_error},
};
use crate::sim::SimId;

/// The level authors this thing differently from the level that was saved, or no longer has it. It
/// is triggered after a load has merged the saved components, and before [`Loaded`](super::Loaded).
///
/// Observe it to mend state that was worked out from authored values, such as a home that a
/// character took from the place where it was spawned.
#[derive(Event, Clone, Debug)]
#[non_exhaustive]
pub struct Patched {
    /// The id that it has in the save.
    pub id: SimId,
    /// `None` if it has been destroyed in play, or is no longer in the level.
    pub entity: Option<Entity>,
    /// How the saved level authored it.
    pub before: Authored,
    /// How this level authors it, if it has it.
    pub after: Option<Authored>,
    leeway: f32,
}

/// How a level authors one thing, before its first tick.
#[derive(Clone, Debug)]
pub struct Authored(pub(super) SavedEntity);

impl Authored {
    /// The component that is saved under this name.
    pub fn part<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        self.0.part(name)
    }

    /// Its transform in the world.
    pub fn place(&self) -> Transform {
        self.0.place().unwrap_or_default()
    }
}

impl Patched {
    pub(super) fn new(
        id: SimId,
        before: SavedEntity,
        after: Option<SavedEntity>,
        leeway: f32,
    ) -> Self {
        Self { id, entity: None, before: Authored(before), after: after.map(Authored), leeway }
    }

    /// Whether a position is where the thing used to start, on the ground plane.
    pub fn is_at_old_start(&self, position: Vec3) -> bool {
        position.xz().distance(self.before.place().translation.xz()) <= self.leeway
    }

    /// A position at its old start moves along to its new one. Any other stays as it is.
    pub fn follow(&self, position: Vec3) -> Vec3 {
        match &self.after {
            Some(after) if self.is_at_old_start(position) => {
                after.place().translation + (position - self.before.place().translation)
            }
            _ => position,
        }
    }

    /// A component as it was authored before and after, if both levels give it one.
    pub fn parts<T: DeserializeOwned>(&self, name: &str) -> Option<(T, T)> {
        self.before.part(name).zip(self.after.as_ref()?.part(name))
    }
}

/// Both levels' versions of one thing, in this build's schema and in the save's ids.
pub(super) struct Patch<'a> {
    pub before: &'a SavedEntity,
    pub after: &'a SavedEntity,
    pub registry: &'a Registry,
    /// Whether it has become another kind of thing, so that its old working state must go.
    pub is_recast: bool,
    pub leeway: f32,
}

impl Patch<'_> {
    /// The names of the parts that differ.
    pub fn changed_parts(&self) -> Result<BTreeSet<&String>, SaveError> {
        let (before, after) = (&self.before.components, &self.after.components);
        let mut changed = BTreeSet::new();
        for name in before.keys().chain(after.keys()) {
            if before.get(name) != after.get(name)
                && self.as_written_today(self.before, name)?.as_ref() != after.get(name)
            {
                changed.insert(name);
            }
        }
        Ok(changed)
    }

    /// Whether the level has changed. A part that only this build saves is no change in it.
    pub fn is_change(&self, schema: &Schema) -> Result<bool, SaveError> {
        let was_known = |name: &&String| schema.components.contains_key(*name);
        Ok(self.changed_parts()?.iter().any(was_known)
            || (&self.before.parent, self.before.disabled)
                != (&self.after.parent, self.after.disabled))
    }

    pub fn apply(&self, saved: &mut SavedEntity) -> Result<(), SaveError> {
        for name in self.changed_parts()?.into_iter().filter(|name| *name != "transform") {
            match self.merged(saved, name)? {
                Some(part) => saved.components.insert(name.clone(), part),
                None => saved.components.remove(name),
            };
        }
        if saved.disabled == self.before.disabled {
            saved.disabled = self.after.disabled;
        }
        (saved.name, saved.key) = (self.after.name.clone(), self.after.key.clone());
        self.place(saved)
    }

    fn merged(&self, saved: &SavedEntity, name: &str) -> Result<Option<Box<RawValue>>, SaveError> {
        let before = self.as_written_today(self.before, name)?;
        let (saved, after) = (self.as_written_today(saved, name)?, self.after.components.get(name));
        Ok(match (&before, &saved, after) {
            _ if saved == before => after.cloned(),
            (Some(_), _, None) if self.is_recast => None,
            (Some(before), Some(ours), Some(after)) => {
                let [before, ours, after] = [before, ours, after].map(|it| it.get_ron());
                let merged = Versions { before, saved: ours, after }.merge();
                // A game's type may refuse a mix of two values that are each sound.
                let merged = RawValue::from_ron(&merged).ok();
                merged.and_then(|it| self.registry.rewrite(name, it).ok()).or(saved)
            }
            _ => saved,
        })
    }

    /// With the fields that have been added since, so that equal values have equal text.
    fn as_written_today(
        &self,
        entity: &SavedEntity,
        name: &str,
    ) -> Result<Option<Box<RawValue>>, SaveError> {
        entity.components.get(name).map(|raw| self.registry.rewrite(name, raw)).transpose()
    }

    fn place(&self, saved: &mut SavedEntity) -> Result<(), SaveError> {
        let is_under = |one: &SavedEntity, other: &SavedEntity| {
            let names = |it: &Parent| (it.path.clone(), it.anchor);
            one.parent.as_ref().map(names) == other.parent.as_ref().map(names)
        };
        let frame = |it: &SavedEntity| it.parent.as_ref().map_or_else(default, |it| it.transform);
        let (Some(before), Some(ours), Some(after)) =
            (self.before.transform(), saved.transform(), self.after.transform())
        else {
            return Ok(());
        };
        // Whatever play has picked up stays in that hand.
        if !is_under(saved, self.before) {
            return Ok(());
        }
        let (old_frame, new_frame): (Transform, Transform) = (frame(saved), frame(self.after));
        let leeway = self.leeway / old_frame.scale.abs().max_element();
        let merged = if is_under(self.before, self.after) {
            Versions { before, saved: ours, after }.merge(leeway)
        } else if ours.translation.distance(before.translation) <= leeway {
            after
        } else {
            GlobalTransform::from(old_frame * ours).reparented_to(&new_frame.into())
        };
        if self.before.parent != self.after.parent {
            saved.parent.clone_from(&self.after.parent);
        }
        if (before, &self.before.parent) != (after, &self.after.parent) {
            let raw = RawValue::from_rust(&merged).map_err(|it| part_error("transform", it))?;
            saved.components.insert("transform".to_owned(), raw);
        }
        Ok(())
    }
}
