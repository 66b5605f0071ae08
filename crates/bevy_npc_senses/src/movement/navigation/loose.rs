//! Dynamic bodies. Agents dodge one that moves; one at rest is cut out of the mesh, with no bake.

use bevy::prelude::*;
use bevy_npc_senses_nav::{BakeSettings, Body, Volume};

use super::NavSettings;

/// A collider of a dynamic body, as it is on this tick.
pub(super) struct Loose {
    pub volume: Volume,
    pub velocity: Vec3,
    /// Metres a second at its fastest corner, or more.
    pub speed: f32,
}

/// The loose colliders, sorted against the obstacles that are in the mesh.
#[derive(Resource, Default)]
pub(super) struct LooseThings {
    pub all: Vec<Loose>,
    /// What should be cut out, from west to east.
    pub at_rest: Vec<Volume>,
    /// Those that the mesh does not hold where they are.
    pub bodies: Vec<Body>,
}

impl LooseThings {
    /// `cut` is what the mesh holds, from west to east.
    pub fn sort_out(&mut self, cut: &[Volume], size: &BakeSettings, settings: &NavSettings) {
        self.at_rest.clear();
        self.bodies.clear();
        let order = |it: &Volume| it.center.to_array();
        self.all.sort_unstable_by(|a, b| by_place(order(&a.volume), order(&b.volume)));
        for thing in &self.all {
            let (min, max) = thing.volume.bounds();
            if max.y - min.y <= size.max_step || !(max - min).is_finite() {
                continue;
            }
            let (x, slack) = (thing.volume.center.x, settings.nudge);
            let beside = cut[cut.partition_point(|it| it.center.x < x - slack)..].iter();
            let known = beside.take_while(|it| it.center.x <= x + slack).find(|it| {
                let turn = it.rotation.angle_between(thing.volume.rotation) * it.half_size.length();
                it.half_size == thing.volume.half_size
                    && it.center.distance(thing.volume.center) + turn <= slack
            });
            self.at_rest
                .extend(known.or((thing.speed < settings.rest_speed).then_some(&thing.volume)));
            if known.is_none() {
                add_bodies(&mut self.bodies, thing, min.y..max.y - size.max_step);
            }
        }
        self.at_rest.sort_unstable_by(|a, b| by_place(order(a), order(b)));
    }
}

fn by_place(a: [f32; 3], b: [f32; 3]) -> std::cmp::Ordering {
    a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])).then(a[2].total_cmp(&b[2]))
}

/// A row of upright cylinders that about covers it.
fn add_bodies(bodies: &mut Vec<Body>, thing: &Loose, heights: std::ops::Range<f32>) {
    const MOST_IN_A_ROW: f32 = 6.0;
    /// Metres. One wide body would have every walker look that far for neighbours.
    const WIDEST: f32 = 2.0;
    let Volume { center, half_size, rotation, .. } = thing.volume;
    let mut axes = Vec3::AXES.map(|axis| (rotation * (axis * half_size)).with_y(0.0));
    axes.sort_by(|a, b| b.length_squared().total_cmp(&a.length_squared()));
    let (long, short) = (axes[0].length(), axes[1].length().hypot(axes[2].length()));
    let count = (long / short).round().clamp(1.0, MOST_IN_A_ROW);
    for index in 0..count as u32 {
        bodies.push(Body {
            id: u64::MAX - bodies.len() as u64,
            position: center.with_y(heights.start)
                + axes[0] * ((2.0 * index as f32 + 1.0) / count - 1.0),
            velocity: thing.velocity,
            radius: short.hypot(long / count).min(WIDEST),
            height: heights.end - heights.start,
            walking: false,
        });
    }
}
