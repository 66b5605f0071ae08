//! Mistakes in scenarios, each beside the level in which it is mended.

use bevy::prelude::*;

use super::yard::audit_of;

/// On a floor with a terrace 3 m high, from x = 0 to 8.
fn mistakes(boxes: &str, level: &str, ann: &str) -> Vec<String> {
    let text = format!(
        r#"(defs: (schedules: {{"smith": (day: [("06:00", "work"), ("12:00", "free")])}}),
        level: (boxes: [(center: (0, -0.5, 0), size: (24, 1, 24)), (name: "terrace", center: (4, 1.5, 0), size: (8, 3, 12)), {boxes}],
        {level}),
        actors: [(name: "ann", at: (-6, 0, -4), {ann})])"#
    );
    audit_of(&text, &default()).mistakes.iter().map(ToString::to_string).collect()
}

#[track_caller]
fn assert_only(found: Vec<String>, line: u32, words: &str) {
    let is_it = |it: &String| it.starts_with(&format!("yard:{line}:")) && it.contains(words);
    assert!(found.len() == 1 && is_it(&found[0]), "{found:#?}");
}

const GUARD: &str = "kind: Guard";
const NONE: [&str; 0] = [];
const LIFT_LINK: &str = r#"links: [(from: (-2.5, 0, -4), to: (0.5, 3, -4), kind: "lift")]"#;

fn lift(moves: &str) -> String {
    format!(r#"(name: "car", center: (-1.05, -0.05, -4), size: (2, 0.2, 2), moves: ({moves}))"#)
}

#[test]
fn a_lift_that_is_absent_stops_short_or_does_not_wait() {
    let with = |moves| mistakes(&lift(moves), LIFT_LINK, GUARD);
    assert_eq!(with("to: (-1.05, 2.9, -4)"), NONE);
    assert_eq!(with("to: (-1.05, 2.9, -4), wait: 0, called: true"), NONE);
    assert_only(mistakes("", LIFT_LINK, GUARD), 3, "has no platform to ride on");
    assert_only(
        with("to: (-1.05, 2.3, -4)"),
        3,
        "\"car\" stops 0.60 m below the landing at (0.5, 3.0, -4.0)",
    );
    assert_only(with("to: (-1.05, 3.9, -4)"), 3, "1.00 m above the landing");
    assert_only(with("to: (-3, 2.9, -4)"), 3, "2.50 m away from the landing");
    assert_only(with("to: (-1.05, 2.9, -4), wait: 0"), 3, "does not wait");
}

#[test]
fn a_link_that_ends_in_the_air() {
    let with = |y: f32| {
        let link = format!(
            r#"links: [(name: "rungs", from: (-0.5, 0, 4), to: (0.5, {y}, 4), kind: "ladder")]"#
        );
        mistakes("", &link, GUARD)
    };
    assert_eq!(with(3.0), NONE);
    assert_only(
        with(6.0),
        3,
        "the ladder \"rungs\" from (-0.5, 0.0, 4.0) to (0.5, 6.0, 4.0) ends in the air",
    );
    assert_only(with(1.5), 3, "there is no ground at (0.5, 1.5, 4.0)");
}

#[test]
fn a_panel_inside_a_wall() {
    let with =
        |x: f32| mistakes("", &format!(r#"panels: [(name: "bell", at: ({x}, 1.4, 0))]"#), GUARD);
    assert_eq!([with(-0.1), with(0.0), with(0.03)].concat(), NONE);
    assert_only(with(0.15), 3, "is inside \"terrace\"");
}

#[test]
fn a_sentry_with_a_patrol() {
    let with = |def: &str| {
        mistakes(
            "",
            "",
            &format!(r#"kind: Guard, def: "{def}", patrol: [(-6, 0, -4), (-6, 0, 4)]"#),
        )
    };
    assert_eq!(with("guard"), NONE);
    assert_only(with("sentry"), 4, "is a sentry and never walks");
}

#[test]
fn a_round_that_crosses_ground_forbidden_to_its_walker() {
    let with = |width: f32, kind: &str| {
        let area = format!(
            r#"areas: [(center: (-6, 1, 0), size: ({width}, 2, 2), restricted_to: ["guards"])]"#
        );
        mistakes("", &area, &format!("kind: {kind}, patrol: [(-6, 0, -4), (-6, 0, 4)]"))
    };
    assert_eq!([with(40.0, "Guard"), with(2.0, "Civilian")].concat(), NONE);
    assert_only(with(40.0, "Civilian"), 4, "crosses ground that is forbidden to \"household\"");
}

#[test]
fn a_schedule_that_no_prop_can_serve() {
    let with = |prop: &str| {
        mistakes("", &format!("props: [({prop})]"), r#"kind: Civilian, schedule: "smith""#)
    };
    assert_eq!(with(r#"def: "work_spot", at: (-4, 0, 4)"#), NONE);
    assert_only(
        with(r#"def: "eating_spot", at: (-4, 0, 4)"#),
        4,
        "\"work\" in its schedule \"smith\", but no prop",
    );
    assert_only(with(r#"def: "work_spot", at: (4, 3, 0)"#), 4, "but it cannot reach any prop");
}

#[test]
fn airlocks_and_lift_gates_are_no_mistakes() {
    let passage = |width: f32| {
        [-1.0, 1.0]
            .map(|side| {
                format!(
                    "(center: (-8, 1.5, {}), size: (2, 3, 1)),",
                    6.0 + side * (0.5 + width / 2.0)
                )
            })
            .concat()
    };
    for gap in [0.3, 0.7, 1.0] {
        let doors = [-8.5, gap - 8.5]
            .map(|x| format!("(center: ({x}, 1.1, 6), size: (0.1, 2.2, 1.2)),"))
            .concat();
        assert_eq!(
            mistakes(&passage(1.2), &format!("doors: [{doors}]"), GUARD),
            NONE,
            "{gap} m apart"
        );
        assert_eq!(
            mistakes(&passage(0.4), &format!("doors: [{doors}]"), GUARD).len(),
            2,
            "{gap} m apart"
        );
    }

    let (gate, car) =
        ("doors: [(center: (0.1, 4.1, -4), size: (0.1, 2.2, 1.6))],", lift("to: (-1.05, 2.9, -4)"));
    assert_eq!(mistakes(&car, &format!("{gate} {LIFT_LINK}"), GUARD), NONE);
    assert_eq!(mistakes(&car, gate, GUARD), NONE);
    assert_only(mistakes("", gate, GUARD), 3, "leads nowhere");
}
