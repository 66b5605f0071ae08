//! Holding a post, or walking a patrol.

use bevy::prelude::*;

use super::{Actor, GuardDef, GuardState};
use crate::{
    defs::Defs,
    routine::{Pacing, Patrol, Post},
    sim::{Effort, for_each_parallel},
};

pub(super) fn keep_routine(
    mut guards: Query<(Actor, Option<&Post>, Option<&Patrol>)>,
    defs: Res<Defs>,
) {
    let defs = defs.of::<GuardDef>();
    for_each_parallel(&mut guards, Effort::Moderate, |(mut guard, post, patrol)| {
        if !guard.is_doing(GuardState::Routine) {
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
