//! `npc-senses`: checks defs, levels and scenarios, runs and audits scenarios, bakes navmeshes,
//! answers path queries, and helps in an editor.

mod audit;
mod bake;
mod check;
mod lsp;
mod output;
mod path;
mod run;
mod schemas;
mod svg;

use std::{error::Error, io, process::ExitCode};

use clap::Parser;

/// Anything that ends a command with status 1.
type Failure = Box<dyn Error>;

/// Tools for bevy_npc_senses.
///
/// Exit status: 0 fine, 1 the input is wrong or an expectation failed, 2 wrong usage.
#[derive(Parser)]
#[command(name = "npc-senses", version)]
enum Command {
    /// Validate defs, levels and scenarios
    Check(check::Args),
    /// Run a scenario headless, and tell what happened
    Run(run::Args),
    /// Bake a level, and answer path queries from standard input, `x y z x y z` a line
    Path(path::Args),
    /// Bake a level into a file, which a game loads as an asset and `path` reads
    Bake(bake::Args),
    /// List what is wrong with a level and its cast, and look for a way through it unseen
    Audit(audit::Args),
    /// Be a language server for def, level and scenario files, on standard input and output
    Lsp(lsp::Args),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Check(args) => check::check(&args),
        Command::Run(args) => run::run(&args),
        Command::Path(args) => path::answer(&args),
        Command::Bake(args) => bake::bake(&args),
        Command::Audit(args) => audit::audit(&args),
        Command::Lsp(args) => lsp::serve(&args),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        // The reader has seen enough, as with `| head`.
        Err(error)
            if error
                .downcast_ref::<io::Error>()
                .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

/// A parser for a number in a range. Clap's own ranges are for integers only.
fn number_in(range: std::ops::RangeInclusive<f64>) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        text.parse()
            .ok()
            .filter(|number| range.contains(number))
            .ok_or_else(|| format!("expected a number from {} to {}", range.start(), range.end()))
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Physics {
    Rapier,
    Avian,
}

impl From<Physics> for bevy_npc_senses::walls::PhysicsEngine {
    fn from(physics: Physics) -> Self {
        match physics {
            Physics::Rapier => Self::Rapier,
            Physics::Avian => Self::Avian,
        }
    }
}
