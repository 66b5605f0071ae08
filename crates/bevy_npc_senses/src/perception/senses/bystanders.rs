//! Agents step round those whom they see, and who are not agents themselves, such as the player.

use bevy::prelude::*;

use super::{Eye, Memory};
use crate::{
    faction::{Faction, Party, Relations},
    navigation::NavAgent,
    sim::{Neighbours, Pose, Simulation},
    walls::Walls,
};

/// Metres within which one is in the way.
const NEAR: f32 = 2.5;
/// Seconds for which someone in a believed disguise is taken to be where they were seen.
const GLIMPSE: f32 = 1.0;

pub(super) fn avoid_bystanders(
    bystanders: Query<(&Pose, Option<&Faction>), Without<NavAgent>>,
    mut agents: Query<(&Memory, &Eye, &Faction, &mut NavAgent)>,
    (relations, walls): (Relations, Walls),
    (neighbours, sim): (Res<Neighbours>, Res<Simulation>),
) {
    for (bystander, side) in
        bystanders.iter().sort_by_key::<&Pose, _>(|it| it.id()).filter(|it| it.0.is_up())
    {
        let who = bystander.who();
        for near in neighbours.within(bystander.position(), NEAR) {
            let Ok((memory, eye, &faction, mut agent)) = agents.get_mut(near.who.entity) else {
                continue;
            };
            let seen =
                memory.of(who.entity).filter(|it| it.visible).map(|it| (it.position, it.velocity));
            let glimpsed = || {
                let impression = memory.impression_of(who.entity)?;
                (sim.since(impression.seen_at) < GLIMPSE)
                    .then_some((impression.position, Vec3::ZERO))
            };
            // It keeps no passer-by in mind, but sees one who is right in front of it.
            let passing = || {
                let (me, them) = (
                    Party { entity: near.who.entity, faction },
                    Party { entity: who.entity, faction: *side? },
                );
                let offset = bystander.position() - eye.feet();
                let is_plain = relations.table().tolerates(me, them)
                    && offset.dot(eye.body_facing()) > 0.0
                    && walls.solid_between(eye.position(), eye.position() + offset).is_none();
                is_plain.then(|| (bystander.position(), bystander.velocity()))
            };
            if let Some((position, velocity)) = seen.or_else(glimpsed).or_else(passing) {
                agent.avoid_body(who.id.get(), position, velocity);
            }
        }
    }
}
