//! Path queries on one thread, beside Detour, landmass and polyanya. Each includes finding both ends.

use bevy::prelude::*;
use bevy_npc_senses_nav::Scratch;

use crate::{
    detour, landmass,
    levels::{Level, bake},
    measure::*,
    peers::{polyanya_length, polyanya_mesh},
    places::{length_from_above, open},
};

pub fn run(level @ Level { name, queries, .. }: &Level) -> Result {
    // A fresh mesh, so that what the search caches in it is paid for here.
    let (mesh, mut scratch) = (bake(&level.shapes)?, Scratch::default());
    let (lengths, ours) = timed(|| {
        let mut length = |from: Vec3, to: Vec3| {
            let (from, to) = mesh.locate(from, 0.1, 1.0).zip(mesh.locate(to, 0.1, 1.0))?;
            let path = mesh.find_path(&mut scratch, from, to, &open);
            path.complete.then(|| length_from_above(&path))
        };
        queries
            .iter()
            .map(|(from, to)| length(from.position, to.position))
            .collect::<Option<Vec<_>>>()
    });
    let lengths = lengths.ok_or("a path is incomplete")?;

    let reference = polyanya_mesh(&mesh, queries[0].0);
    let polyanya = timed(|| {
        queries.iter().map(|&(from, to)| polyanya_length(&reference, from, to)).collect::<Vec<_>>()
    });
    let count = queries.len() as f64;
    let (landmass, detour) = (landmass::paths(level)?, detour::paths(level)?);
    for (peer, (theirs, time)) in
        [("polyanya", polyanya), ("landmass", landmass), ("Detour", detour)]
    {
        let both: Vec<_> = lengths
            .iter()
            .zip(theirs)
            .filter_map(|(ours, theirs)| Some((*ours, theirs?)))
            .collect();
        let ratio =
            both.iter().map(|it| it.1).sum::<f32>() / both.iter().map(|it| it.0).sum::<f32>();
        let shorter = both.iter().filter(|(ours, theirs)| *theirs < ours * 0.99 - 0.05).count();
        compare(&format!("A path, {name}"), ours / count, peer, time / count);
        println!(
            "  it found {} of {count}, {ratio:.3} times as long in all; {shorter} were shorter",
            both.len()
        );
        require(
            both.len() * 10 >= queries.len() * 9 && ratio > 0.99,
            "a peer's paths differ from ours",
        )?;
    }
    Ok(())
}
