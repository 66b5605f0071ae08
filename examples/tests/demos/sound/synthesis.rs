//! Each sound alone.

use npc_senses_demos::kit::view::sound::{SAMPLE_RATE, Sound, speech};

use super::{is_clipped, level, peak};

const LINES: [&str; 6] = ["call", "heard_noise", "saw_enemy", "found_body", "gave_up", "alarm"];

fn every_take() -> impl Iterator<Item = (String, Vec<f32>)> {
    (0..Sound::TAKES).flat_map(|take| {
        let sounds = Sound::ALL.map(|sound| (format!("{sound:?} {take}"), sound.render(take)));
        sounds.into_iter().chain(LINES.map(|line| (format!("{line} {take}"), speech(line, take))))
    })
}

#[test]
fn every_sound_is_loud_enough_and_does_not_clip() {
    for (name, samples) in every_take() {
        let (peak, level) = (peak(&samples), level(&samples));
        println!("{name}: peak {peak:.2}, RMS {level:.1} dB");
        assert!((0.5..0.95).contains(&peak), "{name} peaks at {peak}");
        assert!((-26.0..-8.0).contains(&level), "{name} is at {level} dB");
        assert!(!is_clipped(&samples), "{name} is clipped");
    }
}

#[test]
fn every_sound_is_centred_and_starts_and_ends_without_a_click() {
    let edge = SAMPLE_RATE as usize / 10_000;
    for (name, samples) in every_take() {
        let offset = samples.iter().sum::<f32>() / samples.len() as f32;
        assert!(offset.abs() < 0.003, "{name} is off centre by {offset}");
        assert!(peak(&samples[..edge]) < 0.01, "{name} starts with a click");
        assert!(peak(&samples[samples.len() - edge..]) < 0.001, "{name} ends with a click");
    }
}

#[test]
fn a_line_has_its_own_rhythm_and_a_speaker_its_own_voice() {
    let mut lengths = LINES.map(|line| speech(line, 1).len()).to_vec();
    lengths.sort_unstable();
    lengths.dedup();
    assert_eq!(lengths.len(), LINES.len());
    let [first, again, other] = [1, 1, 2].map(|speaker| speech("call", speaker));
    assert!(first == again && first != other);
    assert_eq!(first.len(), other.len());
}
