//! Alarms that should or should not have gone off, and news that does not get through.

use bevy::prelude::*;
use bevy_npc_senses::{civilian::CivilianState, prelude::*};

use super::{
    fights::{has_clear_sight, is_straight_ahead},
    lasting, pairs,
};
use crate::playtest::{
    AnyState, Deed, Recording,
    solid::{HEAD, KNEES},
    tick_at,
};

/// Nobody has fallen and its raiser knows of no enemy, or it walks and is at none of the level's panels.
pub fn false_alarm(run: &Recording) -> Option<(usize, String)> {
    /// Metres from its feet to a panel that it is working.
    const AT_HAND: f32 = 2.5;
    run.alarms.iter().find_map(|&Deed { tick, actor }| {
        let has_cause = run.frames[..tick].iter().any(|frame| {
            frame.bodies[actor].belief.is_some() || run.npcs().any(|npc| !frame.bodies[npc].is_up)
        });
        let (panels, here) = (&run.plan.level.panels, run.position(actor, tick));
        let has_means = panels.is_empty()
            || run.cast[actor].is_rooted
            || panels.iter().any(|panel| panel.at.distance(here) < AT_HAND);
        let how = if has_cause { "far from any panel" } else { "for nothing" };
        (!(has_cause && has_means))
            .then(|| (tick, format!("{} raises the alarm {how}, at {here:.1}", run.name(actor))))
    })
}

/// A calm guard has a body in plain view for 3.5 s, and nobody has ever set about an alarm.
pub fn body_ignored(run: &Recording) -> Option<(usize, String)> {
    let is_raising =
        |tick, guard| run.body(guard, tick).state == AnyState::Guard(GuardState::RaiseAlarm);
    let raised = (0..run.frames.len()).find(|&tick| run.guards().any(|it| is_raising(tick, it)));
    let raised = raised.into_iter().chain(run.alarms.first().map(|alarm| alarm.tick)).min();
    pairs(run.guards(), run.npcs()).find_map(|(guard, fallen)| {
        let tick = lasting(run, 3.5, |_, tick| {
            raised.is_none_or(|raised| tick < raised)
                && !run.body(fallen, tick).is_up
                && run.body(guard, tick).state == AnyState::Guard(GuardState::Routine)
                && is_straight_ahead(run, guard, fallen, tick)
                && has_clear_sight(run, guard, fallen, tick, &[0.2, KNEES])
        })?;
        let (guard, fallen) = (run.name(guard), run.name(fallen));
        Some((tick, format!("{guard} has had the body of {fallen} in plain view for 3.5 s")))
    })
}

/// A guard has never heard of any trouble, after an alarm or beside someone who should have told it.
pub fn news_lost(run: &Recording) -> Option<(usize, String)> {
    /// Metres within which anyone hears a call.
    const EARSHOT: f32 = 4.0;
    run.guards().find_map(|guard| {
        let learns = run.frames.iter().position(|frame| frame.bodies[guard].belief.is_some());
        let is_unaware = |tick| run.body(guard, tick).is_up && learns.is_none_or(|it| tick < it);
        let after_alarm = run.alarms.iter().find_map(|alarm| {
            let tick = Some(alarm.tick + tick_at(1.0)).filter(|it| *it < run.frames.len())?;
            (run.cast[guard].answers_alarm && (alarm.tick..=tick).all(is_unaware))
                .then(|| (tick, format!("{} has not heard the alarm", run.name(guard))))
        });
        let untold_by = |teller| {
            let tick = lasting(run, 4.0, |_, tick| {
                let body = run.body(teller, tick);
                let [mouth, ear] =
                    [teller, guard].map(|it| run.position(it, tick) + Vec3::Y * HEAD);
                let should_tell = matches!(
                    body.state,
                    AnyState::Guard(GuardState::Combat) | AnyState::Civilian(CivilianState::Cower)
                );
                // News of a theft sends a guard to give a warning, and no more.
                should_tell
                    && run.players().all(|it| run.are_enemies(guard, it))
                    && body.belief.is_some()
                    && is_unaware(tick)
                    && mouth.distance(ear) < EARSHOT
                    && !run.solids(tick).any(|solid| solid.is_crossed(mouth, ear, 0.1))
            })?;
            Some((
                tick,
                format!("{} has not told {}, beside it", run.name(teller), run.name(guard)),
            ))
        };
        after_alarm.or_else(|| run.npcs().filter(|_| run.cast[guard].can_hear).find_map(untold_by))
    })
}
