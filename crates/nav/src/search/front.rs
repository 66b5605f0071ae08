//! Drops the views of a flood that arrive too late to matter.
//!
//! Every corner looks into the whole of its shadow, most of which a shorter way has already reached.
//! A window is useless if walking along its edge, from an end that is known, beats it throughout.

use glam::Vec2;

use super::view::View;
use crate::mesh::Edge;

/// Edges share this many slots. One that loses its slot only prunes less.
const SLOTS: usize = 4096;
/// Tolerances by which a window must be beaten, so that rounding never drops a shortest way.
const MARGIN: f32 = 10.0;

/// The shortest known walks to both ends of the edges that a flood has lately crossed.
#[derive(Debug, Clone, Default)]
pub(super) struct Front {
    slots: Vec<Slot>,
    flood: u64,
}

#[derive(Debug, Clone, Copy, Default)]
struct Slot {
    flood: u64,
    edge: u32,
    ends: [f32; 2],
}

impl Front {
    pub fn restart(&mut self) {
        self.slots.resize(SLOTS, Slot::default());
        self.flood += 1;
    }

    /// Whether any of a window on edge number `index` may be on a shortest way. Its `right` and
    /// `left` ends are from the view's origin.
    #[inline]
    pub fn admits(
        &mut self,
        view: &View,
        index: u32,
        edge: &Edge,
        right: Vec2,
        left: Vec2,
    ) -> bool {
        // An edge and its twin share a slot, with their ends swapped.
        let (shared, first) = (index.min(edge.twin), usize::from(index > edge.twin));
        let slot = &mut self.slots[shared as usize % SLOTS];
        if (slot.flood, slot.edge) != (self.flood, shared) {
            *slot = Slot { flood: self.flood, edge: shared, ends: [f32::INFINITY; 2] };
        }
        let along = |end: Vec2| edge.direction.dot(view.origin + end - edge.from);
        let (start, end, length) =
            (along(right), along(left), edge.direction.dot(edge.to - edge.from));
        let (to_right, to_left) = (view.distance + right.length(), view.distance + left.length());
        let (from, to) = (slot.ends[first], slot.ends[1 - first]);
        slot.ends[first] = from.min(to_right + start);
        slot.ends[1 - first] = to.min(to_left + length - end);
        let margin = MARGIN * view.tolerance;
        to_left <= from + end + margin && to_right <= to + length - start + margin
    }
}
