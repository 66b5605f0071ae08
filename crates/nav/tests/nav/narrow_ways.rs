//! Walkers take turns, and never pass through each other.

use bevy_npc_senses_nav::*;
use glam::{Quat, Vec3, vec3};
use rand::{RngExt, SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg32;

use crate::stage::*;

/// 90% of the sum of two radii.
const APART: f32 = 0.54;

/// A wall along Z, `thickness` metres thick round `x`, with gaps given as their middle and width.
fn wall(mut stage: Stage, turn: Quat, (x, thickness): (f32, f32), gaps: &[(f32, f32)]) -> Stage {
    let jambs = gaps.iter().flat_map(|(z, width)| [z - width / 2.0, z + width / 2.0]);
    let ends: Vec<_> = [-30.0].into_iter().chain(jambs).chain([30.0]).collect();
    for &[from, to] in ends.as_chunks().0 {
        let center = turn * vec3(x, 1.5, f32::midpoint(from, to));
        stage = stage.with_turned_box(center, vec3(thickness, 3.0, to - from), turn);
    }
    stage
}

fn passage(length: f32, width: f32) -> NavMesh {
    wall(Stage::floor(30.0), Quat::IDENTITY, (0.0, length), &[(0.0, width)]).bake()
}

/// Ranks of five on both sides, who each go to the far side.
fn two_crowds(count: u8) -> impl Iterator<Item = (Vec3, Vec3)> {
    let starts = (0..count).map(|i| {
        let side = if i % 2 == 0 { 1.0 } else { -1.0 };
        vec3(side * (3.0 + f32::from(i / 10)), 0.0, f32::from(i / 2 % 5) - 2.0)
    });
    starts.map(|start| (start, start * vec3(-1.5, 1.0, 1.5)))
}

#[test]
fn two_crowds_pass_a_gap_in_a_few_batches() {
    for (count, seconds) in [(20, 25.0), (24, 30.0)] {
        let mesh = passage(0.3, 1.0);
        let mut walk = Walk::between(&mesh, two_crowds(count));
        let mut sides: Vec<_> =
            (0..walk.walkers.len()).map(|it| walk.position(it).x > 0.0).collect();
        let mut crossings = Vec::new();
        walk.finish(seconds, |walk| {
            assert!(walk.closest_pair() > APART, "{} m", walk.closest_pair());
            for (walker, side) in sides.iter_mut().enumerate() {
                if std::mem::replace(side, walk.position(walker).x > 0.0) != *side {
                    crossings.push(*side);
                }
            }
        });
        let batches = crossings.chunk_by(|a, b| a == b).count();
        println!("{count} walkers: {} s, {batches} batches", walk.seconds);
        assert!(crossings.len() == usize::from(count) && batches <= 4, "{crossings:?}");
    }
}

#[test]
fn one_who_waits_stands_clear_and_is_not_kept_by_an_endless_stream() {
    let mesh = passage(0.3, 0.9);
    let stream = (0..30).map(|i| vec3(-1.5 - 0.8 * (i / 2) as f32, 0.0, (i % 2) as f32 - 0.5));
    let trips = stream.map(|start| (start, start + Vec3::X * 15.5 + Vec3::Z * 4.0));
    let mut walk = Walk::between(&mesh, [(EAST, WEST + Vec3::Z * 3.0)].into_iter().chain(trips));
    while walk.position(0).x > 0.0 {
        walk.tick(&open);
        let is_clear = !walk.walkers[0].is_giving_way() || walk.position(0).length() > 1.2;
        assert!(is_clear && walk.seconds < 12.0, "{} at {} s", walk.position(0), walk.seconds);
    }
    assert!((1..31).filter(|&it| walk.position(it).x < 0.0).count() > 8);
}

#[test]
fn an_idler_in_a_corridor_steps_aside_and_returns() {
    for (width, furthest) in [(1.3, 1.0), (1.5, 0.7), (0.9, 5.5)] {
        let mesh = passage(8.0, width);
        let mut walk = Walk::between(&mesh, [(Vec3::ZERO, Vec3::ZERO), (WEST * 2.0, EAST * 2.0)]);
        walk.finish(16.0, |walk| {
            assert!(walk.closest_pair() > APART);
            assert!(walk.position(0).length() < furthest, "{width}: {}", walk.position(0));
        });
        walk.run_for(7.0, &open);
        assert!(walk.position(0).length() < 0.05, "{width}: {}", walk.position(0));
        assert_eq!(walk.progress[0], Progress::Idle);
    }
}

#[test]
fn of_two_who_meet_in_a_corridor_the_one_nearer_a_way_out_backs_off() {
    let mesh = passage(12.0, 0.9);
    let trips = [(Vec3::X * -5.0, Vec3::X * 9.0), (Vec3::X * -2.0, Vec3::X * -9.0)];
    let mut walk = Walk::between(&mesh, trips);
    walk.finish(20.0, |walk| assert!(walk.closest_pair() > APART && walk.position(1).x < -1.9));
}

#[test]
fn one_in_a_dead_end_is_let_out() {
    let stage = wall(Stage::floor(30.0), Quat::IDENTITY, (0.0, 8.0), &[(0.0, 0.9)]);
    let mesh = stage.with_box(vec3(4.0, 1.5, 0.0), vec3(0.3, 3.0, 2.0)).bake();
    let (inward, outward) = ((Vec3::X * -2.0, Vec3::X * 3.3), (Vec3::X * 3.0, Vec3::X * -8.0));
    for trips in [[inward, outward], [outward, inward]] {
        let mut walk = Walk::between(&mesh, trips);
        walk.finish(25.0, |walk| assert!(walk.closest_pair() > APART));
    }
}

/// A level with something narrow between its two halves, the metres from the middle at which each
/// half starts, and the height of the second.
fn bottleneck(kind: u64, turn: Quat, random: &mut Pcg32) -> (Stage, f32, f32) {
    let floor = Stage::floor(40.0);
    let widest = if random.random_bool(0.7) { 1.2 } else { 2.0 };
    let width = random.random_range(0.85..widest);
    let length = random.random_range(2.0..8.0);
    match kind {
        0 => (wall(floor, turn, (0.0, 0.3), &[(0.0, width)]), 0.0, 0.0),
        1 => (wall(floor, turn, (0.0, length), &[(0.0, width)]), length / 2.0, 0.0),
        2 => {
            let mut stage =
                floor.with_turned_box(turn * vec3(7.0, 1.5, 0.0), vec3(14.0, 3.0, 16.0), turn);
            let (from, to) = (turn * vec3(-0.5, 0.0, 0.0), turn * vec3(0.5, 3.0, 0.0));
            stage.links.push(Link { from, to, two_way: true });
            (stage, 0.5, 3.0)
        }
        3 => {
            let gaps = [(-length / 4.0 - 0.6, width), (length / 4.0 + 0.6, width)];
            (wall(floor, turn, (0.0, 0.3), &gaps), 0.0, 0.0)
        }
        _ => {
            let first = wall(floor, turn, (-length / 2.0, 0.3), &[(0.0, width)]);
            let gap = [(random.random_range(-1.0..1.0), width)];
            let mut stage = wall(first, turn, (length / 2.0, 0.3), &gap);
            for z in [-2.2, 2.2] {
                stage =
                    stage.with_turned_box(turn * vec3(0.0, 1.5, z), vec3(length, 3.0, 0.3), turn);
            }
            (stage, length / 2.0, 0.0)
        }
    }
}

/// `NAV_SEEDS=1000` is the long run.
#[test]
fn no_crowd_deadlocks_at_doors_corridors_ladders_or_pairs_of_doors() {
    assert_all_get_through((0..seeds(20)).flat_map(|seed| [(seed, false), (seed, true)]));
}

/// The one failure of the long run.
#[test]
#[should_panic(expected = "seed 581, true")]
fn known_fault_a_coasting_crowd_is_late_through_a_corridor() {
    assert_all_get_through([(581, true)]);
}

/// Each crowd is a seed, and whether its walkers coast.
fn assert_all_get_through(crowds: impl IntoIterator<Item = (u64, bool)>) {
    let mut faults = Vec::new();
    let (mut slowest, mut least) = (0.0_f32, f32::MAX);
    for (seed, coasts) in crowds {
        let random = &mut Pcg32::seed_from_u64(seed);
        let turn = Quat::from_rotation_y(random.random_range(-1.0..1.0_f32).max(0.0));
        let (stage, start, height) = bottleneck(seed % 5, turn, random);
        let mesh = stage.bake();
        let places = |side: f32, near: f32, random: &mut Pcg32| {
            let at =
                |i: u8| vec3(side * (start + near + f32::from(i / 7)), 0.0, f32::from(i % 7) - 3.0);
            let mut all: Vec<_> =
                (0..28).map(|i| turn * at(i).with_y(height * side.max(0.0))).collect();
            all.shuffle(random);
            all
        };
        let mut trips = Vec::new();
        for side in [-1.0, 1.0] {
            let (starts, goals) = (places(side, 1.0, random), places(-side, 4.0, random));
            trips.extend(starts.into_iter().zip(goals).take(random.random_range(1..=12)));
        }
        let mut walk = Walk::between(&mesh, trips.iter().copied()).coasting(coasts);
        let (mut closest, limit) = (f32::MAX, 30.0 + 3.0 * trips.len() as f32);
        while walk.arrived.contains(&false) && walk.seconds < limit {
            walk.tick(&open);
            closest = closest.min(walk.closest_pair());
        }
        let is_over = |walker: usize| {
            (turn.inverse() * walk.position(walker)).x * (turn.inverse() * trips[walker].1).x > 0.0
        };
        if walk.arrived.contains(&false) || closest < APART || !(0..trips.len()).all(is_over) {
            let late = (0..trips.len()).filter(|&it| !walk.arrived[it]);
            let late: Vec<_> =
                late.map(|it| format!("{it}{:.1}", walk.position(it))).take(4).collect();
            faults.push(format!(
                "seed {seed}, {coasts}: {closest} m apart, and late: {}",
                late.join(" ")
            ));
        }
        (slowest, least) = (slowest.max(walk.seconds), least.min(closest));
    }
    println!("the slowest took {slowest} s; none came closer than {least} m");
    assert!(faults.is_empty(), "{}\n{}", faults.len(), faults.join("\n"));
}
