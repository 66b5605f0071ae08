//! Colliders that are a character's body.

use bevy::prelude::*;

use super::{BodyFrame, Pose, Poses, Problems, Simulation};
use crate::physics::Bodies;

/// Seconds between looks for a body that has come late.
const INTERVAL: f32 = 0.5;
/// Metres that a body may reach below its feet without that being a mistake.
const SUNK: f32 = 0.5;

/// On the capsule or controller that a character is a descendant of. Its colliders count as that
/// character's own.
#[derive(Component, Clone, Copy, Debug)]
pub(crate) struct Carries(pub Entity);

pub(super) fn find_carriers(
    characters: Query<(&Pose, Ref<ChildOf>)>,
    carriers: Query<(Entity, &Carries)>,
    (parents, any_character): (Query<&ChildOf>, Query<(), With<Pose>>),
    (bodies, sim): (Bodies, Res<Simulation>),
    mut commands: Commands,
) {
    for (carrier, &Carries(character)) in &carriers {
        if parents.iter_ancestors(character).all(|above| above != carrier) {
            commands.entity(carrier).try_remove::<Carries>();
        }
    }
    for (pose, parent) in &characters {
        let character = pose.who().entity;
        if (parent.is_changed() || sim.every(INTERVAL, pose.id()))
            && let Some(carrier) =
                parents.iter_ancestors(character).find(|it| bodies.is_figure(*it))
            && !carriers.contains(carrier)
            && !any_character.contains(carrier)
        {
            commands.entity(carrier).try_insert(Carries(character));
        }
    }
}

pub(super) fn check_feet(
    characters: Query<(&Pose, Option<&Name>), Without<BodyFrame>>,
    carriers: Query<&Carries>,
    (bodies, poses, problems): (Bodies, Poses, Res<Problems>),
) {
    for body in bodies.reshaped().filter(|body| bodies.is_figure(*body)) {
        let character = carriers.get(body).map_or(body, |carries| carries.0);
        let (Ok((pose, name)), Some(placed), Some((center, size))) =
            (characters.get(character), poses.of(body), bodies.bounds(body))
        else {
            continue;
        };
        let sunk = pose.position().y - (placed * (center - Vec3::Y * size.y / 2.0)).y;
        if sunk > SUNK {
            problems.report_once("sunken body", || format!(
                "the collider of {} reaches {sunk:.2} m below its origin, which is taken for its feet: \
                 give it `BodyFrame::centered({:.2})`",
                Problems::name(character, name),
                2.0 * sunk,
            ));
        }
    }
}
