//! Whom a civilian tells, and bodies that are found late, hidden or in the way.

use bevy::ecs::entity_disabling::Disabled;
use bevy_npc_senses::prelude::*;

use super::*;

#[test]
fn a_civilian_runs_past_those_who_cannot_help_to_one_who_can() {
    let defs = r#"perceivers: {"deaf": (hearing: 0)}, guards: {"deaf": (senses: "deaf")}"#;
    for (def, height) in [("camera", 2.2), ("sentry", 0.0), ("deaf", 0.0)] {
        let actors = &format!(
            r#"(name: "eve", kind: Civilian, at: (0, 0, 0)), (name: "thief", kind: Player, at: (0, 0, -5)),
            (name: "other", kind: Guard, def: "{def}", at: (9, {height}, 5), facing: (1, 0, 0)),
            (name: "ann", kind: Guard, at: (-20, 0, 15), facing: (-1, 0, 0))"#
        );
        let stage = Story { defs, actors, ..default() }.play(10.0);
        assert!(stage.when("it has reached a guard") > 5.0, "{}", told(&stage));
        stage.when("ann enters Pursue");
    }
}

#[test]
fn a_body_does_not_keep_a_civilian_from_the_door_as_an_enemy_does() {
    let room = "(center: (0, 1.5, -2.5), size: (5.2, 3, 0.2)), (center: (0, 1.5, 2.5), size: (5.2, 3, 0.2)),
        (center: (-2.5, 1.5, 0), size: (0.2, 3, 5.2)), (center: (2.5, 1.5, -1.6), size: (0.2, 3, 2)),
        (center: (2.5, 1.5, 1.6), size: (0.2, 3, 2))";
    for (kind, timeline, gets_out) in
        [("Civilian", r#"(1, Kill(name: "it"))"#, true), ("Player", "", false)]
    {
        let actors = &format!(
            r#"(name: "eve", kind: Civilian, at: (-1.8, 0, 0), facing: (1.8, 0, -1.5)), (name: "it", kind: {kind}, at: (0, 0, -1.5)),
            (name: "ann", kind: Guard, at: (15, 0, 8), facing: (1, 0, 0))"#
        );
        let stage = Story { boxes: room, actors, timeline, ..default() }.play(10.0);
        assert_eq!(!stage.times("ann enters Pursue").is_empty(), gets_out, "{}", told(&stage));
    }
}

#[test]
fn a_body_that_is_seen_during_a_hunt_raises_one_alarm_then() {
    let ann = r#"(name: "ann", kind: Guard, def: "watchman", at: (20, 0, 10), facing: (1, 0, 0)), (name: "cook", kind: Civilian, at: (0, 0, -5))"#;
    let fetched = format!(r#"{ann}, (name: "eve", kind: Civilian, at: (0, 0, 0))"#);
    let kill = r#"(1, Kill(name: "cook"))"#;
    for (actors, timeline) in
        [(&*fetched, kill), (ann, &format!(r#"{kill}, (2, Emit(def: "gunshot", at: (0, 0, -4)))"#))]
    {
        let story = Story { actors, timeline, ..default() };
        let stage = story.play(75.0);
        let alarms = stage.times("ann raises the alarm");
        assert!(matches!(alarms[..], [time] if time < 15.0), "{}", told(&stage));
        assert_eq!(stage.times("ann enters Search").len(), 1, "{}", told(&stage));
        story.assert_saves_repeat(16.0);
    }
}

#[test]
fn a_concealed_body_is_seen_only_from_near_and_a_disabled_one_never() {
    for (is_disabled, metres, is_seen) in
        [(false, 6.0, false), (false, 1.5, true), (true, 1.5, false)]
    {
        let mut stage = Stage::floor(30.0);
        let body = stage.character(Civilian::default(), at(0.0, -metres), Vec3::Z);
        stage.settle().insert(body, Condition::Dead).run_for(0.2);
        match is_disabled {
            true => _ = stage.insert(body, Disabled),
            false => stage.get_mut::<Perceivable>(body).concealed = true,
        }
        let guard = stage.guard_at(Vec3::ZERO);
        assert_eq!(stage.run_for(3.0).noticed_by(guard) == ["body"], is_seen, "{metres}");
        stage.world().entity_mut(body).remove::<Disabled>().insert(Perceivable::default());
        assert_eq!(stage.run_for(1.0).noticed_by(guard), ["body"]);
    }
}

#[test]
fn a_calm_guard_looks_into_a_cloud_of_smoke_however_thick() {
    let boxes = "(center: (0, 1, -14), size: (6, 4, 6), material: Veil(0.0))";
    let (actors, timeline) = (
        r#"(name: "ann", kind: Guard, at: (0, 0, 0))"#,
        r#"(1, Emit(def: "smoke", at: (0, 1, -14)))"#,
    );
    let stage = Story { boxes, actors, timeline, ..default() }.play(14.0);
    assert!(stage.when("ann enters Investigate") < 1.5);
    stage.when("it is done with the point");
}

#[test]
fn a_head_above_a_wall_is_seen_however_many_sample_points_are_below_it() {
    for count in [17, 70] {
        let mut stage = Stage::floor(30.0);
        stage.block(Vec3::new(0.0, 0.75, -4.5), Vec3::new(4.0, 1.5, 0.2));
        let body = (1..count).map(|index| Vec3::Y * index as f32 / count as f32);
        let samples = Perceivable::with_samples(body.chain([Vec3::Y * 1.7]));
        let (guard, player) =
            (stage.perceiver_at(Vec3::ZERO), stage.character(samples, at(0.0, -5.0), Vec3::Z));
        assert!(stage.run_for(0.1).sees(guard, player), "{count}");
        assert!(stage.ask(move |watching: Watching| watching.sees(guard, player)));
    }
}

#[test]
fn a_civilian_who_has_only_heard_a_call_tells_a_guard_and_nobody_else() {
    let actors = r#"(name: "sentry", kind: Guard, def: "sentry", at: (-15, 0, 0), facing: (-1, 0, 0)),
        (name: "thief", kind: Player, at: (-20, 0, 0)), (name: "eve", kind: Civilian, at: (0, 0, 0), facing: (1, 0, 0)),
        (name: "ann", kind: Guard, at: (15, 0, 0), facing: (1, 0, 0)), (name: "cook", kind: Civilian, at: (15, 0, 5), facing: (1, 0, 0))"#;
    let defs = r#"guards: {"sentry": (armed: false)}"#;
    let stage = Story { defs, actors, ..default() }.play(6.5);
    assert!(stage.when("ann enters Pursue") > 3.0, "{}", told(&stage));
    stage.never("cook enters Flee");
}
