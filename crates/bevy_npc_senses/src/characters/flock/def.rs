//! What kinds of sheep, wolf and dog are like.

use crate::{
    defs::{DefName, Interval, def_kind, named},
    interest::InterestDef,
    navigation::NavAgentDef,
    senses::PerceiverDef,
};

def_kind! {
    /// A kind of flocking creature. A wolf that is disguised as it uses every field.
    pub struct SheepDef in "sheep" {
        /// The senses that it is given. With `None` it keeps those of its `Perceiver`.
        senses: Option<DefName> = Some("animal".into()) => named::<PerceiverDef>(),
        /// How it gets about. With `None` it keeps the def of its `NavAgent`.
        nav_agent: Option<DefName> = Some("animal".into()) => named::<NavAgentDef>(),
        /// Metres from its middle that others keep out of.
        radius: f32 = 0.45 => 0.02..=20.0,
        /// Metres from its feet to its back.
        height: f32 = 1.0 => 0.05..=100.0,
        /// Degrees a second at which it turns.
        turn_speed: f32 = 240.0 => 0.0..=10_000.0,
        /// Seconds for which it rests between walks.
        rest: (f32, f32) = (2.0, 7.0) => Interval(0.0..=3600.0),
        /// Metres a second at which it walks. Each walk has its own speed.
        walk_speed: (f32, f32) = (0.8, 1.4) => Interval(0.05..=100.0),
        /// Metres from its flock's average position that it walks to.
        roam: (f32, f32) = (0.5, 4.5) => Interval(0.0..=1000.0),
        /// Square metres that each member needs. A flock too big for `roam` spreads wider.
        room: f32 = 7.0 => 0.0..=10_000.0,
        /// Metres from others that it likes a resting place to be.
        spacing: f32 = 1.3 => 0.0..=100.0,
        /// Metres from a flock's average position within which it joins, if it has no flock.
        join_distance: f32 = 14.0 => 0.0..=1000.0,
        /// Seconds after which any one walk is given up.
        walk_timeout: f32 = 25.0 => 0.5..=3600.0,
        /// A noise that carries at least this many metres startles it.
        loud_noise: f32 = 14.0 => 0.0..=100_000.0,
        /// Metres that it runs when startled.
        flee_distance: (f32, f32) = (4.0, 7.0) => Interval(0.0..=1000.0),
        /// Metres a second at which it runs.
        flee_speed: (f32, f32) = (3.2, 4.2) => Interval(0.05..=100.0),
        /// Degrees to either side of straight away from the noise that it may run.
        flee_scatter: f32 = 25.0 => 0.0..=180.0,
    }
}

def_kind! {
    /// A kind of predator that hides in a flock.
    pub struct WolfDef in "wolves" {
        /// The kind of sheep that it passes for, and whose body and senses it has.
        disguise: DefName = "sheep".into() => named::<SheepDef>(),
        /// Seconds that it spends unobserved before each hunt.
        aggression: (f32, f32) = (12.0, 20.0) => Interval(0.0..=86_400.0),
        /// Seconds before each hunt once it is berserk, observed or not.
        berserk_aggression: (f32, f32) = (1.5, 3.0) => Interval(0.0..=86_400.0),
        /// Metres a second on its way to a flock.
        prowl_speed: f32 = 2.4 => 0.05..=100.0,
        /// Metres a second in a hunt.
        hunt_speed: f32 = 5.0 => 0.05..=100.0,
        /// Metres within which it knows of flocks and prey.
        range: f32 = 300.0 => 0.0..=100_000.0,
        /// Metres between its body and its prey's at which it bites.
        bite_reach: f32 = 0.35 => 0.15..=100.0,
        /// Seconds between its checks for a nearer flock or sheep.
        rethink_interval: f32 = 0.5 => 0.0..=600.0,
        /// Seconds after which a hunt, or a walk to a flock, is given up.
        give_up_time: f32 = 60.0 => 0.5..=3600.0,
    }
}

def_kind! {
    /// A kind of dog.
    pub struct DogDef in "dogs" {
        /// The senses that it is given, besides its nose for wolves.
        senses: DefName = "animal".into() => named::<PerceiverDef>(),
        /// How it gets about. With `None` it keeps the def of its `NavAgent`.
        nav_agent: Option<DefName> = Some("dog".into()) => named::<NavAgentDef>(),
        /// Metres from its middle that others keep out of.
        radius: f32 = 0.3 => 0.02..=20.0,
        /// Metres from its feet to its back.
        height: f32 = 0.7 => 0.05..=100.0,
        /// Degrees a second at which it turns.
        turn_speed: f32 = 540.0 => 0.0..=10_000.0,
        /// Metres a second on its way out and back, and after a wolf.
        run_speed: f32 = 8.0 => 0.05..=100.0,
        /// Metres a second while it sniffs about.
        sniff_speed: f32 = 2.8 => 0.05..=100.0,
        /// Seconds from its arrival until it turns for home, whether it has found a wolf or not.
        patience: f32 = 12.0 => 0.0..=3600.0,
        /// Metres around the chosen place that it sniffs about in. If it cannot get that near, it comes back.
        search_radius: f32 = 4.0 => 0.5..=1000.0,
        /// Metres within which it smells a wolf.
        scent_radius: f32 = 5.0 => 0.0..=1000.0,
        /// Seconds of scent that make it certain.
        scent_time: f32 = 1.5 => 0.0..=600.0,
        /// Metres within which it keeps the scent of the wolf that it has found.
        track_radius: f32 = 30.0 => 0.0..=1000.0,
        /// Metres that it keeps behind that wolf.
        follow_distance: f32 = 1.8 => 0.0..=100.0,
        /// The noise of its bark.
        bark: Option<DefName> = Some("bark".into()) => named::<InterestDef>(),
        /// Seconds between barks.
        bark_interval: f32 = 1.2 => 0.1..=600.0,
        /// Metres from its handler at which it is home.
        heel_distance: f32 = 1.5 => 0.1..=100.0,
        /// Seconds after which the way out, or the way back, is given up.
        walk_timeout: f32 = 90.0 => 0.5..=3600.0,
    }
}
