//! What a brain's states can do: one file for each activity, and each serves every brain. The manual's
//! page on brains lists them. They use only what a game's own activities can.

mod attack;
mod challenge;
mod conditions;
mod crouch;
mod flee;
mod follow;
mod go_to;
mod inspect;
mod investigate;
mod locked_in;
mod make_noise;
mod overwatch;
mod panel_run;
mod pursue;
mod raise_alarm;
mod routine;
mod search;
mod stare;
mod startle;
mod talk;
mod use_prop;
mod wander;

use std::f32::consts::TAU;

use bevy::{ecs::query::QueryData, prelude::*};
use serde::{Deserialize, Serialize};

#[doc(hidden)]
pub use self::{
    attack::{Attack, GameAttacks},
    challenge::{Challenge, Warned},
    flee::{Cower, Flee, Flight},
    inspect::Inspect,
    investigate::Investigate,
    overwatch::Overwatch,
    pursue::Pursue,
    raise_alarm::{Errand, HeardAlarms, RaiseAlarm, news_of},
    routine::Routine,
    search::{HidingPlace, LookRound, Search, Searches, Seeker},
    stare::Stare,
    startle::{Nerves, Startle},
    wander::Stroll,
};
use crate::{
    alarm::AlarmPlugin,
    brain::{Brain, BrainAppExt, BrainCorePlugin},
    defs::DefsAppExt,
    evidence::PutRight,
    navigation::{Motion, NavAgent, NavigationPlugin},
    save::SaveAppExt,
    senses::{Eye, Gaze, SensesPlugin},
    sim::{PluginNeeds, Pose},
};

/// [`Brain`], with the built-in activities and conditions. The built-in characters bring it with them.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct BrainPlugin {}

impl Plugin for BrainPlugin {
    fn build(&self, app: &mut App) {
        let needs =
            PluginNeeds::of::<Self>(app).needs::<SensesPlugin>().needs::<NavigationPlugin>();
        if !needs.withdraws::<Brain>() {
            app.add_plugins(ActivitiesPlugin);
        }
    }
}

#[doc(hidden)]
pub struct ActivitiesPlugin;

impl Plugin for ActivitiesPlugin {
    fn is_unique(&self) -> bool {
        false
    }

    fn build(&self, app: &mut App) {
        if app.is_plugin_added::<Self>() {
            return;
        }
        app.add_plugins((BrainCorePlugin, AlarmPlugin::default()))
            .register_required_components::<Brain, ActivityMemory>()
            .register_type::<HeardAlarms>()
            .save_component::<ActivityMemory>("npc_activity_memory")
            .add_message::<Warned>()
            .add_conditions::<conditions::AboutActivities>()
            .add_def_docs::<conditions::AboutActivities>()
            .add_def_docs::<go_to::Destination>()
            .add_activity::<Routine, _>(routine::keep_routine.pipe(locked_in::call_for_key))
            .add_message::<PutRight>()
            .add_observer(locked_in::let_out)
            .add_activity::<wander::Wander, _>(wander::wander)
            .add_activity::<go_to::GoTo, _>(go_to::go_to)
            .add_activity::<follow::Follow, _>(follow::follow)
            .add_activity::<make_noise::MakeNoise, _>(make_noise::make_noise)
            .add_activity::<use_prop::UseProp, _>(use_prop::use_prop)
            .add_activity::<talk::Talk, _>(talk::talk)
            .add_built_in_defs("built-in daily life", include_str!("daily_life.defs.ron"))
            .add_conditions::<conditions::AboutDailyLife>()
            .add_def_docs::<conditions::AboutDailyLife>()
            .add_activity::<Stare, _>(stare::stare)
            .add_activity::<Investigate, _>(investigate::investigate)
            .add_activity::<Inspect, _>(inspect::inspect)
            .add_activity::<Overwatch, _>(overwatch::keep_watch)
            .add_plugins(attack::plugin)
            .add_activity::<Pursue, _>(pursue::pursue)
            .add_activity::<Challenge, _>(challenge::challenge)
            .add_activity::<RaiseAlarm, _>(raise_alarm::raise_alarm)
            .add_plugins((crouch::plugin, search::plugin, startle::plugin, flee::plugin));
    }
}

/// What activities keep from one state to the next.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
#[doc(hidden)]
pub struct ActivityMemory {
    /// The index and place of the waypoint that it was last making for.
    pub leg: Option<(usize, Vec3)>,
    /// When it may call out again.
    pub next_call: f64,
    /// When it may call for a key again.
    pub next_help: f64,
    pub alarms: HeardAlarms,
    /// These scale its walk and its inspections, as unease does.
    pub pace: f32,
    pub inspection: f32,
}

impl Default for ActivityMemory {
    fn default() -> Self {
        Self {
            leg: None,
            next_call: 0.0,
            next_help: 0.0,
            alarms: default(),
            pace: 1.0,
            inspection: 1.0,
        }
    }
}

/// What every activity moves.
#[derive(QueryData)]
#[query_data(mutable)]
struct Body {
    pose: &'static Pose,
    eye: &'static Eye,
    agent: &'static mut NavAgent,
    gaze: &'static mut Gaze,
}

impl BodyItem<'_, '_> {
    fn is_rooted(&self) -> bool {
        self.agent.motion == Motion::Rooted
    }

    fn turn_to(&mut self, point: Vec3) {
        self.agent.face(Some(point - self.pose.position()));
        self.gaze.look_at(point);
    }

    /// Looks at whoever stands at a place, from eye to eye, so that on the flat its head is level.
    fn look_towards(&mut self, feet: Vec3) {
        self.gaze.look_at(feet + (self.eye.position() - self.eye.feet()).with_xz(Vec2::ZERO));
    }

    /// Swings its head this many degrees to each side, once in each `period` seconds.
    fn sweep(&mut self, degrees: f32, period: f32, elapsed: f32) {
        if degrees > 0.0 {
            self.gaze.look_aside(degrees * (TAU * elapsed / period).sin());
        } else if !self.gaze.is_aimed_ahead() {
            self.gaze.look_ahead();
        }
    }
}

fn equip_with<C: Component + Default>(character: &mut EntityWorldMut) {
    if !character.contains::<C>() {
        character.insert(C::default());
    }
}
