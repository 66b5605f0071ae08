use bevy_npc_senses::navigation::{LinkMover, NavFailure, Platform, Shuttle};

use super::*;

/// A deck 2 m square and 0.2 m thick, whose top is at a place.
pub(super) fn deck(stage: &mut Stage, top: Vec3) -> Entity {
    let deck = stage.block(top - Vec3::Y * 0.1, Vec3::new(2.0, 0.2, 2.0));
    stage.insert(deck, KINEMATIC);
    deck
}

pub(super) fn shuttle(stage: &mut Stage, tops: [Vec3; 2], landings: [Vec3; 2]) -> Entity {
    let (deck, [first, second]) = (deck(stage, tops[0]), tops.map(|it| it - Vec3::Y * 0.1));
    stage.insert(deck, Shuttle::between(first, second));
    let kind = LinkKind::named("lift").moved_by(LinkMover::Platform);
    stage.spawn((NavLink::two_way(landings[0], landings[1]), kind));
    deck
}

pub(super) fn with_lift() -> (Stage, Entity) {
    let mut stage = terrace();
    let tops = [Vec3::new(-1.05, 0.05, 0.0), Vec3::new(-1.05, 3.0, 0.0)];
    let lift = shuttle(&mut stage, tops, [at(-2.5, 0.0), Vec3::new(0.5, 3.0, 0.0)]);
    stage.settle();
    (stage, lift)
}

#[test]
fn a_rider_keeps_its_place_on_a_deck_that_the_game_moves_each_frame() {
    #[derive(Component)]
    struct Moves(Vec3);
    for (rate, is_marked, velocity) in [20, 144].into_iter().flat_map(|rate| {
        [
            (true, Vec3::Y),
            (true, Vec3::X * 2.0),
            (false, Vec3::Y),
            (false, Vec3::new(2.0, 0.0, 1.0)),
        ]
        .map(|(a, b)| (rate, a, b))
    }) {
        let mut stage = Stage::floor(30.0);
        stage.app.add_systems(
            Update,
            |mut all: Query<(&Moves, &mut Transform)>, time: Res<Time>| {
                all.iter_mut()
                    .for_each(|(moves, mut it)| it.translation += moves.0 * time.delta_secs());
            },
        );
        let deck = deck(&mut stage, Vec3::Y * 0.6);
        if is_marked {
            stage.insert(deck, Platform::default());
        }
        let rider = stage.settle().agent_at(Vec3::new(0.3, 0.6, 0.2));
        let offset = |stage: &Stage| stage.position_of(rider) - stage.position_of(deck);
        let (start, baked) = (offset(stage.run_for(0.5)), stage.navigation().tiles_baked());
        stage.insert(deck, Moves(velocity)).at_frame_rate(rate);
        for frame in 0..4 * rate {
            stage.app.update();
            // One that is not marked is found to be moving on the next tick.
            let is_due = is_marked || frame > rate / 10;
            let slip = offset(&stage).distance(start);
            assert!(slip < 0.02 || !is_due, "{slip} m at {rate} a second, {is_marked}, {velocity}");
        }
        assert_eq!(stage.navigation().tiles_baked(), baked, "{is_marked}, {velocity}");
    }
}

#[test]
fn a_lift_is_waited_for_and_ridden_both_ways() {
    let (mut stage, lift) = with_lift();
    let (agent, baked) = (stage.agent_at(BELOW), stage.navigation().tiles_baked());
    for goal in [ABOVE, BELOW] {
        let mut trail = Vec::new();
        stage.send(agent, goal).run_until(40.0, |stage| {
            let (feet, top) = (stage.position_of(agent), stage.position_of(lift) + Vec3::Y * 0.1);
            let is_aloft = (0.1..2.9).contains(&feet.y);
            assert!(!is_aloft || (feet.y - top.y).abs() < 0.02 && apart(feet, top) < 1.0, "{feet}");
            trail.push(feet);
            stage.status_of(agent) == NavStatus::Arrived
        });
        assert!(stage.position_of(agent).distance(goal) < 0.2 && longest_step(&trail) < 0.12);
    }
    assert_eq!((stage.navigation().tiles_baked(), stage.problems()), (baked, Vec::new()));
}

#[test]
fn a_ferry_takes_a_queue_over_a_gap() {
    let mut stage = Stage::bare();
    for x in [-8.0, 8.0] {
        stage.block(Vec3::new(x, -0.5, 0.0), Vec3::new(10.0, 1.0, 10.0));
    }
    let ferry = shuttle(&mut stage, [at(-1.95, 0.0), at(1.95, 0.0)], [at(-3.5, 0.0), at(3.5, 0.0)]);
    stage.settle();
    let agents = [(-7.0, -2.0), (-7.0, 2.0), (7.0, 0.0)].map(|(x, z)| {
        let agent = stage.agent_at(at(x, z));
        stage.send(agent, at(-x, z));
        agent
    });
    stage.run_until(70.0, |stage| {
        for feet in agents.map(|it| stage.position_of(it)) {
            assert!(feet.x.abs() > 2.9 || apart(feet, stage.position_of(ferry)) < 1.1, "{feet}");
        }
        agents.iter().all(|it| stage.status_of(*it) == NavStatus::Arrived)
    });
}

#[test]
fn one_who_waits_for_a_lift_can_be_called_off_and_gives_up_in_the_end() {
    let (mut stage, lift) = with_lift();
    stage.world().entity_mut(lift).remove::<Shuttle>();
    stage.world().resource_mut::<NavSettings>().link_timeout = 5.0;
    let agent = stage.teleport(lift, Vec3::new(-1.05, 2.9, 0.0)).agent_at(BELOW);
    stage.send(agent, ABOVE).run_until(4.0, |stage| stage.get::<NavAgent>(agent).is_on_link());
    assert!(stage.run_for(0.5).arrive(agent, BELOW).len() < 150);
    assert!(stage.trip(agent, ABOVE).iter().all(|it| it.y < 0.1));
    assert_eq!(stage.status_of(agent), NavStatus::Failed(NavFailure::Stuck));
}
