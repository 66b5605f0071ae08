//! Looking into something: from afar, on the way, and once there.

use bevy::prelude::*;

use super::{Actor, GuardDef, GuardState, Roster, doing};
use crate::{defs::Defs, interest::InterestDef};

/// The share of a distance that a guard aims to stop at, so that it ends up safely inside it.
const WELL_WITHIN: f32 = 0.85;

pub(super) fn stare(mut guards: Query<Actor>, roster: Res<Roster>) {
    for mut guard in doing(&mut guards, &roster, GuardState::Suspicious) {
        if let Some(suspect) = guard.memory.prime_suspect() {
            guard.turn_to(suspect.aim);
        }
    }
}

pub(super) fn investigate(mut guards: Query<Actor>, roster: Res<Roster>, defs: Res<Defs>) {
    let (guard_defs, interests) = (defs.of::<GuardDef>(), defs.of::<InterestDef>());
    for mut guard in doing(&mut guards, &roster, GuardState::Investigate) {
        let Some(task) = guard.attention.task() else { continue };
        let within = match guard.work.notes.closer {
            true => guard.agent.radius,
            false => interests.get(task.def).arrival_distance * WELL_WITHIN,
        };
        let speed = guard_defs.get(guard.guard.def).investigate_speed * guard.work.mood.pace;
        guard.agent.go_up_to(task.position, within, speed);
    }
}

/// It looks the thing over, and then looks about for whoever did it.
pub(super) fn inspect(mut guards: Query<Actor>, roster: Res<Roster>, defs: Res<Defs>) {
    let (guard_defs, interests) = (defs.of::<GuardDef>(), defs.of::<InterestDef>());
    for mut guard in doing(&mut guards, &roster, GuardState::Inspect) {
        let Some(task) = guard.attention.task() else { continue };
        let (def, interest) = (guard_defs.get(guard.guard.def), interests.get(task.def));
        guard.turn_to(task.position + Vec3::Y * interest.height);
        let half_time = interest.inspect_time * guard.work.mood.inspection / 2.0;
        if interest.need.is_none() && guard.machine.elapsed() > half_time {
            guard.sweep(def.search_sweep, def);
        }
    }
}
