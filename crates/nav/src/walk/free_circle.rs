//! A circle of level ground round a walker. Steps inside it need no look at the mesh, which in a
//! large level would be a cache miss for every walker on every tick.

use glam::{Vec2, Vec3Swizzles};

use crate::{Place, mesh::Graph};

/// It lies inside one polygon, and in no door's zone. The default holds nothing.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct FreeCircle {
    stamp: u32,
    polygon: u32,
    center: Vec2,
    radius: f32,
}

/// It is a cache, and changes no result.
impl PartialEq for FreeCircle {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl FreeCircle {
    pub fn around(graph: &Graph, place: Place) -> Self {
        let (center, polygon) = (place.position.xz(), place.polygon);
        if graph.polygons[polygon as usize].level != Some(place.position.y)
            || !graph.doors_of(polygon).is_empty()
        {
            return Self::default();
        }
        let depths = graph.edges_of(polygon).iter().map(|edge| edge.depth(center));
        let radius = depths.fold(f32::MAX, f32::min) - 2.0 * graph.tolerance;
        Self { stamp: graph.stamp, polygon, center, radius }
    }

    /// Whether it holds everywhere within `reach` metres of a place, on this mesh.
    #[inline(always)]
    pub fn holds(&self, graph: &Graph, place: Place, reach: f32) -> bool {
        let room = self.radius - reach;
        (self.stamp, self.stamp, self.polygon) == (graph.stamp, place.stamp, place.polygon)
            && room > 0.0
            && self.center.distance_squared(place.position.xz()) < room * room
    }
}
