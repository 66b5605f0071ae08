//! The search behind both paths and floods.
//!
//! A shortest path is straight except at corners. So the search looks out from the start, through
//! ever narrower portals from polygon to polygon, and each corner that it sees becomes a root that
//! looks into the shadow behind that corner. Distances are exact, as seen from above.
//!
//! Where ground has costs, views end at the borders of areas, and go on from the fords there.

use std::{cmp::Reverse, collections::BinaryHeap};

use glam::{Vec2, Vec3Swizzles};

use super::{
    Visibility,
    view::{Objective, Root, View},
};
use crate::{
    Access, Place,
    mesh::{Barrier, Edge, Graph, NONE},
    plane::closest_on_segment,
};

#[derive(Debug, Clone, Default)]
pub(super) struct Search {
    pub roots: Vec<Root>,
    pub views: Vec<View>,
    /// An estimate's bits, above the index of a view or, with [`IS_ROOT`], of a root.
    queue: BinaryHeap<Reverse<u64>>,
    /// The least distance so far to each turn and link.
    nearest: Vec<f32>,
    barrier: Barrier,
    /// What a metre of each terrain counts as. Empty if borders make no difference.
    costs: Vec<f32>,
    cheapest: f32,
    /// Whether views that a corner in the open split apart are joined again. That keeps floods
    /// small, but a view's parents then no longer tell which polygons a line crosses.
    pub joins_views: bool,
    /// The latest view through each edge, with edges sharing slots.
    latest: Vec<u32>,
}

const IS_ROOT: u32 = 1 << 31;
const RECENT_VIEWS: usize = 2048;

/// Far more than any real level needs: it only bounds the memory that a broken mesh could take.
const MAX_VIEWS: usize = 1 << 23;

impl Search {
    pub fn clear(&mut self) {
        for root in self.roots.drain(..).filter(|root| root.slot != NONE) {
            self.nearest[root.slot as usize] = f32::INFINITY;
        }
        self.views.clear();
        self.queue.clear();
    }

    /// Reads what ground costs, for the runs that follow. With `always`, views end at borders
    /// even if it all costs the same.
    pub fn weigh(&mut self, graph: &Graph, access: &impl Access, always: bool) {
        self.costs.clear();
        if graph.terrains.len() > 1 {
            self.costs.extend((0..graph.terrains.len() as u32).map(|it| graph.cost(it, access)));
            if !always && self.costs.iter().all(|&cost| cost == 1.0) {
                self.costs.clear();
            }
        }
        self.cheapest = self.costs.iter().copied().fold(1.0, f32::min);
    }

    #[inline]
    pub fn is_weighted(&self) -> bool {
        !self.costs.is_empty()
    }

    #[inline]
    pub fn cost_in(&self, graph: &Graph, polygon: u32) -> f32 {
        if self.is_weighted() { self.costs[graph.terrain_of(polygon) as usize] } else { 1.0 }
    }

    pub fn run(
        &mut self,
        graph: &Graph,
        from: Place,
        barrier: Barrier,
        access: &impl Access,
        objective: &mut impl Objective,
    ) {
        self.begin(graph, from, barrier, access, objective);
        self.go_on(graph, f32::INFINITY, access, objective);
    }

    pub fn begin(
        &mut self,
        graph: &Graph,
        from: Place,
        barrier: Barrier,
        access: &impl Access,
        objective: &mut impl Objective,
    ) {
        self.clear();
        (self.barrier, self.joins_views) = (barrier, objective.only_goal().is_none());
        self.latest.resize(RECENT_VIEWS, NONE);
        self.nearest.resize(graph.first_ford_slot() as usize + graph.fords.len(), f32::INFINITY);
        self.roots.push(Root {
            point: from.position.xz(),
            polygon: from.polygon,
            distance: 0.0,
            seen_in: NONE,
            slot: NONE,
            into_wall: Vec2::ZERO,
        });
        self.expand_root(0, graph, access, objective);
    }

    /// The least estimate of all that it has yet to look at.
    #[inline]
    pub fn frontier(&self) -> Option<f32> {
        let Reverse(entry) = self.queue.peek().filter(|_| self.views.len() <= MAX_VIEWS)?;
        Some(f32::from_bits((entry >> 32) as u32))
    }

    /// Looks at all whose estimates are at most `pause`. Where it pauses changes no result.
    pub fn go_on(
        &mut self,
        graph: &Graph,
        pause: f32,
        access: &impl Access,
        objective: &mut impl Objective,
    ) {
        while self.frontier().is_some_and(|next| next <= objective.limit().min(pause))
            && let Some(Reverse(entry)) = self.queue.pop()
        {
            let index = entry as u32;
            if index & IS_ROOT == 0 {
                self.expand_view(index, graph, access, objective);
            } else {
                let root = &self.roots[(index ^ IS_ROOT) as usize];
                if root.distance <= self.nearest[root.slot as usize] {
                    self.expand_root(index ^ IS_ROOT, graph, access, objective);
                }
            }
        }
    }

    fn enqueue(&mut self, estimate: f32, index: u32) {
        self.queue.push(Reverse(u64::from(estimate.to_bits()) << 32 | u64::from(index)));
    }

    /// Looks out from a root, which sees the whole of each polygon that it touches.
    fn expand_root(
        &mut self,
        index: u32,
        graph: &Graph,
        access: &impl Access,
        objective: &mut impl Objective,
    ) {
        let root = self.roots[index as usize];
        let (right, left) = self.wedge_behind(&root, graph.tolerance);
        let first = self.views.len();
        let whole = View {
            polygon: root.polygon,
            root: index,
            parent: NONE,
            entrance: NONE,
            origin: root.point,
            distance: root.distance,
            cost: self.cost_in(graph, root.polygon),
            right: Vec2::ZERO,
            left: Vec2::ZERO,
            entered: true,
            tolerance: graph.tolerance,
        };
        self.views.push(whole);
        if let Some(goal) = objective.only_goal()
            && let Some(visibility) = Visibility::of(graph, &root)
            && (self.is_weighted() || !visibility.meets_border)
        {
            return self.expand_cached(
                &View { right, left, ..whole },
                visibility,
                goal,
                graph,
                access,
                objective,
            );
        }
        let mut done = first;
        while let Some(&View { polygon, .. }) = self.views.get(done) {
            for edge in graph.edges_of(polygon) {
                if edge.touches(root.point, graph.tolerance)
                    && self.sees_through(edge, graph, access)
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
            self.add_roots(index as u32, &view, graph, access, objective);
            self.open_portals(
                index as u32,
                &View { right, left, ..view },
                graph,
                access,
                objective,
            );
        }
    }

    /// Goes straight to the corners in the latest view, and to the goal if that is in sight.
    fn expand_cached(
        &mut self,
        view: &View,
        visibility: &Visibility,
        (polygon, goal): (u32, Vec2),
        graph: &Graph,
        access: &impl Access,
        objective: &mut impl Objective,
    ) {
        let seen_in = self.views.len() as u32 - 1;
        if view.distance_to(goal).is_some() && visibility.shows(polygon) {
            let walk = graph.price(view.polygon, view.origin, goal, access);
            // Ending in another polygon is arriving on another storey, unless the two touch there.
            let rise = |end| graph.height(end, goal) - graph.height(polygon, goal);
            if let Some((_, price)) = walk.filter(|it| it.0 == polygon || rise(it.0).abs() < 0.05) {
                let distance = view.distance + price;
                objective.visit(seen_in, &View { polygon, distance, cost: 0.0, ..*view });
            }
        }
        for corner in &visibility.corners {
            let distance = view.distance + view.cost * corner.distance;
            if distance < self.nearest[corner.turn as usize]
                && view.distance_to(corner.point).is_some()
                && let Some(into_wall) = match graph.ford_in(corner.turn) {
                    Some(ford) => (!graph.is_trespass(view.polygon, ford.polygon, access))
                        .then_some(Vec2::ZERO),
                    None => graph.bend(corner.turn, self.barrier, access),
                }
            {
                let (point, polygon, slot) = (corner.point, corner.polygon, corner.turn);
                self.add_root(
                    Root { point, polygon, distance, seen_in, slot, into_wall },
                    true,
                    objective,
                );
            }
        }
    }

    /// The wedge that a taut path can turn into at a root: between straight on and the wall.
    fn wedge_behind(&self, root: &Root, tolerance: f32) -> (Vec2, Vec2) {
        let Some(view) = self.views.get(root.seen_in as usize) else {
            return (Vec2::ZERO, Vec2::ZERO);
        };
        let arrival = root.point - view.origin;
        if root.into_wall == Vec2::ZERO || arrival.length_squared() < 4.0 * tolerance * tolerance {
            (Vec2::ZERO, Vec2::ZERO)
        } else if arrival.perp_dot(root.into_wall) > 0.0 {
            (arrival.normalize(), root.into_wall)
        } else {
            (root.into_wall, arrival.normalize())
        }
    }

    fn expand_view(
        &mut self,
        index: u32,
        graph: &Graph,
        access: &impl Access,
        objective: &mut impl Objective,
    ) {
        if std::mem::replace(&mut self.views[index as usize].entered, true) {
            return;
        }
        let view = self.views[index as usize];
        if !(self.joins_views && self.is_outrun(&view, graph)) {
            self.add_roots(index, &view, graph, access, objective);
            self.open_portals(index, &view, graph, access, objective);
        }
    }

    /// Whether all of a view's entrance is nearer by way of a corner at one of its ends. That way
    /// only loses along the edge, so it is enough to try the point that is farthest from the corner.
    #[inline]
    fn is_outrun(&self, view: &View, graph: &Graph) -> bool {
        /// Metres, so that rounding drops no view that ties.
        const LEAD: f32 = 0.02;
        /// The sine below which a side of the view meets the edge at no clear point.
        const GRAZING: f32 = 0.02;
        let edge = &graph.edges[view.entrance as usize];
        let beats = |turn: u32, corner: Vec2, far_side: Vec2| {
            let Some(&distance) = self.nearest.get(turn as usize) else { return false };
            let sine = edge.direction.perp_dot(far_side);
            let length = -edge.depth(view.origin) / sine;
            let along = (view.origin + far_side * length - corner).dot(edge.direction).abs();
            sine > GRAZING
                && distance + along + LEAD < view.distance + length
                // From a corner of a door's zone, there may be no way along the edge.
                && (self.barrier == Barrier::Leaf || !graph.turns[turn as usize].is_at_door())
        };
        !self.is_weighted()
            && (beats(edge.turn, edge.from, view.right)
                || beats(graph.edges[edge.twin as usize].turn, edge.to, view.left))
    }

    /// Makes roots of the corners and links in a view.
    #[inline]
    fn add_roots(
        &mut self,
        index: u32,
        view: &View,
        graph: &Graph,
        access: &impl Access,
        objective: &mut impl Objective,
    ) {
        objective.visit(index, view);
        if self.is_weighted() {
            self.add_fords(graph.fords_from(view.polygon), index, view, graph, access, objective);
        }
        for edge in graph.edges_of(view.polygon).iter().filter(|edge| edge.turn != NONE) {
            if self.is_weighted()
                && let fords = graph.turns[edge.turn as usize].fords.clone()
                && !fords.is_empty()
            {
                self.add_fords(fords, index, view, graph, access, objective);
            } else if let Some(distance) = view.distance_to(edge.from)
                && distance < self.nearest[edge.turn as usize]
                && let Some(into_wall) = graph.bend(edge.turn, self.barrier, access)
            {
                let (point, polygon, slot) = (edge.from, view.polygon, edge.turn);
                self.add_root(
                    Root { point, polygon, distance, seen_in: index, slot, into_wall },
                    graph.turns[slot as usize].can_round(point - view.origin),
                    objective,
                );
            }
        }
        if !graph.polygons[view.polygon as usize].has_links {
            return;
        }
        for link_index in graph.links_from(view.polygon) {
            let (link, slot) = (&graph.links[link_index], graph.turns.len() + link_index);
            let Some(to_foot) = view.distance_to(link.from.position.xz()) else {
                continue;
            };
            let length = link.from.position.distance(link.to.position);
            let distance = to_foot + length * access.link_cost(link.id).max(1.0);
            if distance < self.nearest[slot]
                && link.leads(objective.direction())
                && access.may_use(link.id)
                && !graph.is_trespass(link.from.polygon, link.to.polygon, access)
            {
                let (point, polygon, slot) = (link.to.position.xz(), link.to.polygon, slot as u32);
                self.add_root(
                    Root { point, polygon, distance, seen_in: index, slot, into_wall: Vec2::ZERO },
                    true,
                    objective,
                );
            }
        }
    }

    /// Makes roots of those of `fords` that are in view. One that leads into the view's own ground
    /// shows nothing new, unless it is at a corner.
    fn add_fords(
        &mut self,
        fords: impl Iterator<Item = u32>,
        seen_in: u32,
        view: &View,
        graph: &Graph,
        access: &impl Access,
        objective: &impl Objective,
    ) {
        for index in fords {
            let (ford, slot) = (&graph.fords[index as usize], graph.first_ford_slot() + index);
            let (point, polygon) = (ford.point, ford.polygon);
            if let Some(distance) = view.distance_to(point)
                && distance < self.nearest[slot as usize]
                && (ford.is_corner || graph.terrain_of(polygon) != graph.terrain_of(view.polygon))
                && !graph.is_trespass(view.polygon, polygon, access)
                && graph.barring_door(view.polygon, polygon, self.barrier, access).is_none()
            {
                let root = Root { point, polygon, distance, seen_in, slot, into_wall: Vec2::ZERO };
                self.add_root(root, true, objective);
            }
        }
    }

    #[inline]
    fn sees_through(&self, edge: &Edge, graph: &Graph, access: &impl Access) -> bool {
        !(edge.is_border && self.is_weighted()) && graph.may_cross(edge, self.barrier, access)
    }

    /// A root that sees nothing new still rules out longer ways to its corner.
    fn add_root(&mut self, root: Root, sees_more: bool, objective: &impl Objective) {
        self.nearest[root.slot as usize] = root.distance;
        if sees_more {
            self.enqueue(
                root.distance + self.cheapest * objective.beyond_point(root.point),
                self.roots.len() as u32 | IS_ROOT,
            );
        }
        self.roots.push(root);
    }

    /// Queues a view of each neighbour that shows through the polygon's far edges.
    #[inline]
    fn open_portals(
        &mut self,
        index: u32,
        view: &View,
        graph: &Graph,
        access: &impl Access,
        objective: &impl Objective,
    ) {
        let entrance = graph
            .edges
            .get(view.entrance as usize)
            .filter(|edge| !edge.touches(view.origin, view.tolerance));

        for edge in graph.edges_of(view.polygon) {
            let Some((right, left)) = view.portal(edge, entrance) else { continue };
            if !self.sees_through(edge, graph, access) {
                continue;
            }
            let rest =
                objective.through_portal(view.origin, view.origin + right, view.origin + left);
            let mut estimate = view.distance + self.cheapest * rest;
            if view.cost > self.cheapest {
                let to_portal = closest_on_segment(Vec2::ZERO, right, left).length();
                estimate += (view.cost - self.cheapest) * to_portal;
            }
            if estimate <= objective.limit() {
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
            // Left over from another search, an index names a view that does not match.
            let latest = &mut self.latest[view.entrance as usize % RECENT_VIEWS];
            if self.views.get_mut(*latest as usize).is_some_and(|waiting| waiting.merge(&view)) {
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
