//! Doors and links: ways through that change without a rebake.

use bevy::prelude::*;
use bevy_npc_senses_nav::{Doorway, Link};
use serde::{Deserialize, Serialize};

use super::{Door, DoorState, Navigation, Passages, access::Lock};
use crate::sim::{Poses, SimId, Who};

/// An agent has opened a door, or shut it behind itself.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct DoorUsed {
    /// The door.
    pub door: Entity,
    /// The agent.
    pub by: Entity,
    /// The door's new state.
    pub state: DoorState,
}

/// A way between two places that are not joined by ground, such as a ladder. Agents cross it in a
/// straight line, and [`is_on_link`](super::NavAgent::is_on_link) tells when.
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(SimId)]
pub struct NavLink {
    from: Vec3,
    to: Vec3,
    two_way: bool,
}

impl NavLink {
    /// A link that can be crossed either way, between two points in world space.
    pub fn two_way(from: Vec3, to: Vec3) -> Self {
        Self { from, to, two_way: true }
    }

    /// A link that can be crossed one way only, such as a drop.
    pub fn one_way(from: Vec3, to: Vec3) -> Self {
        Self { from, to, two_way: false }
    }
}

/// Metres from a position to a doorway on the ground plane; infinite from another storey.
pub(super) fn distance_to(doorway: &Doorway, position: Vec3) -> f32 {
    const STEP_BELOW: f32 = 1.0;
    let local = doorway.rotation.inverse() * (position - doorway.center);
    let same_storey = (-doorway.half_size.y - STEP_BELOW..doorway.half_size.y).contains(&local.y);
    if same_storey {
        (local.abs() - doorway.half_size).xz().max(Vec2::ZERO).length()
    } else {
        f32::INFINITY
    }
}

pub(super) fn list_passages(
    doors: Query<(Entity, &SimId, &Door, Option<&ChildOf>)>,
    links: Query<(Entity, &SimId, &NavLink)>,
    poses: Poses,
    mut navigation: ResMut<Navigation>,
    (mut passages, mut order): (Local<Passages>, Local<Vec<Who>>),
) {
    passages.doors.clear();
    passages.doorways.clear();
    passages.links.clear();
    navigation.locks.clear();
    order.extend(doors.iter().map(|(entity, &id, ..)| Who { id, entity }));
    order.sort_unstable();
    for (entity, &id, door, parent) in doors.iter_many(order.drain(..).map(|who| who.entity)) {
        if let Some(doorway) = door.doorway(entity, parent, &poses) {
            passages.doors.push(Who { id, entity });
            passages.doorways.push(doorway);
            navigation.locks.push(Lock::of(door));
        }
    }
    order.extend(links.iter().map(|(entity, &id, _)| Who { id, entity }));
    order.sort_unstable();
    let links = links.iter_many(order.drain(..).map(|who| who.entity)).map(|(.., link)| Link {
        from: link.from,
        to: link.to,
        two_way: link.two_way,
    });
    passages
        .links
        .extend(links.filter(|link| (link.from + link.to).is_finite() && link.from != link.to));
    navigation.new_passages = *passages != navigation.passages;
    // Even when nothing has changed, a restarted level's doors are new entities under the old ids.
    std::mem::swap(&mut *passages, &mut navigation.passages);
}
