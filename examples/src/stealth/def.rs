//! The demo's own numbers.

use bevy_npc_senses::defs::{DefName, Defs, Interval, def_kind};

def_kind! {
    /// The rules of the heist. The demo uses the one called `"heist"`.
    pub struct HeistDef in "heists" {
        /// Hits that bring the player down.
        health: u32 = 4 => 1..=100,
        /// Shots in the player's gun.
        bullets: u32 = 6 => 0..=1000,
        /// Seconds between the player's shots.
        shot_interval: f32 = 0.4 => 0.0..=60.0,
        /// Metres that any shot carries.
        shot_range: f32 = 60.0 => 1.0..=1000.0,
        /// Degrees by which a guard's shot may stray.
        guard_spread: f32 = 3.5 => 0.0..=45.0,
        /// Metres from the eye within which things can be used.
        reach: f32 = 2.0 => 0.5..=10.0,
        /// Degrees off the crosshair within which things can be used.
        reach_degrees: f32 = 40.0 => 1.0..=180.0,
        /// Metres within which a guard can be knocked out.
        knock_out_reach: f32 = 1.6 => 0.5..=10.0,
        /// Seconds for which a guard stays knocked out.
        knock_out_time: f32 = 180.0 => 0.0..=86_400.0,
        /// Metres a second.
        throw_speed: f32 = 11.0 => 1.0..=50.0,
        /// Seconds from throwing the firecrackers to the first bang.
        fuse_time: f32 = 1.8 => 0.0..=60.0,
        /// Bangs in the string.
        bangs: u32 = 10 => 1..=1000,
        /// Seconds between bangs.
        bang_interval: f32 = 0.3 => 0.02..=60.0,
        /// Seconds from pulling the chain to the flush.
        flush_delay: f32 = 4.0 => 0.0..=60.0,
        /// Metres of full light, which is unused, and of any light, from a marker called `"lamp"`
        /// or `"lamp post"`. A level's `lamps` have their own ranges.
        lamp_range: (f32, f32) = (3.0, 5.5) => Interval(0.0..=100.0),
        /// The light away from any lamp, in a level with no `ambient`.
        shadow_visibility: f32 = 0.3 => 0.0..=1.0,
        /// How visible the player is when crouched.
        crouch_visibility: f32 = 0.45 => 0.0..=1.0,
        /// Metres from the middle of a hiding place within which the player is concealed.
        hiding_radius: f32 = 0.55 => 0.0..=10.0,
        /// Seconds for which an alarm bars the gate.
        alarm_time: f32 = 30.0 => 0.0..=3600.0,
        /// Metres from the gate at which the player is out.
        gate_reach: f32 = 1.5 => 0.5..=10.0,
        /// Each guard who is no `"watchman"`, by name, and its def.
        ranks: Vec<(String, DefName)> = Vec::new(),
        /// Metres within which what is said is shown.
        earshot: f32 = 20.0 => 0.0..=1000.0,
        /// Seconds for which it is.
        subtitle_time: f32 = 3.0 => 0.0..=60.0,
        /// The names of the guards who fight from cover.
        cover_guards: Vec<String> = Vec::new(),
        /// Seconds that a guard waits at a stop. The seed picks within this, as a round starts.
        patrol_wait: (f32, f32) = (3.0, 5.0) => Interval(0.0..=600.0),
    }
}

def_kind! {
    /// The words for the bark that has its name.
    pub(super) struct SubtitleDef in "subtitles" {
        /// What is shown.
        text: String = String::new(),
    }
}

impl HeistDef {
    /// The rules in force.
    pub fn of(defs: &Defs) -> &Self {
        defs.of::<Self>().get("heist".into())
    }
}
