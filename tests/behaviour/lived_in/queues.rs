use super::*;

#[test]
fn twenty_pass_a_gap_or_a_door_from_both_sides_in_25_seconds_without_touching() {
    for has_door in [false, true] {
        let mut stage = Stage::floor(24.0);
        stage.wall(at(0.0, -12.0), at(0.0, -0.5));
        stage.wall(at(0.0, 0.5), at(0.0, 12.0));
        if has_door {
            stage.door(DoorState::Closed);
        }
        stage.settle();
        let walker = |index: i32| {
            let side = if index % 2 == 0 { 1.0 } else { -1.0 };
            let start = at(side * (3.0 + (index / 10) as f32), (index / 2 % 5 - 2) as f32);
            let agent = stage.agent_at(start);
            stage.send(agent, at(-2.0 * start.x, 1.5 * start.z));
            agent
        };
        let agents: Vec<_> = (0..20).map(walker).collect();
        stage.run_until(25.0, |stage| {
            assert!(closest(stage, &agents) > 0.54, "door: {has_door}");
            agents.iter().all(|it| stage.status_of(*it) == NavStatus::Arrived)
        });
    }
}

#[test]
fn a_posted_guard_in_a_corridor_steps_aside_and_returns() {
    let mut stage = Stage::floor(24.0);
    for z in [-0.85, 0.85] {
        stage.wall(at(-6.0, z), at(6.0, z));
    }
    let (guard, walker) = (stage.settle().guard_at(Vec3::ZERO), stage.agent_at(at(-5.0, 0.0)));
    stage.send(walker, at(5.0, 0.0)).run_until(10.0, |stage| {
        assert!(stage.position_of(guard).length() < 1.0 && closest(stage, &[guard, walker]) > 0.54);
        stage.status_of(walker) == NavStatus::Arrived
    });
    assert!(stage.run_for(3.0).position_of(guard).length() < 0.3);
}

#[test]
fn an_agent_steps_round_a_player_whom_it_sees() {
    let mut stage = Stage::floor(24.0);
    let player = stage.settle().player_at(at(0.0, 0.05));
    let walker =
        stage.character((NavAgent::default(), Perceiver::default()), at(-8.0, 0.0), Vec3::X);
    let trail = stage.arrive(walker, at(6.0, 0.0));
    assert!(trail.iter().all(|it| apart(*it, stage.position_of(player)) > 0.5));
}
