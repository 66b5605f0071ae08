//! Plans paths for agents, within the tick's budget.

use std::cmp::Reverse;

use bevy::prelude::*;
use bevy_npc_senses_nav::{NavMesh, Path};

use super::{DoorState, NavAgent, NavFailure, NavStatus, Paths, agent::Order, paths::chest_of};
use crate::sim::{Budgets, Pose, Who, map_parallel};

pub(super) struct Job {
    waited: u32,
    who: Who,
    plan: Result<Plan, NavFailure>,
}

struct Plan {
    path: Path,
    stop_within: f32,
    falls_short: bool,
}

pub(super) fn plan_paths(
    mut agents: Query<(&Pose, &mut NavAgent)>,
    paths: Paths,
    budgets: Res<Budgets>,
    mut jobs: Local<Vec<Job>>,
) {
    for (pose, mut agent) in
        agents.iter_mut().filter(|(pose, agent)| agent.waiting.is_some() && pose.is_active())
    {
        let waited = agent.waiting.map_or(0, |ticks| ticks.saturating_add(1));
        agent.waiting = Some(waited);
        // Ground that is still baking may be just what it needs.
        let early = agent.walker.is_none() && !paths.navigation().is_settled();
        if !early && !agent.is_on_link() && agent.ride.is_none() && agent.crossing.is_none() {
            jobs.push(Job { waited, who: pose.who(), plan: Err(NavFailure::NotBaked) });
        }
    }
    jobs.sort_unstable_by_key(|job| (Reverse(job.waited), job.who));
    jobs.truncate(budgets.paths.max(1));
    map_parallel(&mut jobs, 8, |job| {
        if let Ok((_, agent @ NavAgent { order: Some(order), .. })) = agents.get(job.who.entity) {
            job.plan = plan(agent, order, &paths);
        }
    });

    for job in jobs.drain(..) {
        let Ok((_, agent)) = agents.get_mut(job.who.entity) else { continue };
        let agent = agent.into_inner();
        match (job.plan, &mut agent.walker, &mut agent.order) {
            (Ok(plan), Some(walker), Some(order)) => {
                order.falls_short = plan.falls_short;
                walker.follow(plan.path, plan.stop_within);
                (agent.status, agent.waiting) = (NavStatus::Walking, None);
            }
            (plan, ..) => {
                let failure = plan.err().unwrap_or(NavFailure::StartOffMesh);
                agent.end(NavStatus::Failed(failure));
            }
        }
    }
}

fn plan(agent: &NavAgent, order: &Order, paths: &Paths) -> Result<Plan, NavFailure> {
    let mesh = paths.navigation().mesh_for(agent).ok_or(NavFailure::NotBaked)?;
    let start = agent.place().ok_or(NavFailure::StartOffMesh)?;
    let standing = paths.standing_place(mesh, order.goal, Some(start));
    let goal =
        standing.or_else(|| paths.approach(mesh, order.goal)).ok_or(NavFailure::GoalOffMesh)?;
    let path = paths.between(mesh, agent, start, goal);
    let gap = goal.position.xz().distance(order.goal.xz());
    let reached = path.complete
        && standing.is_some()
        && gap <= order.within.max(paths.settings().snap_sideways);
    let mut stop_within = if path.complete { (order.within - gap).max(0.0) } else { 0.0 };
    if order.same_side {
        stop_within = last_stretch(&path, stop_within, mesh, paths);
    }
    Ok(Plan { path, stop_within, falls_short: !reached })
}

/// The most metres, up to `limit`, that can be left of a path with no wall or door before its end.
fn last_stretch(path: &Path, limit: f32, mesh: &NavMesh, paths: &Paths) -> f32 {
    let (radius, chest) = (mesh.settings().agent_radius, chest_of(mesh));
    let shuts =
        |door| paths.navigation().lock(door).is_some_and(|it| it.at_rest != DoorState::Open);
    // A door begins a radius before its leaf. Two more, and one to spare, leave it room to shut.
    let through = path.doors().filter(|&(door, _)| shuts(door)).last();
    let mut left = limit.min(path.length - through.map_or(0.0, |(_, start)| start + 4.0 * radius));
    while left > 0.0
        && paths.walls().walled_off(path.end() + chest, path.point_at(path.length - left) + chest)
    {
        left -= radius;
    }
    left.max(0.0)
}
