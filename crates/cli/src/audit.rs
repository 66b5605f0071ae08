//! `npc-senses audit`

use std::{
    io::{self, Write},
    path::PathBuf,
};

use bevy::prelude::*;
use bevy_npc_senses::{
    audit::AuditSettings,
    defs::Fault,
    scenario::{Scenario, ScenarioAudit, headless_app},
};
use indicatif::{ProgressBar, ProgressStyle};

use crate::{Failure, number_in, output::Outputs};

#[derive(clap::Args)]
pub struct Args {
    /// A `*.scenario.ron` file
    scenario: PathBuf,
    /// Look for a way for the scenario's `Player` to walk from here unseen
    #[arg(long, value_name = "X,Y,Z", value_parser = place, allow_hyphen_values = true, requires = "to")]
    from: Option<Vec3>,
    /// Where that way ends
    #[arg(long, value_name = "X,Y,Z", value_parser = place, allow_hyphen_values = true, requires = "from")]
    to: Option<Vec3>,
    /// Write the scenario with that walk in its timeline
    #[arg(long, value_name = "FILE", requires = "from")]
    route: Option<PathBuf>,
    /// Write one HTML page, with a map of how much of the time each place is watched
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Seconds of play to watch. A way must end within them
    #[arg(long, default_value_t = AuditSettings::default().seconds.into(), value_parser = number_in(0.0..=86_000.0))]
    seconds: f64,
    /// The most metres a second at which the player walks
    #[arg(long, default_value_t = AuditSettings::default().speed.into(), value_parser = number_in(0.1..=20.0))]
    speed: f64,
    /// Metres between the places that are tried
    #[arg(long, default_value_t = AuditSettings::default().spacing.into(), value_parser = number_in(0.25..=10.0))]
    spacing: f64,
}

fn place(text: &str) -> Result<Vec3, String> {
    let numbers: Option<Vec<f32>> = text.split(',').map(|it| it.trim().parse().ok()).collect();
    let place = numbers.and_then(|it| Some(Vec3::from_array(it.try_into().ok()?)));
    place
        .filter(|it| it.is_finite())
        .ok_or_else(|| "expected three numbers, such as 4,0,-2.5".to_owned())
}

pub fn audit(args: &Args) -> Result<(), Failure> {
    let mut app = headless_app(bevy::tasks::available_parallelism());
    let scenario = Scenario::open(&args.scenario, &mut app.world_mut().resource_mut())?;
    let mut outputs = Outputs::sparing(scenario.files());
    let report = outputs.claim_if_named(&args.report)?;
    let route_output = outputs.claim_if_named(&args.route)?;
    let mut settings = AuditSettings::default();
    (settings.seconds, settings.speed, settings.spacing) =
        (args.seconds as f32, args.speed as f32, args.spacing as f32);
    settings.trip = args.from.zip(args.to);
    let bar = ProgressBar::new(100)
        .with_style(ProgressStyle::with_template("watching {wide_bar} {eta} left")?);
    let route_file = args.route.as_ref().unwrap_or(&args.scenario);
    let audit = ScenarioAudit::of(&scenario, (&settings, route_file), report.is_some(), |share| {
        bar.set_position((share * 100.0) as u64)
    });
    bar.finish_and_clear();
    let (mut audit, mut out) = (audit?, io::stdout());
    if let Some((file, page)) = report.zip(audit.report) {
        file.write(page)?;
    }
    if let (Some(file), Some(Ok((_, text)))) = (route_output, &audit.route) {
        file.write(text)?;
    }
    if audit.mistakes.is_empty() {
        writeln!(out, "No mistakes were found.")?;
    }
    match audit.route {
        Some(Ok((route, _))) => writeln!(out, "{route}")?,
        Some(Err(none)) => audit.mistakes.push(Fault::in_file(args.scenario.display(), none)),
        None => {}
    }
    Ok(audit.mistakes.or(())?)
}
