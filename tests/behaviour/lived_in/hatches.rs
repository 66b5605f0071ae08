use bevy_npc_senses::navigation::LinkMover;

use super::{platforms::with_lift, *};

const DOWNSTAIRS: Vec3 = at(0.0, 3.0);
const UPSTAIRS: Vec3 = Vec3::new(3.0, 3.0, -3.0);

fn door(stage: &mut Stage, center: Vec3, size: Vec3, state: DoorState) -> Entity {
    let leaf = stage.block(center, size);
    stage.insert(leaf, Door::new(size, state).with_key("brass"));
    leaf
}

/// A loft, with a ladder up through a hatch in its floor.
fn loft(state: DoorState, mover: LinkMover) -> (Stage, Entity) {
    let mut stage = Stage::floor(20.0);
    for side in [-1.0, 1.0] {
        stage.block(Vec3::new(side * 3.0, 2.9, 0.0), Vec3::new(5.0, 0.2, 10.0));
        stage.block(Vec3::new(0.0, 2.9, side * 2.75), Vec3::new(1.0, 0.2, 4.5));
    }
    let hatch = door(&mut stage, Vec3::Y * 2.9, Vec3::new(1.0, 0.2, 1.0), state);
    let ladder = NavLink::two_way(Vec3::ZERO, Vec3::new(0.0, 3.0, -1.0));
    stage.spawn((ladder, LinkKind::named("ladder").moved_by(mover)));
    let climb = |mut climbers: Query<(&NavAgent, &mut Transform)>| {
        for (agent, mut transform) in &mut climbers {
            let Some(crossing) = agent.crossing().filter(|it| it.link().mover == LinkMover::Game)
            else {
                continue;
            };
            let (feet, to) = (transform.translation, crossing.to);
            let via = match feet.y < to.y - 0.01 {
                true => feet.with_y(to.y),
                false if apart(feet, to) > 0.0 => to.with_y(feet.y),
                false => to,
            };
            transform.translation = feet.move_towards(via, 0.03);
        }
    };
    stage.app.add_systems(FixedUpdate, climb.after(NpcStage::Move));
    stage.settle();
    (stage, hatch)
}

#[test]
fn a_hatch_is_opened_passed_and_left_as_it_was() {
    for mover in [LinkMover::Library, LinkMover::Game] {
        for state in [DoorState::Closed, DoorState::Locked] {
            let (mut stage, hatch) = loft(state, mover);
            let agent = stage.character(NavAgent::default().with_key("brass"), DOWNSTAIRS, Vec3::X);
            for goal in [UPSTAIRS, DOWNSTAIRS] {
                stage.send(agent, goal).run_until(15.0, |stage| {
                    let is_in_leaf = (1.05..2.7).contains(&stage.position_of(agent).y);
                    assert!(
                        !is_in_leaf || stage.get::<Door>(hatch).is_open(),
                        "{mover:?} to {goal}"
                    );
                    stage.status_of(agent) == NavStatus::Arrived
                });
                assert_eq!(stage.run_for(2.0).get::<Door>(hatch).state(), state);
            }
        }
    }
}

#[test]
fn a_locked_hatch_stops_one_with_no_key_even_half_way_up() {
    for mover in [LinkMover::Library, LinkMover::Game] {
        let (mut stage, hatch) = loft(DoorState::Locked, mover);
        let agent = stage.agent_at(DOWNSTAIRS);
        assert!(stage.trip(agent, UPSTAIRS).iter().all(|it| it.y < 0.1));
        stage.get_mut::<Door>(hatch).set_state(DoorState::Open);
        stage.get_mut::<NavAgent>(agent).stop();
        stage.tick().send(agent, UPSTAIRS).run_until(9.0, |it| it.position_of(agent).y > 0.2);
        stage.get_mut::<Door>(hatch).set_state(DoorState::Locked);
        assert!(stage.trip(agent, UPSTAIRS).iter().all(|it| it.y < 1.05));
        assert!(stage.status_of(agent) == NavStatus::Short && stage.position_of(agent).y < 0.1);
    }
}

#[test]
fn a_lifts_gate_counts_too() {
    for (state, gets_up) in [(DoorState::Closed, true), (DoorState::Locked, false)] {
        let (mut stage, _) = with_lift();
        let gate = door(&mut stage, Vec3::new(0.05, 4.0, 0.0), Vec3::new(0.1, 2.0, 2.4), state);
        let agent = stage.settle().agent_at(BELOW);
        stage.send(agent, ABOVE).run_until(30.0, |stage| {
            let feet = stage.position_of(agent);
            assert!(
                feet.y < 2.0 || (feet.x - 0.05).abs() > 0.15 || stage.get::<Door>(gate).is_open()
            );
            stage.status_of(agent).is_over()
        });
        assert_eq!(stage.position_of(agent).y > 2.9, gets_up);
    }
}

#[test]
fn one_on_whom_a_door_is_shut_gets_no_deeper_into_it() {
    for goal in [at(-0.02, 0.0), at(4.0, 0.0), at(2.0, 4.0)] {
        let mut stage = Stage::two_rooms();
        let door = stage.door(DoorState::Open);
        let agent = stage.settle().agent_at(WEST_ROOM);
        stage.send(agent, goal).run_until(4.0, |stage| stage.position_of(agent).x > -0.3);
        stage.get_mut::<Door>(door).set_state(DoorState::Closed);
        stage.run_until(8.0, |stage| {
            assert!(
                stage.position_of(agent).x.abs() > 0.25 || stage.get::<Door>(door).is_open(),
                "{goal}"
            );
            stage.status_of(agent) == NavStatus::Arrived
        });
    }
}

#[test]
fn one_struck_down_on_the_games_own_ladder_falls_too() {
    let (mut stage, _) = loft(DoorState::Open, LinkMover::Game);
    let agent = stage.agent_at(DOWNSTAIRS);
    stage.send(agent, UPSTAIRS).run_until(9.0, |stage| stage.position_of(agent).y > 1.5);
    assert!(stage.insert(agent, Condition::Dead).run_for(1.0).position_of(agent).y < 0.05);
}
