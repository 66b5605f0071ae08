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
mod conditions;
mod def;
mod dog;
mod flocks;
mod graze;
mod hunt;
mod nose;
mod pasture;
mod prowl;
mod sheep;
mod wolf;

use bevy::prelude::*;

pub use self::{
    def::{DogDef, SheepDef, WolfDef},
    dog::{Dog, DogHandler, DogNews, DogReport},
    flocks::{Flock, FlockId, Flocks},
    hunt::{Bite, Frail},
    sheep::{Flocking, Sheep, SheepState},
    wolf::{Disarmed, Wolf, WolfState},
};
use crate::{
    activities::ActivitiesPlugin,
    annotate::Annotate,
    brain::{AfterActivities, BrainAppExt, BrainSet, Choosing, ViewSet, add_character},
    defs::DefsAppExt,
    machine::{Machine, MachineAppExt},
    navigation::NavigationPlugin,
    save::{LoadAppExt, SaveAppExt},
    senses::SensesPlugin,
    sim::{AddToStep, PluginNeeds, PrepareSet},
};

/// Sheep, wolves and dogs. Needs the senses and navigation.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct FlockPlugin;

impl Plugin for FlockPlugin {
    fn build(&self, app: &mut App) {
        PluginNeeds::of::<Self>(app).needs::<SensesPlugin>().needs::<NavigationPlugin>();
        app.add_plugins(ActivitiesPlugin);
        add_character::<Wolf>(app);
        add_character::<Sheep>(app);
        let take_stock = (
            flocks::gather,
            dog::let_out,
            dog::run_errands,
            nose::sniff,
            (hunt::list_prey, prowl::feel_urges).chain().run_if(any_with_component::<Wolf>),
            hunt::kill_the_frail,
            graze::startle,
        );
        let take_stock = take_stock.chain().after(ViewSet::TakeOrders).before(Choosing);
        // Wolves go first, so that one who begins to act grazes with the flock that it has joined.
        let act = (prowl::prowl, graze::graze).chain().run_if(any_with_component::<Flocking>);
        app.register_type::<(Sheep, Wolf, Dog, DogHandler, Flocking, Frail, Disarmed)>()
            .register_type::<(Machine<SheepState>, Machine<WolfState>)>()
            .add_def_kind::<SheepDef>()
            .add_def_kind::<WolfDef>()
            .add_def_kind::<DogDef>()
            .add_built_in_defs("built-in animals", include_str!("animals.defs.ron"))
            .add_built_in_defs("built-in animal brains", include_str!("brains.defs.ron"))
            .add_activity::<graze::Graze, _>(|| {})
            .add_activity::<prowl::Prowl, _>(|| {})
            .add_conditions::<conditions::AboutAnimals>()
            .add_def_docs::<conditions::AboutAnimals>()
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
            .migrate_component("flocking", 1, sheep::add_brain)
            .identify_by::<Sheep>()
            .identify_by::<Wolf>()
            .respawn_with::<Dog>(|_| {})
            .add_observer(body::fit_grazer)
            .add_observer(body::refit)
            .add_systems(Annotate, dog::annotate)
            .add_to_step(PrepareSet::Bodies, (body::fit_dogs, body::check_brainless))
            .add_to_step(BrainSet::Choose, take_stock)
            .add_to_step(BrainSet::Act, act.after(AfterActivities));
    }
}

/// The number that lies `share` of the way from the least to the most.
fn between((least, most): (f32, f32), share: f32) -> f32 {
    least.lerp(most, share)
}
