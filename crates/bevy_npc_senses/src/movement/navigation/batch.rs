//! One change to a mesh, made off the main thread: its tiles are baked, and then the mesh is laid out.
//!
//! Whoever wants a result first works it out, so a pool that the game keeps busy holds up no tick.

use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicUsize, Ordering},
};

use bevy::tasks::{AsyncComputeTaskPool, Task};
use bevy_npc_senses_nav::{BakeSettings, NavMesh, Overlay, Tile, TileCoord, Volume, bake_tile};

use super::{baked::BakedTiles, geometry::Piece};
use crate::sim::Problems;

/// Where a tile comes from.
pub(super) enum Source {
    Pieces(Vec<Piece>),
    File(Arc<BakedTiles>),
    Ready(Tile),
}

pub(super) struct Batch {
    /// The tick on which it takes effect.
    pub due: u64,
    /// What is cut out of the mesh from then on, if that changes.
    pub obstacles: Option<Vec<Volume>>,
    work: Arc<Work>,
    layout: Option<Arc<Layout>>,
    tasks: Vec<Task<()>>,
}

struct Work {
    settings: BakeSettings,
    problems: Problems,
    tiles: Vec<(TileCoord, Source, OnceLock<Tile>)>,
    /// The first tile that nobody has started on.
    next: AtomicUsize,
}

struct Layout {
    base: Arc<NavMesh>,
    overlay: Overlay,
    mesh: OnceLock<Arc<NavMesh>>,
}

/// The web has no other thread to wait for.
fn pool() -> Option<&'static AsyncComputeTaskPool> {
    AsyncComputeTaskPool::try_get().filter(|_| cfg!(not(target_family = "wasm")))
}

impl Work {
    fn tile(&self, index: usize) -> &Tile {
        let (coord, source, baked) = &self.tiles[index];
        let bake = |pieces: &[Piece]| {
            let shapes: Result<Vec<_>, _> = pieces.iter().map(Piece::shape).collect();
            shapes.and_then(|it| bake_tile(*coord, &it, &self.settings)).unwrap_or_else(|error| {
                let TileCoord { x, z } = coord;
                self.problems.report(format!("navmesh tile ({x}, {z}) is left empty: {error}"));
                Tile::default()
            })
        };
        match source {
            Source::Pieces(pieces) => baked.get_or_init(|| bake(pieces)),
            Source::File(tiles) => &tiles[coord].1,
            Source::Ready(tile) => tile,
        }
    }

    /// False once every tile has been started on.
    fn bake_next(&self) -> bool {
        let index = self.next.fetch_add(1, Ordering::Relaxed);
        (index < self.tiles.len()).then(|| self.tile(index)).is_some()
    }

    fn finish(&self) -> Vec<(TileCoord, Tile)> {
        while self.bake_next() {}
        (0..self.tiles.len()).map(|index| (self.tiles[index].0, self.tile(index).clone())).collect()
    }
}

impl Layout {
    fn finish(&self, work: &Work) -> &Arc<NavMesh> {
        self.mesh.get_or_init(|| Arc::new(self.base.changed(work.finish(), &self.overlay)))
    }
}

impl Batch {
    pub fn start(
        due: u64,
        tiles: Vec<(TileCoord, Source)>,
        (settings, problems): (&BakeSettings, &Problems),
    ) -> Self {
        let bakes = tiles.iter().filter(|(_, source)| matches!(source, Source::Pieces(_))).count();
        let work = Arc::new(Work {
            settings: settings.clone(),
            problems: problems.clone(),
            tiles: tiles
                .into_iter()
                .map(|(coord, source)| (coord, source, OnceLock::new()))
                .collect(),
            next: AtomicUsize::new(0),
        });
        let spawn = |pool: &AsyncComputeTaskPool| {
            let work = work.clone();
            pool.spawn(async move {
                while work.bake_next() {
                    // The game's own tasks get their turns, and a batch that is dropped stops.
                    bevy::tasks::futures_lite::future::yield_now().await;
                }
            })
        };
        let workers =
            pool().into_iter().flat_map(|it| std::iter::repeat_n(it, it.thread_num().min(bakes)));
        Self { due, obstacles: None, tasks: workers.map(spawn).collect(), work, layout: None }
    }

    pub fn coords(&self) -> impl Iterator<Item = TileCoord> {
        self.work.tiles.iter().map(|(coord, ..)| *coord)
    }

    pub fn tiles(&self) -> Vec<(TileCoord, Tile)> {
        self.work.finish()
    }

    /// For the next batch to take effect: lays its mesh out once its tiles are baked. True when
    /// nothing is left to wait for.
    pub fn prepare(&mut self, base: &Arc<NavMesh>, overlay: impl FnOnce(&Self) -> Overlay) -> bool {
        self.tasks.retain(|task| !task.is_finished());
        if self.tasks.is_empty() && self.layout.is_none() {
            let layout = Arc::new(Layout {
                base: base.clone(),
                overlay: overlay(self),
                mesh: OnceLock::new(),
            });
            let (work, own) = (self.work.clone(), layout.clone());
            self.tasks.extend(pool().map(|pool| pool.spawn(async move { _ = own.finish(&work) })));
            self.layout = Some(layout);
        }
        self.tasks.is_empty()
    }

    /// The mesh, which is the same however much of the work was done beforehand.
    pub fn finish(self, base: &NavMesh, overlay: &Overlay) -> Arc<NavMesh> {
        let mesh = match &self.layout {
            Some(layout) if layout.overlay == *overlay => layout.finish(&self.work).clone(),
            Some(layout) => Arc::new(layout.finish(&self.work).changed(Vec::new(), overlay)),
            None => Arc::new(base.changed(self.work.finish(), overlay)),
        };
        // Freeing the tiles of a large level takes longer than a frame.
        let work = self.work;
        if let Some(pool) = pool() {
            pool.spawn(async move { drop(work) }).detach();
        }
        mesh
    }
}
