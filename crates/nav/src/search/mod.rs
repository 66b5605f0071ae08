//! Shortest ways over the mesh, at any angle.

mod any_angle;
mod flood;
mod path;
mod refract;
mod route;
mod view;
mod visibility;

use glam::{Vec2, Vec3Swizzles};

pub use flood::{Flood, Reach};
pub use path::Path;
pub(crate) use {path::ChokepointCrossing, visibility::Visibility};

use crate::{
    Access, NavMesh, Place,
    mesh::{Barrier, Reachable},
};
use any_angle::Search;
use view::{Objective, View};

/// Buffers for [`NavMesh::find_path`]. Reuse one for each thread; results never depend on it.
#[derive(Debug, Clone, Default)]
pub struct Scratch {
    search: Search,
    reachable: Reachable,
    route: route::Buffers,
}

impl NavMesh {
    /// The shortest path or, where ground has costs, about the cheapest; or if there is no route, the path to the reachable point that is closest
    /// to `to`.
    pub fn find_path(
        &self,
        scratch: &mut Scratch,
        from: Place,
        to: Place,
        access: &impl Access,
    ) -> Path {
        let graph = &self.graph;
        let Some(from) = graph.current(from) else {
            return Path::starting_at(from);
        };
        let to = graph.current(to).unwrap_or(Place::off_mesh(to.position));
        let substitute =
            self.rooms.substitute_goal(graph, &mut scratch.reachable, from, to, access);
        let goal = substitute.unwrap_or(to);
        let mut objective = Goal {
            polygon: goal.polygon,
            point: goal.position.xz(),
            distance: f32::INFINITY,
            view: None,
        };
        scratch.search.weigh(graph, access, false);
        scratch.search.run(graph, from, Barrier::Zone, access, &mut objective);
        let Some(view) = objective.view else {
            return Path::starting_at(from);
        };
        let Scratch { search, route, .. } = scratch;
        route.list_legs(graph, search, view, (goal, objective.distance));
        if search.is_weighted() {
            refract::refract(graph, &mut route.legs, access);
        }
        let mut path = route.lay_path(graph, search);
        path.complete = substitute.is_none();
        path.cost = path.length + route.surcharge(access);
        path.join_chokepoints(graph);
        path
    }
}

/// Steers a search towards one point, and keeps the best view of it.
struct Goal {
    polygon: u32,
    point: Vec2,
    distance: f32,
    view: Option<u32>,
}

impl Objective for Goal {
    fn only_goal(&self) -> Option<(u32, Vec2)> {
        Some((self.polygon, self.point))
    }
    fn limit(&self) -> f32 {
        // Equally short paths are not worth looking at.
        self.distance - 1e-4
    }

    fn beyond_point(&self, point: Vec2) -> f32 {
        point.distance(self.point)
    }

    #[inline]
    fn through_portal(&self, root: Vec2, right: Vec2, left: Vec2) -> f32 {
        // A goal on the near side is as far as its mirror image on the far side.
        let across = (left - right).perp();
        let near_side = across.dot(self.point - right).max(0.0);
        let goal = self.point - across * (2.0 * near_side / across.length_squared().max(1e-12));
        if (right - root).perp_dot(goal - root) < 0.0 {
            root.distance(right) + right.distance(self.point)
        } else if (left - root).perp_dot(goal - root) > 0.0 {
            root.distance(left) + left.distance(self.point)
        } else {
            root.distance(goal)
        }
    }

    #[inline]
    fn visit(&mut self, index: u32, view: &View) {
        if view.polygon == self.polygon
            && let Some(distance) = view.distance_to(self.point)
            && distance < self.distance
        {
            (self.distance, self.view) = (distance, Some(index));
        }
    }
}
