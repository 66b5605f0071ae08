//! Fighting an enemy that is in sight.

use bevy::prelude::*;

use super::{Actor, GuardDef, GuardState};
use crate::{
    combat::{Actions, Calling, FiringLine, Reach, is_aimed},
    defs::Defs,
    sim::{Effort, Simulation, for_each_parallel},
};

/// It calls out whoever does its fighting.
pub(super) fn call_out(
    mut guards: Query<Actor>,
    (actions, defs, sim): (Res<Actions>, Res<Defs>, Res<Simulation>),
) {
    let defs = defs.of::<GuardDef>();
    for mut guard in
        guards.iter_mut().filter(|it| it.is_in(GuardState::Combat) || it.is_in(GuardState::Pursue))
    {
        let Some(threat) = guard.memory.threat() else { continue };
        let def = defs.get(guard.guard.def);
        let calling = Calling::new(def.call, def.call_interval, def.lose_time);
        actions.call_out(guard.pose, threat, calling, &mut guard.work.next_call, &sim);
    }
}

pub(super) fn attack(
    mut guards: Query<Actor>,
    firing_line: FiringLine,
    (actions, defs): (Res<Actions>, Res<Defs>),
) {
    let defs = defs.of::<GuardDef>();
    for_each_parallel(&mut guards, Effort::Slight, |mut guard| {
        let is_attacking = guard.is_doing(GuardState::Combat);
        let Some(threat) = is_attacking.then(|| guard.memory.threat()).flatten() else { return };
        let (def, pose, from) = (defs.get(guard.guard.def), guard.pose, guard.eye.position());
        let range = if def.armed { def.attack_range } else { def.close_range };
        guard.turn_to(threat.aim);
        guard.attacker.engage(threat, Reach::new(def.close_range, range, def.run_speed));
        let elapsed = guard.machine.elapsed();
        let is_due = elapsed >= guard.work.notes.timer.unwrap_or(def.aim_time);
        let has_shot = || {
            threat.visible
                && threat.position.distance(pose.position()) <= range
                && firing_line.is_clear(pose.who().entity, from, threat.aim)
        };
        if def.armed && is_due && is_aimed(pose, threat.position, def.aim_tolerance) && has_shot() {
            guard.work.notes.timer = Some(elapsed + def.shot_interval);
            actions.fire(pose, from, threat, def.shot);
        }
    });
}
