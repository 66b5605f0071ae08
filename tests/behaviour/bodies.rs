//! Bodies, witnesses and alarms.

use bevy::prelude::*;
use bevy_npc_senses::prelude::*;
use npc_senses_tests::*;

fn open_floor() -> Stage {
    let mut stage = Stage::floor(100.0);
    stage.settle().record::<AlarmRaised>();
    stage
}

fn alarms(stage: &Stage) -> usize {
    stage.messages::<AlarmRaised>().count()
}

/// A guard who fell a second ago, with nobody looking.
fn body_at(stage: &mut Stage, place: Vec3) -> Entity {
    let body = stage.character((Guard::default(), Condition::Down), place, Vec3::X);
    stage.run_for(1.0);
    body
}

#[test]
fn those_who_see_a_colleague_fall_raise_one_alarm_on_the_spot() {
    for victim in Fighter::BOTH {
        let mut stage = open_floor();
        let witnesses = [-1.0, 1.0].map(|x| stage.guard_at(at(x, 0.0)));
        let victim = victim.spawn(&mut stage, at(0.0, -19.0), Vec3::NEG_Z);
        stage.run_for(1.0).insert(victim, Condition::Dead).run_for(0.1);
        assert_eq!(
            witnesses.map(|it| stage.state_of::<GuardState>(it)),
            [GuardState::RaiseAlarm; 2]
        );
        assert_eq!(alarms(stage.run_for(2.0)), 1);
        assert_eq!(alarms(stage.run_for(60.0)), 1);
    }
}

#[test]
fn a_gunman_who_sees_a_colleague_fall_is_alerted_once_and_tells_the_others() {
    let mut stage = open_floor();
    let [witness, victim, other] = [(0.0, -1.0), (-10.0, -1.0), (8.0, 1.0)]
        .map(|(z, facing)| Fighter::Gunman.spawn(&mut stage, at(0.0, z), Vec3::Z * facing));
    stage.run_for(1.0).insert(victim, Condition::Dead).run_for(0.1);
    assert!([witness, other].iter().all(|it| stage.get::<Memory>(*it).threat().is_some()));
    stage
        .despawn(other)
        .run_for(65.0)
        .run_watching(10.0, |stage| assert!(stage.get::<Memory>(witness).threat().is_none()));
}

#[test]
fn a_sentry_or_camera_that_sees_a_body_raises_the_alarm() {
    for (def, height) in [("sentry", 0.0), ("camera", 1.5)] {
        let mut stage = open_floor();
        body_at(&mut stage, at(0.0, -5.0));
        stage.character(Guard::from_def(def), Vec3::Y * height, Vec3::NEG_Z);
        assert_eq!(alarms(stage.run_for(2.2)), 1, "{def}");
        assert_eq!(alarms(stage.run_for(30.0)), 1, "{def}");
    }
}

#[test]
fn bodies_found_together_are_one_alarm_and_a_later_killing_is_another() {
    let mut stage = open_floor();
    body_at(&mut stage, at(0.0, -6.0));
    body_at(&mut stage, at(2.0, -9.0));
    stage.guard_at(Vec3::ZERO);
    assert_eq!(alarms(stage.run_for(90.0)), 1);
    body_at(&mut stage, at(-1.0, -6.0));
    assert_eq!(alarms(stage.run_for(10.0)), 2);
}

#[test]
fn a_body_that_gets_up_is_no_alarm_and_knows_that_it_was_attacked() {
    let mut stage = open_floor();
    let body = body_at(&mut stage, at(0.0, -19.0));
    let finder = stage.guard_at(Vec3::ZERO);
    stage.get_mut::<Perceiver>(finder).deafen_for(60.0);
    stage.run_for(1.0).insert(body, Condition::Healthy).run_for(0.2);
    assert_eq!(stage.get::<Machine<GuardState>>(finder).reason_key(), "body_got_up");
    assert_eq!(stage.get::<Memory>(body).threat().map(|it| it.sense), Some(Sense::Damage));
    stage.despawn(finder).run_until_state(body, GuardState::Routine, 40.0);
    assert!(stage.get::<Memory>(body).is_wary() && alarms(&stage) == 0);
}

#[test]
fn a_gunman_who_wakes_knows_that_it_was_attacked() {
    let mut stage = open_floor();
    let gunman = Fighter::Gunman.spawn(&mut stage, Vec3::ZERO, Vec3::X);
    stage
        .tick()
        .insert(gunman, Condition::Down)
        .run_for(1.0)
        .insert(gunman, Condition::Healthy)
        .run_for(0.1);
    assert!(stage.get::<Memory>(gunman).is_wary());
    assert_eq!(
        stage.ask(|points: Query<&InterestPoint>| points
            .iter()
            .filter(|it| it.def() == "body")
            .count()),
        0
    );
}

#[test]
fn a_cause_for_alarm_behind_a_locked_door_counts_only_if_it_can_be_seen() {
    for is_glass in [false, true] {
        let mut stage = Stage::two_rooms();
        let door = stage.door(DoorState::Locked);
        stage
            .defs(r#"interests: {"scream": (raises_alarm: true, propagation: Range)}"#)
            .record::<AlarmRaised>();
        if is_glass {
            stage.insert(door, Glass);
        }
        stage.settle().guard_at(WEST_ROOM);
        assert_eq!(alarms(stage.emit("scream", EAST_ROOM).run_for(8.0)), usize::from(is_glass));
    }
}

#[test]
fn a_point_just_behind_a_door_or_a_corner_is_reached_from_its_own_side() {
    for point in [at(0.3, 0.0), at(0.5, 1.4)] {
        let mut stage = Stage::two_rooms();
        stage.door(DoorState::Closed);
        let guard = stage.settle().guard_at(at(-3.0, 3.0));
        stage.point(Interest::at("flush", point).told_to(guard));
        stage.run_until_state(guard, GuardState::Inspect, 8.0);
        let eye = stage.position_of(guard) + Vec3::Y * 1.6;
        let in_the_way =
            stage.ask(move |paths: Paths| paths.walls().solid_between(eye, point + Vec3::Y * 0.1));
        assert_eq!(in_the_way, None, "{point} from {eye}");
    }
}
