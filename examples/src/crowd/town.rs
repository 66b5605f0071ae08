//! A level of rooms, full of characters who are all on the move.

use bevy::prelude::*;
use bevy_npc_senses::prelude::*;
use bevy_rapier3d::prelude::Collider;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

/// Square metres of floor for each character.
pub const FLOOR_EACH: f32 = 25.0;
/// Metres along a room's side.
const ROOM: f32 = 12.0;
const DOORWAY: f32 = 2.0;
const WALL: Vec2 = Vec2::new(0.3, 3.0);
const CRATE: Vec3 = Vec3::new(1.6, 1.1, 1.0);

/// Nobody rests, and noises carry about a room, so that trouble stays near its cause.
pub const DEFS: &str = r#"(
    interests: {
        "call": (notice_radius: 10.0),
        "gunshot": (notice_radius: 14.0),
        "explosion": (notice_radius: 10000.0, inspect_time: 2.0),
    },
    guards: { "guard": (search_time: 5.0, search_radius: 12.0) },
    sheep: { "sheep": (rest: (0.0, 0.0)) },
    gunmen: { "gunman": (rest_time: (0.1, 0.1)) },
    perceivers: { "guard": (forget_after: 12.0) },
)"#;

/// Who lives in the town.
#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum Kind {
    /// Guards on patrol, with intruders among them.
    #[default]
    Guards,
    /// Flocks, with wolves among them.
    Sheep,
    /// Wandering gunmen, with intruders among them.
    Gunmen,
}

/// A square of rooms, each with a crate, and a doorway to each neighbour.
#[derive(Resource, Clone)]
pub struct Town {
    /// Each box's centre and full size; the floor is first.
    pub boxes: Vec<(Vec3, Vec3)>,
    rooms: i32,
    rng: Pcg32,
}

impl Town {
    /// A town of the right size for so many.
    pub fn for_population(count: usize, seed: u64) -> Self {
        let rooms = ((count as f32 * FLOOR_EACH).sqrt() / ROOM).round().max(2.0) as i32;
        let mut town = Self { boxes: Vec::new(), rooms, rng: Pcg32::seed_from_u64(seed) };
        let side = town.side();
        town.boxes.push((Vec3::new(side / 2.0, -0.5, side / 2.0), Vec3::new(side, 1.0, side)));
        for (x, z) in (0..rooms).flat_map(|x| (0..rooms).map(move |z| (x, z))) {
            let corner = Vec3::new(x as f32, 0.0, z as f32) * ROOM;
            town.boxes.push((corner + Vec3::new(ROOM, CRATE.y, ROOM) / 2.0, CRATE));
            for (along, is_inner) in [(Vec3::X, z > 0), (Vec3::Z, x > 0)] {
                let gap = town.rng.random_range(1.0..ROOM - DOORWAY - 1.0);
                for (from, to) in
                    [(0.0, gap), (gap + DOORWAY, ROOM)].into_iter().filter(|_| is_inner)
                {
                    let size = along * (to - from) + along.zyx() * WALL.x + Vec3::Y * WALL.y;
                    town.boxes
                        .push((corner + along * from.midpoint(to) + Vec3::Y * WALL.y / 2.0, size));
                }
            }
        }
        town
    }

    /// Metres along its side. One corner is at the origin.
    pub fn side(&self) -> f32 {
        self.rooms as f32 * ROOM
    }

    /// A place on the floor.
    pub fn anywhere(&mut self) -> Vec3 {
        let middle = Vec3::new(self.side(), 0.0, self.side()) / 2.0;
        self.near(middle, self.rooms)
    }

    /// A place on the floor, at most so many rooms along each axis from `place`.
    pub fn near(&mut self, place: Vec3, rooms: i32) -> Vec3 {
        let home = (place.xz() / ROOM).as_ivec2().to_array();
        let room = home.map(|index| {
            self.rng.random_range((index - rooms).max(0)..=(index + rooms).min(self.rooms - 1))
        });
        loop {
            let inside = Vec2::from([(); 2].map(|()| self.rng.random_range(1.0..ROOM - 1.0)));
            if (inside - ROOM / 2.0).abs().max_element() > CRATE.x {
                return (IVec2::from(room).as_vec2() * ROOM + inside).extend(0.0).xzy();
            }
        }
    }

    /// Somewhere on the floor, facing any way.
    pub fn any_pose(&mut self) -> Transform {
        let heading = Quat::from_rotation_y(self.rng.random_range(0.0..std::f32::consts::TAU));
        Transform::from_translation(self.anywhere()).with_rotation(heading)
    }

    /// Spawns the colliders.
    pub fn build(&self, commands: &mut Commands) {
        for &(center, size) in &self.boxes {
            commands.spawn((
                Transform::from_translation(center),
                Collider::cuboid(size.x / 2.0, size.y / 2.0, size.z / 2.0),
            ));
        }
    }

    /// Spawns the characters.
    pub fn populate(&mut self, commands: &mut Commands, kind: Kind, count: usize) {
        for index in 0..count {
            let pose = self.any_pose();
            match kind {
                Kind::Guards => {
                    let stops = [
                        pose.translation,
                        self.near(pose.translation, 1),
                        self.near(pose.translation, 1),
                    ];
                    commands.spawn((Guard::default(), Patrol::through(stops), pose))
                }
                Kind::Sheep if index % 10 == 9 => commands.spawn((Wolf::default(), pose)),
                Kind::Sheep => commands.spawn((Sheep::default(), pose)),
                Kind::Gunmen => commands.spawn((Gunman::default(), pose)),
            };
        }
    }
}
