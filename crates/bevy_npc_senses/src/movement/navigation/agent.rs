//! A character that walks where it is told.

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};
use bevy_npc_senses_nav::{Body, DoorId, Place, Walker};
use serde::{Deserialize, Serialize};

use super::{
    Crossing, Door, DoorState, LinkMover, NavFailure, Navigation,
    access::{Keyring, Outsider},
    boarding::Ride,
    fall::Fall,
};
use crate::{
    defs::DefName,
    sim::{Pose, Problems},
};

/// Metres that a goal may shift without a new path, or this share of the way left if that is more.
const SAME_GOAL: (f32, f32) = (0.25, 0.1);

/// Who moves the character.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Motion {
    /// The library moves and turns its `Transform`.
    #[default]
    Library,
    /// The game moves it, from [`NavAgent::desired_velocity`]. The library still turns it.
    Game,
    /// It only turns, and need not be on the navmesh.
    Rooted,
}

/// How a walk is going.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub enum NavStatus {
    /// It has nowhere to go.
    #[default]
    Idle,
    /// It is waiting for a path. Meanwhile it keeps to the one that it had, or takes up the one to
    /// the same goal that it broke off.
    Planning,
    /// It is on its way.
    Walking,
    /// It is there.
    Arrived,
    /// The goal cannot be reached, and it has come as near as it can.
    Short,
    /// It has given up.
    Failed(NavFailure),
}

impl NavStatus {
    /// Whether it is planning or walking.
    #[inline]
    pub fn is_under_way(self) -> bool {
        matches!(self, Self::Planning | Self::Walking)
    }

    /// Whether it has stopped trying, for better or worse.
    pub fn is_over(self) -> bool {
        matches!(self, Self::Arrived | Self::Short | Self::Failed(_))
    }
}

/// How an agent is getting about just now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NavMode {
    /// It stands or walks on the ground.
    OnFoot,
    /// It stands in a queue, or is making room for someone.
    GivingWay,
    /// It is crossing a link, or waiting at one for a platform.
    OnLink,
    /// A platform carries it.
    Riding,
    /// It has lost its ground.
    Falling,
}

/// Walks on the navmesh, avoids other agents and works doors. Its origin is at its feet, unless it has a
/// [`BodyFrame`](crate::sim::BodyFrame).
#[derive(Component, Clone, Debug, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(Pose)]
#[component(on_add = check_plugin)]
// What every tick reads comes first, and so shares its cache lines.
#[repr(C)]
#[doc(alias = "ORCA", alias = "RVO", alias = "local avoidance", alias = "pathfinding")]
pub struct NavAgent {
    /// Metres.
    pub radius: f32,
    /// Metres.
    pub height: f32,
    /// Degrees a second at which its body turns.
    pub turn_speed: f32,
    /// Whether it opens closed doors, and shuts them behind it.
    pub opens_doors: bool,
    /// Who moves it.
    pub motion: Motion,
    pub(super) status: NavStatus,
    /// Ticks that it has been waiting for a path, if it wants one.
    pub(super) waiting: Option<u32>,
    /// Where the library last put it, found it, or meant the game to move it to.
    pub(super) expected: Vec3,
    pub(super) velocity: Vec3,
    /// Whether it has been on the mesh since the game last put it somewhere.
    #[serde(default)]
    #[reflect(default)]
    pub(super) has_stood: bool,
    /// The name of its [`NavAgentDef`](super::NavAgentDef), which says what areas cost it and which
    /// links it uses.
    #[serde(default = "person")]
    #[reflect(default = "person")]
    pub def: DefName,
    #[serde(default)]
    #[reflect(ignore)]
    pub(super) crossing: Option<Box<Crossing>>,
    #[serde(default)]
    #[reflect(ignore)]
    pub(super) ride: Option<Box<Ride>>,
    #[serde(default)]
    #[reflect(ignore)]
    pub(super) fall: Option<Box<Fall>>,
    pub(super) order: Option<Order>,
    pub(super) facing: Option<Vec3>,
    #[reflect(ignore)]
    pub(super) walker: Option<Walker>,
    /// The keys that it carries.
    pub keys: Vec<DefName>,
    /// A place that it must be able to walk back to. It takes no one-way link, and follows nobody
    /// through a door, that would cut it off from there. Guards and gunmen set their own.
    #[serde(default)]
    #[reflect(default)]
    pub home: Option<Vec3>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[reflect(ignore)]
    pub(super) outsider: Option<Outsider>,
    /// The middle of each link that has failed it, and until when it holds that against it.
    #[serde(default)]
    #[reflect(ignore)]
    pub(super) distrusted: Vec<(Vec3, f64)>,
}

fn person() -> DefName {
    "person".into()
}

fn check_plugin(world: DeferredWorld, _: HookContext) {
    if let Some(problems) = world.get_resource::<Problems>()
        && !world.contains_resource::<Navigation>()
    {
        problems.report("a `NavAgent` cannot walk without `NavigationPlugin`: add it first");
    }
}

#[derive(Clone, Copy, Debug, Reflect, Serialize, Deserialize)]
pub(super) struct Order {
    pub goal: Vec3,
    pub within: f32,
    pub speed: f32,
    /// Whether it must end with no wall or door between it and the goal.
    #[serde(default)]
    #[reflect(default)]
    pub same_side: bool,
    pub falls_short: bool,
    pub setbacks: u8,
    /// Whether a link has failed it on this walk.
    #[serde(default)]
    #[reflect(default)]
    pub was_let_down: bool,
    /// Where a body that the game moves has stayed, and for how many seconds of trying to walk.
    #[serde(default)]
    #[reflect(ignore)]
    held: (Vec3, f32),
}

impl Order {
    /// True after each five seconds in which the body has got nowhere. The walker cannot tell, as
    /// each path that it is given afresh starts with a step.
    pub fn is_held(&mut self, position: Vec3, dt: f32) -> bool {
        const METRES_AND_SECONDS: (f32, f32) = (0.25, 5.0);
        let (place, seconds) = self.held;
        let has_moved = place.distance(position) > METRES_AND_SECONDS.0;
        let is_held = !has_moved && seconds > METRES_AND_SECONDS.1;
        self.held = if has_moved || is_held { (position, 0.0) } else { (place, seconds + dt) };
        is_held
    }
}

impl Default for NavAgent {
    fn default() -> Self {
        Self::sized(Pose::USUAL_BUILD.0, Pose::USUAL_BUILD.1)
    }
}

impl NavAgent {
    /// An agent of this radius and height, in metres.
    pub fn sized(radius: f32, height: f32) -> Self {
        Self {
            radius,
            height,
            turn_speed: 360.0,
            opens_doors: true,
            keys: Vec::new(),
            motion: Motion::Library,
            home: None,
            def: person(),
            crossing: None,
            ride: None,
            fall: None,
            outsider: None,
            distrusted: Vec::new(),
            order: None,
            status: NavStatus::Idle,
            facing: None,
            waiting: None,
            walker: None,
            expected: Vec3::ZERO,
            velocity: Vec3::ZERO,
            has_stood: false,
        }
    }

    /// Sets who moves it.
    pub fn with_motion(self, motion: Motion) -> Self {
        Self { motion, ..self }
    }

    /// Gives it a key.
    pub fn with_key(mut self, key: impl Into<DefName>) -> Self {
        self.keys.push(key.into());
        self
    }

    /// Whether it can unlock a door.
    pub fn has_key_to(&self, door: &Door) -> bool {
        self.keyring().can_pass(DoorState::Locked, door.key)
    }

    /// Walks to `goal`, or as near as it can get, at `speed` metres a second.
    ///
    /// Repeating an order changes only the speed, so it can be given every tick. To try a finished
    /// one again, [`stop`](Self::stop) first.
    pub fn go_to(&mut self, goal: Vec3, speed: f32) {
        self.go_near(goal, 0.0, speed);
    }

    /// Like [`Self::go_to`], but stops with `within` metres of the walk left.
    pub fn go_near(&mut self, goal: Vec3, within: f32, speed: f32) {
        self.give_order(goal, within, speed, false);
    }

    /// Like [`Self::go_near`], but goes on until no wall or door is left between it and the goal.
    pub fn go_up_to(&mut self, goal: Vec3, within: f32, speed: f32) {
        self.give_order(goal, within, speed, true);
    }

    fn give_order(&mut self, goal: Vec3, within: f32, speed: f32, same_side: bool) {
        let (within, speed) =
            (within.max(0.0), if speed.is_finite() { speed.max(0.0) } else { 0.0 });
        let slack = SAME_GOAL.0.max(SAME_GOAL.1 * self.expected.distance(goal));
        match &mut self.order {
            Some(order)
                if (order.within, order.same_side) == (within, same_side)
                    && order.goal.distance(goal) <= slack =>
            {
                order.speed = speed
            }
            _ => {
                self.order = Some(Order {
                    goal,
                    within,
                    speed,
                    same_side,
                    falls_short: false,
                    setbacks: 0,
                    was_let_down: false,
                    held: default(),
                });
                self.status = NavStatus::Planning;
                self.ask_for_path();
            }
        }
    }

    /// Stands still, and forgets its goal.
    pub fn stop(&mut self) {
        self.order = None;
        self.end(NavStatus::Idle);
    }

    /// Turns its body this way, walking or not. With `None` it faces the way that it walks.
    pub fn face(&mut self, direction: Option<Vec3>) {
        self.facing = direction;
    }

    /// How its walk is going.
    pub fn status(&self) -> NavStatus {
        self.status
    }

    /// Where it was last told to go.
    pub fn goal(&self) -> Option<Vec3> {
        self.order.map(|order| order.goal)
    }

    /// Metres a second that it wants to move at this tick, after avoidance.
    pub fn desired_velocity(&self) -> Vec3 {
        self.velocity
    }

    /// Whether it has arrived by this very order.
    pub(crate) fn has_gone_to(&self, goal: Vec3, speed: f32) -> bool {
        let is_it = |order: Order| (order.goal, order.within, order.speed) == (goal, 0.0, speed);
        self.status == NavStatus::Arrived && self.order.is_some_and(is_it)
    }

    /// Metres a second that it has been told to go at, while it is on its way.
    pub(crate) fn wanted_speed(&self) -> f32 {
        let is_under_way = self.path().next().is_some() && !self.status.is_over();
        self.order.filter(|_| is_under_way).map_or(0.0, |order| order.speed)
    }

    /// The way that it is turning to, if any.
    pub(crate) fn wanted_facing(&self) -> Option<Vec3> {
        self.facing.or_else(|| Some(self.path().next()? - self.expected))
    }

    /// Its place on its mesh, if it is on it.
    pub fn place(&self) -> Option<Place> {
        self.walker.as_ref().map(Walker::place)
    }

    /// The corners of its path that are still ahead.
    pub fn path(&self) -> impl Iterator<Item = Vec3> {
        self.walker.iter().flat_map(Walker::remaining)
    }

    /// Whether it is crossing a [`NavLink`](super::NavLink).
    pub fn is_on_link(&self) -> bool {
        self.walker.as_ref().is_some_and(|walker| walker.on_link().is_some())
    }

    /// The link that it is crossing, or its step off a platform. One that the game makes is withheld
    /// while a shut door bars it.
    pub fn crossing(&self) -> Option<&Crossing> {
        self.crossing.as_deref().filter(|it| !(it.is_barred && it.link().mover == LinkMover::Game))
    }

    /// How it is getting about just now.
    pub fn mode(&self) -> NavMode {
        if self.fall.is_some() {
            NavMode::Falling
        } else if self.ride.is_some() {
            NavMode::Riding
        } else if self.crossing.is_some() || self.is_on_link() {
            NavMode::OnLink
        } else if self.is_giving_way() {
            NavMode::GivingWay
        } else {
            NavMode::OnFoot
        }
    }

    /// Whether it is on a link or a platform, or in the air.
    #[inline]
    pub(super) fn is_in_transit(&self) -> bool {
        self.crossing.is_some() || self.ride.is_some() || self.fall.is_some() || self.is_on_link()
    }

    /// Where it got onto the moving platform that carries it, if one does.
    pub fn boarded_at(&self) -> Option<Vec3> {
        self.ride.as_ref().map(|ride| ride.boarded_at)
    }

    /// Whether it stands in a queue at a narrow way, or is making room for someone.
    pub fn is_giving_way(&self) -> bool {
        self.walker.as_ref().is_some_and(Walker::is_giving_way)
    }

    /// On this tick, it also goes round a character who is no agent, and whom it takes to be here.
    pub(crate) fn avoid_body(&mut self, id: u64, position: Vec3, velocity: Vec3) {
        let body = Body {
            id,
            position,
            velocity,
            radius: self.radius,
            height: self.height,
            walking: false,
        };
        self.walker.iter_mut().for_each(|walker| walker.avoid_body(body));
    }

    /// Takes the def that a behaviour's own def names, if it names one.
    pub fn take_def(agent: &mut Mut<Self>, def: Option<DefName>) {
        if let Some(def) = def.filter(|def| *def != agent.def) {
            agent.def = def;
        }
    }

    /// On this tick, no dodge takes it within `distance` metres of a place.
    pub(crate) fn keep_away_from(&mut self, place: Vec3, distance: f32) {
        self.walker.iter_mut().for_each(|walker| walker.keep_away_from(place, distance));
    }

    pub(super) fn keyring(&self) -> Keyring<'_> {
        Keyring { opens_doors: self.opens_doors, keys: &self.keys }
    }

    /// The doors on its path within this many metres' walk.
    pub(super) fn doors_ahead(&self, within: f32) -> impl Iterator<Item = DoorId> {
        let on_link = self.crossing.as_ref().and_then(|crossing| crossing.door);
        self.walker.iter().flat_map(move |walker| walker.doors_ahead(within)).chain(on_link)
    }

    pub(super) fn ask_for_path(&mut self) {
        self.waiting.get_or_insert(0);
    }

    /// Asks for a path, if it is on its way anywhere.
    pub(super) fn plan_afresh(&mut self) {
        if self.status.is_under_way() {
            self.status = NavStatus::Planning;
            self.ask_for_path();
        }
    }

    pub(super) fn end(&mut self, status: NavStatus) {
        self.status = status;
        self.waiting = None;
        if let Some(walker) = &mut self.walker {
            walker.stop();
        }
    }
}
