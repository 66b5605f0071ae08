//! Runs all the systems of one step as one, whichever executor the game's schedule has.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use bevy::{
    ecs::{
        label::{DynEq, DynHash},
        schedule::{InternedSystemSet, NodeId, ScheduleLabel, SingleThreadedExecutor},
        system::ScheduleSystem,
    },
    prelude::*,
};

/// The systems that run as one inside a set of `FixedUpdate`.
#[derive(ScheduleLabel, SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Step(InternedSystemSet);

#[derive(Resource, Default)]
pub(super) struct Steps(Vec<Step>);

/// Adds systems to the tick without a hand-over to another thread for each, which under Bevy's
/// default executor costs more than most of them take.
pub trait AddToStep {
    /// As adding `systems.in_set(set)` to `FixedUpdate`, but all that are added to one set in this
    /// way run one after another, with the world to themselves. Order them only against each other.
    /// A set of the game's that they are in has the run conditions that it has in `FixedUpdate` at startup.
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
            self.world_mut().get_resource_or_init::<Steps>().0.push(step);
            self.add_systems(FixedUpdate, run.in_set(step).in_set(set)).edit_schedule(
                step,
                |schedule| {
                    schedule.set_executor(SingleThreadedExecutor::new());
                },
            );
        }
        self.add_systems(step, systems)
    }
}

/// A step is a schedule of its own, which knows nothing of how a set is configured in `FixedUpdate`. So a
/// system in that set, just before the step, tells it whether the set runs.
pub(super) fn heed_outer_sets(steps: Res<Steps>, mut schedules: ResMut<Schedules>) {
    for &step in &steps.0 {
        let Some((inner, outer)) = schedules.get(step).zip(schedules.get(FixedUpdate)) else {
            continue;
        };
        let (inner, outer) = (inner.graph(), &outer.graph().system_sets);
        let filled = inner.system_sets.iter().filter(|(key, set, _)| {
            set.system_type().is_none()
                && !set.is_anonymous()
                && inner.hierarchy().graph().neighbors(NodeId::Set(*key)).next().is_some()
        });
        let shared: Vec<_> = filled
            .map(|(_, set, _)| Same(set.dyn_clone()).intern())
            .filter(|set| outer.contains(*set))
            .collect();
        for set in shared.into_iter().filter(|set| *set != step.0) {
            let has_run = Arc::new(AtomicBool::new(false));
            let flag = has_run.clone();
            let tell = move || flag.store(true, Relaxed);
            schedules.add_systems(FixedUpdate, tell.in_set(set).in_set(step.0).before(step));
            schedules.configure_sets(step, set.run_if(move || has_run.swap(false, Relaxed)));
        }
    }
}

/// Passes for the set that it holds. A schedule lists its sets only in a form that cannot be interned.
#[derive(Debug)]
struct Same(Box<dyn SystemSet>);

impl SystemSet for Same {
    fn dyn_clone(&self) -> Box<dyn SystemSet> {
        self.0.dyn_clone()
    }
}

impl DynEq for Same {
    fn dyn_eq(&self, other: &dyn DynEq) -> bool {
        (*self.0).dyn_eq(other)
    }
}

impl DynHash for Same {
    fn dyn_hash(&self, state: &mut dyn std::hash::Hasher) {
        (*self.0).dyn_hash(state);
    }
}
