//! Past `Budgets::crowd`, those with room coast and routines wait, but nothing that shows is late.

use bevy::prelude::*;
use bevy_npc_senses::{prelude::*, save::Snapshot, sim::Budgets};
use npc_senses_tests::*;

use crate::saves::save;

/// Twelve guards on crossing patrols among walls, and four at posts.
fn town(crowd: usize) -> (Stage, Vec<Entity>) {
    let mut level = RandomLevel::new(7, 40.0, 10);
    let mut stage = level.stage();
    stage.settle().world().resource_mut::<Budgets>().crowd = crowd;
    let guards = Vec::from_iter((0..16).map(|_| stage.guard_at(level.clear_place())));
    for &guard in &guards[4..] {
        stage.insert(guard, Patrol::through([(); 3].map(|()| level.clear_place())));
    }
    (stage, guards)
}

fn places(stage: &Stage, guards: &[Entity]) -> Vec<Vec3> {
    guards.iter().map(|guard| stage.position_of(*guard)).collect()
}

#[test]
fn a_crowd_begins_past_the_budget_and_covers_as_much_ground() {
    let [unlimited, at_the_limit, past_it] = [usize::MAX, 16, 15].map(|crowd| {
        let (mut stage, guards) = town(crowd);
        let mut metres = 0.0;
        stage.run_watching(30.0, |stage| {
            let speeds = guards.iter().map(|it| stage.get::<Pose>(*it).velocity().length());
            metres += speeds.sum::<f32>() * TICK;
        });
        (places(&stage, &guards), metres)
    });
    assert_eq!(unlimited, at_the_limit);
    assert_ne!(unlimited.0, past_it.0);
    assert!(past_it.1 > 300.0 && past_it.1 > 0.99 * unlimited.1, "{past_it:?} {unlimited:?}");
}

#[test]
fn one_in_a_crowd_stops_for_a_noise_or_an_enemy_on_the_same_tick() {
    let delays = |crowd: usize, ticks: u8, is_noise: bool| {
        let mut stage = Stage::floor(40.0);
        stage.settle().world().resource_mut::<Budgets>().crowd = crowd;
        let patrol = Patrol::through([at(-10.0, 0.0), at(10.0, 0.0)]);
        let guard = stage.character((Guard::default(), patrol), at(-10.0, 0.0), Vec3::X);
        stage.run_for(1.0 + f32::from(ticks) * TICK);
        match is_noise {
            true => _ = stage.emit("firecracker", at(-14.0, 0.0)),
            false => _ = stage.player_at(at(-4.0, 0.0)),
        }
        stage.run_until(2.0, |stage| stage.get::<NavAgent>(guard).desired_velocity().x <= 0.0)
    };
    for (ticks, is_noise) in (0..8).map(|ticks| (ticks, ticks % 2 == 0)) {
        assert_eq!(delays(0, ticks, is_noise), delays(usize::MAX, ticks, is_noise));
    }
}

#[test]
fn a_new_post_is_made_for_within_the_interval() {
    let (mut stage, guards) = town(0);
    stage.run_for(1.0);
    let goal = stage.position_of(guards[8]);
    guards[..4].iter().for_each(|guard| stage.get_mut::<Post>(*guard).position = goal);
    let all_told = |stage: &mut Stage| {
        guards[..4].iter().all(|it| stage.get::<NavAgent>(*it).goal() == Some(goal))
    };
    assert!((2.0 * TICK..=0.125).contains(&stage.run_until(1.0, all_told)));
}

#[test]
fn a_crowd_goes_on_the_same_after_a_load_and_at_any_frame_rate() {
    let (mut stage, guards) = town(0);
    let text = save(stage.run_for(3.0));
    let expected = places(stage.run_for(8.0), &guards);
    for rate in [20, 144] {
        let (mut fresh, guards) = town(0);
        Snapshot::from_text(&text).unwrap().restore(fresh.tick().world()).unwrap();
        let (end, all) = (stage.world().resource::<Simulation>().tick(), guards.clone());
        let note =
            move |sim: Res<Simulation>, bodies: Query<&Transform>, mut commands: Commands| {
                if sim.tick() == end {
                    commands.insert_resource(Ends(
                        bodies.iter_many(&all).map(|it| it.translation).collect(),
                    ));
                }
            };
        fresh.app.add_systems(FixedLast, note);
        fresh.at_frame_rate(rate).run_until(9.0, |it| it.world().contains_resource::<Ends>());
        assert_eq!(fresh.world().resource::<Ends>().0, expected, "{rate} a second");
    }
}

#[derive(Resource)]
struct Ends(Vec<Vec3>);
