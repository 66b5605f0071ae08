//! The game moves its guard with Rapier's character controller, so the guard climbs a step under
//! gravity and collides like any other body. The library only says how it wants to move.

use bevy::prelude::*;
use bevy_npc_senses::{prelude::*, scenario::headless_app};
use bevy_rapier3d::prelude::*;

/// Metres a second. A real game would accelerate.
const FALL: Vec3 = Vec3::new(0.0, -2.0, 0.0);

/// The game, not yet started.
pub fn game() -> App {
    let mut app = headless_app(1);
    app.add_systems(Startup, set_up).add_systems(FixedUpdate, drive.after(NpcStage::Move));
    app
}

fn set_up(mut commands: Commands) {
    commands.spawn((Collider::cuboid(10.0, 0.5, 10.0), Transform::from_xyz(0.0, -0.5, 0.0)));
    commands.spawn((Collider::cuboid(2.0, 1.5, 0.2), Transform::from_xyz(0.0, 1.5, 0.0)));
    commands.spawn((Collider::cuboid(10.0, 0.1, 4.0), Transform::from_xyz(0.0, 0.1, -6.0)));
    commands.spawn((
        Guard::default(),
        NavAgent::default().with_motion(Motion::Game),
        RigidBody::KinematicPositionBased,
        // A character's origin is at its feet, so the body is raised. It is a little thinner than
        // the agent, which leaves room for the controller's margin. A capsule would slip off steps.
        Collider::compound(vec![(Vec3::Y * 0.9, Quat::IDENTITY, Collider::cylinder(0.9, 0.25))]),
        KinematicCharacterController { autostep: Some(default()), ..default() },
        Transform::from_xyz(0.0, 0.1, 4.0),
    ));
    commands.emit_interest("firecracker", Vec3::new(0.0, 0.2, -7.0));
}

fn drive(mut bodies: Query<(&NavAgent, &mut KinematicCharacterController)>, time: Res<Time>) {
    for (agent, mut controller) in &mut bodies {
        let velocity = agent.desired_velocity().with_y(0.0) + FALL;
        controller.translation = Some(velocity * time.delta_secs());
    }
}

fn main() {
    let mut app = game();
    app.add_observer(|entered: On<Entered<GuardState>>, guard: Single<&Pose>| {
        println!("{:?} at {:.1}", entered.state, guard.position());
    });
    (0..25 * 64).for_each(|_| app.update());
}
