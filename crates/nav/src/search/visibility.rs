//! What can be seen from a corner, worked out once and then shared by every path that bends there.
//!
//! With it a search leaps from corner to corner instead of crossing the polygons between them. The
//! cache depends on the mesh alone, so it makes no difference which search first asked for it.

use std::cell::Cell;

use glam::{Vec2, Vec3Swizzles};

use super::{
    any_angle::Search,
    view::{Objective, Root, View},
};
use crate::{
    access::every_door,
    mesh::{Barrier, Edge, Graph, Place},
};

/// A corner that sees more than this is not cached, which bounds the memory and the first use.
const MAX_VIEWS: usize = 600;

#[derive(Debug, Clone)]
pub(crate) struct Visibility {
    /// The corners in sight that a taut path could go on round.
    pub(super) corners: Box<[VisibleCorner]>,
    /// The polygons in sight, sorted.
    polygons: Box<[u32]>,
    /// Whether it ends at the border of an area, and so is of no use to a search that ignores them.
    pub(super) meets_border: bool,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct VisibleCorner {
    pub point: Vec2,
    pub polygon: u32,
    pub turn: u32,
    pub distance: f32,
}

impl Visibility {
    /// `None` for a corner that sees a door or a link, as what it sees depends on who asks.
    pub(super) fn of<'a>(graph: &'a Graph, root: &Root) -> Option<&'a Self> {
        let (cache, polygon) = match graph.turns.get(root.slot as usize) {
            Some(turn) => (&turn.visibility, graph.edges[turn.edge as usize].polygon),
            None => graph.ford_in(root.slot).map(|ford| (&ford.visibility, ford.polygon))?,
        };
        let compute = || Self::compute(graph, graph.place(polygon, root.point), root.slot);
        cache.get_or_init(|| compute().map(Box::new)).as_deref()
    }

    pub(super) fn shows(&self, polygon: u32) -> bool {
        self.polygons.binary_search(&polygon).is_ok()
    }

    fn compute(graph: &Graph, from: Place, slot: u32) -> Option<Self> {
        thread_local!(static SEARCH: Cell<Search> = Cell::default());
        let mut search = SEARCH.take();
        let visibility = Self::compute_with(&mut search, graph, from, slot);
        SEARCH.set(search);
        visibility
    }

    fn compute_with(search: &mut Search, graph: &Graph, from: Place, slot: u32) -> Option<Self> {
        let mut visible = VisiblePolygons { graph, polygons: Vec::new(), failed: false };
        search.weigh(graph, &every_door, true);
        search.run(graph, from, Barrier::Leaf, &every_door, &mut visible);
        if visible.failed {
            return None;
        }
        visible.polygons.sort_unstable();
        visible.polygons.dedup();
        let useful = |root: &&Root| {
            let way = root.point - from.position.xz();
            let can_round =
                |slot: u32, way| graph.turns.get(slot as usize).is_none_or(|it| it.can_round(way));
            root.slot != slot && can_round(root.slot, way) && can_round(slot, -way)
        };
        let corner = |root: &Root| VisibleCorner {
            point: root.point,
            polygon: root.polygon,
            turn: root.slot,
            distance: root.distance,
        };
        let corners = search.roots[1..].iter().filter(useful).map(corner).collect();
        let meets_border = search.roots[1..].iter().any(|root| graph.ford_in(root.slot).is_some())
            || visible
                .polygons
                .iter()
                .flat_map(|&it| graph.edges_of(it))
                .any(|edge| edge.is_border);
        Some(Self { corners, polygons: visible.polygons.as_slice().into(), meets_border })
    }
}

/// Looks all round the start, and no further.
struct VisiblePolygons<'a> {
    graph: &'a Graph,
    polygons: Vec<u32>,
    failed: bool,
}

impl Objective for VisiblePolygons<'_> {
    fn limit(&self) -> f32 {
        if self.failed { -1.0 } else { f32::MAX }
    }

    fn beyond_point(&self, _: Vec2) -> f32 {
        f32::INFINITY
    }

    fn through_portal(&self, _: Vec2, _: Vec2, _: Vec2) -> f32 {
        0.0
    }

    fn visit(&mut self, _: u32, view: &View) {
        self.polygons.push(view.polygon);
        let turns = &self.graph.turns;
        let at_door =
            |edge: &Edge| turns.get(edge.turn as usize).is_some_and(|turn| turn.is_at_door());
        self.failed |= self.polygons.len() > MAX_VIEWS
            || self.graph.polygons[view.polygon as usize].has_links
            || self.graph.edges_of(view.polygon).iter().any(at_door);
    }
}
