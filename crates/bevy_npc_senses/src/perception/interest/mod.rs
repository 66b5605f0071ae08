//! Interest points: the noises, smells and sights that characters may want to look into.
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_npc_senses::prelude::*;
//! fn make_a_racket(mut commands: Commands, teapot: Entity) {
//!     commands.emit_interest("flush", Vec3::new(4.0, 0.5, 2.0));
//!     commands.emit(Interest::on("teapot_crash", teapot).loudness(1.5));
//! }
//! ```

mod def;
mod emit;
mod emitter;
mod incident;
mod needs;
mod point;

use bevy::prelude::*;

pub(crate) use self::incident::{IncidentSweep, Incidents};
pub(crate) use self::point::Backlog;
pub use self::{
    def::{InterestDef, InterestKind, Lifetime, Propagation},
    emit::{EmitInterest, Interest},
    emitter::{Emitter, ImpactNoise},
    needs::{NeedMet, Needs},
    point::InterestPoint,
};
use crate::{
    defs::DefsAppExt,
    save::{SaveAppExt, replace_on_load},
    sim::{AddToStep, NpcStage, PluginNeeds, SimulationPlugin},
};

/// Interest points and what emits them.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct InterestPlugin;

impl Plugin for InterestPlugin {
    fn build(&self, app: &mut App) {
        PluginNeeds::of::<Self>(app).needs::<SimulationPlugin>();
        let emit = (
            emitter::repeat,
            emitter::detect_impacts,
            point::follow_and_expire,
            point::activate,
            incident::forget.in_set(IncidentSweep),
        );
        app.register_type::<(Emitter, ImpactNoise, InterestPoint, Needs)>()
            .add_def_kind::<InterestDef>()
            .add_built_in_defs("built-in interests", include_str!("interests.defs.ron"))
            .init_resource::<Incidents>()
            .add_message::<NeedMet>()
            .save_resource::<Incidents>("incidents")
            .save_component::<InterestPoint>("point")
            .save_component::<Emitter>("emitter")
            .save_component::<ImpactNoise>("impact_noise")
            .save_component::<Needs>("needs")
            .add_observer(emitter::follow_patch)
            .add_to_step(NpcStage::Emit, emit.chain());
        replace_on_load::<InterestPoint>(app, point::is_new_and_lasting);
    }
}
