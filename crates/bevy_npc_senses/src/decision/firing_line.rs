//! Whether a shot is safe to take.

use bevy::{ecs::system::SystemParam, prelude::*};

use crate::{
    faction::{Relation, Relations},
    senses::Holding,
    sim::{Neighbours, Pose},
    walls::Walls,
};

/// Metres that a shot keeps clear of an ally's body.
const MARGIN: f32 = 0.15;

/// Checks that a shot would pass no wall and no ally.
#[derive(SystemParam)]
pub struct FiringLine<'w, 's> {
    walls: Walls<'w, 's>,
    relations: Relations<'w, 's>,
    neighbours: Res<'w, Neighbours>,
    bodies: Query<'w, 's, &'static Pose>,
    holders: Query<'w, 's, &'static Holding>,
}

impl FiringLine<'_, '_> {
    /// Whether `shooter` may fire from one point at another.
    pub fn is_clear(&self, shooter: Entity, from: Vec3, toward: Vec3) -> bool {
        self.ally_in_the_way(shooter, from, toward).is_none()
            && self.walls.solid_between(from, toward).is_none()
    }

    /// Whether `enemy` is [`Holding`] someone who is up, and whom `shooter` would not see hurt.
    pub fn has_hostage(&self, shooter: Entity, enemy: Entity) -> bool {
        self.holders.get(enemy).is_ok_and(|Holding(hostage)| {
            self.bodies.get(hostage.entity).is_ok_and(Pose::is_up)
                && self.relations.between(shooter, hostage.entity) != Some(Relation::Hostile)
        })
    }

    /// An ally of `shooter` who stands on the line.
    fn ally_in_the_way(&self, shooter: Entity, from: Vec3, toward: Vec3) -> Option<Entity> {
        let is_ally = |other| {
            other != shooter && self.relations.between(shooter, other) == Some(Relation::Friendly)
        };
        let line = toward - from;
        let on_line = |feet: Vec3, (radius, height): (f32, f32)| {
            let share = ((feet - from).xz().dot(line.xz())
                / line.xz().length_squared().max(f32::EPSILON))
            .clamp(0.0, 1.0);
            let nearest = from + line * share;
            nearest.xz().distance(feet.xz()) < radius + MARGIN
                && (-MARGIN..height + MARGIN).contains(&(nearest.y - feet.y))
        };
        let widest = self.neighbours.widest();
        let near =
            self.neighbours.within(from.midpoint(toward), line.length() / 2.0 + widest + MARGIN);
        let blockers = near.filter(|other| {
            let build = || self.bodies.get(other.who.entity).map(Pose::build);
            on_line(other.position, (widest, f32::MAX))
                && build().is_ok_and(|build| on_line(other.position, build))
                && is_ally(other.who.entity)
        });
        blockers.map(|other| other.who).min().map(|who| who.entity)
    }
}

/// Whether a walk through these corners goes past an enemy: within `clearance` metres of its feet,
/// nearer than it starts, and with no wall between.
#[doc(hidden)]
pub fn passes_near(
    mut corners: impl Iterator<Item = Vec3>,
    enemy: Vec3,
    clearance: f32,
    walls: &Walls,
) -> bool {
    /// Setting off sideways brings a walker a little nearer.
    const SLACK: f32 = 0.8;
    const WAIST: Vec3 = Vec3::Y;
    let Some(mut from) = corners.next() else { return false };
    let clearance = clearance.min(from.distance(enemy) * SLACK);
    corners.any(|to| {
        let nearest = Segment3d::new(std::mem::replace(&mut from, to), to).closest_point(enemy);
        nearest.distance(enemy) < clearance
            && walls.solid_between(nearest + WAIST, enemy + WAIST).is_none()
    })
}
