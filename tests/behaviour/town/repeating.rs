//! Town life repeats exactly, acts only on what is sensed, and can say why.

use bevy_npc_senses::{
    recorder::{Recorder, RecorderPlugin},
    scenario::{Happening, JournalEvent},
};

use super::*;
use crate::{
    lived_in::{assert_saves_repeat, scenario},
    replay::{assert_same, play_out},
};

const MARKET: &str = include_str!("market.scenario.ron");

#[test]
fn the_market_has_it_all_and_is_the_same_at_any_frame_rate() {
    let mut stage = scenario(MARKET);
    let expected = play_out(&mut stage, |_| {});
    let story = stage
        .journal()
        .into_iter()
        .filter(|it| !it.contains(" is at "))
        .collect::<Vec<_>>()
        .join("\n");
    for words in [
        "smith uses anvil",
        "uses oak table",
        "says \"reply\"",
        "baker witnesses theft",
        "baker tells",
        "warns player",
        "carrying_body",
        "uses bed",
    ] {
        assert!(story.contains(words), "no \"{words}\" in\n{story}");
    }
    assert_eq!(stage.problems(), [""; 0]);
    for rate in [20, 144] {
        assert_same(
            &play_out(scenario(MARKET).at_frame_rate(rate), |_| {}),
            &expected,
            "a frame rate",
        );
    }
}

#[test]
fn a_save_from_any_moment_goes_on_the_same() {
    let without_streaming: String =
        MARKET.lines().filter(|it| !it.contains("(part: ")).flat_map(|it| [it, "\n"]).collect();
    assert_saves_repeat(&without_streaming, &[1.0, 9.6, 4.0, 4.3, 3.0, 6.1, 7.0, 7.5]);
}

#[test]
fn what_nobody_senses_changes_nothing() {
    let events = |text: &str| {
        let all = play_out(&mut scenario(text), |_| {}).into_iter();
        all.filter(
            |it| !matches!(&it.event, JournalEvent::Position { actor, .. } if actor == "stranger"),
        )
        .collect::<Vec<Happening>>()
    };
    let with_stranger = |place: &str, deeds: &str| {
        let stranger = format!(
            r#"actors: [(name: "stranger", kind: Player, faction: "passer_by", at: {place}),"#
        );
        MARKET
            .replace("actors: [", &stranger)
            .replace("detail: 12,", "")
            .replace("timeline: [", &format!("timeline: [{deeds}"))
    };
    let deeds = r#"(2, Crime(name: "stranger", kind: "attack")), (9, Crime(name: "stranger", kind: "theft")),
        (12, Walk(name: "stranger", to: (-39, 0, -19), speed: 2)), (25, Crime(name: "stranger", kind: "attack")),"#;
    let far = |text: String| {
        text.replace(
            "size: (80, 1, 40)),",
            "size: (80, 1, 40)), (center: (-30, 2, 0), size: (0.3, 4, 40)),",
        )
    };
    assert_same(
        &events(&far(with_stranger("(-36, 0, 15)", deeds))),
        &events(&far(with_stranger("(-35, 0, 0)", ""))),
        "unseen crimes",
    );
}

#[test]
fn the_report_says_why() {
    let mut stage = scenario(MARKET);
    stage.app.add_plugins(RecorderPlugin);
    play_out(&mut stage, |_| {});
    let page = stage.world().resource::<Recorder>().to_html();
    for words in [
        "calls for work from 06:00",
        "it stays on until late comes",
        "meets its need for eat",
        "no prop for eat",
        "Talks with",
        "Knows of theft by",
        "Leader: ",
    ] {
        assert!(page.contains(words), "the report lacks \"{words}\"");
    }
}
