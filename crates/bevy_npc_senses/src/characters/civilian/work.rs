//! The form in which older saves and scenes hold a civilian's work.

use bevy::prelude::*;
use ron::value::RawValue;
use serde::{Deserialize, Serialize};

use super::CivilianState;
use crate::{
    activities::{ActivityMemory, Cower, Flee, Flight, Nerves, Routine, Startle},
    brain::{BrainState, Wait},
    machine::Machine,
    save::{SaveError, SavedParts},
};

/// A scene that holds one must still open. Serde passes over its fields.
#[derive(Component, Clone, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Serialize, Deserialize)]
#[type_path = "bevy_npc_senses::civilian"]
pub(super) struct CivilianWork {}

/// The part `"npc_civilian_work"`. Its other fields are those of `Nerves` and `Flight`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Timing {
    leg: Option<(usize, Vec3)>,
    timer: Option<f32>,
}

#[expect(clippy::boxed_local, reason = "a migration is given an owned value")]
pub(super) fn split_into_brain(
    old: Box<RawValue>,
    parts: &mut SavedParts,
) -> Result<(), SaveError> {
    let unreadable = |error: ron::error::SpannedError| SaveError::Damaged(error.code.to_string());
    let Timing { leg, timer } = old.into_rust().map_err(unreadable)?;
    let machine: Machine<CivilianState> = parts.get("npc_civilian_state")?.unwrap_or_default();
    let resumed = BrainState::resumed(&machine, None, None);
    let brain = match machine.state() {
        CivilianState::Routine => {
            resumed.with(Routine { waypoint: leg.map_or(0, |(index, _)| index), wait_until: timer })
        }
        CivilianState::Startled => resumed.with(Startle { until: timer }),
        CivilianState::Flee => resumed.with(Flee),
        CivilianState::Cower => resumed.with(Cower),
        _ => resumed.with(Wait),
    };
    parts.set("npc_brain_work", &brain)?;
    parts.set("npc_activity_memory", &ActivityMemory { leg, ..default() })?;
    parts.set("npc_nerves", &old.into_rust::<Nerves>().map_err(unreadable)?)?;
    parts.set("npc_flight", &old.into_rust::<Flight>().map_err(unreadable)?)
}
