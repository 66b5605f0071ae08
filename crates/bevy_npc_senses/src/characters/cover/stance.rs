//! How a gunman holds its body: what animation shows, and where its eyes are.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    CoverDef, CoverSeeker, Gunman, GunmanDef,
    activity::{CoverStep, UseCover},
};
use crate::{
    animation::AnimationCues,
    brain::BrainState,
    defs::Defs,
    senses::{Gaze, Perceivable, Perceiver, PerceiverDef},
    sim::{Effort, Pose, Simulation, for_each_parallel},
};

/// Metres a second below which feet are still.
const STILL: f32 = 0.2;
/// Metres from the place for it within which a gunman crouches or leans.
const IN_PLACE: f32 = 0.6;

/// What a gunman's model should show. The library moves the eye to match, and sets the `stature`
/// of a [`Perceivable`]; colliders are the game's.
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[non_exhaustive]
pub struct Stance {
    /// Its feet are moving.
    pub is_walking: bool,
    /// It is hiding at its spot.
    pub taking_cover: bool,
    /// Its gun is up, and it is its turn to fire.
    pub able_to_shoot: bool,
    /// From 0, standing, to 1, down behind low cover.
    pub crouch: f32,
    /// Metres that its head leans out, in the body's frame: positive X is to its right.
    pub lean: Vec3,
}

pub(super) fn take_stance(
    mut gunmen: Query<(
        (&Pose, &Gunman, &BrainState, &CoverSeeker, &Perceiver),
        (&mut Stance, &mut Gaze, Option<&mut Perceivable>),
    )>,
    (defs, sim): (Res<Defs>, Res<Simulation>),
) {
    let (gunman_defs, cover_defs, senses) =
        (defs.of::<GunmanDef>(), defs.of::<CoverDef>(), defs.of::<PerceiverDef>());
    for_each_parallel(
        &mut gunmen,
        Effort::Slight,
        |(mind, (mut stance, mut gaze, perceivable))| {
            let (pose, gunman, brain, seeker, perceiver) = mind;
            let is_walking = pose.is_up() && pose.velocity().xz().length() > STILL;
            if brain.is_asleep() && *stance == (Stance { is_walking, ..default() }) {
                return;
            }
            let config = brain.doing::<UseCover>(&sim).map(|it| it.0);
            let def = config.map_or_else(|| gunman_defs.get(gunman.def), |it| &it.def);
            let (body, step) =
                (cover_defs.get(def.cover), config.map_or(CoverStep::InTheOpen, |it| it.step));
            let is_at = |place: Vec3, within: f32| place.distance(pose.position()) < within;
            let hiding = seeker
                .cover()
                .filter(|cover| step == CoverStep::Hide && is_at(cover.position, IN_PLACE));
            let peeking = seeker.cover().filter(|cover| {
                matches!(step, CoverStep::Peek | CoverStep::Shoot)
                    && is_at(cover.peek, body.step_out / 2.0)
            });
            let crouch = f32::from(hiding.is_some_and(|cover| cover.is_low()));
            let lean = peeking.map_or(Vec3::ZERO, |cover| pose.rotation().inverse() * cover.lean);
            let step = sim.dt() / def.stance_time;
            let next = Stance {
                is_walking,
                taking_cover: hiding.is_some(),
                able_to_shoot: pose.is_active() && gunman.fight.has_turn,
                crouch: crouch.max(stance.crouch - step).min(stance.crouch + step),
                lean: stance.lean.move_towards(lean, step * body.lean.max(stance.lean.length())),
            };
            // While it stands upright, the eye and stature are the game's to set.
            if (next.crouch, next.lean) != (stance.crouch, stance.lean) {
                let stature = 1.0.lerp(body.crouch, next.crouch);
                gaze.offset =
                    next.lean - Vec3::Y * senses.get(perceiver.def).eye_height * (1.0 - stature);
                perceivable.into_iter().for_each(|mut perceivable| perceivable.stature = stature);
            }
            stance.set_if_neq(next);
        },
    );
}

pub(super) fn give_cues(mut gunmen: Query<(&Stance, &mut AnimationCues)>) {
    for (stance, mut cues) in &mut gunmen {
        if (cues.crouch, cues.lean) != (stance.crouch, stance.lean) {
            (cues.crouch, cues.lean) = (stance.crouch, stance.lean);
        }
    }
}
