//! One picture of the map. Rows are arrays, to keep the page small; `page.js` names their fields.

use std::{cmp::Reverse, collections::BTreeMap};

use bevy::{ecs::system::SystemParam, prelude::*};
use serde::Serialize;

use super::{
    Followed,
    chunk::{Chunk, Word, json},
};
use crate::{
    annotate::{Rgba, Shape},
    attention::{Attention, Role},
    defs::Defs,
    faction::Faction,
    interest::{InterestDef, InterestKind, InterestPoint},
    navigation::{Door, DoorState, Navigation},
    senses::{Eye, Memory, Perceiver, PerceiverDef},
    sim::{Pose, Poses, SimId, Who},
};

/// The most shapes from behaviours that a picture holds.
const MOST_SHAPES: usize = 1000;

/// X, Y and Z in centimetres.
type Spot = [i32; 3];

pub(super) fn spot(position: Vec3) -> Spot {
    (position * 100.0).round().as_ivec3().to_array()
}

/// Degrees on the map, from X towards Z.
fn bearing(direction: Vec3) -> i16 {
    direction.xz().to_angle().to_degrees().round() as i16
}

/// Time, characters, points, doors, and what behaviours drew, with its colour.
#[derive(Serialize)]
pub(super) struct Frame(f64, Vec<Character>, Vec<Point>, Vec<Leaf>, Vec<(Figure, Word)>);

/// A ring with its radius in centimetres, a line, or a text.
#[derive(Serialize)]
#[serde(untagged)]
enum Figure {
    Ring(Spot, i32),
    Line(Spot, Spot),
    Text(Spot, String),
}

/// Id, name, faction, feet, bearing, whether it is up, senses, task and the lines of its account.
#[derive(Serialize)]
struct Character(
    SimId,
    Word,
    Word,
    Spot,
    i16,
    bool,
    Option<Senses>,
    Option<(Role, Spot)>,
    Vec<Word>,
);

/// Zones as JSON, the head's bearing, whether it is in combat, and alertness from 0 to 2.
#[derive(Serialize)]
struct Senses(Word, i16, bool, u8);

/// Def, kind, position and radius in centimetres.
#[derive(Serialize)]
struct Point(Word, InterestKind, Spot, i32);

/// A door's two ends, and its state.
#[derive(Serialize)]
struct Leaf(Spot, Spot, DoorState);

/// Reads what a [`Frame`] shows.
#[derive(SystemParam)]
pub(super) struct Scene<'w, 's> {
    characters:
        Query<'w, 's, (&'static Pose, Option<&'static Faction>, Option<&'static Attention>)>,
    senses: Query<'w, 's, (&'static Eye, &'static Perceiver, &'static Memory)>,
    points: Query<'w, 's, &'static InterestPoint>,
    doors: Query<'w, 's, (Entity, &'static SimId, &'static Door)>,
    poses: Poses<'w, 's>,
    parents: Query<'w, 's, &'static ChildOf>,
    defs: Res<'w, Defs>,
}

impl Scene<'_, '_> {
    pub fn frame(
        &self,
        time: f64,
        followed: &BTreeMap<Who, Followed>,
        most_points: usize,
        shapes: &[(Shape, Rgba)],
        chunk: &mut Chunk,
    ) -> Frame {
        let characters =
            followed.iter().filter_map(|(who, one)| self.character(*who, one, chunk)).collect();
        let mut points: Vec<_> = self.points.iter().filter(|point| point.is_live()).collect();
        points.sort_unstable_by_key(|point| Reverse(point.who()));
        let points =
            points.iter().take(most_points).map(|point| self.point(point, chunk)).collect();
        let doors = self.doors.iter().sort::<&SimId>();
        let doors = doors.filter_map(|(entity, _, door)| self.leaf(entity, door)).collect();
        let shapes = shapes.iter().take(MOST_SHAPES).map(|(shape, color)| {
            let figure = match shape {
                Shape::Ring(center, radius) => Figure::Ring(spot(*center), (radius * 100.0) as i32),
                Shape::Line(from, to) => Figure::Line(spot(*from), spot(*to)),
                Shape::Text(at, text) => Figure::Text(spot(*at), text.clone()),
            };
            (figure, chunk.word(&format!("#{:08x}", u32::from_be_bytes(*color))))
        });
        Frame(time, characters, points, doors, shapes.collect())
    }

    fn character(&self, who: Who, followed: &Followed, chunk: &mut Chunk) -> Option<Character> {
        let (pose, faction, attention) = self.characters.get(who.entity).ok()?;
        let senses = self.senses.get(who.entity).ok().map(|(eye, perceiver, memory)| {
            let zones = json(&self.defs.of::<PerceiverDef>().get(perceiver.def).zones);
            let alertness = memory.prime_suspect().map_or(0, |known| known.alertness as u8);
            Senses(chunk.word(&zones), bearing(eye.forward()), eye.in_combat(), alertness)
        });
        Some(Character(
            who.id,
            chunk.word(&followed.name),
            chunk.word(faction.map_or("", |faction| faction.0.as_str())),
            spot(pose.position()),
            bearing(pose.facing()),
            pose.is_up(),
            senses,
            attention.and_then(|mind| Some((mind.role()?, spot(mind.task()?.position)))),
            followed.account.lines().map(|line| chunk.word(line)).collect(),
        ))
    }

    fn point(&self, point: &InterestPoint, chunk: &mut Chunk) -> Point {
        let def = self.defs.of::<InterestDef>().get(point.def());
        let radius = if point.is_public() { point.radius(def) * 100.0 } else { 0.0 };
        Point(chunk.word(point.def().as_str()), def.kind, spot(point.position()), radius as i32)
    }

    fn leaf(&self, entity: Entity, door: &Door) -> Option<Leaf> {
        let doorway = door.doorway(entity, self.parents.get(entity).ok(), &self.poses)?;
        let (center, size) = (doorway.center, doorway.half_size);
        let half = doorway.rotation * (size * if size.x > size.z { Vec3::X } else { Vec3::Z });
        Some(Leaf(spot(center + half), spot(center - half), door.state()))
    }
}

/// The navmesh as it last was.
#[derive(Default, Serialize)]
pub(super) struct Floor {
    #[serde(skip)]
    revision: Option<u64>,
    polygons: Vec<Vec<Spot>>,
    edges: Vec<[Spot; 2]>,
}

impl Floor {
    pub fn update(&mut self, navigation: &Navigation) {
        let revision = Some(navigation.revision());
        if let Some(mesh) = navigation.mesh().filter(|_| self.revision != revision) {
            *self = Self {
                revision,
                polygons: mesh
                    .polygons()
                    .map(|all| all.iter().copied().map(spot).collect())
                    .collect(),
                edges: mesh.walls().map(|edge| [edge.a, edge.b].map(spot)).collect(),
            };
        }
    }
}
