//! Doors and hatches that lie across a link.

use bevy::{
    math::bounding::{Aabb3d, RayCast3d},
    prelude::*,
};
use bevy_npc_senses_nav::{DoorId, Doorway, Link, LinkId};

use super::{DoorState, LinkMover, NavAgent, NavSettings, Navigation, Passages, link::LinkNote};

/// Metres below the top of a leaf that feet may be, as on a hatch in a floor.
const UNDERFOOT: f32 = 0.25;

/// Metres along a line of feet at which a body of this radius and height would meet a leaf.
fn meeting(doorway: &Doorway, from: Vec3, to: Vec3, (radius, height): (f32, f32)) -> Option<f32> {
    let to_local = doorway.rotation.inverse();
    let (way, length) = Dir3::new_and_length(to_local * (to - from)).ok()?;
    let half = doorway.half_size + Vec3::new(radius, 0.0, radius) / 2.0;
    // A leaf may be hung upside down.
    let up = (doorway.rotation * Vec3::Y).y.signum();
    let middle = Vec3::NEG_Y * up * (height + UNDERFOOT) / 2.0;
    let barred = Aabb3d::new(middle, half + Vec3::Y * (height - UNDERFOOT).max(0.0) / 2.0);
    RayCast3d::new(to_local * (from - doorway.center), way, length).aabb_intersection_at(&barred)
}

/// The corners of the way that feet take.
fn route(&Link { from, to, .. }: &Link, note: &LinkNote) -> [Vec3; 4] {
    let (top, shaft) = (from.y.max(to.y) + note.clearance, from.midpoint(to));
    match note.kind.mover {
        LinkMover::Platform => [from, shaft.with_y(from.y), shaft.with_y(to.y), to],
        _ if note.kind.kind.as_str().is_empty() => [from, from, to, to],
        _ => [from, from.with_y(top), to.with_y(top), to],
    }
}

impl Passages {
    /// Each link with each door across it, sorted.
    pub(super) fn link_doors(&self, settings: &NavSettings) -> Vec<(LinkId, DoorId)> {
        let Some(size) = settings.sizes.first() else { return Vec::new() };
        let (size, mut found) = ((size.agent_radius, size.agent_height), Vec::new());
        for (link, (ends, note)) in (0..).map(LinkId).zip(self.links.iter().zip(&self.link_notes)) {
            let corners = route(ends, note);
            let crossed = (0..).map(DoorId).zip(&self.doorways).filter(|(_, doorway)| {
                corners.array_windows().any(|[a, b]| meeting(doorway, *a, *b, size).is_some())
            });
            found.extend(crossed.map(|(door, _)| (link, door)));
        }
        found
    }
}

impl Navigation {
    pub(crate) fn is_across_a_link(&self, door: DoorId) -> bool {
        self.link_doors.iter().any(|(_, other)| *other == door)
    }

    pub(super) fn doors_across(&self, link: LinkId) -> impl Iterator<Item = DoorId> {
        let own = self.link_doors[self.link_doors.partition_point(|it| it.0 < link)..].iter();
        own.take_while(move |it| it.0 == link).map(|it| it.1)
    }
}

impl NavAgent {
    /// Notes the first door that its crossing meets between two places, so that it is opened, and
    /// whether it must stop for that. False if it must, and cannot open it.
    pub(super) fn heed_doors(&mut self, from: Vec3, to: Vec3, navigation: &Navigation) -> bool {
        let doorways = (0..).map(DoorId).zip(&navigation.passages.doorways);
        let met = doorways.filter_map(|(door, doorway)| {
            Some((door, meeting(doorway, from, to, (self.radius, self.height))?))
        });
        let first = met.min_by(|a, b| a.1.total_cmp(&b.1));
        // One on whom it has shut can only go on.
        let near = first.filter(|(_, metres)| *metres > 0.0 && *metres < self.radius);
        let shut =
            near.and_then(|it| navigation.lock(it.0)).filter(|it| it.state != DoorState::Open);
        if let Some(crossing) = &mut self.crossing {
            (crossing.door, crossing.is_barred) = (first.map(|it| it.0), shut.is_some());
        }
        shut.is_none_or(|lock| self.keyring().can_pass(lock.state, lock.key))
    }
}
