//! Needs: points that only some characters want, such as a health station.

use std::sync::LazyLock;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{defs::DefName, sim::Condition};

/// What a character wants now. It goes to points whose def names one of these as its `need`.
///
/// An [injured](Condition::Injured) character needs `"healing"` without being told.
#[derive(Component, Clone, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
pub struct Needs(pub Vec<DefName>);

impl Needs {
    pub(crate) fn healing() -> DefName {
        static HEALING: LazyLock<DefName> = LazyLock::new(|| "healing".into());
        *HEALING
    }

    pub(crate) fn include(needs: Option<&Self>, condition: Condition, need: DefName) -> bool {
        condition == Condition::Injured && need == Self::healing()
            || needs.is_some_and(|needs| needs.0.contains(&need))
    }
}

/// A character has used a point that meets a need. The need is taken off its [`Needs`]; what the
/// use does, such as healing, is up to the game.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct NeedMet {
    /// The character.
    pub user: Entity,
    /// The need.
    pub need: DefName,
    /// The entity that the point is on.
    pub source: Option<Entity>,
}
