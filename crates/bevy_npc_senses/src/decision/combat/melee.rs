//! Blows: each is wound up first, and those round one enemy take turns.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    senses::Known,
    sim::{Pose, Simulation},
};

/// A character has begun to wind up. The [`Strike`] follows, unless its fight ends first.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct WindUp {
    /// Who.
    pub attacker: Entity,
    /// At whom.
    pub target: Entity,
    /// Seconds until the blow.
    pub seconds: f32,
}

/// A character has struck. What the blow does is up to the game.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct Strike {
    /// Who struck.
    pub attacker: Entity,
    /// Who it was meant for.
    pub target: Entity,
    /// False if the target has got out of reach during the wind-up.
    pub lands: bool,
}

/// Strikes when its turn comes. A guard has one if its def is `melee`.
#[derive(Component, Clone, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(Pose)]
pub struct Melee {
    #[serde(skip)]
    #[reflect(ignore)]
    order: Option<Order>,
    #[reflect(ignore)]
    blow_at: Option<f64>,
    #[reflect(ignore)]
    ready_at: f64,
}

#[derive(Clone, Copy, Debug)]
struct Order {
    target: Entity,
    in_reach: bool,
    /// Metres.
    reach: f32,
    wind_up: f32,
    rest: f32,
}

impl Melee {
    /// Call it on each tick of a fight, in [`NpcStage::Decide`](crate::sim::NpcStage::Decide). A blow
    /// takes `wind_up` seconds, and the next starts `rest` seconds after it at the earliest.
    pub fn press(&mut self, enemy: &Known, in_reach: bool, wind_up: f32, rest: f32) {
        let reach = f32::MAX;
        self.order = enemy.entity().map(|target| Order { target, in_reach, reach, wind_up, rest });
    }

    /// After [`Self::press`]: the blow misses an enemy who is really more than this many metres away,
    /// wherever they were believed to be.
    pub fn limit_reach(&mut self, metres: f32) {
        self.order.iter_mut().for_each(|order| order.reach = metres);
    }

    /// Whether a blow is on its way.
    pub fn is_winding_up(&self) -> bool {
        self.blow_at.is_some()
    }
}

pub(super) fn take_turns(
    mut fighters: Query<(&Pose, &mut Melee)>,
    (targets, sim): (Query<&Pose>, Res<Simulation>),
    (mut wind_ups, mut strikes): (MessageWriter<WindUp>, MessageWriter<Strike>),
) {
    let mut engaged = Vec::new();
    for (pose, mut melee) in &mut fighters {
        let order = melee.bypass_change_detection().order.take();
        match order.and_then(|order| Some((order, targets.get(order.target).ok()?))) {
            Some((order, target)) => {
                let is_there = target.position().distance(pose.position()) <= order.reach;
                engaged.push((pose.who(), melee, (order, is_there)))
            }
            None if melee.is_winding_up() => melee.blow_at = None,
            None => {}
        }
    }
    // Those in mid-blow hold their turns. Of the rest, whoever has waited longest is next.
    engaged.sort_by_key(|(who, melee, _)| (!melee.is_winding_up(), melee.ready_at.to_bits(), *who));
    let mut under_attack = Vec::new();
    for (who, mut melee, (Order { target, in_reach, wind_up, rest, .. }, is_there)) in engaged {
        let attacker = who.entity;
        match melee.blow_at {
            Some(due) if sim.now() >= due => {
                (melee.blow_at, melee.ready_at) = (None, sim.now() + f64::from(rest));
                strikes.write(Strike { attacker, target, lands: in_reach && is_there });
            }
            Some(_) => {}
            None if in_reach && sim.now() >= melee.ready_at && !under_attack.contains(&target) => {
                melee.blow_at = Some(sim.now() + f64::from(wind_up));
                wind_ups.write(WindUp { attacker, target, seconds: wind_up });
            }
            None => continue,
        }
        under_attack.push(target);
    }
}
