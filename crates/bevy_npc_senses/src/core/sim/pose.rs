//! Where each character is this tick, and whether it can act.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    BodyFrame, Drift, Effort, InTurn, LowDetail, Mount, Poses, Problems, SimId, Simulation, Who,
};

/// Metres in one tick past which a move is a teleport, and gives no velocity.
const TELEPORT: f32 = 1.5;

/// A character's health, as the game reports it. The library changes it only when a guard whose def
/// `wakes_colleagues` brings round one who is `Down`.
#[derive(
    Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize,
)]
#[reflect(Component, Default)]
#[non_exhaustive]
pub enum Condition {
    /// Unhurt.
    #[default]
    Healthy,
    /// Able to act, and in need of healing.
    Injured,
    /// Knocked out. It may get up again.
    Down,
    /// Dead.
    Dead,
}

impl Condition {
    /// Neither down nor dead.
    pub fn is_up(self) -> bool {
        matches!(self, Self::Healthy | Self::Injured)
    }
}

/// Stops a character from sensing, deciding and moving, as for a cutscene. Remove it to resume.
#[derive(Component, Clone, Copy, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
pub struct Suspended;

/// A character's place in the world at the start of this tick. Read it instead of
/// `GlobalTransform`, which is stale inside fixed ticks.
#[derive(Component, Clone, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(Transform, SimId, Condition)]
pub struct Pose {
    who: Who,
    position: Vec3,
    rotation: Quat,
    velocity: Vec3,
    placed: bool,
    up: bool,
    suspended: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[reflect(ignore)]
    build: Option<(f32, f32)>,
    /// Kept from its rotation, or zero until the next tick.
    #[serde(skip)]
    #[reflect(ignore)]
    facing: Vec2,
    #[serde(skip)]
    #[reflect(ignore)]
    mount: Option<Box<Mount>>,
}

impl Pose {
    /// The character itself.
    pub fn who(&self) -> Who {
        self.who
    }

    /// Its [`SimId`].
    pub fn id(&self) -> SimId {
        self.who.id
    }

    /// Its feet.
    pub fn position(&self) -> Vec3 {
        self.position
    }

    /// Its rotation. It faces along negative Z.
    pub fn rotation(&self) -> Quat {
        self.rotation
    }

    /// The level direction that its body faces, of length 1.
    #[inline]
    pub fn facing(&self) -> Vec3 {
        let way = if self.facing == Vec2::ZERO { facing_of(self.rotation) } else { self.facing };
        Vec3::new(way.x, 0.0, way.y)
    }

    /// Metres a second over the last tick.
    pub fn velocity(&self) -> Vec3 {
        self.velocity
    }

    /// Whether it has a valid position and is neither down nor dead.
    pub fn is_up(&self) -> bool {
        self.placed && self.up
    }

    /// Whether it is neither down nor dead, wherever it is.
    pub fn is_conscious(&self) -> bool {
        self.up
    }

    /// Whether it senses and acts: up, and not [`Suspended`].
    pub fn is_active(&self) -> bool {
        self.is_up() && !self.suspended
    }

    /// False for a character spawned in mid-tick, whose pose is still blank.
    pub fn is_read(&self) -> bool {
        self.who.id != SimId::default()
    }

    /// Whether it is known to be down or dead.
    pub fn has_fallen(&self) -> bool {
        self.is_read() && !self.up
    }

    /// A person's radius and height, in metres.
    pub(crate) const USUAL_BUILD: (f32, f32) = (0.3, 1.8);

    /// Its radius and height in metres: its agent's, or else a person's.
    #[inline]
    pub(crate) fn build(&self) -> (f32, f32) {
        self.build.unwrap_or(Self::USUAL_BUILD)
    }

    pub(crate) fn set_build(&mut self, build: (f32, f32)) {
        self.build = Some(build).filter(|it| *it != Self::USUAL_BUILD && (it.0 + it.1).is_finite());
    }

    /// Where its feet are if its origin is here, in the world.
    pub(crate) fn feet_under(&self, origin: Vec3) -> Vec3 {
        origin + self.mount().map_or(Vec3::ZERO, |mount| mount.feet)
    }

    /// `None` if its transform is simply its feet in the world.
    pub(crate) fn mount(&self) -> Option<&Mount> {
        self.mount.as_deref()
    }
}

#[inline(never)]
fn facing_of(rotation: Quat) -> Vec2 {
    (rotation * Vec3::NEG_Z).xz().normalize_or(Vec2::NEG_Y)
}

pub(super) fn read_poses(
    mut characters: InTurn<(
        Entity,
        &'static SimId,
        &'static Transform,
        (Option<&'static ChildOf>, Option<&'static BodyFrame>, Option<&'static Drift>),
        (&'static Condition, Has<Suspended>, Option<&'static LowDetail>),
        &'static mut Pose,
    )>,
    poses: Poses,
    sim: Res<Simulation>,
    problems: Res<Problems>,
) {
    let dt = sim.dt();
    characters.for_each_due(
        Effort::Slight,
        |_| true,
        #[inline(always)]
        |(entity, &id, local, (parent, frame, drift), (condition, suspended, low), mut pose)| {
            let is_replaced = pose.is_changed();
            let status = (Who { id, entity }, condition.is_up(), suspended);
            // A `Who` is compared by its id, and one from a scene has another world's entity.
            if (pose.who, pose.up, pose.suspended) != status || pose.who.entity != entity {
                (pose.who, pose.up, pose.suspended) = status;
            }
            let is_sound = |_: &Transform| frame.is_none_or(|frame| frame.feet.is_finite());
            let Some(world) = poses.compose(*local, parent).filter(is_sound) else {
                pose.placed = false;
                return problems.report_once("invalid transform", || {
                format!("{entity} has a NaN or far-off `Transform`; it is left out until the game gives it a real one")
            });
            };
            let (feet, rotation) =
                frame.map_or((Vec3::ZERO, world.rotation), |frame| frame.in_world(&world));
            let position = world.translation + feet;
            let step = position - pose.position;
            let moved = Drift::velocity(drift, step, low.map_or(dt, |it| it.elapsed(dt)));
            let walked = pose.placed && (moved * dt).length_squared() < TELEPORT * TELEPORT;
            let place = (position, if walked { moved } else { Vec3::ZERO }, true);
            if (pose.position, pose.velocity, pose.placed) != place {
                (pose.position, pose.velocity, pose.placed) = place;
            }
            if pose.rotation != rotation || is_replaced {
                (pose.rotation, pose.facing) = (rotation, facing_of(rotation));
            }
            let pose = pose.bypass_change_detection();
            if parent.is_some() || frame.is_some() {
                // A parent that has been shrunk to nothing has no inverse.
                let to_parent = Some(Mat3::from(poses.space_of(parent).matrix3).inverse());
                let to_parent = to_parent.filter(Mat3::is_finite).unwrap_or_default();
                **pose.mount.get_or_insert_default() = Mount { to_parent, feet };
            } else if pose.mount.is_some() {
                pose.mount = None;
            }
        },
    );
}
