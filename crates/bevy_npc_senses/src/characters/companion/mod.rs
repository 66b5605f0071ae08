//! The built-in brain `"companion"`. It follows its leader, keeps out of that one's way and line of fire,
//! and hides when the leader does or an enemy is about.
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_npc_senses::prelude::*;
//! fn recruit(mut commands: Commands) {
//!     commands.spawn((Brain::named("companion"), Leader::named("player")));
//! }
//! ```

use bevy::prelude::*;
use serde::Deserialize;

pub use crate::leader::{CompanionSettings, Leader};
use crate::{
    activities::ActivitiesPlugin,
    brain::{BrainAppExt, BrainCondition, Situation},
    defs::{DefsAppExt, apply, documented},
    leader::LeaderPlugin,
    navigation::{NavMode, NavigationPlugin},
    senses::SensesPlugin,
    sim::PluginNeeds,
};

/// The companion's brain, and the conditions that it goes by. Needs the senses and navigation.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct CompanionPlugin {}

impl Plugin for CompanionPlugin {
    fn build(&self, app: &mut App) {
        let needs =
            PluginNeeds::of::<Self>(app).needs::<SensesPlugin>().needs::<NavigationPlugin>();
        if !needs.withdraws::<Leader>() {
            app.add_plugins((ActivitiesPlugin, LeaderPlugin::default()))
                .add_conditions::<AboutLeader>()
                .add_def_docs::<AboutLeader>()
                .add_built_in_defs("built-in companion", include_str!("brain.defs.ron"));
        }
    }
}

#[apply(documented)]
#[derive(Deserialize)]
enum AboutLeader {
    /// Its leader is within so many metres, on the same storey.
    LeaderWithin(f32),
    /// Its leader has stood still for so many seconds.
    LeaderStands(f32),
    /// Its leader is crouched or concealed.
    LeaderHides,
    /// No wall is between it and its leader.
    SeesLeader,
    /// It is where its leader is going, or in the line of fire.
    InLeadersWay,
    /// An enemy that it knows of may see it where it is.
    Exposed,
    /// An enemy that it knows of may see it on the next stretch of its way.
    WayIsWatched,
    /// It is at a door, or on a ladder or a lift.
    InTransit,
}

impl BrainCondition for AboutLeader {
    fn holds(&self, me: &Situation) -> bool {
        let Some((leader, seen)) = me.get::<Leader>().and_then(|it| Some((it, it.whereabouts()?)))
        else {
            return false;
        };
        let (here, head) = (me.pose.position(), me.eye.position() - me.eye.feet());
        match *self {
            // One who is a storey up is not near.
            Self::LeaderWithin(metres) => {
                seen.position.distance(here) <= metres
                    && (seen.position.y - here.y).abs() < me.agent.height
            }
            Self::LeaderStands(seconds) => seen.still_for >= seconds,
            Self::LeaderHides => seen.is_hiding,
            Self::SeesLeader => {
                me.walls().solid_between(here + head, seen.position + head).is_none()
            }
            Self::InLeadersWay => me.resource().is_some_and(|it| leader.is_in_the_way(here, it)),
            Self::Exposed => leader.is_exposed(),
            Self::WayIsWatched => leader.is_way_watched(),
            Self::InTransit => !matches!(me.agent.mode(), NavMode::OnFoot | NavMode::GivingWay),
        }
    }

    fn equip(&self, character: &mut EntityWorldMut) {
        character.insert_if_new(Leader::default());
    }
}
