//! Doors and links: ways through that change without a rebake.

use bevy::prelude::*;
use bevy_npc_senses_nav::{Doorway, Link};
use serde::{Deserialize, Serialize};

use super::{
    Door, DoorState, LinkKind, NavArea, NavSettings, Navigation, Passages, access::Lock,
    def::AREA_COSTS, keep_out::KeepOuts, link::LinkNote, link_survey::LinkSurvey,
};
use crate::sim::{Poses, Problems, SimId, Who};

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

/// A way between two places that are not joined by ground, such as a ladder. A [`LinkKind`] beside
/// it says who may use it and how, and [`LinkUsed`](super::LinkUsed) tells when someone does.
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(SimId)]
#[doc(alias = "off-mesh link", alias = "off-mesh connection", alias = "ladder")]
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
    links: Query<(Entity, &SimId, &NavLink, Option<&LinkKind>)>,
    areas: Query<(Entity, &SimId, &NavArea, Option<&Name>)>,
    (poses, survey, problems): (Poses, Res<LinkSurvey>, Res<Problems>),
    (keep_outs, settings): (KeepOuts, Res<NavSettings>),
    mut navigation: ResMut<Navigation>,
    (mut passages, mut order): (Local<Passages>, Local<Vec<Who>>),
) {
    passages.clear();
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
    order.extend(links.iter().map(|(entity, &id, ..)| Who { id, entity }));
    order.sort_unstable();
    let placed = links.iter_many(order.drain(..).map(|who| who.entity));
    let placed = placed.map(|(entity, &id, &NavLink { from, to, two_way }, kind)| {
        let kind = kind.copied().filter(|it| it.cost.is_finite()).unwrap_or_default();
        (
            Link { from, to, two_way },
            LinkNote { who: Some(Who { id, entity }), kind, clearance: 0.0 },
        )
    });
    let is_sound =
        |(link, _): &(Link, _)| (link.from + link.to).is_finite() && link.from != link.to;
    for (link, note) in placed.filter(is_sound).chain(survey.links.iter().copied()) {
        passages.links.push(link);
        passages.link_notes.push(note);
    }
    order.extend(areas.iter().map(|(entity, &id, ..)| Who { id, entity }));
    order.sort_unstable();
    for (entity, _, area, name) in areas.iter_many(order.drain(..).map(|who| who.entity)) {
        if !area.size.is_finite()
            || !(AREA_COSTS.contains(&area.cost) || area.cost == f32::INFINITY)
        {
            problems.report(format!(
                "the `NavArea` of {} is left out: it needs a finite size, and a cost from 0.01 to 1000 or infinity",
                Problems::name(entity, name)
            ));
        } else if let Some(place) = poses.of(entity) {
            passages.areas.push(area.volume(&place));
            passages.area_notes.push((area.kind, area.cost));
        }
    }
    keep_outs.add_to(&mut passages, &navigation.passages, &settings);
    navigation.new_passages = *passages != navigation.passages;
    if navigation.new_passages {
        navigation.link_doors = passages.link_doors(&settings);
    }
    // Even when nothing has changed, a restarted level's doors are new entities under the old ids.
    std::mem::swap(&mut *passages, &mut navigation.passages);
}
