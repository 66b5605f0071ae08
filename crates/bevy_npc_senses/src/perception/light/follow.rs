//! Lamps that keep in step with Bevy's lights.

use std::f32::consts::PI;

use bevy::{camera::Exposure, ecs::query::QueryData, light::RectLight, math::FloatOrd, prelude::*};

use super::{Lamp, LampKind, LightSettings};
use crate::sim::Problems;

/// A lamp's range, in multiples of the distance up to which its light is drawn as full. Both look half
/// as bright at twice that distance.
const REACH: f32 = 2.7;

/// Makes this entity's [`Lamp`] shine as the Bevy light on it, or on a child of it, is drawn. Hiding the light
/// or its parent, or taking its intensity to 0, puts the lamp out; switching the lamp hides or shows the light.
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

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Light {
    kinds: AnyOf<(
        &'static mut PointLight,
        &'static mut SpotLight,
        &'static mut RectLight,
        &'static mut DirectionalLight,
    )>,
}

/// What a light has but its intensity.
struct Beam {
    kind: LampKind,
    degrees: Option<f32>,
    /// Metres at which Bevy stops drawing it.
    cut_off: f32,
    /// Lux at a metre, for each unit of its intensity.
    lux: f32,
}

impl<'w> LightItem<'w, '_> {
    fn split(self) -> Option<(Beam, Mut<'w, f32>)> {
        let beam = |kind, degrees, cut_off, color: Color, spread: f32| {
            let LinearRgba { red, green, blue, .. } = color.to_linear();
            Beam { kind, degrees, cut_off, lux: red.max(green).max(blue) / spread }
        };
        Some(match self.kinds {
            (Some(it), ..) => (
                beam(LampKind::Point, None, it.range, it.color, 4.0 * PI),
                it.map_unchanged(|it| &mut it.intensity),
            ),
            (_, Some(it), ..) => (
                beam(
                    LampKind::Spot,
                    Some(2.0 * it.outer_angle.to_degrees()),
                    it.range,
                    it.color,
                    4.0 * PI,
                ),
                it.map_unchanged(|it| &mut it.intensity),
            ),
            (.., Some(it), _) => (
                beam(LampKind::Spot, Some(180.0), it.range, it.color, PI),
                it.map_unchanged(|it| &mut it.intensity),
            ),
            (.., sun) => (
                beam(LampKind::Sun, None, 0.0, sun.as_ref()?.color, 1.0),
                sun?.map_unchanged(|it| &mut it.illuminance),
            ),
        })
    }
}

pub(super) fn follow_lights(
    mut lamps: Query<(Entity, Option<&Name>, Option<&Children>, &mut FollowLight, &mut Lamp)>,
    (mut lights, mut visibilities): (Query<Light>, Query<&mut Visibility>),
    (parents, cameras): (Query<&ChildOf>, Query<(&Exposure, &Camera)>),
    (settings, problems): (Res<LightSettings>, Res<Problems>),
) {
    let drawn = cameras.iter().filter(|it| it.1.is_active).map(|it| FloatOrd(it.0.ev100)).min();
    let ev100 = settings.ev100.or(drawn.map(|it| it.0)).unwrap_or(Exposure::default().ev100);
    let full_lux = settings.drawn_as_full * PI / Exposure { ev100 }.exposure();
    for (entity, name, children, mut follow, mut lamp) in &mut lamps {
        let mut wanted = lamp.clone();
        // The glTF loader puts a light on a child of its node.
        let mut near = [entity].into_iter().chain(children.into_iter().flatten().copied());
        let source = near.find(|it| lights.contains(*it)).unwrap_or(entity);
        // `InheritedVisibility` is a frame behind, and a server does not work it out.
        let above = parents.iter_ancestors(source).map_while(|it| visibilities.get(it).ok());
        let inherited = above.copied().find(|it| *it != Visibility::Inherited);
        let light = lights.get_mut(source).ok();
        let Some(((beam, mut intensity), mut visibility)) =
            light.and_then(LightItem::split).zip(visibilities.get_mut(source).ok())
        else {
            problems.report_once(("no light", entity), || {
                let name = Problems::name(entity, name);
                format!("{name} has `FollowLight`, but none of Bevy's lights to follow")
            });
            wanted.dimmed = 1.0;
            lamp.set_if_neq(wanted);
            continue;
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
        // The eye takes a quarter of the light for half as bright.
        let strength = (follow.intensity * beam.lux / full_lux).max(0.0).sqrt();
        match beam.kind {
            LampKind::Sun => wanted.dimmed = 1.0 - strength.min(1.0),
            _ => (wanted.range, wanted.dimmed) = (beam.cut_off.min(REACH * strength), 0.0),
        }
        (wanted.kind, wanted.degrees) = (beam.kind, beam.degrees.unwrap_or(wanted.degrees));
        wanted.bulb = Some(source).filter(|it| *it != entity);
        let own = Some(*visibility).filter(|it| *it != Visibility::Inherited);
        wanted.lit = *intensity > 0.0 && own.or(inherited) != Some(Visibility::Hidden);
        follow.agreed = Some(wanted.lit);
        lamp.set_if_neq(wanted);
    }
}
