//! Picks a velocity that meets nobody, by optimal reciprocal collision avoidance: each neighbour
//! rules out half of all velocities, and the allowed one nearest the wish is taken.

use glam::{Vec2, Vec3Swizzles};

use super::{Body, crowd::MAX_NEIGHBOURS};

/// How far ahead meetings are avoided, in seconds.
const HORIZON: f32 = 1.0;

/// How long overlapping bodies take to part, in seconds.
const PARTING_TIME: f32 = 0.15;

/// Walls, and bodies that are near enough to touch.
const MAX_WALLS: usize = 10;

/// Allows the velocities whose part along `normal` is at least `least`.
#[derive(Clone, Copy, Default)]
struct Limit {
    normal: Vec2,
    least: f32,
}

#[derive(Default)]
pub(super) struct Limits {
    limits: [Limit; MAX_WALLS + MAX_NEIGHBOURS + 2],
    count: usize,
    walls: usize,
}

impl Limits {
    /// Forbids closing on a wall faster than `max_approach`. Walls go in before bodies.
    pub fn add_wall(&mut self, inward: Vec2, max_approach: f32) {
        if self.walls < MAX_WALLS {
            self.add(Limit { normal: inward, least: -max_approach });
            self.walls += 1;
        }
    }

    /// Keeps `spacing` metres between centres, making `share` of the change needed for that.
    pub fn add_body(&mut self, own: &Body, other: &Body, spacing: f32, share: f32, dt: f32) {
        let offset = (other.position - own.position).xz();
        let closing = (own.velocity - other.velocity).xz();
        let distance = offset.length();
        // The way out of the velocities that collide, and how far it is to their edge.
        let (normal, depth) = if distance <= spacing {
            let away = parting_direction(own, other);
            (away, (spacing - distance) / PARTING_TIME.max(dt) - closing.dot(away))
        } else {
            let from_tip = closing - offset / HORIZON;
            let towards = from_tip.dot(offset);
            if towards < 0.0 && towards * towards > spacing * spacing * from_tip.length_squared() {
                let (normal, length) = from_tip.normalize_and_length();
                (normal, spacing / HORIZON - length)
            } else {
                let side = if offset.perp_dot(from_tip) >= 0.0 { 1.0 } else { -1.0 };
                let tangent = (distance * distance - spacing * spacing).sqrt();
                let normal =
                    (offset.perp() * side * tangent - offset * spacing) / (distance * distance);
                (normal, -closing.dot(normal))
            }
        };
        self.add(Limit { normal, least: own.velocity.xz().dot(normal) + depth * share });
    }

    fn add(&mut self, limit: Limit) {
        if let Some(slot) = self.limits.get_mut(self.count) {
            *slot = limit;
            self.count += 1;
        }
    }

    /// The allowed velocity nearest `wish`. In a crush, bodies' limits give way as little as they can.
    pub fn nearest_allowed(&self, wish: Vec2, max_speed: f32) -> Vec2 {
        if let Some(velocity) = self.solve(wish, max_speed, 0.0) {
            return velocity;
        }
        // With this much slack, standing still is allowed.
        let mut enough =
            self.limits[..self.count].iter().fold(0.0, |max, limit| limit.least.max(max));
        let (mut too_little, mut best) = (0.0, Vec2::ZERO);
        for _ in 0..5 {
            let slack = enough.midpoint(too_little);
            match self.solve(wish, max_speed, slack) {
                Some(velocity) => (enough, best) = (slack, velocity),
                None => too_little = slack,
            }
        }
        best
    }

    /// Adds the limits one by one: when the best so far breaks one, the new best lies on its edge.
    fn solve(&self, wish: Vec2, max_speed: f32, slack: f32) -> Option<Vec2> {
        let least =
            |index: usize| self.limits[index].least - if index < self.walls { 0.0 } else { slack };
        let mut best = wish;
        for (index, limit) in self.limits[..self.count].iter().enumerate() {
            if best.dot(limit.normal) >= least(index) {
                continue;
            }
            let (foot, along) = (limit.normal * least(index), limit.normal.perp());
            let half_chord_squared = max_speed * max_speed - foot.length_squared();
            if half_chord_squared < 0.0 {
                return None;
            }
            let (mut low, mut high) = (-half_chord_squared.sqrt(), half_chord_squared.sqrt());
            for (earlier, other) in self.limits[..index].iter().enumerate() {
                let (gain, needed) =
                    (along.dot(other.normal), least(earlier) - foot.dot(other.normal));
                if gain > 1e-6 {
                    low = low.max(needed / gain);
                } else if gain < -1e-6 {
                    high = high.min(needed / gain);
                } else if needed > 1e-6 {
                    return None;
                }
            }
            if low > high {
                return None;
            }
            best = foot + along * wish.dot(along).max(low).min(high);
        }
        Some(best)
    }
}

/// The unit vector away from another body. Two in the same spot get opposite ones, from their ids.
pub(super) fn parting_direction(own: &Body, other: &Body) -> Vec2 {
    let offset = (own.position - other.position).xz();
    if offset.length_squared() > 1e-8 {
        return offset.normalize();
    }
    let pair = own.id.min(other.id).wrapping_mul(31).wrapping_add(own.id.max(other.id));
    let golden_angles = (pair % 1024) as f32 * 2.399_963;
    Vec2::from_angle(golden_angles) * if own.id < other.id { 1.0 } else { -1.0 }
}
