//! The shapes that a character sees within.

use bevy::{math::bounding::BoundingSphere, prelude::*};
use serde::{Deserialize, Serialize};

use super::Eye;
use crate::defs::{apply, documented};

const MOST_ZONES: usize = 16;
const LONGEST: f32 = 1000.0;

/// One shape of sight. Lengths are metres. `strength` scales how fast awareness fills in it, and
/// is 1 if left out.
#[apply(documented)]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
#[doc(alias = "vision cone", alias = "view cone", alias = "field of view", alias = "FOV")]
pub enum Zone {
    /// Fixed to the head. It widens from the eye to full size, then runs parallel.
    Box {
        /// From the eye to the far end.
        length: f32,
        /// To each side.
        half_width: f32,
        /// Up, and down.
        half_height: f32,
        /// From the eye to where it reaches full size.
        taper: f32,
        /// Scales how fast awareness fills.
        #[serde(default = "full")]
        strength: f32,
    },
    /// A sector around the body, pointing where the body faces wherever the head is turned.
    Near {
        /// From the body.
        radius: f32,
        /// From the feet up.
        height: f32,
        /// The whole span when calm.
        degrees: f32,
        /// The whole span while it knows of a threat.
        combat_degrees: f32,
        /// Scales how fast awareness fills.
        #[serde(default = "full")]
        strength: f32,
    },
    /// A plain cone, fixed to the head.
    Cone {
        /// From the eye.
        range: f32,
        /// The whole opening angle.
        degrees: f32,
        /// Scales how fast awareness fills.
        #[serde(default = "full")]
        strength: f32,
    },
}

fn full() -> f32 {
    1.0
}

impl Zone {
    pub(super) fn defaults() -> Vec<Self> {
        vec![
            Self::Box {
                length: 26.0,
                half_width: 4.0,
                half_height: 1.7,
                taper: 3.0,
                strength: 1.0,
            },
            Self::Near {
                radius: 2.8,
                height: 2.0,
                degrees: 120.0,
                combat_degrees: 220.0,
                strength: 1.0,
            },
        ]
    }

    /// Metres to its far end.
    pub fn range(&self) -> f32 {
        match *self {
            Self::Box { length: range, .. }
            | Self::Near { radius: range, .. }
            | Self::Cone { range, .. } => range,
        }
    }

    /// Metres from the eye or the feet that no part of it is beyond.
    #[inline]
    pub(super) fn reach(&self) -> f32 {
        match *self {
            Self::Box { length, half_width, half_height, .. } => length + half_width + half_height,
            _ => self.range(),
        }
    }

    /// Its strength at a point, or `None` outside it.
    pub fn strength_at(&self, eye: &Eye, point: Vec3) -> Option<f32> {
        match *self {
            Self::Box { length, half_width, half_height, taper, strength } => {
                let local = eye.to_local(point);
                let ahead = -local.z;
                let size = if ahead < taper { ahead / taper } else { 1.0 };
                let inside = (0.0..=length).contains(&ahead)
                    && local.x.abs() <= half_width * size
                    && local.y.abs() <= half_height * size;
                inside.then_some(strength)
            }
            Self::Near { radius, height, degrees, combat_degrees, strength } => {
                // A little below the feet, for whoever stands one stair down.
                const BELOW_FEET: f32 = 0.3;
                let offset = point - eye.feet();
                let flat = offset.with_y(0.0);
                let span = if eye.in_combat() { combat_degrees } else { degrees };
                let inside = flat.length_squared() <= radius * radius
                    && (-BELOW_FEET..=height).contains(&offset.y)
                    && within_angle(flat, eye.body_facing(), span);
                inside.then_some(strength)
            }
            Self::Cone { range, degrees, strength } => {
                let offset = eye.to_local(point);
                (offset.length_squared() <= range * range
                    && within_angle(offset, Vec3::NEG_Z, degrees))
                .then_some(strength)
            }
        }
    }

    /// Whether it may take in a point at this `offset` from the eye, as an onlooker would judge who
    /// allows `slack` metres, and `sway` radians for a turn of the head. Heights are left aside.
    pub(crate) fn may_hold(&self, offset: Vec2, forward: Vec2, (slack, sway): (f32, f32)) -> bool {
        let angle = (forward.angle_to(offset).abs() - sway).max(0.0);
        let Vec2 { x: ahead, y: aside } = Vec2::from_angle(angle) * offset.length();
        offset.length() <= slack
            || match *self {
                Self::Box { length, half_width, taper, .. } => {
                    (0.0..=length + slack).contains(&ahead)
                        && aside <= half_width * (ahead / taper).min(1.0) + slack
                }
                Self::Near { radius: range, degrees, .. } | Self::Cone { range, degrees, .. } => {
                    offset.length() <= range + slack && angle <= degrees.to_radians() / 2.0
                }
            }
    }

    /// A quick test, false only if no point of the sphere is inside.
    pub(super) fn comes_near(&self, eye: &Eye, sphere: BoundingSphere) -> bool {
        let (center, girth) = (Vec3::from(sphere.center), sphere.radius());
        match *self {
            Self::Box { length, half_width, .. } => {
                let local = eye.to_local(center);
                local.x.abs() <= half_width + girth && (-girth..=length + girth).contains(&-local.z)
            }
            Self::Near { radius, .. } => {
                center.xz().distance_squared(eye.feet().xz()) <= (radius + girth).powi(2)
            }
            Self::Cone { range, .. } => {
                center.distance_squared(eye.position()) <= (range + girth).powi(2)
            }
        }
    }

    /// A rectangle on the ground plane that holds it.
    #[inline]
    pub(super) fn footprint(&self, eye: &Eye) -> Rect {
        match *self {
            Self::Box { length, half_width, half_height, .. } => {
                let Mat3 { x_axis, y_axis, z_axis } = Mat3::from_quat(eye.rotation());
                let girth = x_axis.xz().abs() * half_width + y_axis.xz().abs() * half_height;
                let axis = Rect::from_corners(
                    eye.position().xz(),
                    (eye.position() - z_axis * length).xz(),
                );
                let Some(level) = eye.level_forward() else {
                    return Rect { min: axis.min - girth, max: axis.max + girth };
                };
                axis.union_point((eye.position() + level * length).xz())
                    .inflate(half_width + half_height)
            }
            Self::Near { radius, .. } => {
                Rect::from_center_half_size(eye.feet().xz(), Vec2::splat(radius))
            }
            Self::Cone { range, .. } => {
                Rect::from_center_half_size(eye.position().xz(), Vec2::splat(range))
            }
        }
    }

    pub(super) fn check_all(zones: &[Self]) -> Result<(), String> {
        if zones.len() > MOST_ZONES {
            return Err(format!("lists more than {MOST_ZONES} zones"));
        }
        zones.iter().try_for_each(|zone| {
            let (limits, strength): (&[_], _) = match *zone {
                Self::Box { length, half_width, half_height, taper, strength } => (
                    &[
                        ("length", length, LONGEST),
                        ("half_width", half_width, LONGEST),
                        ("half_height", half_height, LONGEST),
                        ("taper", taper, LONGEST),
                    ],
                    strength,
                ),
                Self::Near { radius, height, degrees, combat_degrees, strength } => (
                    &[
                        ("radius", radius, LONGEST),
                        ("height", height, LONGEST),
                        ("degrees", degrees, 360.0),
                        ("combat_degrees", combat_degrees, 360.0),
                    ],
                    strength,
                ),
                Self::Cone { range, degrees, strength } => {
                    (&[("range", range, LONGEST), ("degrees", degrees, 360.0)], strength)
                }
            };
            match limits
                .iter()
                .chain(&[("strength", strength, 100.0)])
                .find(|(_, value, most)| !(0.0..=*most).contains(value))
            {
                Some((name, value, most)) => {
                    Err(format!("has a `{name}` of {value}; it must be from 0 to {most}"))
                }
                None => Ok(()),
            }
        })
    }
}

/// Whether `offset` lies in the cone of `degrees` in all around `axis`, which has length 1.
pub(super) fn within_angle(offset: Vec3, axis: Vec3, degrees: f32) -> bool {
    degrees >= 360.0 || offset.dot(axis) >= offset.length() * (degrees * 0.5).to_radians().cos()
}
