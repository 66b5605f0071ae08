//! What a kind of gunman is like, and what it looks for in cover.

use std::collections::BTreeMap;

use crate::{
    defs::{Checked, DefName, Interval, def_kind, named},
    interest::InterestDef,
    navigation::NavAgentDef,
    places::PlaceDef,
    senses::PerceiverDef,
};

def_kind! {
    /// Which cover counts, and which is best. A spot's score is the game's own terms, less each
    /// weight times what it weighs.
    pub struct CoverDef in "cover" {
        /// The place query that chooses among the spots. Its tests and its score are added to these.
        place: DefName = "cover_spot".into() => named::<PlaceDef>(),
        /// Metres that it will walk to a spot.
        search_distance: f32 = 20.0 => 0.0..=100.0,
        /// Metres that it will walk to a spot on the flank.
        flank_distance: f32 = 35.0 => 0.0..=100.0,
        /// Degrees round the threat from its squad at which the flank begins.
        flank_angle: f32 = 50.0 => 0.0..=180.0,
        /// Metres from the threat at which a spot counts.
        range: (f32, f32) = (3.0, 25.0) => Interval(0.0..=1000.0),
        /// Metres from any enemy that the way to a spot must not pass within.
        keep_clear: f32 = 3.0 => 0.0..=1000.0,
        /// Degrees by which the threat may be off to the side of a generated spot's obstacle.
        obstacle_angle: f32 = 70.0 => 0.0..=180.0,
        /// The share of its height that is left when it crouches.
        crouch: f32 = 0.5 => 0.1..=1.0,
        /// Metres to each side of its middle that must be hidden.
        half_width: f32 = 0.25 => 0.0..=10.0,
        /// Metres that it steps aside to look round high cover.
        step_out: f32 = 0.5 => 0.3..=10.0,
        /// Metres that it leans on top of that.
        lean: f32 = 0.3 => 0.0..=10.0,
        /// Metres above its feet that the threat is supposed to look and shoot from.
        threat_eye_height: f32 = 1.6 => 0.0..=100.0,
        /// Metres around a spot in use within which every other spot is taken too.
        personal_space: f32 = 1.0 => 0.1..=100.0,
        /// Score lost for each metre of walking.
        walk_weight: f32 = 1.0 => 0.0..=1000.0,
        /// Metres from the threat that it likes best.
        best_range: f32 = 12.0 => 0.0..=1000.0,
        /// Score lost for each metre nearer or farther than `best_range`.
        range_weight: f32 = 0.4 => 0.0..=1000.0,
        /// Score lost for each metre of the way that is in the threat's view.
        exposure_weight: f32 = 0.7 => 0.0..=1000.0,
        /// Metres that it likes to keep from its allies' spots.
        spacing: f32 = 4.0 => 0.0..=100.0,
        /// Score lost for each metre nearer than `spacing` to an ally's spot.
        spacing_weight: f32 = 1.5 => 0.0..=1000.0,
        /// Score lost if an ally's spot is in its line of fire, or it would be in the ally's.
        crossfire_weight: f32 = 8.0 => 0.0..=1000.0,
        /// The weights of the game's own terms, by name. A term that is not listed weighs 1.
        terms: BTreeMap<DefName, f32> = BTreeMap::new() => Checked("-1000 to 1000 each", check_weights),
    }
}

fn check_weights(terms: &BTreeMap<DefName, f32>) -> Result<(), String> {
    match terms.iter().find(|(_, weight)| !(-1000.0..=1000.0).contains(*weight)) {
        Some((name, weight)) => {
            Err(format!("gives \"{name}\" a weight of {weight}; it must be from -1000 to 1000"))
        }
        None => Ok(()),
    }
}

def_kind! {
    /// A kind of gunman.
    pub struct GunmanDef in "gunmen" {
        /// The senses that it is given. With `None` it keeps those of its `Perceiver`.
        senses: Option<DefName> = None => named::<PerceiverDef>(),
        /// How it gets about. With `None` it keeps the def of its `NavAgent`.
        nav_agent: Option<DefName> = None => named::<NavAgentDef>(),
        /// What it looks for in cover.
        cover: DefName = "cover".into() => named::<CoverDef>(),
        /// Whether it looks for cover at all. If not, it fights from where it stands.
        takes_cover: bool = true,
        /// Metres a second while it wanders.
        walk_speed: f32 = 1.3 => 0.1..=100.0,
        /// Metres a second on its way to cover.
        run_speed: f32 = 4.5 => 0.1..=100.0,
        /// Metres a second on the last steps into cover, round it, and towards an enemy.
        step_speed: f32 = 2.2 => 0.1..=100.0,
        /// Metres from where it was spawned that it wanders. At 0 it stands still.
        wander_radius: f32 = 5.0 => 0.0..=1000.0,
        /// Seconds that it rests between strolls.
        rest_time: (f32, f32) = (3.0, 6.0) => Interval(0.1..=3600.0),
        /// Metres within which an enemy draws it into a fight.
        engage_distance: f32 = 40.0 => 0.0..=1000.0,
        /// Metres more than that at which it leaves the fight.
        disengage_margin: f32 = 5.0 => 0.0..=1000.0,
        /// Seconds after a hit for which it fights an enemy at any distance.
        grudge_time: f32 = 15.0 => 0.0..=3600.0,
        /// Metres away that it supposes an unseen attacker to be, unless a wall is nearer.
        unseen_range: f32 = 16.0 => 0.0..=100.0,
        /// Seconds after finding no cover until it looks again.
        retry_time: f32 = 3.0 => 0.1..=3600.0,
        /// Metres of walking from its spot at which it starts to look for the enemy.
        arrival_distance: f32 = 2.0 => 0.0..=100.0,
        /// Seconds after which a walk to cover is given up.
        walk_timeout: f32 = 20.0 => 1.0..=3600.0,
        /// Seconds between checks that its cover still counts.
        check_interval: f32 = 0.25 => 0.0..=600.0,
        /// Seconds that it takes to crouch, stand up or lean.
        stance_time: f32 = 0.25 => 0.01..=60.0,
        /// Seconds for which it stays at a spot that it has just got to, unless the spot is gone.
        steady_time: f32 = 1.0 => 0.0..=600.0,
        /// Seconds that a peek lasts.
        peek_time: f32 = 1.5 => 0.1..=600.0,
        /// Peeks in a row without a shot after which it moves.
        empty_peeks: u32 = 3 => 1..=1000,
        /// Seconds that it hides between peeks.
        hide_time: (f32, f32) = (1.2, 2.4) => Interval(0.1..=600.0),
        /// Seconds that it stays up to shoot: the least if the target is gone, else the most.
        shoot_time: (f32, f32) = (1.0, 2.0) => Interval(0.1..=600.0),
        /// Seconds from getting its turn to its first shot.
        aim_time: f32 = 0.35 => 0.0..=600.0,
        /// Degrees within which its body must face the target to shoot.
        aim_tolerance: f32 = 20.0 => 1.0..=180.0,
        /// Seconds between shots.
        shot_interval: f32 = 0.45 => 0.02..=600.0,
        /// Metres from which it shoots.
        attack_range: f32 = 26.0 => 0.5..=1000.0,
        /// Metres that it will close to for a clear shot while it has no cover.
        close_range: f32 = 3.0 => 0.0..=1000.0,
        /// How many of its squad may shoot at once.
        shooters: u32 = 2 => 1..=100_000,
        /// Whether its squad may send it round the flank.
        flanks: bool = true,
        /// Seconds for which a target must stay put to be flanked.
        flank_after: f32 = 10.0 => 0.1..=3600.0,
        /// Metres within which a target counts as staying put.
        stay_put_radius: f32 = 2.5 => 0.0..=1000.0,
        /// The noise of its shots.
        shot: Option<DefName> = Some("gunshot".into()) => named::<InterestDef>(),
        /// The noise with which it tells allies of an enemy.
        call: Option<DefName> = Some("call".into()) => named::<InterestDef>(),
        /// Seconds between calls.
        call_interval: f32 = 3.0 => 0.1..=600.0,
        /// Seconds without sight of the enemy before it leaves its place in the open.
        lose_time: f32 = 0.5 => 0.0..=600.0,
        /// The point that it leaves while it is down or dead.
        body: Option<DefName> = Some("body".into()) => named::<InterestDef>(),
        /// Whether it takes itself to have been attacked when it gets up.
        wakes_alerted: bool = true,
    }
}
