//! What a character's model needs to know. Playing clips is the game's.
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_npc_senses::{animation::*, prelude::*};
//! fn spawn(mut commands: Commands) {
//!     commands.spawn((Guard::default(), AnimationCues::default(), GazeBone::named("head")));
//! }
//!
//! fn clip_for(cues: &AnimationCues) -> &str {
//!     match cues.activity.as_str() {
//!         _ if !cues.is_up => "fall",
//!         _ if cues.speed > 0.2 => "walk",
//!         "Inspect" => "kneel",
//!         _ => "idle",
//!     }
//! }
//! ```

mod gaze_bone;

use bevy::{app::AnimationSystems, prelude::*};

pub use self::gaze_bone::GazeBone;
use crate::{
    combat::{OwnTactics, Shot},
    defs::DefName,
    door::Door,
    machine::Activity,
    navigation::NavAgent,
    sim::{Drift, NpcStage, PluginNeeds, Pose, Simulation},
};

/// Add this to a character, and the library fills it in on each tick.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[require(Pose, Drift)]
#[non_exhaustive]
pub struct AnimationCues {
    /// Metres a second over the ground.
    pub speed: f32,
    /// Metres a second in the body's frame, for strafing: negative Z is ahead, and X to its right.
    pub velocity: Vec3,
    /// Metres a second that it has been told to go at. Choose the clip by this when
    /// [`RootMotion`](crate::navigation::RootMotion) sets its pace.
    pub wanted_speed: f32,
    /// Degrees a second at which it is turning left; negative is right.
    pub turn: f32,
    /// The level direction that it is turning to, in the world and of length 1.
    pub wanted_facing: Vec3,
    /// From 0, standing, to 1, down behind low cover.
    pub crouch: f32,
    /// Metres that its head leans out, in the body's frame.
    pub lean: Vec3,
    /// The state of the behaviour that is in charge of it, such as `"Inspect"` or `"Shoot"`.
    pub activity: DefName,
    /// Seconds since it last fired, if it has.
    pub since_shot: Option<f32>,
    /// Neither down nor dead.
    pub is_up: bool,
    /// It is on a ladder or another link.
    pub is_on_link: bool,
    /// It is opening a door.
    pub is_opening_door: bool,
    /// The def of the [`Prop`](crate::props::Prop) that it is using, if any.
    pub prop: Option<DefName>,
    /// It is in a conversation.
    pub is_talking: bool,
    #[reflect(ignore)]
    facing: Option<Vec3>,
}

/// Standing still, since a frame may be drawn before the first tick.
impl Default for AnimationCues {
    fn default() -> Self {
        Self {
            speed: 0.0,
            velocity: Vec3::ZERO,
            wanted_speed: 0.0,
            turn: 0.0,
            wanted_facing: Vec3::NEG_Z,
            crouch: 0.0,
            lean: Vec3::ZERO,
            activity: default(),
            since_shot: None,
            is_up: true,
            is_on_link: false,
            is_opening_door: false,
            prop: None,
            is_talking: false,
            facing: None,
        }
    }
}

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct GivingCues;

/// [`AnimationCues`] and [`GazeBone`].
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct AnimationCuesPlugin {}

impl Plugin for AnimationCuesPlugin {
    fn build(&self, app: &mut App) {
        PluginNeeds::of::<Self>(app);
        let give_cues = give_cues
            .in_set(GivingCues)
            .after(NpcStage::Move)
            .run_if(any_with_component::<AnimationCues>);
        let turn_bones = gaze_bone::turn_bones.run_if(any_with_component::<GazeBone>);
        app.register_type::<(AnimationCues, GazeBone)>()
            .add_message::<Shot>()
            .add_systems(FixedUpdate, give_cues)
            .add_systems(
                PostUpdate,
                turn_bones.after(AnimationSystems).before(TransformSystems::Propagate),
            );
    }
}

fn give_cues(
    mut characters: Query<(
        &mut AnimationCues,
        &Pose,
        Option<&NavAgent>,
        Option<&Activity>,
        Option<&OwnTactics>,
    )>,
    (mut shots, doors): (MessageReader<Shot>, Query<&Door>),
    sim: Res<Simulation>,
) {
    for (mut cues, pose, agent, activity, tactics) in &mut characters {
        let (facing, labels) = (pose.facing(), activity.map_or(&[][..], Activity::labels));
        let wanted =
            agent.and_then(NavAgent::wanted_facing).and_then(|it| it.with_y(0.0).try_normalize());
        let label =
            if tactics.is_some_and(OwnTactics::in_charge) { labels.last() } else { labels.first() };
        // Being carried is not walking.
        let rider = agent.filter(|agent| agent.boarded_at().is_some());
        let velocity = rider.map_or(pose.velocity(), NavAgent::desired_velocity);
        let since_shot = &mut cues.bypass_change_detection().since_shot;
        *since_shot = since_shot.map(|seconds| seconds + sim.dt());
        let next = AnimationCues {
            speed: velocity.xz().length(),
            velocity: pose.rotation().inverse() * velocity,
            wanted_speed: agent.map_or(0.0, NavAgent::wanted_speed),
            turn: cues
                .facing
                .map_or(0.0, |before| facing.xz().angle_to(before.xz()).to_degrees() / sim.dt()),
            wanted_facing: wanted.unwrap_or(facing),
            activity: label.map_or(cues.activity, |label| label.state),
            is_up: !pose.has_fallen(),
            is_on_link: agent.is_some_and(NavAgent::is_on_link),
            is_opening_door: false,
            facing: Some(facing),
            ..*cues
        };
        cues.set_if_neq(next);
    }
    for shot in shots.read() {
        characters
            .get_mut(shot.shooter)
            .into_iter()
            .for_each(|(mut cues, ..)| cues.since_shot = Some(0.0));
    }
    for opener in doors.iter().filter_map(Door::opener) {
        characters
            .get_mut(opener)
            .into_iter()
            .for_each(|(mut cues, ..)| cues.is_opening_door = true);
    }
}
