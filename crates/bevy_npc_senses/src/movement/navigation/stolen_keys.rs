//! Keys that an agent believes it has.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{DoorState, NavAgent, NavSettings, Navigation};
use crate::{
    defs::DefName,
    sim::{Outbox, Pose},
};

/// The keys that have been taken from an agent without its knowing. They stay in its
/// [`NavAgent::keys`], so that it plans with them, until it comes to a door that needs one.
#[derive(Component, Clone, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[doc(alias = "pickpocket")]
pub struct StolenKeys(pub Vec<DefName>);

/// Triggered on an agent that has come to a locked door, and found its key gone.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct KeyMissed {
    /// The agent.
    pub entity: Entity,
    /// The key.
    pub key: DefName,
}

impl StolenKeys {
    /// Has `agent` reach for a key, as at a door. If that is gone it knows so from now on, and the
    /// caller triggers the event.
    #[doc(hidden)]
    pub fn reach_for(
        &mut self,
        key: DefName,
        (entity, agent): (Entity, &mut NavAgent),
    ) -> Result<(), KeyMissed> {
        if !self.0.contains(&key) {
            return Ok(());
        }
        self.0.retain(|it| *it != key);
        agent.keys.retain(|it| *it != key);
        agent.plan_afresh();
        Err(KeyMissed { entity, key })
    }
}

pub(super) fn miss_keys(
    mut agents: Query<(&Pose, &mut NavAgent, &mut StolenKeys)>,
    (navigation, settings): (Res<Navigation>, Res<NavSettings>),
    mut commands: Commands,
) {
    let mut missed = Outbox::default();
    for (pose, mut agent, mut stolen) in agents.iter_mut().filter(|it| it.0.is_active()) {
        let locks = agent.doors_ahead(settings.door_reach).filter_map(|door| navigation.lock(door));
        let needed =
            locks.filter(|lock| lock.at_rest == DoorState::Locked).filter_map(|lock| lock.key);
        for key in needed.filter(|key| agent.keys.contains(key)).collect::<Vec<_>>() {
            if let Err(event) = stolen.reach_for(key, (pose.who().entity, &mut agent)) {
                missed.push(pose.id(), event);
            }
        }
    }
    missed.drain().for_each(|event| commands.trigger(event));
}
