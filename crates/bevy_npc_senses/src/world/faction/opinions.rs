//! Grudges and favours: how a character regards one other, whatever its faction.

use bevy::{platform::collections::HashMap, prelude::*};
use serde::{Deserialize, Serialize};

use super::Relation;
use crate::{
    defs::DefName,
    sim::{Pose, SimIndex, Who},
};

/// Those whom a character regards differently from their faction. A change counts from the next tick.
#[derive(Component, Clone, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(Pose)]
pub struct Opinions(#[reflect(ignore)] Vec<(Who, Relation)>);

impl Opinions {
    /// Has it regard one character so. [`Pose::who`] names a character.
    pub fn set(&mut self, other: Who, relation: Relation) {
        self.forget(other.entity);
        self.0.push((other, relation));
    }

    /// Has it go by that character's faction again.
    pub fn forget(&mut self, other: Entity) {
        self.0.retain(|(who, _)| who.entity != other);
    }

    /// Each opinion, oldest first.
    pub fn iter(&self) -> impl Iterator<Item = (Entity, Relation)> {
        self.0.iter().map(|(who, relation)| (who.entity, *relation))
    }
}

/// Everyone's opinions this tick, by observer and other.
#[derive(Resource, Default)]
pub(crate) struct OpinionIndex {
    pub relations: HashMap<(Entity, Entity), Relation>,
    /// The kinds of crime that call for a warning.
    pub offences: HashMap<(Entity, Entity), DefName>,
}

impl OpinionIndex {
    pub fn is_empty(&self) -> bool {
        self.relations.is_empty() && self.offences.is_empty()
    }
}

/// What fills the index, in this order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum OpinionSet {
    Opinions,
    Crimes,
    Leaders,
}

pub(crate) fn index_opinions(
    mut holders: Query<(Entity, &mut Opinions)>,
    living: Res<SimIndex>,
    mut index: ResMut<OpinionIndex>,
) {
    index.relations.clear();
    index.offences.clear();
    for (holder, mut opinions) in &mut holders {
        opinions.bypass_change_detection().0.retain_mut(|(who, _)| living.follow(who));
        index
            .relations
            .extend(opinions.iter().map(|(other, relation)| ((holder, other), relation)));
    }
}
