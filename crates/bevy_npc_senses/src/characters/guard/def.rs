//! What a kind of guard is like.

use crate::{
    defs::{DefName, def_kind, named},
    interest::InterestDef,
    navigation::NavAgentDef,
    senses::PerceiverDef,
};

def_kind! {
    /// A kind of guard.
    pub struct GuardDef in "guards" {
        /// The senses that it is given. With `None` it keeps those of its `Perceiver`.
        senses: Option<DefName> = None => named::<PerceiverDef>(),
        /// How it gets about. With `None` it keeps the def of its `NavAgent`.
        nav_agent: Option<DefName> = None => named::<NavAgentDef>(),
        /// Whether it is a sentry or camera, which turns but never leaves its place.
        stationary: bool = false,
        /// Metres a second on its rounds.
        walk_speed: f32 = 1.5 => 0.1..=100.0,
        /// Metres a second on its way to a point, and while searching.
        investigate_speed: f32 = 2.2 => 0.1..=100.0,
        /// Metres a second in a chase.
        run_speed: f32 = 4.0 => 0.1..=100.0,
        /// Degrees to each side that its head sweeps on its rounds.
        routine_sweep: f32 = 0.0 => 0.0..=180.0,
        /// Degrees to each side that its head sweeps while it looks for someone.
        search_sweep: f32 = 60.0 => 0.0..=180.0,
        /// Seconds for one sweep to both sides.
        sweep_time: f32 = 4.0 => 0.1..=600.0,
        /// Seconds after turning to one point in which it turns to no other.
        switch_cooldown: f32 = 1.0 => 0.0..=600.0,
        /// Seconds for which it keeps to a stare, a chase, a look round or a place to search, unless it sees the enemy.
        steady_time: f32 = 1.0 => 0.0..=600.0,
        /// Seconds for which it looks at a point that it cannot reach.
        give_up_time: f32 = 1.5 => 0.0..=600.0,
        /// Seconds after which any one walk is given up.
        walk_timeout: f32 = 90.0 => 1.0..=3600.0,
        /// Metres short of a point at which overwatch stops if it never gets sight of it.
        overwatch_short: f32 = 4.0 => 0.0..=1000.0,
        /// Metres that overwatch keeps from other watchers.
        overwatch_spacing: f32 = 1.2 => 0.1..=100.0,
        /// Metres that overwatch keeps from doorways.
        doorway_clearance: f32 = 1.2 => 0.0..=100.0,
        /// Metres. An opening narrower than this is a doorway, with or without a door.
        doorway_width: f32 = 2.2 => 0.0..=100.0,
        /// Seconds for which a suspect out of sight keeps it from its task.
        suspicion_time: f32 = 1.0 => 0.0..=600.0,
        /// Whether it shoots.
        armed: bool = true,
        /// Metres from which it shoots.
        attack_range: f32 = 10.0 => 0.5..=1000.0,
        /// Metres that it will close to for a clear shot. It comes closer if that is out of range.
        close_range: f32 = 2.0 => 0.0..=1000.0,
        /// Seconds from entering combat to its first shot.
        aim_time: f32 = 0.7 => 0.0..=600.0,
        /// Degrees within which its body must face the target to shoot.
        aim_tolerance: f32 = 20.0 => 1.0..=180.0,
        /// Seconds between shots.
        shot_interval: f32 = 0.9 => 0.02..=600.0,
        /// Whether it strikes and does not shoot. It then rests for `shot_interval` after each blow.
        melee: bool = false,
        /// Seconds for which it winds up before a blow.
        wind_up: f32 = 0.6 => 0.0..=600.0,
        /// The noise of its shots.
        shot: Option<DefName> = Some("gunshot".into()) => named::<InterestDef>(),
        /// The noise with which it tells allies of an enemy.
        call: Option<DefName> = Some("call".into()) => named::<InterestDef>(),
        /// Seconds between calls.
        call_interval: f32 = 3.0 => 0.1..=600.0,
        /// Seconds for which it stands and looks the way that an unseen hit came from.
        hit_look_time: f32 = 1.0 => 0.0..=600.0,
        /// Metres from an enemy in view that it will not pass within on its way to a point. It fights instead.
        keep_clear: f32 = 3.0 => 0.0..=1000.0,
        /// Seconds without sight of the enemy before it gives chase.
        lose_time: f32 = 0.5 => 0.0..=600.0,
        /// The same, for a guard who fights with tactics of its own, such as from cover.
        tactics_lose_time: f32 = 12.0 => 0.0..=600.0,
        /// Seconds for which it looks round at the last known position.
        look_round_time: f32 = 2.5 => 0.0..=600.0,
        /// Seconds for which it then searches. At 0 it calms down at once.
        search_time: f32 = 20.0 => 0.0..=3600.0,
        /// Metres of walking from the last known position that the search covers.
        search_radius: f32 = 22.0 => 0.0..=60.0,
        /// Metres between the places that a search tells apart.
        search_cell: f32 = 1.5 => 0.75..=10.0,
        /// Metres that searchers try to keep between their goals.
        search_spacing: f32 = 8.0 => 0.1..=100.0,
        /// Metres a second at which it supposes that the target got away.
        quarry_speed: f32 = 4.0 => 0.1..=100.0,
        /// Seconds for a searched place to become as likely as it was before.
        search_doubt: f32 = 120.0 => 1.0..=3600.0,
        /// Seconds for which it stays wary after calming down.
        wary_time: f32 = 30.0 => 0.0..=3600.0,
        /// The point that it leaves while it is down or dead.
        body: Option<DefName> = Some("body".into()) => named::<InterestDef>(),
        /// Whether it takes itself to have been attacked when it gets up.
        wakes_alerted: bool = true,
        /// Seconds that it takes to raise the alarm.
        alarm_delay: f32 = 2.0 => 0.0..=600.0,
        /// Seconds after a fall within which seeing the body makes it a witness, who raises the alarm on the spot.
        witness_time: f32 = 0.5 => 0.0..=600.0,
        /// Metres around an alarm within which other bodies need none of their own.
        alarm_radius: f32 = 20.0 => 0.0..=10_000.0,
        /// Seconds after an alarm in which those who fall there need none either.
        alarm_time: f32 = 10.0 => 0.0..=3600.0,
        /// Whether it may raise the alarm. One who may not makes its `call` instead.
        raises_alarm: bool = true,
        /// Whether an alarm draws it from its place.
        answers_alarm: bool = true,
        /// Metres from a panel at which it works it.
        panel_reach: f32 = 0.8 => 0.0..=100.0,
        /// Whether it wakes a colleague who is down, once it stands by and looks about.
        wakes_colleagues: bool = false,
        /// Seconds that that takes.
        wake_time: f32 = 1.5 => 0.0..=600.0,
        /// Metres within which it does so.
        wake_reach: f32 = 2.5 => 0.0..=100.0,
        /// Whether it has a `Voice`.
        barks: bool = false,
        /// Metres that the torch carries which it lights for a search. At 0 it has none.
        torch_range: f32 = 0.0 => 0.0..=1000.0,
        /// The torch's whole opening angle.
        torch_degrees: f32 = 60.0 => 1.0..=360.0,
        /// Whether it has a radio, and so checks in, and hears of those who do not.
        radio: bool = false,
        /// Seconds between its check-ins.
        roll_call_interval: f32 = 60.0 => 1.0..=86_400.0,
        /// The point that the others get if it does not answer.
        missing: Option<DefName> = Some("comrade_missing".into()) => named::<InterestDef>(),
        /// Metres from a trespasser that it walks up to.
        challenge_distance: f32 = 2.0 => 0.0..=1000.0,
        /// Seconds after which it gives its warning, even if it has not got there.
        challenge_time: f32 = 6.0 => 0.0..=600.0,
        /// Seconds after the warning at which someone who is still there becomes its enemy.
        warning_time: f32 = 5.0 => 0.0..=600.0,
        /// Seconds for which a character whom it has warned keeps off restricted ground.
        stay_out_time: f32 = 120.0 => 0.0..=86_400.0,
        /// The noise with which it calls for a key, when a locked door keeps it from its post or round.
        help: Option<DefName> = Some("locked_in".into()) => named::<InterestDef>(),
        /// Seconds between such calls.
        help_interval: f32 = 20.0 => 1.0..=3600.0,
        /// Whether it keeps count of evidence, and so has an `Unease`.
        unease: bool = false,
        /// The weight of evidence at which it is `Uneasy`.
        uneasy_at: f32 = 1.5 => 0.01..=1000.0,
        /// The weight at which it is `Alarmed`, and searches after each thing that it looks into.
        alarmed_at: f32 = 2.5 => 0.01..=1000.0,
        /// Seconds in which a piece of evidence fades away. It keeps its whole weight for half of them.
        unease_time: f32 = 360.0 => 1.0..=86_400.0,
        /// Metres within which it learns what a colleague in view is uneasy about.
        meet_distance: f32 = 3.0 => 0.0..=1000.0,
        /// The noise with which it tells colleagues so, when something that it notices raises its level.
        warning: Option<DefName> = Some("word_of_warning".into()) => named::<InterestDef>(),
        /// Scales its speed on its rounds and to a point while `Uneasy`.
        uneasy_speed: f32 = 1.2 => 0.1..=10.0,
        /// Scales how fast its awareness fills then.
        uneasy_sight: f32 = 1.3 => 0.1..=100.0,
        /// Scales how long it inspects then.
        uneasy_inspection: f32 = 1.25 => 0.0..=100.0,
        /// Scales its speed on its rounds and to a point while `Alarmed`.
        alarmed_speed: f32 = 1.4 => 0.1..=10.0,
        /// Scales how fast its awareness fills then.
        alarmed_sight: f32 = 1.6 => 0.1..=100.0,
        /// Scales how long it inspects then.
        alarmed_inspection: f32 = 0.5 => 0.0..=100.0,
    }
}
