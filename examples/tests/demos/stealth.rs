//! The stealth demo.

use std::{fs, path::Path, sync::LazyLock, thread, time::Duration};

use bevy::prelude::*;
use bevy_npc_senses::{interest::InterestDef, light::Lights, prelude::*, save::SaveError};
use npc_senses_demos::{
    kit::{Game, Intent, Layout, Options, Outcome, Player},
    stealth::{self, Approach, Flags, Heist, Item, Stealth},
};
use tempfile::TempDir;

type Manor = Game<Stealth>;

/// Seconds that take the script past the teapot and the first flush.
const OPENING: f32 = 60.0;

/// One whole scripted round, which several tests read.
static WHOLE_ROUND: LazyLock<(Option<Outcome>, String)> = LazyLock::new(|| {
    let mut game = scripted();
    let outcome = game.play_out();
    let problems = game.world().resource::<bevy_npc_senses::sim::Problems>().messages();
    assert!(problems.is_empty(), "{problems:?}");
    (outcome, game.transcript())
});

fn scripted() -> Manor {
    Game::new(Options::seeded(0).autoplay())
}

fn scripted_saving_in(folder: &TempDir) -> Manor {
    let flags = Flags { save_file: Some(folder.path().join("quick.save.ron")), ..default() };
    Game::with_flags(Options::seeded(0).autoplay(), flags)
}

fn by_hand() -> Manor {
    Game::new(Options::seeded(0))
}

/// The story so far, and exactly where everyone and everything is.
fn trace(game: &mut Manor) -> String {
    let mut movers =
        game.world_mut().query_filtered::<(&Name, &Transform), Or<(With<Pose>, With<Item>)>>();
    let mut places: Vec<_> = movers.iter(game.world()).map(|it| format!("{it:?}")).collect();
    places.sort();
    game.transcript() + &places.join("\n")
}

fn assert_same(trace: &str, expected: &str) {
    let difference = trace.lines().zip(expected.lines()).find(|(a, b)| a != b);
    assert!(trace == expected, "the first lines that differ are {difference:#?}");
}

/// Seconds into the scripted round at which a sentence is first told.
fn time_of(sentence: &str) -> f32 {
    let line = WHOLE_ROUND.1.lines().find(|line| line.contains(sentence));
    line.and_then(|line| line.split_whitespace().next()?.parse().ok()).expect(sentence)
}

fn marker(game: &Manor, name: &str) -> Vec3 {
    game.world().resource::<Layout>().marker(name).unwrap().at
}

fn intent(game: &mut Manor) -> Mut<'_, Intent> {
    game.world_mut().resource_mut()
}

fn stand(game: &mut Manor, at: Vec3, looking_at: Vec3) {
    let player = game.named("player");
    game.world_mut().get_mut::<Transform>(player).unwrap().translation = at;
    let eye = game.play_for(0.03).world().get::<Player>(player).unwrap().eye();
    intent(game).face(looking_at - eye);
    game.play_for(0.03);
}

fn use_from(game: &mut Manor, place: &str, thing: &str) {
    let (at, thing) = (marker(game, place), game.named(thing));
    let thing = game.world().get::<Transform>(thing).unwrap().translation;
    stand(game, at, thing + Vec3::Y * 0.4);
    intent(game).press(stealth::USE);
    game.play_for(0.03);
}

fn throw_teapot_into_hall(game: &mut Manor) {
    use_from(game, "by the table", "teapot");
    let (at, target) = (marker(game, "at the hatch"), marker(game, "hall floor"));
    stand(game, at, target + Vec3::Y * 2.0);
    intent(game).press(stealth::THROW);
    game.play_for(0.03);
    let start = marker(game, "start");
    stand(game, start, target);
}

fn roles(game: &mut Manor) -> Vec<(Role, Vec3)> {
    let mut guards = game.world_mut().query::<(&Attention, &Pose)>();
    let guards = guards.iter(game.world());
    guards.filter_map(|(attention, pose)| Some((attention.role()?, pose.position()))).collect()
}

fn dismiss_guards(game: &mut Manor) {
    let mut guards = game.world_mut().query_filtered::<Entity, With<Guard>>();
    for guard in guards.iter(game.world()).collect::<Vec<_>>() {
        game.world_mut().despawn(guard);
    }
}

fn following(plan: Approach, seed: u64) -> Manor {
    Game::with_flags(Options::seeded(seed).autoplay(), Flags { plan, ..default() })
}

fn assert_won_by(outcome: Option<&Outcome>, story: &str, scenes: &[&str]) {
    assert!(outcome.is_some_and(|outcome| outcome.won), "{story}");
    let mut rest = story;
    for scene in scenes {
        rest = rest.split_once(scene).unwrap_or_else(|| panic!("no `{scene}` in\n{story}")).1;
    }
}

fn assert_won_unseen(plan: Approach, scenes: &[&str]) {
    let mut game = following(plan, 0);
    let (outcome, story) = (game.play_out(), game.transcript());
    assert_won_by(outcome.as_ref(), &story, scenes);
    assert!(!story.contains("spots player") && !story.contains("shoots"), "{story}");
}

fn light_on_player(game: &mut Manor) -> f32 {
    let player = game.named("player");
    let read = |In(player): In<Entity>, lights: Lights| lights.on(player);
    game.play_for(0.5).world_mut().run_system_cached_with(read, player).unwrap()
}

#[test]
fn the_heist_is_won_by_force() {
    let scenes = [
        "throws the teapot",
        "is the investigator",
        "notices \"flush\"",
        "cuts the wires",
        "knocks out Edda",
        "knocks out Finn",
        "steals the golden goose",
        "notices \"firecracker\"",
        "is injured",
        "stinks",
        "enters Search",
    ];
    assert_won_by(WHOLE_ROUND.0.as_ref(), &WHOLE_ROUND.1, &scenes);
}

#[test]
fn the_heist_is_won_by_shadow() {
    assert_won_unseen(Approach::Shadow, &["puts out the study lamp", "steals the golden goose"]);
}

#[test]
fn the_heist_is_won_by_disguise() {
    assert_won_unseen(Approach::Disguise, &["puts on the uniform", "steals the golden goose"]);
}

#[test]
#[ignore = "plays 60 whole rounds"]
fn each_plan_wins_on_most_seeds() {
    let wins = [Approach::Shadow, Approach::Disguise, Approach::Force].map(|plan| {
        let wins = |seed: &u64| following(plan, *seed).play_out().is_some_and(|it| it.won);
        let won: Vec<_> = (0..20).filter(wins).collect();
        println!("{plan:?} won {} of 20: {won:?}", won.len());
        won.len()
    });
    assert!(wins.iter().all(|won| *won >= 18));
}

#[test]
fn the_released_manor_opens_and_its_lamp_markers_give_light() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures/version-1");
    let options = Options { assets: Some(folder.join("stealth-demo")), ..Options::seeded(0) };
    let mut game = Manor::new(options.autoplay());
    assert_eq!(game.world().resource::<Defs>().faults().to_string(), "");
    assert_eq!(light_on_player(&mut game), 0.3);
    assert!(game.play_until(OPENING).transcript().contains("throws the teapot"));
    let middle = marker(&game, "hall floor");
    stand(&mut game, middle, Vec3::ZERO);
    assert!(light_on_player(&mut game) > 0.8);
}

#[test]
fn standing_in_plain_view_loses() {
    let mut game = by_hand();
    let middle = marker(&game, "hall floor");
    stand(&mut game, middle, Vec3::ZERO);
    let outcome = game.play_for(30.0).round().outcome().cloned();
    assert!(outcome.is_some_and(|outcome| !outcome.won), "{}", game.transcript());
}

#[test]
fn only_the_guard_who_is_also_a_gunman_fights_from_cover() {
    let mut game = by_hand();
    let middle = marker(&game, "hall floor");
    stand(&mut game, middle, Vec3::ZERO);
    intent(&mut game).press(stealth::SHOOT);
    let story = game.play_for(30.0).transcript();
    assert!(story.contains("Bram enters LookForCover"), "{story}");
    assert!(story.contains("Ada enters Combat") && !story.contains("Ada enters LookForCover"));
}

#[test]
fn the_closest_guard_investigates_the_teapot_and_others_keep_watch() {
    let mut game = by_hand();
    throw_teapot_into_hall(&mut game);
    while roles(&mut game).is_empty() {
        assert!(game.play_for(0.01).round().seconds() < 3.0, "nobody noticed");
    }
    let teapot = game.named("teapot");
    let teapot = game.world().get::<Transform>(teapot).unwrap().translation;
    let mut roles = roles(&mut game);
    roles.sort_by(|a, b| a.1.distance(teapot).total_cmp(&b.1.distance(teapot)));
    assert_eq!(roles[0].0, Role::Investigator);
    assert!(roles.len() >= 3 && roles[1..].iter().all(|it| it.0 == Role::Overwatch), "{roles:?}");
    assert!(game.play_for(6.0).transcript().contains("enters Inspect: it reached the point"));
}

#[test]
fn shadow_crouching_and_a_wardrobe_each_hide_the_player_more() {
    let mut game = by_hand();
    dismiss_guards(&mut game);
    let mut seen_at = |place: &str, crouch: bool| {
        let (at, player) = (marker(&game, place), game.named("player"));
        stand(&mut game, at, Vec3::ZERO);
        intent(&mut game).crouch = crouch;
        let light = light_on_player(&mut game);
        let seen = game.world().get::<Perceivable>(player).unwrap();
        (light * seen.visibility, seen.concealed)
    };
    let (lit, dark) = (seen_at("hall floor", false), seen_at("start", false));
    let crouched = seen_at("start", true);
    assert!(lit.0 > 2.0 * dark.0 && dark.0 > crouched.0, "{lit:?} {dark:?} {crouched:?}");
    assert!(!crouched.1 && seen_at("wardrobe", false).1);
}

#[test]
fn the_captain_sees_through_a_uniform_that_fools_the_rest() {
    let mut game = by_hand();
    use_from(&mut game, "by the uniform", "uniform");
    let (hall, study) = (marker(&game, "hall floor"), marker(&game, "under the study lamp"));
    stand(&mut game, hall, Vec3::ZERO);
    assert!(!game.play_for(20.0).transcript().contains("spots"), "{}", game.transcript());
    stand(&mut game, study, Vec3::ZERO);
    assert!(game.play_for(30.0).transcript().contains("Finn spots"), "{}", game.transcript());
}

#[test]
fn a_servant_is_warned_out_of_the_study() {
    let mut game = by_hand();
    use_from(&mut game, "by the livery", "livery");
    let loot = marker(&game, "by the loot");
    stand(&mut game, loot, Vec3::ZERO);
    assert!(game.play_for(30.0).transcript().contains("warns player"), "{}", game.transcript());
}

#[test]
fn guards_light_a_lamp_again_and_miss_the_goose() {
    let mut game = by_hand();
    use_from(&mut game, "under the study lamp", "the study lamp");
    use_from(&mut game, "by the loot", "loot");
    let start = marker(&game, "start");
    stand(&mut game, start, Vec3::ZERO);
    let story = game.play_for(90.0).transcript();
    assert!(story.contains("sees to the study lamp") && story.contains("\"item_gone\""), "{story}");
}

#[test]
fn the_chute_makes_the_player_smell_until_the_sink() {
    let mut game = by_hand();
    let player = game.named("player");
    let smells = |game: &Manor| game.world().get::<Emitter>(player).unwrap().emits("stench");
    use_from(&mut game, "by the chute", "chute");
    let landed = game.world().get::<Transform>(player).unwrap().translation;
    assert!(smells(&game) && landed.distance(marker(&game, "chute end")) < 0.1);
    use_from(&mut game, "by the sink", "sink");
    assert!(!smells(&game));
}

#[test]
fn an_alarm_bars_the_gate_for_a_while() {
    let mut game = by_hand();
    let ada = game.named("Ada");
    game.world_mut().entity_mut(ada).insert(Condition::Dead);
    while game.world().resource::<Heist>().alarm(game.round()).is_none() {
        assert!(game.play_for(0.5).round().seconds() < 60.0, "{}", game.transcript());
    }
    dismiss_guards(&mut game);
    use_from(&mut game, "by the loot", "loot");
    let gate = marker(&game, "by the gate");
    stand(&mut game, gate, Vec3::ZERO);
    assert_eq!(game.play_for(25.0).round().outcome(), None);
    assert!(game.play_for(6.0).round().outcome().is_some_and(|outcome| outcome.won));
}

#[test]
fn with_the_wires_cut_a_missed_guard_is_found_and_no_alarm_rings() {
    let mut game = by_hand();
    use_from(&mut game, "by the panel", "the alarm panel");
    let (start, finn) = (marker(&game, "start"), game.named("Finn"));
    stand(&mut game, start, Vec3::ZERO);
    game.world_mut().entity_mut(finn).insert(Condition::Dead);
    let story = game.play_until(120.0).transcript();
    assert!(story.contains("\"comrade_missing\"") && story.contains("\"panel_dead\""), "{story}");
    assert!(!story.contains("raises the alarm"), "{story}");
}

#[test]
fn the_servant_runs_to_a_guard() {
    let mut game = by_hand();
    let (dov, gil) = (game.named("Dov"), game.named("Gil"));
    game.world_mut().despawn(dov);
    let in_front = game.world().get::<Transform>(gil).unwrap().transform_point(Vec3::NEG_Z * 0.7);
    stand(&mut game, in_front, Vec3::ZERO);
    let story = game.play_for(12.0).transcript();
    assert!(story.contains("Gil enters Cower: it has reached a guard"), "{story}");
}

#[test]
fn walls_and_closed_doors_stop_the_player_and_the_gate_needs_the_goose() {
    let mut game = by_hand();
    dismiss_guards(&mut game);
    let player = game.named("player");
    let run = |game: &mut Manor, way: Vec2| {
        (intent(game).walk, intent(game).run) = (way, true);
        game.play_for(4.0).world().get::<Transform>(player).unwrap().translation
    };
    assert!((10.0..10.5).contains(&run(&mut game, Vec2::NEG_Y).z));
    intent(&mut game).face(Vec3::new(0.0, -1.0, -1.0));
    game.play_for(0.03);
    intent(&mut game).press(stealth::USE);
    assert!((2.0..2.5).contains(&run(&mut game, Vec2::NEG_Y).z));
    let gate = marker(&game, "by the gate");
    stand(&mut game, gate, Vec3::ZERO);
    assert!(run(&mut game, Vec2::Y).z < 22.0);
    assert_eq!(game.round().outcome(), None);
}

#[test]
fn the_round_is_the_same_at_any_frame_rate_and_across_a_pause() {
    let expected = trace(scripted().play_until(OPENING));
    assert!(expected.contains("is the investigator"));
    for fps in [15.0, 60.0, 240.0] {
        assert_same(&trace(scripted().at_fps(fps).play_until(OPENING)), &expected);
    }
    let mut uneven = scripted().with_frames([0.003, 0.11, 0.016, 0.0, 0.24, 0.031]);
    let before = uneven.play_until(time_of("throws the teapot") + 0.2).round().seconds();
    assert_eq!(uneven.pause_for(50).round().seconds(), before);
    assert_same(&trace(uneven.play_until(OPENING)), &expected);
}

#[test]
fn a_restart_replays_the_round_and_another_seed_does_not() {
    let mut game = scripted();
    let first = trace(game.play_until(OPENING));
    assert_same(&trace(game.restart().play_until(OPENING)), &first);
    assert_ne!(trace(Manor::new(Options::seeded(1).autoplay()).play_until(OPENING)), first);
}

#[test]
fn a_loaded_game_goes_on_as_the_saved_one_did() {
    let folder = TempDir::new().unwrap();
    let (mut saved, mut other) = (scripted_saving_in(&folder), scripted_saving_in(&folder));
    for scene in ["throws the teapot", "knocks out Edda", "is injured"] {
        stealth::quick_save(saved.play_until(time_of(scene) + 0.2).world_mut()).unwrap();
        let expected = trace(saved.play_for(15.0));
        for game in [&mut other, &mut saved] {
            stealth::quick_load(game.world_mut()).unwrap();
            assert_same(&trace(game.play_for(15.0)), &expected);
        }
    }
}

#[test]
fn a_missing_or_damaged_save_is_refused_and_changes_nothing() {
    let folder = TempDir::new().unwrap();
    let (mut game, file) = (scripted_saving_in(&folder), folder.path().join("quick.save.ron"));
    assert!(matches!(stealth::quick_load(game.world_mut()), Err(SaveError::Io { .. })));
    stealth::quick_save(game.play_until(2.0).world_mut()).unwrap();
    let text = fs::read_to_string(&file).unwrap();
    fs::write(&file, text.replace("has_loot:false", "has_loot:true")).unwrap();
    let refusal = stealth::quick_load(game.play_until(5.0).world_mut());
    assert!(matches!(refusal, Err(SaveError::Damaged(_))), "{refusal:?}");
    assert_same(&trace(game.play_until(15.0)), &trace(scripted().play_until(15.0)));
}

#[test]
fn saving_a_def_changes_the_running_game_and_a_broken_one_does_not() {
    let (folder, defs) = (TempDir::new().unwrap(), Path::new("defs/stealth/manor.defs.ron"));
    for file in [defs, Path::new("levels/stealth.level.ron")] {
        fs::create_dir_all(folder.path().join(file.parent().unwrap())).unwrap();
        fs::copy(Options::default().assets_folder().join(file), folder.path().join(file)).unwrap();
    }
    let mut game = Manor::new(Options { assets: Some(folder.path().into()), ..default() });
    let mut save_until = |text: &str, taken: &dyn Fn(&Defs) -> bool| {
        fs::write(folder.path().join(defs), text).unwrap();
        let in_time = (0..3000).any(|_| {
            thread::sleep(Duration::from_millis(10));
            taken(game.pause_for(1).world().resource())
        });
        assert!(in_time, "the change to {text} was never seen");
    };
    let silent = r#"(interests: {"teapot_crash": (notice_radius: 0, also: [])})"#;
    save_until(silent, &|defs| defs.of::<InterestDef>().get("teapot_crash".into()).also.is_empty());
    save_until(&silent.replace("radius", "raduis"), &|defs| {
        defs.faults().to_string().contains("manor.defs.ron:1:")
    });
    throw_teapot_into_hall(&mut game);
    assert!(game.play_for(3.0).transcript().contains("throws the teapot"));
    assert_eq!(roles(&mut game), []);
}
