//! Running to an alarm panel and working it, for whoever raises an alarm or flees.

use bevy::prelude::*;

use crate::{
    alarm::Panels,
    faction::Faction,
    navigation::{NavAgent, NavStatus},
    sim::Pose,
};

pub(super) struct PanelRun {
    pub panel: Entity,
    pub place: Vec3,
    /// Metres from which it is worked.
    pub reach: f32,
    /// Metres a second.
    pub speed: f32,
    /// Seconds that working it takes.
    pub delay: f32,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum PanelStatus {
    /// It has not arrived. Its agent says whether it still can.
    Away,
    Working,
    /// The panel raises this faction's alarm.
    Worked(Faction),
    Dead,
}

impl PanelRun {
    /// `working_until` is in seconds, by the same clock as `elapsed`.
    pub fn step(
        &self,
        (working_until, elapsed): (&mut Option<f32>, f32),
        (pose, agent): (&Pose, &mut NavAgent),
        panels: &Panels,
    ) -> PanelStatus {
        agent.go_up_to(self.place, self.reach, self.speed);
        if agent.status() != NavStatus::Arrived {
            return PanelStatus::Away;
        }
        agent.face(Some(self.place - pose.position()));
        match elapsed < *working_until.get_or_insert(elapsed + self.delay) {
            true => PanelStatus::Working,
            false => panels.try_out(self.panel).map_or(PanelStatus::Dead, PanelStatus::Worked),
        }
    }
}
