//! A walker with room repeats its last step, which costs far less than steering.
//!
//! How long it coasts depends only on what is saved, never on a cache, so runs stay exact.

use glam::{Vec2, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::{Progress, SIDESTEP_SPEED, Walker, stride::Scene};
use crate::{
    Access, NavMesh,
    plane::lift,
    walk::{
        crowd::{MAX_NEIGHBOURS, Member, NOTICE},
        steer::own_half,
    },
};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Coast {
    seconds: f32,
    velocity: Vec2,
    /// The speed that it was steered for. Another ends the coast.
    speed: f32,
}

impl Walker {
    /// After a step at `velocity`, which began with `way` metres left before it must turn or stop.
    /// Gives the seconds for which it will coast, if it will.
    pub(super) fn start_coast(
        &mut self,
        Scene { crowd, neighbours, dt, .. }: &Scene<impl Access>,
        (velocity, speed): (Vec2, f32),
        way: f32,
    ) -> Option<f32> {
        let (top_speed, own, pace) = (crowd.top_speed?, self.body(), velocity.length());
        // With a full list, there may be more just beyond the last.
        let unseen = neighbours.get(MAX_NEIGHBOURS - 1).map_or(NOTICE, |last| own.gap(last));
        let until_met = |other: &&Member| match other.is_solid {
            true => own_half(&own, other).unwrap_or(0.0) / pace.max(SIDESTEP_SPEED),
            false => own.gap(other) / (pace + top_speed),
        };
        let most = (unseen / (pace + top_speed)).min(way / pace);
        let seconds = neighbours.iter().map(until_met).fold(most, f32::min) - dt;
        (seconds >= *dt && self.hazards.is_none()).then(|| {
            self.anti_jitter.steady(velocity, false, seconds);
            self.coast = Some(Coast { seconds, velocity, speed });
            seconds
        })
    }

    /// The most that it will go before it steers again, if it is coasting.
    #[inline]
    pub(in crate::walk) fn metres_to_coast(&self) -> Option<f32> {
        self.coast.map(|coast| coast.velocity.length() * coast.seconds)
    }

    /// [`Self::step`] at its quickest: it coasts on within its polygon, or else gives `None` and does
    /// nothing.
    #[inline(always)]
    pub fn coast(&mut self, mesh: &NavMesh, speed: f32, dt: f32) -> Option<Progress> {
        let velocity = self.coasting(mesh, speed, dt)?;
        let before = self.place.position;
        if velocity != Vec2::ZERO {
            self.free_circle.holds(&mesh.graph, self.place, speed * dt).then_some(())?;
            self.place.position = lift(before.xz() + velocity * dt, before.y);
            self.velocity = (self.place.position - before) / dt;
        }
        self.coast.as_mut()?.seconds -= dt;
        Some(self.idle_or(Progress::Walking))
    }

    /// The velocity to repeat, unless the coast is over or something calls for steering.
    #[inline(always)]
    fn coasting(&self, mesh: &NavMesh, speed: f32, dt: f32) -> Option<Vec2> {
        let coast = self.coast.as_ref()?;
        let is_undisturbed =
            coast.speed == speed && self.place.stamp == mesh.graph.stamp && self.hazards.is_none();
        (is_undisturbed && coast.seconds >= dt && dt > 0.0).then_some(coast.velocity)
    }

    /// Coasts on by a step that may leave its polygon. If a wall or a door would turn it, the coast is over.
    pub(super) fn coast_over_edge(
        &mut self,
        mesh: &NavMesh,
        open: &impl Access,
        speed: f32,
        dt: f32,
    ) -> Option<Progress> {
        let (velocity, coast) = self.coasting(mesh, speed, dt).zip(self.coast.take())?;
        let (graph, before) = (&mesh.graph, self.place.position);
        let trace = graph.trace(self.place.polygon, before.xz(), before.xz() + velocity * dt, open);
        if trace.blocked {
            return None;
        }
        self.place = graph.place(trace.polygon, trace.end);
        self.free_circle = super::FreeCircle::around(graph, self.place);
        self.velocity = (self.place.position - before) / dt;
        self.coast = Some(Coast { seconds: coast.seconds - dt, ..coast });
        Some(self.idle_or(Progress::Walking))
    }
}
