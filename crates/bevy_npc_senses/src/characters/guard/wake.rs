//! Bringing round a colleague who has been knocked out.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Guard, GuardDef};
use crate::{
    activities::{Inspect, LookRound},
    brain::BrainState,
    defs::Defs,
    evidence::{LeftToGame, PutRight},
    faction::{Relation, Relations},
    senses::Eye,
    sim::{Condition, Pose, Simulation},
    walls::Walls,
};

/// From a fallen character's feet to its body.
const LYING: Vec3 = Vec3::new(0.0, 0.3, 0.0);

/// On a guard whose def `wakes_colleagues`.
#[derive(Component, Clone, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[type_path = "bevy_npc_senses::guard::activities::wake"]
pub(super) struct Waker;

pub(super) fn wake_colleagues(
    guards: Query<(&Pose, &Eye, &Guard, &BrainState), With<Waker>>,
    mut characters: Query<(&Pose, &mut Condition, Has<LeftToGame>)>,
    (walls, relations): (Walls, Relations),
    (defs, sim): (Res<Defs>, Res<Simulation>),
    mut put_right: MessageWriter<PutRight>,
) {
    let mut ready: Vec<_> = guards
        .iter()
        .filter(|(pose, .., brain)| pose.is_active() && !brain.is_handed_over())
        .filter(|(.., brain)| brain.is_doing::<LookRound>() || brain.is_doing::<Inspect>())
        .map(|(pose, eye, guard, brain)| (pose, eye, defs.of::<GuardDef>().get(guard.def), brain))
        .filter(|(.., def, brain)| (0.0..sim.dt()).contains(&(brain.elapsed(&sim) - def.wake_time)))
        .collect();
    ready.sort_by_key(|(guard, ..)| guard.id());
    for (guard, eye, def, _) in ready {
        let (me, eye) = (guard.who().entity, eye.position());
        let mut fallen: Vec<_> = characters
            .iter_mut()
            .filter(|(pose, condition, _)| {
                **condition == Condition::Down
                    && pose.position().distance(guard.position()) <= def.wake_reach
                    && relations.between(me, pose.who().entity) == Some(Relation::Friendly)
                    && walls.solid_between(eye, pose.position() + LYING).is_none()
            })
            .collect();
        fallen.sort_by_key(|(pose, ..)| pose.id());
        for (pose, mut condition, is_left_to_game) in fallen {
            put_right.write(PutRight::new(me, pose.who().entity));
            if !is_left_to_game {
                *condition = Condition::Healthy;
            }
        }
    }
}
