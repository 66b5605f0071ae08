//! Evidence that adds up, and what guards say.

use bevy_npc_senses::{guard::*, prelude::*};

use super::*;

const TEAPOTS: Story = Story {
    defs: "",
    boxes: "",
    level: "",
    actors: r#"(name: "ann", kind: Guard, def: "watchman", at: (0, 0, 0))"#,
    timeline: r#"(1, Emit(def: "teapot_crash", at: (6, 0, 0))), (25, Emit(def: "teapot_crash", at: (-6, 0, 0))),
        (50, Emit(def: "teapot_crash", at: (0, 0, 6)))"#,
};

#[test]
fn the_third_teapot_starts_a_search_and_the_unease_fades_over_minutes() {
    let stage = TEAPOTS.play(420.0);
    assert!((25.0..26.0).contains(&stage.when("ann is uneasy")));
    assert!((50.0..51.0).contains(&stage.when("ann is alarmed")));
    assert!(matches!(stage.times("enters Search")[..], [52.0..65.0]), "{}", told(&stage));
    assert!((200.0..400.0).contains(&stage.when("ann is calm")));
    let plain =
        Story { actors: r#"(name: "ann", kind: Guard, at: (0, 0, 0))"#, ..TEAPOTS }.play(70.0);
    ["Search", "uneasy", "says"].into_iter().for_each(|words| plain.never(words));
}

#[test]
fn an_uneasy_guard_walks_faster_looks_harder_and_inspects_longer() {
    let mut stage = TEAPOTS.play(26.5);
    let ann = stage.named("ann");
    assert!((stage.get::<Pose>(ann).velocity().length() - 2.2 * 1.2).abs() < 0.05);
    assert_eq!(stage.get::<Perceiver>(ann).keenness(), 1.3);
    stage.run_for(20.0);
    let (began, ended) = (stage.times("enters Inspect"), stage.times("it is done with the point"));
    assert_eq!([0, 1].map(|it| (ended[it] - began[it]).round()), [8.0, 10.0]);
}

#[test]
fn unease_passes_by_a_call_or_a_meeting_and_never_by_magic() {
    let actors = r#"(name: "ann", kind: Guard, def: "watchman", at: (0, 0, 0)),
        (name: "near", kind: Guard, def: "watchman", at: (0, 0, 10), facing: (0, 0, 1)),
        (name: "far", kind: Guard, def: "watchman", at: (30, 0, 30))"#;
    let defs = r#"interests: {"tick": (notice_radius: 3, inspect_time: 0.5, evidence: 2)}"#;
    let timeline =
        r#"(1, Emit(def: "tick", at: (1, 0, 0))), (20, Teleport(name: "far", to: (2, 0, 0)))"#;
    let mut stage = Story { defs, actors, timeline, ..default() }.play(25.0);
    assert!(stage.when("near is uneasy") < 1.5);
    assert!((20.0..20.5).contains(&stage.when("far is uneasy")));
    let ann = stage.named("ann");
    assert_eq!(stage.get::<Unease>(ann).weight(), 2.0, "what comes back to it counts once");
}

#[test]
fn of_several_with_the_same_thing_to_say_one_says_it_and_it_then_cools_down() {
    let actors = r#"(name: "ann", kind: Guard, def: "watchman", at: (0, 0, 0)),
        (name: "bob", kind: Guard, def: "watchman", at: (-4, 0, 0)),
        (name: "cid", kind: Guard, def: "watchman", at: (-4, 0, 4))"#;
    let timeline = r#"(1, Emit(def: "flush", at: (6, 0, 0))), (4, Emit(def: "firecracker", at: (-9, 0, 0))),
        (14, Emit(def: "explosion", at: (0, 0, 9)))"#;
    let stage = Story { actors, timeline, ..default() }.play(16.0);
    for line in ["heard_something", "covering"] {
        assert!(matches!(stage.times(line)[..], [1.0..1.1, 14.0..14.1]), "{}", told(&stage));
    }
    stage.when("ann says \"heard_something\"");
}

#[test]
fn a_hunt_is_spoken_from_start_to_end() {
    let actors = r#"(name: "ann", kind: Guard, def: "watchman", at: (0, 0, 0)), (name: "player", kind: Player, at: (0, 0, -6))"#;
    let timeline = r#"(3, Teleport(name: "player", to: (500, 0, 0)))"#;
    let stage = Story { actors, timeline, ..default() }.play(35.0);
    assert!(
        ["whos_there", "spotted_him", "lost_him", "searching", "gave_up"]
            .map(|it| stage.when(it))
            .is_sorted()
    );
    assert_eq!(stage.times("enters Search").len(), 1);
}

#[test]
fn unease_multiplies_the_keenness_that_the_game_has_set_and_leaves_it_so() {
    let mut stage = Stage::floor(30.0);
    let guard = stage.character(Guard::from_def("watchman"), Vec3::ZERO, Vec3::Z);
    stage.get_mut::<Perceiver>(guard).set_keenness(2.0);
    stage.settle().emit("firecracker", at(5.0, 0.0)).run_for(15.0);
    assert_eq!(stage.get::<Perceiver>(guard).keenness(), 2.6);
    stage.get_mut::<bevy_npc_senses::guard::Unease>(guard).clear();
    assert_eq!(stage.run_for(0.1).get::<Perceiver>(guard).keenness(), 2.0);
}
