//! Draws what the inspector's panel says: rays and what blocks them, sounds' routes and memories.

use bevy::{color::palettes::tailwind, prelude::*};

use super::{
    DebugView,
    inspector::Inspection,
    shapes::{LIFT, alertness, alertness_color, ring, sight_zone},
};
use crate::{
    defs::Defs,
    physics::Bodies,
    senses::{Eye, Memory, Perceiver, PerceiverDef},
    sim::{Pose, Poses},
    walls::SightLine,
    why::{Verdict, Why},
};

const CLEAR: Srgba = tailwind::GREEN_300;
const BLOCKED: Srgba = tailwind::RED_500;
const HEARD: Srgba = tailwind::ORANGE_400;
/// Routes along the floor are drawn at this height, above paths and the navmesh.
const ROUTE_LIFT: Vec3 = Vec3::new(0.0, 0.3, 0.0);

pub(super) fn draw(
    characters: Query<(&Pose, Option<(&Eye, &Perceiver, &Memory)>)>,
    bodies: Bodies,
    (why, poses, defs): (Why, Poses, Res<Defs>),
    (view, inspection): (Res<DebugView>, Res<Inspection>),
    mut gizmos: Gizmos,
) {
    let Some(shown) = view.shown else { return };
    let (Ok((pose, senses)), Some(account)) =
        (characters.get(shown), inspection.accounts.get(&shown))
    else {
        return;
    };
    for radius in [0.7, 0.8] {
        ring(&mut gizmos, pose.position(), radius, Color::WHITE);
    }
    let Some((eye, perceiver, memory)) = senses else { return };
    for zone in &defs.of::<PerceiverDef>().get(perceiver.def).zones {
        sight_zone(&mut gizmos, zone, eye, alertness_color(alertness(memory)));
    }
    for known in memory.iter().filter(|known| !known.visible) {
        let color = alertness_color(known.alertness);
        ring(&mut gizmos, known.position, 0.4, color);
        gizmos.line(known.position, known.aim, color);
        gizmos.ray(known.position + LIFT, known.velocity, color);
    }

    let (targets, notes) = account.subjects();
    let mut blockers = Vec::new();
    for subject in targets.iter().copied().chain(notes.iter().map(|note| note.point.entity)) {
        for (sample, line) in why.sight_lines(shown, subject) {
            let color = match line {
                SightLine::Clear(clarity) => BLOCKED.mix(&CLEAR, clarity),
                SightLine::Blocked(by) => {
                    blockers.push(by);
                    BLOCKED
                }
            };
            gizmos.line(eye.position(), sample, color);
        }
    }
    for note in notes {
        if let Some(route) = inspection.routes.get(&note.point.entity) {
            gizmos.linestrip(route.iter().map(|corner| *corner + ROUTE_LIFT), HEARD);
        }
        if let Verdict::SoundStopped { by } = note.verdict {
            blockers.push(by);
        }
        if matches!(note.verdict, Verdict::SoundStopped { .. } | Verdict::Muffled { .. }) {
            gizmos.line_gradient(note.position + LIFT, eye.position(), HEARD, BLOCKED);
        }
        gizmos.cross(note.position + LIFT, 0.3, if note.noticed { CLEAR } else { BLOCKED });
    }
    for blocker in blockers {
        if let Some((bounds, pose)) = bodies.bounds(blocker).zip(poses.of(blocker)) {
            outline(&mut gizmos, bounds, pose);
        }
    }
}

/// A box just outside a collider.
fn outline(gizmos: &mut Gizmos, (center, size): (Vec3, Vec3), pose: Transform) {
    const GAP: f32 = 0.06;
    let scale = (size * pose.scale).abs() + GAP;
    gizmos.cube(pose.with_translation(pose * center).with_scale(scale), BLOCKED);
}
