//! Light, evidence, alarms, disguises, civilians, barks, blows and the ways of sound.

mod alarms;
mod blind_fights;
mod bodies;
mod civilians;
mod disguises;
mod evidence;
mod light;
mod locked_in;
mod props;
mod repeating;
mod sound;
mod trespass;
mod unease;

use bevy::prelude::*;
use bevy_npc_senses::scenario::{Happening, Scenario, ScenarioRun};
use npc_senses_tests::*;

/// The parts of a scenario on a floor 80 m square, as RON without the brackets.
#[derive(Clone, Copy, Default)]
struct Story<'a> {
    defs: &'a str,
    boxes: &'a str,
    level: &'a str,
    actors: &'a str,
    timeline: &'a str,
}

/// A wall 30 m high along x = 0, from z = -12 to 12.
const HIGH_WALL: &str = "(center: (0, 15, 0), size: (0.3, 30, 24))";

impl Story<'_> {
    fn text(self, seconds: f32) -> String {
        let Self { defs, boxes, level, actors, timeline } = self;
        format!(
            "(seconds: {seconds}, defs: ({defs}),\n\
             level: (boxes: [(center: (0, -0.5, 0), size: (80, 1, 80)), {boxes}], {level}),\n\
             actors: [{actors}],\ntimeline: [{timeline}])"
        )
    }

    /// At time 0.
    fn begin(self) -> Stage {
        let mut stage = stage_of(&self.text(3600.0));
        stage.run_until(5.0, |stage| stage.world().resource::<ScenarioRun>().time().is_some());
        stage
    }

    fn play(self, seconds: f32) -> Stage {
        let mut stage = self.begin();
        assert_eq!(stage.run_for(seconds).problems(), [""; 0]);
        stage
    }

    /// Fails unless it goes on the same from saves made all through it.
    #[track_caller]
    fn assert_saves_repeat(self, seconds: f32) {
        crate::lived_in::assert_saves_repeat(&self.text(seconds), &[seconds / 5.3; 4]);
    }

    fn fault(self) -> String {
        let mut app = headless_app(1);
        let read = Scenario::parse("story", &self.text(1.0), &mut app.world_mut().resource_mut());
        read.unwrap_err().to_string()
    }
}

fn stage_of(text: &str) -> Stage {
    let mut app = headless_app(1);
    let scenario = Scenario::parse("story", text, &mut app.world_mut().resource_mut());
    app.add_plugins(scenario.unwrap_or_else(|faults| panic!("{faults}")));
    Stage::on(app)
}

trait Journal {
    /// When each line with these words was written.
    fn times(&self, words: &str) -> Vec<f64>;
    /// When the first was.
    fn when(&self, words: &str) -> f64;
    fn never(&self, words: &str);
    fn named(&mut self, name: &str) -> Entity;
}

fn told(stage: &Stage) -> String {
    stage
        .journal()
        .into_iter()
        .filter(|line| !line.contains(" is at ("))
        .collect::<Vec<_>>()
        .join("\n")
}

impl Journal for Stage {
    fn times(&self, words: &str) -> Vec<f64> {
        let all = self.messages::<Happening>();
        all.filter(|it| it.event.to_string().contains(words)).map(|it| it.t).collect()
    }

    #[track_caller]
    fn when(&self, words: &str) -> f64 {
        match self.times(words).first() {
            Some(time) => *time,
            None => panic!("no `{words}` in\n{}", told(self)),
        }
    }

    #[track_caller]
    fn never(&self, words: &str) {
        assert!(self.times(words).is_empty(), "`{words}` in\n{}", told(self));
    }

    fn named(&mut self, name: &str) -> Entity {
        let mut names = self.world().query::<(Entity, &Name)>();
        names.iter(self.world()).find(|(_, it)| it.as_str() == name).expect(name).0
    }
}

#[test]
fn bad_values_and_unknown_names_are_located() {
    let level = |level| Story { level, ..default() };
    let player = r#"(name: "p", kind: Player, at: (0, 0, 0))"#;
    for (story, words) in [
        (level("ambient: 2"), "story:2:"),
        (level("lamps: [(at: (0, 2, 0), range: -1)]"), "`range` must be from 0"),
        (level("openings: [(center: (0, 2, 0), size: (0, 1, 1))]"), "more than 0"),
        (
            level(r#"areas: [(center: (0, 0, 0), size: (1, 1, 1), restricted_to: ["gaurds"])]"#),
            "did you mean `guards`",
        ),
        (
            Story { timeline: r#"(0, SetLamp(name: "l", lit: false))"#, ..default() },
            "no lamp called",
        ),
        (
            Story {
                actors: player,
                timeline: r#"(0, Disguise(name: "p", faction: "x"))"#,
                ..default()
            },
            "story:4:",
        ),
        (Story { defs: r#"bark_lines: {"a": (about: ["flsh"])}"#, ..default() }, "story:1:"),
    ] {
        let fault = story.fault();
        assert!(fault.contains(words), "no `{words}` in {fault}");
    }
}

#[test]
fn a_games_own_barks_and_civilians_keep_their_sections() {
    use bevy_npc_senses::{defs::def_kind, prelude::*};
    def_kind! { struct Villager in "civilians" { /** Years. */ age: u32 = 30 } }
    def_kind! { struct Shout in "barks" { /** Words. */ text: String = String::new() } }
    let mut stage = Stage::floor(10.0);
    stage.app.add_def_kind::<Villager>().add_def_kind::<Shout>();
    stage.defs(r#"civilians: {"elder": (age: 80)}, barks: {"lost_him": (text: "Where?")}"#).tick();
    let defs = stage.world().resource::<Defs>();
    assert_eq!(defs.of::<Villager>().get("elder".into()).age, 80);
    assert_eq!(defs.of::<Shout>().get("lost_him".into()).text, "Where?");
}
