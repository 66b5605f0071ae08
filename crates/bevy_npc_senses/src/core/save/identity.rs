//! What an entity is known by, in the save or in the game.

use bevy::prelude::*;

use super::{
    format::{SavedEntity, Schema},
    registry::{Registry, Respawn},
    thing::Standing,
};
use crate::sim::SimId;

#[derive(Clone, Default)]
pub(super) struct Identity {
    /// 0 for an entity in the game that has none.
    pub id: SimId,
    pub key: Option<String>,
    pub name: Option<String>,
    /// The names of its ancestors.
    pub path: Vec<String>,
    /// Whether one of them is saved, as when it is carried.
    pub is_attached: bool,
    /// The parts that tell what it is, most telling last.
    pub kinds: Vec<&'static str>,
    /// Where it started in the world, if that is known.
    pub start: Option<Vec3>,
    /// The same in its parent's frame.
    pub local_start: Option<Vec3>,
    pub standing: Standing,
    /// Whether it is known to be the level's, and so is none that was spawned in play.
    pub is_levels: bool,
    /// Whether it got its id in play.
    pub is_adopted: bool,
    /// It has no use for an id but to be referred to. It is no stand-in for another.
    pub is_prop: bool,
}

/// A name, a kind, and whether it is an unnamed prop.
pub(super) type Group<'a> = (Option<&'a str>, Option<&'static str>, bool);

impl Identity {
    pub fn label(&self) -> Option<&str> {
        self.key.as_deref().or(self.name.as_deref())
    }

    /// How a message names it.
    pub fn describe(&self) -> String {
        let kind = self.kinds.last().map_or("entity", |kind| kind.trim_start_matches("npc_"));
        self.label().map_or_else(|| format!("an unnamed {kind}"), |label| format!("{label:?}"))
    }

    pub fn group(&self) -> Group<'_> {
        (self.name.as_deref(), self.kinds.last().copied(), self.is_prop && self.name.is_none())
    }

    pub fn could_be(&self, other: &Self) -> bool {
        let same_key = self.key.as_ref().zip(other.key.as_ref()).is_none_or(|(a, b)| a == b);
        let shares_kind = self.kinds.iter().any(|kind| other.kinds.contains(kind));
        let lacks_kind = |one: &Self| one.kinds.is_empty();
        let kindless = match self.label() {
            Some(_) => lacks_kind(self) || lacks_kind(other),
            None => lacks_kind(self) && lacks_kind(other),
        };
        same_key && (shares_kind || kindless)
    }

    pub fn is_namesake(&self, other: &Self) -> bool {
        self.name == other.name && self.could_be(other)
    }
}

/// The kinds that both the save and the game know, least telling first.
pub(super) struct Kinds(Vec<(&'static str, Respawn)>);

impl Kinds {
    pub fn shared(registry: &Registry, schema: &Schema) -> Self {
        Self(registry.kinds().filter(|(name, _)| schema.components.contains_key(*name)).collect())
    }

    /// For an entity in the state that play has left it in.
    pub fn in_play(&self, id: SimId, entity: &SavedEntity) -> Identity {
        let kinds = self.0.iter().map(|(name, _)| *name);
        let is_bare = entity.components.keys().all(|name| name == "transform");
        Identity {
            id,
            key: entity.key.clone(),
            name: entity.name.clone(),
            path: entity.parent.as_ref().map_or_else(Vec::new, |parent| parent.path.clone()),
            is_attached: entity.parent.as_ref().is_some_and(|parent| parent.anchor.is_some()),
            kinds: kinds.filter(|name| entity.has(name)).collect(),
            // A character walks about, but keeps its post. Most other things stay put.
            start: entity.post().or_else(|| entity.position().filter(|_| !entity.has("pose"))),
            local_start: None,
            standing: entity.standing(),
            is_levels: false,
            is_adopted: entity.adopted.is_some(),
            is_prop: entity.adopted.is_some() && is_bare,
        }
    }

    /// For a thing as its level authors it.
    pub fn as_authored(&self, id: SimId, thing: &SavedEntity) -> Identity {
        Identity {
            name: thing.point().map(|point| point.def).or(thing.name.clone()),
            start: thing.position(),
            local_start: thing.transform().map(|local| local.translation),
            is_prop: false,
            ..self.in_play(id, thing)
        }
    }

    /// The most telling kind that says anything of it decides.
    pub fn respawn(&self, one: &Identity) -> Respawn {
        let own = self.0.iter().rev().filter(|(name, _)| one.kinds.contains(name));
        let mut rules = own.map(|(_, respawn)| *respawn);
        rules.find(|rule| !matches!(rule, Respawn::Unexpected)).unwrap_or(Respawn::Unexpected)
    }

    /// Whether every load replaces it, as it does a point.
    pub fn is_replaced(&self, one: &Identity) -> bool {
        matches!(self.respawn(one), Respawn::Always(_))
    }
}
