//! Who is near whom.

use std::cmp::Reverse;

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};

/// The side of a grid cell, in metres.
const CELL: f32 = 2.0;

/// How many bodies one walker avoids at once.
pub(super) const MAX_NEIGHBOURS: usize = 6;

/// Someone to be avoided: an upright cylinder.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Body {
    /// Unique among the bodies. A walker ignores the body with its own id.
    pub id: u64,
    /// Where its feet are, in metres.
    pub position: Vec3,
    /// In metres a second.
    pub velocity: Vec3,
    /// In metres.
    pub radius: f32,
    /// In metres.
    pub height: f32,
    /// Whether it is on its way somewhere, and so does its half of the avoiding.
    pub walking: bool,
}

impl Body {
    /// The free space between two bodies, in metres; negative where they overlap.
    pub(super) fn gap(&self, other: &Body) -> f32 {
        self.position.xz().distance(other.position.xz()) - self.radius - other.radius
    }
}

/// Every body as it stood at the start of a tick.
#[derive(Debug, Clone, Default)]
pub struct Crowd {
    given: Vec<Body>,
    /// Sorted by cell, then id, so that an index breaks ties the same way whatever the order given.
    bodies: Vec<Body>,
    /// Where each cell's bodies start. The grid wraps round, so it suits a level of any size.
    starts: Vec<u32>,
    side: i32,
    max_radius: f32,
}

/// The nearest bodies, nearest first.
pub(super) struct Neighbours<'a> {
    bodies: &'a [Body],
    /// The bits of a squared distance, above an index into `bodies`.
    nearest: [u64; MAX_NEIGHBOURS],
}

impl<'a> Neighbours<'a> {
    pub fn iter(&self) -> impl Iterator<Item = &'a Body> {
        self.nearest.iter().map_while(|&key| self.bodies.get(key as u32 as usize))
    }

    pub fn is_empty(&self) -> bool {
        self.nearest[0] == u64::MAX
    }

    /// An insertion without branches, which a crowd would make unpredictable.
    fn offer(&mut self, distance: f32, index: usize) {
        let mut key = u64::from(distance.to_bits()) << 32 | index as u64;
        for slot in &mut self.nearest {
            (*slot, key) = (key.min(*slot), key.max(*slot));
        }
    }
}

impl Crowd {
    /// Replaces the bodies. Their order makes no difference; any that are not finite are left out.
    pub fn rebuild(&mut self, bodies: impl IntoIterator<Item = Body>) {
        let finite =
            |body: &Body| (body.position + body.velocity + body.radius + body.height).is_finite();
        self.given.clear();
        self.given.extend(bodies.into_iter().filter(finite));
        self.max_radius = self.given.iter().fold(0.0, |max, body| body.radius.max(max));
        self.side = (3 * self.given.len().isqrt() / 2).next_power_of_two().clamp(8, 1024) as i32;

        let side = self.side;
        let slot = |body: &Body| {
            let cell = cell_of(body.position.xz()) & (side - 1);
            (cell.y * side + cell.x) as usize
        };
        self.starts.clear();
        self.starts.resize((side * side) as usize + 1, 0);
        self.given.iter().for_each(|body| self.starts[slot(body)] += 1);
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        // Every entry is overwritten.
        self.bodies.truncate(self.given.len());
        self.bodies.extend_from_slice(&self.given[self.bodies.len()..]);
        for body in &self.given {
            let start = &mut self.starts[slot(body)];
            *start -= 1;
            self.bodies[*start as usize] = *body;
        }
        for cell in self.starts.windows(2).filter(|cell| cell[1] > cell[0] + 1) {
            self.bodies[cell[0] as usize..cell[1] as usize]
                .sort_unstable_by_key(|body| Reverse(body.id));
        }
    }

    /// The nearest others on the same storey with less than `max_gap` metres of space to `body`.
    pub(super) fn around(&self, body: &Body, max_gap: f32) -> Neighbours<'_> {
        let mut found = Neighbours { bodies: &self.bodies, nearest: [u64::MAX; MAX_NEIGHBOURS] };
        if self.bodies.is_empty() {
            return found;
        }
        let (center, reach) = (body.position.xz(), body.radius + max_gap);
        let first = cell_of(center - (reach + self.max_radius));
        let size = (cell_of(center + (reach + self.max_radius)) - first + 1)
            .clamp(IVec2::ONE, IVec2::splat(self.side));
        let left = first.x & (self.side - 1);
        let wrapped = (left + size.x - self.side).max(0);
        for z in first.y..first.y + size.y {
            let row = (z & (self.side - 1)) * self.side;
            let start = |x: i32| self.starts[(row + x) as usize] as usize;
            for run in [start(left)..start(left + size.x - wrapped), start(0)..start(wrapped)] {
                for (index, other) in run.clone().zip(&self.bodies[run]) {
                    let distance = center.distance_squared(other.position.xz());
                    let above = other.position.y - body.position.y;
                    let near = (distance < (reach + other.radius).powi(2))
                        & (above < body.height)
                        & (-above < other.height);
                    if near & (other.id != body.id) {
                        found.offer(distance, index);
                    }
                }
            }
        }
        found
    }
}

fn cell_of(point: Vec2) -> IVec2 {
    // Shifted to be positive, where truncating is flooring and far quicker.
    (point / CELL + 65_536.0).clamp(Vec2::ZERO, Vec2::splat(1e6)).as_ivec2()
}
