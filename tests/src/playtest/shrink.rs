//! Cuts a failing game down until nothing more can go.

use std::ops::Range;

use bevy::prelude::*;

use super::{Action, Check, Finding, Plan, Recording, play, solid::BODY_RADIUS};

/// Takes some items of one list out of a plan, and says how many the list had.
type Cut = fn(&mut Plan, Range<usize>) -> usize;

/// The smallest part of a plan that still fails a check, and how it fails. `None` if it passes.
///
/// No single action, actor, waypoint, door or box can be taken from the result.
pub fn shrink(plan: &Plan, check: &Check) -> Option<(Plan, Finding)> {
    let mut best = cut_short(plan.clone(), check.run(&play(plan))?);
    loop {
        let mut has_shrunk = false;
        for cut in [actors as Cut, actions, doors, fittings, areas, boxes, upper_floors, waypoints]
        {
            // Big bites first, as most of a game has nothing to do with its bug.
            let mut bite = cut(&mut best.0, 0..0).div_ceil(2);
            while bite > 0 {
                let mut start = 0;
                while start < cut(&mut best.0, 0..0) {
                    let mut smaller = best.0.clone();
                    cut(&mut smaller, start..start + bite);
                    match still_fails(smaller, check) {
                        Some(smaller) => (best, has_shrunk) = (smaller, true),
                        None => start += bite,
                    }
                }
                bite /= 2;
            }
        }
        if !has_shrunk {
            return Some(best);
        }
    }
}

fn still_fails(mut plan: Plan, check: &Check) -> Option<(Plan, Finding)> {
    let Plan { level, actors, timeline, .. } = &mut plan;
    let names = || {
        let things = level
            .boxes
            .iter()
            .map(|block| &block.name)
            .chain(level.doors.iter().map(|door| &door.name));
        let fittings = level.lamps.iter().chain(&level.panels).map(|it| &it.name);
        things.chain(fittings).chain(actors.iter().map(|actor| &actor.name))
    };
    timeline.retain(|(_, action)| {
        action.subject().is_none_or(|subject| names().any(|name| name == subject))
    });
    let is_cast = |name: &String| actors.iter().any(|it| it.name == *name);
    let is_unloaded = |is: bool, it: &(f32, Action)| match it.1 {
        Action::Unload { .. } => !is,
        Action::Load { .. } => false,
        _ => is,
    };
    let hitters = timeline.iter().filter_map(|it| match &it.1 {
        Action::Hit { by, .. } => by.as_ref(),
        _ => None,
    });
    if !actors.iter().flat_map(|it| &it.leader).chain(hitters).all(is_cast)
        || timeline.iter().fold(false, is_unloaded)
    {
        return None;
    }
    let recording = play(&plan);
    let finding = check.run(&recording).filter(|_| recording.is_fair())?;
    Some(cut_short(plan, finding))
}

/// Ends a plan soon after its bug.
fn cut_short(mut plan: Plan, finding: Finding) -> (Plan, Finding) {
    plan.seconds = plan.seconds.min((finding.seconds + 1.0).ceil());
    plan.timeline.retain(|(time, _)| *time <= plan.seconds);
    (plan, finding)
}

impl Recording {
    /// Whether it is still a game that someone might play: every post, waypoint and start is on
    /// clear ground, and no player is ever in a box or in the air over the level.
    pub fn is_fair(&self) -> bool {
        let is_sound = |feet: Vec3, tick| {
            let boxes = self.boxes(tick);
            boxes.iter().any(|solid| solid.is_under(feet))
                && boxes.iter().all(|solid| solid.distance_to_body(feet) > BODY_RADIUS / 2.0)
        };
        let has_left = |feet: Vec3| self.boxes(0).iter().all(|solid| solid.distance(feet) > 50.0);
        let mut places =
            self.plan.actors.iter().flat_map(|actor| actor.patrol.iter().chain([&actor.at]));
        places.all(|place| is_sound(*place, 0))
            && self.players().all(|player| {
                (0..self.frames.len()).step_by(4).all(|tick| {
                    let feet = self.position(player, tick);
                    has_left(feet) || is_sound(feet, tick)
                })
            })
    }
}

/// Removes those in `range` of the items that `may_go`, and says how many may.
fn remove<T>(items: &mut Vec<T>, range: Range<usize>, may_go: impl Fn(&T) -> bool) -> usize {
    let mut count = 0;
    items.retain(|item| {
        count += usize::from(may_go(item));
        !(may_go(item) && range.contains(&(count - 1)))
    });
    count
}

fn actors(plan: &mut Plan, range: Range<usize>) -> usize {
    remove(&mut plan.actors, range, |_| true)
}

fn actions(plan: &mut Plan, range: Range<usize>) -> usize {
    remove(&mut plan.timeline, range, |_| true)
}

fn doors(plan: &mut Plan, range: Range<usize>) -> usize {
    remove(&mut plan.level.doors, range, |_| true)
}

fn fittings(plan: &mut Plan, range: Range<usize>) -> usize {
    let lamps = remove(&mut plan.level.lamps, range.clone(), |_| true);
    let rest = range.start.saturating_sub(lamps)..range.end.saturating_sub(lamps);
    lamps + remove(&mut plan.level.panels, rest, |_| true)
}

fn areas(plan: &mut Plan, range: Range<usize>) -> usize {
    remove(&mut plan.level.areas, range, |_| true)
}

/// Anything but ground, since a round that has lost its ramp would be a bug of the shrinker's making.
fn boxes(plan: &mut Plan, range: Range<usize>) -> usize {
    let ground = plan.level.boxes.first().map(|block| block.center);
    remove(&mut plan.level.boxes, range, |block| {
        Some(block.center) != ground && !is_ground(&block.name)
    })
}

/// All ground but the first goes as one.
fn upper_floors(plan: &mut Plan, range: Range<usize>) -> usize {
    let ground = plan.level.boxes.first().map(|block| block.center);
    let range = if range.contains(&0) { 0..usize::MAX } else { 0..0 };
    remove(&mut plan.level.links, range.clone(), |_| true);
    remove(&mut plan.level.boxes, range, |block| {
        Some(block.center) != ground && is_ground(&block.name)
    })
    .min(1)
}

fn is_ground(name: &str) -> bool {
    ["floor", "ramp", "lift"].iter().any(|kind| name.starts_with(kind))
}

fn waypoints(plan: &mut Plan, range: Range<usize>) -> usize {
    plan.actors.iter_mut().fold(0, |before, actor| {
        let own = range.start.saturating_sub(before)..range.end.saturating_sub(before);
        before + remove(&mut actor.patrol, own, |_| true)
    })
}
