//! Bringing round a colleague who has been knocked out.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Actor, GuardDef, GuardState};
use crate::{
    defs::Defs,
    evidence::{LeftToGame, PutRight},
    faction::{Relation, Relations},
    sim::{Condition, Pose, Simulation},
    walls::Walls,
};

/// From a fallen character's feet to its body.
const LYING: Vec3 = Vec3::new(0.0, 0.3, 0.0);

/// On a guard whose def `wakes_colleagues`.
#[derive(Component, Clone, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
pub(in crate::guard) struct Waker;

pub(super) fn wake_colleagues(
    mut guards: Query<Actor, With<Waker>>,
    mut characters: Query<(&Pose, &mut Condition, Has<LeftToGame>)>,
    (walls, relations): (Walls, Relations),
    (defs, sim): (Res<Defs>, Res<Simulation>),
    mut put_right: MessageWriter<PutRight>,
) {
    let mut ready: Vec<_> = guards
        .iter_mut()
        .filter(|it| it.is_doing(GuardState::LookRound) || it.is_doing(GuardState::Inspect))
        .map(|guard| (defs.of::<GuardDef>().get(guard.guard.def), guard))
        .filter(|(def, guard)| (0.0..sim.dt()).contains(&(guard.machine.elapsed() - def.wake_time)))
        .collect();
    ready.sort_by_key(|(_, guard)| guard.pose.id());
    for (def, guard) in ready {
        let (me, eye) = (guard.pose.who().entity, guard.eye.position());
        let mut fallen: Vec<_> = characters
            .iter_mut()
            .filter(|(pose, condition, _)| {
                **condition == Condition::Down
                    && pose.position().distance(guard.pose.position()) <= def.wake_reach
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
