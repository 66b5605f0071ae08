//! Gives each animal the body and senses of its def.

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use super::{Dog, DogDef, Flocking, Sheep, SheepDef, Wolf, WolfDef};
use crate::{
    brain::{Brain, BrainFitted, Temperament},
    defs::{Def, Defs, FieldInfo},
    faction::Faction,
    navigation::NavAgent,
    senses::{Perceivable, Perceiver},
    sim::Problems,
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

/// A sheep's def for its brain. An animal leaves no body to be found, and gets up calm.
pub(super) fn numbers(def: &SheepDef) -> Vec<FieldInfo> {
    let mut temperament = Temperament::default();
    (temperament.body, temperament.wakes_alerted) = (None, false);
    [def.fields(), temperament.fields()].concat()
}

fn build(agent: &mut Mut<NavAgent>, build: (f32, f32, f32)) {
    if (agent.radius, agent.height, agent.turn_speed) != build {
        (agent.radius, agent.height, agent.turn_speed) = build;
    }
}

pub(super) fn fit_grazer(
    fitted: On<BrainFitted>,
    mut grazers: Query<(AnyOf<(&Wolf, &Sheep)>, &mut Flocking, &mut NavAgent)>,
    defs: Res<Defs>,
) {
    let Ok(((wolf, sheep), mut flocking, mut agent)) = grazers.get_mut(fitted.entity) else {
        return;
    };
    let disguise = wolf.map(|wolf| defs.of::<WolfDef>().get(wolf.def).disguise);
    flocking.def = disguise.or(sheep.map(|sheep| sheep.def)).unwrap_or(flocking.def);
    let def = defs.of::<SheepDef>().get(flocking.def);
    build(&mut agent, (def.radius, def.height, def.turn_speed));
}

/// A game that moves an animal to another flock gives it a whole new `Flocking`.
pub(super) fn refit(inserted: On<Insert, Flocking>, mut brains: Query<&mut Brain>) {
    brains.get_mut(inserted.entity).into_iter().for_each(|mut brain| brain.set_changed());
}

pub(super) fn check_brainless(
    animals: Query<NameOrEntity, (With<Flocking>, Without<Brain>)>,
    problems: Res<Problems>,
) {
    for animal in &animals {
        problems.report_once("only flocking", || {
            let name = Problems::name(animal.entity, animal.name);
            format!("{name} has `Flocking`, which does nothing alone: add a `Sheep` or a `Wolf`")
        });
    }
}

/// A dog has no brain, and there are few, so this is done on each tick.
pub(super) fn fit_dogs(
    mut dogs: Query<(&Dog, &mut NavAgent, &mut Perceiver), Without<Flocking>>,
    defs: Res<Defs>,
) {
    for (dog, mut agent, mut perceiver) in &mut dogs {
        let def = defs.of::<DogDef>().get(dog.def);
        NavAgent::take_def(&mut agent, def.nav_agent);
        build(&mut agent, (def.radius, def.height, def.turn_speed));
        if perceiver.def != def.senses {
            perceiver.def = def.senses;
        }
    }
}
