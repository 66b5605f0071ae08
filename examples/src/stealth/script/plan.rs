//! What the scripted player does, in order. Places are the level's markers.

use bevy_npc_senses::{defs::def_kind, prelude::*};
use serde::{Deserialize, Serialize};

def_kind! {
    /// A way through the manor, named after an [`Approach`]. `"thief"` stands in for any other.
    pub(in crate::stealth) struct PlanDef in "plans" {
        /// What to do, in order.
        steps: Vec<Step> = Vec::new(),
    }
}

impl PlanDef {
    pub(super) fn steps(defs: &Defs, approach: Approach) -> &[Step] {
        let name = match approach {
            Approach::Shadow => "shadow",
            Approach::Disguise => "disguise",
            Approach::Force => "force",
        };
        let plans = defs.of::<Self>();
        plans.find(name).or(plans.find("thief")).map_or(&[], |plan| &plan.steps)
    }
}

/// A way to win.
#[derive(clap::ValueEnum, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Approach {
    /// Put out lamps, and never be seen.
    Shadow,
    /// Walk past in a stolen uniform.
    Disguise,
    /// Lure guards away, knock them out, and shoot a way clear.
    #[default]
    Force,
}

/// One thing to do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::stealth) enum Step {
    /// A caption for the steps that follow.
    Say(String),
    /// Goes there crouched.
    Creep(DefName),
    /// Goes there upright.
    Walk(DefName),
    /// Goes there at a run.
    Run(DefName),
    /// Uses the nearest thing of this name.
    Use(DefName),
    /// Stands up, and throws what is held so that it lands there.
    Throw(DefName),
    /// Looks there until the cue, or for this many seconds at most.
    Watch(DefName, Cue, f32),
    /// The same, crouched.
    Lurk(DefName, Cue, f32),
    /// Goes back this many steps, unless the cue holds.
    RetryUnless(Cue, usize),
    /// Creeps up on the nearest guard, and knocks it out.
    KnockOut,
    /// Shoots the nearest guard in view, once.
    Wound,
}

impl Step {
    pub(super) fn is_crouched(&self) -> bool {
        use Step::*;
        !matches!(self, Walk(_) | Run(_) | Throw(_) | Watch(..) | Wound)
    }
}

/// Something to wait for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::stealth) enum Cue {
    /// Only time.
    Never,
    /// Some guard is in this state.
    Someone(GuardState),
    /// A guard in this state is near this place.
    SomeoneAt(GuardState, DefName),
    /// Every guard who is up is unhurt and on its rounds.
    AllCalm,
    /// One guard on its rounds is nearing this place, and no other is about.
    LoneGuardAt(DefName),
    /// No guard is near this place.
    Deserted(DefName),
}
