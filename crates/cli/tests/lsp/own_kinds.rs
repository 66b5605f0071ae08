//! A game's own kinds of def, conditions and activities, known from the file that it writes.

use std::{collections::BTreeMap, fs};

use bevy::prelude::*;
use bevy_npc_senses::{
    brain::*,
    defs::{DefName, Defs, DefsAppExt, DefsPlugin, Interval, def_kind, documented, named},
    interest::InterestDef,
    scenario::headless_app,
    schedule::TimeOfDay,
};
use serde::{Deserialize, Serialize};

use crate::editor::{Editor, NONE};

const SCHEMA: &str = "assets/defs/npc-senses.schema.ron";
const FILE: &str = "assets/defs/a.defs.ron";
const GOOD: &str = r#"(
    bells: {"church": (inherit: "hand_bell", range: 80, tune: Then([Peal(3), Toll(gap: 2)]), hours: [("06:00", 2)])},
    brains: {"monk": (states: {"A": (does: Spin(rate: 3), rules: [(when: Not(AmmoUnder(3)), to: "A")])})},
    layers: {"fog": (bells: {"*": (range: Times(0.5))})},
)"#;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
enum Tune {
    Then(Vec<Tune>),
    Silence,
    Peal(u8),
    Toll { gap: f32, count: Option<u32> },
}

def_kind! {
    /// Something that rings.
    struct BellDef in "bells" {
        /// Metres over which it is heard.
        range: f32 = 10.0 => 0.1..=100.0,
        /// Kilograms.
        weight: f32 = 1.0 => 0.0..=f32::INFINITY,
        /// Seconds between strokes.
        pause: (f32, f32) = (1.0, 2.0) => Interval(0.0..=9.0),
        /// The noise that it makes.
        noise: Option<DefName> = None => named::<InterestDef>(),
        /// What it plays.
        tune: Tune = Tune::Silence,
        /// When it strikes, and how often.
        hours: Vec<(TimeOfDay, u8)> = Vec::new(),
        /// Where each rope hangs.
        ropes: BTreeMap<String, Vec3> = BTreeMap::new(),
    }
}

documented! {
    #[derive(Deserialize)]
    enum Supplies {
        /// It has fewer rounds than this.
        AmmoUnder(u32),
    }
}

impl BrainCondition for Supplies {
    fn holds(&self, me: &Situation) -> bool {
        let Self::AmmoUnder(least) = self;
        me.elapsed() > *least as f32
    }
}

def_kind! {
    /// Turns on the spot.
    struct SpinConfig in "Spin" {
        /// Degrees a second.
        rate: f32 = 90.0 => 0.0..=720.0,
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Spin;

impl BrainActivity for Spin {
    type Config = SpinConfig;
}

/// A game that has started once, and so has written its schema.
fn game(editor: &Editor) -> App {
    let mut app = headless_app(1);
    app.add_plugins(SchemaPlugin::in_folder(editor.path("assets/defs")))
        .insert_resource(DefsPlugin::default().and_files(["tower.rules.ron"]))
        .add_def_kind::<BellDef>()
        .add_built_in_defs("built-in bells", r#"(bells: {"hand_bell": (range: 3)})"#)
        .add_conditions::<Supplies>()
        .add_def_docs::<Supplies>()
        .add_activity::<Spin, _>(|| {});
    app.world_mut().run_schedule(PostStartup);
    app
}

#[test]
fn check_and_the_server_know_them_once_the_game_has_started() {
    let scenario = format!("(defs: {GOOD})");
    let mut editor = Editor::with(&[(FILE, GOOD), ("assets/scenarios/a.scenario.ron", &scenario)]);
    assert!(!editor.check("assets").1);
    assert_ne!(editor.open_saved(FILE).faults(FILE), NONE);
    _ = game(&editor);
    editor.receive();
    assert_eq!(editor.faults(FILE), NONE);
    for path in ["assets", FILE, "assets/scenarios"] {
        let (printed, passed) = editor.check(path);
        assert!(passed, "{printed}");
    }
    let json: serde_json::Value =
        serde_json::from_str(&editor.check("--json assets/defs").0).unwrap();
    assert_eq!(json["bells"]["church"]["range"], 80.0);
    assert_eq!(json["bells"]["hand_bell"]["tune"], "Silence");
    assert!(!fs::read_to_string(editor.path(SCHEMA)).unwrap().contains("guard"));
}

#[test]
fn their_faults_are_those_that_the_game_finds() {
    let mut editor = Editor::with(&[]);
    let mut app = game(&editor);
    for (right, wrong) in [
        ("range: 80", "rang: 80"),
        ("range: 80", "range: 0.09"),
        ("range: 80", "range: \"far\""),
        ("range: 80", "weight: true"),
        ("range: 80", "pause: (3, 2)"),
        ("range: 80", "pause: (3)"),
        ("range: 80", "noise: \"flash\""),
        ("range: 80", "ropes: {\"a\": (1, 2, x)}"),
        ("hand_bell", "handbell"),
        ("Peal(3)", "Peel(3)"),
        ("Peal(3)", "Peal(300)"),
        ("gap: 2", "count: 2"),
        ("gap: 2", "gap: 2, cont: 1"),
        ("\", 2)", "\", 2.5)"),
        ("Times(0.5)", "Times(2)"),
        ("Spin(", "Spn("),
        ("rate: 3", "rate: 721"),
        ("rate: 3", "rat: 3"),
        ("AmmoUnder", "AmoUnder"),
        ("AmmoUnder(3)", "AmmoUnder(-3)"),
        ("AmmoUnder(3)", "AmmoUnder"),
    ] {
        let text = GOOD.replace(right, wrong);
        let faults =
            app.world_mut().resource_mut::<Defs>().load("", &text).unwrap_err().to_string();
        let expected: Vec<_> = faults.lines().map(|line| &line[1..]).collect();
        assert_eq!(editor.open(FILE, &text).faults(FILE), expected, "{wrong}");
    }
}

#[test]
fn they_complete_and_hover() {
    let mut editor = Editor::with(&[]);
    _ = game(&editor);
    for (text, wanted) in [
        (r#"(bells: {"a": (inherit: "|"#, "hand_bell"),
        (r#"(bells: {"a": (noise: "|"#, "flush"),
        (r#"(bells: {"a": (tune: Then([Toll(|"#, "gap"),
        (r#"(brains: {"a": (rules: [(when: Not(|"#, "AmmoUnder"),
        (r#"(brains: {"a": (states: {"A": (does: Spin(|"#, "rate"),
    ] {
        assert!(editor.offers(FILE, text).contains(&wanted.to_owned()), "{text}");
    }
    for (word, wanted) in
        [("range", "is heard"), ("AmmoUnder", "fewer rounds"), ("Spin", "on the spot")]
    {
        assert!(editor.hover(FILE, &GOOD.replacen(word, &format!("|{word}"), 1)).contains(wanted));
    }
}

#[test]
fn a_file_that_the_game_loads_by_name_holds_defs() {
    let rules = "assets/tower.rules.ron";
    let mut editor =
        Editor::with(&[(FILE, GOOD), (rules, r#"(bells: {"b": (inherit: "church", range: 0)})"#)]);
    _ = game(&editor);
    let fault = "1:42: `range` in \"b\" must be from 0.1 to 100, not 0";
    assert_eq!(editor.open_saved(rules).faults(rules), [fault]);
    assert_eq!(editor.check("assets/defs").0, format!("{rules}:{fault}\n"));
}

#[test]
fn a_broken_schema_is_named_with_its_line() {
    let mut editor = Editor::with(&[(FILE, GOOD)]);
    _ = game(&editor);
    let schema = fs::read_to_string(editor.path(SCHEMA)).unwrap();
    for (right, wrong, cause) in [
        ("version: 1", "version: 2, extras: []", "newer than this build reads"),
        ("shape: F32", "shape: F31", "unknown value `F31`"),
        ("kinds: [", "kinds [", "expected"),
    ] {
        editor.write(SCHEMA, &schema.replacen(right, wrong, 1));
        let place =
            format!("{SCHEMA}:{}:", schema.lines().position(|it| it.contains(right)).unwrap() + 1);
        let (printed, passed) = editor.check("assets");
        assert!(!passed && printed.starts_with(&place) && printed.contains(cause), "{printed}");
        assert!(editor.open_saved(FILE).faults(FILE)[0].contains(cause));
        assert_eq!(editor.faults(SCHEMA).len(), 1);
    }
}
