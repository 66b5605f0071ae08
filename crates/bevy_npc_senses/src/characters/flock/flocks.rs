//! Who is in which flock, and where each flock is.

use std::{collections::BTreeMap, f32::consts::PI};

use bevy::{math::I64Vec3, prelude::*};
use serde::{Deserialize, Serialize};

use super::{Flocking, Sheep, SheepDef};
use crate::{
    defs::Defs,
    navigation::{
        NavAgent, Navigation,
        mesh::{NavMesh, Place},
    },
    sim::{Grid, Pose, SimId, Simulation, Who},
};

/// Positions are summed as whole numbers of this many to the metre, so that order does not matter.
const STEPS_PER_METRE: f32 = 1024.0;
/// Flocks founded in one tick. Later sheep wait, which keeps a huge spawn from being quadratic.
const MOST_FOUNDED: usize = 32;
/// Seconds between a lone sheep's looks for company.
const LONELY: f32 = 2.0;

/// Which flock an animal is in.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Reflect, Serialize, Deserialize,
)]
#[non_exhaustive]
pub enum FlockId {
    /// One that the game has numbered, with [`Flocking::in_flock`].
    Numbered(u32),
    /// One that this sheep started, when it had no flock near it.
    FoundedBy(SimId),
}

/// A flock that has living members.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Flock {
    /// Which one.
    pub id: FlockId,
    /// Its members' average position.
    pub center: Vec3,
    /// How many members it has, wolves included.
    pub members: u32,
    /// How many of them are sheep.
    pub sheep: u32,
    sum: I64Vec3,
    /// Where its first sheep stands, which tells who can get to it.
    foothold: Option<(SimId, Place)>,
}

impl Flock {
    /// Metres from its centre that its members walk to.
    pub fn reach(&self, def: &SheepDef) -> f32 {
        def.roam.1.max((self.members as f32 * def.room / PI).sqrt())
    }

    fn empty(id: FlockId) -> Self {
        Self { id, center: Vec3::ZERO, members: 0, sheep: 0, sum: I64Vec3::ZERO, foothold: None }
    }

    fn add(&mut self, pose: &Pose, agent: &NavAgent, is_sheep: bool) {
        self.sum += (pose.position() * STEPS_PER_METRE).round().as_i64vec3();
        self.members += 1;
        self.sheep += u32::from(is_sheep);
        self.center = (self.sum / i64::from(self.members)).as_vec3() / STEPS_PER_METRE;
        let first = is_sheep && self.foothold.is_none_or(|(id, _)| pose.id() < id);
        if let Some(place) = agent.place().filter(|_| first) {
            self.foothold = Some((pose.id(), place));
        }
    }
}

/// Every flock, as of this tick. A flock is no more than its members: with none, it is gone.
#[derive(Resource, Default)]
pub struct Flocks {
    by_id: BTreeMap<FlockId, Flock>,
    grid: Grid<(Vec3, FlockId)>,
}

impl Flocks {
    /// One flock.
    pub fn get(&self, id: FlockId) -> Option<&Flock> {
        self.by_id.get(&id)
    }

    /// Every flock, in order of id.
    pub fn iter(&self) -> impl Iterator<Item = &Flock> {
        self.by_id.values()
    }

    /// The nearest flock with sheep in it that the seeker can walk to, other than `except`.
    pub(super) fn nearest(
        &self,
        seeker: &Seeker,
        range: f32,
        except: Option<FlockId>,
    ) -> Option<&Flock> {
        let open = |id| Some(id) != except && self.get(id).is_some_and(|it| seeker.can_join(it));
        self.get(nearest(&self.grid, seeker.position, range, open)?)
    }

    fn add(&mut self, id: FlockId, pose: &Pose, agent: &NavAgent, is_sheep: bool) {
        self.by_id.entry(id).or_insert_with(|| Flock::empty(id)).add(pose, agent, is_sheep);
    }
}

/// An animal that is looking for company, or for prey.
pub(super) struct Seeker<'a> {
    pub position: Vec3,
    footing: Option<(&'a NavMesh, Place)>,
}

impl<'a> Seeker<'a> {
    pub fn new(pose: &Pose, agent: &NavAgent, navigation: &'a Navigation) -> Self {
        Self { position: pose.position(), footing: navigation.mesh_for(agent).zip(agent.place()) }
    }

    /// Where either is off the mesh there is no telling, and it may as well try.
    pub fn can_reach(&self, place: Option<Place>) -> bool {
        self.footing.zip(place).is_none_or(|((mesh, own), place)| mesh.connected(own, place))
    }

    fn can_join(&self, flock: &Flock) -> bool {
        flock.sheep > 0 && self.can_reach(flock.foothold.map(|(_, place)| place))
    }
}

/// The nearest item that is accepted, with ties going to the least. The search widens step by step,
/// so its cost follows the distance to the answer.
pub(super) fn nearest<T: Copy + Ord>(
    grid: &Grid<(Vec3, T)>,
    from: Vec3,
    range: f32,
    accept: impl Fn(T) -> bool,
) -> Option<T> {
    /// Metres.
    const FIRST_RING: f32 = 4.0;
    let mut radius = FIRST_RING.min(range);
    loop {
        let mut best = None;
        for &(at, item) in grid.around(from.xz() - radius, from.xz() + radius) {
            let distance = at.distance(from);
            if distance <= radius && best.is_none_or(|best| (distance, item) < best) && accept(item)
            {
                best = Some((distance, item));
            }
        }
        if best.is_some() || radius >= range {
            return best.map(|(_, item)| item);
        }
        radius = (radius * 2.0).min(range);
    }
}

/// Averages each flock, then finds a flock for each sheep that has none.
pub(super) fn gather(
    mut animals: Query<(&Pose, &NavAgent, &mut Flocking, Has<Sheep>)>,
    (navigation, defs, sim): (Res<Navigation>, Res<Defs>, Res<Simulation>),
    mut flocks: ResMut<Flocks>,
    mut strays: Local<Vec<Who>>,
) {
    let flocks = &mut *flocks;
    flocks.by_id.values_mut().for_each(|flock| *flock = Flock::empty(flock.id));
    for (pose, agent, flocking, is_sheep) in animals.iter().filter(|(pose, ..)| pose.is_up()) {
        if let Some(id) = flocking.flock {
            flocks.add(id, pose, agent, is_sheep);
        }
        let may_be_alone = |id| matches!(id, FlockId::FoundedBy(_)) && sim.every(LONELY, pose.id());
        // Until the ground is there, it cannot tell who is on its side of the fence.
        let grounded = agent.place().is_some() || navigation.is_settled();
        if is_sheep && grounded && flocking.flock.is_none_or(may_be_alone) {
            strays.push(pose.who());
        }
    }
    flocks.by_id.retain(|_, flock| flock.members > 0);
    flocks.grid.rebuild(flocks.by_id.values().map(|it| (it.center.xz(), (it.center, it.id))));

    strays.sort_unstable();
    let mut founded = Vec::new();
    for who in strays.drain(..) {
        let Ok((pose, agent, mut flocking, _)) = animals.get_mut(who.entity) else { continue };
        let own = flocking.flock;
        if own.and_then(|id| flocks.get(id)).is_some_and(|flock| flock.sheep > 1) {
            continue;
        }
        let range = defs.of::<SheepDef>().get(flocking.def).join_distance;
        let seeker = Seeker::new(pose, agent, &navigation);
        let distance = |flock: &Flock| flock.center.distance(pose.position());
        let found = founded
            .iter()
            .filter_map(|id| flocks.get(*id))
            .filter(|flock| distance(flock) <= range && seeker.can_join(flock))
            .chain(flocks.nearest(&seeker, range, own))
            .min_by(|a, b| distance(a).total_cmp(&distance(b)));
        let id = match found {
            Some(flock) => flock.id,
            None if own.is_some() || founded.len() == MOST_FOUNDED => continue,
            None => *founded.push_mut(FlockId::FoundedBy(who.id)),
        };
        // Nobody is to join the flock that it leaves empty.
        if let Some(left) = own.and_then(|id| flocks.by_id.get_mut(&id)) {
            left.sheep = 0;
        }
        flocking.flock = Some(id);
        flocks.add(id, pose, agent, true);
    }
}
