//! The recorder's answers, its page and its bounds.

use bevy::prelude::*;
use bevy_npc_senses::{
    cover,
    prelude::*,
    recorder::{Recorder, RecorderPlugin},
    scenario::{Scenario, ScenarioRun},
};
use npc_senses_tests::{EAST_ROOM, Stage, WEST_ROOM, at};
use serde_json::Value;

use super::{assert_says, named_guard};

const HOSTILE: &str = "</script><img src=x onerror=alert(1)><!--";

pub(super) fn recorded(mut stage: Stage) -> Stage {
    stage.app.add_plugins(RecorderPlugin);
    stage
}

pub(super) fn recorder(stage: &mut Stage) -> Mut<'_, Recorder> {
    stage.world().resource_mut()
}

#[track_caller]
fn why(stage: &mut Stage, name: &str) -> String {
    recorder(stage).why(name).expect("the character is followed")
}

/// The data of the page, cut where a browser would end it.
pub(super) fn data_in(page: &str) -> Value {
    let (_, rest) = page.split_once(r#"type="application/json">"#).unwrap();
    serde_json::from_str(rest.split_once("</script").unwrap().0).unwrap()
}

pub(super) fn rows<'a>(
    data: &'a Value,
    list: &'a str,
) -> impl Iterator<Item = (&'a Value, &'a Value)> {
    let chunks = data["chunks"].as_array().unwrap().iter();
    chunks
        .flat_map(move |chunk| chunk[list].as_array().unwrap().iter().map(move |row| (chunk, row)))
}

fn frame_times(stage: &mut Stage) -> Vec<f64> {
    let data = data_in(&recorder(stage).to_html());
    rows(&data, "frames").map(|(_, frame)| frame[0].as_f64().unwrap()).collect()
}

#[test]
fn the_answer_gives_state_role_memory_and_verdicts() {
    let mut stage = recorded(Stage::two_rooms());
    named_guard(&mut stage, "ann", WEST_ROOM);
    let thief = stage.player_at(at(4.0, 6.0));
    stage.insert(thief, Name::new("thief")).settle();
    assert_says(&why(&mut stage, "ann"), &["Role: none", r#""thief": not in memory"#]);

    stage.point(Interest::on("firecracker", thief));
    assert_says(
        &why(stage.run_for(0.25), "ann"),
        &[
            "State (guard): Investigate, because it is the closest of those who noticed",
            r#"Role: Investigator, for "firecracker" at (4.0, 0.0, 6.0), priority 6"#,
            r#""thief": awareness 0%, Unaware; heard at (4.0, 0.0, 6.0)"#,
            "not noticed: it is outside the shape of sight",
            "noticed: it carries with",
        ],
    );
    assert_eq!(recorder(&mut stage).why("nobody"), None);
}

#[test]
fn the_answer_names_the_cover_that_a_gunman_holds() {
    let mut stage = recorded(Stage::floor(40.0));
    stage.block(Vec3::new(0.0, 0.55, -3.0), Vec3::new(3.0, 1.1, 0.5));
    let gunman = (cover::Gunman::from_def("gunman"), Name::new("gus"));
    let gus = stage.character(gunman, at(3.0, 0.0), Vec3::NEG_Z);
    assert_says(&why(stage.settle(), "gus"), &["Cover: none"]);
    stage.player_at(at(1.0, -14.0));
    stage.run_until(6.0, |stage| stage.get::<cover::CoverSeeker>(gus).cover().is_some());
    assert_says(&why(&mut stage, "gus"), &["Cover: holds the Low spot at", "State (gunman)"]);
}

#[test]
fn a_noise_is_explained_as_it_was_for_some_seconds_after_it_expires() {
    let mut stage = recorded(Stage::two_rooms());
    let door = stage.door(DoorState::Closed);
    named_guard(&mut stage, "ann", WEST_ROOM);
    stage.settle().emit("flush", EAST_ROOM).run_for(2.0);
    stage.get_mut::<Door>(door).set_state(DoorState::Open);
    let answer = why(stage.run_for(2.0), "ann");
    assert_says(&answer, &["gone since", r#"not noticed: the sound is stopped by "door""#]);
    assert_says(&why(stage.run_for(3.0), "ann"), &["Points: none near"]);
}

#[test]
fn a_trail_of_footsteps_does_not_crowd_out_an_earlier_noise() {
    let mut stage = recorded(Stage::floor(60.0));
    stage.character((Perceiver::default(), Name::new("ann")), Vec3::ZERO, Vec3::Z);
    stage.settle().emit("flush", at(15.0, 0.0));
    for step in 0..100 {
        stage.emit("footsteps", at(step as f32 / 10.0, 12.0)).tick();
    }
    assert_says(&why(&mut stage, "ann"), &[r#""flush""#, "out of range by 2.0 m", "and more"]);
}

#[test]
fn the_page_holds_the_floor_and_each_change_of_state_to_the_tick() {
    let mut stage = recorded(Stage::two_rooms());
    let ann = named_guard(&mut stage, "ann", WEST_ROOM);
    recorder(&mut stage).interval = 1.0;
    stage.settle().emit("flush", EAST_ROOM).run_until_state(ann, GuardState::Inspect, 10.0);
    let arrived = stage.now();
    let data = data_in(&recorder(stage.run_for(9.0)).to_html());
    let lane: Vec<_> = rows(&data, "changes")
        .map(|(chunk, change)| {
            let state = &chunk["words"][change[2][1].as_u64().unwrap() as usize];
            (state.as_str().unwrap(), change[0].as_f64().unwrap())
        })
        .collect();
    let states: Vec<_> = lane.iter().map(|(state, _)| *state).collect();
    assert_eq!(states, ["Routine", "Investigate", "Inspect", "Routine"]);
    assert_eq!(lane[2].1, arrived);
    assert!(data["floor"]["edges"].as_array().unwrap().len() >= 12);
}

#[test]
fn a_long_run_keeps_only_its_end() {
    const LIMIT: usize = 200_000;
    let mut stage = recorded(Stage::floor(40.0));
    recorder(&mut stage).most_bytes = LIMIT;
    (0..6).for_each(|x| _ = stage.guard_at(at(x as f32 * 2.0, 0.0)));
    let empty_page = Recorder::default().to_html().len();
    for round in 0..30 {
        stage.emit("firecracker", at(round as f32 - 15.0, 8.0)).run_watching(4.0, |stage| {
            assert!(recorder(stage).bytes() <= LIMIT);
        });
    }
    let size = recorder(&mut stage).to_html().len() - empty_page;
    assert!((LIMIT / 2..LIMIT + 5000).contains(&size), "{size} bytes");
    let times = frame_times(&mut stage);
    assert!(times[0] > 60.0 && stage.now() - times[times.len() - 1] < 0.11, "{times:?}");
    assert!(times.windows(2).all(|pair| (0.05..0.15).contains(&(pair[1] - pair[0]))));
}

#[test]
fn in_a_crowd_it_follows_named_characters_and_counts_the_rest() {
    let mut stage = recorded(Stage::floor(40.0));
    recorder(&mut stage).most_characters = 3;
    (0..9).for_each(|x| _ = stage.guard_at(at(x as f32, 0.0)));
    let ann = named_guard(&mut stage, "ann", at(0.0, 5.0));
    assert_says(&why(stage.settle(), "ann"), &["Routine"]);
    assert!(recorder(&mut stage).why("#2").is_some() && recorder(&mut stage).why("#3").is_none());
    assert_eq!(data_in(&recorder(&mut stage).to_html())["leftOut"], 7);
    assert_eq!(recorder(stage.despawn(ann).tick()).why("ann"), None);
}

#[test]
fn a_restart_begins_a_new_recording() {
    let mut stage = recorded(Stage::floor(20.0));
    let ann = named_guard(&mut stage, "ann", Vec3::ZERO);
    stage.run_for(3.0).despawn(ann).seed(1);
    let bob = named_guard(&mut stage, "bob", Vec3::ZERO);
    stage.run_for(0.5).teleport(bob, Vec3::NAN).run_for(0.5);
    let times = frame_times(&mut stage);
    assert!(times.is_sorted() && times[0] < 0.1 && times[times.len() - 1] <= 1.0, "{times:?}");
}

#[test]
fn in_a_scenario_times_count_from_its_start() {
    let text = r#"(
        seconds: 3.0,
        level: (boxes: [(center: (0, -0.5, 0), size: (20, 1, 20))]),
        actors: [(name: "ann", kind: Guard, at: (0, 0, 0))],
        timeline: [(1.0, Emit(def: "flush", at: (5, 0, 5)))],
    )"#;
    let mut stage = recorded(Stage::bare());
    let scenario = Scenario::parse("flush.scenario.ron", text, &mut stage.world().resource_mut());
    stage.app.add_plugins(scenario.unwrap());
    stage.run_until(5.0, |stage| stage.world().resource::<ScenarioRun>().is_over());
    assert!(stage.now() > 3.1, "the bake takes some ticks");
    assert_says(&why(&mut stage, "ann"), &["), at 3.00 s", "first noticed at 1.00 s"]);
    let times = frame_times(&mut stage);
    assert!(times[0] == 0.0 && times.is_sorted() && times[times.len() - 1] <= 3.0, "{times:?}");
}

/// Two rooms with a hostile name on a guard, a door, a faction and a noise.
fn hostile_names() -> Stage {
    let mut stage = recorded(Stage::two_rooms());
    stage.defs(&format!(
        r#"interests: {{"{HOSTILE}": (notice_radius: 12.0)}}, factions: {{"{HOSTILE}": (hostile: ["player"])}}"#
    ));
    let door = stage.door(DoorState::Closed);
    let guard = named_guard(&mut stage, HOSTILE, WEST_ROOM);
    stage.insert(guard, Faction::named(HOSTILE)).insert(door, Name::new("\u{1b}[2J\nRole: boss"));
    stage.settle().emit(HOSTILE, EAST_ROOM).run_for(1.5).emit(HOSTILE, at(-6.0, 5.0)).run_for(1.0);
    stage
}

#[test]
fn names_stay_text_in_the_page_and_in_the_terminal() {
    let mut stage = hostile_names();
    let page = recorder(&mut stage).to_html();
    assert!(!page.contains("<img") && !page.contains("<!--"));
    assert!(data_in(&page)["chunks"][0]["words"].as_array().unwrap().contains(&HOSTILE.into()));
    assert!(!page.contains("innerHTML") && !page.contains("http://") && !page.contains("https://"));
    assert_says(&why(&mut stage, HOSTILE), &[r#"stopped by "\u{1b}[2J\nRole: boss""#]);
}

#[test]
#[ignore = "writes a page to check in a browser"]
fn write_a_page_with_hostile_names() {
    let mut stage = hostile_names();
    named_guard(&mut stage, "ann", at(6.0, -5.0));
    named_guard(&mut stage, "bob", at(5.0, 6.0));
    stage.run_for(3.0).emit("teapot_crash", at(2.0, -3.0)).run_for(6.0);
    let thief = stage.player_at(at(2.0, -6.0));
    stage.insert(thief, Name::new("thief")).run_for(4.0).teleport(thief, at(-7.0, 7.0));
    stage.get_mut::<Perceivable>(thief).concealed = true;
    let path = std::env::temp_dir().join("hostile-names.html");
    std::fs::write(&path, recorder(stage.run_for(20.0)).to_html()).unwrap();
    println!("open {}", path.display());
}

#[test]
fn a_games_own_lines_lanes_and_shapes_are_recorded() {
    use bevy_npc_senses::annotate::{Annotate, Annotations};
    let mut stage = Stage::floor(10.0);
    let annotate = |cat: Single<&Pose>, sim: Res<Simulation>, mut notes: ResMut<Annotations>| {
        notes.line(cat.who().entity, "Lives: 9");
        notes.lane(
            cat.who().entity,
            "cat",
            if sim.now() < 0.5 { "Doze" } else { "Prowl" },
            "it likes to",
        );
        notes.ring(cat.position(), 2.5, [255, 0, 0, 128]);
    };
    stage.app.add_plugins(RecorderPlugin).add_systems(Annotate, annotate);
    stage.spawn((Perceiver::default(), Name::new("cat")));
    let recorder = stage.run_for(1.0).world().resource::<Recorder>();
    let account = recorder.why("cat").unwrap();
    assert!(account.contains("State (cat): Prowl, because it likes to\nLives: 9"), "{account}");
    let data = data_in(&recorder.to_html());
    let chunk = &data["chunks"][0];
    let word = |index: &Value| chunk["words"][index.as_u64().unwrap() as usize].as_str().unwrap();
    let changes = chunk["changes"].as_array().unwrap().iter();
    assert_eq!(changes.map(|change| word(&change[2][1])).collect::<Vec<_>>(), ["Doze", "Prowl"]);
    let ring = &chunk["frames"][0][4][0];
    assert_eq!((ring[0].to_string().as_str(), word(&ring[1])), ("[[0,0,0],250]", "#ff000080"));
}
