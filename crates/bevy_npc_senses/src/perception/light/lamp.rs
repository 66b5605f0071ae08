//! What a level places to light itself.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    defs::{apply, documented},
    sim::{Outbox, SimId},
};

/// The light that there is everywhere. It darkens the level for as long as its entity is there; of
/// several, the brightest counts.
#[derive(Component, Clone, Copy, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(SimId)]
#[non_exhaustive]
pub struct Ambient {
    /// From 0, pitch dark, to 1.
    pub level: f32,
}

impl Ambient {
    /// This much light, from 0 to 1.
    pub fn new(level: f32) -> Self {
        Self { level }
    }
}

/// Which way a [`Lamp`] shines.
#[apply(documented)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[reflect(Default)]
#[non_exhaustive]
pub enum LampKind {
    /// Every way.
    #[default]
    Point,
    /// In a cone along its negative Z.
    Spot,
    /// Along its negative Z, from far away and without fading.
    Sun,
}

/// Adds light wherever its ray is clear. Glass, characters and its own colliders cast no shadow.
#[derive(Component, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(Transform, SimId)]
pub struct Lamp {
    /// Which way it shines.
    pub kind: LampKind,
    /// Whether it is on.
    pub lit: bool,
    /// Set it when the lamp is shot out or smashed. It goes out, and nobody lights it again.
    #[serde(default)]
    #[reflect(default)]
    pub broken: bool,
    /// Metres at which its light is gone, whatever its scale.
    pub range: f32,
    /// The light that it adds close by, from 0 to 1.
    pub brightness: f32,
    /// A spot's whole opening angle.
    pub degrees: f32,
    #[reflect(ignore)]
    pub(super) held: Option<(Vec3, Vec3)>,
    #[reflect(ignore)]
    was_lit: Option<bool>,
    /// The share of its brightness that the light which it follows lacks.
    #[serde(skip)]
    #[reflect(ignore)]
    pub(super) dimmed: f32,
    /// The child that has that light.
    #[serde(skip)]
    #[reflect(ignore)]
    pub(super) bulb: Option<Entity>,
}

impl Default for Lamp {
    fn default() -> Self {
        Self::point(8.0)
    }
}

impl Lamp {
    /// A bulb or a flame that carries `range` metres.
    pub fn point(range: f32) -> Self {
        let kind = LampKind::Point;
        Self {
            kind,
            lit: true,
            broken: false,
            range,
            brightness: 1.0,
            degrees: 60.0,
            held: None,
            was_lit: None,
            dimmed: 0.0,
            bulb: None,
        }
    }

    /// A cone of `degrees` in all, `range` metres long.
    pub fn spot(range: f32, degrees: f32) -> Self {
        Self { kind: LampKind::Spot, degrees, ..Self::point(range) }
    }

    /// The sun or the moon, with a brightness from 0 to 1.
    pub fn sun(brightness: f32) -> Self {
        Self { kind: LampKind::Sun, brightness, ..default() }
    }

    /// Has it shine from this place and in this direction in the world, and not from its transform,
    /// as a torch in a hand does.
    pub fn hold(&mut self, position: Vec3, direction: Vec3) {
        self.held = Some((position, direction));
    }

    /// Where it is held and which way it points, if it is.
    pub fn held(&self) -> Option<(Vec3, Vec3)> {
        self.held
    }
}

/// A lamp that is not held has been lit or put out.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct LampSwitched {
    /// The lamp.
    pub lamp: Entity,
    /// Whether it is on now.
    pub lit: bool,
}

pub(super) fn announce(
    mut lamps: Query<(Entity, &SimId, &mut Lamp), Changed<Lamp>>,
    mut switched: MessageWriter<LampSwitched>,
) {
    let mut outbox = Outbox::default();
    for (entity, &id, mut lamp) in &mut lamps {
        if lamp.broken && lamp.lit {
            lamp.lit = false;
        }
        let (lit, lamp) = (lamp.lit, lamp.bypass_change_detection());
        if lamp.was_lit.replace(lit) == Some(!lit) && lamp.held.is_none() {
            outbox.push(id, LampSwitched { lamp: entity, lit });
        }
    }
    switched.write_batch(outbox.drain());
}
