//! What a character does with its idle time. The brain `"daily_life"` runs within the idle states of
//! any other, which is how schedules, props and talk serve every brain.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{BrainActivity, BrainState, Next, Situation};
use crate::defs::def_kind;

/// The name of that brain.
pub(super) const DAILY_LIFE: &str = "daily_life";

/// On a character who has it.
#[derive(Component, Clone, Copy, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
pub(crate) struct DailyLife;

def_kind! {
    /// Leaves the character to the state that this brain runs within, which begins afresh.
    pub struct CarryOnConfig in "CarryOn" {}
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct CarryOn;

impl BrainActivity for CarryOn {
    type Config = CarryOnConfig;

    fn next(&self, _: &CarryOnConfig, _: &Situation) -> Next {
        Next::In(f32::MAX)
    }
}

impl BrainState {
    /// Where it is in the brain `"daily_life"`. It is in that only while it has nothing else to do,
    /// and only if it has a schedule, talks or wants props.
    pub fn daily_life(&self) -> Option<&Self> {
        self.levels().find(|level| level.is_daily_life())
    }

    fn is_daily_life(&self) -> bool {
        self.program.as_ref().is_some_and(|program| program.is_daily_life)
    }

    pub(super) fn carries_on(&self) -> bool {
        self.activity().is_some_and(|work| (work as &dyn std::any::Any).is::<CarryOn>())
    }

    /// Whether a brain within its state moves it.
    pub(super) fn is_led_from_within(&self) -> bool {
        self.inner().is_some_and(|inner| !inner.carries_on())
    }

    /// Whether its daily life has it. Its state's own activity and timers then wait.
    pub(super) fn is_on_hold(&self) -> bool {
        self.inner().is_some_and(|inner| inner.is_daily_life() && !inner.carries_on())
    }
}
