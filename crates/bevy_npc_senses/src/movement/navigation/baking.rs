//! Finds the tiles that have changed, and puts each change in force on its own fixed tick.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    sync::Arc,
};

use bevy::prelude::*;
use bevy_npc_senses_nav::{BakeSettings, NavMesh, Tile, TileCoord, Volume};
use serde::{Deserialize, Serialize};

use super::{
    NavSettings, Navigation, Passages,
    baked::{BakedFiles, BakedTiles, Likenesses},
    batch::{Batch, Source},
    geometry::{Geometry, Piece},
    loose::LooseThings,
    tile_at,
};
use crate::sim::{Problems, Simulation, mix};

/// One baker for each agent size.
#[derive(Resource, Default)]
pub(super) struct Baking {
    bakers: Vec<MeshBaker>,
    /// Whether the game has colliders that the engine has yet to take in, or a file is loading.
    is_waiting: bool,
    /// How many of the bakers are for listed sizes. Nobody waits for the first bake of an added one.
    listed: usize,
}

impl Baking {
    /// Starts on a mesh for a size that the game has not listed.
    pub fn add_size(
        &mut self,
        size: BakeSettings,
        navigation: &mut Navigation,
        geometry: &Geometry,
        problems: &Problems,
    ) {
        self.bakers.push(MeshBaker::new(size.clone(), geometry, problems));
        navigation.meshes.push(Arc::new(NavMesh::new(size)));
        (navigation.added_sizes, navigation.is_settled) = (navigation.added_sizes + 1, false);
    }

    /// Whether the ground at a position is about to change.
    pub fn is_outdated_at(&self, position: Vec3) -> bool {
        self.is_waiting
            || self.bakers.iter().take(self.listed).any(|baker| {
                let coord = tile_at(position.xz(), baker.settings.tile_size());
                (baker.pending.contains(&coord) || baker.dirty.contains(&coord))
                    && !baker.is_restless(coord)
            })
    }

    /// For each size, how many tiles it has, and how many of them are in no file.
    pub fn misses(
        &self,
        files: &BakedFiles,
    ) -> impl Iterator<Item = (&BakeSettings, usize, usize)> {
        self.bakers.iter().map(|baker| {
            let is_missing = |(coord, hash): &(&TileCoord, &u64)| {
                let pieces = baker.pieces.get(coord).map_or(&[][..], Vec::as_slice);
                files.holding((&baker.settings, **coord), (**hash, pieces)).is_none()
            };
            (
                &baker.settings,
                baker.baked_from.len(),
                baker.baked_from.iter().filter(is_missing).count(),
            )
        })
    }

    /// For each size, of the tiles whose colliders are still as they were baked.
    pub fn likenesses(&self) -> Vec<Likenesses> {
        let of_size = |baker: &MeshBaker| {
            let tiles = baker.pieces.iter();
            let current =
                tiles.filter(|(coord, it)| baker.baked_from.get(coord) == Some(&hash_of(it)));
            current.map(|(coord, it)| (*coord, it.iter().map(Piece::likeness).sum())).collect()
        };
        self.bakers.iter().map(of_size).collect()
    }

    /// The tiles in force, less those that are about to be replaced.
    pub fn baked_tiles(&self, navigation: &Navigation) -> Vec<(BakeSettings, Arc<BakedTiles>)> {
        let of_size = |(baker, mesh): (&MeshBaker, &Arc<NavMesh>)| {
            let current =
                baker.baked_from.iter().filter(|(coord, _)| !baker.pending.contains(coord));
            let mut tiles: BakedTiles =
                current.map(|(coord, hash)| (*coord, (*hash, default()))).collect();
            for (coord, tile) in mesh.tiles() {
                tiles.entry(coord).and_modify(|it| it.1 = tile.clone());
            }
            (baker.settings.clone(), Arc::new(tiles))
        };
        self.bakers.iter().zip(&navigation.meshes).map(of_size).collect()
    }
}

fn hash_of(pieces: &[Piece]) -> u64 {
    pieces.iter().map(|piece| piece.hash).fold(0, mix)
}

struct MeshBaker {
    settings: BakeSettings,
    /// The pieces that touch each tile, in order of hash.
    pieces: BTreeMap<TileCoord, Vec<Piece>>,
    /// A hash of the pieces that each tile was last baked from. Only a difference here starts a
    /// bake, so a loaded game, whose colliders are all new, bakes just what the saved one would.
    baked_from: BTreeMap<TileCoord, u64>,
    dirty: BTreeSet<TileCoord>,
    /// The changes under way, earliest first, and their tiles.
    batches: VecDeque<Batch>,
    pending: BTreeSet<TileCoord>,
    /// What is cut out of its mesh.
    obstacles: Vec<Volume>,
    /// How many bakes in a row of each tile were out of date when they landed.
    outdated: BTreeMap<TileCoord, u8>,
}

impl MeshBaker {
    fn new(settings: BakeSettings, geometry: &Geometry, problems: &Problems) -> Self {
        let mut baker = Self {
            settings,
            pieces: default(),
            baked_from: default(),
            dirty: default(),
            batches: default(),
            pending: default(),
            obstacles: default(),
            outdated: default(),
        };
        geometry.pieces().for_each(|piece| baker.place(piece, true, problems));
        baker
    }

    /// Adds a piece to the tiles that it touches, or takes it out.
    fn place(&mut self, piece: &Piece, present: bool, problems: &Problems) {
        let (min, max) = piece.bounds;
        let coords = self.settings.tiles_touching(min, max).unwrap_or_else(|error| {
            problems.report(format!(
                "a collider from {min} to {max} is left out of the navmesh: {error}"
            ));
            Vec::new()
        });
        for coord in coords {
            let pieces = self.pieces.entry(coord).or_default();
            match pieces.binary_search_by_key(&piece.hash, |known| known.hash) {
                Ok(slot) | Err(slot) if present => pieces.insert(slot, piece.clone()),
                Ok(slot) => _ = pieces.remove(slot),
                Err(_) => {}
            }
            if pieces.is_empty() {
                self.pieces.remove(&coord);
            }
            self.dirty.insert(coord);
        }
    }

    /// A tile that is already baking waits its turn, so a collider in motion costs one bake at a time.
    fn start_bakes(&mut self, files: &BakedFiles) -> Vec<(TileCoord, Source)> {
        let mut tiles = Vec::new();
        for coord in std::mem::take(&mut self.dirty) {
            let pieces = self.pieces.get(&coord);
            let hash = pieces.map(|pieces| hash_of(pieces));
            if hash == self.baked_from.get(&coord).copied() {
                continue;
            }
            if !self.pending.insert(coord) {
                self.dirty.insert(coord);
                continue;
            }
            match hash {
                Some(hash) => self.baked_from.insert(coord, hash),
                None => self.baked_from.remove(&coord),
            };
            let file = hash
                .zip(pieces)
                .and_then(|(hash, it)| files.holding((&self.settings, coord), (hash, it)));
            let bake = || Source::Pieces(pieces.cloned().unwrap_or_default());
            tiles.push((coord, file.cloned().map_or_else(bake, Source::File)));
        }
        tiles
    }

    /// Puts the changes that are due in force. Tiles from one change land together, or agents would
    /// see half of it.
    fn land(
        &mut self,
        mesh: &mut Arc<NavMesh>,
        (tick, wait): (u64, bool),
        passages: &Passages,
        new_tiles: &mut Vec<TileCoord>,
    ) {
        while let Some(batch) = self.batches.front_mut() {
            let overlay =
                |it: &Batch| passages.overlay(it.obstacles.as_ref().unwrap_or(&self.obstacles));
            let is_ready = batch.prepare(mesh, overlay);
            let Some(mut batch) =
                self.batches.pop_front_if(|it| it.due <= tick && (is_ready || wait))
            else {
                break;
            };
            for coord in batch.coords() {
                self.pending.remove(&coord);
                new_tiles.push(coord);
                if self.dirty.contains(&coord) {
                    let streak = self.outdated.entry(coord).or_default();
                    *streak = streak.saturating_add(1);
                }
            }
            if let Some(obstacles) = batch.obstacles.take() {
                new_tiles.extend(self.tiles_changed_by(&obstacles));
                self.obstacles = obstacles;
            }
            *mesh = batch.finish(mesh, &passages.overlay(&self.obstacles));
        }
        self.outdated.retain(|coord, _| self.dirty.contains(coord) || self.pending.contains(coord));
    }

    /// Where there would be a difference if these were the obstacles.
    fn tiles_changed_by(&self, obstacles: &[Volume]) -> Vec<TileCoord> {
        let lacks = |sorted: &[Volume], one: &Volume| {
            let same_x = sorted[sorted.partition_point(|it| it.center.x < one.center.x)..].iter();
            !same_x.take_while(|it| it.center.x == one.center.x).any(|it| it == one)
        };
        let new = obstacles.iter().filter(|it| lacks(&self.obstacles, it));
        let gone = self.obstacles.iter().filter(|it| lacks(obstacles, it));
        let tiles = |(min, max)| self.settings.tiles_touching(min, max).unwrap_or_default();
        new.chain(gone).map(Volume::bounds).flat_map(tiles).collect()
    }

    /// Whether something in a tile keeps moving, so that there is no use in waiting for it.
    fn is_restless(&self, coord: TileCoord) -> bool {
        const BAKES: u8 = 3;
        self.outdated.get(&coord).is_some_and(|streak| *streak >= BAKES)
    }
}

pub(super) fn bake(
    mut baking: ResMut<Baking>,
    mut geometry: ResMut<Geometry>,
    (mut navigation, mut loose): (ResMut<Navigation>, ResMut<LooseThings>),
    mut files: BakedFiles,
    (settings, sim, problems): (Res<NavSettings>, Res<Simulation>, Res<Problems>),
) {
    let navigation = &mut *navigation;
    let (added, removed) =
        (std::mem::take(&mut geometry.added), std::mem::take(&mut geometry.removed));
    let usable = |size: &&BakeSettings| {
        size.validate()
            .inspect_err(|error| {
                problems.report(format!("a size in `NavSettings` is left out: {error}"))
            })
            .is_ok()
    };
    let sizes = settings.sizes.iter().filter(usable);
    let listed = &baking.bakers[..baking.bakers.len() - navigation.added_sizes];
    if sizes.clone().eq(listed.iter().map(|baker| &baker.settings)) {
        for baker in &mut baking.bakers {
            removed.iter().for_each(|piece| baker.place(piece, false, &problems));
            added.iter().for_each(|piece| baker.place(piece, true, &problems));
        }
    } else {
        baking.bakers =
            sizes.clone().map(|size| MeshBaker::new(size.clone(), &geometry, &problems)).collect();
        navigation.meshes = sizes.cloned().map(NavMesh::new).map(Arc::new).collect();
        (navigation.added_sizes, navigation.new_passages) = (0, true);
    }
    baking.listed = baking.bakers.len() - navigation.added_sizes;
    navigation.snap = Vec2::new(settings.snap_sideways, settings.snap_vertical);
    navigation.new_tiles.clear();
    navigation.former.clear();
    if let Some(first) = baking.bakers.first() {
        loose.sort_out(&first.obstacles, &first.settings, &settings);
    }
    let is_loading = files.are_loading();
    for (baker, mesh) in baking.bakers.iter_mut().zip(&mut navigation.meshes) {
        // A restarted clock must not leave tiles waiting for a tick that is now far off.
        let latest = sim.tick() + settings.bake_delay;
        baker.batches.iter_mut().for_each(|batch| batch.due = latest.min(batch.due));
        let tiles = if is_loading { Vec::new() } else { baker.start_bakes(&files) };
        let bakes = tiles.iter().filter(|(_, source)| matches!(source, Source::Pieces(_)));
        navigation.tiles_baked += bakes.count() as u64;
        let is_free = baker.batches.iter().all(|batch| batch.obstacles.is_none());
        let obstacles =
            (is_free && loose.at_rest != baker.obstacles).then(|| loose.at_rest.clone());
        if !tiles.is_empty() || obstacles.is_some() {
            let mut batch = Batch::start(latest, tiles, (&baker.settings, &problems));
            batch.obstacles = obstacles;
            baker.batches.push_back(batch);
        }
        let (before, passages) = (mesh.clone(), &navigation.passages);
        baker.land(
            mesh,
            (sim.tick(), settings.wait_for_tiles),
            passages,
            &mut navigation.new_tiles,
        );
        if navigation.new_passages && Arc::ptr_eq(&before, mesh) {
            *mesh = Arc::new(mesh.changed(Vec::new(), &passages.overlay(&baker.obstacles)));
        }
        let has_changed = !Arc::ptr_eq(&before, mesh);
        navigation.revision += u64::from(has_changed);
        navigation.former.push(has_changed.then(|| before.into()));
    }
    navigation.new_tiles.sort_unstable();
    navigation.new_tiles.dedup();
    baking.is_waiting = geometry.awaits_physics() || is_loading;
    let pending = baking.bakers.iter().map(|baker| baker.pending.len() + baker.dirty.len()).sum();
    navigation.tiles_pending = pending;
    navigation.is_settled = !baking.is_waiting
        && baking.bakers.iter().all(|baker| {
            baker.pending.iter().chain(&baker.dirty).all(|coord| baker.is_restless(*coord))
        });
    if navigation.is_settled && navigation.mesh().is_some() {
        files.compare(&baking);
    }
}

/// The tiles themselves are saved: one that is about to be replaced cannot be baked again.
#[derive(Serialize, Deserialize)]
pub(super) struct Saved {
    revision: u64,
    passages: Passages,
    sizes: Vec<SavedSize>,
    #[serde(default)]
    added_sizes: usize,
}

#[derive(Serialize, Deserialize)]
struct SavedSize {
    settings: BakeSettings,
    tiles: Vec<(TileCoord, Tile)>,
    baked_from: Vec<(TileCoord, u64)>,
    pending: Vec<(TileCoord, u64, Tile)>,
    #[serde(default)]
    outdated: Vec<(TileCoord, u8)>,
    #[serde(default)]
    obstacles: Vec<Volume>,
    #[serde(default)]
    next_obstacles: Option<(u64, Vec<Volume>)>,
}

pub(super) fn save(world: &mut World) -> Saved {
    let (baking, navigation) = (world.resource::<Baking>(), world.resource::<Navigation>());
    let sizes = baking.bakers.iter().zip(&navigation.meshes).map(|(baker, mesh)| SavedSize {
        settings: baker.settings.clone(),
        tiles: mesh.tiles().map(|(coord, tile)| (coord, tile.clone())).collect(),
        baked_from: baker.baked_from.clone().into_iter().collect(),
        pending: baker
            .batches
            .iter()
            .flat_map(|batch| {
                batch.tiles().into_iter().map(|(coord, tile)| (coord, batch.due, tile))
            })
            .collect(),
        obstacles: baker.obstacles.clone(),
        next_obstacles: baker.batches.iter().find_map(|it| Some((it.due, it.obstacles.clone()?))),
        outdated: baker.outdated.clone().into_iter().collect(),
    });
    Saved {
        revision: navigation.revision,
        passages: navigation.passages.clone(),
        sizes: sizes.collect(),
        added_sizes: navigation.added_sizes,
    }
}

pub(super) fn restore(world: &mut World, Saved { revision, passages, sizes, added_sizes }: Saved) {
    let (mut bakers, mut meshes) = (Vec::new(), Vec::new());
    for size in sizes {
        let mut baker = MeshBaker::new(size.settings.clone(), world.resource(), world.resource());
        baker.baked_from = size.baked_from.into_iter().collect();
        baker.outdated = size.outdated.into_iter().collect();
        baker.dirty.extend(baker.baked_from.keys());
        let mut changes = BTreeMap::<_, (Vec<_>, _)>::new();
        for (coord, due, tile) in size.pending {
            baker.pending.insert(coord);
            changes.entry(due).or_default().0.push((coord, Source::Ready(tile)));
        }
        if let Some((due, obstacles)) = size.next_obstacles {
            changes.entry(due).or_default().1 = Some(obstacles);
        }
        for (due, (tiles, obstacles)) in changes {
            let mut batch = Batch::start(due, tiles, (&size.settings, world.resource()));
            batch.obstacles = obstacles;
            baker.batches.push_back(batch);
        }
        baker.obstacles = size.obstacles;
        let overlay = passages.overlay(&baker.obstacles);
        let mesh = Arc::new(NavMesh::new(size.settings).changed(size.tiles, &overlay));
        bakers.push(baker);
        meshes.push(mesh);
    }
    world.resource_mut::<Baking>().bakers = bakers;
    let link_doors = passages.link_doors(world.resource());
    let mut navigation = world.resource_mut::<Navigation>();
    (navigation.meshes, navigation.passages, navigation.revision) = (meshes, passages, revision);
    navigation.link_doors = link_doors;
    navigation.added_sizes = added_sizes.min(navigation.meshes.len().saturating_sub(1));
}
