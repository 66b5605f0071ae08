//! Restricted ground that is not kept.

use bevy::prelude::*;
use bevy_npc_senses::prelude::*;

use super::{
    fights::{has_clear_sight, is_straight_ahead},
    lasting, pairs,
};
use crate::playtest::{
    ActorKind, AnyState, Recording,
    solid::{BODY_RADIUS, CHEST, HEAD, Solid},
};

/// For 3.5 s a calm guard has a trespasser in plain view, who has never been warned.
pub fn trespass_ignored(run: &Recording) -> Option<(usize, String)> {
    let is_outsider = |actor: &usize| {
        let actor = &run.plan.actors[*actor];
        actor.kind == ActorKind::Civilian || actor.disguise.as_deref() == Some("household")
    };
    pairs(run.guards(), (0..run.cast.len()).filter(is_outsider)).find_map(|(guard, other)| {
        let tick = lasting(run, 3.5, |_, tick| {
            run.body(guard, tick).state == AnyState::Guard(GuardState::Routine)
                && is_out_of_bounds(run, other, tick)
                && !run.warnings.iter().any(|it| it.actor == other && it.tick <= tick)
                && is_straight_ahead(run, guard, other, tick)
                && has_clear_sight(run, guard, other, tick, &[0.2, CHEST, HEAD])
        })?;
        Some((tick, format!("{} lets {} trespass in plain view", run.name(guard), run.name(other))))
    })
}

/// One of the cast who has been warned stays on restricted ground for 8 s, with nothing to fear.
pub fn warning_ignored(run: &Recording) -> Option<(usize, String)> {
    run.warnings.iter().filter(|it| run.npcs().any(|npc| npc == it.actor)).find_map(|warning| {
        let npc = warning.actor;
        let tick = lasting(run, 8.0, |_, tick| {
            tick > warning.tick
                && run.body(npc, tick).belief.is_none()
                && is_out_of_bounds(run, npc, tick)
        })?;
        let body = run.body(npc, tick);
        Some((
            tick,
            format!(
                "{} was warned, and stays at {:.1}, in {:?}",
                run.name(npc),
                body.position,
                body.state
            ),
        ))
    })
}

/// Whether it is up, and well inside restricted ground.
fn is_out_of_bounds(run: &Recording, actor: usize, tick: usize) -> bool {
    let body = run.body(actor, tick);
    let areas = run.plan.level.areas.iter().filter(|area| !area.restricted_to.is_empty());
    body.is_up
        && areas.map(Solid::of_area).any(|area| area.depth_of(body.position) > BODY_RADIUS + 0.1)
}
