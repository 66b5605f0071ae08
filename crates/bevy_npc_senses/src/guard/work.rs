//! What the library works out for a guard, apart from what a designer writes.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Guard, alarm::HeardAlarms, duty::Kit};
use crate::{
    defs::DefName,
    navigation::Motion,
    save::{SaveError, SavedParts},
    sim::{SimId, Who},
};

#[derive(Component, Clone, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[serde(default)]
pub(super) struct GuardWork {
    pub notes: Notes,
    pub next_call: f64,
    /// Whether it has left a body.
    pub fallen: bool,
    /// Who moved it before its def rooted it, if that has.
    pub unrooted: Option<Motion>,
    /// The index and place of the waypoint that it was last making for.
    pub leg: Option<(usize, Vec3)>,
    pub alarms: HeardAlarms,
    /// Where and when the game told it to look for nobody in particular.
    pub ordered_search: Option<(Vec3, f64)>,
    /// The components that its def has given it.
    pub kit: Kit,
    pub mood: Mood,
}

/// What unease does to it.
#[derive(Clone, Debug, Reflect, Serialize, Deserialize)]
pub(super) struct Mood {
    /// These scale its walk and its inspections.
    pub pace: f32,
    pub inspection: f32,
    /// Whether it is to search once it has no task.
    pub wants_search: bool,
}

impl Default for Mood {
    fn default() -> Self {
        Self { pace: 1.0, inspection: 1.0, wants_search: false }
    }
}

/// How the walk to a panel stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
pub(super) enum Errand {
    /// It has worked a panel, or needs none.
    #[default]
    Done,
    To(Who, Vec3),
    /// There is no working panel that it can reach.
    Failed,
}

/// What a guard keeps in mind for the length of one state.
#[derive(Clone, Debug, Default, Reflect, Serialize, Deserialize)]
#[type_path = "bevy_npc_senses::guard"]
#[serde(default)]
pub(super) struct Notes {
    /// The incident that the state is about.
    pub incident: Option<SimId>,
    /// The point being inspected, the spot held as overwatch, or the place being searched.
    pub spot: Option<Vec3>,
    /// Whether the point was reached or can be seen from the spot, or the alarm has been raised.
    pub succeeded: bool,
    /// When the enemy was last sensed, as of entering the state.
    pub news: f64,
    /// Where it was then.
    pub news_at: Option<Vec3>,
    /// When the cause for alarm appeared.
    pub appeared: Option<f64>,
    /// Whether it is going right up to a point, as something stood between them.
    pub closer: bool,
    /// Whether the place being searched has been looked at before.
    pub old_ground: bool,
    /// Seconds into the state at which the next shot is due, the wait at a waypoint or a panel ends, a
    /// warning runs out, or it may give up the place being searched.
    pub timer: Option<f32>,
    pub waypoint: usize,
    /// Metres short of the enemy's place that it stops, to leave room for allies.
    pub room: f32,
    /// An unsearched place that it has turned its head to.
    pub peek: Option<Vec3>,
    pub errand: Errand,
    /// The panels that it has tried.
    pub tried: Vec<SimId>,
}

/// The part `"guard"` at version 1, which held both.
#[derive(Deserialize)]
pub(super) struct GuardV1 {
    def: DefName,
    notes: Notes,
    next_call: f64,
    fallen: bool,
    rooted: bool,
}

pub(super) fn split_from_guard(old: GuardV1, parts: &mut SavedParts) -> Result<(), SaveError> {
    let GuardV1 { def, notes, next_call, fallen, rooted } = old;
    parts.set("guard", &Guard { def })?;
    parts.set(
        "guard_work",
        &GuardWork {
            notes,
            next_call,
            fallen,
            unrooted: rooted.then_some(Motion::Library),
            ..default()
        },
    )
}
