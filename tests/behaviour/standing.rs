//! Where attackers stand, and which ways they will not take.

use bevy::prelude::*;
use bevy_npc_senses::prelude::*;
use npc_senses_tests::*;

const SWORDS: &str = r#"guards: {"guard": (attack_range: 1.5, shot: None)}"#;

fn shots_by(stage: &Stage, shooter: Entity) -> usize {
    stage.messages::<Shot>().filter(|shot| shot.shooter == shooter).count()
}

/// The nearest that anyone comes to a place in this time.
fn nearest_approach(stage: &mut Stage, walkers: &[Entity], place: Vec3, seconds: f32) -> f32 {
    let mut nearest = f32::MAX;
    stage.run_watching(seconds, |stage| {
        nearest =
            walkers.iter().map(|it| apart(stage.position_of(*it), place)).fold(nearest, f32::min);
    });
    nearest
}

#[test]
fn a_column_of_shooters_fans_out_and_then_stands_still() {
    for fighter in Fighter::BOTH {
        let mut stage = Stage::floor(40.0);
        stage.defs(r#"gunmen: {"gunman": (shooters: 4)}"#).settle();
        let column =
            [0.0, 1.0, 2.0, 3.0].map(|z| fighter.spawn(&mut stage, at(0.0, z), Vec3::NEG_Z));
        stage.player_at(at(0.0, -6.0));
        stage.run_for(7.0).forget::<Shot>();
        let places = column.map(|it| stage.position_of(it));
        stage.run_watching(5.0, |stage| assert_eq!(column.map(|it| stage.position_of(it)), places));
        assert!(column.iter().all(|it| shots_by(&stage, *it) >= 3), "{fighter:?} at {places:?}");
    }
}

#[test]
fn swordsmen_surround_the_enemy_without_walking_through_it() {
    for count in [1, 3, 6] {
        let mut stage = Stage::floor(40.0);
        stage.defs(SWORDS).settle();
        let swords: Vec<_> =
            (0..count).map(|n| stage.guard_at(at(0.5 * (n % 2) as f32, n as f32))).collect();
        stage.player_at(at(0.0, -6.0));
        assert!(nearest_approach(&mut stage, &swords, at(0.0, -6.0), 10.0) > 0.6, "{count}");
        stage.forget::<Shot>().run_for(3.0);
        let blows: Vec<_> = swords.iter().map(|it| shots_by(&stage, *it)).collect();
        // Nobody shuffles up, so a sixth may find no gap and wait.
        assert!(blows.iter().filter(|blows| **blows >= 3).count() >= count.min(5), "{blows:?}");
    }
}

#[test]
fn a_swordsman_catches_an_enemy_who_walks_away() {
    let mut stage = Stage::floor(80.0);
    let (guard, player) =
        (stage.defs(SWORDS).settle().guard_at(at(0.0, 30.0)), stage.player_at(at(0.0, 24.0)));
    stage
        .run_watching(15.0, |stage| stage.get_mut::<Transform>(player).translation.z -= 2.0 * TICK);
    assert!(shots_by(&stage, guard) >= 6, "{}", shots_by(&stage, guard));
}

#[test]
fn one_who_cannot_reach_the_enemy_keeps_it_in_sight_and_calls() {
    let mut stage = Stage::floor(40.0);
    stage.block(Vec3::new(0.0, 1.0, -10.0), Vec3::new(6.0, 2.0, 6.0));
    let guard = stage.defs(SWORDS).settle().guard_at(Vec3::ZERO);
    let player = stage.player_at(Vec3::new(0.0, 2.0, -9.0));
    stage.run_until_state(guard, GuardState::Combat, 6.0);
    stage.run_watching(10.0, |stage| assert!(stage.sees(guard, player)));
    let latecomer = stage.character(Guard::default(), at(5.0, 9.0), Vec3::Z);
    assert!(stage.run_for(3.1).get::<Memory>(latecomer).threat().is_some());
}

#[test]
fn a_gunman_does_not_run_past_an_enemy_to_cover() {
    let mut stage = Stage::floor(40.0);
    stage.block(Vec3::new(0.0, 0.55, -12.0), Vec3::new(2.0, 1.1, 1.0));
    let gunman = Fighter::Gunman.spawn(stage.settle(), Vec3::ZERO, Vec3::NEG_Z);
    stage.player_at(at(0.0, -6.0));
    assert!(nearest_approach(&mut stage, &[gunman], at(0.0, -6.0), 8.0) > 3.0);
    assert!(shots_by(&stage, gunman) > 3);
}

#[test]
fn a_guard_does_not_run_past_an_enemy_to_an_explosion() {
    for (blast, leaves) in [(at(0.0, -15.0), false), (at(0.0, 15.0), true)] {
        let mut stage = Stage::floor(40.0);
        let guard = stage.settle().guard_at(Vec3::ZERO);
        stage.player_at(at(0.0, -6.0));
        stage.run_for(2.0).emit("explosion", blast);
        assert!(nearest_approach(&mut stage, &[guard], at(0.0, -6.0), 5.0) > 5.0);
        assert_eq!(stage.state_of::<GuardState>(guard) == GuardState::Investigate, leaves);
    }
}
