//! Finding prey, and what comes of a bite.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    FlockId, Flocking, Sheep, Wolf,
    flocks::{Seeker, nearest},
};
use crate::{
    navigation::{NavAgent, mesh::Place},
    sim::{Condition, Grid, Pose, SimId, Who},
};

/// A wolf has caught a sheep. The game decides what that does, unless the sheep is [`Frail`].
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct Bite {
    /// Who bit.
    pub wolf: Entity,
    /// Who was bitten.
    pub sheep: Entity,
}

/// A [`Bite`] makes this sheep [`Condition::Dead`]: for games that keep no health of their own.
#[derive(Component, Clone, Copy, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
pub struct Frail;

pub(super) struct Prey {
    pub who: Who,
    pub position: Vec3,
    pub radius: f32,
    pub flock: Option<FlockId>,
    place: Option<Place>,
}

/// The living sheep, which a wolf knows as its flockmates.
#[derive(Resource, Default)]
pub(super) struct Herd {
    /// In order of id.
    list: Vec<Prey>,
    grid: Grid<(Vec3, usize)>,
}

impl Herd {
    pub fn get(&self, id: SimId) -> Option<&Prey> {
        self.list.binary_search_by_key(&id, |prey| prey.who.id).ok().map(|index| &self.list[index])
    }

    /// The nearest sheep that the wolf can walk to, outside the flock `except`.
    pub fn nearest(&self, wolf: &Seeker, range: f32, except: Option<FlockId>) -> Option<&Prey> {
        let open = |index: usize| {
            let prey = &self.list[index];
            (except.is_none() || prey.flock != except) && wolf.can_reach(prey.place)
        };
        nearest(&self.grid, wolf.position, range, open).map(|index| &self.list[index])
    }
}

pub(super) fn list_prey(
    sheep: Query<(&Pose, &NavAgent, &Flocking), (With<Sheep>, Without<Wolf>)>,
    mut herd: ResMut<Herd>,
) {
    let Herd { list, grid } = &mut *herd;
    list.clear();
    list.extend(sheep.iter().filter(|(pose, ..)| pose.is_up()).map(|(pose, agent, flocking)| {
        Prey {
            who: pose.who(),
            position: pose.position(),
            radius: agent.radius,
            flock: flocking.flock,
            place: agent.place(),
        }
    }));
    list.sort_unstable_by_key(|prey| prey.who);
    grid.rebuild(list.iter().zip(0..).map(|(it, index)| (it.position.xz(), (it.position, index))));
}

pub(super) fn kill_the_frail(
    mut bites: MessageReader<Bite>,
    mut frail: Query<&mut Condition, With<Frail>>,
) {
    for bite in bites.read() {
        if let Ok(mut condition) = frail.get_mut(bite.sheep) {
            *condition = Condition::Dead;
        }
    }
}
