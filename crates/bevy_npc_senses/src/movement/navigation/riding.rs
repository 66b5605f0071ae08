//! Agents on platforms: getting on, being carried, and getting off.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    Crossing, LinkMover, Motion, NavAgent, NavFailure, NavSettings, NavStatus, Paths,
    baking::Baking,
    platform::{Deck, Decks},
    walk::{InTransit, put, turn},
};
use crate::sim::{Neighbours, Pose, Poses, Simulation};

/// Metres above and below a deck within which feet are on it, and a landing is level with it.
const STEP: f32 = 0.35;
/// Metres a tick below which a deck stands still.
const STILL: f32 = 1e-3;
/// Seconds for which a deck that is no platform must stand before it is baked again.
const PARKED: f32 = 0.5;
/// Seconds between a rider's looks for a way off.
const LOOK_INTERVAL: f32 = 0.25;
/// Metres a second at which one with no order goes on with a crossing.
const AMBLE: f32 = 1.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Ride {
    /// After a load it is found again by its place.
    #[serde(skip)]
    deck: Option<Entity>,
    /// Its feet, in the deck's frame.
    local: Vec3,
    pub boarded_at: Vec3,
    /// Seconds for which the deck has stood still.
    stood: f32,
    /// Seconds for which it has looked for a way off.
    looked: f32,
}

impl Ride {
    fn on(deck: &Deck, local: Vec3, feet: Vec3) -> Option<Box<Self>> {
        let (local, deck) = (local.with_y(deck.top.y), Some(deck.entity));
        Some(Box::new(Self { deck, local, boarded_at: feet, stood: 0.0, looked: 0.0 }))
    }
}

/// The decks that are left as they were baked, as they are under way with someone on them.
#[derive(Resource, Default)]
pub(super) struct Laden(pub Vec<Entity>);

fn is_on(offset: Vec3) -> bool {
    offset.xz() == Vec2::ZERO && offset.y.abs() <= STEP
}

/// Keeps riders on their decks. It also runs before each frame is drawn, for decks that the game
/// moves once a frame.
pub(super) fn carry(
    mut agents: Query<(Entity, &Pose, &mut NavAgent)>,
    mut transforms: ParamSet<(Poses, Query<&mut Transform>)>,
    (decks, settings): (Res<Decks>, Res<NavSettings>),
) {
    for (entity, pose, mut agent) in agents.iter_mut().filter(|(.., agent)| agent.ride.is_some()) {
        let (agent, poses) = (&mut *agent, transforms.p0());
        let (Some(ride), Some(world)) = (&mut agent.ride, poses.of(entity)) else { continue };
        let feet = pose.feet_under(world.translation);
        let spot = |deck: Entity| Some(poses.of(deck)?.to_isometry() * ride.local);
        let is_under = |deck: &Entity| spot(*deck).is_some_and(|it| it.distance(feet) < STEP);
        let deck = ride.deck.or_else(|| decks.0.iter().map(|deck| deck.entity).find(is_under));
        let was_moved = agent.expected.distance(feet) > settings.snap_sideways;
        let Some(spot) = deck.and_then(spot).filter(|_| !was_moved) else {
            agent.get_off();
            continue;
        };
        ride.deck = deck;
        if agent.motion != Motion::Game
            && spot != agent.expected
            && let Ok(mut transform) = transforms.p1().get_mut(entity)
        {
            put(&mut transform, pose, (feet, spot));
            agent.expected = spot;
        }
    }
}

/// Takes on whoever has been put on a platform, or stands on a deck that starts to move.
pub(super) fn board(
    mut agents: Query<(&Pose, &mut NavAgent)>,
    (decks, neighbours): (Res<Decks>, Res<Neighbours>),
    mut laden: ResMut<Laden>,
) {
    laden.0.clear();
    for deck in decks.0.iter().filter(|deck| deck.is_platform || deck.has_moved()) {
        for near in neighbours.within(deck.before * deck.top, deck.half.length()) {
            let Ok((_, mut agent)) = agents.get_mut(near.who.entity) else { continue };
            let local = Deck::local(deck.before, near.position);
            let is_new = agent.walker.is_none() || agent.expected.distance(near.position) > 1.0;
            let offset = deck.offset_of(local);
            // One that sinks away leaves them standing on whatever ground is there.
            let is_lifted = deck.has_moved() && offset.y < STEP / 4.0;
            if agent.ride.is_none() && !agent.is_on_link() && is_on(offset) && (is_new || is_lifted)
            {
                (agent.ride, agent.expected) =
                    (Ride::on(deck, local, near.position), near.position);
            }
        }
    }
    let rides = agents.iter().filter_map(|(_, agent)| agent.ride.as_ref());
    laden.0.extend(rides.filter(|ride| ride.stood < PARKED).filter_map(|ride| ride.deck));
}

pub(super) fn ride(
    in_transit: Res<InTransit>,
    mut bodies: Query<(&Pose, &mut NavAgent, &mut Transform)>,
    (decks, baking, sim): (Res<Decks>, Res<Baking>, Res<Simulation>),
    paths: Paths,
) {
    let deck_of = |agent: &NavAgent| agent.ride.as_ref()?.deck;
    let mut taken: Vec<_> =
        bodies.iter_many(&in_transit.0).filter_map(|it| deck_of(it.1)).collect();
    for &entity in &in_transit.0 {
        let Ok((pose, agent, mut transform)) = bodies.get_mut(entity) else { continue };
        let agent = agent.into_inner();
        let speed = agent.order.map_or(AMBLE, |order| order.speed.max(AMBLE));
        let stride = if pose.is_active() { speed * sim.dt() } else { 0.0 };
        let mut rider = Rider { agent, pose, paths: &paths, sim: &sim, stride };
        let (from, to) = match deck_of(rider.agent).map(|deck| decks.of(deck)) {
            Some(Some(deck)) => rider.on_deck(deck, &baking),
            Some(None) => {
                rider.agent.get_off();
                continue;
            }
            None if rider.agent.is_by_platform() => rider.on_landing(&decks, &mut taken),
            None => continue,
        };
        agent.velocity = (to - from) / sim.dt();
        agent.expected = to;
        if agent.motion != Motion::Game && to != pose.position() {
            put(&mut transform, pose, (pose.position(), to));
        }
        if let Some(way) = agent.velocity.xz().try_normalize().filter(|_| agent.facing.is_none()) {
            turn(&mut transform, pose, way, agent.turn_speed.to_radians() * sim.dt());
        }
        if agent.ride.is_some() || agent.is_by_platform() {
            agent.walker.iter_mut().for_each(|walker| walker.carry_to(to));
        }
    }
}

struct Rider<'a, 'w, 's> {
    agent: &'a mut NavAgent,
    pose: &'a Pose,
    paths: &'a Paths<'w, 's>,
    sim: &'a Simulation,
    /// Metres that it may walk on this tick.
    stride: f32,
}

impl Rider<'_, '_, '_> {
    /// Waits for a deck and steps onto it, or walks from it to the far end. Gives its step.
    fn on_landing(&mut self, decks: &Decks, taken: &mut Vec<Entity>) -> (Vec3, Vec3) {
        let (feet, settings) = (self.pose.position(), self.paths.settings());
        let is_called_off = self.agent.order.is_none() || self.agent.waiting.is_some();
        let Some(crossing) = &mut self.agent.crossing else { return (feet, feet) };
        if crossing.has_ridden {
            let to = feet.move_towards(crossing.to, self.stride);
            if to.xz().distance(crossing.to.xz()) < self.stride {
                self.agent.get_off();
            }
            return (feet, to);
        }
        let beside = |deck: &&Deck| deck.is_platform && is_beside(deck, crossing.from, settings);
        let deck = decks.0.iter().filter(beside).find(|deck| !taken.contains(&deck.entity));
        let is_late = crossing.elapsed > settings.link_timeout;
        let from = crossing.from;
        let Some(deck) = deck.filter(|it| has_stopped(crossing, it, from) && !is_called_off) else {
            if feet.xz().distance(from.xz()) < STEP && (is_called_off || is_late) {
                self.agent.get_off();
                if is_late {
                    self.agent.end(NavStatus::Failed(NavFailure::Stuck));
                }
            }
            return (feet, feet.move_towards(from, self.stride));
        };
        taken.push(deck.entity);
        let to = feet.move_towards(deck.place * deck.top, self.stride);
        if is_on(deck.offset_to(to)) {
            (crossing.has_ridden, crossing.berth) = (true, None);
            self.agent.ride = Ride::on(deck, Deck::local(deck.place, to), to);
        }
        (feet, to)
    }

    /// Stands, walks about the deck, or steps off. Gives its step.
    fn on_deck(&mut self, deck: &Deck, baking: &Baking) -> (Vec3, Vec3) {
        let (dt, settings) = (self.sim.dt(), self.paths.settings());
        let goal = self.aim(deck);
        let is_game_moved = self.agent.motion == Motion::Game;
        let Some(ride) = &mut self.agent.ride else {
            return (self.pose.position(), self.pose.position());
        };
        if is_game_moved {
            ride.local = Deck::local(deck.place, self.pose.position());
        }
        ride.stood = if deck.has_moved() { 0.0 } else { ride.stood + dt };
        let from = deck.place * ride.local;
        if let Some(goal) = goal {
            ride.local = ride
                .local
                .move_towards(Deck::local(deck.place, goal).with_y(ride.local.y), self.stride);
        }
        let (to, offset) = (deck.place * ride.local, deck.offset_of(ride.local));
        let is_baked =
            !deck.is_platform && ride.stood > PARKED + 2.0 * dt && !baking.is_outdated_at(to);
        if is_baked || offset.length() > settings.snap_sideways {
            self.agent.get_off();
        } else if !is_on(offset) && self.agent.crossing.is_some() {
            self.agent.ride = None;
        }
        (from, to)
    }

    /// The point of the world that it walks towards, if any.
    fn aim(&mut self, deck: &Deck) -> Option<Vec3> {
        let (settings, feet) = (self.paths.settings(), self.pose.position());
        if let Some(crossing) = &mut self.agent.crossing {
            let to = crossing.to;
            let is_there = has_stopped(crossing, deck, to) && is_beside(deck, to, settings);
            if is_there && feet.xz().distance(to.xz()) < self.stride {
                self.agent.get_off();
            } else if crossing.elapsed > 2.0 * settings.link_timeout {
                self.agent.leave_link();
            }
            return Some(if is_there { to } else { deck.place * deck.top });
        }
        let order =
            self.agent.order.filter(|_| !self.agent.status.is_over() && self.stride > 0.0)?;
        if is_on(deck.offset_to(order.goal)) {
            if feet.xz().distance(order.goal.xz()) <= order.within + self.stride {
                self.agent.end(NavStatus::Arrived);
            }
            return Some(order.goal);
        }
        let ride = self.agent.ride.as_mut()?;
        ride.looked += self.sim.dt();
        if ride.looked > settings.link_timeout {
            ride.looked = 0.0;
            self.agent.end(NavStatus::Failed(NavFailure::NoRoute));
        } else if deck.is_platform
            && ride.stood > 0.0
            && self.sim.every(LOOK_INTERVAL, self.pose.id())
        {
            let exit = self.way_off(deck, order.goal)?;
            self.agent.crossing =
                Some(Box::new(Crossing { has_ridden: true, ..Crossing::new(feet, exit, None) }));
        }
        None
    }

    /// The nearest ground beside the deck from which it can walk to its goal without another ride.
    fn way_off(&self, deck: &Deck, goal: Vec3) -> Option<Vec3> {
        let (navigation, settings) = (self.paths.navigation(), self.paths.settings());
        let mesh = navigation.mesh_for(self.agent)?;
        let goal = self.paths.standing_place(mesh, goal, None)?;
        let rim = [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z].map(|way| {
            deck.place * (deck.top + way * (deck.half.extend(0.0).xzy() + 2.0 * self.agent.radius))
        });
        let landings =
            rim.into_iter().filter_map(|it| mesh.locate(it, 2.0 * self.agent.radius, STEP));
        let is_ride = |link| {
            navigation.link_note(link).is_some_and(|it| it.kind.mover == LinkMover::Platform)
        };
        let knee = Vec3::Y * (STEP + 0.05);
        let walks = landings.filter_map(|place| {
            let is_open = self
                .paths
                .walls()
                .solid_between(self.pose.position() + knee, place.position + knee)
                .is_none();
            let path = (is_open && is_beside(deck, place.position, settings))
                .then(|| self.paths.between(mesh, self.agent, place, goal))?;
            (path.complete && !path.links().next().is_some_and(is_ride))
                .then_some((path.cost, place.position))
        });
        walks.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, exit)| exit)
    }
}

fn is_beside(deck: &Deck, landing: Vec3, settings: &NavSettings) -> bool {
    let offset = deck.offset_to(landing);
    offset.y.abs() <= STEP && offset.xz().length() <= settings.platform_reach
}

/// Whether the deck lies beside a landing just as it did on the last tick.
fn has_stopped(crossing: &mut Crossing, deck: &Deck, landing: Vec3) -> bool {
    let berth = Deck::local(deck.place, landing);
    crossing.berth.replace(berth).is_some_and(|before| before.distance(berth) < STILL)
}

impl NavAgent {
    fn is_by_platform(&self) -> bool {
        self.crossing.as_ref().is_some_and(|it| it.link().mover == LinkMover::Platform)
            && (self.walker.as_ref().is_some_and(|it| it.on_link().is_some())
                || self.crossing.as_ref().is_some_and(|it| it.note.is_none()))
    }

    /// It finds its footing on the next tick, and plans afresh.
    fn leave_link(&mut self) {
        self.crossing.take_if(|crossing| crossing.note.is_none());
        (self.walker, self.has_stood) = (None, false);
    }

    fn get_off(&mut self) {
        self.ride = None;
        self.leave_link();
    }
}
