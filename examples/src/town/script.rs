//! The scripted thief. It sees the town through a day, robs the merchant by night, and leaves at dawn.

use bevy::prelude::*;
use bevy_npc_senses::prelude::*;

use super::{Purse, STRIKE, Thief, USE, WAIT, thief::Hands};
use crate::kit::{Intent, Layout, Player, Walk};

#[derive(Clone, Copy)]
enum Step {
    /// Walks to a marker, and looks its way for some seconds.
    Visit(&'static str, f32),
    Wait,
    Steal,
    Silence,
}

const PLAN: [(Step, &str); 14] = [
    (Step::Visit("player", 8.0), "Morning: the town goes to work"),
    (Step::Wait, ""),
    (Step::Visit("player", 6.0), "Noon at the market"),
    (Step::Visit("inn", 6.0), "The inn"),
    (Step::Visit("gate view", 0.0), "To the gate"),
    (Step::Wait, ""),
    (Step::Visit("gate view", 25.0), "The change of the watch"),
    (Step::Wait, ""),
    (Step::Visit("player", 5.0), "Night: only the watch is about"),
    (Step::Steal, "The merchant's house loads as the thief comes near"),
    (Step::Silence, "He saw it. He must not reach the watch"),
    (Step::Visit("gate view", 0.0), "Away, and the house is unloaded with him in it"),
    (Step::Wait, ""),
    (Step::Visit("way out", f32::MAX), "Out with the morning's carts"),
];

#[derive(Resource, Default)]
pub(super) struct Script {
    /// What it is up to.
    pub caption: &'static str,
    step: usize,
    walk: Walk,
    /// Seconds at this step's place.
    stood: f32,
}

pub(super) fn begin(mut commands: Commands) {
    commands.insert_resource(Script::default());
}

pub(super) fn play(
    thief: Single<(&Transform, &Player, &Thief)>,
    (people, purses, doors): (Query<(&Name, &Pose)>, Query<&Transform, With<Purse>>, Query<&Door>),
    (hands, paths): (Hands, Paths),
    (layout, time): (Res<Layout>, Res<Time>),
    (mut script, mut intent): (ResMut<Script>, ResMut<Intent>),
) {
    let (script, (body, player, thief)) = (&mut *script, *thief);
    let Some(&(step, caption)) = PLAN.get(script.step) else { return };
    let (feet, eye, place) =
        (body.translation, player.eye(), |name| layout.marker(name).map_or(Vec3::ZERO, |it| it.at));
    let merchant = people
        .iter()
        .find(|(name, pose)| name.as_str() == "merchant" && pose.is_up())
        .map(|it| it.1);
    let mut go_to = |goal: Vec3, intent: &mut Intent| {
        let has_arrived = script.walk.to(goal, feet, &paths, intent);
        script.walk.look_ahead(eye, intent);
        if hands.door().is_some_and(|it| doors.get(it).is_ok_and(|door| !door.is_open())) {
            intent.press(USE);
        }
        has_arrived
    };
    let is_done = match step {
        Step::Visit(name, seconds) => {
            if script.stood > 0.0 || go_to(place(name), &mut intent) {
                intent.look_at(eye, eye + layout.marker(name).map_or(Vec3::NEG_Z, |it| it.facing));
                script.stood += time.delta_secs();
            }
            script.stood > seconds
        }
        Step::Wait => {
            intent.press(WAIT);
            true
        }
        Step::Steal => {
            let purse = purses.iter().next().map(|it| it.translation.with_y(0.0));
            go_to(purse.unwrap_or(place("merchant's house")), &mut intent);
            if hands.purse().is_some() {
                intent.press(USE);
            }
            thief.has_purse
        }
        Step::Silence => {
            script.stood += time.delta_secs();
            if let Some(merchant) = merchant {
                intent.face((merchant.position() - feet).with_y(0.0));
                (intent.walk, intent.run) =
                    ((merchant.position() - feet).xz().normalize_or_zero(), true);
                if script.stood > 0.3 && hands.victim() == Some(merchant.who().entity) {
                    intent.press(STRIKE);
                }
            }
            merchant.is_none()
        }
    };
    script.caption = caption;
    if is_done {
        (script.step, script.stood) = (script.step + 1, 0.0);
    }
}
