//! Keeping near someone.

use serde::{Deserialize, Serialize};

use super::Body;
use crate::{
    authoring::{Locate, Locator},
    brain::{BrainActivity, Doing, Progress, Situation},
    defs::{DefName, def_kind},
    faction::{Relation, Relations},
    machine::because,
    senses::Memory,
    sim::Poses,
};

def_kind! {
    /// Keeps near whoever has a name. Of an enemy it knows only what it has sensed.
    pub struct FollowConfig in "Follow" {
        /// The leader's `Name`.
        leader: DefName = "player".into(),
        /// Metres that it keeps from the leader.
        distance: f32 = 2.0 => 0.0..=1000.0,
        /// Metres a second.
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
    mut followers: Doing<Follow, (Body, &Memory)>,
    (mut locate, poses, relations): (Locate, Poses, Relations),
) {
    followers.for_each(|doer, (mut body, memory)| {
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
