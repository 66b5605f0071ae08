//! What every demo shares: flags, the round, a first-person player, and a low-poly look.
//!
//! A demo implements [`Demo`], and its `main` is `kit::run::<MyDemo>()`. It is in two halves, so
//! that the headless game is the very same game.
//!
//! # Rules ([`Demo::rules`]), always there
//!
//! - A round spawns the level, waits for the navmesh, and runs the [`Setup`] schedule. There a demo
//!   spawns its cast and inserts its resources afresh. A restart despawns everything with a `SimId`,
//!   a `Collider` or [`InRound`], and does it all again.
//! - Systems go in `FixedPreUpdate` in [`Turn::Script`] or [`Turn::Act`], or in `FixedPostUpdate` in
//!   [`Turn::Rules`], chained. They run only while the round is being played.
//! - [`Intent`] is all that the player wants. The keyboard or the script fills it, the kit moves the
//!   [`Player`] by it, and rules ask it `pressed("fire")`. Scripts steer with [`Walk`] and
//!   [`Intent::look_at`].
//! - [`Aim`] finds what a shot hits: the level, or a [`Hitbox`].
//! - [`Round::win`] and [`Round::lose`] end the round. [`Story::tell`] adds a line to the journal.
//! - Defs come from `assets/defs/NAME/`, and the level from `assets/levels/NAME.level.ron`, which
//!   is the [`Layout`] resource. The player's numbers are the [`PlayerDef`] called `"player"`.
//!
//! # Visuals ([`Demo::visuals`]), only with a window
//!
//! They run in `Update`, read the rules' entities, and never add to them: a model is an entity of
//! its own that [`Follows`](view::Follows) one. See [`view`].
//!
//! # Tests
//!
//! ```ignore
//! let mut game = Game::<MyDemo>::new(Options::seeded(7).autoplay()).at_fps(15.0);
//! assert!(game.play_out().is_some_and(|outcome| outcome.won), "{}", game.transcript());
//! ```

mod aim;
mod game;
#[cfg_attr(not(target_family = "wasm"), path = "host/desktop.rs")]
#[cfg_attr(target_family = "wasm", path = "host/browser.rs")]
pub(crate) mod host;
mod intent;
mod launch;
mod player;
mod round;
mod script;
pub mod view;

use bevy::prelude::*;
use bevy_npc_senses::scenario::JournalEvent;

pub use self::{
    aim::{Aim, Hit, Hitbox},
    game::Game,
    intent::{Binding, Intent},
    launch::{NoFlags, Options, require_display, run},
    player::{Player, PlayerDef, PlayerHead},
    round::{InRound, Layout, Outcome, Round, Setup, Story, Turn},
    script::Walk,
};

/// One demo game.
pub trait Demo: Send + Sync + 'static {
    /// The name of its example, its defs folder and its level.
    const NAME: &str;
    /// What the window is called.
    const TITLE: &str;
    /// One sentence on how to win.
    const GOAL: &str;
    /// Its own keys, beside those for moving, pausing and the like.
    const KEYS: &[Binding];

    /// Its own command-line flags, or [`NoFlags`]. They become a resource.
    type Flags: clap::Args + Resource + Default;

    /// Adds the rules and the scripted player.
    fn rules(app: &mut App);

    /// Adds the models and the HUD.
    fn visuals(app: &mut App);

    /// Whether a line of the library's journal belongs in the [`Story`].
    fn is_news(_event: &JournalEvent) -> bool {
        true
    }
}
