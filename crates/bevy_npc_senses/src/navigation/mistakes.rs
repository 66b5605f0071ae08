//! Catches bodies that both the library and the game move, or that neither does.

use bevy::{platform::collections::HashMap, prelude::*};

use super::{Motion, NavAgent};
use crate::{
    physics::Bodies,
    sim::{Pose, Problems, SimId, Simulation},
};

/// Seconds between checks.
const INTERVAL: f32 = 1.0;
/// Checks in a row at which a body that wants to move is exactly where it was.
const IGNORED: u32 = 3;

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
        if agent.motion == Motion::Library && bodies.is_moved_by_rapier(pose.who().entity) {
            problems.report_once("two movers", || format!(
                "both Rapier and the library move {}: give it `NavAgent::default().with_motion(Motion::Game)`, \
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
