//! Feet that do not do what their owner wants.

use bevy::prelude::*;
use bevy_npc_senses::{navigation::NavFailure, prelude::*};

use super::lasting;
use crate::playtest::{AnyState, Recording, tick_at};

/// Metres within which a character has not moved.
const STILL: f32 = 0.2;

/// It stands for 3 s with somewhere to go, and is not waiting for a lift, or for anyone to pass.
pub fn frozen(run: &Recording) -> Option<(usize, String)> {
    run.npcs().filter(|&npc| !run.cast[npc].is_rooted).find_map(|npc| {
        let tick = lasting(run, 3.0, |since, tick| {
            let body = run.body(npc, tick);
            let is_trying = matches!(
                body.walk,
                NavStatus::Planning
                    | NavStatus::Walking
                    | NavStatus::Failed(NavFailure::Stuck | NavFailure::StartOffMesh)
            );
            body.is_up
                && is_trying
                && body.goal.is_some_and(|goal| goal.distance(body.position) > 0.5)
                && stands_for_nobody(run, npc, (since, tick))
        })?;
        let body = run.body(npc, tick);
        let (name, goal) = (run.name(npc), body.goal?);
        Some((
            tick,
            format!(
                "{name} has stood at {:.1} for 3 s, {:?} to {goal:.1}, in {:?}",
                body.position, body.walk, body.state
            ),
        ))
    })
}

/// Whether it has not moved between two ticks, and is waiting neither for a lift nor for a passer-by.
fn stands_for_nobody(run: &Recording, npc: usize, (since, tick): (usize, usize)) -> bool {
    /// Metres within which another may be in its way.
    const NEAR: f32 = 3.0;
    let body = run.body(npc, tick);
    let has_moved = |actor| run.position(actor, since).distance(run.position(actor, tick));
    let is_passing =
        |other| has_moved(other) > 1.0 && run.position(other, tick).distance(body.position) < NEAR;
    let is_waiting = body.goal.is_some() && (body.is_by_lift || run.npcs().any(is_passing));
    has_moved(npc) < STILL && !is_waiting
}

/// It turns back on its tracks four times in 2 s, and gets nowhere.
pub fn shaking(run: &Recording) -> Option<(usize, String)> {
    const REVERSALS: usize = 4;
    /// Metres within which it stays.
    const ON_THE_SPOT: f32 = 0.7;
    run.npcs().find_map(|npc| {
        let reversals = reversals(run, npc);
        let burst = reversals.windows(REVERSALS).find(|burst| {
            let (first, last) = (burst[0], burst[REVERSALS - 1]);
            let is_near =
                |tick| run.position(npc, tick).distance(run.position(npc, first)) < ON_THE_SPOT;
            last - first <= tick_at(2.0) && (first..=last).all(is_near)
        })?;
        let tick = burst[REVERSALS - 1];
        let body = run.body(npc, tick);
        Some((
            tick,
            format!("{} shakes at {:.1}, in {:?}", run.name(npc), body.position, body.state),
        ))
    })
}

/// The ticks on which a step goes against the one before.
fn reversals(run: &Recording, npc: usize) -> Vec<usize> {
    /// Metres. Less than this does not show.
    const STEP: f32 = 0.04;
    /// Radians.
    const ABOUT_TURN: f32 = 120f32.to_radians();
    let (mut from, mut last_step) = (run.position(npc, 0).xz(), Vec2::ZERO);
    let reverses = |&tick: &usize| {
        let step = run.position(npc, tick).xz() - from;
        if step.length() < STEP {
            return false;
        }
        from += step;
        std::mem::replace(&mut last_step, step).angle_to(step).abs() > ABOUT_TURN
    };
    (1..run.frames.len()).filter(reverses).collect()
}

/// A searcher stays in one place for longer than the 5 s that it may watch from there.
pub fn idle_searcher(run: &Recording) -> Option<(usize, String)> {
    run.guards().filter(|&guard| !run.cast[guard].is_rooted).find_map(|guard| {
        let tick = lasting(run, 6.0, |since, tick| {
            run.body(guard, tick).state == AnyState::Guard(GuardState::Search)
                && !run.body(guard, tick).is_by_lift
                && run.position(guard, since).distance(run.position(guard, tick)) < STILL
        })?;
        Some((
            tick,
            format!(
                "{} has searched for 6 s by standing at {:.1}",
                run.name(guard),
                run.position(guard, tick)
            ),
        ))
    })
}
