//! Shows a brain's states in a [`Machine`], which tells the game and the tools of each change, and
//! through which the game can force one.

use std::fmt;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{BrainSet, BrainState, Choosing, choose::Cause, program::DOWN, state::Order};
use crate::{
    defs::DefName,
    machine::{Machine, MachineAppExt, MachineState, Reason, because},
    sim::AddToStep,
};

const OTHER_WORK: Reason = because("other_work", "it has other work to do");

/// A state by its name, for a brain that is not that of a `Guard`, a `Sheep` or the like. Its character
/// has a `Machine` of these. Within another brain's state, the name is `"Outer/Inner"`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Reflect, Serialize, Deserialize)]
pub struct StateName(pub DefName);

impl fmt::Debug for StateName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.0.as_str())
    }
}

/// The two steps of showing states, before and after [`Choosing`].
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ViewSet {
    /// States that the game has forced are passed to the brain.
    TakeOrders,
    /// The states that have been entered are shown.
    Show,
}

/// Who has entered a state on this tick, which kind of character shows it, its name, and why.
#[derive(Resource, Default)]
pub(super) struct Entries(pub Vec<(Entity, Option<usize>, DefName, Cause)>);

impl Entries {
    pub fn note(&mut self, entity: Entity, view: Option<usize>, state: DefName, cause: Cause) {
        self.0.extend(view.map(|_| (entity, view, state, cause)));
    }

    /// For a change at this depth. The name goes down to the innermost brain that no kind shows.
    pub fn note_names(&mut self, entity: Entity, brain: &BrainState, depth: usize, cause: Cause) {
        let Some(program) = brain.program.as_ref().filter(|it| it.shows_names) else { return };
        let is_unshown = |level: &BrainState| {
            level.program.as_ref().is_some_and(|it| it.view.is_none() && !it.is_daily_life)
        };
        let unshown = brain.levels().enumerate().filter(|it| is_unshown(it.1));
        let deepest = unshown.last().map_or(0, |it| it.0);
        let names: Vec<_> = brain.levels().take(deepest + 1).map(|it| it.state.as_str()).collect();
        let cause = match cause {
            Cause::Shown(reason) if program.view.is_some() || deepest > 0 => Cause::Forced(reason),
            cause => cause,
        };
        self.0.extend(
            (depth <= deepest).then(|| (entity, None, DefName::new(&names.join("/")), cause)),
        );
    }
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Entries>()
        .register_type::<Machine<StateName>>()
        .add_machine::<StateName>("npc_brain");
    add(app, None, StateName);
}

/// `view` is the index of the kind of character whose machine it is.
pub(super) fn add<S: MachineState>(app: &mut App, view: Option<usize>, typed: fn(DefName) -> S) {
    let take_orders =
        move |mut forced: Query<(&mut Machine<S>, &mut BrainState), Changed<Machine<S>>>| {
            for (mut machine, mut brain) in &mut forced {
                // A scene may hold a machine in mid-state, and no brain.
                if !machine.is_new() && brain.state != "" {
                    continue;
                }
                machine.begin();
                if machine.has_just_arrived() {
                    continue;
                }
                brain.wake();
                let view = view.filter(|_| brain.program.is_some());
                let depth = view.map_or(Some(0), |view| brain.depth_of(view));
                match depth.and_then(|depth| brain.level_mut(depth)) {
                    Some(level) => {
                        let state = DefName::new(&format!("{:?}", machine.state()));
                        let reason = machine.reason().to_owned().into();
                        level.order = Some(Box::new(Order { state, reason, is_shown: true }));
                    }
                    None => lay_aside(&mut machine, S::default(), OTHER_WORK),
                }
            }
        };
    let show = move |mut machines: Query<(&mut Machine<S>, &BrainState)>, entries: Res<Entries>| {
        for (entity, shown_by, state, cause) in &entries.0 {
            let Ok((mut machine, brain)) = machines.get_mut(*entity) else { continue };
            if *shown_by != view {
                if view.is_some_and(|view| brain.depth_of(view).is_none()) {
                    let shown = if brain.state == DOWN { typed(brain.state) } else { S::default() };
                    lay_aside(&mut machine, shown, why_left(cause));
                }
                continue;
            }
            match cause {
                Cause::Arrived => machine.arrive_in(typed(*state)),
                Cause::Reason(reason) => machine.enter(typed(*state), *reason),
                Cause::Forced(reason) => machine.go(typed(*state), reason.clone()),
                Cause::Shown(_) => continue,
            }
            if *state != DOWN {
                machine.call_it(*state);
            }
            machine.begin();
        }
    };
    let show = show.run_if(|entries: Res<Entries>| !entries.0.is_empty());
    app.add_to_step(BrainSet::Choose, take_orders.in_set(ViewSet::TakeOrders).before(Choosing))
        .add_to_step(BrainSet::Choose, show.in_set(ViewSet::Show).after(Choosing));
}

/// The machine of a brain that is not running shows its default, or that the character is down.
fn lay_aside<S: MachineState>(machine: &mut Mut<Machine<S>>, shown: S, reason: Reason) {
    if machine.state() != shown {
        machine.enter(shown, reason);
        machine.begin();
    }
}

/// Why an outer brain has left a state, as the brain within it would put it.
fn why_left(cause: &Cause) -> Reason {
    match cause {
        Cause::Reason(reason) if ["down", "enemy_gone"].contains(&reason.key()) => *reason,
        _ => OTHER_WORK,
    }
}
