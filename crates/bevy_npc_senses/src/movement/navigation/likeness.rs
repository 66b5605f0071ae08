//! Tells whether two sets of triangles are the same but for rounding. A hash cannot: sines and cosines
//! differ in their last bits between platforms, and so do the corners of what is curved or turned.

use bevy::math::DVec3;
use bevy_npc_senses_nav::Shape;
use serde::{Deserialize, Serialize};

/// Radians a metre. They are part of the format of baked files.
const WAVES: [[f64; 3]; 8] = [
    [7.13, 2.39, -2.71],
    [-3.07, 6.91, 2.53],
    [2.23, -3.31, 6.97],
    [-5.41, -4.79, 3.37],
    [4.43, 5.03, 4.39],
    [1.27, -7.51, -2.41],
    [-6.37, 1.09, -4.73],
    [3.59, 0.83, -7.09],
];
/// About the length of each.
const WAVE_LENGTH: f64 = 8.0;
/// The share of its distance from the origin, taken as at least 10 m, that rounding may move a point by.
const ROUNDING: f64 = 1e-6;
/// With more room than this for rounding, a real change might hide in it.
const MOST_SLACK: f64 = 0.5;

/// Sums of waves over some points. Rounding moves them a little, and any real change a lot.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Likeness {
    sums: [f64; 8],
    /// The sum of the squares of the metres that rounding may have moved each point.
    spread: f64,
}

impl Likeness {
    pub fn of(shape: &Shape) -> Self {
        let faces = shape
            .triangles()
            .iter()
            .map(|it| it.map(|index| shape.vertices()[index as usize].as_dvec3()));
        if !shape.is_convex() {
            // The weights differ, so that a face that is turned over shows.
            return faces.map(|[a, b, c]| Self::at(0.5 * a + 0.3 * b + 0.2 * c)).sum();
        }
        // Which corners and faces a hull has is up to rounding too, so this takes its extent and its area.
        let center = shape.bounds().0.midpoint(shape.bounds().1).as_dvec3();
        let extent = |way: DVec3| {
            let reaches = shape.vertices().iter().map(|it| (it.as_dvec3() - center).dot(way));
            way * reaches.fold(0.0, f64::max)
        };
        let ways = WAVES.map(|it| DVec3::from(it).normalize()).into_iter().flat_map(|it| [it, -it]);
        let area: f64 = faces.map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum();
        ways.map(extent).chain([DVec3::Y * area.sqrt()]).map(|it| Self::at(center + it)).sum()
    }

    fn at(point: DVec3) -> Self {
        let sums = WAVES.map(|wave| (DVec3::from(wave).dot(point) + 1.0).sin());
        Self { sums, spread: (ROUNDING * point.length().max(10.0)).powi(2) }
    }

    pub fn matches(&self, other: &Self) -> bool {
        let slack = 3.0 * WAVE_LENGTH * self.spread.min(other.spread).sqrt();
        slack < MOST_SLACK && self.sums.iter().zip(other.sums).all(|(a, b)| (a - b).abs() <= slack)
    }
}

impl std::iter::Sum for Likeness {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |sum, part| Self {
            sums: std::array::from_fn(|index| sum.sums[index] + part.sums[index]),
            spread: sum.spread + part.spread,
        })
    }
}
