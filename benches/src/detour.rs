//! Gives work to Detour, which runs in a process of its own.

use std::{
    io::Write,
    process::{Command, Stdio},
};

use bevy::prelude::*;
use bevy_npc_senses_nav::Place;
use serde::de::DeserializeOwned;

use crate::{
    levels::Level,
    measure::{TICK, require},
    peers::weld,
    walking::{SPEED, TICKS},
};

/// The length of each of the level's queries, and the milliseconds for all.
pub fn paths(level: &Level) -> Result<(Vec<Option<f32>>, f64)> {
    ask(level, &level.queries, 0)
}

/// The milliseconds for each tick, and where each agent ended up.
pub fn walk(level: &Level, trips: &[(Place, Place)]) -> Result<(Vec<f64>, Vec<Vec3>)> {
    ask(level, trips, TICKS)
}

fn ask<T: DeserializeOwned>(level: &Level, trips: &[(Place, Place)], ticks: usize) -> Result<T> {
    let program = std::env::current_exe()?.with_file_name("detour_peer");
    let built = Command::new("c++")
        .args(["-O2", "-std=c++17", concat!(env!("CARGO_MANIFEST_DIR"), "/detour/main.cpp")])
        .args(["-lDetourCrowd", "-lDetour", "-o"])
        .arg(&program)
        .status();
    require(
        built.is_ok_and(|it| it.success()),
        "Detour needs a C++ compiler and its library, which is librecast-dev on Debian",
    )?;
    let (vertices, polygons) = weld(&level.mesh, trips[0].0);
    let ends: Vec<_> = trips.iter().flat_map(|(from, to)| [from.position, to.position]).collect();
    let list = |items: Vec<String>| format!("{} {}", items.len(), items.join(" "));
    let points =
        |all: &[Vec3]| list(all.iter().map(|it| format!("{} {} {}", it.x, it.y, it.z)).collect());
    let polygons = polygons.iter().map(|it| list(it.iter().map(u32::to_string).collect()));
    let (radius, polygons) = (level.mesh.settings().agent_radius, list(polygons.collect()));
    let job = format!(
        "{radius} {} {polygons} {} {ticks} {TICK} {SPEED}\n",
        points(&vertices),
        points(&ends)
    );
    let mut peer = Command::new(program).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    peer.stdin.take().ok_or("no pipe")?.write_all(job.as_bytes())?;
    let output = peer.wait_with_output()?;
    require(output.status.success(), "Detour failed")?;
    Ok(serde_json::from_slice(&output.stdout)?)
}
