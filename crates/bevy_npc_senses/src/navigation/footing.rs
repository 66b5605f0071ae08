//! Keeps agents on the mesh.

use bevy::prelude::*;
use bevy_npc_senses_nav::{NavMesh, Walker};

use super::{Motion, NavAgent, NavSettings, NavStatus, Navigation, baking::Baking};
use crate::sim::{Effort, Pose, Problems, for_each_parallel};

/// Square metres. A smaller shift is rounding, not the game's doing.
const UNMOVED: f32 = 1e-6;

/// Catches up with a changed mesh, and with whatever the game did to each agent's transform.
pub(super) fn find_footing(
    mut agents: Query<(&Pose, &mut NavAgent, Option<&Name>)>,
    problems: Res<Problems>,
    (navigation, baking): (Res<Navigation>, Res<Baking>),
    settings: Res<NavSettings>,
) {
    let mesh_changed = navigation.new_passages || !navigation.new_tiles.is_empty();
    for_each_parallel(&mut agents, Effort::Slight, |(pose, mut agent, name)| {
        let shift = agent.expected.distance_squared(pose.position());
        let resized = agent
            .walker
            .as_ref()
            .map(Walker::body)
            .is_some_and(|body| (body.radius, body.height) != (agent.radius, agent.height));
        let fit = agent.motion != Motion::Rooted
            && pose.is_up()
            && agent.radius.is_finite()
            && agent.height.is_finite();
        if fit && agent.walker.is_some() && !mesh_changed && !resized && shift <= UNMOVED {
            return;
        }
        let teleported = shift > settings.snap_sideways.powi(2);
        agent.expected = pose.position();
        if fit && agent.is_on_link() && !teleported {
            return;
        }
        // A newcomer waits for ground that is about to be replaced, as when one level follows another.
        let too_soon = agent.walker.is_none() && baking.is_outdated_at(pose.position());
        let mesh = navigation.mesh_for(&agent).filter(|_| fit && !too_soon);
        let place = mesh.and_then(|mesh| navigation.footing(mesh, pose.position()));
        if mesh.is_some() && place.is_none() && navigation.is_settled() {
            problems.report_once(("off the mesh", pose.id()), || {
                let name = Problems::name(pose.who().entity, name);
                format!("{name} is off the navmesh at {}, and cannot walk: put its feet on a floor, clear of walls", pose.position())
            });
        }
        let had_walker = agent.walker.is_some();
        agent.walker =
            place.map(|place| match agent.walker.take().filter(|_| !teleported && !resized) {
                Some(mut walker) => {
                    walker.relocate(place);
                    walker
                }
                None => Walker::new(pose.id().get(), agent.radius, agent.height, place),
            });
        let under_way = matches!(agent.status, NavStatus::Planning | NavStatus::Walking);
        let upset = teleported || resized || had_walker != agent.walker.is_some();
        let rerouted = || {
            navigation.new_passages
                || agent.order.is_some_and(|order| order.falls_short)
                || mesh.is_some_and(|mesh| crosses_new_tile(&agent, mesh, &navigation))
        };
        if agent.order.is_some() && (upset || under_way && mesh_changed && rerouted()) {
            agent.status = NavStatus::Planning;
            agent.ask_for_path();
        }
    });
}

fn crosses_new_tile(agent: &NavAgent, mesh: &NavMesh, navigation: &Navigation) -> bool {
    let (min, max) = agent.path().fold((agent.expected, agent.expected), |(min, max), corner| {
        (min.min(corner), max.max(corner))
    });
    mesh.settings()
        .tiles_touching(min, max)
        .is_ok_and(|tiles| tiles.iter().any(|tile| navigation.new_tiles.contains(tile)))
}
