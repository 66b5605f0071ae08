//! The sounds of things: bursts of filtered noise, and tones that ring.

use std::f32::consts::TAU;

use super::synth::{Dice, Filter, decay, ring, swell, wave};

/// A heel, and then the scuff of the sole.
pub(super) fn step(dice: &mut Dice) -> Vec<f32> {
    let (pitch, sole_at) = (dice.between(95.0, 125.0), dice.between(0.04, 0.06));
    let mut heel = Filter::band_pass(dice.between(380.0, 560.0), 1.2);
    let mut sole = Filter::band_pass(dice.between(1300.0, 2000.0), 0.8);
    wave(0.18, |time| {
        0.3 * ring(time, pitch, 0.025)
            + 3.0 * heel.run(dice.noise()) * decay(time, 0.02)
            + 0.4 * sole.run(dice.noise()) * decay(time - sole_at, 0.025)
    })
}

/// The blow, and shards that land ever more thinly.
pub(super) fn crash(dice: &mut Dice) -> Vec<f32> {
    let shards = [(); 18].map(|()| {
        let lands = 0.5 * dice.between(0.0, 1.0).powi(2);
        (lands, dice.between(1700.0, 6500.0), dice.between(0.015, 0.06))
    });
    let mut smash = Filter::high_pass(1200.0);
    wave(0.8, |time| {
        let tinkle = shards
            .iter()
            .map(|&(lands, hertz, fall)| ring(time - lands, hertz, fall) * decay(lands, 0.3));
        0.3 * tinkle.sum::<f32>()
            + 0.6 * ring(time, 240.0, 0.03)
            + smash.run(dice.noise()) * decay(time, 0.06)
    })
}

/// Glass that rings, and bounces once.
pub(super) fn clink(dice: &mut Dice) -> Vec<f32> {
    let (pitch, bounce) = (dice.between(1700.0, 2100.0), dice.between(0.1, 0.15));
    let hit = |time| ring(time, pitch, 0.06) + 0.6 * ring(time, pitch * 2.32, 0.035);
    wave(0.45, |time| hit(time) + 0.4 * hit(time - bounce))
}

pub(super) fn thud(dice: &mut Dice) -> Vec<f32> {
    let (pitch, mut knock) = (dice.between(140.0, 200.0), Filter::low_pass(1500.0));
    wave(0.2, |time| {
        ring(time, pitch, 0.03)
            + 0.5 * ring(time, pitch * 2.7, 0.02)
            + 2.0 * knock.run(dice.noise()) * decay(time, 0.015)
    })
}

/// A crack, a boom and its echo.
pub(super) fn shot(dice: &mut Dice) -> Vec<f32> {
    let (pitch, mut echo) = (dice.between(70.0, 90.0), Filter::low_pass(700.0));
    let mut blast = Filter::low_pass(dice.between(1500.0, 2100.0));
    wave(0.8, |time| {
        let sum = dice.noise() * decay(time, 0.012)
            + 4.0 * blast.run(dice.noise()) * decay(time, 0.05)
            + 0.8 * ring(time, pitch, 0.06)
            + 1.2 * echo.run(dice.noise()) * decay(time, 0.2);
        // Rounding off the peaks gives it weight.
        sum.tanh()
    })
}

/// Shorter and thinner than a shot.
pub(super) fn bang(dice: &mut Dice) -> Vec<f32> {
    let mut snap = Filter::band_pass(dice.between(1400.0, 2600.0), 0.6);
    wave(0.3, |time| {
        let fade = decay(time, 0.018) + 0.08 * decay(time, 0.08);
        (5.0 * snap.run(dice.noise()) * fade + 0.5 * ring(time, 190.0, 0.02)).tanh()
    })
}

/// The latch, and a hinge that sticks and slips ever faster.
pub(super) fn door(dice: &mut Dice) -> Vec<f32> {
    let (slips, mut wood) = (dice.between(55.0, 80.0), Filter::band_pass(820.0, 9.0));
    let latch = |time| ring(time, 1500.0, 0.008) + ring(time, 210.0, 0.025);
    wave(0.55, |time| {
        let hinge = 2.0 * (slips * time * (1.0 + time)).fract() - 1.0;
        0.5 * latch(time)
            + 0.3 * latch(time - 0.06)
            + 2.5 * wood.run(hinge) * swell(time - 0.1, 0.45, (0.1, 0.2))
    })
}

/// Rushing water, with bubbles that rise in pitch.
pub(super) fn flush(dice: &mut Dice) -> Vec<f32> {
    const SECONDS: f32 = 2.6;
    const BUBBLE: f32 = 0.1;
    let bubbles = [(); 30].map(|()| (dice.between(0.2, 2.3), dice.between(220.0, 700.0)));
    let (mut rush, mut hiss) = (Filter::band_pass(600.0, 0.8), Filter::band_pass(3000.0, 1.0));
    wave(SECONDS, |time| {
        let ages = bubbles.iter().map(|&(born, hertz)| (time - born, hertz));
        let gurgle = ages
            .filter(|(age, _)| (0.0..BUBBLE).contains(age))
            .map(|(age, hertz)| ring(age, hertz * (1.0 + 5.0 * age), BUBBLE / 5.0));
        let churn = 1.0 + 0.3 * (TAU * 5.0 * time).sin();
        let water = churn * rush.run(dice.noise()) + 0.3 * hiss.run(dice.noise());
        water * swell(time, SECONDS, (0.25, 1.4)) + 0.15 * gurgle.sum::<f32>()
    })
}

/// A gong under a quick hammer.
pub(super) fn bell(dice: &mut Dice) -> Vec<f32> {
    const HAMMERING: f32 = 1.5;
    const BEAT: f32 = 1.0 / 14.0;
    let pitch = dice.between(870.0, 890.0);
    wave(2.2, |time| {
        let since_struck = if time < HAMMERING { time % BEAT } else { time - HAMMERING };
        let partials = [(1.0, 0.18), (2.76, 0.06), (5.4, 0.02)].into_iter();
        partials
            .map(|(ratio, fall)| {
                (TAU * pitch * ratio * time).sin() * decay(since_struck, fall) / ratio
            })
            .sum()
    })
}
