//! The figures that the overlay and the inspector share.

use bevy::{color::palettes::tailwind, prelude::*};

use crate::senses::{Alertness, Eye, Memory, Zone};

/// Lines on the floor are raised by this, to stay visible.
pub(super) const LIFT: Vec3 = Vec3::new(0.0, 0.06, 0.0);
/// Metres below the feet within which a corner is drawn on the floor instead of under it.
const SUNKEN: f32 = 0.4;
const ARC_STEPS: u8 = 16;

pub(super) fn ring(gizmos: &mut Gizmos, center: Vec3, radius: f32, color: impl Into<Color>) {
    let level = Isometry3d::new(center + LIFT, Quat::from_rotation_arc(Vec3::Z, Vec3::Y));
    gizmos.circle(level, radius, color).resolution(if radius < 1.0 { 12 } else { 48 });
}

pub(super) fn alertness(memory: &Memory) -> Alertness {
    memory.prime_suspect().map(|known| known.alertness).unwrap_or_default()
}

pub(super) fn alertness_color(alertness: Alertness) -> Srgba {
    match alertness {
        Alertness::Unaware => tailwind::GREEN_400,
        Alertness::Suspicious => tailwind::YELLOW_300,
        Alertness::Alerted => tailwind::RED_500,
    }
}

pub(super) fn sight_zone(gizmos: &mut Gizmos, zone: &Zone, eye: &Eye, color: Srgba) {
    let floor = eye.feet().y + LIFT.y;
    let from_head = |local: Vec3| {
        let point = eye.position() + eye.rotation() * local;
        if (floor - SUNKEN..floor).contains(&point.y) { point.with_y(floor) } else { point }
    };
    let sweep = |degrees: f32| {
        (0..=ARC_STEPS)
            .map(move |step| degrees.to_radians() * (f32::from(step) / f32::from(ARC_STEPS) - 0.5))
    };
    match *zone {
        Zone::Box { length, half_width, half_height, taper, .. } => {
            let size = Vec2::new(half_width, half_height) * (length / taper).min(1.0);
            let section = |ahead: f32| {
                [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)]
                    .map(|corner| from_head((Vec2::from(corner) * size).extend(-ahead)))
            };
            let (near, far) = (section(taper.min(length)), section(length));
            for (near, far) in near.into_iter().zip(far) {
                gizmos.linestrip([eye.position(), near, far], color);
            }
            gizmos.lineloop(far, color);
            // A lowered head puts much of the box under the floor, so show where it goes in.
            let meets_floor = |corner: usize| {
                // An upper edge that stays aloft leads on down the far end.
                let path = [eye.position(), near[corner], far[corner], far[corner.min(3 - corner)]];
                let leg = path.windows(2).find(|leg| leg[0].y > floor && leg[1].y <= floor)?;
                Some(leg[0].lerp(leg[1], (leg[0].y - floor) / (leg[0].y - leg[1].y)))
            };
            gizmos.lineloop((0..4).filter_map(meets_floor), color);
        }
        Zone::Near { radius, degrees, combat_degrees, .. } => {
            let center = eye.feet() + LIFT;
            let arc = sweep(if eye.in_combat() { combat_degrees } else { degrees })
                .map(|angle| center + Quat::from_rotation_y(angle) * eye.body_facing() * radius);
            gizmos.lineloop(arc.chain([center]), color);
        }
        Zone::Cone { range, degrees, .. } => {
            let edge = Quat::from_rotation_y(degrees.to_radians() / 2.0) * Vec3::NEG_Z * range;
            let rim = sweep(360.0).map(|roll| from_head(Quat::from_rotation_z(roll) * edge));
            gizmos.linestrip(rim, color);
            for turn in [Quat::from_rotation_x, Quat::from_rotation_y] {
                let arc = sweep(degrees).map(|angle| from_head(turn(angle) * Vec3::NEG_Z * range));
                gizmos.lineloop(arc.chain([eye.position()]), color);
            }
        }
    }
}
