//! The corners that a shortest path can bend round.

use std::ops::Range;

use glam::Vec2;

use super::{Barrier, Graph, NONE};
use crate::{Access, DoorId};

#[derive(Debug, Clone)]
pub(crate) struct Turn {
    /// At a wall's jutting corner, the unit vector into the wall. Zero at any other.
    into_wall: Vec2,
    doors: Range<u32>,
}

impl Graph {
    /// If paths bend at this turn, the direction into its wall, or zero where a door is the cause.
    #[inline]
    pub fn bend(&self, turn: u32, access: &impl Access) -> Option<Vec2> {
        let Turn { into_wall, doors } = &self.turns[turn as usize];
        let doors = &self.turn_doors[doors.start as usize..doors.end as usize];
        if doors.iter().any(|&door| !access.may_pass(door)) {
            return Some(Vec2::ZERO);
        }
        (*into_wall != Vec2::ZERO).then_some(*into_wall)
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
                let (arriving, leaving) = (self.edges[edge].direction, self.edges[last].direction);
                let bend = arriving.perp_dot(leaving);
                let juts =
                    at_wall && (bend < -1e-5 || (bend <= 0.0 && arriving.dot(leaving) < 0.0));
                let into_wall = if juts {
                    (leaving - arriving).normalize_or_zero()
                } else {
                    Vec2::ZERO
                };
                self.add_turn(&fan, into_wall);
            }
        }
    }

    fn add_turn(&mut self, fan: &[usize], into_wall: Vec2) {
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
            doors: first_door as u32..self.turn_doors.len() as u32,
        };
        if into_wall == Vec2::ZERO && turn.doors.is_empty() {
            return;
        }
        self.turns.push(turn.clone());
        for &edge in fan {
            self.edges[edge].turn = self.turns.len() as u32 - 1;
            // Reaching one side of a leaf says nothing about the other, so each has its own turn.
            if self.edges[edge].across != NONE
                && !self.may_cross(&self.edges[edge], Barrier::Leaf, &|_: DoorId| false)
            {
                self.turns.push(turn.clone());
            }
        }
    }
}
