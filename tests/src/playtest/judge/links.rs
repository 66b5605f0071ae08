//! Ladders and lifts that are used wrongly.

use bevy::prelude::*;

use super::lasting;
use crate::playtest::Recording;

/// It is in the air away from any link, or at one that it may not use, or stays on one for 15 s.
pub fn link_misused(run: &Recording) -> Option<(usize, String)> {
    /// Metres to the side of a link within which it is on it.
    const BESIDE: f32 = 1.0;
    /// Metres above the ground at which it is off it.
    const ALOFT: f32 = 0.5;
    run.npcs().find_map(|npc| {
        let is_aloft = |tick| {
            let feet = run.position(npc, tick);
            let (top, bottom) = (feet + Vec3::Y * ALOFT, feet - Vec3::Y * ALOFT);
            !run.boxes(tick).iter().any(|solid| solid.is_crossed(top, bottom, 0.1))
        };
        let is_at_link = |tick| {
            let feet = run.position(npc, tick).xz();
            let mut lines =
                run.plan.level.links.iter().map(|it| Segment2d::new(it.from.xz(), it.to.xz()));
            lines.any(|line| line.closest_point(feet).distance(feet) < BESIDE)
        };
        let stray = lasting(run, 1.0, |_, tick| is_aloft(tick) && !is_at_link(tick));
        let barred =
            lasting(run, 0.25, |_, tick| !run.cast[npc].climbs && run.body(npc, tick).is_crossing);
        let stuck = lasting(run, 15.0, |_, tick| run.body(npc, tick).is_up && is_aloft(tick));
        let faults = [
            (stray, "hangs in the air"),
            (barred, "uses a link that it may not"),
            (stuck, "has been aloft for 15 s"),
        ];
        let (tick, what) = faults.into_iter().find_map(|(tick, what)| Some((tick?, what)))?;
        Some((tick, format!("{} {what}, at {:.1}", run.name(npc), run.position(npc, tick))))
    })
}
