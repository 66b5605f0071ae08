//! Paths that need no search of their own, for when there are more to plan than a tick has searches.

use std::sync::{Arc, Weak};

use bevy::{math::FloatOrd, prelude::*};
use bevy_npc_senses_nav::{Flood, NavMesh, NoWayBack, Place};

use super::{
    NavAgent, Navigation, POLYGONS_AHEAD, Paths,
    access::{Habits, Lock},
    plan::{Job, Plan, plan},
};
use crate::sim::map_parallel;

/// Fewer than this who are bound for one place are better served by a search each.
const CROWD: usize = 8;
/// Ticks in which all agents are to be served, should they all be bound for one place. One who has
/// waited longer queues for a search of its own too.
const SPREAD: u32 = 32;

/// How many of a crowd are served in a tick: no more than need be, so that a small level has no
/// tick that is long for its size.
pub(super) fn crowd_share(agents: usize, budget: usize) -> usize {
    agents.div_ceil(SPREAD as usize).clamp(budget.div_ceil(8), budget)
}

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

/// The search from the goal of the latest crowd. It spreads as those farther off ask, and keeping
/// it changes no result.
#[derive(Default)]
pub(super) struct SharedSearch {
    flood: Flood,
    mesh: Weak<NavMesh>,
    made_from: Option<Basis>,
}

#[derive(PartialEq)]
struct Basis {
    goal: Place,
    defs_revision: u64,
    habits: Habits,
    doors: Vec<bool>,
    traps: NoWayBack,
    distrusted: Vec<(Vec3, f64)>,
}

impl SharedSearch {
    /// Plans for the nearest `most` of the largest crowd that is bound for one place.
    pub fn plan<'a>(
        &mut self,
        jobs: &mut [Job],
        agent_of: &impl Fn(&Job) -> Option<&'a NavAgent>,
        paths: &Paths,
        most: usize,
    ) -> Option<()> {
        let navigation = paths.navigation();
        jobs.sort_unstable_by_key(|job| (job.goal.to_array().map(f32::to_bits), job.who));
        let crowd = jobs.chunk_by_mut(|a, b| a.goal == b.goal).max_by_key(|crowd| crowd.len())?;
        let (first, others) = crowd.split_first_mut().filter(|(_, it)| it.len() >= CROWD)?;

        // Its own search shows that the goal may be entered, which one from the goal cannot.
        let leader = agent_of(first)?;
        first.plan.insert(plan(leader, paths)).as_ref().ok().filter(|it| it.is_complete())?;
        let (mesh, access) = (navigation.mesh_for(leader)?, navigation.access(leader));
        let basis =
            Basis::of(leader, paths.standing_place(mesh, first.goal, leader.place())?, navigation);
        let goal = basis.goal;

        let is_alike = |agent: &&NavAgent| {
            navigation.get_about_alike(agent, leader)
                && navigation.no_way_back(agent) == basis.traps
        };
        let mut others: Vec<_> =
            others.iter_mut().filter_map(|job| Some((agent_of(job)?, job))).collect();
        others.sort_by_cached_key(|(agent, _)| {
            FloatOrd(agent.expected.distance_squared(goal.position))
        });
        let mut others = others.into_iter();
        let alike = others.by_ref().filter(|(agent, _)| is_alike(agent));
        let placed = alike.filter_map(|(agent, job)| Some((agent.place()?, agent.order?, job)));
        let mut members: Vec<_> = placed.take(most).collect();
        others.for_each(|(_, job)| job.can_wait = job.waited < SPREAD);

        if !std::ptr::eq(self.mesh.as_ptr(), mesh) || self.made_from.as_ref() != Some(&basis) {
            self.mesh = Arc::downgrade(&navigation.meshes[navigation.size_of(leader)]);
            mesh.begin_paths_to(&mut self.flood, goal, &access);
            self.made_from = Some(basis);
        } else {
            self.flood.spread_ahead(mesh, most.saturating_mul(POLYGONS_AHEAD), &access);
        }
        self.flood.spread_to(mesh, &Vec::from_iter(members.iter().map(|it| it.0)), &access);
        map_parallel(&mut members, 16, |(start, order, job)| {
            let path = self.flood.path_from(mesh, *start, &access);
            job.plan = path.map(|path| Ok(Plan::along(path, goal, order, mesh, paths)));
        });
        Some(())
    }
}

impl Basis {
    fn of(agent: &NavAgent, goal: Place, navigation: &Navigation) -> Self {
        let may_pass = |lock: &Lock| agent.keyring().can_pass(lock.state, lock.key);
        Self {
            goal,
            defs_revision: navigation.defs.revision,
            habits: agent.habits(),
            doors: navigation.locks.iter().map(may_pass).collect(),
            traps: navigation.no_way_back(agent),
            distrusted: agent.distrusted.clone(),
        }
    }
}
