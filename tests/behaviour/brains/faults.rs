//! A mistake in a brain is named, with its place.

use bevy_npc_senses::places::PlaceSeeker;

use super::*;

#[test]
fn an_unknown_word_gets_its_line_and_a_hint() {
    let rule = |rule: &str| format!(r#"states: {{"Lurk": (does: Wait)}}, rules: [({rule})]"#);
    let does = |does: &str| format!(r#"states: {{"Lurk": (does: {does})}}"#);
    let cases = [
        (rule(r#"when: Done, to: "Lurc""#), "unknown state \"Lurc\"; did you mean `Lurk`?"),
        (rule(r#"when: Not(SeesEnemi), to: "Lurk""#), "did you mean `SeesEnemy`?"),
        (rule(r#"when: Any([In(["Lrk"])]), to: "Lurk""#), "did you mean `Lurk`?"),
        (rule(r#"when: Not, to: "Lurk""#), "`Not` takes one value in brackets"),
        (rule(r#"when: After(NaN), to: "Lurk""#), "NaN"),
        (rule(r#"wen: Done, to: "Lurk""#), "did you mean `when`?"),
        (rule("when: Done"), "missing field `to`"),
        (does("Wiat"), "unknown activity `Wiat`; did you mean `Wait`?"),
        (does("GoTo(sped: 1)"), "did you mean `speed`?"),
        (does("GoTo(speed: -1)"), "must be from 0.1 to 100"),
        (does(r#"GoTo(to: Place("hidin"))"#), "did you mean `hiding`?"),
        (r#"states: {"A": (runs: "gunmn")}"#.to_owned(), "did you mean `gunman`?"),
        (r#"states: {"A": (runs: "test")}"#.to_owned(), "goes round in a circle"),
        (does("UseCover(step: Peak)"), "Peek"),
        (does("Graze(radius: 1)"), "`radius` is the same in every state"),
        (does("UseCover(wakes_alerted: false)"), "`wakes_alerted` is the same in every state"),
        (does("Prowl(stp: Hunt)"), "did you mean `step`?"),
        (r#"inherit: "guard", def: "watchmn""#.to_owned(), "did you mean `watchman`?"),
        (r#"inherit: "guard", start: "Rutine""#.to_owned(), "did you mean `Routine`?"),
    ];
    let mut stage = Stage::bare();
    for (fields, expected) in cases {
        let text = format!("(places: {{\"hiding\": ()}}, brains: {{\"test\": (\n{fields}\n)}})");
        let faults = stage.world().resource_mut::<Defs>().load("b.defs.ron", text).unwrap_err();
        assert_eq!((faults.len(), faults[0].line), (1, 2), "{faults}");
        assert!(faults[0].message.contains(expected), "{faults}");
    }
}

#[test]
fn a_state_that_nothing_leads_to_is_a_warning() {
    let (mut stage, _) = with_brain(r#"states: {"A": (does: Wait), "Lost": (does: Wait)}"#);
    let warnings = stage.world().resource::<Defs>().warnings().to_string();
    assert_eq!(warnings, "test.defs.ron:1:48: no rule leads to the state \"Lost\"");
}

#[test]
fn rules_that_flip_it_on_every_tick_are_reported_once() {
    let (mut stage, _) = with_brain(
        r#"states: {
            "A": (does: Wait, rules: [(when: Always, to: "B")]),
            "B": (does: Wait, rules: [(when: Always, to: "A")]),
        }"#,
    );
    stage.character(Brain::named("test"), at(3.0, 0.0), Vec3::Z);
    let problems = stage.run_for(1.0).problems();
    assert_eq!(problems.len(), 1, "{problems:?}");
    assert!(problems[0].contains(r#""test" changes state on every tick, between "A" and "B""#));
}

#[test]
fn what_cannot_run_says_so() {
    type Mistake = fn(&mut Stage, Entity);
    let cases: [(Mistake, &str); 4] = [
        (|stage, _| _ = stage.spawn(Brain::named("tset")), "did you mean `test`?"),
        (|stage, _| _ = stage.spawn(Brain::default()), "needs a name"),
        (
            |stage, me| {
                stage.insert(me, PlaceSeeker::default());
                stage.get_mut::<PlaceSeeker>(me).ask("cover_spot");
            },
            "has `candidates: Offered`",
        ),
        (|stage, me| stage.get_mut::<BrainState>(me).go("Z", "why not"), "forced the state \"Z\""),
    ];
    for (mistake, expected) in cases {
        let (mut stage, me) = with_brain(r#"states: {"A": (does: Wait)}"#);
        mistake(&mut stage, me);
        let problems = stage.run_for(0.2).problems();
        assert!(problems.iter().any(|it| it.contains(expected)), "{expected}: {problems:?}");
        assert_eq!(state(&stage, me), "A");
    }
}

#[test]
fn a_part_that_would_do_nothing_is_reported() {
    let mut stage = Stage::floor(20.0);
    stage.character((Guard::default(), Gunman::default()), at(5.0, 0.0), Vec3::Z);
    stage.character(Wolf::default(), at(-5.0, 0.0), Vec3::Z);
    assert_eq!(stage.settle().problems(), [""; 0]);
    stage.character((Guard::default(), Civilian::default(), Name::new("Ann")), Vec3::ZERO, Vec3::Z);
    stage.character((Flocking::default(), Name::new("Dolly")), at(0.0, 5.0), Vec3::Z);
    let problems = stage.run_for(0.1).problems().join("\n");
    assert!(problems.contains("\"Ann\" is both a guard and a civilian"), "{problems}");
    assert!(problems.contains("\"Dolly\" has `Flocking`, which does nothing alone"), "{problems}");
}
