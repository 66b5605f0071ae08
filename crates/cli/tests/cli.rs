//! The command, run as a user would.

use std::{
    fs,
    io::Write,
    path::PathBuf,
    process::{Command, Stdio},
};

use serde_json::{Value, json};
use tempfile::TempDir;

const FLOOR: &str = "(center: (0, -0.5, 0), size: (60, 1, 60))";
const WALL: &str = r#"(name: "wall", center: (0, 1.5, 0), size: (8, 3, 0.3))"#;

struct Outcome {
    status: i32,
    out: String,
    err: String,
}

impl Outcome {
    fn lines(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        Self(folder)
    }

    fn run(&self, arguments: &str) -> Outcome {
        self.feed(arguments, "")
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_npc-senses"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command
    }

    fn feed(&self, arguments: &str, input: &str) -> Outcome {
        let mut child = self
            .command(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Outcome {
            status: output.status.code().unwrap(),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Given `input` as its output, the command refuses at once, and leaves it as it was.
    #[track_caller]
    fn assert_spares(&self, command: &str, input: &str) {
        let before = fs::read(self.path(input)).unwrap();
        let Outcome { status, out, err } = self.run(&format!("{command} {input}"));
        assert!(fs::read(self.path(input)).unwrap() == before, "{command} {input} wrote over it");
        let refusal = format!("{input}: cannot be written: it is the same file as the input");
        assert!(
            status == 1 && out.is_empty() && err.starts_with(&refusal),
            "{command} {input}: {err}"
        );
    }
}

fn scenario(expect: &str) -> String {
    format!(
        r#"(seconds: 6, level: (boxes: [{FLOOR}, {WALL}]),
        actors: [(name: "ann", kind: Guard, at: (0, 0, 5)), (name: "bob", kind: Guard, at: (20, 0, 5)), (name: "thief", kind: Player, at: (0, 0, -5))],
        timeline: [(1.0, Emit(def: "flush", at: (0, 0, 10)))],
        expect: [{expect}])"#
    )
}

#[test]
fn check_resolves_a_folder_as_one_set() {
    let folder = Folder::with(&[
        ("defs/a.defs.ron", r#"(interests: {"drip": (inherit: "tap", notice_radius: 3.3)})"#),
        ("defs/more/b.defs.ron", r#"(interests: {"tap": (priority: 4)})"#),
        ("defs/.#a.defs.ron", "an editor's lock"),
        ("s.scenario.ron", &scenario("")),
    ]);
    assert_eq!(folder.run("check . defs/a.defs.ron").out, "3 files checked, no faults.\n");
    let defs: Value = serde_json::from_str(&folder.run("check --json defs").out).unwrap();
    assert_eq!(
        (&defs["interests"]["drip"]["priority"], &defs["interests"]["drip"]["notice_radius"]),
        (&json!(4), &json!(3.3))
    );
}

#[test]
fn wrong_input_exits_with_1_and_wrong_usage_with_2() {
    let folder = Folder::with(&[
        ("a.defs.ron", "(interests: {\n\"x\": (priority: 11)})"),
        ("b.level.ron", "(\n\nboxs: [])"),
        ("c.txt", ""),
        ("empty/x", ""),
    ]);
    let outcome = folder.run("check a.defs.ron b.level.ron c.txt empty missing.defs.ron");
    let places: Vec<_> = outcome.err.lines().map(|line| line.split(": ").next().unwrap()).collect();
    assert_eq!((outcome.status, outcome.out.as_str()), (1, ""));
    assert_eq!(
        places,
        ["a.defs.ron:2:17", "b.level.ron:3:1", "c.txt", "empty", "missing.defs.ron"]
    );
    assert_eq!(folder.run("check . --skip .ron").status, 0);
    assert_eq!(folder.run("run missing.scenario.ron").status, 1);
    for arguments in [
        "",
        "check",
        "run",
        "run x --fps 0",
        "run x --fps NaN",
        "run x --threads 0",
        "run x --why ann",
        "path x --radius -1",
        "frobnicate",
    ] {
        assert_eq!(folder.run(arguments).status, 2, "{arguments}");
    }
}

#[test]
fn run_tells_what_happened_in_sentences_or_json() {
    let folder = Folder::with(&[("s.scenario.ron", &scenario(""))]);
    assert!(folder.run("run s.scenario.ron").out.contains("   1.00 s  ann notices \"flush\".\n"));
    let lines = folder.run("run s.scenario.ron --json").lines();
    for expected in [
        json!({"t": 1.0, "event": "noticed", "actor": "ann", "def": "flush"}),
        json!({"t": 1.0, "event": "role", "actor": "ann", "role": "Investigator"}),
        json!({"t": 0.25, "event": "position", "actor": "thief", "at": [0.0, 0.0, -5.0]}),
    ] {
        assert!(lines.contains(&expected), "{expected} is missing");
    }
    assert_eq!(lines.iter().filter(|line| line["event"] == "position").count(), 3 * 25);
}

#[test]
fn each_failed_expectation_says_why() {
    let expectations = [
        (r#"Noticed(actor: "ann", def: "flush", by: 1)"#, r#""ann" notices "flush""#, true),
        (r#"Noticed(actor: "bob", def: "flush")"#, "out of range by 7.6 m", false),
        (r#"Spotted(actor: "ann", target: "thief", by: 0.9)"#, r#"blocked by "wall""#, false),
        (r#"Role(actor: "ann", role: Investigator, at: 2)"#, "has the role Investigator", true),
        (r#"Role(actor: "bob", role: Overwatch, at: 3)"#, "out of range", false),
        (
            r#"State(actor: "ann", state: "Routine", at: 2)"#,
            "is in Investigate, because it is the closest",
            false,
        ),
        (r#"Near(actor: "ann", to: (0, 0, 10), within: 2, at: 5)"#, "m away", true),
    ];
    let written = |fail: bool| {
        expectations
            .map(
                |(text, _, holds)| {
                    if holds == fail { format!("\nNot({text}),") } else { format!("\n{text},") }
                },
            )
            .concat()
    };
    let folder = Folder::with(&[
        ("pass.scenario.ron", &scenario(&written(false))),
        ("fail.scenario.ron", &scenario(&written(true))),
    ]);
    let (passed, failed) =
        (folder.run("run pass.scenario.ron"), folder.run("run fail.scenario.ron"));
    assert_eq!(
        (passed.status, passed.err.as_str(), failed.status, failed.err.lines().count()),
        (0, "", 1, expectations.len())
    );
    for ((line, (_, why, _)), number) in failed.err.lines().zip(expectations).zip(5..) {
        assert!(
            line.starts_with(&format!("fail.scenario.ron:{number}:1: expected"))
                && line.contains(why),
            "{line} should say {why}"
        );
    }
}

#[test]
fn an_expectation_waits_for_an_actor_who_is_unloaded_for_a_while() {
    let run = |at: f32| {
        let text = format!(
            r#"(seconds: 4, level: (boxes: [{FLOOR}]), parts: [(name: "all", center: (0, 0, 0), size: (9, 9, 9))],
            actors: [(name: "ann", kind: Guard, at: (0, 0, 0))],
            timeline: [(1, Unload(part: "all")), (2, Load(part: "all"))],
            expect: [State(actor: "ann", state: "Routine", at: {at})])"#
        );
        Folder::with(&[("s.scenario.ron", &text)]).run("run s.scenario.ron")
    };
    let (away, back) = (run(1.5), run(3.0));
    assert!(away.err.contains(r#"at 1.50 s, "ann" is gone"#), "{}", away.err);
    assert_eq!(back.status, 0, "{}", back.err);
}

#[test]
fn an_actor_is_silent_and_upright_unless_the_scenario_says_otherwise() {
    let holds = |facing: i32, fields: &str, actions: &str, expectation: &str| {
        let text = format!(
            r#"(seconds: 4, level: (boxes: [{FLOOR}, (center: (0, 0.6, 0), size: (20, 1.2, 0.2))]),
            actors: [(name: "ann", kind: Guard, at: (0, 0, 4), facing: (0, 0, {facing})),
                (name: "thief", kind: Player, at: (0, 0, -0.5), {fields})],
            timeline: [{actions}], expect: [{expectation}])"#
        );
        let outcome = Folder::with(&[("s.scenario.ron", &text)]).run("run s.scenario.ron");
        assert!(outcome.status == 0 || outcome.err.contains(": expected "), "{}", outcome.err);
        outcome.status == 0
    };
    let walk = r#"(0, Teleport(name: "thief", to: (-4, 0, 2))), (0, Walk(name: "thief", to: (4, 0, 2), speed: 3))"#;
    let heard = |fields| holds(1, fields, walk, r#"Noticed(actor: "ann", def: "footsteps")"#);
    assert_eq!([heard(""), heard("footsteps: true")], [false, true]);

    let seen = |actions: &str| holds(-1, "", actions, r#"Spotted(actor: "ann", target: "thief")"#);
    let down = r#"(0, Crouch(name: "thief"))"#;
    let up = format!(r#"{down}, (0.5, Crouch(name: "thief", on: false))"#);
    assert_eq!([seen(""), seen(down), seen(&up)], [true, false, true]);
}

#[test]
fn why_and_report_give_the_reasons() {
    let folder = Folder::with(&[("s.scenario.ron", &scenario(""))]);
    let answer = folder.run("run s.scenario.ron --why ann --at 0.5 --report r.html").out;
    assert!(answer.contains("Routine") && answer.contains(r#"blocked by "wall""#), "{answer}");
    assert!(folder.read("r.html").contains("it is the closest of those who noticed"));
    assert!(
        folder.run("run s.scenario.ron --why ann --at 1.5 --fps 3").out.contains("Investigate")
    );
    assert_eq!(
        ["--why an --at 1", "--why ann --at 7"]
            .map(|question| folder.run(&format!("run s.scenario.ron {question}")).status),
        [1, 1]
    );
}

#[test]
fn a_crowd_runs_the_same_on_any_number_of_threads() {
    let place = |index: u32| {
        format!(
            "({}, 0, {})",
            f64::from(index % 20) * 2.5 - 24.0,
            f64::from(index / 20) * 1.3 - 27.5
        )
    };
    let kind = |index: u32| {
        ["Guard", "Guard", "Guard", "Guard", "Guard", "Sheep", "Gunman"][index as usize % 7]
    };
    let crowd: String = (0..420)
        .map(|index| format!(r#"(name: "n{index}", kind: {}, at: {}),"#, kind(index), place(index)))
        .collect();
    let text = format!(
        r#"(seconds: 4, level: (boxes: [{FLOOR}, {WALL}]),
        actors: [{crowd} (name: "w", kind: Wolf, at: (9, 0, 9)), (name: "p", kind: Player, at: (0, 0, 28))],
        timeline: [(0.5, Emit(def: "explosion", at: (0, 0, 1))), (1.5, Teleport(name: "p", to: (0, 0, -12)))])"#
    );
    let folder = Folder::with(&[("s.scenario.ron", &text)]);
    let [one, four] = ["--threads 1", "--threads 4 --fps 15"]
        .map(|flags| folder.run(&format!("run s.scenario.ron --json {flags}")).out);
    assert!(one.contains("Overwatch") && one.contains("spotted") && one == four);
}

#[test]
fn a_run_takes_either_physics_engine() {
    let text = format!(
        r#"(seconds: 9, level: (boxes: [{FLOOR}, {WALL}, (center: (1.5, 3, 0), size: (1.2, 1, 1), pitch: 30, dynamic: true)]),
        actors: [(name: "ann", kind: Guard, at: (0, 0, 3))], timeline: [(0, Emit(def: "explosion", at: (0, 0, -3)))],
        expect: [Near(actor: "ann", to: (0, 0, -3), within: 2, at: 9)])"#
    );
    let folder = Folder::with(&[("s.scenario.ron", &text)]);
    for engine in ["rapier", "avian"] {
        let [one, four] = ["", " --threads 4 --fps 15"].map(|flags| {
            folder.run(&format!("run s.scenario.ron --json --physics {engine}{flags}"))
        });
        assert_eq!((one.status, one.err.as_str(), one.out), (0, "", four.out));
    }
    assert!(folder.run("run s.scenario.ron --physics jolt").err.contains("rapier, avian"));
}

#[test]
fn a_scenario_names_its_level_and_defs_in_other_files() {
    let folder = Folder::with(&[
        ("levels/yard.obj", "v -9 0 -9\r\nv -9 0 9\r\nv 9 0 9\r\nv 9 0 -9\r\nf 1 2 3 4\r\n"),
        ("levels/yard.level.ron", &format!(r#"(mesh: "yard.obj", boxes: [{WALL}])"#)),
        ("noises.defs.ron", r#"(interests: {"clang": (notice_radius: 30)})"#),
        (
            "plays/s.scenario.ron",
            r#"(seconds: 9, defs: ["../noises.defs.ron"], level: "../levels/yard.level.ron",
            actors: [(name: "ann", kind: Guard, at: (0, 0, 3))], timeline: [(0, Emit(def: "clang", at: (0, 0, -3)))],
            expect: [Near(actor: "ann", to: (0, 0, -3), within: 2, at: 9), Not(Near(actor: "ann", to: (0, 0, -3), within: 2, at: 3))])"#,
        ),
    ]);
    let outcome = folder.run("run plays/s.scenario.ron");
    assert_eq!((outcome.status, outcome.err.as_str()), (0, ""));
}

#[test]
fn path_answers_each_query_and_draws_them() {
    let map = "type octile\nheight 5\nwidth 9\nmap\n...@...@.\n...@...@.\n...@...@.\n...@...@.\n.......@.\n";
    let folder = Folder::with(&[("m.map", map)]);
    let queries = "\u{feff}0.5 0 0.5 6.5 0 0.5\r\n\n# a comment\n0.5 0 0.5 8.5 0 0.5\n3.5 0 0.5 0.5 0 0.5\n0.5 0 0.5 50 0 0\n";
    let answers = folder.feed("path m.map --svg m.svg", queries).lines();
    assert_eq!(
        answers.iter().map(|answer| answer["status"].as_str().unwrap()).collect::<Vec<_>>(),
        ["complete", "partial", "start_off_mesh", "goal_off_mesh"]
    );
    assert!((9.5..11.0).contains(&answers[0]["length"].as_f64().unwrap()), "{}", answers[0]);
    assert_eq!(folder.read("m.svg").matches("<polyline").count(), 2);
    assert_eq!(
        folder.feed("path m.map --radius 0.6", "1.5 0 1.5 5.5 0 1.5").lines()[0]["status"],
        "partial"
    );
    let refused = folder.feed("path m.map", "0.5 0 0.5 1 0 1\n1 2 3\n");
    assert_eq!(
        (refused.status, refused.err.as_str()),
        (1, "standard input:2: expected six numbers, `x y z x y z`, but found 3\n")
    );
}

#[test]
fn each_of_many_nested_nots_turns_an_expectation_round() {
    for (depth, status) in [(40, 0), (41, 1)] {
        let claim = r#"Noticed(actor: "ann", def: "flush")"#;
        let expect = format!("{}{claim}{}", "Not(".repeat(depth), ")".repeat(depth));
        let folder = Folder::with(&[("s.scenario.ron", &scenario(&expect))]);
        assert_eq!(folder.run("check s.scenario.ron").status, 0);
        assert_eq!(folder.run("run s.scenario.ron").status, status, "{depth}");
    }
}

#[test]
fn the_example_scenarios_meet_their_expectations() {
    let folder = Folder::with(&[]);
    let scenarios: Vec<_> =
        fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../assets/scenarios"))
            .unwrap()
            .map(Result::unwrap)
            .collect();
    assert!(!scenarios.is_empty());
    for entry in scenarios {
        let output = Command::new(env!("CARGO_BIN_EXE_npc-senses"))
            .arg("run")
            .arg(entry.path())
            .current_dir(folder.0.path())
            .output()
            .unwrap();
        assert!(
            output.status.success() && output.stderr.is_empty(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
    }
}

#[test]
fn the_projects_own_assets_pass_the_check() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_npc-senses"));
    let output = command
        .args(["check", concat!(env!("CARGO_MANIFEST_DIR"), "/../../assets")])
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn a_baked_file_answers_as_its_level_does_and_a_damaged_one_is_refused() {
    let level = format!(
        r#"(boxes: [{FLOOR}, {WALL}, (center: (-7, 0.6, 0), size: (5, 1.2, 1), dynamic: true)],
        areas: [(kind: "water", center: (7, 0, 0), size: (6, 2, 2), cost: 9)])"#
    );
    let folder = Folder::with(&[("a.level.ron", &level), ("b.navmesh", "(boxes: [])")]);
    assert_eq!(folder.run("bake a.level.ron -o a.navmesh").status, 0);
    let length = |file| {
        folder.feed(&format!("path {file}"), "0 0 -5 0 0 5").lines()[0]["length"].as_f64().unwrap()
    };
    assert!(
        length("a.navmesh") > 21.0 && (length("a.navmesh") - length("a.level.ron")).abs() < 0.05
    );
    assert_eq!(folder.run("check a.navmesh").status, 0);
    assert!(folder.run("path a.navmesh --radius 0.5").err.contains("another size of agent"));
    let file = folder.0.path().join("a.navmesh");
    fs::write(&file, &fs::read(&file).unwrap()[..100]).unwrap();
    for (arguments, cause) in [
        ("path a.navmesh", "a.navmesh: is damaged"),
        ("check a.navmesh", "a.navmesh: is damaged"),
        ("path b.navmesh", "b.navmesh: is not a baked navmesh"),
        ("bake a.level.ron -o missing/a.navmesh", "missing/a.navmesh: cannot be written"),
    ] {
        let outcome = folder.run(arguments);
        assert!(outcome.status == 1 && outcome.err.contains(cause), "{arguments}: {}", outcome.err);
    }
}

#[test]
fn small_files_that_ask_for_too_much_are_refused_with_the_limit() {
    let repeated = |count, item: &dyn Fn(usize) -> String| (0..count).map(item).collect::<String>();
    let stairs = repeated(60, &|_| "(from: (0, 0, 0), to: (0, 99, 99), width: 1),".into());
    let floors = repeated(36, &|y| format!("(center: (0, {y}, 0), size: (1000, 0.1, 1000)),"));
    let heirs = repeated(9000, &|index| format!(r#""{index}": (inherit: "a"),"#));
    let folder = Folder::with(&[
        ("stairs.level.ron", &format!("(stairs: [{stairs}])")),
        ("floors.level.ron", &format!("(boxes: [{floors}])")),
        ("turned.level.ron", "(boxes: [(center: (0, 0, 0), size: (9000, 1, 1), yaw: 45)])"),
        ("wide.obj", "v 0 0 0\nv 0 0 9000\nv 9000 0 0\nf 1 2 3\n"),
        ("wide.scenario.ron", r#"(level: "wide.obj")"#),
        (
            "heirs.defs.ron",
            &format!(r#"(nav_agents: {{"a": (avoids: ["{}"]), {heirs}}})"#, "x".repeat(500_000)),
        ),
        ("deep.defs.ron", &"[".repeat(200)),
    ]);
    for (file, limit) in [
        ("stairs.level.ron", "more than 10000 steps"),
        ("floors.level.ron", "more than 131072 navmesh tiles"),
        ("turned.level.ron", "the limit is 65536"),
        ("wide.obj", "the limit is 65536"),
        ("wide.scenario.ron", "the limit is 65536"),
        ("heirs.defs.ron", "the limit of 16 MiB"),
        ("deep.defs.ron", "the limit is 63 brackets"),
    ] {
        let outcome = folder.run(&format!("check {file}"));
        assert!(outcome.status == 1 && outcome.err.contains(limit), "{file}: {}", outcome.err);
    }
}

#[test]
fn a_late_action_and_a_decimal_comma_are_named_and_a_file_listed_twice_counts_once() {
    let folder = Folder::with(&[
        ("a.defs.ron", r#"(interests: {"ping": ()})"#),
        (
            "late.scenario.ron",
            "(seconds: 1, defs: [\"a.defs.ron\", \"./a.defs.ron\"],\ntimeline: [(2, EndAlarm)])",
        ),
        ("field.defs.ron", r#"(interests: {"ping": (notice_radius: 1,5, priority: 2)})"#),
        ("place.level.ron", r#"(markers: [(name: "a", at: (0, -1,5, 2))])"#),
    ]);
    for command in ["check", "run"] {
        let outcome = folder.run(&format!("{command} late.scenario.ron"));
        assert!(
            outcome.status == 0
                && outcome.err.contains("late.scenario.ron:2:12: warning: this is due at 2 s"),
            "{}",
            outcome.err
        );
    }
    for (file, mended) in [("field.defs.ron", "`1.5`"), ("place.level.ron", "`-1.5`")] {
        let error = folder.run(&format!("check {file}")).err;
        assert!(error.contains(&format!("decimal comma: write {mended}")), "{error}");
    }
}

#[test]
fn the_manor_has_no_mistakes_and_its_study_can_be_reached_unseen() {
    let (folder, manor) = (
        Folder::with(&[]),
        concat!(env!("CARGO_MANIFEST_DIR"), "/../../assets/scenarios/manor.scenario.ron"),
    );
    let audit = folder.run(&format!(
        "audit {manor} --from -12,0,20 --to 9.8,3.4,-8.8 --route way.scenario.ron --report r.html"
    ));
    let page = folder.read("r.html");
    assert!(page.contains("No mistakes were found") && page.contains("There is a way"));
    assert!(audit.status == 0 && audit.out.contains("There is a way"), "{}", audit.err);
    let events = folder.run("run way.scenario.ron --json").lines();
    assert!(events.iter().all(|it| it["event"] != "spotted"));
    let end =
        events.iter().rfind(|it| it["event"] == "position" && it["actor"] == "thief").unwrap();
    let end: [f32; 3] = serde_json::from_value(end["at"].clone()).unwrap();
    assert!((end[0] - 9.8).hypot(end[2] + 8.8) < 0.2 && end[1] > 3.0, "{end:?}");
}

#[test]
fn an_audit_gives_the_line_of_each_mistake_and_says_who_stopped_the_search() {
    let text = format!(
        r#"(level: (boxes: [{FLOOR}, {WALL}]), actors: [
        (name: "</script>", kind: Guard, at: (0, 0, 0)),
        (name: "bob", kind: Guard, at: (20, 0, 5)),
        (name: "thief", kind: Player, at: (-20, 0, 20))])"#
    );
    let folder = Folder::with(&[("s.scenario.ron", &text)]);
    let audit = folder.run("audit s.scenario.ron --from -20,0,20 --to 20,0,0 --seconds 30 --spacing 2 --route way.ron --report r.html");
    assert!(
        audit.err.contains(r#"s.scenario.ron:2:9: "</script>" is inside "wall""#),
        "{}",
        audit.err
    );
    assert!(
        audit.status == 1 && audit.err.contains(r#""bob" watches the way on"#),
        "{}",
        audit.err
    );
    assert!(!folder.0.path().join("way.ron").exists());
    let page = folder.read("r.html");
    assert!(page.contains("watches the way on") && page.matches("</script>").count() == 2);
    assert_eq!(folder.run("audit s.scenario.ron --from 1,2 --to 1,2,3").status, 2);
}

#[test]
fn every_entry_of_a_defs_list_counts() {
    let play = |defs: &str| {
        let text = scenario("").replacen('(', &format!("(defs: [{defs}],"), 1);
        let file = ("a.defs.ron", r#"(interests: {"hush": (notice_radius: 3)})"#);
        Folder::with(&[("s.scenario.ron", &text), file]).run("run s.scenario.ron")
    };
    let (quiet, other) =
        (r#"(interests: {"flush": (inherit: "hush")})"#, r#"(guards: {"guard": (run_speed: 5)})"#);
    assert!(play(other).out.contains("ann notices"));
    for defs in [
        format!(r#"{quiet}, "a.defs.ron", {other}"#),
        format!(r#""a.defs.ron", {other}, {quiet}, ()"#),
    ] {
        let outcome = play(&defs);
        assert!(
            outcome.status == 0 && !outcome.out.contains("notices"),
            "{defs}: {}{}",
            outcome.out,
            outcome.err
        );
    }
    let twice = play(&format!("{other},\n{other}")).err;
    assert!(twice.starts_with(r#"s.scenario.ron:2:11: duplicate name "guard""#), "{twice}");
}

#[test]
fn check_takes_the_def_files_that_a_game_takes_and_names_near_misses() {
    let near_misses =
        ["a.def.ron", "b.defs", "c.defs.ron.txt", "d.ron"].map(|it| format!("defs/{it}"));
    let mut files = vec![
        ("defs/B.Defs.ron", "()"),
        ("defs/folder.defs.ron/defs.ron", "()"),
        ("defs/.hidden.defs.ron", "()"),
        ("defs/B.Defs.ron~", "an editor's backup"),
        ("defs/game.rules.ron", "a game's own"),
    ];
    files.extend(near_misses.iter().map(|name| (name.as_str(), "()")));
    let folder = Folder::with(&files);
    let outcome = folder.run("check defs");
    assert_eq!(outcome.out, "2 files checked, no faults.\n");
    let warned =
        outcome.err.lines().map(|line| line.split(": warning: is passed over").next().unwrap());
    assert_eq!(warned.map(|it| it.replace('\\', "/")).collect::<Vec<_>>(), near_misses);
    let hidden = folder.run("check defs/.hidden.defs.ron");
    assert!(hidden.status == 1 && hidden.err.contains("a game passes it over"), "{}", hidden.err);
}

/// A scenario that reads a defs file and a level, whose glTF mesh reads a buffer.
fn chain_of_files() -> Folder {
    let gltf = json!({
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"uri": "m.bin", "byteLength": 36}],
    });
    let folder = Folder::with(&[
        (
            "s.scenario.ron",
            r#"(seconds: 1, defs: "a.defs.ron", level: "sub/l.level.ron", actors: [(name: "p", kind: Player, at: (2, 0, 2))])"#,
        ),
        ("inline.scenario.ron", r#"(seconds: 1, level: (mesh: "sub/m.gltf"))"#),
        ("a.defs.ron", "()"),
        ("sub/l.level.ron", r#"(mesh: "m.gltf")"#),
        ("sub/m.gltf", &gltf.to_string()),
    ]);
    let corners = [0.0f32, 0.0, 0.0, 0.0, 0.0, 12.0, 12.0, 0.0, 0.0];
    fs::write(folder.path("sub/m.bin"), corners.map(f32::to_le_bytes).concat()).unwrap();
    folder
}

const AUDIT: &str = "audit s.scenario.ron --from 2,0,2 --to 4,0,4 --seconds 5";

#[test]
fn no_command_writes_over_a_file_that_it_read() {
    let folder = chain_of_files();
    assert_eq!(folder.run("bake sub/l.level.ron -o l.navmesh").status, 0);
    let all = ["s.scenario.ron", "a.defs.ron", "sub/l.level.ron", "sub/m.gltf", "sub/m.bin"];
    for (command, inputs) in [
        ("run s.scenario.ron --report", &all[..]),
        ("run inline.scenario.ron --report", &all[3..]),
        ("audit s.scenario.ron --report", &all),
        (&format!("{AUDIT} --route"), &all),
        ("bake sub/l.level.ron -o", &all[2..]),
        ("bake sub/m.gltf -o", &all[3..]),
        ("path sub/l.level.ron --svg", &all[2..]),
        ("path l.navmesh --svg", &["l.navmesh"]),
    ] {
        inputs.iter().for_each(|input| folder.assert_spares(command, input));
    }
}

#[cfg(unix)]
#[test]
fn an_input_is_known_under_any_name() {
    use std::os::unix::fs::symlink;
    let folder = chain_of_files();
    symlink("sub/l.level.ron", folder.path("soft.level.ron")).unwrap();
    symlink("sub", folder.path("linked")).unwrap();
    fs::hard_link(folder.path("sub/l.level.ron"), folder.path("hard")).unwrap();
    let absolute = folder.path("sub/l.level.ron").display().to_string();
    for name in
        ["./sub/../sub/l.level.ron", &absolute, "soft.level.ron", "linked/l.level.ron", "hard"]
    {
        folder.assert_spares("bake sub/l.level.ron -o", name);
    }
    folder.assert_spares("bake linked/l.level.ron -o", "sub/l.level.ron");
}

#[test]
fn the_file_that_queries_come_from_is_an_input_too() {
    let folder = chain_of_files();
    fs::write(folder.path("queries"), "2 0 2 4 0 4").unwrap();
    let queries = fs::File::open(folder.path("queries")).unwrap();
    let output = folder.command("path sub/m.gltf --svg queries").stdin(queries).output().unwrap();
    assert_eq!((output.status.code(), folder.read("queries").as_str()), (Some(1), "2 0 2 4 0 4"));
}

#[test]
fn outputs_that_clash_or_cannot_be_written_are_refused_before_the_work() {
    let folder = chain_of_files();
    let both = folder.run(&format!("{AUDIT} --report out --route sub/../out"));
    assert_eq!(
        both.err,
        "sub/../out: cannot be written: it is the same file as the output out; choose another name\n"
    );
    assert!(!folder.path("out").exists());
    for name in ["missing/r.html", "sub", "new/", "new/.", "a.defs.ron/r.html"] {
        let outcome = folder.run(&format!("run s.scenario.ron --json --report {name}"));
        assert_eq!((outcome.status, outcome.out.as_str()), (1, ""), "{name}");
    }
}

#[cfg(unix)]
#[test]
fn an_output_is_replaced_whole_and_keeps_its_permissions_and_links() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = chain_of_files();
    let mode = |name| fs::metadata(folder.path(name)).unwrap().permissions().mode() & 0o777;
    symlink("sub/drawn.svg", folder.path("link.svg")).unwrap();
    assert_eq!(folder.run("path sub/m.gltf --svg link.svg").status, 0);
    assert_eq!(mode("sub/drawn.svg"), mode("a.defs.ron"), "a new file is like any other");

    fs::write(folder.path("sub/drawn.svg"), "old").unwrap();
    fs::set_permissions(folder.path("sub/drawn.svg"), PermissionsExt::from_mode(0o640)).unwrap();
    let reader = fs::File::open(folder.path("sub/drawn.svg")).unwrap();
    assert_eq!(folder.run("path sub/m.gltf --svg link.svg").status, 0);
    assert_eq!(std::io::read_to_string(reader).unwrap(), "old", "it is not written in place");
    assert!(folder.path("link.svg").is_symlink() && folder.read("link.svg").starts_with("<svg"));
    assert_eq!(mode("sub/drawn.svg"), 0o640);
    assert_eq!(folder.path("sub").read_dir().unwrap().count(), 4, "no temporary file is left");
}

#[cfg(unix)]
#[test]
fn an_output_may_be_standard_output_be_that_a_pipe_or_a_file() {
    let (folder, arguments) = (chain_of_files(), "run s.scenario.ron --json --report /dev/stdout");
    let piped = folder.run(arguments).out;
    assert!(piped.starts_with('{') && piped.contains("</script>"));
    fs::write(folder.path("log"), "earlier\n").unwrap();
    let log = fs::File::options().append(true).open(folder.path("log")).unwrap();
    assert!(folder.command(arguments).stdout(log).status().unwrap().success());
    assert!(folder.read("log") == format!("earlier\n{piped}"));
}

#[test]
fn files_are_written_although_nobody_reads_what_is_printed() {
    let folder = chain_of_files();
    fs::write(folder.path("queries"), "2 0 2 4 0 4").unwrap();
    for command in
        ["run s.scenario.ron --json --report", "path sub/m.gltf --svg", &format!("{AUDIT} --route")]
    {
        let (_, closed) = std::io::pipe().unwrap();
        let queries = fs::File::open(folder.path("queries")).unwrap();
        let status =
            folder.command(&format!("{command} out")).stdin(queries).stdout(closed).status();
        assert!(
            status.unwrap().success() && fs::remove_file(folder.path("out")).is_ok(),
            "{command}"
        );
    }
}
