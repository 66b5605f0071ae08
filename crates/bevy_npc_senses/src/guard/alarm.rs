//! The alarms that a guard has heard, so that bodies found together are one.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::GuardDef;

/// More than go off in one level before the first is long forgotten.
const REMEMBERED: usize = 8;

/// Where and when each was raised, oldest first.
#[derive(Clone, Debug, Default, Reflect, Serialize, Deserialize)]
pub(super) struct Alarms(Vec<(Vec3, f64)>);

impl Alarms {
    pub fn note(&mut self, position: Vec3, now: f64) {
        self.0.drain(..self.0.len().saturating_sub(REMEMBERED - 1));
        self.0.push((position, now));
    }

    /// Whether something that appeared at this place and time has had its alarm.
    pub fn cover(&self, position: Vec3, appeared: f64, def: &GuardDef) -> bool {
        self.0.iter().any(|&(place, time)| {
            place.distance(position) <= def.alarm_radius
                && appeared <= time + f64::from(def.alarm_time)
        })
    }
}
