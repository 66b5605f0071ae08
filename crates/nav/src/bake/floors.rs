//! The places in a tile where an agent can stand, and how they join.

use std::collections::VecDeque;

use glam::IVec2;

use super::{BakeSettings, columns::Columns, layer::Group};

pub(super) const NONE: u32 = u32::MAX;

/// The four ways out of a cell, in the order that rerecast numbers them.
pub(super) const STEPS: [IVec2; 4] = [IVec2::NEG_X, IVec2::Y, IVec2::X, IVec2::NEG_Y];

/// The top of one span.
pub(super) struct Floor {
    /// Counted from the tile's corner, so negative in part of the border.
    pub cell: IVec2,
    pub height: f32,
    /// The floor reached by each of [`STEPS`].
    pub next: [u32; 4],
    /// Whether it is an agent's radius from every wall and drop.
    pub clear: bool,
}

pub(super) struct Floors {
    pub all: Vec<Floor>,
    tile_cells: i32,
    /// Marks the floors that still need a group.
    ungrouped: Vec<bool>,
}

impl Floors {
    pub fn new(columns: &Columns, settings: &BakeSettings) -> Self {
        let all = join_tops(columns, settings);
        let ungrouped = vec![false; all.len()];
        let mut floors = Self { all, tile_cells: settings.tile_cells.into(), ungrouped };
        floors.erode(settings);
        floors.join_diagonals();
        floors
    }

    /// Spreads out from each wall and drop along the joins, so that storeys do not affect each other.
    fn erode(&mut self, settings: &BakeSettings) {
        let border = settings.border_cells();
        let known = -border..self.tile_cells + border;
        let limit = settings.clearance_cells().powi(2).ceil() as i32;
        let mut nearest = vec![limit; self.all.len()];
        let mut queue = VecDeque::new();
        for (index, floor) in self.all.iter().enumerate() {
            for way in (0..4).filter(|&way| floor.next[way] == NONE) {
                let blocked = floor.cell + STEPS[way];
                if known.contains(&blocked.x) && known.contains(&blocked.y) {
                    nearest[index] = 1;
                    queue.push_back((index, blocked));
                }
            }
        }
        while let Some((index, blocked)) = queue.pop_front() {
            self.all[index].clear = false;
            for next in self.all[index].next.into_iter().filter(|&next| next != NONE) {
                let distance = self.all[next as usize].cell.distance_squared(blocked);
                if distance < nearest[next as usize] {
                    nearest[next as usize] = distance;
                    queue.push_back((next as usize, blocked));
                }
            }
        }
    }

    /// A slanting gap that is just wide enough leaves clear cells that touch only at their corners.
    /// Clearing the cells between them makes a way of it.
    fn join_diagonals(&mut self) {
        let clear = |index: u32| self.all.get(index as usize).filter(|floor| floor.clear);
        let joins_two = |floor: &Floor| {
            (0..4).any(|way| {
                let turned = (way + 1) % 4;
                let pair = clear(floor.next[way]).zip(clear(floor.next[turned]));
                pair.is_some_and(|(first, _)| clear(first.next[turned]).is_none())
            })
        };
        let between: Vec<_> = (0..self.all.len())
            .filter(|&index| {
                let floor = &self.all[index];
                !floor.clear && !floor.next.contains(&NONE) && joins_two(floor)
            })
            .collect();
        between.into_iter().for_each(|index| self.all[index].clear = true);
    }

    /// The connected groups of clear floor inside the tile.
    pub fn groups(&mut self) -> Vec<Group> {
        let inside = |cell: IVec2| cell.min_element() >= 0 && cell.max_element() < self.tile_cells;
        let wanted =
            |&index: &u32| self.all[index as usize].clear && inside(self.all[index as usize].cell);
        let members: Vec<u32> = (0..self.all.len() as u32).filter(wanted).collect();
        self.connect(&members)
    }

    /// Cuts a group across its longer side, and gives the connected groups that result.
    pub fn halve(&mut self, group: Group) -> Vec<Group> {
        let size = group.max - group.min;
        let axis = usize::from(size.y > size.x);
        let cut = group.min[axis] + size[axis] / 2;
        let (low, high): (Vec<u32>, Vec<u32>) =
            group.members.iter().partition(|&&index| self.all[index as usize].cell[axis] <= cut);
        let mut groups = self.connect(&low);
        groups.extend(self.connect(&high));
        groups
    }

    fn connect(&mut self, members: &[u32]) -> Vec<Group> {
        members.iter().for_each(|&index| self.ungrouped[index as usize] = true);
        let mut groups = Vec::new();
        for &seed in members {
            if !std::mem::take(&mut self.ungrouped[seed as usize]) {
                continue;
            }
            let mut group = Group { members: vec![seed], min: IVec2::MAX, max: IVec2::MIN };
            let mut done = 0;
            while let Some(&index) = group.members.get(done) {
                done += 1;
                let floor = &self.all[index as usize];
                (group.min, group.max) = (group.min.min(floor.cell), group.max.max(floor.cell));
                for next in floor.next {
                    if self.ungrouped.get_mut(next as usize).is_some_and(std::mem::take) {
                        group.members.push(next);
                    }
                }
            }
            groups.push(group);
        }
        groups
    }
}

/// Makes a floor of each top that can be stood on, and joins those a step apart.
fn join_tops(columns: &Columns, settings: &BakeSettings) -> Vec<Floor> {
    let (side, border) = (columns.side as usize, settings.border_cells());
    let (rise, headroom) = (settings.max_rise(), settings.agent_height - 1e-3);
    let mut floors: Vec<Floor> = Vec::with_capacity(side * side);
    let mut gaps: Vec<(f32, f32)> = Vec::with_capacity(side * side);
    let mut starts = Vec::with_capacity(side * side);
    for (z, x) in (0..side).flat_map(|z| (0..side).map(move |x| (z, x))) {
        let column = z * side + x;
        starts.push(floors.len());
        for (span, ceiling) in columns.spans(column) {
            if span.top - span.ground > rise {
                continue;
            }
            let mut next = [NONE; 4];
            for (way, back, exists, offset) in [(0, 2, x > 0, 1), (3, 1, z > 0, side)] {
                if !exists {
                    continue;
                }
                let joins = |&other: &usize| {
                    let (top, other_ceiling) = gaps[other];
                    (top - span.top).abs() <= rise
                        && ceiling.min(other_ceiling) - top.max(span.top) >= headroom
                        && floors[other].next[back] == NONE
                };
                if let Some(other) =
                    (starts[column - offset]..starts[column - offset + 1]).find(joins)
                {
                    next[way] = other as u32;
                    floors[other].next[back] = floors.len() as u32;
                }
            }
            let cell = IVec2::new(x as i32, z as i32) - border;
            floors.push(Floor { cell, height: span.ground, next, clear: true });
            gaps.push((span.top, ceiling));
        }
    }
    floors
}
