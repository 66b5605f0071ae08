//! The demos' sound, rendered and measured with no sound card.

mod mix;
mod synthesis;

fn peak(samples: &[f32]) -> f32 {
    assert!(samples.iter().all(|sample| sample.is_finite()));
    samples.iter().fold(0.0, |peak, sample| sample.abs().max(peak))
}

/// The root mean square, in decibels below full scale.
fn level(samples: &[f32]) -> f32 {
    10.0 * (samples.iter().map(|sample| sample * sample).sum::<f32>() / samples.len() as f32)
        .log10()
}

/// Clipping flattens a wave's top, at full scale or below it.
fn is_clipped(samples: &[f32]) -> bool {
    let top = peak(samples);
    top >= 1.0 || samples.windows(3).any(|run| run.iter().all(|sample| sample.abs() == top))
}
