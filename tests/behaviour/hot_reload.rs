//! Def files edited on disk while the app runs.

use std::{
    fs,
    time::{Duration, Instant},
};

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_npc_senses::{interest::InterestDef, prelude::*};
use bevy_rapier3d::prelude::*;
use npc_senses_tests::*;
use tempfile::TempDir;

struct Game {
    stage: Stage,
    assets: TempDir,
}

impl Game {
    fn with_files(files: &[(&str, &str)]) -> Self {
        let assets = TempDir::new().unwrap();
        for (name, text) in files {
            fs::create_dir_all(assets.path().join("defs")).unwrap();
            fs::write(assets.path().join("defs").join(name), text).unwrap();
        }
        Self::in_folder(assets)
    }

    fn in_folder(assets: TempDir) -> Self {
        // This settles the thread pools as every other test has them.
        drop(Stage::bare());
        let mut app = App::new();
        app.add_plugins((
            MinimalPlugins,
            TransformPlugin,
            AssetPlugin { file_path: assets.path().display().to_string(), ..default() },
        ))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .insert_resource(TimestepMode::Fixed { dt: TICK, substeps: 1 })
        .add_plugins((
            RapierPhysicsPlugin::<NoUserData>::default().in_fixed_schedule(),
            NpcSensesPlugins::default(),
        ));
        let mut game = Self { stage: Stage::on(app), assets };
        game.stage.block(Vec3::NEG_Y * 0.5, Vec3::new(30.0, 1.0, 30.0));
        game.wait_for("the first load", Defs::is_ready);
        game.stage.settle();
        game
    }

    fn save(&self, name: &str, text: &str) {
        fs::write(self.assets.path().join("defs").join(name), text).unwrap();
    }

    /// The limit only ends a test that would otherwise hang.
    #[track_caller]
    fn wait_for(&mut self, what: &str, done: impl Fn(&Defs) -> bool) {
        let start = Instant::now();
        while !done(self.stage.tick().world().resource()) {
            assert!(start.elapsed() < Duration::from_secs(60), "{what} never came");
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}

fn clang(radius: &str) -> String {
    format!("(interests: {{\n\"clang\": (inherit: \"metal\", notice_radius: {radius}),\n}})")
}

fn radius_is(radius: f32) -> impl Fn(&Defs) -> bool {
    move |defs| {
        defs.of::<InterestDef>().find("clang").is_some_and(|def| def.notice_radius == radius)
    }
}

const METAL: (&str, &str) =
    ("metal.defs.ron", r#"(interests: {"metal": (priority: 3, inspect_time: 600)})"#);

#[test]
fn saving_a_def_changes_a_running_guard_and_a_broken_save_keeps_the_last_good_one() {
    let mut game =
        Game::with_files(&[("clang.defs.ron", &clang("5")), METAL, ("notes.txt", "not defs")]);
    assert!(radius_is(5.0)(game.stage.world().resource()));
    let guard = game.stage.guard_at(at(0.0, 0.0));
    game.stage.emit("clang", at(10.0, 0.0)).run_for(2.0);
    assert_eq!(game.stage.role_of(guard), None);

    game.save("clang.defs.ron", &clang("12"));
    game.wait_for("the edit", radius_is(12.0));
    game.stage.emit("clang", at(10.0, 0.0)).run_until_state(guard, GuardState::Inspect, 10.0);

    game.save("clang.defs.ron", &clang("-3"));
    game.wait_for("the fault", |defs| defs.faults().iter().any(|fault| fault.line == 2));
    let defs = game.stage.world().resource::<Defs>();
    assert_eq!(
        defs.faults().to_string(),
        r#"defs/clang.defs.ron:2:44: `notice_radius` in "clang" must be from 0 to 10000, not -3"#
    );
    assert!(radius_is(12.0)(defs));

    game.save("clang.defs.ron", &clang("7"));
    game.wait_for("the mend", |defs| defs.faults().is_empty() && radius_is(7.0)(defs));
    assert_eq!(
        game.stage.state_of::<GuardState>(guard),
        GuardState::Inspect,
        "a reload keeps a guard's state"
    );
}

#[test]
fn defs_are_resolved_once_at_start_up() {
    for files in [&[][..], &[METAL], &[("clang.defs.ron", &clang("5")), METAL]] {
        let mut game = Game::with_files(files);
        assert_eq!(game.stage.run_for(0.5).world().resource::<Defs>().revision(), 1);
    }
}

#[test]
fn a_new_file_a_save_by_renaming_and_a_deletion_are_picked_up() {
    let mut game = Game::with_files(&[METAL]);
    game.save("clang.defs.ron", &clang("5"));
    game.wait_for("the new file", radius_is(5.0));

    game.save("clang.tmp", &clang("6"));
    let folder = game.assets.path().join("defs");
    fs::rename(folder.join("clang.tmp"), folder.join("clang.defs.ron")).unwrap();
    game.wait_for("the renamed file", radius_is(6.0));

    fs::remove_file(folder.join("metal.defs.ron")).unwrap();
    game.wait_for("the loss of its parent", |defs| {
        defs.faults().to_string().contains("unknown def")
    });
}

#[test]
fn a_game_that_starts_with_a_broken_file_runs_on_the_built_in_defs() {
    let mut game = Game::with_files(&[("clang.defs.ron", "(interests: {")]);
    assert_eq!(game.stage.world().resource::<Defs>().faults()[0].file, "defs/clang.defs.ron");
    let guard = game.stage.guard_at(at(0.0, 0.0));
    game.stage.emit("flush", at(10.0, 0.0)).run_until_state(guard, GuardState::Inspect, 10.0);
}

#[test]
fn a_game_needs_no_defs_folder_and_one_can_be_added_while_it_runs() {
    let mut game = Game::with_files(&[]);
    assert!(game.stage.world().resource::<Defs>().faults().is_empty());
    let guard = game.stage.guard_at(at(0.0, 0.0));
    game.stage.emit("flush", at(10.0, 0.0)).run_until_state(guard, GuardState::Inspect, 10.0);

    fs::create_dir(game.assets.path().join("defs")).unwrap();
    game.save(METAL.0, METAL.1);
    game.save("clang.defs.ron", &clang("5"));
    game.wait_for("the new folder", radius_is(5.0));
}

#[test]
fn an_assets_folder_made_while_the_game_runs_is_loaded_and_watched() {
    let assets = TempDir::new().unwrap();
    fs::remove_dir(assets.path()).unwrap();
    let mut game = Game::in_folder(assets);
    fs::create_dir_all(game.assets.path().join("defs")).unwrap();
    for radius in [4.0, 9.0, 2.0] {
        game.save(
            "new.defs.ron",
            &format!("(interests: {{\"clang\": (notice_radius: {radius})}})"),
        );
        game.wait_for("the edit", radius_is(radius));
    }
}
