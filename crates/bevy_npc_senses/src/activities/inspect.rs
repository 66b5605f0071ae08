//! Looking the point of its task over, or using it, and then looking about for whoever did it.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    ActivityMemory, Body, equip_with,
    investigate::{NOTHING_LEFT, is_in_reach},
};
use crate::{
    attention::Attention,
    brain::{BrainActivity, Doing, Progress, Situation, Then},
    defs::{Defs, def_kind},
    interest::InterestDef,
    machine::because,
    navigation::NavStatus,
};

/// Metres that a point must move for its inspector to follow it, or an enemy for news of it to be new.
pub(super) const MOVED_ON: f32 = 1.0;

def_kind! {
    /// Looks at the point of its task for as long as that point's def says, and ends the task.
    pub struct InspectConfig in "Inspect" {
        /// Seconds for which it looks at a point that it has not reached.
        give_up_time: f32 = 1.5 => 0.0..=600.0,
        /// Seconds before it follows a point that moves on.
        switch_cooldown: f32 = 1.0 => 0.0..=600.0,
        /// Degrees to each side that its head sweeps in the second half.
        search_sweep: f32 = 60.0 => 0.0..=180.0,
        /// Seconds for one sweep to both sides.
        sweep_time: f32 = 4.0 => 0.1..=600.0,
    }
}

/// Looks at the point of its task.
#[derive(Default, Serialize, Deserialize)]
pub struct Inspect {
    /// Where the point was as it began.
    pub spot: Option<Vec3>,
    /// Whether its walk got there.
    pub has_reached: bool,
}

impl Inspect {
    /// Whether the point has moved on, as a trail does.
    pub(super) fn must_follow(&self, me: &Situation) -> bool {
        let places = self.spot.zip(me.task().map(|(task, _)| task.position));
        self.has_reached
            && places.is_some_and(|(was, is)| was.distance(is) > MOVED_ON)
            && me.brain.config::<Self>().is_some_and(|it| me.elapsed() >= it.switch_cooldown)
    }
}

impl BrainActivity for Inspect {
    type Config = InspectConfig;

    fn equip(character: &mut EntityWorldMut) {
        equip_with::<Attention>(character);
    }

    fn start(_: &InspectConfig, me: &Situation) -> Self {
        let is_beside = me.task().is_some_and(|(task, def)| {
            task.position.distance(me.pose.position()) <= def.arrival_distance
        });
        // One who has not walked at all has reached a point that lies at its feet.
        let has_reached = match me.walk() {
            NavStatus::Idle => is_beside,
            NavStatus::Short => {
                me.task().is_some_and(|(task, def)| is_in_reach(me.eye, task, def, me.walls()))
            }
            walk => walk == NavStatus::Arrived,
        };
        Self { spot: me.task().map(|(task, _)| task.position), has_reached }
    }

    fn progress(&self, config: &InspectConfig, me: &Situation) -> Progress {
        let Some((_, def)) = me.task() else { return Progress::Failed(NOTHING_LEFT) };
        let scale = me.get::<ActivityMemory>().map_or(1.0, |memory| memory.inspection);
        match self.has_reached {
            true => Progress::done_if(
                me.is_over_after(def.inspect_time * scale),
                because("done_with_point", "it is done with the point"),
            ),
            false if me.is_over_after(config.give_up_time) => Progress::Failed(because(
                "gave_up_point",
                "it gave up on a point that it cannot reach",
            )),
            false => Progress::Running,
        }
    }

    fn end(&self, config: &InspectConfig, me: &Situation) -> Option<Then> {
        match self.progress(config, me) {
            _ if me.has_new_task() || self.must_follow(me) => None,
            Progress::Done(_) => Some(Then::FinishTask),
            Progress::Failed(_) => Some(Then::GiveUpTask),
            Progress::Running => None,
        }
    }
}

pub(super) fn inspect(
    mut inspectors: Doing<Inspect, (Body, &Attention, &ActivityMemory)>,
    defs: Res<Defs>,
) {
    inspectors.for_each(|doer, (mut body, attention, memory)| {
        let Some(task) = attention.task() else { return };
        let interest = defs.of::<InterestDef>().get(task.def);
        body.turn_to(task.position + Vec3::Y * interest.height);
        if interest.need.is_some() {
            // A prop is no reason to stare at the floor.
            body.gaze.look_ahead();
        } else if doer.elapsed > interest.inspect_time * memory.inspection / 2.0 {
            body.sweep(doer.config.search_sweep, doer.config.sweep_time, doer.elapsed);
        }
    });
}
