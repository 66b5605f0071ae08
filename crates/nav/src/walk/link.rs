//! Crossing a link.

use glam::{Vec3, Vec3Swizzles};

use super::{Body, Crowd, crowd::NOTICE, steer::CLOSEST};

/// Metres above and below itself that one on a link takes up, so that others make room in time.
pub(super) const OVERHANG: f32 = 0.5;

/// Where a stride towards a link's far end leads. With a `top` it goes up to that height, across,
/// and down.
pub(super) fn stride(from: Vec3, end: Vec3, top: Option<f32>, metres: f32) -> Vec3 {
    let via = match top.filter(|_| from.xz() != end.xz()) {
        Some(top) if from.y < top => from.with_y(top),
        Some(_) => end.with_y(from.y),
        None => end,
    };
    from.move_towards(via, metres)
}

/// Whether a stride would take it into another walker.
pub(super) fn is_blocked(own: &Body, to: Vec3, crowd: &Crowd) -> bool {
    let metres = own.position.distance(to);
    let there =
        Body { position: to - Vec3::Y * OVERHANG / 2.0, height: own.height + OVERHANG, ..*own };
    crowd.around(&there, NOTICE).iter().filter(|other| other.is_solid).any(|other| {
        let least = (own.radius + other.radius) * CLOSEST + metres + other.velocity.length() / 32.0;
        let middle = other.position + Vec3::Y * (other.height - own.height) / 2.0;
        to.xz().distance(other.position.xz()) < least
            && to.distance(middle) < own.position.distance(middle)
    })
}
