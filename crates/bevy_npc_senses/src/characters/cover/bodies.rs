//! A gunman who sees a body takes it for the enemy's work. A guard who is one too looks into it instead.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Gunman, GunmanDef, activity::UseCover};
use crate::{
    activities::Attack,
    brain::BrainState,
    combat::Actions,
    defs::Defs,
    interest::InterestDef,
    senses::{Leads, Memory, Sense, Stimulus},
    sim::{Pose, SimId},
};

/// More than lie about in one fight.
const REMEMBERED: usize = 32;

#[derive(Component, Clone, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
pub(super) struct Bodies {
    /// Whether it has left one itself.
    pub fallen: bool,
    /// The incidents of those that it has seen, oldest first.
    seen: Vec<SimId>,
}

pub(super) fn react(
    mut gunmen: Query<(&Pose, &Gunman, &BrainState, &Leads, &mut Bodies, &mut Memory)>,
    (actions, defs): (Res<Actions>, Res<Defs>),
) {
    let (gunman_defs, interests) = (defs.of::<GunmanDef>(), defs.of::<InterestDef>());
    for (pose, gunman, brain, leads, mut bodies, mut memory) in &mut gunmen {
        if bodies.fallen != pose.has_fallen() && pose.is_read() {
            bodies.fallen = pose.has_fallen();
        }
        for lead in leads
            .iter()
            .filter(|lead| lead.seen_at.is_some() && interests.get(lead.def).raises_alarm)
        {
            let is_its_concern = brain.config::<Attack>().is_none() && brain.is_doing::<UseCover>();
            if is_its_concern && bodies.note(lead.incident) && memory.threat().is_none() {
                memory.sense(Stimulus::new(None, lead.position, Sense::Sight).with_awareness(1.0));
                actions.emit(pose, gunman_defs.get(gunman.def).call);
            }
        }
    }
}

impl Bodies {
    /// True the first time.
    fn note(&mut self, incident: SimId) -> bool {
        let is_new = !self.seen.contains(&incident);
        if is_new {
            self.seen.drain(..self.seen.len().saturating_sub(REMEMBERED - 1));
            self.seen.push(incident);
        }
        is_new
    }
}
