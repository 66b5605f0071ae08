//! A scenario's clock, crimes, layers and parts of the world.

use bevy::prelude::*;
use bevy_npc_senses_defs::Node;
use serde::Deserialize;

use super::{Scenario, fittings::check_range, run::named, script::Action};
use crate::{
    crime::{CommitCrime, Crime, Holding},
    defs::{Defs, Fault, apply, documented},
    save::{UnloadPart, WorldPart},
    schedule::{DayClock, TimeOfDay},
    sim::{Pose, Problems, Suspended, Who},
};

/// Metres in front of its holder that someone is held.
const HELD_AT: f32 = 0.5;

/// A box whose actors are unloaded with it.
#[apply(documented)]
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PartEntry {
    /// What `Unload` and `Load` call it.
    pub name: String,
    /// The position of its middle.
    pub center: Vec3,
    /// Its full size, in metres.
    pub size: Vec3,
}

impl PartEntry {
    pub fn spawn(&self, world: &mut World) {
        let part = WorldPart::new(&self.name, self.center, self.size);
        world.spawn((part, children![Transform::default()]));
    }
}

pub(super) fn check_rate(rate: Option<f32>) -> Result<(), String> {
    check_range("rate", rate, 1_000_000.0)
}

#[apply(documented)]
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Clock {
    /// The time of day at the start, such as `"06:00"`.
    start: Option<TimeOfDay>,
    /// The day's seconds for each second of play.
    rate: Option<f32>,
}

pub(super) fn read_clock(node: &Node) -> Result<DayClock, Fault> {
    let (Clock { start, rate }, usual) = (node.parse()?, DayClock::default());
    check_rate(rate).map_err(|cause| node.fault(cause))?;
    Ok(DayClock::new(start.unwrap_or(usual.time()), rate.unwrap_or(usual.rate)))
}

/// Does whatever part of an action concerns these.
pub(super) fn perform(world: &mut World, action: &Action, scenario: &Scenario) {
    let [subject, other] =
        [action.subject(), action.other()].map(|name| named(world, name?).first().copied());
    let root = |world: &mut World, name: &str| {
        world
            .query::<(Entity, &WorldPart)>()
            .iter(world)
            .find(|it| it.1.name == name)
            .map(|it| it.0)
    };
    match (action, subject, other) {
        (
            Action::Hit { .. } | Action::KnockOut { .. } | Action::Kill { .. },
            Some(victim),
            Some(by),
        ) => {
            world.commands().commit_crime(Crime::new("attack", by).against(victim));
        }
        (Action::Crime { kind, .. }, Some(culprit), victim) => {
            world
                .commands()
                .commit_crime(victim.into_iter().fold(Crime::new(*kind, culprit), Crime::against));
        }
        (Action::PickPocket { key, .. }, Some(victim), Some(by)) => {
            world.commands().pick_pocket(by, victim, *key)
        }
        (Action::Hold { .. }, Some(entity), Some(by)) => {
            let id = world.entity_mut(entity).insert(Suspended).get().copied().unwrap_or_default();
            world.entity_mut(by).insert(Holding(Who { id, entity }));
        }
        (Action::LetGo { .. }, Some(held), _) => {
            let holder = world
                .query::<(Entity, &Holding)>()
                .iter(world)
                .find(|it| it.1.0.entity == held)
                .map(|it| it.0);
            holder.into_iter().for_each(|it| _ = world.entity_mut(it).remove::<Holding>());
            world.entity_mut(held).remove::<Suspended>();
        }
        (Action::SetLayer { name, on }, ..) => {
            if let Err(faults) = world.resource_mut::<Defs>().set_layer(name, *on) {
                world.resource::<Problems>().report(faults.to_string());
            }
        }
        (Action::SetClock { time, rate }, ..) => {
            let mut clock = world.get_resource_or_init::<DayClock>();
            time.iter().for_each(|time| clock.set(*time));
            clock.rate = rate.unwrap_or(clock.rate);
        }
        (Action::SkipTo { time }, ..) => world.get_resource_or_init::<DayClock>().skip_to(*time),
        (Action::Unload { part }, ..) => {
            root(world, part).into_iter().for_each(|it| world.commands().unload_part(it))
        }
        (Action::Load { part }, ..) if root(world, part).is_none() => {
            scenario.parts.iter().filter(|it| it.name == *part).for_each(|it| it.spawn(world));
            crate::save::restore_parts(world);
        }
        _ => {}
    }
    world.flush();
}

/// Keeps each who is held in front of its holder.
pub(super) fn carry(
    holders: Query<(Entity, &Holding)>,
    mut bodies: Query<&mut Transform, With<Pose>>,
) {
    for (holder, Holding(held)) in &holders {
        if let Ok([holder, mut held]) = bodies.get_many_mut([holder, held.entity]) {
            held.translation = holder.translation + holder.forward().with_y(0.0) * HELD_AT;
        }
    }
}
