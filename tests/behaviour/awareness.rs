//! Awareness, memory, factions and a game's own senses.

use bevy::prelude::*;
use bevy_npc_senses::prelude::*;
use npc_senses_tests::*;

const BEHIND: Vec3 = at(0.0, 12.0);

fn watching_a_player(distance: f32) -> (Stage, Entity, Entity) {
    let mut stage = Stage::bare();
    let (perceiver, player) = (stage.perceiver_at(Vec3::ZERO), stage.player_at(at(0.0, -distance)));
    (stage, perceiver, player)
}

fn time_to_spot(stage: &mut Stage) -> f32 {
    stage.run_until(20.0, |stage| stage.messages::<Spotted>().count() > 0)
}

#[track_caller]
fn assert_about(found: f32, expected: f32) {
    assert!((found - expected).abs() <= 2.0 * TICK, "{found} should be about {expected}");
}

#[test]
fn awareness_fills_faster_the_nearer_the_target() {
    for (distance, seconds) in [(1.0, 0.2), (1.5, 0.2), (4.0, 0.8), (15.0, 1.6), (25.99, 2.4)] {
        assert_about(time_to_spot(&mut watching_a_player(distance).0), seconds);
    }
}

#[test]
fn less_exposure_or_visibility_slows_it() {
    let (mut stage, _, player) = watching_a_player(4.0);
    stage.get_mut::<Perceivable>(player).visibility = 0.5;
    assert_about(time_to_spot(&mut stage), 1.6);
    let (mut stage, ..) = watching_a_player(4.0);
    stage.block(Vec3::new(0.0, 0.7, -3.6), Vec3::new(3.0, 1.4, 0.2));
    assert_about(time_to_spot(&mut stage), 2.4);
}

#[test]
fn out_of_sight_it_holds_then_decays_and_at_last_the_target_is_forgotten() {
    let (mut stage, perceiver, player) = watching_a_player(4.0);
    time_to_spot(&mut stage);
    assert_eq!(stage.teleport(player, BEHIND).run_for(1.95).awareness(perceiver, player), 1.0);
    assert_about(stage.run_for(2.05).awareness(perceiver, player), 0.6);
    assert!(stage.run_for(55.0).get::<Memory>(perceiver).of(player).is_some());
    assert!(stage.run_for(2.0).get::<Memory>(perceiver).of(player).is_none());
}

#[test]
fn a_target_that_flickers_is_spotted_once() {
    let (mut stage, _, player) = watching_a_player(4.0);
    stage.record::<AlertnessChanged>();
    for _ in 0..20 {
        stage.teleport(player, at(0.0, -4.0)).run_for(0.2).teleport(player, BEHIND).run_for(0.2);
    }
    assert_eq!(stage.messages::<Spotted>().count(), 1);
    stage.run_for(8.0);
    let levels: Vec<_> = stage.messages::<AlertnessChanged>().map(|change| change.to).collect();
    assert_eq!(
        levels,
        [Alertness::Suspicious, Alertness::Alerted, Alertness::Suspicious, Alertness::Unaware]
    );
}

#[test]
fn a_suspicious_guard_stops_and_faces_the_place() {
    let mut stage = Stage::floor(50.0);
    let guard = stage.settle().character(
        (Guard::default(), Patrol::through([at(0.0, 0.0), at(0.0, -20.0)])),
        Vec3::ZERO,
        Vec3::NEG_Z,
    );
    let player = stage.player_at(at(3.5, -10.0));
    stage.run_until_state(guard, GuardState::Suspicious, 3.0);
    assert_about(stage.awareness(guard, player), 0.3);
    let stopped = stage.teleport(player, BEHIND).run_for(0.3).position_of(guard);
    stage.run_for(1.5);
    assert_eq!(stage.position_of(guard), stopped);
    assert!(stage.facing_of(guard).angle_between((at(3.5, -10.0) - stopped).with_y(0.0)) < 0.05);
    stage.run_until_state(guard, GuardState::Routine, 3.0);
}

#[test]
fn a_glimpse_lost_above_half_is_looked_into() {
    for (seen_for, looked_into) in [(0.35, false), (0.5, true)] {
        let mut stage = Stage::floor(40.0);
        let (guard, player) = (stage.settle().guard_at(Vec3::ZERO), stage.player_at(at(0.0, -4.0)));
        stage.run_for(seen_for).teleport(player, BEHIND).run_for(1.5);
        let task =
            stage.get::<Attention>(guard).task().map(|task| (task.def.as_str(), task.position));
        assert_eq!(task, looked_into.then_some(("glimpse", at(0.0, -4.0))));
    }
}

#[test]
fn memory_keeps_what_was_last_sensed_and_not_the_truth() {
    let (mut stage, perceiver, player) = watching_a_player(6.0);
    stage.run_watching(0.5, |stage| stage.get_mut::<Transform>(player).translation.x += 2.0 * TICK);
    let (last_place, last_time) = (stage.tick().position_of(player), stage.now());
    let known =
        stage.teleport(player, BEHIND).run_for(1.0).get::<Memory>(perceiver).of(player).unwrap();
    assert_eq!(
        (known.position, known.time, known.sense, known.visible),
        (last_place, last_time, Sense::Sight, false)
    );
    assert!(known.velocity.distance(Vec3::X * 2.0) < 0.01);
}

#[test]
fn damage_from_someone_unseen_tells_only_the_direction() {
    let guesses = [3.0, 40.0].map(|distance| {
        let mut stage = Stage::bare();
        let (victim, sniper) =
            (stage.perceiver_at(Vec3::ZERO), stage.player_at(at(0.6, 0.8) * distance));
        stage.get_mut::<Memory>(victim).hurt_from(at(0.6, 0.8) * distance, Some(sniper));
        let threat = stage.tick().get::<Memory>(victim).threat().unwrap();
        assert_eq!(
            (threat.sense, threat.alertness, threat.entity()),
            (Sense::Damage, Alertness::Alerted, Some(sniper))
        );
        threat.position
    });
    assert!(
        guesses[0].distance(guesses[1]) < 1e-4
            && guesses[0].normalize().distance(at(0.6, 0.8)) < 1e-4,
        "{guesses:?}"
    );
}

#[test]
fn factions_say_who_is_looked_out_for() {
    let mut stage = Stage::bare();
    stage.defs(r#"factions: {"police": (hostile: ["cartel"], friendly: ["player"])}, perceivers: {"nosy": (sees_neutrals: true)}"#);
    let officers = ["guard", "nosy"].map(|def| {
        stage.character(
            (Perceiver::from_def(def), Faction::named("police")),
            Vec3::ZERO,
            Vec3::NEG_Z,
        )
    });
    let others = ["cartel", "animals", "player"].map(|faction| {
        stage.character((Perceivable::default(), Faction::named(faction)), at(0.0, -4.0), Vec3::Z)
    });
    stage.run_for(2.0);
    assert_eq!(
        officers.map(|officer| others.map(|other| stage.sees(officer, other))),
        [[true, false, false], [true, true, false]]
    );
    assert_eq!(stage.get::<Memory>(officers[1]).iter().filter(|known| known.is_threat).count(), 1);
}

#[test]
fn a_character_can_be_blinded_or_deafened_for_a_time() {
    let (mut stage, perceiver, player) = watching_a_player(4.0);
    stage.get_mut::<Perceiver>(perceiver).blind_for(1.0);
    stage.get_mut::<Perceiver>(perceiver).deafen_for(3.0);
    stage.emit("flush", BEHIND);
    assert_about(stage.run_until(2.0, |stage| stage.sees(perceiver, player)), 1.0);
    assert_eq!(stage.run_for(2.1).noticed_by(perceiver), [""; 0]);
    assert_eq!(stage.emit("flush", BEHIND).tick().noticed_by(perceiver), ["flush"]);
}

#[test]
fn a_games_own_sense_feeds_memory_and_drives_a_guard() {
    let mut stage = Stage::floor(40.0);
    let feel_tremors = |mut feelers: Query<&mut Memory>,
                        walkers: Query<(Entity, &Pose), With<Perceivable>>| {
        for mut memory in &mut feelers {
            for (entity, pose) in walkers.iter().filter(|(_, pose)| pose.velocity() != Vec3::ZERO) {
                memory.sense(
                    Stimulus::new(Some(entity), pose.position(), Sense::Custom("tremor".into()))
                        .with_awareness(0.1),
                );
            }
        }
    };
    stage.app.add_systems(FixedUpdate, feel_tremors.in_set(NpcStage::Sense));
    let (guard, player) = (stage.settle().guard_at(Vec3::ZERO), stage.player_at(BEHIND));
    assert_eq!(stage.run_for(1.0).awareness(guard, player), 0.0);
    stage.run_watching(0.2, |stage| stage.get_mut::<Transform>(player).translation.x += TICK);
    assert_eq!(stage.get::<Memory>(guard).threat().unwrap().sense, Sense::Custom("tremor".into()));
    assert_eq!(stage.state_of::<GuardState>(guard), GuardState::Pursue);
}
