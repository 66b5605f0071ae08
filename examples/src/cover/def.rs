//! The numbers of the raid.

use bevy_npc_senses::{defs::def_kind, prelude::*};

def_kind! {
    /// The rules of the cover demo. It uses the one called `"raid"`.
    pub struct RaidDef in "raids" {
        /// The officer's health when unhurt.
        officer_health: u32 = 100 => 1..=100_000,
        /// Health that a hit takes.
        wound: u32 = 7 => 0..=100_000,
        /// Hits that take a gunman down.
        gunman_hits: u32 = 3 => 1..=1000,
        /// Hits that break a crate.
        crate_hits: u32 = 5 => 1..=1000,
        /// Degrees by which a gunman's shot may stray in clear air.
        spread: f32 = 3.2 => 0.0..=45.0,
        /// Degrees more through the thickest smoke.
        smoke_spread: f32 = 9.0 => 0.0..=45.0,
        /// Metres that a bullet flies.
        bullet_range: f32 = 70.0 => 1.0..=1000.0,
        /// Rounds in a full magazine.
        magazine: u32 = 12 => 1..=1000,
        /// Rounds that the officer brings besides.
        spare_rounds: u32 = 48 => 0..=100_000,
        /// Rounds on a fallen gunman.
        dropped_rounds: u32 = 6 => 0..=1000,
        /// Metres within which they are picked up.
        reach: f32 = 1.5 => 0.1..=100.0,
        /// Seconds between the officer's shots.
        shot_interval: f32 = 0.25 => 0.0..=60.0,
        /// Seconds that reloading takes.
        reload_time: f32 = 1.5 => 0.01..=60.0,
        /// Smoke grenades that the officer brings.
        grenades: u32 = 3 => 0..=1000,
        /// Metres a second at which one is thrown.
        throw_speed: f32 = 11.0 => 0.0..=100.0,
        /// Metres a second upwards on top of that.
        throw_lift: f32 = 2.0 => 0.0..=100.0,
        /// Metres a second gained each second of its flight.
        gravity: f32 = 9.8 => 1.0..=100.0,
        /// Seconds that its smoke lasts.
        smoke_time: f32 = 14.0 => 0.1..=3600.0,
        /// Metres from the middle of the cloud to its edge.
        smoke_radius: f32 = 3.2 => 0.1..=100.0,
        /// The share of sight that gets through its edge. The core takes the same share again.
        smoke_clarity: f32 = 0.2 => 0.0..=1.0,
        /// The share of its radius that is the core.
        smoke_core: f32 = 0.65 => 0.01..=1.0,
        /// Metres around an objective within which somebody holds it.
        objective_radius: f32 = 2.0 => 0.1..=100.0,
        /// Seconds alone at an objective that secure it, or take it back.
        secure_time: f32 = 3.0 => 0.01..=600.0,
        /// Health gained the first time that each objective is secured.
        first_aid: u32 = 35 => 0..=100_000,
        /// Rounds gained then.
        found_rounds: u32 = 12 => 0..=100_000,
        /// Seconds that the scripted officer takes to react to a target.
        script_reaction: f32 = 0.5 => 0.0..=60.0,
        /// Seconds between the scripted officer's shots.
        script_shot_interval: f32 = 0.55 => 0.0..=60.0,
        /// Degrees by which the scripted officer's aim wavers.
        script_waver: f32 = 0.9 => 0.0..=45.0,
        /// Seconds without a target after which the scripted officer leaves a post.
        script_patience: f32 = 4.0 => 0.0..=600.0,
    }
}

impl RaidDef {
    pub(super) fn of(defs: &Defs) -> &Self {
        defs.of::<Self>().get("raid".into())
    }
}
