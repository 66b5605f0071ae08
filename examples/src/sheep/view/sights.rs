//! The rifle in the player's hands, the scope, and the ring that shows what counts as observed.

use bevy::{light::NotShadowCaster, prelude::*};
use bevy_npc_senses::prelude::*;

use crate::{
    kit::{
        Player,
        view::{Lens, Model, Models, Tracers},
    },
    sheep::{FarmDef, Rifle, rifle::Fired},
};

/// The share of the window's height that the scope shows.
const SCOPE_SHARE: f32 = 0.9;
/// Where the rifle is held, in the camera's frame.
const HELD: Vec3 = Vec3::new(0.24, -0.22, -0.42);
/// Window heights of black round the scope: enough for the widest screen.
const MASK: f32 = 2.0;

#[derive(Component)]
struct HeldRifle;

#[derive(Component)]
struct Ring;

#[derive(Component)]
struct Scope;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, (hold_rifle, lay_out))
        .add_systems(FixedLast, trace_shots)
        .add_systems(Update, (look, recoil));
}

fn hold_rifle(camera: Single<Entity, With<Lens>>, mut models: Models, mut commands: Commands) {
    let (wood, steel) = (Color::srgb(0.5, 0.29, 0.15), Color::srgb(0.2, 0.21, 0.25));
    let rifle = Model::new()
        .rod((0.0, -0.03, 0.2), (0.0, -0.008, -0.42), (0.04, 0.022), wood)
        .rod((0.0, 0.012, 0.0), (0.0, 0.012, -0.75), (0.016, 0.01), steel)
        .rod((0.0, 0.06, -0.02), (0.0, 0.06, -0.2), (0.017, 0.014), steel)
        .rod((0.0, 0.06, -0.2), (0.0, 0.06, -0.28), (0.018, 0.025), steel)
        .ball((0.028, 0.028, 0.006), (0.0, 0.06, -0.019), Color::srgb(0.4, 0.65, 0.85))
        .cuboid((0.012, 0.04, 0.02), (0.0, 0.035, -0.07), steel)
        .cuboid((0.012, 0.04, 0.02), (0.0, 0.035, -0.17), steel);
    commands.spawn((HeldRifle, models.add(rifle), NotShadowCaster, ChildOf(*camera)));
}

fn lay_out(mut commands: Commands) {
    let centred = |width: Val, height: Val, border: Val| {
        let node = Node {
            position_type: PositionType::Absolute,
            left: percent(50),
            top: percent(50),
            width,
            height,
            border: border.all(),
            border_radius: BorderRadius::MAX,
            ..default()
        };
        (node, UiTransform::from_translation(Val2::percent(-50, -50)), GlobalZIndex(-3))
    };
    let (zero, side) = (px(0), vh(100.0 * (SCOPE_SHARE + 2.0 * MASK)));
    let hair = BackgroundColor(Color::BLACK.with_alpha(0.75));
    commands.spawn((
        Ring,
        centred(zero, zero, px(2)),
        BorderColor::all(Color::WHITE.with_alpha(0.45)),
    ));
    commands.spawn((Scope, centred(side, side, vh(100.0 * MASK)), BorderColor::all(Color::BLACK)));
    commands.spawn((Scope, centred(vh(100), px(1), zero), hair));
    commands.spawn((Scope, centred(px(1), vh(100), zero), hair));
}

fn look(
    rifle: Single<&Rifle>,
    (mut lens, mut ring): (Single<&mut Lens>, Single<&mut Node, With<Ring>>),
    mut parts: Query<(&mut Visibility, Has<Scope>), Or<(With<Scope>, With<Ring>, With<HeldRifle>)>>,
    defs: Res<Defs>,
) {
    let def = FarmDef::of(&defs);
    let span = |degrees: f32| (degrees / 2.0).to_radians().tan();
    let zoomed = 2.0 * (span(def.scope_degrees) / SCOPE_SHARE).atan().to_degrees();
    lens.degrees = if rifle.scoped { zoomed } else { Lens::WIDE };
    let diameter = vh(100.0 * span(def.view_degrees) / span(Lens::WIDE));
    if ring.width != diameter {
        (ring.width, ring.height) = (diameter, diameter);
    }
    for (mut visibility, of_scope) in &mut parts {
        let shown = of_scope == rifle.scoped;
        visibility.set_if_neq(if shown { Visibility::Inherited } else { Visibility::Hidden });
    }
}

fn recoil(
    rifle: Single<&Rifle>,
    mut held: Single<&mut Transform, With<HeldRifle>>,
    defs: Res<Defs>,
) {
    let kick = (rifle.reloading / FarmDef::of(&defs).reload_time.max(0.01)).min(1.0).powi(4);
    held.translation = HELD + Vec3::Z * 0.08 * kick;
    held.rotation = Quat::from_rotation_y(0.06) * Quat::from_rotation_x(0.05 + 0.25 * kick);
}

fn trace_shots(
    mut shots: MessageReader<Fired>,
    player: Single<&Player>,
    mut tracers: ResMut<Tracers>,
) {
    for shot in shots.read() {
        tracers.add(player.eye() + player.aim() + Vec3::Y * HELD.y, shot.0);
    }
}
