//! A small stealth game. Arrows walk, Space throws, L works the lamp, F5 saves and F9 loads.

use bevy::{core_pipeline::tonemapping::Tonemapping, prelude::*};
use bevy_npc_senses::{
    debug::{DebugView, NpcDebugPlugin},
    prelude::*,
};
use bevy_rapier3d::prelude::*;

fn main() -> AppExit {
    App::new().add_plugins((DefaultPlugins, game, picture)).run()
}

#[derive(Component)]
struct Player;

fn guard(app: &mut App) {
    // Physics runs on Bevy's fixed timestep, as the library does.
    app.insert_resource(TimestepMode::Fixed { dt: 1.0 / 64.0, substeps: 1 })
        .add_plugins(RapierPhysicsPlugin::<NoUserData>::default().in_fixed_schedule())
        .add_plugins(NpcSensesPlugins::default())
        .add_systems(Update, walk)
        .add_observer(|entered: On<Entered<GuardState>>| info!("{:?}", entered.state));

    // A floor, and a wall to hide behind.
    let world = app.world_mut();
    world.spawn((Collider::cuboid(10.0, 0.5, 10.0), Transform::from_xyz(0.0, -0.5, 0.0)));
    world.spawn((Collider::cuboid(3.0, 1.5, 0.2), Transform::from_xyz(0.0, 1.5, 4.0)));

    // The guard faces the wall, and the player starts behind it.
    let post = Transform::from_xyz(0.0, 0.0, -4.0).looking_to(Vec3::Z, Vec3::Y);
    world.spawn((Name::new("guard"), Guard::default(), post));
    let body = (Player, Perceivable::default(), Transform::from_xyz(0.0, 0.0, 5.0));
    world.spawn((Name::new("thief"), body));
}

fn walk(
    mut player: Single<&mut Transform, With<Player>>,
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
) {
    use KeyCode::*;
    let axis = |less, more| f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
    let way = Vec3::new(axis(ArrowLeft, ArrowRight), 0.0, axis(ArrowUp, ArrowDown));
    player.translation += way * 3.0 * time.delta_secs();
}

/// Adds a camera, the debug overlay, and a ball that marks the player.
fn picture(app: &mut App) {
    let ball = |player: Single<&Transform, With<Player>>, mut gizmos: Gizmos| {
        gizmos.sphere(player.translation + Vec3::Y, 0.3, Color::WHITE);
    };
    app.add_plugins(NpcDebugPlugin).add_systems(Update, ball);
    app.world_mut().resource_mut::<DebugView>().overlay = true;
    let above = Transform::from_xyz(0.0, 24.0, 14.0).looking_at(Vec3::ZERO, Vec3::Y);
    app.world_mut().spawn((Camera3d::default(), Tonemapping::None, above));
}

fn patrol(app: &mut App) {
    let start = |guard: Single<Entity, With<Guard>>, mut commands: Commands| {
        let stops = [-4.0, 4.0].map(|x| Waypoint::at(Vec3::new(x, 0.0, -4.0)).wait(2.0));
        commands.entity(*guard).insert(Patrol(stops.into()));
    };
    app.add_systems(Startup, start);
}

use bevy::input::common_conditions::input_just_pressed;

fn noise(app: &mut App) {
    let add_footsteps = |player: Single<Entity, With<Player>>, mut commands: Commands| {
        commands.entity(*player).insert(Emitter::of("footsteps"));
    };
    let throw = |player: Single<&Transform, With<Player>>, mut commands: Commands| {
        commands.emit_interest("teapot_crash", player.translation + Vec3::new(6.0, 0.0, -6.0));
    };
    app.add_systems(Startup, add_footsteps)
        .add_systems(Update, throw.run_if(input_just_pressed(KeyCode::Space)));
}

fn lamp(app: &mut App) {
    let world = app.world_mut();
    world.spawn(Ambient::new(0.05));
    world.spawn((Name::new("lamp"), Lamp::point(8.0), Transform::from_xyz(0.0, 2.5, 0.0)));
    let switch = |mut lamp: Single<&mut Lamp>| lamp.lit = !lamp.lit;
    app.add_systems(Update, switch.run_if(input_just_pressed(KeyCode::KeyL)));
}

/// The steps so far. Each one is a Bevy plugin.
pub fn game(app: &mut App) {
    app.add_plugins((guard, patrol, noise, lamp));
}
