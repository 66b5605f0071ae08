//! Where spots are, and how they follow the level.

use npc_senses_tests::{Shapes, apart};

use super::*;

fn spots_near(stage: &mut Stage, place: Vec3, radius: f32) -> Vec<Spot> {
    stage.world().resource::<CoverSpots>().within(place, radius).copied().collect()
}

fn survey(stage: &mut Stage) -> &mut Stage {
    stage.world().resource_mut::<CoverSettings>().always = true;
    stage.settle().run_for(0.1)
}

#[test]
fn a_crate_has_low_spots_all_round_and_a_wall_has_high_ones_at_its_ends() {
    let mut stage = Stage::yard();
    stage.crate_at(at(-6.0, -6.0), 1.5);
    stage.wall(at(0.0, 6.0), at(8.0, 6.0));
    stage.block(Vec3::new(6.0, 0.25, -6.0), Vec3::new(1.0, 0.5, 1.0));

    let low = spots_near(survey(&mut stage), at(-6.0, -6.0), 2.0);
    assert!(low.iter().all(|spot| spot.height == CoverHeight::Low));
    for side in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
        assert!(low.iter().any(|spot| spot.facing.unwrap().dot(side) > 0.9), "none faces {side}");
    }
    let high = [0.0, 8.0].map(|x| spots_near(&mut stage, at(x, 6.0), 1.0));
    assert!(high.iter().all(|end| end.len() >= 2));
    assert!(high.iter().flatten().all(|spot| spot.height == CoverHeight::High));
    // None is along the middle of the wall, at the kerb, or at the edge of the floor.
    let all = stage.world().resource::<CoverSpots>().iter().count();
    assert_eq!(all, low.len() + high[0].len() + high[1].len());
}

#[test]
fn no_spot_is_generated_until_somebody_may_want_one() {
    let mut stage = Stage::yard();
    stage.crate_at(Vec3::ZERO, 1.5);
    stage.guard_at(SOUTH);
    assert_eq!(spots_near(stage.settle().run_for(1.0), Vec3::ZERO, 20.0), []);
    stage.gunman_at(NORTH);
    assert_ne!(spots_near(stage.run_for(0.1), Vec3::ZERO, 20.0), []);
}

#[test]
fn a_destroyed_crates_spots_vanish_and_its_user_moves_to_a_new_one() {
    let Duel { mut stage, gunman, cover, .. } = Duel::new();
    stage.run_until_hidden(gunman);
    stage.crate_at(at(-6.0, 2.0), 1.5);
    assert_ne!(spots_near(stage.settle(), Vec3::ZERO, 2.0), []);

    stage.despawn(cover);
    let why = "its cover no longer hides it";
    assert_eq!(stage.next_state(gunman, 0.3), (GunmanState::LookForCover, why.into()));
    assert_eq!(spots_near(stage.settle().tick(), Vec3::ZERO, 2.0), []);
    assert!(apart(stage.run_until_hidden(gunman).position, at(-6.0, 3.0)) < 1.0);
}

#[test]
fn a_round_tank_and_a_turned_crate_are_cover_from_every_side() {
    let shapes = [Shapes::cylinder(0.6, 0.8), Shapes::cuboid(0.6, 0.6, 0.6)];
    for (index, shape) in shapes.into_iter().enumerate() {
        let mut stage = Stage::yard();
        stage.spawn((shape, Transform::from_xyz(1.0, 0.6, 1.0).looking_to(at(1.0, 2.0), Vec3::Y)));
        let seeker = stage.character(CoverSeeker::default(), SOUTH, Vec3::NEG_Z);
        stage.settle();
        for degrees in (0..360).step_by(15) {
            let threat = Quat::from_rotation_y((degrees as f32).to_radians()) * at(0.0, 10.0);
            stage.get_mut::<CoverSeeker>(seeker).seek(CoverRequest::against(threat));
            let status = stage.run_for(0.1).get::<CoverSeeker>(seeker).status();
            assert_eq!(status, CoverStatus::Found, "shape {index}, from {degrees} degrees");
        }
    }
}

#[test]
fn a_spot_placed_by_hand_is_used_if_it_hides_and_left_when_it_is_removed() {
    let Duel { mut stage, gunman, .. } = Duel::new();
    stage.world().resource_mut::<CoverSettings>().generate = false;
    stage.spawn((CoverSpot(CoverHeight::Low), Transform::from_translation(SOUTH)));
    let spot = stage.spawn((CoverSpot(CoverHeight::Low), Transform::from_xyz(0.1, 0.0, 1.2)));
    assert!(apart(stage.run_until_hidden(gunman).position, at(0.1, 1.2)) < 0.01);
    stage.despawn(spot);
    assert_eq!(stage.next_state(gunman, 0.3).1, "its spot is gone");
}
