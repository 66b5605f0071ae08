//! How steeply the ground rises or falls ahead of a character.

use bevy::prelude::*;

use super::{Gaze, HeadBone, Perceiver, PerceiverDef};
use crate::{
    defs::Defs,
    navigation::{NavAgent, Navigation},
    sim::{Effort, LowDetail, Pose, Simulation, for_each_due},
};

/// The shares of its range of sight at which the ground is tried.
const PROBES: [f32; 4] = [0.125, 0.25, 0.5, 1.0];
/// Metres of height that are a step or a bump, and no slope.
const BUMP: f32 = 0.4;

pub(super) fn look_at_ground(
    mut heads: Query<
        (&Pose, &Perceiver, Option<&NavAgent>, &mut Gaze),
        (Without<HeadBone>, Without<LowDetail>),
    >,
    navigation: If<Res<Navigation>>,
    (defs, sim): (Res<Defs>, Res<Simulation>),
) {
    let (defs, sim) = (defs.of::<PerceiverDef>(), &*sim);
    for_each_due(
        &mut heads,
        Effort::Slight,
        |(pose, perceiver, ..)| sim.every(defs.get(perceiver.def).slope_interval, pose.id()),
        |(pose, perceiver, agent, gaze)| {
            let def = defs.get(perceiver.def);
            if !def.zones.is_empty() && pose.is_active() {
                let heading = (Quat::from_rotation_y(gaze.yaw()) * pose.facing()).xz();
                let found = slope(pose, agent, heading * def.sight_range(), &navigation);
                gaze.map_unchanged(|it| &mut it.slope).set_if_neq(found.unwrap_or(0.0));
            }
        },
    );
}

/// Radians up to the steepest of the ground that a straight walk would cover.
fn slope(pose: &Pose, agent: Option<&NavAgent>, way: Vec2, navigation: &Navigation) -> Option<f32> {
    let own = agent.and_then(|agent| navigation.mesh_for(agent).zip(agent.place()));
    // A camera on a wall stands on no ground.
    let under = || {
        navigation.mesh().and_then(|mesh| Some((mesh, mesh.locate(pose.position(), BUMP, BUMP)?)))
    };
    let (mesh, start) = own.or_else(under)?;
    if mesh.is_level_around(start, BUMP) {
        return None;
    }
    let (mut place, mut done, mut steepest) = (start, 0.0, 0.0f32);
    for share in PROBES {
        place = mesh.slide(place, way * (share - done), &navigation.open_doors());
        done = share;
        let offset = place.position - start.position;
        let angle = offset.y.atan2(offset.xz().length());
        if offset.y.abs() > BUMP && angle.abs() > steepest.abs() {
            steepest = angle;
        }
    }
    Some(steepest)
}
