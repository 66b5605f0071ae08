//! The places to hold, and how the round ends.

use bevy::prelude::*;
use bevy_npc_senses::{cover::Gunman, prelude::*};

use super::{Officer, RaidDef, gunfire::Loot};
use crate::kit::{Round, Story};

/// A place that the officer secures by standing in it alone. A gunman takes it back the same way.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct Objective {
    /// Whether the police hold it.
    pub held: bool,
    /// From 0, the cartel's, to 1, the police's.
    pub progress: f32,
    /// Whether its supplies have been taken.
    pub searched: bool,
}

pub(super) fn secure(
    mut objectives: Query<(&Name, &Transform, &mut Objective)>,
    officer: Single<(&Pose, &mut Officer)>,
    gunmen: Query<&Pose, With<Gunman>>,
    (defs, time): (Res<Defs>, Res<Time>),
    mut story: ResMut<Story>,
) {
    let ((pose, mut officer), def) = (officer.into_inner(), RaidDef::of(&defs));
    for (name, place, mut objective) in objectives.iter_mut().sort::<&Name>() {
        let is_in = |pose: &Pose| {
            pose.is_up() && pose.position().distance(place.translation) < def.objective_radius
        };
        let push = f32::from(is_in(pose)) - f32::from(gunmen.iter().any(is_in));
        objective.progress =
            (objective.progress + push * time.delta_secs() / def.secure_time).clamp(0.0, 1.0);
        if objective.held && objective.progress == 0.0 {
            objective.held = false;
            story.tell(format!("The cartel takes back {name}."));
        } else if !objective.held && objective.progress == 1.0 {
            objective.held = true;
            story.tell(format!("The officer secures {name}."));
            if !std::mem::replace(&mut objective.searched, true) && officer.health > 0 {
                officer.health = (officer.health + def.first_aid).min(def.officer_health);
                officer.spare += def.found_rounds;
            }
        }
    }
}

pub(super) fn judge(
    officer: Single<&Officer>,
    gunmen: Query<(&Condition, Has<Loot>), With<Gunman>>,
    objectives: Query<&Objective>,
    mut round: ResMut<Round>,
) {
    let gunmen_left = gunmen.iter().any(|(condition, _)| condition.is_up());
    let rounds_left = officer.loaded + officer.spare > 0
        || gunmen.iter().any(|(_, has_loot)| has_loot)
        || objectives.iter().any(|objective| !objective.searched);
    if officer.health == 0 {
        round.lose("The officer is down.");
    } else if !gunmen_left && objectives.iter().all(|objective| objective.held) {
        round.win("No gunman is left, and the depot is secure.");
    } else if gunmen_left && !rounds_left {
        round.lose("There is not a round left in the depot.");
    }
}
