//! Plans paths for agents, within the tick's budget.

use std::cmp::Reverse;

use bevy::prelude::*;
use bevy_npc_senses_nav::{NavMesh, Path, Place};

use super::{
    DoorState, NavAgent, NavFailure, NavStatus, Paths,
    agent::Order,
    paths::chest_of,
    quick_paths::{SharedSearch, crowd_share, plan_straight},
};
use crate::sim::{Budgets, InTurn, Pose, Simulation, Who, map_parallel};

/// An agent that waits for a path.
pub(super) struct Job {
    pub waited: u32,
    pub who: Who,
    pub goal: Vec3,
    /// `None` until it is its turn.
    pub plan: Option<Result<Plan, NavFailure>>,
    /// Whether a shared search will soon get to it.
    pub can_wait: bool,
}

impl Job {
    fn is_seen_to(&self) -> bool {
        self.plan.is_some() || self.can_wait
    }
}

pub(super) struct Plan {
    path: Path,
    stop_within: f32,
    falls_short: bool,
}

pub(super) fn plan_paths(
    mut agents: InTurn<(&'static Pose, &'static mut NavAgent)>,
    paths: Paths,
    (budgets, sim): (Res<Budgets>, Res<Simulation>),
    mut shared: Local<SharedSearch>,
) {
    let mut jobs = Vec::new();
    agents.visit(
        |(pose, agent)| agent.waiting.is_some() && pose.is_active(),
        |(pose, mut agent)| {
            agent.distrusted.retain(|(_, until)| *until > sim.now());
            let waited = agent.waiting.map_or(0, |ticks| ticks.saturating_add(1));
            agent.waiting = Some(waited);
            // Ground that is still baking may be just what it needs.
            let early = agent.walker.is_none() && !paths.navigation().is_settled();
            if !early && !agent.is_in_transit() {
                let goal = agent.goal().unwrap_or_default();
                jobs.push(Job { waited, who: pose.who(), goal, plan: None, can_wait: false });
            }
        },
    );
    let agent_of = |job: &Job| agents.get(job.who.entity).ok().map(|(_, agent)| agent);
    let (searches, quick) = (budgets.paths.max(1), budgets.quick_paths);
    if jobs.len() > searches && quick > 0 {
        shared.plan(&mut jobs, &agent_of, &paths, crowd_share(agents.count(), quick));
    } else {
        // Its flood may have covered the whole level.
        *shared = default();
    }
    jobs.sort_unstable_by_key(|job| (job.is_seen_to(), Reverse(job.waited), job.who));
    let unplanned = jobs.partition_point(|job| !job.is_seen_to());
    let (first, rest) = jobs[..unplanned].split_at_mut(searches.min(unplanned));
    map_parallel(first, 3, |job| job.plan = agent_of(job).map(|agent| plan(agent, &paths)));
    if !rest.is_empty() && quick > 0 {
        plan_straight(rest, &agent_of, &paths, (quick, sim.tick()));
    }

    for job in jobs {
        let is_due = job.plan.is_some() || job.waited == 1;
        let Some(Ok((_, agent))) = is_due.then(|| agents.get_mut(job.who.entity)) else { continue };
        let agent = agent.into_inner();
        match (job.plan, &mut agent.walker, &mut agent.order) {
            (Some(Ok(plan)), Some(walker), Some(order)) => {
                order.falls_short = plan.falls_short;
                walker.follow(plan.path, plan.stop_within);
                (agent.status, agent.waiting) = (NavStatus::Walking, None);
            }
            (None, Some(walker), Some(order)) => walker.resume(order.goal, order.within),
            (None, ..) => {}
            (Some(plan), ..) => {
                let failure = plan.err().unwrap_or(NavFailure::StartOffMesh);
                agent.end(NavStatus::Failed(failure));
            }
        }
    }
}

pub(super) fn plan(agent: &NavAgent, paths: &Paths) -> Result<Plan, NavFailure> {
    let mesh = paths.navigation().mesh_for(agent).ok_or(NavFailure::NotBaked)?;
    let order = agent.order.as_ref().ok_or(NavFailure::NotBaked)?;
    let start = agent.place().ok_or(NavFailure::StartOffMesh)?;
    let standing = paths.standing_place(mesh, order.goal, Some(start));
    let goal =
        standing.or_else(|| paths.approach(mesh, order.goal)).ok_or(NavFailure::GoalOffMesh)?;
    let mut plan = Plan::along(paths.between(mesh, agent, start, goal), goal, order, mesh, paths);
    plan.falls_short |= standing.is_none();
    let is_distrusted = |link| paths.navigation().is_among(link, &agent.distrusted);
    if order.was_let_down && plan.path.links().any(is_distrusted) {
        return Err(NavFailure::Stuck);
    }
    Ok(plan)
}

impl Plan {
    /// `goal` is where one would stand for the order's goal.
    pub fn along(path: Path, goal: Place, order: &Order, mesh: &NavMesh, paths: &Paths) -> Self {
        let gap = goal.position.xz().distance(order.goal.xz());
        let reached = path.complete && gap <= order.within.max(paths.settings().snap_sideways);
        let mut stop_within = if path.complete { (order.within - gap).max(0.0) } else { 0.0 };
        if order.same_side {
            stop_within = last_stretch(&path, stop_within, mesh, paths);
        }
        Self { path, stop_within, falls_short: !reached }
    }

    /// Whether it ends at the goal's standing place.
    pub fn is_complete(&self) -> bool {
        self.path.complete
    }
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
