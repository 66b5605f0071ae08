//! Path queries for game code and behaviours.

use std::cell::{Cell, RefCell};

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_npc_senses_nav::{Flood, NavMesh, Path, Place, Scratch};
use serde::{Deserialize, Serialize};

use super::{NavAgent, NavSettings, Navigation};
use crate::walls::Walls;

/// Metres. A partial path shorter than this gets nowhere.
const NO_HEADWAY: f32 = 0.1;

/// Why there is no path, or why a walk was given up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub enum NavFailure {
    /// There is no navmesh yet.
    #[error("the navmesh is not baked yet")]
    NotBaked,
    /// There is no ground at the start.
    #[error("the start is off the navmesh")]
    StartOffMesh,
    /// There is no ground at the goal.
    #[error("the goal is off the navmesh")]
    GoalOffMesh,
    /// The goal cannot be reached, or even approached.
    #[error("there is no route")]
    NoRoute,
    /// The way stayed blocked.
    #[error("the way is blocked")]
    Stuck,
}

/// Lends this thread's [`Flood`], whose buffers are as big as the level and so worth keeping.
pub fn with_flood<T>(work: impl FnOnce(&mut Flood) -> T) -> T {
    thread_local!(static FLOOD: Cell<Flood> = Cell::default());
    // Taken, not borrowed: while `work` waits for other threads, this one may be given another job.
    let mut flood = FLOOD.take();
    let result = work(&mut flood);
    FLOOD.set(flood);
    result
}

/// Answers path queries at once, outside the budget that agents share.
#[derive(SystemParam)]
pub struct Paths<'w, 's> {
    navigation: Res<'w, Navigation>,
    settings: Res<'w, NavSettings>,
    walls: Walls<'w, 's>,
}

impl<'w, 's> Paths<'w, 's> {
    /// The path for an agent of this size and with these keys. If the goal cannot be reached, the
    /// path is not `complete`, and ends as near as it can.
    pub fn find(&self, agent: &NavAgent, from: Vec3, to: Vec3) -> Result<Path, NavFailure> {
        let mesh = self.navigation.mesh_for(agent).ok_or(NavFailure::NotBaked)?;
        let start = self.navigation.footing(mesh, from).ok_or(NavFailure::StartOffMesh)?;
        let goal = self.navigation.footing(mesh, to).ok_or(NavFailure::GoalOffMesh)?;
        let path = self.between(mesh, agent, start, goal);
        if path.complete || path.length > NO_HEADWAY { Ok(path) } else { Err(NavFailure::NoRoute) }
    }

    /// Where someone coming from `from` would stand to be at `point`, which may be on a table or
    /// in mid-air. It is on the point's own side of any wall.
    pub fn standing_place(
        &self,
        mesh: &NavMesh,
        point: Vec3,
        from: Option<Place>,
    ) -> Option<Place> {
        /// Metres above the floor, so that the ray does not graze it.
        const LIFT: f32 = 0.1;
        if !point.is_finite() {
            return None;
        }
        let (reach, chest) =
            (self.settings.goal_reach, Vec3::Y * mesh.settings().agent_height * 0.7);
        let in_view =
            |place: Place| !self.walls.walled_off(point + Vec3::Y * LIFT, place.position + chest);
        let reachable = from.and_then(|from| {
            mesh.locate_where(point, reach, reach, |place| {
                mesh.connected(from, place) && in_view(place)
            })
        });
        reachable.or_else(|| mesh.locate_where(point, reach, reach, in_view))
    }

    /// The meshes and doors.
    pub fn navigation(&self) -> &Navigation {
        &self.navigation
    }

    /// Rays against the level.
    pub fn walls(&self) -> &Walls<'w, 's> {
        &self.walls
    }

    /// Spreads a sound over the floor and through open doors. Gives the mesh, and where it started.
    pub(crate) fn flood_sound(
        &self,
        flood: &mut Flood,
        source: Vec3,
        radius: f32,
    ) -> Option<(&NavMesh, Place)> {
        let mesh = self.navigation.mesh()?;
        let nearest = self.standing_place(mesh, source, None)?;
        mesh.flood(flood, nearest, radius, &self.navigation.open_doors());
        Some((mesh, nearest))
    }

    /// The nearest ground to a goal that has no standing place.
    pub(crate) fn approach(&self, mesh: &NavMesh, goal: Vec3) -> Option<Place> {
        mesh.locate(goal, self.settings.approach_reach, self.settings.approach_reach)
    }

    pub(super) fn between(&self, mesh: &NavMesh, agent: &NavAgent, from: Place, to: Place) -> Path {
        thread_local!(static SCRATCH: RefCell<Scratch> = RefCell::default());
        SCRATCH.with_borrow_mut(|scratch| {
            mesh.find_path(scratch, from, to, &self.navigation.access(agent))
        })
    }

    pub(super) fn settings(&self) -> &NavSettings {
        &self.settings
    }
}
