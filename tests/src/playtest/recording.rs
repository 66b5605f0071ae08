//! All that the judge is shown of a run.

use bevy::prelude::*;
use bevy_npc_senses::{
    civilian::CivilianState, defs::DefName, prelude::*, scenario::BlockMaterial, sim::SimId,
};

use super::{Action, Actor, ActorKind, Block, Plan, solid::Solid};
use crate::TICK;

/// A run, tick by tick. Actors and doors go by their index in the plan.
#[derive(Clone, Debug)]
pub struct Recording {
    /// What was played.
    pub plan: Plan,
    /// What the defs make of each actor.
    pub cast: Vec<Character>,
    /// One for each tick, from time 0.
    pub frames: Vec<Frame>,
    /// Every shot and blow.
    pub shots: Vec<ShotFired>,
    /// Every time that a character worked a door.
    pub door_uses: Vec<DoorUse>,
    /// Each alarm, and who raised it.
    pub alarms: Vec<Deed>,
    /// Each blow that missed, and who struck it.
    pub misses: Vec<Deed>,
    /// Each warning, and the trespasser who got it.
    pub warnings: Vec<Deed>,
    pub(super) smoke: Vec<Solid>,
    /// The boxes from each tick on which one was moved.
    layouts: Vec<(usize, Vec<Solid>)>,
    pub(super) door_leaves: Vec<Solid>,
}

/// What does not change about an actor.
#[derive(Clone, Debug)]
pub struct Character {
    /// Its side.
    pub faction: Faction,
    /// Whether it never leaves its place.
    pub is_rooted: bool,
    /// Metres from which it attacks, if it is an armed guard.
    pub reach: Option<f32>,
    /// Whether it has eyes.
    pub can_see: bool,
    /// Whether it has ears.
    pub can_hear: bool,
    /// Whether it may use ladders and lifts.
    pub climbs: bool,
    /// Whether it is a guard who answers an alarm.
    pub answers_alarm: bool,
}

/// Something that an actor did, or had done to it.
#[derive(Clone, Copy, Debug)]
pub struct Deed {
    /// When.
    pub tick: usize,
    /// The actor.
    pub actor: usize,
}

/// The end of one tick.
#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    /// One for each actor.
    pub bodies: Vec<Body>,
    /// One for each door.
    pub doors: Vec<DoorState>,
}

/// An actor at one moment.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Body {
    /// Its feet.
    pub position: Vec3,
    /// The level direction of its body.
    pub facing: Vec2,
    /// Its eyes.
    pub eye: Vec3,
    /// The level direction of its head.
    pub gaze: Vec2,
    /// Whether it is neither down nor dead.
    pub is_up: bool,
    /// Its state.
    pub state: AnyState,
    /// Its role.
    pub role: Option<Role>,
    /// The incident that the role is in, and its priority. For a civilian, its newest lead.
    pub task: Option<(SimId, u8)>,
    /// How its walk is going.
    pub walk: NavStatus,
    /// Where it is walking to.
    pub goal: Option<Vec3>,
    /// Whether it says that it is waiting for a lift, or riding one.
    pub is_by_lift: bool,
    /// Whether it says that it is on a link, or waiting at one.
    pub is_crossing: bool,
    /// A bit for each actor that it says that it sees.
    pub sees: u64,
    /// Where it believes that its enemy is.
    pub belief: Option<Vec3>,
    /// The prop that it says that it is using.
    pub prop: Option<usize>,
}

/// The state of any kind of actor.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum AnyState {
    /// A player has none.
    #[default]
    Player,
    /// A guard's.
    Guard(GuardState),
    /// A gunman's.
    Gunman(GunmanState),
    /// A civilian's.
    Civilian(CivilianState),
    /// One that a game has written.
    Named(DefName),
}

/// A shot or a blow.
#[derive(Clone, Copy, Debug)]
pub struct ShotFired {
    /// When.
    pub tick: usize,
    /// The actor who fired.
    pub by: usize,
    /// The actor that it was meant for, if that is known.
    pub target: Option<usize>,
    /// Where it starts.
    pub from: Vec3,
    /// The point aimed at.
    pub toward: Vec3,
}

/// A character has opened or shut a door.
#[derive(Clone, Copy, Debug)]
pub struct DoorUse {
    /// When.
    pub tick: usize,
    /// The actor.
    pub by: usize,
    /// The door.
    pub door: usize,
    /// Whether it is now open.
    pub opened: bool,
}

/// The first tick at or after so many seconds.
pub fn tick_at(seconds: f32) -> usize {
    (seconds / TICK - 1e-3).ceil() as usize
}

impl Recording {
    pub(super) fn new(plan: &Plan, cast: Vec<Character>) -> Self {
        let is_smoke = |block: &&Block| matches!(block.material, BlockMaterial::Veil(_));
        let boxes = plan.level.boxes.iter();
        let mut solids: Vec<_> =
            boxes.clone().filter(|it| !is_smoke(it)).map(Solid::of_block).collect();
        let mut layouts = vec![(0, solids.clone())];
        for (time, action) in &plan.timeline {
            if let Action::Teleport { name, to } = action
                && let Some(moved) = solids.iter_mut().find(|solid| solid.name == *name)
            {
                moved.center = *to;
                layouts.push((tick_at(*time), solids.clone()));
            }
        }
        Self {
            plan: plan.clone(),
            cast,
            frames: Vec::new(),
            shots: Vec::new(),
            door_uses: Vec::new(),
            alarms: Vec::new(),
            misses: Vec::new(),
            warnings: Vec::new(),
            smoke: boxes.filter(is_smoke).map(Solid::of_block).collect(),
            layouts,
            door_leaves: plan.level.doors.iter().map(Solid::of_door).collect(),
        }
    }

    /// An actor on a tick.
    pub fn body(&self, actor: usize, tick: usize) -> &Body {
        &self.frames[tick].bodies[actor]
    }

    /// Where an actor is on a tick.
    pub fn position(&self, actor: usize, tick: usize) -> Vec3 {
        self.body(actor, tick).position
    }

    /// An actor's name.
    pub fn name(&self, actor: usize) -> &str {
        &self.plan.actors[actor].name
    }

    /// The actors that the library moves.
    pub fn npcs(&self) -> impl Iterator<Item = usize> + Clone {
        self.actors_that(|actor| actor.kind != ActorKind::Player)
    }

    /// The guards, sentries included.
    pub fn guards(&self) -> impl Iterator<Item = usize> + Clone {
        self.actors_that(|actor| actor.kind == ActorKind::Guard)
    }

    /// The players.
    pub fn players(&self) -> impl Iterator<Item = usize> + Clone {
        self.actors_that(|actor| actor.kind == ActorKind::Player)
    }

    /// Whether an NPC is a player's enemy from the start: a companion is not, and a passer-by has none.
    pub fn are_enemies(&self, npc: usize, player: usize) -> bool {
        self.plan.actors[npc].leader.is_none()
            && self.cast[player].faction != Faction::named("passer_by")
    }

    /// The timeline, by tick, as far as it was played.
    pub fn actions(&self) -> impl Iterator<Item = (usize, &Action)> {
        let all = self.plan.timeline.iter().map(|(time, action)| (tick_at(*time), action));
        all.filter(|(tick, _)| *tick < self.frames.len())
    }

    /// Whether a guard is in its routine, at its post or a waypoint; and if so, at which.
    pub fn stop_reached(&self, guard: usize, tick: usize) -> Option<usize> {
        /// Metres. A colleague may be standing on the very place.
        const THERE: f32 = 0.8;
        let body = self.body(guard, tick);
        let stop = self.round(guard).iter().position(|stop| stop.distance(body.position) < THERE);
        stop.filter(|_| body.state == AnyState::Guard(GuardState::Routine))
    }

    /// A guard's waypoints, or its post.
    pub fn round(&self, guard: usize) -> &[Vec3] {
        let actor = &self.plan.actors[guard];
        let is_posted = actor.patrol.is_empty() || self.cast[guard].is_rooted;
        if is_posted { std::slice::from_ref(&actor.at) } else { &actor.patrol }
    }

    /// The solid boxes on a tick, in the order of the plan.
    pub(super) fn boxes(&self, tick: usize) -> &[Solid] {
        &self.layouts[self.layouts.partition_point(|(from, _)| *from <= tick) - 1].1
    }

    /// The boxes and the shut doors.
    pub(super) fn solids(&self, tick: usize) -> impl Iterator<Item = &Solid> {
        let doors = self.door_leaves.iter().zip(&self.frames[tick].doors);
        let shut = doors.filter(|(_, state)| **state != DoorState::Open).map(|(leaf, _)| leaf);
        self.boxes(tick).iter().chain(shut)
    }

    fn actors_that(&self, wanted: fn(&Actor) -> bool) -> impl Iterator<Item = usize> + Clone {
        (0..self.cast.len()).filter(move |&actor| wanted(&self.plan.actors[actor]))
    }
}
