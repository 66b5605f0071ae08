//! The conditions that sheep and wolves go by.

use serde::Deserialize;

use super::{
    Flocking,
    prowl::{ProwlStep, urge_to},
};
use crate::{
    brain::{BrainCondition, Situation},
    defs::{apply, documented},
    machine::{Reason, because},
};

#[apply(documented)]
#[derive(Deserialize)]
pub(super) enum AboutAnimals {
    /// A loud noise has startled a sheep or a wolf.
    Scared,
    /// A wolf is watched.
    MustAct,
    /// It is time for a wolf to hunt.
    Hungry,
    /// A wolf would walk to a flock.
    SeeksFlock,
}

impl BrainCondition for AboutAnimals {
    fn holds(&self, me: &Situation) -> bool {
        self.reason(me).is_some()
    }

    fn reason(&self, me: &Situation) -> Option<Reason> {
        match self {
            Self::Scared => {
                me.get::<Flocking>()?.scare.map(|_| because("startled", "a loud noise startled it"))
            }
            Self::MustAct => urge_to(ProwlStep::BlendIn, me),
            Self::Hungry => urge_to(ProwlStep::Hunt, me),
            Self::SeeksFlock => urge_to(ProwlStep::Drift, me),
        }
    }

    fn needs_news(&self) -> bool {
        matches!(self, Self::Scared)
    }
}
