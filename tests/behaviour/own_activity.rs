//! A game opens the guard up: it takes over an activity, forces a state, and hears how tasks end.

use bevy::prelude::*;
use bevy_npc_senses::{
    attention::{TaskEnded, TaskOutcome},
    guard::{GuardSet, OwnActivity},
    prelude::*,
};
use npc_senses_tests::*;

#[test]
fn the_stock_inspect_leaves_walk_gaze_and_timer_to_the_game() {
    let mut stage = Stage::floor(40.0);
    let pace = |guard: Single<(&Machine<GuardState>, &mut NavAgent, &mut Gaze)>| {
        let (machine, mut agent, mut gaze) = guard.into_inner();
        if machine.state() == GuardState::Inspect {
            agent.go_to(at(4.0, 18.0), 1.0);
            gaze.look_aside(30.0);
        }
    };
    stage.app.add_systems(FixedUpdate, pace.in_set(GuardSet::Act));
    let guard = stage.character(
        (Guard::default(), OwnActivity::of(GuardState::Inspect)),
        Vec3::ZERO,
        Vec3::X,
    );
    stage.emit("flush", at(6.0, 0.0)).run_until_state(guard, GuardState::Inspect, 5.0);
    stage.run_for(1.0).run_watching(12.0, |stage| {
        assert_eq!(stage.state_of::<GuardState>(guard), GuardState::Inspect);
        assert!(stage.facing_of(guard).z > 0.99, "it walks sideways");
        assert!(
            stage
                .get::<Gaze>(guard)
                .rotation()
                .abs_diff_eq(Quat::from_rotation_y(30f32.to_radians()), 1e-3)
        );
    });
    stage.get_mut::<OwnActivity>(guard).finish();
    assert_eq!(stage.tick().get::<Machine<GuardState>>(guard).reason_key(), "done_with_point");
}

#[test]
fn each_activity_with_an_end_waits_for_the_game_and_then_goes_on() {
    use GuardState::*;
    for (state, next) in
        [(Investigate, Inspect), (Pursue, LookRound), (LookRound, Search), (Search, Routine)]
    {
        let mut stage = Stage::floor(30.0);
        let guard = stage.settle().character(
            (Guard::default(), OwnActivity::of(state)),
            Vec3::ZERO,
            Vec3::X,
        );
        match state {
            Investigate => _ = stage.emit("flush", at(6.0, 0.0)),
            _ => stage.get_mut::<Memory>(guard).hurt_from(at(6.0, 0.0), None),
        }
        stage.run_until_state(guard, state, 10.0);
        let place = stage.tick().position_of(guard);
        assert_eq!((stage.run_for(25.0).state_of(guard), stage.position_of(guard)), (state, place));
        stage.get_mut::<OwnActivity>(guard).finish();
        assert_eq!(stage.tick().state_of::<GuardState>(guard), next);
    }
}

#[test]
fn an_enemy_still_interrupts_and_an_own_combat_fires_nothing() {
    let mut stage = Stage::floor(30.0);
    let own = OwnActivity::of(GuardState::Inspect).and(GuardState::Combat);
    let guard = stage.character((Guard::default(), own), Vec3::ZERO, Vec3::X);
    stage.emit("flush", at(4.0, 0.0)).run_until_state(guard, GuardState::Inspect, 5.0);
    stage.player_at(at(8.0, 0.0));
    stage.run_until_state(guard, GuardState::Combat, 3.0);
    assert_eq!(stage.run_for(4.0).messages::<Shot>().count(), 0);
}

#[test]
fn a_forced_search_runs_its_course_with_no_enemy() {
    let mut stage = Stage::floor(40.0);
    let guard = stage.guard_at(Vec3::ZERO);
    stage.settle().emit("flush", at(9.0, 0.0)).run_for(0.2);
    stage.get_mut::<Machine<GuardState>>(guard).go(GuardState::Search, "the captain said so");
    let mut farthest = 0.0f32;
    stage.run_watching(19.0, |stage| {
        assert_eq!(stage.state_of::<GuardState>(guard), GuardState::Search);
        farthest = farthest.max(stage.position_of(guard).length());
    });
    assert!(farthest > 4.0, "{farthest} m");
    stage.run_until_state(guard, GuardState::Routine, 2.0);
}

#[test]
fn the_end_of_each_task_is_told_with_its_def_source_and_outcome() {
    #[derive(Component, Default)]
    struct Endings(Vec<(&'static str, Option<Entity>, TaskOutcome)>);
    let mut stage = Stage::floor(40.0);
    stage.app.add_observer(|ended: On<TaskEnded>, mut all: Query<&mut Endings>| {
        let source = ended.task.source.map(|source| source.entity);
        all.get_mut(ended.entity).unwrap().0.push((ended.task.def.as_str(), source, ended.outcome));
    });
    let [near, far] = [0.0, -5.0]
        .map(|x| stage.character((Guard::default(), Endings::default()), at(x, 0.0), Vec3::X));
    let radio = stage.spawn(Transform::from_xyz(4.0, 0.0, 0.0));
    stage
        .settle()
        .emit("flush", at(0.0, 6.0))
        .run_for(1.5)
        .point(Interest::on("firecracker", radio));
    stage
        .run_for(14.0)
        .emit("flush", at(0.0, 6.0))
        .run_for(0.5)
        .insert(near, Condition::Down)
        .tick();
    use TaskOutcome::*;
    let (outranked, radio) = (("flush", None, Outranked), Some(radio));
    assert_eq!(
        stage.get::<Endings>(near).0,
        [outranked, ("firecracker", radio, Finished), ("flush", None, Interrupted)]
    );
    assert_eq!(stage.get::<Endings>(far).0, [outranked, ("firecracker", radio, DoneByAnother)]);
}
