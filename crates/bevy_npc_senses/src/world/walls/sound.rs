//! Counts the walls on a sound's straight way.

use std::ops::ControlFlow;

use bevy::prelude::*;

use super::Walls;
use crate::physics::Stretches;

/// Metres at each end in which a surface is what the sound lies on, not what it passes through.
const END_SLACK: f32 = 0.08;

/// What lies on a sound's straight way.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Muffling {
    /// This many walls and floors, and this many closed doors.
    Through(u32, u32),
    /// A closed door or a soundproof collider.
    Stopped(Entity),
    /// At least one wall. The rest were not looked at.
    Uncounted,
}

impl Muffling {
    pub const NONE: Self = Self::Through(0, 0);
}

impl Walls<'_, '_> {
    /// What lies between two points. It gives up after more than `patience` solid stretches.
    pub(crate) fn muffling(
        &self,
        (a, b): (Vec3, Vec3),
        own: &[Entity],
        passes_doors: bool,
        patience: usize,
    ) -> Muffling {
        // Always cast the same way, so that the answer is the same in both directions.
        let (from, to) = if a.to_array() < b.to_array() { (a, b) } else { (b, a) };
        let (direction, length) = (to - from).normalize_and_length();
        let (mut stretches, mut doors) = (Stretches::new(), Stretches::new());
        let stopper = self.each_crossed(from, to, |entity, collider| {
            let Some(surface) =
                self.surface(entity, own).filter(|surface| surface.is_solid(collider))
            else {
                return ControlFlow::Continue(());
            };
            let mut found = collider.stretches(from, direction, length);
            found.retain(|(start, end)| *end > END_SLACK && *start < length - END_SLACK);
            let is_door = surface.closed_door.is_some();
            if !found.is_empty() && (surface.soundproof || is_door && !passes_doors) {
                return ControlFlow::Break(Muffling::Stopped(
                    surface.closed_door.unwrap_or(entity),
                ));
            }
            if is_door {
                doors.extend(found);
            } else if !self.solids.is_loose(collider) {
                stretches.extend(found);
            }
            if stretches.len() > patience {
                ControlFlow::Break(Muffling::Uncounted)
            } else {
                ControlFlow::Continue(())
            }
        });
        let count = |stretches| count_walls(stretches, self.solids.settings.wall_thickness);
        stopper.unwrap_or_else(|| Muffling::Through(count(stretches), count(doors)))
    }
}

/// Boxes that abut, or nearly do, are one wall.
fn count_walls(mut stretches: Stretches, thickness: f32) -> u32 {
    stretches.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut walls, mut wall_end) = (0, f32::NEG_INFINITY);
    for (start, end) in stretches {
        walls += u32::from(start - wall_end > thickness);
        wall_end = wall_end.max(end);
    }
    walls
}
