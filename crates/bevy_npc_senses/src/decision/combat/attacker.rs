//! Walks each attacker to a place of its own, and keeps it there while that serves.

use std::sync::LazyLock;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::attack_positions::{AttackGround, claim};
use crate::{
    defs::{DefName, Defs},
    navigation::{Motion, NavAgent, NavStatus},
    places::{Claims, Duties, Places, Use},
    senses::{Eye, Known, Memory, Perceiver, PerceiverDef},
    sim::{LowDetail, Pose, Simulation, Who},
};

/// How attackers choose where to stand.
#[derive(Resource, Clone, Debug, Reflect)]
#[reflect(Resource)]
#[non_exhaustive]
pub struct AttackSettings {
    /// Seconds between an attacker's checks that its place still serves.
    pub check_interval: f32,
    /// Seconds for which an ally may be in its line before it moves.
    pub patience: f32,
    /// Seconds after finding no place until it looks again, and for which it puts up with being held
    /// up on its way to one.
    pub retry_time: f32,
    /// Metres of air that it keeps between its body and another attacker's.
    pub spacing: f32,
    /// Metres farther than the straight way that it will walk to a place.
    pub detour: f32,
    /// Metres from the enemy that it keeps on its way round to the other side.
    pub berth: f32,
    /// Places chosen in a tick. Each choice is some rays, and at most one flood of the navmesh.
    pub choices_per_tick: usize,
}

impl Default for AttackSettings {
    fn default() -> Self {
        Self {
            check_interval: 0.25,
            patience: 0.5,
            retry_time: 1.0,
            spacing: 0.3,
            detour: 30.0,
            berth: 2.0,
            choices_per_tick: 8,
        }
    }
}

/// From where a character attacks.
#[derive(Clone, Copy, Debug)]
pub struct Reach {
    pub(super) nearest: f32,
    pub(super) farthest: f32,
    pub(super) speed: f32,
    pub(super) place: DefName,
}

impl Reach {
    /// From up to `farthest` metres. For a clear line it comes as close as `nearest`, or closer if
    /// that is out of range. It walks at `speed` metres a second.
    pub fn new(nearest: f32, farthest: f32, speed: f32) -> Self {
        static USUAL: LazyLock<DefName> = LazyLock::new(|| "attack_position".into());
        Self { nearest, farthest, speed, place: *USUAL }
    }

    /// Chooses its place by the [`PlaceDef`](crate::places::PlaceDef) of this name.
    pub fn with_place(self, place: DefName) -> Self {
        Self { place, ..self }
    }
}

/// Finds a character a place to attack from: in range, with a clear line, and out of its allies'.
/// With none to be had, it stays where it can see the enemy.
#[derive(Component, Clone, Debug, Default, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(NavAgent, Perceiver)]
pub struct Attacker {
    #[serde(skip)]
    #[reflect(ignore)]
    order: Option<Order>,
    place: Option<Vec3>,
    next_check: f64,
    /// The last few places in this fight that it set out for and could not get to.
    #[serde(default)]
    #[reflect(default)]
    balked: Vec<Vec3>,
    /// Since when an ally has been in its line, or it has stood still on its way.
    masked_since: Option<f64>,
    is_thwarted: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Order {
    enemy: Option<Entity>,
    pub feet: Vec3,
    pub aim: Vec3,
    pub velocity: Vec3,
    pub reach: Reach,
}

impl Attacker {
    /// Takes charge of the character's walk for this tick. Call it on each tick of a fight, in
    /// [`NpcStage::Decide`](crate::sim::NpcStage::Decide). Turning and firing are the caller's.
    pub fn engage(&mut self, enemy: &Known, reach: Reach) {
        let velocity = if enemy.visible { enemy.velocity } else { Vec3::ZERO };
        self.order = Some(Order {
            enemy: enemy.entity(),
            feet: enemy.position,
            aim: enemy.aim,
            velocity,
            reach,
        });
    }

    /// The place that it holds, or is walking to.
    pub fn place(&self) -> Option<Vec3> {
        self.place
    }
}

pub(super) fn take_places(
    mut attackers: Query<
        (&Pose, &Eye, &Perceiver, &mut Attacker, &mut NavAgent, &mut Memory),
        Without<LowDetail>,
    >,
    duties: Query<Duties>,
    (places, mut claims): (Places, ResMut<Claims>),
    (settings, defs, sim): (Res<AttackSettings>, Res<Defs>, Res<Simulation>),
    mut engaged: Local<Vec<(u64, Who, Order)>>,
) {
    let mut held = Vec::new();
    let fighting = attackers.iter_mut().filter(|it| it.3.order.is_some() || it.3.next_check > 0.0);
    for (pose, _, _, mut attacker, agent, _) in fighting {
        match attacker.order {
            Some(order) => {
                attacker.bypass_change_detection().order = None;
                engaged.push((attacker.next_check.to_bits(), pose.who(), order));
                held.extend(attacker.place.map(|place| claim(pose, &agent, place, &order)));
            }
            None => *attacker = Attacker::default(),
        }
    }
    claims.list(Use::Attack, held);
    // Whoever has waited longest chooses first.
    engaged.sort_unstable_by_key(|(due, who, _)| (*due, *who));
    let mut choices = settings.choices_per_tick.max(1);
    for (_, who, order) in engaged.drain(..) {
        let Ok((pose, eye, perceiver, mut attacker, mut agent, mut memory)) =
            attackers.get_mut(who.entity)
        else {
            continue;
        };
        let room = AttackGround {
            pose,
            agent: &agent,
            duties: duties.get(who.entity).unwrap_or_default(),
            order,
            eye_height: eye.position().y - pose.position().y,
            steepest: defs.of::<PerceiverDef>().get(perceiver.def).head_pitch.to_radians().tan(),
            claims: &claims,
            places: &places,
            settings: &settings,
        };
        let before = attacker.place;
        if sim.now() >= attacker.next_check {
            attacker.review(&room, &mut choices, &sim);
            if let Some(enemy) = order.enemy.filter(|_| attacker.is_thwarted) {
                memory.pass_over(enemy, attacker.next_check + f64::from(settings.retry_time));
            }
        }
        let (step, elbow_room) = (attacker.next_step(&room), room.elbow_room());
        if attacker.place != before {
            claims.replace(
                Use::Attack,
                who,
                attacker.place.map(|place| claim(pose, &agent, place, &order)),
            );
        }
        agent.keep_away_from(order.feet, elbow_room);
        match step {
            Some((goal, within)) => agent.go_near(goal, within, order.reach.speed),
            None => agent.stop(),
        }
    }
}

impl Attacker {
    fn review(&mut self, room: &AttackGround, choices: &mut usize, sim: &Simulation) {
        let (here, settings) = (room.pose.position(), room.settings);
        let is_walking = room.agent.status().is_under_way();
        let is_under_way = is_walking && self.place.is_some() || self.is_going_round(room);
        let place = self.place.filter(|_| is_under_way).unwrap_or(here);
        let serves = room.agent.motion == Motion::Rooted
            || room.serves(place) && (self.place.is_some() || room.may_stay());
        let is_hindered =
            if is_under_way { room.is_held_up() } else { serves && room.is_masked(place) };
        self.masked_since = is_hindered.then(|| self.masked_since.unwrap_or(sim.now()));
        let patience = if is_under_way { settings.retry_time } else { settings.patience };
        let is_fed_up = self.masked_since.is_some_and(|since| sim.since(since) >= patience);
        if is_fed_up || !is_under_way {
            self.note_balk(room);
        }
        if is_fed_up && is_under_way && room.serves(here) && !room.is_masked(here) {
            // It cannot get by, and can attack from here.
            (self.place, self.masked_since, self.is_thwarted) = (Some(here), None, false);
        } else if serves && (!is_fed_up || room.agent.motion == Motion::Rooted) {
            (self.place, self.is_thwarted) = (Some(place), false);
        } else if *choices > 0 {
            *choices -= 1;
            self.place = room.best_place(&self.balked);
            if self.place.is_none() {
                self.balked.clear();
            }
            (self.masked_since, self.is_thwarted) = (None, self.place.is_none());
        } else {
            return;
        }
        let wait = if self.is_thwarted { settings.retry_time } else { settings.check_interval };
        self.next_check = sim.now() + f64::from(wait);
    }

    /// Its walk is at an end. If that is short of its place, it will not choose the same again.
    fn note_balk(&mut self, room: &AttackGround) {
        const REMEMBERED: usize = 4;
        let is_missed = |place: &Vec3| place.distance(room.pose.position()) > room.agent.radius;
        if let Some(place) = self.place.filter(is_missed).filter(|_| room.agent.goal().is_some()) {
            self.balked.insert(0, place);
            self.balked.truncate(REMEMBERED);
        }
    }

    /// Whether it has only got to a corner of its way round the enemy.
    fn is_going_round(&self, room: &AttackGround) -> bool {
        let is_short = self
            .place
            .zip(room.agent.goal())
            .is_some_and(|(place, goal)| place.distance(goal) > room.agent.radius);
        is_short && room.agent.status() == NavStatus::Arrived
    }

    /// Where to walk to, and how near.
    fn next_step(&self, room: &AttackGround) -> Option<(Vec3, f32)> {
        let (here, Order { feet, reach, .. }) = (room.pose.position(), room.order);
        let is_standing = room.agent.goal().is_none() || room.agent.status().is_over();
        match self.place {
            Some(place) if is_standing && place.distance(here) < room.agent.radius => None,
            Some(place) => Some((room.way_round(place).unwrap_or(place), 0.0)),
            // Its turn to choose has not come.
            None if !self.is_thwarted => {
                (here.distance(feet) > reach.farthest).then_some((feet, reach.farthest))
            }
            None => room.waiting_place().map(|place| (place, 0.0)),
        }
    }
}
