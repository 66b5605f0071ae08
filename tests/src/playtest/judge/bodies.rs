//! Bodies where no body can be.

use bevy::prelude::*;

use super::{STRIDE, lasting, pairs};
use crate::playtest::{
    Recording,
    solid::{BODY_RADIUS, KNEES, Solid},
    tick_at,
};

/// Two who are up stand a third inside each other for a quarter of a second. Only a sentry in a
/// narrow way, who cannot make room, may be squeezed past.
pub fn overlap(run: &Recording) -> Option<(usize, String)> {
    const TOO_CLOSE: f32 = 2.0 * BODY_RADIUS * 2.0 / 3.0;
    pairs(run.npcs(), run.npcs()).filter(|(a, b)| a < b).find_map(|(a, b)| {
        let tick = lasting(run, 0.25, |_, tick| {
            let (one, other) = (run.body(a, tick), run.body(b, tick));
            one.is_up
                && other.is_up
                && one.position.distance(other.position) < TOO_CLOSE
                && !((run.cast[a].is_rooted || run.cast[b].is_rooted)
                    && in_narrow_way(run.boxes(tick), one.position.midpoint(other.position)))
        })?;
        let (one, other) = (run.body(a, tick), run.body(b, tick));
        let apart = one.position.distance(other.position);
        Some((
            tick,
            format!(
                "{} in {:?} and {} in {:?} are {apart:.2} m apart at {:.1}",
                run.name(a),
                one.state,
                run.name(b),
                other.state,
                one.position
            ),
        ))
    })
}

/// Whether a place is at a gap between two boxes that one fits through, and two do not.
fn in_narrow_way(boxes: &[Solid], feet: Vec3) -> bool {
    const WIDTHS: std::ops::Range<f32> = 2.0 * BODY_RADIUS..5.0 * BODY_RADIUS;
    /// Metres from the middle of the gap.
    const MOUTH: f32 = 1.2;
    let knees = feet + Vec3::Y * KNEES;
    let near: Vec<_> = boxes
        .iter()
        .filter(|solid| !solid.is_under(feet) && solid.distance(knees) < MOUTH + WIDTHS.end)
        .collect();
    pairs(0..near.len(), 0..near.len()).any(|(a, b)| {
        // Hopping from one to the other closes in on where they are nearest.
        let on_a = (0..8).fold(knees, |point, _| near[a].nearest(near[b].nearest(point)));
        let on_b = near[b].nearest(on_a);
        WIDTHS.contains(&on_a.xz().distance(on_b.xz()))
            && on_a.midpoint(on_b).distance(knees) < MOUTH
    })
}

/// It is half inside a box for a second, which is time enough to get out of one that was put on it.
pub fn inside_wall(run: &Recording) -> Option<(usize, String)> {
    run.npcs().find_map(|npc| {
        let around = |tick| {
            let body = run.body(npc, tick);
            let holds = |solid: &&Solid| solid.distance_to_body(body.position) < BODY_RADIUS / 3.0;
            run.boxes(tick).iter().find(holds).filter(|_| body.is_up)
        };
        let tick = lasting(run, 1.0, |_, tick| around(tick).is_some())?;
        Some((
            tick,
            format!(
                "{} has been inside {} for 1 s, at {:.1}",
                run.name(npc),
                around(tick)?.name,
                run.position(npc, tick)
            ),
        ))
    })
}

/// Its middle is well inside a fire for a quarter of a second.
pub fn in_fire(run: &Recording) -> Option<(usize, String)> {
    let fires = run.plan.level.areas.iter().filter(|area| area.kind.as_deref() == Some("fire"));
    let fires: Vec<_> = fires.map(Solid::of_area).collect();
    run.npcs().find_map(|npc| {
        let tick = lasting(run, 0.25, |_, tick| {
            let body = run.body(npc, tick);
            body.is_up && fires.iter().any(|fire| fire.depth_of(body.position) > BODY_RADIUS / 3.0)
        })?;
        Some((tick, format!("{} is in a fire at {:.1}", run.name(npc), run.position(npc, tick))))
    })
}

/// It passes through a wall or a shut door, or pops up or down to another floor.
pub fn displaced(run: &Recording) -> Option<(usize, String)> {
    /// Metres of height in one stride: more than running up any ramp gives.
    const LEAP: f32 = 0.7;
    pairs(run.npcs(), (STRIDE..run.frames.len()).step_by(STRIDE)).find_map(|(npc, tick)| {
        let (name, earlier) = (run.name(npc), tick - STRIDE);
        let (from, to) = (run.position(npc, earlier), run.position(npc, tick));
        if from == to {
            return None;
        }
        let (start, end) = (from + Vec3::Y * KNEES, to + Vec3::Y * KNEES);
        // It has to get out of what was put or shut on it, and cannot stop for a box at once.
        let a_moment_ago = tick.saturating_sub(tick_at(0.5));
        let is_settled = |solid: &Solid| {
            run.boxes(tick)
                .iter()
                .zip(run.boxes(a_moment_ago))
                .all(|(now, then)| now.center != solid.center || now.center == then.center)
        };
        let is_passed = |solid: &&Solid| {
            solid.is_crossed(start, end, 0.0)
                && is_settled(solid)
                && solid.distance(start) > BODY_RADIUS / 3.0
                && (earlier..tick)
                    .all(|tick| run.solids(tick).any(|other| other.center == solid.center))
        };
        let how = match run.solids(tick).find(is_passed) {
            _ if (to.y - from.y).abs() > LEAP => "leaps".to_owned(),
            Some(solid) => format!("goes through {}", solid.name),
            None => return None,
        };
        let is_scripted = run.actions().any(|(when, action)| {
            (earlier..=tick).contains(&when) && action.subject() == Some(name)
        });
        (!is_scripted).then(|| (tick, format!("{name} {how} from {from:.1} to {to:.1}")))
    })
}
