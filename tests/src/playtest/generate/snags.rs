//! Puts one feature in the way of another: smoke, soundproof walls, shot lamps and forbidden rounds.

use bevy::prelude::*;
use bevy_npc_senses::scenario::BlockMaterial;
use rand::RngExt;
use rand_pcg::Pcg32;

use super::pick;
use crate::playtest::{Action, ActorKind, Area, Block, Plan};

pub(super) fn add(plan: &mut Plan, rng: &mut Pcg32) {
    let Plan { level, actors, timeline, .. } = plan;
    // Stealth by day.
    level.ambient = level.ambient.filter(|_| rng.random_bool(0.7));
    if rng.random_bool(0.1) {
        let walls = level.boxes.iter_mut().filter(|block| block.name.starts_with("wall"));
        walls.for_each(|wall| wall.material = BlockMaterial::Soundproof);
    }
    for actor in actors.iter() {
        if rng.random_bool(0.08) {
            level.boxes.push(Block {
                name: format!("smoke{}", level.boxes.len()),
                center: actor.at + Vec3::Y * 1.25,
                size: Vec3::new(3.0, 2.5, 3.0),
                material: BlockMaterial::Veil(pick(&[0.0, 0.3], rng)),
                ..default()
            });
        }
        if actor.kind == ActorKind::Civilian && rng.random_bool(0.3) {
            level.areas.push(Area {
                center: *actor.patrol.last().unwrap_or(&actor.at),
                size: Vec3::splat(2.0),
                restricted_to: vec!["guards".into()],
                ..default()
            });
        }
    }
    for (_, action) in timeline {
        if let Action::SetLamp { broken, .. } = action {
            *broken = rng.random_bool(0.3);
        }
    }
}
