//! What shots do. The library only says when and where the gunmen fire.

use std::f32::consts::TAU;

use bevy::prelude::*;
use bevy_npc_senses::{
    prelude::*,
    walls::{SightLine, Walls},
};
use rand::RngExt;

use super::{Officer, RELOAD, RaidDef, SHOOT, Toughness};
use crate::kit::{Aim, Hit, Intent, Player, Round, Story};

/// A bullet has landed.
#[derive(Message, Clone, Copy, Debug)]
pub(super) struct Bullet {
    pub shooter: Entity,
    pub from: Vec3,
    pub hit: Hit,
}

/// The bullets of this tick, in the order fired.
#[derive(Resource, Default)]
pub(super) struct Bullets(Vec<Bullet>);

/// On a fallen gunman whose rounds are still there.
#[derive(Component)]
pub(super) struct Loot;

pub(super) fn reload(
    mut officer: Single<&mut Officer>,
    (intent, defs, time): (Res<Intent>, Res<Defs>, Res<Time>),
) {
    let def = RaidDef::of(&defs);
    let taken = def.magazine.saturating_sub(officer.loaded).min(officer.spare);
    let wanted = taken > 0 && (intent.pressed(RELOAD) || officer.loaded == 0);
    officer.reloading = match officer.reloading {
        None => wanted.then_some(def.reload_time),
        Some(left) if left > time.delta_secs() => Some(left - time.delta_secs()),
        Some(_) => {
            officer.loaded += taken;
            officer.spare -= taken;
            None
        }
    };
}

pub(super) fn shoot(
    officer: Single<(Entity, &Player, &mut Officer)>,
    aim: Aim,
    (intent, defs, round): (Res<Intent>, Res<Defs>, Res<Round>),
    mut bullets: ResMut<Bullets>,
    mut commands: Commands,
) {
    let ((shooter, player, mut officer), def) = (officer.into_inner(), RaidDef::of(&defs));
    let is_ready = officer.loaded > 0
        && officer.reloading.is_none()
        && officer.fired_at.is_none_or(|then| round.seconds() - then >= def.shot_interval);
    if is_ready && (intent.pressed(SHOOT) || intent.held(SHOOT)) {
        officer.loaded -= 1;
        officer.fired_at = Some(round.seconds());
        let hit = aim.trace(shooter, player.eye(), player.aim(), def.bullet_range);
        bullets.0.push(Bullet { shooter, from: player.eye(), hit });
        commands.emit(Interest::on("gunshot", shooter));
    }
}

pub(super) fn return_fire(
    mut shots: MessageReader<Shot>,
    poses: Query<&Pose>,
    (aim, walls): (Aim, Walls),
    (defs, sim): (Res<Defs>, Res<Simulation>),
    mut bullets: ResMut<Bullets>,
) {
    let def = RaidDef::of(&defs);
    for &Shot { shooter, from, toward, .. } in shots.read() {
        let Ok(pose) = poses.get(shooter) else { continue };
        let smoke = match walls.sight(from, toward, &[], |_| true) {
            SightLine::Clear(clarity) => 1.0 - clarity,
            SightLine::Blocked(_) => 0.0,
        };
        let mut rng = sim.rng(pose.id(), "spread");
        let stray =
            (def.spread + def.smoke_spread * smoke).to_radians() * rng.random::<f32>().sqrt();
        let line = (toward - from).normalize_or(Vec3::NEG_Z);
        let aside = Quat::from_axis_angle(line, TAU * rng.random::<f32>());
        let way = line + aside * line.any_orthonormal_vector() * stray;
        let hit = aim.trace(shooter, from, way, def.bullet_range);
        bullets.0.push(Bullet { shooter, from, hit });
    }
}

pub(super) fn take_hits(
    officer: Single<(Entity, &mut Officer)>,
    mut targets: Query<(&Name, &mut Toughness, Option<(&mut Memory, &mut Condition)>)>,
    (defs, round): (Res<Defs>, Res<Round>),
    (mut bullets, mut story): (ResMut<Bullets>, ResMut<Story>),
    mut landed: MessageWriter<Bullet>,
    mut commands: Commands,
) {
    let ((player, mut officer), def) = (officer.into_inner(), RaidDef::of(&defs));
    for bullet @ Bullet { shooter, from, hit } in bullets.0.drain(..) {
        landed.write(bullet);
        let Some(struck) = hit.character.or(hit.collider) else { continue };
        if struck == player {
            officer.health = officer.health.saturating_sub(def.wound);
            officer.wounded = Some((round.seconds(), from));
            story.tell(format!("The officer is hit, and has {} health left.", officer.health));
        }
        let Ok((name, mut toughness, gunman)) = targets.get_mut(struck) else { continue };
        // A stray bullet from his own side does a gunman no harm.
        if toughness.0 == 0 || gunman.is_some() && shooter != player {
            continue;
        }
        toughness.0 -= 1;
        match (gunman, toughness.0) {
            (Some((_, mut condition)), 0) => {
                *condition = Condition::Dead;
                commands.entity(struck).insert(Loot);
            }
            (Some((mut memory, _)), _) => {
                memory.hurt_from(from, Some(shooter));
                story.tell(format!("{name} is hit."));
            }
            (None, 0) => {
                commands.entity(struck).despawn();
                story.tell("A crate is shot to pieces.");
            }
            (None, _) => {}
        }
    }
}

pub(super) fn pick_up_rounds(
    officer: Single<(&Pose, &mut Officer)>,
    fallen: Query<&Pose, With<Loot>>,
    defs: Res<Defs>,
    mut commands: Commands,
) {
    let ((feet, mut officer), def) = (officer.into_inner(), RaidDef::of(&defs));
    for body in fallen.iter().filter(|body| body.position().distance(feet.position()) < def.reach) {
        officer.spare += def.dropped_rounds;
        commands.entity(body.who().entity).remove::<Loot>();
    }
}
