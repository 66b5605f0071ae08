//! Going after an enemy that is out of sight.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{ActivityMemory, Body, BodyItem, attack::ENEMY_GONE, crouch::Crouching};
use crate::{
    brain::{BrainActivity, Doing, Progress, Situation},
    combat::{Actions, Calling},
    defs::{DefName, def_kind, named},
    faction::{Relation, Relations},
    interest::InterestDef,
    machine::because,
    senses::{Known, Memory},
    sim::{Neighbours, Simulation},
};

/// Metres from a place within which a guard who runs there looks ahead, and not at its own feet.
const UPON_IT: f32 = 2.0;
/// Degrees off its way within which it keeps its eyes on the place.
const AHEAD: f32 = 60.0;
/// Metres around the place in which allies who got there first take up room.
const HUDDLE: f32 = 4.0;

def_kind! {
    /// Runs to where the enemy was last known to be.
    pub struct PursueConfig in "Pursue" {
        /// Metres a second.
        speed: f32 = 4.0 => 0.1..=100.0,
        /// Seconds for which it stands and looks the way that an unseen hit came from.
        hit_look_time: f32 = 1.0 => 0.0..=600.0,
        /// Seconds without news of the enemy before it can be done.
        lose_time: f32 = 0.5 => 0.0..=600.0,
        /// Seconds for which it keeps to the chase in any case.
        steady_time: f32 = 1.0 => 0.0..=600.0,
        /// Seconds after which the walk is given up.
        walk_timeout: f32 = 90.0 => 1.0..=3600.0,
        /// The noise with which it tells allies of the enemy.
        call: Option<DefName> = Some("call".into()) => named::<InterestDef>(),
        /// Seconds between calls.
        call_interval: f32 = 3.0 => 0.1..=600.0,
    }
}

/// Runs to where it last knew the enemy to be.
#[derive(Default, Serialize, Deserialize)]
pub struct Pursue {
    /// Metres short of the enemy's place that it stops, to leave room for allies.
    pub room: f32,
}

impl BrainActivity for Pursue {
    type Config = PursueConfig;
    const FROM_DEF: &[(&str, &str)] = &[("speed", "run_speed")];

    fn progress(&self, config: &PursueConfig, me: &Situation) -> Progress {
        let Some(threat) = me.memory.threat() else { return Progress::Failed(ENEMY_GONE) };
        let gives_up = me.is_rooted() || me.elapsed() > config.walk_timeout;
        let walk_is_over = me.walk().is_over() || me.handed_over().is_none() && gives_up;
        let has_settled = me.elapsed() >= config.lose_time.max(config.steady_time)
            && me.sim.since(threat.time) >= config.lose_time;
        Progress::done_if(
            walk_is_over && !threat.visible && has_settled,
            because("enemy_not_there", "the enemy is not where it was last known"),
        )
    }
}

pub(super) fn pursue(
    mut pursuers: Doing<Pursue, (Body, &Memory, &mut ActivityMemory, Has<Crouching>)>,
    (neighbours, relations): (Res<Neighbours>, Relations),
    (actions, sim): (Res<Actions>, Res<Simulation>),
) {
    pursuers.for_all(|doer, (mut body, memory, mut own, is_crouching)| {
        let (config, Some(threat)) = (doer.config, memory.threat()) else { return };
        let calling = Calling::new(config.call, config.call_interval, config.lose_time);
        actions.call_out(body.pose, threat, calling, &mut own.next_call, &sim);
        if doer.handed_over.is_some() {
            return;
        }
        let is_turning_to_hit = doer.elapsed < config.hit_look_time
            && threat.has_hurt_within(config.hit_look_time, &sim);
        if is_crouching && threat.visible {
            // Another step may take it past the mouth of the vent.
            body.agent.stop();
            body.turn_to(threat.aim);
        } else if body.is_rooted() || is_turning_to_hit {
            body.turn_to(threat.aim);
        } else {
            // Were it to shrink again, two who overtake each other would stop and start by turns.
            let room = room_to_leave(&body, threat.position, &neighbours, &relations);
            // Where it knows only of trouble, somebody may be lying.
            let least = if threat.who.is_none() { 3.0 * body.agent.radius } else { 0.0 };
            doer.work.room = doer.work.room.max(room).max(least);
            body.agent.face(None);
            body.agent.go_near(threat.position, doer.work.room, config.speed);
            let way = (threat.position - body.pose.position()).xz();
            match way.length() > UPON_IT
                && way.angle_to(body.pose.facing().xz()).abs() < AHEAD.to_radians()
            {
                true => body.look_towards(threat.position),
                false => body.gaze.look_ahead(),
            }
        }
        if let Some(enemy) = in_view(memory).filter(|_| !is_turning_to_hit) {
            body.gaze.look_at(enemy.aim);
        }
    });
}

/// Metres short of a place that it stops, so that those who run there together do not pile up.
fn room_to_leave(
    body: &BodyItem,
    place: Vec3,
    neighbours: &Neighbours,
    relations: &Relations,
) -> f32 {
    let (me, distance) = (body.pose.who().entity, body.pose.position().distance(place));
    let ahead =
        (distance < HUDDLE).then(|| neighbours.within(place, distance)).into_iter().flatten();
    let allies = ahead.filter(|other| {
        other.who.entity != me
            && relations.between(me, other.who.entity) == Some(Relation::Friendly)
    });
    body.agent.radius * (1.0 + 4.0 * (allies.count() as f32).sqrt())
}

/// An enemy that it is still making out.
pub(super) fn in_view(memory: &Memory) -> Option<&Known> {
    let seen = memory.iter().filter(|known| known.visible && known.relation == Relation::Hostile);
    seen.max_by(|a, b| a.awareness.total_cmp(&b.awareness))
}
