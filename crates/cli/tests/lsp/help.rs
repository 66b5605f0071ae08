//! Completion, hover and go to definition.

use std::fs;

use bevy_npc_senses::{
    brain::whole_schema,
    defs::Defs,
    scenario::{headless_app, level_shape, library_docs, scenario_shape},
};
use bevy_npc_senses_defs::Shape;
use serde_json::json;

use crate::editor::{Editor, NONE, repository};

const OTHERS: &str = r#"(
    interests: {"thud": (notice_radius: 4), "bed": (inherit: "usable_prop", need: "sleep")},
    places: {"shade": ()},
    brains: {"cat": (states: {"Doze": (does: Wait)}), "owl": (states: {"Perch": (does: Wait)})},
    layers: {"easy": ()},
)"#;
const YARD: &str = r#"(doors: [(name: "gate", center: (0, 1, 0), size: (1, 2, 1))])"#;

fn editor() -> Editor {
    Editor::with(&[("defs/others.defs.ron", OTHERS), ("yard.level.ron", YARD)])
}

/// Each case is a text, what it must be offered, and what it must not.
fn assert_offers(file: &str, start: &str, cases: &[(&str, &str, &str)]) {
    let mut editor = editor();
    for (text, wanted, unwanted) in cases {
        let offers = editor.offers(file, &format!("{start}{text}"));
        let has = |label: &str| offers.iter().any(|it| it == label);
        assert!(wanted.split(' ').all(has) && !unwanted.split(' ').any(has), "{text}: {offers:?}");
    }
}

#[test]
fn defs_complete_while_half_typed() {
    assert_offers(
        "defs/a.defs.ron",
        "(",
        &[
            ("|", "interests brains layers version", "kind"),
            (
                r#"interests: {"a": (priority: 1, not|"#,
                "notice_radius inherit",
                "priority run_speed",
            ),
            ("interests: {\"a\": (\n|\npriority: 1)})", "kind", "priority"),
            ("interests: {\"a\": (kind: |\npriority: 1)})", "Noise Visual", "kind"),
            (r#"interests: {"a": (inherit: "|), "b": ()})"#, "thud flush b", "a guard"),
            (r#"interests: {"a": (priority: 1, "b": (inherit: Some("|"))})"#, "a thud", "b"),
            (r#"guards: {"a": (senses: |)})"#, "guard None", "thud"),
            (r#"guards: {"a": (armed: |)})"#, "true false", "None"),
            (r#"guards: {"|"})"#, "watchman", "thud"),
            (r#"perceivers: {"a": (zones: [Cone(|)])})"#, "range degrees", "zones"),
            (r#"places: {"a": (prefer: [(HiddenFrom(|), 1)])})"#, "Enemy Me", "Dark"),
            (r#"schedules: {"a": (day: [("06:00", "|")])})"#, "sleep post", "thud"),
            (r#"layers: {"a": (guards: {"|": ()})})"#, "* guard", "easy"),
            (r#"layers: {"a": (guards: {"*": (aim_time: |)})})"#, "Times", "aim_time"),
        ],
    );
}

#[test]
fn brains_complete() {
    assert_offers(
        "defs/a.defs.ron",
        r#"(brains: {"b": (inherit: "cat", states: {"Run": (does: Flee), "#,
        &[
            (r#"}, start: "|""#, "Run Doze", "Perch"),
            (r#"}, def: "|""#, "captain wolf", "thud"),
            (r#""A": (|"#, "does runs rules instead", "when"),
            (r#""A": (does: |"#, "GoTo Wait UseCover", "Done"),
            (r#""A": (does: GoTo(|"#, "to speed", "seconds"),
            (r#""A": (does: GoTo(to: Place("|"#, "shade cover_spot", "Run"),
            (r#""A": (runs: "|"#, "owl gunman", "Run"),
            (r#""A": (rules: [(when: All([Done, Not(Any([|"#, "SeesEnemy Not LeaderHides", "Wait"),
            (r#""A": (rules: [(when: Not(In(["|"#, "A Doze", "Perch"),
            (r#""A": (rules: [(when: Done, then: [|"#, "GiveUpTask", "Done"),
            (r#""A": (rules: [(when: Done, to: "|")]), "Z": ()"#, "A Z Run Doze", "Perch"),
        ],
    );
}

#[test]
fn scenarios_and_levels_complete() {
    let start = r#"(defs: ["defs/others.defs.ron", (guards: {"lazy": ()})], level: "yard.level.ron",
        actors: [(name: "ann", kind: Guard, at: (0, 0, 0)), "#;
    assert_offers(
        "a.scenario.ron",
        start,
        &[
            ("(kind: |", "Guard Player", "ann"),
            (r#"(def: "|", kind: Guard)"#, "lazy captain", "wolf thud"),
            (r#"(brain: "|"#, "cat", "lazy"),
            ("], timeline: [(1, |", "Emit SetDoor", "Noticed"),
            (r#"], timeline: [(1, SetDoor(name: "|"#, "gate", "ann"),
            (r#"], timeline: [(1, Kill(name: "|"#, "ann", "gate"),
            (r#"], timeline: [(1, SetLayer(name: "|"#, "easy", "ann"),
            (r#"], expect: [Not(Noticed(def: "|"#, "thud", "ann"),
        ],
    );
    assert_offers(
        "a.scenario.ron",
        "(",
        &[
            (r#"defs: "defs/|"#, "defs/others.defs.ron", "yard.level.ron"),
            (r#"defs: (interests: {"a": (inherit: "|"#, "flush", "thud"),
        ],
    );
    assert_offers(
        "a.level.ron",
        "(",
        &[("doors: [(state: |", "Locked", "Glass"), (r#"props: [(def: "|"#, "bed", "cat")],
    );
}

#[test]
fn a_completion_replaces_the_word_and_adds_what_is_missing() {
    let mut editor = editor();
    for (fields, label, whole) in [
        ("prio|", "priority", "priority: "),
        ("pr|o: 1", "priority", "priority: 1"),
        ("inherit: |", "thud", r#"inherit: "thud""#),
        (r#"inherit: "t|x""#, "thud", r#"inherit: "thud""#),
        (r#"inherit: "th|"#, "thud", r#"inherit: "thud""#),
    ] {
        let text = |fields: &str| format!(r#"(interests: {{"🐑": ({fields})}})"#);
        let items = editor.at("completion", "defs/a.defs.ron", &text(fields));
        let edit =
            &items.as_array().unwrap().iter().find(|it| it["label"] == label).unwrap()["textEdit"];
        let at = |end: &str| edit["range"][end]["character"].as_u64().unwrap() as usize;
        let mut units: Vec<_> = text(fields).replace('|', "").encode_utf16().collect();
        units.splice(at("start")..at("end"), edit["newText"].as_str().unwrap().encode_utf16());
        assert_eq!(String::from_utf16(&units).unwrap(), text(whole));
    }
    assert_eq!(editor.offers("defs/a.defs.ron", "( // a comment|\n)"), NONE);
}

#[test]
fn hover_gives_the_documentation() {
    let mut editor = editor();
    for (text, wanted) in [
        (r#"(places: {"a": (rad|ius: 1)})"#, &["Metres from that", "0.5 to 200", "`10.0`"][..]),
        (r#"(places: {"a": (must: [Da|rk])})"#, &["1 in the dark"]),
        (r#"(interests: {"a": (inherit: "th|ud")})"#, &["others.defs.ron:2", "notice_radius: 4"]),
        (r#"(interests: {"a": (inherit: "fl|ush")})"#, &["built in"]),
        (r#"(brains: {"a": (rules: [(when: Not(Sees|Enemy"#, &["An enemy is in sight"]),
        (r#"(brains: {"a": (states: {"A": (does: Go|To"#, &["Walks somewhere"]),
    ] {
        let shown = editor.hover("defs/a.defs.ron", text);
        assert!(wanted.iter().all(|it| shown.contains(it)), "{text}: {shown}");
    }
}

#[test]
fn definitions_are_found_across_files() {
    let mut editor = editor();
    for (file, text, home, line) in [
        (
            "defs/a.defs.ron",
            r#"(interests: {"a": (inherit: "b|ed")})"#,
            "defs/others.defs.ron",
            r#""bed": (inh"#,
        ),
        (
            "defs/a.defs.ron",
            r#"(brains: {"a": (inherit: "owl", start: "P|erch""#,
            "defs/others.defs.ron",
            r#""Perch""#,
        ),
        (
            "a.scenario.ron",
            r#"(level: "yard.level.ron", timeline: [(1, SetDoor(name: "g|ate""#,
            "yard.level.ron",
            r#""gate""#,
        ),
        ("a.scenario.ron", r#"(level: "ya|rd.level.ron")"#, "yard.level.ron", "(doors"),
        (
            "a.scenario.ron",
            r#"(actors: [(name: "ann"), (leader: "a|nn")])"#,
            "a.scenario.ron",
            r#""ann"), ("#,
        ),
    ] {
        let (path, found) = editor.definition(file, text);
        assert!(path == editor.path(home) && found.starts_with(line), "{text}: {path:?} {found}");
    }
    let (_, built_in) =
        editor.definition("defs/a.defs.ron", r#"(guards: {"a": (inherit: "cap|tain")})"#);
    assert!(built_in.starts_with(r#""captain": (inherit"#), "{built_in}");
    assert_eq!(
        editor.at("definition", "defs/a.defs.ron", r#"(guards: {"a": (inherit: "th|ud")})"#),
        json!(null)
    );
}

/// Levels, scenarios and brains are partly read by hand, so their shapes could fall behind.
#[test]
fn every_field_in_the_projects_files_is_known() {
    let mut editor = Editor::with(&[]);
    let mut count = 0;
    for file in [
        "tests/fixtures/version-2/every-field.defs.ron",
        "tests/fixtures/version-2/every-field.level.ron",
        "tests/fixtures/version-2/every-field.scenario.ron",
        "tests/behaviour/everything.scenario.ron",
        "tests/behaviour/town/market.scenario.ron",
    ] {
        let (name, text) = (
            file.rsplit('/').next().unwrap(),
            fs::read_to_string(repository().join(file)).unwrap(),
        );
        editor.open(name, &text);
        for (colon, _) in text.match_indices(": ") {
            let before = &text[..colon];
            let is_in_comment = before.rsplit('\n').next().unwrap().contains("//");
            if before.ends_with(|it: char| it.is_alphanumeric()) && !is_in_comment {
                let hover = editor.ask_after("hover", name, before);
                assert!(!hover.is_null(), "{file}: {:?}", before.lines().last());
                count += 1;
            }
        }
    }
    assert!(count > 300, "{count}");
}

#[test]
fn every_condition_activity_and_list_has_documentation() {
    fn undocumented(shape: &Shape, found: &mut Vec<String>) {
        match shape {
            Shape::Option(inner) | Shape::List(inner) | Shape::Map(_, inner) => {
                undocumented(inner, found)
            }
            Shape::Tuple(_, items) => items.iter().for_each(|it| undocumented(it, found)),
            Shape::Any => found.push("a type that cannot be followed".into()),
            _ => {}
        }
        // A variant's comment covers its fields, and that of the field `step` covers the steps.
        let is_covered = shape.rust_type().is_empty() || shape.rust_type().ends_with("Step");
        for member in shape.members() {
            if member.doc.is_empty() && !is_covered {
                found.push(format!("{}::{}", shape.rust_type(), member.name));
            }
            undocumented(&member.shape, found);
        }
    }
    let kinds = whole_schema(headless_app(1).world().resource::<Defs>()).kinds;
    let mut found = Vec::new();
    for mut shape in [Shape::fields(kinds), level_shape(), scenario_shape(Shape::Unit)] {
        shape.document(&library_docs());
        undocumented(&shape, &mut found);
    }
    assert_eq!(found, NONE);
}
