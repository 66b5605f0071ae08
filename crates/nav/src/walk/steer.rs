//! From the velocity that a walker wants to the one that its neighbours allow.

use glam::{Vec2, Vec3Swizzles};

use super::{
    Body,
    avoid::{Limits, parting_direction},
    crowd::{Member, Neighbours},
};
use crate::{NavMesh, Place, mesh::NONE};

/// The share of the sum of their radii that walkers keep apart, however they are pressed.
pub(super) const CLOSEST: f32 = 0.92;

/// Limits for the walls beside a place, so that dodging picks the free side.
pub(super) fn walls_near(mesh: &NavMesh, place: Place, speed: f32, dt: f32) -> Limits {
    let mut limits = Limits::default();
    let point = place.position.xz();
    for edge in mesh.graph.edges_of(place.polygon) {
        let max_approach = edge.depth(point).max(0.0) / dt;
        // One who is at a wall's very end can step round it.
        let beside = || {
            (point - edge.from).dot(edge.direction) > 2.0 * mesh.graph.tolerance
                && (point - edge.to).dot(edge.direction) < -2.0 * mesh.graph.tolerance
        };
        // Doors are left to be bumped into, which is how a walker learns that it must wait.
        if max_approach < speed && edge.across == NONE && beside() {
            limits.add_wall(edge.direction.perp(), max_approach + 1e-3);
        }
    }
    limits
}

/// Keeps it from touching any walker in this step. Each of two may use half the space between them.
pub(super) fn keep_apart(
    limits: &mut Limits,
    own: &Body,
    neighbours: &Neighbours,
    speed: f32,
    dt: f32,
) {
    for (away, spare) in spaces(own, neighbours, speed * dt) {
        limits.add_wall(away, spare / dt);
    }
}

/// The share of a step that keeps within those limits.
pub(super) fn allowed_share(own: &Body, neighbours: &Neighbours, step: Vec2) -> f32 {
    let broken =
        spaces(own, neighbours, f32::MAX).filter(|(away, spare)| -away.dot(step) > spare + 1e-4);
    broken.map(|(away, spare)| spare / -away.dot(step)).fold(1.0, f32::min)
}

/// The way from each walker that is near, and the metres that `own` may move towards it, if
/// those are under `most`.
fn spaces(own: &Body, neighbours: &Neighbours, most: f32) -> impl Iterator<Item = (Vec2, f32)> {
    neighbours.iter().filter(|other| other.is_solid).filter_map(move |other| {
        let share = own_half(own, other).filter(|share| *share < most)?;
        Some((parting_direction(own, other), share))
    })
}

/// The metres that `own` may move towards another walker. `None` for two who were put inside each
/// other, and must be free to get out.
#[inline]
pub(super) fn own_half(own: &Body, other: &Member) -> Option<f32> {
    let margin = (own.radius + other.radius) * (1.0 - CLOSEST);
    let spare = own.gap(other) + margin;
    (spare > -margin).then(|| (spare - other.reserved).max(0.0) / 2.0)
}

/// The velocity nearest `wish` that keeps `room` times the usual spacing from each of `others`, but
/// is never in a walker. A hindered walker aims to one side, by `swerve` radians more than usual,
/// if the ground `is_open` that way. The flag tells that it is open on neither side.
pub(super) fn avoid(
    mut limits: Limits,
    own: &Body,
    others: impl Iterator<Item = Member>,
    wish: Vec2,
    speed: f32,
    (room, swerve): (f32, f32),
    is_open: impl Fn(Vec2) -> bool,
    dt: f32,
) -> (Vec2, bool) {
    // Everyone tries the same side first, which breaks the symmetry of a head-on meeting.
    const VEER: f32 = 0.35;
    for other in others.filter(|other| other.is_solid || room > 0.0) {
        let share = if other.dodges() { 0.5 } else { 1.0 };
        let room = if other.is_solid { room.max(CLOSEST) } else { room };
        limits.add_body(own, &other, (own.radius + other.radius) * room, share, dt);
    }
    let velocity = limits.nearest_allowed(wish, speed);
    let hindrance = 1.0 - velocity.dot(wish) / wish.length_squared();
    if hindrance > 0.02 {
        let angle = (VEER + swerve) * (hindrance * 4.0).min(1.0);
        let aside = |angle| limits.nearest_allowed(Vec2::from_angle(angle).rotate(wish), speed);
        let dodge = [angle, -angle].into_iter().map(aside).find(|dodge| is_open(*dodge));
        let onward = if velocity.dot(wish) > 0.0 { velocity } else { Vec2::ZERO };
        (dodge.unwrap_or(onward), dodge.is_none())
    } else {
        (velocity, false)
    }
}
