//! People who do not fight.

use bevy_npc_senses::{civilian::*, prelude::*};

use super::*;

#[test]
fn a_civilian_keeps_its_round_and_only_starts_at_a_noise() {
    let actors = r#"(name: "eve", kind: Civilian, at: (0, 0, 0), patrol: [(0, 0, 0), (10, 0, 0)])"#;
    let timeline = r#"(3, Emit(def: "teapot_crash", at: (3, 0, 8)))"#;
    let mut stage = Story { actors, timeline, ..default() }.play(4.5);
    let eve = stage.named("eve");
    assert!(
        stage.state_of::<CivilianState>(eve) == CivilianState::Startled
            && stage.facing_of(eve).z > 0.9
    );
    stage.run_until(10.0, |stage| apart(stage.position_of(eve), at(10.0, 0.0)) < 0.5);
    stage.never("Flee");
}

#[test]
fn it_runs_round_the_thief_to_a_guard_who_then_goes_where_the_thief_was() {
    let actors = r#"(name: "eve", kind: Civilian, at: (0, 0, 0)), (name: "player", kind: Player, at: (0, 0, -6)),
        (name: "ann", kind: Guard, at: (0, 0, -35))"#;
    let mut stage = Story { actors, ..default() }.begin();
    let (eve, ann) = (stage.named("eve"), stage.named("ann"));
    stage.run_until(20.0, |stage| {
        assert!(apart(stage.position_of(eve), at(0.0, -6.0)) > 3.5);
        stage.state_of::<GuardState>(ann) == GuardState::Pursue
    });
    assert!(apart(stage.position_of(eve), stage.position_of(ann)) < 3.0);
    assert_eq!(stage.tick().get::<NavAgent>(ann).goal(), Some(at(0.0, -6.0)));
    stage.run_for(10.0).when("ann enters Combat");
}

#[test]
fn having_seen_a_body_it_passes_an_empty_post_for_a_panel_and_later_goes_back_to_work() {
    let actors = r#"(name: "eve", kind: Civilian, at: (0, 0, 0)), (name: "bob", kind: Guard, at: (0, 0, -8)),
        (name: "gone", kind: Guard, at: (12, 0, 0), facing: (1, 0, 0))"#;
    let level = r#"panels: [(at: (-20, 1.2, 5))]"#;
    let timeline = r#"(0.5, Suspend(name: "gone")), (1, Kill(name: "bob"))"#;
    let mut stage = Story { level, actors, timeline, ..default() }.play(80.0);
    assert!(stage.when("eve enters Flee") < 2.0);
    assert_eq!(stage.times("eve raises the alarm").len(), 1, "{}", told(&stage));
    let eve = stage.named("eve");
    assert_eq!(stage.state_of::<CivilianState>(eve), CivilianState::Routine);
    assert!(stage.position_of(eve).length() < 0.5 && stage.times("enters Flee").len() == 1);
}

#[test]
fn cornered_it_cowers_and_runs_once_the_way_is_clear() {
    let boxes = "(center: (-1.5, 1.5, -4), size: (0.3, 3, 10)), (center: (1.5, 1.5, -4), size: (0.3, 3, 10)),
        (center: (0, 1.5, 1), size: (3.3, 3, 0.3))";
    let actors = r#"(name: "eve", kind: Civilian, at: (0, 0, 0)), (name: "player", kind: Player, at: (0, 0, -5)),
        (name: "ann", kind: Guard, at: (20, 0, 10), facing: (1, 0, 0))"#;
    let timeline = r#"(8, Walk(name: "player", to: (0, 0, -20), speed: 4))"#;
    let stage = Story { boxes, actors, timeline, ..default() }.play(30.0);
    assert!(stage.when("eve enters Cower: it has nowhere to run") < 2.0);
    assert!(stage.when("eve enters Flee") > 8.0 && stage.when("ann enters Pursue") > 8.0);
}

#[test]
fn a_scare_does_not_go_round_a_crowd_for_ever() {
    let crowd: String =
        (0..4).map(|it| format!(r#"(name: "c{it}", kind: Civilian, at: ({it}, 0, 0)),"#)).collect();
    let actors = format!(
        r#"{crowd} (name: "ann", kind: Guard, at: (0, 0, 9), facing: (0, 0, 1)), (name: "player", kind: Player, at: (-3.5, 0, -7))"#
    );
    let timeline = r#"(3, Teleport(name: "player", to: (500, 0, 0)))"#;
    let stage = Story { actors: &actors, timeline, ..default() }.play(120.0);
    stage.when("ann enters Pursue");
    assert!(stage.times("enters").last() < Some(&60.0), "{}", told(&stage));
}

#[test]
fn without_navigation_a_civilian_says_what_it_lacks() {
    use bevy_npc_senses::{
        cover::CoverPlugin, flock::FlockPlugin, guard::GuardPlugin, navigation::NavigationPlugin,
    };
    let plugins =
        NpcSensesPlugins::default().build().disable::<NavigationPlugin>().disable::<GuardPlugin>();
    let mut stage = Stage::with_plugins(plugins.disable::<CoverPlugin>().disable::<FlockPlugin>());
    assert_eq!(stage.tick().problems(), [""; 0]);
    stage.spawn(Civilian::default());
    assert!(
        stage
            .problems()
            .iter()
            .any(|it| it.contains("`Civilian` does nothing without `NavigationPlugin`"))
    );
}
