//! A failure is cut down to what it needs.

use bevy_npc_senses::scenario::Scenario;
use npc_senses_tests::{headless_app, playtest::*};

/// Stands in for a bug, as it will never be mended.
const GUNFIRE: Check = Check {
    kind: "gunfire",
    find: |run| run.shots.first().map(|shot| (shot.tick, format!("{} fires", run.name(shot.by)))),
};

#[test]
fn a_game_with_gunfire_shrinks_to_a_file_with_one_shooter_and_one_target() {
    let is_busy = |plan: &Plan| plan.actors.len() >= 4 && plan.level.boxes.len() >= 10;
    let game =
        (0..100).map(generate).find(|plan| is_busy(plan) && GUNFIRE.run(&play(plan)).is_some());
    let folder = tempfile::tempdir().unwrap();
    let campaign = Campaign { checks: vec![GUNFIRE], ..Campaign::new(folder.path()) };
    let failures = campaign.run(&[("busy".to_owned(), game.unwrap())]);

    let file = failures[0].file.as_ref().unwrap();
    assert!(file.ends_with("gunfire-busy.scenario.ron"));
    Scenario::open(file, &mut headless_app(1).world_mut().resource_mut()).unwrap();
    let text = std::fs::read_to_string(file).unwrap();
    let small = Plan::parse(&text).unwrap();
    assert!(text.starts_with(&format!("// {}\n", GUNFIRE.run(&play(&small)).unwrap())), "{text}");
    assert_eq!(small.actors.len(), 2, "{text}");
    assert!(
        small.level.boxes.len() <= 4 && small.timeline.len() <= 3 && small.seconds <= 25.0,
        "{text}"
    );
}

#[test]
fn a_step_is_kept_if_without_it_a_player_would_walk_through_a_wall() {
    let round_the_wall = r#"(
        seconds: 10,
        level: (boxes: [(center: (0, -0.5, 0), size: (12, 1, 12)), (name: "wall", center: (0, 1.5, 0), size: (4, 3, 0.2))]),
        actors: [(name: "player", kind: Player, at: (0, 0, 2))],
        timeline: [
            (0.5, Emit(def: "flush", at: (0, 0, 4))),
            (1, Walk(name: "player", to: (5, 0, 0), speed: 8)),
            (2, Walk(name: "player", to: (0, 0, -2), speed: 8)),
        ],
    )"#;
    let behind_the_wall = Check {
        kind: "behind",
        find: |run| {
            let player = run.players().next().filter(|_| run.plan.level.boxes.len() == 2)?;
            let tick = (0..run.frames.len()).find(|&tick| run.position(player, tick).z <= -2.0)?;
            Some((tick, "it is there".to_owned()))
        },
    };
    let (small, _) = shrink(&Plan::parse(round_the_wall).unwrap(), &behind_the_wall).unwrap();
    assert!(matches!(small.timeline[..], [(_, Action::Walk { .. }), (_, Action::Walk { .. })]));
    assert_eq!(small.seconds, 4.0);
}

#[test]
fn a_game_that_panics_is_reported_and_the_rest_are_played() {
    let mut broken = generate(0);
    broken.actors[0].def = Some("nobody".to_owned());
    let (folder, games) =
        (tempfile::tempdir().unwrap(), [broken, Plan::parse(super::judging::DUEL).unwrap()]);
    let campaign =
        Campaign { checks: vec![GUNFIRE], threads: 2, shrink: 0, ..Campaign::new(folder.path()) };
    let failures = campaign.run(&games.map(|plan| (String::new(), plan)));
    assert_eq!(
        failures.iter().map(|failure| failure.finding.kind).collect::<Vec<_>>(),
        ["panic", "gunfire"]
    );
}
