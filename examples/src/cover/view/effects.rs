//! Muzzle flashes, dust, splinters and smoke.

use bevy::{light::NotShadowCaster, prelude::*};
use bevy_npc_senses::prelude::Defs;

use super::STEEL;
use crate::{
    cover::{Officer, RaidDef, Smoke, Toughness, gunfire::Bullet, smoke::Grenade},
    kit::{
        InRound, Round,
        view::{
            Follows, Model, Models, Tracers,
            sound::{PlaySound, Sound},
        },
    },
};

/// Seconds that a cloud takes to swell, and to thin out.
const BILLOW: f32 = 0.6;

type Drawn = (Mesh3d, MeshMaterial3d<StandardMaterial>);

#[derive(Resource)]
pub(super) struct Bursts {
    flash: Drawn,
    dust: Drawn,
    blood: Drawn,
    splinters: Drawn,
}

/// A model that swells to `size` times its own over `seconds`, and is then gone.
#[derive(Component)]
#[require(InRound, NotShadowCaster)]
pub(super) struct Burst {
    began: f32,
    seconds: f32,
    size: f32,
}

#[derive(Component)]
pub(super) struct Cloud(Entity);

/// Points spread evenly over a ball of radius 1.
fn scatter(count: u32) -> impl Iterator<Item = Vec3> {
    const GOLDEN_ANGLE: f32 = 2.399_963;
    (0..count).map(move |index| {
        let y = 1.0 - 2.0 * (index as f32 + 0.5) / count as f32;
        Quat::from_rotation_y(GOLDEN_ANGLE * index as f32) * Vec3::new((1.0 - y * y).sqrt(), y, 0.0)
    })
}

pub(super) fn prepare(mut models: Models, mut commands: Commands) {
    let spikes = |color| {
        scatter(9).fold(Model::new(), |model, way| model.rod(way * 0.2, way, (0.16, 0.0), color))
    };
    commands.insert_resource(Bursts {
        flash: models.glowing(spikes(Color::srgb(1.0, 0.88, 0.4))),
        dust: models.add(spikes(Color::srgb(0.9, 0.86, 0.78))),
        blood: models.glowing(spikes(Color::srgb(0.85, 0.12, 0.1))),
        splinters: models.add(spikes(Color::srgb(0.7, 0.5, 0.28))),
    });
}

pub(super) fn show_bullets(
    mut bullets: MessageReader<Bullet>,
    (officer, breakable): (Query<(), With<Officer>>, Query<(), With<Toughness>>),
    (bursts, round): (Res<Bursts>, Res<Round>),
    (mut tracers, mut sounds): (ResMut<Tracers>, MessageWriter<PlaySound>),
    mut commands: Commands,
) {
    for &Bullet { shooter, from, hit } in bullets.read() {
        let way = (hit.point - from).normalize_or_zero();
        let (model, size) = match (hit.character, hit.collider) {
            (Some(_), _) => (&bursts.blood, 0.35),
            (_, Some(solid)) if commands.get_entity(solid).is_err() => (&bursts.splinters, 1.5),
            (_, Some(solid)) if breakable.contains(solid) => (&bursts.splinters, 0.4),
            _ => (&bursts.dust, 0.25),
        };
        if let Some(struck) = hit.character.or(hit.collider) {
            let sound =
                if commands.get_entity(struck).is_ok() { Sound::Thud } else { Sound::Crash };
            sounds.write(PlaySound::at(sound, hit.point));
        }
        let mut burst = |model: &Drawn, at: Vec3, size: f32, seconds: f32| {
            let place = Transform::from_translation(at).with_scale(Vec3::ZERO);
            commands.spawn((model.clone(), place, Burst { began: round.seconds(), seconds, size }));
        };
        if hit.character.or(hit.collider).is_some_and(|struck| !officer.contains(struck)) {
            burst(model, hit.point, size, 0.3);
        }
        if officer.contains(shooter) {
            let muzzle = from + way * 0.72 + way.cross(Vec3::Y) * 0.17 - Vec3::Y * 0.15;
            burst(&bursts.flash, muzzle, 0.07, 0.07);
            tracers.add(muzzle, hit.point);
        } else {
            burst(&bursts.flash, from + way * 0.9 - Vec3::Y * 0.2, 0.35, 0.14);
        }
    }
}

pub(super) fn fade(
    mut bursts: Query<(Entity, &Burst, &mut Transform)>,
    round: Res<Round>,
    mut commands: Commands,
) {
    for (entity, burst, mut transform) in &mut bursts {
        let share = (round.seconds() - burst.began) / burst.seconds;
        transform.scale = Vec3::splat(burst.size * (0.5 + share / 2.0));
        if share >= 1.0 {
            commands.entity(entity).despawn();
        }
    }
}

pub(super) fn draw_grenades(
    grenades: Query<Entity, Added<Grenade>>,
    mut models: Models,
    mut commands: Commands,
) {
    for grenade in &grenades {
        let can = Model::new().cylinder(0.045, 0.14, (0.0, -0.2, 0.0), STEEL).cylinder(
            0.047,
            0.04,
            (0.0, -0.2, 0.0),
            Color::WHITE,
        );
        commands.spawn((Follows::new(grenade), models.add(can)));
    }
}

pub(super) fn draw_smoke(
    clouds: Query<Entity, Added<Smoke>>,
    mut models: Models,
    mut commands: Commands,
) {
    for cloud in &clouds {
        let grey = |at: Vec3| Color::srgba(0.8, 0.8, 0.84, 0.5).lighter(at.y * 0.12);
        let core =
            Model::new().ball(Vec3::splat(1.3), Vec3::ZERO, grey(Vec3::ZERO).with_alpha(0.9));
        let puffs =
            scatter(18).fold(core, |model, way| model.ball(Vec3::splat(0.8), way * 0.6, grey(way)));
        let model =
            (Cloud(cloud), models.clear(puffs), NotShadowCaster, Transform::from_scale(Vec3::ZERO));
        commands.spawn((Follows::new(cloud), children![model]));
    }
}

pub(super) fn billow(
    mut models: Query<(&Cloud, &mut Transform)>,
    clouds: Query<&Smoke>,
    defs: Res<Defs>,
) {
    let def = RaidDef::of(&defs);
    for (cloud, mut transform) in &mut models {
        let Ok(&Smoke { age }) = clouds.get(cloud.0) else { continue };
        let size = (age.min(def.smoke_time - age) / BILLOW).clamp(0.0, 1.0).sqrt();
        transform.scale = Vec3::splat(def.smoke_radius * size);
        transform.rotation = Quat::from_rotation_y(age * 0.15);
    }
}
