//! Leaves out the work that changes nothing in a game without a window. In so small a level, that
//! is most of a tick. A test compares a run with these shortcuts and one without.

use bevy::{app::FixedMain, prelude::*};
use bevy_npc_senses::prelude::Door;
use bevy_rapier3d::prelude::{Collider, PhysicsSet, RigidBody};

/// Ticks for which Rapier goes on running after a collider changes.
const AFTERWARDS: u32 = 4;

/// Runs Rapier only while a collider is changing. Avian always runs.
pub(super) fn rest_physics(app: &mut App) {
    for set in [PhysicsSet::SyncBackend, PhysicsSet::StepSimulation, PhysicsSet::Writeback] {
        app.configure_sets(FixedUpdate, set.run_if(colliders_are_changing));
    }
    // Marking what has moved is handed to other threads.
    app.insert_resource(StaticTransformOptimizations::Disabled);
}

/// Runs a tick without the rest of a frame.
pub(super) fn tick(app: &mut App) {
    let world = app.world_mut();
    let mut time = world.resource_mut::<Time<Fixed>>();
    let timestep = time.timestep();
    time.advance_by(timestep);
    *world.resource_mut::<Time>() = world.resource::<Time<Fixed>>().as_generic();
    world.run_schedule(FixedMain);
}

fn colliders_are_changing(
    changing: Query<(), (With<Collider>, Or<(Changed<Transform>, Changed<Door>, With<RigidBody>)>)>,
    mut ticks_left: Local<u32>,
) -> bool {
    *ticks_left = if changing.is_empty() { ticks_left.saturating_sub(1) } else { AFTERWARDS };
    *ticks_left > 0
}
