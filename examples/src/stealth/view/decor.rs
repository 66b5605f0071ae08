//! Lamps, fittings and ornaments. None of it is solid; the level's boxes are.

use bevy::prelude::*;
use bevy_npc_senses::scenario::{LevelBlock, Marker};

use super::{CHINA, GOLD, IRON, LAMPLIGHT, LIVERY, RED, UNIFORM};
use crate::{
    kit::{
        Layout, Round,
        view::{Follows, Label, Labels, Model, Models},
    },
    stealth::Heist,
};

const PANELLING: Color = Color::srgb(0.32, 0.52, 0.52);
const WOOD: Color = Color::srgb(0.36, 0.22, 0.15);
const LEAF: Color = Color::srgb(0.22, 0.5, 0.28);
const STEEL: Color = Color::srgb(0.6, 0.65, 0.7);
const DYES: [Color; 4] = [
    Color::srgb(0.62, 0.18, 0.2),
    Color::srgb(0.2, 0.35, 0.62),
    Color::srgb(0.8, 0.62, 0.25),
    Color::srgb(0.25, 0.5, 0.36),
];

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, furnish).add_systems(Update, (trim, point_to_gate));
}

fn furnish(layout: Res<Layout>, mut models: Models, mut commands: Commands) {
    let mut all = Model::new().cuboid((300.0, 0.1, 300.0), (0.0, -0.3, 0.0), LEAF.darker(0.05));
    let moon = Model::new().ball(Vec3::splat(4.5), (30.0, 26.0, -22.0), CHINA);
    for (index, marker) in layout.markers().iter().enumerate() {
        all = all.with(&fitting(marker, DYES[index % DYES.len()]), marker.transform());
    }
    commands.spawn(models.add(all));
    commands.spawn(models.glowing(moon));
}

/// What stands on a marker, facing negative Z.
fn fitting(marker: &Marker, dye: Color) -> Model {
    let model = Model::new();
    match marker.name.as_str() {
        "uniform" | "livery" => model
            .cylinder(0.22, 0.04, (0.0, 0.02, 0.0), WOOD)
            .cylinder(0.025, 1.7, (0.0, 0.85, 0.0), WOOD)
            .cuboid(
                (0.46, 0.75, 0.2),
                (0.0, 1.1, 0.0),
                if marker.name == "livery" { LIVERY } else { UNIFORM },
            )
            .cuboid(
                (0.7, 0.5, 0.12),
                (0.0, 1.2, 0.0),
                if marker.name == "livery" { LIVERY } else { UNIFORM },
            ),
        "rug" => model
            .cuboid((3.0, 0.02, 5.0), (0.0, 0.005, 0.0), DYES[2])
            .cuboid((2.7, 0.02, 4.7), (0.0, 0.014, 0.0), DYES[0])
            .cylinder(0.9, 0.02, (0.0, 0.022, 0.0), DYES[0].darker(0.04)),
        "plant" => model
            .rod(Vec3::ZERO, Vec3::Y * 0.45, (0.2, 0.28), Color::srgb(0.72, 0.4, 0.26))
            .cylinder(0.03, 0.6, (0.0, 0.7, 0.0), WOOD)
            .ball((0.8, 0.75, 0.8), (0.0, 1.25, 0.0), LEAF),
        "tree" => model
            .cylinder(0.3, 3.0, (0.0, 1.2, 0.0), WOOD)
            .cone(2.4, 4.0, (0.0, 4.2, 0.0), LEAF)
            .cone(1.7, 3.4, (0.0, 6.4, 0.0), LEAF),
        "bush" => (0..7).fold(model, |bush, tuft| {
            let at = Quat::from_rotation_y(0.75 + 0.8 * tuft as f32) * Vec3::NEG_Z * 0.75;
            bush.ball((0.8, 1.5, 0.8), at.with_y(0.6), LEAF.lighter(0.01 * tuft as f32))
        }),
        "painting" => model
            .cuboid((1.7, 1.2, 0.08), Vec3::ZERO, GOLD.darker(0.15))
            .cuboid((1.5, 1.0, 0.1), Vec3::ZERO, dye)
            .cuboid((1.5, 0.35, 0.11), (0.0, -0.325, 0.0), dye.darker(0.06))
            .ball((0.35, 0.35, 0.13), (0.35, 0.15, 0.0), LAMPLIGHT),
        "statue" => model
            .rod(Vec3::ZERO, Vec3::Y * 0.4, (0.12, 0.3), DYES[1])
            .rod(Vec3::Y * 0.4, Vec3::Y * 0.75, (0.3, 0.1), DYES[1])
            .rod(Vec3::Y * 0.75, Vec3::Y * 0.9, (0.1, 0.18), GOLD),
        "toilet" => model
            .rod(Vec3::ZERO, Vec3::Y * 0.42, (0.16, 0.27), CHINA)
            .cylinder(0.28, 0.04, (0.0, 0.44, 0.0), WOOD)
            .cylinder(0.18, 0.045, (0.0, 0.44, 0.0), DYES[1])
            .cylinder(0.01, 1.0, (0.36, 1.6, 0.4), GOLD)
            .ball(Vec3::splat(0.08), (0.36, 1.1, 0.4), GOLD),
        "sink" => model
            .cuboid((0.9, 0.1, 0.6), (0.0, 0.04, 0.0), CHINA)
            .cuboid((0.74, 0.1, 0.44), (0.0, 0.045, 0.0), Color::srgb(0.4, 0.7, 0.9))
            .cylinder(0.025, 0.4, (0.0, 0.2, 0.27), STEEL)
            .rod((0.0, 0.39, 0.29), (0.0, 0.35, 0.05), (0.025, 0.025), STEEL),
        "chute" => model
            .cuboid((1.1, 1.1, 0.2), (0.0, 0.9, 0.02), STEEL)
            .cuboid((0.9, 0.8, 0.2), (0.0, 0.85, 0.0), Color::BLACK)
            .cuboid((0.9, 0.1, 0.22), (0.0, 1.35, 0.0), GOLD),
        "chute end" => model
            .cuboid((1.0, 1.6, 0.6), (0.0, 2.4, 0.75), STEEL)
            .ball((0.7, 0.6, 0.6), (0.3, 0.25, 0.7), IRON)
            .ball((0.6, 0.45, 0.6), (-0.3, 0.2, 0.65), DYES[3]),
        "health station" => model
            .cuboid((0.56, 0.7, 0.2), (0.0, 1.4, 0.02), CHINA)
            .cuboid((0.4, 0.12, 0.22), (0.0, 1.4, 0.02), Color::srgb(0.1, 0.8, 0.3))
            .cuboid((0.12, 0.4, 0.22), (0.0, 1.4, 0.02), Color::srgb(0.1, 0.8, 0.3)),
        "wardrobe" => [-0.56_f32, -0.34, 0.34, 0.56].into_iter().fold(model, |curtain, x| {
            curtain.cuboid((0.24, 2.0, 0.03), (x, 1.1, -0.54 + x.abs() * 0.06), DYES[0])
        }),
        "gate" => (-5..=5).fold(
            model
                .cuboid((2.6, 2.5, 0.04), (0.0, 1.25, 0.14), Color::BLACK)
                .cuboid((2.6, 0.08, 0.06), (0.0, 1.1, 0.05), GOLD)
                .cuboid((0.5, 3.1, 0.6), (-1.5, 1.55, 0.2), STEEL)
                .cuboid((0.5, 3.1, 0.6), (1.5, 1.55, 0.2), STEEL),
            |gate, bar| gate.cylinder(0.03, 2.6, (bar as f32 * 0.23, 1.3, 0.05), STEEL),
        ),
        _ => model,
    }
}

/// Panels the foot of each wall, and fills the bookcases.
fn trim(
    blocks: Query<(Entity, &Name, &LevelBlock), Added<LevelBlock>>,
    mut models: Models,
    mut commands: Commands,
) {
    for (entity, name, &LevelBlock { size, .. }) in &blocks {
        let band = |proud: f32, from: f32, to: f32, color| {
            let middle = Vec3::Y * (from.midpoint(to) - size.y / 2.0);
            Model::new().cuboid((size + proud).with_y(to - from), middle, color)
        };
        let model = match name.as_str() {
            "wall" => band(0.03, 0.0, 0.95, PANELLING)
                .with(&band(0.08, 0.95, 1.02, WOOD), Transform::IDENTITY)
                .with(&band(0.07, 0.0, 0.14, WOOD), Transform::IDENTITY),
            "sill" => band(0.03, 0.0, size.y - 0.05, PANELLING)
                .with(&band(0.1, size.y - 0.05, size.y + 0.004, WOOD), Transform::IDENTITY),
            "lintel" => band(0.07, -0.02, 0.14, WOOD),
            "rail" | "table" | "desk" | "counter" | "sideboard" | "plinth" | "garden wall" => {
                band(0.1, size.y - 0.07, size.y + 0.004, WOOD.lighter(0.12))
            }
            "bookcase" => books(size),
            _ => continue,
        };
        commands.spawn((Follows::new(entity), models.add(model)));
    }
}

fn books(case: Vec3) -> Model {
    const SPINE: f32 = 0.16;
    const SHELF: f32 = 0.55;
    let (along, through) = if case.x > case.z { (Vec3::X, Vec3::Z) } else { (Vec3::Z, Vec3::X) };
    let (columns, rows) = ((case.dot(along) / SPINE) as usize - 1, (case.y / SHELF) as usize);
    (0..columns * rows).fold(Model::new(), |shelves, book| {
        let height = 0.28 + 0.03 * (book * 7 % 5) as f32;
        let foot = along * SPINE * (book % columns + 1) as f32
            + Vec3::Y * (0.2 + SHELF * (book / columns) as f32);
        let size = along * SPINE * 0.85 + Vec3::Y * height + through * (case + 0.04);
        let at = foot + Vec3::Y * height / 2.0 - (Vec3::ONE - through) * case / 2.0;
        shelves.cuboid(size, at, DYES[book * book / 3 % DYES.len()])
    })
}

fn point_to_gate(
    layout: Res<Layout>,
    heist: Res<Heist>,
    round: Res<Round>,
    mut labels: ResMut<Labels>,
) {
    if let Some(gate) = layout.marker("gate").filter(|_| heist.has_loot) {
        let (text, color) = heist.alarm(&round).map_or(("gate", GOLD), |_| ("barred", RED));
        labels.show(Label::new(gate.at + Vec3::Y * 2.0, text, color).through_walls());
    }
}
