//! Makes up for time that was skipped, or spent unloaded. A character sets out for its duty as ever,
//! and is then put as far along its path as it would have got. So locks and taken props still count.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use serde::{Deserialize, Serialize};

use super::DailySchedule;
use crate::{
    brain::BrainState,
    navigation::{NavAgent, NavMode, NavStatus, Navigation, put},
    props::PropUser,
    save::PartLoaded,
    sim::{Pose, Simulation},
};

/// Seconds in which it must have set out. Or else it is where it should be, or has better things to do.
const SETTING_OUT: f32 = 2.5;

/// On a character who is about to be put where its schedule has it, after a skip of the clock or a load
/// of its part of the world. A game may hide it meanwhile.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[component(storage = "SparseSet")]
pub struct CatchingUp {
    seconds: f32,
    waited: f32,
}

impl CatchingUp {
    pub(super) fn with(seconds: f32) -> Self {
        Self { seconds, waited: 0.0 }
    }
}

pub(super) fn note_absence(
    part: On<PartLoaded>,
    mut schedules: Query<&mut DailySchedule, Allow<Disabled>>,
) {
    let mut schedules = schedules.iter_many_mut(&part.entities);
    while let Some(mut schedule) = schedules.fetch_next() {
        schedule.away = Some(part.seconds);
    }
}

pub(super) fn jump(
    mut characters: Query<(
        (&Pose, &NavAgent, &BrainState, &PropUser),
        &mut CatchingUp,
        &mut Transform,
    )>,
    (navigation, sim): (Res<Navigation>, Res<Simulation>),
    mut commands: Commands,
) {
    for ((pose, agent, brain, user), mut behind, mut transform) in &mut characters {
        let is_settled = navigation.is_settled();
        behind.waited +=
            if is_settled && agent.status() != NavStatus::Planning { sim.dt() } else { 0.0 };
        let is_bound = agent.status() == NavStatus::Walking && agent.mode() == NavMode::OnFoot;
        let is_ready = is_settled && is_bound && pose.is_active() && brain.daily_life().is_some();
        if is_ready {
            let (from, mut left) = (
                agent.place().map_or(pose.position(), |it| it.position),
                behind.seconds * agent.wanted_speed(),
            );
            let mut to = from;
            // It stops at a corner, as the way between two may be a ladder.
            for corner in agent.path() {
                left -= to.distance(corner);
                if left < 0.0 {
                    break;
                }
                to = corner;
            }
            put(&mut transform, pose, (from, to));
        }
        if is_ready
            || behind.waited > SETTING_OUT
            || user.in_use().is_some_and(|it| Some(it.need) == user.scheduled)
        {
            commands.entity(pose.who().entity).try_remove::<CatchingUp>();
        }
    }
}
