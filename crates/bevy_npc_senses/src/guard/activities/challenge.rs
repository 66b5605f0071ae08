//! Walking up to a trespasser, warning them, and turning on one who stays.

use bevy::prelude::*;

use super::{Actor, GuardDef, GuardState, Roster, doing};
use crate::{
    bark::Voice,
    defs::Defs,
    senses::Memory,
    sim::{Outbox, Simulation},
};

/// A guard has told a trespasser to leave.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct Warned {
    /// The guard.
    pub guard: Entity,
    /// The trespasser.
    pub trespasser: Entity,
    /// Seconds that they have.
    pub seconds: f32,
}

pub(super) fn challenge(
    mut characters: ParamSet<(Query<Actor>, Query<&mut Memory>)>,
    roster: Res<Roster>,
    mut voices: Query<&mut Voice>,
    (defs, sim): (Res<Defs>, Res<Simulation>),
    mut warned: MessageWriter<Warned>,
) {
    let (mut warnings, mut fed_up) = (Outbox::default(), Vec::new());
    for mut guard in doing(&mut characters.p0(), &roster, GuardState::Challenge) {
        let Some(seen) = guard.memory.trespasser() else { continue };
        let (def, elapsed) = (defs.of::<GuardDef>().get(guard.guard.def), guard.machine.elapsed());
        let (me, trespasser) = (guard.pose.who().entity, seen.who.entity);
        if !guard.is_rooted() {
            guard.agent.go_near(seen.position, def.challenge_distance, def.investigate_speed);
        }
        let is_there = guard.is_rooted() || guard.agent.status().is_over();
        let way = seen.position - guard.pose.position();
        guard.agent.face(is_there.then_some(way));
        guard.look_towards(seen.position);
        match guard.work.notes.timer {
            None if is_there || elapsed >= def.challenge_time => {
                guard.work.notes.timer = Some(elapsed + def.warning_time);
                voices.get_mut(me).into_iter().for_each(|mut voice| voice.say("get_out"));
                let warning = Warned { guard: me, trespasser, seconds: def.warning_time };
                warnings.push(guard.pose.id(), warning);
            }
            Some(due) if elapsed >= due && seen.seen_at == sim.now() => {
                fed_up.push((me, trespasser, seen.position));
            }
            _ => {}
        }
    }
    warned.write_batch(warnings.drain());
    for (guard, trespasser, position) in fed_up {
        if let Ok(mut memory) = characters.p1().get_mut(guard) {
            memory.turn_on(trespasser, position);
        }
    }
}
