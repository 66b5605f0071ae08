//! Who is hostile, neutral or friendly to whom.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::defs::{DefName, DefTable, def_kind, named};

def_kind! {
    /// How one side regards the others. It is friendly to itself and neutral to any not listed.
    pub struct FactionDef in "factions" {
        /// The factions that it treats as enemies. It need not be mutual.
        hostile: Vec<DefName> = Vec::new() => named::<FactionDef>(),
        /// The factions whose calls it heeds and whose noises it ignores.
        friendly: Vec<DefName> = Vec::new() => named::<FactionDef>(),
    }
}

/// The side that a character is on: the name of a [`FactionDef`].
#[derive(
    Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Reflect, Serialize, Deserialize,
)]
#[reflect(Component)]
pub struct Faction(pub DefName);

impl Faction {
    /// The faction with this name.
    pub fn named(name: impl Into<DefName>) -> Self {
        Self(name.into())
    }
}

/// How one faction regards another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
pub enum Relation {
    /// An enemy.
    Hostile,
    /// Neither enemy nor ally.
    Neutral,
    /// An ally.
    Friendly,
}

impl DefTable<FactionDef> {
    /// How `ours` regards `theirs`.
    pub fn relation(&self, ours: Faction, theirs: Faction) -> Relation {
        let def = self.get(ours.0);
        if def.hostile.contains(&theirs.0) {
            Relation::Hostile
        } else if ours == theirs || def.friendly.contains(&theirs.0) {
            Relation::Friendly
        } else {
            Relation::Neutral
        }
    }
}
