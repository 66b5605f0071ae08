//! Measures the library beside peers. `docs/measurements.md` has the method and the figures.

mod baking;
mod detail;
mod detour;
mod hearing;
mod hiding;
mod landmass;
mod levels;
mod light;
mod lived_in;
mod lone;
mod measure;
mod paths;
#[path = "../../crates/nav/tests/nav/peers.rs"]
mod peers;
#[path = "../../crates/nav/tests/nav/places.rs"]
mod places;
mod plot;
mod sight;
mod ticks;
#[path = "../../examples/src/crowd/town.rs"]
mod town;
mod town_life;
#[path = "../../examples/src/crowd/trouble.rs"]
mod trouble;
mod walking;

use std::{alloc::System, path::PathBuf};

use bevy::prelude::Result;
use clap::{Parser, ValueEnum};
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

use crate::town::Kind;

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Sight,
    Light,
    Hiding,
    Hearing,
    Paths,
    Walking,
    Baking,
    Areas,
    Overlaps,
    Crates,
    Heightfield,
    Lone,
    Detail,
    Town,
    Ticks,
}

/// Measures speed and memory beside peers, and fails if their answers differ from ours.
#[derive(Parser)]
struct Flags {
    /// The parts to run [default: all]
    #[arg(value_enum)]
    parts: Vec<Part>,
    /// A folder with dungeon.obj, maze512-32-9.map and its .scen. Without it, a generated town is used
    #[arg(long, value_name = "DIR")]
    levels: Option<PathBuf>,
    /// Threads for both sides of a pair
    #[arg(long, default_value_t = bevy::tasks::available_parallelism())]
    threads: usize,
    /// The crowds whose ticks are timed
    #[arg(long, value_enum, value_delimiter = ',', default_value = "guards,sheep,gunmen")]
    kinds: Vec<Kind>,
    /// Their sizes
    #[arg(long, value_delimiter = ',', default_value = "100,1000,2000,10000")]
    counts: Vec<usize>,
    /// Time the ticks under Bevy's default executor, which hands each system to another thread
    #[arg(long)]
    default_executor: bool,
    /// Time each crowd this many times, and also give each tick's least time
    #[arg(long, default_value_t = 1)]
    rounds: usize,
    /// Plot the tick times in this SVG file
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
}

fn main() -> Result {
    let flags = Flags::parse();
    let wanted = |part| flags.parts.is_empty() || flags.parts.contains(&part);
    // The first app sets the size of the process's thread pools.
    drop(bevy_npc_senses::scenario::headless_app(flags.threads));
    if wanted(Part::Sight) {
        sight::run()?;
    }
    if wanted(Part::Light) {
        light::run()?;
    }
    if wanted(Part::Hiding) {
        hiding::run()?;
    }
    if [Part::Hearing, Part::Paths, Part::Walking, Part::Baking, Part::Areas]
        .into_iter()
        .any(wanted)
    {
        let levels = levels::read(flags.levels.as_deref())?;
        let parts: [(_, fn(&levels::Level) -> Result); 5] = [
            (Part::Hearing, hearing::run),
            (Part::Paths, paths::run),
            (Part::Walking, walking::run),
            (Part::Baking, baking::run),
            (Part::Areas, lived_in::areas),
        ];
        for (_, run) in parts.into_iter().filter(|(part, _)| wanted(*part)) {
            levels.iter().try_for_each(run)?;
        }
    }
    if wanted(Part::Overlaps) {
        lived_in::overlaps()?;
    }
    if wanted(Part::Crates) {
        lived_in::crates()?;
    }
    if wanted(Part::Heightfield) {
        lived_in::heightfield()?;
    }
    if wanted(Part::Lone) {
        lone::run()?;
    }
    if wanted(Part::Detail) {
        detail::run()?;
    }
    if wanted(Part::Town) {
        town_life::run()?;
    }
    if wanted(Part::Ticks) {
        let runs = ticks::run(&flags.kinds, &flags.counts, flags.default_executor, flags.rounds)?;
        if let Some(file) = flags.plot {
            std::fs::write(file, plot::draw(&runs))?;
        }
    }
    Ok(())
}
