//! Points sorted by the cell that they are in. The grid wraps round, so it suits a level of any size.

use std::cmp::Reverse;

use glam::{IVec2, Vec2, Vec4};

/// The side of a cell, in metres.
const CELL: f32 = 2.0;
/// Points that are compared at once.
const LANES: u32 = 4;

/// A point's index is its place in the order given. Its rank is its place by cell and then id, and so
/// breaks ties the same way whatever that order.
#[derive(Debug, Clone, Default)]
pub(super) struct Cells {
    given: Vec<Vec2>,
    side: i32,
    /// The rank at which each cell starts.
    starts: Vec<u32>,
    /// By rank. The coordinates are padded, so that a whole group can be read anywhere.
    indices: Vec<u32>,
    xs: Vec<f32>,
    zs: Vec<f32>,
    /// The cells that hold more than one.
    shared: Vec<usize>,
}

impl Cells {
    pub fn clear(&mut self) {
        self.given.clear();
    }

    #[inline]
    pub fn add(&mut self, point: Vec2) {
        self.given.push(point);
    }

    pub fn sort(&mut self, id_of: impl Fn(usize) -> u64) {
        let Self { given, side, starts, indices, xs, zs, shared } = self;
        *side = (5 * given.len().isqrt() / 4).next_power_of_two().clamp(8, 1024) as i32;
        let side = *side;
        let slot = |point: Vec2| {
            let cell = cell_of(point) & (side - 1);
            (cell.y * side + cell.x) as usize
        };
        starts.clear();
        starts.resize((side * side) as usize + 1, 0);
        let starts = &mut starts[..];
        for slot in given.iter().copied().map(slot) {
            starts[slot] += 1;
            if starts[slot] == 2 {
                shared.push(slot);
            }
        }
        let mut total = 0;
        for start in starts.iter_mut() {
            total += *start;
            *start = total;
        }
        indices.resize(given.len(), 0);
        let indices = &mut indices[..];
        for (index, slot) in (0..).zip(given.iter().copied().map(slot)) {
            starts[slot] -= 1;
            indices[starts[slot] as usize] = index;
        }
        for slot in shared.drain(..) {
            indices[starts[slot] as usize..starts[slot + 1] as usize]
                .sort_unstable_by_key(|index| Reverse(id_of(*index as usize)));
        }
        xs.resize(given.len() + LANES as usize, 0.0);
        zs.resize(xs.len(), 0.0);
        for ((x, z), index) in xs.iter_mut().zip(zs).zip(indices) {
            (*x, *z) = given[*index as usize].into();
        }
    }

    #[inline]
    pub fn index_at(&self, rank: u32) -> Option<usize> {
        self.indices.get(rank as usize).map(|index| *index as usize)
    }

    /// Gives the rank and index of each point within `reach` metres. Hits are gathered as bits first:
    /// a branch for each cell or point would be unpredictable.
    #[inline]
    pub fn each_within(&self, center: Vec2, reach: f32, mut visit: impl FnMut(u32, usize)) {
        const GROUPS: u32 = u64::BITS / LANES;
        if self.indices.is_empty() {
            return;
        }
        let mut visit_all = |mut hits: u64, groups: &[u32; GROUPS as usize]| {
            while hits != 0 {
                let bit = hits.trailing_zeros();
                let rank = groups[(bit / LANES) as usize] + bit % LANES;
                visit(rank, self.indices[rank as usize] as usize);
                hits &= hits - 1;
            }
        };
        let first = cell_of(center - reach);
        let size = (cell_of(center + reach) - first + 1).clamp(IVec2::ONE, IVec2::splat(self.side));
        let left = first.x & (self.side - 1);
        let wrapped = (left + size.x - self.side).max(0);
        let spans = [(left, left + size.x - wrapped), (0, wrapped)];
        let (mut hits, mut groups, mut count) = (0, [0; GROUPS as usize], 0);
        for &(from, to) in &spans[..=usize::from(wrapped > 0)] {
            for z in first.y..first.y + size.y {
                let row = (z & (self.side - 1)) * self.side;
                let [mut rank, end] = [from, to].map(|x| self.starts[(row + x) as usize]);
                loop {
                    let x = Vec4::from_slice(&self.xs[rank as usize..]) - center.x;
                    let z = Vec4::from_slice(&self.zs[rank as usize..]) - center.y;
                    let near = (x * x + z * z).cmplt(Vec4::splat(reach * reach)).bitmask();
                    let in_run = (1 << (end - rank).min(LANES)) - 1;
                    hits |= u64::from(near & in_run) << (count * LANES);
                    groups[count as usize] = rank;
                    (count, rank) = (count + 1, rank + LANES);
                    if count == GROUPS {
                        visit_all(hits, &groups);
                        (hits, count) = (0, 0);
                    }
                    if rank >= end {
                        break;
                    }
                }
            }
        }
        visit_all(hits, &groups);
    }
}

#[inline]
fn cell_of(point: Vec2) -> IVec2 {
    // Near this number, all but the last seven bits of a float count whole cells. A cast is far slower.
    let cells = (point / CELL + 98_304.0).max(Vec2::ONE);
    IVec2::new((cells.x.to_bits() >> 7) as i32, (cells.y.to_bits() >> 7) as i32)
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg32;

    use super::*;

    #[test]
    fn the_points_in_reach_are_those_that_a_look_at_each_finds() {
        let (mut rng, mut cells, mut total) = (Pcg32::seed_from_u64(1), Cells::default(), 0);
        for (count, spread) in [(300, 3.0), (0, 1.0), (1, 1.0), (40, 30.0), (500, 200.0)] {
            let mut anywhere = || Vec2::from([(); 2].map(|()| rng.random_range(-spread..spread)));
            let points = Vec::from_iter((0..count).map(|_| anywhere()));
            cells.clear();
            points.iter().for_each(|point| cells.add(*point));
            cells.sort(|index| index as u64);
            for reach in [0.5, 2.1, 9.0, 40.0].repeat(25) {
                let (center, mut found) = (anywhere(), Vec::new());
                cells.each_within(center, reach, |_, index| found.push(index));
                found.sort_unstable();
                let near = (0..count).filter(|it| points[*it].distance(center) < reach);
                assert_eq!(found, Vec::from_iter(near), "{reach} m round {center}");
                total += found.len();
            }
        }
        assert!(total > 1000);
    }
}
