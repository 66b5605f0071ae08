//! A dog's nose for wolves. It is built as a game's own sense would be: it only feeds memory.

use bevy::prelude::*;

use super::{Dog, DogDef, Wolf};
use crate::{
    defs::Defs,
    senses::{Memory, Sense, Stimulus},
    sim::{Neighbours, Pose, Simulation},
};

pub(super) fn sniff(
    mut dogs: Query<(&Pose, &Dog, &mut Memory)>,
    wolves: Query<&Pose, With<Wolf>>,
    (neighbours, defs, sim): (Res<Neighbours>, Res<Defs>, Res<Simulation>),
) {
    for (pose, dog, mut memory) in dogs.iter_mut().filter(|(_, dog, _)| dog.is_sniffing()) {
        let def = defs.of::<DogDef>().get(dog.def);
        let radius = if dog.quarry().is_some() { def.track_radius } else { def.scent_radius };
        let scents = neighbours
            .within(pose.position(), radius)
            .filter(|other| dog.quarry().is_none_or(|quarry| quarry == other.who.entity))
            .filter_map(|other| wolves.get(other.who.entity).ok())
            .filter(|wolf| wolf.position().distance(pose.position()) <= radius);
        let quarry = dog.quarry().and_then(|quarry| wolves.get(quarry).ok());
        if let Some(dead) =
            quarry.filter(|it| it.has_fallen() && it.position().distance(pose.position()) <= radius)
        {
            memory.sense(Stimulus::fallen(dead.who().entity, Sense::Smell));
        }
        for wolf in scents {
            let scent = Stimulus::new(Some(wolf.who().entity), wolf.position(), Sense::Smell);
            memory.sense(scent.with_awareness(sim.dt() / def.scent_time.max(sim.dt())));
        }
    }
}
