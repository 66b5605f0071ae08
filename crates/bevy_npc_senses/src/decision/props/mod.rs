//! Props: things that characters walk up to and use, such as a bed, an anvil or a bench. Unreal calls
//! them Smart Objects.
//!
//! A prop's def is one in `interests` that has a `need` and `slots`. A character with that need, from
//! its [`DailySchedule`](crate::schedule::DailySchedule) or its [`Needs`](crate::interest::Needs),
//! takes the nearest free slot whenever it has nothing else to do.
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_npc_senses::prelude::*;
//! fn furnish(mut commands: Commands) {
//!     commands.spawn((Prop::from_def("sleeping_spot"), Transform::from_xyz(4.0, 0.0, 0.0)));
//! }
//!
//! fn animate(mut uses: MessageReader<PropUsed>) {
//!     for used in uses.read() {
//!         info!("{} {} {}", used.user, if used.is_over { "leaves" } else { "takes" }, used.def);
//!     }
//! }
//! ```

mod choice;
mod index;
mod sleep;
mod user;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

pub use self::user::{PropUser, Seat};
use crate::{
    alarm::AlarmPlugin,
    annotate::Annotate,
    brain::{Activities, BrainCorePlugin, BrainSet},
    defs::DefName,
    save::{LoadAppExt, SaveAppExt},
    sim::{AddToStep, NpcStage, PluginNeeds, SimId},
};

/// Something to use. Its slots are in metres from this entity, and turn with it.
#[derive(Component, Clone, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(Transform, SimId)]
#[doc(alias = "smart object", alias = "furniture")]
pub struct Prop {
    /// The name of its [`InterestDef`](crate::interest::InterestDef), which inherits from `"usable_prop"`.
    pub def: DefName,
    /// Where it was when it was last looked at.
    #[serde(default)]
    #[reflect(ignore)]
    place: Option<(Vec3, Quat)>,
}

impl Prop {
    /// A prop as the def of this name describes it. `"work_spot"`, `"eating_spot"` and
    /// `"sleeping_spot"` are built in.
    pub fn from_def(def: impl Into<DefName>) -> Self {
        Self { def: def.into(), place: None }
    }
}

/// A character has begun to use a prop, or has stopped. It is not sent for one who is despawned.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct PropUsed {
    /// The character.
    pub user: Entity,
    /// The prop, which may be gone.
    pub prop: Entity,
    /// The name of the prop's def.
    pub def: DefName,
    /// The index of the slot.
    pub slot: usize,
    /// False as the use starts.
    pub is_over: bool,
}

/// How props are chosen.
#[derive(Resource, Clone, Debug, Reflect)]
#[reflect(Resource, Default)]
#[non_exhaustive]
pub struct PropSettings {
    /// The free slots whose walks are compared: the nearest as the crow flies.
    pub most_compared: usize,
    /// Seconds between looks for a slot, by one who has found none.
    pub retry_time: f32,
    /// Seconds for which a prop that could not be reached is passed over.
    pub refusal_time: f32,
}

impl Default for PropSettings {
    fn default() -> Self {
        Self { most_compared: 6, retry_time: 1.0, refusal_time: 20.0 }
    }
}

/// Where props are handed out, just before activities act.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Seating;

/// [`Prop`] and [`PropUser`]. Add it after any plugin that brings brains.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct PropsPlugin {}

impl Plugin for PropsPlugin {
    fn build(&self, app: &mut App) {
        if PluginNeeds::of::<Self>(app).needs::<BrainCorePlugin>().withdraws::<Prop>() {
            return;
        }
        let points = index::place_points.run_if(any_with_component::<index::MayBeProp>);
        let list = (
            points,
            (index::update, user::enlist).chain_ignore_deferred().run_if(index::is_in_use),
        )
            .chain();
        let seat = (sleep::nudge, user::review.pipe(choice::choose)).chain_ignore_deferred();
        let seat = seat.run_if(any_with_component::<PropUser>).in_set(Seating).before(Activities);
        app.add_plugins((AlarmPlugin::default(), index::plugin))
            .register_type::<(Prop, PropSettings, PropUser)>()
            .init_resource::<PropSettings>()
            .add_message::<PropUsed>()
            .save_component::<Prop>("npc_prop")
            .save_component::<PropUser>("npc_prop_user")
            .identify_by::<Prop>()
            .add_observer(user::stand_up_after_streaming)
            .add_observer(sleep::wake_for_good)
            .add_systems(Annotate, (index::annotate, user::annotate).chain())
            .add_to_step(NpcStage::Assign, list)
            .add_to_step(BrainSet::Act, seat);
    }
}
