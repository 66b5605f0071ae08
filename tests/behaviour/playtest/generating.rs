//! The games are varied, repeatable and fair.

use npc_senses_tests::playtest::*;

#[test]
fn a_seed_always_gives_the_same_game_and_its_file_reads_back() {
    let text = generate(7).to_text();
    assert_eq!(generate(7).to_text(), text);
    assert_ne!(generate(8).to_text(), text);
    assert_eq!(Plan::parse(&text).unwrap().to_text(), text);
}

#[test]
fn two_hundred_games_have_some_of_everything() {
    let games: Vec<_> = (0..200).map(|seed| generate(seed).to_text()).collect();
    let level = ["ramp", "screen", "Glass", "state: Open", "state: Closed", "state: Locked"];
    let cast = ["keys:", "patrol:", "def: \"sentry", "def: \"sword", "Gunman"];
    let timeline = ["footsteps", "Walk", "Hit", "Kill", "SetDoor", "Teleport(name: \"crate"];
    let brains = ["brain: \"coward", "brain: \"soldier", "brain: \"hunter", "def: \"hound"];
    let snags = ["Veil", "Soundproof", "broken", "restricted_to", "Injure(", "KnockOut"];
    let count = |parts: &[&str]| {
        games.iter().filter(|game| parts.iter().all(|part| game.contains(part))).count()
    };
    for ingredient in level.into_iter().chain(cast).chain(timeline).chain(brains).chain(snags) {
        assert!(count(&[ingredient]) >= 10, "only {} have {ingredient}", count(&[ingredient]));
    }
    assert!(count(&["ambient", "links:", "dynamic", "brain: "]) >= 2, "features never meet");
}

#[test]
fn players_keep_out_of_walls_and_rounds_are_on_clear_ground() {
    for seed in 0..30 {
        let mut plan = generate(seed);
        plan.seconds = plan.may_end_after.unwrap();
        assert!(play(&plan).is_fair(), "seed {seed}");
    }
}

#[test]
fn the_playtesters_shortcuts_change_nothing() {
    let moves_things = |plan: &Plan| {
        ["Teleport(name: \"crate", "SetDoor"].iter().all(|action| plan.to_text().contains(action))
    };
    for plan in (0..).map(generate).filter(moves_things).take(4) {
        assert!(play(&plan).frames == play_in_full(&plan).frames, "seed {}", plan.seed);
    }
}
