//! The recording names the rule behind each change of state, for the page's brain diagram.

use bevy::prelude::*;
use bevy_npc_senses::prelude::*;
use npc_senses_tests::Stage;
use serde_json::Value;

use super::recording::{data_in, recorded, recorder, rows};

/// Every rule gives the same reason, and several join the same two states, so neither tells them apart.
const BRAINS: &str = r#"brains: {
    "twins": (
        rules: [(when: Flag("never"), to: "B", because: "so"), (when: Flag("all"), to: "B", because: "so")],
        states: {
            "A": (does: Wait, rules: [
                (when: Flag("first"), to: "B", because: "so"),
                (when: Flag("second"), to: "B", because: "so"),
                (when: Flag("again"), to: "A", because: "so", restart: true, then: [ClearFlag("again")]),
            ]),
            "B": (does: Wait, instead: [(when: Flag("divert"), to: "C", because: "so")]),
            "C": (does: Wait),
        },
    ),
    "outer": (states: {"Around": (runs: "twins")}),
}"#;

fn stage_with(brain: &str) -> (Stage, Entity) {
    let mut stage = recorded(Stage::floor(10.0));
    let npc = stage.defs(BRAINS).character(Brain::named(brain), Vec3::ZERO, Vec3::Z);
    stage.settle().run_for(0.2);
    (stage, npc)
}

fn raise(stage: &mut Stage, npc: Entity, flags: &[&str]) {
    flags.iter().for_each(|flag| stage.get_mut::<BrainState>(npc).set_flag(*flag, true));
    stage.tick();
}

/// Each row of the recording, as the page would read it: each brain's state, and the rules that fired.
fn story(stage: &mut Stage) -> Vec<String> {
    let data = data_in(&recorder(stage).to_html());
    let index = |value: &Value| value.as_u64().map_or(usize::MAX, |index| index as usize);
    let tell = |chunk: &Value, level: &Value| {
        let outline = chunk["words"][index(&level[0])].as_str().unwrap();
        let brain: Value = serde_json::from_str(outline).unwrap();
        let (states, fired) = (&brain["states"], &level[2]["fired"]);
        let rule = [
            &brain["rules"][index(&fired["any"])],
            &states[index(&level[2]["from"])]["rules"][index(&fired["own"])],
        ];
        let rule = rule.into_iter().find(|rule| !rule.is_null()).unwrap_or(&Value::Null);
        let instead = &states[index(&rule["to"])]["instead"][index(&fired["instead"])];
        let words = [&states[index(&level[1])]["name"], &rule["when"], &instead["when"]];
        words.into_iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" by ")
    };
    let row = |(chunk, row): (&Value, &Value)| {
        let levels = row[2].as_array().unwrap().iter().map(|level| tell(chunk, level));
        levels.collect::<Vec<_>>().join(" / ")
    };
    rows(&data, "brains").map(row).collect()
}

#[test]
fn of_rules_that_look_alike_the_one_that_fired_is_recorded() {
    for (flags, expected) in [
        (&["second"][..], r#"B by Flag("second")"#),
        (&["first", "second"], r#"B by Flag("first")"#),
        (&["all", "first"], r#"B by Flag("all")"#),
        (&["second", "divert"], r#"C by Flag("second") by Flag("divert")"#),
    ] {
        let (mut stage, npc) = stage_with("twins");
        raise(&mut stage, npc, flags);
        assert_eq!(story(stage.run_for(0.5)), ["A", expected]);
    }
}

#[test]
fn each_restart_is_recorded_and_a_forced_state_blames_no_rule() {
    let (mut stage, npc) = stage_with("twins");
    raise(&mut stage, npc, &["again"]);
    raise(&mut stage, npc, &["again"]);
    stage.get_mut::<BrainState>(npc).go("B", "the game says so");
    assert_eq!(story(stage.tick()), ["A", r#"A by Flag("again")"#, r#"A by Flag("again")"#, "B"]);
}

#[test]
fn a_brain_within_another_has_its_own_rule() {
    let (mut stage, npc) = stage_with("outer");
    raise(&mut stage, npc, &["second"]);
    assert_eq!(story(&mut stage), ["Around / A", r#"Around / B by Flag("second")"#]);
}

#[test]
fn a_rule_that_fired_before_the_recording_began_is_known() {
    let (mut stage, npc) = stage_with("twins");
    raise(&mut stage, npc, &["second"]);
    recorder(&mut stage).clear();
    assert_eq!(story(stage.tick()), [r#"B by Flag("second")"#]);
}

#[test]
fn after_the_defs_change_no_rule_of_the_new_brain_is_blamed() {
    let (mut stage, npc) = stage_with("twins");
    raise(&mut stage, npc, &["second"]);
    stage.defs(r#"interests: {"clang": (notice_radius: 3)}"#).run_for(0.2);
    assert_eq!(story(&mut stage), ["A", r#"B by Flag("second")"#, "B"]);
}
