//! Starts sounds, and keeps each in its place as the player moves and turns.

use std::{f32::consts::FRAC_PI_4, sync::Arc};

use bevy::{ecs::system::SystemParam, platform::collections::HashMap, prelude::*};
use bevy_npc_senses::{prelude::*, walls::Walls};

use super::{
    Mixer, Origin, PlaySound, Sound, SoundSettings, Speak,
    mixer::{Arrival, Track},
    speech,
};
use crate::kit::{Intent, Player, round::Brake};

/// Metres within which a sound moves to the middle of the head.
const HEAD: f32 = 1.0;
/// Metres round a sound in which a collider is the thing that made it, and not a wall.
const OWN_BULK: f32 = 0.4;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Mixer>().add_systems(PostUpdate, (hush_skipped, follow, start).chain());
}

#[derive(SystemParam)]
struct Ears<'w, 's> {
    player: Single<'w, 's, &'static Player>,
    intent: Res<'w, Intent>,
    poses: Query<'w, 's, &'static Pose>,
    walls: Walls<'w, 's>,
    settings: Res<'w, SoundSettings>,
}

impl Ears<'_, '_> {
    /// `None` if the sound has no level, or its character is gone.
    fn hear(&self, cue: &PlaySound) -> Option<Arrival> {
        let (settings, head) = (&*self.settings, self.player.eye());
        let level = settings.levels.get(&cue.sound)?;
        let position = match cue.origin {
            Origin::At(position) => position,
            Origin::On(it) => self.poses.get(it).ok()?.position() + Vec3::Y * settings.height,
        };
        let distance = position.distance(head);
        let way = self.intent.rotation().inverse() * (position - head) / distance.max(HEAD);
        let walled = distance > OWN_BULK
            && self.walls.solid_between(head, position.move_towards(head, OWN_BULK)).is_some();
        let (kept, dullness) = match walled {
            true => (settings.through_walls, 1.0),
            false => (1.0, way.z.max(0.0) * settings.dullness_behind),
        };
        let volume = settings.volume * level.volume * cue.loudness * kept;
        // On a quarter circle, the two ears together have the same power from every side.
        let pan = Vec2::from_angle(FRAC_PI_4 * (1.0 + way.x * settings.width));
        Some(Arrival { volumes: pan * volume * (level.near / distance).min(1.0), dullness })
    }
}

/// `--at` plays minutes in one frame, and they should not all be heard at once.
fn hush_skipped(
    (mut cues, mut lines): (ResMut<Messages<PlaySound>>, ResMut<Messages<Speak>>),
    brake: Res<Brake>,
    mut was_skipping: Local<bool>,
) {
    if std::mem::replace(&mut *was_skipping, brake.skip_to.is_some()) {
        cues.clear();
        lines.clear();
    }
}

fn follow(ears: Ears, mixer: Res<Mixer>) {
    for track in mixer.tracks().iter_mut() {
        track.arrival = ears.hear(&track.cue).unwrap_or(track.arrival);
    }
}

fn start(
    (mut cues, mut lines): (MessageReader<PlaySound>, MessageReader<Speak>),
    (ears, mixer): (Ears, Res<Mixer>),
    mut takes: Local<HashMap<Sound, (u64, Vec<Arc<[f32]>>)>>,
) {
    let admit = |cue: &PlaySound| {
        let has_room = mixer.tracks().len() < ears.settings.most_playing;
        ears.hear(cue).filter(|it| has_room && it.volumes.length() >= ears.settings.least_volume)
    };
    for cue in cues.read() {
        let Some(arrival) = admit(cue) else { continue };
        let (next, rendered) = takes.entry(cue.sound).or_default();
        let take = std::mem::replace(next, (*next + 1) % Sound::TAKES);
        if take as usize == rendered.len() {
            rendered.push(cue.sound.render(take).into());
        }
        mixer.tracks().push(Track::new(*cue, rendered[take as usize].clone(), arrival));
    }
    for Speak { speaker, line } in lines.read() {
        let cue = PlaySound::on(Sound::Voice, *speaker);
        let is_own = |track: &Track| (track.cue.sound, track.cue.origin) == (cue.sound, cue.origin);
        let is_speaking = mixer.tracks().iter().any(is_own);
        if !is_speaking && let (Some(arrival), Ok(pose)) = (admit(&cue), ears.poses.get(*speaker)) {
            // Before taking the lock, for which the audio thread would have to wait.
            let samples = speech(line, pose.id().get()).into();
            mixer.tracks().push(Track::new(cue, samples, arrival));
        }
    }
}
