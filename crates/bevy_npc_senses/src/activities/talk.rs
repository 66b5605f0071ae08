//! Stopping to face whoever it is talking to.

use serde::{Deserialize, Serialize};

use super::Body;
use crate::{
    brain::{BrainActivity, Doing, Progress, Situation},
    defs::def_kind,
    machine::because,
    talk::Talker,
};

def_kind! {
    /// Faces whoever it is talking to.
    pub struct TalkConfig in "Talk" {}
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Talk;

impl BrainActivity for Talk {
    type Config = TalkConfig;

    fn progress(&self, _: &TalkConfig, me: &Situation) -> Progress {
        let is_over = me.get().and_then(Talker::partner).is_none();
        Progress::done_if(is_over, because("talk_over", "the talk is over"))
    }
}

pub(super) fn talk(mut talkers: Doing<Talk, (Body, &Talker)>) {
    talkers.for_each(|_, (mut body, talker)| {
        talker.partner().into_iter().for_each(|(_, face)| body.turn_to(face));
    });
}
