//! The rifle and its scope.

use bevy::prelude::*;
use bevy_npc_senses::{flock::Wolf, prelude::*};
use serde::{Deserialize, Serialize};

use super::{FarmDef, farm::News};
use crate::kit::{Aim, Intent, Player, PlayerHead};

/// The player's rifle.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
pub struct Rifle {
    /// Bullets left.
    pub bullets: u32,
    /// Whether the player is looking through the scope.
    pub scoped: bool,
    /// Seconds until it can fire again.
    pub reloading: f32,
}

impl Rifle {
    pub(super) fn loaded(bullets: u32) -> Self {
        Self { bullets, scoped: false, reloading: 0.0 }
    }
}

/// Where a bullet ended.
#[derive(Message, Clone, Copy, Debug)]
pub(super) struct Fired(pub Vec3);

pub(super) fn raise_scope(
    player: Single<(&mut Rifle, &mut Player)>,
    mut watcher: Single<&mut Watcher, With<PlayerHead>>,
    (intent, defs): (Res<Intent>, Res<Defs>),
) {
    let ((mut rifle, mut player), def) = (player.into_inner(), FarmDef::of(&defs));
    // The finale is worth seeing whole.
    rifle.scoped = rifle.scoped != intent.pressed("scope") && rifle.bullets > 0;
    watcher.degrees = if rifle.scoped { def.scope_degrees } else { def.view_degrees };
    watcher.range = def.range;
    player.pace = if rifle.scoped { def.scope_pace } else { 1.0 };
}

pub(super) fn fire(
    player: Single<(Entity, &Player, &mut Rifle)>,
    mut animals: Query<(&mut Condition, Has<Wolf>)>,
    (intent, defs, sim, aim): (Res<Intent>, Res<Defs>, Res<Simulation>, Aim),
    (mut fired, mut news): (MessageWriter<Fired>, MessageWriter<News>),
    mut commands: Commands,
) {
    let ((entity, player, mut rifle), def) = (player.into_inner(), FarmDef::of(&defs));
    rifle.reloading = (rifle.reloading - sim.dt()).max(0.0);
    if !intent.pressed("fire") || rifle.reloading > 0.0 || rifle.bullets == 0 {
        return;
    }
    rifle.bullets -= 1;
    rifle.reloading = def.reload_time;
    commands.emit(Interest::on(def.shot, entity));

    let hit = aim.trace(entity, player.eye(), intent.rotation() * Vec3::NEG_Z, def.range);
    fired.write(Fired(hit.point));
    let sentence = match hit.character.and_then(|animal| animals.get_mut(animal).ok()) {
        None => "The shot misses.",
        Some((mut condition, is_wolf)) => {
            *condition = Condition::Dead;
            if is_wolf { "The shot kills a wolf." } else { "The shot kills a sheep." }
        }
    };
    news.write(News(sentence.into()));
}
