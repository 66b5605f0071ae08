//! Going after an enemy that is out of sight.

use bevy::prelude::*;

use super::{Actor, GuardDef, GuardState, doing};
use crate::defs::Defs;

pub(super) fn pursue(mut guards: Query<Actor>, defs: Res<Defs>) {
    let defs = defs.of::<GuardDef>();
    for mut guard in doing(&mut guards, GuardState::Pursue) {
        let Some(threat) = guard.memory.threat() else { continue };
        if guard.is_rooted() {
            guard.turn_to(threat.aim);
            continue;
        }
        let radius = guard.agent.radius;
        guard.agent.go_near(threat.position, radius, defs.get(guard.guard.def).run_speed);
        if threat.visible { guard.gaze.look_at(threat.aim) } else { guard.gaze.look_ahead() }
    }
}

/// The head of a guard who looks round or searches.
pub(super) fn look_round(mut guards: Query<Actor>, defs: Res<Defs>) {
    let defs = defs.of::<GuardDef>();
    for mut guard in &mut guards {
        if guard.is_doing(GuardState::LookRound) || guard.is_doing(GuardState::Search) {
            let def = defs.get(guard.guard.def);
            match guard.work.notes.peek {
                Some(place) => guard.gaze.look_at(place.with_y(guard.eye.position().y)),
                None => guard.sweep(def.search_sweep, def),
            }
        }
    }
}
