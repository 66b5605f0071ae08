//! How much light there is at a place.

use bevy::{ecs::system::SystemParam, prelude::*};
use serde::{Deserialize, Serialize};

use super::{Ambient, Lamp, LampKind, LightSettings};
use crate::{
    annotate::Annotations,
    sim::{Pose, Poses, Problems, SimId, Who},
    walls::{SightLine, Walls},
};

/// Metres within which anything can shade the sun.
const SUN_DISTANCE: f32 = 1000.0;

/// The lamps that are on this tick, in order of id. It is empty while the level is fully lit.
#[derive(Resource, Default)]
pub(super) struct Lamps {
    ambient: Option<f32>,
    core: f32,
    lit: Vec<Shining>,
}

/// A lamp, as it would shine from where it is.
pub(crate) struct Shining {
    who: Who,
    position: Vec3,
    direction: Vec3,
    kind: LampKind,
    range: f32,
    brightness: f32,
    half_angle: f32,
}

impl Shining {
    pub fn of(who: Who, lamp: &Lamp, poses: &Poses) -> Option<Self> {
        let place = || {
            poses
                .of(lamp.bulb.unwrap_or(who.entity))
                .map(|pose| (pose.translation, *pose.forward()))
        };
        let (position, direction) = lamp.held.or_else(place)?;
        let &Lamp { kind, range, degrees, .. } = lamp;
        let brightness = lamp.brightness * (1.0 - lamp.dimmed);
        let (direction, half_angle) =
            (direction.normalize_or(Vec3::NEG_Y), degrees.to_radians() / 2.0);
        Some(Self { who, position, direction, kind, range, brightness, half_angle })
    }

    /// Whether any of its light gets to a place, if nothing is in the way.
    pub fn falls_on(&self, point: Vec3) -> bool {
        self.reaching(point, 0.0).is_some_and(|(share, _)| share > 0.0)
    }

    /// What it adds at a place if nothing is in the way, and where that light comes from.
    fn reaching(&self, point: Vec3, core: f32) -> Option<(f32, Vec3)> {
        let fade = |share: f32| {
            let left = ((1.0 - share) / (1.0 - core).max(f32::EPSILON)).clamp(0.0, 1.0);
            left * left * (3.0 - 2.0 * left)
        };
        let way = point - self.position;
        let share = match self.kind {
            LampKind::Sun => return Some((self.brightness, point - self.direction * SUN_DISTANCE)),
            _ if way.length_squared() >= self.range * self.range => return None,
            LampKind::Spot if way != Vec3::ZERO => {
                fade(way.length() / self.range)
                    * fade(way.angle_between(self.direction) / self.half_angle)
            }
            _ => fade(way.length() / self.range),
        };
        (share > 0.0).then_some((share * self.brightness, self.position))
    }
}

/// The light on a character or a visual point, and when and where it was measured.
#[derive(Component, Clone, Copy, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
pub(crate) struct LightReading {
    pub level: f32,
    pub time: f64,
    pub position: Vec3,
}

/// Tells how much light there is, from 0 to 1.
#[derive(SystemParam)]
#[doc(alias = "light meter", alias = "light gem")]
pub struct Lights<'w, 's> {
    lamps: Option<Res<'w, Lamps>>,
    readings: Query<'w, 's, &'static LightReading>,
    walls: Walls<'w, 's>,
}

impl Lights<'_, '_> {
    /// The light away from any lamp. `None` if the level is fully lit.
    pub fn ambient(&self) -> Option<f32> {
        self.lamps.as_ref()?.ambient
    }

    /// The light on a `Perceivable` or a visual point, as sight last measured it.
    pub fn on(&self, target: Entity) -> f32 {
        let reading = |ambient| self.readings.get(target).map_or(ambient, |it| it.level);
        self.ambient().map_or(1.0, reading)
    }

    /// The light at a place now. It casts a ray to each lamp in range, outside the budget.
    pub fn at(&self, point: Vec3) -> f32 {
        self.measure(point, Entity::PLACEHOLDER).0
    }

    pub(crate) fn reading(&self, target: Entity) -> Option<&LightReading> {
        self.readings.get(target).ok()
    }

    /// The light on a part of `body`, and the rays that it took.
    pub(crate) fn measure(&self, point: Vec3, body: Entity) -> (f32, usize) {
        let Some((lamps, mut light)) = self.lamps.as_ref().zip(self.ambient()) else {
            return (1.0, 0);
        };
        let mut rays = 0;
        for lamp in &lamps.lit {
            let Some((share, from)) = lamp.reaching(point, lamps.core) else { continue };
            rays += 1;
            let line = self.walls.sight(point, from, &[lamp.who.entity, body], |_| true);
            if let SightLine::Clear(clarity) = line {
                light += share * clarity;
            }
            if light >= 1.0 {
                return (1.0, rays);
            }
        }
        (light, rays)
    }
}

pub(super) fn is_dark(lamps: Res<Lamps>) -> bool {
    lamps.ambient.is_some()
}

pub(super) fn list_lamps(
    ambients: Query<&Ambient>,
    placed: Query<(Entity, &SimId, &Lamp, Option<&Name>)>,
    (poses, settings, problems): (Poses, Res<LightSettings>, Res<Problems>),
    mut lamps: ResMut<Lamps>,
) {
    let brightest = ambients.iter().map(|it| it.level.max(0.0)).reduce(f32::max);
    (lamps.ambient, lamps.core) = (brightest.filter(|level| *level < 1.0), settings.core);
    lamps.lit.clear();
    if lamps.ambient.is_none() {
        return;
    }
    for (entity, &id, lamp, name) in
        placed.iter().filter(|(_, _, lamp, _)| lamp.lit && !lamp.broken)
    {
        let Some(shining) = Shining::of(Who { id, entity }, lamp, &poses) else { continue };
        let numbers = [lamp.range, lamp.brightness, lamp.degrees];
        if !(numbers.iter().all(|it| *it >= 0.0) && shining.position.is_finite()) {
            problems.report_once(("bad lamp", entity), || {
                let name = Problems::name(entity, name);
                format!("the `Lamp` of {name} has a negative or NaN number, and gives no light")
            });
            continue;
        }
        lamps.lit.push(shining);
    }
    lamps.lit.sort_unstable_by_key(|lamp| lamp.who);
}

pub(super) fn annotate(
    lamps: Res<Lamps>,
    readings: Query<(&Pose, &LightReading)>,
    mut notes: ResMut<Annotations>,
) {
    const GLOW: [u8; 4] = [255, 214, 110, 150];
    for (pose, reading) in readings.iter().filter(|_| lamps.ambient.is_some()) {
        notes.line(pose.who().entity, format_args!("Light: {:.0}%", reading.level * 100.0));
    }
    for lamp in &lamps.lit {
        match lamp.kind {
            LampKind::Point => notes.ring(lamp.position, lamp.range, GLOW),
            _ => notes.segment(lamp.position, lamp.position + lamp.direction * lamp.range, GLOW),
        }
    }
}
