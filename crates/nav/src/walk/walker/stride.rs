//! One step along a path.

use std::ops::ControlFlow::{self, Break, Continue};

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{OnLink, Progress, Walker};
use crate::{
    Access, DoorId, NavMesh, Place,
    plane::lift,
    walk::{
        Body, Crowd,
        avoid::Limits,
        crowd::{Member, NOTICE, Neighbours},
        held_up::Hindrance,
        right_of_way::{LANE, Standing},
        steer::{allowed_share, avoid, keep_apart, walls_near},
    },
};

/// How near its end, in metres, a walk counts as done.
pub(super) const ARRIVAL: f32 = 0.02;
/// Bodies with less space between them than this, in metres, are touching.
const TOUCH: f32 = 0.1;
/// The share of its speed that a dodge must keep among walls, where one that gains nothing is futile.
const LEADS_ON: f32 = 0.05;
/// Metres a second that a held-up walker gains in a second, so that it does not twitch at each gap.
const PICK_UP: f32 = 10.0;
/// The share of a step aside that walls must leave, for that side to be open.
const OPEN: f32 = 0.6;
/// Radians by which a held-up walker turns aside first, so that a jam in the open becomes a roundabout.
const SWERVE: f32 = 0.8;
/// How near a closed door on its path, in metres, a held-up walker counts as waiting for it.
const QUEUE_LENGTH: f32 = 4.0;
/// Seconds in which one who files in behind another makes up a gap.
const CLOSE_UP: f32 = 0.1;

/// What is round a walker as it takes a step.
pub(super) struct Scene<'a, A> {
    pub mesh: &'a NavMesh,
    pub crowd: &'a Crowd,
    pub neighbours: Neighbours<'a>,
    pub open: &'a A,
    pub dt: f32,
}

/// The straight stretch that a walker is on.
pub(super) struct Leg {
    /// From its feet to the corner, as seen from above.
    pub onward: Vec2,
    /// Metres left of the whole walk.
    pub to_go: f32,
    pub standing: Standing,
    /// Metres that its turn at a narrow way lets it go on for now.
    allowance: f32,
}

/// What a walker would do if it were alone.
pub(super) struct Wish {
    pub velocity: Vec2,
    pub is_queueing: bool,
    /// The shut door that it stands against.
    pub door: Option<DoorId>,
}

impl Walker {
    /// One step, in its phases.
    pub(super) fn walk(
        &mut self,
        mesh: &NavMesh,
        crowd: &Crowd,
        open: &impl Access,
        speed: f32,
        dt: f32,
    ) -> Progress {
        if self.follower.is_none() {
            return Progress::Idle;
        }
        let before = self.place.position;
        let in_the_open = self.free_circle.holds(&mesh.graph, self.place, speed * dt);

        // Neighbours.
        let scene = Scene { mesh, crowd, neighbours: crowd.around(&self.body(), NOTICE), open, dt };
        // The next corner. The walk may end here, or go onto a link.
        let leg = match self.next_corner(&scene) {
            Continue(leg) => leg,
            Break(progress) => return progress,
        };
        // The wanted velocity, unless it must wait or make room.
        let wish = self.wish(&scene, &leg, speed, in_the_open);
        if let Break(progress) = self.give_way(&scene, &leg, &wish, speed) {
            return progress;
        }
        // Avoidance.
        let (velocity, is_hemmed_in) = match self.is_alone(&scene) {
            true => (self.anti_jitter.steady_alone(wish.velocity, dt), false),
            false => self.dodge(&scene, wish.velocity, speed, in_the_open),
        };
        // The move, constrained to the mesh.
        let bumped = self.move_at(&scene, velocity, wish.velocity, in_the_open);
        let progress =
            self.take_stock(&scene, (before, wish.velocity, speed), bumped, is_hemmed_in);
        if progress == Progress::Walking {
            self.coast_if_free(&scene, &leg, (velocity, wish.velocity), speed);
        }
        progress
    }

    pub(super) fn is_alone(&self, scene: &Scene<impl Access>) -> bool {
        scene.neighbours.is_empty() && self.outsiders().is_empty()
    }

    fn next_corner(
        &mut self,
        Scene { mesh, crowd, neighbours, open, dt }: &Scene<impl Access>,
    ) -> ControlFlow<Progress, Leg> {
        let (own, place) = (self.body(), self.place);
        let Some(follower) = &mut self.follower else { return Break(Progress::Idle) };
        follower.round_corners(mesh, place, *open);
        let is_clear = follower.is_clear(mesh, place, *open, &self.held_up);
        let Some(target) = follower.target().filter(|_| is_clear) else {
            return Break(Progress::OffPath);
        };
        let to_go = follower.to_go(own.position);
        // It tries for a place nearer the middle before it settles for the edge of a large huddle.
        let is_held_up = self.held_up.is_impatient();
        let depth = if is_held_up { 32 } else { 3 };
        let covers_end = |other: &Body| {
            let radii = own.radius + other.radius;
            is_held_up && to_go < radii && other.position.distance(follower.end()) < radii
        };
        let ends_walk = |other: &Body| {
            !other.walking
                && own.gap(other) < TOUCH
                && (covers_end(other) || follower.joins_group_at_goal(&own, other, crowd, depth))
        };
        if to_go <= ARRIVAL
            || neighbours.iter().any(|other| ends_walk(other))
            || self.hazards.iter().flat_map(|it| &it.bodies).any(ends_walk)
        {
            return Break(Progress::Arrived);
        }
        let (standing, allowance) = self.take_turn(crowd, *dt);
        let follower = self.follower.as_mut().filter(|_| allowance > 0.0);
        if let Some((id, end)) = follower.and_then(|it| it.take_link(own.position)) {
            (self.link, self.held_up.stalled) =
                (Some(Box::new(OnLink { id, end, top: None })), 0.0);
            return Break(Progress::Walking);
        }
        Continue(Leg { onward: (target - own.position).xz(), to_go, standing, allowance })
    }

    fn wish(&self, scene: &Scene<impl Access>, leg: &Leg, speed: f32, in_the_open: bool) -> Wish {
        let door = if in_the_open { None } else { self.door_shut_on(scene, leg.onward) };
        let pace = speed.min(leg.to_go / scene.dt).min(leg.allowance / CLOSE_UP.max(scene.dt));
        let is_queueing = leg.allowance < speed * CLOSE_UP * 0.3;
        let velocity = match is_queueing || door.is_some() {
            true => Vec2::ZERO,
            false => (leg.onward / scene.dt).clamp_length_max(pace),
        };
        Wish { velocity, is_queueing, door }
    }

    /// The door on its path that has shut right against it. Its zone does not keep out one who is in
    /// it already.
    fn door_shut_on(&self, scene: &Scene<impl Access>, onward: Vec2) -> Option<DoorId> {
        let leaves = scene.mesh.graph.shut_leaves(self.place.polygon, scene.open);
        let mut faced = leaves.filter(|(_, away)| away.dot(onward) < 0.0).map(|(door, _)| door);
        faced.find(|door| self.doors_ahead(QUEUE_LENGTH).any(|ahead| ahead == *door))
    }

    fn coast_if_free(
        &mut self,
        scene: &Scene<impl Access>,
        leg: &Leg,
        (velocity, wish): (Vec2, Vec2),
        speed: f32,
    ) {
        if scene.crowd.top_speed.is_some()
            && (leg.standing, leg.allowance) == (Standing::Walking, f32::MAX)
            && self.held_up.is_at_ease()
            && self.right_of_way.push.is_none()
            && !self.is_on_errand
            && let Some(seconds) =
                self.start_coast(scene, (velocity, speed), leg.onward.length().min(leg.to_go))
            && let Some(follower) = self.follower.as_mut().filter(|_| velocity != wish)
        {
            follower.stray(velocity.distance(wish) * seconds);
        }
    }

    /// The velocity that its neighbours allow, and whether there is no way round them.
    fn dodge(
        &mut self,
        scene @ Scene { mesh, crowd, neighbours, open, dt }: &Scene<impl Access>,
        wish: Vec2,
        speed: f32,
        in_the_open: bool,
    ) -> (Vec2, bool) {
        let (own, place, dt) = (self.body(), self.place, *dt);
        // Impatience outlasts its cause, and is no reason to walk into the next sentry that it meets.
        let meets_afresh = || {
            let fixed = neighbours.iter().filter(|it| !it.is_solid).map(|it| &it.body);
            let gap = fixed.chain(self.outsiders()).map(|it| own.gap(it)).reduce(f32::min);
            gap.is_some_and(|gap| gap > -ARRIVAL) && self.held_up.is_getting_on()
        };
        if self.held_up.squeeze() > 0.0 && meets_afresh() {
            self.held_up.stop_squeezing();
        }
        let way_round =
            self.held_up.seeks_way_round().then(|| self.way_round(scene, wish)).flatten();
        let (wish, squeeze) = way_round.map_or((wish, self.held_up.squeeze()), |way| (way, 0.0));
        let mut limits =
            if in_the_open { Limits::default() } else { walls_near(mesh, place, speed, dt) };
        keep_apart(&mut limits, &own, neighbours, speed, dt);
        if let Some((hazard, distance)) = self.hazards.as_ref().and_then(|it| it.place) {
            let (away, apart) = (own.position.xz() - hazard).normalize_and_length();
            limits.add_wall(away, (apart - distance).max(0.0) / dt);
        }
        let swerve = if way_round.is_some() {
            0.0
        } else {
            SWERVE * self.held_up.swerve() * (1.0 - squeeze)
        };
        let is_open = |dodge: Vec2| {
            let step = dodge.normalize_or_zero() * own.radius;
            in_the_open
                || dodge.dot(wish) > LEADS_ON * wish.length_squared() && {
                    let end = mesh.graph.slide(place, step, *open).0.position;
                    (end - own.position).xz().dot(step) > OPEN * own.radius.powi(2)
                }
        };
        let push = self.right_of_way.push;
        let stays = |other: &&Member| push.is_none_or(|push| !push.moves(other, crowd));
        let outsiders = self.outsiders().iter().copied().map(Member::plain);
        let others = neighbours.iter().copied().filter(stays).copied().chain(outsiders);
        // In its turn at a narrow way, whoever is beyond where it turns or stops is not in its way.
        let lane =
            push.filter(|it| it.insists && it.length < LANE && self.right_of_way.turn.is_some());
        let others =
            others.filter(|other| lane.is_none_or(|it| own.gap(other) < it.length + TOUCH));
        let (dodge, is_hemmed_in) =
            avoid(limits, &own, others, wish, speed, (1.0 - squeeze, swerve), is_open, dt);
        let has_room = neighbours.iter().all(|other| own.gap(other) > -TOUCH);
        self.bearing = self.anti_jitter.bearing(wish);
        let is_wary = self.held_up.is_impatient();
        let fastest = if is_wary { own.velocity.length() + PICK_UP * dt } else { speed };
        let steadied = self.anti_jitter.steady(dodge.clamp_length_max(fastest), has_room, dt);
        (steadied, is_hemmed_in || !in_the_open && steadied == Vec2::ZERO)
    }

    /// Moves, and gives the door that was in the way, if one was.
    pub(super) fn move_at(
        &mut self,
        Scene { mesh, neighbours, open, dt, .. }: &Scene<impl Access>,
        velocity: Vec2,
        wish: Vec2,
        in_the_open: bool,
    ) -> Option<DoorId> {
        let (own, place, step) = (self.body(), self.place, velocity * dt);
        let mut bumped = None;
        if in_the_open {
            self.place.position = lift(own.position.xz() + step, own.position.y);
        } else {
            // One on whom a door has shut gets no deeper into its leaf.
            let leaves = mesh.graph.shut_leaves(place.polygon, *open);
            let (door, allowed) =
                leaves.fold((None, step), |(door, step), (leaf, away)| match away.dot(step) {
                    inwards if inwards < 0.0 => (Some(leaf), step - away * inwards),
                    _ => (door, step),
                });
            (self.place, bumped) = mesh.graph.slide(place, allowed, *open);
            bumped = bumped.or(door);
            // A wall may have turned the step towards someone.
            let taken = |to: Place| (to.position - own.position).xz();
            let share = allowed_share(&own, neighbours, taken(self.place));
            if share < 1.0 {
                let shorter = mesh.graph.slide(place, taken(self.place) * share, *open).0;
                let fits = allowed_share(&own, neighbours, taken(shorter)) == 1.0;
                self.place = if fits { shorter } else { place };
            }
        }
        let achieved = (self.place.position - own.position).xz();
        let deflected = achieved.distance(step) > mesh.graph.tolerance / 2.0;
        if let Some(follower) = &mut self.follower {
            follower.stray(if deflected { f32::MAX } else { velocity.distance(wish) * dt });
        }
        bumped
    }

    /// What a step from `before` has come to.
    fn take_stock(
        &mut self,
        Scene { neighbours, open, dt, .. }: &Scene<impl Access>,
        (before, wish, speed): (Vec3, Vec2, f32),
        bumped: Option<DoorId>,
        is_hemmed_in: bool,
    ) -> Progress {
        let (own, dt) = (self.body(), *dt);
        let Some(follower) = &self.follower else { return Progress::Idle };
        let is_slowed = (own.position - before).xz().dot(wish) < 0.3 * wish.length_squared() * dt;
        let is_pushing = self.right_of_way.push.is_some_and(|push| {
            push.insists
                && neighbours.iter().any(|it| it.is_solid && push.clearance(&own, it) < TOUCH)
        });
        if !is_pushing {
            self.held_up.calm_down(dt);
        }
        let closed = |&door: &DoorId| !open.may_pass(door);
        // Someone who is only standing in the way is no queue.
        let is_queueing = is_slowed && neighbours.iter().any(|other| other.walking);
        let awaited = || follower.doors_ahead(before, QUEUE_LENGTH).find(closed);
        let door = (is_queueing || bumped.is_some()).then(awaited).flatten();
        // One who is kept from the door by another may ask it to move, but not squeeze past it.
        if let Some(door) = door.filter(|_| bumped.is_some()) {
            (self.held_up.stalled, self.held_up.impatience) = (0.0, 0.0);
            return Progress::AtDoor(door);
        }
        if is_slowed && bumped.is_some() {
            let is_in_doorway = follower.left(own.position) < own.radius;
            return if is_in_doorway { Progress::Arrived } else { Progress::OffPath };
        }
        let hindrance = match is_slowed || self.held_up.dithers() {
            true if is_hemmed_in => Hindrance::HemmedIn,
            true => Hindrance::Slowed,
            false if is_pushing => Hindrance::Pushing,
            false => Hindrance::None,
        };
        self.held_up.note_step(hindrance, dt);
        if let Some(door) = door {
            self.held_up.stalled = 0.0;
            return Progress::AtDoor(door);
        }
        self.held_up.note_headway(follower.left(own.position), if speed > 0.0 { dt } else { 0.0 });
        if is_pushing && self.held_up.despairs() {
            self.held_up.outrank(0);
        }
        if self.held_up.is_stuck() { Progress::Stuck } else { Progress::Walking }
    }
}
