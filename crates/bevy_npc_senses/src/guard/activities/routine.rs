//! Holding a post, or walking a patrol.

use bevy::prelude::*;

use super::{Actor, GuardDef, GuardState};
use crate::{
    defs::Defs,
    routine::{Pacing, Patrol, Post},
    sim::{Budgets, Effort, Simulation, for_each_parallel},
};

pub(super) fn keep_routine(
    mut guards: Query<(Actor, Option<&Post>, Option<&Patrol>)>,
    (defs, budgets, sim): (Res<Defs>, Res<Budgets>, Res<Simulation>),
) {
    let defs = defs.of::<GuardDef>();
    let is_crowd = guards.iter().len() > budgets.crowd;
    for_each_parallel(&mut guards, Effort::Slight, |(mut guard, post, patrol)| {
        // What would show as a hitch cannot wait: setting out, passing a waypoint, or a turning head.
        let can_wait = is_crowd
            && guard.machine.elapsed() > 0.0
            && !sim.every(budgets.routine_interval, guard.pose.id())
            && !(patrol.is_some() && guard.agent.status().is_over())
            && defs.get(guard.guard.def).routine_sweep == 0.0;
        if can_wait || !guard.is_doing(GuardState::Routine) {
            return;
        }
        let (def, elapsed) = (defs.get(guard.guard.def), guard.machine.elapsed());
        let patrol = patrol.filter(|patrol| !patrol.0.is_empty() && !guard.is_rooted());
        let (agent, work) = (&mut guard.agent, &mut *guard.work);
        let pacing = Pacing::new(&mut work.notes.timer, elapsed, def.walk_speed * work.mood.pace);
        work.leg = match (patrol, post.filter(|post| post.is_taken())) {
            (Some(patrol), _) => patrol.walk(work.notes.waypoint, agent, pacing),
            (None, Some(post)) => {
                post.hold(guard.pose, agent, pacing);
                None
            }
            (None, None) => None,
        };
        work.notes.waypoint = work.leg.map_or(work.notes.waypoint, |(index, _)| index);
        guard.sweep(def.routine_sweep, def);
    });
}
