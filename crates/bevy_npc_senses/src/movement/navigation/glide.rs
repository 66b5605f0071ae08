//! Moves those in low detail, in one long step on each turn.

use bevy::prelude::*;
use bevy_npc_senses_nav::{DoorId, Progress, Walker};

use super::{
    Motion, NavAgent, NavSettings, NavStatus, Navigation,
    walk::{put, turn},
};
use crate::sim::{LowDetail, Pose, Simulation, Turns};

/// Metres before a door or a link that are walked in full detail, besides the door's reach.
const APPROACH: f32 = 2.0;

pub(super) fn glide(
    mut agents: Query<(&Pose, &LowDetail, &mut NavAgent, &mut Transform)>,
    (turns, navigation, sim): (Res<Turns>, Res<Navigation>, Res<Simulation>),
) {
    let mut takers = agents.iter_many_mut(&turns.0);
    while let Some((pose, low, mut marked, mut transform)) = takers.fetch_next() {
        let (seconds, mut way) = (low.elapsed(sim.dt()), marked.facing);
        let is_walking = marked.status.is_under_way() && !marked.is_in_transit();
        if let Some((mesh, order)) = navigation.mesh_for(&marked).zip(marked.order)
            && is_walking
            && let (habits, agent) = (marked.habits(), &mut *marked)
            && let Some(walker) = &mut agent.walker
        {
            let shut = navigation.access_by(habits, |_: DoorId| false);
            let progress = walker.glide(mesh, &shut, order.speed * seconds);
            let (from, to) = (agent.expected, walker.place().position);
            way = way.or(Some(walker.bearing()));
            (agent.expected, agent.velocity) = (to, (to - from) / seconds);
            put(&mut transform, pose, (from, to));
            match progress {
                _ if agent.waiting.is_some() => {}
                Progress::Walking => {}
                Progress::Arrived if order.falls_short => agent.end(NavStatus::Short),
                Progress::Arrived => agent.end(NavStatus::Arrived),
                _ => agent.ask_for_path(),
            }
        } else if marked.velocity != Vec3::ZERO {
            marked.velocity = Vec3::ZERO;
        }
        if let Some(way) = way.and_then(|way| way.xz().try_normalize()) {
            turn(&mut transform, pose, way, marked.turn_speed.to_radians() * seconds);
        }
    }
}

impl NavAgent {
    /// Whether it has nothing to do for this many seconds but stand, or walk on open ground.
    pub(crate) fn may_glide(
        &self,
        seconds: f32,
        navigation: &Navigation,
        settings: &NavSettings,
    ) -> bool {
        let speed = self.order.map_or(0.0, |order| order.speed);
        let metres = speed * seconds + settings.door_reach + APPROACH;
        let access = navigation.access_by(self.habits(), |_: DoorId| false);
        let ground = self.walker.as_ref().zip(navigation.mesh_for(self));
        !self.is_in_transit()
            && match self.motion {
                Motion::Library => {
                    ground.is_some_and(|(walker, mesh)| walker.may_glide(mesh, &access, metres))
                }
                Motion::Rooted => true,
                Motion::Game => false,
            }
    }

    /// Seconds until its walk is over, or 0 while it waits for a path.
    pub(crate) fn time_to_arrive(&self) -> f32 {
        let left = self.walker.as_ref().and_then(Walker::distance_to_go).zip(self.order);
        let seconds = left.map_or(f32::MAX, |(metres, order)| metres / order.speed);
        if self.waiting.is_some() { 0.0 } else { seconds }
    }
}
