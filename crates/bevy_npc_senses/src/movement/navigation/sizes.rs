//! Which mesh an agent walks on, and meshes for those too wide for any that the game has asked for.

use std::sync::Arc;

use bevy::prelude::*;
use bevy_npc_senses_nav::{BakeSettings, NavMesh};

use super::{Motion, NavAgent, NavSettings, Navigation, baking::Baking, geometry::Geometry};
use crate::sim::{InTurn, Pose, Problems};

/// Metres by which an agent may be wider than a mesh is for, which is as exact as a mesh's edge is.
const LEEWAY: f32 = 0.11;
/// Each costs as much to bake and to keep as the first.
const MOST_ADDED: usize = 4;

impl Navigation {
    /// The index of an agent's mesh. It makes do with another while one is being added for it.
    #[inline]
    pub(super) fn size_of(&self, agent: &NavAgent) -> usize {
        self.best_size(agent, |mesh| !mesh.is_empty())
    }

    /// The first listed size that fits. Failing that, of the last listed and those added that are
    /// `usable`, the narrowest that is wide enough, or else the widest.
    #[inline]
    fn best_size(&self, agent: &NavAgent, usable: impl Fn(&NavMesh) -> bool) -> usize {
        let fits = |mesh: &Arc<NavMesh>| {
            agent.radius <= mesh.settings().agent_radius
                && agent.height <= mesh.settings().agent_height
        };
        let listed = self.meshes.len() - self.added_sizes;
        self.meshes[..listed].iter().position(fits).unwrap_or_else(|| {
            let misfit = |index: &usize| {
                let spare = self.meshes[*index].settings().agent_radius - agent.radius;
                (spare < -LEEWAY, bevy::math::FloatOrd(spare.abs()))
            };
            let added = (listed..self.meshes.len()).filter(|index| usable(&self.meshes[*index]));
            listed.checked_sub(1).into_iter().chain(added).min_by_key(misfit).unwrap_or(0)
        })
    }

    /// The size that an agent needs, if it has none near enough.
    fn missing_size(&self, agent: &NavAgent) -> Option<BakeSettings> {
        let index = self.best_size(agent, |_| true);
        let size = self.meshes.get(index)?.settings();
        let is_added = index >= self.meshes.len() - self.added_sizes;
        let spare = size.agent_radius - agent.radius;
        (spare < -LEEWAY || is_added && spare > LEEWAY).then(|| {
            let mut size = size.clone();
            size.agent_radius = agent.radius;
            size.cell_size = size.cell_size.clamp(agent.radius / 16.0, agent.radius);
            size
        })
    }
}

/// Notes each agent's build on its pose, and starts a mesh for any that needs one.
pub(super) fn fit_sizes(
    mut agents: InTurn<(&'static mut Pose, &'static NavAgent)>,
    (mut navigation, mut baking, geometry): (ResMut<Navigation>, ResMut<Baking>, Res<Geometry>),
    (settings, problems): (Res<NavSettings>, Res<Problems>),
) {
    let mut wanted = Vec::new();
    let narrowest = navigation.meshes.first().map_or(f32::MAX, |it| it.settings().agent_radius);
    agents.visit(
        |(pose, agent)| {
            pose.build() != (agent.radius, agent.height) || agent.radius > narrowest + LEEWAY
        },
        |(mut pose, agent)| {
            if pose.build() != (agent.radius, agent.height) {
                pose.set_build((agent.radius, agent.height));
            }
            if settings.adds_sizes && agent.motion != Motion::Rooted && agent.radius.is_finite() {
                wanted.extend(navigation.missing_size(agent).map(|size| (pose.id(), size)));
            }
        },
    );
    // One a tick, as it may serve the rest.
    let valid = wanted.into_iter().filter(|(_, size)| size.validate().is_ok());
    let Some((_, size)) = valid.min_by_key(|(id, _)| *id) else { return };
    if navigation.added_sizes == MOST_ADDED {
        return problems.report_once("too many sizes", || {
            format!(
                "no navmesh suits an agent of radius {}, and {MOST_ADDED} have been added already: list \
                 the sizes that you need in `NavSettings::sizes`",
                size.agent_radius
            )
        });
    }
    baking.add_size(size, &mut navigation, &geometry, &problems);
}
