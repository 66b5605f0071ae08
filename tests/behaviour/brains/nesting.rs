//! A state can run another brain.

use bevy_npc_senses::{cover::CoverSeeker, machine::StateChanged};

use super::*;
use crate::saves::save;

/// The outer brain works until it has the flag "stop", and the inner takes two steps of a second each.
fn worker(work: &str) -> (Stage, Entity) {
    let mut stage = Stage::floor(20.0);
    stage.record::<StateChanged>().defs(&format!(
        r#"brains: {{
            "chores": (states: {{
                "Sweep": (does: Wait, rules: [(when: After(1), to: "Dust"), (when: Flag("hurry"), to: "Dust")]),
                "Dust": (does: Wait(seconds: 1)),
            }}),
            "test": (rules: [(when: Flag("stop"), to: "Rest")], states: {{"Work": ({work}), "Rest": (does: Wait)}}),
        }}"#
    ));
    // Another has had the ground baked, so that this one's clock starts now.
    stage.character(NavAgent::default(), at(5.0, 5.0), Vec3::Z);
    let me = stage.settle().character(Brain::named("test"), Vec3::ZERO, Vec3::Z);
    stage.tick();
    (stage, me)
}

fn names(stage: &Stage) -> Vec<&'static str> {
    stage.messages::<StateChanged>().map(|it| it.to.state.as_str()).collect()
}

#[test]
fn the_inner_brain_goes_round_until_an_outer_rule_holds() {
    let (mut stage, me) = worker(r#"runs: "chores""#);
    stage.run_for(2.5).get_mut::<BrainState>(me).set_flag("stop", true);
    assert_eq!(names(stage.tick()), ["Work/Sweep", "Work/Dust", "Work/Sweep", "Rest"]);
    assert!(stage.get::<BrainState>(me).inner().is_none());
}

#[test]
fn each_has_its_own_clock_and_both_read_the_flags() {
    let (mut stage, me) = worker(r#"runs: "chores", rules: [(when: After(1.5), to: "Rest")]"#);
    stage.get_mut::<BrainState>(me).set_flag("hurry", true);
    assert_eq!(stage.tick().get::<BrainState>(me).inner().unwrap().state(), "Dust");
    assert!((1.3..1.55).contains(&run_until(&mut stage, me, "Rest", 3.0)));
}

#[test]
fn it_is_done_when_the_inner_brain_is_or_else_when_its_own_activity_is() {
    for (does, seconds) in [("", 2.0), ("does: Wait(seconds: 3),", 3.0)] {
        let (mut stage, me) =
            worker(&format!(r#"{does} runs: "chores", rules: [(when: Done, to: "Rest")]"#));
        let taken = run_until(&mut stage, me, "Rest", 5.0);
        assert!((taken - seconds).abs() < 0.2, "{taken}");
    }
}

#[test]
fn the_inner_state_outlasts_a_save_a_reload_and_a_suspension() {
    let (mut stage, me) = worker(r#"runs: "chores""#);
    let saved = Snapshot::from_text(&save(stage.run_for(1.5))).unwrap();
    let expected = names(stage.forget::<StateChanged>().run_for(2.0));
    assert_eq!(expected, ["Work/Sweep", "Work/Dust"]);
    saved.restore(stage.run_for(0.7).world()).unwrap();
    stage.world().resource_mut::<Defs>().load("more.defs.ron", "(places: {\"any\": ()})").unwrap();
    stage.insert(me, Suspended).forget::<StateChanged>().run_for(3.0);
    stage.world().entity_mut(me).remove::<Suspended>();
    assert!(names(stage.run_for(0.3)).is_empty());
    assert_eq!(names(stage.run_for(1.7)), expected);
}

#[test]
fn four_brains_may_nest_and_five_may_not() {
    let chain = |count: usize| {
        let links =
            (1..count).map(|at| format!(r#""b{at}": (states: {{"S": (runs: "b{}")}}),"#, at + 1));
        format!(
            r#"(brains: {{{} "b{count}": (states: {{"S": (does: Wait)}})}})"#,
            links.collect::<String>()
        )
    };
    let mut stage = Stage::floor(10.0);
    let faults = stage.world().resource_mut::<Defs>().load("b.defs.ron", chain(5)).unwrap_err();
    assert!(faults.len() == 1 && faults[0].message.contains("over 4 brains deep"), "{faults}");
    stage.world().resource_mut::<Defs>().load("b.defs.ron", chain(4)).unwrap();
    let me = stage.character(Brain::named("b1"), Vec3::ZERO, Vec3::Z);
    assert_eq!(stage.settle().tick().state_of::<StateName>(me).0, "S/S/S/S");
}

#[test]
fn any_brain_fights_from_cover_by_running_the_gunmans_and_then_frees_the_spot() {
    let (mut stage, me) = with_brain(
        r#"faction: "cartel", rules: [(when: Flag("stop"), to: "Rest")], states: {
            "Lurk": (does: Wait, rules: [(when: SeesEnemy, to: "Fight")]),
            "Fight": (runs: "gunman"),
            "Rest": (does: Wait),
        }"#,
    );
    stage.block(Vec3::new(3.0, 0.55, 3.0), Vec3::new(2.0, 1.1, 1.0));
    stage.settle().player_at(at(0.0, 12.0));
    stage.run_until(15.0, |stage| stage.get::<Stance>(me).taking_cover);
    assert_eq!((state(&stage, me), stage.state_of(me)), ("Fight", GunmanState::TakeCover));
    stage.get_mut::<BrainState>(me).set_flag("stop", true);
    assert_eq!(stage.tick().get::<Machine<GunmanState>>(me).reason_key(), "other_work");
    assert_eq!(stage.state_of::<GunmanState>(me), GunmanState::Wander);
    assert!(stage.get::<CoverSeeker>(me).cover().is_none());
    assert_eq!(stage.problems(), [""; 0]);
}

#[test]
fn the_machine_of_an_inner_guard_shows_that_it_is_down() {
    let (mut stage, me) = with_brain(r#"states: {"Live": (runs: "guard")}"#);
    for (condition, shown) in
        [(Condition::Down, GuardState::Down), (Condition::Healthy, GuardState::Routine)]
    {
        assert_eq!(stage.tick().insert(me, condition).tick().state_of::<GuardState>(me), shown);
    }
}

#[test]
fn an_activity_beside_runs_leaves_the_body_to_the_inner_brain() {
    for does in ["Graze(step: Roam)", "Prowl(step: Hunt)", "Flee", "Wander(rest_time: (0.1, 0.1))"]
    {
        let walked = |runs: &str| {
            let mut stage = Stage::floor(40.0);
            stage.defs(&format!(
                r#"brains: {{
                    "still": (states: {{"Stand": (does: Wait)}}),
                    "test": (states: {{"Only": (does: {does}, {runs} rules: [(when: Any([Done, Failed]), to: "Only")])}}),
                }}"#
            ));
            stage.character(Sheep::default(), at(12.0, 0.0), Vec3::Z);
            let me = stage.settle().character(Brain::named("test"), Vec3::ZERO, Vec3::Z);
            stage.get_mut::<Memory>(me).hurt_from(at(0.0, 3.0), None);
            stage.run_for(2.0).position_of(me).length()
        };
        assert!(walked("") > 0.2, "{does}");
        assert!(walked(r#"runs: "still","#) < 0.01, "{does}");
    }
}
