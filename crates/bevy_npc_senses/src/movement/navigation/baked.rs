//! A navmesh that was baked before the game started.

use std::{collections::BTreeMap, sync::Arc};

use bevy::{
    asset::{AssetLoader, LoadContext, LoadState, io::Reader},
    ecs::system::SystemParam,
    prelude::*,
};
use bevy_npc_senses_nav::{
    Access, AreaId, BakeSettings, DoorId, Doorway, Link, LinkId, NavMesh, Overlay, Tile, TileCoord,
    Volume,
};
use serde::{Deserialize, Serialize};

use super::{
    DoorState, NavAgentDef, Navigation, baking::Baking, geometry::Piece, likeness::Likeness,
};
use crate::sim::Problems;

const MAGIC: &[u8; 8] = b"NPCNAVM\n";
const VERSION: u32 = 2;

/// Each tile, with a hash of the colliders that it was baked from.
pub(super) type BakedTiles = BTreeMap<TileCoord, (u64, Tile)>;

/// For each tile, what those colliders were like. Version 1 has none.
pub(super) type Likenesses = BTreeMap<TileCoord, Likeness>;

/// The tiles of a level, as in a `*.navmesh` file. See [`UseNavMesh`].
#[derive(Asset, TypePath, Clone, Debug)]
pub struct BakedNavMesh {
    sizes: Vec<(BakeSettings, Arc<BakedTiles>)>,
    fittings: Fittings,
    /// For each size.
    likenesses: Vec<Likenesses>,
}

/// What lay over the tiles, for tools. A game has its own.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Fittings {
    /// Each with whether it is locked.
    doorways: Vec<(Doorway, bool)>,
    /// Each with its cost.
    links: Vec<(Link, f32)>,
    areas: Vec<(Volume, f32)>,
    obstacles: Vec<Volume>,
}

/// Settings are text, as the bakers that there are depend on features.
type Body = (Vec<(String, Arc<BakedTiles>)>, Fittings);

/// Why bytes are not a [`BakedNavMesh`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BakedNavMeshError {
    /// They could not be read.
    #[error("cannot be read: {0}")]
    Io(#[from] std::io::Error),
    /// They are something else.
    #[error("is not a baked navmesh")]
    NotANavMesh,
    /// A later release wrote them.
    #[error("is of version {0}, but this release reads only up to {VERSION}")]
    TooNew(u32),
    /// They have been cut short or changed.
    #[error("is damaged: {0}; bake it again")]
    Damaged(String),
}

impl BakedNavMesh {
    /// The meshes in force in a world. `None` until [`Navigation::is_settled`].
    pub fn of(world: &World) -> Option<Self> {
        let navigation = world.get_resource::<Navigation>().filter(|it| it.is_settled())?;
        let (baking, passages) = (world.get_resource::<Baking>()?, &navigation.passages);
        let locked = navigation.locks.iter().map(|lock| lock.state == DoorState::Locked);
        let link_costs = passages.link_notes.iter().map(|note| note.kind.cost);
        let person = NavAgentDef::default();
        let area_costs = passages.area_notes.iter().map(|&(kind, cost)| person.cost_of(kind, cost));
        let fittings = Fittings {
            doorways: passages.doorways.iter().copied().zip(locked).collect(),
            links: passages.links.iter().copied().zip(link_costs).collect(),
            areas: passages.areas.iter().copied().zip(area_costs).collect(),
            obstacles: world.get_resource::<super::loose::LooseThings>()?.at_rest.clone(),
        };
        Some(Self {
            sizes: baking.baked_tiles(navigation),
            fittings,
            likenesses: baking.likenesses(),
        })
    }

    /// The file: a signature, a version, a CRC-32 of the rest, and the tiles.
    pub fn to_bytes(&self) -> Vec<u8> {
        let text = |settings| ron::to_string(settings).expect("settings are plain data");
        let sizes = self.sizes.iter().map(|(settings, tiles)| (text(settings), tiles.clone()));
        let body: Body = (sizes.collect(), self.fittings.clone());
        let body = postcard::to_extend(&(body, &self.likenesses), Vec::new())
            .expect("tiles are plain data");
        [&MAGIC[..], &VERSION.to_le_bytes(), &crc32fast::hash(&body).to_le_bytes(), &body].concat()
    }

    /// Reads a file, for tools. A game loads it as an asset.
    pub fn open(path: impl AsRef<std::path::Path>) -> Result<Self, BakedNavMeshError> {
        Self::from_bytes(&std::fs::read(path)?)
    }

    /// Reads what [`Self::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, BakedNavMeshError> {
        use BakedNavMeshError::*;
        let damaged = |cause: &dyn std::fmt::Display| Damaged(cause.to_string());
        let rest = bytes.strip_prefix(MAGIC).ok_or(NotANavMesh)?;
        let (header, body) =
            rest.split_first_chunk::<8>().ok_or_else(|| damaged(&"it is cut short"))?;
        let word = |index: usize| u32::from_le_bytes(header.as_chunks().0[index]);
        match word(0) {
            1..=VERSION => {}
            0 => return Err(damaged(&"it has no version")),
            version => return Err(TooNew(version)),
        }
        if word(1) != crc32fast::hash(body) {
            return Err(damaged(&"its checksum does not match"));
        }
        let ((sizes, fittings), likenesses): (Body, _) = match word(0) {
            1 => postcard::from_bytes(body).map(|body| (body, Vec::new())),
            _ => postcard::from_bytes(body),
        }
        .map_err(|it| damaged(&it))?;
        let read = |(text, tiles): (String, _)| {
            let settings: BakeSettings = ron::from_str(&text).map_err(|it| damaged(&it.code))?;
            settings.validate().map_err(|it| damaged(&it)).map(|()| (settings, tiles))
        };
        Ok(Self {
            sizes: sizes.into_iter().map(read).collect::<Result<_, _>>()?,
            fittings,
            likenesses,
        })
    }

    /// The mesh for each size of agent, with the level's doors, links and areas, for tools.
    pub fn meshes(&self) -> impl Iterator<Item = NavMesh> {
        let mut overlay = Overlay::default();
        overlay.doorways.extend(self.fittings.doorways.iter().map(|it| it.0));
        overlay.links.extend(self.fittings.links.iter().map(|it| it.0));
        overlay.areas.extend(self.fittings.areas.iter().map(|it| it.0));
        overlay.obstacles.clone_from(&self.fittings.obstacles);
        self.sizes.iter().map(move |(settings, tiles)| {
            let tiles = tiles.iter().map(|(coord, (_, tile))| (*coord, tile.clone()));
            NavMesh::new(settings.clone()).changed(tiles.collect(), &overlay)
        })
    }

    /// How someone with no keys and the default def gets about on those.
    pub fn access(&self) -> impl Access {
        &self.fittings
    }
}

impl Access for &Fittings {
    fn may_pass(&self, door: DoorId) -> bool {
        self.doorways.get(door.0 as usize).is_some_and(|(_, is_locked)| !is_locked)
    }

    fn link_cost(&self, link: LinkId) -> f32 {
        self.links.get(link.0 as usize).map_or(1.0, |it| it.1)
    }

    fn area_cost(&self, area: AreaId) -> f32 {
        self.areas.get(area.0 as usize).map_or(1.0, |it| it.1)
    }
}

/// While an entity has this, a tile whose colliders are as they were when the file was baked is
/// taken from the file. Any other is baked as usual. Nothing is baked while the file is loading.
#[derive(Component, Clone, Debug, Default, Reflect)]
#[reflect(Component, Default)]
pub struct UseNavMesh(pub Handle<BakedNavMesh>);

#[derive(TypePath)]
struct Loader;

impl AssetLoader for Loader {
    type Asset = BakedNavMesh;
    type Settings = ();
    type Error = BakedNavMeshError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        _: &mut LoadContext<'_>,
    ) -> Result<BakedNavMesh, BakedNavMeshError> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        BakedNavMesh::from_bytes(&bytes)
    }

    fn extensions(&self) -> &[&str] {
        &["navmesh"]
    }
}

pub(super) fn plugin(app: &mut App) {
    app.register_type::<UseNavMesh>();
    if app.world().contains_resource::<AssetServer>() {
        app.init_asset::<BakedNavMesh>().register_asset_loader(Loader);
    }
}

/// The files that the game has asked for.
#[derive(SystemParam)]
pub(super) struct BakedFiles<'w, 's> {
    wanted: Query<'w, 's, &'static UseNavMesh>,
    assets: Option<Res<'w, Assets<BakedNavMesh>>>,
    server: Option<Res<'w, AssetServer>>,
    problems: Res<'w, Problems>,
    compared: Local<'s, Vec<AssetId<BakedNavMesh>>>,
}

impl BakedFiles<'_, '_> {
    /// Also reports any that will never come.
    pub fn are_loading(&self) -> bool {
        self.wanted.iter().filter(|it| self.get(it).is_none()).any(|wanted| {
            let cause = match self.server.as_ref().map(|server| server.load_state(&wanted.0)) {
                Some(LoadState::Loading | LoadState::Loaded) => return true,
                Some(LoadState::Failed(error)) => error.to_string(),
                Some(LoadState::NotLoaded) => "its handle names no asset".to_owned(),
                None => "there is no `AssetPlugin`".to_owned(),
            };
            self.problems
                .report(format!("{} is not used, and the level is baked: {cause}", name(wanted)));
            false
        })
    }

    /// Tiles among which is one baked from these pieces, which have this hash.
    pub fn holding(
        &self,
        (size, coord): (&BakeSettings, TileCoord),
        (hash, pieces): (u64, &[Piece]),
    ) -> Option<&Arc<BakedTiles>> {
        let is_alike =
            |likeness: &Likeness| likeness.matches(&pieces.iter().map(Piece::likeness).sum());
        let mut sets = self.of_size(size).filter(|(tiles, likenesses)| {
            tiles.get(&coord).is_some_and(|tile| {
                tile.0 == hash || likenesses.and_then(|it| it.get(&coord)).is_some_and(is_alike)
            })
        });
        sets.next().map(|(tiles, _)| tiles)
    }

    fn of_size<'a>(
        &'a self,
        size: &BakeSettings,
    ) -> impl Iterator<Item = (&'a Arc<BakedTiles>, Option<&'a Likenesses>)> {
        self.wanted.iter().filter_map(|it| self.get(it)).flat_map(move |file| {
            let sizes = file.sizes.iter().enumerate().filter(move |(_, it)| it.0 == *size);
            sizes.map(|(index, it)| (&it.1, file.likenesses.get(index)))
        })
    }

    /// Once for each file, when the level is first in place, tells if any of it had to be baked.
    pub fn compare(&mut self, baking: &Baking) {
        self.compared.retain(|id| self.wanted.iter().any(|it| it.0.id() == *id));
        for wanted in &self.wanted {
            if self.compared.contains(&wanted.0.id()) || self.get(wanted).is_none() {
                continue;
            }
            self.compared.push(wanted.0.id());
            for (size, total, missing) in baking.misses(self) {
                let cause = match missing {
                    0 => continue,
                    _ if self.of_size(size).next().is_none() => {
                        format!("it has no mesh for the size of radius {}", size.agent_radius)
                    }
                    count => format!("{count} of {total} tiles differ"),
                };
                self.problems.report(format!(
                    "{} no longer matches the level, which was baked again: {cause}",
                    name(wanted)
                ));
            }
        }
    }

    fn get(&self, wanted: &UseNavMesh) -> Option<&BakedNavMesh> {
        self.assets.as_ref()?.get(&wanted.0)
    }
}

fn name(wanted: &UseNavMesh) -> String {
    wanted.0.path().map_or("a baked navmesh".to_owned(), |path| format!("\"{path}\""))
}
