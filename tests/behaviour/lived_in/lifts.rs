use std::f32::consts::FRAC_PI_2;

use bevy_npc_senses::navigation::{
    Called, LiftCalled, LinkMover, NavMode, NotCarried, Platform, Shuttle,
};

use super::{
    platforms::{deck, with_lift},
    *,
};

fn riders(stage: &Stage, agents: &[Entity]) -> usize {
    agents.iter().filter(|it| (1.0..2.0).contains(&stage.position_of(**it).y)).count()
}

#[test]
fn a_lift_takes_as_many_as_fit_each_on_a_place_of_its_own() {
    for (count, is_called, least_load) in
        [(3, false, 3), (6, true, 6), (12, true, 7), (7, false, 3)]
    {
        let (mut stage, lift) = with_lift();
        if is_called {
            stage.insert(lift, Called::default());
        }
        // They come while it is away.
        stage.run_for(4.0);
        let start = |index: usize| at(-4.0 - (index / 3) as f32, (index % 3) as f32 - 1.0);
        let agents: Vec<_> = (0..count).map(|index| stage.agent_at(start(index))).collect();
        for height in [3.0, 0.0] {
            for (index, agent) in agents.iter().enumerate() {
                let above = start(index) * Vec3::new(-1.0, 0.0, 1.5) + Vec3::Y * 3.0;
                stage.send(*agent, if height > 0.0 { above } else { start(index) - Vec3::X * 2.0 });
            }
            let mut most = 0;
            stage.run_until(55.0, |stage| {
                let gap = closest(stage, &agents);
                assert!(gap > 0.54, "{gap} m among {count} at {}, to {height}", stage.now());
                most = most.max(riders(stage, &agents));
                agents.iter().all(|it| stage.status_of(*it).is_over())
            });
            let arrived = |it: &Entity| (stage.position_of(*it).y - height).abs() < 0.1;
            assert!(
                agents.iter().all(arrived) && most >= least_load,
                "{most} of {count} to {height}"
            );
        }
    }
}

#[test]
fn a_body_on_the_deck_takes_only_its_own_room() {
    let (mut stage, _) = with_lift();
    let (first, second) = (stage.agent_at(BELOW), stage.agent_at(at(-9.0, 0.0)));
    stage.send(first, ABOVE).run_until(20.0, |stage| stage.position_of(first).y > 1.0);
    stage.insert(first, Condition::Dead).send(second, ABOVE).run_until(30.0, |stage| {
        assert!(riders(stage, &[first, second]) < 2 || closest(stage, &[first, second]) > 0.55);
        stage.status_of(second) == NavStatus::Arrived
    });
    assert_eq!(stage.get::<NavAgent>(first).mode(), NavMode::Riding);
}

#[test]
fn two_who_stand_on_a_lift_keep_apart_as_they_get_off() {
    let trips = [(0.5, BELOW), (2.0, BELOW), (2.6, BELOW), (0.5, ABOVE), (4.0, ABOVE)];
    // The second pair are as far as each other from the way off.
    let starts = [[(-1.5, 0.5), (-0.6, -0.5)], [(-1.2, 0.5), (-1.2, -0.5)]];
    for ((delay, goal), start) in trips.into_iter().flat_map(|trip| starts.map(|it| (trip, it))) {
        let (mut stage, _) = with_lift();
        let pair = start.map(|(x, z)| stage.agent_at(Vec3::new(x, 0.05, z)));
        stage.run_for(delay).send(pair[0], goal + Vec3::Z).send(pair[1], goal - Vec3::Z);
        stage.run_until(30.0, |stage| {
            assert!(closest(stage, &pair) > 0.54, "{delay} s, to {goal}");
            pair.iter().all(|it| stage.status_of(*it) == NavStatus::Arrived)
        });
    }
}

#[test]
fn a_called_lift_stands_until_it_is_wanted_and_the_game_hears_each_call() {
    let (mut stage, lift) = with_lift();
    let low = stage.insert(lift, Called::default()).record::<LiftCalled>().tick().position_of(lift);
    stage.run_watching(15.0, |stage| assert_eq!(stage.position_of(lift), low));
    let agent = stage.agent_at(ABOVE);
    stage.arrive(agent, BELOW);
    let calls: Vec<_> =
        stage.messages::<LiftCalled>().map(|it| (it.by, it.landing.y.round())).collect();
    assert_eq!(calls, [(agent, 3.0), (agent, 0.0)]);
    stage.run_watching(15.0, |stage| assert_eq!(stage.position_of(lift), low));
    // One who is put on it has to send it on its way.
    stage.teleport(agent, low + Vec3::Y * 0.1).tick().arrive(agent, ABOVE);
    stage.get_mut::<Called>(lift).call_to(0);
    stage.run_until(7.0, |stage| stage.get::<Called>(lift).stop() == Some(0));
}

#[test]
fn when_no_lift_comes_the_stairs_are_taken() {
    let mut stage = scenario(
        r#"(seconds: 190, level: (
            boxes: [
                (center: (0, -0.5, 0), size: (40, 1, 40)), (center: (0, 1.5, -5), size: (10, 3, 10)),
                (name: "lift", center: (0, -0.05, 1.05), size: (2, 0.2, 2), moves: (to: (0, 2.9, 1.05))),
            ],
            links: [(from: (0, 0, 2.5), to: (0, 3, -0.5), kind: "lift")],
            stairs: [(from: (0, 0, -16), to: (0, 3, -10), width: 2)]),
        actors: [(name: "ann", kind: Guard, at: (0, 0, 4), patrol: [(0, 3, -3)])],
        timeline: [(0.5, Despawn(name: "lift"))])"#,
    );
    stage.world().resource_mut::<NavSettings>().link_timeout = 5.0;
    let ann = stage.named("ann");
    stage.run_until(35.0, |stage| stage.position_of(ann).distance(Vec3::new(0.0, 3.0, -3.0)) < 0.3);
    assert_eq!(stage.journal().iter().filter(|it| it.contains("takes the lift")).count(), 1);
}

#[test]
fn nobody_walks_or_stands_under_a_lift() {
    for is_shuttle in [true, false] {
        let (mut stage, lift) = with_lift();
        if !is_shuttle {
            stage.world().entity_mut(lift).remove::<Shuttle>();
            stage.teleport(lift, Vec3::new(-1.05, 2.9, 0.0));
        }
        let (agent, revision) =
            (stage.agent_at(at(-1.0, -4.0)), stage.tick().navigation().revision());
        let trail = [stage.arrive(agent, at(-1.0, 4.0)), stage.trip(agent, at(-1.0, 0.0))].concat();
        assert!(trail.iter().all(|it| it.x < -2.3 || it.z.abs() > 1.25), "{is_shuttle}");
        assert_eq!(stage.run_for(8.0).navigation().revision(), revision);
    }
}

#[test]
fn a_deck_may_be_turned_on_its_side_or_have_a_scale_of_its_own() {
    use bevy_rapier3d::prelude::ColliderScale;
    let on_side = |angle: f32| {
        let transform = Transform::from_rotation(Quat::from_rotation_x(angle));
        (transform, Shapes::cuboid(1.0, 1.0, 0.1), None)
    };
    let cube =
        |scale| (Transform::from_scale(Vec3::splat(0.5)), Shapes::cuboid(1.0, 1.0, 1.0), scale);
    let decks = [
        on_side(FRAC_PI_2),
        on_side(-FRAC_PI_2),
        (Transform::from_scale(Vec3::new(1.0, 0.1, 1.0)), Shapes::cuboid(1.0, 1.0, 1.0), None),
        cube(Some(ColliderScale::Absolute(Vec3::new(1.0, 0.1, 1.0)))),
        cube(Some(ColliderScale::Relative(Vec3::new(2.0, 0.2, 2.0)))),
    ];
    // Only Rapier's colliders have a scale of their own.
    let decks = decks.into_iter().filter(|it| it.2.is_none() || cfg!(not(feature = "avian")));
    for (index, (transform, collider, scale)) in decks.enumerate() {
        let mut stage = terrace();
        let shuttle = Shuttle::between(Vec3::new(-1.05, -0.05, 0.0), Vec3::new(-1.05, 2.9, 0.0));
        let lift = stage.spawn((transform, collider, shuttle, KINEMATIC));
        scale.into_iter().for_each(|scale| _ = stage.insert(lift, scale));
        let kind = LinkKind::named("lift").moved_by(LinkMover::Platform);
        stage.spawn((NavLink::two_way(at(-2.5, 0.0), Vec3::new(0.5, 3.0, 0.0)), kind));
        let agent = stage.settle().agent_at(BELOW);
        stage.send(agent, ABOVE).run_until(25.0, |stage| {
            let (feet, top) = (stage.position_of(agent), stage.position_of(lift).y + 0.1);
            assert!(
                !(0.1..2.9).contains(&feet.y) || (feet.y - top).abs() < 0.02,
                "{index}: {feet}"
            );
            stage.status_of(agent) == NavStatus::Arrived
        });
    }
}

#[test]
fn nobody_boards_its_own_hitbox() {
    let mut stage = Stage::floor(20.0);
    let agent = stage.settle().agent_at(Vec3::ZERO);
    let bone = stage.spawn((Transform::default(), ChildOf(agent)));
    let foot = (Shapes::cuboid(0.2, 0.05, 0.2), Transform::from_xyz(0.0, 0.05, 0.0));
    stage.spawn((foot, KINEMATIC, ChildOf(bone)));
    assert!(stage.arrive(agent, at(6.0, 3.0)).iter().all(|it| it.y < 0.05));
}

#[test]
fn a_player_is_carried_unless_the_game_does_that() {
    for rate in [20, 144] {
        let mut stage = Stage::floor(30.0);
        let ferry = deck(&mut stage, Vec3::Y * 0.6);
        let [carried, left] = [0.5, -0.5].map(|z| stage.player_at(Vec3::new(0.0, 0.6, z)));
        stage.insert(left, NotCarried).insert(ferry, Platform::default()).settle();
        let mut shuttle = Shuttle::between(Vec3::Y * 0.5, Vec3::new(6.0, 3.5, 0.0));
        shuttle.wait = 1.0;
        stage.insert(ferry, shuttle).at_frame_rate(rate);
        (0..5 * rate).for_each(|_| stage.app.update());
        let offset = stage.position_of(carried) - stage.position_of(ferry);
        assert!(offset.distance(Vec3::new(0.0, 0.1, 0.5)) < 0.01, "{offset} at {rate}");
        assert!(stage.position_of(carried).x > 3.0 && stage.position_of(left).x == 0.0);
    }
}

#[test]
fn a_save_made_round_a_called_lift_goes_on_exactly() {
    let text = r#"(seconds: 26, level: (
            boxes: [
                (center: (0, -0.5, 0), size: (24, 1, 24)), (center: (4, 1.5, 0), size: (8, 3, 12)),
                (center: (-1.05, -0.05, -4), size: (2, 0.2, 2), moves: (to: (-1.05, 2.9, -4), wait: 1, called: true)),
            ],
            links: [(from: (-2.5, 0, -4), to: (0.5, 3, -4), kind: "lift")]),
        actors: [
            (name: "ann", kind: Guard, at: (-5, 0, -5), patrol: [(-5, 0, -5), (4, 3, -3)]),
            (name: "bob", kind: Guard, at: (-6, 0, -4), patrol: [(-6, 0, -4), (4, 3, -5)]),
            (name: "cat", kind: Guard, at: (6, 3, 0), patrol: [(6, 3, 0), (-6, 0, 0)]),
            (name: "sentry", kind: Guard, def: "sentry", at: (-4, 0, -2)),
        ])"#;
    assert_saves_repeat(text, &[1.7; 9]);
}
