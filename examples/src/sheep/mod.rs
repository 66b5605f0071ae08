//! The sheep demo: from a lookout, with a rifle and a dog, find the wolves among the sheep.

mod farm;
mod rifle;
mod shepherd;
mod view;

use bevy::prelude::*;
use bevy_npc_senses::{
    navigation::NavSettings, prelude::*, save::SaveAppExt, scenario::JournalEvent,
};

pub use self::{
    farm::{Farm, FarmDef},
    rifle::Rifle,
};
use crate::kit::{Binding, Demo, Setup, Turn};

/// More than this do not fit in the pasture.
const MOST_SHEEP: u32 = 2000;

/// The sheep demo.
pub struct SheepDemo;

/// Its own flags.
#[derive(clap::Args, Resource, Clone, Debug, Default)]
#[command(about = None, long_about = None)]
pub struct Flags {
    /// The size of the herd, instead of the one in the defs
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MOST_SHEEP)))]
    pub sheep: Option<u32>,
}

impl Demo for SheepDemo {
    const NAME: &str = "sheep";
    const TITLE: &str = "Wolves in the fold";
    const GOAL: &str =
        "Shoot the wolves that hide among the sheep. Inside the ring, they only pretend.";
    const KEYS: &[Binding] = &[
        Binding::new("fire", KeyCode::KeyF, "fire").or(MouseButton::Left),
        Binding::new("scope", KeyCode::KeyQ, "scope").or(MouseButton::Right),
        Binding::new("dog", KeyCode::KeyE, "send the dog where you aim"),
    ];

    type Flags = Flags;

    fn rules(app: &mut App) {
        // Open ground needs no fine cells, and the mesh must keep a sheep's width from fences.
        let size = &mut app.world_mut().resource_mut::<NavSettings>().into_inner().sizes[0];
        (size.agent_radius, size.agent_height, size.cell_size) = (0.5, 1.2, 0.25);
        app.add_def_kind::<FarmDef>()
            .add_built_in_defs("built-in farm", r#"(farms: {"farm": ()})"#)
            .add_message::<farm::News>()
            .add_message::<rifle::Fired>()
            .save_resource::<Farm>("farm")
            .save_resource::<shepherd::Shepherd>("shepherd")
            .save_component::<Rifle>("rifle")
            .add_systems(Setup, (farm::stock, shepherd::wake).chain())
            .add_systems(FixedPreUpdate, shepherd::play.in_set(Turn::Script))
            .add_systems(
                FixedPreUpdate,
                (rifle::raise_scope, rifle::fire, farm::send_dog).chain().in_set(Turn::Act),
            )
            .add_systems(
                FixedPostUpdate,
                (farm::hear_dog, farm::judge, farm::tell).chain().in_set(Turn::Rules),
            );
    }

    /// The comings and goings of so many animals would drown the story.
    fn is_news(event: &JournalEvent) -> bool {
        match event {
            JournalEvent::State { state, .. } => *state == "Hunting" || *state == "Acting",
            JournalEvent::Noticed { .. } => false,
            _ => true,
        }
    }

    fn visuals(app: &mut App) {
        app.add_plugins(view::plugin);
    }
}
