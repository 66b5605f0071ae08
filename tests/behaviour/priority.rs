//! Which of several points a character attends to.

use bevy::prelude::*;
use bevy_npc_senses::prelude::*;
use npc_senses_tests::*;

fn guard_among_noises() -> (Stage, Entity) {
    let mut stage = Stage::floor(50.0);
    stage.defs(
        r#"interests: {
            "low": (priority: 1, notice_radius: 40), "mid": (inherit: "low", priority: 5), "high": (inherit: "low", priority: 9),
            "blip": (inherit: "high", lifetime: Seconds(0.1)),
            "hum": (inherit: "mid", lifetime: Forever), "drone": (inherit: "hum"),
        },
        perceivers: {"guard": (lead_time: 0.3)}"#,
    );
    let guard = stage.settle().guard_at(Vec3::ZERO);
    (stage, guard)
}

#[test]
fn a_busy_guard_ignores_a_lower_priority_and_switches_to_a_higher() {
    let (mut stage, guard) = guard_among_noises();
    stage.emit("mid", at(15.0, 0.0)).run_for(2.0).emit("low", at(0.0, 3.0)).run_for(2.0);
    assert_eq!(stage.task_of(guard), Some("mid"));
    assert_eq!(stage.emit("high", at(-9.0, 0.0)).tick().task_of(guard), Some("high"));
    stage.run_until_state(guard, GuardState::Routine, 30.0);
    assert_eq!(
        stage.run_for(1.0).task_of(guard),
        None,
        "what it ignored or left does not come back"
    );
}

#[test]
fn at_equal_priority_only_a_newer_point_wins_so_it_never_swaps_back() {
    let (mut stage, guard) = guard_among_noises();
    stage.emit("hum", at(20.0, 0.0)).run_for(2.0).emit("drone", at(-20.0, 0.0));
    stage.run_watching(10.0, |stage| assert_eq!(stage.task_of(guard), Some("drone")));
    stage.run_until(20.0, |stage| stage.task_of(guard) == Some("hum"));
}

#[test]
fn of_two_equal_points_at_once_it_takes_the_nearer_and_keeps_to_it() {
    let (mut stage, guard) = guard_among_noises();
    stage.emit("hum", at(20.0, 0.0)).emit("drone", at(-15.0, 0.0));
    stage.run_watching(8.0, |stage| assert_eq!(stage.task_of(guard), Some("drone")));
}

#[test]
fn a_point_noticed_in_the_cooldown_is_taken_when_it_ends_even_if_expired() {
    let (mut stage, guard) = guard_among_noises();
    stage
        .emit("low", at(15.0, 0.0))
        .run_for(3.0)
        .emit("mid", at(0.0, 15.0))
        .run_for(0.125)
        .emit("blip", at(-15.0, 0.0));
    let waited = stage.run_until(2.0, |stage| stage.task_of(guard) != Some("mid"));
    assert_eq!(stage.task_of(guard), Some("blip"));
    assert!((waited - 0.875).abs() <= 1.5 * TICK, "{waited}");
}

#[test]
fn only_the_top_priority_draws_a_guard_from_a_fight() {
    let (mut stage, guard) = guard_among_noises();
    stage.player_at(at(0.0, -5.0));
    stage.run_until_state(guard, GuardState::Combat, 3.0);
    stage.emit("high", at(9.0, 0.0)).run_for(1.5);
    assert_eq!((stage.state_of(guard), stage.role_of(guard)), (GuardState::Combat, None));
    stage.emit("explosion", at(9.0, 9.0)).tick();
    assert_eq!(
        (stage.state_of(guard), stage.task_of(guard)),
        (GuardState::Investigate, Some("explosion"))
    );
}

#[test]
fn an_enemys_noise_updates_memory_whatever_its_priority() {
    let (mut stage, guard) = guard_among_noises();
    let player = stage.player_at(at(0.0, -5.0));
    stage.run_until_state(guard, GuardState::Combat, 3.0);
    stage.teleport(player, at(3.0, 15.0)).tick().point(Interest::on("low", player));
    let known = stage.tick().get::<Memory>(guard).of(player).unwrap();
    assert_eq!((known.position, known.sense), (at(3.0, 15.0), Sense::Hearing));
    assert_eq!(stage.role_of(guard), None);
}

#[test]
fn an_allys_shot_alerts_and_is_never_inspected() {
    let (mut stage, guard) = guard_among_noises();
    let ally = stage.guard_at(at(15.0, 15.0));
    stage.tick().point(Interest::on("gunshot", ally));
    assert!(stage.tick().state_of::<GuardState>(guard).is_hunting());
    stage.run_watching(40.0, |stage| assert_eq!(stage.role_of(guard), None));
}
