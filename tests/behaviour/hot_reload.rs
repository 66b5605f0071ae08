//! Which def files a game loads, and edits to them while it runs.

use std::{
    fs,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use bevy::{
    asset::{
        UnapprovedPathMode,
        io::{
            AssetSourceBuilder,
            memory::{Dir, MemoryAssetReader},
        },
    },
    prelude::*,
    time::TimeUpdateStrategy,
};
use bevy_npc_senses::{defs::DefsPlugin, interest::InterestDef, prelude::*};
use npc_senses_tests::*;
use tempfile::TempDir;

struct Game {
    stage: Stage,
    project: Project,
}

/// A folder that holds `assets`, and whatever a story keeps beside it.
struct Project(TempDir);

impl Project {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
        self
    }

    fn rename(&self, from: &str, to: &str) -> &Self {
        fs::rename(self.path(from), self.path(to)).unwrap();
        self
    }

    /// Makes a symbolic link, or points it elsewhere.
    #[cfg(unix)]
    fn link(&self, name: &str, target: &str) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(self.path(target), self.path("new link")).unwrap();
        self.rename("new link", name)
    }

    fn assets(&self) -> AssetPlugin {
        AssetPlugin {
            file_path: self.path("assets").display().to_string(),
            watch_for_changes_override: Some(false),
            ..default()
        }
    }
}

impl Game {
    fn with_files(files: &[(&str, &str)]) -> Self {
        let project = Project::new();
        fs::create_dir(project.path("assets")).unwrap();
        for (name, text) in files {
            project.write(&format!("assets/defs/{name}"), text);
        }
        Self::of(project, default())
    }

    fn of(project: Project, defs: DefsPlugin) -> Self {
        Self::on(App::new(), project.assets(), project, defs)
    }

    fn on(mut app: App, assets: AssetPlugin, project: Project, defs: DefsPlugin) -> Self {
        // This settles the thread pools as every other test has them.
        drop(Stage::bare());
        app.add_plugins((MinimalPlugins, TransformPlugin, assets))
            .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
            .add_plugins((add_physics, NpcSensesPlugins::default().set(defs)));
        let mut game = Self { stage: Stage::on(app), project };
        game.stage.block(Vec3::NEG_Y * 0.5, Vec3::new(30.0, 1.0, 30.0));
        game.wait_for("the first load", Defs::is_ready);
        game.stage.settle();
        game
    }

    fn save(&self, name: &str, text: &str) {
        self.project.write(&format!("assets/defs/{name}"), text);
    }

    fn defs(&mut self) -> &Defs {
        self.stage.world().resource()
    }

    /// Plays for this long by the wall clock, which is what reloading goes by.
    fn idle(&mut self, seconds: f32) {
        let start = Instant::now();
        self.wait_for("the time", |_| start.elapsed().as_secs_f32() >= seconds);
    }

    fn assert_guards_work(&mut self) {
        let guard = self.stage.guard_at(at(0.0, 0.0));
        self.stage.emit("flush", at(10.0, 0.0)).run_until_state(guard, GuardState::Inspect, 10.0);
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

/// Like [`clang`], with no need of another file. All of these have the same length.
fn lone_clang(radius: u8) -> String {
    format!(r#"(interests: {{"clang": (notice_radius: {radius:3})}})"#)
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
    let folder = game.project.path("assets/defs");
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

    game.save(METAL.0, METAL.1);
    game.save("clang.defs.ron", &clang("5"));
    game.wait_for("the new folder", radius_is(5.0));
}

#[test]
fn an_assets_folder_made_while_the_game_runs_is_loaded_and_watched() {
    let mut game = Game::of(Project::new(), default());
    for radius in [4.0, 9.0, 2.0] {
        game.save(
            "new.defs.ron",
            &format!("(interests: {{\"clang\": (notice_radius: {radius})}})"),
        );
        game.wait_for("the edit", radius_is(radius));
    }
}

#[test]
fn a_backup_with_the_same_length_and_time_is_moved_over_a_def_file() {
    let project = Project::new();
    for (name, radius) in [("assets/defs/a.defs.ron", 5), ("assets/defs/a.bak", 6), ("a.bak", 7)] {
        let file = fs::File::options()
            .write(true)
            .open(project.write(name, &lone_clang(radius)).path(name));
        file.unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    }
    let mut game = Game::of(project, default());
    for (backup, radius) in [("assets/defs/a.bak", 6.0), ("a.bak", 7.0)] {
        game.project.rename(backup, "assets/defs/a.defs.ron");
        game.wait_for("the backup", radius_is(radius));
    }
}

#[test]
fn a_temporary_file_is_renamed_long_after_it_was_written() {
    let mut game = Game::with_files(&[("a.defs.ron", &lone_clang(5))]);
    game.save("a.defs.ron.tmp", &lone_clang(6));
    game.idle(0.6);
    game.project.rename("assets/defs/a.defs.ron.tmp", "assets/defs/a.defs.ron");
    game.wait_for("the renamed file", radius_is(6.0));
}

#[test]
fn a_swapped_folder_is_loaded_and_so_are_later_edits_in_it() {
    for (folder, file) in [("assets/defs", "new/a.defs.ron"), ("assets", "new/defs/a.defs.ron")] {
        let mut game = Game::with_files(&[("a.defs.ron", &lone_clang(5))]);
        game.project.write(file, &lone_clang(6)).rename(folder, "old").rename("new", folder);
        game.wait_for("the other folder", radius_is(6.0));
        game.save("a.defs.ron", &lone_clang(7));
        game.wait_for("the edit", radius_is(7.0));
    }
}

#[test]
fn an_assets_folder_is_deleted_and_made_again() {
    let mut game = Game::with_files(&[("a.defs.ron", &lone_clang(5))]);
    fs::remove_dir_all(game.project.path("assets")).unwrap();
    game.wait_for("the loss", |defs| !defs.names("interests").contains(&"clang"));
    for radius in [6, 7] {
        game.save("a.defs.ron", &lone_clang(radius));
        game.wait_for("the edit", radius_is(radius.into()));
    }
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_when_its_target_is_edited_and_when_it_is_pointed_elsewhere() {
    for (link, target) in
        [("assets/defs/a.defs.ron", "/defs/a.defs.ron"), ("assets/defs", "/defs"), ("assets", "")]
    {
        let project = Project::new();
        project
            .write("one/defs/a.defs.ron", &lone_clang(5))
            .write("two/defs/a.defs.ron", &lone_clang(7));
        project.link(link, &format!("one{target}"));
        let mut game = Game::of(project, default());
        game.project.write("one/defs/a.defs.ron", &lone_clang(6));
        game.wait_for("the edit", radius_is(6.0));
        game.project.link(link, &format!("two{target}"));
        game.wait_for("the other target", radius_is(7.0));
    }
}

#[cfg(unix)]
#[test]
fn a_file_with_several_names_counts_once() {
    let project = Project::new();
    project.write("assets/defs/a.defs.ron", &lone_clang(5));
    project
        .link("assets/defs/b.defs.ron", "assets/defs/a.defs.ron")
        .link("assets/defs/circle", "assets/defs");
    let mut game = Game::of(project, DefsPlugin::default().and_files(["./defs/a.defs.ron"]));
    assert_eq!(game.defs().faults().to_string(), "");
    assert!(radius_is(5.0)(game.defs()));
}

#[test]
fn a_named_file_reloads_whatever_it_is_called_and_is_missed_when_it_goes() {
    let project = Project::new();
    project.write("assets/defs/rules.ron", &lone_clang(5));
    let mut game = Game::of(project, DefsPlugin::default().and_files(["defs/rules.ron"]));
    fs::remove_file(game.project.path("assets/defs/rules.ron")).unwrap();
    game.wait_for("the fault", |defs| {
        defs.faults().to_string().starts_with("defs/rules.ron: cannot be read")
    });
    game.save("rules.ron", &lone_clang(6));
    game.wait_for("its return", radius_is(6.0));
    assert_eq!(game.stage.problems(), [""; 0]);
}

#[test]
fn defs_in_another_asset_source_load_and_reload() {
    let (mods, mut app, project) = (Dir::default(), App::new(), Project::new());
    let (root, file) = (mods.clone(), Path::new("defs/a.defs.ron"));
    mods.insert_asset_text(file, &lone_clang(5));
    let source =
        AssetSourceBuilder::new(move || Box::new(MemoryAssetReader { root: root.clone() }));
    app.register_asset_source("mods", source);
    let mut game = Game::on(app, project.assets(), project, DefsPlugin::from_folder("mods://defs"));
    assert!(radius_is(5.0)(game.defs()));
    mods.insert_asset_text(file, &lone_clang(6));
    game.wait_for("the edit", radius_is(6.0));
}

#[test]
fn nothing_is_reloaded_without_a_change_or_with_reloading_off() {
    for (defs, radius) in
        [(DefsPlugin::default(), 5), (DefsPlugin::default().reload_every(None), 6)]
    {
        let project = Project::new();
        project.write("assets/defs/a.defs.ron", &lone_clang(5));
        let mut game = Game::of(project, defs);
        game.save("a.defs.ron", &lone_clang(radius));
        game.idle(1.5);
        assert_eq!(game.defs().revision(), 1);
    }
}

#[test]
fn def_files_are_found_in_any_case_and_a_near_miss_is_named() {
    let mut game = Game::with_files(&[
        ("B.Defs.ron", r#"(interests: {"b": ()})"#),
        ("C.DEFS.RON", r#"(interests: {"c": ()})"#),
        ("folder.defs.ron/defs.ron", r#"(interests: {"d": ()})"#),
        (".hidden.defs.ron", "an editor's lock"),
        ("B.Defs.ron~", "an editor's backup"),
        ("e.def.ron", "()"),
    ]);
    assert_eq!(game.defs().faults().to_string(), "");
    let names = game.defs().names("interests");
    assert!(["b", "c", "d"].iter().all(|name| names.contains(name)), "{names:?}");
    assert_eq!(
        game.stage.problems(),
        ["defs/e.def.ron: is passed over; if it holds defs, end its name in `.defs.ron`"]
    );
}

#[test]
fn a_list_names_the_files_to_load_from_its_own_folder() {
    let project = Project::new();
    project
        .write("assets/defs/files.txt", "./metal.defs.ron\r\n\r\nloud\\clang.defs.ron\r\n")
        .write("assets/defs/metal.defs.ron", METAL.1)
        .write("assets/defs/loud/clang.defs.ron", &clang("5"))
        .write("assets/defs/unlisted.defs.ron", "broken");
    let mut game = Game::of(project, DefsPlugin::from_list("defs/files.txt"));
    assert_eq!(game.defs().faults().to_string(), "");
    assert!(radius_is(5.0)(game.defs()));

    game.save("files.txt", "../../outside.defs.ron");
    game.wait_for("the fault", |defs| {
        defs.faults().to_string().contains("leads out of the assets")
    });
}

#[test]
fn a_path_that_cannot_be_loaded_gets_a_fault_and_the_game_runs() {
    let (file, folder): (fn(String) -> DefsPlugin, fn(String) -> DefsPlugin) =
        (|path| DefsPlugin::from_files([path]), DefsPlugin::from_folder);
    for (plugin, path, cause) in [
        (file, "../mods/m.defs.ron", "leads out of the assets folder"),
        (file, "defs/../../mods/m.defs.ron", "leads out of the assets folder"),
        (file, "PROJECT/mods/m.defs.ron", "is absolute"),
        (folder, "../mods", "leads out of the assets folder"),
        (folder, "PROJECT/mods", "is absolute"),
        (file, "", "cannot be read"),
        (DefsPlugin::from_list, "defs/files.txt", "cannot be read"),
        (file, "://m.defs.ron", "is no asset path"),
        (folder, "defs#2", "has a `#`"),
        (folder, "unknown://defs", "does not exist"),
        (folder, "defs/a.defs.ron", "cannot list"),
    ] {
        let project = Project::new();
        project.write("mods/m.defs.ron", &lone_clang(5)).write("assets/defs/a.defs.ron", "()");
        let path = path.replace("PROJECT", &project.0.path().display().to_string());
        let mut game = Game::of(project, plugin(path.clone()));
        let faults = game.defs().faults();
        assert!(
            matches!(&faults[..], [it] if it.file == path && it.message.contains(cause)),
            "{path}: {faults}"
        );
        game.assert_guards_work();
    }
}

#[test]
fn a_game_that_allows_paths_outside_its_assets_gets_all_but_an_absolute_folder() {
    let start = |defs: fn(&Project) -> DefsPlugin| {
        let project = Project::new();
        project.write("mods/m.defs.ron", &lone_clang(5)).write("assets/notes.txt", "");
        let assets =
            AssetPlugin { unapproved_path_mode: UnapprovedPathMode::Allow, ..project.assets() };
        let defs = defs(&project);
        Game::on(App::new(), assets, project, defs)
    };
    assert!(radius_is(5.0)(start(|_| DefsPlugin::from_folder("../mods")).defs()));
    let mut game =
        start(|it| DefsPlugin::from_files([it.path("mods/m.defs.ron").to_string_lossy()]));
    assert!(radius_is(5.0)(game.defs()));
    let mut game = start(|it| DefsPlugin::from_folder(it.path("mods").to_string_lossy()));
    assert!(game.defs().faults().to_string().contains("mods: is an absolute folder"));
    game.assert_guards_work();
}
