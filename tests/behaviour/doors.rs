//! Doors: who opens them, and who they stop.

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_npc_senses::{navigation::DoorUsed, prelude::*};
use npc_senses_tests::*;

pub fn rooms_with(state: DoorState) -> (Stage, Entity) {
    let mut stage = Stage::two_rooms();
    let door = stage.door(state);
    stage.get_mut::<Door>(door).key = Some("brass".into());
    stage.settle().record::<DoorUsed>();
    (stage, door)
}

pub fn send(stage: &mut Stage, mut agent: NavAgent, from: Vec3, to: Vec3) -> Entity {
    agent.go_to(to, 2.0);
    stage.character(agent, from, Vec3::X)
}

fn sheep() -> NavAgent {
    let mut agent = NavAgent::default();
    agent.opens_doors = false;
    agent
}

#[test]
fn who_gets_through_depends_on_the_door_and_it_is_left_as_it_was_found() {
    let cases = [
        (DoorState::Open, sheep(), true),
        (DoorState::Closed, sheep(), false),
        (DoorState::Open, NavAgent::default(), true),
        (DoorState::Closed, NavAgent::default(), true),
        (DoorState::Locked, NavAgent::default().with_key("iron"), false),
        (DoorState::Locked, NavAgent::default().with_key("brass"), true),
    ];
    for (state, agent, passes) in cases {
        let (mut stage, door) = rooms_with(state);
        let revision = stage.world().resource::<Navigation>().revision();
        let walker = send(&mut stage, agent, WEST_ROOM, EAST_ROOM);
        stage.run_for(7.0);
        assert_eq!(
            stage.get::<NavAgent>(walker).status(),
            if passes { NavStatus::Arrived } else { NavStatus::Short },
            "{state:?}"
        );
        assert_eq!(
            (stage.position_of(walker).x > 0.0, stage.get::<Door>(door).state()),
            (passes, state)
        );
        let used: Vec<_> = stage.messages::<DoorUsed>().map(|used| used.state).collect();
        assert_eq!(
            used,
            if passes && state != DoorState::Open { vec![DoorState::Open, state] } else { vec![] }
        );
        assert_eq!(
            stage.world().resource::<Navigation>().revision(),
            revision,
            "nothing is rebaked"
        );
    }
}

#[test]
fn both_doors_of_an_airlock_are_opened_and_shut() {
    let (mut stage, first) = rooms_with(DoorState::Closed);
    let second = stage.door(DoorState::Closed);
    stage.teleport(first, Vec3::new(-0.1, 1.5, 0.0)).teleport(second, Vec3::new(0.1, 1.5, 0.0));
    let walker = send(&mut stage, NavAgent::default(), WEST_ROOM, EAST_ROOM);
    assert_eq!(stage.run_for(7.0).get::<NavAgent>(walker).status(), NavStatus::Arrived);
    assert_eq!([first, second].map(|door| stage.get::<Door>(door).state()), [DoorState::Closed; 2]);
}

#[test]
fn a_door_locked_in_its_face_stops_an_agent() {
    let (mut stage, door) = rooms_with(DoorState::Open);
    let walker = send(&mut stage, NavAgent::default(), WEST_ROOM, EAST_ROOM);
    stage.run_until(5.0, |stage| stage.position_of(walker).x > -0.6);
    stage.get_mut::<Door>(door).set_state(DoorState::Locked);
    stage.run_for(3.0);
    assert!(stage.position_of(walker).x < 0.0 && stage.get::<NavAgent>(walker).status().is_over());
}

#[test]
fn a_crowd_pushes_nobody_through_a_closed_door_or_a_wall() {
    let (mut stage, _) = rooms_with(DoorState::Closed);
    let flock: Vec<_> = (0..25_u8)
        .map(|index| {
            send(
                &mut stage,
                sheep(),
                at(-1.0 - f32::from(index / 5) * 0.7, f32::from(index % 5) * 0.7 - 1.4),
                EAST_ROOM,
            )
        })
        .collect();
    stage.run_watching(10.0, |stage| {
        assert!(flock.iter().all(|sheep| stage.position_of(*sheep).x < -0.1))
    });
}

#[test]
fn twenty_pass_both_ways_through_one_closed_door() {
    let (mut stage, door) = rooms_with(DoorState::Closed);
    let walkers: Vec<_> = (0..20_u8)
        .map(|index| {
            let from = at(if index < 10 { -5.0 } else { 5.0 }, f32::from(index % 10) * 1.2 - 5.4);
            send(&mut stage, NavAgent::default(), from, from.with_x(-from.x * 1.3))
        })
        .collect();
    stage.run_until(90.0, |stage| {
        walkers.iter().all(|walker| stage.get::<NavAgent>(*walker).status().is_over())
    });
    assert_eq!(
        walkers
            .iter()
            .filter(|walker| stage.get::<NavAgent>(**walker).status() == NavStatus::Arrived)
            .count(),
        20
    );
    assert_eq!(stage.get::<Door>(door).state(), DoorState::Closed);
}

#[test]
fn a_hinged_leaf_blocks_sight_on_the_right_tick_at_four_ticks_a_frame() {
    #[derive(Component)]
    struct Hinge;
    let mut stage = Stage::two_rooms();
    let frame = stage.spawn((
        Door::new(Vec3::new(0.1, 3.0, 1.4), DoorState::Open),
        Transform::from_xyz(0.0, 1.5, 0.0),
    ));
    let hinge = stage.spawn((Hinge, Transform::from_xyz(0.0, 0.0, -0.7), ChildOf(frame)));
    stage.spawn((
        Shapes::cuboid(0.05, 1.5, 0.7),
        Transform::from_xyz(0.0, 0.0, 0.7),
        ChildOf(hinge),
    ));
    stage.character(Perceiver::default(), WEST_ROOM, Vec3::X);
    stage.player_at(EAST_ROOM);
    stage.app.insert_resource(TimeUpdateStrategy::FixedTimesteps(4));
    let is_open = |tick: u64| tick % 7 < 3;
    stage.app.add_systems(
        FixedPreUpdate,
        move |mut hinge: Single<&mut Transform, With<Hinge>>, sim: Res<Simulation>| {
            hinge.rotation = Quat::from_rotation_y(if is_open(sim.tick() + 1) { 1.6 } else { 0.0 });
        },
    );
    stage.app.add_systems(FixedPostUpdate, move |memory: Single<&Memory>, sim: Res<Simulation>| {
        assert_eq!(
            memory.iter().any(|known| known.visible),
            is_open(sim.tick()),
            "on tick {}",
            sim.tick()
        );
    });
    assert!(stage.run_for(0.5).now() > 1.0);
}
