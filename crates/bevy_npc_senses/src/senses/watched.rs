//! "Can that camera see me now?" These checks are outside the ray budget, so they are never late.

use bevy::{ecs::system::SystemParam, math::bounding::BoundingSphere, prelude::*};
use serde::{Deserialize, Serialize};

use super::{Perceivable, Sighted, Viewer, zone::within_angle};
use crate::{
    defs::Defs,
    faction::Relations,
    sim::{Pose, Poses, SimId},
    walls::{SightLine, Walls},
};

/// A view, such as a camera or a scope, that others can ask about. It looks along its transform's
/// negative Z. For runs to repeat, turn it in the fixed schedule.
#[derive(Component, Clone, Debug, Reflect, Serialize, Deserialize)]
#[reflect(Component)]
#[require(Transform, SimId)]
#[non_exhaustive]
pub struct Watcher {
    /// The whole opening angle of what counts as watched.
    pub degrees: f32,
    /// Metres.
    pub range: f32,
    /// Where it looks from, in metres in its transform's frame.
    pub offset: Vec3,
    /// The least share of sight, after smoke and foliage, that still counts as seeing.
    pub faintest: f32,
}

impl Default for Watcher {
    fn default() -> Self {
        Self::new(20.0, 300.0)
    }
}

impl Watcher {
    /// A cone of `degrees` in all, `range` metres long.
    pub fn new(degrees: f32, range: f32) -> Self {
        Self { degrees, range, offset: Vec3::ZERO, faintest: 0.05 }
    }
}

/// Asks whether a [`Watcher`] or a [`Perceiver`](super::Perceiver) sees something now: in view, in range and not
/// hidden. Characters hide nothing from these checks.
#[derive(SystemParam)]
pub struct Watching<'w, 's> {
    watchers: Query<'w, 's, (Entity, &'static Watcher)>,
    perceivers: Query<'w, 's, Sighted<'static>>,
    targets: Query<'w, 's, (&'static Pose, &'static Perceivable)>,
    poses: Poses<'w, 's>,
    walls: Walls<'w, 's>,
    relations: Relations<'w, 's>,
    defs: Res<'w, Defs>,
}

impl Watching<'_, '_> {
    /// Whether any [`Watcher`] sees `target`.
    pub fn is_watched(&self, target: Entity) -> bool {
        self.watchers.iter().any(|(watcher, _)| self.sees(watcher, target))
    }

    /// Whether `observer` sees any sample point of `target`, or its origin if it is not [`Perceivable`].
    pub fn sees(&self, observer: Entity, target: Entity) -> bool {
        match self.targets.get(target) {
            Ok((pose, perceivable)) => perceivable.samples_at(pose).any(|sample| {
                self.sees_sample(
                    observer,
                    sample,
                    target,
                    perceivable.concealed.then(|| pose.position()),
                )
            }),
            Err(_) => self
                .poses
                .of(target)
                .is_some_and(|pose| self.sees_sample(observer, pose.translation, target, None)),
        }
    }

    /// Whether `observer` sees a point.
    pub fn sees_point(&self, observer: Entity, point: Vec3) -> bool {
        self.sees_sample(observer, point, Entity::PLACEHOLDER, None)
    }

    /// `hideout` is the feet of a target that is concealed.
    fn sees_sample(
        &self,
        observer: Entity,
        point: Vec3,
        body: Entity,
        hideout: Option<Vec3>,
    ) -> bool {
        let view = if let Ok((_, watcher)) = self.watchers.get(observer) {
            self.poses.of(observer).filter(|_| hideout.is_none()).and_then(|pose| {
                let from = pose.translation + pose.rotation * watcher.offset;
                let inside = from.distance(point) <= watcher.range
                    && within_angle(point - from, *pose.forward(), watcher.degrees);
                inside.then_some((from, watcher.faintest))
            })
        } else {
            self.perceivers.get(observer).ok().and_then(|sighted| {
                let viewer = Viewer::new(sighted, self.defs.of(), self.relations.table());
                let refusal =
                    viewer.refusal(hideout.unwrap_or(point), f32::INFINITY, hideout.is_some());
                let (inside, _) = viewer.in_zones(&[point], BoundingSphere::new(point, 0.0));
                (viewer.pose.is_active() && refusal.is_none() && inside != 0)
                    .then_some((viewer.eye.position(), viewer.def.faintest))
            })
        };
        view.is_some_and(|(from, faintest)| {
            matches!(self.walls.sight(from, point, &[observer, body], |_| true), SightLine::Clear(clarity) if clarity >= faintest)
        })
    }
}
