//! Guards who never get back to work.

use bevy_npc_senses::prelude::*;

use super::lasting;
use crate::playtest::{Action, AnyState, Recording, solid::BODY_RADIUS};

/// Seconds in which a guard walks the longest way that a generated level has.
const LONGEST_WALK: f32 = 45.0;
/// Seconds in which stock guards run to the last known position, search, and look into what is left.
const LONGEST_HUNT: f32 = 70.0;

/// A guard does not calm down, or does not get to its post or its next waypoint.
pub fn never_back(run: &Recording) -> Option<(usize, String)> {
    run.guards()
        .find_map(|guard| never_calms_down(run, guard).or_else(|| never_gets_there(run, guard)))
}

fn never_calms_down(run: &Recording, guard: usize) -> Option<(usize, String)> {
    let last = run.frames.last()?;
    let fallen = run.npcs().filter(|&npc| !last.bodies[npc].is_up).count();
    let last_sighting =
        run.frames.iter().rposition(|frame| frame.bodies.iter().any(|body| body.sees != 0));
    // Each body is good for one alarm.
    let upsets = run
        .actions()
        .map(|(tick, _)| tick)
        .chain(last_sighting)
        .chain(run.alarms.iter().map(|alarm| alarm.tick).take(fallen));
    let quiet = upsets.max().unwrap_or(0);
    let tick = lasting(run, LONGEST_HUNT, |_, tick| {
        let body = run.body(guard, tick);
        tick >= quiet && body.is_up && body.state != AnyState::Guard(GuardState::Routine)
    })?;
    let state = run.body(guard, tick).state;
    Some((
        tick,
        format!(
            "{} is still in {state:?}, {LONGEST_HUNT} s after anything happened",
            run.name(guard)
        ),
    ))
}

fn never_gets_there(run: &Recording, guard: usize) -> Option<(usize, String)> {
    let (actor, is_posted) = (&run.plan.actors[guard], run.round(guard).len() == 1);
    let tick = lasting(run, LONGEST_WALK + actor.wait, |since, tick| {
        let stop = run.stop_reached(guard, tick);
        run.body(guard, tick).state == AnyState::Guard(GuardState::Routine)
            && (stop.is_none() || !is_posted && stop == run.stop_reached(guard, since))
    })?;
    let body = run.body(guard, tick);
    let what = format!(
        "{} has not got on with its round for {LONGEST_WALK} s: it is at {:.1}, {:?}",
        actor.name, body.position, body.walk
    );
    (!is_kept_away_by_the_game(run, guard, tick)).then_some((tick, what))
}

/// The timeline has left a box on its round, or locked a door to which it has no key.
fn is_kept_away_by_the_game(run: &Recording, guard: usize, tick: usize) -> bool {
    let is_covered =
        |stop| run.boxes(tick).iter().any(|solid| solid.distance_to_body(stop) < BODY_RADIUS);
    let locks_it_out = |action: &Action| {
        let Action::SetDoor { name, state: DoorState::Locked } = action else { return false };
        let mut doors = run.plan.level.doors.iter().zip(&run.frames[tick].doors);
        doors.any(|(door, state)| {
            let has_key =
                door.key.as_ref().is_some_and(|key| run.plan.actors[guard].keys.contains(key));
            door.name == *name && *state == DoorState::Locked && !has_key
        })
    };
    run.round(guard).iter().copied().any(is_covered)
        || run.actions().any(|(when, action)| when <= tick && locks_it_out(action))
}
