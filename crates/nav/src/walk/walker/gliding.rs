//! Long steps along a path that heed nobody, for a walker whom nobody watches.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{Progress, Walker, stride::ARRIVAL};
use crate::{Access, NavMesh};

impl Walker {
    /// Whether it stands at ease, or has only plain walking for this many metres: no door and no link.
    pub fn may_glide(&self, mesh: &NavMesh, access: &impl Access, metres: f32) -> bool {
        let Some(place) = mesh.graph.current(self.place) else { return false };
        let is_busy = self.link.is_some() || self.is_carried || self.is_on_errand;
        !is_busy
            && self.spot.is_none()
            && !mesh.graph.is_forbidden(place.polygon, access)
            && self.doors_ahead(metres).next().is_none()
            && self.follower.as_ref().is_none_or(|it| !it.has_link_within(place.position, metres))
    }

    /// Metres until its walk is over, if it has one.
    pub fn distance_to_go(&self) -> Option<f32> {
        self.follower.as_ref().map(|it| it.to_go(self.place.position))
    }

    /// Goes this many metres along its path at once, through anyone in the way. It stops at a link,
    /// and at any door that is not `open`.
    pub fn glide(&mut self, mesh: &NavMesh, open: &impl Access, mut metres: f32) -> Progress {
        self.relax();
        (self.coast, self.velocity, self.bearing) = (None, Vec3::ZERO, Vec2::ZERO);
        let Some(follower) = &mut self.follower else { return Progress::Idle };
        let graph = &mesh.graph;
        match graph
            .current(self.place)
            .filter(|place| follower.is_clear(mesh, *place, open, &self.held_up))
        {
            Some(place) => self.place = place,
            None => return Progress::OffPath,
        }
        while let Some(corner) = follower.target() {
            let from = self.place.position;
            let onward = (corner - from).xz();
            let to_go = follower.to_go(from).max(0.0);
            let stride = onward.clamp_length_max(metres.min(to_go).max(0.0));
            let trace = graph.trace(self.place.polygon, from.xz(), from.xz() + stride, open);
            self.place = graph.place(trace.polygon, trace.end);
            if trace.blocked {
                return Progress::OffPath;
            }
            metres -= stride.length();
            if stride != Vec2::ZERO {
                self.bearing = stride;
            }
            if stride != onward || !follower.pass_corner() {
                break;
            }
        }
        if follower.to_go(self.place.position) > ARRIVAL {
            return Progress::Walking;
        }
        self.follower = None;
        Progress::Arrived
    }
}
