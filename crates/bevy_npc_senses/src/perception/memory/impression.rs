//! What a character makes of someone in a disguise, or on forbidden ground.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Memory, Sense, Stimulus};
use crate::{
    defs::DefName,
    faction::{Faction, Relation},
    sim::Who,
};

/// How someone looked when last seen.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Impression {
    /// Who it really is.
    pub who: Who,
    /// The faction that it seemed to be of.
    pub seems: Faction,
    /// How the character regards it as such.
    pub relation: Relation,
    /// Its feet.
    pub position: Vec3,
    /// When, by [`Simulation::now`](crate::sim::Simulation::now).
    pub seen_at: f64,
    /// How near the character is to seeing through its disguise, from 0 to 1.
    pub scrutiny: f32,
    /// The kind of crime that it has yet to be warned about. It then counts as a trespasser anywhere.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub crime: Option<DefName>,
    /// Its disguise then, and the newest that the character knows it in. 0 is none.
    pub(crate) coat: u64,
    pub(crate) blown: u64,
    /// At 1 the character has noticed that it should not be there.
    pub(crate) trespass: f32,
    /// Whether it is let be, until it is seen to have left.
    #[serde(default)]
    pub(crate) is_excused: bool,
}

impl Impression {
    /// Whether it wore a disguise that the character believes.
    pub fn is_fooled(&self) -> bool {
        self.coat > self.blown
    }
}

impl Memory {
    /// What it made of someone whom it has seen disguised or trespassing.
    pub fn impression_of(&self, target: Entity) -> Option<&Impression> {
        self.impressions.iter().find(|it| it.who.entity == target)
    }

    /// Someone who is no enemy, and whom it has just seen where they may not be.
    pub fn trespasser(&self) -> Option<&Impression> {
        self.trespassers().next()
    }

    /// All such.
    pub fn trespassers(&self) -> impl Iterator<Item = &Impression> {
        self.impressions.iter().filter(|it| it.trespass >= 1.0 && !it.is_excused)
    }

    /// Has it let a trespasser be, until it sees them leave or forgets them.
    pub fn excuse(&mut self, target: Entity) {
        self.impressions
            .iter_mut()
            .filter(|it| it.who.entity == target)
            .for_each(|it| it.is_excused = true);
    }

    /// Makes `target`, who is at `position`, its enemy, in whatever coat it last saw it.
    pub fn turn_on(&mut self, target: Entity, position: Vec3) {
        let coat = self.impression_of(target).map_or(0, |it| it.coat);
        let news = Stimulus::new(Some(target), position, Sense::Sight).with_awareness(1.0);
        self.sense(Stimulus { coat, is_enemy: true, ..news });
    }

    /// From now on it knows someone in this coat.
    pub(crate) fn see_through(&mut self, who: Who, faction: Faction, coat: u64) {
        let impression = self.impression(who, faction);
        impression.blown = impression.blown.max(coat);
    }

    /// Its impression of someone of this faction, blank if it is new.
    pub(crate) fn impression(&mut self, who: Who, faction: Faction) -> &mut Impression {
        let index = self.impressions.iter().position(|it| it.who == who).unwrap_or_else(|| {
            self.impressions.push(Impression {
                who,
                seems: faction,
                relation: Relation::Neutral,
                position: Vec3::ZERO,
                seen_at: f64::from(f32::MIN),
                scrutiny: 0.0,
                crime: None,
                coat: 0,
                blown: 0,
                trespass: 0.0,
                is_excused: false,
            });
            self.impressions.len() - 1
        });
        &mut self.impressions[index]
    }
}
