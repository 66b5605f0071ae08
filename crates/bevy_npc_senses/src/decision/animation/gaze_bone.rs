//! Turns a model's head to where its character looks.

use bevy::prelude::*;

use crate::{
    senses::Gaze,
    sim::{Pose, Poses, Problems},
};

/// Seconds that a model may take to load.
const LOADING: f32 = 8.0;

/// Turns a bone under this character by its [`Gaze`], on top of whatever clip is playing. The bone's
/// own axes do not matter.
#[derive(Component, Clone, Debug, Default, Reflect)]
#[reflect(Component, Default)]
pub struct GazeBone {
    /// The bone's `Name`.
    pub name: String,
    /// The bone, and its rotation before and after the last turn.
    #[reflect(ignore)]
    turned: Option<(Entity, Quat, Quat)>,
    /// Seconds for which there has been no such bone.
    #[reflect(ignore)]
    waited: f32,
}

impl GazeBone {
    /// The bone with this `Name`.
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..default() }
    }
}

pub(super) fn turn_bones(
    mut characters: Query<(Entity, &Pose, &Gaze, &mut GazeBone)>,
    (children, parents, names): (Query<&Children>, Query<&ChildOf>, Query<&Name>),
    mut transforms: ParamSet<(Poses, Query<&mut Transform>)>,
    (time, problems): (Res<Time>, Res<Problems>),
) {
    for (entity, pose, gaze, mut head) in &mut characters {
        let is_it = |bone: &Entity| names.get(*bone).is_ok_and(|name| name.as_str() == head.name);
        let known = head.turned.map(|(bone, ..)| bone).filter(is_it);
        let Some(bone) = known.or_else(|| children.iter_descendants(entity).find(is_it)) else {
            head.waited += time.delta_secs();
            if head.waited > LOADING {
                problems.report_once(("no gaze bone", &head.name), || {
                    let owner = Problems::name(entity, names.get(entity).ok());
                    format!(
                        "the `GazeBone` of {owner} is not found: nothing under it is named {:?}",
                        head.name
                    )
                });
            }
            continue;
        };
        let space = Mat3::from(transforms.p0().space_of(parents.get(bone).ok()).matrix3);
        let (axis, angle) = gaze.rotation().to_axis_angle();
        let axis =
            (space.inverse() * (pose.rotation() * axis)).try_normalize().filter(|_| pose.is_up());
        // A mirror reverses every turn.
        let angle = angle * space.determinant().signum();
        let turn = axis.map_or(Quat::IDENTITY, |axis| Quat::from_axis_angle(axis, angle));
        if let Ok(mut transform) = transforms.p1().get_mut(bone) {
            // A bone that no clip has set since still has the last turn.
            let rest = match head.turned {
                Some((same, before, after)) if (same, after) == (bone, transform.rotation) => {
                    before
                }
                _ => transform.rotation,
            };
            transform.rotation = turn * rest;
            (head.turned, head.waited) = (Some((bone, rest, transform.rotation)), 0.0);
        }
    }
}
