//! Agents who use platforms: calling one, getting on, and getting off.

use bevy::prelude::*;

use super::{
    Called, Crossing, LinkMover, Motion, NavAgent, NavFailure, NavStatus, Paths,
    baking::Baking,
    boarding::{PARKED, Ride},
    link::LinkNote,
    platform::{Deck, Decks, STEP, is_on},
    seats::{Other, free_seat, headway, step_among},
    walk::{InTransit, put, turn},
};
use crate::sim::{Neighbours, Pose, Simulation};

/// Metres a tick below which a deck stands still.
const STILL: f32 = 1e-3;
/// Seconds between a rider's looks for a way off.
const LOOK_INTERVAL: f32 = 0.25;
/// Metres a second at which one with no order goes on with a crossing.
pub(crate) const AMBLE: f32 = 1.0;
/// Metres within which one who is on foot may be in a rider's way.
const NEAR: f32 = 2.0;

/// An agent wants a lift at a landing: as it starts to wait there, and for the far end as it gets on.
/// A game that moves its own lifts answers it. A [`Called`] shuttle needs no help.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
#[doc(alias = "elevator")]
pub struct LiftCalled {
    /// The agent.
    pub by: Entity,
    /// The entity with the [`NavLink`](super::NavLink).
    pub link: Option<Entity>,
    /// The end of that link that the lift is wanted at.
    pub landing: Vec3,
}

impl LiftCalled {
    pub(super) fn new(by: Entity, note: &LinkNote, landing: Vec3) -> Self {
        Self { by, link: note.who.map(|who| who.entity), landing }
    }
}

type Agents<'w, 's> = Query<'w, 's, (&'static Pose, &'static mut NavAgent, &'static mut Transform)>;

pub(super) fn ride(
    mut agents: Agents,
    mut lifts: Query<&mut Called>,
    (in_transit, neighbours, decks): (Res<InTransit>, Res<Neighbours>, Res<Decks>),
    (baking, sim, paths): (Res<Baking>, Res<Simulation>, Paths),
    mut calls: MessageWriter<LiftCalled>,
) {
    for &entity in &in_transit.0 {
        let Ok((pose, agent, _)) = agents.get(entity) else { continue };
        if agent.ride.is_none() && !agent.is_by_platform() {
            continue;
        }
        let is_busy = pose.is_active() && (agent.crossing.is_some() || agent.status.is_under_way());
        let others = match is_busy {
            true => others_round(pose, &agents, &in_transit, &neighbours, &decks, &paths),
            false => Vec::new(),
        };
        let Ok((pose, agent, mut transform)) = agents.get_mut(entity) else { continue };
        let agent = agent.into_inner();
        let speed = agent.order.map_or(AMBLE, |order| order.speed.max(AMBLE));
        let stride = if pose.is_active() { speed * sim.dt() } else { 0.0 };
        let deck = agent.ride.as_ref().and_then(|ride| ride.deck);
        let mut rider =
            Rider { agent, pose, others: &others, paths: &paths, sim: &sim, stride, wants: None };
        let (from, to) = match deck.map(|deck| decks.of(deck)) {
            Some(Some(deck)) => rider.on_deck(deck, &baking),
            Some(None) => {
                agent.get_off();
                agent.let_go();
                continue;
            }
            None if rider.agent.is_by_platform() => rider.on_landing(&decks, &mut calls),
            None => continue,
        };
        if let Some(wanted) = rider.wants.filter(|_| pose.is_active()) {
            press_buttons(wanted, &decks, &mut lifts, &paths);
        }
        agent.velocity = (to - from) / sim.dt();
        agent.expected = to;
        if agent.motion != Motion::Game && to != pose.position() {
            put(&mut transform, pose, (pose.position(), to));
        }
        if let Some(way) = (to - from).xz().try_normalize().filter(|_| agent.facing.is_none()) {
            turn(&mut transform, pose, way, agent.turn_speed.to_radians() * sim.dt());
        }
        // On a link, the game moves it past all that it would collide with, the deck included.
        if agent.motion == Motion::Game && agent.is_on_link() {
            agent.velocity = (to - pose.position()).clamp_length_max(STEP) / sim.dt();
        }
        if agent.ride.is_some() || agent.is_by_platform() {
            agent.walker.iter_mut().for_each(|walker| walker.carry_to(to));
        }
    }
}

/// Those on its level who are on platforms too, or near it, in order of id.
fn others_round(
    me: &Pose,
    agents: &Agents,
    in_transit: &InTransit,
    neighbours: &Neighbours,
    decks: &Decks,
    paths: &Paths,
) -> Vec<Other> {
    let near = neighbours.within(me.position(), NEAR).map(|it| it.who.entity);
    let mut all: Vec<_> = agents.iter_many(near.chain(in_transit.0.iter().copied())).collect();
    all.retain(|(pose, agent, _)| {
        pose.id() != me.id() && (pose.position().y - me.position().y).abs() < agent.height / 2.0
    });
    all.sort_unstable_by_key(|(pose, ..)| pose.id());
    all.dedup_by_key(|(pose, ..)| pose.id());
    let describe = |(pose, agent, _): (&Pose, &NavAgent, &Transform)| {
        let crossing = agent.crossing.as_deref().filter(|_| pose.is_active());
        let deck = match &agent.ride {
            Some(ride) => ride.deck.and_then(|deck| decks.of(deck)),
            None => crossing.and_then(|it| decks.at(it.from, paths.settings())),
        };
        let seat = crossing.zip(deck).and_then(|(it, deck)| Some(deck.place * it.seat?));
        Other {
            feet: agent.expected,
            seat: seat.unwrap_or(agent.expected),
            radius: agent.radius,
            is_up: pose.is_up(),
            exit: crossing.filter(|it| it.has_ridden).map(|it| (it.to, pose.id() < me.id())),
        }
    };
    all.into_iter().map(describe).collect()
}

/// Where a rider wants a lift.
#[derive(Clone, Copy)]
enum Wanted {
    At(Vec3),
    /// This platform, at whichever stop it is not at.
    Elsewhere(Entity),
}

fn press_buttons(wanted: Wanted, decks: &Decks, lifts: &mut Query<&mut Called>, paths: &Paths) {
    for (deck, ways) in decks.0.iter().filter_map(|deck| Some((deck, deck.to_stops?))) {
        let Ok(mut lift) = lifts.get_mut(deck.root) else { continue };
        let stop = match wanted {
            Wanted::At(landing) => {
                ways.iter().position(|way| deck.is_beside(landing - way, paths.settings()))
            }
            Wanted::Elsewhere(root) => lift.stop().filter(|_| root == deck.root).map(|it| 1 - it),
        };
        stop.into_iter().for_each(|stop| lift.call_to(stop));
    }
}

struct Rider<'a, 'w, 's> {
    agent: &'a mut NavAgent,
    pose: &'a Pose,
    others: &'a [Other],
    paths: &'a Paths<'w, 's>,
    sim: &'a Simulation,
    /// Metres that it may walk on this tick.
    stride: f32,
    wants: Option<Wanted>,
}

impl Rider<'_, '_, '_> {
    /// Waits for a deck and steps onto it, or walks from it to the far end. Gives its step.
    fn on_landing(&mut self, decks: &Decks, calls: &mut MessageWriter<LiftCalled>) -> (Vec3, Vec3) {
        let (feet, settings) = (self.pose.position(), self.paths.settings());
        let is_called_off = self.agent.order.is_none() || self.agent.waiting.is_some();
        let radius = self.agent.radius;
        let Some(crossing) = &mut self.agent.crossing else { return (feet, feet) };
        let (start, end, is_late) =
            (crossing.from, crossing.to, crossing.elapsed > settings.link_timeout);
        if crossing.has_ridden {
            let is_overdue = crossing.elapsed > 2.0 * settings.link_timeout;
            let to = self.step_out(feet, end);
            self.wants = Some(Wanted::At(end));
            if is_overdue || self.has_landed(to, end, decks) {
                self.agent.get_off();
                self.agent.let_go();
            }
            return (feet, to);
        }
        let deck = decks.at(start, settings).filter(|it| has_stopped(crossing, it, start));
        let free = |deck| crossing.seat.or_else(|| free_seat(deck, feet, radius, self.others));
        crossing.seat = deck.filter(|_| !is_called_off && !is_late).and_then(free);
        // One who finds it full lets it go.
        self.wants = (deck.is_none() || crossing.seat.is_some()).then_some(Wanted::At(start));
        let Some((deck, seat)) = deck.zip(crossing.seat) else {
            let to = self.step(feet, start, self.stride);
            if (is_called_off || is_late) && (to == feet || feet.xz().distance(start.xz()) < STEP) {
                self.give_up(is_late);
            }
            return (feet, to);
        };
        let to = self.step(feet, deck.place * seat, self.stride);
        if let Some(crossing) = self.agent.crossing.as_mut().filter(|_| is_on(deck.offset_to(to))) {
            (crossing.has_ridden, crossing.berth) = (true, None);
            calls.write_batch(
                crossing.note.map(|it| LiftCalled::new(self.pose.who().entity, &it, end)),
            );
            self.agent.ride = Ride::on(deck, Deck::local(deck.place, to), to);
        }
        (feet, to)
    }

    /// Leaves the landing. If that is because no lift came, it looks for another way.
    fn give_up(&mut self, was_let_down: bool) {
        let link = self.agent.walker.as_ref().and_then(|walker| walker.on_link());
        let middle = link.and_then(|link| self.paths.navigation().middle_of(link));
        if let Some(middle) = middle.filter(|_| was_let_down) {
            let until = self.sim.now() + f64::from(self.paths.settings().link_distrust);
            self.agent.distrusted.retain(|(other, _)| *other != middle);
            self.agent.distrusted.push((middle, until));
            self.agent.order.iter_mut().for_each(|order| order.was_let_down = true);
        }
        self.agent.get_off();
    }

    /// Whether it is at the end of its crossing, or else on ground that is clear of the deck.
    fn has_landed(&self, feet: Vec3, end: Vec3, decks: &Decks) -> bool {
        let (distance, radius) = (feet.xz().distance(end.xz()), self.agent.radius);
        let is_clear = |deck: &Deck| deck.offset_to(feet).length() > 1.1 * radius;
        let mesh = self.paths.navigation().mesh_for(self.agent);
        distance < self.stride
            || decks.0.iter().all(is_clear)
                && mesh.is_some_and(|it| it.locate(feet, 0.0, STEP).is_some())
    }

    /// Up to `metres` towards a place, round others, and not through a shut door.
    fn step(&mut self, from: Vec3, goal: Vec3, metres: f32) -> Vec3 {
        let ahead = from.move_towards(goal, self.paths.settings().door_reach);
        self.agent.heed_doors(from, ahead, self.paths.navigation());
        match self.agent.crossing.as_ref().is_some_and(|it| it.is_barred) {
            true => from,
            false => {
                step_among(from, from.move_towards(goal, metres), self.agent.radius, self.others)
            }
        }
    }

    fn step_out(&mut self, from: Vec3, exit: Vec3) -> Vec3 {
        self.step(from, exit, self.stride.min(headway(from, exit, self.agent.radius, self.others)))
    }

    /// Stands, walks about the deck, or steps off. Gives its step.
    fn on_deck(&mut self, deck: &Deck, baking: &Baking) -> (Vec3, Vec3) {
        let (dt, settings, feet) = (self.sim.dt(), self.paths.settings(), self.pose.position());
        if self.pose.has_fallen() && self.agent.crossing.is_some() {
            self.agent.leave_link();
        }
        let (is_game_moved, is_on_link) =
            (self.agent.motion == Motion::Game, self.agent.is_on_link());
        let Some(ride) = &mut self.agent.ride else { return (feet, feet) };
        if is_game_moved && !is_on_link {
            ride.local = Deck::local(deck.place, feet);
        } else if is_game_moved && (deck.place * ride.local).xz().distance(feet.xz()) > STEP {
            ride.local = deck.level(Deck::local(deck.place, feet));
        }
        ride.stood = if deck.has_moved() { 0.0 } else { ride.stood + dt };
        let (from, stood) = (deck.place * ride.local, ride.stood);
        let (next, is_leaving) = self.walk_on_deck(deck, from);
        let local = deck.level(Deck::local(deck.place, next));
        let Some(ride) = &mut self.agent.ride else { return (from, from) };
        // Going round someone is no reason to step over the edge.
        let overhang = |local| deck.offset_of(local).xz().length();
        if next != from && (is_leaving || overhang(local) <= overhang(ride.local)) {
            ride.local = local;
        }
        let (to, offset) = (deck.place * ride.local, deck.offset_of(ride.local));
        let is_baked = !deck.is_platform && stood > PARKED + 2.0 * dt && !baking.is_outdated_at(to);
        if is_baked || offset.length() > settings.snap_sideways {
            self.agent.get_off();
        } else if !is_on(offset) && is_leaving {
            self.agent.ride = None;
        }
        (from, to)
    }

    /// Where its own step leads, and whether that is towards a landing.
    fn walk_on_deck(&mut self, deck: &Deck, feet: Vec3) -> (Vec3, bool) {
        let settings = self.paths.settings();
        if let Some(crossing) = &mut self.agent.crossing {
            let (to, seat) = (crossing.to, crossing.seat);
            let is_there = has_stopped(crossing, deck, to) && deck.is_beside(to, settings);
            self.wants = Some(Wanted::At(to));
            if is_there && feet.xz().distance(to.xz()) < self.stride {
                self.agent.get_off();
            } else if crossing.elapsed > 2.0 * settings.link_timeout {
                self.agent.leave_link();
            } else if is_there {
                // If the deck leaves before it is off, it stays where it has got to.
                crossing.seat = None;
                return (self.step_out(feet, to), true);
            }
            let place = seat.map_or(feet, |seat| deck.place * seat);
            return (self.step(feet, place, self.stride), false);
        }
        let order = self.agent.order.filter(|_| !self.agent.status.is_over() && self.stride > 0.0);
        let Some((order, ride)) = order.zip(self.agent.ride.as_mut()) else { return (feet, false) };
        if is_on(deck.offset_to(order.goal)) {
            let next = self.step(feet, order.goal, self.stride);
            let is_taken =
                |it: &Other| it.is_up && it.feet.xz().distance(order.goal.xz()) < it.radius;
            let slack =
                if self.others.iter().any(is_taken) { 3.0 * self.agent.radius } else { 0.0 };
            if feet.xz().distance(order.goal.xz()) <= order.within + self.stride + slack {
                self.agent.end(NavStatus::Arrived);
            }
            return (next, false);
        }
        ride.looked += self.sim.dt();
        if ride.looked > settings.link_timeout {
            ride.looked = 0.0;
            self.agent.end(NavStatus::Failed(NavFailure::NoRoute));
        } else if deck.is_platform
            && ride.stood > 0.0
            && self.sim.every(LOOK_INTERVAL, self.pose.id())
        {
            let off = |exit| Crossing { has_ridden: true, ..Crossing::new(feet, exit, None) };
            self.agent.crossing = self.way_off(deck, order.goal).map(off).map(Box::new);
            self.wants = self.agent.crossing.is_none().then_some(Wanted::Elsewhere(deck.root));
        }
        (feet, false)
    }

    /// The nearest ground beside the deck from which it can walk to its goal without another ride.
    fn way_off(&self, deck: &Deck, goal: Vec3) -> Option<Vec3> {
        let (navigation, settings) = (self.paths.navigation(), self.paths.settings());
        let mesh = navigation.mesh_for(self.agent)?;
        let goal = self.paths.standing_place(mesh, goal, None)?;
        let rim = [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z].map(|way| {
            let reach = deck.half.extend(0.0).xzy() + 2.0 * self.agent.radius;
            deck.place * (deck.top + deck.axes * (way * reach))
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
            let path = (is_open && deck.is_beside(place.position, settings))
                .then(|| self.paths.between(mesh, self.agent, place, goal))?;
            (path.complete && !path.links().next().is_some_and(is_ride))
                .then_some((path.cost, place.position))
        });
        walks.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, exit)| exit)
    }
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

    pub(super) fn get_off(&mut self) {
        self.ride = None;
        self.leave_link();
    }
}
