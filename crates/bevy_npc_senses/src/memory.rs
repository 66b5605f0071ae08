//! What a character believes about others. Behaviour reads this, never an enemy's true transform.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    defs::DefName,
    faction::Relation,
    sim::{SimId, Who},
};

/// How something was sensed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[type_path = "bevy_npc_senses::senses::memory"]
#[non_exhaustive]
pub enum Sense {
    /// Seen.
    Sight,
    /// Heard.
    Hearing,
    /// Smelt.
    Smell,
    /// Bumped into.
    Touch,
    /// Hurt by. Only the direction is true.
    Damage,
    /// Told by an ally's call, or by an alarm.
    Report,
    /// A game's own sense.
    Custom(DefName),
}

/// How sure a character is of a target. Each level is left lower than it is entered.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Reflect, Serialize, Deserialize,
)]
#[type_path = "bevy_npc_senses::senses::memory"]
pub enum Alertness {
    /// It has noticed nothing worth a look.
    #[default]
    Unaware,
    /// Something may be there.
    Suspicious,
    /// It is certain.
    Alerted,
}

/// What a character knows of one target.
#[derive(Clone, Debug, Reflect, Serialize, Deserialize)]
#[type_path = "bevy_npc_senses::senses::memory"]
#[non_exhaustive]
pub struct Known {
    /// The target. `None` is somebody unknown, as behind a shot out of nowhere.
    pub who: Option<Who>,
    /// How the character regards it.
    pub relation: Relation,
    /// Its feet when it was last sensed.
    pub position: Vec3,
    /// Its velocity then, in metres a second; zero unless it was seen.
    pub velocity: Vec3,
    /// The part of it that was in view, or else about chest height above `position`.
    pub aim: Vec3,
    /// When it was last sensed, by [`Simulation::now`](crate::sim::Simulation::now).
    pub time: f64,
    /// How it was last sensed.
    pub sense: Sense,
    /// From 0 to 1.
    pub awareness: f32,
    /// The level that `awareness` has brought it to.
    pub alertness: Alertness,
    /// Whether it is seen or touched now.
    pub visible: bool,
    /// Whether it is an enemy that the character has been alerted to, and has not stood down from.
    pub is_threat: bool,
    pub(crate) spotted: bool,
    pub(crate) glimpsed: bool,
}

impl Known {
    /// The target's entity, if the character knows who it is.
    pub fn entity(&self) -> Option<Entity> {
        self.who.map(|who| who.entity)
    }

    /// Whether the character sees it now, and is certain of it.
    pub fn in_sights(&self) -> bool {
        self.visible && self.alertness == Alertness::Alerted
    }
}

/// News of a target from any sense but sight. A game's own sense passes these to [`Memory::sense`].
#[derive(Clone, Debug, Reflect, Serialize, Deserialize)]
#[type_path = "bevy_npc_senses::senses::memory"]
pub struct Stimulus {
    #[serde(with = "target_id")]
    pub(crate) target: Option<Entity>,
    pub(crate) position: Vec3,
    pub(crate) velocity: Vec3,
    pub(crate) sense: Sense,
    pub(crate) awareness: f32,
    /// When it was true, if that was earlier.
    pub(crate) time: Option<f64>,
}

mod target_id {
    use super::*;

    pub fn serialize<S: serde::Serializer>(
        target: &Option<Entity>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        target.map(Who::id_in_save).serialize(serializer)
    }

    pub fn deserialize<'de, D: serde::Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Option<Entity>, D::Error> {
        Ok(Option::<Who>::deserialize(deserializer)?.map(|who| who.entity))
    }
}

impl Stimulus {
    /// `target`, or somebody unknown, is at `position`. By itself this raises no awareness.
    pub fn new(target: Option<Entity>, position: Vec3, sense: Sense) -> Self {
        Self { target, position, velocity: Vec3::ZERO, sense, awareness: 0.0, time: None }
    }

    /// Also adds this much awareness; 1 alerts at once.
    pub fn with_awareness(self, awareness: f32) -> Self {
        Self { awareness, ..self }
    }

    /// What one character would tell another of a target. It alerts.
    pub(crate) fn report_of(known: &Known) -> Self {
        Self {
            velocity: known.velocity,
            time: Some(known.time),
            ..Self::new(known.entity(), known.position, Sense::Report).with_awareness(1.0)
        }
    }
}

/// Everything that a character knows of others.
#[derive(Component, Clone, Debug, Default, Reflect, Serialize, Deserialize)]
#[type_path = "bevy_npc_senses::senses::memory"]
#[reflect(Component)]
pub struct Memory {
    /// In order of id, the unknown one first.
    pub(crate) known: Vec<Known>,
    pub(crate) pending: Vec<Stimulus>,
    /// Seconds of wariness left.
    pub(crate) wary: f32,
}

impl Memory {
    /// Every target that it has sensed and not forgotten.
    pub fn iter(&self) -> impl Iterator<Item = &Known> {
        self.known.iter()
    }

    /// What it knows of one target.
    pub fn of(&self, target: Entity) -> Option<&Known> {
        self.known.iter().find(|known| known.entity() == Some(target))
    }

    /// The enemy to deal with: one in view before any other, and else the last sensed.
    pub fn threat(&self) -> Option<&Known> {
        let freshness = |known: &Known| if known.visible { f64::INFINITY } else { known.time };
        self.known
            .iter()
            .filter(|known| known.is_threat)
            .min_by(|a, b| freshness(b).total_cmp(&freshness(a)))
    }

    /// The enemy that it is most aware of.
    pub fn prime_suspect(&self) -> Option<&Known> {
        self.known
            .iter()
            .filter(|known| known.relation == Relation::Hostile)
            .min_by(|a, b| b.awareness.total_cmp(&a.awareness))
    }

    /// Takes in news at the next [`NpcStage::Remember`](crate::sim::NpcStage::Remember).
    pub fn sense(&mut self, stimulus: Stimulus) {
        self.pending.push(stimulus);
    }

    /// Tells it that it was hurt from the side of `from`. Unless it sees the attacker, it learns
    /// that direction and no more.
    pub fn hurt_from(&mut self, from: Vec3, attacker: Option<Entity>) {
        self.sense(Stimulus::new(attacker, from, Sense::Damage).with_awareness(1.0));
    }

    /// Gives up on every threat that is out of sight, and stays wary for this many seconds.
    pub fn stand_down(&mut self, wary_seconds: f32) {
        for known in self.known.iter_mut().filter(|known| !known.visible) {
            known.is_threat = false;
            known.awareness = 0.0;
        }
        self.wary = wary_seconds;
    }

    /// Whether it notices faster than usual, after a scare or during one.
    pub fn is_wary(&self) -> bool {
        self.wary > 0.0 || self.threat().is_some()
    }

    pub(crate) fn extend(&mut self, stimuli: impl IntoIterator<Item = Stimulus>) {
        self.pending.extend(stimuli);
    }

    /// The entry for a target, blank if it is new.
    pub(crate) fn entry(&mut self, who: Option<Who>, relation: Relation) -> &mut Known {
        let id = |who: Option<Who>| who.map_or(SimId::default(), |who| who.id);
        let index = self
            .known
            .binary_search_by_key(&id(who), |known| id(known.who))
            .unwrap_or_else(|index| {
                let blank = Known {
                    who,
                    relation,
                    position: Vec3::ZERO,
                    velocity: Vec3::ZERO,
                    aim: Vec3::ZERO,
                    time: f64::MIN,
                    sense: Sense::Sight,
                    awareness: 0.0,
                    alertness: Alertness::Unaware,
                    visible: false,
                    is_threat: false,
                    spotted: false,
                    glimpsed: false,
                };
                // Most characters only ever know of one or two.
                self.known.reserve_exact(1);
                self.known.insert(index, blank);
                index
            });
        &mut self.known[index]
    }
}
