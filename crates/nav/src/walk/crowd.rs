//! Who is near whom.

use std::cmp::Reverse;

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};

use super::{Walker, manners::Push, turns::Turns};

/// The side of a grid cell, in metres.
const CELL: f32 = 2.0;

/// Bodies with more space between them than this, in metres, ignore each other.
pub(super) const NOTICE: f32 = 1.5;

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

/// A body, and what the others know of its intentions.
#[derive(Debug, Clone, Copy)]
pub(super) struct Member {
    pub body: Body,
    /// Whether it is a walker that gives way, and so is never squeezed past.
    pub is_solid: bool,
    /// Whether it stands for now, although it has somewhere to go.
    pub is_waiting: bool,
    /// An index into the crowd's pushes, if it claims the right of way.
    push: u32,
}

impl Member {
    /// Whether it does its half of the avoiding.
    pub fn dodges(&self) -> bool {
        self.body.walking && !self.is_waiting && self.push == u32::MAX
    }

    pub fn plain(body: Body) -> Self {
        Self { body, is_solid: false, is_waiting: false, push: u32::MAX }
    }
}

impl std::ops::Deref for Member {
    type Target = Body;

    fn deref(&self) -> &Body {
        &self.body
    }
}

/// Every body as it stood at the start of a tick.
#[derive(Debug, Clone, Default)]
pub struct Crowd {
    given: Vec<Member>,
    /// Sorted by cell, then id, so that an index breaks ties the same way whatever the order given.
    bodies: Vec<Member>,
    /// Where each cell's bodies start. The grid wraps round, so it suits a level of any size.
    starts: Vec<u32>,
    side: i32,
    max_radius: f32,
    pushes: Vec<Push>,
    /// The ids of those near a walker that insists, sorted. No other idler need look round.
    pressed: Vec<u64>,
    pub(super) turns: Turns,
    /// Whether it was gathered from walkers.
    pub(super) has_manners: bool,
}

/// The nearest bodies, nearest first.
pub(super) struct Neighbours<'a> {
    bodies: &'a [Member],
    /// The bits of a squared distance, above an index into `bodies`.
    nearest: [u64; MAX_NEIGHBOURS],
}

impl<'a> Neighbours<'a> {
    pub fn iter(&self) -> impl Iterator<Item = &'a Member> + use<'a> {
        let bodies = self.bodies;
        self.nearest.into_iter().map_while(move |key| bodies.get(key as u32 as usize))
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
    ///
    /// Bodies tell nothing of where they are bound, so walkers squeeze past each other where there
    /// is no way round. With [`Self::gather`] they take turns.
    pub fn rebuild(&mut self, bodies: impl IntoIterator<Item = Body>) {
        self.gather([], bodies);
        self.has_manners = false;
    }

    /// Replaces the bodies with walkers, and with `others` that do not make room. Walkers never come
    /// closer to each other than 92% of their radii, and take turns at narrow ways and links. Their
    /// order makes no difference.
    pub fn gather<'a>(
        &mut self,
        walkers: impl IntoIterator<Item = &'a Walker>,
        others: impl IntoIterator<Item = Body>,
    ) {
        self.given.clear();
        self.pushes.clear();
        self.turns.clear();
        for walker in walkers {
            let (body, manners) = (walker.presence(), walker.manners());
            let push = manners.push.map_or(u32::MAX, |push| {
                self.pushes.push(push);
                self.pushes.len() as u32 - 1
            });
            self.given.push(Member { body, is_solid: true, is_waiting: manners.is_waiting, push });
            if let Some(way) = walker.narrow_way() {
                self.turns.claim(&body, &way, manners);
            }
        }
        self.given.extend(others.into_iter().map(Member::plain));
        self.given.retain(|it| (it.position + it.velocity + it.radius + it.height).is_finite());
        self.sort();
        self.turns.settle();
        let mut pressed = std::mem::take(&mut self.pressed);
        pressed.clear();
        if !self.pushes.is_empty() {
            for member in
                self.bodies.iter().filter(|it| self.push_of(it).is_some_and(|it| it.insists))
            {
                pressed.extend(self.around(member, NOTICE).iter().map(|other| other.id));
            }
        }
        pressed.sort_unstable();
        (self.pressed, self.has_manners) = (pressed, true);
    }

    pub(super) fn push_of(&self, member: &Member) -> Option<&Push> {
        self.pushes.get(member.push as usize)
    }

    pub(super) fn is_pressed(&self, id: u64) -> bool {
        self.pressed.binary_search(&id).is_ok()
    }

    fn sort(&mut self) {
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
