//! The walkable surface: tiles, cut at doorways, stitched together and laid out for searching.

mod chokepoints;
mod doors;
mod former;
mod graph;
mod locate;
mod rooms;
mod stitch;
mod terrain;
mod trace;
mod turns;
mod volumes;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

pub(crate) use graph::{Barrier, Direction, Edge, Graph, NONE};
pub use {former::FormerMesh, rooms::NoWayBack};
pub(crate) use {rooms::Reachable, terrain::FORD_SPACING};

use crate::{BakeSettings, Doorway, Link, Tile, TileCoord, Volume, plane::lift};
use doors::{Piece, Zone};
use rooms::Rooms;
use stitch::Boundary;
use volumes::Footprint;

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

/// What is laid over the baked tiles, and can change without a bake.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Overlay {
    /// By [`DoorId`](crate::DoorId).
    pub doorways: Vec<Doorway>,
    /// By [`LinkId`](crate::LinkId).
    pub links: Vec<Link>,
    /// Boxes whose ground has a cost of its own, by [`AreaId`](crate::AreaId).
    pub areas: Vec<Volume>,
    /// Boxes that agents keep their radius from, and do not stand on.
    pub obstacles: Vec<Volume>,
}

/// Where agents of one size can walk. It depends only on its current tiles and [`Overlay`],
/// not on the updates that led to them.
#[derive(Debug, Clone)]
pub struct NavMesh {
    settings: BakeSettings,
    tiles: Tiles,
    pub(crate) graph: Graph,
    pub(crate) rooms: Rooms,
}

/// A mesh shares with the one before it those that did not change.
type Tiles = BTreeMap<TileCoord, Arc<PlacedTile>>;

/// A tile with the work that is kept until it, its overlay or its neighbours change.
#[derive(Debug, Clone, Default)]
struct PlacedTile {
    baked: Tile,
    zones: Vec<Zone>,
    footprints: Vec<Footprint>,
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

    /// Replaces the given tiles, and its whole overlay with doorways and links. An empty tile
    /// removes one.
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
        let overlay =
            Overlay { doorways: doorways.into(), links: links.into(), ..Overlay::default() };
        let changed = self.changed(tiles, &overlay);
        Arc::new(std::mem::replace(self, changed)).into()
    }

    /// This mesh with the given tiles replaced, under another overlay. An empty tile removes one.
    /// It can be made on one thread while this one is in use on others.
    pub fn changed(&self, new_tiles: Vec<(TileCoord, Tile)>, overlay: &Overlay) -> Self {
        let (settings, mut tiles) = (self.settings.clone(), self.tiles.clone());
        let mut changed = BTreeSet::new();
        for (coord, baked) in new_tiles {
            changed.insert(coord);
            if baked.is_empty() {
                tiles.remove(&coord);
            } else {
                tiles.insert(coord, Arc::new(PlacedTile { baked, ..PlacedTile::default() }));
            }
        }
        let mut zones = doors::zones_by_tile(&overlay.doorways, &settings);
        let mut footprints = volumes::footprints_by_tile(overlay, &settings);
        for (&coord, tile) in &mut tiles {
            let zones = zones.remove(&coord).unwrap_or_default();
            let footprints = footprints.remove(&coord).unwrap_or_default();
            if changed.contains(&coord) || zones != tile.zones || footprints != tile.footprints {
                let tile = Arc::make_mut(tile);
                let pieces = doors::cut(&tile.baked, &zones);
                tile.pieces = volumes::cut(pieces, &tile.baked, &footprints);
                (tile.zones, tile.footprints) = (zones, footprints);
                changed.insert(coord);
            }
        }
        let affected: BTreeSet<_> = changed.into_iter().flat_map(stitch::with_neighbours).collect();
        for coord in affected {
            let boundaries = stitch::boundaries(coord, &tiles, &settings);
            tiles.entry(coord).and_modify(|tile| Arc::make_mut(tile).boundaries = boundaries);
        }
        let mut graph = Graph::new(&tiles, &settings);
        graph.add_links(&overlay.links);
        Self { settings, tiles, rooms: Rooms::new(&graph), graph }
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
