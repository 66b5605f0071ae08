//! Straight lines over the mesh.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{Barrier, Graph, NONE, NavMesh, Place, graph::Edge};
use crate::{Access, DoorId};

/// Where a straight line over the mesh ends.
pub(crate) struct Trace<'a> {
    pub polygon: u32,
    pub end: Vec2,
    pub blocked: bool,
    /// The wall or barred door's edge that stopped it.
    pub obstacle: Option<&'a Edge>,
}

impl NavMesh {
    /// Moves by a step in (x, z), in metres, sliding along walls and barred doors and following
    /// the ground.
    pub fn slide(&self, from: Place, by: Vec2, access: &impl Access) -> Place {
        self.graph.current(from).map_or(from, |from| self.graph.slide(from, by, access).0)
    }

    /// Whether a straight walk reaches `to`, on ground within an agent's height of it.
    pub fn can_walk_straight(&self, from: Place, to: Vec3, access: &impl Access) -> bool {
        self.graph.current(from).is_some_and(|from| self.walk_straight(from, to, access).is_some())
    }

    /// Whether a straight walk reaches `to`, and over no dearer ground than the way by `corner`.
    pub(crate) fn is_short_cut(
        &self,
        from: Place,
        corner: Vec3,
        to: Vec3,
        access: &impl Access,
    ) -> bool {
        let (graph, [start, corner, end]) =
            (&self.graph, [from.position, corner, to].map(|it| it.xz()));
        let is_cheaper = || {
            let (polygon, first) = graph.price(from.polygon, start, corner, access)?;
            // The way on may run along a border, where a trace cannot tell which side it is on.
            let cost = graph.cost(graph.terrain_of(from.polygon), access);
            let second =
                graph.price(polygon, corner, end, access)?.1.min(cost * corner.distance(end));
            Some(graph.price(from.polygon, start, end, access)?.1 <= first + second + 0.01)
        };
        self.walk_straight(from, to, access).is_some()
            && (graph.fords.is_empty() || is_cheaper().unwrap_or(true))
    }

    /// Where a straight walk from a current place arrives, if it reaches `to`.
    pub(crate) fn walk_straight(
        &self,
        from: Place,
        to: Vec3,
        access: &impl Access,
    ) -> Option<Place> {
        let trace = self.graph.trace(from.polygon, from.position.xz(), to.xz(), access);
        let end = self.graph.place(trace.polygon, trace.end);
        (!trace.blocked && (end.position.y - to.y).abs() < self.settings.agent_height * 0.9)
            .then_some(end)
    }
}

impl Graph {
    /// Also gives the door, if any, that was in the way.
    pub fn slide(&self, from: Place, by: Vec2, access: &impl Access) -> (Place, Option<DoorId>) {
        const MAX_DEFLECTIONS: usize = 4;
        let (mut polygon, mut point, mut step) = (from.polygon, from.position.xz(), by);
        let mut door = None;
        for _ in 0..MAX_DEFLECTIONS {
            let target = point + step;
            let trace = self.trace(polygon, point, target, access);
            (polygon, point) = (trace.polygon, trace.end);
            let Some(edge) = trace.obstacle else { break };
            if edge.across != NONE {
                door = self.barring_door(edge.polygon, edge.across, Barrier::Zone, access);
            }
            step = edge.direction * edge.direction.dot(target - point);
            if step.dot(by) <= 0.0 {
                break;
            }
        }
        (self.place(polygon, point), door)
    }

    pub fn trace(&self, polygon: u32, from: Vec2, to: Vec2, access: &impl Access) -> Trace<'_> {
        self.trace_with(polygon, from, to, access, |_, _| {})
    }

    /// Also tells `enter` each polygon after the first, and the metres walked to reach it.
    pub fn trace_with(
        &self,
        mut polygon: u32,
        from: Vec2,
        to: Vec2,
        access: &impl Access,
        mut enter: impl FnMut(u32, f32),
    ) -> Trace<'_> {
        let stuck = Trace { polygon, end: from, blocked: true, obstacle: None };
        if !(to - from).length_squared().is_finite() {
            return stuck;
        }
        let heading = (to - from).normalize_or_zero();
        let along = |point: Vec2| heading.dot(point - from);
        let length = along(to);
        // An edge in line with the walk counts only if it is alongside it, not before or after.
        let alongside = |a: Vec2, b: Vec2| {
            along(a).min(along(b)) <= length + self.tolerance
                && along(a).max(along(b)) >= -self.tolerance
        };
        let mut previous = NONE;
        // How far beyond an edge the end must be to be worth crossing it.
        let mut worth_crossing = 1e-5;
        // A line enters no convex polygon twice.
        for _ in 0..=self.polygons.len() {
            let (mut exit, mut obstacle, mut outside) = (None, None::<&Edge>, 0.0_f32);
            for edge in self.edges_of(polygon) {
                let beyond = -edge.depth(to);
                if beyond <= 0.0 {
                    continue;
                }
                outside = outside.max(beyond);
                let right = heading.perp_dot(edge.from - from);
                let left = heading.perp_dot(edge.to - from);
                let miss = right.max(-left);
                if miss > self.tolerance || !alongside(edge.from, edge.to) {
                    continue;
                }
                if !self.may_cross(edge, Barrier::Zone, access) {
                    if obstacle.is_none_or(|other| beyond > -other.depth(to)) {
                        obstacle = Some(edge);
                    }
                } else if edge.across != previous
                    && beyond > worth_crossing
                    && exit.is_none_or(|(least, _)| miss < least)
                {
                    exit = Some((miss, edge));
                }
            }
            if let Some((_, edge)) = exit {
                enter(edge.across, edge.crossing(from, heading));
                (previous, polygon) = (polygon, edge.across);
                continue;
            }
            if outside <= self.tolerance {
                let end = if outside > 0.0 { self.closest_in(polygon, to) } else { to };
                // Far past the tip of a sliver, a point is still close to the lines of its sides.
                if end.distance(to) <= 2.0 * self.tolerance {
                    return Trace { polygon, end, blocked: false, obstacle: None };
                }
            }
            let grazed = |corner: Vec2| {
                heading.perp_dot(corner - from).abs() <= self.tolerance && alongside(corner, corner)
            };
            let passed = self.edges_of(polygon).iter().filter(|edge| edge.depth(to) < 0.0);
            let last_edge =
                obstacle.or_else(|| passed.min_by(|a, b| a.depth(to).total_cmp(&b.depth(to))));
            if let Some((next, corner)) =
                last_edge.and_then(|edge| self.round_corner(edge, grazed, to, access))
            {
                enter(next, along(corner));
                (previous, polygon, worth_crossing) = (NONE, next, self.tolerance);
                continue;
            }
            let reached = obstacle.map_or(from, |edge| {
                let (before, beyond) = (edge.depth(from).max(0.0), -edge.depth(to));
                from.lerp(to, before / (before + beyond))
            });
            return Trace {
                polygon,
                end: self.closest_in(polygon, reached),
                blocked: true,
                obstacle,
            };
        }
        stuck
    }

    /// Where a line that only grazes an end of `obstacle` goes on: the polygon at that corner
    /// that opens towards `to`, and the corner.
    fn round_corner(
        &self,
        obstacle: &Edge,
        grazed: impl Fn(Vec2) -> bool,
        to: Vec2,
        access: &impl Access,
    ) -> Option<(u32, Vec2)> {
        const MAX_FAN: usize = 32;
        let start = self.polygons[obstacle.polygon as usize]
            .edges()
            .find(|&edge| std::ptr::eq(&self.edges[edge], obstacle))?;
        let search = |corner: Vec2, beside: fn(&Self, usize) -> usize| {
            if !grazed(corner) {
                return None;
            }
            let mut leaving = &self.edges[beside(self, start)];
            for _ in 0..MAX_FAN {
                if !self.may_cross(leaving, Barrier::Zone, access) {
                    break;
                }
                let entered = &self.edges[leaving.twin as usize];
                leaving = &self.edges[beside(self, leaving.twin as usize)];
                if entered.depth(to) >= -self.tolerance
                    && leaving.depth(to) >= -self.tolerance
                    && self.closest_in(entered.polygon, to).distance(to) < corner.distance(to)
                {
                    return Some((entered.polygon, corner));
                }
            }
            None
        };
        search(obstacle.from, Self::previous_edge).or_else(|| search(obstacle.to, Self::next_edge))
    }
}
