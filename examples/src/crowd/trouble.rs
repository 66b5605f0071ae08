//! Intruders, who keep about a tenth of the town engaged.

use bevy::{ecs::resource::IsResource, prelude::*};
use bevy_npc_senses::{prelude::*, sim::SimId};

use super::town::Town;

/// The share of characters to keep engaged.
const ENGAGED: f32 = 0.1;
/// Seconds for which an intruder runs about.
const VISIT: f32 = 6.0;
/// Metres a second.
const SPEED: f32 = 4.0;
/// A little under the seconds of engagement that one intruder causes, summed over all characters.
const STIR: f32 = 130.0;

/// Someone who runs from room to room, and then vanishes.
#[derive(Component)]
pub struct Intruder {
    arrived: f64,
}

/// Whether a character is dealing with an enemy or a point, or is a wolf.
pub fn is_engaged(character: EntityRef) -> bool {
    character
        .get::<Machine<GuardState>>()
        .is_some_and(|machine| machine.state() != GuardState::Routine)
        || character.get::<Memory>().is_some_and(|memory| memory.threat().is_some())
        || character.contains::<Wolf>()
}

/// Moves the intruders, and lets in another while too few characters are engaged.
pub fn make_trouble(
    characters: Query<EntityRef, (With<Perceiver>, Without<Intruder>, Without<IsResource>)>,
    mut intruders: Query<(&Pose, &Intruder, &mut NavAgent)>,
    (sim, navigation, mut town): (Res<Simulation>, Res<Navigation>, ResMut<Town>),
    mut commands: Commands,
) {
    for (pose, intruder, mut agent) in intruders.iter_mut().filter(|(pose, ..)| pose.is_up()) {
        if sim.since(intruder.arrived) >= VISIT {
            commands.end_hunt(pose.who().entity);
            commands.entity(pose.who().entity).despawn();
        } else if agent.goal().is_none() || agent.status().is_over() {
            agent.stop();
            agent.go_to(town.near(pose.position(), 1), SPEED);
        }
    }
    let wanted = ENGAGED * characters.count() as f32;
    let engaged = || characters.iter().filter(|character| is_engaged(*character)).count() as f32;
    if navigation.is_settled()
        && sim.every(STIR / wanted.max(1.0), SimId::default())
        && engaged() < wanted
    {
        let body = (Perceivable::default(), NavAgent::default(), town.any_pose());
        commands.spawn((Intruder { arrived: sim.now() }, body));
    }
}
