//! Navmesh baking, path search and avoidance, with no engine attached.
//!
//! Units are metres and seconds, with Y up. The same inputs give the same results, whatever the
//! order of updates or the number of threads.
//!
//! ```
//! use std::sync::Arc;
//! use bevy_npc_senses_nav::*;
//! use glam::{Quat, Vec3};
//!
//! let floor = Shape::cuboid(Vec3::new(0.0, -0.5, 0.0), Vec3::new(8.0, 0.5, 8.0), Quat::IDENTITY)?;
//! let pillar = Shape::cuboid(Vec3::new(0.0, 1.5, 0.0), Vec3::new(1.0, 1.5, 1.0), Quat::IDENTITY)?;
//! let settings = BakeSettings::default();
//! let tiles = bake_level(&[Arc::new(floor), Arc::new(pillar)], &settings)?;
//! let mut mesh = NavMesh::new(settings);
//! mesh.update(tiles, &[], &[]);
//!
//! let from = mesh.locate(Vec3::new(-5.0, 0.0, 0.0), 0.5, 1.0).unwrap();
//! let to = mesh.locate(Vec3::new(5.0, 0.0, 0.0), 0.5, 1.0).unwrap();
//! let every_door = |_: DoorId| true;
//! let path = mesh.find_path(&mut Scratch::default(), from, to, &every_door);
//! assert!(path.complete && path.length > 10.0);
//!
//! let mut walker = Walker::new(1, 0.3, 1.8, from);
//! walker.follow(path, 0.0);
//! while walker.step(&mesh, &Crowd::default(), &every_door, 1.5, 1.0 / 64.0) == Progress::Walking {}
//! assert!(walker.place().position.distance(to.position) < 0.1);
//! # Ok::<(), BakeError>(())
//! ```

mod access;
mod bake;
#[cfg(feature = "import")]
pub mod import;
mod mesh;
mod plane;
mod search;
mod sets;
mod walk;

pub use access::{Access, AreaId, DoorId, Doorway, Link, LinkId, Volume};
pub use bake::{
    BakeError, BakeSettings, Baker, Shape, Tile, TileCoord, bake_level, bake_tile, shapes_by_tile,
};
pub use mesh::{FormerMesh, NavMesh, NoWayBack, Overlay, Place, Wall};
pub use search::{Flood, Path, Reach, Scratch};
pub use walk::{Body, Crowd, Progress, Walker};
