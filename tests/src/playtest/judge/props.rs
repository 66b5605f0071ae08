//! Props are used by one at a time, from where they are.

use super::{lasting, pairs};
use crate::playtest::Recording;

/// Metres from its prop. The ground beside a wall is kept clear, and passers-by may jostle.
const REACH: f32 = 1.2;

pub(super) fn prop_misused(run: &Recording) -> Option<(usize, String)> {
    let shared = pairs(run.npcs(), run.npcs()).filter(|(a, b)| a < b).find_map(|(a, b)| {
        let prop = |actor, tick| run.body(actor, tick).prop;
        let tick = (0..run.frames.len())
            .find(|&it| prop(a, it).is_some() && prop(a, it) == prop(b, it))?;
        Some((tick, format!("{} and {} use one prop", run.name(a), run.name(b))))
    });
    shared.or_else(|| {
        run.npcs().find_map(|npc| {
            let tick = lasting(run, 1.0, |_, tick| {
                let body = run.body(npc, tick);
                let place = body.prop.map(|prop| run.plan.level.props[prop].at);
                place.is_some_and(|it| !body.is_up || it.distance(body.position) > REACH)
            })?;
            Some((tick, format!("{} uses a prop from afar, or while down", run.name(npc))))
        })
    })
}
