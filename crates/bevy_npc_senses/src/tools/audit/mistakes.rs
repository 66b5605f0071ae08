//! What is wrong with a level and its cast.

use bevy::{
    ecs::system::{RunSystemOnce, SystemParam},
    prelude::*,
};
use bevy_npc_senses_nav::{DoorId, Doorway, Scratch};

use super::{
    ground::{OnFoot, sides_of},
    name_of, written,
};
use crate::{
    alarm::AlarmPanel,
    guard::{Guard, HidingPlace},
    navigation::{Motion, NavAgent, Paths},
    routine::{Patrol, Post},
    senses::Eye,
    sim::{Pose, Poses},
    walls::SightLine,
};

/// Metres above the feet at which a body is tried for being in a wall.
const SHIN: f32 = 0.4;
/// Metres within which a wall fills the view, and the radians to each side that it must fill.
const NOSE: (f32, f32) = (1.5, 0.5);

/// One thing that is wrong.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Mistake {
    /// The character, door, panel or hiding place.
    pub entity: Entity,
    /// A sentence that names it.
    pub what: String,
}

/// Looks over a world whose level is baked and whose characters have had their first tick. One with
/// no navigation has no mistakes that can be told.
pub fn find_mistakes(world: &mut World) -> Vec<Mistake> {
    let find = |inspector: Inspector| {
        let found = inspector.characters().chain(inspector.places()).chain(inspector.doors());
        let mistake = |(entity, what)| Mistake {
            entity,
            what: format!("{} {what}", name_of(entity, &inspector.names)),
        };
        let mut mistakes: Vec<_> = found.map(mistake).collect();
        mistakes.sort_by(|a, b| a.what.cmp(&b.what));
        mistakes
    };
    world.run_system_once(find).unwrap_or_default()
}

#[derive(SystemParam)]
struct Inspector<'w, 's> {
    characters: Query<'w, 's, (&'static Pose, Option<&'static NavAgent>, Option<&'static Eye>)>,
    rounds: Query<'w, 's, (Option<&'static Patrol>, Option<&'static Post>)>,
    guards: Query<'w, 's, (&'static Pose, &'static NavAgent), With<Guard>>,
    places: Query<'w, 's, Entity, Or<(With<AlarmPanel>, With<HidingPlace>)>>,
    names: Query<'w, 's, &'static Name>,
    poses: Poses<'w, 's>,
    paths: Paths<'w, 's>,
}

impl Inspector<'_, '_> {
    fn characters(&self) -> impl Iterator<Item = (Entity, String)> {
        self.characters.iter().filter(|(pose, ..)| pose.is_up()).flat_map(|(pose, agent, eye)| {
            let (entity, walker) =
                (pose.who().entity, agent.filter(|it| it.motion != Motion::Rooted));
            let (feet, fixed_eye) = (self.feet_of(pose), eye.filter(|_| walker.is_none()));
            let probe = fixed_eye.map_or(feet + Vec3::Y * SHIN, Eye::position);
            let mut found = Vec::new();
            if let Some(wall) = self.paths.walls().solid_between(probe, probe + Vec3::Y * 1e-3) {
                found.push(format!(
                    "is inside {} at {}",
                    name_of(wall, &self.names),
                    written(feet)
                ));
            } else if let Some(agent) = walker {
                found.extend(self.faults_of_round(entity, agent, feet));
            } else if let Some(wall) = fixed_eye.and_then(|eye| self.wall_before(entity, eye)) {
                found.push(format!(
                    "faces {}, and can see nothing else",
                    name_of(wall, &self.names)
                ));
            }
            found.into_iter().map(move |what| (entity, what))
        })
    }

    /// Where its transform has it, which is not yet the nearest ground if it has just been put there.
    fn feet_of(&self, pose: &Pose) -> Vec3 {
        self.poses
            .of(pose.who().entity)
            .map_or(pose.position(), |it| pose.feet_under(it.translation))
    }

    fn faults_of_round(&self, entity: Entity, agent: &NavAgent, mut from: Vec3) -> Vec<String> {
        let navigation = self.paths.navigation();
        if agent.boarded_at().is_none()
            && navigation.mesh_for(agent).and_then(|it| navigation.footing(it, from)).is_none()
        {
            return vec![format!("has no ground to walk on at {}", written(from))];
        }
        let (patrol, post) = self.rounds.get(entity).unwrap_or_default();
        let stops: Vec<_> = match patrol.filter(|it| !it.0.is_empty()) {
            Some(patrol) => patrol
                .0
                .iter()
                .chain(patrol.0.first())
                .map(|it| ("waypoint", it.position))
                .collect(),
            None => post.map(|it| ("post", it.position)).into_iter().collect(),
        };
        let mut found = Vec::new();
        for (kind, stop) in stops {
            let fault = format!("cannot reach its {kind} at {}", written(stop));
            if self
                .gap(agent, from, stop)
                .is_some_and(|gap| gap <= self.paths.settings().snap_sideways)
            {
                from = stop;
            } else if !found.contains(&fault) {
                found.push(fault);
            }
        }
        found
    }

    /// The metres by which a walk ends beside a goal, if it gets to where one would stand for it.
    fn gap(&self, agent: &NavAgent, from: Vec3, goal: Vec3) -> Option<f32> {
        let mesh = self.paths.navigation().mesh_for(agent)?;
        let start = self.paths.standing_place(mesh, from, None)?;
        let end = self.paths.standing_place(mesh, goal, Some(start))?.position;
        let path = self.paths.find(agent, start.position, end).ok()?;
        path.complete.then(|| end.xz().distance(goal.xz()))
    }

    fn wall_before(&self, entity: Entity, eye: &Eye) -> Option<Entity> {
        let blocker = |turn: f32| {
            let end = eye.position() + Quat::from_rotation_y(turn) * eye.forward() * NOSE.0;
            match self.paths.walls().sight(eye.position(), end, &[entity], |_| true) {
                SightLine::Blocked(wall) => Some(wall),
                SightLine::Clear(_) => None,
            }
        };
        blocker(NOSE.1).and(blocker(-NOSE.1)).and(blocker(0.0))
    }

    /// Panels and hiding places.
    fn places(&self) -> impl Iterator<Item = (Entity, String)> {
        let walkers = || self.guards.iter().filter(|(_, agent)| agent.motion != Motion::Rooted);
        self.places.iter().filter_map(move |entity| {
            let place = self.poses.of(entity)?.translation;
            let is_cut_off =
                |(pose, agent): (&Pose, _)| self.gap(agent, pose.position(), place).is_none();
            (walkers().next().is_some() && walkers().all(is_cut_off))
                .then(|| (entity, format!("at {} cannot be reached by any guard", written(place))))
        })
    }

    fn doors(&self) -> impl Iterator<Item = (Entity, String)> {
        let doorways = self.paths.navigation().doorways().enumerate();
        doorways.filter(|(index, (_, doorway))| !self.is_passable(*index, doorway)).map(
            |(_, (entity, doorway))| {
                (
                    entity,
                    format!(
                        "at {} is too narrow or too low to pass, or leads nowhere",
                        written(doorway.center)
                    ),
                )
            },
        )
    }

    fn is_passable(&self, index: usize, doorway: &Doorway) -> bool {
        let Some(mesh) = self.paths.navigation().mesh() else { return true };
        let [Some(a), Some(b)] = sides_of(doorway, mesh) else { return false };
        let this = |door: DoorId| door.0 as usize == index;
        let path = mesh.find_path(&mut Scratch::default(), a, b, &OnFoot(this));
        path.complete && path.doors().any(|(door, _)| this(door))
    }
}
