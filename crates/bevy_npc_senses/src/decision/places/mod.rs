//! Place queries: the best place to stand, by a def in the `places` section. Unreal calls this EQS.
//!
//! A brain asks with `does: GoTo(to: Place("hiding"))`. A game asks through a [`PlaceSeeker`]:
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_npc_senses::{places::*, prelude::*};
//! fn hide(mut cats: Query<(&mut PlaceSeeker, &mut NavAgent)>) {
//!     for (mut seeker, mut agent) in &mut cats {
//!         match seeker.status() {
//!             PlaceStatus::Idle => seeker.ask("hiding"),
//!             PlaceStatus::Found(place) => agent.go_to(place, 3.0),
//!             _ => {}
//!         }
//!     }
//! }
//! ```

#[doc(hidden)]
mod candidates;
#[doc(hidden)]
mod claims;
mod def;
mod explain;
#[doc(hidden)]
mod query;
#[doc(hidden)]
mod question;
mod score;
mod seeker;

use bevy::prelude::*;

pub use self::{
    candidates::PlaceMark,
    def::{Anchor, Candidates, PlaceDef, PlaceTest},
    explain::{PlaceAnswer, PlaceVerdict},
    score::{PlaceCandidate, PlaceTests},
    seeker::{PlaceSeeker, PlaceStatus},
};
#[doc(hidden)]
pub use self::{
    candidates::{Offer, PlaceSources, ring},
    claims::{Claim, Claims, Use},
    query::{Places, Ranking},
    question::{Anchors, Duties, Purpose, Question},
};
use crate::{
    annotate::Annotate,
    defs::DefsAppExt,
    leader::TakingStock,
    save::SaveAppExt,
    sim::{AddToStep, NpcStage, PrepareSet},
};

/// `CombatPlugin` adds it, and so every brain has it.
pub(crate) struct PlacesPlugin;

impl Plugin for PlacesPlugin {
    fn build(&self, app: &mut App) {
        app.register_type::<(PlaceMark, PlaceSeeker)>()
            .add_def_kind::<PlaceDef>()
            .add_built_in_defs("built-in places", include_str!("places.defs.ron"))
            .init_resource::<Claims>()
            .init_resource::<PlaceSources>()
            .init_resource::<explain::RecentAnswers>()
            .save_state("npc_claims", claims::save, claims::restore)
            .add_to_step(PrepareSet::Poses, claims::lapse)
            .init_resource::<PlaceTests>()
            .save_component::<PlaceSeeker>("npc_place_seeker")
            .add_systems(Annotate, explain::annotate)
            .add_to_step(
                NpcStage::Assign,
                seeker::answer.run_if(any_with_component::<PlaceSeeker>).after(TakingStock),
            );
    }
}
