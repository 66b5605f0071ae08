//! Sight, hearing, smell and memory. They work without any behaviour: give an entity a
//! [`Perceiver`], then read its [`Memory`] or the [`Spotted`] and [`Noticed`] messages.

mod awareness;
mod bystanders;
mod dark;
mod deeds;
mod def;
mod disguise;
mod end_hunt;
mod eye;
mod focus;
mod hearing;
mod leads;
mod looking;
mod recognition;
mod sight;
mod slope;
mod sound_propagation;
mod supposing;
mod targets;
mod tracking;
mod trespass;
mod watched;
mod worth_seeing;
mod zone;

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
    reflect::ReflectFromReflect,
};
use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};

pub use self::{
    awareness::{AlertnessChanged, Spotted},
    deeds::{CommitCrime, Crime, Holding},
    def::PerceiverDef,
    disguise::{Disguise, DisguisePlugin},
    end_hunt::EndHunt,
    eye::{Eye, Gaze, HeadBone},
    leads::{Lead, Leads, Noticed},
    looking::SightLoad,
    trespass::{Restricted, TrespassPlugin, WarnedOff},
    watched::{Watcher, Watching},
    zone::Zone,
};
pub(crate) use self::{
    deeds::{Deed, Deeds},
    sight::{SightChecks, Sighted, Viewer},
    sound_propagation::{Listener, in_hearing_range, least_audible, retrace},
    supposing::Supposed,
    targets::Targets,
    trespass::Areas,
};
pub use crate::memory::{Alertness, Impression, Known, Memory, Sense, Stimulus};
use crate::{
    defs::{DefName, DefsAppExt},
    door::DoorPlugin,
    faction::{Faction, FactionDef, OpinionIndex, OpinionSet, Opinions, Suggested, index_opinions},
    interest::{IncidentSweep, InterestPlugin},
    light::Ambient,
    save::{LoadAppExt, SaveAppExt},
    sim::{AddToStep, Drift, NpcStage, PluginNeeds, Pose, PrepareSet, insert_from_scenes},
    walls::{Glass, Opening, Soundproof, Veil},
};

/// Sees, hears, smells and remembers. Its faction is `"guards"` unless it is given another.
#[derive(Component, Clone, Debug, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(Pose, Memory, Leads, Eye, Gaze, SightChecks, Faction)]
#[component(on_add = side_with_guards)]
#[doc(alias = "AI perception", alias = "line of sight", alias = "hearing")]
pub struct Perceiver {
    /// The name of its [`PerceiverDef`].
    pub def: DefName,
    blind: f32,
    deaf: f32,
    /// How much faster than its def says awareness fills, as a share.
    #[serde(default)]
    #[reflect(default)]
    sharpened: f32,
    /// The same again, for its unease.
    #[serde(default)]
    #[reflect(default)]
    on_edge: f32,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[reflect(ignore)]
    pub(crate) asleep: bool,
}

fn side_with_guards(world: DeferredWorld, context: HookContext) {
    Faction::named("guards").suggest(world, context.entity, 10);
}

impl Default for Perceiver {
    fn default() -> Self {
        Self::from_def("guard")
    }
}

impl Perceiver {
    /// Senses as the [`PerceiverDef`] of this name describes them.
    pub fn from_def(def: impl Into<DefName>) -> Self {
        Self { def: def.into(), blind: 0.0, deaf: 0.0, sharpened: 0.0, on_edge: 0.0, asleep: false }
    }

    /// Takes away sight for this many seconds from now. Zero gives it back.
    pub fn blind_for(&mut self, seconds: f32) {
        self.blind = seconds;
    }

    /// Takes away hearing for this many seconds from now. Zero gives it back.
    pub fn deafen_for(&mut self, seconds: f32) {
        self.deaf = seconds;
    }

    /// Has awareness fill this many times as fast as its def says.
    pub fn set_keenness(&mut self, times: f32) {
        self.sharpened = times.max(0.0) - 1.0;
    }

    /// A second such factor, which a guard's unease sets.
    #[doc(hidden)]
    pub fn set_edge(&mut self, times: f32) {
        self.on_edge = times.max(0.0) - 1.0;
    }

    /// How many times as fast as its def says awareness fills, unease included.
    pub fn keenness(&self) -> f32 {
        (1.0 + self.sharpened) * (1.0 + self.on_edge)
    }

    /// Whether it is blinded now.
    pub fn is_blind(&self) -> bool {
        self.blind > 0.0
    }

    /// Whether it sleeps on a [`Prop`](crate::props::Prop). It then sees and smells nothing, and hears only what is loud.
    pub fn is_asleep(&self) -> bool {
        self.asleep
    }

    /// Whether it is deafened now.
    pub fn is_deaf(&self) -> bool {
        self.deaf > 0.0
    }
}

/// Can be seen and bumped into. Its faction is `"player"` unless it is given another.
#[derive(Component, Clone, Debug, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, from_reflect = false)]
#[require(Pose, Faction, Drift)]
#[component(on_add = side_with_player)]
#[non_exhaustive]
pub struct Perceivable {
    /// The points that rays are cast to, in metres from its feet and turning with it: head, chest
    /// and feet by default.
    pub samples: SmallVec<[Vec3; 3]>,
    /// Scales the samples' heights: 1 standing, less when crouched.
    pub stature: f32,
    /// Scales how fast it is noticed, as for crouching or camouflage. At 0 it is invisible.
    pub visibility: f32,
    /// Whether it is in a hiding place, and so seen only from very near.
    pub concealed: bool,
}

fn side_with_player(world: DeferredWorld, context: HookContext) {
    Faction::named("player").suggest(world, context.entity, 0);
}

/// Skein's add-on writes every list as empty, which must not leave a target with nothing to be seen.
impl FromReflect for Perceivable {
    fn from_reflect(reflected: &dyn PartialReflect) -> Option<Self> {
        let mut read = Self::with_samples([]);
        read.try_apply(reflected).ok()?;
        if read.samples.is_empty() {
            read.samples = Self::default().samples;
        }
        Some(read)
    }
}

impl Default for Perceivable {
    fn default() -> Self {
        Self {
            samples: smallvec![Vec3::Y * 1.6, Vec3::Y * 1.1, Vec3::Y * 0.2],
            stature: 1.0,
            visibility: 1.0,
            concealed: false,
        }
    }
}

impl Perceivable {
    /// A target with its own sample points, in metres from its feet.
    pub fn with_samples(samples: impl IntoIterator<Item = Vec3>) -> Self {
        Self { samples: samples.into_iter().collect(), ..default() }
    }

    /// Its sample points in the world.
    pub fn samples_at(&self, pose: &Pose) -> impl Iterator<Item = Vec3> {
        let scale = Vec3::new(1.0, self.stature, 1.0);
        self.samples.iter().map(move |sample| pose.position() + pose.rotation() * (*sample * scale))
    }
}

/// Where other modules join in with [`NpcStage::Sense`].
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum SightSet {
    /// Between listing the targets and looking at them: says what else there is to see of each.
    Describe,
    /// After every sense.
    Conclude,
}

/// The senses. Needs [`InterestPlugin`]. Without navigation, sound takes only the straight way.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct SensesPlugin;

impl Plugin for SensesPlugin {
    fn build(&self, app: &mut App) {
        PluginNeeds::of::<Self>(app).needs::<InterestPlugin>();
        app.add_plugins(DoorPlugin);
        let sense = (
            targets::list_targets.before(SightSet::Describe),
            sight::frame_targets.after(SightSet::Describe),
            looking::cast_rays,
            hearing::hear_and_smell,
            leads::notice_points.before(SightSet::Conclude),
        );
        let has_opinions =
            any_with_component::<Opinions>.or_else(|index: Res<OpinionIndex>| !index.is_empty());
        let is_dark = any_with_component::<Ambient>;
        insert_from_scenes::<Faction>(app);
        app.register_type::<(Perceiver, Perceivable, Watcher, HeadBone, Glass, Soundproof, Veil)>()
            .register_type::<(Eye, Gaze, Leads, Memory, SightChecks, Suggested, Opening, Opinions)>(
            )
            .register_type_data::<Perceivable, ReflectFromReflect>()
            .add_def_kind::<PerceiverDef>()
            .add_def_kind::<FactionDef>()
            .add_built_in_defs("built-in senses", include_str!("senses.defs.ron"))
            .init_resource::<Targets>()
            .init_resource::<OpinionIndex>()
            .init_resource::<trespass::Areas>()
            .init_resource::<SightLoad>()
            .init_resource::<leads::Sensed>()
            .add_message::<Noticed>()
            .add_message::<Spotted>()
            .add_message::<AlertnessChanged>()
            .save_component::<Faction>("faction")
            .save_component::<Perceiver>("perceiver")
            .save_component::<Perceivable>("perceivable")
            .save_component::<Watcher>("watcher")
            .save_component::<Memory>("memory")
            .save_component::<Leads>("leads")
            .save_component::<Gaze>("gaze")
            .save_component::<SightChecks>("glances")
            .save_component::<Opinions>("npc_opinions")
            .save_component::<Opening>("npc_opening")
            .identify_by::<Opening>()
            .identify_by::<Watcher>()
            .identify_by::<Perceivable>()
            .identify_by::<Perceiver>()
            .add_to_step(
                PrepareSet::Bodies,
                index_opinions.run_if(has_opinions).in_set(OpinionSet::Opinions),
            )
            .add_to_step(
                NpcStage::Emit,
                (eye::place_eyes, leads::keep_incidents.before(IncidentSweep)),
            )
            .add_to_step(NpcStage::Sense, sense.chain())
            .add_to_step(
                NpcStage::Sense,
                dark::light_targets.in_set(SightSet::Describe).run_if(is_dark),
            )
            .add_to_step(
                NpcStage::Remember,
                (dark::keep_readings.run_if(is_dark), awareness::remember),
            )
            .add_to_step(NpcStage::Assign, bystanders::avoid_bystanders)
            .add_to_step(NpcStage::Move, (slope::look_at_ground, eye::turn_heads).chain());
    }
}
