//! Seeded levels with the things that break navmeshes.

use std::f32::consts::TAU;

use bevy_npc_senses_nav::*;
use bevy_rapier3d::parry::shape::{Ball, Cone, Cylinder};
use glam::{Quat, Vec3, vec3};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::stage::Stage;

const SIDE: f32 = 40.0;

/// Pillars, tall solids, ramps, stairs and bridges, turned every way. Odd seeds stand on hills.
pub fn varied(seed: u64) -> Stage {
    let mut random = Pcg32::seed_from_u64(seed);
    let mut stage = if seed % 2 == 1 {
        Stage::default().with_shape(hills(&mut random))
    } else {
        Stage::floor(SIDE)
    };
    for index in 0..21 {
        let mut between = |low: f32, high: f32| random.random_range(low..high);
        let base = vec3(between(-15.0, 15.0), 0.0, between(-15.0, 15.0));
        let turn = Quat::from_rotation_y(between(0.0, TAU));
        let place = |(vertices, triangles): (Vec<Vec3>, _), lift: f32| {
            (vertices.iter().map(|&v| base + turn * v + Vec3::Y * lift).collect(), triangles)
        };
        let convex = |(vertices, triangles)| Shape::convex(vertices, triangles).unwrap();
        stage = match index % 7 {
            0 => stage.with_shape(convex(place(
                Cylinder::new(3.0, between(0.1, 1.2)).to_trimesh(12),
                2.0,
            ))),
            1 => {
                let size = vec3(between(1.0, 5.0), between(4.0, 9.0), between(1.0, 5.0));
                let solid = Shape::cuboid(base + Vec3::Y, size / 2.0, turn).unwrap();
                stage.with_shape(
                    Shape::mesh(solid.vertices().into(), solid.triangles().into()).unwrap(),
                )
            }
            2 => {
                let tilt = Quat::from_rotation_z(between(0.15, 0.65));
                stage.with_turned_box(
                    base + Vec3::Y * 0.4,
                    vec3(7.0, 0.3, between(1.5, 3.0)),
                    turn * tilt,
                )
            }
            3 if index < 14 => bridge(stage, base, turn, between(0.28, 0.5)),
            4 => stage.with_turned_box(
                base + Vec3::Y,
                vec3(between(3.0, 9.0), 4.0, between(0.05, 0.4)),
                turn,
            ),
            5 => {
                stage.with_shape(convex(place(Ball::new(between(0.5, 2.0)).to_trimesh(10, 8), 0.6)))
            }
            _ => stage
                .with_shape(convex(place(Cone::new(2.0, between(0.6, 2.0)).to_trimesh(9), 1.5))),
        };
    }
    stage
}

/// Stairs up to a deck that can be walked under.
fn bridge(mut stage: Stage, base: Vec3, turn: Quat, tread: f32) -> Stage {
    for step in 0..14 {
        let center = vec3(-(step as f32 + 0.5) * tread, 2.3 - 0.2 * step as f32, 0.0);
        stage = stage.with_turned_box(base + turn * center, vec3(tread, 0.6, 2.0), turn);
    }
    stage.with_turned_box(base + turn * vec3(3.0, 2.5, 0.0), vec3(6.0, 0.2, 2.0), turn)
}

fn hills(random: &mut Pcg32) -> Shape {
    let [a, b] = [(); 2].map(|()| random.random_range(0.2..0.5_f32));
    let points = SIDE as u32 + 1;
    let vertex = |index: u32| {
        let (x, z) = ((index % points) as f32 - SIDE / 2.0, (index / points) as f32 - SIDE / 2.0);
        vec3(x, 0.7 * (x * a).sin() * (z * b).cos(), z)
    };
    let squares = (0..points * (points - 1)).filter(|index| index % points != points - 1);
    let triangles =
        squares.flat_map(|i| [[i, i + points, i + 1], [i + 1, i + points, i + points + 1]]);
    Shape::mesh((0..points * points).map(vertex).collect(), triangles.collect()).unwrap()
}

/// One flat storey of walls and free-standing doors. Even seeds keep to whole metres and right
/// angles, so that many corners line up exactly.
pub fn flat(seed: u64) -> Stage {
    let mut random = Pcg32::seed_from_u64(seed);
    let mut stage = Stage::floor(24.0);
    stage.settings.tile_cells = 50;
    for index in 0..22 {
        let mut center =
            vec3(random.random_range(-11.0..11.0), 1.0, random.random_range(-11.0..11.0));
        let mut angle = random.random_range(0.0..TAU);
        if seed.is_multiple_of(2) {
            (center, angle) = (center.round(), (angle * 4.0 / TAU).round() * TAU / 4.0);
        }
        let (size, rotation) =
            (vec3(random.random_range(1..8) as f32, 2.0, 0.2), Quat::from_rotation_y(angle));
        if index < 18 {
            stage = stage.with_turned_box(center, size, rotation);
        } else {
            stage.doorways.push(Doorway { center, half_size: size / 2.0, rotation });
        }
    }
    stage
}
