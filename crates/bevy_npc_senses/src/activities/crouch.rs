//! Crouching to look after an enemy who has crawled into a vent or under something.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Attack, LookRound, Pursue, Search};
use crate::{
    animation::AnimationCues,
    brain::{AfterActivities, BrainSet, Roster},
    combat::OwnTactics,
    defs::Defs,
    save::SaveAppExt,
    senses::{Gaze, Memory, Perceiver, PerceiverDef},
    sim::{AddToStep, Pose, Simulation},
    walls::Walls,
};

/// Seconds between a hunter's checks of whether it should.
const INTERVAL: f32 = 0.25;
/// Metres above an enemy's feet from which its headroom is measured.
const ANKLE: f32 = 0.2;

/// On a hunter who is not standing upright.
#[derive(Component, Default, Serialize, Deserialize)]
pub(super) struct Crouching {
    /// From 0, upright, to 1.
    depth: f32,
    /// When it stands up, by [`Simulation::now`].
    until: f64,
}

pub(super) fn plugin(app: &mut App) {
    let systems = (decide, bend.run_if(any_with_component::<Crouching>)).chain();
    app.save_component::<Crouching>("npc_crouching")
        .add_to_step(BrainSet::Act, systems.after(AfterActivities));
}

fn decide(
    mut hunters: Query<(&Pose, &Perceiver, &Memory, Option<&OwnTactics>, Option<&mut Crouching>)>,
    (roster, walls): (Res<Roster>, Walls),
    (defs, sim): (Res<Defs>, Res<Simulation>),
    mut commands: Commands,
) {
    let lists = [
        roster.doing::<Attack>(),
        roster.doing::<Pursue>(),
        roster.doing::<LookRound>(),
        roster.doing::<Search>(),
    ];
    for &entity in lists.into_iter().flatten() {
        let Ok((pose, perceiver, memory, tactics, crouching)) = hunters.get_mut(entity) else {
            continue;
        };
        if !sim.every(INTERVAL, pose.id()) || tactics.is_some_and(OwnTactics::in_charge) {
            continue;
        }
        let (def, feet) = (defs.of::<PerceiverDef>().get(perceiver.def), pose.position());
        let is_blocked = |from: Vec3, to: Vec3| walls.solid_between(from, to).is_some();
        let is_wanted = memory.threat().is_some_and(|enemy| {
            let [standing, low] = [def.eye_height, def.crouched_eye_height].map(|it| feet + Vec3::Y * it);
            enemy.seen_at.is_some()
                && low.y < standing.y
                && enemy.position.distance(feet) < def.crouch_range
                && is_blocked(enemy.position + Vec3::Y * ANKLE, enemy.position + Vec3::Y * def.eye_height)
                // It does not duck behind something that it can see over.
                && (is_blocked(standing, enemy.aim) || !is_blocked(low, enemy.aim))
        });
        let until = sim.now() + f64::from(2.0 * INTERVAL);
        match crouching {
            _ if !is_wanted => {}
            Some(mut crouching) => crouching.until = until,
            None => _ = commands.entity(entity).try_insert(Crouching { depth: 0.0, until }),
        }
    }
}

fn bend(
    mut hunters: Query<(Entity, &Perceiver, &mut Crouching, &mut Gaze, Option<&mut AnimationCues>)>,
    (defs, sim): (Res<Defs>, Res<Simulation>),
    mut commands: Commands,
) {
    for (entity, perceiver, mut crouching, mut gaze, cues) in &mut hunters {
        let def = defs.of::<PerceiverDef>().get(perceiver.def);
        let step =
            sim.dt() / def.crouch_time * if sim.now() < crouching.until { 1.0 } else { -1.0 };
        crouching.depth = (crouching.depth + step).clamp(0.0, 1.0);
        gaze.offset.y = (def.crouched_eye_height - def.eye_height) * crouching.depth;
        cues.into_iter().for_each(|mut cues| cues.crouch = crouching.depth);
        if crouching.depth == 0.0 {
            commands.entity(entity).try_remove::<Crouching>();
        }
    }
}
