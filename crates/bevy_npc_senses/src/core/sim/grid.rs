//! A spatial index on the ground plane, cheap enough to rebuild every tick.

use bevy::prelude::*;

/// Metres. Finer cells would cost more to visit than they save.
const SMALLEST_CELL: f32 = 4.0;

/// Items sorted by cell, row after row, so that a query reads a few contiguous runs.
pub struct Grid<T> {
    origin: Vec2,
    cells_per_metre: f32,
    size: UVec2,
    /// Where each cell's run starts in `items`, and then where the last one ends.
    starts: Vec<u32>,
    items: Vec<T>,
    unsorted: Vec<(Vec2, T)>,
    /// The cell of each of those.
    cells: Vec<u32>,
}

impl<T> Default for Grid<T> {
    fn default() -> Self {
        Self {
            origin: Vec2::ZERO,
            cells_per_metre: 0.0,
            size: UVec2::ONE,
            starts: vec![0, 0],
            items: Vec::new(),
            unsorted: Vec::new(),
            cells: Vec::new(),
        }
    }
}

impl<T: Copy> Grid<T> {
    /// Replaces its items, each given with its X and Z in metres. Positions must be finite.
    pub fn rebuild(&mut self, items: impl Iterator<Item = (Vec2, T)>) {
        self.unsorted.clear();
        // A query is much quicker to fold than to step through.
        items.for_each(|item| self.unsorted.push(item));
        let (min, max) = self
            .unsorted
            .iter()
            .fold((Vec2::MAX, Vec2::MIN), |(min, max), (at, _)| (min.min(*at), max.max(*at)));
        let extent = if self.unsorted.is_empty() { Vec2::ZERO } else { max - min };
        let most_per_side = 2.0 * (self.unsorted.len() as f32).sqrt() + 1.0;
        self.origin = min;
        self.cells_per_metre = (extent.max_element() / most_per_side).max(SMALLEST_CELL).recip();
        self.size = (extent * self.cells_per_metre).as_uvec2() + 1;

        self.starts.clear();
        self.starts.resize(self.size.element_product() as usize + 1, 0);
        let mut cells = std::mem::take(&mut self.cells);
        cells.clear();
        cells.extend(self.unsorted.iter().map(|(at, _)| self.index(self.cell(*at)) as u32));
        let starts = &mut self.starts[..];
        cells.iter().for_each(|cell| starts[*cell as usize] += 1);
        let mut total = 0;
        for start in starts.iter_mut() {
            total += *start;
            *start = total;
        }
        // Every entry is overwritten.
        self.items.truncate(self.unsorted.len());
        self.items.extend(self.unsorted[self.items.len()..].iter().map(|(_, item)| *item));
        let items = &mut self.items[..];
        for (&(_, item), &cell) in self.unsorted.iter().zip(&cells) {
            starts[cell as usize] -= 1;
            items[starts[cell as usize] as usize] = item;
        }
        self.cells = cells;
    }

    /// Every item inside the rectangle, and some that are near it.
    pub fn around(&self, min: Vec2, max: Vec2) -> impl Iterator<Item = &T> {
        let (first, last) = (self.cell(min), self.cell(max));
        (first.y..last.y + 1).flat_map(move |row| {
            let start = self.starts[self.index(first.with_y(row))];
            let end = self.starts[self.index(last.with_y(row)) + 1];
            &self.items[start as usize..end.max(start) as usize]
        })
    }

    fn cell(&self, at: Vec2) -> UVec2 {
        // From 65,536 on, a float's whole part can be read from its bits, far quicker than by a cast.
        let cells = ((at - self.origin) * self.cells_per_metre).max(Vec2::ZERO) + 65_536.0;
        let whole = |cells: f32| (cells.to_bits() - 65_536f32.to_bits()) >> 7;
        UVec2::new(whole(cells.x), whole(cells.y)).min(self.size - 1)
    }

    fn index(&self, cell: UVec2) -> usize {
        (cell.y * self.size.x + cell.x) as usize
    }
}
