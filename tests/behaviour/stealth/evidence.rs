//! Things out of place, putting them right, and the roll call.

use bevy_npc_senses::{evidence::*, light::Lamp, prelude::*};

use super::*;

const ANN: &str = r#"(name: "ann", kind: Guard, at: (0, 0, 0))"#;
const ANN_TURNED_AWAY: &str = r#"(name: "ann", kind: Guard, at: (0, 0, 0), facing: (0, 0, 1))"#;
const DOORWAY: Story = Story {
    defs: "",
    boxes: "(center: (-20.35, 1.5, -8), size: (39.3, 3, 0.3)), (center: (20.35, 1.5, -8), size: (39.3, 3, 0.3))",
    level: r#"doors: [(name: "door", center: (0, 1.1, -8), size: (1.4, 2.2, 0.1), expected: true)]"#,
    actors: ANN,
    timeline: r#"(1, SetDoor(name: "door", state: Open))"#,
};
const DARK_HALL: Story = Story {
    defs: "",
    boxes: "",
    level: r#"ambient: 0, lamps: [(name: "lamp", at: (0, 5, -14), expected: true)]"#,
    actors: ANN,
    timeline: r#"(1, SetLamp(name: "lamp", lit: false))"#,
};

#[test]
fn a_door_left_open_is_seen_and_shut() {
    let stage = DOORWAY.play(20.0);
    assert!(stage.when("ann notices \"door_open\"") < 1.5);
    assert!(stage.when("ann shuts door") > stage.when("enters Inspect"));
    assert_eq!(stage.times("notices").len(), 1);
}

#[test]
fn a_change_that_is_undone_unseen_leaves_nothing_to_notice() {
    let timeline = r#"(1, SetDoor(name: "door", state: Open)), (3, SetDoor(name: "door", state: Closed)),
        (4, Face(name: "ann", facing: (0, 0, -1)))"#;
    Story { actors: ANN_TURNED_AWAY, timeline, ..DOORWAY }.play(8.0).never("notices");
}

#[test]
fn a_door_that_a_colleague_opens_or_the_game_accepts_is_no_evidence() {
    let actors = r#"(name: "ann", kind: Guard, at: (2, 0, 0)),
        (name: "bob", kind: Guard, at: (0, 0, -3), patrol: [(0, 0, -3), (0, 0, -14)])"#;
    let stage = Story { actors, timeline: "", ..DOORWAY }.play(20.0);
    stage.when("bob opens door");
    stage.never("notices");

    let mut stage = Story { timeline: "", ..DOORWAY }.begin();
    let door = stage.named("door");
    stage.get_mut::<Door>(door).set_state(DoorState::Open);
    stage.get_mut::<Expected>(door).accept();
    stage.run_for(2.0).never("notices");
}

#[test]
fn a_high_lamp_that_is_out_is_seen_in_the_dark_and_lit_each_time() {
    let timeline =
        r#"(1, SetLamp(name: "lamp", lit: false)), (25, SetLamp(name: "lamp", lit: false))"#;
    let stage = Story { timeline, ..DARK_HALL }.play(45.0);
    assert!(stage.when("ann notices \"lamp_out\"") < 1.5);
    assert_eq!(stage.times("lamp is lit").len(), 2, "{}", told(&stage));
}

#[test]
fn the_game_is_told_and_can_put_things_right_itself() {
    let mut stage = DARK_HALL.begin();
    let lamp = stage.named("lamp");
    stage.insert(lamp, LeftToGame).run_for(15.0).when("ann sees to lamp");
    assert!(!stage.get::<Lamp>(lamp).lit);
}

#[test]
fn a_thing_that_is_carried_off_or_despawned_is_missed_by_those_who_belong() {
    for timeline in
        [r#"(1, Teleport(name: "goose", to: (30, 0.2, 30)))"#, r#"(1, Despawn(name: "goose"))"#]
    {
        let boxes =
            r#"(name: "goose", center: (0, 0.2, -8), size: (0.4, 0.4, 0.4), expected: true)"#;
        let actors = r#"(name: "ann", kind: Guard, at: (0, 0, 0)),
            (name: "visitor", kind: Guard, faction: "animals", at: (1, 0, 0))"#;
        let stage = Story { boxes, actors, timeline, ..default() }.play(4.0);
        stage.when("ann notices \"item_gone\"");
        stage.never("visitor notices");
    }
}

#[test]
fn a_level_that_is_swapped_for_another_leaves_no_evidence_and_nobody_missing() {
    let mut stage = Stage::floor(30.0);
    stage.defs(r#"guards: {"watchman": (roll_call_interval: 2)}"#);
    let goose = stage.spawn((Expected::default(), Transform::from_xyz(0.0, 1.0, -5.0)));
    let old = stage.character(Guard::from_def("watchman"), Vec3::ZERO, Vec3::NEG_Z);
    stage.run_for(1.0).despawn(goose).despawn(old);
    let new = stage.character(Guard::from_def("watchman"), Vec3::ZERO, Vec3::NEG_Z);
    assert_eq!(stage.run_for(5.0).noticed_by(new), [""; 0]);
}

const OUT_OF_SIGHT: Story = Story {
    defs: "",
    boxes: HIGH_WALL,
    level: "",
    actors: r#"(name: "ann", kind: Guard, def: "watchman", at: (-6, 0, 0)),
        (name: "cid", kind: Guard, def: "watchman", at: (-12, 0, 0)),
        (name: "plain", kind: Guard, at: (-18, 0, 0)),
        (name: "bob", kind: Guard, def: "watchman", at: (6, 0, 0))"#,
    timeline: r#"(5, KnockOut(name: "bob"))"#,
};

#[test]
fn one_who_misses_the_roll_call_is_looked_for_by_those_with_radios_and_woken() {
    let stage = OUT_OF_SIGHT.play(130.0);
    for guard in ["ann", "cid"] {
        let times = stage.times(&format!("{guard} notices \"comrade_missing\""));
        assert!(matches!(times[..], [60.0..60.2]), "{times:?}");
    }
    stage.never("plain notices \"comrade_missing\"");
    assert_eq!(stage.times("is the investigator").iter().filter(|it| **it < 61.0).count(), 1);
    assert!(stage.when("bob is healthy") > stage.when("raises the alarm"));
}

#[test]
fn the_despawned_are_missed_once_and_the_suspended_or_found_never() {
    let defs = r#"guards: {"watchman": (roll_call_interval: 10)}"#;
    let missed = |timeline| {
        Story { defs, timeline, ..OUT_OF_SIGHT }
            .play(35.0)
            .times("ann notices \"comrade_missing")
            .len()
    };
    assert_eq!(missed(r#"(5, Despawn(name: "bob"))"#), 1);
    assert_eq!(missed(r#"(5, Suspend(name: "bob"))"#), 0);
    assert_eq!(missed(r#"(1, Teleport(name: "bob", to: (-6, 0, -6))), (1, Kill(name: "bob"))"#), 0);
}
