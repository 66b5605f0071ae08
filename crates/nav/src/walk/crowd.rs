//! Who is near whom.

use glam::{Vec3, Vec3Swizzles};
use smallvec::SmallVec;

use super::{Walker, cells::Cells, right_of_way::Push, turns::Turns};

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
    #[inline]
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
    /// Metres that it will go before it next looks round. Others leave it that much room.
    pub reserved: f32,
    /// An index into the crowd's pushes, if it claims the right of way.
    push: u32,
}

impl Member {
    /// Whether it does its half of the avoiding.
    pub fn dodges(&self) -> bool {
        self.body.walking && !self.is_waiting && self.push == u32::MAX
    }

    pub fn plain(body: Body) -> Self {
        Self { body, is_solid: false, is_waiting: false, reserved: 0.0, push: u32::MAX }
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
    bodies: Vec<Member>,
    cells: Cells,
    max_radius: f32,
    pushes: Vec<Push>,
    /// The ids of those near a walker that insists, sorted. No other idler need look round.
    pressed: Vec<u64>,
    pub(super) turns: Turns,
    /// Metres a second, if walkers may coast.
    pub(super) top_speed: Option<f32>,
}

/// The nearest bodies, nearest first.
pub(super) type Neighbours<'a> = SmallVec<[&'a Member; MAX_NEIGHBOURS]>;

impl Crowd {
    /// [`Self::gather`] with no walkers. Bodies tell nothing of where they are bound, so nobody
    /// takes turns with them, and they are squeezed past where there is no way round.
    pub fn rebuild(&mut self, bodies: impl IntoIterator<Item = Body>) {
        self.gather([], bodies);
    }

    /// Replaces the bodies with walkers, and with `others` that do not make room. Walkers never come
    /// closer to each other than 92% of their radii, and take turns at narrow ways and links. Their
    /// order makes no difference, and any that are not finite are left out.
    pub fn gather<'a>(
        &mut self,
        walkers: impl IntoIterator<Item = &'a Walker>,
        others: impl IntoIterator<Item = Body>,
    ) {
        self.bodies.clear();
        self.pushes.clear();
        self.turns.clear();
        self.cells.clear();
        self.max_radius = 0.0;
        walkers.into_iter().for_each(|walker| {
            let (body, right_of_way) = (walker.presence(), walker.right_of_way());
            let push = right_of_way.push.map_or(u32::MAX, |push| {
                self.pushes.push(push);
                self.pushes.len() as u32 - 1
            });
            let (is_waiting, coast) = (right_of_way.is_waiting, walker.metres_to_coast());
            self.add(Member {
                body,
                is_solid: true,
                is_waiting,
                reserved: coast.unwrap_or(0.0),
                push,
            });
            // A coast begins too far from a narrow way to reach its queue.
            if coast.is_none()
                && let Some(way) = walker.chokepoint_run()
            {
                self.turns.claim(
                    &body,
                    &way,
                    (right_of_way, walker.held_up()),
                    walker.is_carried(),
                );
            }
        });
        others.into_iter().for_each(|body| self.add(Member::plain(body)));
        self.cells.sort(|index| self.bodies[index].id);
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
        self.pressed = pressed;
    }

    /// With `Some`, a walker that has room repeats its last step without steering: through half the
    /// space to any walker near it, and for as long as nobody else who moves at this many metres a
    /// second could get to it. It is `None` at first.
    pub fn allow_coasting(&mut self, top_speed: Option<f32>) {
        self.top_speed = top_speed.filter(|speed| *speed > 0.0);
    }

    #[inline]
    fn add(&mut self, member: Member) {
        let sum = (member.position + member.velocity).element_sum() + member.radius + member.height;
        if sum.is_finite() {
            if member.radius > self.max_radius {
                self.max_radius = member.radius;
            }
            self.cells.add(member.position.xz());
            self.bodies.push(member);
        }
    }

    #[inline]
    pub(super) fn push_of(&self, member: &Member) -> Option<&Push> {
        self.pushes.get(member.push as usize)
    }

    pub(super) fn is_pressed(&self, id: u64) -> bool {
        self.pressed.binary_search(&id).is_ok()
    }

    /// The nearest others on the same storey with less than `max_gap` metres of space to `body`.
    pub(super) fn around(&self, body: &Body, max_gap: f32) -> Neighbours<'_> {
        // The bits of a squared distance, above a rank in the cells.
        let mut nearest = [u64::MAX; MAX_NEIGHBOURS];
        let (center, reach) = (body.position.xz(), body.radius + max_gap);
        self.cells.each_within(center, reach + self.max_radius, |rank, index| {
            let other = &self.bodies[index];
            let distance = center.distance_squared(other.position.xz());
            let above = other.position.y - body.position.y;
            let near = (distance < (reach + other.radius).powi(2))
                & (above < body.height)
                & (-above < other.height);
            if near & (other.id != body.id) {
                // An insertion without branches, which a crowd would make unpredictable.
                let mut key = u64::from(distance.to_bits()) << 32 | u64::from(rank);
                for slot in &mut nearest {
                    (*slot, key) = (key.min(*slot), key.max(*slot));
                }
            }
        });
        let mut found = Neighbours::new();
        for index in nearest.into_iter().map_while(|key| self.cells.index_at(key as u32)) {
            found.push(&self.bodies[index]);
        }
        found
    }
}
