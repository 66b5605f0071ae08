//! Rapier in its default schedule, stepping once a frame. Everything works, but a run no longer
//! repeats exactly at another frame rate.

use std::time::Duration;

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_npc_senses::prelude::*;
use bevy_rapier3d::prelude::*;

/// The game, not yet started.
pub fn game(frames_a_second: u32) -> App {
    let frame = Duration::from_secs(1) / frames_a_second;
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin))
        .add_plugins((RapierPhysicsPlugin::<NoUserData>::default(), NpcSensesPlugins::default()))
        // Runs flat out. A game leaves this out, and runs in real time.
        .insert_resource(TimeUpdateStrategy::ManualDuration(frame));
    app
}

/// Spawns a level, a guard and a teapot that is about to fall.
pub fn set_up(mut commands: Commands) {
    commands.spawn((Collider::cuboid(10.0, 0.5, 10.0), Transform::from_xyz(0.0, -0.5, 0.0)));
    commands.spawn((Collider::cuboid(2.0, 1.5, 0.2), Transform::from_xyz(0.0, 1.5, 0.0)));
    commands.spawn((Guard::default(), Transform::from_xyz(0.0, 0.0, 3.0)));
    commands.spawn((
        RigidBody::Dynamic,
        Collider::cuboid(0.1, 0.1, 0.1),
        ImpactNoise::thrown("teapot_crash"),
        Transform::from_xyz(0.0, 3.0, -3.0),
    ));
}

fn main() {
    let mut app = game(30);
    app.add_systems(Startup, set_up);
    app.add_observer(|entered: On<Entered<GuardState>>, guard: Single<&Pose>| {
        println!("{:?} at {:.1}", entered.state, guard.position());
    });
    (0..25 * 30).for_each(|_| app.update());
}
