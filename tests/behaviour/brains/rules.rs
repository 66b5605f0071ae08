//! Which rule decides, and what every brain does with no rule.

use bevy_npc_senses::{light::Lamp, machine::StateChanged};

use super::*;

const TWO_STATES: &str = r#"states: {"A": (does: Wait), "B": (does: Wait)}"#;

#[test]
fn each_condition_holds_when_it_should_and_not_before() {
    type Cause = fn(&mut Stage, Entity);
    let cases: [(&str, Cause); 11] = [
        ("SeesEnemy", |stage, _| _ = stage.player_at(at(0.0, 3.0))),
        ("EnemyWithin(5)", |stage, _| _ = stage.player_at(at(0.0, 3.0))),
        ("KnowsEnemy", |stage, me| stage.get_mut::<Memory>(me).hurt_from(at(0.0, -9.0), None)),
        ("HurtWithin(1)", |stage, me| stage.get_mut::<Memory>(me).hurt_from(at(0.0, -9.0), None)),
        ("HasTask", |stage, _| _ = stage.emit("flush", at(4.0, 0.0))),
        (r#"TaskIs("flush")"#, |stage, _| _ = stage.emit("flush", at(4.0, 0.0))),
        ("Injured", |stage, me| _ = stage.insert(me, Condition::Injured)),
        ("AllyWithin(3)", |stage, _| _ = stage.guard_at(at(2.0, 0.0))),
        ("Watched", |stage, _| {
            let eye = Transform::from_xyz(0.0, 1.0, 6.0);
            stage.spawn((Watcher::new(60.0, 20.0), eye));
        }),
        (r#"Flag("go")"#, |stage, me| stage.get_mut::<BrainState>(me).set_flag("go", true)),
        ("After(3)", |_, _| {}),
    ];
    for (condition, cause) in cases {
        let (mut stage, me) =
            with_brain(&format!(r#"{TWO_STATES}, rules: [(when: {condition}, to: "B")]"#));
        assert_eq!(state(stage.run_for(1.5), me), "A", "{condition}");
        cause(&mut stage, me);
        assert_eq!(state(stage.run_for(2.0), me), "B", "{condition}");
        assert_eq!(stage.problems(), [""; 0], "{condition}");
    }
}

#[test]
fn light_is_read_where_it_stands() {
    let (mut stage, me) = with_brain(
        r#"states: {"Dark": (does: Wait), "Lit": (does: Wait)},
        rules: [(when: LightOver(0.5), to: "Lit"), (when: Always, to: "Dark")]"#,
    );
    assert_eq!(state(stage.run_for(0.2), me), "Lit");
    stage.spawn(bevy_npc_senses::light::Ambient::new(0.0));
    assert_eq!(state(stage.run_for(0.5), me), "Dark");
    stage.spawn((Lamp::point(8.0), Transform::from_xyz(1.0, 1.0, 0.0)));
    assert_eq!(state(stage.run_for(0.5), me), "Lit");
}

#[test]
fn chance_is_drawn_once_for_each_stay_in_a_state() {
    let (mut stage, _) =
        with_brain(&format!(r#"{TWO_STATES}, rules: [(when: Chance(0.25), to: "B")]"#));
    let crowd: Vec<_> = (0..200)
        .map(|it| at((it % 20 - 10) as f32 * 1.5, (it / 20 + 1) as f32 * 1.5))
        .map(|place| stage.character(Brain::named("test"), place, Vec3::Z))
        .collect();
    stage.run_for(0.5);
    let moved = crowd.iter().filter(|it| state(&stage, **it) == "B").count();
    assert!((30..=70).contains(&moved), "{moved}");
}

#[test]
fn an_heirs_rules_come_first_then_its_parents_and_then_the_states() {
    let mut stage = Stage::floor(20.0);
    stage.defs(
        r#"brains: {
            "parent": (
                states: {"A": (does: Wait, rules: [(when: Flag("go"), to: "Own")]), "Own": (does: Wait), "Parent": (does: Wait)},
                rules: [(when: All([Flag("go"), Flag("parent")]), to: "Parent")],
            ),
            "heir": (inherit: "parent", states: {"Heir": (does: Wait)}, rules: [(when: Flag("heir"), to: "Heir")]),
        }"#,
    );
    let cases: [(&[&str], _); 3] =
        [(&["go"], "Own"), (&["go", "parent"], "Parent"), (&["go", "parent", "heir"], "Heir")];
    for (flags, expected) in cases {
        let me = stage.character(Brain::named("heir"), Vec3::ZERO, Vec3::Z);
        stage.settle();
        flags.iter().for_each(|flag| stage.get_mut::<BrainState>(me).set_flag(*flag, true));
        assert_eq!(state(stage.tick(), me), expected);
    }
}

#[test]
fn a_reason_is_the_rules_or_else_its_conditions_or_else_its_text() {
    let cases = [
        (r#"when: KnowsEnemy, because: "it is sore", key: "sore""#, "it is sore", "sore"),
        ("when: KnowsEnemy", "it was hit", "was_hit"),
        ("when: HurtWithin(2)", "the rule `HurtWithin(2)` held", ""),
    ];
    for (rule, sentence, key) in cases {
        let (mut stage, me) = with_brain(&format!(r#"{TWO_STATES}, rules: [({rule}, to: "B")]"#));
        stage.get_mut::<Memory>(me).hurt_from(at(0.0, -9.0), None);
        run_until(&mut stage, me, "B", 0.5);
        let machine = stage.get::<Machine<StateName>>(me);
        assert_eq!((machine.reason(), machine.reason_key()), (sentence, key));
    }
}

#[test]
fn an_added_state_is_custom_to_the_guards_machine_and_named_to_the_tools() {
    let (mut stage, me) = with_brain(
        r#"inherit: "guard", states: {"Salute": (does: Wait(seconds: 1))},
        rules: [(when: Flag("officer"), to: "Salute", then: [ClearFlag("officer")])]"#,
    );
    stage.record::<StateChanged>().get_mut::<BrainState>(me).set_flag("officer", true);
    stage.run_until_state(me, GuardState::Custom, 0.1);
    let took = stage.run_until_state(me, GuardState::Routine, 2.0);
    assert!((took - 1.0).abs() < 0.05, "{took}");
    let names: Vec<_> = stage.messages::<StateChanged>().map(|it| it.to.state.as_str()).collect();
    assert_eq!(names[names.len() - 2..], ["Salute", "Routine"]);
    stage.emit("flush", at(5.0, 0.0)).run_until_state(me, GuardState::Inspect, 5.0);
}

#[test]
fn a_state_takes_the_defs_number_unless_it_gives_its_own() {
    let walked = |does: &str| {
        let mut stage = Stage::floor(40.0);
        stage.defs(&format!(
            r#"guards: {{"brisk": (walk_speed: 3)}}, brains: {{"test": (def: "brisk", states: {{"Go": (does: {does})}})}}"#
        ));
        let me = stage.settle().character(Brain::named("test"), Vec3::ZERO, Vec3::Z);
        let from = stage.run_for(1.0).position_of(me);
        stage.run_for(2.0).position_of(me).distance(from) / 2.0
    };
    assert!((walked("GoTo(to: At((0, 0, 18)))") - 3.0).abs() < 0.1);
    assert!((walked("GoTo(to: At((0, 0, 18)), speed: 1)") - 1.0).abs() < 0.1);
}

#[test]
fn a_reload_keeps_a_state_that_is_still_there_and_else_starts_afresh() {
    let (mut stage, me) = with_brain(TWO_STATES);
    stage.get_mut::<BrainState>(me).go("B", "the test says so");
    assert_eq!((state(stage.run_for(1.0), me), reason(&stage, me)), ("B", "the test says so"));

    stage.defs(r#"brains: {"test": (states: {"New": (does: Wait), "B": (does: Wait, rules: [(when: After(2), to: "New")])})}"#);
    let took = run_until(&mut stage, me, "New", 3.0);
    assert!((took - 1.0).abs() < 0.1, "{took}");

    stage.defs(&format!(r#"brains: {{"test": ({TWO_STATES})}}"#));
    assert_eq!((state(stage.tick(), me), reason(&stage, me)), ("A", "its brain has changed"));
}

#[test]
fn any_brain_falls_leaves_a_body_and_gets_up() {
    let (mut stage, me) = with_brain(r#"states: {"Go": (does: GoTo(to: At((0, 0, 18))))}"#);
    let bodies = |stage: &mut Stage| {
        stage.ask(|all: Query<&InterestPoint>| all.iter().filter(|it| it.def() == "body").count())
    };
    let fell_at = stage.run_for(1.0).insert(me, Condition::Down).tick().position_of(me);
    assert_eq!((state(stage.run_for(1.0), me), bodies(&mut stage)), ("Down", 1));
    assert!(apart(stage.position_of(me), fell_at) < 0.05);
    stage.insert(me, Condition::Healthy).run_for(1.0);
    assert_eq!((state(&stage, me), bodies(&mut stage)), ("Go", 0));
    assert!(apart(stage.position_of(me), fell_at) > 1.0);
}

#[test]
fn time_in_a_state_stands_still_while_it_is_suspended() {
    let (mut stage, me) =
        with_brain(&format!(r#"{TWO_STATES}, rules: [(when: After(2), to: "B")]"#));
    stage.insert(me, Suspended).run_for(3.0).world().entity_mut(me).remove::<Suspended>();
    assert!(run_until(&mut stage, me, "B", 2.1) > 1.5);
}

#[test]
fn it_wanders_round_its_post_follows_a_friend_and_makes_a_noise() {
    let (mut stage, me) = with_brain(
        r#"states: {
            "Stroll": (does: Wander(radius: 4, rest_time: (0.2, 0.4))),
            "Heel": (does: Follow(leader: "ann", distance: 2)),
            "Ring": (does: MakeNoise(noise: "flush")),
        }"#,
    );
    let mut farthest = 0.0f32;
    stage.run_watching(15.0, |stage| farthest = farthest.max(stage.position_of(me).length()));
    assert!((1.0..4.2).contains(&farthest), "{farthest}");

    let ann = stage.character((Guard::default(), Name::new("ann")), at(12.0, 0.0), Vec3::X);
    stage.tick().get_mut::<BrainState>(me).go("Heel", "told to");
    let gap = apart(stage.run_for(9.0).position_of(me), stage.position_of(ann));
    assert!((1.5..2.3).contains(&gap), "{gap}");

    stage.get_mut::<BrainState>(me).go("Ring", "told to");
    let listener =
        stage.character((Perceiver::default(), Faction::named("cartel")), at(10.0, 5.0), Vec3::Z);
    assert_eq!(stage.run_for(0.5).noticed_by(listener), ["flush"]);
    assert_eq!(state(stage.run_for(1.0), me), "Stroll");
}

#[test]
fn any_brain_can_use_a_prop_to_meet_a_need() {
    let (mut stage, me) = with_brain(
        r#"states: {
            "Idle": (does: Wait, rules: [(when: HasNeed, to: "Go")]),
            "Go": (does: Investigate, rules: [(when: Done, to: "Use")]),
            "Use": (does: Inspect),
        }"#,
    );
    stage.record::<NeedMet>().insert(me, Condition::Injured).emit("health_station", at(0.0, 4.0));
    run_until(&mut stage, me, "Use", 5.0);
    stage.run_until(10.0, |it| it.messages::<NeedMet>().any(|met| met.user == me));
}
