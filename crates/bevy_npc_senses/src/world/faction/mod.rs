//! Who is hostile, neutral or friendly to whom.

mod opinions;

use bevy::{
    ecs::{lifecycle::HookContext, system::SystemParam, world::DeferredWorld},
    prelude::*,
};
use serde::{Deserialize, Serialize};

pub use self::opinions::Opinions;
pub(crate) use self::opinions::{OpinionIndex, OpinionSet, index_opinions};
use crate::defs::{DefName, DefTable, Defs, def_kind, named};

def_kind! {
    /// How one side regards the others. It is friendly to itself and neutral to any not listed.
    pub struct FactionDef in "factions" {
        /// The factions that it treats as enemies. It need not be mutual.
        hostile: Vec<DefName> = Vec::new() => named::<FactionDef>(),
        /// The factions whose calls it heeds and whose noises it ignores.
        friendly: Vec<DefName> = Vec::new() => named::<FactionDef>(),
/// Whether its members are let be in public: their `everyday` noises distract nobody but enemies, and a hit by one is a crime.
tolerated: bool = false,
    }
}

/// The side that a character is on: the name of a [`FactionDef`]. The default has no name, and
/// leaves the choice to the character's other components.
#[derive(
    Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Reflect, Serialize, Deserialize,
)]
#[reflect(Component, Default)]
#[require(Suggested)]
#[component(on_discard = forget_suggestion)]
#[doc(alias = "team")]
pub struct Faction(pub DefName);

impl Faction {
    /// The faction with this name.
    pub fn named(name: impl Into<DefName>) -> Self {
        Self(name.into())
    }

    /// For the `on_add` hook of a behaviour that requires a `Faction`: puts the character on this side,
    /// unless the game or a component of higher `rank` names another, in whatever order they come.
    ///
    /// `Perceivable` has rank 0, `Perceiver` 10, gunmen and animals 20, and guards 30.
    pub fn suggest(self, mut world: DeferredWorld, entity: Entity, rank: u8) {
        let (current, earlier) =
            (world.get::<Self>(entity).copied(), world.get::<Suggested>(entity));
        let outranks = earlier
            .and_then(|it| it.0)
            .is_some_and(|(faction, its_rank)| Some(faction) == current && its_rank < rank);
        if outranks || current == Some(Self::default()) {
            world.get_mut::<Self>(entity).into_iter().for_each(|mut faction| *faction = self);
            world
                .get_mut::<Suggested>(entity)
                .into_iter()
                .for_each(|mut it| it.0 = Some((self, rank)));
        }
    }
}

impl Default for Faction {
    fn default() -> Self {
        Self::named("")
    }
}

/// The faction that a component has chosen for want of the game's, and that component's rank.
#[derive(Component, Clone, Debug, Default, Reflect)]
#[reflect(Component, Default)]
pub(crate) struct Suggested(#[reflect(ignore)] Option<(Faction, u8)>);

fn forget_suggestion(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    world.get_mut::<Suggested>(entity).into_iter().for_each(|mut suggested| suggested.0 = None);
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
    /// How `ours` regards `theirs`. For two characters, ask [`Relations`].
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

/// Answers how one character regards another. The senses and behaviours all ask here.
#[derive(SystemParam)]
pub struct Relations<'w, 's> {
    factions: Query<'w, 's, &'static Faction>,
    opinions: Option<Res<'w, OpinionIndex>>,
    defs: Res<'w, Defs>,
}

impl Relations<'_, '_> {
    /// How `observer` regards `other`, by its [`Opinions`] and then by faction, whatever `other`
    /// wears. `None` if either has no [`Faction`].
    pub fn between(&self, observer: Entity, other: Entity) -> Option<Relation> {
        let party = |entity| Some(Party { entity, faction: *self.factions.get(entity).ok()? });
        Some(self.table().regard(party(observer)?, party(other)?))
    }

    /// For loops that already hold the factions.
    pub(crate) fn table(&self) -> RelationTable<'_> {
        RelationTable(self.defs.of(), self.opinions.as_deref().filter(|it| !it.is_empty()))
    }
}

/// A character, and the side that it is on, or was when it did something.
#[derive(Clone, Copy)]
pub(crate) struct Party {
    pub entity: Entity,
    pub faction: Faction,
}

#[derive(Clone, Copy)]
pub(crate) struct RelationTable<'a>(&'a DefTable<FactionDef>, Option<&'a OpinionIndex>);

impl RelationTable<'_> {
    /// Anyone is its own friend, whichever side it was on at the time.
    pub fn regard(self, observer: Party, other: Party) -> Relation {
        if observer.entity == other.entity {
            return Relation::Friendly;
        }
        let opinion =
            self.1.and_then(|index| index.relations.get(&(observer.entity, other.entity)));
        opinion.copied().unwrap_or_else(|| self.of_factions(observer.faction, other.faction))
    }

    /// The kind of crime that `observer` has yet to warn `other` about.
    pub fn offence(self, observer: Entity, other: Entity) -> Option<DefName> {
        self.1?.offences.get(&(observer, other)).copied()
    }

    pub fn is_tolerated(self, faction: Faction) -> bool {
        self.0.get(faction.0).tolerated
    }

    /// Whether `observer` lets `other` be, as one who has every right to be about.
    pub fn tolerates(self, observer: Party, other: Party) -> bool {
        self.is_tolerated(other.faction) && self.regard(observer, other) != Relation::Hostile
    }

    /// Those whom anyone regards otherwise than by their faction, some more than once.
    pub fn singled_out(self) -> impl Iterator<Item = Entity> {
        self.1
            .into_iter()
            .flat_map(|it| it.relations.keys().chain(it.offences.keys()))
            .map(|it| it.1)
    }

    pub fn of_factions(self, ours: Faction, theirs: Faction) -> Relation {
        self.0.relation(ours, theirs)
    }
}
