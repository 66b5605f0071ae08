//! Agents step round those whom they see, and who are not agents themselves, such as the player.

use bevy::prelude::*;

use super::Memory;
use crate::{
    navigation::NavAgent,
    sim::{Neighbours, Pose, Simulation},
};

/// Metres within which one is in the way.
const NEAR: f32 = 2.5;
/// Seconds for which someone in a believed disguise is taken to be where they were seen.
const GLIMPSE: f32 = 1.0;

pub(super) fn avoid_bystanders(
    bystanders: Query<&Pose, Without<NavAgent>>,
    mut agents: Query<(&Memory, &mut NavAgent)>,
    (neighbours, sim): (Res<Neighbours>, Res<Simulation>),
) {
    for bystander in bystanders.iter().sort_by_key::<&Pose, _>(|it| it.id()).filter(|it| it.is_up())
    {
        let who = bystander.who();
        for near in neighbours.within(bystander.position(), NEAR) {
            let Ok((memory, mut agent)) = agents.get_mut(near.who.entity) else { continue };
            let seen =
                memory.of(who.entity).filter(|it| it.visible).map(|it| (it.position, it.velocity));
            let glimpsed = || {
                let impression = memory.impression_of(who.entity)?;
                (sim.since(impression.seen_at) < GLIMPSE)
                    .then_some((impression.position, Vec3::ZERO))
            };
            if let Some((position, velocity)) = seen.or_else(glimpsed) {
                agent.avoid_body(who.id.get(), position, velocity);
            }
        }
    }
}
