//! From the velocity that a walker wants to the one that its neighbours allow.

use glam::{Vec2, Vec3Swizzles};

use super::{Body, avoid::Limits, crowd::Neighbours};
use crate::{NavMesh, Place, mesh::NONE};

/// Limits for the walls beside a place, so that dodging picks the free side.
pub(super) fn walls_near(mesh: &NavMesh, place: Place, speed: f32, dt: f32) -> Limits {
    let mut limits = Limits::default();
    let point = place.position.xz();
    for edge in mesh.graph.edges_of(place.polygon) {
        let max_approach = edge.depth(point).max(0.0) / dt;
        let beside = || {
            (point - edge.from).dot(edge.direction) > 0.0
                && (point - edge.to).dot(edge.direction) < 0.0
        };
        // Doors are left to be bumped into, which is how a walker learns that it must wait.
        if max_approach < speed && edge.across == NONE && beside() {
            limits.add_wall(edge.direction.perp(), max_approach + 1e-3);
        }
    }
    limits
}

/// The velocity nearest `wish` that keeps `room` times the usual spacing from each neighbour.
/// A hindered walker aims to one side, by `swerve` radians more than usual, if the ground `is_open`
/// that way. The flag tells that it is open on neither side.
pub(super) fn avoid(
    mut limits: Limits,
    own: &Body,
    neighbours: &Neighbours,
    wish: Vec2,
    speed: f32,
    (room, swerve): (f32, f32),
    is_open: impl Fn(Vec2) -> bool,
    dt: f32,
) -> (Vec2, bool) {
    // Everyone tries the same side first, which breaks the symmetry of a head-on meeting.
    const VEER: f32 = 0.35;
    if room <= 0.0 {
        return (wish, false);
    }
    for other in neighbours.iter() {
        let share = if other.walking { 0.5 } else { 1.0 };
        limits.add_body(own, other, (own.radius + other.radius) * room, share, dt);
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
