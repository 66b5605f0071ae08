//! One investigator for each incident and faction; overwatch for the rest.
//!
//! A claim is nothing but the role on its holder. There is no table of claims to go stale when a
//! character dies or is despawned.

use bevy::prelude::*;

use super::{Attention, Role, RoleChanged, TaskEnded, TaskOutcome};
use crate::{
    faction::Faction,
    navigation::{Motion, NavAgent, Paths, mesh::Flood, with_flood},
    sim::{Budgets, LowDetail, Outbox, Pose, SimId, Simulation, Who},
};

/// Walks that differ by less than a step of this many metres tie, and the lower id wins.
const TIE: f32 = 0.01;

#[derive(Clone, Copy)]
pub(super) struct Member {
    /// A need has one user whatever the faction, so it has `None`.
    group: (SimId, Option<Faction>),
    who: Who,
    role: Option<Role>,
    priority: u8,
    point: Vec3,
    position: Vec3,
    walks: bool,
    /// Whether its task stays as it is while there is a leader and its role is the same.
    is_steady: bool,
}

pub(super) fn give_roles(
    mut characters: Query<(&Pose, &Faction, Option<&NavAgent>, &mut Attention), Without<LowDetail>>,
    agents: Query<(&Pose, &NavAgent)>,
    paths: Option<Paths>,
    (budgets, sim): (Res<Budgets>, Res<Simulation>),
    mut members: Local<Vec<Member>>,
) {
    members.clear();
    members.extend(characters.iter().filter_map(|(pose, faction, agent, attention)| {
        let task = attention.task.as_ref()?;
        // Without navigation, how a character gets there is up to the game.
        let walks = paths.is_none() || agent.is_some_and(|it| it.motion != Motion::Rooted);
        let group = (task.incident, task.need.is_none().then_some(*faction));
        Some(Member {
            group,
            who: pose.who(),
            role: task.role,
            priority: task.priority,
            point: task.position,
            position: pose.position(),
            walks,
            is_steady: task.need.is_none() && task.unattended == 0.0,
        })
    }));
    members.sort_unstable_by_key(|member| (member.group, member.who));

    let navigation = paths.as_ref().map(Paths::navigation);
    let mesh_due = navigation.is_some_and(|it| it.mesh().is_none() && !it.is_settled());
    let mut elections = if mesh_due { 0 } else { budgets.elections.max(1) };
    for group in members.chunk_by(|a, b| a.group == b.group) {
        let mut leader = group
            .iter()
            .find(|member| member.walks && member.role == Some(Role::Investigator))
            .map(|member| member.who);
        if leader.is_none() && group.iter().any(|member| member.walks) {
            if elections == 0 {
                continue;
            }
            elections -= 1;
            leader = match &paths {
                Some(paths) => with_flood(|flood| closest(group, &agents, paths, flood)),
                None => {
                    let walk = |it: &Member| (steps(it.position.distance(it.point)), it.who);
                    group.iter().map(walk).min().map(|(_, who)| who)
                }
            };
        }
        for member in group {
            let leads = leader == Some(member.who);
            let role = Some(if leads { Role::Investigator } else { Role::Overwatch });
            if member.is_steady && member.role == role && leader.is_some() {
                continue;
            }
            let Ok((.., mut attention)) = characters.get_mut(member.who.entity) else { continue };
            if !leads && attention.task.as_ref().is_some_and(|task| task.need.is_some()) {
                attention.end_task(TaskOutcome::Interrupted, &sim);
            }
            if let Some(task) = &mut attention.task {
                task.role = role;
                task.unattended = if leader.is_some() { 0.0 } else { task.unattended + sim.dt() };
            }
        }
    }
}

fn steps(metres: f32) -> u64 {
    (metres / TIE).round() as u64
}

/// The member with the shortest walk. If none has a route, the nearest as the crow flies.
fn closest(
    group: &[Member],
    agents: &Query<(&Pose, &NavAgent)>,
    paths: &Paths,
    flood: &mut Flood,
) -> Option<Who> {
    let point = group.iter().min_by_key(|member| std::cmp::Reverse(member.priority))?.point;
    let runners: Vec<_> = group
        .iter()
        .filter(|member| member.walks)
        .filter_map(|member| agents.get(member.who.entity).ok())
        .collect();
    let by_air = runners
        .iter()
        .map(|(pose, agent)| {
            (agent.place().is_none(), steps(pose.position().distance(point)), pose.who())
        })
        .min();

    // One flood serves all who are of one size and can use the same doors, links and areas.
    let mut on_foot = None;
    let navigation = paths.navigation();
    let mut runners: Vec<_> = runners
        .into_iter()
        .filter_map(|(pose, agent)| {
            Some((pose, agent, agent.place()?, navigation.no_way_back(agent)))
        })
        .collect();
    while let Some((_, model, own, traps)) = runners
        .iter()
        .min_by_key(|(pose, ..)| (steps(pose.position().distance(point)), pose.id()))
        .cloned()
    {
        let mesh = navigation.mesh_for(model)?;
        let batch: Vec<_> = runners
            .extract_if(.., |(_, agent, place, no_way_back)| {
                std::ptr::eq(*agent, model)
                    || navigation.get_about_alike(agent, model)
                        && mesh.connected(*place, own)
                        && *no_way_back == traps
            })
            .map(|(pose, _, place, _)| (pose.who(), place))
            .collect();
        let Some(goal) = paths.ground_by(mesh, point, Some(own)) else { continue };
        let places: Vec<_> = batch.iter().map(|&(_, place)| place).collect();
        mesh.flood_towards(flood, goal, &places, &navigation.access(model));
        let to_floor = goal.position.xz().distance(point.xz());
        let walks = batch.iter().filter_map(|&(who, place)| {
            Some((steps(flood.reach(mesh, place)?.distance + to_floor), who))
        });
        on_foot = walks.chain(on_foot).min();
    }
    on_foot.map(|(_, who)| who).or(by_air.map(|(.., who)| who))
}

pub(super) fn announce(
    mut characters: Query<(&Pose, &mut Attention), Without<LowDetail>>,
    mut changed: MessageWriter<RoleChanged>,
    mut commands: Commands,
) {
    let (mut outbox, mut ended) = (Outbox::default(), Outbox::default());
    for (pose, mut attention) in &mut characters {
        if let Some(ending) = attention.bypass_change_detection().ended.take() {
            let (entity, (task, outcome)) = (pose.who().entity, *ending);
            ended.push(pose.id(), TaskEnded { entity, task, outcome });
        }
        let current = attention.task().and_then(|task| Some((task.incident, task.role?)));
        if current != attention.announced {
            attention.announced = current;
            outbox.push(
                pose.id(),
                RoleChanged {
                    entity: pose.who().entity,
                    role: attention.role(),
                    task: attention.task().cloned(),
                },
            );
        }
    }
    ended.drain().for_each(|ended| commands.trigger(ended));
    changed.write_batch(outbox.drain());
}
