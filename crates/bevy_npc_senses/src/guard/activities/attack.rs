//! Fighting an enemy that is in sight.

use bevy::prelude::*;

use super::{Actor, GuardDef, GuardState, Roster};
use crate::{
    combat::{Actions, Calling, FiringLine, Melee, Reach, is_aimed},
    defs::Defs,
    sim::Simulation,
};

/// It calls out whoever does its fighting.
pub(super) fn call_out(
    mut guards: Query<Actor>,
    roster: Res<Roster>,
    (actions, defs, sim): (Res<Actions>, Res<Defs>, Res<Simulation>),
) {
    let defs = defs.of::<GuardDef>();
    let states = [GuardState::Combat, GuardState::Pursue];
    for mut guard in
        roster.among(&mut guards, states).filter(|it| states.iter().any(|state| it.is_in(*state)))
    {
        let Some(threat) = guard.memory.threat() else { continue };
        let def = defs.get(guard.guard.def);
        let calling = Calling::new(def.call, def.call_interval, def.lose_time);
        actions.call_out(guard.pose, threat, calling, &mut guard.work.next_call, &sim);
    }
}

pub(super) fn attack(
    mut guards: Query<(Actor, Option<&mut Melee>)>,
    roster: Res<Roster>,
    firing_line: FiringLine,
    (actions, defs): (Res<Actions>, Res<Defs>),
) {
    let defs = defs.of::<GuardDef>();
    for (mut guard, melee) in roster.among(&mut guards, [GuardState::Combat]) {
        let is_attacking = guard.is_doing(GuardState::Combat);
        let Some(threat) = is_attacking.then(|| guard.memory.threat()).flatten() else { continue };
        let (def, pose, from) = (defs.get(guard.guard.def), guard.pose, guard.eye.position());
        let range = if def.armed { def.attack_range } else { def.close_range };
        guard.turn_to(threat.aim);
        let is_committed = melee.as_ref().is_some_and(|melee| melee.is_winding_up());
        let speed = if is_committed { 0.0 } else { def.run_speed };
        guard.attacker.engage(threat, Reach::new(def.close_range, range, speed));
        let elapsed = guard.machine.elapsed();
        let is_due = elapsed >= guard.work.notes.timer.unwrap_or(def.aim_time);
        let has_shot = || {
            threat.visible
                && threat.position.distance(pose.position()) <= range
                && firing_line.is_clear(pose.who().entity, from, threat.aim)
        };
        let can_hit =
            || def.armed && is_aimed(pose, threat.position, def.aim_tolerance) && has_shot();
        if let Some(mut melee) = melee.filter(|_| def.melee) {
            melee.press(threat, can_hit(), def.wind_up, def.shot_interval);
        } else if is_due && can_hit() {
            guard.work.notes.timer = Some(elapsed + def.shot_interval);
            actions.fire(pose, from, threat, def.shot);
        }
    }
}
