//! Turns a game into one of stealth: dark, with evidence, panels, watchmen, civilians and coats.

use bevy::prelude::*;
use bevy_npc_senses::prelude::DoorState;
use rand::RngExt;
use rand_pcg::Pcg32;

use super::pick;
use crate::playtest::{Action, ActorKind, Area, Fitting, Plan};

pub(super) fn fall(plan: &mut Plan, rng: &mut Pcg32) {
    let end = plan.timeline.last().map_or(1.0, |(time, _)| time.max(1.0));
    let Plan { level, actors, timeline, .. } = plan;
    level.ambient = Some(pick(&[0.0, 0.2, 0.5], rng));
    for door in level.doors.iter_mut().filter(|door| door.state != DoorState::Open) {
        door.expected = rng.random_bool(0.7);
    }
    // Where anyone starts or stops there is clear ground, and headroom.
    let places = actors.iter().flat_map(|actor| actor.patrol.iter().skip(1).chain([&actor.at]));
    for (index, &place) in places.enumerate() {
        let (name, time) =
            (format!("fitting{index}"), (rng.random_range(0.5..end) * 10.0).floor() / 10.0);
        let fitting =
            |height| Fitting { name: name.clone(), at: place + Vec3::Y * height, ..default() };
        let is_tampered_with = rng.random_bool(0.4);
        match rng.random_range(0..10) {
            0..4 => {
                level.lamps.push(Fitting { expected: true, ..fitting(2.3) });
                timeline.extend(
                    is_tampered_with
                        .then_some((time, Action::SetLamp { name, lit: false, broken: false })),
                );
            }
            4..6 => {
                level.panels.push(fitting(1.2));
                let cut = Action::SetPanel { name, working: false };
                timeline.extend(is_tampered_with.then_some((time, cut)));
            }
            _ => {}
        }
    }
    for actor in actors.iter_mut() {
        match (actor.kind, actor.def.as_deref()) {
            (ActorKind::Guard, None) if rng.random_bool(0.3) => actor.kind = ActorKind::Civilian,
            (ActorKind::Guard, None) => {
                actor.def = Some(pick(&["watchman", "captain"], rng).into())
            }
            (ActorKind::Guard, Some("sword")) => actor.def = Some("swordsman".into()),
            (ActorKind::Player, _) if rng.random_bool(0.4) => {
                actor.disguise = Some(pick(&["guards", "household"], rng).into());
                let restricted_to = vec!["guards".into()];
                level.areas.push(Area {
                    center: actor.at,
                    size: Vec3::new(3.0, 2.0, 3.0),
                    restricted_to,
                    ..default()
                });
            }
            _ => {}
        }
    }
    for (_, action) in timeline.iter_mut() {
        if let Action::Kill { name } = action
            && rng.random_bool(0.5)
        {
            *action = Action::KnockOut { name: name.clone() };
        }
    }
}
