//! What can be seen from a corner, worked out once and then shared by every path that bends there.
//!
//! With it a search leaps from corner to corner instead of crossing the polygons between them. An
//! outlook depends on the mesh alone, so it makes no difference which search first asked for it.

use std::cell::Cell;

use glam::Vec2;

use super::{
    sweep::Sweep,
    view::{Aim, Eye, View},
};
use crate::{
    DoorId,
    mesh::{Barrier, Edge, Graph},
};

/// A corner that sees more than this has no outlook, which bounds the memory and the first use.
const MAX_VIEWS: usize = 600;

#[derive(Debug, Clone)]
pub(crate) struct Outlook {
    /// The corners in sight that a taut path could go on round.
    pub(super) sights: Box<[Sight]>,
    /// The polygons in sight, sorted.
    polygons: Box<[u32]>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Sight {
    pub point: Vec2,
    pub polygon: u32,
    pub turn: u32,
    pub distance: f32,
}

impl Outlook {
    /// A corner's outlook. One that sees a door or a link has none, as that depends on who asks.
    pub(super) fn of<'a>(graph: &'a Graph, eye: &Eye) -> Option<&'a Self> {
        let turn = graph.turns.get(eye.slot as usize)?;
        turn.outlook.get_or_init(|| Self::survey(graph, turn.edge).map(Box::new)).as_deref()
    }

    pub(super) fn shows(&self, polygon: u32) -> bool {
        self.polygons.binary_search(&polygon).is_ok()
    }

    fn survey(graph: &Graph, edge: u32) -> Option<Self> {
        thread_local!(static SWEEP: Cell<Sweep> = Cell::default());
        let mut sweep = SWEEP.take();
        let outlook = Self::survey_with(&mut sweep, graph, &graph.edges[edge as usize]);
        SWEEP.set(sweep);
        outlook
    }

    fn survey_with(sweep: &mut Sweep, graph: &Graph, edge: &Edge) -> Option<Self> {
        let mut survey = Survey { graph, polygons: Vec::new(), failed: false };
        // With every door barred, the corners of their zones count too.
        sweep.run(
            graph,
            graph.place(edge.polygon, edge.from),
            Barrier::Leaf,
            &|_: DoorId| false,
            &mut survey,
        );
        if survey.failed {
            return None;
        }
        survey.polygons.sort_unstable();
        survey.polygons.dedup();
        let useful = |eye: &&Eye| {
            let (here, there) = (&graph.turns[edge.turn as usize], &graph.turns[eye.slot as usize]);
            eye.slot != edge.turn
                && there.can_round(eye.point - edge.from)
                && here.can_round(edge.from - eye.point)
        };
        let sight = |eye: &Eye| Sight {
            point: eye.point,
            polygon: eye.polygon,
            turn: eye.slot,
            distance: eye.distance,
        };
        let sights = sweep.eyes[1..].iter().filter(useful).map(sight).collect();
        Some(Self { sights, polygons: survey.polygons.as_slice().into() })
    }
}

/// Looks all round the start, and no further.
struct Survey<'a> {
    graph: &'a Graph,
    polygons: Vec<u32>,
    failed: bool,
}

impl Aim for Survey<'_> {
    fn limit(&self) -> f32 {
        if self.failed { -1.0 } else { f32::MAX }
    }

    fn beyond_point(&self, _: Vec2) -> f32 {
        f32::INFINITY
    }

    fn through_window(&self, _: Vec2, _: Vec2, _: Vec2) -> f32 {
        0.0
    }

    fn visit(&mut self, _: u32, view: &View) {
        self.polygons.push(view.polygon);
        self.failed |= self.polygons.len() > MAX_VIEWS
            || self.graph.polygons[view.polygon as usize].has_hops
            || !self.graph.doors_of(view.polygon).is_empty();
    }
}
