//! Enemies who get away with it.

use bevy::prelude::*;
use bevy_npc_senses::prelude::*;

use super::{STRIDE, lasting, pairs};
use crate::{
    TICK,
    playtest::{
        Action, AnyState, Recording,
        solid::{BODY_RADIUS, CHEST, HEAD},
        tick_at,
    },
};

/// Metres within which a player is well in range of the stock senses.
const SIGHT: f32 = 20.0;
/// Metres by which a line must clear everything to be plainly clear.
const CLEARANCE: f32 = 0.1;
/// The priority for which a guard may leave a fight.
const EMERGENCY: u8 = 10;

/// For 3.5 s a player stands in full view straight ahead, on the same floor or slope, and the
/// character does not fight.
pub fn enemy_ignored(run: &Recording) -> Option<(usize, String)> {
    pairs(run.npcs(), run.players()).find_map(|(npc, player)| {
        let tick = lasting(run, 3.5, |_, tick| {
            let body = run.body(npc, tick);
            let is_busy = match body.state {
                AnyState::Guard(state) => {
                    matches!(state, GuardState::Combat | GuardState::RaiseAlarm)
                }
                _ => body.sees != 0 && body.belief.is_some(),
            };
            !is_busy
                && body.task.is_none_or(|(_, priority)| priority < EMERGENCY)
                && is_straight_ahead(run, npc, player, tick)
                && is_in_view(run, npc, player, tick, &[0.2, CHEST, HEAD])
        })?;
        let (body, other) = (run.body(npc, tick), run.position(player, tick));
        Some((
            tick,
            format!(
                "{} at {:.1}, in {:?}, has had {} at {other:.1} in plain view for 3.5 s",
                run.name(npc),
                body.position,
                body.state,
                run.name(player)
            ),
        ))
    })
}

/// Hit by a player who stays in view for 1.5 s, it never looks that way.
pub fn hit_ignored(run: &Recording) -> Option<(usize, String)> {
    /// Metres of height for each metre of distance that a neck can be asked to look up or down.
    const STEEPEST: f32 = 0.7;
    let hits = || {
        run.actions().filter_map(|(tick, action)| match action {
            Action::Hit { name, from, .. } => {
                Some((tick, run.npcs().find(|&npc| run.name(npc) == name)?, *from))
            }
            _ => None,
        })
    };
    hits().find_map(|(start, npc, from)| {
        let end = Some(start + tick_at(1.5)).filter(|end| *end < run.frames.len())?;
        let is_at_the_gun =
            |player, tick| run.position(player, tick).distance(from - Vec3::Y * HEAD) < 1.0;
        let player = run.players().find(|&player| is_at_the_gun(player, start))?;
        let is_exposed = |tick| {
            let offset = run.position(player, tick) - run.position(npc, tick);
            is_at_the_gun(player, tick)
                && offset.y.abs() < offset.xz().length() * STEEPEST
                && is_in_view(run, npc, player, tick, &[CHEST, HEAD])
        };
        let is_torn = hits().any(|(tick, other, elsewhere)| {
            other == npc && (start..end).contains(&tick) && elsewhere != from
        });
        let is_ignored = !is_torn
            && !matches!(run.body(npc, start).state, AnyState::Civilian(_))
            // A coward runs from a shot, as a civilian does.
            && !matches!(run.body(npc, end).state, AnyState::Named(state) if state == "Run")
            && (start..=end).all(|tick| run.body(npc, tick).sees & 1 << player == 0)
            && (start..=end).step_by(STRIDE).all(is_exposed);
        let state = run.body(npc, end).state;
        is_ignored.then(|| {
            (
                end,
                format!(
                    "{}, in {state:?}, was hit by {} from {from:.1} 1.5 s ago, and has not looked",
                    run.name(npc),
                    run.name(player)
                ),
            )
        })
    })
}

/// A guard is in combat for 6 s with a player who stands still in the open, and not inside
/// one of its side, and does not attack.
pub fn never_attacks(run: &Recording) -> Option<(usize, String)> {
    pairs(run.guards(), run.players()).find_map(|(guard, player)| {
        let reach = run.cast[guard].reach?;
        let tick = lasting(run, 6.0, |since, tick| {
            let (body, target) = (run.body(guard, tick), run.position(player, tick));
            let can_get_at = || {
                if run.cast[guard].is_rooted {
                    body.position.distance(target) < reach
                        && has_clear_shot(run, guard, target, tick)
                } else {
                    share_ground(run, guard, player, tick)
                        && !run.solids(tick).any(|solid| solid.bars_walk(body.position, target))
                }
            };
            // Scripted players walk through people, and whatever hit one would hit both.
            let is_inside = |ally| {
                ally != guard && run.position(ally, tick).distance(target) < 1.5 * BODY_RADIUS
            };
            body.state == AnyState::Guard(GuardState::Combat)
                && !run.npcs().any(is_inside)
                && body.sees & 1 << player != 0
                && target == run.position(player, since)
                && !run
                    .shots
                    .iter()
                    .any(|shot| shot.by == guard && (since..=tick).contains(&shot.tick))
                && can_get_at()
        })?;
        let body = run.body(guard, tick);
        let metres = body.position.distance(run.position(player, tick));
        Some((
            tick,
            format!(
                "{} has faced {} for 6 s without attacking, {metres:.1} m off and {:?}",
                run.name(guard),
                run.name(player),
                body.walk
            ),
        ))
    })
}

/// Three blows in a row miss a player who never runs, or a gunman sees a still player for 12 s in which
/// nobody fires.
pub fn never_hits(run: &Recording) -> Option<(usize, String)> {
    /// Metres a second.
    const STROLL: f32 = 1.6;
    let nobody_runs = |from: usize, to: usize| {
        let step = |(player, tick): (usize, usize)| {
            run.position(player, tick).distance(run.position(player, tick - 1))
        };
        pairs(run.players(), from.max(1)..=to).all(|it| step(it) < STROLL * TICK)
    };
    let hit_between = |from, to| run.shots.iter().any(|shot| (from..=to).contains(&shot.tick));
    run.npcs().find_map(|npc| {
        let misses =
            Vec::from_iter(run.misses.iter().filter(|it| it.actor == npc).map(|it| it.tick));
        let swings =
            misses.windows(3).find(|it| nobody_runs(it[0], it[2]) && !hit_between(it[0], it[2]));
        let holds_fire = lasting(run, 12.0, |since, tick| {
            let body = run.body(npc, tick);
            let is_target = |player: usize| {
                body.sees & 1 << player != 0
                    && run.position(player, tick) == run.position(player, since)
                    && has_clear_shot(run, npc, run.position(player, tick), tick)
            };
            matches!(body.state, AnyState::Gunman(_))
                && body.belief.is_some()
                && run.players().any(is_target)
                && !hit_between(since, tick)
        });
        let tick = swings.map(|it| it[2]).or(holds_fire)?;
        Some((
            tick,
            format!("{} fights and never hits, at {:.1}", run.name(npc), run.position(npc, tick)),
        ))
    })
}

pub(super) fn is_straight_ahead(run: &Recording, npc: usize, player: usize, tick: usize) -> bool {
    let body = run.body(npc, tick);
    let offset = (run.position(player, tick) - body.position).xz();
    let (ahead, aside) = (offset.dot(body.gaze), offset.perp_dot(body.gaze).abs());
    ahead > 0.5 && aside < (ahead / 2.0).min(3.0) && share_ground(run, npc, player, tick)
}

fn share_ground(run: &Recording, a: usize, b: usize, tick: usize) -> bool {
    let (a, b) = (run.position(a, tick), run.position(b, tick));
    run.boxes(tick).iter().any(|ground| ground.is_under(a) && ground.is_under(b))
}

/// Whether it plainly sees these heights of the body of a player who is up, and wears no coat.
fn is_in_view(run: &Recording, npc: usize, player: usize, tick: usize, heights: &[f32]) -> bool {
    run.body(player, tick).is_up
        && run.plan.actors[player].disguise.is_none()
        && run.are_enemies(npc, player)
        && has_clear_sight(run, npc, player, tick, heights)
}

/// Whether it is up and has eyes, and no box, smoke or darkness hides these heights of another's body.
pub(super) fn has_clear_sight(
    run: &Recording,
    npc: usize,
    other: usize,
    tick: usize,
    heights: &[f32],
) -> bool {
    let (body, target) = (run.body(npc, tick), run.body(other, tick));
    let is_hidden = |height: &f32| {
        let point = target.position + Vec3::Y * height;
        run.solids(tick)
            .chain(&run.smoke)
            .any(|solid| !solid.is_glass && solid.is_crossed(body.eye, point, CLEARANCE))
    };
    // By night, only what the ambient light is sure to show counts.
    let range = run.plan.level.ambient.map_or(SIGHT, |light| 1.0.lerp(SIGHT, light));
    body.is_up
        && run.cast[npc].can_see
        && body.position.distance(target.position) < range
        && !heights.iter().any(is_hidden)
}

/// Whether no box, door or other character is anywhere near the line to a target.
fn has_clear_shot(run: &Recording, npc: usize, target: Vec3, tick: usize) -> bool {
    let eye = run.body(npc, tick).eye;
    let line = Segment2d::new(eye.xz(), target.xz());
    let is_in_the_way = |other| {
        let place = run.position(other, tick).xz();
        other != npc && line.closest_point(place).distance(place) < 2.0 * BODY_RADIUS
    };
    let is_walled = |height| {
        run.solids(tick).any(|solid| solid.is_crossed(eye, target + Vec3::Y * height, CLEARANCE))
    };
    !run.npcs().any(is_in_the_way) && !is_walled(CHEST) && !is_walled(HEAD)
}
