//! What a search is made of: roots, what they see, and what they look for.

use glam::Vec2;

use crate::mesh::{Direction, Edge, NONE};

/// What a search is looking for. Estimates, in metres, must not be too high.
pub(super) trait Objective {
    /// A polygon and a point in it, if nothing else is wanted. The search may then skip polygons.
    fn only_goal(&self) -> Option<(u32, Vec2)> {
        None
    }
    /// Which way it takes one-way links.
    fn direction(&self) -> Direction {
        Direction::Forwards
    }
    /// The estimate beyond which nothing more is wanted.
    fn limit(&self) -> f32;
    /// The way left from a point.
    fn beyond_point(&self, point: Vec2) -> f32;
    /// The way left from a root, through a portal.
    fn through_portal(&self, root: Vec2, right: Vec2, left: Vec2) -> f32;
    /// Called for each view as the search enters it.
    fn visit(&mut self, index: u32, view: &View);
}

/// A place that paths run straight from: the start, a corner, a ford, or the far end of a link.
#[derive(Debug, Clone, Copy)]
pub(super) struct Root {
    pub point: Vec2,
    pub polygon: u32,
    pub distance: f32,
    /// The view that it was seen in; [`NONE`] for the start.
    pub seen_in: u32,
    /// Its index among the turns, followed by the links and the fords.
    pub slot: u32,
    pub into_wall: Vec2,
}

/// The part of a polygon that a root sees.
#[derive(Debug, Clone, Copy)]
pub(super) struct View {
    pub polygon: u32,
    pub root: u32,
    /// The view that this one was entered from, and its own edge that was crossed.
    pub parent: u32,
    pub entrance: u32,
    pub origin: Vec2,
    pub distance: f32,
    /// What a metre from the root counts as.
    pub cost: f32,
    /// Unit vectors along the sides of the wedge. Zero for a side that is unbounded.
    pub right: Vec2,
    pub left: Vec2,
    pub tolerance: f32,
    /// Whether the search has looked through it yet.
    pub entered: bool,
}

impl View {
    /// The walking distance to a point of the polygon, if it is in view.
    #[inline]
    pub fn distance_to(&self, point: Vec2) -> Option<f32> {
        let offset = point - self.origin;
        let seen = self.right.perp_dot(offset) >= -self.tolerance
            && self.left.perp_dot(offset) <= self.tolerance;
        seen.then(|| self.distance + self.cost * offset.length())
    }

    /// The right and left ends, from the root, of the part of a far edge that is in view.
    #[inline(always)]
    pub fn portal(&self, edge: &Edge, entrance: Option<&Edge>) -> Option<(Vec2, Vec2)> {
        let (from, to) = (edge.from - self.origin, edge.to - self.origin);
        if edge.across == NONE || from.perp_dot(to) <= 0.0 {
            return None;
        }
        let (mut start, mut end) = (0.0_f32, 1.0_f32);
        for inward in [self.right, -self.left] {
            let (at_from, at_to) = (inward.perp_dot(from), inward.perp_dot(to));
            match (at_from < 0.0, at_to < 0.0) {
                (true, true) => return None,
                (true, false) => start = start.max(at_from / (at_from - at_to)),
                (false, true) => end = end.min(at_from / (at_from - at_to)),
                (false, false) => {}
            }
        }
        let (right, left) = (from + (to - from) * start, from + (to - from) * end);
        // Rounding leaves polygons not quite convex, so a thin wedge along a side could leave by an
        // edge that it has already passed, and go round for ever.
        let passed = |entrance: &Edge| {
            (entrance.to - entrance.from)
                .perp_dot(right.midpoint(left) - (entrance.from - self.origin))
                <= 0.0
        };
        let open = start < end
            && right.distance_squared(left) >= 1e-9
            && !entrance.is_some_and(passed)
            && !edge.touches(self.origin, self.tolerance);
        open.then_some((right, left))
    }

    /// Widens to take in the view next to it through the same edge, unless it is too late.
    pub fn merge(&mut self, other: &View) -> bool {
        if self.entered || (self.root, self.entrance) != (other.root, other.entrance) {
            return false;
        }
        let meet = |a: Vec2, b: Vec2| a.distance_squared(b) < 1e-10;
        if meet(self.left, other.right) {
            self.left = other.left;
        } else if meet(self.right, other.left) {
            self.right = other.right;
        } else {
            return false;
        }
        true
    }
}
