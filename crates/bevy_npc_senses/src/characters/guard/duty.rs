//! Fits a guard out from its def, whenever that changes.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    Guard, GuardDef, GuardWork, Torch, Unease, roll_call::Radio, unease::WANTS_SEARCH, wake::Waker,
};
use crate::{
    activities::ActivityMemory,
    attention::Attention,
    bark::Voice,
    brain::{BrainFitted, BrainState},
    combat::Melee,
    defs::Defs,
    light::Lamp,
    navigation::{Motion, NavAgent},
    senses::Perceiver,
};

/// Which of the parts that a def can ask for a guard has been given. The game's own are left alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
pub(super) struct Kit {
    voice: bool,
    melee: bool,
    radio: bool,
    torch: bool,
    unease: bool,
    waker: bool,
}

impl Kit {
    fn of(def: &GuardDef) -> Self {
        let (torch, waker) = (def.torch_range > 0.0, def.wakes_colleagues);
        Self {
            voice: def.barks,
            melee: def.melee,
            radio: def.radio,
            torch,
            unease: def.unease,
            waker,
        }
    }

    fn change_to(self, new: Self, guard: &mut EntityCommands) {
        fn swap<T: Component + Default>(had: bool, has: bool, guard: &mut EntityCommands) {
            match (had, has) {
                (false, true) => _ = guard.try_insert_if_new(T::default()),
                (true, false) => _ = guard.try_remove::<T>(),
                _ => {}
            }
        }
        swap::<Voice>(self.voice, new.voice, guard);
        swap::<Melee>(self.melee, new.melee, guard);
        swap::<Radio>(self.radio, new.radio, guard);
        swap::<Torch>(self.torch, new.torch, guard);
        swap::<Unease>(self.unease, new.unease, guard);
        swap::<Waker>(self.waker, new.waker, guard);
        if self.torch && !new.torch {
            guard.try_remove::<Lamp>();
        }
    }
}

/// Applies the parts of its def that no activity reads.
pub(super) fn apply_def(
    fitted: On<BrainFitted>,
    mut guards: Query<(
        (&Guard, &mut GuardWork),
        (&mut BrainState, &mut ActivityMemory),
        (&mut Perceiver, &mut Attention, &mut NavAgent),
    )>,
    defs: Res<Defs>,
    mut commands: Commands,
) {
    let Ok(((guard, mut work), (mut brain, mut memory), (mut perceiver, mut attention, mut agent))) =
        guards.get_mut(fitted.entity)
    else {
        return;
    };
    let def = defs.of::<GuardDef>().get(guard.def);
    if work.kit.unease && !def.unease {
        (memory.pace, memory.inspection) = (1.0, 1.0);
        brain.set_flag(WANTS_SEARCH, false);
        perceiver.set_edge(1.0);
    }
    work.kit.change_to(Kit::of(def), &mut commands.entity(fitted.entity));
    work.kit = Kit::of(def);
    attention.cooldown = def.switch_cooldown;
    match (def.stationary, work.unrooted) {
        (true, None) => work.unrooted = Some(std::mem::replace(&mut agent.motion, Motion::Rooted)),
        (false, Some(motion)) => (agent.motion, work.unrooted) = (motion, None),
        _ => {}
    }
}
