//! Runs all the systems of one step as one, whichever executor the game's schedule has.

use bevy::{
    ecs::{
        schedule::{InternedSystemSet, ScheduleLabel, SingleThreadedExecutor},
        system::ScheduleSystem,
    },
    prelude::*,
};

/// The systems that run as one inside a set of `FixedUpdate`.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Step(InternedSystemSet);

/// Adds systems to the tick without a hand-over to another thread for each, which under Bevy's
/// default executor costs more than most of them take.
pub trait AddToStep {
    /// As adding `systems.in_set(set)` to `FixedUpdate`, but all that are added to one set in this
    /// way run one after another, with the world to themselves. Order them only against each other.
    fn add_to_step<M>(
        &mut self,
        set: impl SystemSet,
        systems: impl IntoScheduleConfigs<ScheduleSystem, M>,
    ) -> &mut Self;
}

impl AddToStep for App {
    fn add_to_step<M>(
        &mut self,
        set: impl SystemSet,
        systems: impl IntoScheduleConfigs<ScheduleSystem, M>,
    ) -> &mut Self {
        let step = Step(set.intern());
        if self.get_schedule(step).is_none() {
            let run = move |world: &mut World| world.run_schedule(step);
            self.add_systems(FixedUpdate, run.in_set(set)).edit_schedule(step, |schedule| {
                schedule.set_executor(SingleThreadedExecutor::new());
            });
        }
        self.add_systems(step, systems)
    }
}
