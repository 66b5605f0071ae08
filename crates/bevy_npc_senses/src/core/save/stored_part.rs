//! What is kept of a part of the world while it is not loaded, and how that goes into and out of a snapshot.

use std::{collections::BTreeMap, sync::Arc};

use bevy::prelude::*;
use ron::value::RawValue;
use serde::{Deserialize, Serialize};

use super::{
    SaveError, Snapshot,
    format::{SavedEntity, SavedLevel, Schema},
    registry::Registry,
    thing::{Table, Thing},
};
use crate::sim::SimId;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct StoredPart {
    /// When it was unloaded, by `Simulation::now`.
    pub since: f64,
    /// Its things, as they were authored. One that has no entity here has been destroyed, or has left.
    pub things: Vec<(SimId, SavedEntity)>,
    /// Each with its body.
    pub entities: BTreeMap<SimId, (SavedEntity, Option<Box<RawValue>>)>,
}

/// How a save holds one part.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum SavedPart {
    /// These are among the save's own.
    Loaded {
        things: Vec<SimId>,
        entities: Vec<SimId>,
    },
    Stored(StoredPart),
}

/// A save, fitted to the parts that the game has loaded now.
pub(super) struct Fitted {
    pub snapshot: Snapshot,
    pub stored: BTreeMap<String, StoredPart>,
    /// The name of each part that was stored and is now there, since when, and what it held.
    pub returning: Vec<(String, f64, Vec<SimId>)>,
}

impl Snapshot {
    /// One that holds nothing but a part.
    pub(super) fn of_part(part: &StoredPart, schema: Schema) -> Self {
        let level = SavedLevel { is_ready: true, things: Vec::new(), parts: Vec::new() };
        let (despawned, bodies, resources, entities, world_parts) = default();
        let (schema, level) = (Some(schema), Some(level));
        let mut snapshot =
            Self { schema, level, despawned, bodies, resources, entities, world_parts };
        snapshot.take_in(part);
        snapshot
    }

    /// What it has of the parts that are `present` is its own, and what it has of others is stored.
    pub(super) fn fit_to(
        &self,
        present: &[String],
        registry: &Registry,
    ) -> Result<Fitted, SaveError> {
        let mut snapshot = self.clone();
        let (mut stored, mut returning) = (BTreeMap::new(), Vec::new());
        for (name, part) in std::mem::take(&mut snapshot.world_parts) {
            let part = match (part, present.contains(&name)) {
                (SavedPart::Loaded { .. }, true) => continue,
                (SavedPart::Stored(part), true) => {
                    snapshot.take_in(&part);
                    returning.push((name, part.since, part.entities.into_keys().collect()));
                    continue;
                }
                (SavedPart::Loaded { things, entities }, false) => {
                    snapshot.give_up(&things, &entities)?
                }
                (SavedPart::Stored(part), false) => part,
            };
            stored.insert(name, part.upgraded(registry, &self.schema())?);
        }
        Ok(Fitted { snapshot, stored, returning })
    }

    fn take_in(&mut self, part: &StoredPart) {
        for (id, (saved, body)) in &part.entities {
            let index = body.as_ref().map(|_| self.bodies.len());
            self.bodies.extend(body.clone());
            self.entities.insert(*id, SavedEntity { body: index, ..saved.clone() });
        }
        let Some(level) = &mut self.level else { return };
        for (id, authored) in &part.things {
            let thing = Thing::new(*id, authored.clone(), &mut Table::default());
            level.things.extend(thing.map_parts(|part| {
                level.parts.push(Arc::clone(part));
                Some(level.parts.len() - 1)
            }));
        }
    }

    /// Both lists are in order.
    fn give_up(&mut self, things: &[SimId], entities: &[SimId]) -> Result<StoredPart, SaveError> {
        let mut part = StoredPart { since: self.clock().map_or(0.0, |it| it.now()), ..default() };
        if let Some(SavedLevel { things: all, parts, .. }) = &mut self.level {
            for thing in all.extract_if(.., |it| things.binary_search(&it.id).is_ok()) {
                part.things.push((thing.id, thing.with_parts(parts)?.authored()));
            }
        }
        for (id, saved) in entities.iter().filter_map(|id| self.entities.remove_entry(id)) {
            let body = saved.body.and_then(|index| self.bodies.get(index).cloned());
            part.entities.insert(id, (saved, body));
        }
        Ok(part)
    }
}

impl StoredPart {
    /// In this build's schema, so that it can go into its saves.
    fn upgraded(mut self, registry: &Registry, written: &Schema) -> Result<Self, SaveError> {
        let entities = self.entities.values_mut().map(|it| &mut it.0);
        for saved in self.things.iter_mut().map(|it| &mut it.1).chain(entities) {
            saved.components =
                registry.component_migrations.upgrade(&saved.components, &written.components)?;
            registry.read_components(&saved.components, written).map(drop)?;
        }
        Ok(self)
    }
}
