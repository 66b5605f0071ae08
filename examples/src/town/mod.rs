//! The town demo: a thief and a companion spend a day and a night in a market town.
//!
//! Every character is RON alone. What is here is the game round them: houses that load, a purse, the
//! keys for time and difficulty, and winning.

mod cast;
mod def;
mod houses;
mod script;
mod thief;
mod view;

use bevy::prelude::*;
use bevy_npc_senses::{prelude::*, scenario::JournalEvent};

pub use self::{
    cast::Folk,
    def::MarketDef,
    thief::{Purse, Thief},
};
use crate::kit::{Binding, Demo, Setup, Turn};

/// The action that opens a door, or takes the purse.
pub const USE: &str = "use";
/// The action that knocks someone out.
pub const STRIKE: &str = "strike";
/// The action that skips to the next of the day's hours.
pub const WAIT: &str = "wait";
/// The action that changes the difficulty.
pub const DIFFICULTY: &str = "difficulty";

/// The town demo's own flags.
#[derive(clap::Args, Resource, Clone, Debug, Default)]
pub struct Flags {
    /// Start at this time of day
    #[arg(long, value_name = "HH:MM")]
    pub time: Option<TimeOfDay>,
}

/// The town demo.
#[derive(Debug)]
pub struct TownDemo;

impl Demo for TownDemo {
    const NAME: &str = "town";
    const TITLE: &str = "Market Day";
    const GOAL: &str = "Steal the merchant's purse, keep the news from the watch, and leave by the west gate at dawn.";
    const KEYS: &[Binding] = &[
        Binding::new(USE, KeyCode::KeyE, "open, take"),
        Binding::new(STRIKE, KeyCode::KeyF, "knock out").or(MouseButton::Left),
        Binding::new(WAIT, KeyCode::KeyT, "wait some hours"),
        Binding::new(DIFFICULTY, KeyCode::KeyG, "difficulty"),
    ];

    type Flags = Flags;

    fn rules(app: &mut App) {
        let act = (
            thief::act,
            thief::wait,
            thief::change_difficulty,
            houses::stream,
            cast::light_the_day,
        );
        app.add_plugins(def::plugin)
            .init_resource::<script::Script>()
            .save_component::<Folk>("folk")
            .save_component::<Thief>("thief")
            .save_component::<Purse>("purse")
            .identify_by::<Purse>()
            .add_systems(Setup, (cast::spawn, script::begin))
            .add_systems(FixedPreUpdate, script::play.in_set(Turn::Script))
            .add_systems(FixedPreUpdate, act.chain().in_set(Turn::Act))
            .add_systems(FixedPostUpdate, thief::judge.in_set(Turn::Rules));
    }

    fn visuals(app: &mut App) {
        view::plugin(app);
    }

    /// Three hundred people's errands would bury the story.
    fn is_news(event: &JournalEvent) -> bool {
        use JournalEvent::*;
        match event {
            State { state, reason, .. } => {
                *state != "Startled"
                    && *state != "Routine"
                    && !reason.contains("leader")
                    && !reason.contains("arrived")
            }
            Use { actor, .. } => {
                actor.contains("porter") || actor.contains("watchman") || actor == "merchant"
            }
            Witnessed { .. } | Warned { .. } | Strike { .. } | Condition { .. } | Alarm { .. } => {
                true
            }
            _ => false,
        }
    }
}
