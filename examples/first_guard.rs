//! A guard hears a noise, walks round a wall to inspect it, and goes back. No window or assets.

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_npc_senses::prelude::*;
use bevy_rapier3d::prelude::*;

fn main() -> AppExit {
    App::new()
        .add_plugins((MinimalPlugins, TransformPlugin))
        .add_plugins(RapierPhysicsPlugin::<NoUserData>::default().in_fixed_schedule())
        .add_plugins(NpcSensesPlugins::default())
        .insert_resource(TimestepMode::Fixed { dt: 1.0 / 64.0, substeps: 1 })
        // Runs flat out. A game leaves this out, and runs in real time.
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .add_systems(Startup, set_up)
        .add_systems(FixedPreUpdate, direct)
        .add_observer(narrate)
        .run()
}

fn set_up(mut commands: Commands) {
    // The navmesh is baked from the colliders: here a floor and a wall.
    commands.spawn((Collider::cuboid(10.0, 0.5, 10.0), Transform::from_xyz(0.0, -0.5, 0.0)));
    commands.spawn((Collider::cuboid(2.0, 1.5, 0.2), Transform::from_xyz(0.0, 1.5, 0.0)));
    commands.spawn((Guard::from_def("guard"), Transform::from_xyz(0.0, 0.0, 4.0)));
}

fn direct(sim: Res<Simulation>, mut commands: Commands, mut exit: MessageWriter<AppExit>) {
    if sim.tick() == 64 {
        println!("{:5.1} s  A toilet flushes behind the wall.", sim.now());
        commands.emit_interest("flush", Vec3::new(0.0, 0.0, -4.0));
    } else if sim.now() > 25.0 {
        exit.write(AppExit::Success);
    }
}

fn narrate(
    entered: On<Entered<GuardState>>,
    guards: Query<(&Machine<GuardState>, &Transform)>,
    sim: Res<Simulation>,
) -> Result {
    let (machine, Transform { translation, .. }) = guards.get(entered.entity)?;
    println!("{:5.1} s  {:?} at {translation:.1}: {}.", sim.now(), entered.state, machine.reason());
    Ok(())
}
