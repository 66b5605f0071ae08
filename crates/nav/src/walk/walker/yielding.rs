//! A walker's dealings with others: taking its turn, claiming a lane, waiting and making room.

use std::ops::ControlFlow::{self, Break, Continue};

use glam::{Vec2, Vec3Swizzles};

use super::{
    Progress, SIDESTEP_SPEED, Walker,
    stride::{Leg, Scene, Wish},
};
use crate::{
    Access,
    walk::{
        Body, Crowd,
        avoid::parting_direction,
        right_of_way::{LANE, Push, Rank, Response, Standing},
        steer::{CLOSEST, keep_apart, walls_near},
    },
};

impl Walker {
    /// Settles the right of way, and breaks if it is not to walk on.
    pub(super) fn give_way(
        &mut self,
        scene: &Scene<impl Access>,
        leg: &Leg,
        &Wish { velocity: wish, is_queueing, door }: &Wish,
        speed: f32,
    ) -> ControlFlow<Progress> {
        // Its place in the file comes before any rank, or it would block the one that it waits for.
        let standing = if is_queueing { Standing::Walking } else { leg.standing };
        let is_alone = self.is_alone(scene);
        let response = if is_alone { None } else { self.respond(scene, standing, wish) };
        self.right_of_way.is_waiting = is_queueing;
        self.right_of_way.push = match response {
            Some(Response::GoOn(push)) => Some(push),
            None if !is_alone => {
                self.claim_lane(standing, wish, leg.onward.length().max(LANE / 2.0).min(leg.to_go))
            }
            _ => None,
        };
        let gives_way = matches!(response, Some(Response::Stand | Response::MakeRoom(..)));
        if !(gives_way || is_queueing || door.is_some()) {
            return Continue(());
        }
        // With its body over the end, it has nothing to come back for.
        if gives_way && leg.to_go < self.radius && self.held_up.blocked > 0.0 {
            return Break(Progress::Arrived);
        }
        self.bearing = leg.onward;
        self.wait(scene, response, speed);
        Break(match door {
            Some(door) => Progress::AtDoor(door),
            None if self.held_up.has_queued_too_long() => Progress::Stuck,
            None => Progress::Walking,
        })
    }

    /// Its standing among others, and the metres that it may go on for now.
    pub(super) fn take_turn(&mut self, crowd: &Crowd, dt: f32) -> (Standing, f32) {
        let usual = match self.held_up.insists() && !self.is_on_errand {
            true => Standing::HeldUp,
            false => Standing::Walking,
        };
        let way = self.chokepoint_run();
        let Some((end, left, is_through)) = way.map(|it| (*it.last, it.left(), it.is_through()))
        else {
            (self.right_of_way.turn, self.held_up.waited) = (None, 0.0);
            return (usual, f32::MAX);
        };
        let turn = crowd.turns.of(self.id).filter(|_| !is_through);
        let is_given = turn.is_some_and(|turn| turn.is_given);
        self.right_of_way.turn = is_given.then_some((end.place, end.forwards));
        if is_through {
            self.held_up.waited = 0.0;
        } else if !is_given && self.right_of_way.is_waiting {
            self.held_up.waited += dt;
        }
        let standing = if is_given || is_through { Standing::InTurn(-left) } else { usual };
        (standing, turn.map_or(f32::MAX, |turn| turn.allowance))
    }

    #[inline]
    pub(super) fn respond(
        &mut self,
        Scene { mesh, crowd, neighbours, open, dt }: &Scene<impl Access>,
        standing: Standing,
        wish: Vec2,
    ) -> Option<Response> {
        if neighbours.iter().all(|other| crowd.push_of(other).is_none()) {
            self.held_up.blocked = 0.0;
            return None;
        }
        let (own, place, rank) =
            (self.body(), self.place, Rank::of(self.id, standing, &self.held_up));
        let room = |way: Vec2| {
            let end = mesh.graph.slide(place, way, *open).0.position;
            (end - place.position).xz().dot(way.normalize_or_zero())
        };
        self.right_of_way.respond(
            &mut self.held_up,
            (&own, rank, wish),
            (crowd, neighbours),
            room,
            *dt,
        )
    }

    /// The velocity that takes it round one who will not make way, if there is room on one side alone.
    /// Dodging takes the nearer side, even where that is a dead end.
    pub(super) fn way_round(&self, scene: &Scene<impl Access>, wish: Vec2) -> Option<Vec2> {
        /// Metres of space within which it is up against the other.
        const AGAINST: f32 = 0.2;
        let (own, way, graph) = (self.body(), wish.try_normalize()?, &scene.mesh.graph);
        let fixed = || {
            let others = scene.neighbours.iter().filter(|it| !it.is_solid).map(|it| &it.body);
            others.chain(self.outsiders())
        };
        let offset = |other: &Body| (other.position - own.position).xz();
        let mut characters = scene.neighbours.iter().filter(|it| !it.is_solid);
        let other = characters.find(|it| own.gap(it) < AGAINST && offset(it).dot(way) > 0.0)?;
        // There is no way round one who stands at its goal.
        (self.distance_left() > 2.0 * (own.radius + other.radius)).then_some(())?;
        let radii = own.radius + other.radius;
        let centre = graph.slide(self.place, offset(other), scene.open).0;
        let has_room = |side: f32| {
            // All round that side, from ahead of it to behind it.
            [-0.7, 0.0, 0.7].into_iter().all(|along| {
                let out = (way.perp() * side + way * along).normalize();
                let wanted = other.position.xz() + out * radii * CLOSEST;
                let end = graph.slide(centre, wanted - centre.position.xz(), scene.open).0.position;
                let is_taken = |it: &Body| {
                    it.id != other.id
                        && it.position.xz().distance(wanted) < it.radius + own.radius * CLOSEST
                };
                end.xz().distance(wanted) < AGAINST / 4.0 && !fixed().any(is_taken)
            })
        };
        let side = match (has_room(1.0), has_room(-1.0)) {
            (true, false) => 1.0,
            (false, true) => -1.0,
            _ => return None,
        };
        Some(offset(other).try_normalize()?.perp() * side * wish.length())
    }

    /// `straight` is the metres for which it keeps to its wish.
    fn claim_lane(&self, standing: Standing, wish: Vec2, straight: f32) -> Option<Push> {
        let is_desperate = self.held_up.desperation > 0;
        let way = wish.try_normalize()?;
        (standing > Standing::Walking || is_desperate).then(|| Push {
            rank: Rank::of(self.id, standing, &self.held_up),
            way,
            length: straight.min(LANE),
            insists: is_desperate || self.held_up.insists(),
        })
    }

    /// Stands, or makes room.
    fn wait(&mut self, scene: &Scene<impl Access>, response: Option<Response>, speed: f32) {
        match response {
            Some(Response::MakeRoom(push, share)) => {
                self.make_room(scene, push, speed.max(SIDESTEP_SPEED) * share)
            }
            _ => _ = self.anti_jitter.steady(Vec2::ZERO, false, scene.dt),
        }
        self.right_of_way.is_waiting |= response.is_some();
        self.held_up.note_wait(self.distance_left(), scene.dt);
    }

    pub(super) fn make_room(&mut self, scene: &Scene<impl Access>, push: Push, speed: f32) {
        let (own, dt) = (self.body(), scene.dt);
        let mut limits = walls_near(scene.mesh, self.place, speed, dt);
        keep_apart(&mut limits, &own, &scene.neighbours, speed, dt);
        // It is not pushed into a sentry or a player, who would not make way in their turn.
        for other in scene.neighbours.iter().filter(|it| !it.is_solid && own.gap(it) < speed * dt) {
            let spare = own.gap(other) + (own.radius + other.radius) * (1.0 - CLOSEST);
            limits.add_wall(parting_direction(&own, other), spare.max(0.0) / dt);
        }
        let velocity = limits.nearest_allowed(push.way * speed, speed);
        let velocity = self.anti_jitter.steady(velocity, true, dt);
        self.move_at(scene, velocity, Vec2::ZERO, false);
        self.right_of_way.push = Some(push);
    }
}
