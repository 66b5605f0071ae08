//! Fits a guard out from its def, afresh each tick so that a reload shows.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Guard, GuardDef, GuardWork, Torch, Unease, activities::Waker, roll_call::Radio};
use crate::{
    attention::Attention,
    bark::Voice,
    combat::{Melee, OwnTactics},
    defs::Defs,
    light::Lamp,
    navigation::{Motion, NavAgent},
    routine::Post,
    senses::Perceiver,
    sim::Pose,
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

/// Gives new guards a post, and applies to each the parts of its def that other layers hold.
pub(super) fn apply_defs(
    mut guards: Query<(
        &Pose,
        (&Guard, &mut GuardWork),
        &mut Perceiver,
        &mut Attention,
        &mut NavAgent,
        (Option<&mut Post>, Option<&mut OwnTactics>),
    )>,
    defs: Res<Defs>,
    mut commands: Commands,
) {
    let defs = defs.of::<GuardDef>();
    for (pose, (guard, mut work), mut perceiver, mut attention, mut agent, (post, tactics)) in
        &mut guards
    {
        let def = defs.get(guard.def);
        let here = || Post { position: pose.position(), facing: pose.facing() };
        match post {
            _ if !pose.is_up() => {}
            Some(mut post) if !post.is_taken() => *post = here(),
            Some(_) => {}
            None => _ = commands.entity(pose.who().entity).try_insert(here()),
        }
        if work.kit != Kit::of(def) {
            if work.kit.unease && !def.unease {
                work.mood = default();
                perceiver.set_keenness(1.0);
            }
            work.kit.change_to(Kit::of(def), &mut commands.entity(pose.who().entity));
            work.kit = Kit::of(def);
        }
        if let Some(senses) = def.senses.filter(|senses| *senses != perceiver.def) {
            perceiver.def = senses;
        }
        NavAgent::take_def(&mut agent, def.nav_agent);
        if attention.cooldown != def.switch_cooldown {
            attention.cooldown = def.switch_cooldown;
        }
        if let Some(mut tactics) = tactics.filter(|tactics| !tactics.is_shared()) {
            let in_charge = tactics.in_charge();
            tactics.hand_over(in_charge);
        }
        match (def.stationary, work.unrooted) {
            (true, None) => {
                work.unrooted = Some(std::mem::replace(&mut agent.motion, Motion::Rooted))
            }
            (false, Some(motion)) => (agent.motion, work.unrooted) = (motion, None),
            _ => {}
        }
    }
}

/// Tactics that were shared with a guard have the character to themselves again.
pub(super) fn release_tactics(removed: On<Remove, Guard>, mut tactics: Query<&mut OwnTactics>) {
    if let Ok(mut tactics) = tactics.get_mut(removed.entity) {
        *tactics = OwnTactics::default();
    }
}
