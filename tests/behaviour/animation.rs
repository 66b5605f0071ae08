//! What a model is told, and what it tells.

use bevy::prelude::*;
use bevy_npc_senses::{animation::*, navigation::RootMotion, prelude::*};
use npc_senses_tests::*;

#[test]
fn cues_follow_a_guard_through_a_door_a_fight_and_a_fall() {
    let mut stage = Stage::two_rooms();
    stage.door(DoorState::Closed);
    let guard = stage.character((Guard::default(), AnimationCues::default()), WEST_ROOM, Vec3::Z);
    let cues = |stage: &Stage| stage.get::<AnimationCues>(guard).clone();
    assert!(cues(&stage).is_up, "a frame before the first tick would play its death");
    let idle = cues(stage.settle());
    assert_eq!((idle.speed, idle.activity.as_str(), idle.is_up), (0.0, "Routine", true));

    stage.point(Interest::at("flush", EAST_ROOM).told_to(guard));
    stage.run_until(1.0, |stage| cues(stage).turn > 359.0);
    assert!(cues(&stage).wanted_facing.x > 0.99);
    let walking = cues(stage.run_for(0.6));
    assert!(walking.velocity.distance(Vec3::NEG_Z * 2.2) < 0.05 && walking.wanted_speed == 2.2);
    stage.run_until(3.0, |stage| cues(stage).is_opening_door);
    stage.run_until(5.0, |stage| cues(stage).activity == "Inspect");
    stage.player_at(at(7.0, 0.0));
    stage.run_until(10.0, |stage| cues(stage).since_shot == Some(0.0));
    assert_eq!(stage.messages::<Shot>().count(), 1);
    assert!(!cues(stage.insert(guard, Condition::Dead).tick()).is_up);
}

#[test]
fn a_gunman_behind_a_crate_is_cued_to_crouch() {
    let mut stage = Stage::floor(30.0);
    stage.block(Vec3::new(0.0, 0.55, -2.0), Vec3::new(2.0, 1.1, 1.0));
    let gunman = stage.spawn((Gunman::default(), AnimationCues::default()));
    stage.player_at(at(0.0, -12.0));
    stage.run_until(15.0, |stage| stage.get::<AnimationCues>(gunman).crouch == 1.0);
    assert_eq!(stage.get::<AnimationCues>(gunman).activity, "TakeCover");
}

#[test]
fn root_motion_sets_the_pace_at_any_frame_rate() {
    let limp = |mut rigs: Query<(&AnimationCues, &mut RootMotion)>, time: Res<Time>| {
        for (cues, mut root) in &mut rigs {
            let pace = cues.wanted_speed.min(1.0)
                * (1.0 + (time.elapsed_secs() * std::f32::consts::TAU).sin());
            root.advance(pace * time.delta_secs(), time.delta_secs());
        }
    };
    for frames_a_second in [20, 144] {
        let mut stage = Stage::floor(20.0);
        let agent =
            stage.spawn((NavAgent::default(), AnimationCues::default(), RootMotion::default()));
        stage.settle().at_frame_rate(frames_a_second).app.add_systems(Update, limp);
        stage.get_mut::<NavAgent>(agent).go_to(at(6.0, 0.0), 4.0);
        let start = stage.now();
        stage.run_until(10.0, |stage| stage.now() - start >= 4.0);
        assert!((stage.feet_of(agent).x - 4.0).abs() < 0.25, "{}", stage.feet_of(agent));
        stage.run_until(5.0, |stage| stage.get::<NavAgent>(agent).status() == NavStatus::Arrived);
    }
}

#[test]
fn the_head_turns_to_the_gaze_whatever_the_rigs_axes() {
    for scale in [Vec3::splat(0.01), Vec3::new(-1.0, 1.0, 1.0)] {
        let mut stage = Stage::floor(20.0);
        let lookout = stage.spawn((Perceiver::default(), GazeBone::named("head")));
        let rig = Transform::from_rotation(Quat::from_euler(EulerRot::YXZ, 3.0, -1.5, 0.2))
            .with_scale(scale);
        let rig = stage.spawn((rig, ChildOf(lookout)));
        let head = stage.spawn((
            Name::new("head"),
            Transform::from_rotation(Quat::from_rotation_z(1.0)),
            ChildOf(rig),
        ));
        let nose = stage
            .tick()
            .get::<GlobalTransform>(head)
            .affine()
            .inverse()
            .transform_vector3(Vec3::NEG_Z);
        for degrees in [50f32, -20.0, 0.0] {
            stage.get_mut::<Gaze>(lookout).look_aside(degrees);
            let points =
                stage.run_for(1.0).get::<GlobalTransform>(head).affine().transform_vector3(nose);
            let wanted = Quat::from_rotation_y(degrees.to_radians()) * Vec3::NEG_Z;
            assert!(points.distance(wanted) < 0.01, "{points} for {degrees} under {scale}");
        }
        assert!(stage.despawn(head).run_for(9.0).problems()[0].contains("named \"head\""));
    }
}
