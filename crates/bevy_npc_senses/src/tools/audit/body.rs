//! The sneak's solid body: whether it fits at a place, and can walk to another. It asks the
//! colliders, never the navmesh. The survey and the proof both go through here.

use bevy::prelude::*;
use bevy_npc_senses_nav::{BakeSettings, Doorway};
use smallvec::SmallVec;

use crate::walls::Walls;

/// Metres by which the survey widens the body, as a played walk cuts its corners a little.
const MARGIN: f32 = 0.02;
/// Metres by which a step may be over the highest, for rounding.
const SLACK: f32 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stance {
    Upright,
    Crouched,
}

/// What stops a body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Hindrance {
    Solid(Entity),
    NoFloor,
}

/// Level offsets in eight directions: half of this many metres, and then all.
fn rings(metres: f32) -> impl Iterator<Item = Vec3> {
    let way = |it: u8| Quat::from_rotation_y(f32::from(it) * std::f32::consts::FRAC_PI_4) * Vec3::X;
    [0.5, 1.0].into_iter().flat_map(move |share| (0..8).map(move |it| way(it) * metres * share))
}

/// A column of balls, from a step's height up. Metres.
#[derive(Clone, Copy, Debug)]
pub(super) struct Body {
    pub radius: f32,
    pub height: f32,
    pub step: f32,
    /// The upward part of the steepest floor's normal.
    steepest: f32,
    crouch_stature: f32,
    /// False for the survey, whose sneak opens doors.
    meets_doors: bool,
}

impl Body {
    /// Of the size that a mesh is baked for. A mesh keeps that far from walls only to within a cell.
    pub fn of(size: &BakeSettings, crouch_stature: f32) -> Self {
        Self {
            radius: size.agent_radius - size.cell_size / 2.0,
            height: size.agent_height,
            step: size.max_step + SLACK,
            steepest: size.max_slope_degrees.to_radians().cos(),
            crouch_stature,
            meets_doors: true,
        }
    }

    pub fn for_survey(self) -> Self {
        Self { radius: self.radius + MARGIN, meets_doors: false, ..self }
    }

    fn balls(&self, feet: Vec3, stance: Stance) -> SmallVec<[Vec3; 8]> {
        let stature = if stance == Stance::Crouched { self.crouch_stature } else { 1.0 };
        let high = self.height * stature - self.radius;
        let low = high.min(self.step + self.radius).max(self.radius + SLACK);
        let gaps = ((high - low) / self.radius).ceil().max(1.0);
        (0..=gaps as u32).map(|it| feet + Vec3::Y * low.lerp(high, it as f32 / gaps)).collect()
    }

    /// The height of the floor within `reach` metres above or below these feet.
    fn floor(&self, walls: &Walls, feet: Vec3, reach: f32) -> Option<f32> {
        let under = |aside: Vec3| {
            let surface = walls.surface_below(feet + aside + Vec3::Y * reach, 2.0 * reach);
            let (height, _) = surface.filter(|(_, normal)| normal.y.abs() >= self.steepest)?;
            // So that a route's file has 0, and not -0.00000003.
            Some((height * 1e4).round() / 1e4 + 0.0)
        };
        // A foot spans a crack.
        let across = |axis: Vec3| {
            let aside = axis * self.radius / 2.0;
            Some(under(aside)?.max(under(-aside)?))
        };
        under(Vec3::ZERO).or_else(|| across(Vec3::X)).or_else(|| across(Vec3::Z))
    }

    pub fn fits(&self, walls: &Walls, feet: Vec3, stance: Stance) -> Result<(), Hindrance> {
        let solid = walls.solid_near(&self.balls(feet, stance), self.radius, self.meets_doors);
        solid.map_or(Ok(()), |it| Err(Hindrance::Solid(it)))
    }

    /// The places at which it is tried between two, the last included.
    pub fn along(&self, from: Vec3, to: Vec3) -> impl Iterator<Item = Vec3> + use<> {
        let count = (from.distance(to) / (0.6 * self.radius)).ceil().max(1.0);
        (1..=count as u32).map(move |it| from.lerp(to, it as f32 / count))
    }

    /// Walks in a straight line from a floor at this height, and gives that of the floor at the end.
    pub fn walk(
        &self,
        walls: &Walls,
        (from, to): (Vec3, Vec3),
        mut floor: f32,
        stance: Stance,
    ) -> Result<f32, Hindrance> {
        for feet in self.along(from, to) {
            let next = self.floor(walls, feet.with_y(floor), self.step);
            let next = next.filter(|it| (it - feet.y).abs() <= self.step);
            self.fits(walls, feet.with_y(next.unwrap_or(floor)), stance)?;
            floor = next.ok_or(Hindrance::NoFloor)?;
        }
        Ok(floor)
    }

    /// Like [`Self::walk`], with no need of a floor.
    pub fn climb(
        &self,
        walls: &Walls,
        (from, to): (Vec3, Vec3),
        stance: Stance,
    ) -> Result<(), Hindrance> {
        self.along(from, to).try_for_each(|feet| self.fits(walls, feet, stance))
    }

    /// A place to stand or crouch, well in from any edge, within so many metres of a point:
    /// sideways, and up or down.
    pub fn settle(&self, walls: &Walls, point: Vec3, (aside, reach): (f32, f32)) -> Option<Vec3> {
        let stand = |offset: Vec3| {
            let feet = (point + offset).with_y(self.floor(walls, point + offset, reach)?);
            self.fits(walls, feet, Stance::Crouched).ok()?;
            let rim = [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z]
                .map(|it| feet + it * self.radius * 0.6);
            rim.iter().all(|it| self.floor(walls, *it, self.step).is_some()).then_some(feet)
        };
        [Vec3::ZERO].into_iter().chain(rings(aside)).find_map(stand)
    }

    /// A corner within so many metres of either end, by which it can crawl from one to the other.
    /// So it lines up with the mouth of a vent.
    pub fn corner(&self, walls: &Walls, (from, to): (Vec3, Vec3), aside: f32) -> Option<Vec3> {
        rings(aside).flat_map(|it| [from + it, to + it]).find_map(|corner| {
            let floor = self.walk(walls, (from, corner), from.y, Stance::Crouched).ok()?;
            let corner = corner.with_y(floor);
            self.walk(walls, (corner, to), floor, Stance::Crouched).is_ok().then_some(corner)
        })
    }

    /// Whether it would touch a door's closed leaf. A door need not have a collider.
    pub fn meets(&self, doorway: &Doorway, feet: Vec3, stance: Stance) -> bool {
        doorway.center.distance(feet) < doorway.half_size.length() + self.height + self.radius
            && self.balls(feet, stance).iter().any(|ball| {
                let local = doorway.rotation.inverse() * (*ball - doorway.center);
                (local.abs() - doorway.half_size).max(Vec3::ZERO).length() < self.radius
            })
    }

    /// Whether it would be in the body of a character of this radius and height, whose feet are at `other`.
    pub fn bumps(&self, feet: Vec3, other: Vec3, (radius, height): (f32, f32)) -> bool {
        feet.xz().distance(other.xz()) < self.radius + radius
            && (self.step - height..self.height - self.step).contains(&(other.y - feet.y))
    }
}
