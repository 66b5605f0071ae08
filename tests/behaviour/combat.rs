//! Fights, calls, bodies and the alarm.

use bevy::prelude::*;
use bevy_npc_senses::prelude::*;
use npc_senses_tests::*;

const FAR_AWAY: Vec3 = at(500.0, 500.0);

fn open_floor() -> Stage {
    let mut stage = Stage::floor(60.0);
    stage.settle().record::<AlarmRaised>();
    stage
}

#[test]
fn an_alerted_guard_calls_out_closes_in_and_attacks() {
    let mut stage = open_floor();
    let (guard, player) = (stage.guard_at(at(0.0, 10.0)), stage.player_at(at(0.0, -10.0)));
    let [in_earshot, too_far] = [at(10.0, 20.0), at(-25.0, 25.0)]
        .map(|place| stage.character(Guard::default(), place, Vec3::Z));
    stage.run_until_state(guard, GuardState::Combat, 3.0);
    let told = stage
        .tick()
        .get::<Memory>(in_earshot)
        .threat()
        .map(|threat| (threat.entity(), threat.position, threat.sense));
    assert_eq!(told, Some((Some(player), at(0.0, -10.0), Sense::Report)));
    assert!(stage.get::<Memory>(too_far).threat().is_none());

    stage.run_until(6.0, |stage| stage.messages::<Shot>().count() == 1);
    let shot = stage.messages::<Shot>().next().unwrap();
    assert_eq!(
        (shot.shooter, shot.target, shot.toward),
        (guard, Some(player), at(0.0, -10.0).with_y(1.1))
    );
    assert!((9.0..=10.0).contains(&apart(shot.from, shot.toward)), "{shot:?}");
}

#[test]
fn a_guard_does_not_fire_through_an_ally_or_a_window() {
    let obstacles: [fn(&mut Stage); 2] = [
        |stage| _ = stage.perceiver_at(at(0.0, -3.0)),
        |stage| {
            let pane = stage.wall(at(-2.0, -3.0), at(2.0, -3.0));
            stage.insert(pane, Glass);
        },
    ];
    for obstruct in obstacles {
        let mut stage = open_floor();
        let (sentry, player) = (
            stage.character(Guard::from_def("sentry"), Vec3::ZERO, Vec3::NEG_Z),
            stage.player_at(at(0.0, -6.0)),
        );
        obstruct(&mut stage);
        stage.run_for(5.0);
        assert_eq!(
            (stage.state_of(sentry), stage.messages::<Shot>().count()),
            (GuardState::Combat, 0)
        );
        assert!(stage.teleport(player, at(3.5, -4.0)).run_for(2.0).messages::<Shot>().count() > 0);
    }
}

#[test]
fn having_lost_sight_it_goes_to_the_last_known_position_looks_round_and_calms_down_wary() {
    let mut stage = open_floor();
    stage.defs(r#"guards: {"guard": (search_time: 0)}"#);
    let (guard, player) = (stage.guard_at(Vec3::ZERO), stage.player_at(at(2.0, -8.0)));
    let first_time = stage.run_until_state(guard, GuardState::Combat, 3.0);
    stage.teleport(player, FAR_AWAY).run_until_state(guard, GuardState::LookRound, 5.0);
    assert!(apart(stage.position_of(guard), at(2.0, -8.0)) < 0.5);
    stage.run_until_state(guard, GuardState::Routine, 3.0);

    stage.run_for(10.0).teleport(player, at(2.0, -8.0));
    let wary_time = stage.run_until_state(guard, GuardState::Combat, 3.0);
    assert!((wary_time - first_time / 2.0).abs() < 0.05, "{wary_time} after {first_time}");
    stage.teleport(player, FAR_AWAY).run_for(45.0).teleport(player, at(2.0, -8.0));
    assert!((stage.run_until_state(guard, GuardState::Combat, 3.0) - first_time).abs() < 0.05);
}

#[test]
fn guards_who_told_each_other_still_calm_down() {
    let mut stage = open_floor();
    let guards = [at(0.0, 0.0), at(3.0, 1.0), at(9.0, 9.0)].map(|place| stage.guard_at(place));
    let player = stage.player_at(at(0.0, -8.0));
    stage.run_for(5.0).teleport(player, FAR_AWAY).run_for(35.0);
    assert_eq!(guards.map(|guard| stage.state_of::<GuardState>(guard)), [GuardState::Routine; 3]);
}

#[test]
fn the_fight_ends_when_the_enemy_is_dead_or_the_game_ends_the_hunt() {
    let ends: [fn(&mut Stage, Entity); 2] = [
        |stage, player| _ = stage.insert(player, Condition::Dead),
        |stage, player| {
            stage.command(|commands| commands.end_hunt(player));
            stage.despawn(player);
        },
    ];
    for end in ends {
        let mut stage = open_floor();
        let (guard, player) = (stage.guard_at(Vec3::ZERO), stage.player_at(at(0.0, -5.0)));
        stage.run_until_state(guard, GuardState::Combat, 3.0);
        end(&mut stage, player);
        stage.run_until_state(guard, GuardState::Routine, 0.1);
        assert_eq!(stage.run_for(1.0).state_of::<GuardState>(guard), GuardState::Routine);
    }
}

#[test]
fn a_body_outranks_a_firecracker_and_the_alarm_alerts_the_faction() {
    let mut stage = open_floor();
    let [finder, victim, distant] =
        [at(0.0, 10.0), at(0.0, -4.0), at(28.0, 28.0)].map(|place| stage.guard_at(place));
    let stranger =
        stage.character((Guard::default(), Faction::named("cartel")), at(-28.0, 28.0), Vec3::Z);
    // It comes upon the body too late to be a witness.
    stage.get_mut::<Perceiver>(finder).blind_for(2.5);
    stage.point(Interest::at("firecracker", at(0.0, -20.0)).told_to(finder));
    stage.run_for(1.5).insert(victim, Condition::Down).run_for(1.1);
    assert_eq!(stage.task_of(finder), Some("body"));

    stage.run_until_state(finder, GuardState::RaiseAlarm, 10.0);
    let delay = stage.run_until(3.0, |stage| stage.messages::<AlarmRaised>().count() == 1);
    assert!((delay - 2.0).abs() < 0.05, "{delay}");
    stage.tick();
    assert_eq!(
        [finder, distant, stranger].map(|guard| stage.state_of::<GuardState>(guard).is_hunting()),
        [true, true, false]
    );
    assert_eq!(
        stage.run_for(80.0).messages::<AlarmRaised>().count(),
        1,
        "one body gives one alarm"
    );
    assert_eq!(stage.state_of::<GuardState>(finder), GuardState::Routine);
}

#[test]
fn stopping_the_guard_in_time_prevents_the_alarm() {
    let mut stage = open_floor();
    let [finder, victim, distant] =
        [at(0.0, 6.0), at(0.0, 0.0), at(28.0, 28.0)].map(|place| stage.guard_at(place));
    stage.tick().insert(victim, Condition::Dead).run_until_state(
        finder,
        GuardState::RaiseAlarm,
        10.0,
    );
    stage.run_for(1.9).insert(finder, Condition::Down).run_for(5.0);
    assert_eq!(
        (stage.messages::<AlarmRaised>().count(), stage.state_of(distant)),
        (0, GuardState::Routine)
    );
}
