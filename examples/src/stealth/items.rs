//! Things to pick up and throw.

use bevy::prelude::*;
use bevy_npc_senses::{prelude::*, sim::SimId};
use bevy_rapier3d::prelude::*;
use serde::{Deserialize, Serialize};

use super::{HeistDef, THROW};
use crate::kit::{Intent, Player, Round, Story};

/// Metres from an item's middle to its sides.
pub(super) const HALF_SIZE: f32 = 0.1;
/// An item slower than this many metres a second, for this many seconds, has come to rest.
const STILL: (f32, f32) = (0.05, 0.25);
/// Seconds after which one that never does, having left the level, is stopped anyway.
const LONGEST_FLIGHT: f32 = 20.0;
/// Radians a second at which a thrown item tumbles.
const TUMBLE: f32 = 4.0;

/// What an item is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ItemKind {
    /// It crashes, and is then seen lying there.
    Teapot,
    /// It clinks, and is forgotten.
    Bottle,
    /// They go off after the first throw.
    Firecrackers,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Whereabouts {
    Lying,
    Held,
    Flying { linear: Vec3, angular: Vec3, thrown: f32, last_moved: f32 },
}

/// Something to throw. It has a Rapier body only in flight, since Rapier's contacts cannot be saved.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[require(Transform, SimId)]
pub struct Item {
    /// What it is.
    pub kind: ItemKind,
    whereabouts: Whereabouts,
    next_bang: Option<f32>,
    bangs: u32,
}

impl Item {
    pub(super) fn new(kind: ItemKind) -> Self {
        Self { kind, whereabouts: Whereabouts::Lying, next_bang: None, bangs: 0 }
    }

    /// Whether the player has it in hand.
    pub fn is_held(&self) -> bool {
        self.whereabouts == Whereabouts::Held
    }

    /// Whether it is a string of firecrackers that has been lit, and so is no more use.
    pub(super) fn is_spent(&self) -> bool {
        self.next_bang.is_some() || self.bangs > 0
    }

    pub(super) fn is_banging(&self) -> bool {
        self.next_bang.is_some() && self.bangs > 0
    }

    pub(super) fn pick_up(&mut self) {
        self.whereabouts = Whereabouts::Held;
    }

    pub(super) fn put_down(&mut self) {
        self.whereabouts = Whereabouts::Lying;
    }
}

pub(super) fn throw(
    player: Single<&Player>,
    mut items: Query<(Entity, &Name, &mut Item, &mut Transform)>,
    (intent, defs, round): (Res<Intent>, Res<Defs>, Res<Round>),
    mut story: ResMut<Story>,
    mut commands: Commands,
) {
    let held = items.iter_mut().find(|(_, _, item, _)| item.is_held() && intent.pressed(THROW));
    let Some((entity, name, mut item, mut transform)) = held else { return };
    let (def, now) = (HeistDef::of(&defs), round.seconds());
    *transform = Transform::from_translation(player.eye()).with_rotation(intent.heading());
    item.whereabouts = Whereabouts::Flying {
        linear: player.aim() * def.throw_speed,
        angular: player.aim().cross(Vec3::NEG_Y) * TUMBLE,
        thrown: now,
        last_moved: now,
    };
    let mut thrown = commands.entity(entity);
    match item.kind {
        ItemKind::Teapot => _ = thrown.insert(ImpactNoise::thrown("teapot_crash")),
        ItemKind::Bottle => _ = thrown.insert(ImpactNoise::thrown("bottle_clink")),
        ItemKind::Firecrackers => item.next_bang = Some(now + def.fuse_time),
    }
    story.tell(format!("The player throws the {name}."));
}

/// Rapier's own copy of a pose differs from the `Transform` in the last bit, and is not saved.
pub(super) fn trust_transforms(mut physics: Single<&mut RapierConfiguration>) {
    physics.force_update_from_transform_changes = true;
}

/// Gives Rapier what each item says of itself, which also covers a game that was just loaded.
pub(super) fn match_bodies(items: Query<(Entity, &Item, Has<RigidBody>)>, mut commands: Commands) {
    for (entity, item, has_body) in &items {
        let mut entity = commands.entity(entity);
        let Whereabouts::Flying { linear, angular, .. } = item.whereabouts else {
            if has_body {
                entity.remove::<(RigidBody, Collider, Velocity)>();
            }
            continue;
        };
        entity.insert(Velocity { linear, angular }).insert_if_new((
            RigidBody::Dynamic,
            Collider::cuboid(HALF_SIZE, HALF_SIZE, HALF_SIZE),
            Ccd::enabled(),
            Friction { coefficient: 1.2, combine_rule: CoefficientCombineRule::Max },
            Damping { linear_damping: 0.0, angular_damping: 6.0 },
        ));
    }
}

pub(super) fn land(mut items: Query<(&mut Item, &Velocity)>, round: Res<Round>) {
    let now = round.seconds();
    for (mut item, velocity) in &mut items {
        let Whereabouts::Flying { linear, angular, thrown, last_moved } = &mut item.whereabouts
        else {
            continue;
        };
        (*linear, *angular) = (velocity.linear, velocity.angular);
        if linear.length() > STILL.0 {
            *last_moved = now;
        }
        if now - *last_moved > STILL.1 || now - *thrown > LONGEST_FLIGHT {
            item.put_down();
        }
    }
}

pub(super) fn burn_fuses(
    mut items: Query<(Entity, &SimId, &mut Item)>,
    (defs, round): (Res<Defs>, Res<Round>),
    mut commands: Commands,
) {
    let def = HeistDef::of(&defs);
    for (entity, _, mut item) in items.iter_mut().sort::<&SimId>() {
        if let Some(due) = item.next_bang.filter(|due| *due <= round.seconds()) {
            commands.emit(Interest::on("firecracker", entity));
            item.bangs += 1;
            item.next_bang = (item.bangs < def.bangs).then_some(due + def.bang_interval);
        }
    }
}
