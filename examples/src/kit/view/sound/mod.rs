//! Positional sound, synthesised as it is needed. Only the Cargo feature `sound` sends it to a
//! speaker; all the rest builds anywhere, so that tests can listen.
//!
//! - Noises, shots, steps, doors, alarms and sheep are heard without a demo doing anything.
//! - Write [`PlaySound`] for anything else, and [`Speak`] for a character's line. Without the
//!   feature nobody reads them.
//! - [`SoundSettings`] says how loud each [`Sound`] is, and which noise makes which.

mod cues;
mod effects;
mod listener;
mod mixer;
#[cfg(feature = "sound")]
mod output;
mod settings;
mod synth;
mod voices;

use bevy::prelude::*;

pub use self::{
    mixer::{Block, Mixer},
    settings::{Level, SoundSettings},
    synth::SAMPLE_RATE,
    voices::speech,
};

/// Something to hear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sound {
    /// A footstep.
    Step,
    /// China breaking.
    Crash,
    /// A bottle landing.
    Clink,
    /// A dull knock.
    Thud,
    /// A gunshot.
    Shot,
    /// A firecracker.
    Bang,
    /// A latch and a hinge.
    Door,
    /// A toilet.
    Flush,
    /// An alarm bell.
    Bell,
    /// A sheep.
    Bleat,
    /// A dog.
    Bark,
    /// A person. [`Speak`] picks the line.
    Voice,
}

impl Sound {
    /// Every sound.
    pub const ALL: [Self; 12] = {
        use Sound::*;
        [Step, Crash, Clink, Thud, Shot, Bang, Door, Flush, Bell, Bleat, Bark, Voice]
    };

    /// How many takes of each sound are played, so that repeats differ.
    pub const TAKES: u64 = 8;

    /// One take, as mono samples from -1 to 1 at [`SAMPLE_RATE`].
    pub fn render(self, take: u64) -> Vec<f32> {
        let recipe = match self {
            Self::Step => effects::step,
            Self::Crash => effects::crash,
            Self::Clink => effects::clink,
            Self::Thud => effects::thud,
            Self::Shot => effects::shot,
            Self::Bang => effects::bang,
            Self::Door => effects::door,
            Self::Flush => effects::flush,
            Self::Bell => effects::bell,
            Self::Bleat => voices::bleat,
            Self::Bark => voices::bark,
            Self::Voice => return speech("", take),
        };
        synth::finish(recipe(&mut synth::Dice::seeded(take)))
    }
}

/// Where a sound comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    /// A point in the world.
    At(Vec3),
    /// A character, which it moves with.
    On(Entity),
}

/// Plays a sound once.
#[derive(Message, Clone, Copy, Debug)]
pub struct PlaySound {
    /// What is heard.
    pub sound: Sound,
    /// From where.
    pub origin: Origin,
    /// Scales its volume; 1 is as [`SoundSettings`] has it.
    pub loudness: f32,
}

impl PlaySound {
    /// A sound at a point.
    pub fn at(sound: Sound, position: Vec3) -> Self {
        Self { sound, origin: Origin::At(position), loudness: 1.0 }
    }

    /// A sound that a character makes.
    pub fn on(sound: Sound, character: Entity) -> Self {
        Self { sound, origin: Origin::On(character), loudness: 1.0 }
    }

    /// Scales its volume.
    pub fn loudness(self, loudness: f32) -> Self {
        Self { loudness, ..self }
    }
}

/// Has a character say a line, without words. It is dropped if that character is still speaking.
#[derive(Message, Clone, Debug)]
pub struct Speak {
    /// Who speaks. Each character has a pitch of its own.
    pub speaker: Entity,
    /// Any key. The same key always has the same tune.
    pub line: String,
}

impl Speak {
    /// This character says this line.
    pub fn new(speaker: Entity, line: impl Into<String>) -> Self {
        Self { speaker, line: line.into() }
    }
}

/// Mixes what the player hears into the [`Mixer`]. It needs no window and no sound card.
pub fn mixing_plugin(app: &mut App) {
    app.add_plugins((messages, cues::plugin, listener::plugin));
}

pub(super) fn plugin(app: &mut App) {
    #[cfg(feature = "sound")]
    app.add_plugins((mixing_plugin, output::plugin));
    #[cfg(not(feature = "sound"))]
    app.add_plugins(messages);
}

fn messages(app: &mut App) {
    app.init_resource::<SoundSettings>().add_message::<PlaySound>().add_message::<Speak>();
}
