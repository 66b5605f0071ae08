//! Walking to the slot of a prop and staying there, or waiting nearby for one.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{ActivityMemory, Body, Stroll, equip_with};
use crate::{
    brain::{BrainActivity, Doing, Next, Situation},
    defs::{Interval, def_kind},
    navigation::Navigation,
    props::PropUser,
    routine::{Pacing, Post},
    sim::Simulation,
    talk::Talker,
};

def_kind! {
    /// Uses a prop that meets its need. With none free, it strolls near one.
    pub struct UsePropConfig in "UseProp" {
        /// Metres a second.
        speed: f32 = 1.3 => 0.1..=100.0,
        /// Metres from that one within which it strolls.
        waiting_radius: f32 = 4.0 => 0.0..=1000.0,
        /// Seconds that it stands between strolls.
        waiting_time: (f32, f32) = (3.0, 8.0) => Interval(0.1..=3600.0),
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct UseProp {
    /// Seconds into the state at which a wait ends.
    wait_until: Option<f32>,
    is_strolling: bool,
}

impl BrainActivity for UseProp {
    type Config = UsePropConfig;
    const FROM_DEF: &[(&str, &str)] = &[("speed", "walk_speed")];

    fn equip(character: &mut EntityWorldMut) {
        equip_with::<PropUser>(character);
    }

    fn next(&self, _: &UsePropConfig, _: &Situation) -> Next {
        Next::Endless
    }
}

pub(super) fn use_prop(
    mut users: Doing<UseProp, (Body, &PropUser, &ActivityMemory, Option<&Talker>)>,
    (navigation, sim): (Res<Navigation>, Res<Simulation>),
) {
    users.for_each(|doer, (mut body, user, memory, talker)| {
        let (work, speed) = (doer.work, doer.config.speed * memory.pace);
        let waits_at = user.waits_at().filter(|_| user.seat().is_none() && !body.is_rooted());
        if std::mem::replace(&mut work.is_strolling, waits_at.is_some()) != waits_at.is_some() {
            // One who has yet to get there sets off at once.
            work.wait_until = waits_at.map(|_| doer.elapsed);
        }
        if let Some(seat) = user.seat() {
            let post = Post { position: seat.ground(), facing: seat.facing };
            if !post.is_held(body.pose, &body.agent, speed) {
                post.hold(
                    body.pose,
                    &mut body.agent,
                    Pacing::new(&mut work.wait_until, doer.elapsed, speed),
                );
            }
        } else if let Some(home) = waits_at {
            let stroll = Stroll {
                home,
                radius: doer.config.waiting_radius,
                speed,
                rest_time: doer.config.waiting_time,
            };
            stroll.step(
                (&mut work.wait_until, doer.elapsed),
                (body.pose, &mut body.agent),
                &navigation,
                &sim,
            );
        } else if body.agent.goal().is_some() {
            body.agent.stop();
        }
        match talker.and_then(Talker::partner) {
            Some((_, face)) => body.gaze.look_at(face),
            None if body.gaze.is_aimed_ahead() => {}
            None => body.gaze.look_ahead(),
        }
    });
}
