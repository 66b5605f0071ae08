//! Stopping to face someone whom it has half seen.

use serde::{Deserialize, Serialize};

use super::Body;
use crate::{
    brain::{BrainActivity, Doing, Progress, Situation},
    defs::def_kind,
    machine::because,
    senses::Memory,
};

def_kind! {
    /// Faces whoever it most suspects.
    pub struct StareConfig in "Stare" {
        /// Seconds after which it is done.
        steady_time: f32 = 1.0 => 0.0..=600.0,
    }
}

/// Faces a suspect.
#[derive(Default, Serialize, Deserialize)]
pub struct Stare;

impl BrainActivity for Stare {
    type Config = StareConfig;

    fn progress(&self, config: &StareConfig, me: &Situation) -> Progress {
        Progress::done_if(
            me.elapsed() >= config.steady_time,
            because("was_nothing", "it was nothing"),
        )
    }
}

pub(super) fn stare(mut starers: Doing<Stare, (Body, &Memory)>) {
    starers.for_each(|_, (mut body, memory)| {
        memory.prime_suspect().into_iter().for_each(|suspect| body.turn_to(suspect.aim));
    });
}
