//! Over random levels, what characters notice and what `Why` says of it agree on every tick.

use std::collections::{HashMap, HashSet};

use bevy::prelude::*;
use bevy_npc_senses::{
    interest::{InterestDef, InterestKind},
    prelude::*,
    senses::{Eye, Leads, SightLoad},
    sim::Budgets,
    why::Verdict,
};
use npc_senses_tests::{RandomLevel, Stage, TICK};
use rand::RngExt;

const POINTS: [&str; 6] = ["flush", "firecracker", "stench", "teapot", "teapot_crash", "body"];

/// How often each kind of subject was and was not noticed, so that no case goes untried.
type Tally = HashMap<(&'static str, bool), usize>;

struct Trial {
    level: RandomLevel,
    stage: Stage,
    perceivers: Vec<Entity>,
    players: Vec<(Entity, Vec3)>,
    /// Each perceiver and point for which `Noticed` has been sent.
    announced: HashSet<(Entity, Entity)>,
}

impl Trial {
    fn new(seed: u64, rays: usize) -> Self {
        let mut level = RandomLevel::new(seed, 30.0, 14);
        let mut stage = level.stage();
        stage.seed(seed).settle().world().resource_mut::<Budgets>().sight_rays = rays;
        let mut perceivers = Vec::new();
        for _ in 0..3 {
            let (guard, watcher) = (level.clear_place(), level.clear_place());
            perceivers.push(stage.character(Guard::default(), guard, level.direction()));
            perceivers.push(stage.character(Perceiver::default(), watcher, level.direction()));
        }
        let players = ["footsteps", "stench"].map(|trail| {
            let player = (Perceivable::default(), Emitter::of(trail));
            (stage.character(player, level.clear_place(), Vec3::Z), level.clear_place())
        });
        Self { level, stage, perceivers, players: players.into(), announced: default() }
    }

    fn stir(&mut self) {
        let Self { level, stage, .. } = self;
        for (player, goal) in &mut self.players {
            let next = stage.position_of(*player).move_towards(*goal, 3.0 * TICK);
            stage.teleport(*player, next);
            if next == *goal {
                *goal = level.clear_place();
                stage.get_mut::<Perceivable>(*player).concealed = level.rng.random_bool(0.2);
            }
        }
        let someone = self.perceivers[level.rng.random_range(0..self.perceivers.len())];
        let point =
            Interest::at(POINTS[level.rng.random_range(0..POINTS.len())], level.clear_place());
        match level.rng.random_range(0..400) {
            0..10 => _ = stage.point(point),
            10 => _ = stage.point(point.told_to(someone)),
            11 => stage.get_mut::<Perceiver>(someone).blind_for(0.5),
            12 => stage.get_mut::<Perceiver>(someone).deafen_for(1.0),
            _ => {}
        }
    }

    fn check(&mut self, tally: &mut Tally) {
        let Self { level, stage, .. } = self;
        let noticed: Vec<_> = stage.messages::<Noticed>().map(|m| (m.perceiver, m.point)).collect();
        let spotted: Vec<_> =
            stage.messages::<Spotted>().map(|m| (m.perceiver, m.target)).collect();
        stage.forget::<Noticed>().forget::<Spotted>();
        self.announced.extend(&noticed);
        let perceivers = self.perceivers.clone();
        let answers = stage.ask(
            move |why: Why, subjects: Query<Entity, Or<(With<Perceivable>, With<InterestPoint>)>>| {
                let pairs = perceivers.iter().flat_map(|&one| subjects.iter().map(move |it| (one, it)));
                pairs.map(|(one, it)| (one, it, why.explain(one, it))).collect::<Vec<_>>()
            },
        );
        let world = stage.app.world();
        for (perceiver, subject, answer) in answers {
            let pair = (perceiver, subject);
            let context = || format!("at {:.3} s: {answer}", stage.now());
            let kind = if let Some(point) = world.get::<InterestPoint>(subject) {
                let lead = stage.get::<Leads>(perceiver).iter().find(|lead| {
                    lead.point.entity == subject
                        || (lead.incident, lead.def) == (point.incident(), point.def())
                });
                let in_mind = lead.is_some_and(|lead| lead.point.entity == subject);
                let older_part = lead.is_some_and(|lead| lead.point.id > *stage.get(subject));
                let ever_announced = self.announced.contains(&pair);
                let expected = in_mind || older_part && ever_announced;
                assert_eq!(answer.noticed, expected, "{}", context());
                assert!(!answer.noticed || ever_announced, "no message {}", context());
                // An incident can be closed on the very tick that someone else notices it.
                let explained = answer.noticed || answer.verdict == Verdict::AlreadyInspected;
                assert!(explained || !noticed.contains(&pair), "a message {}", context());
                match world.resource::<Defs>().of::<InterestDef>().get(point.def()).kind {
                    InterestKind::Noise => "noise",
                    InterestKind::Smell => "smell",
                    _ => "visual",
                }
            } else {
                assert_eq!(answer.noticed, stage.sees(perceiver, subject), "{}", context());
                assert!(answer.noticed || !spotted.contains(&pair), "spotted {}", context());
                let fresh = world.resource::<SightLoad>().waiting == 0;
                if fresh && matches!(answer.verdict, Verdict::Blocked { .. }) {
                    let eye = stage.get::<Eye>(perceiver).position();
                    let mut samples =
                        stage.get::<Perceivable>(subject).samples_at(stage.get(subject));
                    assert!(
                        samples.any(|sample| level.blocks(eye, sample)),
                        "no box {}",
                        context()
                    );
                }
                *tally.entry(("spotted", spotted.contains(&pair))).or_default() += 1;
                "target"
            };
            *tally.entry((kind, answer.noticed)).or_default() += 1;
        }
    }
}

/// Returns the longest wait for rays, in seconds.
fn agree_over(seeds: std::ops::Range<u64>, rays: usize) -> f32 {
    let (mut tally, mut worst_delay) = (Tally::new(), 0.0_f32);
    for seed in seeds {
        println!("seed {seed}");
        let mut trial = Trial::new(seed, rays);
        for _ in 0..(12.0 / TICK) as u32 {
            trial.stir();
            trial.stage.tick();
            trial.check(&mut tally);
        }
        worst_delay = worst_delay.max(trial.stage.world().resource::<SightLoad>().worst_delay);
    }
    println!("{tally:?}");
    assert!(tally.len() == 10 && tally.values().all(|count| *count >= 10), "{tally:?}");
    worst_delay
}

#[test]
fn explanations_agree_with_what_is_noticed() {
    assert_eq!(agree_over(0..6, 10_000), 0.0);
}

#[test]
fn explanations_agree_when_rays_run_short() {
    assert!(agree_over(6..12, 2) > 4.0 * TICK);
}

#[test]
#[ignore = "takes a minute or two"]
fn explanations_agree_over_many_levels() {
    agree_over(100..150, 10_000);
    agree_over(150..200, 2);
}
