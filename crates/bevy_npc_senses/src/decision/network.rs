//! For a game that runs its characters on a server: what a client needs to draw one.
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_npc_senses::{network::ClientView, prelude::*};
//! fn on_the_server(mut commands: Commands) {
//!     commands.spawn((Guard::default(), ClientView::default()));
//! }
//!
//! fn on_a_client(guards: Query<&ClientView>, me: Single<Entity, With<Perceivable>>) {
//!     let meter = guards.iter().map(|guard| guard.awareness_of(*me)).fold(0.0, f32::max);
//! }
//! ```

use bevy::{ecs::entity::MapEntities, prelude::*};
use serde::{Deserialize, Serialize};

use crate::{
    animation::{AnimationCues, AnimationCuesPlugin, GivingCues},
    attention::{Attention, Role},
    combat::Shot,
    defs::DefName,
    senses::{Eye, Memory},
    sim::{PluginNeeds, Pose},
};

/// The steps in which numbers are sent: of a share from 0 to 1, and to a metre, a metre a second and a radian.
const PER_SHARE: f32 = 32.0;
const PER_METRE: f32 = 20.0;
const PER_SPEED: f32 = 4.0;
const PER_RADIAN: f32 = 32.0;

/// Add this to a character, and replicate it beside its `Transform`. The library writes it only when it
/// changes, and its numbers are rounded so that it seldom does. It brings no other component with it to
/// a client, which needs none of the library's plugins.
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
pub struct ClientView {
    state: DefName,
    role: Option<Role>,
    #[entities]
    awareness: Vec<Aware>,
    /// The yaw and pitch of its eyes, in the body's frame.
    gaze: [i8; 2],
    /// Along the body's X and Z.
    velocity: [i8; 2],
    crouch: u8,
    lean: [i8; 2],
    shots: u8,
    is_down: bool,
    is_on_link: bool,
    is_opening_door: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, MapEntities, Reflect, Serialize, Deserialize)]
struct Aware {
    #[entities]
    of: Entity,
    level: u8,
}

impl ClientView {
    /// The state of the behaviour that is in charge of it, such as `"Inspect"` or `"Shoot"`.
    pub fn state(&self) -> DefName {
        self.state
    }

    /// Its part in an investigation.
    pub fn role(&self) -> Option<Role> {
        self.role
    }

    /// Everyone that it is aware of, and how much, from 0 to 1.
    pub fn awareness(&self) -> impl Iterator<Item = (Entity, f32)> {
        self.awareness.iter().map(|it| (it.of, f32::from(it.level) / PER_SHARE))
    }

    /// How aware it is of a player, from 0 to 1.
    pub fn awareness_of(&self, player: Entity) -> f32 {
        self.awareness().find(|it| it.0 == player).map_or(0.0, |it| it.1)
    }

    /// The rotation of its eyes relative to its body, to within a degree.
    pub fn gaze(&self) -> Quat {
        let [yaw, pitch] = self.gaze.map(|it| f32::from(it) / PER_RADIAN);
        Quat::from_rotation_y(yaw) * Quat::from_rotation_x(pitch)
    }

    /// The same cues as on the server, rounded. A client that wants `turn`, `wanted_speed`, `wanted_facing`
    /// or `since_shot` works them out from the transform and [`Self::shots`].
    pub fn cues(&self) -> AnimationCues {
        let level = |[x, z]: [i8; 2], steps: f32| Vec3::new(x.into(), 0.0, z.into()) / steps;
        let mut cues = AnimationCues::default();
        (cues.velocity, cues.lean) = (level(self.velocity, PER_SPEED), level(self.lean, PER_METRE));
        (cues.speed, cues.crouch) = (cues.velocity.length(), f32::from(self.crouch) / PER_SHARE);
        (cues.activity, cues.is_up) = (self.state, !self.is_down);
        (cues.is_on_link, cues.is_opening_door) = (self.is_on_link, self.is_opening_door);
        cues
    }

    /// How many shots it has fired, starting again after 255. Show one when this changes.
    pub fn shots(&self) -> u8 {
        self.shots
    }
}

/// Fills in each [`ClientView`] that is on a character.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct ClientViewPlugin {}

impl Plugin for ClientViewPlugin {
    fn build(&self, app: &mut App) {
        if PluginNeeds::of::<Self>(app).needs::<AnimationCuesPlugin>().withdraws::<ClientView>() {
            return;
        }
        let write = write_views.after(GivingCues).run_if(any_with_component::<ClientView>);
        app.register_type::<ClientView>().add_message::<Shot>().add_systems(FixedUpdate, write);
    }
}

fn write_views(
    mut characters: Query<(
        Entity,
        &mut ClientView,
        &Pose,
        Option<&AnimationCues>,
        (Option<&Memory>, Option<&Attention>, Option<&Eye>),
    )>,
    mut shots: MessageReader<Shot>,
    mut commands: Commands,
) {
    let steps = |pair: Vec2, steps: f32| (pair * steps).round().as_i8vec2().to_array();
    // Only a full share is sent as one.
    let share = |share: f32| (share.clamp(0.0, 1.0) * PER_SHARE) as u8;
    for (entity, mut view, pose, cues, (memory, attention, eye)) in &mut characters {
        let Some(cues) = cues else {
            commands.entity(entity).try_insert(AnimationCues::default());
            continue;
        };
        let known = memory.into_iter().flat_map(Memory::iter);
        let aware =
            known.filter_map(|it| Some(Aware { of: it.entity()?, level: share(it.awareness) }));
        let gaze = eye.map_or(Quat::IDENTITY, |eye| pose.rotation().inverse() * eye.rotation());
        let (yaw, pitch, _) = gaze.to_euler(EulerRot::YXZ);
        let next = ClientView {
            state: cues.activity,
            role: attention.and_then(Attention::role),
            awareness: aware.filter(|it| it.level > 0).collect(),
            gaze: steps(Vec2::new(yaw, pitch), PER_RADIAN),
            velocity: steps(cues.velocity.xz(), PER_SPEED),
            crouch: share(cues.crouch),
            lean: steps(cues.lean.xz(), PER_METRE),
            shots: view.shots,
            is_down: !cues.is_up,
            is_on_link: cues.is_on_link,
            is_opening_door: cues.is_opening_door,
        };
        view.set_if_neq(next);
    }
    for shot in shots.read() {
        if let Ok((_, mut view, ..)) = characters.get_mut(shot.shooter) {
            view.shots = view.shots.wrapping_add(1);
        }
    }
}
