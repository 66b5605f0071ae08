//! Slopes, stairs and towers.

use bevy::prelude::*;
use bevy_npc_senses::prelude::*;
use npc_senses_tests::*;

#[test]
fn on_an_even_slope_someone_straight_ahead_is_seen_uphill_and_down() {
    for degrees in [-35.0f32, -20.0, -10.0, 10.0, 20.0, 35.0] {
        let mut stage = Stage::bare();
        let (ground, tilt) = (
            stage.block(Vec3::ZERO, Vec3::new(20.0, 0.02, 50.0)),
            Quat::from_rotation_x(degrees.to_radians()),
        );
        stage.get_mut::<Transform>(ground).rotation = tilt;
        let lookouts = [stage.settle().guard_at(Vec3::ZERO), stage.perceiver_at(at(2.0, 0.0))];
        let player = stage.run_for(1.0).player_at(tilt * at(1.0, -20.0));
        assert_eq!(lookouts.map(|it| stage.tick().sees(it, player)), [true; 2], "{degrees}");
        let pitch = stage.get::<Gaze>(lookouts[0]).rotation().to_euler(EulerRot::YXZ).1;
        assert!((pitch.to_degrees() - degrees).abs() < 2.0, "{pitch} on {degrees}");
    }
}

#[test]
fn at_the_foot_of_a_ramp_it_sees_both_the_top_and_the_floor_beside() {
    let mut stage = Stage::floor(50.0);
    let tilt = Quat::from_rotation_x(25f32.to_radians());
    let ramp = stage.block(at(0.0, -2.0) + tilt * at(0.0, -7.0), Vec3::new(2.0, 0.02, 14.0));
    stage.get_mut::<Transform>(ramp).rotation = tilt;
    let lookout = stage.settle().perceiver_at(Vec3::ZERO);
    stage.run_for(1.0);
    let players =
        [at(0.0, -2.0) + tilt * at(0.0, -13.0), at(3.5, -18.0)].map(|it| stage.player_at(it));
    assert_eq!(players.map(|it| stage.tick().sees(lookout, it)), [true; 2]);
}

#[test]
fn hit_or_shot_at_from_a_tower_or_from_below_it_looks_the_right_way() {
    let (top, ground) = (Vec3::new(0.0, 5.0, -0.4), at(0.0, 14.0));
    for fighter in Fighter::BOTH {
        for (own, enemy, is_hit) in [(ground, top, true), (ground, top, false), (top, ground, true)]
        {
            let mut stage = Stage::floor(40.0);
            stage.block(Vec3::new(0.0, 2.5, -1.5), Vec3::new(3.0, 5.0, 3.0));
            let victim = fighter.spawn(stage.settle(), own, Vec3::X);
            let sniper = stage.player_at(enemy);
            match is_hit {
                true => {
                    stage.tick().get_mut::<Memory>(victim).hurt_from(enemy + Vec3::Y * 1.6, None)
                }
                false => _ = stage.tick().point(Interest::on("gunshot", sniper)),
            }
            let spotted = stage.run_for(4.0).messages::<Spotted>().count();
            assert_eq!(spotted, 1, "{fighter:?} at {own}, hit: {is_hit}\n{:#?}", stage.journal());
        }
    }
}
