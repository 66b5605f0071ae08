//! What ground costs, and the points at which a search passes from one kind to another.
//!
//! The cheapest way bends where the cost changes, and may do so anywhere along a border. A search
//! tries only the fords, which are about a metre apart, and the path is straightened afterwards.

use std::{f32::consts::PI, ops::Range, sync::OnceLock};

use glam::Vec2;

use super::{Graph, NONE};
use crate::{Access, search::Visibility};

/// The most metres between fords.
pub(crate) const FORD_SPACING: f32 = 1.0;

/// The range of an area's cost, and the cost of a forbidden one to whoever is in it.
const CHEAPEST: f32 = 0.01;
const DEAREST: f32 = 1000.0;

/// A point on a border, as a way into the ground on one side of it.
#[derive(Debug, Clone)]
pub(crate) struct Ford {
    pub point: Vec2,
    pub polygon: u32,
    /// The unit vectors along the border, each way.
    pub along: [Vec2; 2],
    /// Whether a path that is on that ground already may bend here.
    pub is_corner: bool,
    pub visibility: OnceLock<Option<Box<Visibility>>>,
}

impl Graph {
    /// What a metre costs on a terrain: that of the dearest of its areas, and at most `DEAREST`.
    pub fn cost(&self, terrain: u32, access: &impl Access) -> f32 {
        let costs = self.terrains[terrain as usize].iter().map(|&area| access.area_cost(area));
        costs.reduce(f32::max).filter(|it| !it.is_nan()).unwrap_or(1.0).clamp(CHEAPEST, DEAREST)
    }

    #[inline]
    pub fn terrain_of(&self, polygon: u32) -> u32 {
        self.polygons[polygon as usize].terrain
    }

    #[inline]
    pub fn is_forbidden(&self, polygon: u32, access: &impl Access) -> bool {
        let terrain = self.terrain_of(polygon) as usize;
        terrain != 0
            && self.terrains[terrain].iter().any(|&it| access.area_cost(it) == f32::INFINITY)
    }

    /// Whether a step leads into a forbidden area. One who is in one already may go on.
    pub fn is_trespass(&self, from: u32, to: u32, access: &impl Access) -> bool {
        self.is_forbidden(to, access) && !self.is_forbidden(from, access)
    }

    /// The polygon in which a straight walk ends and what it costs, if nothing is in the way.
    pub fn price(
        &self,
        polygon: u32,
        from: Vec2,
        to: Vec2,
        access: &impl Access,
    ) -> Option<(u32, f32)> {
        let length = from.distance(to);
        let (mut terrain, mut since, mut total) = (self.terrain_of(polygon), 0.0, 0.0);
        let trace = self.trace_with(polygon, from, to, access, |polygon, along| {
            if self.terrain_of(polygon) != terrain {
                let along = along.max(since).min(length);
                total += (along - since) * self.cost(terrain, access);
                (terrain, since) = (self.terrain_of(polygon), along);
            }
        });
        (!trace.blocked)
            .then(|| (trace.polygon, total + (length - since) * self.cost(terrain, access)))
    }

    /// Adds the fords at a corner, given as the edges that start there: one for each stretch of
    /// like ground round it.
    pub(super) fn add_corner_fords(&mut self, fan: &[usize]) -> Range<u32> {
        let first = self.fords.len() as u32;
        let polygon = |edge: &usize| self.edges[*edge].polygon;
        let terrain = |edge: &usize| self.terrain_of(polygon(edge));
        if fan.iter().all(|edge| terrain(edge) == terrain(&fan[0])) {
            return first..first;
        }
        let borders = fan.iter().map(|&edge| &self.edges[edge]).filter(|edge| edge.is_border);
        let mut along = borders.map(|edge| edge.direction);
        let along = [(); 2].map(|()| along.next().unwrap_or_default());
        let at_door = fan.iter().any(|edge| !self.doors_of(polygon(edge)).is_empty());
        let kind = |edge: &usize| (terrain(edge), self.doors_of(polygon(edge)));
        let angle = |edge: &usize| {
            let arriving = self.edges[self.previous_edge(*edge)].direction;
            PI - arriving.angle_to(self.edges[*edge].direction)
        };
        let mut stretches: Vec<_> = fan
            .chunk_by(|a, b| kind(a) == kind(b))
            .map(|edges| (edges[0], edges.iter().map(angle).sum::<f32>()))
            .collect();
        let is_ring = self.edges[fan[fan.len() - 1]].twin != NONE;
        if let Some(last) = stretches.pop_if(|last| is_ring && kind(&last.0) == kind(&fan[0])) {
            stretches[0].1 += last.1;
        }
        let fords = stretches.into_iter().map(|(edge, angle)| Ford {
            point: self.edges[edge].from,
            polygon: polygon(&edge),
            along,
            is_corner: at_door || angle > PI + 1e-3,
            visibility: OnceLock::new(),
        });
        let fords: Vec<_> = fords.collect();
        self.fords.extend(fords);
        first..self.fords.len() as u32
    }

    /// Adds the fords between corners.
    pub(super) fn add_edge_fords(&mut self) {
        for (index, edge) in (0..).zip(&self.edges).filter(|(_, edge)| edge.is_border) {
            let (first, gaps) = (self.fords.len(), edge.from.distance(edge.to) / FORD_SPACING);
            self.fords.extend((1..gaps.ceil() as u32).map(|step| Ford {
                point: edge.from.lerp(edge.to, step as f32 / gaps.ceil()),
                polygon: edge.across,
                along: [edge.direction, -edge.direction],
                is_corner: false,
                visibility: OnceLock::new(),
            }));
            self.edge_fords.push((index, first as u32..self.fords.len() as u32));
        }
    }

    /// The fords that lead out of a polygon, other than at its corners.
    pub fn fords_from(&self, polygon: u32) -> impl Iterator<Item = u32> {
        let edges = self.polygons[polygon as usize].edges();
        let first = self.edge_fords.partition_point(|it| (it.0 as usize) < edges.start);
        let own = self.edge_fords[first..].iter().take_while(move |it| (it.0 as usize) < edges.end);
        own.flat_map(|it| it.1.clone())
    }

    /// A search's slots are the turns, then the links, then the fords.
    pub fn first_ford_slot(&self) -> u32 {
        (self.turns.len() + self.links.len()) as u32
    }

    pub fn ford_in(&self, slot: u32) -> Option<&Ford> {
        self.fords.get(slot.checked_sub(self.first_ford_slot())? as usize)
    }
}
