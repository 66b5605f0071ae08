//! The torch that a guard holds while it hunts.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Guard, GuardDef};
use crate::{
    activities::{LookRound, Search},
    attention::Attention,
    brain::BrainState,
    defs::Defs,
    light::Lamp,
    senses::{Alertness, Eye, Memory},
    sim::Pose,
};

/// On a guard whose def has a `torch_range`. Its [`Lamp`] is held at its eye, and lit from the start
/// of a search until it calms down.
#[derive(Component, Clone, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(Lamp = unlit())]
#[doc(alias = "flashlight")]
#[non_exhaustive]
pub struct Torch {}

fn unlit() -> Lamp {
    let mut lamp = Lamp::default();
    lamp.lit = false;
    lamp
}

pub(super) fn hold_torches(
    mut guards: Query<
        (&Guard, &Pose, &Eye, (&BrainState, &Memory, &Attention), &mut Lamp),
        With<Torch>,
    >,
    defs: Res<Defs>,
) {
    for (guard, pose, eye, (brain, memory, attention), mut lamp) in &mut guards {
        let is_searching = brain.is_doing::<LookRound>() || brain.is_doing::<Search>();
        let is_on_edge = || {
            memory.threat().is_some()
                || memory.prime_suspect().is_some_and(|it| it.alertness > Alertness::Unaware)
                || attention.task().is_some_and(|task| task.need.is_none())
        };
        if pose.is_conscious() && (is_searching || lamp.lit && is_on_edge()) {
            let def = defs.of::<GuardDef>().get(guard.def);
            *lamp = Lamp::spot(def.torch_range, def.torch_degrees);
            lamp.hold(eye.position(), eye.forward());
        } else if lamp.lit {
            lamp.lit = false;
        }
    }
}
