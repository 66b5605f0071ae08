//! Guards with radios check in, and miss those who do not.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Guard, GuardDef, GuardPlugin, GuardSet};
use crate::{
    activities::ActivityMemory,
    annotate::{Annotate, Annotations},
    defs::{DefName, Defs},
    faction::Faction,
    interest::{EmitInterest, Interest, InterestDef},
    routine::Post,
    save::{Patched, SaveAppExt},
    senses::Leads,
    sim::{AddToStep, PluginNeeds, Pose, SimId, SimIndex, Simulation, Who},
};

/// On a guard whose def has a `radio`.
#[derive(Component, Clone, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
pub(super) struct Radio;

/// It is kept apart from the guards, since one who is despawned is missed too.
#[derive(Resource, Clone, Debug, Default, Serialize, Deserialize)]
struct Roll(BTreeMap<SimId, Member>);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Member {
    who: Who,
    def: DefName,
    faction: Faction,
    /// Where it should be, going by its last check-in.
    place: Vec3,
    due: f64,
    /// Whether the others know that it cannot answer.
    is_missed: bool,
}

/// The roll call. Without it, radios do nothing.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct RollCallPlugin {}

impl Plugin for RollCallPlugin {
    fn build(&self, app: &mut App) {
        if PluginNeeds::of::<Self>(app).needs::<GuardPlugin>().withdraws::<Radio>() {
            return;
        }
        let is_needed = any_with_component::<Radio>.or_else(|roll: Res<Roll>| !roll.0.is_empty());
        app.init_resource::<Roll>()
            .save_resource::<Roll>("npc_roll")
            .add_observer(follow_patch)
            .add_systems(Annotate, annotate)
            .add_to_step(
                GuardSet::Act,
                call_roll.run_if(is_needed).after(super::torch::hold_torches),
            );
    }
}

fn call_roll(
    radios: Query<(&Pose, &Guard, &Faction, &ActivityMemory, &Post, &Leads), With<Radio>>,
    characters: Query<(), With<Pose>>,
    (defs, sim, index): (Res<Defs>, Res<Simulation>, Res<SimIndex>),
    mut roll: ResMut<Roll>,
    mut commands: Commands,
) {
    // One who has handed in its radio is struck off, and a level that is taken down misses nobody.
    let is_left = roll.0.values().any(|member| radios.contains(member.who.entity));
    roll.0.retain(|_, member| match characters.contains(member.who.entity) {
        true => radios.contains(member.who.entity),
        // One who is unloaded signs on again when it is back.
        false if index.is_unloaded(member.who.id) || index.entity(member.who.id).is_some() => false,
        false => is_left && !member.is_missed,
    });
    let next = |def| sim.now() + f64::from(defs.of::<GuardDef>().get(def).roll_call_interval);
    for (pose, guard, &faction, work, post, _) in radios.iter().filter(|it| it.0.is_up()) {
        if roll.0.get(&pose.id()).is_none_or(|member| sim.now() >= member.due) {
            let place = work.leg.map_or(post.position, |(_, waypoint)| waypoint);
            let (who, def, due) = (pose.who(), guard.def, next(guard.def));
            roll.0.insert(who.id, Member { who, def, faction, place, due, is_missed: false });
        }
    }
    for (_, _, faction, .., leads) in &radios {
        let bodies = leads.iter().filter(|it| defs.of::<InterestDef>().get(it.def).raises_alarm);
        for body in bodies.filter_map(|lead| lead.source) {
            let found = roll.0.get_mut(&body.id).filter(|member| member.faction == *faction);
            found.into_iter().for_each(|member| member.is_missed = true);
        }
    }
    for member in roll.0.values_mut().filter(|member| sim.now() >= member.due) {
        member.due = next(member.def);
        let point = defs.of::<GuardDef>().get(member.def).missing;
        if let Some(point) = point.filter(|_| !std::mem::replace(&mut member.is_missed, true)) {
            let listening = radios.iter().filter(|it| it.0.is_active() && *it.2 == member.faction);
            let mut told: Vec<_> = listening.map(|(pose, ..)| pose.who()).collect();
            told.sort();
            commands.emit(
                Interest::at(point, member.place).told_to_all(told.iter().map(|it| it.entity)),
            );
        }
    }
}

/// Nobody misses a guard whom a patch has taken out.
fn follow_patch(patched: On<Patched>, mut roll: ResMut<Roll>) {
    if patched.after.is_none() {
        roll.0.remove(&patched.id);
    } else if let Some(member) = roll.0.get_mut(&patched.id) {
        member.place = patched.follow(member.place);
    }
}

fn annotate(roll: Res<Roll>, mut notes: ResMut<Annotations>) {
    for member in roll.0.values() {
        let words =
            if member.is_missed { "Radio: known to be silent" } else { "Radio: on the roll" };
        notes.line(member.who.entity, words);
    }
}
