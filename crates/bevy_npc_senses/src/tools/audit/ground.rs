//! The places that a sneak may be at. They start as a grid over the navmesh, and grow to wherever
//! else its body fits: into a vent, or onto a bridge that has just been laid.

use std::collections::BTreeMap;

use bevy::prelude::*;
use bevy_npc_senses_nav::{Doorway, NavMesh};

use super::{
    body::{Body, Stance},
    gait::Risks,
    ways::Way,
};
use crate::walls::Walls;

/// Metres from a door's leaf within which nobody waits.
pub(super) const DOOR_ROOM: f32 = 0.5;
/// Metres of height within which two places are on one floor.
pub(super) const STOREY: f32 = 1.2;

/// The points just before a door's sill and just behind it.
pub(super) fn sides_of(doorway: &Doorway) -> [Vec3; 2] {
    let half = doorway.half_size;
    let axis = if half.x < half.z { Vec3::X } else { Vec3::Z };
    let through = doorway.rotation * axis * (half.dot(axis) + DOOR_ROOM);
    let sill = doorway.center - Vec3::Y * half.y;
    [sill + through, sill - through]
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum SpotKind {
    /// On the grid, and on the navmesh at the start. The heat map shows these.
    Mapped,
    /// On the grid, where only the colliders have room.
    Grown,
    /// An end of the trip or of a link, or a side of a door.
    Landmark,
    /// Part of the way along a link.
    Aloft,
    /// The middle of this platform's deck, with which it moves. To wait here is to ride.
    OnDeck(Entity),
}

pub(super) struct Spot {
    pub position: Vec3,
    pub kind: SpotKind,
    /// The stances that it has no room for at present.
    pub blocked: Risks,
    pub ways: Vec<Way>,
}

/// The level as it is at one look.
#[derive(Clone, Copy)]
pub(super) struct Scene<'a, 'w, 's> {
    pub walls: &'a Walls<'w, 's>,
    pub mesh: &'a NavMesh,
    pub look: usize,
}

pub(super) struct Ground {
    pub spots: Vec<Spot>,
    pub body: Body,
    pub doorways: Vec<Doorway>,
    pub spacing: f32,
    /// The spots that are on decks, which no cell holds.
    pub riding: Vec<usize>,
    cells: BTreeMap<[i32; 2], Vec<usize>>,
    /// Round the navmesh. An endless floor is followed no further.
    bounds: Rect,
    most: usize,
}

impl Ground {
    /// It holds up to `most` spots.
    pub fn new(body: Body, doorways: Vec<Doorway>, spacing: f32, most: usize) -> Self {
        let (spots, riding, cells, bounds) = (Vec::new(), Vec::new(), default(), Rect::EMPTY);
        Self { spots, body, doorways, spacing, riding, cells, bounds, most }
    }

    pub fn is_overfull(&self) -> bool {
        self.spots.len() > self.most
    }

    pub fn lay_grid(&mut self, mesh: &NavMesh) {
        for corners in mesh.polygons() {
            self.bounds = corners.iter().fold(self.bounds, |all, it| all.union_point(it.xz()));
            for point in grid_over(corners, self.spacing) {
                let place = mesh.locate(point, self.spacing * 0.49, STOREY / 2.0);
                if let Some(place) = place.filter(|it| self.is_vacant(it.position)) {
                    self.add(place.position, SpotKind::Mapped);
                }
            }
            if self.is_overfull() {
                return;
            }
        }
    }

    pub fn lay_doors(&mut self, mesh: &NavMesh) {
        let sides: Vec<_> = self.doorways.iter().flat_map(sides_of).collect();
        for place in sides.iter().filter_map(|it| mesh.locate(*it, DOOR_ROOM * 0.8, STOREY)) {
            if !self.is_in_a_door(place.position) {
                self.add(place.position, SpotKind::Landmark);
            }
        }
    }

    /// The mesh's edge may be too near a wall for the body, and its height is only about right.
    pub fn nudge(&self, walls: &Walls, point: Vec3) -> Vec3 {
        self.body.settle(walls, point, (self.body.radius / 2.0, self.body.step)).unwrap_or(point)
    }

    /// Metres by which a place may be moved aside, and still be in its cell.
    pub fn leeway(&self) -> f32 {
        self.spacing * 0.45
    }

    /// Adds spots to the cells beside these that the body can walk to, and so on. Gives the new ones.
    pub fn grow(&mut self, walls: &Walls, mut open: Vec<usize>) -> std::ops::Range<usize> {
        let first = self.spots.len();
        while let Some(spot) = open.pop().filter(|_| !self.is_overfull()) {
            let from = self.spots[spot].position;
            for way in [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y] {
                let middle = (IVec2::from(self.cell_of(from)) + way).as_vec2() * self.spacing;
                let point = Vec3::new(middle.x, from.y, middle.y);
                let is_wanted =
                    self.bounds.inflate(STOREY).contains(middle) && self.is_vacant(point);
                let reach = (self.leeway(), self.body.step);
                if is_wanted
                    && let Some(to) = self.body.settle(walls, point, reach)
                    && self.is_vacant(to)
                    && (self.body.walk(walls, (from, to), from.y, Stance::Crouched).is_ok()
                        || self.body.corner(walls, (from, to), self.leeway()).is_some())
                {
                    open.push(self.add(to, SpotKind::Grown));
                }
            }
        }
        first..self.spots.len()
    }

    /// Finds which stances a spot has room for now.
    pub fn try_spot(&mut self, walls: &Walls, spot: usize) {
        let Spot { position, kind, .. } = self.spots[spot];
        let has_room = |stance| match kind {
            SpotKind::Aloft => self.body.fits(walls, position, stance).is_ok(),
            _ => self.body.walk(walls, (position, position), position.y, stance).is_ok(),
        };
        self.spots[spot].blocked = match has_room(Stance::Upright) {
            true => Risks::NONE,
            false if has_room(Stance::Crouched) => Risks::blocked(Stance::Upright),
            false => Risks::BLOCKED,
        };
    }

    fn is_vacant(&self, point: Vec3) -> bool {
        let same_cell = self.cells.get(&self.cell_of(point)).into_iter().flatten();
        let is_rival = |spot: &Spot| {
            matches!(spot.kind, SpotKind::Mapped | SpotKind::Grown)
                && (spot.position.y - point.y).abs() < STOREY
        };
        !same_cell.map(|it| &self.spots[*it]).any(is_rival) && !self.is_in_a_door(point)
    }

    fn is_in_a_door(&self, point: Vec3) -> bool {
        self.doorways.iter().any(|it| {
            let local = it.rotation.inverse() * (point - it.center);
            local.abs().cmplt(it.half_size + DOOR_ROOM * 0.8).all()
        })
    }

    fn cell_of(&self, point: Vec3) -> [i32; 2] {
        (point.xz() / self.spacing).round().as_ivec2().to_array()
    }

    pub fn add(&mut self, position: Vec3, kind: SpotKind) -> usize {
        let index = self.spots.len();
        match kind {
            SpotKind::OnDeck(_) => self.riding.push(index),
            _ => self.cells.entry(self.cell_of(position)).or_default().push(index),
        }
        self.spots.push(Spot { position, kind, blocked: Risks::NONE, ways: Vec::new() });
        index
    }

    /// The spots within so many metres of a point, as seen from above.
    pub fn around(&self, point: Vec3, metres: f32) -> impl Iterator<Item = usize> {
        let reach = metres + self.body.radius;
        let ([west, north], [east, south]) =
            (self.cell_of(point - reach), self.cell_of(point + reach));
        let cells = (west..=east).flat_map(move |x| self.cells.range([x, north]..=[x, south]));
        let near = cells.flat_map(|(_, spots)| spots).chain(&self.riding).copied();
        near.filter(move |it| self.spots[*it].position.xz().distance(point.xz()) <= metres)
    }
}

/// The points of a grid that are over or beside a polygon, at about its height.
fn grid_over(corners: &[Vec3], spacing: f32) -> impl Iterator<Item = Vec3> {
    let (min, max) =
        corners.iter().fold((Vec3::MAX, Vec3::MIN), |(min, max), it| (min.min(*it), max.max(*it)));
    let middle = corners.iter().sum::<Vec3>() / corners.len() as f32;
    let sides = corners.iter().zip(corners.iter().cycle().skip(1));
    let normal: Vec3 = sides.map(|(a, b)| (*a - middle).cross(*b - middle)).sum();
    let slope = Some(-normal.xz() / normal.y).filter(|it| it.is_finite()).unwrap_or_default();
    let [first, last] = [min, max].map(|it| (it.xz() / spacing).round().as_ivec2());
    (first.x..=last.x).flat_map(move |x| {
        (first.y..=last.y).map(move |z| {
            let point = IVec2::new(x, z).as_vec2() * spacing;
            let height = middle.y + slope.dot(point - middle.xz());
            Vec3::new(point.x, height.clamp(min.y, max.y), point.y)
        })
    })
}
