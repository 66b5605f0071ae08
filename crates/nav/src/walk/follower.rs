//! How far along its path a walker is.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{
    Body, Crowd,
    held_up::{HEADWAY, HeldUp},
    turns::ChokepointRun,
};
use crate::{
    Access, DoorId, LinkId, NavMesh, Path, Place, access::DoorsAside, plane::closest_on_segment,
};

/// How near a corner, in metres, a walker starts looking for the one after it.
const CORNER_REACH: f32 = 1.5;

/// How near a link's start, in metres, a walker in a crowd may step onto it.
const LINK_REACH: f32 = 0.25;

/// How far, in metres, a walker that touches no wall strays before it checks its way.
const MAX_DRIFT: f32 = 0.3;

/// Metres that dear ground must add to its way, for a new path to be worth it.
const DEAR: f32 = 3.0;

#[derive(Debug, Clone, PartialEq)]
pub(super) struct PathFollower {
    pub path: Path,
    pub stop_within: f32,
    /// The index of the corner being walked to.
    pub target: usize,
    /// Whether its last step left the straight line to its target.
    pub strayed: bool,
    /// The metres that it has strayed since the way to its target was last seen to be clear.
    pub drift: f32,
}

impl PathFollower {
    pub fn new(mut path: Path, stop_within: f32) -> Self {
        let stop_within = if stop_within > 0.0 { stop_within.min(f32::MAX) } else { 0.0 };
        let end = path.length - stop_within;
        path.chokepoints.retain(|chokepoint| chokepoint.at <= end + HEADWAY);
        path.points.shrink_to_fit();
        let mut follower = Self { path, stop_within, target: 0, strayed: true, drift: f32::MAX };
        // A link must be reached on foot first, even if it is the whole path.
        follower.target = follower.next_on_foot().unwrap_or(0);
        follower
    }

    #[inline]
    pub fn target(&self) -> Option<Vec3> {
        self.path.points.get(self.target).map(|point| point.position)
    }

    pub fn end(&self) -> Vec3 {
        self.path.end()
    }

    pub fn points_ahead(&self, position: Vec3) -> impl Iterator<Item = Vec3> {
        let walked = self.walked(position);
        let points = self.path.points.iter().enumerate();
        let ahead = points.filter(move |(index, point)| {
            *index >= self.target || (!point.corner && point.distance > walked)
        });
        ahead.map(|(_, point)| point.position)
    }

    fn next_corner(&self) -> Option<usize> {
        (self.target.saturating_add(1)..self.path.points.len())
            .find(|&index| self.path.points[index].corner)
    }

    fn next_on_foot(&self) -> Option<usize> {
        self.next_corner().filter(|&index| self.path.points[index].link.is_none())
    }

    /// Metres along the path, judged by the way left to the target.
    #[inline]
    fn walked(&self, position: Vec3) -> f32 {
        let target = self.path.points.get(self.target);
        target
            .map_or(self.path.length, |target| target.distance - target.position.distance(position))
    }

    #[inline]
    pub fn left(&self, position: Vec3) -> f32 {
        self.path.length - self.walked(position)
    }

    /// Metres until the walk is over.
    #[inline]
    pub fn to_go(&self, position: Vec3) -> f32 {
        self.left(position) - self.stop_within
    }

    /// The doors not yet passed that are within this many metres' walk.
    pub fn doors_ahead(&self, position: Vec3, within: f32) -> impl Iterator<Item = DoorId> {
        let walked = self.walked(position);
        let ahead = self
            .path
            .doors
            .iter()
            .filter(move |door| door.to >= walked && door.from - walked <= within);
        ahead.map(|crossing| crossing.door)
    }

    /// The narrow way that it is nearing, in or leaving.
    #[inline]
    pub fn chokepoint_run(&self, position: Vec3) -> Option<ChokepointRun<'_>> {
        self.path.chokepoints.first()?;
        ChokepointRun::at(&self.path, self.walked(position))
    }

    /// Moves the target on to the next corner once that can be walked to directly.
    pub fn round_corners(&mut self, mesh: &NavMesh, place: Place, open: &impl Access) {
        while let Some(corner) = self.target()
            && let distance = corner.xz().distance(place.position.xz())
            && distance < CORNER_REACH
            && let Some(next) = self.next_on_foot()
        {
            let at_corner =
                distance < mesh.graph.tolerance && (corner.y - place.position.y).abs() < 0.5;
            let sees_next =
                || mesh.is_short_cut(place, corner, self.path.points[next].position, open);
            if !(at_corner || (self.strayed && sees_next())) {
                break;
            }
            self.target = next;
        }
    }

    /// Makes for the next corner, if it can walk there.
    pub fn pass_corner(&mut self) -> bool {
        self.next_on_foot().map(|next| self.target = next).is_some()
    }

    /// Whether a link starts within this many metres' walk.
    pub fn has_link_within(&self, position: Vec3, metres: f32) -> bool {
        let (walked, ahead) = (self.walked(position), self.path.points.iter().skip(self.target));
        let legs = ahead.clone().zip(ahead.skip(1));
        legs.take_while(|(from, _)| from.distance - walked <= metres)
            .any(|(_, to)| to.link.is_some())
    }

    /// The link that starts here, with its far end, which becomes the target.
    #[inline]
    pub fn take_link(&mut self, position: Vec3) -> Option<(LinkId, Vec3)> {
        let reach = if self.strayed { LINK_REACH } else { 0.01 };
        self.target().filter(|start| start.distance_squared(position) <= reach * reach)?;
        let next = self.next_corner()?;
        let link = self.path.points[next].link?;
        self.target = next;
        Some((link, self.path.points[next].position))
    }

    /// Whether the path can still be walked from here, doors aside.
    pub fn is_clear(
        &mut self,
        mesh: &NavMesh,
        place: Place,
        access: &impl Access,
        held_up: &HeldUp,
    ) -> bool {
        let access = &DoorsAside(access);
        if self.path.stamp != place.stamp {
            let mut corners =
                self.path.points.iter().skip(self.target).filter(|point| point.corner);
            let end = corners.try_fold(place, |from, corner| match corner.link {
                Some(_) => mesh.graph.current(Place::off_mesh(corner.position)),
                None => mesh.walk_straight(from, corner.position, access),
            });
            if end.is_none() {
                return false;
            }
            self.path.stamp = place.stamp;
        }
        if self.drift > MAX_DRIFT {
            if !self.sees_target(mesh, place, access) && !self.go_back_a_corner(mesh, place, access)
            {
                return false;
            }
            // With no headway on this path, it would only be given the same again.
            let has_got_on = self.path.length - held_up.least_left > 2.0 * MAX_DRIFT;
            if has_got_on && self.has_strayed_dearly(mesh, place, access) == Some(true) {
                return false;
            }
            self.drift = 0.0;
        }
        true
    }

    /// Whether it has been jostled to where its way on crosses much dearer ground than by its last corner.
    fn has_strayed_dearly(
        &self,
        mesh: &NavMesh,
        place: Place,
        access: &impl Access,
    ) -> Option<bool> {
        let (graph, here) = (&mesh.graph, place.position.xz());
        let target = self.target().filter(|_| !graph.fords.is_empty())?.xz();
        let corner =
            self.path.points.get(..self.target)?.iter().rfind(|point| point.corner)?.position;
        // On its path it may be on a border, where a trace cannot tell which side it is on.
        (closest_on_segment(here, corner.xz(), target).distance(here) > MAX_DRIFT).then_some(())?;
        let surcharge = |from: Place, to: Vec2| {
            let (_, price) = graph.price(from.polygon, from.position.xz(), to, access)?;
            Some(price - from.position.xz().distance(to))
        };
        let own = surcharge(place, target).filter(|metres| *metres > DEAR)?;
        let to_corner = surcharge(place, corner.xz()).unwrap_or(0.0);
        Some(own > to_corner + surcharge(graph.current(Place::off_mesh(corner))?, target)? + DEAR)
    }

    #[inline]
    pub fn stray(&mut self, metres: f32) {
        self.strayed = metres > 0.0;
        self.drift = (self.drift + metres).min(f32::MAX);
    }

    fn sees_target(&self, mesh: &NavMesh, place: Place, access: &impl Access) -> bool {
        self.target().is_some_and(|target| mesh.walk_straight(place, target, access).is_some())
    }

    /// A walker that is jostled back round a corner heads for that corner again. One that would
    /// have to turn its back on its target for that is better off with a new path.
    fn go_back_a_corner(&mut self, mesh: &NavMesh, place: Place, access: &impl Access) -> bool {
        let passed = self.path.points.iter().enumerate().take(self.target).skip(1).rev();
        let onward = (self.target().unwrap_or_default() - place.position).xz();
        let near = passed
            .filter(|(_, point)| point.corner)
            .take_while(|(_, point)| point.position.distance(place.position) < CORNER_REACH);
        let found = near
            .filter(|(_, point)| (point.position - place.position).xz().dot(onward) > 0.0)
            .find(|(_, point)| mesh.walk_straight(place, point.position, access).is_some());
        found.map(|(index, _)| self.target = index).is_some()
    }

    /// Whether `own` touches a huddle of standing bodies, at most `depth` deep, that reaches to the
    /// end of the path.
    pub fn joins_group_at_goal(
        &self,
        own: &Body,
        touched: &Body,
        crowd: &Crowd,
        depth: usize,
    ) -> bool {
        let end = self.path.end();
        let from_end = |body: &Body| body.position.distance(end);
        // Being near the end as the crow flies means nothing with a wall between.
        if from_end(touched) >= from_end(own)
            || self.left(own.position) > from_end(own) * 1.2 + own.radius
        {
            return false;
        }
        let mut member = *touched;
        for _ in 0..depth {
            if from_end(&member) <= self.stop_within + member.radius + own.radius {
                return true;
            }
            let around = crowd.around(&member, 2.0 * own.radius);
            let nearer =
                around.iter().filter(|body| !body.walking && from_end(body) < from_end(&member));
            match nearer.min_by(|a, b| from_end(a).total_cmp(&from_end(b))) {
                Some(next) => member = next.body,
                None => break,
            }
        }
        false
    }
}
