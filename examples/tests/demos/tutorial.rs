//! The tutorial's game compiles after each step, and does what its page says.

#![allow(dead_code, reason = "each program's `main` is unused here")]

mod after_step_1;
mod after_step_2;
mod after_step_3;
mod after_step_4;
mod after_step_5;
#[path = "../../tutorial.rs"]
mod example;

use std::{fs, path::Path};

use bevy::prelude::*;
use bevy_npc_senses::{interest::InterestDef, light::Lamp, prelude::*, save::Snapshot};
use npc_senses_tests::*;

/// The start of what each step tells the reader to replace.
const GAME: &str = "/// The steps so far.";

/// A file of this package, or one that is named from its folder.
fn read(file: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(file);
    fs::read_to_string(path).unwrap().replace("\r\n", "\n")
}

/// The page's blocks of code in one language.
fn blocks(language: &str) -> Vec<String> {
    let (page, fence) = (read("../docs/tutorial.md"), format!("```{language}\n"));
    page.split(&fence).skip(1).map(|it| it.split("```").next().unwrap().to_owned()).collect()
}

/// Set `UPDATE_DOCS=1` to rewrite the programs from the page.
#[test]
fn pasting_the_steps_in_order_gives_the_programs_that_are_compiled_here() {
    let (steps, mut program) = (blocks("rust"), String::new());
    assert_eq!(steps.len(), 6);
    for (number, block) in (1..).zip(steps) {
        program.truncate(program.find(GAME).unwrap_or(program.len()));
        program += &block;
        let file = match number {
            6 => "tutorial.rs".to_owned(),
            _ => format!("tests/demos/tutorial/after_step_{number}.rs"),
        };
        if std::env::var_os("UPDATE_DOCS").is_some() {
            fs::write(Path::new(env!("CARGO_MANIFEST_DIR")).join(&file), &program).unwrap();
        }
        assert!(read(&file) == program, "{file} is out of date; run the tests with UPDATE_DOCS=1");
    }
}

#[test]
fn the_pages_manifest_names_the_crates_versions_and_features_that_those_are_compiled_with() {
    let (manifest, workspace, demos) =
        (blocks("toml").remove(0), read("../Cargo.toml"), read("Cargo.toml"));
    let line = |text: &str, start: &str| {
        text.lines().find(|it| it.starts_with(start)).expect(start).to_owned()
    };
    for start in ["bevy_rapier3d =", "edition ="] {
        assert_eq!(line(&manifest, start), line(&workspace, start));
    }
    assert!(line(&manifest, "bevy_npc_senses =").contains("\"debug\""));
    assert!(line(&manifest, "serde =").contains("\"derive\""));

    let bevy = manifest.split_once("[dependencies.bevy]").unwrap().1;
    let version = line(bevy, "version =");
    assert!(line(&workspace, "bevy =").contains(version.trim_end_matches('"')), "{version}");
    for feature in line(bevy, "features =").split('"').skip(1).step_by(2) {
        assert!(demos.contains(&format!("\"{feature}\",")), "the demos lack {feature}");
    }
}

fn game() -> Stage {
    play(example::game)
}

fn play(game: fn(&mut App)) -> Stage {
    // This settles the thread pools as every other test has them.
    drop(Stage::bare());
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin, AssetPlugin::default(), game))
        .init_asset::<Mesh>()
        .init_asset::<StandardMaterial>()
        .init_resource::<ButtonInput<KeyCode>>();
    let mut stage = Stage::on(app);
    stage.at_frame_rate(64).settle();
    stage
}

fn hold(stage: &mut Stage, key: KeyCode, seconds: f32) {
    stage.world().resource_mut::<ButtonInput<KeyCode>>().press(key);
    stage.run_for(seconds).world().resource_mut::<ButtonInput<KeyCode>>().reset_all();
}

fn press(stage: &mut Stage, key: KeyCode) {
    hold(stage, key, TICK);
}

#[test]
fn a_coin_that_is_taken_comes_back_with_its_model_or_stays_taken() {
    let coins = |stage: &mut Stage| stage.ask(|models: Query<&Mesh3d>| models.iter().count());
    let mut stage = game();
    press(&mut stage, KeyCode::F5);
    hold(&mut stage, KeyCode::ArrowRight, 1.6);
    assert_eq!(coins(&mut stage), 0);
    let taken = Snapshot::take(stage.world()).unwrap();
    assert!(taken.to_text().unwrap().contains(r#""purse":Some((1))"#));
    press(&mut stage, KeyCode::F9);
    assert_eq!((coins(stage.tick()), stage.problems()), (1, vec![]));

    let mut fresh = game();
    taken.restore(fresh.world()).unwrap();
    assert_eq!(coins(&mut fresh), 0);
}

#[test]
fn each_key_does_its_step() {
    let mut stage = game();
    let guard = stage.ask(|one: Single<Entity, With<Guard>>| *one);
    stage.run_until(20.0, |stage| stage.position_of(guard).x > 3.9);
    press(&mut stage, KeyCode::F9);
    press(&mut stage, KeyCode::F5);
    press(&mut stage, KeyCode::KeyL);
    assert!(!stage.ask(|lamp: Single<&Lamp>| lamp.lit));
    press(&mut stage, KeyCode::Space);
    stage.run_until_state(guard, GuardState::Inspect, 10.0);
    press(&mut stage, KeyCode::F9);
    assert_eq!(stage.state_of::<GuardState>(guard), GuardState::Routine);
    assert!(stage.ask(|lamp: Single<&Lamp>| lamp.lit));
}

#[test]
fn after_the_first_step_the_guard_fights_a_player_who_walks_out_in_front_of_it() {
    let mut stage = play(after_step_1::game);
    let guard = stage.ask(|one: Single<Entity, With<Guard>>| *one);
    assert_eq!(stage.run_for(3.0).state_of::<GuardState>(guard), GuardState::Routine);
    hold(&mut stage, KeyCode::ArrowUp, 1.0);
    stage.run_until_state(guard, GuardState::Combat, 5.0);
}

#[test]
fn after_each_later_step_the_guard_patrols_and_nothing_is_reported() {
    let games: [fn(&mut App); 4] =
        [after_step_2::game, after_step_3::game, after_step_4::game, after_step_5::game];
    for game in games {
        let mut stage = play(game);
        let guard = stage.ask(|one: Single<Entity, With<Guard>>| *one);
        stage.run_until(10.0, |stage| stage.position_of(guard).x.abs() > 3.0);
        assert_eq!(stage.problems(), [""; 0]);
    }
}

#[test]
fn the_pages_def_file_makes_footsteps_quieter() {
    let radius = |defs: &Defs| defs.of::<InterestDef>().get("footsteps".into()).notice_radius;
    let mut stage = play(after_step_3::game);
    let mut defs = stage.world().resource_mut::<Defs>();
    let before = radius(&defs);
    defs.load("noises.defs.ron", &blocks("ron")[0]).unwrap();
    assert!(radius(&defs) < before);
}
