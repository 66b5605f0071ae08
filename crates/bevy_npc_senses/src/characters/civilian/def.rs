//! What a kind of civilian is like.

use crate::{
    defs::{DefName, def_kind, named},
    interest::InterestDef,
    navigation::NavAgentDef,
    senses::PerceiverDef,
};

def_kind! {
    /// A kind of civilian.
    pub struct CivilianDef in "civilians" {
        /// The senses that it is given. With `None` it keeps those of its `Perceiver`.
        senses: Option<DefName> = None => named::<PerceiverDef>(),
        /// How it gets about. With `None` it keeps the def of its `NavAgent`.
        nav_agent: Option<DefName> = None => named::<NavAgentDef>(),
        /// Metres a second on its rounds.
        walk_speed: f32 = 1.2 => 0.1..=100.0,
        /// Metres a second on its way to a place that meets a need.
        investigate_speed: f32 = 1.2 => 0.1..=100.0,
        /// Metres a second in flight.
        run_speed: f32 = 4.0 => 0.1..=100.0,
        /// Seconds for which it stops and stares when it is startled.
        startle_time: f32 = 2.0 => 0.0..=600.0,
        /// Metres that its route keeps from the threat, where no wall is between.
        keep_clear: f32 = 4.0 => 0.0..=1000.0,
        /// Metres out of its way that it looks for a route round the threat, or for somewhere to run.
        detour: f32 = 28.0 => 1.0..=1000.0,
        /// Metres from a guard at which it tells what it knows.
        tell_distance: f32 = 2.5 => 0.5..=1000.0,
        /// The noise with which it does so.
        cry: Option<DefName> = Some("cry_for_help".into()) => named::<InterestDef>(),
        /// Whether it may raise the alarm at a friend's panel.
        raises_alarm: bool = true,
        /// Seconds that that takes.
        alarm_delay: f32 = 2.0 => 0.0..=600.0,
        /// Seconds between its looks for a better way, in flight or cowering. Neither lasts less.
        rethink_time: f32 = 1.0 => 0.1..=600.0,
        /// Seconds of cowering, with no news of the threat, after which it goes back to its routine.
        calm_time: f32 = 20.0 => 0.0..=3600.0,
        /// Seconds for which it stays wary then.
        wary_time: f32 = 30.0 => 0.0..=3600.0,
        /// The noise with which it calls for a key, when a locked door keeps it from its post or round.
        help: Option<DefName> = Some("locked_in".into()) => named::<InterestDef>(),
        /// The point that it leaves while it is down or dead.
        body: Option<DefName> = Some("body".into()) => named::<InterestDef>(),
    }
}
