//! The gunmen's models, and the officer's pistol.

use bevy::{light::NotShadowCaster, prelude::*};
use bevy_npc_senses::{
    cover::{Gunman, GunmanState, Stance},
    prelude::*,
    senses::Eye,
    sim::SimId,
};

use super::{CARTEL, STEEL};
use crate::{
    cover::{Officer, RaidDef, Toughness, gunfire::Loot},
    kit::{
        Round,
        view::{Follows, Humanoid, Label, Labels, Lens, Model, Models, Outfit},
    },
};

/// Where the pistol is held, from the camera.
const GRIP: Vec3 = Vec3::new(0.17, -0.18, -0.52);
/// Seconds that it takes to settle after a shot.
const RECOIL: f32 = 0.18;

#[derive(Component)]
pub(super) struct Pistol;

pub(super) fn dress_gunmen(
    gunmen: Query<(Entity, &SimId), Added<Gunman>>,
    mut models: Models,
    mut commands: Commands,
) {
    let shirts = [(0.95, 0.3, 0.25), (0.96, 0.94, 0.88), (0.72, 0.3, 0.7), (0.15, 0.7, 0.6)];
    for (gunman, id) in &gunmen {
        let outfit = Outfit {
            top: Color::srgb_from_array(shirts[id.get() as usize % shirts.len()].into()),
            legs: Color::srgb(0.16, 0.2, 0.3),
            skin: Color::srgb(0.82, 0.6, 0.44),
            cap: STEEL,
            armed: true,
        };
        let (_, head) = Humanoid::spawn(&mut commands, &mut models, gunman, outfit);
        let bandana =
            Model::new().cuboid((0.29, 0.14, 0.33), (0.0, 0.075, -0.025), CARTEL.darker(0.15));
        commands.spawn((models.add(bandana), ChildOf(head)));
    }
}

/// The legs follow the ground, and the crouch and lean follow the eye that `Stance` moves.
pub(super) fn pose_gunmen(
    mut people: Query<(&Follows, &mut Humanoid)>,
    gunmen: Query<(&Stance, &Machine<GunmanState>, &Pose, &Eye, &Memory, &Toughness, Has<Loot>)>,
    defs: Res<Defs>,
    mut labels: ResMut<Labels>,
) {
    let def = RaidDef::of(&defs);
    for (follows, mut person) in &mut people {
        let Ok((stance, machine, pose, eye, memory, toughness, has_loot)) =
            gunmen.get(follows.target())
        else {
            continue;
        };
        let is_peeking = machine.state() == GunmanState::LookForEnemy && !stance.is_walking;
        person.aiming = !stance.taking_cover && (stance.able_to_shoot || is_peeking);
        if has_loot {
            let rounds = format!("+{} rounds", def.dropped_rounds);
            labels
                .show(Label::new(pose.position() + Vec3::Y * 0.4, rounds, Color::WHITE).size(11.0));
        }
        if let Some(known) = memory.prime_suspect().filter(|_| pose.is_up() && !stance.taking_cover)
        {
            let (mark, color, filled) = match known.is_threat {
                true => ("!", CARTEL, toughness.0 as f32 / def.gunman_hits as f32),
                false if known.awareness > 0.0 => {
                    ("?", Color::srgb(1.0, 0.85, 0.3), known.awareness)
                }
                false => continue,
            };
            labels.show(Label::new(eye.position() + Vec3::Y * 0.4, mark, color).meter(filled));
        }
    }
}

pub(super) fn hold_pistol(
    camera: Single<Entity, With<Lens>>,
    mut models: Models,
    mut commands: Commands,
) {
    let (metal, glove) = (Color::srgb(0.3, 0.32, 0.36), Color::srgb(0.85, 0.66, 0.52));
    let pistol = Model::new()
        .cuboid((0.032, 0.036, 0.19), (0.0, 0.03, -0.04), metal)
        .cuboid((0.028, 0.02, 0.16), (0.0, 0.005, -0.035), STEEL)
        .cuboid((0.007, 0.01, 0.012), (0.0, 0.052, -0.12), Color::WHITE)
        .cuboid((0.024, 0.009, 0.012), (0.0, 0.052, 0.045), STEEL)
        .cuboid((0.056, 0.075, 0.075), (0.002, -0.035, 0.035), glove)
        .rod(
            (0.005, -0.05, 0.06),
            (0.09, -0.16, 0.3),
            (0.04, 0.055),
            Color::srgb(0.14, 0.22, 0.45),
        );
    commands.spawn((Pistol, models.add(pistol), NotShadowCaster, ChildOf(*camera)));
}

pub(super) fn move_pistol(
    mut pistol: Single<&mut Transform, With<Pistol>>,
    officer: Single<&Officer>,
    (defs, round): (Res<Defs>, Res<Round>),
) {
    let kick = officer.fired_at.map_or(0.0, |at| (1.0 - (round.seconds() - at) / RECOIL).max(0.0));
    let share_left = officer.reloading.map_or(0.0, |left| left / RaidDef::of(&defs).reload_time);
    let dip = (share_left * std::f32::consts::PI).sin();
    pistol.translation = GRIP + Vec3::new(0.0, -0.1 * dip, 0.04 * kick);
    pistol.rotation = Quat::from_rotation_x(0.22 * kick - 0.7 * dip);
}
