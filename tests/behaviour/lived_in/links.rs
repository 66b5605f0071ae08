use bevy_npc_senses::navigation::{GeneratedLinks, LinkMover, LinkUsed};

use super::*;

const FOOT: Vec3 = at(-0.5, 0.0);
const TOP: Vec3 = Vec3::new(0.5, 3.0, 0.0);

pub(super) fn with_ladder(mover: LinkMover) -> (Stage, Entity) {
    let mut stage = terrace();
    let ladder = stage.spawn((
        NavLink::two_way(FOOT, TOP),
        LinkKind::named("ladder").with_cost(2.0).moved_by(mover),
    ));
    stage.record::<LinkUsed>().settle();
    (stage, ladder)
}

#[test]
fn a_ladder_is_climbed_outside_the_wall_and_the_game_is_told() {
    let (mut stage, ladder) = with_ladder(LinkMover::Library);
    let agent = stage.agent_at(BELOW);
    for goal in [ABOVE, BELOW] {
        let trail = stage.forget::<LinkUsed>().arrive(agent, goal);
        assert!(trail.iter().all(|it| it.x < 0.0 || it.y > 2.9) && longest_step(&trail) < 0.1);
        let [(start, on), (end, off)] = stage.timed_messages::<LinkUsed>() else {
            panic!("not two")
        };
        assert_eq!((on.by, on.link, on.is_over, off.is_over), (agent, Some(ladder), false, true));
        assert!(on.kind == "ladder" && (3.0..4.5).contains(&(end - start)), "{}", end - start);
    }
    assert_eq!(stage.journal().iter().filter(|line| line.contains("ladder")).count(), 4);
}

#[test]
fn animals_climb_no_ladder() {
    for def in ["animal", "dog"] {
        let (mut stage, _) = with_ladder(LinkMover::Library);
        let agent = stage.agent_at(BELOW);
        stage.get_mut::<NavAgent>(agent).def = def.into();
        assert!(stage.trip(agent, ABOVE).iter().all(|it| it.y < 0.1));
    }
    let (mut stage, _) = with_ladder(LinkMover::Library);
    let wolf = stage.character(Wolf::default(), BELOW, Vec3::X);
    assert_eq!(stage.run_for(0.2).get::<NavAgent>(wolf).def, "animal");
}

#[test]
fn the_game_can_make_the_crossing_and_is_told_off_if_it_does_not() {
    let (mut stage, _) = with_ladder(LinkMover::Game);
    let agent = stage.agent_at(BELOW);
    stage
        .send(agent, ABOVE)
        .run_until(5.0, |stage| stage.get::<NavAgent>(agent).crossing().is_some());
    let start = stage.position_of(agent);
    assert_eq!(stage.run_for(2.0).position_of(agent), start);
    let to = stage.get::<NavAgent>(agent).crossing().unwrap().to;
    for step in 1..=100 {
        assert!(stage.get::<NavAgent>(agent).crossing().is_some() || step > 97, "at step {step}");
        stage.teleport(agent, start.lerp(to, step as f32 / 100.0)).tick();
    }
    stage.arrive(agent, ABOVE);
    assert_eq!(stage.problems(), [""; 0]);
    stage.world().resource_mut::<NavSettings>().link_timeout = 2.0;
    stage.send(agent, BELOW).run_for(6.0).assert_reported("was not moved to its end");
}

#[test]
fn one_who_is_knocked_out_on_a_ladder_does_not_hold_it_for_ever() {
    let (mut stage, _) = with_ladder(LinkMover::Library);
    let (climber, other) = (stage.agent_at(BELOW), stage.agent_at(ABOVE));
    stage.send(climber, ABOVE).run_until(6.0, |stage| stage.position_of(climber).y > 1.0);
    stage.insert(climber, Condition::Down).arrive(other, BELOW);
}

#[test]
fn drops_and_vaults_are_found_only_when_asked_for() {
    let mut stage = terrace();
    stage.block(Vec3::new(-7.0, 0.5, 0.0), Vec3::new(0.3, 1.0, 24.0));
    stage.wall(at(-10.0, -12.0), at(-10.0, 12.0));
    let (agent, beyond) = (stage.settle().agent_at(ABOVE), at(-8.5, 0.0));
    assert!(stage.trip(agent, beyond).iter().all(|it| it.y > 2.9));
    let asked = stage.spawn(GeneratedLinks::default());
    stage.get_mut::<GeneratedLinks>(asked).drop = 3.2;
    stage.settle().tick().get_mut::<NavAgent>(agent).stop();
    let trail = stage.arrive(agent, beyond);
    assert!(
        trail
            .iter()
            .all(|it| (it.x < 0.0 || it.y > 2.9) && ((it.x + 7.0).abs() > 0.15 || it.y > 0.95))
    );
    assert!(
        stage.trip(agent, at(-11.2, 0.0)).iter().all(|it| it.x > -10.0),
        "the wall is too high"
    );
    assert!(stage.trip(agent, ABOVE).iter().all(|it| it.y < 1.5), "a drop leads one way");
    assert_eq!(stage.despawn(asked).settle().tick().navigation().links().count(), 0);
}

#[test]
fn a_window_is_vaulted_wherever_it_is_in_its_wall() {
    for (step, width, thickness) in (0..8).flat_map(|it| [(it, 1.2, 0.2), (it, 0.9, 0.5)]) {
        let (mut stage, middle) = (Stage::floor(14.0), step as f32 * 0.27);
        for side in [-1.0, 1.0] {
            let center = Vec3::new(0.0, 1.5, middle + side * (5.0 + width / 2.0));
            stage.block(center, Vec3::new(thickness, 3.0, 10.0));
        }
        stage.block(Vec3::new(0.0, 0.45, middle), Vec3::new(0.2, 0.9, width));
        stage.spawn(GeneratedLinks::default());
        let agent = stage.settle().tick().agent_at(at(3.0, 0.0));
        let trail = stage.trip(agent, at(-3.0, 0.0));
        assert_eq!(stage.status_of(agent), NavStatus::Arrived, "{width} m at {middle}");
        assert!(
            trail.iter().all(|it| it.x.abs() > 0.1 || (it.z - middle).abs() < width / 2.0 - 0.1)
        );
    }
}
