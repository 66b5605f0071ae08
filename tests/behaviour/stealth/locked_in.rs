//! One whom a locked door keeps from its round calls for a key.

use super::*;

const ROOM: &str =
    "(center: (0, 1.5, -4), size: (8.2, 3, 0.2)), (center: (0, 1.5, 4), size: (8.2, 3, 0.2)),
    (center: (-4, 1.5, 0), size: (0.2, 3, 8.2)), (center: (4, 1.5, -2.3), size: (0.2, 3, 3.4)),
    (center: (4, 1.5, 2.3), size: (0.2, 3, 3.4))";
const DOOR: &str = r#"doors: [(name: "door", center: (4, 1.5, 0), size: (0.1, 3, 1.2), state: Open, key: "brass")]"#;
const LOCK: &str = r#"(0.5, SetDoor(name: "door", state: Locked))"#;
const KEYLESS: &str = r#"(name: "cy", kind: Guard, at: (6, 0, -3), facing: (1, 0, 0))"#;

#[test]
fn the_colleague_with_the_key_lets_out_a_guard_or_a_servant() {
    let sent_in = format!(r#"{LOCK}, (1, Teleport(name: "ann", to: (0, 0, 0)))"#);
    for (ann, timeline) in [
        (r#"kind: Guard, def: "watchman", at: (-2, 0, 0), patrol: [(-2, 0, 0), (10, 0, 0)]"#, LOCK),
        ("kind: Civilian, at: (-2, 0, 0), patrol: [(-2, 0, 0), (10, 0, 0)]", LOCK),
        ("kind: Guard, at: (10, 0, 0)", &sent_in),
    ] {
        let actors = &format!(
            r#"(name: "ann", {ann}), {KEYLESS}, (name: "bob", kind: Guard, at: (12, 0, 8), facing: (1, 0, 0), keys: ["brass"])"#
        );
        let story = Story { boxes: ROOM, level: DOOR, actors, timeline, ..default() };
        let mut stage = story.play(1.5);
        let (ann, bob) = (stage.named("ann"), stage.named("bob"));
        stage.run_until(35.0, |stage| apart(stage.position_of(ann), at(10.0, 0.0)) < 0.5);
        stage.run_until(15.0, |stage| apart(stage.position_of(bob), at(12.0, 8.0)) < 0.5);
        assert_eq!(stage.times("bob sees to door").len(), 1, "{}", told(&stage));
        stage.never("cy enters Investigate");
        story.assert_saves_repeat(20.0);
    }
}

#[test]
fn with_no_key_about_it_calls_now_and_then_and_nobody_comes() {
    let actors = &format!(
        r#"(name: "ann", kind: Guard, def: "watchman", at: (-2, 0, 0), patrol: [(-2, 0, 0), (10, 0, 0)]), {KEYLESS}"#
    );
    let stage = Story { boxes: ROOM, level: DOOR, actors, timeline: LOCK, ..default() }.play(60.0);
    assert!((2..=3).contains(&stage.times("let_me_out").len()), "{}", told(&stage));
    stage.never("Investigate");
}
