//! What a walker with nowhere to go does: it makes room, goes back, and keeps out of the fire.

use std::cell::RefCell;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{Progress, SIDESTEP_SPEED, Walker, stride::Scene};
use crate::{
    Access, NavMesh, Place, Scratch,
    walk::{
        Crowd,
        avoid::{Limits, parting_direction},
        crowd::NOTICE,
        follower::PathFollower,
        right_of_way::{Response, Standing},
        steer::keep_apart,
    },
};

/// Metres of overlap that are left alone, so that a huddle comes to rest.
const SLIGHT: f32 = 0.01;
/// Seconds after last making room at which it goes back.
const LINGER: f32 = 1.0;

impl Walker {
    pub(super) fn stand(
        &mut self,
        mesh: &NavMesh,
        crowd: &Crowd,
        open: &impl Access,
        speed: f32,
        dt: f32,
    ) {
        let own = self.body();
        let is_pressed = crowd.is_pressed(self.id);
        let looks_round = is_pressed || crowd.top_speed.is_some();
        let neighbours = crowd.around(&own, if looks_round { NOTICE } else { -SLIGHT });
        let mut scene = Scene { mesh, crowd, neighbours, open, dt };
        let standing = if own.walking { Standing::Walking } else { Standing::Idle };
        let response = is_pressed.then(|| self.respond(&scene, standing, Vec2::ZERO)).flatten();
        (self.right_of_way.push, self.right_of_way.is_waiting) = (None, response.is_some());
        if let Some(Response::MakeRoom(push, share)) = response {
            self.spot.get_or_insert((own.position, 0.0));
            self.make_room(&scene, push, SIDESTEP_SPEED * share);
        } else {
            self.anti_jitter.steady(Vec2::ZERO, false, dt);
            self.part(&mut scene);
        }
        if own.walking {
            return;
        }
        if let Some((spot, since)) = &mut self.spot {
            *since = if is_pressed { 0.0 } else { *since + dt };
            if let Some(spot) = (*since > LINGER).then_some(*spot) {
                self.set_out(mesh, spot, open);
            }
        } else if !mesh.graph.fords.is_empty() && mesh.graph.is_forbidden(self.place.polygon, open)
        {
            self.set_out(mesh, own.position, open);
        } else if !is_pressed && self.place.position == own.position {
            self.start_coast(&scene, (Vec2::ZERO, speed), f32::INFINITY);
        }
    }

    /// Steps out of any body that overlaps it, and sideways out of a walker's way.
    fn part(&mut self, scene: &mut Scene<impl Access>) {
        let (own, dt) = (self.body(), scene.dt);
        let mut push = Vec2::ZERO;
        for other in scene.neighbours.iter().filter(|other| own.gap(other) < -SLIGHT) {
            let away = parting_direction(&own, other);
            let across = other.velocity.xz().normalize_or_zero().perp();
            let aside = if other.walking { across * across.dot(away).signum() } else { Vec2::ZERO };
            push += (away + aside) * -own.gap(other) / 2.0;
        }
        if push != Vec2::ZERO {
            scene.neighbours = scene.crowd.around(&own, NOTICE);
            let wish = (push * 16f32.min(dt.recip())).clamp_length_max(SIDESTEP_SPEED);
            let mut limits = Limits::default();
            keep_apart(&mut limits, &own, &scene.neighbours, SIDESTEP_SPEED, dt);
            self.move_at(scene, limits.nearest_allowed(wish, SIDESTEP_SPEED), Vec2::ZERO, false);
        }
    }

    /// Starts an errand to a place or, if that is forbidden, to the nearest that is not.
    fn set_out(&mut self, mesh: &NavMesh, to: Vec3, open: &impl Access) {
        thread_local!(static SCRATCH: RefCell<Scratch> = RefCell::default());
        let goal = Place::off_mesh(to);
        let path = SCRATCH.with_borrow_mut(|it| mesh.find_path(it, self.place, goal, open));
        if path.links().next().is_none() && path.length > 0.0 {
            self.take_up(PathFollower::new(path, 0.0));
            self.is_on_errand = true;
        } else {
            // With no way out, it tries again only after lingering.
            self.spot = mesh.graph.is_forbidden(self.place.polygon, open).then_some((to, 0.0));
        }
    }

    pub(super) fn run_errand(
        &mut self,
        mesh: &NavMesh,
        crowd: &Crowd,
        open: &impl Access,
        dt: f32,
    ) {
        let progress = self.walk(mesh, crowd, open, SIDESTEP_SPEED, dt);
        if progress != Progress::Walking || self.held_up.gives_up_errand() {
            (self.follower, self.is_on_errand) = (None, false);
            self.relax();
            let spot = self.spot.filter(|_| progress == Progress::OffPath);
            self.spot = spot.map(|(spot, _)| (spot, 0.0));
        }
    }
}
