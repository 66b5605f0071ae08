//! Gives work to landmass, which runs in a process of its own.

use std::process::{Command, Stdio};

use bevy::prelude::*;
use bevy_npc_senses_nav::Place;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{
    levels::Level,
    measure::TICK,
    peers::weld,
    walking::{SPEED, TICKS},
};

/// The length of each of the level's queries, and the milliseconds for all.
pub fn paths(level: &Level) -> Result<(Vec<Option<f32>>, f64)> {
    ask(level, &level.queries, Value::Null)
}

/// The milliseconds for each tick, and where each agent ended up.
pub fn walk(level: &Level, trips: &[(Place, Place)]) -> Result<(Vec<f64>, Vec<Vec3>)> {
    ask(level, trips, json!({ "ticks": TICKS, "dt": TICK, "speed": SPEED }))
}

fn ask<T: DeserializeOwned>(level: &Level, trips: &[(Place, Place)], walk: Value) -> Result<T> {
    let (vertices, polygons) = weld(&level.mesh, trips[0].0);
    let trips: Vec<_> = trips.iter().map(|(from, to)| (from.position, to.position)).collect();
    let radius = level.mesh.settings().agent_radius;
    let job = json!({ "vertices": vertices, "polygons": polygons, "radius": radius, "trips": trips, "walk": walk });
    let mut peer = Command::new(env!("CARGO"))
        .args(["run", "--release", "--quiet", "--manifest-path"])
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/landmass/Cargo.toml"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    serde_json::to_writer(std::io::BufWriter::new(peer.stdin.take().ok_or("no pipe")?), &job)?;
    let output = peer.wait_with_output()?;
    crate::measure::require(output.status.success(), "landmass failed")?;
    Ok(serde_json::from_slice(&output.stdout)?)
}
