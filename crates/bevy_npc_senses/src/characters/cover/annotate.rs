//! Shows the tools the spots, who holds them, and what one seeker makes of each.

use bevy::{math::FloatOrd, prelude::*};

use super::{CoverFinder, CoverHeight, CoverSeeker, CoverStatus};
use crate::{
    annotate::{Annotations, Rgba, coordinates},
    navigation::NavAgent,
    sim::Pose,
};

/// Metres from the camera within which spots are drawn.
const VIEW_DISTANCE: f32 = 60.0;
/// Metres above a spot at which its score is written, clear of low cover.
const SCORE_HEIGHT: f32 = 1.5;
const LOW: Rgba = [94, 234, 212, 255];
const HIGH: Rgba = [165, 180, 252, 255];
const HELD: Rgba = [252, 211, 77, 255];
const SCORED: Rgba = [134, 239, 172, 200];

pub(super) fn describe(seekers: Query<(Entity, &CoverSeeker)>, mut notes: ResMut<Annotations>) {
    for (entity, seeker) in &seekers {
        let request = match seeker.status() {
            CoverStatus::Seeking => "; it is waiting for its turn to choose",
            CoverStatus::NothingFound => "; no spot counted when it last looked",
            CoverStatus::Idle | CoverStatus::Found => "",
        };
        let Some(cover) = seeker.cover() else {
            notes.line(entity, format_args!("Cover: none{request}"));
            continue;
        };
        let (height, place) = (cover.spot.height, coordinates(cover.position));
        notes.line(entity, format_args!("Cover: holds the {height:?} spot at {place}{request}"));
    }
}

pub(super) fn draw(
    seekers: Query<(&Pose, &NavAgent, &CoverSeeker, NameOrEntity)>,
    finder: CoverFinder,
    mut notes: ResMut<Annotations>,
) {
    if !notes.wants_shapes() {
        return;
    }
    let mut askers: Vec<_> =
        seekers.iter().filter(|(_, _, it, _)| it.request().is_some()).collect();
    askers.sort_by_key(|(pose, ..)| pose.id());
    for cover in askers.iter().filter_map(|(_, _, seeker, _)| seeker.cover()) {
        notes.ring(cover.position, 0.4, HELD);
    }
    let Some(viewer) = notes.viewer() else { return };
    for spot in finder.spots.within(viewer.position, VIEW_DISTANCE) {
        let color = if spot.height == CoverHeight::Low { LOW } else { HIGH };
        notes.ring(spot.position, 0.12, color);
        notes.segment(spot.position, spot.position + spot.facing.unwrap_or(Vec3::Y) * 0.3, color);
    }
    askers.sort_by_key(|(pose, ..)| {
        let distance = FloatOrd(pose.position().distance(viewer.position));
        (Some(pose.who().entity) != viewer.inspected, distance)
    });
    for (pose, _, seeker, name) in askers.iter().take(viewer.most_drawn) {
        let Some(cover) = seeker.cover() else { continue };
        notes.segment(pose.position(), cover.position, HELD);
        notes.segment(cover.position, cover.eye, HELD);
        let above = cover.position + Vec3::Y * (SCORE_HEIGHT + 0.6);
        notes.text(above, format_args!("{name} {:.1}", cover.score), HELD);
    }
    // A score depends on who asks, so only one seeker's can be shown.
    if let Some((pose, agent, seeker, _)) = askers.first()
        && let Some(request) = seeker.request()
    {
        for cover in finder.ranked(pose, agent, request).iter().take(viewer.most_drawn) {
            let top = cover.position + Vec3::Y * SCORE_HEIGHT;
            notes.segment(cover.position, top - Vec3::Y * 0.2, SCORED);
            notes.text(top, format_args!("{:.0}", cover.score), SCORED);
        }
    }
}
