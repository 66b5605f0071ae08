//! Minds that change back within a second, with no new cause.

use std::fmt::Debug;

use bevy_npc_senses::prelude::*;

use crate::{
    TICK,
    playtest::{AnyState, Body, Recording, causes::Causes, tick_at},
};

/// It is back in a state that it has just left.
pub fn state_flips(run: &Recording) -> Option<(usize, String)> {
    // A gunman may choose new cover and find it close by, or find none. To choose again is a flip.
    let chooses_cover = |trip: &[AnyState]| {
        trip[1..trip.len() - 1].contains(&AnyState::Gunman(GunmanState::LookForCover))
    };
    flips(run, |body| body.state, chooses_cover)
}

/// It has a role again that it has just lost, or loses one that it has just got.
pub fn role_flips(run: &Recording) -> Option<(usize, String)> {
    flips(run, |body| body.role, |_| false)
}

fn flips<T: Copy + PartialEq + Debug>(
    run: &Recording,
    value_of: fn(&Body) -> T,
    is_excused: impl Fn(&[T]) -> bool,
) -> Option<(usize, String)> {
    run.npcs().find_map(|npc| {
        let value = |tick| value_of(run.body(npc, tick));
        let changed = |&tick: &usize| tick == 0 || value(tick) != value(tick - 1);
        let ticks: Vec<_> = (0..run.frames.len()).filter(changed).collect();
        let values: Vec<_> = ticks.iter().map(|&tick| value(tick)).collect();
        let causes = Causes::of(npc, run);
        (2..ticks.len()).find_map(|again| {
            let first = values[..again].iter().rposition(|earlier| *earlier == values[again])?;
            let (left, back, trip) = (ticks[first + 1], ticks[again], &values[first..=again]);
            let is_flip =
                back - left < tick_at(1.0) && !causes.any_between(left, back) && !is_excused(trip);
            let seconds = (back - left) as f32 * TICK;
            is_flip.then(|| (back, format!("{} goes {trip:?} in {seconds:.2} s", run.name(npc))))
        })
    })
}

/// Its body swings one way, back, the first way and back again, and not to round a corner.
pub fn heading_flips(run: &Recording) -> Option<(usize, String)> {
    const TURNS: usize = 3;
    /// Metres. One who gets farther meanwhile is weaving between things.
    const HEADWAY: f32 = 1.0;
    run.npcs().find_map(|npc| {
        let (turns, causes) = (turning_points(run, npc), Causes::of(npc, run));
        let burst = turns.windows(TURNS).find(|burst| {
            let (first, last) = (burst[0], burst[TURNS - 1]);
            last - first < tick_at(1.0)
                && run.position(npc, first).distance(run.position(npc, last)) < HEADWAY
                && !causes.any_between(first, last)
        })?;
        let tick = burst[TURNS - 1];
        let body = run.body(npc, tick);
        Some((
            tick,
            format!(
                "{} swings to and fro at {:.1}, in {:?}",
                run.name(npc),
                body.position,
                body.state
            ),
        ))
    })
}

/// The ticks by which it has swung well back from the way that it was turning.
fn turning_points(run: &Recording, npc: usize) -> Vec<usize> {
    /// Radians. Less than this is steering.
    const SWING: f32 = 45f32.to_radians();
    let (mut way, mut swung_back) = (0.0, 0.0f32);
    let turns_back = |&tick: &usize| {
        let turn = run.body(npc, tick - 1).facing.angle_to(run.body(npc, tick).facing);
        if way == 0.0 && turn != 0.0 {
            way = turn.signum();
        }
        swung_back = (swung_back - turn * way).max(0.0);
        let has_turned = swung_back >= SWING;
        if has_turned {
            (way, swung_back) = (-way, 0.0);
        }
        has_turned
    };
    (1..run.frames.len()).filter(turns_back).collect()
}
