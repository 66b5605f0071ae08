//! The demo's own kinds of def.

use bevy::prelude::*;
use bevy_npc_senses::{
    brain::BrainDef,
    defs::{def_kind, named},
    prelude::*,
    schedule::ScheduleDef,
    talk::TalkDef,
};

def_kind! {
    /// The rules. The demo uses the one called `"market"`.
    pub struct MarketDef in "markets" {
        /// When a round starts.
        start: TimeOfDay = TimeOfDay::at(6, 30),
        /// The day's seconds for each second of play.
        clock_rate: f32 = 120.0 => 0.0..=100_000.0,
        /// The times that waiting skips to.
        stops: Vec<TimeOfDay> = [(5, 45), (12, 0), (17, 50), (23, 0)].map(|(hour, minute)| TimeOfDay::at(hour, minute)).into(),
        /// When the sun rises and sets.
        daylight: (TimeOfDay, TimeOfDay) = (TimeOfDay::at(5, 30), TimeOfDay::at(20, 0)),
        /// The light at night, from 0 to 1.
        moonlight: f32 = 0.15 => 0.0..=1.0,
        /// When a stranger may leave by the gate.
        gate_hours: (TimeOfDay, TimeOfDay) = (TimeOfDay::at(5, 0), TimeOfDay::at(9, 0)),
        /// Metres round the player that have full detail.
        detail: f32 = 30.0 => 0.0..=1000.0,
        /// Metres from a house's middle at which it is loaded, and at which it is unloaded again.
        house_range: (f32, f32) = (8.0, 12.0),
        /// Metres that the player reaches.
        reach: f32 = 2.0 => 0.0..=10.0,
        /// Blows that the player can take.
        health: u32 = 3 => 1..=1000,
        /// Metres within which speech is shown.
        earshot: f32 = 12.0 => 0.0..=1000.0,
    }
}

def_kind! {
    /// Some people who are alike. One who starts in a house is loaded with it.
    pub struct FolkDef in "folk" {
        /// Their brain.
        brain: DefName = "civilian".into() => named::<BrainDef>(),
        /// Their day.
        schedule: Option<DefName> = None => named::<ScheduleDef>(),
        /// What they talk about.
        talk: Option<DefName> = None => named::<TalkDef>(),
        /// How many.
        count: usize = 1 => 0..=100_000,
        /// The markers that they start at, in turn.
        at: String = String::new(),
        /// The marker that is their post.
        post: Option<String> = None,
        /// The markers that are their patrol.
        patrol: Option<String> = None,
        /// The colour that they wear.
        coat: (f32, f32, f32) = (0.5, 0.5, 0.5),
    }
}

def_kind! {
    /// What is in the house at the marker of this name.
    pub struct HouseDef in "houses" {
        /// Its full size, in metres.
        size: Vec3 = Vec3::new(9.0, 6.0, 9.0),
        /// Each prop's def, and its place from the house's middle.
        props: Vec<(DefName, Vec3)> = Vec::new(),
        /// Where the purse lies, if it is here.
        purse: Option<Vec3> = None,
    }
}

def_kind! {
    /// The words for a line's key.
    pub struct LineDef in "lines" {
        /// What is said.
        text: String = String::new(),
    }
}

pub(super) fn plugin(app: &mut App) {
    app.add_def_kind::<MarketDef>()
        .add_def_kind::<FolkDef>()
        .add_def_kind::<HouseDef>()
        .add_def_kind::<LineDef>()
        .add_built_in_defs("built-in market", r#"(markets: {"market": ()})"#);
}

impl MarketDef {
    /// The rules in force.
    pub fn of(defs: &Defs) -> &Self {
        defs.of::<Self>().get("market".into())
    }

    /// From 0 at sunrise to 1 at sunset, and outside that at night.
    pub fn share_of_day(&self, time: TimeOfDay) -> f32 {
        f32::inverse_lerp(self.daylight.0.hours(), self.daylight.1.hours(), time.hours())
    }

    /// How far it is day, from 0 to 1.
    pub fn sunlight(&self, time: TimeOfDay) -> f32 {
        let share = self.share_of_day(time);
        ((share.min(1.0 - share) + 0.03) * 7.0).clamp(0.0, 1.0)
    }
}
