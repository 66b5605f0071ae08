//! On Avian, the game moves its guard as a dynamic body, so the guard falls, is shoved, and shoves light
//! things aside. The library only says how it wants to move.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_npc_senses::{
    prelude::*, scenario::headless_app_on, sim::BodyFrame, walls::PhysicsEngine,
};

/// The game, not yet started.
pub fn game() -> App {
    let mut app = headless_app_on(PhysicsEngine::Avian, 1);
    app.add_systems(Startup, set_up).add_systems(FixedUpdate, drive.after(NpcStage::Move));
    app
}

fn set_up(mut commands: Commands) {
    for (size, y) in [(Vec3::new(20.0, 1.0, 20.0), -0.5), (Vec3::new(4.0, 3.0, 0.4), 1.5)] {
        let collider = Collider::cuboid(size.x, size.y, size.z);
        commands.spawn((RigidBody::Static, collider, Transform::from_xyz(0.0, y, 0.0)));
    }
    commands.spawn((
        Guard::default(),
        NavAgent::default().with_motion(Motion::Game),
        // It is a little thinner than the agent, so that it does not scrape along walls.
        (RigidBody::Dynamic, Collider::capsule(0.25, 1.3), BodyFrame::centered(1.8)),
        // Physics neither tips it over nor drags at its feet. The library turns it.
        (LockedAxes::ROTATION_LOCKED, Friction::ZERO.with_combine_rule(CoefficientCombine::Min)),
        Transform::from_xyz(0.0, 1.0, 4.0),
    ));
    commands.emit_interest("firecracker", Vec3::new(0.0, 0.0, -7.0));
}

/// Gives each body the velocity that its agent wants.
pub fn drive(mut bodies: Query<(&NavAgent, &mut LinearVelocity)>) {
    for (agent, mut velocity) in &mut bodies {
        let wanted = agent.desired_velocity();
        // Gravity is left to Avian, but a ladder is climbed through the air.
        velocity.0 = if agent.is_on_link() { wanted } else { wanted.with_y(velocity.y) };
    }
}

fn main() {
    let mut app = game();
    app.add_observer(|entered: On<Entered<GuardState>>, guard: Single<&Pose>| {
        println!("{:?} at {:.1}", entered.state, guard.position());
    });
    (0..25 * 64).for_each(|_| app.update());
}
