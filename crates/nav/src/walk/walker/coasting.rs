//! A walker with room repeats its last step, which costs far less than steering.
//!
//! How long it coasts depends only on what is saved, never on a cache, so runs stay exact.

use glam::{Vec2, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::{Walker, stride::Scene};
use crate::{Access, NavMesh, plane::lift, walk::crowd::NOTICE};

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
        let room = neighbours.iter().map(|other| own.gap(other)).fold(NOTICE, f32::min);
        let seconds = (room / (pace + top_speed)).min(way / pace) - dt;
        (seconds >= *dt && self.minded.is_empty() && self.shunned.is_none()).then(|| {
            self.anti_jitter.steady(velocity, false, seconds);
            self.coast = Some(Coast { seconds, velocity, speed });
            seconds
        })
    }

    /// Repeats its step, unless the coast is over or something calls for steering.
    #[inline(always)]
    pub(super) fn coast_on(
        &mut self,
        mesh: &NavMesh,
        open: &impl Access,
        speed: f32,
        dt: f32,
    ) -> bool {
        let Some(coast) = self.coast.take() else { return false };
        let is_undisturbed = (coast.speed == speed)
            & (self.place.stamp == mesh.graph.stamp)
            & self.minded.is_empty()
            & self.shunned.is_none();
        if !is_undisturbed || coast.seconds < dt {
            return false;
        }
        if coast.velocity != Vec2::ZERO {
            let (before, step) = (self.place.position, coast.velocity * dt);
            if self.free_circle.holds(&mesh.graph, self.place, speed * dt) {
                self.place.position = lift(before.xz() + step, before.y);
            } else if !self.coast_over_edge(mesh, open, step) {
                return false;
            }
            self.velocity = (self.place.position - before) / dt;
        }
        self.coast = Some(Coast { seconds: coast.seconds - dt, ..coast });
        true
    }

    /// Takes a step that may leave its polygon, unless a wall or a door would turn it.
    fn coast_over_edge(&mut self, mesh: &NavMesh, open: &impl Access, step: Vec2) -> bool {
        let (graph, from) = (&mesh.graph, self.place.position.xz());
        let trace = graph.trace(self.place.polygon, from, from + step, open);
        if !trace.blocked {
            self.place = graph.place(trace.polygon, trace.end);
            self.free_circle = super::FreeCircle::around(graph, self.place);
        }
        !trace.blocked
    }
}
