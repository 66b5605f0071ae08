//! Crime and witnesses. A crime counts against its culprit only with those who see it, and with those
//! whom they tell.
//!
//! Give the player the faction `"passer_by"`, which everyone lets be, and say what it does:
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_npc_senses::prelude::*;
//! fn knock_out(mut commands: Commands, player: Entity, victim: Entity) {
//!     commands.entity(victim).insert(Condition::Down);
//!     commands.commit_crime(Crime::new("attack", player).against(victim));
//! }
//! ```

mod news;
mod witness;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

#[doc(hidden)]
pub use self::news::give_warning;
pub(crate) use self::news::pass_on;
pub use self::witness::{Offence, Witness};
pub use crate::senses::{CommitCrime, Crime, Holding};
use crate::{
    annotate::Annotate,
    brain::BrainCorePlugin,
    defs::{DefName, DefsAppExt, apply, def_kind, documented, named},
    faction::{FactionDef, OpinionSet},
    interest::{EmitInterest, Interest, InterestDef},
    navigation::KeyMissed,
    save::SaveAppExt,
    senses::{Deeds, SightSet},
    sim::{AddToStep, NpcStage, PluginNeeds, Pose, PrepareSet},
};

/// What guards do about a crime.
#[apply(documented)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Response {
    /// They walk up and give a warning. For a crime after that, they attack.
    Warn,
    /// The culprit is their enemy at once.
    Attack,
}

def_kind! {
    /// A kind of crime.
    pub struct CrimeDef in "crimes" {
        /// `Warn` or `Attack`. A witness whose brain cannot `Challenge` takes the culprit for an enemy either way.
        response: Response = Response::Warn,
        /// Seconds of play for which it is remembered. A guard does not forget in the middle of a hunt.
        remember: f32 = 300.0 => 0.0..=1_000_000.0,
        /// Seconds in which whoever sees the culprit is a witness.
        seen_for: f32 = 0.5 => 0.05..=600.0,
        /// Whether the victim knows who did it, without seeing them.
        victim_knows: bool = false,
        /// Seconds after a warning in which the culprit must have stopped.
        grace: f32 = 5.0 => 0.0..=3600.0,
        /// Metres from a warning within which other guards count it as given.
        warning_radius: f32 = 15.0 => 0.0..=10_000.0,
        /// The point that sends a guard who is told of it, and only warns, to where it happened.
        report: Option<DefName> = Some("crime_report".into()) => named::<InterestDef>(),
        /// The factions that think nothing of it.
        ignored_by: Vec<DefName> = vec!["animals".into()] => named::<FactionDef>(),
    }
}

/// A character has learnt of a crime.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct Witnessed {
    /// Who has learnt of it.
    pub witness: Entity,
    /// Who did it.
    pub culprit: Entity,
    /// The name of its [`CrimeDef`].
    pub kind: DefName,
    /// Who told it, if it did not see it.
    pub told_by: Option<Entity>,
}

/// [`Crime`], [`Holding`] and [`Witness`]. Add it after any plugin that brings brains.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct CrimePlugin {}

impl Plugin for CrimePlugin {
    fn build(&self, app: &mut App) {
        if PluginNeeds::of::<Self>(app).needs::<BrainCorePlugin>().withdraws::<Holding>() {
            return;
        }
        let is_in_use = || {
            let has_deeds = |deeds: Res<Deeds>| !deeds.under_way.is_empty();
            any_with_component::<Holding>.or_else(any_with_component::<Witness>).or_else(has_deeds)
        };
        let regard = witness::regard.run_if(any_with_component::<Witness>);
        app.init_resource::<Deeds>()
            .add_def_kind::<CrimeDef>()
            .add_built_in_defs("built-in crimes", include_str!("crimes.defs.ron"))
            .add_message::<Witnessed>()
            .save_resource::<Deeds>("npc_deeds")
            .save_component::<Holding>("npc_holding")
            .save_component::<Witness>("npc_witness")
            .add_observer(miss_key)
            .add_systems(Annotate, witness::annotate)
            .add_to_step(
                PrepareSet::Bodies,
                regard.in_set(OpinionSet::Crimes).after(OpinionSet::Opinions),
            )
            .add_to_step(
                NpcStage::Sense,
                news::point_out.run_if(is_in_use()).in_set(SightSet::Describe),
            )
            .add_to_step(
                NpcStage::Sense,
                news::gather.pipe(news::take_in).run_if(is_in_use()).in_set(SightSet::Conclude),
            );
    }
}

fn miss_key(missed: On<KeyMissed>, poses: Query<&Pose>, mut commands: Commands) {
    if let Ok(pose) = poses.get(missed.entity) {
        commands.emit(
            Interest::at("key_gone", pose.position() + pose.facing() / 2.0).told_to(missed.entity),
        );
    }
}
