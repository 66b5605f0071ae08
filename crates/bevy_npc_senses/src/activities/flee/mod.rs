//! Running from a threat to a guard, a guard's post or a panel, and cowering with nowhere to run.

mod flight;
mod refuge;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

pub use self::flight::Flight;
pub(super) use self::flight::Plan;
use super::{Body, equip_with};
use crate::{
    annotate::Annotate,
    brain::{BrainActivity, BrainAppExt, BrainSet, Choosing, Doing, Progress, Situation, ViewSet},
    defs::{DefName, def_kind, named},
    interest::InterestDef,
    machine::{Reason, because},
    places::PlaceDef,
    save::SaveAppExt,
    senses::Memory,
    sim::AddToStep,
};

const DANGER_OVER: Reason = because("danger_over", "the danger is over");

def_kind! {
    /// Runs to help by a way that keeps clear of the threat, and tells what it knows.
    pub struct FleeConfig in "Flee" {
        /// Metres a second.
        speed: f32 = 4.0 => 0.1..=100.0,
        /// Metres that its route keeps from the threat, where no wall is between.
        keep_clear: f32 = 4.0 => 0.0..=1000.0,
        /// Metres out of its way that it looks for a route round the threat.
        detour: f32 = 28.0 => 1.0..=1000.0,
        /// The query that chooses where to run, when it knows of no help.
        place: DefName = "refuge_spot".into() => named::<PlaceDef>(),
        /// Metres from a guard at which it tells what it knows.
        tell_distance: f32 = 2.5 => 0.5..=1000.0,
        /// The noise with which it does so.
        cry: Option<DefName> = Some("cry_for_help".into()) => named::<InterestDef>(),
        /// Whether it may raise the alarm at a friend's panel.
        raises_alarm: bool = true,
        /// Seconds that that takes.
        alarm_delay: f32 = 2.0 => 0.0..=600.0,
        /// Seconds between its looks for a better way.
        rethink_time: f32 = 1.0 => 0.1..=600.0,
        /// Seconds of standing with no news of the threat, after which it calms down.
        calm_time: f32 = 20.0 => 0.0..=3600.0,
    }
}

/// Runs for help.
#[derive(Default, Serialize, Deserialize)]
pub struct Flee;

impl BrainActivity for Flee {
    type Config = FleeConfig;
    const FROM_DEF: &[(&str, &str)] = &[("speed", "run_speed")];

    fn equip(character: &mut EntityWorldMut) {
        equip_with::<Flight>(character);
    }

    fn progress(&self, _: &FleeConfig, me: &Situation) -> Progress {
        match me.get::<Flight>().and_then(|flight| Some((flight.plan?, flight.has_found_help))) {
            _ if me.memory.threat().is_none() => Progress::Done(DANGER_OVER),
            Some((Plan::Stay(why), true)) => Progress::Done(why),
            Some((Plan::Stay(why), false)) => Progress::Failed(why),
            _ => Progress::Running,
        }
    }
}

def_kind! {
    /// Stands and faces the threat, until it has had no news of that for a while.
    pub struct CowerConfig in "Cower" {
        /// Seconds with no news after which it calms down.
        calm_time: f32 = 20.0 => 0.0..=3600.0,
    }
}

/// Stands and faces the threat.
#[derive(Default, Serialize, Deserialize)]
pub struct Cower;

impl BrainActivity for Cower {
    type Config = CowerConfig;

    fn equip(character: &mut EntityWorldMut) {
        equip_with::<Flight>(character);
    }

    fn progress(&self, _: &CowerConfig, me: &Situation) -> Progress {
        Progress::done_if(me.memory.threat().is_none(), DANGER_OVER)
    }
}

/// On one whose rules ask whether there is anywhere to run, so that it plans before it flees.
#[derive(Component, Default)]
pub(super) struct PlansAhead;

/// A flight is planned before the rules are tried, as they may go by the plan.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Planning;

pub(super) fn plugin(app: &mut App) {
    let plan = flight::flee.run_if(any_with_component::<Flight>).in_set(Planning);
    app.save_component::<Flight>("npc_flight")
        .add_activity::<Flee, _>(face_threat_if_stopped)
        .add_activity::<Cower, _>(face_threat)
        .add_systems(Annotate, flight::annotate)
        .add_to_step(BrainSet::Choose, plan.after(ViewSet::TakeOrders).before(Choosing));
}

fn face_threat(mut cowerers: Doing<Cower, (Body, &Memory)>) {
    cowerers.for_each(|_, (mut body, memory)| {
        memory.threat().into_iter().for_each(|threat| body.turn_to(threat.aim));
    });
}

/// A brain with no state to cower in does that here.
fn face_threat_if_stopped(mut runners: Doing<Flee, (Body, &Memory, &Flight)>) {
    runners.for_each(|_, (mut body, memory, flight)| {
        let threat = memory.threat().filter(|_| flight.has_stopped);
        threat.into_iter().for_each(|threat| body.turn_to(threat.aim));
    });
}
