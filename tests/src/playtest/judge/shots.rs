//! Shots that should not have been fired.

use bevy::prelude::*;

use crate::playtest::{
    Recording,
    solid::{BODY_RADIUS, HEAD},
};

/// Metres by which a shot may graze something.
const GRAZE: f32 = 0.02;

/// A shot passes through a box, glass included, or a shut door.
pub fn through_wall(run: &Recording) -> Option<(usize, String)> {
    run.shots.iter().find_map(|shot| {
        // A door may be shut later in the tick on which it was fired.
        let was_there =
            |center| run.solids(shot.tick.saturating_sub(1)).any(|solid| solid.center == center);
        let wall = run.solids(shot.tick).find(|solid| {
            solid.is_crossed(shot.from, shot.toward, -GRAZE) && was_there(solid.center)
        })?;
        Some((
            shot.tick,
            format!(
                "{} fires through {}, from {:.1} to {:.1}",
                run.name(shot.by),
                wall.name,
                shot.from,
                shot.toward
            ),
        ))
    })
}

/// A shot passes through someone of the shooter's side who is up.
pub fn through_ally(run: &Recording) -> Option<(usize, String)> {
    run.shots.iter().find_map(|shot| {
        let is_hit = |&other: &usize| {
            // Characters fire before they move.
            let body = run.body(other, shot.tick.saturating_sub(1));
            let line = shot.toward - shot.from;
            let share =
                (body.position - shot.from).xz().dot(line.xz()) / line.xz().length_squared();
            let offset = shot.from + line * share - body.position;
            other != shot.by
                && run.cast[other].faction == run.cast[shot.by].faction
                && run.body(other, shot.tick).is_up
                && (0.0..1.0).contains(&share)
                && offset.xz().length() < BODY_RADIUS - GRAZE
                && (0.0..body.eye.y - body.position.y + (1.8 - HEAD)).contains(&offset.y)
        };
        let ally = run.npcs().find(is_hit)?;
        Some((shot.tick, format!("{} fires through {}", run.name(shot.by), run.name(ally))))
    })
}

/// A shot or a blow is meant for another of the cast, who are all on one side.
pub fn friendly_fire(run: &Recording) -> Option<(usize, String)> {
    run.shots.iter().find_map(|shot| {
        // A companion is on the players' side.
        let victim = run
            .npcs()
            .find(|&npc| shot.target == Some(npc) && run.plan.actors[npc].leader.is_none())?;
        Some((shot.tick, format!("{} attacks {}", run.name(shot.by), run.name(victim))))
    })
}
