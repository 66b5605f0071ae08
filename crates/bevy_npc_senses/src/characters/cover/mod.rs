//! Cover spots, and gunmen who fight from them.
//!
//! Each layer works without those after it:
//!
//! 1. [`CoverSpots`] lists the spots found along the navmesh's edges, and those placed by hand.
//! 2. [`CoverFinder`] says which of them count against a threat, and scores them.
//! 3. [`CoverSeeker`] asks for the best one within a budget, and holds it against all others.
//! 4. [`Gunman`] runs there, peeks, shoots and hides.

mod act;
mod activity;
mod annotate;
mod bodies;
mod def;
mod finder;
mod gunman;
mod outcome;
mod request;
mod score;
mod seeker;
mod spot;
mod squad;
mod stance;
mod survey;

use bevy::prelude::*;

pub use self::{
    def::{CoverDef, GunmanDef},
    finder::{CoverFault, CoverFinder},
    gunman::{Gunman, GunmanState},
    request::{Cover, CoverRequest},
    score::{CoverCandidate, CoverTerms},
    seeker::{CoverSeeker, CoverStatus},
    spot::{CoverHeight, CoverSpot, CoverSpots, Spot},
    stance::Stance,
    survey::CoverSettings,
};
use crate::{
    activities::ActivitiesPlugin,
    annotate::Annotate,
    brain::{AfterActivities, BrainAppExt, BrainSet, Choosing, add_character},
    defs::DefsAppExt,
    machine::{Machine, MachineAppExt},
    navigation::NavigationPlugin,
    places::{Candidates, PlaceSources},
    save::{LoadAppExt, SaveAppExt},
    senses::SensesPlugin,
    sim::{AddToStep, NpcStage, PluginNeeds, PrepareSet},
};

const BUILT_IN: &str = r#"(cover: { "cover": () }, gunmen: { "gunman": () })"#;

/// Cover spots and gunmen. Needs the senses and navigation.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct CoverPlugin;

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Surveying;

impl Plugin for CoverPlugin {
    fn build(&self, app: &mut App) {
        PluginNeeds::of::<Self>(app).needs::<SensesPlugin>().needs::<NavigationPlugin>();
        app.add_plugins(ActivitiesPlugin);
        add_character::<Gunman>(app);
        app.world_mut()
            .resource_mut::<PlaceSources>()
            .0
            .push((Candidates::Cover, spot::candidates));
        let prepare = (survey::survey, spot::list_placed, seeker::list_claims);
        let has_gunmen = || any_with_component::<Gunman>;
        let review = (bodies::react, squad::give_orders, act::review).chain().run_if(has_gunmen());
        let act = (act::act, stance::take_stance, stance::give_cues).chain().run_if(has_gunmen());
        app.register_type::<(Gunman, Machine<GunmanState>, Stance, bodies::Bodies)>()
            .register_type::<(CoverSeeker, CoverSettings, CoverSpot)>()
            .add_def_kind::<CoverDef>()
            .add_def_kind::<GunmanDef>()
            .add_built_in_defs("built-in gunmen", BUILT_IN)
            .add_built_in_defs("built-in gunman brain", include_str!("brain.defs.ron"))
            .add_activity::<activity::UseCover, _>(|| {})
            .add_conditions::<activity::AboutCover>()
            .add_def_docs::<activity::AboutCover>()
            .add_machine::<GunmanState>("gunman")
            .init_resource::<CoverSettings>()
            .init_resource::<CoverSpots>()
            .init_resource::<CoverTerms>()
            .save_state("cover_spots", spot::save, spot::restore)
            .save_component::<CoverSpot>("cover_spot")
            .save_component::<CoverSeeker>("cover_seeker")
            .save_component::<Gunman>("gunman")
            .save_component::<bodies::Bodies>("gunman_bodies")
            .save_component::<Stance>("stance")
            .migrate_component("gunman", 1, gunman::add_brain)
            .identify_by::<CoverSpot>()
            .identify_by::<Gunman>()
            .add_observer(gunman::follow_patch)
            .add_systems(Annotate, (annotate::describe, annotate::draw))
            .configure_sets(
                FixedUpdate,
                Surveying.in_set(NpcStage::Prepare).after(PrepareSet::Mesh),
            )
            .add_to_step(Surveying, prepare.chain())
            .add_to_step(NpcStage::Assign, seeker::answer_requests)
            .add_to_step(BrainSet::Choose, review.before(Choosing))
            .add_to_step(BrainSet::Act, act.after(AfterActivities));
    }
}
