//! Keeping near someone.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Body, BodyItem};
use crate::{
    authoring::{Locate, Locator},
    brain::{BrainActivity, Doing, Progress, Situation},
    defs::{DefName, def_kind},
    faction::{Relation, Relations},
    leader::Leader,
    machine::because,
    navigation::NavStatus,
    senses::Memory,
    sim::{Poses, Simulation},
};

/// Seconds between tries at a way that fell short.
const RETRY: f32 = 1.0;

def_kind! {
    /// Keeps near whoever has a name. Of an enemy it knows only what it has sensed.
    pub struct FollowConfig in "Follow" {
        /// The leader's `Name`, for one who has no `Leader` component.
        leader: DefName = "player".into(),
        /// Metres that it keeps from the leader.
        distance: f32 = 2.0 => 0.0..=1000.0,
        /// Metres a second. One with a `Leader` goes no faster than it needs to, to keep up.
        speed: f32 = 2.2 => 0.1..=100.0,
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Follow {
    is_lost: bool,
}

impl BrainActivity for Follow {
    type Config = FollowConfig;
    const FROM_DEF: &[(&str, &str)] = &[("speed", "investigate_speed")];

    fn progress(&self, _: &FollowConfig, _: &Situation) -> Progress {
        match self.is_lost {
            true => Progress::Failed(because("no_leader", "it does not know where its leader is")),
            false => Progress::Running,
        }
    }
}

pub(super) fn follow(
    mut followers: Doing<Follow, (Body, &Memory, Option<&Leader>)>,
    sim: Res<Simulation>,
    (mut locate, poses, relations): (Locate, Poses, Relations),
) {
    followers.for_each(|doer, (mut body, memory, leader)| {
        if matches!(body.agent.status(), NavStatus::Short | NavStatus::Failed(_))
            && sim.every(RETRY, body.pose.id())
        {
            body.agent.stop();
        }
        if let Some(leader) = leader {
            doer.work.is_lost = leader.whereabouts().is_none();
            return keep_up(&mut body, leader, doer.config);
        }
        let (me, name) = (body.pose.who().entity, Locator::from(doer.config.leader.as_str()));
        let place =
            locate.find(me, "Follow", &name).and_then(|it| match relations.between(me, it) {
                Some(Relation::Hostile) => memory.of(it).map(|known| known.position),
                _ => poses.of(it).map(|pose| pose.translation),
            });
        doer.work.is_lost = place.is_none();
        match place.filter(|_| !body.is_rooted()) {
            Some(place) => body.agent.go_near(place, doer.config.distance, doer.config.speed),
            None => body.agent.stop(),
        }
    });
}

fn keep_up(body: &mut BodyItem, leader: &Leader, config: &FollowConfig) {
    /// The slowest that it walks, in metres a second, and how much faster for each metre that it is behind.
    const PACE: (f32, f32) = (1.0, 0.8);
    let Some(seen) = leader.whereabouts().filter(|_| !body.is_rooted()) else {
        return body.agent.stop();
    };
    let behind = seen.position.distance(body.pose.position()) - config.distance;
    let speed = (seen.velocity.length() + behind * PACE.1).max(PACE.0).min(config.speed);
    match leader.next_mark(config.distance) {
        Some(mark) => body.agent.go_to(mark, speed),
        None => body.agent.go_up_to(seen.position, config.distance, speed),
    }
}
