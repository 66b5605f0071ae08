//! "Can that camera see me now?" These checks are outside the ray budget, so they are never late.

use bevy::{ecs::system::SystemParam, prelude::*};
use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};

use super::{Perceivable, Sighted, Viewer, sight::shows_enough, zone::within_angle};
use crate::{
    defs::Defs,
    faction::Relations,
    light::Lights,
    sim::{Pose, Poses, SimId},
    walls::{SightLine, Walls},
};

/// A view, such as a camera or a scope, that others can ask about. It looks along its transform's
/// negative Z. For runs to repeat, turn it in the fixed schedule.
#[derive(Component, Clone, Debug, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(Transform, SimId)]
#[non_exhaustive]
pub struct Watcher {
    /// The whole opening angle of what counts as watched.
    pub degrees: f32,
    /// Metres.
    pub range: f32,
    /// Where it looks from, in metres in its transform's frame.
    pub offset: Vec3,
    /// The least share of sight, after smoke, foliage and visibility, that still counts as seeing.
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
/// hidden. Characters hide nothing from these checks, and darkness hides nothing from a [`Watcher`].
#[derive(SystemParam)]
#[doc(alias = "line of sight")]
pub struct Watching<'w, 's> {
    watchers: Query<'w, 's, (Entity, &'static Watcher)>,
    perceivers: Query<'w, 's, Sighted<'static>>,
    targets: Query<'w, 's, (&'static Pose, &'static Perceivable)>,
    poses: Poses<'w, 's>,
    walls: Walls<'w, 's>,
    lights: Lights<'w, 's>,
    relations: Relations<'w, 's>,
    defs: Res<'w, Defs>,
}

impl Watching<'_, '_> {
    /// Whether any [`Watcher`] sees `target`.
    pub fn is_watched(&self, target: Entity) -> bool {
        self.watchers.iter().any(|(watcher, _)| self.sees(watcher, target))
    }

    /// The same, going by `point` for one who is not [`Perceivable`].
    pub(crate) fn is_watched_at(&self, target: Entity, point: Vec3) -> bool {
        if self.targets.contains(target) {
            return self.is_watched(target);
        }
        self.watchers.iter().any(|(it, _)| self.sees_subject(it, Subject::point(point, target)))
    }

    /// Whether `observer` sees enough of `target`, or its origin if it is not [`Perceivable`].
    pub fn sees(&self, observer: Entity, target: Entity) -> bool {
        let Ok((pose, perceivable)) = self.targets.get(target) else {
            let origin = self.poses.of(target).map(|pose| pose.translation);
            return origin
                .is_some_and(|origin| self.sees_subject(observer, Subject::point(origin, target)));
        };
        let subject = Subject {
            body: target,
            position: pose.position(),
            samples: perceivable.samples_at(pose).collect(),
            visibility: perceivable.visibility,
            concealed: perceivable.concealed,
        };
        self.sees_subject(observer, subject)
    }

    /// Whether `observer` sees a point.
    pub fn sees_point(&self, observer: Entity, point: Vec3) -> bool {
        self.sees_subject(observer, Subject::point(point, Entity::PLACEHOLDER))
    }

    fn sees_subject(&self, observer: Entity, subject: Subject) -> bool {
        let shown = |from: Vec3, sample: &Vec3| match self.walls.sight(
            from,
            *sample,
            &[observer, subject.body],
            |_| true,
        ) {
            SightLine::Clear(clarity) => clarity * subject.visibility,
            SightLine::Blocked(_) => 0.0,
        };
        if let Ok((_, watcher)) = self.watchers.get(observer) {
            let Some(pose) = self.poses.of(observer).filter(|_| !subject.concealed) else {
                return false;
            };
            let from = pose.translation + pose.rotation * watcher.offset;
            let in_view = |sample: &&Vec3| {
                from.distance(**sample) <= watcher.range
                    && within_angle(**sample - from, *pose.forward(), watcher.degrees)
            };
            let mut samples = subject.samples.iter().filter(in_view);
            return samples.any(|sample| shows_enough(shown(from, sample), 1, watcher.faintest));
        }
        let Ok(sighted) = self.perceivers.get(observer) else { return false };
        let viewer = Viewer::new(sighted, self.defs.of(), self.relations.table());
        let light = match self.targets.contains(subject.body) {
            true => self.lights.on(subject.body),
            false => self.lights.measure(subject.position, subject.body).0,
        };
        let refusal = viewer.refusal(subject.position, f32::INFINITY, subject.concealed, light);
        let in_view = |sample: &&Vec3| viewer.strength_at(**sample).is_some();
        let clear = || {
            let samples = subject.samples.iter().filter(in_view);
            samples.map(|it| shown(viewer.eye.position(), it)).sum::<f32>()
        };
        viewer.pose.is_active()
            && refusal.is_none()
            && shows_enough(clear(), subject.samples.len(), viewer.def.faintest)
    }
}

/// What is asked about.
struct Subject {
    body: Entity,
    position: Vec3,
    samples: SmallVec<[Vec3; 4]>,
    visibility: f32,
    concealed: bool,
}

impl Subject {
    fn point(position: Vec3, body: Entity) -> Self {
        Self { body, position, samples: smallvec![position], visibility: 1.0, concealed: false }
    }
}
