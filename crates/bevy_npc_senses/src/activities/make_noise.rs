//! Shouting, ringing or barking.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    brain::{BrainActivity, Doing, Progress, Situation},
    combat::Actions,
    defs::{DefName, def_kind, named},
    interest::InterestDef,
    machine::because,
    sim::Pose,
};

def_kind! {
    /// Stands, and makes a point on itself.
    pub struct MakeNoiseConfig in "MakeNoise" {
        /// The point.
        noise: DefName = "call".into() => named::<InterestDef>(),
        /// Seconds after which it is done. For as long as the state lasts, it makes one this often.
        seconds: f32 = 1.0 => 0.05..=3600.0,
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct MakeNoise {
    /// Seconds into the state at which the next is due.
    next: f32,
}

impl BrainActivity for MakeNoise {
    type Config = MakeNoiseConfig;

    fn progress(&self, config: &MakeNoiseConfig, me: &Situation) -> Progress {
        Progress::done_if(
            me.is_over_after(config.seconds),
            because("made_noise", "it has made its noise"),
        )
    }
}

pub(super) fn make_noise(mut callers: Doing<MakeNoise, &Pose>, actions: Res<Actions>) {
    callers.for_each(|doer, pose| {
        if doer.elapsed >= doer.work.next {
            doer.work.next = doer.elapsed + doer.config.seconds;
            actions.emit(pose, Some(doer.config.noise));
        }
    });
}
