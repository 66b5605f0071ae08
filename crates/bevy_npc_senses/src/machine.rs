//! A small state machine kit: a state, its age, the reason for it, and events when it changes.
//!
//! A behaviour's system follows one pattern, so that a state forced from outside is entered like
//! any other:
//!
//! ```
//! # use bevy_npc_senses::machine::Machine;
//! # #[derive(Clone, Copy, Debug, Default, PartialEq)]
//! # enum Lamp { #[default] Off, On }
//! fn decide(machine: &mut Machine<Lamp>) {
//!     if !machine.is_new() && machine.state() == Lamp::On && machine.elapsed() > 5.0 {
//!         machine.go(Lamp::Off, "the timer ran out");
//!     }
//!     if machine.begin() {
//!         // What happens once, on entering the state.
//!     }
//! }
//! ```

use std::{borrow::Cow, fmt::Debug};

use bevy::{ecs::entity::EntityHashMap, prelude::*};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{
    defs::DefName,
    save::{SaveAppExt, around_load, entities_with},
    sim::{NpcStage, Outbox, Pose, SimId, Simulation},
};

/// What a state enum must be. It is implemented for every type that qualifies.
pub trait MachineState: Copy + Default + PartialEq + Debug + Send + Sync + 'static {}

impl<S: Copy + Default + PartialEq + Debug + Send + Sync + 'static> MachineState for S {}

/// A character's current state of type `S`.
#[derive(Component, Clone, Debug, Reflect, Serialize, Deserialize)]
#[reflect(Component)]
#[require(Pose, Activity)]
pub struct Machine<S: MachineState> {
    state: S,
    elapsed: f32,
    reason: Cow<'static, str>,
    new: bool,
    /// Changes not yet announced: from, to and why.
    changes: Vec<(Option<S>, S, Cow<'static, str>)>,
}

impl<S: MachineState> Default for Machine<S> {
    fn default() -> Self {
        let (state, reason) = (S::default(), Cow::from("it has just arrived"));
        Self {
            state,
            elapsed: 0.0,
            changes: vec![(None, state, reason.clone())],
            reason,
            new: true,
        }
    }
}

impl<S: MachineState> Machine<S> {
    /// The state.
    pub fn state(&self) -> S {
        self.state
    }

    /// Seconds in this state, not counting time spent suspended.
    pub fn elapsed(&self) -> f32 {
        self.elapsed
    }

    /// Why it entered this state.
    pub fn reason(&self) -> &str {
        &self.reason
    }

    /// Enters a state, or restarts the current one. A game calls this to force a state.
    pub fn go(&mut self, state: S, reason: impl Into<Cow<'static, str>>) {
        self.reason = reason.into();
        self.changes.push((Some(self.state), state, self.reason.clone()));
        self.state = state;
        self.elapsed = 0.0;
        self.new = true;
    }

    /// Whether the state has been entered but not yet begun.
    pub fn is_new(&self) -> bool {
        self.new
    }

    /// True once after each [`Self::go`]: the moment to do what entering the state calls for.
    pub fn begin(&mut self) -> bool {
        std::mem::take(&mut self.new)
    }

    /// The state that the game last heard of.
    fn announced(&self) -> Option<S> {
        self.changes.first().map_or(Some(self.state), |(from, ..)| *from)
    }
}

/// Triggered on a character when it enters a state.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct Entered<S: MachineState> {
    /// The character.
    pub entity: Entity,
    /// The state that it entered.
    pub state: S,
    /// Whether a load put it there. Show the state, but do not repeat what it once set off.
    pub loaded: bool,
}

/// Triggered on a character when it leaves a state, before [`Entered`].
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct Exited<S: MachineState> {
    /// The character.
    pub entity: Entity,
    /// The state that it left.
    pub state: S,
    /// Whether a load took it out.
    pub loaded: bool,
}

/// A character entered a state of any machine. For logs and tools; game code has [`Entered`].
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct StateChanged {
    /// The character.
    pub entity: Entity,
    /// The state and its reason.
    pub to: StateLabel,
}

/// A state in words.
#[derive(Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StateLabel {
    /// The name given to [`MachineAppExt::add_machine`].
    pub machine: DefName,
    /// The state's `Debug` text.
    pub state: DefName,
    /// Why it was entered.
    pub reason: Cow<'static, str>,
}

/// The state of each of a character's machines, in words.
#[derive(Component, Clone, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component)]
pub struct Activity(Vec<StateLabel>);

impl Activity {
    /// One label for each machine.
    pub fn labels(&self) -> &[StateLabel] {
        &self.0
    }
}

/// Registers state machines.
pub trait MachineAppExt {
    /// Ages, announces and saves every [`Machine<S>`]. `name` must never change, as saves hold it.
    fn add_machine<S: MachineState + Serialize + DeserializeOwned>(
        &mut self,
        name: &'static str,
    ) -> &mut Self;
}

/// Machines announce in the order in which they were added.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Announce(usize);

#[derive(Resource, Default)]
struct MachineCount(usize);

impl MachineAppExt for App {
    fn add_machine<S: MachineState + Serialize + DeserializeOwned>(
        &mut self,
        name: &'static str,
    ) -> &mut Self {
        let mut count = self.world_mut().get_resource_or_init::<MachineCount>();
        count.0 += 1;
        let (turn, label) = (count.0, DefName::new(name));
        let system = move |machines: Query<(&Pose, &mut Machine<S>, &mut Activity)>,
                           sim: Res<Simulation>,
                           mut herald: Local<Herald<S>>,
                           messages: MessageWriter<StateChanged>,
                           commands: Commands| {
            announce(label, machines, &sim, &mut herald, messages, commands);
        };
        around_load(self, announce_load::<S>);
        self.add_message::<StateChanged>()
            .save_component::<Activity>("activity")
            .save_component::<Machine<S>>(DefName::new(&format!("{name}_state")).as_str())
            .add_systems(
                FixedUpdate,
                system.in_set(NpcStage::Move).in_set(Announce(turn)).after(Announce(turn - 1)),
            )
    }
}

/// What announcing keeps between ticks, so as not to allocate.
#[derive(Default)]
struct Herald<S> {
    outbox: Outbox<(Entity, Option<S>, S, StateLabel)>,
    names: Vec<(S, DefName)>,
}

impl<S: MachineState> Herald<S> {
    fn name_of(&mut self, state: S) -> DefName {
        /// States that hold data are without number.
        const MOST_NAMES: usize = 64;
        let known = self.names.iter().find(|(known, _)| *known == state);
        known.map(|(_, name)| *name).unwrap_or_else(|| {
            self.names.truncate(MOST_NAMES);
            self.names.push_mut((state, DefName::new(&format!("{state:?}")))).1
        })
    }
}

fn announce<S: MachineState>(
    name: DefName,
    mut machines: Query<(&Pose, &mut Machine<S>, &mut Activity)>,
    sim: &Simulation,
    herald: &mut Herald<S>,
    mut messages: MessageWriter<StateChanged>,
    mut commands: Commands,
) {
    for (pose, mut machine, mut activity) in &mut machines {
        if pose.is_active() {
            machine.elapsed += sim.dt();
        }
        if machine.changes.is_empty() || !pose.is_read() {
            continue;
        }
        for (from, to, reason) in machine.changes.drain(..) {
            let label = StateLabel { machine: name, state: herald.name_of(to), reason };
            match activity.0.iter_mut().find(|known| known.machine == name) {
                Some(known) => *known = label.clone(),
                None => {
                    activity.0.reserve_exact(1);
                    activity.0.push(label.clone());
                }
            }
            herald.outbox.push(pose.id(), (pose.who().entity, from, to, label));
        }
    }
    for (entity, from, state, to) in herald.outbox.drain() {
        if let Some(state) = from {
            commands.trigger(Exited { entity, state, loaded: false });
        }
        commands.trigger(Entered { entity, state, loaded: false });
        messages.write(StateChanged { entity, to });
    }
}

/// Tells the game of each state that a load changes, so that its animation follows.
fn announce_load<S: MachineState>(world: &mut World) -> Box<dyn FnOnce(&mut World)> {
    let announced = |world: &World, entity| world.get::<Machine<S>>(entity)?.announced();
    let before: EntityHashMap<_> = entities_with::<Machine<S>>(world)
        .filter_map(|entity| Some((entity, announced(world, entity)?)))
        .collect();
    Box::new(move |world| {
        let mut everyone: Vec<_> = entities_with::<SimId>(world).collect();
        everyone.sort_by_key(|entity| world.get::<SimId>(*entity).copied());
        for entity in everyone {
            let (from, to) = (before.get(&entity).copied(), announced(world, entity));
            if let Some(state) = from.filter(|_| from != to) {
                world.trigger(Exited { entity, state, loaded: true });
            }
            if let Some(state) = to.filter(|_| from != to) {
                world.trigger(Entered { entity, state, loaded: true });
            }
        }
    })
}
