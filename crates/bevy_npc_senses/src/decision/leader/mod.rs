//! What a companion knows of its leader, and of who may be watching. The built-in
//! [`companion`](crate::companion) is made of this, and so can a game's own be.

mod lookouts;
mod sides;
mod trail;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use self::lookouts::Lookout;
use crate::{
    annotate::{Annotate, Annotations},
    faction::OpinionSet,
    navigation::NavigationPlugin,
    save::{NeverUnloaded, SaveAppExt},
    senses::{Perceivable, Perceiver, SensesPlugin},
    sim::{AddToStep, NpcStage, PluginNeeds, Pose, PrepareSet, Who},
};

/// Names a companion's leader. The two are friends, and the leader's enemies are the companion's.
#[derive(Component, Clone, Debug, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(Perceiver, Perceivable, NeverUnloaded)]
#[serde(default)]
#[doc(alias = "companion", alias = "follower", alias = "buddy")]
pub struct Leader {
    /// The leader's `Name`. It is empty for one that was given to [`Self::of`].
    pub name: String,
    /// Whether each enemy lets the companion be until it has spotted the leader.
    pub is_ignored: bool,
    #[reflect(ignore)]
    who: Option<Who>,
    #[reflect(ignore)]
    seen: Option<Whereabouts>,
    /// Where the leader has walked and the companion has yet to, oldest first.
    #[reflect(ignore)]
    trail: Vec<Vec3>,
    #[reflect(ignore)]
    lookouts: Vec<Lookout>,
    #[reflect(ignore)]
    is_exposed: bool,
    #[reflect(ignore)]
    is_way_watched: bool,
    /// Until when a way that was watched still counts as that.
    #[reflect(ignore)]
    wary_until: f64,
}

/// Where a leader is, and what it is about. A companion always knows this.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Whereabouts {
    /// Its feet.
    pub position: Vec3,
    /// The level direction that it faces, and so would fire in.
    pub facing: Vec3,
    /// Metres a second.
    pub velocity: Vec3,
    /// Seconds for which it has stood still.
    pub still_for: f32,
    /// Whether it is crouched or concealed.
    pub is_hiding: bool,
}

impl Default for Leader {
    fn default() -> Self {
        Self::named("player")
    }
}

impl Leader {
    /// The character with this `Name`.
    pub fn named(name: impl Into<String>) -> Self {
        let (who, seen, trail, lookouts, is_exposed, is_way_watched) = default();
        Self {
            name: name.into(),
            is_ignored: true,
            who,
            seen,
            trail,
            lookouts,
            is_exposed,
            is_way_watched,
            wary_until: 0.0,
        }
    }

    /// This character. [`Pose::who`] names one.
    pub fn of(leader: Who) -> Self {
        Self { who: Some(leader), ..Self::named("") }
    }

    /// `None` while there is no such character.
    pub fn whereabouts(&self) -> Option<&Whereabouts> {
        self.seen.as_ref()
    }

    /// Whether an enemy that it knows of may see it where it stands.
    pub fn is_exposed(&self) -> bool {
        self.is_exposed
    }

    /// Whether one may see it on the next stretch of its way to the leader.
    pub fn is_way_watched(&self) -> bool {
        self.is_way_watched
    }

    /// Whether someone standing here is where the leader is going, or in its line of fire.
    pub fn is_in_the_way(&self, place: Vec3, settings: &CompanionSettings) -> bool {
        self.seen.filter(|it| (place.y - it.position.y).abs() < Pose::USUAL_BUILD.1).is_some_and(
            |leader| {
                let offset = (place - leader.position).xz();
                let is_along = |way: Vec2| {
                    offset.distance(
                        way * (offset.dot(way) / way.length_squared().max(f32::EPSILON))
                            .clamp(0.0, 1.0),
                    ) < settings.clearance
                };
                is_along(leader.facing.xz() * settings.line_of_fire)
                    || is_along(leader.velocity.xz() * settings.foresight)
            },
        )
    }
}

/// How companions judge their leaders and their enemies.
#[derive(Resource, Clone, Debug, Reflect)]
#[reflect(Resource, Default)]
#[non_exhaustive]
pub struct CompanionSettings {
    /// Metres that it keeps from its leader's way and line of fire.
    pub clearance: f32,
    /// Metres ahead of the leader that that line runs.
    pub line_of_fire: f32,
    /// Seconds for which it supposes that its leader, or an enemy, will keep on as it goes.
    pub foresight: f32,
    /// Metres that it allows round an enemy's field of view.
    pub slack: f32,
    /// Degrees that it allows for a turn of an enemy's head.
    pub sway: f32,
    /// Metres of its way that must be unwatched for it to go on.
    pub look_ahead: f32,
    /// Metres more that must be unwatched for it to set off again.
    pub worth_a_dash: f32,
    /// Seconds for which its way must have been unwatched, likewise.
    pub wariness: f32,
    /// The stature below which its leader is crouching.
    pub crouched: f32,
    /// Metres from a concealed leader within which it is concealed too.
    pub shares_cover: f32,
    /// Metres within which its leader's enemies are its own.
    pub range: f32,
}

impl Default for CompanionSettings {
    fn default() -> Self {
        Self {
            clearance: 1.0,
            line_of_fire: 15.0,
            foresight: 2.0,
            slack: 0.6,
            sway: 5.0,
            look_ahead: 10.0,
            worth_a_dash: 5.0,
            wariness: 0.5,
            crouched: 0.8,
            shares_cover: 4.0,
            range: 80.0,
        }
    }
}

/// [`Leader`]. The companion's plugin adds it, and so may a game.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct LeaderPlugin {}

impl Plugin for LeaderPlugin {
    fn is_unique(&self) -> bool {
        false
    }

    fn build(&self, app: &mut App) {
        if app.is_plugin_added::<Self>() {
            return;
        }
        PluginNeeds::of::<Self>(app).needs::<SensesPlugin>().needs::<NavigationPlugin>();
        let sides =
            (trail::find_leaders, sides::take_sides).chain().run_if(any_with_component::<Leader>);
        let sides =
            sides.in_set(OpinionSet::Leaders).after(OpinionSet::Opinions).after(OpinionSet::Crimes);
        let take_stock = (trail::lay_trails, lookouts::look_out).chain();
        app.register_type::<(Leader, CompanionSettings)>()
            .init_resource::<CompanionSettings>()
            .save_component::<Leader>("npc_leader")
            .add_systems(Annotate, annotate)
            .add_to_step(PrepareSet::Bodies, sides)
            .add_to_step(
                NpcStage::Assign,
                take_stock.run_if(any_with_component::<Leader>).in_set(TakingStock),
            );
    }
}

/// Place queries come after it.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TakingStock;

fn annotate(companions: Query<(&Pose, &Leader)>, mut notes: ResMut<Annotations>) {
    const GREEN: [u8; 4] = [134, 239, 172, 200];
    for (pose, leader) in companions.iter().sort_by_key::<&Pose, _>(|it| it.id()) {
        let Some(seen) = leader.seen else {
            notes.line(pose.who().entity, "Leader: not found");
            continue;
        };
        let word = |is_watched| if is_watched { "watched" } else { "unwatched" };
        notes.line(pose.who().entity, format_args!(
            "Leader: {:.1} m away; it minds {} enemies, and takes its place to be {} and its way {}",
            seen.position.distance(pose.position()), leader.lookouts.len(), word(leader.is_exposed), word(leader.is_way_watched)
        ));
        let way: Vec<_> = [pose.position()]
            .into_iter()
            .chain(leader.trail.iter().copied())
            .chain([seen.position])
            .collect();
        way.array_windows().for_each(|[from, to]| notes.segment(*from, *to, GREEN));
    }
}
