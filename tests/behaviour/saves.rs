//! A saved game goes on exactly as the unsaved one would have.

use bevy::prelude::*;
use bevy_npc_senses::{
    prelude::*,
    save::{SaveAppExt, SaveError, Snapshot},
    scenario::Happening,
};
use npc_senses_tests::*;
use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};

use crate::replay::{assert_same, everything, play_out};

pub fn save(stage: &mut Stage) -> String {
    Snapshot::take(stage.world()).unwrap().to_text().unwrap()
}

fn load(stage: &mut Stage, text: &str) -> Result<(), SaveError> {
    Snapshot::from_text(text)?.restore(stage.world())
}

#[test]
fn loaded_in_a_fresh_app_the_rest_of_the_run_is_identical() {
    let mut rng = rand_pcg::Pcg32::seed_from_u64(4);
    // The first two fall while the level, and then the moved cart, are still baking.
    let mut ticks: Vec<u32> =
        [8, 215].into_iter().chain((0..10).map(|_| rng.random_range(20..2200))).collect();
    ticks.sort();
    let (mut original, mut saves, mut tick) = (everything(), Vec::new(), 0);
    for due in ticks {
        (tick..due).for_each(|_| _ = original.tick());
        tick = due;
        saves.push((due, save(&mut original), original.messages::<Happening>().count()));
    }
    let expected = play_out(&mut original, |_| {});
    for (tick, text, already) in saves {
        let mut fresh = everything();
        fresh.app.update();
        load(&mut fresh, &text).unwrap();
        assert_same(
            &play_out(&mut fresh, |_| {}),
            &expected[already..],
            &format!("saved on tick {tick}"),
        );
    }
}

#[test]
fn loading_winds_a_running_game_back() {
    let mut stage = everything();
    let text = save(stage.run_for(13.0));
    let expected = play_out(stage.forget::<Happening>(), |_| {});
    load(&mut stage, &text).unwrap();
    assert_same(&play_out(stage.forget::<Happening>(), |_| {}), &expected, "after winding back");
}

#[test]
fn a_damaged_save_is_refused_and_the_game_is_untouched() {
    let mut stage = everything();
    let good = save(stage.run_for(2.0));
    let before = save(stage.run_for(2.0));
    let mut rng = rand_pcg::Pcg32::seed_from_u64(5);
    for _ in 0..20 {
        let place = rng.random_range(0..good.len() - 2);
        for damaged in
            [good[..place].to_owned(), format!("{}~{}", &good[..place], &good[place + 1..])]
        {
            assert!(
                matches!(load(&mut stage, &damaged), Err(SaveError::Damaged(_))),
                "damaged at {place}"
            );
        }
    }
    assert!(matches!(
        load(&mut stage, &good.replacen("version 3", "version 4", 1)),
        Err(SaveError::TooNew(4))
    ));
    assert!(save(&mut stage) == before);
    load(&mut stage, &format!("\u{feff}{}", good.replace('\n', "\r\n"))).unwrap();
    assert!(save(&mut stage) == good);
}

#[test]
fn a_games_own_state_is_saved_and_a_save_with_unknown_parts_is_refused() {
    #[derive(Component, Serialize, Deserialize)]
    struct Grudge(bevy_npc_senses::sim::Who);
    let mut stage = Stage::floor(10.0);
    stage.app.save_component::<Grudge>("grudge");
    let (guard, player) = (stage.guard_at(Vec3::ZERO), stage.player_at(at(0.0, 4.0)));
    let who = stage.settle().get::<Pose>(player).who();
    let text = save(stage.insert(guard, Grudge(who)));

    let mut other = Stage::floor(10.0);
    let (before, entities) = (save(other.settle()), other.world().entities().count_spawned());
    assert!(
        matches!(load(&mut other, &text), Err(SaveError::Part { part, .. }) if part == "grudge")
    );
    assert!(save(&mut other) == before && other.world().entities().count_spawned() == entities);

    other.app.save_component::<Grudge>("grudge");
    load(&mut other, &text).unwrap();
    let resented = other.ask(|grudge: Single<&Grudge>| grudge.0.entity);
    assert_eq!(other.position_of(resented), at(0.0, 4.0));
}

#[test]
fn a_save_is_written_whole_or_not_at_all() {
    let folder = tempfile::tempdir().unwrap();
    let (file, link) = (folder.path().join("quick.save.ron"), folder.path().join("old"));
    let mut stage = everything();
    Snapshot::take(stage.run_for(1.0).world()).unwrap().write(&file).unwrap();
    let first = std::fs::read_to_string(&file).unwrap();
    std::fs::hard_link(&file, &link).unwrap();
    let second = Snapshot::take(stage.run_for(1.0).world()).unwrap();
    second.write(&file).unwrap();
    assert!(
        std::fs::read_to_string(&link).unwrap() == first,
        "the old file is replaced, never written into"
    );
    assert!(Snapshot::read(&file).unwrap().to_text().unwrap() == second.to_text().unwrap());
    assert!(
        second
            .write(folder.path().join("missing/quick.save.ron"))
            .unwrap_err()
            .to_string()
            .contains("missing/quick.save.ron")
    );
    assert_eq!(folder.path().read_dir().unwrap().count(), 2, "nothing is left behind");
}

/// The file was written by the first version of the format, and must never be written again.
#[test]
fn a_version_1_save_still_loads_and_goes_on() {
    let mut stage = Stage::floor(12.0);
    stage.block(Vec3::new(3.0, 0.55, 3.0), Vec3::new(2.0, 1.1, 1.0));
    let saved = Snapshot::read(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/fixtures/version-1/version-1.snapshot.ron"
    ));
    saved.unwrap().restore(stage.world()).unwrap();
    let guard = stage.ask(|guard: Single<Entity, With<Guard>>| *guard);
    assert_eq!(stage.role_of(guard), Some(Role::Investigator));
    stage.run_until_state(guard, GuardState::Inspect, 6.0);
    assert!(apart(stage.position_of(guard), at(4.0, -4.0)) <= 2.0);
    assert_eq!(
        stage.ask(|others: Query<(), Or<(With<Gunman>, With<Sheep>, With<Wolf>, With<Door>)>>| {
            others.iter().count()
        }),
        4
    );
}
