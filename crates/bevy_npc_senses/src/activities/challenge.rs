//! Walking up to a trespasser, warning them, and turning on one who stays.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::Body;
use crate::{
    bark::Voice,
    brain::{BrainActivity, Doing, Progress, Situation},
    defs::def_kind,
    machine::because,
    senses::Memory,
    sim::{Outbox, Simulation},
};

def_kind! {
    /// Walks up to a trespasser and warns them. One who stays becomes its enemy.
    pub struct ChallengeConfig in "Challenge" {
        /// Metres a second.
        speed: f32 = 2.2 => 0.1..=100.0,
        /// Metres from the trespasser that it walks up to.
        challenge_distance: f32 = 2.0 => 0.0..=1000.0,
        /// Seconds after which it gives its warning, even if it has not got there.
        challenge_time: f32 = 6.0 => 0.0..=600.0,
        /// Seconds that the trespasser then has.
        warning_time: f32 = 5.0 => 0.0..=600.0,
        /// Seconds before it is done, if the trespasser leaves at once.
        steady_time: f32 = 1.0 => 0.0..=600.0,
    }
}

/// Warns a trespasser.
#[derive(Default, Serialize, Deserialize)]
pub struct Challenge {
    /// Seconds into the state at which the warning runs out.
    pub warning_ends: Option<f32>,
}

impl BrainActivity for Challenge {
    type Config = ChallengeConfig;
    const FROM_DEF: &[(&str, &str)] = &[("speed", "investigate_speed")];

    fn progress(&self, config: &ChallengeConfig, me: &Situation) -> Progress {
        let has_left = me.elapsed() >= config.steady_time && me.memory.trespasser().is_none();
        Progress::done_if(has_left, because("trespasser_left", "the trespasser has left"))
    }
}

/// A guard has told a trespasser to leave.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct Warned {
    /// The guard.
    pub guard: Entity,
    /// The trespasser.
    pub trespasser: Entity,
    /// Seconds that they have.
    pub seconds: f32,
}

pub(super) fn challenge(
    mut guards: Doing<Challenge, (Body, &mut Memory, Option<&mut Voice>)>,
    sim: Res<Simulation>,
    mut warned: MessageWriter<Warned>,
) {
    let mut warnings = Outbox::default();
    guards.for_each(|doer, (mut body, mut memory, voice)| {
        let Some(seen) = memory.trespasser() else { return };
        let (trespasser, position, seen_at) = (seen.who.entity, seen.position, seen.seen_at);
        let (config, elapsed) = (doer.config, doer.elapsed);
        if !body.is_rooted() {
            body.agent.go_near(position, config.challenge_distance, config.speed);
        }
        let is_there = body.is_rooted() || body.agent.status().is_over();
        let way = position - body.pose.position();
        body.agent.face(is_there.then_some(way));
        body.look_towards(position);
        match doer.work.warning_ends {
            None if is_there || elapsed >= config.challenge_time => {
                doer.work.warning_ends = Some(elapsed + config.warning_time);
                voice.into_iter().for_each(|mut voice| voice.say("get_out"));
                let (guard, seconds) = (body.pose.who().entity, config.warning_time);
                warnings.push(body.pose.id(), Warned { guard, trespasser, seconds });
            }
            Some(due) if elapsed >= due && seen_at == sim.now() => {
                memory.turn_on(trespasser, position)
            }
            _ => {}
        }
    });
    warned.write_batch(warnings.drain());
}
