//! What a guard's def has done to it, and the form in which older saves and scenes hold all its work.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Guard, GuardState, duty::Kit, unease::WANTS_SEARCH};
use crate::{
    activities::*,
    brain::{BrainState, Wait},
    defs::DefName,
    machine::Machine,
    navigation::Motion,
    save::{SaveError, SavedParts},
    sim::SimId,
};

#[derive(Component, Clone, Debug, Default, Reflect, Serialize, Deserialize)]
// Read through serde, which passes over the fields that older scene files hold.
#[reflect(Component, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct GuardWork {
    /// Who moved it before its def rooted it, if that has.
    pub unrooted: Option<Motion>,
    /// The components that its def has given it.
    pub kit: Kit,
}

/// The part `"guard"` at version 1, which held its work too.
#[derive(Deserialize)]
pub(super) struct GuardV1 {
    def: DefName,
    notes: Notes,
    next_call: f64,
    rooted: bool,
}

/// The part `"guard_work"` at version 1, from before guards had brains.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct GuardWorkV1 {
    notes: Notes,
    next_call: f64,
    unrooted: Option<Motion>,
    leg: Option<(usize, Vec3)>,
    alarms: HeardAlarms,
    ordered_search: Option<(Vec3, f64)>,
    kit: Kit,
    mood: Mood,
}

#[derive(Reflect, Serialize, Deserialize)]
pub(super) struct Mood {
    pace: f32,
    inspection: f32,
    wants_search: bool,
}

impl Default for Mood {
    fn default() -> Self {
        Self { pace: 1.0, inspection: 1.0, wants_search: false }
    }
}

/// What each field meant depended on the state: see [`split_into_brain`].
#[derive(Default, Reflect, Serialize, Deserialize)]
#[type_path = "bevy_npc_senses::guard"]
#[serde(default)]
pub(super) struct Notes {
    incident: Option<SimId>,
    spot: Option<Vec3>,
    succeeded: bool,
    news: f64,
    news_at: Option<Vec3>,
    appeared: Option<f64>,
    closer: bool,
    old_ground: bool,
    timer: Option<f32>,
    waypoint: usize,
    room: f32,
    peek: Option<Vec3>,
    errand: Errand,
    tried: Vec<SimId>,
}

pub(super) fn split_from_guard(old: GuardV1, parts: &mut SavedParts) -> Result<(), SaveError> {
    let GuardV1 { def, notes, next_call, rooted } = old;
    parts.set("guard", &Guard { def })?;
    let unrooted = rooted.then_some(Motion::Library);
    parts.set("guard_work", &GuardWorkV1 { notes, next_call, unrooted, ..default() })
}

pub(super) fn split_into_brain(old: GuardWorkV1, parts: &mut SavedParts) -> Result<(), SaveError> {
    let GuardWorkV1 { notes, next_call, unrooted, leg, alarms, ordered_search, kit, mood } = old;
    let Notes { incident, spot, succeeded, timer, old_ground, peek, .. } = notes;
    let machine: Machine<GuardState> = parts.get("guard_state")?.unwrap_or_default();
    // Version 1 did not say where the enemy was, and so nowhere is taken for the same place.
    let news = (notes.news > 0.0).then(|| (notes.news, notes.news_at.unwrap_or(Vec3::MAX)));
    let resumed = BrainState::resumed(&machine, incident, news);
    let seeker =
        Seeker { ordered: ordered_search, goal: spot, keep_until: timer, old_ground, peek };
    let mut brain = match machine.state() {
        GuardState::Routine => {
            resumed.with(Routine { waypoint: notes.waypoint, wait_until: timer })
        }
        GuardState::Suspicious => resumed.with(Stare),
        GuardState::Investigate => resumed.with(Investigate { closer: notes.closer }),
        GuardState::Inspect => resumed.with(Inspect { spot, has_reached: succeeded }),
        GuardState::Overwatch => resumed.with(Overwatch { spot, has_sight: succeeded }),
        GuardState::RaiseAlarm => resumed.with(RaiseAlarm {
            spot,
            cause: incident.map(|id| (id, notes.appeared.unwrap_or(f64::MAX))),
            is_raised: succeeded,
            errand: notes.errand,
            tried: notes.tried,
            working_until: timer,
        }),
        GuardState::Combat => resumed.with(Attack { next_shot: timer, ..default() }),
        GuardState::Pursue => resumed.with(Pursue { room: notes.room }),
        GuardState::LookRound => resumed.with(LookRound(seeker)),
        GuardState::Search => resumed.with(Search(seeker)),
        GuardState::Challenge => resumed.with(Challenge {
            last_present: 0.0,
            is_about_crime: false,
            warned: timer.map(|due| (None, due)).into_iter().collect(),
            approaching: None,
        }),
        GuardState::Down | GuardState::Custom => resumed.with(Wait),
    };
    brain.set_flag(WANTS_SEARCH, mood.wants_search);
    let Mood { pace, inspection, .. } = mood;
    parts.set("npc_brain_work", &brain)?;
    parts.set(
        "npc_activity_memory",
        &ActivityMemory { leg, next_call, alarms, pace, inspection, ..default() },
    )?;
    parts.set("guard_work", &GuardWork { unrooted, kit })
}
