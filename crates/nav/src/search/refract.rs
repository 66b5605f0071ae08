//! Slides a path's crossings along the borders of areas, to where they cost least.

use glam::{Vec2, Vec3Swizzles};

use super::route::Leg;
use crate::{
    Access, Place,
    mesh::{FORD_SPACING, Graph},
};

const SWEEPS: usize = 3;
/// Metres. A smaller shift is not worth checking.
const SLIGHT: f32 = 0.02;

pub(super) fn refract(graph: &Graph, legs: &mut [Leg], access: &impl Access) {
    for _ in 0..SWEEPS {
        let mut saved = 0.0;
        for index in 1..legs.len() {
            let [inward, onward] = &mut legs[index - 1..=index] else { continue };
            if let Some((place, prices)) = better_crossing(graph, inward, onward, access) {
                saved += inward.price + onward.price - prices[0] - prices[1];
                (inward.to, onward.from) = (place, place);
                [inward.price, onward.price] = prices;
                (inward.views, onward.views) = (0..0, 0..0);
            }
        }
        if saved < SLIGHT {
            break;
        }
    }
}

/// A cheaper place for two legs to meet, and what each would then cost.
fn better_crossing(
    graph: &Graph,
    inward: &Leg,
    onward: &Leg,
    access: &impl Access,
) -> Option<(Place, [f32; 2])> {
    let [start, here, end] = [inward.from, onward.from, onward.to].map(|it| it.position.xz());
    let slope = |point: Vec2, way: Vec2| {
        way.dot(
            (point - start).normalize_or(way) * inward.cost
                + (point - end).normalize_or(way) * onward.cost,
        )
    };
    let way = onward.border.into_iter().find(|&way| slope(here + way * SLIGHT, way) < 0.0)?;
    let (mut low, mut high) = (SLIGHT, FORD_SPACING);
    while high - low > SLIGHT {
        let middle = low.midpoint(high);
        *(if slope(here + way * middle, way) < 0.0 { &mut low } else { &mut high }) = middle;
    }
    let point = here + way * low;
    let (polygon, first) = graph.price(inward.from.polygon, start, point, access)?;
    let (last, second) = graph.price(polygon, point, end, access)?;
    let arrives = (graph.height(last, end) - onward.to.position.y).abs() < 0.1;
    (arrives && first + second < inward.price + onward.price)
        .then(|| (graph.place(polygon, point), [first, second]))
}
