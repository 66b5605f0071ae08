//! The mesh at a coarse grain: rooms, and the doors and links between them. It tells whether a
//! goal can be reached without searching for it.

use glam::{Vec3, Vec3Swizzles};

use super::{Barrier, Direction, Graph, NONE, NavMesh, Place, chokepoints::NARROW};
use crate::{Access, DoorId, LinkId, sets::Sets};

/// A room is connected polygons in the same door zones and areas, or in none.
#[derive(Debug, Clone, Default)]
pub(crate) struct Rooms {
    room_of: Vec<u32>,
    rooms: Vec<Room>,
}

#[derive(Debug, Clone, Default)]
struct Room {
    polygons: Vec<u32>,
    /// Each neighbour, and the index of the directed link to it if it is not reached on foot.
    exits: Vec<(u32, Option<usize>)>,
    island: u32,
    /// The lowest and highest ground on its island, on the room that stands for that.
    heights: Option<(f32, f32)>,
}

/// The rooms that one query has reached.
#[derive(Debug, Clone, Default)]
pub(crate) struct Reachable {
    found: Vec<u32>,
    is_found: Vec<bool>,
}

/// The result of [`NavMesh::no_way_back`]. The default holds nothing.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct NoWayBack {
    /// Doors that would shut a walker out once it was through, sorted.
    pub doors: Vec<DoorId>,
    /// One-way links that would, sorted.
    pub links: Vec<LinkId>,
}

impl NavMesh {
    /// Whether all the ground that is joined to a place is flat, and within `step` metres of one height.
    pub fn is_level_around(&self, place: Place, step: f32) -> bool {
        let island = self.graph.current(place).map(|place| self.rooms.island_of(place.polygon));
        let heights = island.and_then(|island| self.rooms.rooms[island as usize].heights);
        heights.is_some_and(|(low, high)| high - low <= step)
    }

    /// The doors and links that someone at `from` must keep out of, if it is to be able to walk
    /// to `home` afterwards with `access`. There are none for one who is cut off already.
    pub fn no_way_back(&self, from: Place, home: Place, access: &impl Access) -> NoWayBack {
        let (graph, rooms, mut traps) = (&self.graph, &self.rooms, NoWayBack::default());
        let Some((from, home)) = graph.current(from).zip(graph.current(home)) else {
            return traps;
        };
        let mut safe = Reachable::default();
        rooms.spread(graph, &mut safe, home, None, Direction::Backwards, access);
        if !safe.is_found[rooms.room_of[from.polygon as usize] as usize] {
            return traps;
        }
        for &room in &safe.found {
            let exits = rooms.rooms[room as usize].exits.iter();
            for &(next, link) in exits.filter(|(next, _)| !safe.is_found[*next as usize]) {
                match link.map(|index| &graph.links[index]) {
                    Some(link) => {
                        traps.links.extend(link.leads(Direction::Forwards).then_some(link.id))
                    }
                    None => traps.doors.extend(rooms.barring_door(graph, next, room, access)),
                }
            }
        }
        traps.doors.sort_unstable();
        traps.doors.dedup();
        traps.links.sort_unstable();
        traps
    }
}

impl Rooms {
    pub(super) fn new(graph: &Graph) -> Self {
        let mut sets = Sets::new(graph.polygons.len());
        let mut exits = Vec::new();
        for edge in graph.edges.iter().filter(|edge| edge.across != NONE) {
            if edge.is_border || graph.doors_of(edge.polygon) != graph.doors_of(edge.across) {
                exits.push((edge.polygon, edge.across, None));
            } else if edge.polygon < edge.across {
                sets.join(edge.polygon, edge.across);
            }
        }
        let links = graph.links.iter().enumerate();
        exits.extend(links.map(|(index, link)| (link.from.polygon, link.to.polygon, Some(index))));

        let Self { mut room_of, mut rooms } = Self::default();
        for polygon in 0..graph.polygons.len() as u32 {
            let room = room_of.get(sets.find(polygon) as usize).copied().unwrap_or_else(|| {
                rooms.push(Room::default());
                rooms.len() as u32 - 1
            });
            room_of.push(room);
            rooms[room as usize].polygons.push(polygon);
        }
        let mut islands = Sets::new(rooms.len());
        for (from, to, link) in exits {
            let (from, to) = (room_of[from as usize], room_of[to as usize]);
            islands.join(from, to);
            rooms[from as usize].exits.push((to, link));
        }
        for (index, room) in (0..).zip(&mut rooms) {
            room.island = islands.find(index);
            room.exits.sort_unstable();
            room.exits.dedup();
        }
        for (polygon, room) in graph.polygons.iter().zip(&room_of) {
            let (low, high) = polygon.level.map_or((f32::MIN, f32::MAX), |level| (level, level));
            let island = rooms[*room as usize].island as usize;
            let span = rooms[island].heights.get_or_insert((low, high));
            *span = (span.0.min(low), span.1.max(high));
        }
        Self { room_of, rooms }
    }

    pub fn island_of(&self, polygon: u32) -> u32 {
        self.rooms[self.room_of[polygon as usize] as usize].island
    }

    /// `None` if `to` can be reached from `from`; otherwise the closest place to it that can.
    pub fn substitute_goal(
        &self,
        graph: &Graph,
        reachable: &mut Reachable,
        from: Place,
        to: Place,
        access: &impl Access,
    ) -> Option<Place> {
        let is_forbidden = to.polygon != NONE && graph.is_forbidden(to.polygon, access);
        let until = (!is_forbidden).then_some(to);
        if self.spread(graph, reachable, from, until, Direction::Forwards, access) {
            return None;
        }
        let closest = self.closest(graph, &reachable.found, from, to.position, access);
        // Its whole body keeps out of the fire, not just its middle.
        let back =
            (closest.position - to.position).xz().normalize_or_zero() * graph.narrow / NARROW;
        Some(if is_forbidden { graph.slide(closest, back, access).0 } else { closest })
    }

    /// Finds the rooms that can be walked to from a place or, going backwards, from which it can
    /// be walked to. It stops, and returns true, on coming to `until`.
    fn spread(
        &self,
        graph: &Graph,
        Reachable { found, is_found }: &mut Reachable,
        from: Place,
        until: Option<Place>,
        direction: Direction,
        access: &impl Access,
    ) -> bool {
        found.drain(..).for_each(|room| is_found[room as usize] = false);
        is_found.resize(self.rooms.len(), false);
        let goal = until.and_then(|place| self.room_of.get(place.polygon as usize));
        let start = self.room_of[from.polygon as usize];
        found.push(start);
        is_found[start as usize] = true;
        let mut done = 0;
        while let Some(&room) = found.get(done) {
            if goal == Some(&room) {
                return true;
            }
            done += 1;
            for &(next, link) in &self.rooms[room as usize].exits {
                let (from, to) = match direction {
                    Direction::Forwards => (room, next),
                    Direction::Backwards => (next, room),
                };
                let open = || match (link.map(|index| &graph.links[index]), direction) {
                    (Some(link), _) => link.leads(direction) && access.may_use(link.id),
                    (None, _) => self.barring_door(graph, from, to, access).is_none(),
                };
                let [here, there] = [from, to].map(|it| self.rooms[it as usize].polygons[0]);
                if !is_found[next as usize] && open() && !graph.is_trespass(here, there, access) {
                    is_found[next as usize] = true;
                    found.push(next);
                }
            }
        }
        false
    }

    fn barring_door(
        &self,
        graph: &Graph,
        from: u32,
        to: u32,
        access: &impl Access,
    ) -> Option<DoorId> {
        let [from, to] = [from, to].map(|room| self.rooms[room as usize].polygons[0]);
        graph.barring_door(from, to, Barrier::Zone, access)
    }

    /// One who starts against a barred door or in a forbidden area is given a place clear of it, if
    /// there is one.
    fn closest(
        &self,
        graph: &Graph,
        rooms: &[u32],
        from: Place,
        target: Vec3,
        access: &impl Access,
    ) -> Place {
        let is_clear = |polygon| {
            graph.shut_door_at(polygon, access).is_none() && !graph.is_forbidden(polygon, access)
        };
        let (mut least, mut best) = (f32::INFINITY, from);
        if is_clear(from.polygon) {
            least = from.position.distance_squared(target);
        }
        let rooms = rooms.iter().map(|&room| &self.rooms[room as usize].polygons);
        for &polygon in rooms.filter(|polygons| is_clear(polygons[0])).flatten() {
            if graph.gap_to_bounds(polygon, target).length_squared() < least {
                let place = graph.place(polygon, graph.closest_in(polygon, target.xz()));
                if place.position.distance_squared(target) < least {
                    (least, best) = (place.position.distance_squared(target), place);
                }
            }
        }
        best
    }
}
