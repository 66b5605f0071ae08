//! What is thrown, carried and stolen.

use bevy::prelude::*;

use super::{CHINA, GOLD, IRON, RED};
use crate::{
    kit::{
        Round,
        view::{Follows, Label, Labels, Lens, Model, Models, Tracers},
    },
    stealth::{Heist, Item, ItemKind, fight::PlayerShot, reach::Fixture},
};

/// Where the gun and a held item are, from the camera.
const RIGHT_HAND: Vec3 = Vec3::new(0.15, -0.125, -0.28);
const LEFT_HAND: Vec3 = Vec3::new(-0.19, -0.115, -0.3);
/// Held things are drawn small and near, so that they do not poke through walls.
const IN_HAND: f32 = 0.27;

/// A model that is drawn only some of the time.
#[derive(Component)]
enum ShownWhile {
    Loose(Entity),
    Held(ItemKind),
    Banging(Entity),
    NotStolen,
}

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, fill_hands)
        .add_systems(FixedLast, trace_shots)
        .add_systems(Update, (dress, show_or_hide).chain());
}

fn item_model(kind: ItemKind) -> Model {
    let (blue, glass) = (Color::srgb(0.2, 0.45, 0.9), Color::srgb(0.25, 0.65, 0.35));
    match kind {
        ItemKind::Teapot => Model::new()
            .ball((0.3, 0.23, 0.3), (0.0, 0.01, 0.0), CHINA)
            .cylinder(0.157, 0.05, (0.0, 0.01, 0.0), blue)
            .cone(0.08, 0.05, (0.0, 0.13, 0.0), blue)
            .ball(Vec3::splat(0.04), (0.0, 0.16, 0.0), CHINA)
            .rod((0.11, -0.02, 0.0), (0.25, 0.11, 0.0), (0.04, 0.02), CHINA)
            .rod((-0.1, 0.08, 0.0), (-0.23, 0.06, 0.0), (0.015, 0.015), blue)
            .rod((-0.225, 0.07, 0.0), (-0.12, -0.06, 0.0), (0.015, 0.015), blue),
        ItemKind::Bottle => Model::new()
            .cylinder(0.06, 0.2, Vec3::ZERO, glass)
            .cylinder(0.063, 0.08, Vec3::ZERO, CHINA)
            .rod((0.0, 0.1, 0.0), (0.0, 0.16, 0.0), (0.06, 0.022), glass)
            .cylinder(0.022, 0.08, (0.0, 0.2, 0.0), glass),
        ItemKind::Firecrackers => (-2..=2)
            .fold(Model::new().cuboid((0.3, 0.03, 0.06), Vec3::ZERO, GOLD), |string, stick| {
                string.cylinder(0.025, 0.2, (stick as f32 * 0.056, 0.0, 0.0), RED)
            }),
    }
}

fn goose() -> Model {
    Model::new()
        .cylinder(0.16, 0.06, (0.0, 0.03, 0.0), GOLD.darker(0.2))
        .ball((0.3, 0.27, 0.46), (0.0, 0.19, 0.0), GOLD)
        .rod((0.0, 0.2, 0.15), (0.0, 0.36, 0.33), (0.09, 0.0), GOLD)
        .rod((0.0, 0.24, -0.14), (0.0, 0.55, -0.18), (0.06, 0.035), GOLD)
        .ball((0.11, 0.11, 0.14), (0.0, 0.57, -0.2), GOLD)
        .rod((0.0, 0.56, -0.25), (0.0, 0.54, -0.37), (0.035, 0.0), RED)
}

fn fill_hands(camera: Single<Entity, With<Lens>>, mut models: Models, mut commands: Commands) {
    let hand =
        |at| (Transform::from_translation(at).with_scale(Vec3::splat(IN_HAND)), ChildOf(*camera));
    let gun = Model::new()
        .cuboid((0.05, 0.06, 0.28), (0.0, 0.08, -0.1), Color::srgb(0.45, 0.48, 0.54))
        .cuboid((0.012, 0.02, 0.02), (0.0, 0.12, -0.22), IRON)
        .cuboid((0.046, 0.15, 0.07), Vec3::ZERO, IRON)
        .cuboid((0.085, 0.09, 0.11), (0.0, -0.01, 0.01), IRON.lighter(0.02))
        .rod((0.0, -0.02, 0.05), (0.08, -0.14, 0.4), (0.045, 0.06), IRON);
    commands.spawn((models.add(gun), hand(RIGHT_HAND)));
    for kind in [ItemKind::Teapot, ItemKind::Bottle, ItemKind::Firecrackers] {
        commands.spawn((ShownWhile::Held(kind), models.add(item_model(kind)), hand(LEFT_HAND)));
    }
}

fn dress(
    items: Query<(Entity, &Item), Added<Item>>,
    fixtures: Query<(Entity, &Fixture), Added<Fixture>>,
    mut models: Models,
    mut commands: Commands,
) {
    for (entity, item) in &items {
        let model = models.add(item_model(item.kind));
        let root = commands.spawn((Follows::new(entity), ShownWhile::Loose(entity), model)).id();
        if item.kind == ItemKind::Firecrackers {
            let rays = Vec3::AXES.into_iter().chain([Vec3::ONE / 2.0, Vec3::new(0.5, 0.5, -0.5)]);
            let burst = rays.flat_map(|ray| [ray, -ray]).fold(Model::new(), |burst, ray| {
                burst.rod(Vec3::ZERO, ray * 0.55, (0.06, 0.0), GOLD)
            });
            commands.spawn((ShownWhile::Banging(entity), models.glowing(burst), ChildOf(root)));
        }
    }
    for (entity, _) in fixtures.iter().filter(|(_, fixture)| **fixture == Fixture::Loot) {
        commands.spawn((Follows::new(entity), ShownWhile::NotStolen, models.add(goose())));
    }
}

fn show_or_hide(
    mut models: Query<(&ShownWhile, &Transform, &mut Visibility)>,
    items: Query<&Item>,
    (heist, round): (Res<Heist>, Res<Round>),
    mut labels: ResMut<Labels>,
) {
    let flicker = (round.seconds() * 7.0).fract() < 0.6;
    for (condition, transform, mut visibility) in &mut models {
        let shown = match *condition {
            ShownWhile::Loose(item) => items.get(item).is_ok_and(|item| !item.is_held()),
            ShownWhile::Held(kind) => items.iter().any(|item| item.is_held() && item.kind == kind),
            ShownWhile::Banging(item) => flicker && items.get(item).is_ok_and(Item::is_banging),
            ShownWhile::NotStolen => !heist.has_loot,
        };
        visibility.set_if_neq(if shown { Visibility::Inherited } else { Visibility::Hidden });
        if shown && matches!(condition, ShownWhile::NotStolen) {
            let label = Label::new(transform.translation + Vec3::Y * 0.8, "goose", GOLD);
            labels.show(label.size(12.0).through_walls());
        }
    }
}

fn trace_shots(
    mut shots: MessageReader<PlayerShot>,
    camera: Single<&Transform, With<Lens>>,
    mut tracers: ResMut<Tracers>,
) {
    for shot in shots.read() {
        tracers.add(camera.transform_point(RIGHT_HAND + Vec3::NEG_Z * 0.1), shot.0);
    }
}
