//! Posts, patrols, cutscenes and being knocked out.

use bevy::prelude::*;
use bevy_npc_senses::prelude::*;
use npc_senses_tests::*;

const CORNERS: [Vec3; 4] = [at(-5.0, -5.0), at(5.0, -5.0), at(5.0, 5.0), at(-5.0, 5.0)];

fn patrolling() -> (Stage, Entity) {
    let mut stage = Stage::floor(30.0);
    let patrol =
        Patrol(CORNERS.map(|corner| Waypoint::at(corner).wait(2.0).facing(corner)).to_vec());
    let guard = stage.settle().character((Guard::default(), patrol), CORNERS[0], Vec3::X);
    (stage, guard)
}

fn next_corner(stage: &mut Stage, guard: Entity) -> usize {
    let corner = |stage: &mut Stage| {
        CORNERS.iter().position(|corner| apart(*corner, stage.position_of(guard)) < 0.1)
    };
    stage.run_until(30.0, |stage| corner(stage).is_none());
    stage.run_until(30.0, |stage| corner(stage).is_some());
    corner(stage).unwrap()
}

#[test]
fn a_patrol_goes_round_with_a_wait_and_a_facing_at_each_waypoint() {
    let (mut stage, guard) = patrolling();
    for expected in [1, 2, 3, 0, 1] {
        assert_eq!(next_corner(&mut stage, guard), expected);
        stage.run_for(1.8);
        assert!(
            apart(stage.position_of(guard), CORNERS[expected]) < 0.1
                && stage.facing_of(guard).angle_between(CORNERS[expected]) < 0.01
        );
    }
}

#[test]
fn a_patrol_carries_on_with_the_leg_that_it_was_on() {
    let (mut stage, guard) = patrolling();
    stage.run_for(3.0).emit("firecracker", at(-4.0, 11.0)).run_until_state(
        guard,
        GuardState::Inspect,
        20.0,
    );
    assert_eq!([next_corner(&mut stage, guard), next_corner(&mut stage, guard)], [1, 2]);
}

#[test]
fn a_suspended_guard_neither_moves_nor_senses_and_then_carries_on() {
    let (mut stage, guard) = patrolling();
    let frozen = stage.run_for(4.0).insert(guard, Suspended).position_of(guard);
    let player = stage.player_at(frozen + Vec3::X * 2.0);
    stage.emit("explosion", Vec3::ZERO).run_for(5.0);
    assert_eq!(
        (stage.position_of(guard), stage.noticed_by(guard), stage.awareness(guard, player)),
        (frozen, vec![], 0.0)
    );
    stage.despawn(player).world().entity_mut(guard).remove::<Suspended>();
    assert_eq!(next_corner(&mut stage, guard), 1);
}

#[test]
fn a_guard_who_is_down_lies_still_until_the_game_says_otherwise() {
    let (mut stage, guard) = patrolling();
    let fallen = stage.run_for(4.0).insert(guard, Condition::Down).position_of(guard);
    stage.emit("explosion", Vec3::ZERO).run_for(5.0);
    assert_eq!(
        (stage.position_of(guard), stage.state_of(guard), stage.role_of(guard)),
        (fallen, GuardState::Down, None)
    );
    stage.defs(r#"guards: {"guard": (wakes_alerted: false)}"#);
    stage.insert(guard, Condition::Injured).run_for(2.0);
    assert_eq!(
        (stage.state_of(guard), stage.ask(|points: Query<&InterestPoint>| points.iter().count())),
        (GuardState::Routine, 0)
    );
    assert_ne!(stage.position_of(guard), fallen);
}

#[test]
fn a_guard_who_is_moved_off_its_post_goes_back() {
    let mut stage = Stage::floor(30.0);
    let guard = stage.settle().guard_at(Vec3::ZERO);
    for shove in [at(0.8, 0.0), at(9.0, 4.0), at(0.0, 0.6)] {
        stage.run_for(1.0).teleport(guard, shove).run_for(12.0);
        assert!(
            apart(stage.position_of(guard), Vec3::ZERO) < 0.35
                && stage.facing_of(guard).angle_between(Vec3::NEG_Z) < 0.01,
            "{shove}"
        );
    }
}

#[test]
fn a_game_can_force_a_state() {
    let (mut stage, guard) = patrolling();
    stage
        .run_for(1.0)
        .get_mut::<Machine<GuardState>>(guard)
        .go(GuardState::RaiseAlarm, "the script says so");
    stage.record::<AlarmRaised>().run_for(2.1);
    assert_eq!(stage.messages::<AlarmRaised>().count(), 1);
    assert!(
        stage.journal().iter().any(|line| line.ends_with("enters RaiseAlarm: the script says so."))
    );
}
