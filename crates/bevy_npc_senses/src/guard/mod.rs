//! Guards: they keep a routine, look into what they notice, fight, and search.

mod act;
mod def;
mod likelihood;
mod overwatch;
mod routine;
mod rules;
mod search;
mod search_map;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

pub use self::{
    def::GuardDef,
    routine::{Patrol, Post, Waypoint},
    search::{HidingPlace, Searches},
};
use crate::{
    attention::Attention,
    combat::{OwnTactics, Shot},
    defs::{DefName, DefsAppExt},
    faction::Faction,
    machine::{Machine, MachineAppExt},
    navigation::NavAgent,
    save::{LoadAppExt, SaveAppExt},
    sim::{Behaviour, NpcStage, PosesRead, SimId},
};

/// What a guard is doing. Read it from its [`Machine<GuardState>`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub enum GuardState {
    /// At its post or on patrol, or going back there.
    #[default]
    Routine,
    /// Stopped, and facing what it half saw.
    Suspicious,
    /// Walking to a point.
    Investigate,
    /// Looking at the point, or using it.
    Inspect,
    /// Getting sight of a point that another investigates, and watching it.
    Overwatch,
    /// About to raise the alarm.
    RaiseAlarm,
    /// Closing in and attacking.
    Combat,
    /// Running to the last known position.
    Pursue,
    /// Looking round there.
    LookRound,
    /// Sweeping where the enemy can have gone.
    Search,
    /// Knocked out or dead.
    Down,
}

impl GuardState {
    /// Whether it is dealing with an enemy, in sight or not.
    pub fn is_hunting(self) -> bool {
        matches!(self, Self::Combat | Self::Pursue | Self::LookRound | Self::Search)
    }
}

/// A guard. It holds the place where it is spawned, unless it has a [`Patrol`] or another [`Post`].
#[derive(Component, Clone, Debug, Reflect, Serialize, Deserialize)]
#[reflect(Component)]
#[require(Attention, NavAgent, Machine<GuardState>, Faction = Faction::named("guards"))]
#[require(Post = Post::NOT_YET_TAKEN)]
pub struct Guard {
    /// The name of its [`GuardDef`].
    pub def: DefName,
    notes: Notes,
    next_call: f64,
    /// Whether it has left a body.
    fallen: bool,
    /// Whether its def has rooted its agent.
    rooted: bool,
}

/// What a guard keeps in mind for the length of one state.
#[derive(Clone, Debug, Default, Reflect, Serialize, Deserialize)]
struct Notes {
    /// The incident that the state is about.
    incident: Option<SimId>,
    /// The point being inspected, the spot held as overwatch, or the place being searched.
    spot: Option<Vec3>,
    /// Whether the point was reached, or can be seen from the spot.
    succeeded: bool,
    /// When the enemy was last sensed, as of entering the state.
    news: f64,
    /// Seconds into the state at which the next shot is due or the wait at a waypoint ends.
    timer: Option<f32>,
    waypoint: usize,
    /// An unsearched place that it has turned its head to.
    peek: Option<Vec3>,
}

impl Default for Guard {
    fn default() -> Self {
        Self::from_def("guard")
    }
}

impl Guard {
    /// A guard as the [`GuardDef`] of this name describes it. `"guard"`, `"sentry"` and `"camera"`
    /// are built in.
    pub fn from_def(def: impl Into<DefName>) -> Self {
        Self { def: def.into(), notes: default(), next_call: 0.0, fallen: false, rooted: false }
    }
}

/// A guard has raised the alarm, and every guard of its faction is alerted.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct AlarmRaised {
    /// Who raised it.
    pub guard: Entity,
    /// Who is alerted.
    pub faction: Faction,
    /// Where the trouble is.
    pub position: Vec3,
}

/// The guard behaviour. Needs the senses, attention and navigation.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct GuardPlugin;

impl Plugin for GuardPlugin {
    fn build(&self, app: &mut App) {
        let decide = (act::decide, overwatch::keep_watch, search::search);
        app.add_def_kind::<GuardDef>()
            .add_built_in_defs("built-in guards", include_str!("guards.defs.ron"))
            .add_machine::<GuardState>("guard")
            .init_resource::<Searches>()
            .add_message::<AlarmRaised>()
            .add_message::<Shot>()
            .save_resource::<Searches>("searches")
            .save_component::<Guard>("guard")
            .save_component::<Post>("post")
            .save_component::<Patrol>("patrol")
            .save_component::<OwnTactics>("own_tactics")
            .save_component::<HidingPlace>("hiding_place")
            .identify_by::<HidingPlace>()
            .identify_by::<Guard>()
            .add_systems(
                FixedUpdate,
                routine::report_for_duty
                    .in_set(NpcStage::Prepare)
                    .after(PosesRead)
                    .before(crate::navigation::MeshRead),
            )
            .add_systems(FixedUpdate, decide.chain().in_set(Behaviour::Guard));
    }
}
