//! The schema of a save. Each part in it has a version of its own, so the structs that hold a part
//! while the game runs can change: see [`LoadAppExt`](super::LoadAppExt).

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use bevy::prelude::*;
use ron::value::RawValue;
use serde::{Deserialize, Serialize};

use super::{
    SaveError,
    body::Body,
    stored_part::SavedPart,
    thing::{Part, Thing},
};
use crate::sim::{SimId, Simulation};

/// The components that a version 1 save lacks only if the entity did. It does not list them itself.
const VERSION_1_COMPONENTS: &str = "activity attention condition cover_seeker cover_spot disarmed \
    dog dog_handler door emitter faction flocking frail gaze checks guard guard_state gunman \
    gunman_state impact_noise leads memory nav_agent nav_link needs own_tactics patrol perceivable \
    perceiver point pose post reported_condition sheep sheep_state stance suspended transform \
    watcher wolf wolf_state";

/// Each part as RON, by name.
pub(super) type Parts = BTreeMap<String, Box<RawValue>>;
/// The version of each part, by name.
pub(super) type Versions = BTreeMap<String, u32>;

/// The state of every entity that has a [`SimId`], and of the navmesh, between two ticks.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Snapshot {
    /// `None` in version 1, which also tells nothing of keys, parents or `Disabled`.
    #[serde(default)]
    pub(super) schema: Option<Schema>,
    /// The keys and names of entities that had been despawned.
    #[serde(default)]
    pub(super) despawned: BTreeSet<String>,
    /// `None` before version 3.
    #[serde(default)]
    pub(super) level: Option<SavedLevel>,
    /// Each different [`Body`], once.
    #[serde(default)]
    pub(super) bodies: Vec<Box<RawValue>>,
    pub(super) resources: Parts,
    pub(super) entities: BTreeMap<SimId, SavedEntity>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) world_parts: BTreeMap<String, SavedPart>,
}

/// What the level held to begin with, as it was authored.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct SavedLevel {
    /// False if it was still loading, so that more may have been to come.
    pub is_ready: bool,
    pub things: Vec<Thing<usize>>,
    /// Each different part of those things, once.
    pub parts: Vec<Arc<Part>>,
}

/// Every part that the game had registered, whether or not anything had it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Schema {
    pub components: Versions,
    pub resources: Versions,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct SavedEntity {
    pub name: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<Parent>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub adopted: Option<Adopted>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub disabled: bool,
    /// An index into the save's bodies.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub body: Option<usize>,
    pub components: Parts,
}

/// Where an entity hangs. Its parent may be a node of the level, or a bone, that is not saved itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Parent {
    /// The names of its ancestors, root first. An unnamed one is blank.
    pub path: Vec<String>,
    /// Its nearest ancestor that is saved.
    pub anchor: Option<SimId>,
    /// How many of `path` lie below that ancestor, or all of them if there is none.
    pub unsaved: usize,
    /// The parent's place in the world.
    pub transform: Transform,
}

/// A prop that got its id in play. In a level that has just been spawned, it has none.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Adopted {
    /// Whether nothing else had its name, so that it can be known by that wherever it is.
    pub unique_name: bool,
}

impl Snapshot {
    /// The things of its level. An older save lists none.
    pub(super) fn things(&self) -> Result<Vec<Thing>, SaveError> {
        let Some(level) = &self.level else { return Ok(Vec::new()) };
        let things = level.things.iter().map(|thing| thing.with_parts(&level.parts));
        things.collect()
    }

    pub(super) fn clock(&self) -> Option<Simulation> {
        self.resources.get("simulation")?.into_rust().ok()?
    }

    /// An older save holds none.
    pub(super) fn body_of(&self, saved: &SavedEntity) -> Result<Option<Body>, SaveError> {
        let read = |index: usize| {
            let body = self.bodies.get(index).and_then(|raw| raw.into_rust().ok());
            body.ok_or_else(|| SaveError::Damaged(format!("body {index} cannot be read")))
        };
        saved.body.map(read).transpose()
    }

    /// The parts that it was written with.
    pub(super) fn schema(&self) -> Schema {
        self.schema.clone().unwrap_or_else(|| {
            let held = self.entities.values().flat_map(|saved| saved.components.keys());
            let names = held.map(String::as_str).chain(VERSION_1_COMPONENTS.split(' '));
            Schema { components: names.map(|name| (name.to_owned(), 1)).collect(), ..default() }
        })
    }

    /// Version 1 does not say, but an entity with no more than a transform had no other use for an id.
    pub(super) fn adoption_of(&self, saved: &SavedEntity) -> Option<Adopted> {
        let is_bare = || saved.components.keys().all(|name| name == "transform");
        saved
            .adopted
            .or((self.schema.is_none() && is_bare()).then_some(Adopted { unique_name: true }))
    }
}
