//! `npc-senses bake`

use std::{path::PathBuf, time::Duration};

use bevy_npc_senses::{
    navigation::{
        BakedNavMesh,
        mesh::{BakeSettings, Baker},
    },
    scenario::Level,
};
use indicatif::ProgressBar;

use crate::{Failure, number_in, output::Outputs};

#[derive(clap::Args)]
pub struct Args {
    /// A level in RON, an OBJ or glTF mesh, or a Moving AI `.map`
    level: PathBuf,
    /// The `*.navmesh` file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    size: Size,
}

/// The agent that a mesh is for.
#[derive(clap::Args)]
pub struct Size {
    /// The agent's radius, in metres [default: 0.3]
    #[arg(long, value_parser = number_in(0.0..=100.0))]
    radius: Option<f64>,
    /// The agent's height, in metres [default: 1.8]
    #[arg(long, value_parser = number_in(0.1..=100.0))]
    height: Option<f64>,
    /// Which library bakes the tiles [default: the plugin's own default]
    #[arg(long, value_parser = ["oxidized", "rerecast"])]
    baker: Option<String>,
}

impl Size {
    pub fn settings(&self) -> BakeSettings {
        let usual = BakeSettings::default();
        let radius = self.radius.map_or(usual.agent_radius, |it| it as f32);
        let height = self.height.map_or(usual.agent_height, |it| it as f32);
        let mut settings = BakeSettings::for_agent(radius, height);
        if let Some(baker) = &self.baker {
            settings.baker = if baker == "oxidized" { Baker::Oxidized } else { Baker::Rerecast };
        }
        settings
    }

    /// Whether a mesh has each figure that was asked for.
    pub fn fits(&self, baked: &BakeSettings) -> bool {
        let asked = self.settings();
        (self.radius.is_none() || asked.agent_radius == baked.agent_radius)
            && (self.height.is_none() || asked.agent_height == baked.agent_height)
            && (self.baker.is_none() || asked.baker == baked.baker)
    }
}

pub fn bake(args: &Args) -> Result<(), Failure> {
    let level = Level::open(&args.level)?;
    let output = Outputs::sparing(level.files()).claim(&args.output)?;
    let baked = bake_for_game(&level, &args.size)
        .map_err(|error| format!("{}: {error}", args.level.display()))?;
    if baked.meshes().all(|mesh| mesh.is_empty()) {
        let level = args.level.display();
        return Err(
            format!("{level}: there is no ground that an agent of this size can walk on").into()
        );
    }
    output.write(baked.to_bytes())
}

pub fn bake_for_game(level: &Level, size: &Size) -> Result<BakedNavMesh, Failure> {
    let spinner = ProgressBar::new_spinner().with_message("baking");
    spinner.enable_steady_tick(Duration::from_millis(300));
    let baked = level.bake_for_game(&size.settings(), bevy::tasks::available_parallelism());
    spinner.finish_and_clear();
    Ok(baked?)
}
