//! The short walks and the links between spots, and when the body can take each.

use std::collections::BTreeSet;

use bevy::prelude::*;
use bevy_npc_senses_nav::{Access, DoorId, Flood, LinkId, Scratch};
use smallvec::SmallVec;

use super::{
    body::{Body, Hindrance, Stance},
    gait::Risks,
    ground::{DOOR_ROOM, Ground, STOREY, Scene, Spot, SpotKind},
};
use crate::{
    navigation::{LaidLink, LinkMover},
    walls::Walls,
};

/// Metres from a way's end within which a deck's spot is at it.
const DOCKED: f32 = 0.02;

/// Every door, and no link.
pub(super) struct OnFoot;

impl Access for OnFoot {
    fn may_pass(&self, _: DoorId) -> bool {
        true
    }

    fn may_use(&self, _: LinkId) -> bool {
        false
    }
}

pub(super) struct Way {
    pub to: usize,
    /// Its start, its corners, and its end.
    pub points: Vec<Vec3>,
    pub length: f32,
    /// The doors that must be open for it.
    pub doors: SmallVec<[usize; 2]>,
    /// The other spots that it passes, whose risks it shares.
    pub passes: Box<[usize]>,
    pub link: Option<Box<LaidLink>>,
    /// What last stopped even a crouched body.
    pub hindrance: Option<Hindrance>,
    /// Each look at which the stances that it has no room for changed. Before the first, it has none.
    log: SmallVec<[(u32, Risks); 2]>,
}

impl Way {
    pub fn blocked_at(&self, look: usize) -> Risks {
        let known = self.log.partition_point(|(since, _)| *since as usize <= look);
        self.log[..known].last().map_or(Risks::BLOCKED, |(_, blocked)| *blocked)
    }

    pub fn is_ever_open(&self) -> bool {
        self.log.iter().any(|(_, blocked)| *blocked != Risks::BLOCKED)
    }

    pub fn legs(&self) -> impl Iterator<Item = (Vec3, Vec3)> {
        self.points.array_windows().map(|[a, b]| (*a, *b))
    }

    fn try_with(&mut self, body: &Body, walls: &Walls) -> Risks {
        let take = |stance| match self.link {
            Some(_) => self.legs().try_for_each(|leg| body.climb(walls, leg, stance)),
            None => {
                let walk = |floor, leg| body.walk(walls, leg, floor, stance);
                self.legs().try_fold(self.points[0].y, walk).map(drop)
            }
        };
        match take(Stance::Upright).map_err(|_| take(Stance::Crouched)) {
            Ok(()) => Risks::NONE,
            Err(Ok(())) => Risks::blocked(Stance::Upright),
            Err(Err(hindrance)) => {
                self.hindrance = Some(hindrance);
                Risks::BLOCKED
            }
        }
    }

    fn note(&mut self, look: usize, blocked: Risks) {
        if self.blocked_at(look) != blocked {
            self.log.push((look as u32, blocked));
        }
    }
}

impl Ground {
    /// Metres within which two spots may be joined.
    pub fn reach(&self) -> f32 {
        (2.0 * self.spacing).max(4.0 * DOOR_ROOM)
    }

    fn way(&self, scene: Scene, to: usize, points: Vec<Vec3>, link: Option<LaidLink>) -> Way {
        let ((doors, passes, log), link) = (default(), link.map(Box::new));
        let mut way = Way { to, points, length: 0.0, doors, passes, link, hindrance: None, log };
        way.length = way.legs().map(|(a, b)| a.distance(b)).sum();
        let is_met = |door: &usize| {
            let doorway = &self.doorways[*door];
            let most = way.length + doorway.half_size.length() + self.body.height;
            let mut feet = way.legs().flat_map(|(a, b)| self.body.along(a, b));
            doorway.center.distance(way.points[0]) < most
                && feet.any(|feet| self.body.meets(doorway, feet, Stance::Upright))
        };
        way.doors = (0..self.doorways.len()).filter(is_met).collect();
        let blocked = way.try_with(&self.body, scene.walls);
        way.note(scene.look, blocked);
        way
    }

    /// Joins each of these spots to its neighbours by a straight walk, and to near ones with none by
    /// a way round a corner or through doors.
    pub fn join(&mut self, scene: Scene, spots: impl IntoIterator<Item = usize>) {
        let (mesh, near, reach) = (scene.mesh, 1.5 * self.spacing, self.reach());
        let (mut flood, mut scratch) = (Flood::default(), Scratch::default());
        let on_mesh = |point| mesh.locate(point, self.body.radius, self.body.step);
        let (mut found, is_shut) = (Vec::new(), |_: DoorId| false);
        for from in spots.into_iter().filter(|it| self.spots[*it].kind != SpotKind::Aloft) {
            let spot = &self.spots[from];
            let (here, start) = (spot.position, on_mesh(spot.position));
            start.into_iter().for_each(|it| mesh.flood(&mut flood, it, 1.25 * reach, &OnFoot));
            for to in self.around(here, reach) {
                let (there, kind) = (self.spots[to].position, self.spots[to].kind);
                let known = || spot.ways.iter().filter(|way| way.to == to && way.link.is_none());
                let is_far_up = (there.y - here.y).abs() > there.xz().distance(here.xz()) + STOREY;
                let is_joined = known().any(|way| way.blocked_at(scene.look) != Risks::BLOCKED);
                if to == from || kind == SpotKind::Aloft || is_far_up || is_joined {
                    continue;
                }
                let ends = start.zip(on_mesh(there)).filter(|it| flood.reach(mesh, it.1).is_some());
                let mut points = vec![here, there];
                match ends {
                    Some((a, b)) if !mesh.can_walk_straight(a, b.position, &is_shut) => {
                        let mut corners: Vec<_> =
                            mesh.find_path(&mut scratch, a, b, &OnFoot).points().collect();
                        corners.pop();
                        points.splice(1..1, corners.into_iter().skip(1));
                    }
                    Some(_) if here.xz().distance(there.xz()) > near => continue,
                    _ => {}
                }
                let mut way = self.way(scene, to, points, None);
                if !way.is_ever_open() && ends.is_some() {
                    let eased = self.way(scene, to, self.eased(scene.walls, &way), None);
                    way = if eased.is_ever_open() { eased } else { way };
                } else if !way.is_ever_open()
                    && [spot.kind, kind].contains(&SpotKind::Grown)
                    && let Some(corner) =
                        self.body.corner(scene.walls, (here, there), self.leeway())
                {
                    way = self.way(scene, to, vec![here, corner, there], None);
                }
                // What the mesh allows is kept while it is blocked, as by a portcullis.
                if (way.is_ever_open() || ends.is_some())
                    && known().all(|it| it.points != way.points)
                {
                    if way.length > near {
                        way.passes = self.spots_along(&way);
                    }
                    found.push((from, way));
                }
            }
        }
        found.into_iter().for_each(|(from, way)| self.spots[from].ways.push(way));
    }

    /// Those with room to stand that a way comes within half a cell of.
    fn spots_along(&self, way: &Way) -> Box<[usize]> {
        let near = |feet: Vec3| {
            self.around(feet, self.spacing / 2.0).filter(move |it| {
                let Spot { position, kind, blocked, .. } = self.spots[*it];
                matches!(kind, SpotKind::Mapped | SpotKind::Grown)
                    && blocked == Risks::NONE
                    && (position.y - feet.y).abs() < self.body.step
            })
        };
        let feet = way.legs().flat_map(|(a, b)| self.body.along(a, b));
        feet.flat_map(near).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The same way, kept a little further from the walls that a path on the mesh hugs.
    fn eased(&self, walls: &Walls, way: &Way) -> Vec<Vec3> {
        let mut between: Vec<_> = way.legs().flat_map(|(a, b)| self.body.along(a, b)).collect();
        let end = between.pop();
        let between = between.into_iter().skip(1).step_by(2).map(|it| self.nudge(walls, it));
        [way.points[0]].into_iter().chain(between).chain(end).collect()
    }

    /// A lift is no link to the sneak, who stands on its deck like anyone else.
    pub fn lay_link(&mut self, scene: Scene, link: LaidLink) {
        let [Some(a), Some(b)] = [link.ends.from, link.ends.to].map(|it| scene.mesh.link_end(it))
        else {
            return;
        };
        if link.kind.mover == LinkMover::Platform {
            return;
        }
        let [a, b] = [a, b].map(|it| self.nudge(scene.walls, it.position));
        let top = a.y.max(b.y) + link.clearance;
        let mut shapes = [vec![a, a.with_y(top), b.with_y(top), b], vec![a, b]];
        shapes.iter_mut().for_each(Vec::dedup);
        let fits = |it: &&Vec<_>| self.way(scene, 0, it.to_vec(), Some(link)).is_ever_open();
        let mut points = shapes.iter().find(fits).unwrap_or(&shapes[0]).clone();

        let gap = ((self.spacing / (0.6 * self.body.radius)) as usize).max(1);
        let aloft: Vec<_> = points
            .array_windows()
            .flat_map(|[a, b]| self.body.along(*a, *b))
            .step_by(gap)
            .collect();
        let aloft: Box<_> = aloft.into_iter().map(|it| self.add(it, SpotKind::Aloft)).collect();
        let [first, last] = [a, b].map(|it| self.add(it, SpotKind::Landmark));
        for (from, to) in
            [(first, last), (last, first)].into_iter().take(1 + usize::from(link.ends.two_way))
        {
            let way = self.way(scene, to, points.clone(), Some(link));
            self.spots[from].ways.push(Way { passes: aloft.clone(), ..way });
            points.reverse();
        }
    }

    /// Tries again each way from a spot that `is_affected`, given its ends and corners.
    pub fn try_ways(&mut self, scene: Scene, from: usize, is_affected: impl Fn(&[Vec3]) -> bool) {
        let mut ways = std::mem::take(&mut self.spots[from].ways);
        for way in &mut ways {
            let ends = [(from, way.points[0]), (way.to, way.points[way.points.len() - 1])];
            if ends.iter().any(|(spot, end)| self.spots[*spot].position.distance(*end) > DOCKED) {
                way.note(scene.look, Risks::BLOCKED);
            } else if is_affected(&way.points) {
                let blocked = way.try_with(&self.body, scene.walls);
                way.note(scene.look, blocked);
            }
        }
        self.spots[from].ways = ways;
    }
}
