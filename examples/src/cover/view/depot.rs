//! Details on the level's boxes, by their names, and the scenery around them.

use std::f32::consts::{FRAC_PI_2, TAU};

use bevy::prelude::*;
use bevy_npc_senses::scenario::LevelBlock;

use super::{CARTEL, POLICE, STEEL};
use crate::kit::view::{Follows, Model, Models};

const GLASS: Color = Color::srgb(0.16, 0.24, 0.34);
const HAZARD: Color = Color::srgb(0.95, 0.74, 0.16);
const CARDBOARD: Color = Color::srgb(0.78, 0.63, 0.44);
const RUST: Color = Color::srgb(0.56, 0.3, 0.2);

pub(super) fn dress_blocks(
    blocks: Query<(Entity, &Name, &LevelBlock), Added<LevelBlock>>,
    mut models: Models,
    mut commands: Commands,
) {
    for (entity, name, block) in &blocks {
        // Each is drawn as if its longer side lay along X.
        let is_turned = block.size.z > block.size.x;
        let size = if is_turned { block.size.zyx() } else { block.size };
        let details = match name.as_str() {
            "crate" => slats(size, block.color.darker(0.12)),
            "container" => ribs(size, 0.4, block.color.darker(0.03)),
            "shed" | "gate" => ribs(size, 1.0, block.color.darker(0.05)),
            "barrier" | "pillar" | "bay" => stripes(size),
            "yard wall" => Model::new().cuboid((size.x, 0.15, 0.6), Vec3::Y * size.y / 2.0, RUST),
            "rack" => shelves(size),
            "bench" => glassware(size),
            "patrol car" => patrol_car(size),
            "cabin" => cabin(size),
            "truck" => truck(size),
            _ => continue,
        };
        let turn = Quat::from_rotation_y(if is_turned { FRAC_PI_2 } else { 0.0 });
        let details = Model::new().with(&details, Transform::from_rotation(turn));
        commands.spawn((Follows::new(entity), models.add(details)));
    }
}

/// The middles of about `length / step` equal parts of a length that is centred on 0.
fn spread(length: f32, step: f32) -> impl Iterator<Item = f32> {
    let count = (length / step).round().max(1.0);
    (0..count as u32).map(move |index| length * ((index as f32 + 0.5) / count - 0.5))
}

fn slats(size: Vec3, color: Color) -> Model {
    let (half, mut model) = (size / 2.0 - 0.05, Model::new());
    for (a, b) in [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)] {
        model = model
            .cuboid((0.14, size.y + 0.02, 0.14), (a * half.x, 0.0, b * half.z), color)
            .cuboid((size.x, 0.13, 0.13), (0.0, a * half.y, b * half.z), color)
            .cuboid((0.13, 0.13, size.z), (b * half.x, a * half.y, 0.0), color);
    }
    let brace = Cuboid::new(size.xy().length() - 0.25, 0.13, size.z + 0.02);
    [0.0, FRAC_PI_2].into_iter().fold(model, |model, turn| {
        let rotation = Quat::from_rotation_y(turn) * Quat::from_rotation_z(size.xy().to_angle());
        model.shape(brace, Transform::from_rotation(rotation), color)
    })
}

fn ribs(size: Vec3, step: f32, color: Color) -> Model {
    let rim = |y: f32| Vec3::Y * y * (size.y / 2.0 - 0.07);
    let frame = (size.x + 0.08, 0.16, size.z + 0.12);
    let model = Model::new().cuboid(frame, rim(1.0), color).cuboid(frame, rim(-1.0), color);
    let model = spread(size.z, 0.6).fold(model, |model, z| {
        model.cuboid((size.x + 0.06, size.y - 0.1, 0.08), Vec3::Z * z, color)
    });
    spread(size.x, step).fold(model, |model, x| {
        model.cuboid((0.14, size.y - 0.1, size.z + 0.08), Vec3::X * x, color)
    })
}

fn stripes(size: Vec3) -> Model {
    let y = if size.y < 2.0 { size.y / 2.0 - 0.25 } else { 0.2 - size.y / 2.0 };
    let band = Model::new().cuboid((size.x + 0.02, 0.24, size.z + 0.02), Vec3::Y * y, HAZARD);
    spread(size.x, 0.5)
        .fold(band, |model, x| model.cuboid((0.22, 0.25, size.z + 0.04), (x, y, 0.0), STEEL))
}

fn shelves(size: Vec3) -> Model {
    let mut model = Model::new();
    for y in spread(size.y, 1.0) {
        model = model.cuboid((size.x + 0.1, 0.1, size.z + 0.14), Vec3::Y * (y - 0.42), RUST);
        for x in spread(size.x, 0.9) {
            let height = 0.6 + 0.15 * (x * 7.0 + y * 13.0).sin();
            let (at, color) = ((x, y - 0.37 + height / 2.0, 0.0), CARDBOARD.darker(0.75 - height));
            model = model.cuboid((0.72, height, size.z + 0.08), at, color);
        }
    }
    [-0.5, 0.5].into_iter().fold(model, |model, end| {
        model.cuboid(
            (0.12, size.y + 0.1, size.z + 0.18),
            Vec3::X * end * size.x,
            POLICE.darker(0.2),
        )
    })
}

fn glassware(size: Vec3) -> Model {
    let top = Model::new().cuboid(
        (size.x + 0.1, 0.06, size.z + 0.1),
        Vec3::Y * size.y / 2.0,
        Color::WHITE,
    );
    spread(size.x, 0.55).fold(top, |model, x| {
        let (at, color) = (
            (x, size.y / 2.0 + 0.11, (x * 9.0).sin() * 0.25),
            Color::hsl(130.0 + x * 30.0, 0.6, 0.55),
        );
        model.cone(0.08, 0.2, at, color)
    })
}

fn wheels(size: Vec3, radius: f32) -> Model {
    [-0.32, 0.32].into_iter().fold(Model::new(), |model, along| {
        let (hub, out) =
            (Vec3::new(along * size.x, radius - size.y / 2.0, 0.0), Vec3::Z * size.z / 2.0);
        model.rod(hub - out * 1.07, hub + out * 1.07, (radius, radius), STEEL).rod(
            hub - out * 1.09,
            hub + out * 1.09,
            (radius / 2.0, radius / 2.0),
            Color::WHITE,
        )
    })
}

fn patrol_car(size: Vec3) -> Model {
    wheels(size, 0.34)
        .cuboid((size.x + 0.02, 0.22, size.z + 0.02), (0.0, 0.2, 0.0), POLICE.darker(0.25))
        .cuboid((size.x + 0.16, 0.18, size.z + 0.04), (0.0, 0.09 - size.y / 2.0, 0.0), STEEL)
}

fn cabin(size: Vec3) -> Model {
    let top = size.y / 2.0;
    let roof = Model::new()
        .cuboid((size.x + 0.04, 0.07, size.z + 0.04), Vec3::Y * top, Color::WHITE)
        .cuboid((0.25, 0.14, 0.55), (0.0, top + 0.1, -0.3), CARTEL)
        .cuboid((0.25, 0.14, 0.55), (0.0, top + 0.1, 0.3), POLICE);
    [-0.48, 0.0, 0.48].into_iter().fold(roof, |model, along| {
        model.cuboid((0.08, size.y, size.z + 0.03), Vec3::X * along * size.x, Color::WHITE)
    })
}

fn truck(size: Vec3) -> Model {
    let cab = 0.85 - size.x / 2.0;
    wheels(size, 0.5)
        .cuboid((1.74, size.y + 0.02, size.z + 0.04), Vec3::X * cab, CARTEL.darker(0.12))
        .cuboid((1.3, 0.7, size.z + 0.07), (cab - 0.1, 0.55, 0.0), GLASS)
        .cuboid((1.8, 0.8, size.z - 0.3), (cab, 0.55, 0.0), GLASS)
        .cuboid((size.x + 0.2, 0.45, size.z + 0.08), (0.0, 0.22 - size.y / 2.0, 0.0), STEEL)
        .cuboid((3.6, 0.5, size.z + 0.03), (0.9, 0.5, 0.0), Color::srgb(0.3, 0.6, 0.3))
}

/// The warehouse's open roof, the yard's markings, and the desert beyond the wall.
pub(super) fn draw_surroundings(mut models: Models, mut commands: Commands) {
    let sand = Color::srgb(0.8, 0.64, 0.44);
    let mut model = Model::new().cuboid((600.0, 0.1, 600.0), (0.0, -0.15, 0.0), sand);
    for x in spread(45.0, 5.0) {
        let (south, ridge, north) = ((x, 6.0, -4.0), (x, 8.5, -14.0), (x, 6.0, -24.0));
        for (from, to) in [(south, ridge), (ridge, north), (south, north), ((x, 6.0, -14.0), ridge)]
        {
            model = model.rod(from, to, (0.12, 0.12), RUST);
        }
    }
    model = model.rod((-20.0, 8.5, -14.0), (20.0, 8.5, -14.0), (0.14, 0.14), RUST);
    for z in spread(14.0, 2.0) {
        model = model.cuboid((0.14, 0.01, 1.0), (-8.0, 0.0, z + 4.0), HAZARD);
        model = model.cuboid((0.14, 0.01, 1.0), (6.0, 0.0, z + 7.0), HAZARD);
    }
    for (index, turn) in spread(TAU, TAU / 22.0).enumerate() {
        let (way, odd) = (Quat::from_rotation_y(turn) * Vec3::Z, (index as f32 * 2.4).sin());
        let height = 30.0 + 14.0 * odd;
        let at = way * (170.0 + 25.0 * odd) + Vec3::Y * (height / 2.0 - 1.0);
        model = model.cone(48.0, height, at, Color::srgb(0.52, 0.38, 0.4).darker(odd * 0.04));
        let trunk = way / way.abs().max_element() * Vec3::new(23.5 + odd, 0.0, 28.0 + odd);
        let place =
            Transform::from_translation(trunk).with_rotation(Quat::from_rotation_y(odd * 3.0));
        model = model.with(&palm(), place.with_scale(Vec3::splat(1.0 + 0.2 * odd)));
    }
    commands.spawn(models.add(model));
}

fn palm() -> Model {
    let (crown, green) = (Vec3::new(0.7, 7.5, 0.0), Color::srgb(0.24, 0.5, 0.26));
    let trunk = Model::new().rod(Vec3::ZERO, crown, (0.26, 0.15), Color::srgb(0.5, 0.37, 0.25));
    spread(TAU, TAU / 7.0).fold(trunk, |model, turn| {
        let way = Quat::from_rotation_y(turn) * Vec3::X;
        let bend = crown + way * 1.3 + Vec3::Y * 0.5;
        model.rod(crown, bend, (0.06, 0.3), green).rod(
            bend,
            bend + way * 1.5 - Vec3::Y,
            (0.3, 0.0),
            green,
        )
    })
}
