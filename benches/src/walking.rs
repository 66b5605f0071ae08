//! 2,000 agents who walk and avoid each other, on one thread, beside DetourCrowd and landmass.

use bevy::prelude::*;
use bevy_npc_senses::sim::Budgets;
use bevy_npc_senses_nav::{Crowd, Progress, Scratch, Walker};

use crate::{
    detour, landmass,
    levels::Level,
    measure::*,
    places::{connected_places, open},
};

const AGENTS: usize = 2000;
pub const TICKS: usize = 320;
/// Metres a second.
pub const SPEED: f32 = 1.5;

pub fn run(level @ Level { name, mesh, .. }: &Level) -> Result {
    let ends = connected_places(mesh, 2 * AGENTS, 3);
    let trips: Vec<_> = ends.chunks_exact(2).map(|pair| (pair[0], pair[1])).collect();
    let (radius, height) = (mesh.settings().agent_radius, mesh.settings().agent_height);
    let mut walkers: Vec<_> =
        (0..).zip(&trips).map(|(id, (start, _))| Walker::new(id, radius, height, *start)).collect();
    let (mut crowd, mut scratch) = (Crowd::default(), Scratch::default());
    crowd.allow_coasting(Some(Budgets::default().top_speed));
    let mut tick = |is_first: bool| {
        crowd.gather(&walkers, []);
        for (walker, (_, goal)) in walkers.iter_mut().zip(&trips) {
            if is_first || walker.step(mesh, &crowd, &open, SPEED, TICK) == Progress::OffPath {
                walker.follow(mesh.find_path(&mut scratch, walker.place(), *goal, &open), 0.0);
            }
        }
    };
    let ours: Vec<_> = (0..TICKS).map(|index| timed(|| tick(index == 0)).1).collect();

    let mut way_left = |from: Vec3, goal| {
        Some(mesh.find_path(&mut scratch, mesh.locate(from, 2.0, 2.0)?, goal, &open).length)
    };
    let mut outcome = |ends: &[Vec3]| {
        let gains = trips.iter().zip(ends).filter_map(|(&(start, goal), &end)| {
            Some(way_left(start.position, goal)? - way_left(end, goal)?)
        });
        let overlaps = |(index, a): (usize, &Vec3)| {
            ends[..index].iter().filter(|b| a.distance(**b) < 0.9 * 2.0 * radius).count()
        };
        let (gained, pairs) = (gains.sum::<f32>(), ends.iter().enumerate().map(overlaps));
        (gained / trips.len() as f32, pairs.sum::<usize>())
    };
    let ends: Vec<_> = walkers.iter().map(|walker| walker.place().position).collect();
    let (gained, pairs) = outcome(&ends);
    let waiting = walkers.iter().filter(|walker| walker.is_giving_way()).count();
    println!("{waiting} of {AGENTS} are queueing or making room at the end, {name}");
    let (landmass, detour) = (landmass::walk(level, &trips)?, detour::walk(level, &trips)?);
    for (peer, (theirs, ends)) in [("landmass", landmass), ("DetourCrowd", detour)] {
        compare(&format!("A tick of walking, {name}"), median(&ours), peer, median(&theirs));
        let (they_gained, their_pairs) = outcome(&ends);
        println!("  each came {gained:.2} m nearer its goal, against {they_gained:.2} m");
        println!("  {pairs} pairs overlap at the end, against {their_pairs}");
        // Bodies that pass through each other get further.
        require(
            (gained > 0.5 * they_gained || their_pairs > pairs) && they_gained > 0.5 * gained,
            "the walks differ too much",
        )?;
    }
    Ok(())
}
