//! Fits a guard out from its def, afresh each tick so that a reload shows.

use bevy::prelude::*;

use super::{Guard, GuardDef, GuardWork, Post};
use crate::{
    attention::Attention,
    combat::OwnTactics,
    defs::Defs,
    navigation::{Motion, NavAgent},
    senses::Perceiver,
    sim::Pose,
};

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
        if let Some(senses) = def.senses.filter(|senses| *senses != perceiver.def) {
            perceiver.def = senses;
        }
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
