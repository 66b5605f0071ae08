//! What a load did.

use std::fmt;

use bevy::prelude::*;

/// What a load matched, made and removed. It is triggered once all is back. Interest points are
/// replaced by every load, and are not listed.
#[derive(Event, Clone, Debug, Default)]
#[non_exhaustive]
pub struct Loaded {
    /// Those in both the game and the save. They kept their models and colliders.
    pub matched: Vec<LoadedEntity>,
    /// Those that had been destroyed since, or were spawned in the saved game. They were spawned.
    pub made: Vec<LoadedEntity>,
    /// Those that the saved game had destroyed, or that were spawned in play since. They were despawned.
    pub removed: Vec<LoadedEntity>,
    /// The level's things that the save has never heard of. They are as the level made them.
    pub added: Vec<LoadedEntity>,
    /// The names of the saved level's things that this level lacks, as a patch has removed them or
    /// their part of it is not loaded. They were not spawned.
    pub absent: Vec<String>,
    /// The level's props that had got an id since the save, and were left where they are.
    pub kept: Vec<LoadedEntity>,
    /// The keys that several entities share, which were told apart by their places or their order.
    pub ambiguous: Vec<String>,
    /// Each way in which the save does not fit the level, as a clause.
    pub misfits: Vec<String>,
}

/// One entity that a load dealt with.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LoadedEntity {
    /// The entity.
    pub entity: Entity,
    /// Its [`SaveKey`](super::SaveKey), or else its `Name`.
    pub key: Option<String>,
}

impl fmt::Display for Loaded {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [matched, made, removed] = [&self.matched, &self.made, &self.removed].map(Vec::len);
        write!(f, "matched {matched}, made {made} and removed {removed}")?;
        if !self.ambiguous.is_empty() {
            write!(f, "; told apart by place or order: {}", self.ambiguous.join(", "))?;
        }
        self.misfits.iter().try_for_each(|misfit| write!(f, "; {misfit}"))
    }
}
