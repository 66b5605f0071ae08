//! A mover for platforms, for a game that has none of its own.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::Platform;
use crate::{
    physics::Driven,
    sim::{SimId, Simulation},
};

/// Moves a [`Platform`] to and fro by the simulation's clock, or when it is [`Called`].
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(Component, Default)]
#[require(Platform, Driven)]
#[type_path = "bevy_npc_senses::navigation::platform"]
#[non_exhaustive]
pub struct Shuttle {
    /// Its translation at each end.
    pub stops: (Vec3, Vec3),
    /// Metres a second.
    pub speed: f32,
    /// Seconds for which it stands at each end.
    pub wait: f32,
}

impl Default for Shuttle {
    fn default() -> Self {
        Self::between(Vec3::ZERO, Vec3::ZERO)
    }
}

impl Shuttle {
    /// At 1 m a second, standing for 3 s at each end.
    pub fn between(first: Vec3, second: Vec3) -> Self {
        Self { stops: (first, second), speed: 1.0, wait: 3.0 }
    }

    /// Its translation at a time by [`Simulation::now`].
    pub fn at(&self, time: f64) -> Vec3 {
        let trip = f64::from(self.stops.0.distance(self.stops.1) / self.speed);
        let half = trip + f64::from(self.wait);
        let share = ((time % half - f64::from(self.wait)) / trip).clamp(0.0, 1.0) as f32;
        let share = if time % (2.0 * half) < half { share } else { 1.0 - share };
        self.stops.0.lerp(self.stops.1, if share.is_finite() { share } else { 0.0 })
    }
}

/// Has a [`Shuttle`] stand until someone calls it. It leaves once nobody has stepped on or off for
/// its `wait`. Agents call it themselves.
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(Shuttle, SimId)]
pub struct Called {
    /// Whether the stop that it is at, or has last left, is the second.
    #[reflect(ignore)]
    is_at_second: bool,
    /// Metres from that stop, and seconds for which it has stood there.
    #[reflect(ignore)]
    travelled: f32,
    #[reflect(ignore)]
    stood: f32,
    #[reflect(ignore)]
    wanted: [bool; 2],
}

impl Called {
    /// Calls it to stop 0 or 1, as a player's button does. If it is there, it waits afresh.
    pub fn call_to(&mut self, stop: usize) {
        self.wanted.get_mut(stop).into_iter().for_each(|wanted| *wanted = true);
    }

    /// The stop that it stands at, unless it is under way.
    pub fn stop(&self) -> Option<usize> {
        (self.travelled == 0.0).then_some(usize::from(self.is_at_second))
    }

    fn ends(&self, shuttle: &Shuttle) -> (Vec3, Vec3) {
        let (first, second) = shuttle.stops;
        if self.is_at_second { (second, first) } else { (first, second) }
    }
}

pub(super) fn answer_calls(mut lifts: Query<(&Shuttle, &mut Called)>, sim: Res<Simulation>) {
    for (shuttle, mut marked) in &mut lifts {
        let mut lift = marked.clone();
        if let Some(stop) = lift.stop() {
            let is_held = std::mem::take(&mut lift.wanted[stop]);
            lift.stood = if is_held { 0.0 } else { (lift.stood + sim.dt()).min(shuttle.wait) };
            if is_held || lift.stood < shuttle.wait || !lift.wanted[1 - stop] {
                marked.set_if_neq(lift);
                continue;
            }
        }
        let (from, to) = lift.ends(shuttle);
        lift.travelled += shuttle.speed.max(0.0) * sim.dt();
        if lift.travelled >= from.distance(to) {
            (lift.is_at_second, lift.travelled, lift.stood) = (!lift.is_at_second, 0.0, 0.0);
        }
        marked.set_if_neq(lift);
    }
}

pub(super) fn move_shuttles(
    mut shuttles: Query<(&Shuttle, Option<&Called>, &mut Transform)>,
    sim: Res<Simulation>,
) {
    for (shuttle, called, transform) in &mut shuttles {
        let place = match called.map(|it| (it.ends(shuttle), it.travelled)) {
            Some(((from, to), metres)) => from.move_towards(to, metres),
            None => shuttle.at(sim.now()),
        };
        transform.map_unchanged(|it| &mut it.translation).set_if_neq(place);
    }
}
