//! Gives each animal the body and senses of its def, afresh each tick so that a reload shows.

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use super::{Dog, DogDef, Flocking, Sheep, SheepDef, Wolf, WolfDef};
use crate::{
    defs::{DefName, Defs},
    faction::Faction,
    navigation::NavAgent,
    senses::{Perceivable, Perceiver},
    sim::{Effort, for_each_parallel},
};

pub(super) fn side_with_animals(world: DeferredWorld, context: HookContext) {
    Faction::named("animals").suggest(world, context.entity, 20);
}

pub(super) fn ears() -> Perceiver {
    Perceiver::from_def("animal")
}

/// A sheep's back and belly. A game with taller creatures gives them a `Perceivable` of its own.
pub(super) fn outline() -> Perceivable {
    Perceivable::with_samples([Vec3::Y * 0.9, Vec3::Y * 0.45])
}

/// Animals work no doors.
pub(super) fn legs() -> NavAgent {
    let mut agent = NavAgent::default();
    agent.opens_doors = false;
    agent
}

fn fit(
    (mut agent, mut perceiver): (Mut<NavAgent>, Mut<Perceiver>),
    build: (f32, f32, f32),
    (senses, legs): (Option<DefName>, Option<DefName>),
) {
    NavAgent::take_def(&mut agent, legs);
    if (agent.radius, agent.height, agent.turn_speed) != build {
        (agent.radius, agent.height, agent.turn_speed) = build;
    }
    if let Some(senses) = senses.filter(|senses| *senses != perceiver.def) {
        perceiver.def = senses;
    }
}

pub(super) fn fit_bodies(
    mut grazers: Query<(AnyOf<(&Wolf, &Sheep)>, &mut Flocking, (&mut NavAgent, &mut Perceiver))>,
    mut dogs: Query<(&Dog, (&mut NavAgent, &mut Perceiver)), Without<Flocking>>,
    defs: Res<Defs>,
) {
    let (sheep_defs, wolf_defs) = (defs.of::<SheepDef>(), defs.of::<WolfDef>());
    for_each_parallel(&mut grazers, Effort::Slight, |((wolf, sheep), mut flocking, body)| {
        let disguise = wolf.map(|wolf| wolf_defs.get(wolf.def).disguise);
        let Some(name) = disguise.or(sheep.map(|sheep| sheep.def)) else { return };
        if flocking.def != name {
            flocking.def = name;
        }
        let def = sheep_defs.get(name);
        fit(body, (def.radius, def.height, def.turn_speed), (def.senses, def.nav_agent));
    });
    for (dog, body) in &mut dogs {
        let def = defs.of::<DogDef>().get(dog.def);
        fit(body, (def.radius, def.height, def.turn_speed), (Some(def.senses), def.nav_agent));
    }
}
