//! The objectives' markers, and the HUD.

use std::f32::consts::FRAC_PI_2;

use bevy::prelude::*;
use bevy_npc_senses::{cover::Gunman, prelude::*};

use super::{CARTEL, POLICE};
use crate::{
    cover::{Objective, Officer, RaidDef, Smoke, script::Script},
    kit::{
        Player, Round,
        view::{Hud, Label, Labels, Meter},
    },
};

/// Seconds for which a wound shows.
const STING: f32 = 0.7;

pub(super) fn mark_objectives(
    objectives: Query<(&Name, &Transform, &Objective)>,
    defs: Res<Defs>,
    mut labels: ResMut<Labels>,
    mut gizmos: Gizmos,
) {
    let radius = RaidDef::of(&defs).objective_radius;
    for (name, place, objective) in &objectives {
        let color = if objective.held { POLICE } else { Color::srgb(1.0, 0.85, 0.4) };
        let level =
            Isometry3d::new(place.translation.with_y(0.03), Quat::from_rotation_x(FRAC_PI_2));
        gizmos.circle(level, radius, color);
        gizmos.circle(level, radius * objective.progress, POLICE);
        let label = Label::new(place.translation + Vec3::Y * 4.5, name.as_str(), color);
        labels.show(label.size(13.0).meter(objective.progress).through_walls());
    }
}

pub(super) fn fill_hud(
    officer: Single<(&Officer, &Player, &Pose)>,
    gunmen: Query<&Condition, With<Gunman>>,
    objectives: Query<(&Name, &Transform, &Objective)>,
    clouds: Query<&Transform, With<Smoke>>,
    (defs, round, script): (Res<Defs>, Res<Round>, Res<Script>),
    (mut hud, mut labels): (ResMut<Hud>, ResMut<Labels>),
) {
    let ((officer, player, pose), def) = (*officer, RaidDef::of(&defs));
    hud.status = format!(
        "Rounds {} + {} | Smoke {}\nGunmen left {} | Objectives held {} of {}",
        officer.loaded,
        officer.spare,
        officer.grenades,
        gunmen.iter().filter(|condition| condition.is_up()).count(),
        objectives.iter().filter(|(.., objective)| objective.held).count(),
        objectives.iter().len(),
    );
    let health = Meter::new(officer.health as f32 / def.officer_health as f32, POLICE);
    hud.meters = vec![(format!("Health {:3}", officer.health), health)];
    let securing = objectives.iter().find(|(_, place, objective)| {
        !objective.held && place.translation.distance(pose.position()) < def.objective_radius
    });
    hud.prompt = match securing {
        _ if officer.reloading.is_some() => "Reloading".into(),
        Some((name, _, it)) => format!("Securing {name}: {:.0}%", it.progress * 100.0),
        None if officer.loaded == 0 => "No rounds: search the fallen, or an objective".into(),
        None => String::new(),
    };
    hud.caption = if round.is_playing() { script.caption.into() } else { String::new() };

    // A cloud's faces cannot be seen from inside it.
    let in_smoke =
        clouds.iter().any(|it| it.translation.distance(player.eye()) < def.smoke_radius * 0.8);
    hud.tint = in_smoke.then_some(Color::srgba(0.8, 0.8, 0.84, 0.8));
    if let Some((at, from)) = officer.wounded.filter(|(at, _)| round.seconds() - at < STING) {
        hud.tint = Some(CARTEL.with_alpha(0.12 * (1.0 - (round.seconds() - at) / STING)));
        let side = (from - player.eye()).normalize_or_zero().dot(pose.rotation() * Vec3::X);
        if player.aim().angle_between(from - player.eye()) > FRAC_PI_2 / 2.0 {
            let at = player.eye() + player.aim() * 2.0 + pose.rotation() * Vec3::X * side.signum();
            let arrow = if side > 0.0 { ">>" } else { "<<" };
            labels.show(Label::new(at, arrow, CARTEL).size(34.0).through_walls());
        }
    }
}
