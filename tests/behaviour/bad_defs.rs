//! Every fault in a defs file gives file, line and cause, and never a panic.

use bevy_npc_senses::{interest::InterestDef, prelude::*, scenario::Scenario};
use npc_senses_tests::*;
use rand::{RngExt, SeedableRng};

fn faults_in(text: impl AsRef<[u8]>) -> Vec<String> {
    let faults = Stage::bare()
        .world()
        .resource_mut::<Defs>()
        .load("bad.defs.ron", text)
        .expect_err("it is refused");
    faults.iter().map(ToString::to_string).collect()
}

#[test]
fn all_of_a_files_faults_are_given_at_once() {
    let text = r#"(
    interests: {
        "flush2": (notice_raduis: 13.0),
        "orphan": (inherit: "flsh"),
        "hen": (inherit: "egg"),
        "egg": (inherit: "hen"),
        "twin": (),
        "twin": (),
        "nan": (notice_radius: NaN),
        "inside_out": (notice_radius: -1.0),
        "loud": (priority: 11, kind: Noize),
        "huge": (lifetime: Seconds(1e999)),
        "pair": (also: ["teapo"], height: 1, height: 2),
    },
    gaurds: {},
)"#;
    assert_eq!(
        faults_in(text),
        [
            r#"bad.defs.ron:3:20: unknown field `notice_raduis` in "flush2"; did you mean `notice_radius`?"#,
            r#"bad.defs.ron:4:29: "orphan" inherits from unknown def "flsh"; did you mean `flush`?"#,
            r#"bad.defs.ron:5:26: inheritance cycle: hen -> egg -> hen"#,
            r#"bad.defs.ron:6:26: inheritance cycle: egg -> hen -> egg"#,
            r#"bad.defs.ron:8:9: duplicate name "twin"; it is first used on line 7"#,
            r#"bad.defs.ron:9:32: `notice_radius` in "nan": NaN and infinite numbers are not allowed"#,
            r#"bad.defs.ron:10:39: `notice_radius` in "inside_out" must be from 0 to 10000, not -1"#,
            r#"bad.defs.ron:11:28: `priority` in "loud" must be from 0 to 10, not 11"#,
            r#"bad.defs.ron:11:38: `kind` in "loud": unknown value `Noize`; did you mean `Noise`?"#,
            r#"bad.defs.ron:12:28: `lifetime` in "huge": NaN and infinite numbers are not allowed"#,
            r#"bad.defs.ron:13:24: `also` in "pair" names "teapo", which is not in `interests`; did you mean `teapot`?"#,
            r#"bad.defs.ron:13:46: duplicate field "height"; it is first used on line 13"#,
            r#"bad.defs.ron:15:5: unknown field `gaurds` in the defs; did you mean `guards`?"#,
        ]
    );
}

#[test]
fn a_name_used_in_two_files_points_to_both() {
    let mut stage = Stage::bare();
    stage.defs(r#"interests: {"clang": ()}"#);
    let faults = stage
        .world()
        .resource_mut::<Defs>()
        .load("z.defs.ron", "(interests: {\n\"clang\": ()})")
        .unwrap_err();
    assert_eq!(
        faults.to_string(),
        r#"z.defs.ron:2:1: duplicate name "clang"; it is first used at test.defs.ron:1"#
    );
}

#[test]
fn a_fault_inside_a_list_of_zones_has_its_own_line() {
    let text = "(perceivers: {\"owl\": (zones: [\n  Cone(range: 9, degrees: 20),\n  Cone(range: 9, degres: 20),\n])})";
    assert_eq!(
        faults_in(text),
        [r#"bad.defs.ron:3:18: `zones` in "owl": unknown field `degres`; did you mean `degrees`?"#]
    );
}

#[test]
fn files_that_are_not_defs_are_refused_with_a_place() {
    let cases: [(&[u8], &str); 7] = [
        (
            b"(\ninterests: {\n\"a\": (priority: 1\nkind: Noise)})",
            "bad.defs.ron:4:1: expected comma",
        ),
        (b"", "bad.defs.ron:1:1: the file is empty"),
        (b"[1, 2]", "bad.defs.ron:1:1: expected `(name: value, ...)`"),
        (b"(interests: {\nclang: ()})", "bad.defs.ron:2:1: a name is written in double quotes"),
        (b"(\nversion: 2)", "bad.defs.ron:2:10: version 2 is newer"),
        (b"(\n// caf\xe9\n)", "bad.defs.ron:2:7: this is not UTF-8"),
        (b"(interests: {\n\"a\": (", "bad.defs.ron:2:"),
    ];
    for (text, start) in cases {
        let faults = faults_in(text);
        assert!(faults[0].starts_with(start), "{faults:?} should start with {start}");
    }
}

#[test]
fn files_past_a_limit_are_refused() {
    assert!(faults_in(" ".repeat((8 << 20) + 1))[0].contains("larger than the limit of 8 MiB"));
    assert!(
        faults_in(format!("(interests: {}", "[".repeat(100_000)))[0].contains("nested too deeply")
    );
    let chain = |length: usize| {
        let defs: String =
            (1..=length).map(|n| format!("\"d{n}\": (inherit: \"d{}\"),\n", n - 1)).collect();
        format!("interests: {{\"d0\": (priority: 5), {defs}}}")
    };
    let mut stage = Stage::bare();
    assert_eq!(
        stage
            .defs(&chain(64))
            .world()
            .resource::<Defs>()
            .of::<InterestDef>()
            .find("d64")
            .unwrap()
            .priority,
        5
    );
    assert_eq!(
        faults_in(format!("({})", chain(65))),
        [r#"bad.defs.ron:65:18: "d65" has more than 64 ancestors"#]
    );
}

#[test]
fn a_refused_load_changes_nothing() {
    let mut stage = Stage::bare();
    let mut defs =
        stage.defs(r#"interests: {"clang": (priority: 3)}"#).world().resource_mut::<Defs>();
    let before = defs.to_json();
    assert!(
        defs.load(
            "test.defs.ron",
            r#"(interests: {"clang": (priority: 4), "bang": (priority: 11)})"#
        )
        .is_err()
    );
    defs.load("other.defs.ron", "()").unwrap();
    assert!(defs.to_json() == before);
}

#[test]
fn a_scenarios_faults_are_all_given_with_their_lines() {
    let text = r#"(
    level: (boxes: [(center: (0, 0, 0), size: (1, -1, 1))], dors: []),
    actors: [
        (name: "ann", kind: Gaurd, at: (0, 0, 0)),
        (name: "ann", kind: Guard, at: (0, NaN, 0)),
        (name: "bob", kind: Guard, at: (0, 0, 0), def: "sentri"),
    ],
    timeline: [
        (1.0, Emit(def: "flsh", at: (0, 0, 0))),
        (2.0, Kill(name: "bobb")),
        (3.0, Kill(name: "ann")),
    ],
    expect: [State(actor: "bob", state: "Routine", at: 99)],
)"#;
    let faults = Scenario::parse("s.scenario.ron", text, &mut Stage::bare().world().resource_mut())
        .unwrap_err();
    let expected = [
        (2, "more than 0"),
        (2, "`doors`"),
        (4, "`Guard`"),
        (5, "NaN"),
        (5, "duplicate actor"),
        (6, "`sentry`"),
        (9, "`flush`"),
        (10, "`bob`"),
        (13, "outside the run"),
    ];
    assert_eq!(faults.len(), expected.len(), "{faults}");
    for (fault, (line, words)) in faults.iter().zip(expected) {
        assert!(
            fault.line == line && fault.message.contains(words),
            "{fault} should be on line {line} and mention {words}"
        );
    }
}

#[test]
fn mangled_files_load_or_are_refused_with_a_line_inside_the_file() {
    const SCENARIO: &str = include_str!("../../assets/scenarios/teapot.scenario.ron");
    const PIECES: [&str; 16] = [
        "(",
        ")",
        "[",
        "}",
        "\"",
        ",",
        ":",
        "é",
        "//",
        "/*",
        "-",
        "1e99",
        "r#",
        "\n",
        "None",
        "#![enable(implicit_some)]",
    ];
    let mut rng = rand_pcg::Pcg32::seed_from_u64(1);
    let mut stage = Stage::bare();
    let mut refused = 0;
    for _ in 0..600 {
        let mut text: Vec<String> = SCENARIO.chars().map(String::from).collect();
        for _ in 0..rng.random_range(1..4) {
            let place = rng.random_range(0..text.len());
            text[place] = if rng.random_bool(0.3) {
                String::new()
            } else {
                PIECES[rng.random_range(0..PIECES.len())].to_owned()
            };
        }
        let text = text.concat();
        if let Err(faults) =
            Scenario::parse("s.scenario.ron", &text, &mut stage.world().resource_mut())
        {
            refused += 1;
            assert!(
                faults.iter().all(|fault| (1..=text.lines().count()).contains(&fault.line)),
                "{faults}\n{text}"
            );
        }
    }
    assert!((300..600).contains(&refused), "{refused} were refused");
}
