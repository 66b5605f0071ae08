//! Hands the mixer's stream to Bevy's audio.

use std::time::Duration;

use bevy::{
    audio::{AddAudioSource, ChannelCount, SampleRate, Source},
    prelude::*,
};

use super::{Mixer, SAMPLE_RATE};

#[derive(Asset, TypePath)]
struct Stream(Mixer);

/// Left and right samples in turn, without end.
struct Samples(Box<dyn Iterator<Item = f32> + Send>);

pub(super) fn plugin(app: &mut App) {
    app.add_audio_source::<Stream>().add_systems(Startup, play);
}

fn play(mixer: Res<Mixer>, mut streams: ResMut<Assets<Stream>>, mut commands: Commands) {
    commands.spawn(AudioPlayer(streams.add(Stream(mixer.clone()))));
}

impl Decodable for Stream {
    type Decoder = Samples;

    fn decoder(&self) -> Samples {
        let mixer = self.0.clone();
        let frames = std::iter::repeat_with(move || mixer.next_block()).flatten();
        Samples(Box::new(frames.flat_map(|frame| frame.to_array())))
    }
}

impl Iterator for Samples {
    type Item = f32;

    fn next(&mut self) -> Option<f32> {
        self.0.next()
    }
}

impl Source for Samples {
    fn current_span_len(&self) -> Option<usize> {
        None
    }

    fn channels(&self) -> ChannelCount {
        const { ChannelCount::new(2).unwrap() }
    }

    fn sample_rate(&self) -> SampleRate {
        const { SampleRate::new(SAMPLE_RATE).unwrap() }
    }

    fn total_duration(&self) -> Option<Duration> {
        None
    }
}
