//! Starting, stopping, and whatever else an editor may send.

use serde_json::{Value, json};

use crate::editor::{Editor, NONE};

#[test]
fn requests_that_it_cannot_serve_get_errors() {
    let mut editor = Editor::uninitialized(&[]);
    assert_eq!(editor.request("textDocument/hover", json!({})), Err(-32002));
    editor.initialize(Value::Null);
    editor.tell("textDocument/didOpen", json!({"nonsense": 1}));
    assert_eq!(editor.request("textDocument/rename", json!({})), Err(-32601));
    assert_eq!(editor.request("textDocument/hover", json!({})), Err(-32602));
    assert_eq!(editor.request("shutdown", Value::Null), Ok(Value::Null));
    assert_eq!(editor.request("textDocument/hover", json!({})), Err(-32600));
    assert_eq!(editor.exit(), Some(0));
    assert_eq!(Editor::with(&[]).exit(), Some(1));
}

#[test]
fn other_ron_files_are_left_alone() {
    let mut editor = Editor::with(&[]);
    assert_eq!(editor.at("completion", "a.scn.ron", "(|"), Value::Null);
    assert_eq!(editor.faults("a.scn.ron"), NONE);
}

#[test]
fn an_edit_may_be_a_range() {
    let mut editor = Editor::with(&[]);
    assert_eq!(editor.open("a.defs.ron", "(/* 🐑 */ gards: {})").faults("a.defs.ron").len(), 1);
    let place = json!({"line": 0, "character": 11});
    let edit = json!({
        "textDocument": {"uri": editor.uri("a.defs.ron"), "version": 2},
        "contentChanges": [{"range": {"start": place, "end": place}, "text": "u"}],
    });
    editor.tell("textDocument/didChange", edit);
    assert_eq!(editor.faults("a.defs.ron"), NONE);
}

#[test]
fn it_answers_at_every_step_of_typing_a_file() {
    let text = "\u{feff}#![enable(implicit_some)]\r\n(defs: (brains: {\"é🐑\\\"\": (inherit: r#\"guard\"#, /* a /* b */ */
        rules: [(when: Not(In([\"A\"])), to: 'x')])}), // c\n level: \"a.scenario.ron\")";
    let deep = format!("(defs: (brains: {{\"a\": (rules: [(when: {}", "Not(".repeat(50_000));
    let mut editor = Editor::with(&[("a.scenario.ron", "()")]);
    let cuts = text.char_indices().map(|(at, _)| text.split_at(at));
    for (before, after) in cuts.chain([(deep.as_str(), "")]) {
        for whole in [before, after, &format!("{before}\"{after}")] {
            editor.open("a.scenario.ron", whole);
            for method in ["completion", "hover", "definition"] {
                editor.ask_after(method, "a.scenario.ron", before);
            }
        }
    }
    assert_eq!(editor.faults("a.scenario.ron").len(), 1);
}
