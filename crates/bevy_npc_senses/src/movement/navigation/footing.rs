//! Keeps agents on the mesh.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use bevy_npc_senses_nav::{FormerMesh, NavMesh, Place, Walker};

use super::{
    Motion, NavAgent, NavSettings, NavStatus, Navigation,
    baking::Baking,
    fall::{is_in_the_air, is_on_ground},
    keep_out::Sentry,
};
use crate::{
    save::PartLoaded,
    sim::{Drift, Effort, InTurn, LowDetail, Pose, Simulation},
    walls::Walls,
};

/// Square metres. A smaller shift is rounding, not the game's doing.
const UNMOVED: f32 = 1e-6;
/// Seconds between wide searches for one that is off the mesh.
const RETRY: f32 = 1.0;

/// Only those that the game moves are worth watching between ticks, and only the rooted as sentries.
pub(super) fn mark_movers(
    agents: Query<(Entity, &NavAgent, Has<Drift>, Has<Sentry>), Without<LowDetail>>,
    mut commands: Commands,
) {
    for (entity, agent, has_drift, is_sentry) in
        agents.iter().filter(|(_, agent, ..)| agent.motion != Motion::Library)
    {
        match agent.motion {
            Motion::Game if !has_drift => _ = commands.entity(entity).try_insert(Drift::default()),
            Motion::Rooted if !is_sentry => {
                _ = commands.entity(entity).try_insert(Sentry::default())
            }
            _ => {}
        }
    }
}

/// Catches up with a changed mesh, and with whatever the game did to each agent's transform.
pub(super) fn find_footing(
    mut agents: InTurn<(&'static Pose, &'static mut NavAgent, Option<&'static Drift>)>,
    (navigation, baking): (Res<Navigation>, Res<Baking>),
    (settings, sim, walls): (Res<NavSettings>, Res<Simulation>, Walls),
) {
    let mesh_changed = navigation.former.iter().any(Option::is_some);
    let is_resized = |agent: &NavAgent| {
        let body = agent.walker.as_ref().map(Walker::body);
        body.is_some_and(|body| (body.radius, body.height) != (agent.radius, agent.height))
    };
    let is_mobile = |pose: &Pose, agent: &NavAgent| agent.motion != Motion::Rooted && pose.is_up();
    let is_due = |(pose, agent, drift): &(&Pose, Mut<NavAgent>, Option<&Drift>)| {
        // A body that gets a frame's steps all at once has not been held back, only not yet moved.
        let is_in_step = agent.expected.distance_squared(pose.position()) <= UNMOVED
            || agent.motion == Motion::Game && drift.is_some_and(Drift::is_mid_frame);
        let is_placed = agent.walker.is_some() && !mesh_changed && !is_resized(agent);
        !(is_in_step && is_placed && is_mobile(pose, agent))
            && agent.ride.is_none()
            && agent.fall.is_none()
    };
    let find = |(pose, mut agent, _): (&Pose, Mut<NavAgent>, Option<&Drift>)| {
        let shift = agent.expected.distance_squared(pose.position());
        let resized = is_resized(&agent);
        let fit = is_mobile(pose, &agent) && agent.radius.is_finite() && agent.height.is_finite();
        let is_aloft = || is_in_the_air(pose.position(), &walls, &settings);
        let may_fall = |agent: &NavAgent| {
            agent.motion == Motion::Library
                && (agent.has_stood || agent.walker.is_some())
                && !baking.is_outdated_at(pose.position())
        };
        // A body falls as it drops, or as its ground goes, but not while the game carries it.
        if pose.has_fallen() && shift > UNMOVED && !agent.is_on_link() {
            (agent.walker, agent.has_stood) =
                (None, is_on_ground(pose.position(), &walls, &settings));
        } else if pose.has_fallen()
            && (agent.walker.is_some() || mesh_changed)
            && may_fall(&agent)
            && is_aloft()
        {
            agent.let_go();
        }
        let is_free = agent.walker.is_none() && agent.order.is_none() && agent.crossing.is_none();
        if !fit && is_free && shift == 0.0 {
            return;
        }
        let teleported = shift > settings.snap_sideways.powi(2);
        agent.expected = pose.position();
        if fit && (agent.is_on_link() || agent.crossing.is_some()) && !teleported {
            return;
        }
        agent.crossing.take_if(|crossing| crossing.note.is_none());
        // A newcomer waits for ground that is about to be replaced, as when one level follows another.
        let too_soon = agent.walker.is_none() && baking.is_outdated_at(pose.position());
        let mesh = navigation.mesh_for(&agent).filter(|_| fit && !too_soon);
        agent.has_stood =
            (agent.has_stood || agent.walker.is_some()) && (!teleported || pose.has_fallen());
        let search = mesh.map(|mesh| Search {
            mesh,
            walls: &walls,
            settings: &settings,
            feet: pose.position(),
            // The game would only put back one that it moves itself.
            reach: if agent.motion == Motion::Library {
                settings.displace_reach
            } else {
                settings.snap_sideways
            },
            wide: mesh_changed || teleported || sim.every(RETRY, pose.id()),
        });
        let former = navigation.former.get(navigation.size_of(&agent)).and_then(Option::as_ref);
        let before = former.zip(agent.place()).filter(|_| !teleported && !resized);
        let is_falling = search.as_ref().is_some_and(|search| {
            agent.has_stood && may_fall(&agent) && search.is_adrift(mesh_changed) && is_aloft()
        });
        let place = search.as_ref().filter(|_| !is_falling).and_then(|search| {
            if agent.has_stood { search.keep_to_floor(before) } else { search.land() }
        });
        if is_falling {
            agent.let_go();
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
        let under_way = agent.status.is_under_way();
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
    };
    if mesh_changed {
        agents.for_all_due(Effort::Slight, is_due, find);
    } else {
        agents.for_each_due(Effort::Slight, is_due, find);
    }
}

/// The mesh has changed since those of a part of the world were stored, and their ground may be yet to come.
pub(super) fn land_afresh(part: On<PartLoaded>, mut agents: Query<&mut NavAgent, Allow<Disabled>>) {
    let mut agents = agents.iter_many_mut(&part.entities);
    while let Some(mut agent) = agents.fetch_next() {
        (agent.walker, agent.crossing, agent.ride, agent.fall, agent.has_stood) =
            (None, None, None, None, false);
        agent.plan_afresh();
    }
}

/// The search for the place of an agent whose feet may be off the mesh.
struct Search<'a, 'w, 's> {
    mesh: &'a NavMesh,
    walls: &'a Walls<'w, 's>,
    settings: &'a NavSettings,
    feet: Vec3,
    /// Metres that it may be moved aside.
    reach: f32,
    /// Whether to look that far on this tick. It is too costly for every one.
    wide: bool,
}

impl Search<'_, '_, '_> {
    /// For one that the game has put here: the nearest ground, on this side of any wall if it can.
    fn land(&self) -> Option<Place> {
        let NavSettings { snap_sideways, snap_vertical, .. } = *self.settings;
        self.nearest(snap_sideways, snap_vertical)
            .or_else(|| self.mesh.locate(self.feet, snap_sideways, snap_vertical))
            .or_else(|| self.wide.then(|| self.beside_obstacle())?)
    }

    /// Whether it is off the mesh. One that the game has only nudged over an edge is not.
    fn is_adrift(&self, mesh_changed: bool) -> bool {
        let step = self.mesh.settings().max_step;
        self.mesh.locate(self.feet, self.slack(), step).is_none()
            && (mesh_changed || self.nearest(self.settings.snap_sideways, step).is_none())
    }

    /// For one that has stood here. It changes level only if its own has no room, and never passes
    /// a wall. `before` is its place on the former mesh, if that has just changed.
    fn keep_to_floor(&self, before: Option<(&FormerMesh, Place)>) -> Option<Place> {
        let (size, settings) = (self.mesh.settings(), self.settings);
        self.mesh
            .locate(self.feet, self.slack(), size.max_step)
            .or_else(|| before.and_then(|(former, from)| self.step_aside(former, from)))
            .or_else(|| self.nearest(settings.snap_sideways, size.max_step))
            .or_else(|| {
                // It is not lifted onto a crate just because this is no tick for a wide search.
                let other_level = self.nearest(settings.snap_sideways, settings.snap_vertical);
                let wide = self.wide || other_level.is_some();
                wide.then(|| self.beside_obstacle()).flatten().or(other_level)
            })
    }

    /// The shortest walk out from under something new. A small reach is tried first, as most
    /// things are small.
    fn step_aside(&self, former: &FormerMesh, from: Place) -> Option<Place> {
        [0.125, 0.25, 1.0].into_iter().find_map(|share| {
            let ways = former.ways_out(self.mesh, from, share * self.reach);
            // Rays from inside a hollow prop are all blocked.
            ways.iter().find(|&&place| self.is_clear(place)).or(ways.first()).copied()
        })
    }

    /// For one that has a floor under it but no mesh: the edge of whatever it is in.
    fn beside_obstacle(&self) -> Option<Place> {
        let step = Vec3::Y * self.mesh.settings().max_step;
        self.walls.solid_between(self.feet, self.feet - step)?;
        self.nearest(self.reach, step.y)
    }

    fn nearest(&self, sideways: f32, vertical: f32) -> Option<Place> {
        self.mesh.locate_where(self.feet, sideways, vertical, |place| self.is_clear(place))
    }

    /// Whether nothing too high to step over is in the way, other than what it is inside.
    fn is_clear(&self, place: Place) -> bool {
        let knee =
            self.feet.y.max(place.position.y) + self.mesh.settings().max_step + self.slack() / 2.0;
        self.feet.xz().distance(place.position.xz()) <= self.slack()
            || !self.walls.walled_off(self.feet.with_y(knee), place.position.with_y(knee))
    }

    /// Metres by which the edge of the mesh can differ from one bake to the next.
    fn slack(&self) -> f32 {
        1.5 * self.mesh.settings().cell_size
    }
}

fn crosses_new_tile(agent: &NavAgent, mesh: &NavMesh, navigation: &Navigation) -> bool {
    let (min, max) = agent.path().fold((agent.expected, agent.expected), |(min, max), corner| {
        (min.min(corner), max.max(corner))
    });
    mesh.settings().tiles_touching(min, max).is_ok_and(|tiles| {
        tiles.iter().any(|tile| navigation.new_tiles.binary_search(tile).is_ok())
    })
}
