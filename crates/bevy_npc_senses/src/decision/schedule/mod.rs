//! Daily schedules: what a character wants at each time of the game's day. They serve every brain,
//! whenever that has nothing else to do.
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_npc_senses::prelude::*;
//! // schedules: {"smith": (day: [("06:00", "work"), ("12:00", "eat"), ("22:00", "sleep")])}
//! fn populate(mut commands: Commands) {
//!     commands.insert_resource(DayClock::new(TimeOfDay::at(5, 30), 60.0));
//!     commands.spawn((Civilian::default(), DailySchedule::named("smith")));
//! }
//!
//! fn sleep_until_dawn(mut clock: ResMut<DayClock>) {
//!     clock.skip_to(TimeOfDay::at(6, 0));
//! }
//! ```

mod catch_up;
mod clock;
mod def;
mod keep;
mod relief;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

pub use self::{
    catch_up::CatchingUp,
    clock::{DayClock, TimeOfDay},
    def::ScheduleDef,
};
use crate::{
    annotate::Annotate,
    defs::{DefName, DefsAppExt},
    props::{PropUser, PropsPlugin},
    routine::Post,
    save::SaveAppExt,
    sim::{AddToStep, NpcStage, PluginNeeds, PrepareSet, TakingTurns},
};

/// Has a character with any brain keep a schedule.
#[derive(Component, Clone, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(PropUser, Post)]
#[serde(default)]
#[doc(alias = "routine", alias = "timetable")]
pub struct DailySchedule {
    /// The name of its [`ScheduleDef`].
    pub def: DefName,
    /// Whether it is put where its first duty has it. Or else it walks there.
    pub starts_in_place: bool,
    #[reflect(ignore)]
    duty: Option<DefName>,
    /// The skips of the clock that it has caught up with.
    #[reflect(ignore)]
    skips: u32,
    /// Seconds for which it was unloaded, until it has caught up with them.
    #[reflect(ignore)]
    away: Option<f32>,
    #[reflect(ignore)]
    relief: Option<relief::Relief>,
}

impl DailySchedule {
    /// The schedule of this name.
    pub fn named(def: impl Into<DefName>) -> Self {
        Self { def: def.into(), ..default() }
    }

    /// Sets [`Self::starts_in_place`].
    pub fn in_place(self) -> Self {
        Self { starts_in_place: true, ..self }
    }

    /// The duty that it has taken up: a need, `"post"`, `"patrol"` or `"free"`.
    pub fn duty(&self) -> Option<DefName> {
        self.duty
    }
}

/// [`DailySchedule`] and [`DayClock`]. Add it after [`PropsPlugin`].
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct SchedulePlugin {}

impl Plugin for SchedulePlugin {
    fn build(&self, app: &mut App) {
        if PluginNeeds::of::<Self>(app).needs::<PropsPlugin>().withdraws::<DailySchedule>() {
            return;
        }
        let keep = keep::keep_schedules.run_if(any_with_component::<DailySchedule>);
        let jump = catch_up::jump.run_if(any_with_component::<CatchingUp>);
        app.register_type::<(DailySchedule, DayClock)>()
            .add_def_kind::<ScheduleDef>()
            .init_resource::<DayClock>()
            .save_resource::<DayClock>("npc_day_clock")
            .save_component::<DailySchedule>("npc_schedule")
            .save_component::<CatchingUp>("npc_catching_up")
            .add_observer(catch_up::note_absence)
            .add_observer(keep::drop_duty)
            .add_systems(Annotate, keep::annotate)
            .add_to_step(PrepareSet::Poses, jump.before(TakingTurns))
            .add_to_step(NpcStage::Assign, (clock::advance, keep).chain());
    }
}
