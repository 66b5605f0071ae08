//! Ages machines, and tells the game and the tools of each change.

use bevy::{ecs::entity::EntityHashMap, prelude::*};
use serde::{Serialize, de::DeserializeOwned};

use super::{Activity, Change, Entered, Exited, Machine, MachineState, StateChanged, StateLabel};
use crate::{
    defs::DefName,
    save::{SaveAppExt, around_load, entities_with},
    sim::{AddToStep, NpcStage, Outbox, Pose, SimId, Simulation},
};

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
                           mut announcer: Local<Announcer<S>>,
                           messages: MessageWriter<StateChanged>,
                           commands: Commands| {
            announce(label, machines, &sim, &mut announcer, messages, commands);
        };
        around_load(self, announce_load::<S>);
        self.register_type::<Activity>()
            .add_message::<StateChanged>()
            .save_component::<Activity>("activity")
            .save_component::<Machine<S>>(DefName::new(&format!("{name}_state")).as_str())
            .add_to_step(NpcStage::Move, system.in_set(Announce(turn)).after(Announce(turn - 1)))
    }
}

/// What announcing keeps between ticks, so as not to allocate.
#[derive(Default)]
struct Announcer<S> {
    outbox: Outbox<(Entity, Option<S>, S, StateLabel)>,
    names: Vec<(S, DefName)>,
}

impl<S: MachineState> Announcer<S> {
    fn name_of(&mut self, state: S) -> DefName {
        /// States that hold data are without number.
        const MOST_NAMES: usize = 64;
        let known = self.names.iter().find(|(known, _)| *known == state);
        known.map(|(_, name)| *name).unwrap_or_else(|| {
            self.names.truncate(MOST_NAMES);
            self.names.push_mut((state, DefName::new(bounded(&format!("{state:?}"))))).1
        })
    }
}

/// Names are kept for ever, so a state that holds a timer or a place goes by its variant alone.
fn bounded(text: &str) -> &str {
    let is_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    let name_end = match text.starts_with(char::is_alphabetic) {
        true => text.find(|letter| !is_name(letter)).unwrap_or(text.len()),
        false => 0,
    };
    let (name, data) = text.split_at(name_end);
    if data.matches(char::is_numeric).count() > 2 { name } else { text }
}

fn announce<S: MachineState>(
    name: DefName,
    mut machines: Query<(&Pose, &mut Machine<S>, &mut Activity)>,
    sim: &Simulation,
    announcer: &mut Announcer<S>,
    mut messages: MessageWriter<StateChanged>,
    mut commands: Commands,
) {
    for (pose, mut machine, mut activity) in &mut machines {
        if pose.is_active() {
            machine.bypass_change_detection().elapsed += sim.dt();
        }
        if machine.changes.is_empty() || !pose.is_read() {
            continue;
        }
        let (last, called) = (machine.changes.len() - 1, machine.name.take());
        for (at, Change(from, to, reason, reason_key)) in
            std::mem::take(&mut machine.changes).into_iter().enumerate()
        {
            let state = called.filter(|_| at == last).unwrap_or_else(|| announcer.name_of(to));
            let label = StateLabel { machine: name, state, reason, reason_key };
            match activity.0.iter_mut().find(|known| known.machine == name) {
                Some(known) => *known = label.clone(),
                None => {
                    activity.0.reserve_exact(1);
                    activity.0.push(label.clone());
                }
            }
            announcer.outbox.push(pose.id(), (pose.who().entity, from, to, label));
        }
    }
    for (entity, from, state, to) in announcer.outbox.drain() {
        if let Some(state) = from {
            commands.trigger(Exited { entity, state, loaded: false });
        }
        commands.trigger(Entered {
            entity,
            state,
            reason_key: to.reason_key.clone(),
            loaded: false,
        });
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
            if let Some((state, machine)) =
                to.filter(|_| from != to).zip(world.get::<Machine<S>>(entity))
            {
                let reason_key = machine.reason_key.clone();
                world.trigger(Entered { entity, state, reason_key, loaded: true });
            }
        }
    })
}
