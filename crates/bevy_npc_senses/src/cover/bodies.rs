//! A gunman's own body, and those of others. For one who is also a guard, the guard sees to these.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Gunman, GunmanDef};
use crate::{
    combat::{Actions, OwnTactics},
    defs::Defs,
    interest::{EmitInterest, InterestDef},
    senses::{Leads, Memory, Sense, Stimulus},
    sim::{Pose, SimId},
};

/// More than lie about in one fight.
const REMEMBERED: usize = 32;

#[derive(Component, Clone, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
pub(super) struct Bodies {
    /// Whether it has left one itself.
    fallen: bool,
    /// The incidents of those that it has seen, oldest first.
    seen: Vec<SimId>,
}

pub(super) fn react(
    mut gunmen: Query<(&Pose, &Gunman, &OwnTactics, &Leads, &mut Bodies, &mut Memory)>,
    (actions, defs): (Res<Actions>, Res<Defs>),
    mut commands: Commands,
) {
    let (gunman_defs, interests) = (defs.of::<GunmanDef>(), defs.of::<InterestDef>());
    let alone = gunmen.iter_mut().filter(|(_, _, tactics, ..)| !tactics.is_shared());
    for (pose, gunman, _, leads, mut bodies, mut memory) in alone {
        let def = gunman_defs.get(gunman.def);
        actions.report_fallen(pose, &memory, def.call);
        if bodies.fallen != pose.has_fallen() && pose.is_read() {
            bodies.fallen = pose.has_fallen();
            if bodies.fallen {
                actions.emit(pose, def.body);
            } else {
                commands.cancel_interests_on(pose.who().entity);
                if def.wakes_alerted {
                    memory.hurt_from(pose.position(), None);
                }
            }
        }
        for lead in leads
            .iter()
            .filter(|lead| lead.seen_at.is_some() && interests.get(lead.def).raises_alarm)
        {
            if bodies.note(lead.incident) && memory.threat().is_none() {
                memory.sense(Stimulus::new(None, lead.position, Sense::Sight).with_awareness(1.0));
                actions.emit(pose, def.call);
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
