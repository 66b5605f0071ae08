//! Path queries for game code and behaviours.

use std::cell::{Cell, RefCell};

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_npc_senses_nav::{DoorId, Flood, NavMesh, Path, Place, Scratch};
use serde::{Deserialize, Serialize};

use super::{NavAgent, NavSettings, Navigation, access::Lock};
use crate::walls::Walls;

thread_local!(static SCRATCH: RefCell<Scratch> = RefCell::default());

/// Metres. A partial path shorter than this gets nowhere.
const NO_HEADWAY: f32 = 0.1;

/// Polygons by which a flood that lasts for several ticks spreads on each, for each character that a
/// tick may serve. It then runs ahead of need, which would come in bursts.
pub(crate) const POLYGONS_AHEAD: usize = 12;

/// Where rays from a point may start, in metres from it, in order of preference. A point that is on
/// a floor, wall or ceiling is taken to be just off it, on the side where there is room.
const OFF_THE_SURFACE: [Vec3; 6] = [
    Vec3::new(0.0, 0.02, 0.0),
    Vec3::new(0.0, -0.02, 0.0),
    Vec3::new(0.03, 0.02, 0.0),
    Vec3::new(-0.03, 0.02, 0.0),
    Vec3::new(0.0, 0.02, 0.03),
    Vec3::new(0.0, 0.02, -0.03),
];
/// The same for a point in a prop, and for one that is a little under the ground.
const INSIDE: [Vec3; 2] = [Vec3::new(0.0, 0.02, 0.0), Vec3::new(0.0, 0.1, 0.0)];

/// From the feet of an agent on this mesh to its chest.
pub(super) fn chest_of(mesh: &NavMesh) -> Vec3 {
    Vec3::Y * mesh.settings().agent_height * 0.7
}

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
#[doc(hidden)]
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
#[doc(alias = "A*", alias = "pathfinding")]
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

    /// Of some points, nearest first, the one with the shortest walk for an agent: its index, and
    /// where to stand for it. `None` if it can walk to none.
    pub(crate) fn shortest_walk(
        &self,
        agent: &NavAgent,
        points: impl Iterator<Item = Vec3>,
    ) -> Option<(usize, Vec3)> {
        let (mesh, start) = self.navigation.mesh_for(agent).zip(agent.place())?;
        let (cheapest, mut best) =
            (self.navigation.cheapest_ground(agent), None::<(f32, usize, Vec3)>);
        for (index, point) in points.enumerate() {
            let is_shorter = |walk: f32| best.is_none_or(|(least, ..)| walk < least);
            if is_shorter(cheapest * point.xz().distance(start.position.xz()))
                && let Some(goal) = self.standing_place(mesh, point, Some(start))
                && let path = self.between(mesh, agent, start, goal)
                && let walk = path.cost + goal.position.xz().distance(point.xz())
                && path.complete
                && is_shorter(walk)
            {
                best = Some((walk, index, goal.position));
            }
        }
        best.map(|(_, index, place)| (index, place))
    }

    /// Whether a place is within `clearance` metres of a door, or of where the way narrows to less
    /// than `width` metres. A long corridor is no doorway.
    #[doc(hidden)]
    pub fn is_in_doorway(&self, mesh: &NavMesh, place: Place, clearance: f32, width: f32) -> bool {
        let open = self.navigation.unlocked_doors();
        let slide = |from: Place, by: Vec2| mesh.slide(from, by, &open);
        let is_narrow = |at: Place, across: Vec2| {
            let reach = across * width;
            let room = (slide(at, reach).position - slide(at, -reach).position).xz().dot(across);
            room + 2.0 * mesh.settings().agent_radius < width
        };
        let is_chokepoint = |place: Place, across: Vec2| {
            let step = across.perp() * clearance / 3.0;
            let narrow = [-3.0, -2.0, -1.0, 0.0, 1.0, 2.0, 3.0]
                .map(|steps| is_narrow(slide(place, step * steps), across));
            narrow.contains(&true) && narrow.contains(&false)
        };
        // From beside the jamb, the opening is reached only after a step sideways.
        let by_chokepoint = |across: Vec2| {
            let aside = across * clearance / 2.0;
            [place, slide(place, aside), slide(place, -aside)]
                .into_iter()
                .any(|from| is_chokepoint(from, across))
        };
        self.navigation.near_door(place.position, clearance)
            || [Vec2::X, Vec2::Y].into_iter().any(by_chokepoint)
    }

    /// The first locked door that keeps an agent from a goal that it could otherwise walk to, and the
    /// ground just before that door.
    #[doc(hidden)]
    pub fn locked_door_before(&self, agent: &NavAgent, goal: Vec3) -> Option<(Entity, Vec3)> {
        /// Metres back from the door's zone, so that the place is clearly on the agent's side.
        const BACK: f32 = 0.2;
        let navigation = &*self.navigation;
        let bars =
            |lock: &Lock| agent.opens_doors && !agent.keyring().can_pass(lock.at_rest, lock.key);
        navigation.locks.iter().any(bars).then_some(())?;
        let (mesh, start) = navigation.mesh_for(agent).zip(agent.place())?;
        let goal = self.standing_place(mesh, goal, Some(start))?;
        // A way with no such door comes first, or one who is only held up would call.
        (!self.between(mesh, agent, start, goal).complete).then_some(())?;
        let with_every_key = navigation.access_by(agent.habits(), |_: DoorId| true);
        let path = SCRATCH.with_borrow_mut(|it| mesh.find_path(it, start, goal, &with_every_key));
        let mut doors = path.doors().filter(|_| path.complete);
        let (door, metres) =
            doors.find(|(door, _)| navigation.lock(*door).as_ref().is_some_and(bars))?;
        Some((navigation.passages.doors.get(door.0 as usize)?.entity, path.point_at(metres - BACK)))
    }

    /// Where someone coming from `from` would stand to be at `point`, which may be on a table or
    /// in mid-air. It is on the point's own side of any wall, floor or closed door.
    pub fn standing_place(
        &self,
        mesh: &NavMesh,
        point: Vec3,
        from: Option<Place>,
    ) -> Option<Place> {
        self.ground_in_view(mesh, point, from, self.settings.goal_reach)
    }

    /// Like [`Self::standing_place`], however far below the point the ground is.
    pub(crate) fn ground_by(
        &self,
        mesh: &NavMesh,
        point: Vec3,
        from: Option<Place>,
    ) -> Option<Place> {
        self.standing_place(mesh, point, from)
            .or_else(|| self.ground_in_view(mesh, point, from, self.settings.approach_reach))
    }

    /// The nearest place in view of a point and within `vertical` metres of its height. One that
    /// is connected to `from` comes before any other.
    fn ground_in_view(
        &self,
        mesh: &NavMesh,
        point: Vec3,
        from: Option<Place>,
        vertical: f32,
    ) -> Option<Place> {
        if !point.is_finite() {
            return None;
        }
        let (reach, far) = (self.settings.goal_reach, self.settings.approach_reach.max(vertical));
        let sees =
            |eye: Vec3, place: Place| !self.walls.walled_off(eye, place.position + chest_of(mesh));
        let in_the_open =
            |eye: &Vec3| self.walls.solid_between(*eye, *eye + Vec3::Y * 1e-3).is_none();
        let eyes = OFF_THE_SURFACE.iter().map(|offset| point + offset).filter(in_the_open);
        // Ground that is too far down to stand on still tells which side of a floor the point is on.
        let (eye, nearest) = eyes.chain(INSIDE.map(|offset| point + offset)).find_map(|eye| {
            Some((eye, mesh.locate_where(point, reach, far, |place| sees(eye, place))?))
        })?;
        let find = |from: Option<Place>| {
            let suits = |place| from.is_none_or(|from| mesh.connected(from, place));
            if (nearest.position.y - point.y).abs() <= vertical && suits(nearest) {
                return Some(nearest);
            }
            mesh.locate_where(point, reach, vertical, |place| suits(place) && sees(eye, place))
        };
        from.and_then(|from| find(Some(from))).or_else(|| find(None))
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

    /// Where to go for a goal that has no standing place: under it, or else to the nearest ground.
    pub(crate) fn approach(&self, mesh: &NavMesh, goal: Vec3) -> Option<Place> {
        let far = self.settings.approach_reach;
        self.ground_in_view(mesh, goal, None, far).or_else(|| mesh.locate(goal, far, far))
    }

    pub(super) fn between(&self, mesh: &NavMesh, agent: &NavAgent, from: Place, to: Place) -> Path {
        SCRATCH.with_borrow_mut(|scratch| {
            mesh.find_path(scratch, from, to, &self.navigation.access(agent))
        })
    }

    pub(crate) fn settings(&self) -> &NavSettings {
        &self.settings
    }
}
