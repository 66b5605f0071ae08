//! How loud things are, and how often they sound.

use bevy::{platform::collections::HashMap, prelude::*};
use bevy_npc_senses::prelude::DefName;

use super::Sound;

/// How loud one sound is.
#[derive(Clone, Copy, Debug)]
pub struct Level {
    /// From 0 to 1, close by.
    pub volume: f32,
    /// Metres within which it has that volume. Past them it halves as the distance doubles.
    pub near: f32,
}

/// The mix. Change it at any time.
#[derive(Resource, Clone, Debug)]
pub struct SoundSettings {
    /// Scales every sound.
    pub volume: f32,
    /// Each sound's level. One that is left out is not played.
    pub levels: HashMap<Sound, Level>,
    /// The sound of each interest def. Any other noise is a [`Sound::Thud`].
    pub noises: HashMap<DefName, Sound>,
    /// The volume below which a sound is not started.
    pub least_volume: f32,
    /// How many sounds play at once. More are dropped.
    pub most_playing: usize,
    /// From 0 for mono to 1, at which a sound to one side is in that ear alone.
    pub width: f32,
    /// The share of its volume that a sound keeps behind walls, where it also loses its treble.
    pub through_walls: f32,
    /// The share of its treble that a sound loses right behind the player's head.
    pub dullness_behind: f32,
    /// Metres above a character's feet that its sounds come from.
    pub height: f32,
    /// Metres between footsteps at a walk.
    pub stride: f32,
    /// The most footsteps in a second. A runner's stride lengthens instead.
    pub most_steps: f32,
    /// Metres a second at which footsteps have their full volume; slower is quieter.
    pub running_speed: f32,
    /// Bleats a second from the whole herd at rest, whatever its size.
    pub calm_bleats: f32,
    /// Bleats a second while the whole herd runs.
    pub scared_bleats: f32,
    /// Metres a second above which a sheep is running.
    pub bolting_speed: f32,
}

impl Default for SoundSettings {
    fn default() -> Self {
        let level = |sound| {
            let (volume, near) = match sound {
                Sound::Step => (0.35, 3.0),
                Sound::Crash => (0.8, 7.0),
                Sound::Clink => (0.5, 5.0),
                Sound::Thud => (0.45, 5.0),
                Sound::Shot => (0.9, 10.0),
                Sound::Bang => (0.8, 9.0),
                Sound::Door => (0.4, 3.0),
                Sound::Flush => (0.5, 5.0),
                Sound::Bell => (0.5, 15.0),
                Sound::Bleat => (0.4, 15.0),
                Sound::Bark => (0.6, 18.0),
                Sound::Voice => (0.5, 6.0),
            };
            (sound, Level { volume, near })
        };
        let noises = [
            ("footsteps", Sound::Step),
            ("teapot_crash", Sound::Crash),
            ("bottle_clink", Sound::Clink),
            ("gunshot", Sound::Shot),
            ("rifle_shot", Sound::Shot),
            ("firecracker", Sound::Bang),
            ("door", Sound::Door),
            ("flush", Sound::Flush),
            ("bark", Sound::Bark),
            ("call", Sound::Voice),
            ("word_of_warning", Sound::Voice),
            ("cry_for_help", Sound::Voice),
        ];
        Self {
            volume: 1.0,
            levels: Sound::ALL.into_iter().map(level).collect(),
            noises: noises.into_iter().map(|(def, sound)| (def.into(), sound)).collect(),
            least_volume: 0.005,
            most_playing: 48,
            width: 0.75,
            through_walls: 0.6,
            dullness_behind: 0.4,
            height: 1.0,
            stride: 0.75,
            most_steps: 3.5,
            running_speed: 4.0,
            calm_bleats: 0.4,
            scared_bleats: 4.0,
            bolting_speed: 2.5,
        }
    }
}
