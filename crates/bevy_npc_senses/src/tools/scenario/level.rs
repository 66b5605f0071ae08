//! A level made of boxes, stairs, doors and meshes, and how it is spawned.

use std::path::PathBuf;

use bevy::prelude::*;
use bevy_npc_senses_defs::Node;
use bevy_npc_senses_nav::{Shape, Volume};
use serde::{Deserialize, Serialize};

use super::fittings::Fittings;
use crate::{
    defs::{DefName, apply, documented},
    evidence::Expected,
    navigation::{Called, Door, DoorState, LinkKind, LinkMover, NavLink, Shuttle},
    physics::{BodyKind, PhysicsEngine, SavedShape},
    sim::SimId,
    walls::{Glass, Soundproof, Veil},
};

/// Metres that one step of a flight of stairs rises at most.
const RISER: f32 = 0.18;

/// A level, as read from a `*.level.ron` file or a mesh.
#[derive(Clone, Debug, Default)]
pub struct Level {
    pub(super) boxes: Vec<Block>,
    pub(super) doors: Vec<DoorEntry>,
    pub(super) links: Vec<LinkEntry>,
    pub(super) markers: Vec<Marker>,
    pub(super) meshes: Vec<Shape>,
    pub(super) fittings: Fittings,
    /// Each faction that it names, and where. Only defs can tell whether there is such a one.
    pub(super) factions: Vec<(DefName, Node)>,
    /// The place of each door, link and panel, and of a scenario's actors, and where it is written.
    pub(super) written: Vec<(Vec3, Node)>,
    /// See [`Self::files`].
    pub(super) files: Vec<PathBuf>,
}

/// What a box is made of.
#[apply(documented)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
#[serde(rename = "Material")]
pub enum BlockMaterial {
    /// It blocks sight and muffles sound.
    #[default]
    Solid,
    /// It can be seen through.
    Glass,
    /// No sound passes through it.
    Soundproof,
    /// Smoke or foliage that can be walked through, with the share of sight that gets through.
    Veil(f32),
}

/// On each box and door that a [`Level`] spawns, for the game to draw it by.
#[derive(Component, Clone, Copy, Debug, Reflect)]
#[reflect(Component)]
#[non_exhaustive]
pub struct LevelBlock {
    /// Its full size, in metres.
    pub size: Vec3,
    /// Its colour.
    pub color: Color,
    /// What it is made of.
    pub material: BlockMaterial,
}

/// A named place, for the game to put something at.
#[apply(documented)]
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Marker {
    /// Its name. Several markers may share one, as the stops of a patrol do.
    pub name: String,
    /// Where it is.
    pub at: Vec3,
    /// A direction; negative Z if left out.
    #[serde(default = "forward")]
    pub facing: Vec3,
}

impl Marker {
    /// Standing upright at the marker, and facing its way.
    pub fn transform(&self) -> Transform {
        Transform::from_translation(self.at).looking_to(self.facing.with_y(0.0), Vec3::Y)
    }
}

pub(super) fn forward() -> Vec3 {
    Vec3::NEG_Z
}

fn grey() -> (f32, f32, f32) {
    (0.6, 0.6, 0.6)
}

#[apply(documented)]
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Block {
    /// What the timeline and explanations call it.
    #[serde(default)]
    pub name: String,
    /// The position of its middle.
    pub center: Vec3,
    /// Its full size, in metres.
    pub size: Vec3,
    /// Degrees that it is turned about the vertical.
    #[serde(default)]
    yaw: f32,
    /// Degrees that it is tilted, as for a ramp.
    #[serde(default)]
    pitch: f32,
    /// What it lets through.
    #[serde(default)]
    pub material: BlockMaterial,
    /// Whether its state at the start is how it should be, so that a change is evidence.
    #[serde(default)]
    expected: bool,
    /// Its red, green and blue, each from 0 to 1.
    #[serde(default = "grey")]
    color: (f32, f32, f32),
    /// Whether physics moves it, as a loose crate.
    #[serde(default)]
    pub dynamic: bool,
    /// Makes it go to and fro, as a lift.
    #[serde(default)]
    pub moves: Option<Shuttling>,
}

/// How a box goes to and fro.
#[apply(documented)]
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Shuttling {
    /// The other end of its way.
    pub to: Vec3,
    /// Metres a second.
    #[serde(default)]
    pub speed: Option<f32>,
    /// Seconds that it stands at each end.
    #[serde(default)]
    pub wait: Option<f32>,
    /// Whether it stands until someone calls it.
    #[serde(default)]
    pub called: bool,
}

#[apply(documented)]
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Stairs {
    /// What the timeline and explanations call it.
    #[serde(default)]
    pub name: String,
    /// The middle of one end.
    pub from: Vec3,
    /// The middle of the other end.
    pub to: Vec3,
    /// Metres across.
    pub width: f32,
    /// Its red, green and blue, each from 0 to 1.
    #[serde(default = "grey")]
    color: (f32, f32, f32),
}

#[apply(documented)]
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct DoorEntry {
    /// What the timeline and explanations call it.
    #[serde(default)]
    pub name: String,
    /// The position of its middle.
    pub center: Vec3,
    /// Its full size, in metres.
    pub size: Vec3,
    /// Degrees that it is turned about the vertical.
    #[serde(default)]
    pub yaw: f32,
    /// Whether it starts open, closed or locked.
    #[serde(default)]
    pub state: DoorState,
    /// The key that unlocks it.
    #[serde(default)]
    key: Option<DefName>,
    /// Whether its state at the start is how it should be, so that a change is evidence.
    #[serde(default)]
    expected: bool,
    /// Its red, green and blue, each from 0 to 1.
    #[serde(default = "grey")]
    color: (f32, f32, f32),
}

#[apply(documented)]
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct LinkEntry {
    /// What explanations call it.
    #[serde(default)]
    name: String,
    /// Where it starts.
    pub from: Vec3,
    /// Where it ends.
    pub to: Vec3,
    /// Whether it leads only from `from` to `to`.
    #[serde(default)]
    pub one_way: bool,
    /// How it is crossed, such as `"ladder"` or `"lift"`.
    #[serde(default)]
    kind: DefName,
    /// What its length is multiplied by when a path is chosen, from 1 to 1000.
    #[serde(default)]
    pub cost: Option<f32>,
}

impl DoorEntry {
    pub fn name(&self) -> &str {
        if self.name.is_empty() { "door" } else { &self.name }
    }
}

impl LinkEntry {
    /// `None` for a plain link.
    fn kind(&self) -> Option<LinkKind> {
        let mover = if self.kind == "lift" { LinkMover::Platform } else { LinkMover::Library };
        let kind = LinkKind::named(self.kind).with_cost(self.cost.unwrap_or(1.0)).moved_by(mover);
        (kind != LinkKind::default()).then_some(kind)
    }
}

impl Block {
    pub fn volume(&self) -> Volume {
        Volume::new(self.center, self.size / 2.0, self.transform().rotation)
    }

    pub fn transform(&self) -> Transform {
        let rotation = Quat::from_rotation_y(self.yaw.to_radians())
            * Quat::from_rotation_x(self.pitch.to_radians());
        Transform::from_translation(self.center).with_rotation(rotation)
    }

    fn spawn<'a>(&self, commands: &'a mut Commands) -> EntityCommands<'a> {
        let (red, green, blue) = self.color;
        let look = LevelBlock {
            size: self.size,
            color: Color::srgb(red, green, blue),
            material: self.material,
        };
        let name =
            Name::new(if self.name.is_empty() { "box".to_owned() } else { self.name.clone() });
        let kind = match (self.moves, self.dynamic) {
            (Some(_), _) => BodyKind::Kinematic,
            (_, true) => BodyKind::Dynamic,
            _ => BodyKind::Fixed,
        };
        let shape = SavedShape::Cuboid { half_size: self.size / 2.0 };
        let is_sensor = matches!(self.material, BlockMaterial::Veil(_));
        let mut entity = commands.spawn((name, self.transform(), look));
        entity.queue(move |mut entity: EntityWorldMut| {
            shape.give_to(&mut entity);
            engine_of(&entity).give_body(&mut entity, kind, is_sensor);
        });
        entity
    }
}

impl Stairs {
    /// Each step is a box that reaches down to the foot of the flight.
    pub fn steps(&self) -> impl Iterator<Item = Block> {
        let (foot, top) =
            if self.from.y <= self.to.y { (self.from, self.to) } else { (self.to, self.from) };
        let (run, rise) = ((top - foot).with_y(0.0), top.y - foot.y);
        let count = (rise / RISER).ceil();
        (0..count as u32).map(move |step| {
            let height = rise * (step as f32 + 1.0) / count;
            Block {
                name: self.name.clone(),
                center: foot + run * (step as f32 + 0.5) / count + Vec3::Y * height / 2.0,
                size: Vec3::new(self.width, height, run.length() / count),
                yaw: run.x.atan2(run.z).to_degrees(),
                pitch: 0.0,
                material: BlockMaterial::Solid,
                expected: false,
                color: self.color,
                dynamic: false,
                moves: None,
            }
        })
    }
}

impl Level {
    /// The first marker of this name.
    pub fn marker(&self, name: &str) -> Option<&Marker> {
        self.markers.iter().find(|marker| marker.name == name)
    }

    /// Every marker, in the order written.
    pub fn markers(&self) -> &[Marker] {
        &self.markers
    }

    /// Spawns its colliders, doors, links, lamps and the rest, each with a `Name`, and returns them.
    pub fn spawn(&self, commands: &mut Commands) -> Vec<Entity> {
        let mut spawned = Vec::new();
        for block in &self.boxes {
            let mut entity = block.spawn(commands);
            match block.material {
                BlockMaterial::Solid => &mut entity,
                BlockMaterial::Glass => entity.insert(Glass),
                BlockMaterial::Soundproof => entity.insert(Soundproof),
                BlockMaterial::Veil(clarity) => entity.insert(Veil { clarity }),
            };
            if block.dynamic {
                entity.insert(SimId::default());
            }
            if let Some(Shuttling { to, speed, wait, called }) = block.moves {
                let mut shuttle = Shuttle::between(block.center, to);
                (shuttle.speed, shuttle.wait) =
                    (speed.unwrap_or(shuttle.speed), wait.unwrap_or(shuttle.wait));
                entity.insert(shuttle);
                entity.insert_if(Called::default(), || called);
            }
            spawned.push(entity.insert_if(Expected::default(), || block.expected).id());
        }
        for entry @ &DoorEntry { center, size, yaw, state, key, expected, color, .. } in &self.doors
        {
            let leaf = Block {
                name: entry.name().to_owned(),
                center,
                size,
                yaw,
                pitch: 0.0,
                material: BlockMaterial::Solid,
                expected,
                color,
                dynamic: false,
                moves: None,
            };
            let mut door = Door::new(size, state);
            door.key = key;
            let mut entity = leaf.spawn(commands);
            entity.insert(door);
            spawned.push(entity.insert_if(Expected::default(), || expected).id());
        }
        for link in &self.links {
            let join = if link.one_way { NavLink::one_way } else { NavLink::two_way };
            let mut entity =
                commands.spawn((Name::new(link.name.clone()), join(link.from, link.to)));
            link.kind().into_iter().for_each(|kind| _ = entity.insert(kind));
            spawned.push(entity.id());
        }
        for mesh in self.meshes.clone() {
            let mut entity = commands.spawn((Name::new("level mesh"), Transform::IDENTITY));
            entity.queue(move |mut entity: EntityWorldMut| {
                engine_of(&entity).give_triangles(&mut entity, &mesh);
                engine_of(&entity).give_body(&mut entity, BodyKind::Fixed, false);
            });
            spawned.push(entity.id());
        }
        spawned.extend(self.fittings.spawn(commands));
        spawned
    }
}

fn engine_of(entity: &EntityWorldMut) -> PhysicsEngine {
    PhysicsEngine::of(entity.world()).unwrap_or_default()
}
