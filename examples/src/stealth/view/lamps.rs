//! Lamps, torches and the alarm panel, drawn as the library has them.

use bevy::{light::NotShadowCaster, prelude::*};
use bevy_npc_senses::{alarm::AlarmPanel, guard::Torch, light::Lamp};

use super::{GOLD, IRON, LAMPLIGHT, RED};
use crate::kit::view::{Follows, Lens, Model, Models};

/// Lumens for each square metre of a lamp's range.
const LUMENS: f32 = 7000.0;
/// The light that is drawn fades sooner than the library's, so it is given this much more range.
const OVERREACH: f32 = 1.25;
/// The lamps nearest the camera that cast shadows. Each draws the manor six more times.
const SHADOWING: usize = 4;
/// Metres up to the ceilings of the two storeys.
const CEILINGS: (f32, f32) = (3.2, 6.4);

/// Shown while this lamp is lit, or this panel works.
#[derive(Component)]
struct Glow(Entity);

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, (hang_lamps, fit_panels, switch, cast_shadows).chain());
}

fn hang_lamps(
    lamps: Query<(Entity, &Name, &Transform, &Lamp, Has<Torch>), Added<Lamp>>,
    mut models: Models,
    mut commands: Commands,
) {
    for (entity, name, place, lamp, is_torch) in &lamps {
        let root = commands.spawn(Follows::new(entity)).id();
        if is_torch {
            commands.spawn((Glow(entity), SpotLight::default(), ChildOf(root)));
            continue;
        }
        let height = place.translation.y;
        let shade = Model::new().cone(0.35, 0.2, (0.0, 0.24, 0.0), GOLD.darker(0.25));
        let (end, girth) = match name.ends_with("post") {
            true => (-height, 0.05),
            false => (if height > CEILINGS.0 { CEILINGS.1 } else { CEILINGS.0 } - height, 0.015),
        };
        let fitting = shade.rod(Vec3::Y * 0.15 * end.signum(), Vec3::Y * end, (girth, girth), IRON);
        let upright = Transform::from_rotation(place.rotation.inverse());
        commands.spawn((models.add(fitting), NotShadowCaster, upright, ChildOf(root)));
        let bulb = Model::new().ball(Vec3::splat(0.3), Vec3::ZERO, LAMPLIGHT.lighter(0.15));
        let (intensity, range) = (LUMENS * lamp.range.powi(2), lamp.range * OVERREACH);
        let light = PointLight { color: LAMPLIGHT, intensity, range, ..default() };
        commands.spawn((Glow(entity), models.glowing(bulb), NotShadowCaster, ChildOf(root)));
        // On the bulb, it would be culled with it whenever that is off screen.
        commands.spawn((Glow(entity), light, ChildOf(root)));
    }
}

fn fit_panels(
    panels: Query<Entity, Added<AlarmPanel>>,
    mut models: Models,
    mut commands: Commands,
) {
    for panel in &panels {
        let case = models.add(Model::new().cuboid((0.3, 0.5, 0.3), Vec3::ZERO, IRON.lighter(0.2)));
        let button = models.glowing(Model::new().ball((0.38, 0.2, 0.38), Vec3::ZERO, RED));
        commands.spawn((Follows::new(panel), case, children![(Glow(panel), button)]));
    }
}

fn switch(
    mut glows: Query<(&Glow, &mut Visibility, &mut Transform, Option<&mut SpotLight>)>,
    sources: Query<(AnyOf<(&Lamp, &AlarmPanel)>, &Transform), Without<Glow>>,
) {
    for (glow, mut visibility, mut transform, spot) in &mut glows {
        let Ok(((lamp, panel), place)) = sources.get(glow.0) else { continue };
        let is_on = lamp.is_some_and(|it| it.lit) || panel.is_some_and(|it| it.working);
        visibility.set_if_neq(if is_on { Visibility::Inherited } else { Visibility::Hidden });
        if let Some((mut spot, lamp)) = spot.zip(lamp)
            && let Some((position, direction)) = lamp.held()
        {
            let back = place.rotation.inverse();
            *transform = Transform::from_translation(back * (position - place.translation))
                .looking_to(back * direction, Vec3::Y);
            (spot.range, spot.intensity) = (lamp.range * OVERREACH, LUMENS * lamp.range.powi(2));
            spot.outer_angle = (lamp.degrees.to_radians() / 2.0).min(1.5);
        }
    }
}

fn cast_shadows(
    mut lights: Query<(&GlobalTransform, &Visibility, &mut PointLight)>,
    camera: Single<&Transform, With<Lens>>,
) {
    let mut lit: Vec<_> = lights.iter_mut().filter(|it| *it.1 != Visibility::Hidden).collect();
    let distance = |place: &GlobalTransform| place.translation().distance(camera.translation);
    lit.sort_by(|a, b| distance(a.0).total_cmp(&distance(b.0)));
    for (rank, (.., light)) in lit.into_iter().enumerate() {
        light.map_unchanged(|it| &mut it.shadow_maps_enabled).set_if_neq(rank < SHADOWING);
    }
}
