//! The time of day.

use std::{fmt, str::FromStr};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::sim::{Problems, Simulation};

const DAY: u32 = 24 * 60 * 60;

/// A time on a 24-hour clock, to the second. In RON it is text: `"06:00"`, `"6:00"` or `"06:00:30"`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct TimeOfDay(u32);

impl TimeOfDay {
    /// This hour and minute. Past 24 hours it starts again.
    pub const fn at(hour: u32, minute: u32) -> Self {
        Self((hour % 24 * 60 + minute % (24 * 60)) * 60 % DAY)
    }

    /// Hours since midnight, from 0 to 24.
    pub fn hours(self) -> f32 {
        self.0 as f32 / 3600.0
    }
}

impl FromStr for TimeOfDay {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = |(index, part): (usize, &str)| {
            let is_plain = part.bytes().all(|it| it.is_ascii_digit())
                && (part.len() == 2 || index == 0 && part.len() == 1);
            part.parse::<u32>().ok().filter(|it| is_plain && *it < if index == 0 { 24 } else { 60 })
        };
        match text.trim().split(':').enumerate().map(number).collect::<Option<Vec<_>>>().as_deref()
        {
            Some(&[hour, minute]) => Ok(Self::at(hour, minute)),
            Some(&[hour, minute, second]) => Ok(Self(Self::at(hour, minute).0 + second)),
            _ => Err(format!(
                "{text:?} is no time of day; write hours and minutes, from \"00:00\" to \"23:59\""
            )),
        }
    }
}

impl TryFrom<String> for TimeOfDay {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<TimeOfDay> for String {
    fn from(time: TimeOfDay) -> Self {
        match time.0 % 60 {
            0 => time.to_string(),
            seconds => format!("{time}:{seconds:02}"),
        }
    }
}

/// Hours and minutes, as `06:05`.
impl fmt::Display for TimeOfDay {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:02}:{:02}", self.0 / 3600, self.0 / 60 % 60)
    }
}

/// The game's day, which schedules go by. It starts at noon and runs in real time, unless the game says otherwise.
#[derive(Resource, Clone, Debug, Reflect, Serialize, Deserialize)]
#[reflect(Resource, Default)]
#[doc(alias = "day/night cycle", alias = "time of day")]
pub struct DayClock {
    /// The day's seconds for each second of play. At 0 it stands still.
    pub rate: f32,
    /// Seconds since the first midnight.
    seconds: f64,
    /// How many times it has been skipped.
    pub(super) skips: u32,
}

impl Default for DayClock {
    fn default() -> Self {
        Self::new(TimeOfDay::at(12, 0), 1.0)
    }
}

impl DayClock {
    /// A clock on its first day.
    pub fn new(start: TimeOfDay, rate: f32) -> Self {
        Self { rate, seconds: start.0.into(), skips: 0 }
    }

    /// The time now.
    pub fn time(&self) -> TimeOfDay {
        TimeOfDay((self.seconds as u64 % u64::from(DAY)) as u32)
    }

    /// Midnights so far.
    pub fn day(&self) -> u32 {
        (self.seconds / f64::from(DAY)) as u32
    }

    /// Sets the time, on the same day. Characters walk to what it calls for. A game that has a clock of
    /// its own calls this on each tick.
    pub fn set(&mut self, time: TimeOfDay) {
        self.seconds = f64::from(self.day()) * f64::from(DAY) + f64::from(time.0);
    }

    /// Goes forward until it is this time, as when the player sleeps. Idle characters are put where
    /// their schedules have them by then, a few dozen on each tick.
    pub fn skip_to(&mut self, time: TimeOfDay) {
        self.seconds = self.seconds.floor() + f64::from((time.0 + DAY - self.time().0) % DAY);
        self.skips = self.skips.wrapping_add(1);
    }
}

pub(super) fn advance(mut clock: ResMut<DayClock>, sim: Res<Simulation>, problems: Res<Problems>) {
    if clock.rate.is_finite() && clock.rate >= 0.0 {
        clock.seconds += f64::from(clock.rate) * f64::from(sim.dt());
    } else {
        problems.report("the `DayClock` stands still: its `rate` must be a number, and 0 or more");
    }
}
