//! The ground, the barn, trees and fences, and the country beyond.

use std::f32::consts::TAU;

use bevy::{light::NotShadowCaster, prelude::*};
use bevy_npc_senses::scenario::LevelBlock;
use bevy_rapier3d::prelude::Collider;

use super::noise;
use crate::kit::view::{Follows, Model, Models, Sky};

const MEADOW: [Color; 2] = [Color::srgb(0.36, 0.58, 0.25), Color::srgb(0.6, 0.72, 0.3)];
const LEAVES: [Color; 2] = [Color::srgb(0.18, 0.44, 0.22), Color::srgb(0.36, 0.56, 0.2)];
const BARK: Color = Color::srgb(0.4, 0.28, 0.19);
const PLANK: Color = Color::srgb(0.7, 0.55, 0.37);
const PAINT: Color = Color::srgb(0.95, 0.92, 0.85);
/// Metres from the origin that the level's own ground is sure to end within.
const BEYOND: f32 = 72.0;

pub(super) fn plugin(app: &mut App) {
    let sky = Sky {
        sun_direction: Vec3::new(0.45, -0.68, -0.58),
        shade: Color::srgb(0.68, 0.71, 0.78),
        visibility: 520.0,
        shadow_range: 100.0,
        ..default()
    };
    app.insert_resource(sky)
        .add_systems(Startup, draw_country)
        .add_systems(Update, (draw_ground, replace_boxes));
}

fn draw_ground(
    meshes: Query<(Entity, &Collider), (Added<Collider>, Without<LevelBlock>)>,
    mut models: Models,
    mut commands: Commands,
) {
    for (entity, collider) in &meshes {
        let Some(mesh) = collider.as_trimesh() else { continue };
        let (mut ground, mut plants) = (Model::new(), Model::new());
        for (a, b, c) in mesh.triangles() {
            let middle = (a + b + c) / 3.0;
            let dryness = (middle.y / 9.0 + noise(middle) * 0.22).min(1.0);
            let color = MEADOW[0].mix(&MEADOW[1], dryness);
            ground.triangle([a, b, c], color);
            let spot = a.lerp(b, noise(a + middle)).lerp(c, noise(b + middle) * 0.7);
            plants = plants.with(&plant(noise(spot), color), Transform::from_translation(spot));
        }
        commands.spawn((Follows::new(entity), models.add(ground), NotShadowCaster));
        commands.spawn((Follows::new(entity), models.add(plants), NotShadowCaster));
    }
}

/// A tuft, flowers, or nothing.
fn plant(chance: f32, grass: Color) -> Model {
    let blades = [(-0.1, 0.02), (0.02, -0.08), (0.11, 0.06)].into_iter();
    match chance {
        ..0.3 => blades.fold(Model::new(), |tuft, (x, z)| {
            tuft.rod((x, 0.0, z), (x * 2.0, 0.3, z * 2.0), (0.05, 0.0), grass.darker(0.04))
        }),
        ..0.4 => blades.fold(Model::new(), |flowers, (x, z)| {
            flowers.cone(0.07, 0.08, (x * 3.0, 0.1, z * 3.0), Color::srgb(1.0, 0.85, 0.25))
        }),
        _ => Model::new(),
    }
}

/// The kit draws every box as a box. Those that stand for something get its model instead.
fn replace_boxes(
    mut drawn: Query<(&Follows, &mut Mesh3d), Added<Follows>>,
    blocks: Query<(&Name, &LevelBlock, &Transform)>,
    mut models: Models,
) {
    for (follows, mut mesh) in &mut drawn {
        let Ok((name, block, place)) = blocks.get(follows.target()) else { continue };
        let size = block.size;
        let model = match name.as_str() {
            "barn" => barn(size),
            "trunk" => Model::new().rod(
                size * Vec3::Y * -0.5,
                size * Vec3::Y * 0.7,
                (size.x * 0.65, size.x * 0.4),
                BARK,
            ),
            "crown" => crown(size, noise(place.translation)),
            "boards" => boards(size),
            "fence" => fence(size),
            _ => continue,
        };
        *mesh = models.add(model).0;
    }
}

fn crown(size: Vec3, tint: f32) -> Model {
    let leaves = LEAVES[0].mix(&LEAVES[1], tint);
    let top = Model::new().ball(size * 0.95, size * Vec3::Y * 0.14, leaves.lighter(0.03));
    (0..5).fold(top, |crown, n| {
        let way = Vec2::from_angle((n as f32 + tint) * TAU / 5.0) * 0.3;
        let at = size * Vec3::new(way.x, 0.1 * (n % 2) as f32 - 0.2, way.y);
        crown.ball(size * 0.66, at, leaves)
    })
}

/// Places `spacing` metres or so apart, along a box's length.
fn along(size: Vec3, spacing: f32) -> impl Iterator<Item = f32> {
    let count = (size.z / spacing).round().max(1.0);
    (0..count as u32).map(move |n| ((n as f32 + 0.5) / count - 0.5) * size.z)
}

fn boards(size: Vec3) -> Model {
    let rail = Model::new().cuboid((0.2, 0.12, size.z), (0.0, size.y * 0.25, 0.0), BARK);
    along(size, 0.4).fold(rail, |fence, z| {
        let wear = noise(size + z);
        fence.cuboid((0.08, size.y + wear * 0.2, 0.39), (0.0, 0.0, z), PLANK.darker(wear * 0.07))
    })
}

fn fence(size: Vec3) -> Model {
    let posts = along(size, 2.3)
        .fold(Model::new(), |it, z| it.cuboid((0.16, size.y, 0.16), (0.0, 0.0, z), PAINT));
    [0.05, 0.36].into_iter().fold(posts, |it, height| {
        it.cuboid((0.07, 0.15, size.z), (0.0, size.y * height, 0.0), PAINT)
    })
}

/// The ridge runs along Z. The eaves are a little below the top of the box, and the ridge above.
fn barn(size: Vec3) -> Model {
    let (red, slate) = (Color::srgb(0.72, 0.2, 0.16), Color::srgb(0.33, 0.34, 0.4));
    let half = size / 2.0;
    let (eaves, ridge) = (half.y - 0.9, half.y + 1.4);
    let mut barn = Model::new().cuboid(size - Vec3::Y * 0.9, Vec3::Y * -0.45, red);
    let slope = Vec2::new(half.x, ridge - eaves);
    let door = Vec2::new(3.2, 3.2);
    let brace = |side: f32| Transform::from_rotation(Quat::from_rotation_z(side * door.to_angle()));
    let doors = Model::new()
        .cuboid((door + 0.4).extend(0.1), Vec3::ZERO, PAINT)
        .cuboid(door.extend(0.14), Vec3::ZERO, red.darker(0.04))
        .shape(Cuboid::new(door.length(), 0.2, 0.18), brace(1.0), PAINT)
        .shape(Cuboid::new(door.length(), 0.2, 0.18), brace(-1.0), PAINT);
    for side in [-1.0, 1.0] {
        let (x, z) = (half.x * side, half.z * side);
        barn.triangle(
            [Vec3::new(-x, eaves, z), Vec3::new(x, eaves, z), Vec3::new(0.0, ridge, z)],
            red,
        );
        let roof = Transform::from_xyz(x * 0.55, eaves + slope.y * 0.5, 0.0)
            .with_rotation(Quat::from_rotation_z(-side * slope.to_angle()));
        let sill = door.y / 2.0 + 0.4 - half.y;
        let flank =
            Transform::from_xyz(x, sill, 0.0).with_rotation(Quat::from_rotation_y(TAU / 4.0));
        barn = barn
            .shape(Cuboid::new(slope.length() * 1.12, 0.22, size.z + 0.8), roof, slate)
            .with(&doors, Transform::from_xyz(0.0, sill, z))
            .with(&doors, flank)
            .cuboid((0.9, 0.9, 0.1), (0.0, eaves + 0.7, z), PAINT);
        for end in [-1.0, 1.0] {
            barn = barn
                .cuboid((0.3, size.y - 0.9, 0.3), (x, -0.45, half.z * end), PAINT)
                .cuboid((0.1, 1.1, 1.1), (x, 0.0, half.z * end * 0.62), PAINT)
                .cuboid((0.14, 0.8, 0.8), (x, 0.0, half.z * end * 0.62), slate);
        }
    }
    barn
}

/// A plain, woods, hills and clouds, none of which can be reached.
fn draw_country(mut models: Models, mut commands: Commands) {
    let ring = |count: u32, near: f32, depth: f32| {
        (0..count).map(move |n| {
            let chance = noise(Vec3::new(n as f32, near, 0.0));
            let way = Vec2::from_angle(n as f32 * TAU / count as f32) * (near + depth * chance);
            (Vec3::new(way.x, 0.0, way.y), noise(way.extend(1.0)))
        })
    };
    let mut land = Model::new().cylinder(700.0, 1.0, (0.0, -0.55, 0.0), MEADOW[0]);
    for (at, size) in ring(190, BEYOND, 30.0) {
        let (height, needles) = (7.0 + 6.0 * size, LEAVES[0].darker(size * 0.04));
        land = land.cone(height * 0.28, height * 0.7, at + Vec3::Y * height * 0.4, needles).cone(
            height * 0.2,
            height * 0.55,
            at + Vec3::Y * height * 0.72,
            needles,
        );
    }
    for (at, size) in ring(22, 150.0, 50.0) {
        land = land.ball(
            (110.0, 30.0 + 26.0 * size, 110.0),
            at,
            MEADOW[0].mix(&LEAVES[0], size * 0.6),
        );
    }
    for (at, size) in ring(20, 300.0, 60.0) {
        let height = 55.0 + 45.0 * size;
        land = land.cone(110.0, height, at + Vec3::Y * height / 2.0, Color::srgb(0.35, 0.45, 0.58));
    }
    let mut clouds = Model::new();
    for (at, size) in ring(15, 170.0, 90.0) {
        let at = at + Vec3::Y * (55.0 + 35.0 * size);
        clouds = clouds.ball((44.0, 7.0, 24.0), at, Color::WHITE).ball(
            (22.0, 10.0, 18.0),
            at + Vec3::new(4.0, 3.0, 0.0),
            Color::WHITE,
        );
    }
    commands.spawn((models.add(land), NotShadowCaster));
    commands.spawn((models.glowing(clouds), NotShadowCaster));
}
