//! Timing, and telling what was found.

use std::time::Instant;

use bevy::{
    diagnostic::{DiagnosticPath, DiagnosticsStore},
    prelude::*,
};
use bevy_npc_senses::{
    diagnostics::NpcDiagnosticsPlugin, prelude::*, scenario::headless_app_on, walls::PhysicsEngine,
};

use crate::town::{self, Town};

/// Seconds in a tick.
pub const TICK: f32 = 1.0 / 64.0;

/// The result, and the milliseconds that it took.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (std::hint::black_box(work()), start.elapsed().as_secs_f64() * 1e3)
}

/// The value that this share of the samples does not exceed.
pub fn quantile(samples: &[f64], share: f64) -> f64 {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[((sorted.len() as f64 * share).ceil() as usize).max(1) - 1]
}

pub fn median(samples: &[f64]) -> f64 {
    quantile(samples, 0.5)
}

pub fn mean(samples: &[f64]) -> f64 {
    samples.iter().sum::<f64>() / samples.len() as f64
}

/// What the whole process has allocated and not freed.
pub fn heap_bytes() -> f64 {
    let stats = crate::HEAP.stats();
    stats.bytes_allocated as f64 - stats.bytes_deallocated as f64
}

/// Prints one pair of times, in milliseconds.
pub fn compare(work: &str, ours: f64, peer: &str, theirs: f64) {
    println!("{work}: {ours:.4} ms; {peer}: {theirs:.4} ms; {:.2} times as fast", theirs / ours);
}

/// A time means nothing if the answers differ.
pub fn require(agreed: bool, otherwise: &str) -> Result {
    if agreed { Ok(()) } else { Err(otherwise.into()) }
}

/// An app with the town baked, and nobody in it.
pub fn empty_town(population: usize) -> Result<App> {
    empty_town_on(PhysicsEngine::Rapier, population)
}

/// The same, on this engine.
pub fn empty_town_on(engine: PhysicsEngine, population: usize) -> Result<App> {
    let mut app = headless_app_on(engine, 1);
    let town = Town::for_population(population, 1);
    app.add_plugins(NpcDiagnosticsPlugin::default());
    app.world_mut().resource_mut::<Defs>().load("town", town::DEFS)?;
    if engine == PhysicsEngine::Avian {
        use avian3d::prelude::*;
        for &(center, Vec3 { x, y, z }) in &town.boxes {
            let body = (RigidBody::Static, Collider::cuboid(x, y, z));
            app.world_mut().spawn((body, Transform::from_translation(center)));
        }
    } else {
        town.build(&mut app.world_mut().commands());
    }
    app.insert_resource(town).world_mut().flush();
    while !app.world().resource::<Navigation>().is_settled() {
        app.update();
    }
    Ok(app)
}

/// Spawns things in the town.
pub fn settle(app: &mut App, spawn: impl FnOnce(&mut Town, &mut Commands)) {
    let world = app.world_mut();
    world.resource_scope(|world, mut town: Mut<Town>| spawn(&mut town, &mut world.commands()));
    world.flush();
}

/// A diagnostic's value in the last tick.
pub fn latest(app: &App, path: &DiagnosticPath) -> f64 {
    app.world().resource::<DiagnosticsStore>().get(path).and_then(|it| it.value()).unwrap_or(0.0)
}

/// Milliseconds that a stage took in the last tick.
pub fn stage_time(app: &App, stage: NpcStage) -> f64 {
    latest(app, &NpcDiagnosticsPlugin::stage(stage))
}
