//! Doors and links: ways through that change without a rebake.

use bevy::prelude::*;
use bevy_npc_senses_nav::{Doorway, Link};
use serde::{Deserialize, Serialize};

use super::{Door, DoorState, NavAgent, NavSettings, Navigation, Passages};
use crate::sim::{Neighbours, Pose, Poses, SimId, Who};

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
/// straight line, and [`NavAgent::is_on_link`] tells when.
#[derive(Component, Clone, Debug, Reflect, Serialize, Deserialize)]
#[reflect(Component)]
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
    doors: Query<(Entity, &SimId, &Door)>,
    links: Query<(Entity, &SimId, &NavLink)>,
    poses: Poses,
    mut navigation: ResMut<Navigation>,
    (mut passages, mut order): (Local<Passages>, Local<Vec<Who>>),
) {
    passages.doors.clear();
    passages.doorways.clear();
    passages.links.clear();
    navigation.locks.clear();
    order.extend(doors.iter().map(|(entity, &id, _)| Who { id, entity }));
    order.sort_unstable();
    for (entity, &id, door) in doors.iter_many(order.drain(..).map(|who| who.entity)) {
        if let Some(pose) = poses.of(entity).filter(|_| door.size.is_finite()) {
            passages.doors.push(Who { id, entity });
            passages.doorways.push(Doorway {
                center: pose.translation,
                half_size: (door.size * pose.scale).abs() / 2.0,
                rotation: pose.rotation,
            });
            navigation.locks.push((door.state, door.key));
        }
    }
    order.extend(links.iter().map(|(entity, &id, _)| Who { id, entity }));
    order.sort_unstable();
    let links = links.iter_many(order.drain(..).map(|who| who.entity)).map(|(.., link)| Link {
        from: link.from,
        to: link.to,
        two_way: link.two_way,
    });
    passages.links.extend(links.filter(|link| link.from.is_finite() && link.to.is_finite()));
    navigation.new_passages = *passages != navigation.passages;
    // Even when nothing has changed, a restarted level's doors are new entities under the old ids.
    std::mem::swap(&mut *passages, &mut navigation.passages);
}

pub(super) fn work_doors(
    agents: Query<(&Pose, &NavAgent)>,
    mut doors: Query<&mut Door>,
    mut navigation: ResMut<Navigation>,
    (neighbours, settings): (Res<Neighbours>, Res<NavSettings>),
    mut used: MessageWriter<DoorUsed>,
) {
    let Navigation { passages, locks, .. } = &mut *navigation;
    if passages.doors.is_empty() {
        return;
    }
    let mut arrivals: Vec<_> = agents
        .iter()
        .filter(|(pose, agent)| pose.is_active() && agent.opens_doors)
        .flat_map(|(pose, agent)| {
            let ahead =
                agent.walker.iter().flat_map(|walker| walker.doors_ahead(settings.door_reach));
            ahead.map(move |door| (door.0 as usize, pose.who(), agent))
        })
        .collect();
    arrivals.sort_by_key(|(index, who, _)| (*index, *who));

    for (index, (who, doorway)) in passages.doors.iter().zip(&passages.doorways).enumerate() {
        let Ok(mut door) = doors.get_mut(who.entity) else { continue };
        let at_door = arrivals[arrivals.partition_point(|(other, ..)| *other < index)..]
            .iter()
            .take_while(|(other, ..)| *other == index);
        let comer = at_door
            .filter(|(.., agent)| agent.can_pass(door.state, door.key))
            .map(|(_, comer, _)| *comer)
            .next();
        let mut worked_by = None;
        match (comer, door.held_by) {
            (Some(comer), _) if !door.is_open() => {
                door.held_by = Some((comer, door.state));
                door.state = DoorState::Open;
                worked_by = Some(comer);
            }
            // The last one through shuts it.
            (Some(comer), Some((_, found))) => door.held_by = Some((comer, found)),
            (None, Some((holder, found))) => {
                let arms_reach = 2.0 * settings.door_clearance;
                let near = |position| distance_to(doorway, position);
                let mut others = neighbours.within(
                    doorway.center,
                    doorway.half_size.max_element() + settings.door_clearance,
                );
                if !agents
                    .get(holder.entity)
                    .is_ok_and(|(pose, _)| pose.is_active() && near(pose.position()) < arms_reach)
                {
                    door.held_by = None;
                } else if others.all(|other| near(other.position) >= settings.door_clearance) {
                    door.set_state(found);
                    worked_by = Some(holder);
                }
            }
            _ => {}
        }
        locks[index].0 = door.state;
        if let Some(by) = worked_by {
            used.write(DoorUsed { door: who.entity, by: by.entity, state: door.state });
        }
    }
}
