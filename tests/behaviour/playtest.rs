//! Made-up games have nothing that a player would report. See `docs/playtesting.md`.

mod generating;
mod judging;
mod shrinking;

use std::{ops::Range, path::Path, time::Instant};

use npc_senses_tests::playtest::*;

/// Where the scenario files of failures go.
const FOLDER: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/playtest");

fn games_of(seeds: Range<u64>) -> Vec<(String, Plan)> {
    seeds.map(|seed| (format!("seed-{seed}"), generate(seed))).collect()
}

#[test]
fn a_few_made_up_games_have_no_bugs() {
    let failures = Campaign::new(FOLDER).run(&games_of(0..48));
    assert!(failures.is_empty(), "\n{}", summary(&failures));
}

fn towns_of(seeds: Range<u64>) -> Vec<(String, Plan)> {
    seeds.map(|seed| (format!("town-{seed}"), generate_town(seed))).collect()
}

#[test]
fn a_few_made_up_towns_have_no_bugs() {
    let towns = towns_of(12..36);
    let failures = Campaign::new(FOLDER).run(&towns);
    assert!(failures.is_empty(), "\n{}", summary(&failures));
    let uses_a_prop = |frame: &Frame| frame.bodies.iter().any(|it| it.prop.is_some());
    assert!(towns.iter().any(|town| play(&town.1).frames.iter().any(uses_a_prop)));
}

fn games_in(folder: &str) -> Vec<(String, Plan)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("behaviour/playtest").join(folder);
    let files = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    files.map(|file| game_in_file(file.to_str().unwrap())).collect()
}

/// Each is named for its kind of bug. Move one that is mended to `mended`.
#[test]
fn games_with_known_faults_are_expected_to_fail() {
    for (name, plan) in games_in("known_faults") {
        let (kind, _) = name.split_once('-').unwrap();
        assert!(check_named(kind).run(&play(&plan)).is_some(), "{name} is mended");
    }
}

#[test]
fn games_that_had_bugs_have_none() {
    let games = games_in("mended");
    let failures = Campaign { shrink: 0, ..Campaign::new(FOLDER) }.run(&games);
    assert!(games.len() > 8 && failures.is_empty(), "\n{}", summary(&failures));
}

#[test]
#[ignore = "it takes minutes; see docs/playtesting.md"]
fn many_made_up_games_have_no_bugs() {
    let mut campaign = Campaign::new(FOLDER);
    campaign.threads = number("PLAYTEST_THREADS").unwrap_or(campaign.threads);
    campaign.shrink = number("PLAYTEST_SHRINK").unwrap_or(0);
    if let Some(kinds) = setting("PLAYTEST_KINDS") {
        campaign.checks = kinds.split(',').map(check_named).collect();
    }
    let seeds = seeds(&setting("PLAYTEST_SEEDS").unwrap_or("0..2000".to_owned()));
    let games = match setting("PLAYTEST_FILES") {
        Some(files) => files.split_whitespace().map(game_in_file).collect(),
        None if setting("PLAYTEST_TOWNS").is_some() => towns_of(seeds),
        None => games_of(seeds),
    };
    assert!(!games.is_empty(), "there is nothing to play");

    let start = Instant::now();
    let failures = campaign.run(&games);
    println!("\n{}{} games in {:.1?}", summary(&failures), games.len(), start.elapsed());
    if let Some(seconds) = number("PLAYTEST_TRACE") {
        for failure in &failures {
            let (_, plan) = games.iter().find(|(name, _)| *name == failure.game).unwrap();
            trace(&play(plan), &failure.finding, seconds as f32);
        }
    }
    assert!(failures.is_empty(), "{} findings", failures.len());
}

/// Prints what those whom a finding names did in the seconds before it.
fn trace(run: &Recording, finding: &Finding, seconds: f32) {
    for actor in (0..run.cast.len()).filter(|&it| finding.what.contains(run.name(it))) {
        let ticks = tick_at((finding.seconds - seconds).max(0.0))..=tick_at(finding.seconds);
        for tick in ticks.step_by(4) {
            let Body { position, facing, state, walk, goal, belief, .. } = run.body(actor, tick);
            let (name, degrees) = (run.name(actor), facing.to_angle().to_degrees());
            let [goal, belief] = [goal, belief].map(|it| it.map(|it| it.to_array()));
            println!(
                "{:.2} s {name} {position:.2} {degrees:.0}° {state:?} {walk:?} {goal:.1?} {belief:.1?}",
                tick as f32 * npc_senses_tests::TICK
            );
        }
    }
}

fn setting(name: &str) -> Option<String> {
    std::env::var(name).ok()
}

fn number(name: &str) -> Option<usize> {
    setting(name).map(|text| text.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

fn seeds(text: &str) -> Range<u64> {
    let seed =
        |text: &str| text.parse().expect("PLAYTEST_SEEDS is a seed, or a range such as 0..100");
    text.split_once("..")
        .map_or_else(|| seed(text)..seed(text) + 1, |(from, to)| seed(from)..seed(to))
}

fn check_named(kind: &str) -> Check {
    let kinds: Vec<_> = CHECKS.iter().map(|check| check.kind).collect();
    let found = CHECKS.iter().find(|check| check.kind == kind);
    *found.unwrap_or_else(|| panic!("there is no kind called {kind}, only {kinds:?}"))
}

/// A relative path starts at the workspace.
fn game_in_file(file: &str) -> (String, Plan) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("").join(file);
    let text = std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{file}: {error}"));
    let plan = Plan::parse(&text).unwrap_or_else(|error| panic!("{file}:{error}"));
    (path.file_prefix().unwrap_or_default().display().to_string(), plan)
}
