//! Walking distances from one place to everywhere near it.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{
    Path,
    any_angle::Search,
    refract::refract,
    route::Buffers,
    view::{Objective, View},
};
use crate::{
    Access, NavMesh, Place,
    mesh::{Barrier, Direction, NONE},
    plane::closest_on_segment,
};

/// Goals this close to the nearest, in metres, are reached too, so that ties can be seen.
const TIE: f32 = 0.01;

/// The result of [`NavMesh::flood`], and its buffers. Reuse one; results never depend on that.
#[derive(Debug, Clone, Default)]
#[doc(alias = "Dijkstra", alias = "Dijkstra map")]
pub struct Flood {
    search: Search,
    views: ViewIndex,
    stamp: u32,
}

/// How a flood got to a place.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Reach {
    /// The walking distance in metres, as seen from above, plus the full length of any links. Each
    /// metre in an area or on a link counts as its cost.
    pub distance: f32,
    /// The last corner on the way, or the source if the way is straight.
    pub via: Vec3,
}

/// Files each view under its polygon.
#[derive(Debug, Clone, Default)]
struct ViewIndex {
    limit: f32,
    direction: Direction,
    /// Sorted by polygon.
    goals: Vec<(u32, Vec2)>,
    /// For each polygon, its latest entry.
    latest: Vec<u32>,
    entries: Vec<Entry>,
}

#[derive(Debug, Clone)]
struct Entry {
    polygon: u32,
    view: u32,
    earlier: u32,
}

impl Objective for ViewIndex {
    fn direction(&self) -> Direction {
        self.direction
    }

    fn limit(&self) -> f32 {
        self.limit
    }

    fn beyond_point(&self, _: Vec2) -> f32 {
        0.0
    }

    #[inline]
    fn through_portal(&self, root: Vec2, right: Vec2, left: Vec2) -> f32 {
        root.distance(closest_on_segment(root, right, left))
    }

    #[inline]
    fn visit(&mut self, index: u32, view: &View) {
        let earlier =
            std::mem::replace(&mut self.latest[view.polygon as usize], self.entries.len() as u32);
        self.entries.push(Entry { polygon: view.polygon, view: index, earlier });
        let first = self.goals.partition_point(|goal| goal.0 < view.polygon);
        for &(_, point) in self.goals[first..].iter().take_while(|goal| goal.0 == view.polygon) {
            if let Some(distance) = view.distance_to(point) {
                self.limit = self.limit.min(distance + TIE);
            }
        }
    }
}

impl NavMesh {
    /// Finds the walking distance to every place within `max_distance` metres. A barred door stops
    /// it at the leaf itself, so someone standing against the door is still reached.
    pub fn flood(&self, flood: &mut Flood, from: Place, max_distance: f32, access: &impl Access) {
        flood.reset(self, Direction::Forwards);
        flood.run(self, from, max_distance, access);
    }

    /// Floods as far as the nearest of `goals`, and any that tie with it. Those further away are
    /// not reached.
    pub fn flood_until(
        &self,
        flood: &mut Flood,
        from: Place,
        goals: &[Place],
        access: &impl Access,
    ) {
        flood.reset(self, Direction::Forwards);
        flood.run_until(self, from, goals, access);
    }

    /// Like [`NavMesh::flood_until`], for walks that end at `to`: it finds which of `starts` has
    /// the shortest. The two differ only at one-way links. Routes still begin at `to`.
    pub fn flood_towards(
        &self,
        flood: &mut Flood,
        to: Place,
        starts: &[Place],
        access: &impl Access,
    ) {
        flood.reset(self, Direction::Backwards);
        flood.run_until(self, to, starts, access);
    }

    /// Like [`NavMesh::flood`], but the work is left for [`Flood::spread_to`] to do as it is needed.
    pub fn begin_flood(
        &self,
        flood: &mut Flood,
        from: Place,
        max_distance: f32,
        access: &impl Access,
    ) {
        flood.reset(self, Direction::Forwards);
        flood.begin(self, (from, max_distance), Barrier::Leaf, access);
    }

    /// Begins one search for many paths to a place. See [`Flood::spread_to`] and [`Flood::path_from`].
    pub fn begin_paths_to(&self, flood: &mut Flood, goal: Place, access: &impl Access) {
        flood.reset(self, Direction::Backwards);
        flood.begin(self, (goal, f32::INFINITY), Barrier::Zone, access);
    }
}

impl Flood {
    /// Goes on until it has the way to each of these places that it can reach. `access` must answer
    /// as it did when the flood was begun.
    pub fn spread_to(&mut self, mesh: &NavMesh, places: &[Place], access: &impl Access) {
        /// Metres that it spreads by at a time, and by which it goes past a place, for rounding.
        const STEP: f32 = 4.0;
        const MARGIN: f32 = 0.1;
        let source = self.search.roots.first().filter(|_| self.stamp == mesh.graph.stamp);
        let Some(source) = source.map(|it| mesh.graph.place(it.polygon, it.point)) else { return };
        let mut left: Vec<_> = places.iter().filter(|it| mesh.connected(source, **it)).collect();
        while let Some(frontier) = self.search.frontier().filter(|it| *it <= self.views.limit) {
            left.retain(|it| self.best_view(mesh, **it).is_none_or(|it| it.0 + MARGIN >= frontier));
            if left.is_empty() {
                break;
            }
            self.search.go_on(&mesh.graph, frontier + STEP, access, &mut self.views);
        }
    }

    /// Goes on through about this many more polygons, so that a later [`Self::spread_to`] has less
    /// to do. It changes none of that one's answers. `access` is as for that.
    pub fn spread_ahead(&mut self, mesh: &NavMesh, polygons: usize, access: &impl Access) {
        let enough = self.views.entries.len().saturating_add(polygons);
        while self.stamp == mesh.graph.stamp
            && self.views.entries.len() < enough
            && let Some(frontier) = self.search.frontier().filter(|it| *it <= self.views.limit)
        {
            self.search.go_on(&mesh.graph, frontier, access, &mut self.views);
        }
    }

    /// After [`NavMesh::begin_paths_to`], the path from a place that it has spread to. There is none
    /// from forbidden ground, or from right against a barred door.
    pub fn path_from(&self, mesh: &NavMesh, start: Place, access: &impl Access) -> Option<Path> {
        let (distance, view, start) = self.best_view(mesh, start)?;
        let (graph, mut buffers) = (&mesh.graph, Buffers::default());
        buffers.list_legs(graph, &self.search, view, (start, distance));
        if self.search.is_weighted() {
            refract(graph, &mut buffers.legs, access);
        }
        let mut path = buffers.lay_path_back(graph, &self.search, start);
        (path.complete, path.cost) = (true, path.length + buffers.surcharge(access));
        path.join_chokepoints(graph);
        Some(path)
    }

    /// How the flood got to a place, if it did. Nothing is reached once the mesh has changed.
    pub fn reach(&self, mesh: &NavMesh, place: Place) -> Option<Reach> {
        let (distance, view, _) = self.best_view(mesh, place)?;
        let root = &self.search.roots[self.search.views[view as usize].root as usize];
        Some(Reach { distance, via: mesh.graph.place(root.polygon, root.point).position })
    }

    /// The way from the source to a place. Empty if the flood did not get there.
    pub fn route(&self, mesh: &NavMesh, place: Place) -> Vec<Vec3> {
        self.best_view(mesh, place).map_or_else(Vec::new, |(distance, view, place)| {
            let mut buffers = Buffers::default();
            buffers.list_legs(&mesh.graph, &self.search, view, (place, distance));
            buffers.lay_path(&mesh.graph, &self.search).points().collect()
        })
    }

    fn best_view(&self, mesh: &NavMesh, place: Place) -> Option<(f32, u32, Place)> {
        let place = mesh.graph.current(place).filter(|place| place.stamp == self.stamp)?;
        let (mut least, mut best) = (f32::INFINITY, NONE);
        let mut at = *self.views.latest.get(place.polygon as usize)?;
        while let Some(entry) = self.views.entries.get(at as usize) {
            if let Some(distance) =
                self.search.views[entry.view as usize].distance_to(place.position.xz())
                && distance <= least
            {
                (least, best) = (distance, entry.view);
            }
            at = entry.earlier;
        }
        (best != NONE && least <= self.views.limit).then_some((least, best, place))
    }

    fn reset(&mut self, mesh: &NavMesh, direction: Direction) {
        self.search.clear();
        self.views.direction = direction;
        let ViewIndex { goals, latest, entries, .. } = &mut self.views;
        entries.drain(..).for_each(|entry| latest[entry.polygon as usize] = NONE);
        latest.resize(mesh.graph.polygons.len(), NONE);
        goals.clear();
        self.stamp = mesh.graph.stamp;
    }

    fn run_until(&mut self, mesh: &NavMesh, from: Place, goals: &[Place], access: &impl Access) {
        let goals = goals.iter().filter_map(|&goal| mesh.graph.current(goal));
        let possible = goals.filter(|&goal| mesh.connected(from, goal));
        self.views.goals.extend(possible.map(|goal| (goal.polygon, goal.position.xz())));
        self.views.goals.sort_unstable_by_key(|goal| goal.0);
        if !self.views.goals.is_empty() {
            self.run(mesh, from, f32::INFINITY, access);
        }
    }

    fn run(&mut self, mesh: &NavMesh, from: Place, limit: f32, access: &impl Access) {
        self.begin(mesh, (from, limit), Barrier::Leaf, access);
        self.search.go_on(&mesh.graph, f32::INFINITY, access, &mut self.views);
    }

    fn begin(
        &mut self,
        mesh: &NavMesh,
        (from, limit): (Place, f32),
        barrier: Barrier,
        access: &impl Access,
    ) {
        self.views.limit = limit;
        if let Some(from) = mesh.graph.current(from).filter(|_| limit >= 0.0) {
            self.search.weigh(&mesh.graph, access, false);
            self.search.begin(&mesh.graph, from, barrier, access, &mut self.views);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use glam::{Quat, vec3};

    use super::*;
    use crate::{BakeSettings, DoorId, Doorway, Shape, bake_level};

    /// Work is counted here, as no public figure shows it and a clock would be unreliable.
    #[test]
    fn closed_doors_in_the_open_cost_a_flood_about_what_walls_do() {
        let solid = |center, half| Arc::new(Shape::cuboid(center, half, Quat::IDENTITY).unwrap());
        let floor = solid(Vec3::NEG_Y, vec3(20.0, 1.0, 20.0));
        let doors = Vec::from_iter((1..=40_u8).map(f32::from).map(|index| Doorway {
            center: vec3(index * 13.7 % 36.0 - 18.0, 1.1, index * 0.9 - 18.4),
            half_size: vec3(0.6, 1.1, 0.07),
            rotation: Quat::IDENTITY,
        }));
        let views = |shapes: &[Arc<Shape>], doors: &[Doorway]| {
            let mut mesh = NavMesh::new(BakeSettings::default());
            mesh.update(bake_level(shapes, mesh.settings()).unwrap(), doors, &[]);
            let (mut flood, from) = (Flood::default(), mesh.locate(Vec3::ZERO, 2.0, 0.1).unwrap());
            mesh.flood(&mut flood, from, 60.0, &|_: DoorId| false);
            flood.search.views.len()
        };
        let walls = doors.iter().map(|door| solid(door.center, door.half_size));
        let among_walls = views(&Vec::from_iter(walls.chain([floor.clone()])), &[]);
        let among_doors = views(&[floor], &doors);
        assert!(among_doors < 4 * among_walls, "{among_doors} views against {among_walls}");
    }
}
