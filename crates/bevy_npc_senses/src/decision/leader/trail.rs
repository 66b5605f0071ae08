//! Keeping track of the leader. Near enemies a companion walks where the leader has, as that way was safe.

use bevy::prelude::*;

use super::{CompanionSettings, Leader, Whereabouts};
use crate::{
    authoring::{Locate, Locator},
    navigation::{NavAgent, Paths},
    senses::{Eye, Perceivable},
    sim::{Pose, SimIndex, Simulation},
};

/// Metres between the marks of a trail, and the most that it has.
const STRIDE: f32 = 1.0;
const MOST_MARKS: usize = 256;
/// Metres a second below which the leader stands.
const STILL: f32 = 0.2;

pub(super) fn find_leaders(
    mut companions: Query<(Entity, &mut Leader)>,
    (poses, living, mut locate): (Query<&Pose>, Res<SimIndex>, Locate),
) {
    for (companion, mut leader) in &mut companions {
        let leader = leader.bypass_change_detection();
        if leader.name.is_empty() {
            leader.who.take_if(|who| !living.follow(who));
            continue;
        }
        let found = locate.find(companion, "Leader", &Locator::from(leader.name.as_str()));
        leader.who = found.and_then(|it| poses.get(it).ok()).map(Pose::who);
        if found.is_some_and(|it| !poses.contains(it) || it == companion) {
            locate.complain(
                companion,
                "Leader",
                "must be another character: give it a `Perceivable`",
            );
            leader.who = None;
        }
    }
}

pub(super) fn lay_trails(
    mut companions: Query<(&Pose, &Eye, &NavAgent, &mut Leader)>,
    (poses, mut bodies): (Query<&Pose>, Query<&mut Perceivable>),
    (paths, settings, sim): (Paths, Res<CompanionSettings>, Res<Simulation>),
) {
    for (pose, eye, agent, mut leader) in &mut companions {
        let Some(theirs) =
            leader.who.and_then(|it| poses.get(it.entity).ok()).filter(|it| it.is_read())
        else {
            leader.seen = None;
            continue;
        };
        let (position, velocity) = (theirs.position(), theirs.velocity());
        let (stature, is_concealed) =
            bodies.get(theirs.who().entity).map_or((1.0, false), |it| (it.stature, it.concealed));
        let still_for = leader
            .seen
            .filter(|_| velocity.length() < STILL)
            .map_or(0.0, |it| it.still_for + sim.dt());
        let is_hiding = is_concealed || stature < settings.crouched;
        leader.seen =
            Some(Whereabouts { position, facing: theirs.facing(), velocity, still_for, is_hiding });
        let is_concealed =
            is_concealed && position.distance(pose.position()) <= settings.shares_cover;
        if let Some(mut own) = bodies
            .get_mut(pose.who().entity)
            .ok()
            .filter(|it| (it.stature, it.concealed) != (stature, is_concealed))
        {
            (own.stature, own.concealed) = (stature, is_concealed);
        }

        let is_in_view = || {
            paths
                .walls()
                .solid_between(eye.position(), position + (eye.position() - eye.feet()))
                .is_none()
        };
        if leader.lookouts.is_empty() && is_in_view() {
            leader.trail.clear();
            continue;
        }
        // No mark is left on a ladder, in a lift or in the air.
        let mesh = paths.navigation().mesh_for(agent);
        let ground =
            mesh.and_then(|mesh| mesh.locate(position, agent.radius, mesh.settings().max_step));
        if let Some(ground) = ground
            .filter(|_| leader.trail.last().is_none_or(|last| last.distance(position) >= STRIDE))
        {
            // A loop is cut out.
            let met = leader.trail.iter().position(|mark| mark.distance(position) < STRIDE / 2.0);
            let kept = met.unwrap_or(leader.trail.len());
            leader.trail.truncate(kept);
            leader.trail.drain(..kept.saturating_sub(MOST_MARKS));
            leader.trail.push(ground.position);
        }
        let is_passed = |mark: &Vec3| {
            let is_given_up = agent.status().is_over()
                && agent.goal().is_some_and(|it| it.distance(*mark) < STRIDE);
            is_given_up || mark.distance(pose.position()) < STRIDE
        };
        if let Some(passed) = leader.trail.iter().rposition(is_passed) {
            leader.trail.drain(..=passed);
        }
    }
}

impl Leader {
    /// The place to make for on the leader's trail, if it is not to go straight to the leader.
    pub fn next_mark(&self, kept_distance: f32) -> Option<Vec3> {
        let (mark, leader) = self.trail.get(1).zip(self.seen)?;
        (self.trail.len() as f32 * STRIDE > kept_distance + STRIDE
            || mark.distance(leader.position) > kept_distance + STRIDE)
            .then_some(*mark)
    }
}
