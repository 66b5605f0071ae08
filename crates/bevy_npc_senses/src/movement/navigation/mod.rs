//! The navmesh, baked from the level's colliders, and the agents that walk on it.

mod access;
mod agent;
mod area;
mod baked;
mod baking;
mod batch;
mod boarding;
mod def;
mod door;
mod door_use;
mod fall;
mod footing;
mod geometry;
mod glide;
mod keep_out;
mod likeness;
mod link;
mod link_doors;
mod link_survey;
mod loose;
mod mistakes;
mod paths;
mod plan;
mod platform;
mod quick_paths;
mod riding;
mod root_motion;
mod seats;
mod shuttle;
mod sizes;
mod stolen_keys;
mod walk;

use std::sync::Arc;

use bevy::prelude::*;
use bevy_npc_senses_nav::{
    BakeSettings, DoorId, Doorway, FormerMesh, Link, LinkId, NavMesh, Overlay, Place, TileCoord,
    Volume,
};
use serde::{Deserialize, Serialize};

#[cfg(feature = "scenario")]
pub(crate) use self::def::AREA_COSTS;
pub(crate) use self::{
    access::Outsider,
    keep_out::OffLimits,
    link::LaidLink,
    paths::POLYGONS_AHEAD,
    platform::{Deck, Decks, STEP},
    riding::AMBLE,
    walk::put,
};
pub use self::{
    agent::{Motion, NavAgent, NavMode, NavStatus},
    area::NavArea,
    baked::{BakedNavMesh, BakedNavMeshError, UseNavMesh},
    def::NavAgentDef,
    door::{DoorUsed, NavLink},
    fall::Fell,
    geometry::NavBaking,
    keep_out::Sentry,
    link::{Crossing, LinkKind, LinkMover, LinkUsed},
    link_survey::GeneratedLinks,
    paths::{NavFailure, Paths, with_flood},
    platform::{NotCarried, Platform},
    riding::LiftCalled,
    root_motion::RootMotion,
    shuttle::{Called, Shuttle},
    stolen_keys::{KeyMissed, StolenKeys},
};
pub use crate::door::{Door, DoorState};
use crate::{
    defs::{DefName, DefsAppExt},
    door::DoorPlugin,
    save::{LoadAppExt, SaveAppExt, around_whole_load, wait_for_level},
    sim::{
        AddToStep, NpcStage, PluginNeeds, Posing, PrepareSet, SimulationPlugin, TakingTurns, Who,
    },
    walls::{Glass, Soundproof, Veil},
};

/// The navmesh itself, and what its queries take and give.
pub mod mesh {
    pub use bevy_npc_senses_nav::{
        Access, AreaId, BakeError, BakeSettings, Baker, DoorId, Flood, LinkId, NavMesh, Overlay,
        Path, Place, Reach, Scratch, TileCoord, Volume, Wall,
    };
}

/// How the navmesh is baked and used.
#[derive(Resource, Clone, Debug, Reflect)]
#[reflect(Resource)]
#[non_exhaustive]
pub struct NavSettings {
    /// One mesh is baked for each size, smallest first. An agent uses the first that it fits.
    #[reflect(ignore)]
    pub sizes: Vec<BakeSettings>,
    /// Whether a mesh is also baked for an agent that is over 0.1 m wider in radius than the last of
    /// those, as a sheep is by default. If not, it uses the last, and its sides go through walls.
    #[reflect(default = "usual_adds_sizes")]
    pub adds_sizes: bool,
    /// Ticks from a change in the colliders until its tiles take effect.
    pub bake_delay: u64,
    /// Whether a tick waits for a tile that is due. If not, there is no hitch and no exact replay.
    pub wait_for_tiles: bool,
    /// Metres sideways within which a position counts as on the mesh.
    pub snap_sideways: f32,
    /// Metres up or down within which a position counts as on the mesh.
    pub snap_vertical: f32,
    /// Metres around a goal in which an agent looks for a place to stand.
    pub goal_reach: f32,
    /// Metres around a goal with no such place in which it looks for the nearest ground.
    pub approach_reach: f32,
    /// Metres of walking before a door at which an agent opens it.
    pub door_reach: f32,
    /// Metres from a door's leaf that everyone who is standing must be before it is shut. An agent
    /// must also be about its radius away.
    pub door_clearance: f32,
    /// The same for one who is down or dead, in metres.
    pub door_body_clearance: f32,
    /// Seconds that agents leave a door alone after it has opened or shut, and that it stays open
    /// after the last one is through.
    pub door_pause: f32,
    /// Metres that an agent may be moved aside when something new takes the ground that it is on.
    pub displace_reach: f32,
    /// Metres to each side that an endless half-space collider is baked to.
    pub half_space_extent: f32,
    /// How many times a stuck agent plans afresh before it gives up.
    pub retries: u8,
    /// Seconds that an agent may be without ground, as while a level loads, before that is reported.
    pub loading_time: f32,
    /// Metres a second below which a dynamic body is at rest, and is cut out of the mesh.
    pub rest_speed: f32,
    /// Metres that it may then be nudged before the mesh changes.
    pub nudge: f32,
    /// Metres between a link's end and a platform that stops there, at most.
    pub platform_reach: f32,
    /// Seconds that an agent waits for a platform, or for the game to take it across a link.
    pub link_timeout: f32,
    /// Seconds for which an agent then goes another way, if there is one.
    #[reflect(default = "usual_link_distrust")]
    pub link_distrust: f32,
    /// Metres a second squared at which a character falls.
    #[reflect(default = "usual_gravity")]
    pub gravity: f32,
    /// The most metres that it falls. With no ground so near, it stays where it is.
    #[reflect(default = "usual_fall_reach")]
    pub fall_reach: f32,
    /// What a metre counts as where an agent would brush a sentry: an area of the kind "sentry".
    #[reflect(default = "usual_sentry_cost")]
    pub sentry_cost: f32,
    /// What a metre counts as on ground where a character may not be: an area of the kind "restricted".
    #[reflect(default = "usual_trespass_cost")]
    pub trespass_cost: f32,
}

fn usual_adds_sizes() -> bool {
    true
}

fn usual_trespass_cost() -> f32 {
    20.0
}

fn usual_link_distrust() -> f32 {
    300.0
}

fn usual_gravity() -> f32 {
    9.81
}

fn usual_fall_reach() -> f32 {
    200.0
}

fn usual_sentry_cost() -> f32 {
    10.0
}

impl Default for NavSettings {
    fn default() -> Self {
        Self {
            sizes: vec![BakeSettings::default()],
            adds_sizes: usual_adds_sizes(),
            bake_delay: 16,
            wait_for_tiles: true,
            snap_sideways: 1.0,
            snap_vertical: 2.0,
            goal_reach: 3.0,
            approach_reach: 50.0,
            door_reach: 1.3,
            door_clearance: 0.25,
            door_body_clearance: 0.9,
            door_pause: 1.0,
            displace_reach: 32.0,
            half_space_extent: 50.0,
            retries: 2,
            loading_time: 8.0,
            rest_speed: 0.05,
            nudge: 0.1,
            platform_reach: 1.2,
            link_timeout: 60.0,
            link_distrust: usual_link_distrust(),
            gravity: usual_gravity(),
            fall_reach: usual_fall_reach(),
            sentry_cost: usual_sentry_cost(),
            trespass_cost: usual_trespass_cost(),
        }
    }
}

/// The meshes in force, and the doors on them.
#[derive(Resource, Default)]
#[doc(alias = "navigation mesh", alias = "Recast", alias = "Detour")]
pub struct Navigation {
    meshes: Vec<Arc<NavMesh>>,
    /// How many of those, at the end, are for sizes that the game has not listed.
    added_sizes: usize,
    defs: access::AgentDefs,
    tiles_baked: u64,
    passages: Passages,
    /// The state and key of each doorway's door.
    locks: Vec<access::Lock>,
    /// The doors across each link, sorted.
    link_doors: Vec<(LinkId, DoorId)>,
    revision: u64,
    tiles_pending: usize,
    is_settled: bool,
    /// What changed this tick.
    new_tiles: Vec<TileCoord>,
    new_passages: bool,
    /// Each mesh as it was, if it changed this tick.
    former: Vec<Option<FormerMesh>>,
    snap: Vec2,
}

/// Doors, links and areas, in order of id.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Passages {
    doors: Vec<Who>,
    doorways: Vec<Doorway>,
    links: Vec<Link>,
    #[serde(default)]
    link_notes: Vec<link::LinkNote>,
    #[serde(default)]
    areas: Vec<Volume>,
    /// Each one's kind and cost.
    #[serde(default)]
    area_notes: Vec<(DefName, f32)>,
    /// The index of each restricted one, in order, the factions that may be there, and its cost to others.
    #[serde(default)]
    restricted: Vec<(u32, Vec<DefName>, f32)>,
}

impl Passages {
    fn clear(&mut self) {
        self.doors.clear();
        self.doorways.clear();
        self.links.clear();
        self.link_notes.clear();
        self.areas.clear();
        self.area_notes.clear();
        self.restricted.clear();
    }

    fn overlay(&self, obstacles: &[Volume]) -> Overlay {
        let mut overlay = Overlay::default();
        (overlay.doorways, overlay.links) = (self.doorways.clone(), self.links.clone());
        (overlay.areas, overlay.obstacles) = (self.areas.clone(), obstacles.into());
        overlay
    }
}

impl Navigation {
    /// The mesh for the smallest agents, once it has any ground.
    pub fn mesh(&self) -> Option<&NavMesh> {
        self.meshes.first().map(Arc::as_ref).filter(|mesh| !mesh.is_empty())
    }

    /// The mesh that an agent walks on, once it has any ground.
    pub fn mesh_for(&self, agent: &NavAgent) -> Option<&NavMesh> {
        self.meshes.get(self.size_of(agent)).map(Arc::as_ref).filter(|mesh| !mesh.is_empty())
    }

    /// Whether the meshes match the colliders: no tile is being baked, but those in which
    /// something keeps moving.
    pub fn is_settled(&self) -> bool {
        self.is_settled
    }

    /// Tiles that are being baked, or waiting for their tick.
    pub fn tiles_pending(&self) -> usize {
        self.tiles_pending
    }

    /// How many tiles have been baked so far, not counting any taken from a [`UseNavMesh`].
    pub fn tiles_baked(&self) -> u64 {
        self.tiles_baked
    }

    /// The areas on the mesh, each with its kind.
    pub fn areas(&self) -> impl Iterator<Item = (Volume, DefName)> {
        self.passages.areas.iter().copied().zip(self.passages.area_notes.iter().map(|it| it.0))
    }

    /// The two ends of each link, generated ones too, and its kind.
    pub fn links(&self) -> impl Iterator<Item = (Vec3, Vec3, DefName)> {
        let links = self.passages.links.iter().zip(&self.passages.link_notes);
        links.map(|(link, note)| (link.from, link.to, note.kind.kind))
    }

    pub(crate) fn laid_links(&self) -> impl Iterator<Item = LaidLink> {
        self.passages.links.iter().zip(&self.passages.link_notes).map(|(&ends, note)| LaidLink {
            ends,
            kind: note.kind,
            clearance: note.clearance,
            entity: note.who.map(|who| who.entity),
        })
    }

    /// Rises whenever a mesh changes. A `Place` is good only until then.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The tiles whose ground changed this tick, by a bake or a loose body, in order.
    pub fn new_tiles(&self) -> &[TileCoord] {
        &self.new_tiles
    }

    /// The place on a mesh of someone whose feet are at `position`.
    pub fn footing(&self, mesh: &NavMesh, position: Vec3) -> Option<Place> {
        mesh.locate(position, self.snap.x, self.snap.y)
    }

    /// Each door on the mesh, in order of its `DoorId`.
    pub(crate) fn doorways(&self) -> impl Iterator<Item = (Entity, Doorway)> {
        self.passages.doors.iter().map(|it| it.entity).zip(self.passages.doorways.iter().copied())
    }

    /// Whether a doorway on the same storey is within `distance` metres.
    pub fn near_door(&self, position: Vec3, distance: f32) -> bool {
        self.passages.doorways.iter().any(|doorway| door::distance_to(doorway, position) < distance)
    }
}

/// The tile that holds a point on the ground plane, given the side of a tile in metres.
#[doc(hidden)]
pub fn tile_at(point: Vec2, tile_size: f32) -> TileCoord {
    let IVec2 { x, y: z } = (point / tile_size).floor().as_ivec2();
    TileCoord { x, z }
}

/// The systems of [`NpcStage::Move`] that move agents.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Walking;

/// The navmesh, doors and agents.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct NavigationPlugin;

impl Plugin for NavigationPlugin {
    fn build(&self, app: &mut App) {
        PluginNeeds::of::<Self>(app).needs::<SimulationPlugin>();
        app.add_plugins(DoorPlugin);
        let has_decks = |decks: Res<platform::Decks>, laden: Res<boarding::Laden>| {
            !decks.0.is_empty() || !laden.0.is_empty()
        };
        let in_transit = |in_transit: Res<walk::InTransit>| !in_transit.0.is_empty();
        let prepare = (
            access::copy_defs.run_if(resource_changed::<crate::defs::Defs>),
            boarding::board.run_if(has_decks),
            geometry::find_changes,
            door::list_passages,
            baking::bake,
            sizes::fit_sizes,
            link_survey::survey.run_if(link_survey::is_wanted),
            footing::find_footing,
            keep_out::watch_sentries,
        );
        let moving = (
            footing::mark_movers,
            mistakes::check_ground,
            mistakes::check_bodies,
            walk::walk,
            (riding::ride, fall::fall, link::follow_crossings).chain().run_if(in_transit),
        );
        let shuttles = (shuttle::answer_calls, shuttle::move_shuttles)
            .chain()
            .run_if(any_with_component::<Shuttle>);
        let miss_keys = stolen_keys::miss_keys.run_if(any_with_component::<StolenKeys>);
        let carry = || (boarding::carry_agents, boarding::carry_others).chain().run_if(has_decks);
        let decks = (glide::glide, platform::list_decks, carry()).chain().after(TakingTurns);
        app.add_systems(FixedPreUpdate, shuttles)
            .add_to_step(PrepareSet::Poses, decks.before(Posing))
            .add_systems(PostUpdate, carry().before(TransformSystems::Propagate));
        app.register_type::<(NavAgent, NavBaking, NavLink, NavSettings, RootMotion)>()
            .register_type::<(Glass, Soundproof, StolenKeys, Veil)>().save_component::<StolenKeys>("npc_stolen_keys").add_observer(footing::land_afresh)
            .init_resource::<NavSettings>()
            .init_resource::<Navigation>()
            .init_resource::<geometry::Geometry>()
            .init_resource::<baking::Baking>()
            .init_resource::<link_survey::LinkSurvey>()
            .init_resource::<loose::LooseThings>()
            .init_resource::<platform::Decks>()
            .init_resource::<platform::LoadedDecks>()
            .init_resource::<boarding::Laden>()
            .init_resource::<OffLimits>()
            .init_resource::<walk::InTransit>()
            .register_type::<(Called, GeneratedLinks, LinkKind, NavArea, NotCarried, Platform, Shuttle)>()
            .add_def_kind::<NavAgentDef>()
            .add_built_in_defs("built-in agents", include_str!("nav_agents.defs.ron"))
            .add_plugins(baked::plugin)
            .add_message::<LinkUsed>()
            .add_message::<LiftCalled>()
            .add_message::<Fell>()
            .save_component::<Called>("npc_called")
            .identify_by::<Called>()
            .save_component::<keep_out::Sentry>("npc_sentry")
            .save_resource::<link_survey::LinkSurvey>("npc_link_survey")
            .save_component::<LinkKind>("npc_link_kind")
            .save_component::<NavArea>("npc_nav_area")
            .identify_by::<NavArea>()
            .add_message::<DoorUsed>()
            .save_state("navigation", baking::save, baking::restore)
            .save_state("npc_decks", platform::save, platform::restore)
            .save_component::<NavAgent>("nav_agent")
            .save_component::<RootMotion>("root_motion")
            .save_component::<NavLink>("nav_link")
            .identify_by::<NavLink>()
            .identify_by::<NavAgent>()
            .add_to_step(PrepareSet::Mesh, prepare.chain())
            .add_to_step(NpcStage::Navigate, (plan::plan_paths, miss_keys, door_use::work_doors).chain_ignore_deferred())
            .add_to_step(NpcStage::Move, moving.chain_ignore_deferred().in_set(Walking));
        geometry::watch_markers(app);
        around_whole_load(app, platform::around_load);
        wait_for_level(app, |world| {
            let navigation = world.resource::<Navigation>();
            !navigation.is_settled() || navigation.mesh().is_none()
        });
    }
}
