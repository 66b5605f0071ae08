//! `npc-senses run`

use std::{
    io::{BufWriter, Write},
    path::PathBuf,
    time::Duration,
};

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_npc_senses::{
    recorder::{Recorder, RecorderPlugin, RecorderSystems},
    scenario::{Happening, JournalEvent, Scenario, ScenarioRun, headless_app_on},
    sim::Problems,
};

use crate::{
    Failure, Physics, number_in,
    output::{self, Outputs},
};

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
    /// The physics engine
    #[arg(long, value_name = "ENGINE", default_value = "rapier")]
    physics: Physics,
    /// Replaces the scenario's own seed
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Write the run as one HTML page: a map, a time slider, and each character's states and reasons
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Instead of the events, print what this actor is doing, knows and notices, and why
    #[arg(long, value_name = "ACTOR", requires = "at", conflicts_with = "json")]
    why: Option<String>,
    /// The time that --why asks about
    #[arg(long, value_name = "SECONDS", requires = "why", value_parser = number_in(0.0..=86_400.0))]
    at: Option<f64>,
}

#[derive(Resource, Default)]
struct Unprinted(Vec<Happening>);

#[derive(Resource)]
struct Answer(String);

pub fn run(args: &Args) -> Result<(), Failure> {
    let mut app = headless_app_on(args.physics.into(), args.threads.into());
    let mut scenario = Scenario::open(&args.scenario, &mut app.world_mut().resource_mut())?;
    let report = Outputs::sparing(scenario.files()).claim_if_named(&args.report)?;
    scenario.warnings().iter().for_each(|warning| eprintln!("{warning}"));
    scenario.seed = args.seed.unwrap_or(scenario.seed);
    if let Some(fps) = args.fps {
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(
            fps.recip(),
        )));
    }
    let question = args.why.clone().zip(args.at);
    if let Some((actor, at)) = question.clone() {
        check_question(&scenario, &actor, at)
            .map_err(|cause| format!("{}: {cause}", args.scenario.display()))?;
        let answer = move |world: &mut World| answer_when_due(world, &actor, at);
        app.add_systems(FixedLast, answer.after(RecorderSystems));
    }
    if question.is_some() || report.is_some() {
        app.add_plugins(RecorderPlugin);
    }
    app.add_plugins(scenario).init_resource::<Unprinted>().add_systems(
        FixedLast,
        |mut happenings: MessageReader<Happening>, mut unprinted: ResMut<Unprinted>| {
            unprinted.0.extend(happenings.read().cloned());
        },
    );

    let mut out = BufWriter::new(output::stdout(report.is_some()));
    while !app.world().resource::<ScenarioRun>().is_over() {
        app.update();
        for happening in app.world_mut().resource_mut::<Unprinted>().0.drain(..) {
            if args.json {
                writeln!(out, "{}", serde_json::to_string(&happening)?)?;
            } else if question.is_none()
                && !matches!(happening.event, JournalEvent::Position { .. })
            {
                writeln!(out, "{happening}")?;
            }
        }
    }
    if let Some(Answer(answer)) = app.world().get_resource() {
        writeln!(out, "{answer}")?;
    }
    out.flush()?;
    if let Some(report) = report {
        report.write(app.world().resource::<Recorder>().to_html())?;
    }
    for problem in app.world().resource::<Problems>().messages() {
        eprintln!("{}: warning: {problem}", args.scenario.display());
    }
    Ok(app.world().resource::<ScenarioRun>().failures().clone().or(())?)
}

fn check_question(scenario: &Scenario, actor: &str, at: f64) -> Result<(), String> {
    if !scenario.actors().any(|name| name == actor) {
        let actors: Vec<_> = scenario.actors().collect();
        return Err(format!(
            "there is no actor called \"{actor}\"; there are {}",
            actors.join(", ")
        ));
    }
    if at > scenario.seconds() {
        return Err(format!(
            "--at {at} is past the end of the run, which lasts {} s",
            scenario.seconds()
        ));
    }
    Ok(())
}

fn answer_when_due(world: &mut World, actor: &str, at: f64) {
    if !world.contains_resource::<Answer>()
        && world.resource::<ScenarioRun>().time().is_some_and(|time| time >= at)
    {
        let answer = world.resource::<Recorder>().why(actor);
        world.insert_resource(Answer(
            answer.unwrap_or_else(|| format!("At {at} s, \"{actor}\" is gone.")),
        ));
    }
}
