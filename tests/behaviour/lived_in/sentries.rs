use super::*;

#[test]
fn a_path_goes_round_a_sentry_by_the_side_that_has_room() {
    for (gap, side) in [0.3, 0.5, 0.7, 0.85].into_iter().flat_map(|it| [(it, 1.0), (it, -1.0)]) {
        let mut stage = Stage::floor(24.0);
        stage.wall(at(-8.0, -0.15 * side), at(8.0, -0.15 * side));
        let sentry = NavAgent::default().with_motion(Motion::Rooted);
        let sentry = stage.character(sentry, at(0.0, gap * side), Vec3::X);
        let agent = stage.settle().agent_at(at(-5.0, 0.31 * side));
        let trail = stage.arrive(agent, at(5.0, 0.31 * side));
        let least =
            trail.iter().map(|it| apart(*it, stage.position_of(sentry))).fold(9.0, f32::min);
        assert!(least > 0.55 && trail.len() < 400, "{least} m in {} ticks, by {gap}", trail.len());
        // Once it is down, it is stepped over.
        let back =
            stage.insert(sentry, Condition::Dead).tick().arrive(agent, at(-5.0, 0.31 * side));
        assert!(back.iter().all(|it| it.z.abs() < 0.45));
    }
}

#[test]
fn a_camera_or_a_sentry_that_the_game_keeps_moving_changes_no_mesh() {
    let mut stage = Stage::floor(24.0);
    let rooted = || NavAgent::default().with_motion(Motion::Rooted);
    let turret = stage.character(rooted(), Vec3::ZERO, Vec3::X);
    stage.character(rooted(), Vec3::Y * 3.0, Vec3::X);
    assert_eq!(stage.settle().run_for(0.1).navigation().areas().count(), 1);
    let revision = stage.teleport(turret, Vec3::X).run_for(0.1).navigation().revision();
    for step in 2..10 {
        stage.teleport(turret, Vec3::X * step as f32).run_for(0.3);
    }
    assert_eq!(stage.navigation().revision(), revision);
    assert_eq!(stage.run_for(1.0).navigation().areas().count(), 1);
}
