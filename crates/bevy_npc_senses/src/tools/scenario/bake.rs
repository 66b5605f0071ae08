//! Bakes a level without an app, for tools.

use std::sync::{Arc, Mutex, PoisonError};

use bevy::{
    prelude::*,
    tasks::{ParallelSlice, TaskPool},
};
use bevy_npc_senses_nav::{
    Access, AreaId, BakeError, BakeSettings, DoorId, Doorway, Link, LinkId, NavMesh, Overlay,
    Shape, bake_tile, shapes_by_tile,
};

use super::{BlockMaterial, Level, headless_app, level::Block};
use crate::navigation::{BakedNavMesh, DoorState, NavAgentDef, NavSettings};

impl Level {
    /// Whether it is small enough to bake.
    pub(super) fn check_extent(&self, settings: &BakeSettings) -> Result<(), BakeError> {
        settings.validate()?;
        let boxes = self.boxes.iter().map(|it| it.volume().bounds());
        let meshes = self.meshes.iter().filter(|it| !it.triangles().is_empty());
        settings.check_extent(boxes.chain(meshes.map(Shape::bounds)))
    }

    /// Bakes its navmesh on all cores, calling `progress` with the tiles done and their total.
    /// Generated links are left out: see [`Self::bake_for_game`].
    pub fn bake(
        &self,
        settings: &BakeSettings,
        progress: impl Fn(usize, usize) + Sync,
    ) -> Result<NavMesh, BakeError> {
        self.check_extent(settings)?;
        let solids =
            self.boxes.iter().filter(|block| !matches!(block.material, BlockMaterial::Veil(_)));
        let (loose, solids): (Vec<_>, Vec<_>) =
            solids.filter(|it| it.moves.is_none()).partition(|it| it.dynamic);
        let solids = solids
            .into_iter()
            .map(|block| Shape::cuboid(block.center, block.size / 2.0, block.transform().rotation));
        let shapes =
            solids.chain(self.meshes.iter().cloned().map(Ok)).map(|shape| shape.map(Arc::new));
        let touching = shapes_by_tile(&shapes.collect::<Result<Vec<_>, _>>()?, settings)?;
        let (jobs, done) = (Vec::from_iter(touching), Mutex::new(0));
        // A pool of its own: starting Bevy's would fix the thread count of any later app.
        let tiles = jobs.par_chunk_map(&TaskPool::new(), 1, |index, _| {
            let (coord, shapes) = &jobs[index];
            let tile = bake_tile(*coord, shapes, settings);
            let mut done = done.lock().unwrap_or_else(PoisonError::into_inner);
            *done += 1;
            progress(*done, jobs.len());
            Ok((*coord, tile?))
        });
        let tiles = tiles.into_iter().collect::<Result<_, BakeError>>()?;
        let doorways = self.doors.iter().map(|door| Doorway {
            center: door.center,
            half_size: door.size / 2.0,
            rotation: Quat::from_rotation_y(door.yaw.to_radians()),
        });
        let links = self.links.iter().map(|link| Link {
            from: link.from,
            to: link.to,
            two_way: !link.one_way,
        });
        let mut overlay = Overlay::default();
        (overlay.doorways, overlay.links) = (doorways.collect(), links.collect());
        let areas = self.fittings.areas.iter();
        overlay
            .areas
            .extend(areas.filter_map(|area| Some(area.ground()?.volume(&area.transform()))));
        overlay.obstacles.extend(loose.into_iter().map(Block::volume));
        Ok(NavMesh::new(settings.clone()).changed(tiles, &overlay))
    }

    /// Bakes it as a game that [spawns](Self::spawn) it would, in an app with this many `threads`.
    pub fn bake_for_game(
        &self,
        settings: &BakeSettings,
        threads: usize,
    ) -> Result<BakedNavMesh, BakeError> {
        self.check_extent(settings)?;
        let mut app = headless_app(threads);
        app.world_mut().resource_mut::<NavSettings>().sizes = vec![settings.clone()];
        self.spawn(&mut app.world_mut().commands());
        app.world_mut().flush();
        loop {
            app.update();
            if let Some(baked) = BakedNavMesh::of(app.world()) {
                return Ok(baked);
            }
        }
    }

    /// Whether it asks for drops and vaults to be found.
    pub fn generates_links(&self) -> bool {
        self.fittings.generated_links.is_some()
    }

    /// The doors of the mesh from [`Self::bake`] that are not locked, and what its areas and links
    /// cost someone with the default def.
    pub fn unlocked_doors(&self) -> impl Access {
        let (areas, person) = (self.fittings.areas.iter(), NavAgentDef::default());
        let costs =
            areas.filter_map(|area| area.ground()).map(|it| person.cost_of(it.kind, it.cost));
        Visitor { level: self, area_costs: costs.collect() }
    }
}

struct Visitor<'a> {
    level: &'a Level,
    area_costs: Vec<f32>,
}

impl Access for Visitor<'_> {
    fn may_pass(&self, door: DoorId) -> bool {
        self.level.doors.get(door.0 as usize).is_some_and(|door| door.state != DoorState::Locked)
    }

    fn link_cost(&self, link: LinkId) -> f32 {
        self.level.links.get(link.0 as usize).and_then(|link| link.cost).unwrap_or(1.0)
    }

    fn area_cost(&self, area: AreaId) -> f32 {
        self.area_costs.get(area.0 as usize).copied().unwrap_or(1.0)
    }
}
