//! Animals that flock, hide among the flock, and hunt.
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_npc_senses::{flock::*, senses::Watcher};
//! fn setup(mut commands: Commands) {
//!     for x in 0..8 {
//!         commands.spawn((Sheep::default(), Frail, Transform::from_xyz(x as f32, 0.0, -30.0)));
//!     }
//!     commands.spawn((Wolf::default(), Transform::from_xyz(20.0, 0.0, -30.0)));
//!     commands.spawn((Watcher::default(), DogHandler::default(), Transform::default()));
//! }
//! ```

mod body;
mod def;
mod dog;
mod flocks;
mod graze;
mod hunt;
mod nose;
mod pasture;
mod prowl;
mod wolf;

use bevy::prelude::*;

pub use self::{
    def::{DogDef, SheepDef, WolfDef},
    dog::{Dog, DogHandler, DogNews, DogReport},
    flocks::{Flock, FlockId, Flocks},
    graze::{Flocking, Sheep, SheepState},
    hunt::{Bite, Frail},
    wolf::{Disarmed, Wolf, WolfState},
};
use crate::{
    annotate::Annotate,
    defs::DefsAppExt,
    machine::{Machine, MachineAppExt},
    navigation::NavigationPlugin,
    save::{LoadAppExt, SaveAppExt},
    senses::SensesPlugin,
    sim::{AddToStep, DecideSet, PluginNeeds, PrepareSet},
};

/// Sheep, wolves and dogs. Needs the senses and navigation.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct FlockPlugin;

impl Plugin for FlockPlugin {
    fn build(&self, app: &mut App) {
        PluginNeeds::of::<Self>(app).needs::<SensesPlugin>().needs::<NavigationPlugin>();
        // Wolves go before grazing, so that one who is watched is a sheep on the same tick.
        let decide = (
            flocks::gather,
            dog::let_out,
            dog::run_errands,
            nose::sniff,
            hunt::list_prey,
            prowl::decide,
            hunt::kill_the_frail,
            graze::startle,
            graze::graze,
        );
        app.register_type::<(Sheep, Wolf, Dog, DogHandler, Flocking, Frail, Disarmed)>()
            .register_type::<(Machine<SheepState>, Machine<WolfState>)>()
            .add_def_kind::<SheepDef>()
            .add_def_kind::<WolfDef>()
            .add_def_kind::<DogDef>()
            .add_built_in_defs("built-in animals", include_str!("animals.defs.ron"))
            .add_machine::<SheepState>("sheep")
            .add_machine::<WolfState>("wolf")
            .init_resource::<Flocks>()
            .init_resource::<hunt::Herd>()
            .add_message::<Bite>()
            .add_message::<DogReport>()
            .save_component::<Flocking>("flocking")
            .save_component::<Sheep>("sheep")
            .save_component::<Frail>("frail")
            .save_component::<Wolf>("wolf")
            .save_component::<Disarmed>("disarmed")
            .save_component::<Dog>("dog")
            .save_component::<DogHandler>("dog_handler")
            .identify_by::<Sheep>()
            .identify_by::<Wolf>()
            .respawn_with::<Dog>(|_| {})
            .add_systems(Annotate, dog::annotate)
            .add_to_step(PrepareSet::Bodies, body::fit_bodies)
            .add_to_step(DecideSet::Rest, decide.chain());
    }
}

/// The number that lies `share` of the way from the least to the most.
fn between((least, most): (f32, f32), share: f32) -> f32 {
    least.lerp(most, share)
}
