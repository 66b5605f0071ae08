//! Whether an onlooker with a stopwatch and a tape measure could tell a wolf from a sheep.

use npc_senses_tests::TICK;

use super::*;

/// The p-value below which two samples are told apart.
const SIGNIFICANT: f64 = 0.01;
const MEASURES: [&str; 3] = ["rest times", "step lengths", "speeds"];

/// Seconds of each rest, and metres and metres a second of each walk, taken from positions alone.
#[derive(Default)]
struct Samples([Vec<f32>; 3]);

impl Samples {
    /// A track's first and last stretches are cut short by the watch, and do not count.
    fn add(&mut self, track: &[Vec3]) {
        /// Shorter than this, a stretch is a nudge or a hitch, and part of the one before.
        const SHORTEST: usize = 24;
        let steps: Vec<_> = track.windows(2).map(|pair| apart(pair[0], pair[1])).collect();
        let walking = |step: &f32| step / TICK > 0.3;
        let mut stretches: Vec<(bool, usize, f32)> = Vec::new();
        for run in steps.chunk_by(|a, b| walking(a) == walking(b)) {
            let (walks, metres) = (walking(&run[0]), run.iter().sum());
            match stretches.last_mut() {
                Some(last) if last.0 == walks || run.len() < SHORTEST => {
                    *last = (last.0, last.1 + run.len(), last.2 + metres)
                }
                _ => stretches.push((walks, run.len(), metres)),
            }
        }
        stretches.pop();
        for &(walks, ticks, metres) in stretches.iter().skip(1) {
            let seconds = ticks as f32 * TICK;
            if walks {
                self.0[1].push(metres);
                self.0[2].push(metres / seconds);
            } else {
                self.0[0].push(seconds);
            }
        }
    }
}

/// The chance of two samples from one distribution differing this much: the Kolmogorov-Smirnov test.
fn p_value(a: &[f32], b: &[f32]) -> f64 {
    let share = |sample: &[f32], limit: f32| {
        sample.iter().filter(|value| **value <= limit).count() as f64 / sample.len() as f64
    };
    let gap = a.iter().chain(b).map(|&x| (share(a, x) - share(b, x)).abs()).fold(0.0, f64::max);
    let size = ((a.len() * b.len()) as f64 / (a.len() + b.len()) as f64).sqrt();
    let lambda = (size + 0.12 + 0.11 / size) * gap;
    let term = |k: i32| -2.0 * (-1.0_f64).powi(k) * (-2.0 * (f64::from(k) * lambda).powi(2)).exp();
    (1..=100).map(term).sum::<f64>().clamp(0.0, 1.0)
}

/// For each measure, the p-value of wolves against the sheep that they are among.
fn compare(seeds: u64, defs: &str, watched: bool) -> [f64; 3] {
    let (mut sheep, mut wolves) = (Samples::default(), Samples::default());
    let mut stage = Stage::pasture();
    for seed in 0..seeds {
        stage.seed(seed).defs(defs).forget::<bevy_npc_senses::scenario::Happening>();
        let mut animals = Vec::new();
        for center in [at(-15.0, -15.0), at(15.0, -15.0), at(-15.0, 15.0), at(15.0, 15.0)] {
            for n in 0..8 {
                let place = spiral(center, n);
                let is_wolf = (n as u64 + seed) % 2 == 1;
                let animal = match is_wolf {
                    true => stage.animal(Wolf::default(), place),
                    false => stage.animal(Sheep::default(), place),
                };
                animals.push((animal, is_wolf, Vec::new()));
            }
        }
        let sky = Transform::from_xyz(0.0, 50.0, 0.0).looking_at(Vec3::ZERO, Vec3::Z);
        let watcher = stage.spawn((Watcher::new(if watched { 120.0 } else { 0.0 }, 200.0), sky));
        stage.run_watching(60.0, |stage| {
            animals
                .iter_mut()
                .for_each(|(animal, _, track)| track.push(stage.position_of(*animal)));
        });
        stage.despawn(watcher);
        for (animal, is_wolf, track) in animals {
            if is_wolf { &mut wolves } else { &mut sheep }.add(&track);
            stage.despawn(animal);
        }
    }
    std::array::from_fn(|measure| {
        let (ours, theirs) = (&wolves.0[measure], &sheep.0[measure]);
        assert!(
            ours.len().min(theirs.len()) > 10 * seeds as usize,
            "too few {}",
            MEASURES[measure]
        );
        let p = p_value(ours, theirs);
        println!(
            "{}: {} of wolves, {} of sheep, p = {p:.2e}",
            MEASURES[measure],
            ours.len(),
            theirs.len()
        );
        p
    })
}

#[test]
fn acting_wolf_cannot_be_told_from_a_sheep() {
    assert!(compare(10, "", true).iter().all(|p| *p > SIGNIFICANT));
}

#[test]
#[ignore = "a longer measurement"]
fn acting_wolf_cannot_be_told_from_a_sheep_over_a_hundred_seeds() {
    assert!(compare(100, "", true).iter().all(|p| *p > SIGNIFICANT));
}

#[test]
fn same_test_tells_a_hunting_wolf_from_a_sheep() {
    assert!(compare(3, "", false).iter().all(|p| *p < SIGNIFICANT));
}

#[test]
fn same_test_tells_a_disguise_that_is_only_slightly_off() {
    let defs = r#"
        sheep: { "off": (rest: (2.5, 8.5), walk_speed: (0.9, 1.55), roam: (0.5, 6.0)) },
        wolves: { "wolf": (disguise: "off") }"#;
    assert!(compare(4, defs, true).iter().all(|p| *p < SIGNIFICANT));
}
