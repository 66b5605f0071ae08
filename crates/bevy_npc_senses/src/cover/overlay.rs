//! Draws the spots, who holds them, and what one seeker makes of each.

use std::f32::consts::FRAC_PI_2;

use bevy::{color::palettes::tailwind, math::FloatOrd, prelude::*};

use super::{CoverFinder, CoverHeight, CoverSeeker};
use crate::{debug::DebugView, navigation::NavAgent, sim::Pose};

/// Metres from the camera within which spots are drawn.
const VIEW_DISTANCE: f32 = 60.0;
/// Metres above the floor, so that lines do not sink into it.
const LIFT: Vec3 = Vec3::new(0.0, 0.05, 0.0);
/// Metres above a spot at which its score is written, clear of low cover.
const SCORE_HEIGHT: f32 = 1.5;
/// The height of letters for each metre from the camera, which keeps them one size on screen.
const LETTER_SIZE: f32 = 0.011;
/// About how many letter heights wide a score is.
const SCORE_WIDTH: f32 = 3.5;

pub(super) fn add_to(app: &mut App) {
    let is_on = |view: Option<Res<DebugView>>| view.is_some_and(|view| view.overlay);
    app.add_systems(Update, draw.run_if(is_on).run_if(resource_exists::<GizmoConfigStore>));
}

fn draw(
    seekers: Query<(&Pose, &NavAgent, &CoverSeeker, NameOrEntity)>,
    cameras: Query<(&Camera, &GlobalTransform), With<Camera3d>>,
    finder: CoverFinder,
    view: Res<DebugView>,
    mut gizmos: Gizmos,
) {
    let active = cameras.iter().filter(|(camera, _)| camera.is_active);
    let Some((_, camera)) = active.min_by_key(|(camera, _)| camera.order) else { return };
    let (eye, rotation) = (camera.translation(), camera.rotation());
    let write = |gizmos: &mut Gizmos, at: Vec3, text: &str, color: Srgba| {
        let size = LETTER_SIZE * at.distance(eye);
        gizmos.text(Isometry3d::new(at, rotation), text, size, Vec2::ZERO, color);
    };

    for spot in finder.spots.within(eye, VIEW_DISTANCE) {
        let color = match spot.height {
            CoverHeight::Low => tailwind::TEAL_300,
            CoverHeight::High => tailwind::INDIGO_300,
        };
        ring(&mut gizmos, spot.position, 0.12, color);
        gizmos.ray(spot.position + LIFT, spot.facing.unwrap_or(Vec3::Y) * 0.3, color);
    }

    let mut askers: Vec<_> =
        seekers.iter().filter(|(_, _, seeker, _)| seeker.request().is_some()).collect();
    askers.sort_by_key(|(pose, ..)| {
        (Some(pose.who().entity) != view.shown(), FloatOrd(pose.position().distance(eye)))
    });
    for (pose, _, seeker, name) in askers.iter().take(view.most_drawn) {
        let Some(cover) = seeker.cover() else { continue };
        let color = tailwind::AMBER_300;
        ring(&mut gizmos, cover.position, 0.4, color);
        gizmos.linestrip([pose.position() + LIFT, cover.position + LIFT, cover.eye], color);
        let label = format!("{name} {:.1}", cover.score);
        write(&mut gizmos, cover.position + Vec3::Y * (SCORE_HEIGHT + 0.6), &label, color);
    }

    // A score depends on who asks, so only one seeker's can be shown.
    if let Some((pose, agent, seeker, _)) = askers.first()
        && let Some(request) = seeker.request()
    {
        let mut written: Vec<Vec3> = Vec::new();
        for cover in finder.ranked(pose, agent, request).iter().take(view.most_drawn) {
            let (top, color) = (cover.position + Vec3::Y * SCORE_HEIGHT, tailwind::GREEN_300);
            gizmos.line(cover.position, top - Vec3::Y * 0.2, color.with_alpha(0.5));
            // Of scores that would overlap on screen, only the best is written.
            let way = (top - eye).normalize_or_zero();
            if written.iter().all(|other| other.distance(way) > SCORE_WIDTH * LETTER_SIZE) {
                write(&mut gizmos, top, &format!("{:.0}", cover.score), color);
                written.push(way);
            }
        }
    }
}

fn ring(gizmos: &mut Gizmos, center: Vec3, radius: f32, color: Srgba) {
    let level = Isometry3d::new(center + LIFT, Quat::from_rotation_x(FRAC_PI_2));
    gizmos.circle(level, radius, color).resolution(10);
}
