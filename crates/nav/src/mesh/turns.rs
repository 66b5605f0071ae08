//! The corners that a shortest path can bend round.

use std::{ops::Range, sync::OnceLock};

use glam::Vec2;

use super::{Barrier, Edge, Graph, NONE};
use crate::{Access, DoorId, plane::lift, search::Visibility};

#[derive(Debug, Clone)]
pub(crate) struct Turn {
    /// At a wall's jutting corner, the unit vector into the wall. Zero at any other.
    into_wall: Vec2,
    /// The cosine of half the wall's angle there.
    sharpness: f32,
    doors: Range<u32>,
    /// Its fords, if it is on a border.
    pub fords: Range<u32>,
    /// How a way bends here when only the leaves of its doors are in the way. See [`Graph::bend`].
    round_leaves: Option<Vec2>,
    /// An edge that starts there.
    pub edge: u32,
    pub visibility: OnceLock<Option<Box<Visibility>>>,
}

impl Turn {
    /// Whether a door's zone reaches it.
    pub fn is_at_door(&self) -> bool {
        !self.doors.is_empty()
    }

    /// At a jutting corner, the unit vector away from the wall, and the cosine of the angle within
    /// which this is the wall's nearest point.
    pub(super) fn outlook(&self) -> Option<(Vec2, f32)> {
        const SLACK: f32 = 0.1;
        let spread = (1.0 - self.sharpness.powi(2)).max(0.0).sqrt() - SLACK;
        (self.into_wall != Vec2::ZERO).then_some((-self.into_wall, spread))
    }

    /// Whether a path that arrives this way passes the corner, rather than running into it.
    pub fn can_round(&self, arrival: Vec2) -> bool {
        self.is_at_door()
            || arrival.dot(self.into_wall) <= arrival.length() * (self.sharpness + 0.01) + 0.01
    }
}

impl Graph {
    /// If paths bend at this turn, the direction into its wall, or zero if they may bend any way.
    #[inline]
    pub fn bend(&self, turn: u32, barrier: Barrier, access: &impl Access) -> Option<Vec2> {
        let Turn { into_wall, doors, round_leaves, .. } = &self.turns[turn as usize];
        let doors = &self.turn_doors[doors.start as usize..doors.end as usize];
        if doors.iter().all(|&door| access.may_pass(door)) {
            (*into_wall != Vec2::ZERO).then_some(*into_wall)
        } else if barrier == Barrier::Leaf {
            *round_leaves
        } else {
            Some(Vec2::ZERO)
        }
    }

    /// A flood that looked all round from every corner of a door's zone would cover the level
    /// again for each. Of a lone door in the open, only the two ends of the leaf hide anything.
    fn bend_round_leaves(&self, fan: &[usize], into_wall: Vec2, doors: usize) -> Option<Vec2> {
        let edges = fan.iter().map(|&edge| &self.edges[edge]);
        let at_wall = edges.clone().any(|edge| edge.across == NONE);
        let mut leaves = edges.filter(|edge| self.is_leaf(edge)).map(|edge| edge.direction);
        match (leaves.next(), leaves.next()) {
            (None, _) => (into_wall != Vec2::ZERO).then_some(into_wall),
            _ if at_wall || doors > 1 => Some(Vec2::ZERO),
            (Some(along_leaf), None) => Some(along_leaf),
            (Some(_), Some(_)) => None,
        }
    }

    fn is_leaf(&self, edge: &Edge) -> bool {
        edge.across != NONE && !self.may_cross(edge, Barrier::Leaf, &|_: DoorId| false)
    }

    /// Visits each corner of the mesh once, as the fan of edges that start there.
    pub(super) fn find_turns(&mut self) {
        let mut seen = vec![false; self.edges.len()];
        let mut fan = Vec::new();
        // Fans that begin after a wall go first, so that each is walked from its beginning.
        for at_wall in [true, false] {
            for edge in 0..self.edges.len() {
                if at_wall && self.edges[edge].twin != NONE {
                    continue;
                }
                fan.clear();
                let mut next = self.next_edge(edge);
                while !std::mem::replace(&mut seen[next], true) {
                    fan.push(next);
                    match self.edges[next].twin {
                        NONE => break,
                        twin => next = self.next_edge(twin as usize),
                    }
                }
                let Some(&last) = fan.last() else { continue };
                self.weld(&fan);
                let (arriving, leaving) = (self.edges[edge].direction, self.edges[last].direction);
                let bend = arriving.perp_dot(leaving);
                let juts =
                    at_wall && (bend < -1e-5 || (bend <= 0.0 && arriving.dot(leaving) < 0.0));
                let into_wall =
                    if juts { (leaving - arriving).normalize_or_zero() } else { Vec2::ZERO };
                self.add_turn(&fan, into_wall, into_wall.dot(leaving));
            }
        }
    }

    /// Makes the polygons at a corner agree exactly on where it is, so that a search cannot find
    /// itself on both sides of an edge.
    fn weld(&mut self, fan: &[usize]) {
        let point = self.edges[fan[0]].from;
        for &edge in &fan[1..] {
            if self.edges[edge].from != point {
                let previous = self.previous_edge(edge);
                (self.edges[edge].from, self.edges[previous].to) = (point, point);
                self.corners[edge] = lift(point, self.corners[edge].y);
            }
        }
    }

    fn add_turn(&mut self, fan: &[usize], into_wall: Vec2, sharpness: f32) {
        let first_door = self.turn_doors.len();
        for &edge in fan {
            for index in 0..self.doors_of(self.edges[edge].polygon).len() {
                let door = self.doors_of(self.edges[edge].polygon)[index].door;
                if !self.turn_doors[first_door..].contains(&door) {
                    self.turn_doors.push(door);
                }
            }
        }
        let turn = Turn {
            into_wall,
            sharpness,
            round_leaves: self.bend_round_leaves(
                fan,
                into_wall,
                self.turn_doors.len() - first_door,
            ),
            fords: self.add_corner_fords(fan),
            edge: fan[0] as u32,
            visibility: OnceLock::new(),
            doors: first_door as u32..self.turn_doors.len() as u32,
        };
        if into_wall == Vec2::ZERO && turn.doors.is_empty() && turn.fords.is_empty() {
            return;
        }
        self.turns.push(turn.clone());
        let sides_meet = turn.round_leaves.is_some_and(|leaf| leaf != Vec2::ZERO);
        for &edge in fan {
            self.edges[edge].turn = self.turns.len() as u32 - 1;
            // Reaching one side of a leaf says nothing about the other, so each has its own turn,
            // except at an end in the open.
            if !sides_meet && self.is_leaf(&self.edges[edge]) {
                let edge = self.next_edge(self.edges[edge].twin as usize) as u32;
                self.turns.push(Turn { edge, ..turn.clone() });
            }
        }
    }
}
