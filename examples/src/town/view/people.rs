//! The townsfolk's models.

use bevy::prelude::*;
use bevy_npc_senses::{
    crime::Witness,
    prelude::*,
    props::PropUser,
    schedule::CatchingUp,
    sim::{LowDetail, SimId},
};

use crate::{
    kit::view::{Follows, Humanoid, Label, Labels, Models, Outfit},
    town::{Folk, def::FolkDef},
};

pub(super) fn dress(
    folk: Query<(Entity, &Folk, &SimId), Added<Folk>>,
    defs: Res<Defs>,
    mut models: Models,
    mut commands: Commands,
) {
    for (person, Folk(def), id) in &folk {
        let coat = Color::srgb_from_array(defs.of::<FolkDef>().get(*def).coat.into());
        let shade = (id.get() % 7) as f32 / 7.0;
        let outfit = Outfit {
            top: coat.mix(&Color::srgb(0.45, 0.35, 0.25), shade * 0.35),
            legs: Color::srgb(0.3, 0.24, 0.18),
            skin: Color::srgb(0.9, 0.72, 0.56).darker(shade * 0.3),
            cap: coat.darker(0.1),
            armed: false,
        };
        Humanoid::spawn(&mut commands, &mut models, person, outfit);
    }
}

pub(super) fn pose(
    mut models: Query<(&Follows, &mut Humanoid, &mut Visibility)>,
    folk: Query<(&Pose, Option<&PropUser>, Has<Witness>, Has<LowDetail>, Has<CatchingUp>)>,
    (sim, mut labels): (Res<Simulation>, ResMut<Labels>),
) {
    for (follows, mut model, mut visibility) in &mut models {
        let Ok((pose, user, is_witness, is_distant, is_behind)) = folk.get(follows.target()) else {
            continue;
        };
        // One in low detail walks in leaps.
        let is_hidden = is_behind || is_distant && pose.velocity() != Vec3::ZERO;
        visibility.set_if_neq(if is_hidden { Visibility::Hidden } else { Visibility::Inherited });
        let is_at_work = user.and_then(PropUser::in_use).is_some_and(|it| it.need != "shop");
        model.aiming =
            is_at_work && (sim.now() * 1.3 + pose.id().get() as f64 * 0.37).fract() < 0.5;
        if is_witness && pose.is_up() {
            labels.show(
                Label::new(pose.position() + Vec3::Y * 2.1, "witness", Color::srgb(1.0, 0.45, 0.7))
                    .through_walls(),
            );
        }
    }
}
