//! The search behind both paths and floods.
//!
//! A shortest path is straight except at corners. So the sweep looks out from the start, through
//! ever narrower windows from polygon to polygon, and each corner that it sees becomes an eye that
//! looks into the shadow behind that corner. Distances are exact, as seen from above.

use std::{cmp::Reverse, collections::BinaryHeap};

use glam::{Vec2, Vec3Swizzles};

use super::{
    Outlook,
    view::{Aim, Eye, View},
};
use crate::{
    Access, Place,
    mesh::{Barrier, Graph, NONE},
};

#[derive(Debug, Clone, Default)]
pub(super) struct Sweep {
    pub eyes: Vec<Eye>,
    pub views: Vec<View>,
    /// An estimate's bits, above the index of a view or, with [`IS_EYE`], of an eye.
    queue: BinaryHeap<Reverse<u64>>,
    /// The least distance so far to each turn and hop.
    nearest: Vec<f32>,
    barrier: Barrier,
    /// Whether views that a corner in the open split apart are joined again. That keeps floods
    /// small, but a view's parents then no longer tell which polygons a line crosses.
    pub joins_views: bool,
    /// The latest view through each edge, with edges sharing slots.
    latest: Vec<u32>,
}

const IS_EYE: u32 = 1 << 31;
const RECENT_VIEWS: usize = 2048;

/// Far more than any real level needs: it only bounds the memory that a broken mesh could take.
const MAX_VIEWS: usize = 1 << 23;

impl Sweep {
    pub fn clear(&mut self) {
        for eye in self.eyes.drain(..).filter(|eye| eye.slot != NONE) {
            self.nearest[eye.slot as usize] = f32::INFINITY;
        }
        self.views.clear();
        self.queue.clear();
    }

    pub fn run(
        &mut self,
        graph: &Graph,
        from: Place,
        barrier: Barrier,
        access: &impl Access,
        aim: &mut impl Aim,
    ) {
        self.clear();
        (self.barrier, self.joins_views) = (barrier, aim.only_goal().is_none());
        self.latest.resize(RECENT_VIEWS, NONE);
        self.nearest.resize(graph.turns.len() + graph.hops.len(), f32::INFINITY);
        self.eyes.push(Eye {
            point: from.position.xz(),
            polygon: from.polygon,
            distance: 0.0,
            seen_in: NONE,
            slot: NONE,
            into_wall: Vec2::ZERO,
        });
        self.look_around(0, graph, access, aim);
        while let Some(Reverse(entry)) = self.queue.pop() {
            if f32::from_bits((entry >> 32) as u32) > aim.limit() || self.views.len() > MAX_VIEWS {
                break;
            }
            let index = entry as u32;
            if index & IS_EYE == 0 {
                self.look_through(index, graph, access, aim);
            } else {
                let eye = &self.eyes[(index ^ IS_EYE) as usize];
                if eye.distance <= self.nearest[eye.slot as usize] {
                    self.look_around(index ^ IS_EYE, graph, access, aim);
                }
            }
        }
    }

    fn enqueue(&mut self, estimate: f32, index: u32) {
        self.queue.push(Reverse(u64::from(estimate.to_bits()) << 32 | u64::from(index)));
    }

    /// Looks out from an eye, which sees the whole of each polygon that it touches.
    fn look_around(&mut self, index: u32, graph: &Graph, access: &impl Access, aim: &mut impl Aim) {
        let eye = self.eyes[index as usize];
        let (right, left) = self.shadow(&eye, graph.tolerance);
        let first = self.views.len();
        let whole = View {
            polygon: eye.polygon,
            eye: index,
            parent: NONE,
            entrance: NONE,
            origin: eye.point,
            distance: eye.distance,
            right: Vec2::ZERO,
            left: Vec2::ZERO,
            entered: true,
            tolerance: graph.tolerance,
        };
        self.views.push(whole);
        if let Some(goal) = aim.only_goal()
            && let Some(outlook) = Outlook::of(graph, &eye)
        {
            return self.leap(&View { right, left, ..whole }, outlook, goal, graph, access, aim);
        }
        let mut done = first;
        while let Some(&View { polygon, .. }) = self.views.get(done) {
            for edge in graph.edges_of(polygon) {
                if edge.touches(eye.point, graph.tolerance)
                    && graph.may_cross(edge, self.barrier, access)
                    && self.views[first..].iter().all(|view| view.polygon != edge.across)
                {
                    self.views.push(View {
                        polygon: edge.across,
                        parent: done as u32,
                        entrance: edge.twin,
                        ..whole
                    });
                }
            }
            done += 1;
        }
        for index in first..done {
            let view = self.views[index];
            self.notice(index as u32, &view, graph, access, aim);
            self.open_windows(index as u32, &View { right, left, ..view }, graph, access, aim);
        }
    }

    /// Goes straight to the corners in the latest view, and to the goal if that is in sight.
    fn leap(
        &mut self,
        view: &View,
        outlook: &Outlook,
        (polygon, goal): (u32, Vec2),
        graph: &Graph,
        access: &impl Access,
        aim: &mut impl Aim,
    ) {
        let seen_in = self.views.len() as u32 - 1;
        if view.distance_to(goal).is_some() && outlook.shows(polygon) {
            let trace = graph.trace(view.polygon, view.origin, goal, access);
            // Ending in another polygon is arriving on another storey, unless the two touch there.
            let rise = graph.height(trace.polygon, goal) - graph.height(polygon, goal);
            if !trace.blocked && (trace.polygon == polygon || rise.abs() < 0.05) {
                aim.visit(seen_in, &View { polygon, ..*view });
            }
        }
        for sight in &outlook.sights {
            let distance = view.distance + sight.distance;
            if distance < self.nearest[sight.turn as usize]
                && view.distance_to(sight.point).is_some()
                && let Some(into_wall) = graph.bend(sight.turn, access)
            {
                let (point, polygon, slot) = (sight.point, sight.polygon, sight.turn);
                self.add_eye(Eye { point, polygon, distance, seen_in, slot, into_wall }, true, aim);
            }
        }
    }

    /// The wedge that a taut path can turn into at an eye: between straight on and the wall.
    fn shadow(&self, eye: &Eye, tolerance: f32) -> (Vec2, Vec2) {
        let Some(view) = self.views.get(eye.seen_in as usize) else {
            return (Vec2::ZERO, Vec2::ZERO);
        };
        let arrival = eye.point - view.origin;
        if eye.into_wall == Vec2::ZERO || arrival.length_squared() < 4.0 * tolerance * tolerance {
            (Vec2::ZERO, Vec2::ZERO)
        } else if arrival.perp_dot(eye.into_wall) > 0.0 {
            (arrival.normalize(), eye.into_wall)
        } else {
            (eye.into_wall, arrival.normalize())
        }
    }

    fn look_through(
        &mut self,
        index: u32,
        graph: &Graph,
        access: &impl Access,
        aim: &mut impl Aim,
    ) {
        if std::mem::replace(&mut self.views[index as usize].entered, true) {
            return;
        }
        let view = self.views[index as usize];
        self.notice(index, &view, graph, access, aim);
        self.open_windows(index, &view, graph, access, aim);
    }

    /// Makes eyes of the corners and links in a view.
    #[inline]
    fn notice(
        &mut self,
        index: u32,
        view: &View,
        graph: &Graph,
        access: &impl Access,
        aim: &mut impl Aim,
    ) {
        aim.visit(index, view);
        for edge in graph.edges_of(view.polygon).iter().filter(|edge| edge.turn != NONE) {
            if let Some(distance) = view.distance_to(edge.from)
                && distance < self.nearest[edge.turn as usize]
                && let Some(into_wall) = graph.bend(edge.turn, access)
            {
                let (point, polygon, slot) = (edge.from, view.polygon, edge.turn);
                self.add_eye(
                    Eye { point, polygon, distance, seen_in: index, slot, into_wall },
                    graph.turns[slot as usize].can_round(point - view.origin),
                    aim,
                );
            }
        }
        if !graph.polygons[view.polygon as usize].has_hops {
            return;
        }
        for hop_index in graph.hops_from(view.polygon) {
            let (hop, slot) = (&graph.hops[hop_index], graph.turns.len() + hop_index);
            let Some(to_foot) = view.distance_to(hop.from.position.xz()) else {
                continue;
            };
            let distance = to_foot + hop.from.position.distance(hop.to.position);
            if distance < self.nearest[slot] && access.may_use(hop.link) {
                let (point, polygon, slot) = (hop.to.position.xz(), hop.to.polygon, slot as u32);
                self.add_eye(
                    Eye { point, polygon, distance, seen_in: index, slot, into_wall: Vec2::ZERO },
                    true,
                    aim,
                );
            }
        }
    }

    /// An eye that sees nothing new still rules out longer ways to its corner.
    fn add_eye(&mut self, eye: Eye, sees_more: bool, aim: &impl Aim) {
        self.nearest[eye.slot as usize] = eye.distance;
        if sees_more {
            self.enqueue(
                eye.distance + aim.beyond_point(eye.point),
                self.eyes.len() as u32 | IS_EYE,
            );
        }
        self.eyes.push(eye);
    }

    /// Queues a view of each neighbour that shows through the polygon's far edges.
    #[inline]
    fn open_windows(
        &mut self,
        index: u32,
        view: &View,
        graph: &Graph,
        access: &impl Access,
        aim: &impl Aim,
    ) {
        let entrance = graph
            .edges
            .get(view.entrance as usize)
            .filter(|edge| !edge.touches(view.origin, view.tolerance));

        for edge in graph.edges_of(view.polygon) {
            let Some((right, left)) = view.window(edge, entrance) else { continue };
            if !graph.may_cross(edge, self.barrier, access) {
                continue;
            }
            let estimate = view.distance
                + aim.through_window(view.origin, view.origin + right, view.origin + left);
            if estimate <= aim.limit() {
                let side = |towards: Vec2| towards.normalize_or_zero();
                self.add_view(
                    estimate,
                    View {
                        polygon: edge.across,
                        parent: index,
                        entrance: edge.twin,
                        right: side(right),
                        left: side(left),
                        entered: false,
                        ..*view
                    },
                );
            }
        }
    }

    fn add_view(&mut self, estimate: f32, view: View) {
        let mut index = self.views.len() as u32;
        if self.joins_views {
            // Left over from another sweep, an index names a view that does not match.
            let latest = &mut self.latest[view.entrance as usize % RECENT_VIEWS];
            if self.views.get_mut(*latest as usize).is_some_and(|waiting| waiting.absorb(&view)) {
                index = *latest;
            }
            *latest = index;
        }
        if index as usize == self.views.len() {
            self.views.push(view);
        }
        self.enqueue(estimate, index);
    }
}
