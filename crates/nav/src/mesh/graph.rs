//! The mesh as flat arrays in world space.

use std::{collections::BTreeMap, ops::Range, sync::Arc};

use glam::{DVec2, Vec2, Vec3, Vec3Swizzles};

use super::{
    Place, PlacedTile, Tiles,
    chokepoints::{Chokepoint, NARROW},
    doors::{DoorSide, Terrain},
    stitch::with_neighbours,
    terrain::Ford,
    turns::Turn,
};
use crate::{
    Access, BakeSettings, DoorId, Link, LinkId, TileCoord,
    bake::Heights,
    plane::{closest_on_segment, lift},
};

pub(crate) const NONE: u32 = u32::MAX;

/// How far a link's end may be from the mesh, in metres.
const LINK_REACH: f32 = 1.0;

#[derive(Debug, Clone, Default)]
pub(crate) struct Graph {
    pub polygons: Vec<Polygon>,
    /// The box round each polygon's corners.
    pub bounds: Vec<(Vec3, Vec3)>,
    pub edges: Vec<Edge>,
    /// Where each edge starts.
    pub corners: Vec<Vec3>,
    pub turns: Vec<Turn>,
    /// Sorted by the polygon that they start in.
    pub links: Vec<DirectedLink>,
    pub door_sides: Vec<DoorSide>,
    /// The doors whose zones meet at each turn.
    pub turn_doors: Vec<DoorId>,
    /// Each set of areas that some ground is in. The first is empty.
    pub terrains: Vec<Terrain>,
    pub fords: Vec<Ford>,
    /// The fords along each edge that is a border, sorted.
    pub edge_fords: Vec<(u32, Range<u32>)>,
    pub chokepoints: Vec<Chokepoint>,
    /// A polygon and a chokepoint near it, sorted.
    pub polygon_chokepoints: Vec<(u32, u32)>,
    /// Metres of mesh below which a way is too narrow for two.
    pub narrow: f32,
    /// Each tile's polygons, sorted.
    pub tiles: Vec<(TileCoord, Range<u32>)>,
    pub tile_size: f32,
    /// How far a line may cut a corner, in metres. Shortest paths touch corners exactly, and must
    /// count as clear despite rounding, which grows with the distance from the origin.
    pub tolerance: f32,
    /// A digest of the geometry, which tells a stale place from a current one. Never zero.
    pub stamp: u32,
    /// Each patch's heights, and its tile's corner in metres.
    grounds: Vec<(Arc<Heights>, Vec2)>,
    cell_size: f32,
}

#[derive(Debug, Clone)]
pub(crate) struct Polygon {
    edges: Range<u32>,
    doors: Range<u32>,
    ground: u32,
    pub level: Option<f32>,
    pub terrain: u32,
    pub has_links: bool,
    pub has_chokepoints: bool,
}

impl Polygon {
    #[inline]
    pub fn edges(&self) -> Range<usize> {
        self.edges.start as usize..self.edges.end as usize
    }
}

/// A side of a polygon, which lies to its left.
#[derive(Debug, Clone)]
pub(crate) struct Edge {
    pub from: Vec2,
    pub to: Vec2,
    pub direction: Vec2,
    pub polygon: u32,
    /// The polygon on the other side, or [`NONE`] at a wall.
    pub across: u32,
    /// The same side, as an edge of that polygon.
    pub twin: u32,
    /// The turn at `from`, or [`NONE`] if no shortest path bends there.
    pub turn: u32,
    /// Whether the polygon across is in a door's zone.
    pub to_door: bool,
    /// Whether it is of another terrain.
    pub is_border: bool,
}

impl Edge {
    /// How far a point is on the polygon's side of this edge's line, in metres.
    #[inline]
    pub fn depth(&self, point: Vec2) -> f32 {
        self.direction.perp_dot(point - self.from)
    }

    #[inline]
    pub fn touches(&self, point: Vec2, tolerance: f32) -> bool {
        self.depth(point) <= tolerance
            && closest_on_segment(point, self.from, self.to).distance(point) <= tolerance
    }

    /// How far a line along a unit `heading` goes before it meets this edge, in metres.
    #[inline]
    pub fn crossing(&self, start: Vec2, heading: Vec2) -> f32 {
        let (a, b) = (heading.dot(self.from - start), heading.dot(self.to - start));
        (-self.depth(start) / self.direction.perp_dot(heading)).max(a.min(b)).min(a.max(b))
    }
}

/// One direction of a link.
#[derive(Debug, Clone)]
pub(crate) struct DirectedLink {
    pub id: LinkId,
    pub from: Place,
    pub to: Place,
    /// If the link is one-way, the only searches that may cross it like this.
    only: Option<Direction>,
}

impl DirectedLink {
    pub fn leads(&self, direction: Direction) -> bool {
        self.only.is_none_or(|only| only == direction)
    }
}

/// Whether a search follows walks from their start, or traces them back from their end.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(crate) enum Direction {
    #[default]
    Forwards,
    Backwards,
}

/// What a door that may not be passed blocks.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(crate) enum Barrier {
    /// Its whole zone, so that bodies keep their radius from it. One already there can leave.
    #[default]
    Zone,
    /// The leaf alone, so that sound reaches someone who stands against it.
    Leaf,
}

impl Graph {
    pub(super) fn new(tiles: &Tiles, settings: &BakeSettings) -> Self {
        let mut graph = Self {
            tile_size: settings.tile_size(),
            cell_size: settings.cell_size,
            narrow: NARROW * settings.agent_radius,
            terrains: vec![Terrain::new()],
            ..Self::default()
        };
        let mut count = 0;
        for (&coord, tile) in tiles {
            graph.tiles.push((coord, count..count + tile.pieces.len() as u32));
            count += tile.pieces.len() as u32;
        }
        let edge_count =
            tiles.values().flat_map(|tile| &tile.boundaries).map(|boundary| boundary.len()).sum();
        graph.edges.reserve(edge_count);
        graph.corners.reserve(edge_count);
        let mut terrains = BTreeMap::from([(Terrain::new(), 0)]);
        for (&coord, tile) in tiles {
            graph.add_tile(coord, tile, settings, &mut terrains);
        }
        let extent = graph.bounds.iter().fold(0.0, |extent, (min, max)| {
            min.abs().max(max.abs()).xz().max_element().max(extent)
        });
        graph.tolerance = (extent * 3.0 * f32::EPSILON).max(1e-3);
        graph.pair_edges();
        graph.find_turns();
        graph.add_edge_fords();
        graph.find_chokepoints();
        let words = graph.corners.iter().flat_map(|corner| corner.to_array().map(f32::to_bits));
        let mix = |sum: u64, word| {
            (sum.rotate_left(23) ^ u64::from(word)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        graph.stamp = (words.fold(0, mix) >> 32) as u32 | 1;
        graph
    }

    fn add_tile(
        &mut self,
        coord: TileCoord,
        tile: &PlacedTile,
        settings: &BakeSettings,
        terrains: &mut BTreeMap<Terrain, u32>,
    ) {
        let corner = DVec2::new(coord.x.into(), coord.z.into()) * f64::from(settings.tile_cells);
        let world =
            |cells: Vec2| ((corner + cells.as_dvec2()) * f64::from(settings.cell_size)).as_vec2();
        let first_polygons = with_neighbours(coord).map(|coord| {
            let found = self.tiles.binary_search_by_key(&coord, |tile| tile.0);
            found.map_or(0, |index| self.tiles[index].1.start)
        });
        let first_ground = self.grounds.len();
        let grounds =
            tile.baked.patches.iter().map(|patch| (patch.heights.clone(), world(Vec2::ZERO)));
        self.grounds.extend(grounds);
        for (piece, boundary) in tile.pieces.iter().zip(&tile.boundaries) {
            let (first_edge, first_door) = (self.edges.len() as u32, self.door_sides.len() as u32);
            let mut bounds = (Vec3::INFINITY, Vec3::NEG_INFINITY);
            for (segment, next) in crate::plane::sides(boundary) {
                let corner = lift(world(segment.start), segment.height);
                bounds = (bounds.0.min(corner), bounds.1.max(corner));
                self.corners.push(corner);
                self.edges.push(Edge {
                    from: corner.xz(),
                    to: world(next.start),
                    direction: (next.start - segment.start).normalize_or(Vec2::X),
                    polygon: self.polygons.len() as u32,
                    across: segment
                        .across
                        .map_or(NONE, |(way, index)| first_polygons[usize::from(way)] + index),
                    twin: NONE,
                    turn: NONE,
                    to_door: false,
                    is_border: false,
                });
            }
            self.door_sides.extend(&piece.doors);
            self.bounds.push(bounds);
            let terrain = *terrains.entry(piece.areas.clone()).or_insert_with(|| {
                self.terrains.push(piece.areas.clone());
                self.terrains.len() as u32 - 1
            });
            self.polygons.push(Polygon {
                edges: first_edge..self.edges.len() as u32,
                doors: first_door..self.door_sides.len() as u32,
                ground: (first_ground + piece.patch) as u32,
                level: piece.level,
                terrain,
                has_links: false,
                has_chokepoints: false,
            });
        }
    }

    /// Gives each edge its twin. One whose neighbour does not see it in return becomes a wall.
    fn pair_edges(&mut self) {
        for index in 0..self.edges.len() {
            let Edge { polygon, across, twin, .. } = self.edges[index];
            if across == NONE {
                continue;
            }
            self.edges[index].to_door = !self.doors_of(across).is_empty();
            if twin != NONE {
                continue;
            }
            let faces_back = |&other: &usize| {
                self.edges[other].across == polygon && self.edges[other].twin == NONE
            };
            if let Some(other) = self.polygons[across as usize].edges().find(faces_back) {
                self.edges[index].twin = other as u32;
                self.edges[other].twin = index as u32;
                let is_border = self.terrain_of(polygon) != self.terrain_of(across);
                (self.edges[index].is_border, self.edges[other].is_border) = (is_border, is_border);
            } else {
                self.edges[index].across = NONE;
            }
        }
    }

    pub fn link_end(&self, end: Vec3) -> Option<Place> {
        self.locate(end, LINK_REACH, LINK_REACH)
    }

    pub(super) fn add_links(&mut self, links: &[Link]) {
        for (id, ends) in (0..).map(LinkId).zip(links) {
            let [from, to] = [ends.from, ends.to].map(|end| self.link_end(end));
            let Some((from, to)) = from.zip(to) else {
                continue;
            };
            for (from, to, only) in
                [(from, to, Direction::Forwards), (to, from, Direction::Backwards)]
            {
                self.links.push(DirectedLink {
                    id,
                    from,
                    to,
                    only: (!ends.two_way).then_some(only),
                });
            }
        }
        self.links.sort_by_key(|link| link.from.polygon);
        for link in &self.links {
            self.polygons[link.from.polygon as usize].has_links = true;
        }
    }

    pub fn links_from(&self, polygon: u32) -> Range<usize> {
        let first_from = |polygon| self.links.partition_point(|link| link.from.polygon < polygon);
        first_from(polygon)..first_from(polygon + 1)
    }

    #[inline]
    pub fn edges_of(&self, polygon: u32) -> &[Edge] {
        &self.edges[self.polygons[polygon as usize].edges()]
    }

    pub fn next_edge(&self, edge: usize) -> usize {
        let edges = self.polygons[self.edges[edge].polygon as usize].edges();
        if edge + 1 == edges.end { edges.start } else { edge + 1 }
    }

    pub fn previous_edge(&self, edge: usize) -> usize {
        let edges = self.polygons[self.edges[edge].polygon as usize].edges();
        if edge == edges.start { edges.end - 1 } else { edge - 1 }
    }

    #[inline]
    pub fn doors_of(&self, polygon: u32) -> &[DoorSide] {
        let doors = &self.polygons[polygon as usize].doors;
        &self.door_sides[doors.start as usize..doors.end as usize]
    }

    /// A door that may not be passed, and whose zone a polygon is in.
    pub fn shut_door_at(&self, polygon: u32, access: &impl Access) -> Option<DoorId> {
        self.doors_of(polygon).iter().map(|side| side.door).find(|&door| !access.may_pass(door))
    }

    /// Each such door, and the unit vector away from its leaf.
    pub fn shut_leaves(
        &self,
        polygon: u32,
        access: &impl Access,
    ) -> impl Iterator<Item = (DoorId, Vec2)> {
        let shut = self.doors_of(polygon).iter().filter(|side| !access.may_pass(side.door));
        shut.map(|side| (side.door, if side.front { side.through } else { -side.through }))
    }

    /// The door that forbids a step from one polygon into its neighbour.
    pub fn barring_door(
        &self,
        from: u32,
        to: u32,
        barrier: Barrier,
        access: &impl Access,
    ) -> Option<DoorId> {
        let here = self.doors_of(from);
        let blocks = |side: &&DoorSide| match barrier {
            Barrier::Zone => !here.contains(side),
            Barrier::Leaf => here.contains(&DoorSide { front: !side.front, ..**side }),
        };
        self.doors_of(to)
            .iter()
            .filter(blocks)
            .map(|side| side.door)
            .find(|&door| !access.may_pass(door))
    }

    #[inline]
    pub fn may_cross(&self, edge: &Edge, barrier: Barrier, access: &impl Access) -> bool {
        edge.across != NONE
            && (!edge.to_door
                || self.barring_door(edge.polygon, edge.across, barrier, access).is_none())
            && !(edge.is_border && self.is_trespass(edge.polygon, edge.across, access))
    }

    #[inline]
    pub fn height(&self, polygon: u32, point: Vec2) -> f32 {
        let polygon = &self.polygons[polygon as usize];
        polygon.level.unwrap_or_else(|| {
            let (heights, corner) = &self.grounds[polygon.ground as usize];
            heights.at((point - *corner) / self.cell_size)
        })
    }

    #[inline]
    pub fn place(&self, polygon: u32, point: Vec2) -> Place {
        Place { position: lift(point, self.height(polygon, point)), polygon, stamp: self.stamp }
    }
}
