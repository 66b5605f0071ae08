//! Adds the sounds that are playing into one stereo stream that cannot clip.
//!
//! Bevy's own spatial audio has no limiter, knows nothing of walls, and puts at most 6 dB between
//! the ears of a distant sound, in favour of the farther ear (rodio 0.22).

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bevy::prelude::*;

use super::{
    PlaySound,
    synth::{Filter, RATE},
};

/// Left and right samples for about 5 ms.
pub type Block = [Vec2; FRAMES];

const FRAMES: usize = 256;
const SILENCE: Block = [Vec2::ZERO; FRAMES];
/// The largest sample that leaves the mixer.
const CEILING: f32 = 0.9;
/// Seconds that the limiter would take to come back from silence.
const RELEASE: f32 = 0.4;
/// Seconds over which a sound moves to a new place, since a jump would click.
const GLIDE: f32 = 0.02;
/// Hertz above which a dull sound has nothing.
const TREBLE: f32 = 700.0;

/// How a sound reaches the ears.
#[derive(Clone, Copy)]
pub(super) struct Arrival {
    /// Left and right.
    pub volumes: Vec2,
    /// The share of its treble that is lost.
    pub dullness: f32,
}

/// A sound that is playing.
pub(super) struct Track {
    pub cue: PlaySound,
    pub arrival: Arrival,
    smoothed: Arrival,
    samples: Arc<[f32]>,
    played: usize,
    bass: Filter,
}

impl Track {
    pub fn new(cue: PlaySound, samples: Arc<[f32]>, arrival: Arrival) -> Self {
        Self { cue, arrival, smoothed: arrival, samples, played: 0, bass: Filter::low_pass(TREBLE) }
    }

    /// Returns whether any of it is left.
    fn add_to(&mut self, block: &mut Block) -> bool {
        let (now, ease) = (&mut self.smoothed, 1.0 / (GLIDE * RATE));
        for (frame, &sample) in block.iter_mut().zip(&self.samples[self.played..]) {
            now.volumes = now.volumes.lerp(self.arrival.volumes, ease);
            now.dullness = now.dullness.lerp(self.arrival.dullness, ease);
            *frame += now.volumes * sample.lerp(self.bass.run(sample), now.dullness);
        }
        self.played += FRAMES;
        self.played < self.samples.len()
    }
}

/// What the player hears. Clones share one stream, so the audio thread can hold one.
#[derive(Resource, Clone, Default)]
pub struct Mixer {
    tracks: Arc<Mutex<Vec<Track>>>,
    limiter: Arc<Mutex<Limiter>>,
}

impl Mixer {
    /// Takes the next part of the stream, at [`SAMPLE_RATE`](super::SAMPLE_RATE).
    pub fn next_block(&self) -> Block {
        let mut block = SILENCE;
        self.tracks().retain_mut(|track| track.add_to(&mut block));
        self.limiter.lock().unwrap_or_else(PoisonError::into_inner).pass(block)
    }

    pub(super) fn tracks(&self) -> MutexGuard<'_, Vec<Track>> {
        self.tracks.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Holds one block back, so that it can turn down smoothly before a peak instead of cutting it off.
struct Limiter {
    held: Block,
    gain: f32,
}

impl Default for Limiter {
    fn default() -> Self {
        Self { held: SILENCE, gain: 1.0 }
    }
}

impl Limiter {
    fn pass(&mut self, next: Block) -> Block {
        let peaks = self.held.iter().chain(&next).map(|frame| frame.abs().max_element());
        let allowed = CEILING / peaks.fold(CEILING, f32::max);
        let gain = allowed.min(self.gain + FRAMES as f32 / RATE / RELEASE);
        let before = std::mem::replace(&mut self.gain, gain);
        let held = std::mem::replace(&mut self.held, next);
        std::array::from_fn(|index| held[index] * before.lerp(gain, index as f32 / FRAMES as f32))
    }
}
