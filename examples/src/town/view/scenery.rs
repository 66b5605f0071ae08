//! Roofs, furniture, lamps, and a sky that follows the clock.

use std::f32::consts::PI;

use bevy::{light::NotShadowCaster, prelude::*};
use bevy_npc_senses::{interest::InterestDef, prelude::*};

use crate::{
    kit::{
        Layout,
        view::{Follows, Model, Models, Sky},
    },
    town::{MarketDef, Purse},
};

const WOOD: Color = Color::srgb(0.5, 0.35, 0.2);
const STRAW: Color = Color::srgb(0.82, 0.7, 0.4);
const FLAME: Color = Color::srgb(1.0, 0.75, 0.4);

pub(super) fn build(layout: Res<Layout>, mut models: Models, mut commands: Commands) {
    let paving = Color::srgb(0.68, 0.62, 0.5);
    let mut town = Model::new().cuboid((52.0, 0.02, 32.0), (0.0, 0.0, 0.0), paving).cuboid(
        (36.0, 0.018, 6.0),
        (-42.0, 0.0, 0.0),
        paving,
    );
    for roof in layout.markers().iter().filter(|it| it.name.starts_with("roof")) {
        let (half, eaves) = (roof.facing.xz() / 2.0 + 0.5, roof.at + Vec3::Y * roof.facing.y);
        let [a, b, c, d] = [(-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0), (1.0, -1.0)]
            .map(|(x, z)| eaves + Vec3::new(x * half.x, 0.0, z * half.y));
        let spine = (half - half.min_element() * 0.7).extend(0.0).xzy()
            * if half.x >= half.y { Vec3::X } else { Vec3::Z };
        let top = eaves + Vec3::Y * (1.5 + half.min_element() * 0.25);
        let ridge = |corner: Vec3| top + spine * (corner - eaves).signum();
        let color =
            if roof.name == "roof: " { STRAW.darker(0.12) } else { Color::srgb(0.62, 0.28, 0.2) };
        for [from, to] in [[a, b], [b, c], [c, d], [d, a]] {
            town.triangle([from, to, ridge(to)], color);
            town.triangle([from, ridge(to), ridge(from)], color);
        }
        [[a, c, b], [a, d, c]].into_iter().for_each(|ceiling| town.triangle(ceiling, WOOD));
    }
    commands.spawn(models.add(town));
}

/// The sky is painted afresh ten times in each of the day's hours.
pub(super) fn turn_the_sky(
    mut sky: ResMut<Sky>,
    (clock, defs): (Res<DayClock>, Res<Defs>),
    mut painted: Local<Option<u32>>,
) {
    let (def, time) = (MarketDef::of(&defs), clock.time());
    let step = (time.hours() * 10.0) as u32;
    if painted.replace(step) == Some(step) {
        return;
    }
    let (light, turn) = (def.sunlight(time), def.share_of_day(time).clamp(0.04, 0.96) * PI);
    // Each is for the night, the twilight and the day.
    let blend = |colors: [(f32, f32, f32); 3]| {
        let [night, twilight, day] = colors.map(|it| Color::srgb_from_array(it.into()));
        if light < 0.5 {
            night.mix(&twilight, light * 2.0)
        } else {
            twilight.mix(&day, (light * 2.0 - 1.0).powi(2))
        }
    };
    *sky = Sky {
        zenith: blend([(0.02, 0.03, 0.1), (0.3, 0.36, 0.62), (0.3, 0.55, 0.9)]),
        horizon: blend([(0.07, 0.09, 0.2), (0.99, 0.66, 0.45), (0.78, 0.87, 0.94)]),
        sun: blend([(0.16, 0.19, 0.3), (0.95, 0.66, 0.45), (0.87, 0.83, 0.74)]),
        shade: blend([(0.2, 0.23, 0.36), (0.55, 0.52, 0.62), (0.62, 0.66, 0.74)]),
        sun_direction: Vec3::new(-turn.cos(), -turn.sin().max(0.3), -0.45),
        visibility: 220.0,
        shadow_range: 50.0,
    };
}

pub(super) fn furnish(
    props: Query<(Entity, &Prop), Added<Prop>>,
    purses: Query<Entity, Added<Purse>>,
    defs: Res<Defs>,
    mut models: Models,
    mut commands: Commands,
) {
    for (entity, prop) in &props {
        let def = defs.of::<InterestDef>().get(prop.def);
        let width = 2.0 * def.slots.iter().map(|it| it.x.abs()).fold(0.0, f32::max) + 1.2;
        let at_each = |piece: Model| {
            def.slots.iter().fold(Model::new(), |all, slot| {
                all.with(&piece, Transform::from_translation(*slot))
            })
        };
        let model = match prop.def.as_str() {
            _ if def.asleep => {
                at_each(Model::new().cuboid((0.75, 0.08, 1.9), (0.0, 0.04, 0.0), STRAW))
            }
            "furrow" => {
                at_each(Model::new().cone(0.3, 0.7, (0.0, 0.35, -0.8), Color::srgb(0.35, 0.6, 0.2)))
                    .cuboid((width, 0.06, 1.0), (0.0, 0.03, -0.8), WOOD.darker(0.05))
            }
            "workbench" | "desk" => Model::new()
                .cuboid((width, 0.08, 0.7), (0.0, 0.75, 0.0), WOOD)
                .cuboid((width - 0.3, 0.72, 0.15), (0.0, 0.36, 0.0), WOOD.darker(0.05)),
            "stall" => [-1.7, 1.7]
                .into_iter()
                .fold(Model::new(), |all, x| all.cylinder(0.05, 2.4, (x, 1.2, 0.3), WOOD))
                .cuboid(
                    (4.0, 0.08, 2.0),
                    (0.0, 2.4, 0.3),
                    Color::hsl(entity.index_u32() as f32 * 67.0 % 360.0, 0.55, 0.55),
                ),
            "wares" => at_each(Model::new().ball(
                Vec3::splat(0.35),
                (0.0, 1.0, 1.1),
                Color::srgb(0.85, 0.4, 0.2),
            )),
            _ => continue,
        };
        commands.spawn((Follows::new(entity), models.add(model)));
    }
    for purse in &purses {
        let stand = Model::new().cylinder(0.25, 0.75, (0.0, -0.47, 0.0), WOOD);
        commands.spawn((
            Follows::new(purse),
            models.add(stand.ball(Vec3::splat(0.25), Vec3::ZERO, Color::srgb(1.0, 0.8, 0.2))),
        ));
    }
}

pub(super) fn hang_lamps(
    lamps: Query<(Entity, &Name, &Transform, &Lamp), (Added<Lamp>, Without<Pose>)>,
    mut models: Models,
    mut commands: Commands,
) {
    /// Lumens for each square metre of a lamp's range.
    const LUMENS: f32 = 2500.0;
    for (entity, name, place, lamp) in &lamps {
        let root = commands.spawn(Follows::new(entity)).id();
        let upright =
            (Transform::from_rotation(place.rotation.inverse()), NotShadowCaster, ChildOf(root));
        if name.ends_with("post") {
            let pole =
                Model::new().rod(Vec3::ZERO, Vec3::NEG_Y * place.translation.y, (0.05, 0.05), WOOD);
            commands.spawn((models.add(pole), upright.clone()));
        }
        commands.spawn((
            models.glowing(Model::new().ball(Vec3::splat(0.3), Vec3::ZERO, FLAME)),
            upright,
        ));
        let (intensity, range) = (LUMENS * lamp.range.powi(2), lamp.range * 1.25);
        commands.spawn((PointLight { color: FLAME, intensity, range, ..default() }, ChildOf(root)));
    }
}
