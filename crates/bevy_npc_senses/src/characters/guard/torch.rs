//! The torch that a guard holds while it searches.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Guard, GuardDef, GuardState};
use crate::{defs::Defs, light::Lamp, machine::Machine, senses::Eye};

/// On a guard whose def has a `torch_range`. Its [`Lamp`] is held at its eye, and lit while it looks
/// round or searches.
#[derive(Component, Clone, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(Lamp = unlit())]
#[non_exhaustive]
pub struct Torch {}

fn unlit() -> Lamp {
    let mut lamp = Lamp::default();
    lamp.lit = false;
    lamp
}

pub(super) fn hold_torches(
    mut guards: Query<(&Guard, &Eye, &Machine<GuardState>, &mut Lamp), With<Torch>>,
    defs: Res<Defs>,
) {
    for (guard, eye, machine, mut lamp) in &mut guards {
        if matches!(machine.state(), GuardState::LookRound | GuardState::Search) {
            let def = defs.of::<GuardDef>().get(guard.def);
            *lamp = Lamp::spot(def.torch_range, def.torch_degrees);
            lamp.hold(eye.position(), eye.forward());
        } else if lamp.lit {
            lamp.lit = false;
        }
    }
}
