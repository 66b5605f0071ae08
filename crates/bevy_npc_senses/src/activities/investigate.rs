//! Walking up to the point of its task.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{ActivityMemory, Body, equip_with};
use crate::{
    attention::{Attention, Task},
    brain::{BrainActivity, Doing, Progress, Situation},
    defs::{Defs, def_kind},
    interest::InterestDef,
    machine::{Reason, because},
    navigation::NavStatus,
    senses::Eye,
    walls::Walls,
};

/// The share of a distance that it aims to stop at, so that it ends up safely inside it.
pub(super) const WELL_WITHIN: f32 = 0.85;

def_kind! {
    /// Walks up to the point of its task.
    pub struct InvestigateConfig in "Investigate" {
        /// Metres a second.
        speed: f32 = 2.2 => 0.1..=100.0,
        /// Seconds after which the walk has failed.
        walk_timeout: f32 = 90.0 => 1.0..=3600.0,
    }
}

/// Walks up to the point of its task.
#[derive(Default, Serialize, Deserialize)]
pub struct Investigate {
    /// Whether it is going right up to the point, as something stood between them.
    pub closer: bool,
}

impl BrainActivity for Investigate {
    type Config = InvestigateConfig;
    const FROM_DEF: &[(&str, &str)] = &[("speed", "investigate_speed")];

    fn equip(character: &mut EntityWorldMut) {
        equip_with::<Attention>(character);
    }

    fn progress(&self, config: &InvestigateConfig, me: &Situation) -> Progress {
        let Some((task, def)) = me.task() else { return Progress::Failed(NOTHING_LEFT) };
        let is_stock = me.handed_over().is_none();
        match me.walk() {
            NavStatus::Arrived
                if is_stock && !self.closer && !is_beside(me.eye, task, def, me.walls()) =>
            {
                Progress::Running
            }
            NavStatus::Arrived => Progress::Done(REACHED),
            NavStatus::Short if is_in_reach(me.eye, task, def, me.walls()) => {
                Progress::Done(REACHED)
            }
            walk if walk.is_over() => Progress::Failed(NO_NEARER),
            _ if is_stock && me.elapsed() > config.walk_timeout => Progress::Failed(TOO_LONG),
            _ => Progress::Running,
        }
    }
}

const REACHED: Reason = because("reached_point", "it reached the point");
pub(super) const NOTHING_LEFT: Reason =
    because("nothing_left", "there is nothing left to look into");
pub(super) const NO_NEARER: Reason = because("no_nearer", "it can get no nearer");
pub(super) const TOO_LONG: Reason = because("walk_too_long", "the walk took too long");

/// Whether no wall, floor or door is between it and the point.
fn is_beside(eye: &Eye, task: &Task, def: &InterestDef, walls: &Walls) -> bool {
    let in_the_way = walls.solid_between(eye.position(), task.position + Vec3::Y * def.height);
    in_the_way.is_none() || in_the_way == task.source.map(|source| source.entity)
}

/// For one who can get no nearer: whether it can reach the point from here, as across a table.
pub(super) fn is_in_reach(eye: &Eye, task: &Task, def: &InterestDef, walls: &Walls) -> bool {
    /// Metres below its feet, and above its eyes.
    const STRETCH: (f32, f32) = (0.5, 1.2);
    task.position.xz().distance(eye.feet().xz()) <= def.arrival_distance + def.reach
        && (eye.feet().y - STRETCH.0..=eye.position().y + STRETCH.1).contains(&task.position.y)
        && is_beside(eye, task, def, walls)
}

pub(super) fn investigate(
    mut walkers: Doing<Investigate, (Body, &Attention, &ActivityMemory)>,
    (defs, walls): (Res<Defs>, Walls),
) {
    walkers.for_each(|doer, (mut body, attention, memory)| {
        let Some(task) = attention.task() else { return };
        let def = defs.of::<InterestDef>().get(task.def);
        doer.work.closer |=
            body.agent.status() == NavStatus::Arrived && !is_beside(body.eye, task, def, &walls);
        let within =
            if doer.work.closer { body.agent.radius } else { def.arrival_distance * WELL_WITHIN };
        body.agent.go_up_to(task.position, within, doer.config.speed * memory.pace);
    });
}
