//! The view from the player's eye.

use bevy::{
    core_pipeline::{prepass::DepthPrepass, tonemapping::Tonemapping},
    prelude::*,
    render::renderer::RenderAdapterInfo,
};

use super::Placed;
use crate::kit::{Intent, Options, Player};

/// On the camera.
#[derive(Component, Clone, Debug)]
pub struct Lens {
    /// The field of view from top to bottom. The mouse turns more slowly as it narrows.
    pub degrees: f32,
    /// The player's eye on the last two ticks.
    eyes: [Vec3; 2],
}

impl Lens {
    /// The field of view with no zoom.
    pub const WIDE: f32 = 62.0;
}

pub(super) fn plugin(app: &mut App) {
    app.add_systems(PreStartup, spawn)
        .add_systems(FixedLast, note_eye)
        .add_systems(PostUpdate, place.in_set(Placed));
}

fn spawn(adapter: Res<RenderAdapterInfo>, options: Res<Options>, mut commands: Commands) {
    // Smooth edges cost a software renderer most of its frame rate. Bevy does not export the type.
    let software = format!("{:?}", adapter.device_type) == "Cpu";
    commands.spawn((
        Camera3d::default(),
        Projection::from(PerspectiveProjection { near: 0.05, ..default() }),
        Tonemapping::None,
        DepthPrepass,
        if software && options.screenshot.is_none() { Msaa::Off } else { Msaa::Sample4 },
        Lens { degrees: Lens::WIDE, eyes: default() },
    ));
}

fn note_eye(player: Single<&Player>, mut lens: Single<&mut Lens>) {
    lens.eyes = [lens.eyes[1], player.eye()];
}

fn place(
    player: Single<&Player>,
    camera: Single<(&Lens, &mut Transform, &mut Projection)>,
    (intent, time): (Res<Intent>, Res<Time<Fixed>>),
) {
    let (lens, mut transform, mut projection) = camera.into_inner();
    transform.translation = super::follow::between(lens.eyes[0], player.eye(), &time);
    transform.rotation = intent.rotation();
    if let Projection::Perspective(perspective) = &mut *projection {
        perspective.fov = lens.degrees.to_radians();
    }
}
