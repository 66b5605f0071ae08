//! A stealth game repeats exactly, across saves, and whatever happens unseen.

use bevy_npc_senses::save::Snapshot;

use super::*;
use crate::{
    replay::{assert_same, play_out},
    saves::save,
};

const NIGHT: &str = include_str!("night.scenario.ron");

#[test]
fn the_night_has_every_part_and_is_the_same_at_any_frame_rate() {
    let mut stage = stage_of(NIGHT);
    let expected = play_out(&mut stage, |_| {});
    for words in [
        "door_open",
        "lamp_out",
        "item_gone",
        "comrade_missing",
        "is alarmed",
        "raises the alarm",
        "sees to bob",
        "warns player",
        "strikes player",
        "eve enters Flee",
        "says",
    ] {
        stage.when(words);
    }
    for fps in [20, 144] {
        assert_same(&play_out(stage_of(NIGHT).at_frame_rate(fps), |_| {}), &expected, "frame rate");
    }
}

#[test]
fn a_save_at_any_moment_of_the_night_goes_on_the_same() {
    let mut original = stage_of(NIGHT);
    let saves =
        [(); 12].map(|()| (save(original.run_for(7.1)), original.messages::<Happening>().count()));
    let expected = play_out(&mut original, |_| {});
    for (index, (text, already)) in saves.into_iter().enumerate() {
        let mut fresh = stage_of(NIGHT);
        fresh.app.update();
        Snapshot::from_text(&text).unwrap().restore(fresh.world()).unwrap();
        assert_same(&play_out(&mut fresh, |_| {}), &expected[already..], &format!("save {index}"));
    }
}

#[test]
fn an_unseen_change_or_change_of_coat_alters_nobodys_run() {
    let others = |text: &str| {
        let mut all = play_out(&mut stage_of(text), |_| {});
        all.retain(|it| !it.event.to_string().contains("far lamp"));
        all
    };
    let night = NIGHT.replace(
        "lamps: [",
        r#"lamps: [(name: "far lamp", at: (-24, 2.5, 300), expected: true), "#,
    );
    let expected = others(&night);
    for change in [
        r#"(5, Disguise(name: "lurker", faction: "guards"))"#,
        r#"(84, Disguise(name: "player", faction: "guards"))"#,
        r#"(84, Disguise(name: "player", faction: "player"))"#,
        r#"(5, SetLamp(name: "far lamp", lit: false))"#,
    ] {
        let changed = night.replace("timeline: [", &format!("timeline: [{change},"));
        assert_same(&others(&changed), &expected, change);
    }
}
