//! Lamps that keep in step with Bevy's lights.

use bevy::prelude::*;

use super::{Lamp, LampKind};
use crate::sim::Problems;

/// Gives this entity's [`Lamp`] the kind, range and angle of the Bevy light on it. Hiding the light or
/// its parent, or taking its intensity to 0, puts the lamp out; switching the lamp hides or shows the light.
#[derive(Component, Clone, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[require(Lamp)]
pub struct FollowLight {
    /// Whether both were on when they last agreed.
    #[reflect(ignore)]
    agreed: Option<bool>,
    /// The last intensity above 0, to go back to when the lamp is lit.
    #[reflect(ignore)]
    intensity: f32,
}

pub(super) fn follow_lights(
    mut lamps: Query<(
        (Entity, Option<&Name>),
        &mut FollowLight,
        &mut Lamp,
        (Option<&mut PointLight>, Option<&mut SpotLight>, Option<&mut DirectionalLight>),
    )>,
    (mut visibilities, parents): (Query<&mut Visibility>, Query<&ChildOf>),
    problems: Res<Problems>,
) {
    for ((entity, name), mut follow, mut lamp, lights) in &mut lamps {
        // `InheritedVisibility` is a frame behind, and a server does not work it out.
        let above = parents.iter_ancestors(entity).map_while(|it| visibilities.get(it).ok());
        let inherited = above.copied().find(|it| *it != Visibility::Inherited);
        let visibility = visibilities.get_mut(entity).ok();
        let mut wanted = lamp.clone();
        let (mut intensity, mut visibility) = match (lights, visibility) {
            ((Some(point), ..), Some(visibility)) => {
                (wanted.kind, wanted.range) = (LampKind::Point, point.range);
                (point.map_unchanged(|it| &mut it.intensity), visibility)
            }
            ((_, Some(spot), _), Some(visibility)) => {
                (wanted.kind, wanted.range) = (LampKind::Spot, spot.range);
                wanted.degrees = 2.0 * spot.outer_angle.to_degrees();
                (spot.map_unchanged(|it| &mut it.intensity), visibility)
            }
            ((.., Some(sun)), Some(visibility)) => {
                wanted.kind = LampKind::Sun;
                (sun.map_unchanged(|it| &mut it.illuminance), visibility)
            }
            _ => {
                problems.report_once(("no light", entity), || {
                    let name = Problems::name(entity, name);
                    format!("{name} has `FollowLight`, but none of Bevy's lights to follow")
                });
                continue;
            }
        };
        if *intensity > 0.0 {
            follow.intensity = *intensity;
        }
        if follow.agreed.unwrap_or(true) != lamp.lit {
            *visibility = if lamp.lit { Visibility::Inherited } else { Visibility::Hidden };
            *intensity = follow.intensity;
        }
        if lamp.broken {
            visibility.set_if_neq(Visibility::Hidden);
        }
        let own = Some(*visibility).filter(|it| *it != Visibility::Inherited);
        wanted.lit = *intensity > 0.0 && own.or(inherited) != Some(Visibility::Hidden);
        follow.agreed = Some(wanted.lit);
        lamp.set_if_neq(wanted);
    }
}
