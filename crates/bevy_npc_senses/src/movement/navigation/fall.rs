//! A character who has lost its ground falls to the ground below.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    Motion, NavAgent, NavSettings,
    platform::STEP,
    walk::{InTransit, put},
};
use crate::{
    sim::{Pose, Simulation},
    walls::{SKIN, Walls},
};

/// Metres up or down by which the game has moved one, if it has taken over its fall.
const CAUGHT: f32 = 0.01;

/// A character has landed, after its ground went or it was struck down on a link. What that does to
/// it is up to the game.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct Fell {
    /// The character.
    pub entity: Entity,
    /// How far it fell.
    pub metres: f32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Fall {
    /// Metres so far, and metres a second.
    depth: f32,
    speed: f32,
}

/// The metres from feet down to the ground, if there is any.
fn height_of(feet: Vec3, walls: &Walls, settings: &NavSettings) -> Option<f32> {
    let ground = walls.first_face(feet + Vec3::Y * STEP, feet - Vec3::Y * settings.fall_reach, &[]);
    ground.map(|ground| feet.y - ground.y + SKIN)
}

/// Whether there is ground below, but too far to be stood on.
pub(super) fn is_in_the_air(feet: Vec3, walls: &Walls, settings: &NavSettings) -> bool {
    height_of(feet, walls, settings).is_some_and(|metres| metres > STEP)
}

pub(super) fn is_on_ground(feet: Vec3, walls: &Walls, settings: &NavSettings) -> bool {
    height_of(feet, walls, settings).is_some_and(|metres| metres <= STEP)
}

impl NavAgent {
    /// It falls, if it turns out to have nothing under it.
    pub(super) fn let_go(&mut self) {
        if self.motion == Motion::Library {
            self.fall.get_or_insert_default();
        }
    }
}

pub(super) fn fall(
    mut agents: Query<(&Pose, &mut NavAgent, &mut Transform)>,
    (in_transit, walls): (Res<InTransit>, Walls),
    (settings, sim): (Res<NavSettings>, Res<Simulation>),
    mut fell: MessageWriter<Fell>,
) {
    for &entity in &in_transit.0 {
        let Ok((pose, mut agent, mut transform)) = agents.get_mut(entity) else { continue };
        if agent.fall.is_none() || pose.is_up() && !pose.is_active() {
            continue;
        }
        let Some(mut fall) = agent.fall.take() else { continue };
        let feet = agent.expected;
        let is_caught = fall.depth > 0.0 && (feet.y - pose.position().y).abs() > CAUGHT;
        let least = if fall.depth > 0.0 { f32::MIN } else { STEP };
        let Some(height) = height_of(feet, &walls, &settings)
            .filter(|height| *height > least && !is_caught && agent.motion == Motion::Library)
        else {
            continue;
        };
        fall.speed += settings.gravity * sim.dt();
        let drop = (fall.speed * sim.dt()).min(height);
        fall.depth += drop;
        (agent.expected, agent.has_stood) = (feet - Vec3::Y * drop, true);
        agent.velocity = Vec3::NEG_Y * drop / sim.dt();
        put(&mut transform, pose, (feet, agent.expected));
        if drop < height {
            agent.fall = Some(fall);
        } else {
            fell.write(Fell { entity, metres: fall.depth });
        }
    }
}
