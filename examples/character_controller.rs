//! The game moves its guard with Rapier's character controller, so the guard climbs a step under
//! gravity and collides like any other body. The library only says how it wants to move.

use bevy::prelude::*;
use bevy_npc_senses::{prelude::*, scenario::headless_app, sim::BodyFrame};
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
        // It is a little thinner than the agent, which leaves room for the controller's margin. A
        // capsule would slip off steps.
        (Collider::cylinder(0.9, 0.25), BodyFrame::centered(1.8)),
        KinematicCharacterController { autostep: Some(default()), ..default() },
        Transform::from_xyz(0.0, 1.0, 4.0),
    ));
    commands.emit_interest("firecracker", Vec3::new(0.0, 0.2, -7.0));
}

/// Moves each body as its agent wants.
pub fn drive(
    mut bodies: Query<(&NavAgent, &mut KinematicCharacterController, &mut Transform)>,
    time: Res<Time>,
) {
    for (agent, mut controller, mut transform) in &mut bodies {
        let step = agent.desired_velocity() * time.delta_secs();
        if agent.is_on_link() {
            // A ladder is climbed through the air, and past the edge of the floor above.
            transform.translation += step;
            controller.translation = None;
        } else {
            // In its default schedule, Rapier moves it only once for all of a frame's ticks.
            *controller.translation.get_or_insert_default() +=
                step.with_y(0.0) + FALL * time.delta_secs();
        }
    }
}

fn main() {
    let mut app = game();
    app.add_observer(|entered: On<Entered<GuardState>>, guard: Single<&Pose>| {
        println!("{:?} at {:.1}", entered.state, guard.position());
    });
    (0..25 * 64).for_each(|_| app.update());
}
