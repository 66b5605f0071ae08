//! Bakes a level without an app, for tools.

use std::sync::{Arc, Mutex, PoisonError};

use bevy::{
    prelude::*,
    tasks::{ParallelSlice, TaskPool},
};
use bevy_npc_senses_nav::{
    Access, BakeError, BakeSettings, DoorId, Doorway, Link, NavMesh, Shape, bake_tile,
    shapes_by_tile,
};

use super::{BlockMaterial, Level};
use crate::navigation::DoorState;

impl Level {
    /// Bakes its navmesh on all cores, calling `progress` with the tiles done and their total.
    pub fn bake(
        &self,
        settings: &BakeSettings,
        progress: impl Fn(usize, usize) + Sync,
    ) -> Result<NavMesh, BakeError> {
        settings.validate()?;
        let solids =
            self.boxes.iter().filter(|block| !matches!(block.material, BlockMaterial::Veil(_)));
        let solids = solids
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
        let mut mesh = NavMesh::new(settings.clone());
        mesh.update(tiles, &doorways.collect::<Vec<_>>(), &links.collect::<Vec<_>>());
        Ok(mesh)
    }

    /// The doors of the mesh from [`Self::bake`] that are not locked.
    pub fn unlocked_doors(&self) -> impl Access {
        |door: DoorId| {
            self.doors.get(door.0 as usize).is_some_and(|door| door.state != DoorState::Locked)
        }
    }
}
