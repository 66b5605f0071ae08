//! Restricted ground, with several trespassers and with servants.

use bevy_npc_senses::prelude::*;

use super::*;

const STRIP: &str = r#"areas: [(center: (0, 1, -8), size: (14, 3, 3), restricted_to: ["guards"])]"#;
const ANN: &str = r#"(name: "ann", kind: Guard, def: "watchman", at: (0, 0, 0))"#;

#[test]
fn each_trespasser_has_a_warning_and_a_time_of_its_own() {
    let actors = &format!(
        r#"{ANN}, (name: "first", kind: Player, faction: "animals", at: (0, 0, -8)),
        (name: "second", kind: Player, faction: "animals", at: (25, 0, 25))"#
    );
    let comes = r#"(6.5, Teleport(name: "second", to: (0.8, 0, -9)))"#;
    for timeline in [comes, &format!(r#"{comes}, (7, Teleport(name: "first", to: (25, 0, -25)))"#)]
    {
        let story = Story { level: STRIP, actors, timeline, ..default() };
        let stage = story.play(15.0);
        let [first, second] = ["first", "second"].map(|it| stage.when(&format!("warns {it}")));
        let (stays, warned) = if timeline == comes { ("first", first) } else { ("second", second) };
        let turned = stage.when(&format!("spots {stays}")) - warned;
        assert!(second > 6.5 && (5.0..5.2).contains(&turned), "{}", told(&stage));
        assert!(stage.when("ann fires") > warned + 5.0);
        story.assert_saves_repeat(13.0);
    }
}

#[test]
fn a_servant_goes_round_restricted_ground_and_a_guard_straight_over_it() {
    for (kind, widest) in [("Civilian", 1.5..2.2), ("Guard", 0.0..0.1)] {
        let actors =
            &format!(r#"(name: "it", kind: {kind}, at: (-12, 0, -8), patrol: [(12, 0, -8)])"#);
        let mut stage = Story { level: STRIP, actors, ..default() }.begin();
        let (walker, mut aside) = (stage.named("it"), 0.0f32);
        stage.run_until(22.0, |stage| {
            aside = aside.max((stage.position_of(walker).z + 8.0).abs());
            stage.position_of(walker).x > 11.9
        });
        assert!(widest.contains(&aside), "{kind}: {aside}");
    }
}

#[test]
fn one_who_is_warned_leaves_and_a_friend_who_cannot_is_let_be() {
    for (who, leaves) in [
        ("kind: Civilian", true),
        (r#"kind: Civilian, faction: "animals""#, true),
        (r#"kind: Player, faction: "household""#, false),
    ] {
        let actors = &format!(r#"{ANN}, (name: "it", {who}, at: (0, 0, -8.5))"#);
        let story = Story { level: STRIP, actors, ..default() };
        let mut stage = story.play(40.0);
        let (ann, it) = (stage.named("ann"), stage.named("it"));
        assert_eq!(stage.times("warns it").len(), 1, "{}", told(&stage));
        stage.never("Combat");
        assert_eq!((stage.position_of(it).z + 8.0).abs() > 1.5, leaves, "{who}");
        assert_eq!(stage.state_of::<GuardState>(ann), GuardState::Routine);
        story.assert_saves_repeat(14.0);
    }
}

#[test]
fn a_servant_in_flight_runs_over_restricted_ground() {
    let actors = r#"(name: "eve", kind: Civilian, at: (0, 0, -14)), (name: "thief", kind: Player, at: (0, 0, -19)),
        (name: "ann", kind: Guard, at: (0, 0, 0), facing: (0, 0, 1))"#;
    let mut stage = Story { level: STRIP, actors, ..default() }.begin();
    let eve = stage.named("eve");
    stage.run_until(6.0, |stage| apart(stage.position_of(eve), at(0.0, -8.0)) < 1.0);
}

#[test]
fn a_moment_out_of_sight_earns_no_fresh_warning() {
    let actors =
        &format!(r#"{ANN}, (name: "thief", kind: Player, faction: "animals", at: (0, 0, -8))"#);
    let timeline = r#"(5, Teleport(name: "thief", to: (0, 0, 200))), (8, Teleport(name: "thief", to: (0, 0, -8)))"#;
    let stage = Story { level: STRIP, actors, timeline, ..default() }.play(12.0);
    let warnings = stage.times("warns thief");
    assert!(matches!(warnings[..], [time] if time < 5.0), "{}", told(&stage));
    assert!(stage.when("spots thief") < warnings[0] + 5.5, "{}", told(&stage));
}
