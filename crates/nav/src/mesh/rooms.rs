//! The mesh at a coarse grain: rooms, and the doors and links between them. It tells whether a
//! goal can be reached without searching for it.

use glam::{Vec3, Vec3Swizzles};

use super::{Barrier, Graph, NONE, Place};
use crate::{Access, LinkId, sets::Sets};

/// A room is connected polygons in the same door zones, or in none.
#[derive(Debug, Clone, Default)]
pub(crate) struct Rooms {
    room_of: Vec<u32>,
    rooms: Vec<Room>,
}

#[derive(Debug, Clone, Default)]
struct Room {
    polygons: Vec<u32>,
    exits: Vec<(u32, Option<LinkId>)>,
    island: u32,
}

/// The rooms that one query has reached.
#[derive(Debug, Clone, Default)]
pub(crate) struct Reachable {
    found: Vec<u32>,
    is_found: Vec<bool>,
}

impl Rooms {
    pub(super) fn new(graph: &Graph) -> Self {
        let mut sets = Sets::new(graph.polygons.len());
        let mut exits = Vec::new();
        for edge in graph.edges.iter().filter(|edge| edge.across != NONE) {
            if graph.doors_of(edge.polygon) != graph.doors_of(edge.across) {
                exits.push((edge.polygon, edge.across, None));
            } else if edge.polygon < edge.across {
                sets.join(edge.polygon, edge.across);
            }
        }
        exits.extend(
            graph.links.iter().map(|link| (link.from.polygon, link.to.polygon, Some(link.id))),
        );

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
        let Reachable { found, is_found } = reachable;
        found.drain(..).for_each(|room| is_found[room as usize] = false);
        is_found.resize(self.rooms.len(), false);
        let goal = self.room_of.get(to.polygon as usize);
        let start = self.room_of[from.polygon as usize];
        found.push(start);
        is_found[start as usize] = true;
        let mut done = 0;
        while let Some(&index) = found.get(done) {
            if goal == Some(&index) {
                return None;
            }
            done += 1;
            let room = &self.rooms[index as usize];
            for &(next, link) in &room.exits {
                let (here, there) = (room.polygons[0], self.rooms[next as usize].polygons[0]);
                let open = || match link {
                    Some(link) => access.may_use(link),
                    None => graph.barring_door(here, there, Barrier::Zone, access).is_none(),
                };
                if !is_found[next as usize] && open() {
                    is_found[next as usize] = true;
                    found.push(next);
                }
            }
        }
        Some(self.closest(graph, found, from, to.position))
    }

    fn closest(&self, graph: &Graph, rooms: &[u32], from: Place, target: Vec3) -> Place {
        let (mut least, mut best) = (from.position.distance_squared(target), from);
        for &polygon in rooms.iter().flat_map(|&room| &self.rooms[room as usize].polygons) {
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
