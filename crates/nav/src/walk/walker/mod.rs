//! One agent's walk.

mod coasting;
mod gliding;
mod idling;
mod saved;
mod stride;
mod yielding;

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use self::coasting::Coast;
use super::{
    Body, Crowd,
    anti_jitter::AntiJitter,
    follower::PathFollower,
    free_circle::FreeCircle,
    held_up::HeldUp,
    link,
    right_of_way::{LANE, Push, Rank, RightOfWay, Standing},
    turns::ChokepointRun,
};
use crate::{Access, DoorId, LinkId, NavMesh, Path, Place, plane::lift};

/// How fast a standing body steps aside, in metres a second.
const SIDESTEP_SPEED: f32 = 1.2;

/// What a step came to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// It has no path.
    Idle,
    /// It is on its way, or waiting for its turn.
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
// What a coasting step reads comes first, and so shares its cache lines.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(from = "saved::Walker", into = "saved::Walker")]
#[repr(C)]
#[doc(alias = "ORCA", alias = "RVO", alias = "local avoidance")]
pub struct Walker {
    id: u64,
    radius: f32,
    height: f32,
    place: Place,
    velocity: Vec3,
    bearing: Vec2,
    hazards: Option<Box<Hazards>>,
    link: Option<Box<OnLink>>,
    coast: Option<Coast>,
    free_circle: FreeCircle,
    is_carried: bool,
    /// Whether its path is of its own making: back to its spot, or out of a forbidden area.
    is_on_errand: bool,
    follower: Option<PathFollower>,
    right_of_way: RightOfWay,
    held_up: HeldUp,
    anti_jitter: AntiJitter,
    /// Where it stood idle before it made way, and the seconds since it last had to.
    spot: Option<(Vec3, f32)>,
    /// The walk that it last broke off, and where.
    broken_off: Option<Box<(PathFollower, Vec3)>>,
}

#[derive(Debug, Clone, PartialEq)]
struct OnLink {
    id: LinkId,
    end: Vec3,
    /// The height that it crosses at.
    top: Option<f32>,
}

/// What it has been told to keep clear of in its next step.
#[derive(Debug, Clone, Default, PartialEq)]
struct Hazards {
    /// Those that are not in the crowd.
    bodies: Vec<Body>,
    /// A place, and the metres to keep from it.
    place: Option<(Vec2, f32)>,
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
            bearing: Vec2::ZERO,
            hazards: None,
            link: None,
            coast: None,
            free_circle: FreeCircle::default(),
            is_carried: false,
            is_on_errand: false,
            follower: None,
            right_of_way: RightOfWay::default(),
            held_up: HeldUp::default(),
            anti_jitter: AntiJitter::default(),
            spot: None,
            broken_off: None,
        }
    }

    /// Where it is. On a link, the position is off the mesh.
    #[inline]
    pub fn place(&self) -> Place {
        self.place
    }

    /// How it moved in its last step, in metres a second.
    #[inline]
    pub fn velocity(&self) -> Vec3 {
        self.velocity
    }

    /// The level way to face after its last step, of any length. It is steadier than its velocity.
    #[inline]
    pub fn bearing(&self) -> Vec3 {
        lift(self.bearing, 0.0)
    }

    /// In its next step, no dodge takes it within `distance` metres of a place.
    pub fn keep_away_from(&mut self, place: Vec3, distance: f32) {
        self.hazards.get_or_insert_default().place = Some((place.xz(), distance));
    }

    /// In its next step, it also goes round a body that is not in the crowd. Two are minded at most.
    pub fn avoid_body(&mut self, body: Body) {
        self.hazards.get_or_insert_default().bodies.push(body);
    }

    #[inline]
    fn outsiders(&self) -> &[Body] {
        self.hazards.as_ref().map_or(&[], |it| &it.bodies)
    }

    /// Whether it stands in a queue, or is making room for someone.
    #[inline]
    pub fn is_giving_way(&self) -> bool {
        self.right_of_way.is_waiting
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
        if place != self.place || self.is_carried {
            (self.place, self.free_circle, self.coast) = (place, FreeCircle::default(), None);
            self.leave_link();
            self.follower.iter_mut().for_each(|follower| follower.stray(f32::MAX));
        }
    }

    /// Walks a path until at most `stop_within` metres of it are left.
    pub fn follow(&mut self, path: Path, stop_within: f32) {
        self.take_up(PathFollower::new(path, stop_within));
        (self.spot, self.is_on_errand, self.broken_off) = (None, false, None);
    }

    fn take_up(&mut self, follower: PathFollower) {
        (self.follower, self.coast) = (Some(follower), None);
        self.held_up.set_out();
    }

    /// Forgets its dealings with others.
    fn relax(&mut self) {
        (self.right_of_way, self.held_up) = Default::default();
    }

    /// Drops its path. On a link, it first goes on to the far end.
    pub fn stop(&mut self) {
        if let Some(follower) = self.follower.take_if(|_| !self.is_on_errand) {
            (self.broken_off, self.coast) = (Some(Box::new((follower, self.place.position))), None);
        }
    }

    /// Takes up the walk that it last stopped, if that led to `goal` and it has not moved away since.
    pub fn resume(&mut self, goal: Vec3, stop_within: f32) {
        let is_near = |a: Vec3, b: Vec3| a.distance(b) <= self.radius;
        if let Some((mut follower, place)) = self.broken_off.take().map(|it| *it)
            && self.follower.is_none()
            && is_near(place, self.place.position)
            && is_near(follower.end(), goal)
        {
            follower.stop_within = follower.stop_within.max(stop_within);
            follower.stray(f32::MAX);
            self.take_up(follower);
        }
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
    #[inline]
    pub fn on_link(&self) -> Option<LinkId> {
        self.link.as_ref().map(|link| link.id)
    }

    /// The far end of the link that it is on.
    pub fn link_end(&self) -> Option<Vec3> {
        self.link.as_ref().map(|link| link.end)
    }

    /// Crosses the link that it is on by going up to this height in metres, across, and down.
    pub fn cross_link_at(&mut self, height: f32) {
        self.link.iter_mut().for_each(|link| link.top = height.is_finite().then_some(height));
    }

    /// Where it would be after this many metres of its link, or at its next turn if that is sooner.
    pub fn ahead_on_link(&self, metres: f32) -> Option<Vec3> {
        self.link.as_ref().map(|it| link::stride(self.place.position, it.end, it.top, metres))
    }

    /// Goes back along the link that it is on, to `start`, and drops its path.
    pub fn turn_back(&mut self, start: Vec3) {
        self.stop();
        self.link.iter_mut().for_each(|link| (link.end, link.top) = (start, None));
    }

    /// Something else has moved it here, off the mesh, such as a lift or an animation. It takes no
    /// step of its own until [`Self::end_link`] or [`Self::relocate`].
    pub fn carry_to(&mut self, position: Vec3) {
        (self.place, self.is_carried, self.spot) = (Place::off_mesh(position), true, None);
        self.coast = None;
    }

    /// Puts it at the far end of the link that it is on.
    pub fn end_link(&mut self, mesh: &NavMesh) {
        if let Some(end) = self.link_end() {
            self.place = Place::off_mesh(end);
            self.place = mesh.graph.current(self.place).unwrap_or(self.place);
            self.leave_link();
        }
    }

    fn leave_link(&mut self) {
        if self.link.take().is_some() {
            self.held_up.stalled = 0.0;
        }
        self.is_carried = false;
    }

    /// Moves for `dt` seconds at up to `speed` metres a second, as seen from above. `open` tells
    /// which doors are open right now, and what areas and links cost it. A link that costs more is
    /// crossed that much more slowly.
    ///
    /// Call it on idle walkers too, so that they make room.
    #[inline]
    pub fn step(
        &mut self,
        mesh: &NavMesh,
        crowd: &Crowd,
        open: &impl Access,
        speed: f32,
        dt: f32,
    ) -> Progress {
        let speed = if speed.is_finite() { speed.max(0.0) } else { 0.0 };
        if !(dt > 0.0 && dt.is_finite()) {
            return self.idle_or(Progress::Walking);
        }
        self.coast(mesh, speed, dt)
            .or_else(|| self.coast_over_edge(mesh, open, speed, dt))
            .unwrap_or_else(|| self.steer(mesh, crowd, open, speed, dt))
    }

    #[inline]
    fn idle_or(&self, busy: Progress) -> Progress {
        if self.follower.is_some() && !self.is_on_errand { busy } else { Progress::Idle }
    }

    fn steer(
        &mut self,
        mesh: &NavMesh,
        crowd: &Crowd,
        open: &impl Access,
        speed: f32,
        dt: f32,
    ) -> Progress {
        let before = self.place.position;
        self.bearing = Vec2::ZERO;
        let progress = if let Some(link) = self.on_link() {
            self.cross_link(mesh, crowd, speed / open.link_cost(link).max(1.0), dt);
            self.idle_or(Progress::Walking)
        } else if self.is_carried {
            self.stand_aside();
            self.idle_or(Progress::Walking)
        } else if !self.find_ground(mesh, speed.max(SIDESTEP_SPEED) * dt) {
            self.stand_aside();
            self.idle_or(Progress::OffPath)
        } else if self.is_on_errand {
            self.run_errand(mesh, crowd, open, dt);
            Progress::Idle
        } else {
            let progress = self.walk(mesh, crowd, open, speed, dt);
            if matches!(progress, Progress::Idle | Progress::OffPath) {
                self.stand(mesh, crowd, open, speed, dt);
            }
            progress
        };
        self.velocity = (self.place.position - before) / dt;
        self.hazards = None;
        if self.bearing == Vec2::ZERO {
            self.bearing = self.velocity.xz();
        }
        if progress == Progress::Arrived {
            self.follower = None;
            self.relax();
        }
        progress
    }

    /// Off the mesh, it gives up every claim.
    fn stand_aside(&mut self) {
        self.right_of_way = RightOfWay::default();
        (self.held_up.waited, self.held_up.blocked) = (0.0, 0.0);
        (self.held_up.desperation, self.held_up.desperate_for) = (0, 0.0);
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

    fn cross_link(&mut self, mesh: &NavMesh, crowd: &Crowd, speed: f32, dt: f32) {
        let Some((end, to)) = self.link_end().zip(self.ahead_on_link(speed * dt)) else { return };
        let (own, rank) = (self.body(), Rank::of(self.id, Standing::OnLink, &self.held_up));
        let (way, length) = (end - own.position).xz().normalize_and_length();
        self.right_of_way.push = Some(Push { rank, way, length: length.min(LANE), insists: true })
            .filter(|_| own.position.distance(end) < self.height + 2.0 * link::OVERHANG);
        if self.is_carried {
            return;
        }
        if !self.held_up.barges_over_link() && link::is_blocked(&own, to, crowd) {
            self.held_up.stalled += dt;
            return;
        }
        self.place = Place::off_mesh(to);
        if to == end {
            self.end_link(mesh);
        }
    }

    /// Its body as others see it.
    #[inline]
    pub(super) fn presence(&self) -> Body {
        let mut body = self.body();
        if self.link.is_some() {
            body.position.y -= link::OVERHANG;
            body.height += 2.0 * link::OVERHANG;
        }
        body
    }

    pub(super) fn is_carried(&self) -> bool {
        self.is_carried
    }

    pub(super) fn held_up(&self) -> &HeldUp {
        &self.held_up
    }

    pub(super) fn right_of_way(&self) -> &RightOfWay {
        &self.right_of_way
    }

    #[inline]
    pub(super) fn chokepoint_run(&self) -> Option<ChokepointRun<'_>> {
        // One who is stopped on a link still has its turn there.
        let crossed =
            || self.link.as_ref().and(self.broken_off.as_deref()).map(|(follower, _)| follower);
        self.follower.as_ref().or_else(crossed)?.chokepoint_run(self.place.position)
    }
}
