//! The way of one noise to 200 listeners: one flood, beside a path for each.

use bevy::prelude::*;
use bevy_npc_senses_nav::{Flood, Scratch};

use crate::{
    levels::Level,
    measure::*,
    places::{connected_places, length_from_above, open},
};

const LISTENERS: usize = 200;
const NOISES: usize = 100;
/// Metres, as for the built-in firecracker.
const RADIUS: f32 = 25.0;

pub fn run(Level { name, mesh, .. }: &Level) -> Result {
    let places = connected_places(mesh, 100_000, 2);
    let (mut flood, mut scratch) = (Flood::default(), Scratch::default());
    let (mut ours, mut theirs) = (0.0, 0.0);
    for &source in &places[..NOISES] {
        let in_range = places.iter().filter(|it| it.position.distance(source.position) < RADIUS);
        let listeners: Vec<_> = in_range.take(LISTENERS).copied().collect();
        let (reached, flooding) = timed(|| {
            mesh.flood(&mut flood, source, RADIUS, &open);
            listeners.iter().map(|&it| flood.reach(mesh, it)).collect::<Vec<_>>()
        });
        let (paths, pathing) = timed(|| {
            listeners
                .iter()
                .map(|&it| mesh.find_path(&mut scratch, source, it, &open))
                .collect::<Vec<_>>()
        });
        let agree =
            reached.iter().zip(paths.iter().map(length_from_above)).all(|(reach, length)| {
                (reach.map_or(RADIUS, |reach| reach.distance) - length.min(RADIUS)).abs() < 0.05
            });
        require(agree, "a flood and a path differ in length")?;
        (ours, theirs) = (ours + flooding / NOISES as f64, theirs + pathing / NOISES as f64);
    }
    compare(&format!("One noise, {name}"), ours, "a path for each listener", theirs);
    Ok(())
}
