//! The walkable surface: tiles, cut at doorways, stitched together and laid out for searching.

mod doors;
mod former;
mod graph;
mod locate;
mod rooms;
mod stitch;
mod trace;
mod turns;

use std::collections::{BTreeMap, BTreeSet};

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

pub(crate) use graph::{Barrier, Direction, Edge, Graph, NONE};
pub(crate) use rooms::Reachable;
pub use {former::FormerMesh, rooms::NoWayBack};

use crate::{BakeSettings, Doorway, Link, Tile, TileCoord, plane::lift};
use doors::{Piece, Zone};
use rooms::Rooms;
use stitch::Boundary;

/// A point on the mesh. One from before an update is looked up again by its position.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Place {
    /// Where it is, on the ground, in metres.
    pub position: Vec3,
    pub(crate) polygon: u32,
    /// The [`Graph::stamp`] of the mesh that `polygon` counts in.
    pub(crate) stamp: u32,
}

impl Place {
    pub(crate) fn off_mesh(position: Vec3) -> Self {
        Self { position, polygon: NONE, stamp: 0 }
    }
}

/// A stretch of the mesh's edge, about an agent's radius from the wall or drop that causes it.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Wall {
    /// One end, in metres.
    pub a: Vec3,
    /// The other end, in metres.
    pub b: Vec3,
    /// The level unit vector that points off the mesh.
    pub outward: Vec3,
}

/// Where agents of one size can walk. It depends only on its current tiles, doorways and links,
/// not on the updates that led to them.
#[derive(Debug, Clone)]
pub struct NavMesh {
    settings: BakeSettings,
    tiles: BTreeMap<TileCoord, PlacedTile>,
    pub(crate) graph: Graph,
    pub(crate) rooms: Rooms,
}

/// A tile with the work that is kept until it, its doorways or its neighbours change.
#[derive(Debug, Clone, Default)]
struct PlacedTile {
    baked: Tile,
    zones: Vec<Zone>,
    pieces: Vec<Piece>,
    boundaries: Vec<Boundary>,
}

impl NavMesh {
    /// An empty mesh for tiles baked with these settings.
    pub fn new(settings: BakeSettings) -> Self {
        Self { settings, tiles: BTreeMap::new(), graph: Graph::default(), rooms: Rooms::default() }
    }

    /// The settings that it was made with.
    pub fn settings(&self) -> &BakeSettings {
        &self.settings
    }

    /// Replaces the given tiles, and all doorways and links. An empty tile removes one.
    pub fn update(&mut self, tiles: Vec<(TileCoord, Tile)>, doorways: &[Doorway], links: &[Link]) {
        self.replace(tiles, doorways, links);
    }

    /// Like [`NavMesh::update`], and gives back the ground as it was, without copying it.
    pub fn replace(
        &mut self,
        tiles: Vec<(TileCoord, Tile)>,
        doorways: &[Doorway],
        links: &[Link],
    ) -> FormerMesh {
        let graph = std::mem::take(&mut self.graph);
        let former = FormerMesh(Self { graph, ..Self::new(self.settings.clone()) });
        let mut changed = BTreeSet::new();
        for (coord, baked) in tiles {
            changed.insert(coord);
            if baked.is_empty() {
                self.tiles.remove(&coord);
            } else {
                self.tiles.insert(coord, PlacedTile { baked, ..PlacedTile::default() });
            }
        }
        let mut zones = doors::zones_by_tile(doorways, &self.settings);
        for (&coord, tile) in &mut self.tiles {
            let zones = zones.remove(&coord).unwrap_or_default();
            if tile.pieces.is_empty() || zones != tile.zones {
                tile.pieces = doors::cut(&tile.baked, &zones);
                tile.zones = zones;
                changed.insert(coord);
            }
        }
        let affected: BTreeSet<_> = changed.into_iter().flat_map(stitch::with_neighbours).collect();
        for coord in affected {
            let boundaries = stitch::boundaries(coord, &self.tiles, &self.settings);
            self.tiles.entry(coord).and_modify(|tile| tile.boundaries = boundaries);
        }
        self.graph = Graph::new(&self.tiles, &self.settings);
        self.graph.add_links(links);
        self.rooms = Rooms::new(&self.graph);
        former
    }

    /// The tiles that have something walkable, in order.
    pub fn tiles(&self) -> impl Iterator<Item = (TileCoord, &Tile)> {
        self.tiles.iter().map(|(&coord, tile)| (coord, &tile.baked))
    }

    /// Whether nothing is walkable.
    pub fn is_empty(&self) -> bool {
        self.graph.polygons.is_empty()
    }

    /// Whether two places are on the same island, counting every door as open and every link as
    /// two-way.
    pub fn connected(&self, a: Place, b: Place) -> bool {
        let island = |place| self.graph.current(place).map(|p| self.rooms.island_of(p.polygon));
        island(a).is_some_and(|found| Some(found) == island(b))
    }

    /// The corners of each convex polygon, anticlockwise in (x, z). Neighbours share whole sides,
    /// so some corners lie on a straight line. Between corners the ground may be about 0.4 m
    /// higher or lower; [`NavMesh::locate`] gives its true height.
    pub fn polygons(&self) -> impl Iterator<Item = &[Vec3]> {
        self.graph.polygons.iter().map(|polygon| &self.graph.corners[polygon.edges()])
    }

    /// The edges of the mesh. Tile seams and doors are not among them.
    pub fn walls(&self) -> impl Iterator<Item = Wall> {
        let graph = &self.graph;
        let walls = graph.edges.iter().enumerate().filter(|(_, edge)| edge.across == NONE);
        walls.map(|(index, edge)| Wall {
            a: graph.corners[index],
            b: graph.corners[graph.next_edge(index)],
            outward: lift(-Vec2::perp(edge.direction), 0.0),
        })
    }
}
