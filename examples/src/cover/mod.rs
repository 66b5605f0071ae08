//! The cover demo: a police officer raids a yard and a warehouse that the cartel holds.
//!
//! The gunmen are the library's. What is here is the game round them: what a shot does, smoke,
//! objectives, and winning.

mod cast;
mod def;
mod gunfire;
mod objectives;
mod script;
mod smoke;
mod view;

use bevy::prelude::*;
use bevy_npc_senses::prelude::*;

pub use self::{
    cast::{Officer, Toughness},
    def::RaidDef,
    objectives::Objective,
    smoke::Smoke,
};
use crate::kit::{Binding, Demo, NoFlags, Setup, Turn};

/// The action that fires the pistol.
pub const SHOOT: &str = "shoot";
/// The action that reloads it.
pub const RELOAD: &str = "reload";
/// The action that throws a smoke grenade.
pub const THROW: &str = "throw";

/// The cover demo.
#[derive(Debug)]
pub struct CoverDemo;

impl Demo for CoverDemo {
    const NAME: &str = "cover";
    const TITLE: &str = "The Raid";
    const GOAL: &str = "Take down every gunman, and hold all three objectives.";
    const KEYS: &[Binding] = &[
        Binding::new(SHOOT, KeyCode::Space, "shoot").or(MouseButton::Left),
        Binding::new(RELOAD, KeyCode::KeyE, "reload"),
        Binding::new(THROW, KeyCode::KeyG, "throw smoke").or(MouseButton::Right),
    ];

    type Flags = NoFlags;

    fn rules(app: &mut App) {
        let act = (gunfire::reload, gunfire::shoot, smoke::throw);
        let rules = (
            gunfire::return_fire,
            gunfire::take_hits,
            gunfire::pick_up_rounds,
            smoke::fly,
            smoke::clear,
            objectives::secure,
            objectives::judge,
        );
        app.add_def_kind::<RaidDef>()
            .add_built_in_defs("built-in raid", r#"(raids: {"raid": ()})"#)
            .init_resource::<gunfire::Bullets>()
            .init_resource::<script::Script>()
            .add_message::<gunfire::Bullet>()
            .add_systems(Setup, (cast::spawn, script::begin))
            .add_systems(FixedPreUpdate, script::play.in_set(Turn::Script))
            .add_systems(FixedPreUpdate, act.chain().in_set(Turn::Act))
            .add_systems(FixedPostUpdate, rules.chain().in_set(Turn::Rules));
    }

    fn visuals(app: &mut App) {
        view::plugin(app);
    }
}
