//! What every sound is made from. Times are in seconds, and frequencies in hertz.

use std::f32::consts::TAU;

use biquad::{Biquad, Coefficients, DirectForm2Transposed, Q_BUTTERWORTH_F32, Type};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

/// Samples a second, in each channel.
pub const SAMPLE_RATE: u32 = 48_000;
pub(super) const RATE: f32 = SAMPLE_RATE as f32;
/// The largest sample of every sound.
const PEAK: f32 = 0.9;
/// Seconds over which a sound starts and ends, so that neither clicks.
const FADES: (f32, f32) = (0.002, 0.03);
/// Hertz below which nothing is kept.
const RUMBLE: f32 = 40.0;

/// The chance in one take of a sound.
pub(super) struct Dice(Pcg32);

impl Dice {
    pub fn seeded(seed: u64) -> Self {
        Self(Pcg32::seed_from_u64(seed))
    }

    pub fn between(&mut self, least: f32, most: f32) -> f32 {
        self.0.random_range(least..most)
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.random_range(0..choices.len())]
    }

    /// One sample of white noise.
    pub fn noise(&mut self) -> f32 {
        self.between(-1.0, 1.0)
    }
}

/// A filter that passes its band at full strength.
pub(super) struct Filter {
    biquad: DirectForm2Transposed<f32>,
    gain: f32,
}

impl Filter {
    pub fn low_pass(hertz: f32) -> Self {
        Self::new(Type::LowPass, hertz, Q_BUTTERWORTH_F32)
    }

    pub fn high_pass(hertz: f32) -> Self {
        Self::new(Type::HighPass, hertz, Q_BUTTERWORTH_F32)
    }

    /// The band is `hertz / q` wide.
    pub fn band_pass(hertz: f32, q: f32) -> Self {
        Self { gain: 1.0 / q, ..Self::new(Type::BandPass, hertz, q) }
    }

    fn new(kind: Type<f32>, hertz: f32, q: f32) -> Self {
        let coefficients = Coefficients::from_normalized_params(kind, 2.0 * hertz / RATE, q)
            .expect("every filter is below half the sample rate");
        Self { biquad: DirectForm2Transposed::new(coefficients), gain: 1.0 }
    }

    pub fn run(&mut self, sample: f32) -> f32 {
        self.biquad.run(sample) * self.gain
    }
}

/// Samples a function of time.
pub(super) fn wave(seconds: f32, sample: impl FnMut(f32) -> f32) -> Vec<f32> {
    (0..(seconds * RATE) as usize).map(|index| index as f32 / RATE).map(sample).collect()
}

/// 0 before time 0, then 1, falling to about a third in each `fall`.
pub(super) fn decay(time: f32, fall: f32) -> f32 {
    if time < 0.0 { 0.0 } else { (-time / fall).exp() }
}

/// A tone that is struck at time 0, and dies away.
pub(super) fn ring(time: f32, hertz: f32, fall: f32) -> f32 {
    (TAU * hertz * time).sin() * decay(time, fall)
}

/// Eases from 0 to 1 over `rise`, and back over the last `fall` of `seconds`.
pub(super) fn swell(time: f32, seconds: f32, (rise, fall): (f32, f32)) -> f32 {
    let share = (time / rise).min((seconds - time) / fall).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// Centres a sound on zero, fades its ends, and brings it to [`PEAK`].
pub(super) fn finish(mut samples: Vec<f32>) -> Vec<f32> {
    let (mut rumble, seconds) = (Filter::high_pass(RUMBLE), samples.len() as f32 / RATE);
    for (index, sample) in samples.iter_mut().enumerate() {
        *sample = rumble.run(*sample) * swell(index as f32 / RATE, seconds, FADES);
    }
    let peak = samples.iter().fold(f32::MIN_POSITIVE, |peak, sample| peak.max(sample.abs()));
    samples.into_iter().map(|sample| sample / peak * PEAK).collect()
}
