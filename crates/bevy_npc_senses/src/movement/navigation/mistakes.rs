//! Catches agents with no ground, and bodies that both the library and the game move, or that neither does.

use bevy::{platform::collections::HashMap, prelude::*};

use super::{Motion, NavAgent, NavAgentDef, NavSettings, Navigation};
use crate::{
    defs::Defs,
    physics::{Bodies, WallSettings},
    sim::{Pose, Problems, SimId, Simulation},
};

/// Seconds between checks.
const INTERVAL: f32 = 1.0;
/// Checks in a row at which a body that wants to move is exactly where it was.
const IGNORED: u32 = 3;

pub(super) fn check_ground(
    agents: Query<(&Pose, &NavAgent, Option<&Name>)>,
    (navigation, settings, walls): (Res<Navigation>, Res<NavSettings>, Res<WallSettings>),
    (sim, defs, problems): (Res<Simulation>, Res<Defs>, Res<Problems>),
    mut lost_for: Local<HashMap<SimId, f32>>,
) {
    if !sim.every(INTERVAL, SimId::default()) || !navigation.is_settled() {
        return;
    }
    let known = defs.of::<NavAgentDef>();
    agents.iter().for_each(|(_, agent, _)| _ = known.require(agent.def));
    let before = std::mem::take(&mut *lost_for);
    let walkers =
        agents.iter().filter(|(pose, agent, _)| pose.is_up() && agent.motion != Motion::Rooted);
    for (pose, agent, name) in
        walkers.filter(|(_, agent, _)| agent.walker.is_none() && !agent.is_in_transit())
    {
        let seconds = before.get(&pose.id()).map_or(INTERVAL, |seconds| seconds + INTERVAL);
        lost_for.insert(pose.id(), seconds);
        if seconds < settings.loading_time {
            continue;
        }
        if navigation.mesh_for(agent).is_some() {
            problems.report_once(("off the mesh", pose.id()), || format!(
                "{} is off the navmesh at {}, and cannot walk: put its feet on a floor, clear of walls",
                Problems::name(pose.who().entity, name),
                pose.position()
            ));
        } else {
            let remedy = match walls.filters().next() {
                Some((_, field, component)) => {
                    format!(
                        "give the level a floor whose `{component}` match `WallSettings::{field}`"
                    )
                }
                None => "give the level a floor with a `Collider`".to_owned(),
            };
            problems.report_once(Problems::NO_GROUND, || {
                format!("nobody can walk, as there is no navmesh: {remedy}")
            });
        }
    }
}

pub(super) fn check_bodies(
    agents: Query<(&Pose, &NavAgent, Option<&Name>)>,
    bodies: Bodies,
    (sim, problems): (Res<Simulation>, Res<Problems>),
    mut unmoved: Local<HashMap<SimId, (Vec3, u32)>>,
    mut game_moves_bodies: Local<bool>,
) {
    if !sim.every(INTERVAL, SimId::default()) {
        return;
    }
    let before = std::mem::take(&mut *unmoved);
    let eager = agents.iter().filter(|(_, agent, ..)| agent.desired_velocity() != Vec3::ZERO);
    for (pose, agent, name) in eager {
        let name = || Problems::name(pose.who().entity, name);
        if agent.motion == Motion::Library && bodies.is_moved_by_physics(pose.who().entity) {
            problems.report_once("two movers", || format!(
                "both physics and the library move {}: give it `NavAgent::default().with_motion(Motion::Game)`, \
                 and drive its body from `NavAgent::desired_velocity`",
                name()
            ));
        }
        // Once one has moved, any that stands still is held on purpose.
        if agent.motion != Motion::Game || *game_moves_bodies {
            continue;
        }
        let (place, checks) = before.get(&pose.id()).copied().unwrap_or((pose.position(), 0));
        *game_moves_bodies = place.xz() != pose.position().xz();
        unmoved.insert(pose.id(), (place, checks + 1));
        if checks == IGNORED && !*game_moves_bodies {
            problems.report_once("no mover", || format!(
                "{} has `Motion::Game`, but nothing moves it: move it by `NavAgent::desired_velocity` after \
                 `NpcStage::Move`, or use `Motion::Library`",
                name()
            ));
        }
    }
}
