//! The places that a sneak may stand at, and the short walks between them.

use std::collections::BTreeMap;

use bevy::prelude::*;
use bevy_npc_senses_nav::{Access, DoorId, Doorway, Flood, LinkId, NavMesh, Place, Scratch};

/// Metres from a door's leaf within which nobody waits.
const DOOR_ROOM: f32 = 0.5;
/// Metres of height within which two places are on one floor.
const STOREY: f32 = 1.2;

/// These doors, and no link.
pub(super) struct OnFoot<D>(pub D);

impl<D: Fn(DoorId) -> bool + Sync> Access for OnFoot<D> {
    fn may_pass(&self, door: DoorId) -> bool {
        (self.0)(door)
    }

    fn may_use(&self, _: LinkId) -> bool {
        false
    }
}

/// The ground just before a door and just behind it.
pub(super) fn sides_of(doorway: &Doorway, mesh: &NavMesh) -> [Option<Place>; 2] {
    let half = doorway.half_size;
    let axis = if half.x < half.z { Vec3::X } else { Vec3::Z };
    let through = doorway.rotation * axis * (half.dot(axis) + DOOR_ROOM);
    let sill = doorway.center - Vec3::Y * half.y;
    [through, -through].map(|side| mesh.locate(sill + side, DOOR_ROOM * 0.8, STOREY))
}

pub(super) struct Way {
    pub to: usize,
    /// Its corners, and its end.
    pub points: Vec<Vec3>,
    pub length: f32,
    pub door: Option<usize>,
}

pub(super) struct Ground {
    pub spots: Vec<Place>,
    /// The ways from each spot.
    pub ways: Vec<Vec<Way>>,
    /// The spots of the grid come last, from this one on.
    pub first_of_grid: usize,
    cells: BTreeMap<[i32; 2], Vec<usize>>,
    spacing: f32,
}

impl Ground {
    /// `ends` become the first spots. `None` if there would be more than `most`.
    pub fn lay(
        mesh: &NavMesh,
        doorways: &[Doorway],
        ends: &[Place],
        spacing: f32,
        most: usize,
    ) -> Option<Self> {
        let mut ground = Self {
            spots: Vec::new(),
            ways: Vec::new(),
            first_of_grid: 0,
            cells: default(),
            spacing,
        };
        let by_doors = doorways.iter().flat_map(|it| sides_of(it, mesh)).flatten();
        ends.iter().copied().chain(by_doors).for_each(|place| ground.add(place));
        ground.first_of_grid = ground.spots.len();
        let in_a_door = |place: &Place| {
            doorways.iter().any(|it| {
                let local = it.rotation.inverse() * (place.position - it.center);
                local.abs().cmplt(it.half_size + DOOR_ROOM * 0.8).all()
            })
        };
        for corners in mesh.polygons() {
            for point in grid_over(corners, spacing) {
                let Some(place) = mesh.locate(point, spacing * 0.49, STOREY / 2.0) else {
                    continue;
                };
                let same_cell =
                    ground.cells.get(&ground.cell_of(place.position)).into_iter().flatten();
                let mut known = same_cell
                    .filter(|it| **it >= ground.first_of_grid)
                    .map(|it| ground.spots[*it].position.y);
                if !known.any(|y| (y - place.position.y).abs() < STOREY) && !in_a_door(&place) {
                    ground.add(place);
                }
            }
            if ground.spots.len() > most {
                return None;
            }
        }
        Some(ground)
    }

    fn cell_of(&self, point: Vec3) -> [i32; 2] {
        (point.xz() / self.spacing).round().as_ivec2().to_array()
    }

    fn add(&mut self, place: Place) {
        self.cells.entry(self.cell_of(place.position)).or_default().push(self.spots.len());
        self.spots.push(place);
    }

    /// The spots within so many metres of a point, as seen from above.
    pub fn around(&self, point: Vec3, metres: f32) -> impl Iterator<Item = usize> {
        let ([west, north], [east, south]) =
            (self.cell_of(point - metres), self.cell_of(point + metres));
        let cells = (west..=east).flat_map(move |x| self.cells.range([x, north]..=[x, south]));
        cells
            .flat_map(|(_, spots)| spots)
            .copied()
            .filter(move |it| self.spots[*it].position.xz().distance(point.xz()) <= metres)
    }

    /// Joins neighbours by a straight walk, and near ones with none by a way round a corner or
    /// through one door.
    pub fn join(&mut self, mesh: &NavMesh) {
        let (shut, open) = (OnFoot(|_| false), OnFoot(|_| true));
        let (near, reach) = (1.5 * self.spacing, (2.0 * self.spacing).max(4.0 * DOOR_ROOM));
        let (mut flood, mut scratch) = (Flood::default(), Scratch::default());
        let ways_from = |&from: &Place| {
            mesh.flood(&mut flood, from, 1.25 * reach, &open);
            let way_to = |to: usize| {
                let end = self.spots[to];
                let length = flood.reach(mesh, end).filter(|_| end != from)?.distance;
                if mesh.can_walk_straight(from, end.position, &shut) {
                    return (length <= near).then(|| Way {
                        to,
                        points: vec![end.position],
                        length,
                        door: None,
                    });
                }
                let path = mesh.find_path(&mut scratch, from, end, &open);
                let mut doors = path.doors().map(|(door, _)| door.0 as usize);
                let way =
                    Way { to, points: path.points().skip(1).collect(), length, door: doors.next() };
                doors.all(|other| Some(other) == way.door).then_some(way)
            };
            self.around(from.position, reach).filter_map(way_to).collect()
        };
        self.ways = self.spots.iter().map(ways_from).collect();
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
