//! One storey's worth of floor, flattened into a picture for a baker.
//!
//! Bakers only ever see such flat, already eroded pictures, which spares them solids, steps and
//! overlapping storeys.

use glam::IVec2;

use super::{
    CellPolygon,
    floors::{Floors, NONE, STEPS},
};

/// Connected floors, and the first and last cell of the rectangle round them.
pub(super) struct Group {
    pub members: Vec<u32>,
    pub min: IVec2,
    pub max: IVec2,
}

pub(super) struct Layer {
    /// The tile cell that is this layer's (0, 0).
    pub origin: IVec2,
    pub size: IVec2,
    /// The floor in each cell, row by row.
    pub floors: Vec<u32>,
    /// Cells on the rim where the floor goes on into another layer, with the way out.
    pub seams: Vec<(IVec2, usize)>,
    count: usize,
}

impl Layer {
    /// Fails if the group passes over itself.
    pub fn new(group: &Group, floors: &Floors) -> Option<Self> {
        let size = group.max - group.min + 1;
        let mut layer = Self {
            origin: group.min,
            size,
            floors: vec![NONE; size.element_product() as usize],
            seams: Vec::new(),
            count: group.members.len(),
        };
        for &index in &group.members {
            let floor = &floors.all[index as usize];
            let cell = floor.cell - group.min;
            let slot = &mut layer.floors[(cell.y * size.x + cell.x) as usize];
            if std::mem::replace(slot, index) != NONE {
                return None;
            }
            let on_rim = [cell.x == 0, cell.y == size.y - 1, cell.x == size.x - 1, cell.y == 0];
            for way in (0..4).filter(|&way| on_rim[way]) {
                if floors.all.get(floor.next[way] as usize).is_some_and(|next| next.clear) {
                    layer.seams.push((cell, way));
                }
            }
        }
        Some(layer)
    }

    /// Whether floors `storey` metres apart come so close in the picture that a baker would join
    /// them, as where the floor starts to pass under a ramp.
    pub fn brushes_itself(&self, floors: &Floors, storey: f32) -> bool {
        let height = |cell| Some(floors.all.get(self.floors[self.index(cell)?] as usize)?.height);
        let heights = self.cells().filter_map(height);
        let (low, high) =
            heights.fold((f32::MAX, f32::MIN), |(low, high), it| (it.min(low), it.max(high)));
        let mut upper = self.cells().filter_map(|cell| Some((cell, height(cell)? - storey)));
        high - low > storey
            && upper.any(|(cell, below)| {
                let mut around =
                    (-2..=2).flat_map(|z| (-2..=2).map(move |x| cell + IVec2::new(x, z)));
                below > low && around.any(|other| height(other).is_some_and(|it| it < below))
            })
    }

    pub fn index(&self, cell: IVec2) -> Option<usize> {
        let inside = (cell.x as u32) < self.size.x as u32 && (cell.y as u32) < self.size.y as u32;
        inside.then(|| (cell.y * self.size.x + cell.x) as usize)
    }

    pub fn has_floor(&self, cell: IVec2) -> bool {
        self.index(cell).is_some_and(|index| self.floors[index] != NONE)
    }

    pub fn cells(&self) -> impl Iterator<Item = IVec2> + use<> {
        let size = self.size;
        (0..size.y).flat_map(move |z| (0..size.x).map(move |x| IVec2::new(x, z)))
    }

    /// The cells just outside the layer that its floor goes on into, with the way there.
    pub fn beyond_seams(&self) -> impl Iterator<Item = (IVec2, usize)> {
        self.seams.iter().map(|&(cell, way)| (cell + STEPS[way], way))
    }

    /// Whether it leads nowhere and is too small to be worth standing on.
    pub fn is_tiny_island(&self) -> bool {
        self.seams.is_empty() && self.count < 4
    }

    pub fn as_rectangle(&self) -> Option<CellPolygon> {
        let size = self.size;
        (self.count == self.floors.len())
            .then(|| vec![IVec2::ZERO, size.with_y(0), size, size.with_x(0)])
    }
}
