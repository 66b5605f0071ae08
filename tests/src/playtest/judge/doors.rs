//! Bad manners at doors.

use bevy::prelude::*;
use bevy_npc_senses::prelude::*;

use super::lasting;
use crate::{
    TICK,
    playtest::{DoorUse, Recording, causes::Causes, solid::BODY_RADIUS, tick_at},
};

/// Within a second, it is opened and shut with nobody going through, or opened by who just shut it.
pub fn door_flips(run: &Recording) -> Option<(usize, String)> {
    run.door_uses.iter().enumerate().find_map(|(index, now)| {
        let before = run.door_uses[..index].iter().rfind(|before| before.door == now.door)?;
        let is_quick = now.tick - before.tick < tick_at(1.0) && now.opened != before.opened;
        let is_idle =
            if now.opened { now.by == before.by } else { !anyone_passed(run, before, now) };
        let is_flip =
            is_quick && is_idle && !Causes::of(now.by, run).any_between(before.tick + 1, now.tick);
        is_flip.then(|| {
            let deed = if now.opened { "shuts and opens" } else { "opens and shuts" };
            let (door, seconds) =
                (&run.door_leaves[now.door].name, (now.tick - before.tick) as f32 * TICK);
            (now.tick, format!("{} {deed} {door} in {seconds:.2} s", run.name(now.by)))
        })
    })
}

fn anyone_passed(run: &Recording, opening: &DoorUse, shutting: &DoorUse) -> bool {
    let leaf = &run.door_leaves[opening.door];
    run.npcs().any(|npc| {
        let waist = |tick| run.position(npc, tick) + Vec3::Y;
        (opening.tick.max(1)..=shutting.tick)
            .any(|tick| leaf.is_crossed(waist(tick - 1), waist(tick), 0.0))
    })
}

/// A character shuts it on someone, standing or fallen.
pub fn door_shut_on_body(run: &Recording) -> Option<(usize, String)> {
    run.door_uses.iter().filter(|used| !used.opened).find_map(|used| {
        let leaf = &run.door_leaves[used.door];
        let is_caught = |&actor: &usize| {
            leaf.distance_to_body(run.position(actor, used.tick)) < BODY_RADIUS * 0.7
        };
        let caught = (0..run.cast.len()).find(is_caught)?;
        Some((
            used.tick,
            format!("{} shuts {} on {}", run.name(used.by), leaf.name, run.name(caught)),
        ))
    })
}

/// A character who opened it has gone on its way, and for 5 s it has stood open with nobody in it.
pub fn door_left_open(run: &Recording) -> Option<(usize, String)> {
    /// Metres from the leaf within which someone is in its way, or about to go through.
    const IN_THE_WAY: f32 = 0.6;
    /// The same for one who lies on the ground.
    const SPRAWL: f32 = 0.9;
    /// Metres from which one with a task may be keeping watch through it.
    const WATCH: f32 = 15.0;
    run.door_uses.iter().filter(|used| used.opened).find_map(|used| {
        let leaf = &run.door_leaves[used.door];
        let shut = (used.tick..run.frames.len())
            .find(|&tick| run.frames[tick].doors[used.door] != DoorState::Open);
        let by_the_game = run
            .actions()
            .find(|(tick, action)| *tick > used.tick && action.subject() == Some(&leaf.name));
        let until = shut.into_iter().chain(by_the_game.map(|(tick, _)| tick)).min();
        let open = used.tick..until.unwrap_or(usize::MAX);
        let tick = lasting(run, 5.0, |_, tick| {
            let is_clear = |actor| {
                let body = run.body(actor, tick);
                leaf.distance_to_body(body.position) > if body.is_up { IN_THE_WAY } else { SPRAWL }
            };
            // Whoever should have shut it may have died first.
            let has_fallen = |npc| run.body(npc, used.tick).is_up && !run.body(npc, tick).is_up;
            let watches_through = |npc| {
                let body = run.body(npc, tick);
                let ahead = body.position + (body.facing * WATCH).extend(0.0).xzy();
                body.belief.or(body.task.map(|_| ahead)).is_some_and(|watched| {
                    leaf.is_crossed(body.position + Vec3::Y, watched + Vec3::Y, 0.0)
                })
            };
            open.contains(&tick)
                && !run.npcs().any(watches_through)
                && (0..run.cast.len()).all(is_clear)
                && !run.npcs().any(has_fallen)
        })?;
        let opened = used.tick as f32 * TICK;
        Some((
            tick,
            format!(
                "{}, opened by {} at {opened:.2} s, is left open",
                leaf.name,
                run.name(used.by)
            ),
        ))
    })
}
