//! Where a door's doorway is, and which of its colliders are in it.

use bevy::prelude::*;
use bevy_npc_senses_nav::Doorway;
use serde::{Deserialize, Serialize};

use super::Door;
use crate::{
    physics::Bodies,
    sim::{Poses, Problems},
};

/// Metres. A leaf modelled as a plane is taken to be this thick.
const THINNEST: f32 = 0.05;
/// Ticks that a door of no size may wait for its collider.
const LOADING: u32 = 512;

/// A door as it last was when shut.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Fit {
    /// In its parent's frame, so that the doorway moves with a ship but not with the leaf.
    transform: Transform,
    /// The middle of the leaf, in the door's own frame.
    center: Vec3,
    pub size: Vec3,
}

impl Fit {
    /// For a door that a patch has moved.
    pub fn follow(&mut self, was: Transform, now: Transform) {
        if self.transform == was {
            self.transform = now;
        }
    }
}

/// On a door's descendant whose collider the library has switched off.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
pub(super) struct InDoorway;

impl Door {
    /// The box that its closed leaf fills, upright, in the world.
    pub(crate) fn doorway(
        &self,
        entity: Entity,
        parent: Option<&ChildOf>,
        poses: &Poses,
    ) -> Option<Doorway> {
        let (pose, center) = match self.fit {
            Some(fit) => (poses.compose(fit.transform, parent)?, fit.center),
            None => (poses.of(entity)?, Vec3::ZERO),
        };
        let lean = |about: &Quat| -(pose.rotation * *about * Vec3::Y).y.abs();
        let quarter = std::f32::consts::FRAC_PI_2;
        let about =
            [Quat::IDENTITY, Quat::from_rotation_x(quarter), Quat::from_rotation_z(quarter)];
        let about = about.into_iter().min_by(|a, b| lean(a).total_cmp(&lean(b)))?;
        let half_size = (about.inverse() * (self.size() * pose.scale)).abs() / 2.0;
        let half_size =
            if self.is_measured() { half_size.max(Vec3::splat(THINNEST / 2.0)) } else { half_size };
        let doorway = Doorway { center: pose * center, half_size, rotation: pose.rotation * about };
        (self.size().is_finite() && self.size() != Vec3::ZERO).then_some(doorway)
    }

    pub(super) fn is_measured(&self) -> bool {
        self.size == Vec3::ZERO
    }
}

pub(super) fn measure(
    mut doors: Query<(Entity, &mut Door, &Transform, Option<&Name>)>,
    (children, transforms): (Query<&Children>, Query<(&Transform, &ChildOf)>),
    (bodies, problems): (Bodies, Res<Problems>),
) {
    for (entity, mut door, &transform, name) in &mut doors {
        if door.fit.is_some() && door.openness() + f32::from(door.is_open()) > 0.0 {
            continue;
        }
        let parts = children.iter_descendants(entity).chain([entity]);
        let corners = parts.filter(|part| bodies.is_solid(*part)).flat_map(|part| {
            let (center, size) = bodies.bounds(part).unwrap_or_default();
            let up = |at: Entity| transforms.get(at).ok().filter(|_| at != entity);
            let chain =
                move || std::iter::successors(up(part), move |(_, above)| up(above.parent()));
            (0..8).map(move |bits| {
                let sign = BVec3::new(bits & 1 == 0, bits & 2 == 0, bits & 4 == 0);
                let corner = center + Vec3::select(sign, size, -size) / 2.0;
                chain().fold(corner, |corner, (local, _)| *local * corner)
            })
        });
        let bounds = corners.map(|it| (it, it)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let fit = bounds.filter(|(min, max)| (min + max).is_finite()).map(|(min, max)| {
            let size = if door.is_measured() { max - min } else { door.size };
            let center = if door.is_measured() || is_hinged(size, min, max) {
                min.midpoint(max)
            } else {
                Vec3::ZERO
            };
            Fit { transform, center, size }
        });
        if door.fit != fit {
            door.fit = fit;
        }
        if fit.is_none() && door.is_measured() && door.waited <= LOADING {
            door.waited += 1;
            if door.waited > LOADING {
                problems.report_once(("door without size", entity), || {
                    format!(
                        "the door {} bars nothing: give it a size, or a collider on it or under it",
                        Problems::name(entity, name)
                    )
                });
            }
        }
    }
}

/// Whether a leaf of a given size lies well off its door's origin, and not because it has swung open.
fn is_hinged(size: Vec3, min: Vec3, max: Vec3) -> bool {
    let (offset, found) = (min.midpoint(max), max - min);
    (offset.xz().length() > size.xz().max_element() / 4.0 || offset.y.abs() > size.y / 4.0)
        && (found.x > found.z) == (size.x > size.z)
}

pub(super) fn switch_colliders(
    doors: Query<(Entity, &Door, Option<&ChildOf>)>,
    (children, switched): (Query<&Children>, Query<(), With<InDoorway>>),
    (bodies, poses): (Bodies, Poses),
    mut commands: Commands,
) {
    for (entity, door, parent) in &doors {
        bodies.switch_collider(entity, !door.is_open(), &mut commands);
        for part in children.iter_descendants(entity).filter(|part| bodies.is_solid(*part)) {
            let is_in_doorway = || {
                let doorway = door.doorway(entity, parent, &poses)?;
                let center = poses.of(part)? * bodies.bounds(part)?.0;
                let local = doorway.rotation.inverse() * (center - doorway.center);
                Some(local.abs().cmple(doorway.half_size).all())
            };
            // Where a door is built round its origin, a leaf under it is the game's alone to move.
            let is_fitted =
                door.is_measured() || door.fit.is_some_and(|it| it.center != Vec3::ZERO);
            let is_in_the_way = door.is_open() && is_fitted && is_in_doorway() == Some(true);
            if is_in_the_way != switched.contains(part) {
                bodies.switch_collider(part, !is_in_the_way, &mut commands);
                match is_in_the_way {
                    true => commands.entity(part).try_insert(InDoorway),
                    false => commands.entity(part).try_remove::<InDoorway>(),
                };
            }
        }
    }
}
