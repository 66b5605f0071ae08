//! Between a character's transform, whatever it is under, and its feet in the world.

use bevy::{
    ecs::{entity_disabling::Disabled, system::SystemParam},
    math::Affine3A,
    prelude::*,
};
use serde::{Deserialize, Serialize};

/// Metres from the origin past which a position is taken to be garbage.
const FARTHEST: f32 = 1e6;

/// Where a character's feet are, and which way it faces. Without one, its feet are at its origin and
/// it faces along negative Z.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[non_exhaustive]
pub struct BodyFrame {
    /// Metres from its origin along its own axes, whatever its scale.
    pub feet: Vec3,
    /// A level direction, along its own axes.
    pub forward: Vec3,
}

impl Default for BodyFrame {
    fn default() -> Self {
        Self { feet: Vec3::ZERO, forward: Vec3::NEG_Z }
    }
}

impl BodyFrame {
    /// For a body this many metres tall whose origin is in its middle, as a capsule's is.
    pub fn centered(height: f32) -> Self {
        Self { feet: Vec3::NEG_Y * height / 2.0, ..default() }
    }

    /// Sets which way is forward. Most glTF characters face along positive Z.
    pub fn facing(self, forward: Vec3) -> Self {
        Self { forward, ..self }
    }

    /// From the origin to the feet, and the rotation that faces along negative Z.
    pub(super) fn in_world(&self, world: &Transform) -> (Vec3, Quat) {
        let mirror = world.scale.signum();
        let forward = (self.forward * mirror).xz().normalize_or(Vec2::NEG_Y);
        let about = Quat::from_rotation_y(forward.angle_to(Vec2::NEG_Y));
        (world.rotation * (self.feet * mirror), world.rotation * about)
    }
}

/// The world transform of any entity as it is now, where `GlobalTransform` is a frame behind.
#[derive(SystemParam)]
pub struct Poses<'w, 's> {
    transforms: Query<'w, 's, (&'static Transform, Option<&'static ChildOf>, Has<Disabled>)>,
}

impl Poses<'_, '_> {
    /// `None` if the entity is gone, or its transform is not a number. Its Y and Z point where the
    /// entity's do: a mirror image has a negative scale in X.
    pub fn of(&self, entity: Entity) -> Option<Transform> {
        let (local, parent, _) = self.transforms.get(entity).ok().filter(|(.., off)| !off)?;
        self.compose(*local, parent)
    }

    /// Where a child of `parent` would be.
    #[inline(always)]
    pub(crate) fn compose(&self, local: Transform, parent: Option<&ChildOf>) -> Option<Transform> {
        let is_alone = parent.is_none() && Vec3A::from(local.scale).cmpge(Vec3A::ZERO).all();
        let mut pose = if is_alone { local } else { self.compose_all(local, parent) };
        pose.rotation = pose.rotation.normalize();
        let is_near = Vec3A::from(pose.translation).abs().cmplt(Vec3A::splat(FARTHEST));
        let is_sound = (is_near & Vec3A::from(pose.scale).is_finite_mask()).all();
        (is_sound && Vec4::from(pose.rotation).is_finite_mask().all()).then_some(pose)
    }

    #[inline(never)]
    fn compose_all(&self, local: Transform, parent: Option<&ChildOf>) -> Transform {
        let mut is_plain = local.scale.min_element() >= 0.0;
        let pose = self.above(parent).fold(local, |pose, above| {
            is_plain &= above.scale.x >= 0.0 && above.scale == Vec3::splat(above.scale.x);
            *above * pose
        });
        if is_plain { pose } else { decompose(self.space_of(parent) * local.compute_affine()) }
    }

    /// From the space that a child of `parent` is in to the world.
    pub(crate) fn space_of(&self, parent: Option<&ChildOf>) -> Affine3A {
        self.above(parent).fold(Affine3A::IDENTITY, |space, above| above.compute_affine() * space)
    }

    fn above(&self, parent: Option<&ChildOf>) -> impl Iterator<Item = &Transform> {
        let up = |parent: Option<&ChildOf>| self.transforms.get(parent?.parent()).ok();
        std::iter::successors(up(parent), move |(_, parent, _)| up(*parent))
            .map(|(above, ..)| above)
    }
}

/// Unlike glam's, this gives a true rotation for a sheared matrix.
fn decompose(world: Affine3A) -> Transform {
    let axes = Mat3::from(world.matrix3);
    let width = axes.x_axis.length().copysign(axes.determinant());
    Transform::from_translation(world.translation.into())
        .looking_to(-axes.z_axis, axes.y_axis)
        .with_scale(Vec3::new(width, axes.y_axis.length(), axes.z_axis.length()))
}

/// What it takes to move a character whose transform is not simply its feet in the world.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Mount {
    /// From world directions to its parent's.
    pub to_parent: Mat3,
    /// From its origin to its feet, in the world.
    pub feet: Vec3,
}

impl Mount {
    /// Moves it by a step in the world.
    pub fn shift(&self, transform: &mut Transform, step: Vec3) {
        transform.translation += self.to_parent * step;
    }

    /// Turns it on its feet, to the left by `angle` radians in the world.
    pub fn turn(&self, transform: &mut Transform, facing: Vec3, angle: f32) {
        let turn = Quat::from_rotation_y(angle);
        let [from, to, up] = [facing, turn * facing, Vec3::Y].map(|it| self.to_parent * it);
        let up = up.normalize();
        let in_parent = Quat::from_axis_angle(up, from.cross(to).dot(up).atan2(from.dot(to)));
        transform.rotation = (in_parent * transform.rotation).normalize();
        self.shift(transform, self.feet - turn * self.feet);
    }
}
