//! Baking from colliders, queries and walking.

use bevy::prelude::*;
use bevy_npc_senses::{
    navigation::{
        NavFailure, NavSettings,
        mesh::{BakeSettings, Baker},
    },
    prelude::*,
    scenario::Level,
    sim::Budgets,
};
use npc_senses_tests::*;

fn walker(stage: &mut Stage, from: Vec3, to: Vec3) -> Entity {
    let mut agent = NavAgent::default();
    agent.go_to(to, 3.0);
    stage.character(agent, from, Vec3::X)
}

fn status(stage: &Stage, walker: Entity) -> NavStatus {
    stage.get::<NavAgent>(walker).status()
}

fn is_ground(stage: &mut Stage, place: Vec3) -> bool {
    stage
        .world()
        .resource::<Navigation>()
        .mesh()
        .and_then(|mesh| mesh.locate(place, 0.01, 0.2))
        .is_some()
}

fn query(stage: &mut Stage, from: Vec3, to: Vec3) -> Result<bool, NavFailure> {
    stage.ask(move |paths: Paths| {
        paths.find(&NavAgent::default(), from, to).map(|path| path.complete)
    })
}

#[test]
fn every_kind_of_collider_keeps_the_mesh_out_with_either_baker() {
    let corners: Vec<_> = (0..8_u8)
        .map(|bits| Vec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -1.2 } else { 1.2 })))
        .collect();
    let solids = [
        Shapes::cuboid(1.2, 4.0, 1.2),
        Shapes::ball(1.4),
        Shapes::capsule_y(3.0, 1.2),
        Shapes::cylinder(4.0, 1.2),
        Shapes::cone(4.0, 2.4),
        Shapes::round_cuboid(1.0, 4.0, 1.0, 0.2),
        Shapes::convex_hull(&corners).unwrap(),
        Shapes::compound(
            [-0.6, 0.6]
                .map(|x| (Vec3::X * x, Quat::IDENTITY, Shapes::cuboid(0.6, 4.0, 1.2)))
                .to_vec(),
        ),
    ];
    for baker in [Baker::Oxidized, Baker::Rerecast] {
        let mut stage = Stage::floor(56.0);
        stage.world().resource_mut::<NavSettings>().sizes[0].baker = baker;
        let places: Vec<_> =
            (0..9_u8).map(|index| at(f32::from(index) * 6.0 - 24.0, 0.0)).collect();
        solids.iter().zip(&places).for_each(|(solid, place)| {
            _ = stage.spawn((solid.clone(), Transform::from_translation(*place)))
        });
        let parent = stage.spawn(
            Transform::from_translation(places[8] - Vec3::Z * 3.0).with_scale(Vec3::splat(3.0)),
        );
        stage.spawn((
            Shapes::cuboid(0.4, 1.5, 0.4),
            Transform::from_xyz(0.0, 0.0, 1.0),
            ChildOf(parent),
        ));
        stage.settle();
        for place in places {
            let found = [0.0, 1.0, 2.6].map(|z| is_ground(&mut stage, place + Vec3::Z * z));
            assert_eq!(found, [false, false, true], "{baker:?} at {place}");
        }
    }
}

#[test]
fn heightfields_meshes_and_half_spaces_are_ground_and_agents_follow_its_height() {
    let slope = |x: f32| 0.2 * x;
    let corners = [(-10.0, -10.0), (-10.0, 10.0), (10.0, 10.0), (10.0, -10.0)]
        .map(|(x, z)| Vec3::new(x, slope(x), z));
    let grounds = [
        Shapes::heightfield(
            [-10.0, -10.0, 10.0, 10.0].map(slope).to_vec(),
            2,
            2,
            Vec3::new(20.0, 1.0, 20.0),
        ),
        Shapes::trimesh(corners.to_vec(), vec![[0, 1, 2], [0, 2, 3]]).unwrap(),
        Shapes::halfspace(Vec3::new(-0.2, 1.0, 0.0)).unwrap(),
    ];
    for ground in grounds {
        let mut stage = Stage::bare();
        stage.world().resource_mut::<NavSettings>().half_space_extent = 12.0;
        stage.spawn((ground, Transform::default()));
        let agent = walker(stage.settle(), Vec3::new(-8.0, -1.6, 0.0), Vec3::new(8.0, 1.6, 3.0));
        stage.run_watching(7.0, |stage| {
            assert!((stage.position_of(agent).y - slope(stage.position_of(agent).x)).abs() < 0.15)
        });
        assert_eq!(status(&stage, agent), NavStatus::Arrived);
    }
}

#[test]
fn props_are_in_the_way_and_triggers_and_characters_are_not() {
    let mut stage = Stage::floor(20.0);
    let crate_at = |x: f32| (Shapes::cuboid(1.0, 1.0, 1.0), Transform::from_xyz(x, 1.0, 0.0));
    stage.spawn((crate_at(-6.0), RigidBody::Dynamic));
    stage.spawn((crate_at(-2.0), Sensor));
    stage.spawn((crate_at(2.0), Perceivable::default()));
    stage.spawn((crate_at(6.0), KINEMATIC));
    stage.settle();
    assert_eq!(
        [-6.0, -2.0, 2.0, 6.0].map(|x| is_ground(&mut stage, at(x, 0.0))),
        [false, true, true, false]
    );
}

#[test]
fn a_guard_takes_the_stairs_to_a_noise_right_overhead() {
    let text = "(boxes: [(center: (0, -0.5, 0), size: (24, 1, 24)), (center: (-4, 2.85, 0), size: (12, 0.3, 12))],
                stairs: [(from: (8, 0, 0), to: (2, 3, 0), width: 2)])";
    let mut stage = Stage::bare();
    stage.command(|commands| Level::parse("storeys.level.ron", text).unwrap().spawn(commands));
    let guard = stage.settle().guard_at(at(-5.0, 0.0));
    stage.emit("flush", Vec3::new(-5.0, 3.2, 0.0)).run_until_state(
        guard,
        GuardState::Inspect,
        25.0,
    );
    assert!(
        stage.position_of(guard).distance(Vec3::new(-5.0, 3.0, 0.0)) <= 2.0
            && stage.position_of(guard).y > 2.85
    );
}

#[test]
fn a_moved_collider_rebakes_only_its_tiles_on_a_fixed_tick_and_agents_carry_on() {
    let mut stage = Stage::floor(80.0);
    let block = stage.block(Vec3::new(-30.0, 1.0, -30.0), Vec3::new(2.0, 2.0, 4.0));
    let tiles = stage.settle().world().resource::<Navigation>().mesh().unwrap().tiles().count();
    let agent = walker(&mut stage, at(15.0, 25.0), at(32.0, 25.0));
    stage.run_for(0.5).teleport(block, Vec3::new(25.0, 1.0, 25.0));
    let delay = stage.run_until(1.0, |stage| !is_ground(stage, at(25.0, 25.0)));
    assert_eq!(delay, 17.0 * TICK);
    let rebaked = stage.world().resource::<Navigation>().new_tiles().len();
    assert!(
        rebaked <= 8 && tiles > 16 && is_ground(&mut stage, at(-30.0, -30.0)),
        "{rebaked} of {tiles}"
    );
    stage.run_watching(8.0, |stage| {
        assert!(
            ((stage.position_of(agent) - at(25.0, 25.0)).abs() - at(1.0, 2.0)).xz().max_element()
                > 0.0
        )
    });
    assert_eq!(status(&stage, agent), NavStatus::Arrived);
    assert!(is_ground(stage.despawn(block).settle(), at(25.0, 25.0)));
}

#[test]
fn agents_of_two_sizes_share_a_level() {
    let mut stage = Stage::two_rooms();
    stage.world().resource_mut::<NavSettings>().sizes.push(BakeSettings::for_agent(0.9, 2.5));
    let small = walker(stage.settle(), at(-4.0, -3.0), at(4.0, -3.0));
    let mut agent = NavAgent::sized(0.9, 2.5);
    agent.go_to(at(5.0, 5.0), 3.0);
    let big = stage.character(agent, at(-4.0, 5.0), Vec3::X);
    stage.run_for(8.0);
    assert_eq!(
        [status(&stage, small), status(&stage, big)],
        [NavStatus::Arrived, NavStatus::Short]
    );
    assert!(stage.position_of(big).x < -0.7);
}

#[test]
fn a_query_gives_a_path_a_partial_path_or_a_named_reason() {
    let mut stage = Stage::floor(16.0);
    stage.wall(at(0.0, -9.0), at(0.0, 9.0));
    assert_eq!(query(stage.tick(), WEST_ROOM, EAST_ROOM), Err(NavFailure::NotBaked));
    stage.settle();
    assert_eq!(query(&mut stage, WEST_ROOM, at(-6.0, 6.0)), Ok(true));
    assert_eq!(query(&mut stage, WEST_ROOM, EAST_ROOM), Ok(false));
    assert_eq!(query(&mut stage, at(-0.2, 0.0), EAST_ROOM), Err(NavFailure::NoRoute));
    assert_eq!(query(&mut stage, at(-30.0, 0.0), EAST_ROOM), Err(NavFailure::StartOffMesh));
    assert_eq!(query(&mut stage, WEST_ROOM, Vec3::NAN), Err(NavFailure::GoalOffMesh));
}

#[test]
fn a_ladder_joins_two_floors() {
    let mut stage = Stage::floor(20.0);
    stage.block(Vec3::new(5.0, 2.0, 0.0), Vec3::splat(4.0));
    let top = Vec3::new(5.0, 4.0, 0.0);
    assert_eq!(query(stage.settle(), WEST_ROOM, top), Ok(false));
    stage.spawn(NavLink::one_way(at(2.5, 0.0), Vec3::new(3.5, 4.0, 0.0)));
    let climber = walker(&mut stage, WEST_ROOM, top);
    stage.run_until(5.0, |stage| stage.get::<NavAgent>(climber).is_on_link());
    stage.run_until(5.0, |stage| status(stage, climber) == NavStatus::Arrived);
    assert!(stage.position_of(climber).distance(top) < 0.2);
    assert_eq!(query(&mut stage, top, WEST_ROOM), Ok(false));
}

#[test]
fn agents_who_cross_keep_apart_and_all_arrive() {
    let mut stage = Stage::floor(24.0);
    stage.settle();
    let starts = (0..12_u8).map(|step| {
        Quat::from_rotation_y(f32::from(step) * std::f32::consts::TAU / 12.0) * Vec3::X * 8.0
    });
    let agents: Vec<_> = starts.map(|start| walker(&mut stage, start, -start)).collect();
    let mut closest = f32::MAX;
    stage.run_until(25.0, |stage| {
        for (index, agent) in agents.iter().enumerate() {
            let gaps = agents[..index]
                .iter()
                .map(|other| apart(stage.position_of(*agent), stage.position_of(*other)));
            closest = gaps.fold(closest, f32::min);
        }
        agents.iter().all(|agent| status(stage, *agent) == NavStatus::Arrived)
    });
    assert!(closest > 0.45, "two came within {closest} m");
}

#[test]
fn paths_are_planned_within_the_budget_oldest_first() {
    let mut stage = Stage::floor(40.0);
    let mut budgets = stage.settle().world().resource_mut::<Budgets>();
    (budgets.paths, budgets.quick_paths) = (3, 0);
    let agents: Vec<_> = (0..10_u8)
        .map(|lane| f32::from(lane) * 2.0 - 10.0)
        .map(|x| walker(&mut stage, at(x, -15.0), at(x, 15.0)))
        .collect();
    for planned in [3, 6, 9, 10] {
        // The first keeps asking again, and must not crowd the others out.
        stage.get_mut::<NavAgent>(agents[0]).go_to(at(planned as f32 * 4.0 - 25.0, 15.0), 3.0);
        stage.tick();
        assert_eq!(
            agents
                .iter()
                .filter(|agent| stage.get::<NavAgent>(**agent).path().next().is_some())
                .count(),
            planned
        );
    }
}

#[test]
fn a_game_can_move_an_agent_itself_from_the_desired_velocity() {
    let mut stage = Stage::two_rooms();
    let agent = walker(stage.settle(), at(-4.0, 5.0), at(4.0, 5.0));
    stage.get_mut::<NavAgent>(agent).motion = Motion::Game;
    assert_eq!(stage.run_for(0.5).position_of(agent), at(-4.0, 5.0));
    stage.run_watching(8.0, |stage| {
        let step = stage.get::<NavAgent>(agent).desired_velocity() * TICK * 0.8;
        stage.get_mut::<Transform>(agent).translation += step;
    });
    assert!(
        status(&stage, agent) == NavStatus::Arrived
            && apart(stage.position_of(agent), at(4.0, 5.0)) < 0.2
    );
}

#[test]
fn an_agent_under_a_turned_parent_walks_in_world_space() {
    let mut stage = Stage::floor(20.0);
    let parent = stage
        .settle()
        .spawn(Transform::from_xyz(3.0, 0.0, 0.0).with_rotation(Quat::from_rotation_y(1.0)));
    let agent = walker(&mut stage, Vec3::ZERO, at(-5.0, 0.0));
    stage.insert(agent, ChildOf(parent)).run_for(4.0);
    let pose = stage.get::<Pose>(agent);
    assert!(
        apart(pose.position(), at(-5.0, 0.0)) < 0.1
            && pose.facing().angle_between(Vec3::NEG_X) < 0.05,
        "{pose:?}"
    );
}

#[test]
fn any_change_to_a_collider_that_has_long_been_still_reaches_the_mesh_at_any_frame_rate() {
    const ASIDE: Vec3 = Vec3::new(6.0, 1.5, 0.0);
    let changes: [fn(&mut Stage, Entity, Entity); 8] = [
        |stage, _, block| _ = stage.teleport(block, ASIDE),
        |stage, parent, _| _ = stage.teleport(parent, at(6.0, 0.0)),
        |stage, _, block| _ = stage.insert(block, Sensor),
        |stage, _, block| _ = stage.insert(block, ColliderDisabled),
        |stage, _, block| _ = stage.insert(block, groups(2, 1)),
        |stage, _, block| *stage.get_mut::<Collider>(block) = Shapes::ball(0.1),
        |stage, _, block| stage.get_mut::<Transform>(block).scale = Vec3::splat(0.05),
        // As many are left as there were.
        |stage, _, block| _ = stage.despawn(block).block(ASIDE, Vec3::ONE),
    ];
    for (rate, (index, change)) in [20, 500]
        .into_iter()
        .flat_map(|it| [it; 8].into_iter().zip(changes.into_iter().enumerate()))
    {
        let mut stage = Stage::floor(16.0);
        let groups = groups(1, 1);
        heed_only(&mut stage.world().resource_mut(), groups);
        let parent = stage.spawn((Transform::default(), FIXED));
        let block = stage.block(Vec3::Y * 1.5, Vec3::splat(3.0));
        stage.insert(block, (groups, ChildOf(parent))).at_frame_rate(rate).settle().run_for(0.5);
        assert!(!is_ground(&mut stage, at(1.0, 0.0)));
        change(&mut stage, parent, block);
        assert!(is_ground(stage.run_for(0.6), at(1.0, 0.0)), "change {index} at {rate} a second");
    }
}
