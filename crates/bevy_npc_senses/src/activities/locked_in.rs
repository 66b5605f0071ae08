//! Calling for a key, and letting the caller out.

use bevy::prelude::*;

use super::{ActivityMemory, Routine};
use crate::{
    attention::{TaskEnded, TaskOutcome},
    bark::Voice,
    brain::BrainState,
    defs::Defs,
    evidence::{LeftToGame, PutRight},
    interest::{EmitInterest, Interest, InterestDef},
    navigation::{Door, NavAgent, Paths, StolenKeys},
    sim::{Pose, Simulation},
};

/// Seconds before one whom something other than a door has stopped looks again.
const RETRY: f32 = 2.0;

/// For those whose routine walks have just fallen short.
pub(super) fn call_for_key(
    In(balked): In<Vec<Entity>>,
    mut callers: Query<(&Pose, &NavAgent, &BrainState, &mut ActivityMemory, Option<&mut Voice>)>,
    (paths, sim): (Paths, Res<Simulation>),
    mut commands: Commands,
) {
    for caller in balked {
        let Ok((pose, agent, brain, mut memory, voice)) = callers.get_mut(caller) else { continue };
        let Some((config, noise)) = brain.config::<Routine>().and_then(|it| Some((it, it.help?)))
        else {
            continue;
        };
        let door = agent.goal().and_then(|goal| paths.locked_door_before(agent, goal));
        let wait = if door.is_some() { config.help_interval } else { RETRY };
        memory.next_help = sim.now() + f64::from(wait);
        if let Some((door, place)) = door {
            commands.emit(Interest::on(noise, door).by(pose.who().entity).placed(place));
            voice.into_iter().for_each(|mut voice| voice.say("let_me_out"));
        }
    }
}

pub(super) fn let_out(
    ended: On<TaskEnded>,
    mut doors: Query<(&mut Door, Has<LeftToGame>)>,
    (mut agents, defs): (Query<(&mut NavAgent, Option<&mut StolenKeys>)>, Res<Defs>),
    (mut put_right, mut commands): (MessageWriter<PutRight>, Commands),
) {
    if ended.outcome == TaskOutcome::Finished
        && defs.of::<InterestDef>().get(ended.task.def).unlocks
        && let Some(source) = ended.task.source
        && let Ok((mut door, is_left_to_game)) = doors.get_mut(source.entity)
        && let Ok((mut agent, stolen)) = agents.get_mut(ended.entity)
        && agent.has_key_to(&door)
    {
        if let Some((mut stolen, key)) = stolen.zip(door.key)
            && let Err(missed) = stolen.reach_for(key, (ended.entity, &mut agent))
        {
            return commands.trigger(missed);
        }
        put_right.write(PutRight::new(ended.entity, source.entity));
        if !is_left_to_game {
            door.unlock();
        }
    }
}
