//! More agents want paths than a tick has searches for; and what the executor has to do with a tick.

use bevy::{ecs::schedule::MultiThreadedExecutor, prelude::*};
use bevy_npc_senses::{prelude::*, sim::Budgets};
use npc_senses_tests::*;

/// Thirty idle agents on one side of a long wall, and one search a tick.
fn crowd_behind_a_wall() -> (Stage, Vec<Entity>) {
    let mut stage = Stage::floor(50.0);
    stage.wall(at(-16.0, 0.0), at(16.0, 0.0));
    stage.settle().world().resource_mut::<Budgets>().paths = 1;
    let places = (0..30_u8).map(|index| at(f32::from(index) - 14.5, -6.0));
    let agents = places.map(|it| stage.character(NavAgent::default(), it, Vec3::Z)).collect();
    stage.tick();
    (stage, agents)
}

fn send(stage: &mut Stage, agents: &[Entity], goal: impl Fn(Vec3) -> Vec3) {
    for &agent in agents {
        let goal = goal(stage.position_of(agent));
        stage.get_mut::<NavAgent>(agent).go_to(goal, 2.0);
    }
}

fn with_paths(stage: &Stage, agents: &[Entity]) -> usize {
    agents.iter().filter(|&&agent| stage.get::<NavAgent>(agent).path().next().is_some()).count()
}

#[test]
fn a_straight_walk_needs_no_search() {
    let (mut stage, agents) = crowd_behind_a_wall();
    send(&mut stage, &agents, |place| place - Vec3::Z * 9.0);
    assert_eq!(with_paths(stage.tick(), &agents), 30);
}

#[test]
fn a_crowd_that_is_bound_for_one_place_shares_a_search() {
    let (mut stage, agents) = crowd_behind_a_wall();
    send(&mut stage, &agents, |_| at(0.0, 8.0));
    assert_eq!(with_paths(stage.tick(), &agents), 30);
    for agent in agents {
        let corner = stage.get::<NavAgent>(agent).path().next().unwrap();
        assert!(corner.x * stage.position_of(agent).x > 0.0, "it goes round the far end");
    }
}

#[test]
fn a_small_crowd_takes_an_eighth_of_the_budget_for_shared_paths_nearest_first() {
    let (mut stage, agents) = crowd_behind_a_wall();
    stage.world().resource_mut::<Budgets>().quick_paths = 32;
    send(&mut stage, &agents, |_| at(0.0, 8.0));
    // On each tick one more has a search of its own, which shows that the goal can be entered.
    assert_eq!(with_paths(stage.tick(), &agents), 5);
    assert_eq!(with_paths(&stage, &agents[13..17]), 4);
    assert_eq!([(); 3].map(|()| with_paths(stage.tick(), &agents)), [10, 15, 20]);
}

#[test]
fn one_who_waits_takes_up_the_walk_that_it_broke_off_and_no_other() {
    let (mut stage, agents) = crowd_behind_a_wall();
    send(&mut stage, &agents, |place| place.with_z(8.0));
    assert_eq!(with_paths(stage.tick(), &agents), 1);
    stage.run_for(1.0);
    let goals: Vec<_> = agents.iter().map(|&it| stage.get::<NavAgent>(it).goal()).collect();
    agents.iter().for_each(|&agent| stage.get_mut::<NavAgent>(agent).stop());
    assert_eq!(with_paths(stage.run_for(0.5), &agents), 0);
    for (index, (&agent, goal)) in agents.iter().zip(goals).enumerate() {
        let elsewhere = if index < 20 { Vec3::ZERO } else { Vec3::Z * 5.0 };
        stage.get_mut::<NavAgent>(agent).go_to(goal.unwrap() + elsewhere, 2.0);
    }
    stage.tick();
    assert_eq!((with_paths(&stage, &agents[..20]), with_paths(&stage, &agents[20..])), (20, 0));
}

#[test]
fn the_executor_changes_nothing() {
    let play = |is_default: bool| {
        let mut level = RandomLevel::new(4, 30.0, 10);
        let mut stage = level.stage();
        if is_default {
            stage.app.edit_schedule(FixedUpdate, |schedule| {
                schedule.set_executor(MultiThreadedExecutor::new());
            });
        }
        for _ in 0..4 {
            stage.guard_at(level.clear_place());
            stage.character(Gunman::default(), level.clear_place(), level.direction());
            stage.character(Sheep::default(), level.clear_place(), level.direction());
        }
        stage.player_at(level.clear_place());
        stage.settle().emit("explosion", level.clear_place()).run_for(10.0).journal()
    };
    let alone = play(false);
    assert!(alone.len() > 20);
    assert_eq!(alone, play(true));
}
