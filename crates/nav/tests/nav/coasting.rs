//! Walkers with room repeat their steps, and lose nothing by it.

use bevy_npc_senses_nav::*;
use glam::{Quat, Vec3};

use crate::stage::*;

#[test]
fn one_who_is_alone_steers_on_few_of_its_steps_and_arrives_as_soon() {
    let mesh = Stage::floor(20.0).bake();
    let [(steered, _), (seconds, coasted)] = [false, true].map(|coasts| {
        let (mut walk, mut coasted) = (Walk::between(&mesh, [(WEST, EAST)]).coasting(coasts), 0.0);
        walk.finish(6.0, |walk| {
            let left = serde_json::to_value(&walk.walkers[0]).unwrap()["coast"]["seconds"].as_f64();
            coasted += if left >= Some(TICK.into()) { TICK } else { 0.0 };
        });
        assert!(walk.position(0).distance(EAST) < 0.03);
        (walk.seconds, coasted)
    });
    assert!(
        (seconds - steered).abs() <= TICK && coasted > 0.85 * seconds,
        "{coasted} of {seconds}"
    );
}

#[test]
fn a_crowd_that_coasts_keeps_as_far_apart_and_is_as_quick() {
    let mut walked = [0.0, 0.0];
    for seed in 0..seeds(4) {
        let mesh = crate::random_level::varied(seed).bake();
        let [steered, coasting] = [0, 1].map(|side| {
            let (mut walk, mut closest) = (Walk::across(&mesh, 40, seed).coasting(side == 1), 1.0);
            walk.finish(120.0, |walk| {
                walked[side] += walk.arrived.iter().filter(|it| !**it).count() as f32 * TICK;
                // Some start inside each other.
                if walk.seconds > 2.0 {
                    closest = walk.closest_pair().min(closest);
                }
            });
            closest
        });
        assert!(coasting > steered.min(0.6 * 0.91) - 1e-3, "seed {seed}: {coasting}, {steered}");
    }
    assert!(walked[1] < 1.02 * walked[0], "{walked:?}");
}

#[test]
fn a_coast_ends_at_a_door_that_shuts() {
    // Nobody coasts at a narrow one.
    let mut stage = Stage::floor(20.0);
    let (center, half_size) = (Vec3::Y * 1.1, Vec3::new(0.05, 1.1, 3.0));
    stage.doorways.push(Doorway { center, half_size, rotation: Quat::IDENTITY });
    let mesh = stage.bake();
    for ticks in 140..156 {
        let mut walk = Walk::between(&mesh, [(WEST, EAST)]).coasting(true);
        (0..ticks).for_each(|_| walk.tick(&open));
        walk.run_for(1.0, &closed);
        assert!(walk.position(0).x < -0.3, "{}", walk.position(0));
        assert_eq!(walk.progress, [Progress::AtDoor(DoorId(0))]);
    }
}

#[test]
fn a_stop_a_new_path_or_a_new_speed_tells_on_the_next_step() {
    let mesh = Stage::floor(20.0).bake();
    for ticks in 20..32 {
        let mut walk = Walk::between(&mesh, [(WEST, EAST)]).coasting(true);
        (0..ticks).for_each(|_| walk.tick(&open));
        let north = path(&mesh, walk.position(0), walk.position(0) + Vec3::Z * 5.0, &open);
        let next_step = |speed: f32, change: &dyn Fn(&mut Walker)| {
            let mut walker = walk.walkers[0].clone();
            change(&mut walker);
            walker.step(&mesh, &Crowd::default(), &open, speed, TICK);
            walker.velocity()
        };
        assert_eq!(next_step(SPEED, &Walker::stop), Vec3::ZERO);
        assert!(next_step(3.0, &|_| {}).abs_diff_eq(Vec3::X * 3.0, 0.01));
        let turned = next_step(SPEED, &|walker| walker.follow(north.clone(), 0.0));
        assert!(turned.abs_diff_eq(Vec3::Z * SPEED, 0.01), "{turned}");
    }
}

#[test]
fn one_who_runs_at_a_coasting_walker_leaves_it_the_room_that_it_counted_on() {
    let mesh = Stage::floor(20.0).bake();
    for (ticks, gap) in (20..32).flat_map(|ticks| [0.9, 1.1, 1.4].map(|gap| (ticks, gap))) {
        let ahead = WEST + Vec3::X * gap;
        let mut walk = Walk::between(&mesh, [(WEST, EAST), (ahead, EAST + Vec3::X)]).coasting(true);
        (0..ticks).for_each(|_| walk.tick(&open));
        let back = path(&mesh, walk.position(1), WEST - Vec3::X, &open);
        walk.walkers[1].follow(back, 0.0);
        let mut crowd = Crowd::default();
        crowd.allow_coasting(Some(8.0));
        for _ in 0..16 {
            crowd.gather(&walk.walkers, []);
            for (walker, speed) in walk.walkers.iter_mut().zip([SPEED, 7.0]) {
                walker.step(&mesh, &crowd, &open, speed, TICK);
            }
            assert!(walk.closest_pair() > 0.6 * 0.919, "{ticks}, {gap}: {}", walk.closest_pair());
        }
    }
}
