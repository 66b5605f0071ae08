use super::*;

fn loose(stage: &mut Stage, place: Vec3, size: Vec3) -> Entity {
    let block = stage.block(place.with_y(size.y / 2.0), size);
    stage.insert(block, RigidBody::Dynamic);
    block
}

/// Metres from a place to the side of a cube of 1.2 m that is not turned.
fn gap(place: Vec3, center: Vec3) -> f32 {
    ((place - center).xz().abs() - 0.6).max(Vec2::ZERO).length()
}

#[test]
fn a_row_of_crates_is_walked_round_and_a_nudge_changes_nothing() {
    let mut stage = Stage::floor(24.0);
    let baked = stage.settle().navigation().tiles_baked();
    let row = [-2.6, -1.3, 0.0, 1.3, 2.6].map(|z| loose(&mut stage, at(0.0, z), Vec3::splat(1.2)));
    let agent = stage.run_for(1.5).agent_at(at(-5.0, 0.0));
    for place in stage.arrive(agent, at(5.0, 0.0)) {
        assert!(row.iter().all(|it| gap(place, stage.position_of(*it)) > 0.25), "{place}");
    }
    let (revision, nudged) =
        (stage.navigation().revision(), stage.position_of(row[2]) + Vec3::X * 0.05);
    assert_eq!(stage.teleport(row[2], nudged).run_for(1.0).navigation().revision(), revision);
    stage.teleport(row[2], Vec3::new(0.0, 0.6, 9.0)).run_for(1.0);
    assert!(stage.arrive(agent, at(-5.0, 0.0)).iter().all(|it| it.z.abs() < 0.5));
    assert_eq!(stage.navigation().tiles_baked(), baked);
}

#[test]
fn a_sliding_crate_is_dodged() {
    let mut stage = Stage::floor(24.0);
    let block = loose(&mut stage, at(4.0, 0.0), Vec3::splat(1.2));
    let agent = stage.settle().agent_at(at(-5.0, 0.1));
    stage.send(agent, at(7.0, 0.0)).run_until(12.0, |stage| {
        stage.insert(block, moving(Vec3::NEG_X));
        assert!(gap(stage.position_of(agent), stage.position_of(block)) > 0.1);
        stage.status_of(agent) == NavStatus::Arrived
    });
}

#[test]
fn a_gunman_hides_behind_a_crate_at_rest_until_it_is_taken_away() {
    let mut stage = Stage::floor(24.0);
    let block = loose(&mut stage, Vec3::ZERO, Vec3::new(1.5, 1.1, 1.0));
    let gunman =
        stage.settle().run_for(1.0).character(Gunman::default(), at(2.0, 5.0), Vec3::NEG_Z);
    stage.player_at(at(0.0, -11.0));
    stage.run_until(15.0, |stage| stage.get::<Stance>(gunman).taking_cover);
    assert!(apart(stage.position_of(gunman), at(0.0, 0.9)) < 0.8, "{}", stage.position_of(gunman));
    stage.teleport(block, Vec3::new(-6.0, 0.55, 3.0));
    stage.run_until(12.0, |stage| apart(stage.position_of(gunman), at(-6.3, 3.9)) < 1.0);
}

#[test]
fn no_door_is_shut_through_a_crate() {
    for (size, place, stays_open) in
        [(0.6, at(0.2, 0.9), true), (0.3, at(0.0, 0.9), true), (0.6, at(0.5, 0.9), false)]
    {
        let mut stage = Stage::floor(16.0);
        let leaf = Vec3::new(0.1, 3.0, 2.6);
        let door = stage.block(Vec3::Y * 1.5, leaf);
        stage.insert(door, Door::new(leaf, DoorState::Closed));
        stage.wall(at(0.0, -8.0), at(0.0, -1.3));
        stage.wall(at(0.0, 1.3), at(0.0, 8.0));
        let agent = stage.settle().agent_at(at(-4.0, -0.6));
        stage.send(agent, at(4.0, -0.6)).run_until(5.0, |it| it.get::<Door>(door).is_open());
        let block = loose(stage.tick().tick(), place, Vec3::splat(size));
        assert_eq!(
            stage.run_for(6.0).get::<Door>(door).is_open(),
            stays_open,
            "{size} m at {place}"
        );
        assert!(!stage.despawn(block).run_for(1.5).get::<Door>(door).is_open());
    }
}
