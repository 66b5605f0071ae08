//! One thing in a level as it was authored, and what a saved entity's parts say about it.

use std::{hash::Hash, sync::Arc};

use bevy::{platform::collections::HashMap, prelude::*};
use ron::value::RawValue;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{SaveError, format::SavedEntity};
use crate::sim::SimId;

/// A part's name and value.
pub(super) type Part = (String, Box<RawValue>);

/// Most parts are the same on every character, so they are shared: by `Arc` in the game, and by
/// index in a save.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Thing<P = Arc<Part>> {
    /// Its id. If no entity has that, it has been destroyed.
    pub id: SimId,
    /// Whether it came after the rest of the level, while that was getting ready.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_late: bool,
    /// All but its components.
    entity: SavedEntity,
    parts: Vec<P>,
}

impl Thing {
    pub fn new(id: SimId, mut entity: SavedEntity, shared: &mut Table<Arc<Part>>) -> Self {
        let parts = std::mem::take(&mut entity.components).into_iter();
        let parts = parts.map(|part| shared.share(Arc::new(part))).collect();
        Self { id, is_late: false, entity, parts }
    }

    pub fn authored(&self) -> SavedEntity {
        let components = self.parts.iter().map(|part| (**part).clone()).collect();
        SavedEntity { components, ..self.entity.clone() }
    }
}

impl Thing<usize> {
    /// `parts` are those of its save.
    pub fn with_parts(&self, parts: &[Arc<Part>]) -> Result<Thing, SaveError> {
        let lacks_part = || SaveError::Damaged(format!("thing {} lacks a part", self.id.get()));
        self.map_parts(|index| parts.get(*index).cloned()).ok_or_else(lacks_part)
    }
}

impl<P> Thing<P> {
    pub fn map_parts<Q>(&self, convert: impl FnMut(&P) -> Option<Q>) -> Option<Thing<Q>> {
        let parts = self.parts.iter().map(convert).collect::<Option<_>>()?;
        Some(Thing { id: self.id, is_late: self.is_late, entity: self.entity.clone(), parts })
    }
}

/// Keeps one of each value, in the order in which they came.
pub(super) struct Table<T> {
    pub values: Vec<T>,
    indices: HashMap<T, usize>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { values: default(), indices: default() }
    }
}

impl<T: Clone + Eq + Hash> Table<T> {
    pub fn index_of(&mut self, value: T) -> usize {
        *self.indices.entry(value).or_insert_with_key(|value| {
            self.values.push(value.clone());
            self.values.len() - 1
        })
    }

    fn share(&mut self, value: T) -> T {
        let index = self.index_of(value);
        self.values[index].clone()
    }
}

/// What an entity has to do with its level.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Standing {
    /// It tells this level from others.
    #[default]
    Fixture,
    /// Any level might have it: the ambient light, a camera or a point.
    Common,
    /// It brings its state from the level before, so no value of it counts as authored.
    Player,
}

/// What an interest point is known by.
#[derive(PartialEq, Deserialize)]
pub(super) struct Draft {
    pub def: String,
    position: Vec3,
    pub anchor: Option<SimId>,
}

/// The parts' names and these few fields are part of the format, so they can be read here.
impl SavedEntity {
    pub fn has(&self, part: &str) -> bool {
        self.components.contains_key(part)
    }

    pub fn part<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        self.components.get(name)?.into_rust().ok()
    }

    pub fn transform(&self) -> Option<Transform> {
        self.part("transform")
    }

    /// Its transform in the world.
    pub fn place(&self) -> Option<Transform> {
        let local = self.transform()?;
        Some(self.parent.as_ref().map_or(local, |parent| parent.transform * local))
    }

    pub fn standing(&self) -> Standing {
        let is_on_players_side = self.part("faction") == Some((String::from("player"),));
        if self.has("perceivable") && (!self.has("perceiver") || is_on_players_side) {
            Standing::Player
        } else if self.has("point")
            || self.has("npc_ambient")
            || self.has("watcher") && !self.has("perceiver")
        {
            Standing::Common
        } else {
            Standing::Fixture
        }
    }

    pub fn point(&self) -> Option<Draft> {
        #[derive(Deserialize)]
        struct Point {
            draft: Draft,
        }
        self.part("point").map(|Point { draft }| draft)
    }

    /// Where it keeps its post, which is where it was spawned unless the game has said otherwise.
    pub fn post(&self) -> Option<Vec3> {
        #[derive(Deserialize)]
        struct Post {
            position: Vec3,
        }
        self.part("post").map(|post: Post| post.position).filter(|it| *it != Vec3::MAX)
    }

    /// The middle of a link, which has no transform.
    pub fn link(&self) -> Option<Vec3> {
        #[derive(Deserialize)]
        struct Link {
            from: Vec3,
            to: Vec3,
        }
        self.part("nav_link").map(|link: Link| link.from.midpoint(link.to))
    }

    /// Where it is, for telling it from others of its name.
    pub fn position(&self) -> Option<Vec3> {
        let placed = self.place().map(|place| place.translation);
        placed.or_else(|| self.link()).or_else(|| Some(self.point()?.position))
    }
}
