//! What a character believes about others. Behaviour reads this, never an enemy's true transform.

mod impression;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

pub use self::impression::Impression;
use crate::{
    defs::DefName,
    faction::Relation,
    sim::{SimId, Simulation, Who},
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
#[doc(alias = "detection meter")]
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
    /// When it was last sensed, by [`Simulation::now`].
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
    /// When it was last seen or touched.
    #[serde(default)]
    #[reflect(default)]
    pub seen_at: Option<f64>,
    /// When it last hurt the character.
    #[serde(default)]
    #[reflect(default)]
    pub hurt_at: Option<f64>,
    #[serde(default)]
    #[reflect(default)]
    pub(crate) out_of_reach_until: f64,
    /// The disguise that it was last recognised in. 0 is none.
    #[serde(default)]
    #[reflect(default)]
    pub(crate) coat: u64,
    #[serde(default)]
    #[reflect(default)]
    pub(crate) is_tracked: bool,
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

    /// Whether it is a threat that darkness, smoke or blindness hides, but that has just been heard or
    /// smelt, with nothing solid in between. It can be attacked where it is believed to be.
    pub fn is_tracked(&self) -> bool {
        self.is_tracked
    }

    /// Whether the character knows where to aim: it is [in its sights](Self::in_sights), or
    /// [tracked](Self::is_tracked).
    pub fn is_located(&self) -> bool {
        self.in_sights() || self.is_tracked
    }

    /// Whether it is in view, or was less than this many seconds ago.
    pub fn was_seen_within(&self, seconds: f32, sim: &Simulation) -> bool {
        self.visible || self.seen_at.is_some_and(|time| sim.since(time) < seconds)
    }

    /// Whether it hurt the character less than this many seconds ago.
    pub fn has_hurt_within(&self, seconds: f32, sim: &Simulation) -> bool {
        self.hurt_at.is_some_and(|time| sim.since(time) < seconds)
    }

    /// 0 for somebody unknown.
    pub(crate) fn id(&self) -> SimId {
        self.who.map_or(SimId::default(), |who| who.id)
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
    /// The news is that it is down or dead.
    #[serde(default)]
    #[reflect(default)]
    pub(crate) fallen: bool,
    /// A disguise that it is known to wear. 0 is none.
    #[serde(default)]
    #[reflect(default)]
    pub(crate) coat: u64,
    /// It is an enemy from now on, whatever its faction.
    #[serde(default)]
    #[reflect(default)]
    pub(crate) is_enemy: bool,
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
        Self {
            target,
            position,
            velocity: Vec3::ZERO,
            sense,
            awareness: 0.0,
            time: None,
            fallen: false,
            coat: 0,
            is_enemy: false,
        }
    }

    /// `target` is down or dead, and can be forgotten.
    pub fn fallen(target: Entity, sense: Sense) -> Self {
        Self { fallen: true, ..Self::new(Some(target), Vec3::ZERO, sense) }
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
            coat: known.coat,
            ..Self::new(known.entity(), known.position, Sense::Report).with_awareness(1.0)
        }
    }
}

/// Everything that a character knows of others.
#[derive(Component, Clone, Debug, Default, Reflect, Serialize, Deserialize)]
#[type_path = "bevy_npc_senses::senses::memory"]
#[reflect(Component, Default)]
#[doc(alias = "blackboard", alias = "last known position")]
pub struct Memory {
    /// In order of id, the unknown one first.
    pub(crate) known: Vec<Known>,
    pub(crate) pending: Vec<Stimulus>,
    /// Seconds of wariness left.
    pub(crate) wary: f32,
    /// The threat that it has chosen to deal with.
    #[serde(default)]
    #[reflect(default)]
    pub(crate) focus: Option<SimId>,
    /// Whether it has been told how long to stay wary since its last threat.
    #[serde(default)]
    #[reflect(default)]
    pub(crate) stood_down: bool,
    #[serde(skip)]
    #[reflect(ignore)]
    pub(crate) seen_fallen: Vec<Entity>,
    #[serde(default)]
    #[reflect(ignore)]
    pub(crate) impressions: Vec<Impression>,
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

    /// The enemy to deal with: one who is hurting it, then the nearest that it can hit, then any in
    /// view, then the last sensed. It keeps to its choice unless another is clearly worse.
    pub fn threat(&self) -> Option<&Known> {
        self.threats().min_by_key(|known| Some(known.id()) != self.focus)
    }

    /// Every enemy that it has been alerted to, and has not stood down from.
    pub fn threats(&self) -> impl Iterator<Item = &Known> {
        self.known.iter().filter(|known| known.is_threat)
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
        (self.wary, self.stood_down) = (wary_seconds, true);
    }

    /// For a behaviour whose hunt is over: like [`Self::stand_down`], but it keeps any time that
    /// the game has given, or that is longer.
    pub fn calm_down(&mut self, wary_seconds: f32) {
        self.stand_down(if self.stood_down { self.wary } else { self.wary.max(wary_seconds) });
        self.stood_down = false;
    }

    /// Has it forget a target on the next tick. One that is still in view is noticed afresh.
    pub fn forget(&mut self, target: Entity) {
        self.pending.retain(|news| news.target != Some(target));
        if let Some(known) = self.known.iter_mut().find(|known| known.entity() == Some(target)) {
            (known.is_threat, known.visible, known.glimpsed) = (false, false, false);
            (known.awareness, known.time) = (0.0, f64::from(f32::MIN));
        }
    }

    /// Has it prefer any other enemy in view to this one, which it cannot get at, until a time by
    /// [`Simulation::now`].
    pub fn pass_over(&mut self, target: Entity, until: f64) {
        if let Some(known) = self.known.iter_mut().find(|known| known.entity() == Some(target)) {
            known.out_of_reach_until = until;
        }
    }

    /// The threats that it has seen to be down or dead on this tick, and so forgotten.
    pub fn seen_fallen(&self) -> &[Entity] {
        &self.seen_fallen
    }

    /// Whether it notices faster than usual, after a scare or during one.
    pub fn is_wary(&self) -> bool {
        self.wary > 0.0 || self.threat().is_some()
    }

    /// Whether it has nobody in mind, and no news waiting.
    #[inline]
    pub fn is_blank(&self) -> bool {
        self.known.is_empty()
            && self.pending.is_empty()
            && self.seen_fallen.is_empty()
            && self.impressions.is_empty()
    }

    pub(crate) fn extend(&mut self, stimuli: impl IntoIterator<Item = Stimulus>) {
        self.pending.extend(stimuli);
    }

    /// The entry for a target, blank if it is new.
    pub(crate) fn entry(&mut self, who: Option<Who>, relation: Relation) -> &mut Known {
        let id = who.map_or(SimId::default(), |who| who.id);
        let index = self.known.binary_search_by_key(&id, Known::id).unwrap_or_else(|index| {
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
                seen_at: None,
                hurt_at: None,
                out_of_reach_until: 0.0,
                coat: 0,
                is_tracked: false,
            };
            // Most characters only ever know of one or two.
            self.known.reserve_exact(1);
            self.known.insert(index, blank);
            index
        });
        &mut self.known[index]
    }
}
