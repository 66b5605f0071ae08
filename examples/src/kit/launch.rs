//! The command line, and putting an app together.

use std::{
    panic::{self, AssertUnwindSafe},
    path::{Path, PathBuf},
};

use bevy::{asset::AssetMetaCheck, log::LogPlugin, prelude::*};
use bevy_npc_senses::{defs::DefsPlugin, prelude::*, scenario::JournalPlugin};
use bevy_rapier3d::prelude::{NoUserData, RapierPhysicsPlugin, TimestepMode};
use clap::{Args, FromArgMatches};

use super::{Demo, Game, Layout, host, player, round, view};

/// The flags that every demo takes.
#[derive(Args, Resource, Clone, Debug, Default)]
#[command(about = None, long_about = None)]
pub struct Options {
    /// Let a scripted player play
    #[arg(long)]
    pub autoplay: bool,
    /// Let the scripted player play with no window, as fast as it can, and print what happens
    #[arg(long, conflicts_with_all = ["screenshot", "overlay"])]
    pub headless: bool,
    /// The seed of all randomness
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Save a picture of the game to this PNG file, and exit
    #[arg(long, value_name = "FILE", value_parser = png_path)]
    pub screenshot: Option<PathBuf>,
    /// With --headless, run on this many threads. The game is the same on any number
    #[arg(long, value_name = "N", requires = "headless", value_parser = clap::value_parser!(u8).range(1..))]
    pub threads: Option<u8>,
    /// Skip this far into the round; with --headless, stop there
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub at: Option<f32>,
    /// Start with sight shapes, radii, paths and roles shown
    #[arg(long)]
    pub overlay: bool,
    /// Take defs and levels from this folder instead of the workspace's
    #[arg(long, value_name = "FOLDER")]
    pub assets: Option<PathBuf>,
}

impl Options {
    /// A round with this seed, in which the player stands still.
    pub fn seeded(seed: u64) -> Self {
        Self { seed, ..default() }
    }

    /// Lets the scripted player play.
    pub fn autoplay(self) -> Self {
        Self { autoplay: true, ..self }
    }

    /// The assets folder, whatever the working directory is.
    pub fn assets_folder(&self) -> PathBuf {
        let folder = self.assets.clone().unwrap_or_else(host::usual_assets_folder);
        folder.canonicalize().unwrap_or(folder)
    }

    pub(super) fn asset_plugin(&self) -> AssetPlugin {
        AssetPlugin {
            file_path: self.assets_folder().to_string_lossy().into_owned(),
            // There are none, and a browser would ask for each in vain.
            meta_check: AssetMetaCheck::Never,
            ..default()
        }
    }

    /// The library's defs are in `*.defs.ron`. The demo's own kinds are in `*.rules.ron`, where
    /// `npc-senses check`, which does not know them, does not look.
    fn defs<D: Demo>(&self) -> DefsPlugin {
        host::defs(&self.assets_folder(), &format!("defs/{}", D::NAME))
    }

    pub(super) fn layout<D: Demo>(&self) -> Result<Layout, String> {
        let level = host::level(&self.assets_folder(), &format!("levels/{}.level.ron", D::NAME));
        level.map(Layout).map_err(|fault| fault.to_string())
    }
}

fn seconds(text: &str) -> Result<f32, String> {
    let valid = |seconds: &f32| (0.0..=round::LONGEST).contains(seconds);
    text.parse().ok().filter(valid).ok_or(format!("give a number from 0 to {}", round::LONGEST))
}

fn png_path(text: &str) -> Result<PathBuf, &'static str> {
    let is_png = Path::new(text).extension().is_some_and(|end| end.eq_ignore_ascii_case("png"));
    is_png.then(|| text.into()).ok_or("the name must end in .png")
}

/// For a demo with no flags of its own.
#[derive(Args, Resource, Clone, Debug, Default)]
pub struct NoFlags {}

/// Reads the command line, and plays.
pub fn run<D: Demo>() -> AppExit {
    let command = D::Flags::augment_args(Options::augment_args(clap::Command::new(D::NAME)));
    let Some(matches) = host::read_flags(command.about(D::GOAL).long_about(None)) else {
        return AppExit::error();
    };
    let options = Options::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let flags = D::Flags::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let played = options.layout::<D>().and_then(|layout| match options.headless {
        true => play_headless::<D>(options.autoplay(), flags, layout),
        false => play_in_window::<D>(options, flags, layout),
    });
    played.unwrap_or_else(|message| {
        host::complain(&message);
        AppExit::error()
    })
}

fn play_headless<D: Demo>(
    options: Options,
    flags: D::Flags,
    layout: Layout,
) -> Result<AppExit, String> {
    let seconds = options.at.unwrap_or(round::LONGEST);
    let mut app = App::new();
    app.add_plugins(LogPlugin { level: bevy::log::Level::WARN, ..default() });
    let mut game = Game::<D>::assemble(app, options, flags, layout);
    let faults = game.world().resource::<Defs>().faults();
    if !faults.is_empty() {
        return Err("The defs have faults, so nothing was played.".into());
    }
    game.narrate_until(seconds);
    Ok(AppExit::Success)
}

/// Fails, with `advice` on what to run instead, if there is no display.
pub fn require_display(advice: &str) -> Result<(), String> {
    let needs_x11 = cfg!(all(unix, not(target_os = "macos")));
    if needs_x11 && std::env::var_os("DISPLAY").is_none_or(|display| display.is_empty()) {
        return Err(format!("There is no display to open a window on. {advice}"));
    }
    Ok(())
}

fn play_in_window<D: Demo>(
    options: Options,
    flags: D::Flags,
    layout: Layout,
) -> Result<AppExit, String> {
    let advice = format!(
        "To have the game played and told in the terminal, run: cargo run --example {} -- --headless",
        D::NAME
    );
    require_display(&advice)?;
    let mut app = App::new();
    // Bevy panics if the display does not answer, or if nothing can draw.
    panic::catch_unwind(AssertUnwindSafe(|| view::add_window::<D>(&mut app, &options)))
        .map_err(|_| format!("A window could not be opened on the display. {advice}"))?;
    add_rules::<D>(&mut app, options, flags, layout);
    view::add_visuals::<D>(&mut app);
    #[cfg(target_family = "wasm")]
    app.add_plugins(host::plugin);
    Ok(app.run())
}

/// All that a window and a headless run have in common.
pub(super) fn add_rules<D: Demo>(app: &mut App, options: Options, flags: D::Flags, layout: Layout) {
    let dt = app.world().resource::<Time<Fixed>>().timestep().as_secs_f32();
    let defs = options.defs::<D>();
    app.insert_resource(options)
        .insert_resource(flags)
        .insert_resource(layout)
        .insert_resource(TimestepMode::Fixed { dt, substeps: 1 })
        .add_plugins((
            RapierPhysicsPlugin::<NoUserData>::default().in_fixed_schedule(),
            NpcSensesPlugins::default().set(defs),
            JournalPlugin::default(),
            round::plugin::<D>,
            player::plugin,
        ));
    D::rules(app);
}
