//! A level under construction, which knows its rooms and the ways between them.

use bevy::prelude::*;
use bevy_npc_senses::prelude::DoorState;
use rand::RngExt;
use rand_pcg::Pcg32;

use super::pick;
use crate::playtest::{Block, Layout, solid::Solid};

/// Metres that a place to stand keeps from any box.
const ELBOW_ROOM: f32 = 0.6;
/// Metres that it keeps from the middle of a doorway.
const OFF_THE_THRESHOLD: f32 = 1.4;

#[derive(Default)]
pub(super) struct Site {
    pub layout: Layout,
    /// One for each box of the layout.
    pub solids: Vec<Solid>,
    pub rooms: Vec<Room>,
    pub ways: Vec<Way>,
}

/// A rectangle of ground, all of whose clear places are joined.
pub(super) struct Room {
    pub area: Rect,
    /// Metres, at the corner `area.min`.
    pub height: f32,
    /// Metres of rise for each metre along X and Z.
    pub slope: Vec2,
}

/// What joins two rooms.
pub(super) struct Way {
    pub rooms: [usize; 2],
    pub middle: Vec3,
    /// The direction from the first room to the second, if it is a doorway.
    pub through: Option<Vec3>,
    /// An index into the layout's doors.
    pub door: Option<usize>,
}

impl Room {
    pub fn level(area: Rect, height: f32) -> Self {
        Self { area, height, slope: Vec2::ZERO }
    }

    pub fn ground_at(&self, point: Vec2) -> Vec3 {
        Vec3::new(point.x, self.height + self.slope.dot(point - self.area.min), point.y)
    }

    /// Any place at least `inset` metres from its edges.
    pub fn anywhere(&self, inset: f32, rng: &mut Pcg32) -> Vec3 {
        let inner = self.area.inflate(-inset);
        self.ground_at(inner.min + inner.size() * Vec2::new(rng.random(), rng.random()))
    }
}

impl Site {
    /// Open, evenly sloping ground.
    pub fn hillside(rng: &mut Pcg32) -> Self {
        let mut site = Self::default();
        let area = Rect::new(0.0, 0.0, rng.random_range(8.0..12.0), rng.random_range(14.0..20.0));
        site.add_slope(
            "floor",
            Room { area, height: 0.0, slope: Vec2::Y * rng.random_range(0.2..0.45) },
        );
        site
    }

    /// Adds a box, and numbers its name.
    pub fn add(&mut self, kind: &str, block: Block) {
        let block = Block { name: format!("{kind}{}", self.solids.len()), ..block };
        self.solids.push(Solid::of_block(&block));
        self.layout.boxes.push(block);
    }

    /// Adds a room that rises along X or along Z, and the slab that is its ground.
    pub fn add_slope(&mut self, kind: &str, room: Room) -> usize {
        const THICKNESS: f32 = 0.2;
        let (size, angle) = (room.area.size(), room.slope.length().atan());
        let (yaw, width, run) =
            if room.slope.x > 0.0 { (90.0, size.y, size.x) } else { (0.0, size.x, size.y) };
        let up = Vec3::new(-room.slope.x, 1.0, -room.slope.y).normalize();
        let slab = Block {
            center: room.ground_at(room.area.center()) - up * THICKNESS / 2.0,
            size: Vec3::new(width, THICKNESS, run / angle.cos()),
            yaw,
            pitch: -angle.to_degrees(),
            ..default()
        };
        self.add(kind, slab);
        self.rooms.push(room);
        self.rooms.len() - 1
    }

    pub fn all_rooms(&self) -> Vec<usize> {
        (0..self.rooms.len()).collect()
    }

    /// A clear place to stand in one of these rooms that `will_do`, and its room.
    pub fn place(
        &self,
        rooms: &[usize],
        rng: &mut Pcg32,
        will_do: impl Fn(Vec3) -> bool,
    ) -> Option<(usize, Vec3)> {
        const TRIES: usize = 40;
        let mut candidates = (0..TRIES).map(|_| {
            let room = pick(rooms, rng);
            (room, self.rooms[room].anywhere(ELBOW_ROOM, rng))
        });
        candidates.find(|&(_, place)| {
            self.solids.iter().all(|solid| solid.distance_to_body(place) >= ELBOW_ROOM)
                && self.ways.iter().all(|way| way.middle.distance(place) >= OFF_THE_THRESHOLD)
                && will_do(place)
        })
    }

    /// The rooms that can be walked to from one, with the doors as they start.
    pub fn reachable(&self, start: usize, has_key: bool) -> Vec<usize> {
        let is_barred = |way: &Way| {
            let door = way.door.map(|door| &self.layout.doors[door]);
            door.is_some_and(|door| {
                door.state == DoorState::Locked && !(has_key && door.key.is_some())
            })
        };
        let (mut rooms, mut next) = (vec![start], 0);
        while let Some(&room) = rooms.get(next) {
            for way in self.ways.iter().filter(|way| way.rooms.contains(&room) && !is_barred(way)) {
                rooms.extend(way.rooms.into_iter().find(|other| !rooms.contains(other)));
            }
            next += 1;
        }
        rooms
    }
}
