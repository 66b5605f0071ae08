//! One agent's walk.

mod coasting;
mod gliding;
mod idling;
mod stride;

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use self::coasting::Coast;
use super::{
    Body, Crowd,
    anti_jitter::AntiJitter,
    follower::PathFollower,
    free_circle::FreeCircle,
    link,
    right_of_way::{LANE, Push, RightOfWay, Standing},
    turns::ChokepointRun,
};
use crate::{Access, DoorId, LinkId, NavMesh, Path, Place, plane::lift};

/// How fast a standing body steps aside, in metres a second.
const SIDESTEP_SPEED: f32 = 1.2;
/// Seconds after which one on a link goes on whoever is in its way, as it cannot turn back.
const LINK_PATIENCE: f32 = 10.0;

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
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Walker {
    id: u64,
    radius: f32,
    height: f32,
    place: Place,
    velocity: Vec3,
    #[serde(rename = "journey")]
    follower: Option<PathFollower>,
    /// The walk that it last broke off, and where.
    #[serde(default)]
    broken_off: Option<Box<(PathFollower, Vec3)>>,
    /// The link that it is on, and that link's far end.
    link: Option<(LinkId, Vec3)>,
    /// The height that it crosses that link at, and the seconds for which it has waited on it.
    #[serde(default)]
    link_top: Option<f32>,
    #[serde(default)]
    link_wait: f32,
    #[serde(default)]
    is_carried: bool,
    /// Roughly the seconds for which others have held it up.
    impatience: f32,
    #[serde(default)]
    #[serde(rename = "poise")]
    anti_jitter: AntiJitter,
    #[serde(default)]
    bearing: Vec2,
    #[serde(default)]
    #[serde(rename = "manners")]
    right_of_way: RightOfWay,
    /// Where it stood idle before it made way, and the seconds since it last had to.
    #[serde(default)]
    spot: Option<(Vec3, f32)>,
    /// Whether its path is of its own making: back to that spot, or out of a forbidden area.
    #[serde(default)]
    is_on_errand: bool,
    #[serde(default)]
    coast: Option<Coast>,
    /// Bodies that are not in the crowd, and that it avoids in its next step.
    #[serde(skip)]
    minded: Vec<Body>,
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
            broken_off: None,
            link: None,
            link_top: None,
            link_wait: 0.0,
            is_carried: false,
            impatience: 0.0,
            right_of_way: RightOfWay::default(),
            spot: None,
            is_on_errand: false,
            coast: None,
            minded: Vec::new(),
            anti_jitter: AntiJitter::default(),
            bearing: Vec2::ZERO,
            shunned: None,
            free_circle: FreeCircle::default(),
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
        self.shunned = Some((place.xz(), distance));
    }

    /// In its next step, it also goes round a body that is not in the crowd. Two are minded at most.
    pub fn avoid_body(&mut self, body: Body) {
        self.minded.push(body);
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
            (self.link, self.link_top, self.link_wait, self.is_carried) = (None, None, 0.0, false);
            self.follower.iter_mut().for_each(|follower| follower.stray(f32::MAX));
        }
    }

    /// Walks a path until at most `stop_within` metres of it are left.
    pub fn follow(&mut self, path: Path, stop_within: f32) {
        self.follower = Some(PathFollower::new(path, stop_within));
        (self.spot, self.is_on_errand, self.broken_off, self.coast) = (None, false, None, None);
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
            (self.follower, self.coast) = (Some(follower), None);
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
        self.link.map(|(link, _)| link)
    }

    /// The far end of the link that it is on.
    pub fn link_end(&self) -> Option<Vec3> {
        self.link.map(|(_, end)| end)
    }

    /// Crosses the link that it is on by going up to this height in metres, across, and down.
    pub fn cross_link_at(&mut self, height: f32) {
        self.link_top = self.link.map(|_| height).filter(|height| height.is_finite());
    }

    /// Where it would be after this many metres of its link, or at its next turn if that is sooner.
    pub fn ahead_on_link(&self, metres: f32) -> Option<Vec3> {
        Some(link::stride(self.place.position, self.link_end()?, self.link_top, metres))
    }

    /// Goes back along the link that it is on, to `start`, and drops its path.
    pub fn turn_back(&mut self, start: Vec3) {
        self.stop();
        (self.link, self.link_top) = (self.link.map(|(link, _)| (link, start)), None);
    }

    /// Something else has moved it here, off the mesh, such as a lift or an animation. It takes no
    /// step of its own until [`Self::end_link`] or [`Self::relocate`].
    pub fn carry_to(&mut self, position: Vec3) {
        (self.place, self.is_carried, self.spot) = (Place::off_mesh(position), true, None);
        self.coast = None;
    }

    /// Puts it at the far end of the link that it is on.
    pub fn end_link(&mut self, mesh: &NavMesh) {
        if let Some((_, end)) = self.link.take() {
            self.place = Place::off_mesh(end);
            self.place = mesh.graph.current(self.place).unwrap_or(self.place);
            (self.link_top, self.link_wait, self.is_carried) = (None, 0.0, false);
        }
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
        let progress = if let Some((link, end)) = self.link {
            self.cross_link(mesh, crowd, end, speed / open.link_cost(link).max(1.0), dt);
            self.idle_or(Progress::Walking)
        } else if self.is_carried {
            self.right_of_way = RightOfWay::default();
            self.idle_or(Progress::Walking)
        } else if !self.find_ground(mesh, speed.max(SIDESTEP_SPEED) * dt) {
            self.right_of_way = RightOfWay::default();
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
        self.shunned = None;
        self.minded.clear();
        if self.bearing == Vec2::ZERO {
            self.bearing = self.velocity.xz();
        }
        if progress == Progress::Arrived {
            (self.follower, self.impatience, self.right_of_way) =
                (None, 0.0, RightOfWay::default());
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

    fn cross_link(&mut self, mesh: &NavMesh, crowd: &Crowd, end: Vec3, speed: f32, dt: f32) {
        let own = self.body();
        let to = link::stride(own.position, end, self.link_top, speed * dt);
        let rank = self.right_of_way.rank(self.id, Standing::OnLink);
        let (way, length) = (end - own.position).xz().normalize_and_length();
        self.right_of_way.push = Some(Push { rank, way, length: length.min(LANE), insists: true })
            .filter(|_| own.position.distance(end) < self.height + 2.0 * link::OVERHANG);
        if self.is_carried {
            return;
        }
        if self.link_wait < LINK_PATIENCE && link::is_blocked(&own, to, crowd) {
            self.link_wait += dt;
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

    pub(super) fn right_of_way(&self) -> &RightOfWay {
        &self.right_of_way
    }

    #[inline]
    pub(super) fn chokepoint_run(&self) -> Option<ChokepointRun<'_>> {
        // One who is stopped on a link still has its turn there.
        let crossed = || self.link.and(self.broken_off.as_deref()).map(|(follower, _)| follower);
        self.follower.as_ref().or_else(crossed)?.chokepoint_run(self.place.position)
    }
}
