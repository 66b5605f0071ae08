//! Each built-in character is a brain that a game can inherit from.

use bevy_npc_senses::machine::MachineState;

use super::*;

/// It walks home while it has a flag, and is itself again afterwards.
#[track_caller]
fn goes_home<S: MachineState>(parent: &str, custom: S) {
    let (mut stage, me) = with_brain(&format!(
        r#"inherit: "{parent}", rules: [(when: Flag("home"), to: "Home")],
        states: {{"Home": (does: GoTo(to: At((9, 0, 0))))}}"#
    ));
    assert_eq!(stage.tick().state_of::<S>(me), S::default());
    stage.get_mut::<BrainState>(me).set_flag("home", true);
    assert_eq!((stage.tick().state_of::<S>(me), state(&stage, me)), (custom, "Home"));
    stage.run_until(10.0, |stage| apart(stage.position_of(me), at(9.0, 0.0)) < 0.2);
    stage.get_mut::<BrainState>(me).set_flag("home", false);
    stage.run_until_state(me, S::default(), 1.0);
    assert_eq!(stage.problems(), [""; 0]);
}

#[test]
fn each_takes_another_state() {
    goes_home("guard", GuardState::Custom);
    goes_home("civilian", CivilianState::Custom);
    goes_home("gunman", GunmanState::Custom);
    goes_home("sheep", SheepState::Custom);
    goes_home("wolf", WolfState::Custom);
}

#[test]
fn a_state_overrides_a_sheeps_def() {
    let (mut stage, me) = with_brain(
        r#"inherit: "sheep", states: {"Idle": (does: Graze(step: Rest, rest: (0.5, 0.5)))}"#,
    );
    stage.run_until_state(me, SheepState::Moving, 0.7);
}

#[test]
fn a_wolf_acts_by_whatever_the_sheeps_brain_is() {
    let mut stage = Stage::floor(40.0);
    stage.defs(r#"brains: {"sheep": (rules: [(when: After(0.5), to: "Stare")], states: {"Stare": (does: Wait)})}"#);
    stage.character(Watcher::default(), Vec3::new(0.0, 1.6, 15.0), Vec3::NEG_Z);
    let wolf = stage.character(Wolf::default(), Vec3::ZERO, Vec3::Z);
    let brain = stage.settle().run_for(1.0).get::<BrainState>(wolf);
    assert_eq!(
        (brain.state().as_str(), brain.inner().unwrap().state().as_str()),
        ("Acting", "Stare")
    );
    assert!(!stage.world().entity(wolf).contains::<Sheep>());
}

#[test]
fn a_guards_heir_fights_from_cover_by_its_brain_or_by_a_gunman_beside_it() {
    for (states, has_gunman) in [(r#""Combat": (runs: "gunman")"#, false), ("", true)] {
        let (mut stage, me) = with_brain(&format!(r#"inherit: "guard", states: {{{states}}}"#));
        if has_gunman {
            stage.insert(me, Gunman::default());
        }
        stage.block(Vec3::new(3.0, 0.55, 3.0), Vec3::new(2.0, 1.1, 1.0));
        stage.settle().player_at(at(0.0, 10.0));
        stage.run_until(15.0, |stage| stage.get::<Stance>(me).taking_cover);
        assert_eq!(
            (stage.state_of(me), stage.state_of(me)),
            (GuardState::Combat, GunmanState::TakeCover)
        );
    }
}
