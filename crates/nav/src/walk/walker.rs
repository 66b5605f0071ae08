//! One agent's walk.

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::{
    Body, Crowd,
    avoid::{Limits, parting_direction},
    follower::PathFollower,
    free_circle::FreeCircle,
    poise::Poise,
    steer::{avoid, walls_near},
};
use crate::{
    Access, DoorId, LinkId, NavMesh, Path, Place,
    mesh::{Barrier, NONE},
    plane::lift,
};

/// How near its end, in metres, a walk counts as done.
const ARRIVAL: f32 = 0.02;
/// Bodies with less space between them than this, in metres, are touching.
const TOUCH: f32 = 0.1;
/// Bodies with more space between them than this, in metres, ignore each other.
const NOTICE: f32 = 1.5;
/// Seconds without headway before a walker is stuck.
const STUCK_AFTER: f32 = 5.0;
/// A held-up walker starts to squeeze past others after the first of these times, in seconds, and
/// needs no room at all by the second. This is what clears a doorway too narrow for two.
const SQUEEZE: (f32, f32) = (1.5, 4.0);
/// How many times as soon it does so when there is no way round.
const HEMMED_IN: f32 = 2.5;
/// The share of its speed that a dodge must keep among walls, where one that gains nothing is futile.
const LEADS_ON: f32 = 0.05;
/// Metres a second that a held-up walker gains in a second, so that it does not twitch at each gap.
const PICK_UP: f32 = 10.0;
/// The share of a step aside that walls must leave, for that side to be open.
const OPEN: f32 = 0.6;
/// Radians by which a held-up walker turns aside first, so that a jam in the open becomes a roundabout.
const SWERVE: f32 = 0.8;
/// Seconds of being held up after which it swerves in full.
const SWERVE_AFTER: f32 = 0.3;
/// Seconds without headway after which a walker is held up, however briskly it dodges to and fro.
const DITHER: f32 = 1.0;
/// How fast a standing body steps aside, in metres a second.
const SIDESTEP_SPEED: f32 = 1.2;
/// How near a closed door on its path, in metres, a held-up walker counts as waiting for it.
const QUEUE_LENGTH: f32 = 4.0;

/// What a step came to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// It has no path.
    Idle,
    /// It is on its way.
    Walking,
    /// It has just arrived, and is idle from now on.
    Arrived,
    /// It is waiting at a door that is not open, or in the queue for one.
    AtDoor(DoorId),
    /// It was pushed off its path, or the mesh changed. It stands until it gets another.
    OffPath,
    /// It has made no headway for five seconds. It keeps trying until it is stopped.
    Stuck,
}

/// Everything about one agent's walk.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Walker {
    id: u64,
    radius: f32,
    height: f32,
    place: Place,
    velocity: Vec3,
    #[serde(rename = "journey")]
    follower: Option<PathFollower>,
    /// The link that it is on, and that link's far end.
    link: Option<(LinkId, Vec3)>,
    /// Roughly the seconds for which others have held it up.
    impatience: f32,
    #[serde(default)]
    poise: Poise,
    #[serde(default)]
    bearing: Vec2,
    /// A place, and the metres that it keeps from it in its next step.
    #[serde(skip)]
    shunned: Option<(Vec2, f32)>,
    #[serde(skip)]
    free_circle: FreeCircle,
}

impl Walker {
    /// A standing walker. `radius` and `height` are in metres; `id` is unique among all bodies.
    pub fn new(id: u64, radius: f32, height: f32, place: Place) -> Self {
        Self {
            id,
            radius,
            height,
            place,
            velocity: Vec3::ZERO,
            follower: None,
            link: None,
            impatience: 0.0,
            poise: Poise::default(),
            bearing: Vec2::ZERO,
            shunned: None,
            free_circle: FreeCircle::default(),
        }
    }

    /// Where it is. On a link, the position is off the mesh.
    pub fn place(&self) -> Place {
        self.place
    }

    /// How it moved in its last step, in metres a second.
    pub fn velocity(&self) -> Vec3 {
        self.velocity
    }

    /// The level way to face after its last step, of any length. It is steadier than its velocity.
    pub fn bearing(&self) -> Vec3 {
        lift(self.bearing, 0.0)
    }

    /// In its next step, no dodge takes it within `distance` metres of a place.
    pub fn shun(&mut self, place: Vec3, distance: f32) {
        self.shunned = Some((place.xz(), distance));
    }

    /// Its entry for [`Crowd::rebuild`].
    #[inline]
    pub fn body(&self) -> Body {
        let Self { id, radius, height, velocity, .. } = *self;
        Body {
            id,
            position: self.place.position,
            velocity,
            radius,
            height,
            walking: self.follower.is_some(),
        }
    }

    /// Puts it somewhere else, off any link. It keeps its path, if that can be walked from there.
    pub fn relocate(&mut self, place: Place) {
        if place != self.place {
            (self.place, self.link, self.free_circle) = (place, None, FreeCircle::default());
            self.follower.iter_mut().for_each(|follower| follower.stray(f32::MAX));
        }
    }

    /// Walks a path until at most `stop_within` metres of it are left.
    pub fn follow(&mut self, path: Path, stop_within: f32) {
        self.follower = Some(PathFollower::new(path, stop_within));
    }

    /// Drops its path. On a link, it first goes on to the far end.
    pub fn stop(&mut self) {
        self.follower = None;
    }

    /// The points of its path that are still ahead.
    pub fn remaining(&self) -> impl Iterator<Item = Vec3> {
        self.follower.iter().flat_map(|follower| follower.points_ahead(self.place.position))
    }

    /// The metres of its path that are still ahead; zero if it has none.
    pub fn distance_left(&self) -> f32 {
        self.follower.as_ref().map_or(0.0, |follower| follower.left(self.place.position))
    }

    /// The doors on its path within this many metres' walk, and any that it is passing, in order.
    pub fn doors_ahead(&self, within: f32) -> impl Iterator<Item = DoorId> {
        self.follower
            .iter()
            .flat_map(move |follower| follower.doors_ahead(self.place.position, within))
    }

    /// The link that it is on.
    pub fn on_link(&self) -> Option<LinkId> {
        self.link.map(|(link, _)| link)
    }

    /// Moves for `dt` seconds at up to `speed` metres a second, as seen from above. `open` tells
    /// which doors are open right now.
    ///
    /// Call it on idle walkers too, so that they make room.
    pub fn step(
        &mut self,
        mesh: &NavMesh,
        crowd: &Crowd,
        open: &impl Access,
        speed: f32,
        dt: f32,
    ) -> Progress {
        let either = |walker: &Self, busy| {
            if walker.follower.is_some() { busy } else { Progress::Idle }
        };
        if !(dt > 0.0 && dt.is_finite()) {
            return either(self, Progress::Walking);
        }
        let speed = if speed.is_finite() { speed.max(0.0) } else { 0.0 };
        let before = self.place.position;
        self.bearing = Vec2::ZERO;
        let progress = if let Some((_, end)) = self.link {
            self.cross_link(mesh, end, speed * dt);
            either(self, Progress::Walking)
        } else if self.find_ground(mesh, speed * dt) {
            let progress = self.walk(mesh, crowd, open, speed, dt);
            if matches!(progress, Progress::Idle | Progress::OffPath) {
                self.make_room(mesh, crowd, open, dt);
            }
            progress
        } else {
            either(self, Progress::OffPath)
        };
        self.velocity = (self.place.position - before) / dt;
        self.shunned = None;
        if self.bearing == Vec2::ZERO {
            self.bearing = self.velocity.xz();
        }
        if progress == Progress::Arrived {
            (self.follower, self.impatience) = (None, 0.0);
        }
        progress
    }

    /// Whether it is on the mesh. Its free circle is renewed if a stride might leave it.
    #[inline]
    fn find_ground(&mut self, mesh: &NavMesh, stride: f32) -> bool {
        if !self.free_circle.holds(&mesh.graph, self.place, stride) {
            let Some(place) = mesh.graph.current(self.place) else { return false };
            (self.place, self.free_circle) = (place, FreeCircle::around(&mesh.graph, place));
        }
        true
    }

    fn cross_link(&mut self, mesh: &NavMesh, end: Vec3, distance: f32) {
        self.place = Place::off_mesh(self.place.position.move_towards(end, distance));
        if self.place.position == end {
            self.place = mesh.graph.current(self.place).unwrap_or(self.place);
            self.link = None;
        }
    }

    fn walk(
        &mut self,
        mesh: &NavMesh,
        crowd: &Crowd,
        open: &impl Access,
        speed: f32,
        dt: f32,
    ) -> Progress {
        let (own, place) = (self.body(), self.place);
        let Some(follower) = &mut self.follower else {
            return Progress::Idle;
        };
        follower.round_corners(mesh, place, open);
        let Some(target) = follower.is_clear(mesh, place).then(|| follower.target()).flatten()
        else {
            return Progress::OffPath;
        };
        let to_go = follower.left(own.position) - follower.stop_within;
        let neighbours = crowd.around(&own, NOTICE);
        let mut touched =
            neighbours.iter().filter(|other| !other.walking && own.gap(other) < TOUCH);
        if to_go <= ARRIVAL || touched.any(|other| follower.joins_group_at_goal(&own, other, crowd))
        {
            return Progress::Arrived;
        }
        self.link = follower.take_link(own.position);
        if self.link.is_some() {
            return Progress::Walking;
        }

        let wish = ((target - own.position).xz() / dt).clamp_length_max(speed.min(to_go / dt));
        let in_the_open = self.free_circle.holds(&mesh.graph, place, speed * dt);
        if !in_the_open && let Some(door) = door_shut_on(mesh, place, target, open) {
            (follower.stalled, self.impatience) = (0.0, 0.0);
            return Progress::AtDoor(door);
        }
        let mut is_hemmed_in = false;
        let velocity = if neighbours.is_empty() {
            self.poise.steady(wish, self.poise.is_about_turn(wish), dt)
        } else {
            let squeeze = ((self.impatience - SQUEEZE.0) / (SQUEEZE.1 - SQUEEZE.0)).max(0.0);
            let mut walls =
                if in_the_open { Limits::default() } else { walls_near(mesh, place, speed, dt) };
            if let Some((shunned, distance)) = self.shunned {
                let (away, apart) = (own.position.xz() - shunned).normalize_and_length();
                walls.add_wall(away, (apart - distance).max(0.0) / dt);
            }
            let swerve = SWERVE * (self.impatience / SWERVE_AFTER).min(1.0) * (1.0 - squeeze);
            let is_open = |dodge: Vec2| {
                let step = dodge.normalize_or_zero() * own.radius;
                in_the_open
                    || dodge.dot(wish) > LEADS_ON * wish.length_squared() && {
                        let end = mesh.graph.slide(place, step, open).0.position;
                        (end - own.position).xz().dot(step) > OPEN * own.radius.powi(2)
                    }
            };
            let dodge;
            (dodge, is_hemmed_in) =
                avoid(walls, &own, &neighbours, wish, speed, (1.0 - squeeze, swerve), is_open, dt);
            let has_room = neighbours.iter().all(|other| own.gap(other) > -TOUCH);
            self.bearing = self.poise.bearing(wish);
            let is_wary = self.impatience > SWERVE_AFTER;
            let fastest = if is_wary { own.velocity.length() + PICK_UP * dt } else { speed };
            let steadied = self.poise.steady(dodge.clamp_length_max(fastest), has_room, dt);
            is_hemmed_in |= !in_the_open && steadied == Vec2::ZERO;
            steadied
        };
        let (moved, bumped) = if in_the_open {
            let position = lift(own.position.xz() + velocity * dt, own.position.y);
            (Place { position, ..place }, None)
        } else {
            mesh.graph.slide(place, velocity * dt, open)
        };
        self.place = moved;
        let achieved = (moved.position - own.position).xz();
        let deflected = achieved.distance(velocity * dt) > mesh.graph.tolerance / 2.0;
        follower.stray(if deflected { f32::MAX } else { velocity.distance(wish) * dt });

        let held_up = achieved.dot(wish) < 0.3 * wish.length_squared() * dt;
        let closed = |&door: &DoorId| !open.may_pass(door);
        let awaited = || follower.doors_ahead(own.position, QUEUE_LENGTH).find(closed);
        // Someone who is only standing in the way is no queue.
        let is_queueing = held_up && neighbours.iter().any(|other| other.walking);
        if let Some(door) = (is_queueing || bumped.is_some()).then(awaited).flatten() {
            (follower.stalled, self.impatience) = (0.0, 0.0);
            return Progress::AtDoor(door);
        }
        if held_up && bumped.is_some() {
            return Progress::OffPath;
        }
        let urge = if is_hemmed_in { HEMMED_IN * dt } else { dt };
        self.impatience = (self.impatience
            + if held_up || follower.stalled > DITHER { urge } else { -dt / 2.0 })
        .clamp(0.0, SQUEEZE.1);
        follower.note_headway(moved.position, if speed > 0.0 { dt } else { 0.0 });
        if follower.stalled > STUCK_AFTER { Progress::Stuck } else { Progress::Walking }
    }

    /// Steps out of any body that overlaps it, and sideways out of a walker's way.
    fn make_room(&mut self, mesh: &NavMesh, crowd: &Crowd, open: &impl Access, dt: f32) {
        // Less than this is left alone, so that a huddle comes to rest.
        const SLIGHT: f32 = 0.01;
        let own = self.body();
        let mut push = Vec2::ZERO;
        for other in crowd.around(&own, -SLIGHT).iter() {
            let away = parting_direction(&own, other);
            let across = other.velocity.xz().normalize_or_zero().perp();
            let aside = if other.walking { across * across.dot(away).signum() } else { Vec2::ZERO };
            push += (away + aside) * -own.gap(other) / 2.0;
        }
        if push != Vec2::ZERO {
            let step = (push * (dt * 16.0).min(1.0)).clamp_length_max(SIDESTEP_SPEED * dt);
            self.place = mesh.graph.slide(self.place, step, open).0;
        }
    }
}

/// The door that has shut right against a walker, between it and `target`. Its zone does not keep
/// out one who is in it already, who would walk on into the leaf.
fn door_shut_on(mesh: &NavMesh, place: Place, target: Vec3, open: &impl Access) -> Option<DoorId> {
    let graph = &mesh.graph;
    let door = graph.shut_door_at(place.polygon, open)?;
    let edge = graph.trace(place.polygon, place.position.xz(), target.xz(), open).obstacle?;
    let is_leaf = edge.across != NONE
        && graph.barring_door(edge.polygon, edge.across, Barrier::Leaf, open) == Some(door);
    is_leaf.then_some(door)
}
