//! Where a character looks from, and how its head turns.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Memory, Perceiver, PerceiverDef};
use crate::{
    defs::Defs,
    sim::{Effort, InTurn, LowDetail, Pose, Poses, Problems, Simulation, for_each_due},
};

/// Sight follows this entity, such as an animated bone, instead of [`Gaze`]. It looks along its
/// negative Z.
#[derive(Component, Clone, Copy, Debug, Reflect)]
#[reflect(Component)]
pub struct HeadBone(#[entities] pub Entity);

/// A head that turns at a limited speed. Behaviours aim it; a model copies [`Gaze::rotation`].
#[derive(Component, Clone, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
pub struct Gaze {
    /// Moves the eye from its usual place, in metres in the body's frame: for crouching and leaning.
    pub offset: Vec3,
    aim: Aim,
    /// Radians of yaw and pitch.
    angles: Vec2,
    /// Radians by which the ground rises ahead.
    #[serde(default)]
    #[reflect(default)]
    pub(super) slope: f32,
}

#[derive(Clone, Copy, Debug, Default, Reflect, Serialize, Deserialize)]
enum Aim {
    #[default]
    Ahead,
    Aside(f32),
    At(Vec3),
}

impl Gaze {
    /// Turns the head to where the body faces, up or down the slope of the ground.
    pub fn look_ahead(&mut self) {
        self.aim = Aim::Ahead;
    }

    /// Turns the head this many degrees to the left; negative is right.
    pub fn look_aside(&mut self, degrees: f32) {
        self.aim = Aim::Aside(degrees.to_radians());
    }

    /// Turns the head towards a point, as far as the neck allows.
    pub fn look_at(&mut self, point: Vec3) {
        self.aim = Aim::At(point);
    }

    /// Whether it was last told to [`Self::look_ahead`].
    pub fn is_aimed_ahead(&self) -> bool {
        matches!(self.aim, Aim::Ahead)
    }

    /// The head's rotation relative to the body.
    pub fn rotation(&self) -> Quat {
        Quat::from_rotation_y(self.angles.x) * Quat::from_rotation_x(self.angles.y)
    }

    pub(super) fn yaw(&self) -> f32 {
        self.angles.x
    }

    /// Radians of its pitch that only follow the ground.
    fn tilt(&self) -> f32 {
        match self.aim {
            _ if self.slope == 0.0 => 0.0,
            Aim::At(_) => 0.0,
            _ => self.angles.y.clamp(self.slope.min(0.0), self.slope.max(0.0)),
        }
    }
}

/// Where a perceiver looks from this tick, in world space.
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
pub struct Eye {
    position: Vec3,
    rotation: Quat,
    feet: Vec3,
    body_facing: Vec3,
    in_combat: bool,
    /// Radians by which the head has followed the ground up. It still takes in what is level.
    #[reflect(default)]
    tilt: f32,
}

impl Eye {
    /// The eye itself.
    pub fn position(&self) -> Vec3 {
        self.position
    }

    /// The head's rotation. It looks along negative Z.
    pub fn rotation(&self) -> Quat {
        self.rotation
    }

    /// Where the head points, of length 1.
    pub fn forward(&self) -> Vec3 {
        self.rotation * Vec3::NEG_Z
    }

    /// The body's feet.
    pub fn feet(&self) -> Vec3 {
        self.feet
    }

    /// Where the body faces, level and of length 1.
    pub fn body_facing(&self) -> Vec3 {
        self.body_facing
    }

    /// Whether its near zone has its combat span.
    pub fn in_combat(&self) -> bool {
        self.in_combat
    }

    /// A point in the head's frame, at whichever pitch from level to its tilt is nearest to the point.
    pub(super) fn to_local(&self, point: Vec3) -> Vec3 {
        let local = self.rotation.inverse() * (point - self.position);
        if self.tilt == 0.0 {
            return local;
        }
        let pitch = local.y.atan2(-local.z).clamp((-self.tilt).min(0.0), (-self.tilt).max(0.0));
        Quat::from_rotation_x(-pitch) * local
    }

    /// Where the head would point without its tilt, if it has any.
    pub(super) fn level_forward(&self) -> Option<Vec3> {
        (self.tilt != 0.0).then(|| self.rotation * Quat::from_rotation_x(-self.tilt) * Vec3::NEG_Z)
    }
}

pub(super) fn place_eyes(
    mut perceivers: InTurn<(
        &'static Pose,
        &'static Perceiver,
        &'static Gaze,
        &'static Memory,
        Option<&'static HeadBone>,
        &'static mut Eye,
    )>,
    poses: Poses,
    names: Query<&Name>,
    (defs, problems): (Res<Defs>, Res<Problems>),
) {
    let defs = defs.of::<PerceiverDef>();
    perceivers.for_each_due(
        Effort::Slight,
        |_| true,
        #[inline(always)]
        |(pose, perceiver, gaze, memory, bone, mut eye)| {
            let head = bone.and_then(|bone| poses.of(bone.0));
            if bone.is_some() && head.is_none() && pose.is_up() {
                problems.report_once("lost head", || {
                    let name = Problems::name(pose.who().entity, names.get(pose.who().entity).ok());
                    format!(
                        "the `HeadBone` of {name} is gone or has no valid `Transform`, so it sees from \
                         its usual eye: point it at a bone, or remove it"
                    )
                });
            }
            let (position, rotation) = match head {
                Some(head) => (head.translation, head.rotation),
                None => {
                    let local = Vec3::Y * defs.get(perceiver.def).eye_height + gaze.offset;
                    let turned = if gaze.angles == Vec2::ZERO {
                        pose.rotation()
                    } else {
                        pose.rotation() * gaze.rotation()
                    };
                    let is_upright = (pose.rotation().x, pose.rotation().z) == (0.0, 0.0);
                    let is_over_feet = is_upright && local.xz() == Vec2::ZERO;
                    (pose.position() + if is_over_feet { local } else { pose.rotation() * local }, turned)
                }
            };
            eye.set_if_neq(Eye {
                position,
                rotation,
                feet: pose.position(),
                body_facing: pose.facing(),
                in_combat: memory.threats().next().is_some(),
                tilt: if head.is_some() { 0.0 } else { gaze.tilt() },
            });
        },
    );
}

/// Also runs down blindness and deafness, after the tick that they applied to.
pub(super) fn turn_heads(
    mut heads: Query<(&Pose, &Eye, &mut Perceiver, &mut Gaze), Without<LowDetail>>,
    defs: Res<Defs>,
    sim: Res<Simulation>,
) {
    let defs = defs.of::<PerceiverDef>();
    for_each_due(
        &mut heads,
        Effort::Slight,
        |(_, _, perceiver, gaze)| {
            let is_at_rest = gaze.is_aimed_ahead() && gaze.angles == Vec2::new(0.0, gaze.slope);
            !is_at_rest || perceiver.is_blind() || perceiver.is_deaf()
        },
        |(pose, eye, mut perceiver, mut gaze)| {
            if perceiver.is_blind() || perceiver.is_deaf() {
                perceiver.blind -= sim.dt();
                perceiver.deaf -= sim.dt();
            }
            let wanted = match gaze.aim {
                Aim::Ahead => Vec2::new(0.0, gaze.slope),
                Aim::Aside(yaw) => Vec2::new(yaw, gaze.slope),
                Aim::At(point) => {
                    let local = pose.rotation().inverse() * (point - eye.position);
                    Vec2::new((-local.x).atan2(-local.z), local.y.atan2(local.xz().length()))
                }
            };
            if pose.is_active() && wanted != gaze.angles && wanted.is_finite() {
                let def = defs.get(perceiver.def);
                let limit = Vec2::new(def.head_yaw.to_radians(), def.head_pitch.to_radians());
                gaze.angles = gaze.angles.move_towards(
                    wanted.clamp(-limit, limit),
                    def.head_speed.to_radians() * sim.dt(),
                );
            }
        },
    );
}
