use bevy_npc_senses::navigation::{Fell, LinkMover};

use super::{links::with_ladder, platforms::with_lift, *};

fn falls(stage: &Stage) -> Vec<(Entity, f32)> {
    stage.messages::<Fell>().map(|it| (it.entity, (it.metres * 2.0).round() / 2.0)).collect()
}

#[test]
fn whoever_loses_its_floor_comes_down_and_walks_on() {
    for height in [1.5, 3.0, 12.0] {
        let mut stage = Stage::floor(30.0);
        let deck = stage.block(Vec3::Y * (height - 0.1), Vec3::new(6.0, 0.2, 6.0));
        // Floor that is left beside it does not catch it.
        stage.block(Vec3::new(5.0, height - 0.1, 0.0), Vec3::new(4.0, 0.2, 6.0));
        stage.record::<Fell>().settle();
        let [agent, body, camera, own] =
            [0.0, 1.0, -1.0, 2.0].map(|z| stage.agent_at(Vec3::new(1.0, height, z)));
        stage.get_mut::<NavAgent>(camera).motion = Motion::Rooted;
        stage.get_mut::<NavAgent>(own).motion = Motion::Game;
        stage.run_for(0.5).insert(body, Condition::Dead).tick().despawn(deck);
        let mut trail = Vec::new();
        stage.run_watching(2.5, |stage| trail.push(stage.position_of(agent)));
        assert!(
            longest_step(&trail) < 0.3 && trail.iter().all(|it| apart(*it, at(1.0, 0.0)) < 0.01)
        );
        let heights =
            [agent, body, camera, own].map(|it| (stage.position_of(it).y * 10.0).round() / 10.0);
        assert_eq!(heights, [0.0, 0.0, height, height]);
        assert_eq!(falls(&stage), [(agent, height), (body, height)]);
        stage.arrive(agent, at(-8.0, 0.0));
    }
}

#[test]
fn nobody_falls_into_nothing_or_before_its_floor_has_loaded() {
    let mut stage = Stage::floor(30.0);
    let isle = stage.block(Vec3::new(40.0, -0.1, 0.0), Vec3::new(6.0, 0.2, 6.0));
    let [castaway, early] = [at(40.0, 0.0), Vec3::Y * 6.0].map(|it| stage.agent_at(it));
    stage.record::<Fell>().settle().despawn(isle).run_for(2.0);
    assert_eq!([castaway, early].map(|it| stage.position_of(it).y.round()), [0.0, 6.0]);
    assert_eq!(falls(&stage), []);
}

#[test]
fn one_struck_down_on_a_ladder_ends_at_its_foot() {
    for (start, goal) in [(BELOW, ABOVE), (ABOVE, BELOW)] {
        let (mut stage, _) = with_ladder(LinkMover::Library);
        let agent = stage.record::<Fell>().agent_at(start);
        stage.send(agent, goal).run_until(9.0, |it| (1.9..2.1).contains(&it.position_of(agent).y));
        stage.insert(agent, Condition::Down).run_for(1.5);
        assert!(
            stage.position_of(agent).distance(at(-0.5, 0.0)) < 0.3,
            "{}",
            stage.position_of(agent)
        );
        assert_eq!(falls(&stage), [(agent, 2.0)]);
        assert!(stage.journal().iter().any(|line| line.contains(" falls ")));
        stage.insert(agent, Condition::Healthy).tick().arrive(agent, goal);
    }
}

#[test]
fn a_rider_falls_with_no_lift_but_a_body_that_the_game_carries_does_not() {
    let (mut stage, lift) = with_lift();
    let (rider, body) = (stage.record::<Fell>().agent_at(BELOW), stage.agent_at(at(-8.0, 5.0)));
    stage.tick().insert(body, Condition::Dead).tick();
    for step in 1..=15 {
        stage.teleport(body, Vec3::new(-8.0, 0.1 * step as f32, 5.0)).tick();
    }
    stage.send(rider, ABOVE).run_until(20.0, |stage| stage.position_of(rider).y > 2.0);
    stage.despawn(lift).run_for(1.5);
    assert_eq!(falls(&stage), [(rider, 2.0)]);
    assert!(stage.position_of(rider).y < 0.1 && stage.position_of(body).y > 1.4);
}

#[test]
fn a_save_made_in_mid_air_goes_on_exactly() {
    let text = r#"(seconds: 14,
        level: (boxes: [(center: (0, -0.5, 0), size: (30, 1, 30)), (name: "deck", center: (0, 8.9, 0), size: (6, 0.2, 6))]),
        actors: [(name: "ann", kind: Guard, at: (0, 9, 0))],
        timeline: [(1, Teleport(name: "deck", to: (9, 8.9, 9))), (5, Emit(def: "flush", at: (8, 0.5, 0)))])"#;
    assert_saves_repeat(text, &[1.4, 0.5, 0.5]);
}
