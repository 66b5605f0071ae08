//! Paths for those whom the tick's searches did not get to.

use bevy::{math::FloatOrd, prelude::*};

use super::{
    NavAgent, Paths,
    plan::{Job, Plan, plan},
    with_flood,
};
use crate::sim::map_parallel;

/// Fewer than this who are bound for one place are better served by a search each.
const CROWD: usize = 8;

/// Plans for those who can walk straight to their goals. About `most` are looked at, in turns.
pub(super) fn plan_straight<'a>(
    jobs: &mut [Job],
    agent_of: &(impl Fn(&Job) -> Option<&'a NavAgent> + Sync),
    paths: &Paths,
    (most, tick): (usize, u64),
) {
    let (navigation, period) = (paths.navigation(), jobs.len().div_ceil(most).next_power_of_two());
    map_parallel(jobs, 64 * period, |job| {
        let is_straight = |agent: &&NavAgent| {
            navigation.mesh_for(agent).zip(agent.place()).is_some_and(|(mesh, start)| {
                mesh.can_walk_straight(start, job.goal, &navigation.access(agent))
            })
        };
        if (tick + job.who.id.get()).is_multiple_of(period as u64) {
            job.plan = agent_of(job).filter(is_straight).map(|agent| plan(agent, paths));
        }
    });
}

/// Plans by one search for the nearest `most` of the largest crowd that is bound for one place.
pub(super) fn plan_together<'a>(
    jobs: &mut [Job],
    agent_of: &impl Fn(&Job) -> Option<&'a NavAgent>,
    paths: &Paths,
    most: usize,
) -> Option<()> {
    let navigation = paths.navigation();
    let mut waiting: Vec<_> = jobs.iter_mut().filter(|job| job.plan.is_none()).collect();
    waiting.sort_by_key(|job| job.goal.to_array().map(f32::to_bits));
    let crowd = waiting.chunk_by_mut(|a, b| a.goal == b.goal).max_by_key(|crowd| crowd.len())?;
    let (leader_job, others) = crowd.split_first_mut().filter(|(_, it)| it.len() >= CROWD)?;

    // Its own search shows that the goal may be entered, which one from the goal cannot.
    let leader = agent_of(leader_job)?;
    let own = leader_job.plan.insert(plan(leader, paths));
    own.as_ref().ok().filter(|plan| plan.is_complete())?;
    let mesh = navigation.mesh_for(leader)?;
    let goal = paths.standing_place(mesh, leader_job.goal, leader.place())?;

    let traps = navigation.no_way_back(leader);
    let is_alike = |agent: &&NavAgent| {
        (agent.def, agent.opens_doors, &agent.keys)
            == (leader.def, leader.opens_doors, &leader.keys)
            && navigation.mesh_for(agent).is_some_and(|it| std::ptr::eq(it, mesh))
            && navigation.no_way_back(agent) == traps
    };
    others.sort_by_cached_key(|job| {
        agent_of(job).map(|agent| FloatOrd(agent.expected.distance_squared(goal.position)))
    });
    let alike = others.iter_mut().filter_map(|job| {
        let agent = agent_of(job).filter(is_alike)?;
        Some(((job, agent.order?), agent.place()?))
    });
    let (members, starts): (Vec<_>, Vec<_>) = alike.take(most).unzip();
    let found =
        with_flood(|flood| mesh.find_paths(flood, &starts, goal, &navigation.access(leader)));
    for ((job, order), path) in members.into_iter().zip(found) {
        job.plan = path.map(|path| Ok(Plan::along(path, goal, &order, mesh, paths)));
    }
    Some(())
}
