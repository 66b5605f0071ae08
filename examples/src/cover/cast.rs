//! Who and what is in the depot when a round begins.

use bevy::prelude::*;
use bevy_npc_senses::{
    cover::{CoverTerms, Gunman},
    prelude::*,
    scenario::LevelBlock,
};

use super::{Objective, RaidDef};
use crate::kit::{Hitbox, InRound, Layout, Player};

/// What the player has left.
#[derive(Component, Clone, Debug, Default)]
pub struct Officer {
    /// At 0 the round is lost.
    pub health: u32,
    /// Rounds in the pistol.
    pub loaded: u32,
    /// Rounds besides.
    pub spare: u32,
    /// Smoke grenades.
    pub grenades: u32,
    /// Seconds of reloading left.
    pub reloading: Option<f32>,
    /// Seconds into the round of the last shot fired.
    pub fired_at: Option<f32>,
    /// Seconds into the round of the last wound, and where that shot came from.
    pub wounded: Option<(f32, Vec3)>,
}

/// The hits that a gunman or a crate can still take.
#[derive(Component, Clone, Copy, Debug)]
pub struct Toughness(pub u32);

pub(super) fn spawn(
    blocks: Query<(Entity, &Name), With<LevelBlock>>,
    (layout, defs): (Res<Layout>, Res<Defs>),
    mut terms: ResMut<CoverTerms>,
    mut commands: Commands,
) {
    let def = RaidDef::of(&defs);
    let start = layout.marker("officer").map_or((Vec3::ZERO, Vec3::NEG_Z), |it| (it.at, it.facing));
    let (officer, _) = Player::spawn(&mut commands, start.0, start.1);
    commands.entity(officer).insert(Officer {
        health: def.officer_health,
        loaded: def.magazine,
        spare: def.spare_rounds,
        grenades: def.grenades,
        ..default()
    });
    for (block, _) in blocks.iter().filter(|(_, name)| name.as_str() == "crate") {
        commands.entity(block).insert(Toughness(def.crate_hits));
    }

    let mut objectives = Vec::new();
    for marker in layout.markers() {
        let Some((kind, name)) = marker.name.split_once(": ") else { continue };
        let mut entity = commands.spawn((Name::new(name.to_owned()), marker.transform(), InRound));
        if kind == "objective" {
            entity.insert(Objective::default());
            objectives.push(marker.at);
        } else {
            let gunman = Gunman::from_def(kind).in_squad(kind);
            entity.insert((gunman, Hitbox::default(), Toughness(def.gunman_hits)));
        }
    }
    terms.set("objectives", move |candidate| {
        let distances = objectives.iter().map(|at| at.distance(candidate.spot.position));
        distances.reduce(f32::min).unwrap_or(0.0)
    });
}
