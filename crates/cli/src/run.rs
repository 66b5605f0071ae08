//! `npc-senses run`

use std::{
    io::{self, BufWriter, Write},
    path::PathBuf,
    time::Duration,
};

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_npc_senses::{
    scenario::{Event, Happening, Scenario, ScenarioRun, headless_app},
    sim::Problems,
};

use crate::{Failure, number_in};

#[derive(clap::Args)]
pub struct Args {
    /// A `*.scenario.ron` file
    scenario: PathBuf,
    /// Print one JSON object a line, positions included
    #[arg(long)]
    json: bool,
    /// Frames a second. The run is the same at any rate [default: one tick a frame]
    #[arg(long, value_name = "N", value_parser = number_in(1.0..=10_000.0))]
    fps: Option<f64>,
    /// Threads. The run is the same on any number
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..))]
    threads: u8,
    /// Replaces the scenario's own seed
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

#[derive(Resource, Default)]
struct Unprinted(Vec<Happening>);

pub fn run(args: &Args) -> Result<(), Failure> {
    let mut app = headless_app(args.threads.into());
    let mut scenario = Scenario::open(&args.scenario, &mut app.world_mut().resource_mut())?;
    scenario.seed = args.seed.unwrap_or(scenario.seed);
    if let Some(fps) = args.fps {
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(
            fps.recip(),
        )));
    }
    app.add_plugins(scenario).init_resource::<Unprinted>().add_systems(
        FixedLast,
        |mut happenings: MessageReader<Happening>, mut unprinted: ResMut<Unprinted>| {
            unprinted.0.extend(happenings.read().cloned());
        },
    );

    let mut out = BufWriter::new(io::stdout().lock());
    while !app.world().resource::<ScenarioRun>().is_over() {
        app.update();
        for happening in app.world_mut().resource_mut::<Unprinted>().0.drain(..) {
            if args.json {
                writeln!(out, "{}", serde_json::to_string(&happening)?)?;
            } else if !matches!(happening.event, Event::Position { .. }) {
                writeln!(out, "{happening}")?;
            }
        }
    }
    out.flush()?;
    for problem in app.world().resource::<Problems>().messages() {
        eprintln!("{}: warning: {problem}", args.scenario.display());
    }
    Ok(app.world().resource::<ScenarioRun>().failures().clone().or(())?)
}
