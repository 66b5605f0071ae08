//! Faults as one types.

use std::fs;

use serde_json::{Value, json};

use crate::editor::{Editor, NONE, repository};

const BASE: &str = r#"(interests: {"thud": (notice_radius: 4)})"#;
const HEIR: &str = r#"(interests: {"crash": (inherit: "thud")})"#;

#[test]
fn they_are_those_of_check_at_the_same_places() {
    for (name, text) in [
        ("a.defs.ron", "(interests: {\n\"a\": (notice_raduis: 1, priority: 99, inherit: \"b\")})"),
        (
            "b.defs.ron",
            "(brains: {\"b\": (states: {\"A\": (does: Wiat,\n rules: [(when: Don, to: \"B\")])})})",
        ),
        ("c.defs.ron", "(interests: {\n\"a\": (priority: 1 kind: Noise)})"),
        ("a.level.ron", "(boxes: [\n(center: (0, 0, 0), size: (1, 0, 1))], dors: [])"),
        ("a.scenario.ron", "(actors: [],\n timeline: [(1, Kill(name: \"ann\"))])"),
    ] {
        let mut editor = Editor::with(&[(name, text)]);
        let (printed, passed) = editor.check(name);
        let expected: Vec<_> = printed.lines().map(|line| &line[name.len() + 1..]).collect();
        assert!(!passed);
        assert_eq!(editor.open_saved(name).faults(name), expected);
    }
}

#[test]
fn a_state_that_no_rule_leads_to_is_a_warning() {
    let text = r#"(brains: {"b": (states: {"A": (does: Wait), "B": (does: Wait)})})"#;
    let found = Editor::with(&[]).open("a.defs.ron", text).diagnostics("a.defs.ron");
    assert_eq!((found.len(), &found[0]["severity"]), (1, &json!(2)));
}

#[test]
fn places_count_utf_16_units_whatever_the_line_ends() {
    let mut editor = Editor::with(&[]);
    for (start, line, column) in
        [("", 0, 27), ("\u{feff}", 0, 28), ("// é\r\n\r\n", 2, 27), ("\r", 1, 27)]
    {
        let text = format!("{start}(interests: {{\"🐑é\": (/* */ prioity: 1)}})");
        let range = json!({
            "start": {"line": line, "character": column},
            "end": {"line": line, "character": column + 7},
        });
        assert_eq!(editor.open("a.defs.ron", &text).diagnostics("a.defs.ron")[0]["range"], range);
    }
}

#[test]
fn unsaved_text_counts_for_other_files_until_it_is_closed() {
    let scenario =
        r#"(defs: "defs/a.defs.ron", timeline: [(1, Emit(def: "thud", at: (0, 0, 0)))])"#;
    let files =
        [("defs/a.defs.ron", BASE), ("defs/more/b.defs.ron", HEIR), ("s.scenario.ron", scenario)];
    for has_root in [true, false] {
        let mut editor = Editor::uninitialized(&files);
        editor.initialize(if has_root { json!(editor.uri("")) } else { Value::Null });
        editor.open_saved("s.scenario.ron").open_saved("defs/a.defs.ron");
        assert_eq!(editor.faults("defs/more/b.defs.ron"), NONE);
        editor.edit("defs/a.defs.ron", "()");
        assert!(editor.faults("defs/more/b.defs.ron")[0].contains("unknown def \"thud\""));
        assert!(editor.faults("s.scenario.ron")[0].contains("called \"thud\""));
        editor.close("defs/a.defs.ron");
        assert_eq!(editor.faults("defs/more/b.defs.ron"), NONE);
        assert_eq!(editor.faults("s.scenario.ron"), NONE);
    }
}

#[test]
fn a_half_typed_file_does_not_break_those_that_use_it() {
    let mut editor = Editor::with(&[("a.defs.ron", BASE), ("b.defs.ron", HEIR)]);
    editor.open("a.defs.ron", r#"(interests: {"thud": (notice_radius: "#);
    assert_eq!(editor.faults("a.defs.ron").len(), 1);
    assert_eq!(editor.faults("b.defs.ron"), NONE);
}

#[test]
fn files_that_are_made_and_deleted_are_noticed_unasked() {
    let mut editor = Editor::with(&[]);
    assert_eq!(editor.open("b.defs.ron", HEIR).faults("b.defs.ron").len(), 1);
    editor.write("a.defs.ron", BASE);
    editor.receive();
    assert_eq!(editor.faults("b.defs.ron"), NONE);
    fs::remove_file(editor.path("a.defs.ron")).unwrap();
    editor.receive();
    assert_eq!(editor.faults("b.defs.ron").len(), 1);
    assert_eq!(editor.open("new.defs.ron", BASE).faults("b.defs.ron"), NONE);
}

#[test]
fn a_name_is_a_duplicate_only_within_one_set() {
    let names =
        ["one/defs/a.defs.ron", "two/defs/a.defs.ron", "two/a.defs.ron", "three/a.defs.ron"];
    let mut editor = Editor::with(&names.map(|name| (name, BASE)));
    names.iter().for_each(|name| _ = editor.open_saved(name));
    names.iter().for_each(|name| assert_eq!(editor.faults(name), NONE));
    let twin = "one/defs/sub/b.defs.ron";
    assert!(editor.open(twin, BASE).faults(twin)[0].contains("duplicate name"));
}

#[test]
fn a_folder_that_needs_its_neighbour_is_checked_with_it() {
    let mut editor = Editor::with(&[("noises/a.defs.ron", BASE)]);
    assert_eq!(editor.open("house/b.defs.ron", HEIR).faults("house/b.defs.ron"), NONE);
    assert_eq!(editor.open("game/defs/b.defs.ron", HEIR).faults("game/defs/b.defs.ron").len(), 1);
}

#[test]
fn the_projects_own_files_have_none_when_all_are_open() {
    let mut editor = Editor::uninitialized(&[]);
    editor.initialize(json!(lsp_types::Url::from_file_path(repository()).unwrap()));
    let folders =
        ["assets", "tests/fixtures"].map(|it| walkdir::WalkDir::new(repository().join(it)));
    let paths = folders.into_iter().flatten().map(|it| it.unwrap().path().display().to_string());
    let is_served = |it: &String| {
        [".defs.ron", ".level.ron", ".scenario.ron"].iter().any(|end| it.ends_with(end))
    };
    let paths: Vec<_> = paths.filter(is_served).collect();
    assert!(paths.len() > 30);
    paths.iter().for_each(|path| _ = editor.open_saved(path));
    for path in paths {
        let errors: Vec<_> =
            editor.diagnostics(&path).into_iter().filter(|it| it["severity"] == 1).collect();
        assert!(errors.is_empty(), "{path}: {errors:?}");
    }
}
