//! What counts as a new cause, for which a character may change its mind.

use std::ops::Range;

use bevy::prelude::*;

use super::{Action, ActorKind, Recording, tick_at};

/// Seconds. An enemy that is out of sight for less has only flickered.
const BLINK: f32 = 0.4;
/// Metres. News that puts the enemy nearer than this to where it was is no news.
const ELSEWHERE: f32 = 1.0;
/// Seconds. A task or a belief that it had as lately as this is not new.
const STALE: f32 = 2.0;

/// The ticks on which a character had a new cause.
pub(super) struct Causes(Vec<usize>);

impl Causes {
    pub fn of(npc: usize, run: &Recording) -> Self {
        let mut ticks = from_the_timeline(npc, run);
        ticks.extend(run.alarms.iter().map(|alarm| alarm.tick));
        ticks.extend(new_tasks(npc, run));
        ticks.extend(sightings(npc, run));
        ticks.extend(news(npc, run));
        ticks.extend(leaders_moves(npc, run));
        Self(ticks)
    }

    /// Whether there was one between two ticks, or just before: acting on it may take a few.
    pub fn any_between(&self, from: usize, to: usize) -> bool {
        const DELAY: usize = 3;
        self.0.iter().any(|tick| (from.saturating_sub(DELAY)..=to).contains(tick))
    }
}

/// A hit, a death, a door worked by the game, or a box moved. What players do must be sensed.
fn from_the_timeline(npc: usize, run: &Recording) -> Vec<usize> {
    let counts = |action: &Action| match action {
        Action::Hit { name, .. } | Action::Injure { name } => name == run.name(npc),
        Action::Kill { .. }
        | Action::KnockOut { .. }
        | Action::SetDoor { .. }
        | Action::SetClock { .. } => true,
        Action::Teleport { name, .. } => run.players().all(|player| name != run.name(player)),
        _ => false,
    };
    run.actions().filter(|(_, action)| counts(action)).map(|(tick, _)| tick).collect()
}

/// Its leader sets off, stops or leaps. A companion always knows.
fn leaders_moves(npc: usize, run: &Recording) -> Vec<usize> {
    let leader =
        run.players().find(|&it| run.plan.actors[npc].leader.as_deref() == Some(run.name(it)));
    let Some(leader) = leader else { return Vec::new() };
    let moves = |tick| run.position(leader, tick) != run.position(leader, tick - 1);
    (2..run.frames.len()).filter(|&tick| moves(tick) != moves(tick - 1)).collect()
}

fn new_tasks(npc: usize, run: &Recording) -> Vec<usize> {
    let task = |tick| run.body(npc, tick).task;
    let is_new = |&tick: &usize| {
        let lately = tick.saturating_sub(tick_at(STALE))..tick;
        task(tick).is_some() && lately.rev().all(|earlier| task(earlier) != task(tick))
    };
    (0..run.frames.len()).filter(is_new).collect()
}

/// Someone comes into its view, or has been out of it for more than a blink.
fn sightings(npc: usize, run: &Recording) -> Vec<usize> {
    let (sees, blink) = (|tick| run.body(npc, tick).sees, tick_at(BLINK));
    let unseen_during =
        |ticks: Range<usize>, whom: u64| ticks.fold(whom, |whom, tick| whom & !sees(tick)) != 0;
    let mut ticks = Vec::new();
    for tick in (1..run.frames.len()).filter(|&tick| sees(tick) != sees(tick - 1)) {
        if unseen_during(tick.saturating_sub(blink)..tick, sees(tick)) {
            ticks.push(tick);
        }
        if unseen_during(tick..run.frames.len().min(tick + blink), sees(tick - 1)) {
            ticks.push(tick + blink);
        }
    }
    ticks
}

/// It learns of an enemy, or that it is somewhere else. A guard who watches its enemy move has no
/// cause to do anything else, but a gunman's cover may stop counting.
fn news(npc: usize, run: &Recording) -> Vec<usize> {
    let is_guard = run.plan.actors[npc].kind == ActorKind::Guard;
    let belief = |tick| run.body(npc, tick).belief;
    let is_same = |a: Option<Vec3>, b: Option<Vec3>| {
        a.zip(b).map_or(a == b, |(a, b)| a.distance(b) < ELSEWHERE)
    };
    let mut held = None;
    let is_news = |&tick: &usize| {
        if is_same(held, belief(tick)) {
            return false;
        }
        let before = std::mem::replace(&mut held, belief(tick));
        if before.is_none() || held.is_none() {
            return true;
        }
        let lately = |seconds| tick.saturating_sub(tick_at(seconds))..tick;
        let is_watching = lately(BLINK).chain([tick]).any(|tick| run.body(npc, tick).sees != 0);
        let has_jumped_back = !is_same(belief(tick - 1), held)
            && lately(STALE).any(|tick| is_same(belief(tick), held));
        !(is_guard && is_watching || has_jumped_back)
    };
    (0..run.frames.len()).filter(is_news).collect()
}
