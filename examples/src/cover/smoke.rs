//! Smoke grenades. A cloud is two `Veil`s, one inside the other.

use bevy::prelude::*;
use bevy_npc_senses::prelude::*;
use bevy_rapier3d::prelude::{Collider, Sensor};

use super::{Officer, RaidDef, THROW};
use crate::kit::{Aim, InRound, Intent, Player, Story};

/// Metres above the grenade that the middle of its cloud is.
const CLOUD_HEIGHT: f32 = 1.0;

/// A grenade in flight, with its metres a second.
#[derive(Component)]
#[require(InRound)]
pub(super) struct Grenade(Vec3);

/// A cloud of smoke.
#[derive(Component, Clone, Copy, Debug)]
pub struct Smoke {
    /// Seconds since the grenade went off.
    pub age: f32,
}

pub(super) fn throw(
    officer: Single<(&Player, &mut Officer)>,
    (intent, defs): (Res<Intent>, Res<Defs>),
    mut story: ResMut<Story>,
    mut commands: Commands,
) {
    let ((player, mut officer), def) = (officer.into_inner(), RaidDef::of(&defs));
    if intent.pressed(THROW) && officer.grenades > 0 {
        officer.grenades -= 1;
        let velocity = player.aim() * def.throw_speed + Vec3::Y * def.throw_lift;
        commands.spawn((Grenade(velocity), Transform::from_translation(player.eye())));
        story.tell("The officer throws smoke.");
    }
}

/// A grenade goes off at the first thing that it meets, or on falling out of the level.
pub(super) fn fly(
    mut grenades: Query<(Entity, &mut Grenade, &mut Transform)>,
    thrower: Single<Entity, With<Officer>>,
    aim: Aim,
    (defs, time): (Res<Defs>, Res<Time>),
    mut commands: Commands,
) {
    let def = RaidDef::of(&defs);
    for (entity, mut grenade, mut transform) in &mut grenades {
        grenade.0.y -= def.gravity * time.delta_secs();
        let step = grenade.0 * time.delta_secs();
        let hit = aim.trace(*thrower, transform.translation, step, step.length());
        transform.translation = hit.point;
        if hit.collider.or(hit.character).is_some() || hit.point.y < 0.0 {
            let veil =
                |radius| (Collider::ball(radius), Sensor, Veil { clarity: def.smoke_clarity });
            commands.entity(entity).despawn();
            commands.spawn((
                Smoke { age: 0.0 },
                Transform::from_translation(hit.point.with_y(CLOUD_HEIGHT)),
                veil(def.smoke_radius),
                children![(Transform::IDENTITY, veil(def.smoke_radius * def.smoke_core))],
            ));
        }
    }
}

pub(super) fn clear(
    mut clouds: Query<(Entity, &mut Smoke)>,
    (defs, time): (Res<Defs>, Res<Time>),
    mut commands: Commands,
) {
    for (entity, mut smoke) in &mut clouds {
        smoke.age += time.delta_secs();
        if smoke.age >= RaidDef::of(&defs).smoke_time {
            commands.entity(entity).despawn();
        }
    }
}
