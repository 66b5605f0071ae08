//! `--at` and `--screenshot`.

use bevy::{
    prelude::*,
    render::view::screenshot::{Screenshot, ScreenshotCaptured},
};

use super::Lens;
use crate::kit::{Options, Round, round::Brake};

/// Frames for models, text and shadows to reach the screen.
const SETTLING: u32 = 4;
/// Seconds into the round at which a screenshot is taken without `--at`.
const USUAL_TIME: f32 = 0.5;

pub(super) fn plugin(app: &mut App) {
    let options = app.world().resource::<Options>();
    let stop_at = options.screenshot.as_ref().map(|_| options.at.unwrap_or(USUAL_TIME));
    app.insert_resource(Brake { stop_at, skip_to: stop_at.or(options.at), ..default() });
    if stop_at.is_some() {
        app.add_systems(Update, shoot);
    }
}

fn shoot(
    (round, brake): (Res<Round>, Res<Brake>),
    mut camera: Single<&mut Camera, With<Lens>>,
    mut frames: Local<u32>,
    mut commands: Commands,
) {
    *frames += u32::from(brake.holds(&round));
    // Nobody sees the other frames, and in software each takes seconds.
    camera.is_active = (1..=SETTLING).contains(&*frames);
    if *frames == SETTLING {
        commands.spawn(Screenshot::primary_window()).observe(save);
    }
}

/// Bevy's own saver only logs a failure, and the exit status should tell of it.
fn save(shot: On<ScreenshotCaptured>, options: Res<Options>, mut exit: MessageWriter<AppExit>) {
    let Some(path) = &options.screenshot else { return };
    let write = || -> Result<(), Box<dyn std::error::Error>> {
        Ok(shot.image.clone().try_into_dynamic()?.to_rgb8().save(path)?)
    };
    exit.write(write().map_or_else(
        |error| {
            eprintln!("{}: {error}", path.display());
            AppExit::error()
        },
        |()| AppExit::Success,
    ));
}
