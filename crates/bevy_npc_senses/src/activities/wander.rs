//! Resting and strolling by turns, round its post.

use std::f32::consts::TAU;

use bevy::prelude::*;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::{Body, equip_with};
use crate::{
    brain::{BrainActivity, Doing, Next, Situation},
    defs::{Interval, def_kind},
    navigation::{NavAgent, Navigation},
    routine::Post,
    sim::{Pose, Simulation},
};

def_kind! {
    /// Rests and strolls by turns.
    pub struct WanderConfig in "Wander" {
        /// Metres a second.
        speed: f32 = 1.3 => 0.1..=100.0,
        /// Metres from its post that it strolls.
        radius: f32 = 5.0 => 0.0..=1000.0,
        /// Seconds that it rests between strolls.
        rest_time: (f32, f32) = (3.0, 6.0) => Interval(0.1..=3600.0),
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Wander {
    /// Seconds into the state at which its rest ends.
    rest_until: Option<f32>,
}

impl BrainActivity for Wander {
    type Config = WanderConfig;
    const FROM_DEF: &[(&str, &str)] = &[("speed", "walk_speed"), ("radius", "wander_radius")];

    fn equip(character: &mut EntityWorldMut) {
        equip_with::<Post>(character);
    }

    fn next(&self, config: &WanderConfig, me: &Situation) -> Next {
        Stroll::next(self.rest_until, config.radius, me)
    }
}

pub(super) fn wander(
    mut strollers: Doing<Wander, (Body, Option<&Post>)>,
    (navigation, sim): (Res<Navigation>, Res<Simulation>),
) {
    strollers.for_each(|doer, (mut body, post)| {
        let WanderConfig { speed, radius, rest_time } = *doer.config;
        let home = post.filter(|it| it.is_taken()).map_or(body.pose.position(), |it| it.position);
        if !body.is_rooted() {
            let (rest, walker) =
                ((&mut doer.work.rest_until, doer.elapsed), (body.pose, &mut body.agent));
            Stroll { home, radius, speed, rest_time }.step(rest, walker, &navigation, &sim);
        }
    });
}

/// Resting and strolling by turns, by numbers like those of `Wander`.
pub struct Stroll {
    /// What it strolls round.
    pub home: Vec3,
    /// Metres.
    pub radius: f32,
    /// Metres a second.
    pub speed: f32,
    /// Seconds.
    pub rest_time: (f32, f32),
}

impl Stroll {
    /// When [`Self::step`] next has anything to do.
    pub fn next(rest_until: Option<f32>, radius: f32, me: &Situation) -> Next {
        match rest_until {
            _ if me.agent.status().is_under_way() => Next::OnArrival,
            Some(until) if radius > 0.0 => Next::In(until - me.elapsed()),
            Some(_) => Next::In(f32::MAX),
            None => Next::EachTick,
        }
    }

    /// `rest_until` is in seconds, by the same clock as `elapsed`. True as a rest ends.
    pub fn step(
        &self,
        (rest_until, elapsed): (&mut Option<f32>, f32),
        (pose, agent): (&Pose, &mut Mut<NavAgent>),
        navigation: &Navigation,
        sim: &Simulation,
    ) -> bool {
        if agent.status().is_under_way() {
            return false;
        }
        let roll = |purpose| sim.rng(pose.id(), purpose).random::<f32>();
        let rest = || elapsed + self.rest_time.0.lerp(self.rest_time.1, roll("rest"));
        if elapsed < *rest_until.get_or_insert_with(rest) || self.radius <= 0.0 {
            return false;
        }
        *rest_until = None;
        agent.stop();
        agent.face(None);
        if let Some(mesh) = navigation.mesh_for(agent)
            && let Some(start) = navigation.footing(mesh, self.home)
        {
            let (way, distance) =
                (Vec2::from_angle(TAU * roll("way")), self.radius * roll("distance").sqrt());
            // Sliding keeps the goal on this side of every wall.
            let goal = mesh.slide(start, way * distance, &navigation.open_doors());
            agent.go_to(goal.position, self.speed);
        }
        true
    }
}
