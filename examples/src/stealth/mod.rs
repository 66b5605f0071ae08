//! The stealth demo: steal the golden goose from a guarded manor, and leave by the garden gate.
//!
//! The guards are the library's. What is here is the game round them: things to throw, wear and
//! use, wounds, and winning.

mod cast;
mod def;
mod fight;
mod heist;
mod items;
mod reach;
mod script;
mod view;

use std::path::PathBuf;

use bevy::prelude::*;
use bevy_npc_senses::{
    prelude::*,
    save::{SaveAppExt, SaveError, Snapshot},
};

pub use self::{
    def::HeistDef,
    heist::Heist,
    items::{Item, ItemKind},
    script::Approach,
};
use crate::kit::{Binding, Demo, Setup, Turn, host};

/// The action that picks up, opens, flushes and steals.
pub const USE: &str = "use";
/// The action that throws what is held.
pub const THROW: &str = "throw";
/// The action that knocks a guard out.
pub const KNOCK_OUT: &str = "knock out";
/// The action that fires the gun.
pub const SHOOT: &str = "shoot";

/// The stealth demo's own flags.
#[derive(clap::Args, Resource, Clone, Debug, Default)]
pub struct Flags {
    /// The file for quick save and load [default: stealth.save.ron]
    #[arg(long, value_name = "FILE")]
    pub save_file: Option<PathBuf>,
    /// How the scripted player goes about it
    #[arg(long, value_enum, default_value_t)]
    pub plan: Approach,
}

/// The stealth demo.
#[derive(Debug)]
pub struct Stealth;

impl Demo for Stealth {
    const NAME: &str = "stealth";
    const TITLE: &str = "The Golden Goose";
    const GOAL: &str = "Steal the golden goose upstairs, and leave by the garden gate.";
    const KEYS: &[Binding] = &[
        Binding::new(USE, KeyCode::KeyE, "use"),
        Binding::new(THROW, KeyCode::KeyG, "throw").or(MouseButton::Right),
        Binding::new(KNOCK_OUT, KeyCode::KeyF, "knock out"),
        Binding::new(SHOOT, KeyCode::Space, "shoot").or(MouseButton::Left),
        Binding::new("save", view::SAVE_KEY, "save"),
        Binding::new("load", view::LOAD_KEY, "load"),
    ];

    type Flags = Flags;

    fn rules(app: &mut App) {
        let act = (
            reach::use_things,
            items::throw,
            items::match_bodies,
            fight::knock_out,
            fight::shoot,
            heist::show_or_hide,
            heist::tread,
        );
        let rules = (
            items::land,
            items::burn_fuses,
            heist::flush,
            fight::take_fire,
            fight::recover,
            heist::judge,
        );
        app.add_def_kind::<HeistDef>()
            .add_def_kind::<script::PlanDef>()
            .add_def_kind::<def::SubtitleDef>()
            .add_built_in_defs("built-in heist", r#"(heists: {"heist": ()})"#)
            .add_message::<fight::PlayerShot>()
            .init_resource::<Heist>()
            .init_resource::<script::Script>()
            .save_resource::<Heist>("heist")
            .save_resource::<script::Script>("script")
            .save_component::<Item>("item")
            .save_component::<fight::Stunned>("stunned")
            .add_systems(Setup, (cast::spawn, items::trust_transforms))
            .add_systems(FixedPreUpdate, script::play.in_set(Turn::Script))
            .add_systems(FixedPreUpdate, act.chain().in_set(Turn::Act))
            .add_systems(FixedPostUpdate, rules.chain().in_set(Turn::Rules));
    }

    fn visuals(app: &mut App) {
        view::plugin(app);
    }
}

/// Writes the whole game to the save file.
pub fn quick_save(world: &mut World) -> Result<(), SaveError> {
    host::write_save(&Snapshot::take(world)?, &save_file(world))
}

/// Goes on from the save file. On an error the game is untouched.
pub fn quick_load(world: &mut World) -> Result<(), SaveError> {
    host::read_save(&save_file(world))?.restore(world)
}

fn save_file(world: &World) -> PathBuf {
    world.resource::<Flags>().save_file.clone().unwrap_or_else(|| "stealth.save.ron".into())
}
