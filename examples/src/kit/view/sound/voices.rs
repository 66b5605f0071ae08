//! The sounds of throats: a buzz, shaped by the resonances of a mouth.

use std::f32::consts::{PI, TAU};

use bevy::math::FloatExt;

use super::synth::{Dice, Filter, RATE, finish, swell, wave};

/// The first three formants of "ah", "eh", "ee", "oh" and "uh", in hertz.
const VOWELS: [[f32; 3]; 5] = [
    [730.0, 1090.0, 2440.0],
    [530.0, 1840.0, 2480.0],
    [390.0, 1990.0, 2550.0],
    [570.0, 840.0, 2410.0],
    [640.0, 1190.0, 2390.0],
];

struct Syllable {
    seconds: f32,
    /// Hertz at its start and its end. It arches a little between them.
    pitch: (f32, f32),
    formants: [f32; 3],
    /// Noise, beside a buzz of 1.
    breath: f32,
    /// From 0 to 1: how much it shakes.
    quaver: f32,
    /// Seconds in which it comes and goes.
    edges: (f32, f32),
}

impl Syllable {
    fn sing(&self, dice: &mut Dice) -> Vec<f32> {
        let mut mouth = self.formants.map(|hertz| Filter::band_pass(hertz, 6.0));
        let (shakes, mut phase) = (dice.between(8.0, 11.0), 0.0);
        wave(self.seconds, |time| {
            let share = time / self.seconds;
            let shake = self.quaver * (TAU * shakes * time).sin();
            let bend = 1.0 + 0.08 * (PI * share).sin() + 0.06 * shake;
            phase = f32::fract(phase + self.pitch.0.lerp(self.pitch.1, share) * bend / RATE);
            let buzz = 2.0 * phase - 1.0 + self.breath * dice.noise();
            let voiced: f32 = mouth.iter_mut().map(|formant| formant.run(buzz)).sum();
            voiced * (1.0 + shake) * swell(time, self.seconds, self.edges)
        })
    }
}

pub(super) fn bleat(dice: &mut Dice) -> Vec<f32> {
    let pitch = dice.between(210.0, 340.0);
    let baa = Syllable {
        seconds: dice.between(0.55, 0.9),
        pitch: (pitch, pitch * 0.88),
        formants: [820.0, 1750.0, 2800.0],
        breath: 0.35,
        quaver: 0.6,
        edges: (0.05, 0.2),
    };
    baa.sing(dice)
}

pub(super) fn bark(dice: &mut Dice) -> Vec<f32> {
    let pitch = dice.between(400.0, 480.0);
    let woof = Syllable {
        seconds: dice.between(0.16, 0.21),
        pitch: (pitch, pitch * 0.5),
        formants: [520.0, 1050.0, 2200.0],
        breath: 1.6,
        quaver: 0.0,
        edges: (0.012, 0.13),
    };
    woof.sing(dice)
}

/// A wordless line of two to four syllables, as mono samples from -1 to 1. The key `line` picks
/// its rhythm, vowels and tune, and `speaker` its pitch.
pub fn speech(line: &str, speaker: u64) -> Vec<f32> {
    let seed =
        line.bytes().fold(0_u64, |seed, byte| seed.wrapping_mul(131).wrapping_add(byte.into()));
    let (dice, voice) = (&mut Dice::seeded(seed), Dice::seeded(speaker).between(105.0, 165.0));
    let (count, ending) = (dice.pick(&[2, 3, 4]), dice.pick(&[0.7, 0.85, 1.45]));
    let syllables = (1..=count).flat_map(|number| {
        let pitch = voice * dice.between(0.9, 1.35);
        let (seconds, glide) = match number == count {
            true => (dice.between(0.22, 0.32), ending),
            false => (dice.between(0.11, 0.19), dice.between(0.92, 1.08)),
        };
        let syllable = Syllable {
            seconds,
            pitch: (pitch, pitch * glide),
            formants: dice.pick(&VOWELS),
            breath: 0.15,
            quaver: 0.0,
            edges: (0.025, seconds * 0.4),
        };
        syllable.sing(dice)
    });
    finish(syllables.collect())
}
