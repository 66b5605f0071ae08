//! The overlay: the floor, the points and the characters, with full detail for only a few.

use std::cmp::Reverse;

use bevy::{color::palettes::tailwind, prelude::*};

use super::{
    DebugView, keep_best,
    shapes::{LIFT, alertness, alertness_color, ring, sight_zone},
    viewpoint::Viewpoint,
};
use crate::{
    annotate::{Annotations, Shape, Viewer},
    attention::{Attention, Role},
    defs::Defs,
    faction::{Faction, FactionDef},
    interest::{InterestDef, InterestKind, InterestPoint},
    machine::Activity,
    navigation::{NavAgent, Navigation},
    senses::{Alertness, Eye, Memory, Perceiver, PerceiverDef},
    sim::Pose,
};

/// Metres above the feet at which a state is written.
const LABEL_HEIGHT: f32 = 2.6;
/// The height of its letters for each metre ahead of the camera, which keeps them one size on screen.
const LABEL_SIZE: f32 = 0.012;
/// About how many letter heights wide a short text is.
const TEXT_WIDTH: f32 = 3.5;

pub(super) fn draw_floor(
    navigation: If<Res<Navigation>>,
    (view, viewpoint): (Res<DebugView>, Viewpoint),
    mut gizmos: Gizmos,
) {
    let remoteness = viewpoint.remoteness();
    let mut edges: Vec<_> = navigation.mesh().iter().flat_map(|mesh| mesh.walls()).collect();
    keep_best(&mut edges, view.most_edges, |edge| remoteness(edge.a.midpoint(edge.b)));
    for edge in edges {
        gizmos.line(edge.a + LIFT, edge.b + LIFT, tailwind::SKY_400.with_alpha(0.5));
    }
}

pub(super) fn ask(view: Res<DebugView>, viewpoint: Viewpoint) -> Annotations {
    let position = viewpoint.transform().translation;
    let viewer = Viewer { position, inspected: view.shown(), most_drawn: view.most_drawn };
    Annotations { shapes: Some(Vec::new()), viewer: Some(viewer), ..default() }
}

pub(super) fn draw_annotations(
    In(notes): In<Annotations>,
    viewpoint: Viewpoint,
    mut gizmos: Gizmos,
) {
    let (camera, mut written) = (viewpoint.transform(), Vec::<Vec3>::new());
    for (shape, color) in notes.shapes.into_iter().flatten() {
        let color = Srgba::from_u8_array(color);
        match shape {
            Shape::Ring(center, radius) => ring(&mut gizmos, center, radius, color),
            Shape::Line(from, to) => gizmos.line(from + LIFT, to + LIFT, color),
            Shape::Text(at, text) => {
                let (way, distance) = (at - camera.translation).normalize_and_length();
                if written.iter().all(|other| other.distance(way) > TEXT_WIDTH * LABEL_SIZE) {
                    let place = Isometry3d::new(at, camera.rotation);
                    gizmos.text(place, &text, LABEL_SIZE * distance, Vec2::ZERO, color);
                    written.push(way);
                }
            }
        }
    }
}

pub(super) fn draw_points(
    points: Query<&InterestPoint>,
    (defs, view, viewpoint): (Res<Defs>, Res<DebugView>, Viewpoint),
    mut gizmos: Gizmos,
) {
    let remoteness = viewpoint.remoteness();
    let mut points: Vec<_> = points.iter().filter(|point| point.is_live()).collect();
    keep_best(&mut points, view.most_drawn, |point| remoteness(point.position()));
    points.sort_unstable_by_key(|point| (point.incident(), point.def(), Reverse(point.who())));
    for trail in points.chunk_by(|a, b| a.incident() == b.incident() && a.def() == b.def()) {
        let (newest, def) = (trail[0], defs.of::<InterestDef>().get(trail[0].def()));
        let color = match def.kind {
            InterestKind::Noise => tailwind::ORANGE_400,
            InterestKind::Smell => tailwind::LIME_400,
            InterestKind::Visual => tailwind::VIOLET_400,
        };
        for point in trail {
            gizmos.cross(point.origin(def), 0.25, color);
        }
        if newest.is_public() {
            ring(&mut gizmos, newest.position(), newest.radius(def), color.with_alpha(0.6));
        }
    }
}

pub(super) fn draw_characters(
    characters: Query<(&Pose, Option<&NavAgent>, Option<&Attention>, Option<&Activity>)>,
    senses: Query<(&Eye, &Perceiver, &Memory, &Faction)>,
    (defs, view, viewpoint): (Res<Defs>, Res<DebugView>, Viewpoint),
    mut gizmos: Gizmos,
) {
    let (camera, remoteness) = (viewpoint.transform(), viewpoint.remoteness());
    // A sheep has eyes, but nobody to look out for.
    let lookout = |pose: &Pose| {
        let (eye, perceiver, memory, faction) = senses.get(pose.who().entity).ok()?;
        let def = defs.of::<PerceiverDef>().get(perceiver.def);
        let has_enemies = !defs.of::<FactionDef>().get(faction.0).hostile.is_empty();
        (has_enemies || def.sees_neutrals || def.sees_friends)
            .then(|| (eye, def, alertness(memory)))
    };
    let mut characters: Vec<_> = characters.iter().filter(|(pose, ..)| pose.is_up()).collect();
    keep_best(&mut characters, view.most_drawn, |(pose, _, attention, _)| {
        let alertness = lookout(pose).map(|(.., alertness)| alertness);
        let busy = alertness > Some(Alertness::Unaware)
            || attention.is_some_and(|attention| attention.role().is_some());
        (!busy, alertness.is_none(), remoteness(pose.position()))
    });
    for (rank, (pose, agent, attention, activity)) in characters.into_iter().enumerate() {
        let (feet, detailed) = (pose.position(), rank < view.most_detailed);
        if let Some(agent) = agent {
            let corners = [feet].into_iter().chain(agent.path()).map(|corner| corner + LIFT);
            gizmos.linestrip(corners, Color::WHITE.with_alpha(if detailed { 0.9 } else { 0.25 }));
        }
        if let Some((role, task)) = attention.and_then(|mind| mind.role().zip(mind.task())) {
            let color = match role {
                Role::Investigator => tailwind::AMBER_300,
                Role::Overwatch => tailwind::CYAN_300,
            };
            ring(&mut gizmos, feet, 0.6, color);
            gizmos.arrow(feet + Vec3::Y, task.position + LIFT, color).with_tip_length(0.3);
        }
        if !detailed {
            continue;
        }
        if let Some((eye, def, alertness)) = lookout(pose) {
            let color = alertness_color(alertness).with_alpha(0.45);
            def.zones.iter().for_each(|zone| sight_zone(&mut gizmos, zone, eye, color));
        }
        let states: Vec<_> = activity
            .iter()
            .flat_map(|all| all.labels())
            .map(|label| label.state.as_str())
            .collect();
        let above = Isometry3d::new(feet + Vec3::Y * LABEL_HEIGHT, camera.rotation);
        let size = LABEL_SIZE * (feet - camera.translation).dot(*camera.forward()).max(0.0);
        gizmos.text(above, &states.join(", "), size, Vec2::new(0.0, -0.5), Color::WHITE);
    }
}
