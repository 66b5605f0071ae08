//! The numbers that belong to no one activity.

use crate::defs::{DefName, def_kind};

def_kind! {
    /// What conditions and changes of state go by. Each is the field of that name in the brain's def.
    pub struct Temperament in "temperament" {
        /// The senses that it is given.
        senses: Option<DefName> = None,
        /// How it gets about.
        nav_agent: Option<DefName> = None,
        /// The point that it leaves while it is down or dead.
        body: Option<DefName> = Some("body".into()),
        /// Whether it takes itself to have been attacked when it gets up.
        wakes_alerted: bool = true,
        /// The noise with which it tells allies that an enemy has fallen.
        call: Option<DefName> = None,
        /// Seconds for which it stays wary after calming down.
        wary_time: f32 = 30.0,
        /// Seconds for which a suspect out of sight keeps it from its task.
        suspicion_time: f32 = 1.0,
        /// Metres from an enemy in view that it will not pass within.
        keep_clear: f32 = 3.0,
        /// Seconds without news of the enemy for which its own tactics go on fighting.
        tactics_lose_time: f32 = 12.0,
        /// Seconds for which it searches. At 0 it does not.
        search_time: f32 = 20.0,
        /// Seconds after a fall within which seeing the body makes it a witness.
        witness_time: f32 = 0.5,
        /// Metres around an alarm within which other bodies need none of their own.
        alarm_radius: f32 = 20.0,
        /// Seconds after an alarm in which those who fall there need none either.
        alarm_time: f32 = 10.0,
    }
}
