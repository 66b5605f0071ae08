//! Catches mistakes in how the app is put together.

use bevy::prelude::*;
use bevy_rapier3d::plugin::{PhysicsSet, RapierContextInitialization, TimestepMode};

use crate::problems::Problems;

pub(crate) fn check_physics(world: &mut World) {
    let problems = world.resource::<Problems>();
    if !world.contains_resource::<RapierContextInitialization>() {
        return problems.report_once(Problems::NO_GROUND, || {
            "Rapier is missing, so there are no walls and no floor: add \
             `RapierPhysicsPlugin::<NoUserData>::default().in_fixed_schedule()`"
                .to_owned()
        });
    }
    let in_default_schedule = world
        .resource::<Schedules>()
        .get(PostUpdate)
        .is_some_and(|schedule| schedule.graph().system_sets.contains(PhysicsSet::StepSimulation));
    let tick = world.resource::<Time<Fixed>>().timestep().as_secs_f32();
    let in_step = matches!(world.get_resource(), Some(TimestepMode::Fixed { dt, .. }) if (dt - tick).abs() < 1e-6);
    if !in_default_schedule && !in_step {
        problems.report(format!(
            "Rapier's step differs from Bevy's fixed one, so physics and characters drift apart: \
             insert `TimestepMode::Fixed {{ dt: {tick}, substeps: 1 }}`"
        ));
    }
}
