//! Resting, wandering and bolting. Sheep and acting wolves go through the same system, which does
//! not know one from the other.

use bevy::prelude::*;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::{FlockId, Flocks, SheepDef, between, body, pasture::Pasture};
use crate::{
    defs::{DefName, Defs},
    faction::Faction,
    interest::{InterestDef, InterestPoint},
    machine::{Machine, Reason, because},
    navigation::{NavAgent, NavStatus, Navigation},
    senses::{Noticed, Perceivable, Perceiver, Sense},
    sim::{Effort, Neighbours, Pose, Simulation, for_each_parallel},
};

/// What a sheep is doing. Read it from its [`Machine<SheepState>`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub enum SheepState {
    /// Resting.
    #[default]
    Idle,
    /// Walking to another place in its flock, or running from a noise.
    Moving,
}

/// A creature that keeps with its flock, and that wolves hunt.
#[derive(Component, Clone, Debug, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(Flocking, Machine<SheepState>)]
#[non_exhaustive]
pub struct Sheep {
    /// The name of its [`SheepDef`].
    pub def: DefName,
}

impl Default for Sheep {
    fn default() -> Self {
        Self::from_def("sheep")
    }
}

impl Sheep {
    /// A sheep as the [`SheepDef`] of this name describes it. `"sheep"` is built in.
    pub fn from_def(def: impl Into<DefName>) -> Self {
        Self { def: def.into() }
    }
}

/// What a [`Sheep`] and a [`Wolf`](super::Wolf) have in common. Animate both from this, and the
/// model gives nothing away.
#[derive(Component, Clone, Debug, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default)]
#[require(
    NavAgent = body::legs(),
    Perceiver = body::ears(),
    Perceivable = body::outline(),
    Faction
)]
#[component(on_add = body::side_with_animals)]
pub struct Flocking {
    /// Its flock. A sheep with none joins one that is near, or starts its own.
    pub flock: Option<FlockId>,
    pub(super) def: DefName,
    /// `None` while it is down, or is a wolf that is not acting.
    state: Option<SheepState>,
    /// Whether it is a wolf that is not acting.
    pub(super) unmasked: bool,
    elapsed: f32,
    /// How long this rest is, as a share of the def's range, so that a reload changes it.
    rest: Option<f32>,
    /// The way to run from a noise that it has just heard.
    scare: Option<Vec2>,
}

impl Default for Flocking {
    fn default() -> Self {
        Self {
            flock: None,
            def: "sheep".into(),
            state: Some(SheepState::Idle),
            unmasked: false,
            elapsed: 0.0,
            rest: None,
            scare: None,
        }
    }
}

impl Flocking {
    /// Keeps with all who have this number, however far apart they start.
    pub fn in_flock(number: u32) -> Self {
        Self { flock: Some(FlockId::Numbered(number)), ..default() }
    }

    /// What it is doing as a sheep: `None` while it is down, or is a wolf that is not acting.
    pub fn state(&self) -> Option<SheepState> {
        self.state
    }

    /// A rest that is broken off goes on later, so that a wolf glanced at again and again does
    /// not stand for longer than a sheep would.
    fn break_off(&mut self) {
        if self.state == Some(SheepState::Moving) {
            self.elapsed = 0.0;
        }
        (self.state, self.scare) = (None, None);
    }

    fn next(&self, walk: NavStatus, jammed: bool, def: &SheepDef) -> Option<(SheepState, Reason)> {
        use SheepState::*;
        let rested = self.rest.is_some_and(|share| self.elapsed >= between(def.rest, share));
        match (self.state, walk) {
            _ if self.scare.is_some() => {
                Some((Moving, because("startled", "a loud noise startled it")))
            }
            (None, _) => Some((Idle, because("got_up", "it got up"))),
            (Some(Idle), _) => rested.then_some((Moving, because("rested", "it has rested"))),
            (Some(Moving), NavStatus::Arrived) => {
                Some((Idle, because("got_there", "it got there")))
            }
            (Some(Moving), NavStatus::Walking) if jammed => {
                Some((Idle, because("jammed", "others are in its way")))
            }
            (Some(Moving), NavStatus::Planning | NavStatus::Walking) => (self.elapsed
                > def.walk_timeout)
                .then_some((Idle, because("walk_too_long", "the walk took too long"))),
            (Some(Moving), _) => Some((Idle, because("no_further", "it can get no further"))),
        }
    }
}

pub(super) fn startle(
    mut noticed: MessageReader<Noticed>,
    mut animals: Query<&mut Flocking>,
    points: Query<&InterestPoint>,
    defs: Res<Defs>,
) {
    for noise in noticed.read().filter(|noticed| noticed.sense == Sense::Hearing) {
        if let (Ok(mut flocking), Ok(point)) =
            (animals.get_mut(noise.perceiver), points.get(noise.point))
            && point.radius(defs.of::<InterestDef>().get(noise.def))
                >= defs.of::<SheepDef>().get(flocking.def).loud_noise
        {
            flocking.scare = Some(-noise.direction.xz());
        }
    }
}

pub(super) fn graze(
    mut animals: Query<(&Pose, &mut Flocking, &mut NavAgent, Option<&mut Machine<SheepState>>)>,
    (flocks, navigation, neighbours): (Res<Flocks>, Res<Navigation>, Res<Neighbours>),
    (defs, sim): (Res<Defs>, Res<Simulation>),
) {
    let defs = defs.of::<SheepDef>();
    let pasture = Pasture { navigation: &navigation, neighbours: &neighbours };
    for_each_parallel(
        &mut animals,
        Effort::Moderate,
        |(pose, mut flocking, mut agent, mut machine)| {
            if !pose.is_read() {
                return;
            }
            if flocking.unmasked || !pose.is_conscious() {
                if flocking.state.is_some()
                    && let Some(machine) = &mut machine
                {
                    machine.enter(SheepState::Idle, because("down", "it is down"));
                    machine.begin();
                    agent.stop();
                }
                return flocking.break_off();
            }
            if !pose.is_active() {
                return;
            }
            let def = defs.get(flocking.def);
            flocking.elapsed += sim.dt();
            let forced = machine.as_mut().and_then(|it| it.begin().then_some(it.state()));
            let walking = flocking.state == Some(SheepState::Moving);
            let jammed = walking && pasture.is_jammed(pose, def, flocking.elapsed);
            let state = match flocking.next(agent.status(), jammed, def) {
                Some((state, why)) if forced.is_none() || flocking.scare.is_some() => {
                    if let Some(machine) = &mut machine {
                        machine.enter(state, why);
                        machine.begin();
                    }
                    state
                }
                _ => match forced {
                    Some(state) => state,
                    None if flocking.state == Some(SheepState::Idle) && flocking.rest.is_none() => {
                        SheepState::Idle
                    }
                    None => return,
                },
            };

            let mut rng = sim.rng(pose.id(), "graze");
            let resumed = flocking.state.replace(state).is_none() && flocking.rest.is_some();
            agent.stop();
            if state == SheepState::Idle {
                if !resumed {
                    (flocking.elapsed, flocking.rest) = (0.0, Some(rng.random()));
                }
                return;
            }
            (flocking.elapsed, flocking.rest) = (0.0, None);
            let (goal, speeds) = match flocking.scare.take() {
                Some(away) => (pasture.refuge(&agent, away, def, &mut rng), def.flee_speed),
                None => {
                    let flock = flocking.flock.and_then(|id| flocks.get(id));
                    (pasture.resting_place(pose, &agent, flock, def, &mut rng), def.walk_speed)
                }
            };
            // One that is off the mesh asks for a path all the same, which reports the mistake.
            agent.go_to(goal.unwrap_or(pose.position()), between(speeds, rng.random()));
        },
    );
}
