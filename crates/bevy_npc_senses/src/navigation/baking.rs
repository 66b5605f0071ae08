//! Bakes changed tiles off the main thread, and puts each in force on its own fixed tick.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, LazyLock},
};

use bevy::{
    prelude::*,
    tasks::{AsyncComputeTaskPool, Task},
};
use bevy_npc_senses_nav::{BakeSettings, NavMesh, Tile, TileCoord, bake_tile};
use serde::{Deserialize, Serialize};

use super::{
    NavSettings, Navigation, Passages,
    geometry::{Geometry, Piece},
    tile_at,
};
use crate::sim::{Problems, Simulation, mix};

/// One baker for each agent size.
#[derive(Resource, Default)]
pub(super) struct Baking {
    bakers: Vec<MeshBaker>,
    /// Whether the game has colliders that Rapier has yet to take in.
    awaits_rapier: bool,
}

impl Baking {
    /// Whether the ground at a position is about to change.
    pub fn is_outdated_at(&self, position: Vec3) -> bool {
        self.awaits_rapier
            || self.bakers.iter().any(|baker| {
                let coord = tile_at(position.xz(), baker.settings.tile_size());
                baker.pending.contains_key(&coord) && !baker.is_restless(coord)
            })
    }
}

struct MeshBaker {
    settings: BakeSettings,
    /// The pieces that touch each tile, in order of hash.
    pieces: BTreeMap<TileCoord, Vec<Piece>>,
    /// A hash of the pieces that each tile was last baked from. Only a difference here starts a
    /// bake, so a loaded game, whose colliders are all new, bakes just what the saved one would.
    baked_from: BTreeMap<TileCoord, u64>,
    dirty: BTreeSet<TileCoord>,
    /// Each with the tick on which it is due.
    pending: BTreeMap<TileCoord, (u64, Bake)>,
    /// How many bakes in a row of each tile were out of date when they landed.
    outdated: BTreeMap<TileCoord, u8>,
}

/// Whoever wants the tile first bakes it, so a pool that the game keeps busy holds up no tick.
struct Bake {
    tile: Arc<LazyLock<Tile, Box<dyn FnOnce() -> Tile + Send>>>,
    task: Option<Task<()>>,
}

impl Bake {
    fn of(work: impl FnOnce() -> Tile + Send + 'static) -> Self {
        Self { tile: Arc::new(LazyLock::new(Box::new(work))), task: None }
    }

    fn start(mut self) -> Self {
        // The web has no other thread to wait for.
        let pool = AsyncComputeTaskPool::try_get().filter(|_| cfg!(not(target_family = "wasm")));
        let tile = self.tile.clone();
        self.task = pool.map(|pool| pool.spawn(async move { _ = LazyLock::force(&tile) }));
        self
    }

    fn is_running(&self) -> bool {
        self.task.as_ref().is_some_and(|task| !task.is_finished())
    }

    fn finish(&self) -> Tile {
        LazyLock::force(&self.tile).clone()
    }
}

impl MeshBaker {
    fn new(settings: BakeSettings, geometry: &Geometry, problems: &Problems) -> Self {
        let mut baker = Self {
            settings,
            pieces: default(),
            baked_from: default(),
            dirty: default(),
            pending: default(),
            outdated: default(),
        };
        geometry.pieces().for_each(|piece| baker.place(piece, true, problems));
        baker
    }

    /// Adds a piece to the tiles that it touches, or takes it out.
    fn place(&mut self, piece: &Piece, present: bool, problems: &Problems) {
        let (min, max) = piece.shape.bounds();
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
    fn start_bakes(&mut self, due: u64, problems: &Problems) {
        for coord in std::mem::take(&mut self.dirty) {
            let pieces = self.pieces.get(&coord);
            let hash = pieces.map(|pieces| pieces.iter().map(|piece| piece.hash).fold(0, mix));
            if hash == self.baked_from.get(&coord).copied() {
                continue;
            }
            if self.pending.contains_key(&coord) {
                self.dirty.insert(coord);
                continue;
            }
            match hash {
                Some(hash) => self.baked_from.insert(coord, hash),
                None => self.baked_from.remove(&coord),
            };
            let shapes: Vec<_> =
                pieces.into_iter().flatten().map(|piece| piece.shape.clone()).collect();
            let (settings, problems) = (self.settings.clone(), problems.clone());
            let work = move || {
                bake_tile(coord, &shapes, &settings).unwrap_or_else(|error| {
                    problems.report(format!(
                        "navmesh tile ({}, {}) is left empty: {error}",
                        coord.x, coord.z
                    ));
                    Tile::default()
                })
            };
            self.pending.insert(coord, (due, Bake::of(work).start()));
        }
    }

    /// Tiles from one change land together, or agents would see half of it.
    fn take_due(&mut self, tick: u64, wait: bool) -> Vec<(TileCoord, Tile)> {
        let unfinished =
            self.pending.values().filter(|(due, bake)| *due <= tick && !wait && bake.is_running());
        let unfinished = unfinished.map(|(due, _)| *due).min();
        let landed = self.pending.extract_if(.., |_, (due, _)| {
            *due <= tick && unfinished.is_none_or(|late| *due < late)
        });
        let tiles: Vec<_> = landed.map(|(coord, (_, bake))| (coord, bake.finish())).collect();
        for (coord, _) in &tiles {
            let streak = self.outdated.entry(*coord).or_default();
            *streak = streak.saturating_add(1);
        }
        self.outdated
            .retain(|coord, _| self.dirty.contains(coord) || self.pending.contains_key(coord));
        tiles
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
    mut navigation: ResMut<Navigation>,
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
    if sizes.clone().eq(baking.bakers.iter().map(|baker| &baker.settings)) {
        for baker in &mut baking.bakers {
            removed.iter().for_each(|piece| baker.place(piece, false, &problems));
            added.iter().for_each(|piece| baker.place(piece, true, &problems));
        }
    } else {
        baking.bakers =
            sizes.clone().map(|size| MeshBaker::new(size.clone(), &geometry, &problems)).collect();
        navigation.meshes = sizes.cloned().map(NavMesh::new).collect();
        navigation.new_passages = true;
    }
    navigation.snap = Vec2::new(settings.snap_sideways, settings.snap_vertical);
    navigation.new_tiles.clear();
    navigation.former.clear();
    for (baker, mesh) in baking.bakers.iter_mut().zip(&mut navigation.meshes) {
        // A restarted clock must not leave tiles waiting for a tick that is now far off.
        let latest = sim.tick() + settings.bake_delay;
        baker.pending.values_mut().for_each(|(due, _)| *due = latest.min(*due));
        baker.start_bakes(latest, &problems);
        let tiles = baker.take_due(sim.tick(), settings.wait_for_tiles);
        let former = (!tiles.is_empty() || navigation.new_passages).then(|| {
            navigation.new_tiles.extend(tiles.iter().map(|(coord, _)| *coord));
            navigation.revision += 1;
            mesh.replace(tiles, &navigation.passages.doorways, &navigation.passages.links)
        });
        navigation.former.push(former);
    }
    baking.awaits_rapier = geometry.awaits_rapier();
    let pending = baking.bakers.iter().map(|baker| baker.pending.len() + baker.dirty.len()).sum();
    navigation.tiles_pending = pending;
    navigation.is_settled = !baking.awaits_rapier
        && baking.bakers.iter().all(|baker| {
            baker.pending.keys().chain(&baker.dirty).all(|coord| baker.is_restless(*coord))
        });
}

/// The tiles themselves are saved: one that is about to be replaced cannot be baked again.
#[derive(Serialize, Deserialize)]
pub(super) struct Saved {
    revision: u64,
    passages: Passages,
    sizes: Vec<SavedSize>,
}

#[derive(Serialize, Deserialize)]
struct SavedSize {
    settings: BakeSettings,
    tiles: Vec<(TileCoord, Tile)>,
    baked_from: Vec<(TileCoord, u64)>,
    pending: Vec<(TileCoord, u64, Tile)>,
    #[serde(default)]
    outdated: Vec<(TileCoord, u8)>,
}

pub(super) fn save(world: &mut World) -> Saved {
    let (baking, navigation) = (world.resource::<Baking>(), world.resource::<Navigation>());
    let sizes = baking.bakers.iter().zip(&navigation.meshes).map(|(baker, mesh)| SavedSize {
        settings: baker.settings.clone(),
        tiles: mesh.tiles().map(|(coord, tile)| (coord, tile.clone())).collect(),
        baked_from: baker.baked_from.clone().into_iter().collect(),
        pending: baker
            .pending
            .iter()
            .map(|(coord, (due, bake))| (*coord, *due, bake.finish()))
            .collect(),
        outdated: baker.outdated.clone().into_iter().collect(),
    });
    Saved {
        revision: navigation.revision,
        passages: navigation.passages.clone(),
        sizes: sizes.collect(),
    }
}

pub(super) fn restore(world: &mut World, Saved { revision, passages, sizes }: Saved) {
    let (mut bakers, mut meshes) = (Vec::new(), Vec::new());
    for size in sizes {
        let mut baker = MeshBaker::new(size.settings.clone(), world.resource(), world.resource());
        baker.baked_from = size.baked_from.into_iter().collect();
        baker.outdated = size.outdated.into_iter().collect();
        baker.dirty.extend(baker.baked_from.keys());
        baker.pending = size
            .pending
            .into_iter()
            .map(|(coord, due, tile)| (coord, (due, Bake::of(move || tile))))
            .collect();
        let mut mesh = NavMesh::new(size.settings);
        mesh.update(size.tiles, &passages.doorways, &passages.links);
        bakers.push(baker);
        meshes.push(mesh);
    }
    world.resource_mut::<Baking>().bakers = bakers;
    let mut navigation = world.resource_mut::<Navigation>();
    (navigation.meshes, navigation.passages, navigation.revision) = (meshes, passages, revision);
}
